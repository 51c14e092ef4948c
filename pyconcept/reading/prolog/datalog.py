"""The facts and Datalog rules of a Prolog file. Anything else is refused by line."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache
from itertools import repeat
from typing import TYPE_CHECKING, Any

from pyconcept.errors import InputError, Place
from pyconcept.logic.checks import check_safe
from pyconcept.logic.clause import UNEQUAL, Clause, Literal, Row, Signature, Term
from pyconcept.shipped import shipped_text

if TYPE_CHECKING:
    from lark import Lark

MAX_NESTING = 20

_NAME = r"[a-z]\w*+"
_CELLS = rf"(?:{_NAME}|0|-?[1-9][0-9]*+)(?:, ?(?:{_NAME}|0|-?[1-9][0-9]*+))*+"
_END = r"\.(?=\s|%|\Z)"
_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_SKIPPED = re.compile(r"(?:\s++|%[^\n]*+|/\*.*?\*/)*+", re.DOTALL)
_STATEMENT = re.compile(rf"(?:%[^\n]*+|/\*.*?\*/|{_QUOTED}|(?!{_END}).)*+\.?", re.DOTALL)
# A run of one relation's facts is matched at once, since a parser call for each would take seconds.
_FACTS = re.compile(rf"({_NAME}\(){_CELLS}(\)){_END}(?:\s*+\1{_CELLS}\){_END})*+", re.ASCII)
_EXAMPLES = re.compile(
    rf"((?:pos|neg)\({_NAME}\(){_CELLS}(\)\)){_END}(?:\s*+\1{_CELLS}\)\){_END})*+", re.ASCII
)
_HARMLESS = re.compile(r":-\s*(style_check|discontiguous|dynamic|table)\b[-\w\s/,()]*\.")
_BEYOND = {"[": "a list", "!": "a cut", ";": "a disjunction", "is": "arithmetic"}


class PrologFile:
    """With `signed`, statements are `pos(atom).` and `neg(atom).`, filed under `pos(name`."""

    def __init__(self, text: str, source: str, *, signed: bool = False) -> None:
        self.text, self.source, self.signed = text, source, signed
        self.rules: list[tuple[Clause, Place]] = []
        self.notes: list[str] = []
        self.declared: set[str] = set()
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self._line, self._counted = 1, 0
        position = 0
        while (position := _end(_SKIPPED, text, position)) < len(text):
            if run := (_EXAMPLES if signed else _FACTS).match(text, position):
                self._read_run(run[0], run[1], run[2])
                position = run.end()
            else:
                start, position = position, _end(_STATEMENT, text, position)
                self._read_statement(start, text[start:position])
        self.facts: dict[Signature, list[Row]] = {}
        for name, rows in self._rows.items():
            for arity in sorted(arities := set(map(len, rows))):
                some = rows if len(arities) == 1 else [row for row in rows if len(row) == arity]
                self.facts[name, arity] = list(dict.fromkeys(some))

    def place(self, position: int) -> Place:
        if position < self._counted:
            self._line, self._counted = 1, 0
        self._line += self.text.count("\n", self._counted, position)
        self._counted = position
        start, end = self.text.rfind("\n", 0, position) + 1, self.text.find("\n", position)
        line = self.text[start : end if end >= 0 else None]
        return Place(self.source, self._line, position - start + 1, line)

    def place_of(self, key: Signature) -> Place:
        """Where a relation's first fact is, if it is written plainly."""
        opening = r"\s*\(\s*".join(map(re.escape, key[0].split("(")))
        found = re.search(rf"\b{opening}\((?:[^,()]*,){{{key[1] - 1}}}[^,()]*\)", self.text)
        return self.place(found.start()) if found else Place(self.source)

    def _read_run(self, run: str, opening: str, closing: str) -> None:
        inside = "".join(run.split())[len(opening) : -len(closing) - 1]
        facts = inside.split(f"{closing}.{opening}")
        self._rows[opening[:-1]] += map(tuple, map(str.split, facts, repeat(",")))

    def _read_statement(self, start: int, statement: str) -> None:
        from lark import UnexpectedInput

        if harmless := _HARMLESS.fullmatch(statement):
            self.declared.update(re.findall(r"(\w+)\s*/", statement))
            self.notes.append(f"{self.place(start)}: {harmless[1]} has no effect here.")
            return
        if statement.startswith((":-", "?-")):
            mend = "Directives are not run. Remove it, and list the facts that it would give."
            raise InputError("a directive is not Datalog", mend, self.place(start))
        try:
            head, *body = _parser().parse(statement).children
        except UnexpectedInput as error:
            offset = max(0, error.pos_in_stream or 0)
            word = re.match(r"\w+|\S?", statement[offset:])
            found = word[0] if word and statement.endswith(".") else ""
            cause = f"{_BEYOND.get(found, repr(found))} is not Datalog"
            raise InputError(
                cause if found else "this statement has no full stop",
                "Only facts and rules over constants and variables are read; list the facts.",
                self.place(start + offset),
            ) from None
        try:
            self._add(head, body, start)
        except InputError as error:
            raise error.at(self.place(start)) from None

    def _add(self, head: Any, body: list[Any], start: int) -> None:
        sign = ""
        if self.signed:
            sign, *inside = getattr(head, "children", [""])
            if body or sign not in ("pos", "neg") or len(inside) != 1:
                raise InputError("this is not an example", "Write pos(f(a)). or neg(f(b)).")
            head, sign = inside[0], f"{sign}("
        names: list[str] = []
        first, *rest = (_literal(goal, names) for goal in (head, *body))
        clause = Clause(first, tuple(rest))
        if body or names:
            check_safe(clause, names, self.place(start))
            self.rules.append((clause, self.place(start)))
        else:
            self._rows[sign + first.relation].append(tuple(map(str, first.arguments)))


def _end(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


@cache
def _parser() -> Lark:
    from lark import Lark

    return Lark(shipped_text("grammars", "datalog.lark"), parser="lalr")


def _literal(goal: Any, names: list[str], negated: bool = False) -> Literal:
    if isinstance(goal, str):
        raise InputError(f"{goal} has no arguments", "Give each relation at least one.")
    if goal.data == "inequality":
        return Literal(UNEQUAL, tuple(_term(side, names) for side in goal.children))
    if goal.data == "negation" or (goal.children[0] == "not" and len(goal.children) == 2):
        if negated:
            raise InputError("this is negated twice", "Remove both negations.")
        return _literal(goal.children[-1], names, True)
    name, *arguments = goal.children
    return Literal(_constant(name), tuple(_term(term, names) for term in arguments), negated)


def _term(term: Any, names: list[str]) -> Term:
    if getattr(term, "type", "") != "VARIABLE":
        return _constant(term)
    if term == "_" or term not in names:
        names.append(str(term))
        return len(names) - 1
    return names.index(term)


def _constant(term: Any, depth: int = 0) -> str:
    """A ground term as one opaque constant."""
    if depth > MAX_NESTING:
        raise InputError(f"terms nest deeper than {MAX_NESTING}", "Use a flat name.")
    if not isinstance(term, str):
        name, *arguments = (_constant(part, depth + 1) for part in term.children)
        return f"{name}({','.join(arguments)})"
    if getattr(term, "type", "") == "VARIABLE":
        mend = "A nested term is read as one constant, so it can hold no variable."
        raise InputError(f"{term} inside a term is not Datalog", mend)
    if term[0] in "'\"":
        return re.sub(r"'(')|\\(.)", r"\1\2", term[1:-1])
    return re.sub(r"^(-?)0+(?=[0-9])", r"\1", term)
