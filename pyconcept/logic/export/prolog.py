"""Clauses as Prolog."""

from __future__ import annotations

from collections.abc import Sequence

from pyconcept.errors import printable
from pyconcept.logic.export.asp import is_symbol
from pyconcept.logic.export.writer import ClauseSet, Writer
from pyconcept.logic.literal import UNEQUAL, Literal, Signature

# The standard's built-ins that a relation might be named like. No Prolog lets a file define them.
_BUILT_IN = {
    1: "abolish asserta assertz atom atomic call callable close compound float ground halt "
    "initialization integer nl nonvar number once read retract throw var write",
    2: "atom_length call close is keysort length number_codes phrase read sort write",
    3: "arg bagof call catch compare findall functor op open phrase setof",
}


def program(model: ClauseSet) -> list[str]:
    """The clauses, with a table for each relation that might loop."""
    clauses = [*model.rules, *model.background]
    writer = PrologWriter(clauses)
    defined = dict.fromkeys(clause.head.signature for clause in clauses)
    called = {literal.signature for clause in clauses for literal in clause.body} - {(UNEQUAL, 2)}
    lines = [f":- table {writer.predicate(key)}/{key[1]}." for key in defined if key in called]
    for key in sorted({*defined, *called}):
        if (name := writer.name(key[0])) != (written := writer.predicate(key)):
            lines.append(f"% {name}/{key[1]} is built in, so the relation is {written} here.")
    return lines + writer.clauses(clauses)


class PrologWriter(Writer):
    negation, inequality = "\\+ ", " \\== "

    def constant(self, text: str) -> str:
        if is_symbol(text):
            return text
        return "'" + printable(text.replace("\\", "\\\\").replace("'", "\\'")) + "'"

    def predicate(self, signature: Signature) -> str:
        name = self.name(signature[0])
        return self.name(f"R_{name}") if name in _BUILT_IN.get(signature[1], "").split() else name

    def variable(self, number: int, uses: int) -> str:
        return "_" if uses == 1 else super().variable(number, uses)

    def ordered(self, body: Sequence[Literal]) -> Sequence[Literal]:
        """Prolog can test a variable only once it has a value."""
        return sorted(body, key=lambda literal: not literal.binds)
