"""From one written relational rule to a `Clause`.

Variables are numbered in the order in which they occur. A formula becomes one built-in literal for
each operator: `d > 2 * i` is `*(2, i, v)` followed by `>(d, v)`, where v is a new variable.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from lark import Token, Tree, UnexpectedInput

from pyconcept.core.text import to_number
from pyconcept.errors import InputError, Place
from pyconcept.logic.builtins import EQUAL, UNEQUAL, spelled
from pyconcept.logic.checks import MAX_LITERALS, check_quotes, check_safe, on_examples
from pyconcept.logic.clause import (
    ANY,
    PRINTED_VARIABLE,
    Clause,
    Literal,
    Signature,
    Term,
    unbound_variables,
)
from pyconcept.logic.constants import numeral
from pyconcept.logic.literal import AggregateQuery, aggregate_literal, variables_of
from pyconcept.read.dsl import statements as said
from pyconcept.read.dsl.grammar import parser
from pyconcept.read.dsl.spellings import Spellings

_MOST_NESTING = 10  # aggregates inside each other
_WrittenCondition = said.Predication | said.Comparison


class _UnreadAggregate(NamedTuple):
    """An aggregate and the term for its value. It is read once the variables outside are known."""

    word: said.Word
    result: Term


class RuleReader:
    """The reader of one rule. `key` returns the relation of an atom, and checks its arity.

    Afterwards, `lone` has the variables that occur once. They may have been meant as constants.
    """

    def __init__(
        self,
        rule: said.RelationalRule,
        constants: Spellings,
        key: Callable[[said.Predication], Signature],
    ) -> None:
        self._rule = rule
        self._constants = constants
        self._key = key
        self._names: list[str] = []
        atoms = _atoms([rule.head, *rule.body])
        # Among these, `unit-price` is a name and not a difference.
        self._arguments = {word.text for atom in atoms for word in atom.arguments}
        self._steps: list[Literal | _UnreadAggregate] = []  # of the sides of one comparison
        self.lone: list[tuple[str, Place]] = []

    def clause(self, may_be_unsafe: bool = False) -> Clause:
        """Return the rule as a clause, after checking that every variable gets a value.

        If it `may_be_unsafe`, an example can give the head's variables theirs.
        """
        rule, names = self._rule, self._names
        head = self._atom(rule.head)
        if head.builtin:
            raise InputError(f"{head.relation} is built in", "Choose another name.", rule.place)
        body = self._body(rule.body, head.variables)
        clause = _assigned(Clause(head, body), self._lone_in([head, *body]))
        check_safe(on_examples(clause) if may_be_unsafe else clause, names, rule.place)
        has_aggregates = any(literal.aggregate for literal in clause.body)
        return Clause.of(clause.head, clause.body) if has_aggregates else clause

    def _lone_in(self, literals: Sequence[Literal]) -> list[int]:
        """Return the variables that occur only once, and refuse any that is named as a constant."""
        uses = Counter(variable for literal in literals for variable in literal.variables)
        lone = [variable for variable, times in uses.items() if times == 1]
        named = [(self._names[variable], self._rule.place) for variable in lone]
        check_quotes(named, self._constants)
        self.lone += [pair for pair in named if not PRINTED_VARIABLE.fullmatch(pair[0])]
        return lone

    def _body(
        self, items: Sequence[_WrittenCondition], outside: Collection[int]
    ) -> tuple[Literal, ...]:
        """Read the conditions of a rule or of an aggregate. `outside` has the other variables."""
        parts: list[Literal | _UnreadAggregate] = []
        for item in items:
            if isinstance(item, said.Predication):
                parts.append(self._atom(item))
            else:
                parts += self._comparison(item)
        shared = {*outside, *variables_of(part for part in parts if isinstance(part, Literal))}
        results = (part.result for part in parts if isinstance(part, _UnreadAggregate))
        shared.update(result for result in results if isinstance(result, int))
        return tuple(p if isinstance(p, Literal) else self._aggregate(p, shared) for p in parts)

    def _aggregate(self, unread: _UnreadAggregate, outer: set[int]) -> Literal:
        """Read an aggregate. As in ASP, the variables that are not among `outer` are its own."""
        word, result = unread
        assert word.aggregation
        terms = tuple(self._ranging(variable, outer) for variable in word.aggregation.variables)
        body = self._body(word.aggregation.body, {*outer, *terms})
        # The inside is checked as a clause of its own. Its head has the variables before the colon,
        # and a nameless first condition gives the outer variables their values.
        given = Literal("", tuple(outer))
        inside = Clause(Literal("", terms), (given, *body))
        lone = self._lone_in([inside.head, given, given, *body])  # twice: no outer one is lone
        inside = _assigned(inside, [*terms, *lone])
        check_safe(inside, self._names, word.place)
        return aggregate_literal(word.text, AggregateQuery(terms, inside.body[1:]), outer, result)

    def _ranging(self, word: said.Word, outer: set[int]) -> int:
        """Return a variable that stands before the colon of an aggregate."""
        if isinstance(term := self._term(word), str):
            suggestion = "Write variables there, as in SUM(a, y: Order(y, x) AND Amount(y, a))."
            raise InputError("a constant can't stand before the colon", suggestion, word.place)
        if term in outer:
            cause = f"the aggregate ranges over {word.text}, which the rule also uses outside it"
            raise InputError(cause, "Give one of the two another name.", word.place)
        return term

    def _atom(self, atom: said.Predication) -> Literal:
        """Return the literal of an atom. Under NOT, `_` means that no value at all will do."""
        terms = tuple(
            ANY if atom.negated and word.text == "_" and not word.quoted else self._term(word)
            for word in atom.arguments
        )
        literal = Literal(atom.name, terms, atom.negated)
        names_builtin = atom.name.isidentifier() and literal.builtin and ANY not in terms
        return literal if names_builtin else Literal(self._key(atom)[0], terms, atom.negated)

    def _term(self, word: said.Word) -> Term:
        """Return a constant for a number or a quoted word, and a variable for any other word."""
        if word.quoted:
            return self._constants.in_rule(word.text)
        if to_number(word.text) is not None:
            return self._constants.in_rule(numeral(word.text) or word.text)
        return self._variable(word.text)

    def _variable(self, name: str) -> int:
        """Return a variable's number. Each `_` is a new variable."""
        if name == "_" or name not in self._names:
            self._names.append(name)
            return len(self._names) - 1
        return self._names.index(name)

    def _comparison(self, item: said.Comparison) -> list[Literal | _UnreadAggregate]:
        """Return the literals that compute both sides of a comparison, and compare them."""
        if item.left.applied:
            suggestion = f"Make the value an argument, as in {item.left.text}(x, 3)."
            raise InputError("a relation has no value to compare", suggestion, item.place)
        if item.op not in (EQUAL, UNEQUAL, "<", "<=", ">", ">="):
            suggestion = "Write one rule for each case."
            raise InputError(
                f"a relational rule can't use {item.op.upper()}", suggestion, item.place
            )
        steps = self._steps
        steps.clear()
        left, right = (self._side(word, item.op) for word in (item.left, item.right[0]))
        # `z = x + y` needs no comparison: the last step can put its result straight into z.
        if item.op == EQUAL and steps:
            *earlier, last = steps
            other = left if last.result == right else right
            if isinstance(last, Literal):
                return [*earlier, Literal(last.relation, (*last.arguments[:-1], other))]
            if isinstance(other, int) and not earlier:
                return [last._replace(result=other)]
        return [*steps, Literal(item.op, (left, right))]

    def _side(self, word: said.Word, op: str) -> Term:
        """Return the term for one side of a comparison, and add the steps that compute it."""
        if word.aggregation:
            self._steps.append(_UnreadAggregate(word, value := self._variable("_")))
            return value
        is_number = to_number(word.text) is not None
        if op in (EQUAL, UNEQUAL) and (word.quoted or is_number):
            return self._term(word)
        if is_number:
            return _number(word.text, word.place)
        if word.quoted:
            suggestion = "Text has no order here. Compare it by = or !=."
            raise InputError(
                f'{op} compares numbers, and "{word.text}" is not one', suggestion, word.place
            )
        if word.text in self._arguments or set("+-*/").isdisjoint(word.text):
            return self._variable(word.text)
        if sum(map(word.text.count, "+-*/")) > MAX_LITERALS:
            raise InputError("this formula is too long", "Split the rule.", word.place)
        try:
            return self._formula(parser().parse(word.text, start="sum"), word.place)
        except UnexpectedInput:
            suggestion = "Join numbers and variables by + - * /. Put a constant in quotes."
            raise InputError(f"{word.text} is not a formula", suggestion, word.place) from None

    def _formula(self, node: Tree[Token] | Token, place: Place) -> Term:
        """Add a step for each operator in a formula, and return the term for the result."""
        if isinstance(node, Token):
            return _number(node, place) if node.type == "FIGURE" else self._variable(str(node))
        *first, sign, second = node.children  # -x has no first operand, and is read as 0 - x
        left = self._formula(first[0], place) if first else "0"
        inputs = (left, self._formula(second, place))
        self._steps.append(Literal(str(sign), (*inputs, result := self._variable("_"))))
        return result


def _atoms(items: Sequence[_WrittenCondition], depth: int = 0) -> Iterator[said.Predication]:
    """Yield the atoms among some conditions, and those inside their aggregates."""
    for item in items:
        if isinstance(item, said.Predication):
            yield item
            continue
        for word in (item.left, *item.right):
            if word.aggregation and depth == _MOST_NESTING:
                cause = f"aggregates are nested more than {_MOST_NESTING} deep"
                raise InputError(cause, "Define the inner ones by background rules.", word.place)
            yield from _atoms(word.aggregation.body, depth + 1) if word.aggregation else ()


def _number(text: str, place: Place) -> str:
    if (number := to_number(text)) is None:
        raise InputError(f"{text} is too large", "Use a smaller unit.", place)
    return numeral(text) or spelled(number)


def _assigned(clause: Clause, lone: list[int]) -> Clause:
    """Return the clause without assignments such as `y = x`, by writing x in place of y.

    That is done only where nothing else gives y a value, and y is not among `lone`.
    """
    unbound = set(unbound_variables(clause))
    replaceable = unbound.difference(lone)
    for test in (literal for literal in clause.body if literal.relation == EQUAL):
        for variable, value in (test.arguments, test.arguments[::-1]):
            if isinstance(variable, int) and variable in replaceable and value not in unbound:
                mapping: dict[int, Term] = {**{v: v for v in clause.variables}, variable: value}
                body = tuple(other.renamed(mapping) for other in clause.body if other is not test)
                return _assigned(Clause(clause.head.renamed(mapping), body), lone)
    return clause
