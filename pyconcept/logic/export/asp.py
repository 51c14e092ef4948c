"""Export clauses as ASP, for clingo.

ASP's only numbers are 32-bit integers, while ours are exact. So the export takes one of two forms.
Rules that need only whole numbers use ASP's own arithmetic, with constraints that refuse data on
which it would go wrong. Any other rules call a short Python script, which comes with them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from pyconcept.logic.builtins import BUILTINS, EQUAL, UNEQUAL
from pyconcept.logic.constants import numeral, term_of
from pyconcept.logic.export.writer import (
    ClauseSet,
    Implication,
    Writer,
    WrittenRule,
    evaluable,
    is_identifier,
)
from pyconcept.logic.literal import Literal
from pyconcept.logic.prolog.terms import PrologTerm, Structure
from pyconcept.solver.facts import INT_MAX, string

_WHOLE = """% ASP has only whole numbers of 32 bits, so these constraints refuse any other value.
% For decimals, write a number in the rules with a point, as 10.0, and export them again."""
SCRIPT = """% Numbers are exact. A decimal is a string: "2.5". Python runs this in clingo, or in
% python -m clingo --enable-python
#script (python)
import operator
from fractions import Fraction
from clingo import Number, String

def exact(name, *terms):
    try:
        values = [Fraction(str(term).strip('"').replace("r", "/")) for term in terms]
        result = Fraction(getattr(operator, name.name)(*values))
    except (ValueError, ZeroDivisionError):
        return [Number(1)] if name.name == "eq" and terms[0] == terms[1] else []
    if result.denominator == 1:
        return Number(int(result)) if abs(result) < 2**31 else String(str(result))
    decimal = repr(float(result))
    return String(decimal if Fraction(decimal) == result else str(result).replace("/", "r"))
#end."""
_LARGEST = {
    "+": INT_MAX // 2,
    "-": INT_MAX // 2,
    "*": 46_340,
}  # for each operation, the largest safe input


def program(model: ClauseSet) -> list[str]:
    """Return the lines of the exported file."""
    clauses = [*model.predicting().rules, *model.background]
    writer = AspWriter(clauses)
    lines = writer.clauses(clauses)
    if writer.scripted:
        return lines + SCRIPT.splitlines()
    guards = dict.fromkeys(writer.clause(guard, "") for c in clauses for guard in _guards(c))
    return [*lines, *(_WHOLE.splitlines() if guards else ()), *map(str.strip, guards)]


def _guards(clause: Implication) -> Iterator[Implication]:
    """Yield bodies that hold if a built-in gets an input that ASP would get wrong.

    ASP sorts text above every number, so the upper bound also catches decimals, which are strings.
    """
    body = evaluable(clause.body)
    for place, literal in enumerate(body):
        if literal.builtin and literal.relation not in (EQUAL, UNEQUAL):
            before = [t for t in body[:place] if t.binds or t.result is not None]
            most = _LARGEST.get(literal.relation, INT_MAX)
            beyond = [(">", most)] if most == INT_MAX else [(">", most), ("<", -most)]
            for variable, (sign, bound) in product(literal.inputs, beyond):
                yield WrittenRule(clause.head, (*before, Literal(sign, (variable, str(bound)))))


class AspWriter(Writer):
    """Writes ASP. It is `scripted` if the clauses divide, or have a number that ASP lacks."""

    def __init__(self, clauses: Iterable[Implication] = ()) -> None:
        clauses = list(clauses)
        super().__init__(clauses)
        builtins = [t for c in clauses for t in c.body if t.builtin and t.relation != UNEQUAL]
        numbers = [a for t in builtins for a in t.arguments if isinstance(a, str) and numeral(a)]
        divides = any(literal.relation == "/" for literal in builtins)
        self.scripted = divides or not all(_is_symbol(term_of(number)) for number in numbers)

    def constant(self, text: str) -> str:
        """A constant that ASP has no term for, such as a float, is a string."""
        return text if _is_symbol(term_of(text)) else string(text)

    def builtin(self, literal: Literal, terms: Sequence[str]) -> str:
        builtin = BUILTINS[literal.relation]
        is_users_own = literal.relation.isidentifier()  # the script knows only the operators
        if self.scripted and not is_users_own:
            *inputs, result = terms if builtin.computes else (*terms, "1")
            return f"{result} = @exact({builtin.function.__name__},{','.join(inputs)})"
        return (self.negation if literal.negated else "") + builtin.asp.format(*terms)


def _is_symbol(term: PrologTerm) -> bool:
    """Return whether ASP can write a ground Prolog term as it is."""
    if isinstance(term, Structure):
        return is_identifier(term.name) and all(map(_is_symbol, term.arguments))
    return isinstance(term, int) and abs(term) <= INT_MAX
