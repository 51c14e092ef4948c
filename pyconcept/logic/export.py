"""Clauses and facts under their own names, as ASP or Prolog that other tools read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from pyconcept.errors import InputError, printable
from pyconcept.logic.clause import UNEQUAL, WHOLE_NUMBER, Clause, Literal, Row, Signature
from pyconcept.solving.facts import string

Wrap = Callable[[Literal], str]

LANGUAGES = ("asp", "prolog")
_NAME = r"(?!not\b)[a-z][A-Za-z0-9_]*"
_IDENTIFIER = re.compile(_NAME)
_LEAF = rf"(?:{_NAME}|{WHOLE_NUMBER.pattern})"
_INNERMOST = re.compile(rf"(?<![^(,]){_NAME}\({_LEAF}(?:,{_LEAF})*\)(?![^),])")
_MAX_DEPTH = 20
# The standard's built-ins that a relation might be named like. No Prolog lets a file define them.
_BUILT_IN = {
    1: "abolish asserta assertz atom atomic call callable close compound float ground halt "
    "initialization integer nl nonvar number once read retract throw var write",
    2: "atom_length call close is keysort length number_codes phrase read sort write",
    3: "arg bagof call catch compare findall functor op open phrase setof",
}


def _is_term(text: str) -> bool:
    """Whether ASP and Prolog both read the text as the constant that it spells."""
    for _ in range(min(text.count("("), _MAX_DEPTH)):
        text = _INNERMOST.sub("a", text)
    return re.fullmatch(_LEAF, text) is not None


def _identifier(name: str) -> str:
    spelled = re.sub(r"[^A-Za-z0-9_]", "_", name[:1].lower() + name[1:])
    return spelled if _IDENTIFIER.fullmatch(spelled) else "r_" + spelled


class Writer:
    """`Mother` is written `mother`; a name that is then taken gets a number."""

    def __init__(self, language: str = "asp", names: Iterable[str] = ()) -> None:
        if language not in LANGUAGES:
            raise InputError(f'rules can\'t be exported as "{language}"', "Choose asp or prolog.")
        self._prolog = language == "prolog"
        self._names = {name: name for name in names if _IDENTIFIER.fullmatch(name)}

    @staticmethod
    def of(clauses: Sequence[Clause], language: str = "asp") -> Writer:
        """A writer that keeps every name in the clauses that needs no change."""
        return Writer(language, [t.relation for c in clauses for t in (c.head, *c.body)])

    def name(self, relation: str) -> str:
        if relation not in self._names:
            spelled = stem = _identifier(relation)
            number = 1
            while spelled in self._names.values():
                number += 1
                spelled = f"{stem}_{number}"
            self._names[relation] = spelled
        return self._names[relation]

    def constant(self, text: str) -> str:
        if _is_term(text):
            return text
        if self._prolog:
            return "'" + printable(text.replace("\\", "\\\\").replace("'", "\\'")) + "'"
        return string(text)

    def atom(self, relation: str, row: Row) -> str:
        return f"{self.name(relation)}({','.join(map(self.constant, row))})"

    def clause(self, clause: Clause, head: str = "{}", inside: Wrap = lambda _: "{}") -> str:
        """`head` and `inside` give a format in which to put each atom."""
        uses = Counter(v for literal in (clause.head, *clause.body) for v in literal.variables)
        # Prolog can test a variable only once it has a value.
        body = sorted(clause.body, key=lambda literal: self._prolog and not literal.binds)
        written = ", ".join(self._literal(literal, uses, inside(literal)) for literal in body)
        return self._literal(clause.head, uses, head) + (f" :- {written}." if body else ".")

    def _literal(self, literal: Literal, uses: Counter[int], form: str) -> str:
        def term(given: int | str) -> str:
            if isinstance(given, str):
                return self.constant(given)
            if self._prolog and uses[given] == 1:
                return "_"
            return chr(ord("A") + given) if given < 26 else f"V{given}"

        terms = list(map(term, literal.arguments))
        if literal.relation == UNEQUAL:
            return (" \\== " if self._prolog else " != ").join(terms)
        sign = ("\\+ " if self._prolog else "not ") * literal.negated
        return sign + form.format(f"{self._predicate(literal.signature)}({','.join(terms)})")

    def _predicate(self, signature: Signature) -> str:
        name = self.name(signature[0])
        if self._prolog and name in _BUILT_IN.get(signature[1], "").split():
            return self.name(f"R_{name}")
        return name

    def program(self, clauses: Sequence[Clause]) -> list[str]:
        """The clauses, each relation's together. Prolog tables those that might loop."""
        defined: dict[Signature, list[Clause]] = {}
        for clause in clauses:
            defined.setdefault(clause.head.signature, []).append(clause)
        called = {literal.signature for clause in clauses for literal in clause.body}
        tabled = [key for key in defined if key in called and self._prolog]
        lines = [f":- table {self._predicate(key)}/{key[1]}." for key in tabled]
        for key in sorted({*defined, *called} - {(UNEQUAL, 2)}) if self._prolog else ():
            if (name := self.name(key[0])) != (written := self._predicate(key)):
                lines.append(f"% {name}/{key[1]} is built in, so the relation is {written} here.")
        return lines + [self.clause(clause) for group in defined.values() for clause in group]
