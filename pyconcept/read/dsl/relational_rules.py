"""One written relational rule, as a clause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from lark import Token, Tree, UnexpectedInput

from pyconcept.core.text import to_number
from pyconcept.errors import InputError, Place
from pyconcept.logic.builtins import EQUAL, UNEQUAL, spelled
from pyconcept.logic.checks import MAX_LITERALS, check_quotes, check_safe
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
from pyconcept.read.dsl import statements as said
from pyconcept.read.dsl.grammar import parser
from pyconcept.read.dsl.spellings import Spellings


class RuleReader:
    """`lone` has the variables that occur once, which may have been meant as constants."""

    def __init__(
        self,
        rule: said.RelationalRule,
        constants: Spellings,
        key: Callable[[said.Predication], Signature],
    ) -> None:
        self._rule, self._constants, self._key = rule, constants, key
        self._names: list[str] = []
        atoms = [item for item in (rule.head, *rule.body) if isinstance(item, said.Predication)]
        # Among these, `unit-price` is a name and not a difference.
        self._arguments = {word.text for atom in atoms for word in atom.arguments}
        self._steps: list[Literal] = []  # of the formulas in one comparison
        self.lone: list[tuple[str, Place]] = []

    def clause(self) -> Clause:
        rule, names = self._rule, self._names
        head = self._atom(rule.head)
        body: list[Literal] = []
        for item in rule.body:
            body += (
                [self._atom(item)] if isinstance(item, said.Predication) else self._comparison(item)
            )
        if head.builtin:
            raise InputError(f"{head.relation} is built in", "Choose another name.", rule.place)
        uses = Counter(variable for part in (head, *body) for variable in part.variables)
        lone = [variable for variable, times in uses.items() if times == 1]
        named = [(names[variable], rule.place) for variable in lone]
        check_quotes(named, self._constants)
        self.lone = [pair for pair in named if not PRINTED_VARIABLE.fullmatch(pair[0])]
        clause = _assigned(Clause(head, tuple(body)), lone)
        check_safe(clause, names, rule.place)
        return clause

    def _atom(self, atom: said.Predication) -> Literal:
        terms = tuple(
            ANY if atom.negated and word.text == "_" and not word.quoted else self._term(word)
            for word in atom.arguments
        )
        literal = Literal(atom.name, terms, atom.negated)
        is_named = atom.name.isidentifier() and literal.builtin and ANY not in terms
        return literal if is_named else Literal(self._key(atom)[0], terms, atom.negated)

    def _term(self, word: said.Word) -> Term:
        if word.quoted:
            return self._constants.in_rule(word.text)
        if to_number(word.text) is not None:
            return self._constants.in_rule(numeral(word.text) or word.text)
        return self._variable(word.text)

    def _variable(self, name: str) -> int:
        if name == "_" or name not in self._names:
            self._names.append(name)
            return len(self._names) - 1
        return self._names.index(name)

    def _comparison(self, item: said.Comparison) -> list[Literal]:
        if item.left.applied:
            mend = f"Make the value an argument, as in {item.left.text}(x, 3)."
            raise InputError("a relation has no value to compare", mend, item.place)
        if item.op not in (EQUAL, UNEQUAL, "<", "<=", ">", ">="):
            mend = "Write one rule for each case."
            raise InputError(f"a relational rule can't use {item.op.upper()}", mend, item.place)
        steps = self._steps
        steps.clear()
        left, right = (self._side(word, item.op) for word in (item.left, item.right[0]))
        if item.op == EQUAL and steps:  # the last step gives the other side its value
            last = steps.pop()
            other = left if last.result == right else right
            return [*steps, Literal(last.relation, (*last.arguments[:-1], other))]
        return [*steps, Literal(item.op, (left, right))]

    def _side(self, word: said.Word, op: str) -> Term:
        is_number = to_number(word.text) is not None
        if op in (EQUAL, UNEQUAL) and (word.quoted or is_number):
            return self._term(word)
        if is_number:
            return _number(word.text, word.place)
        if word.quoted:
            mend = "Text has no order here. Compare it by = or !=."
            raise InputError(
                f'{op} compares numbers, and "{word.text}" is not one', mend, word.place
            )
        if word.text in self._arguments or set("+-*/").isdisjoint(word.text):
            return self._variable(word.text)
        if sum(map(word.text.count, "+-*/")) > MAX_LITERALS:
            raise InputError("this formula is too long", "Split the rule.", word.place)
        try:
            return self._formula(parser().parse(word.text, start="sum"), word.place)
        except UnexpectedInput:
            mend = "Join numbers and variables by + - * /. Put a constant in quotes."
            raise InputError(f"{word.text} is not a formula", mend, word.place) from None

    def _formula(self, node: Tree[Token] | Token, place: Place) -> Term:
        """The term that has its value, once the steps are taken."""
        if isinstance(node, Token):
            return _number(node, place) if node.type == "FIGURE" else self._variable(str(node))
        *first, sign, second = node.children
        left = self._formula(first[0], place) if first else "0"
        inputs = (left, self._formula(second, place))
        self._steps.append(Literal(str(sign), (*inputs, result := self._variable("_"))))
        return result


def _number(text: str, place: Place) -> str:
    if (number := to_number(text)) is None:
        raise InputError(f"{text} is too large", "Use a smaller unit.", place)
    return numeral(text) or spelled(number)


def _assigned(clause: Clause, lone: list[int]) -> Clause:
    """The clause with each variable that only `=` gives a value replaced by that value."""
    for test in (literal for literal in clause.body if literal.relation == EQUAL):
        free = set(unbound_variables(clause)).difference(lone)
        for one, other in (test.arguments, test.arguments[::-1]):
            if isinstance(one, int) and one in free and other not in unbound_variables(clause):
                mapping: dict[int, Term] = {**{v: v for v in clause.variables}, one: other}
                body = tuple(t.renamed(mapping) for t in clause.body if t is not test)
                return _assigned(Clause(clause.head.renamed(mapping), body), lone)
    return clause
