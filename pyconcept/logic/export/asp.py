"""Export clauses as ASP, for clingo.

ASP's only numbers are 32-bit integers, while ours are exact. So the export takes one of two forms.
Rules that need only whole numbers use ASP's own arithmetic and aggregates, with constraints that
refuse data on which those would go wrong. Any other rules, such as those with a division or a mean,
call a short Python script, which comes with them.

Those constraints are called *guards* here. For example, a rule with `z > 50` comes with a guard
that fails if z is ever no whole number, because ASP would compare a decimal as text and get it
wrong.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, product

from pyconcept.logic.builtins import BUILTINS, EQUAL, UNEQUAL
from pyconcept.logic.constants import numeral, term_of
from pyconcept.logic.export.asp_format import check_asp_format
from pyconcept.logic.export.writer import (
    ClauseSet,
    Implication,
    Scope,
    Writer,
    WrittenRule,
    evaluable,
    is_identifier,
    suppliers,
    unused_variables,
)
from pyconcept.logic.literal import Aggregate, AggregateQuery, Literal, evaluation_order, unnested
from pyconcept.logic.prolog.terms import PrologTerm, Structure
from pyconcept.solver.facts import INT_MAX, string

_EXAMPLE = "Example"
_WHOLE = """% ASP has only whole numbers of 32 bits, so these constraints refuse any other value.
% For decimals, write a number in the rules with a point, as 10.0, and export them again."""
SCRIPT = """% Numbers are exact. A decimal is a string: "2.5". Python runs this in clingo, or in
% python -m clingo --enable-python
#script (python)
import operator
from contextlib import suppress
from fractions import Fraction
from statistics import mean
from clingo import Number, String

def value(term):
    return Fraction(str(term).strip('"').replace("r", "/"))

def symbol(result):
    if result.denominator == 1:
        return Number(int(result)) if abs(result) < 2**31 else String(str(result))
    decimal = repr(float(result))
    return String(decimal if Fraction(decimal) == result else str(result).replace("/", "r"))

def exact(name, *terms):
    try:
        return symbol(Fraction(getattr(operator, name.name)(*map(value, terms))))
    except (ValueError, ZeroDivisionError):
        return [Number(1)] if name.name == "eq" and terms[0] == terms[1] else []

def aggregate(name, tuples):
    numbers = []
    while tuples.arguments:
        first, tuples = tuples.arguments
        with suppress(ValueError, ZeroDivisionError):
            numbers.append(value(first.arguments[0]))
    if not numbers:
        return [Number(0)] if name.name == "sum" else []
    return symbol({"sum": sum, "mean": mean, "min": min, "max": max}[name.name](numbers))
#end."""
# For each operation, the largest safe input.
_LARGEST = {"+": INT_MAX // 2, "-": INT_MAX // 2, "*": 46_340}
# ASP's own aggregates. `MAGNITUDE` is a bound on a sum, in units of 1,024, that can't overflow.
_AGGREGATES = {
    "COUNT": "{value} = #count {{ {terms} : {body} }}",
    "SUM": "{value} = #sum {{ {terms} : {body} }}",
    "MIN": "{value} = #min {{ {terms} : {body} }}, {value} != #sup",
    "MAX": "{value} = #max {{ {terms} : {body} }}, {value} != #inf",
    "MAGNITUDE": "{value} = #sum {{ |{first}|/1024+1,{terms} : {body} }}",
}


def program(model: ClauseSet) -> list[str]:
    """Return the lines of the exported file."""
    clauses = [*model.predicting().rules, *model.background]
    used = (literal for clause in clauses for literal in unnested(clause.body) if literal.builtin)
    for name in sorted({literal.relation for literal in used if literal.relation.isidentifier()}):
        check_asp_format(name, BUILTINS[name])
    safe = list(map(_safe, clauses))
    writer = AspWriter(safe)
    lines = writer.clauses(safe)
    if safe != clauses:
        lines.append(f"% List the tuples to decide as facts of {writer.name(_EXAMPLE)}.")
    if writer.scripted:
        return lines + SCRIPT.splitlines()
    guards = dict.fromkeys(writer.clause(guard, "") for c in safe for guard in _guards(c))
    return [*lines, *(_WHOLE.splitlines() if guards else ()), *map(str.strip, guards)]


def _safe(rule: Implication) -> Implication:
    """Return the rule, limited to some listed tuples if its body gives a variable no value."""
    _, bound = evaluation_order(rule.body)
    if bound.issuperset(rule.head.variables):
        return rule
    return WrittenRule(rule.head, (Literal(_EXAMPLE, rule.head.arguments), *rule.body))


def _guards(clause: Implication) -> Iterator[Implication]:
    """Yield bodies that hold if a built-in gets an input that ASP would get wrong.

    ASP sorts text above every number, so the upper bound also catches decimals, which are strings.
    """
    body = evaluable(clause.body)
    aggregated = {literal.result for literal in body if literal.aggregate}
    for place, literal in enumerate(body):
        if literal.aggregate:
            yield from _aggregate_guards(clause, literal, literal.aggregate)
        if literal.builtin and literal.relation not in (EQUAL, UNEQUAL):
            before = [t for t in body[:place] if t.binds or t.result is not None]
            most = _LARGEST.get(literal.relation, INT_MAX)
            # A comparison is safe for any whole number, but arithmetic can overflow either way.
            beyond = [(">", most)] if most == INT_MAX else [(">", most), ("<", -most)]
            for variable, (sign, bound) in product(literal.inputs, beyond):
                if most < INT_MAX or variable not in aggregated:
                    test = Literal(sign, (variable, str(bound)))
                    yield WrittenRule(clause.head, (*before, test))


def _aggregate_guards(
    clause: Implication, literal: Literal, aggregate: Aggregate
) -> Iterator[Implication]:
    """Yield the guards for an aggregate's body, for its numbers, and for the size of their sum."""
    fresh = unused_variables(clause)
    outer = suppliers(clause.body, literal.inputs)
    terms, body = aggregate.query_for(literal.arguments, fresh)
    # This comparison is added only so that `_guards` checks the aggregate's numbers too.
    is_number = [] if aggregate.function == "COUNT" else [Literal(">=", (terms[0], "0"))]
    yield from _guards(WrittenRule(clause.head, (*outer, *body, *is_number)))
    if aggregate.function == "SUM":
        magnitude = Aggregate("MAGNITUDE", aggregate.inputs, aggregate.query)
        size = next(fresh)
        measured = Literal(magnitude, (*literal.arguments[:-1], size))
        too_large = Literal(">", (size, str(INT_MAX // 1024)))
        yield WrittenRule(clause.head, (*outer, measured, too_large))


class AspWriter(Writer):
    """Writes ASP. It is `scripted` for a division, a mean, or a number that ASP lacks."""

    def __init__(self, clauses: Iterable[Implication] = ()) -> None:
        clauses = list(clauses)
        super().__init__(clauses)
        literals = [literal for clause in clauses for literal in unnested(clause.body)]
        builtins = [t for t in literals if t.builtin and t.relation != UNEQUAL]
        numbers = [a for t in builtins for a in t.arguments if isinstance(a, str) and numeral(a)]
        divides = any(literal.relation == "/" for literal in builtins)
        divides = divides or any(_has_mean(clause.body) for clause in clauses)
        self._helpers = count(1)  # numbers the aggregates that get rules of their own
        self.scripted = divides or not all(_is_symbol(term_of(number)) for number in numbers)

    def constant(self, text: str) -> str:
        """A constant that ASP has no term for, such as a float, is a string."""
        return text if _is_symbol(term_of(text)) else string(text)

    def aggregate(
        self, literal: Literal, query: AggregateQuery, outer: Sequence[Literal], scope: Scope
    ) -> str:
        """ASP can't nest aggregates or hand a set to a script, so those cases get helping rules."""
        assert literal.aggregate
        function = literal.aggregate.function
        *inputs, value = self.terms(literal.arguments, scope)
        terms = self.terms(query.terms, scope)
        parts = {"value": value, "first": terms[0], "terms": ",".join(terms)}
        needs_script = self.scripted and function != "COUNT"
        if not (needs_script or any(inner.aggregate for inner in query.body)):
            return _AGGREGATES[function].format(**parts, body=self.conjunction(query.body, scope))

        number = next(self._helpers)
        tuples, chain = (self.name(f"{name}\0{number}") for name in ("Tuples", "List"))
        key = "".join(f"{term}," for term in inputs)
        is_enough = literal.aggregate.lists_its_inputs
        inner = self.conjunction([*(() if is_enough else outer), *query.body], scope, outer)
        one_tuple = f"{tuples}({key}({parts['terms']},))"
        scope.helpers.append(f"{one_tuple} :- {inner}.")
        if not needs_script:
            return _AGGREGATES[function].format(**parts, body=one_tuple)
        # The tuples are put in a list one by one, in rising order, until the next one is #sup.
        start = f"{chain}({key}#inf,()) :- {self.conjunction(outer, scope) or '#true'}."
        step = (
            f"{chain}({key}Next,(Next,Rest)) :- {chain}({key}Last,Rest), Last != #sup, "
            f"Next = #min {{ Tuple : {tuples}({key}Tuple), Tuple > Last }}."
        )
        scope.helpers.extend([start, step])
        whole = f"{chain}({key}#sup,(_,List{number}))"
        return f"{whole}, {value} = @aggregate({function.lower()},List{number})"

    def builtin(self, literal: Literal, terms: Sequence[str]) -> str:
        builtin = BUILTINS[literal.relation]
        is_users_own = literal.relation.isidentifier()  # the script knows only the operators
        if self.scripted and not is_users_own:
            *inputs, result = terms if builtin.computes else (*terms, "1")
            return f"{result} = @exact({builtin.function.__name__},{','.join(inputs)})"
        return (self.negation if literal.negated else "") + builtin.asp.format(*terms)


def _has_mean(body: Sequence[Literal]) -> bool:
    aggregates = (literal.aggregate for literal in body if literal.aggregate)
    return any(one.function == "MEAN" or _has_mean(one.query.body) for one in aggregates)


def _is_symbol(term: PrologTerm) -> bool:
    """Return whether ASP can write a ground Prolog term as it is."""
    if isinstance(term, Structure):
        return is_identifier(term.name) and all(map(_is_symbol, term.arguments))
    return isinstance(term, int) and abs(term) <= INT_MAX
