"""Translate one Prolog clause into a Datalog clause that has the same answers.

Datalog here has relations over constants and variables, negation and inequality. A nested ground
term counts as one constant. For anything more, the error says what is not Datalog.
"""

from __future__ import annotations

from pyconcept.errors import InputError, Place
from pyconcept.logic.checks import check_safe
from pyconcept.logic.clause import UNEQUAL, Clause, Literal, Term
from pyconcept.logic.constants import constant_of
from pyconcept.logic.prolog.terms import (
    PrologList,
    PrologTerm,
    PrologVariable,
    Structure,
    conjuncts,
    subterms,
)
from pyconcept.read.prolog.text import PrologText

_NEGATIONS, _INEQUALITIES = ("\\+", "not"), ("\\=", "\\==")
# What messages call each construct that Datalog lacks.
_CONSTRUCTS = {
    "!": "a cut",
    "=": "unification",
    **dict.fromkeys([";", "|", "->", "*->"], "a disjunction"),
    **dict.fromkeys(["is", "<", ">", "=<", ">=", "=:=", "=\\="], "arithmetic"),
    **dict.fromkeys([",", ":-", "-->", "=>", ":"], "this kind of clause"),
    **{name: f"{name} in this place" for name in (*_NEGATIONS, *_INEQUALITIES, UNEQUAL)},
}
_LIST_THE_FACTS = "Only facts and rules over constants and variables are read; list the facts."


def as_datalog(term: PrologTerm, file: PrologText, start: int) -> Clause:
    """Return the clause `term`, which is at `start` in the `file`, or raise `InputError`."""
    try:
        return _Translation(term, file, start).clause
    except InputError as error:
        error.place = error.place or file.place(start)
        raise


class _Translation:
    """Numbers the variables of one clause while it builds the Datalog `clause`."""

    def __init__(self, term: PrologTerm, file: PrologText, start: int) -> None:
        self._file = file
        self._names: list[str] = []  # of the variables, by their numbers
        head = term
        goals = list[PrologTerm]()
        if isinstance(term, Structure) and term.name == ":-" and len(term.arguments) == 2:
            head = term.arguments[0]
            goals = conjuncts(term.arguments[1])
        self.clause = Clause(self._atom(head), tuple(map(self._literal, goals)))
        if goals or self._names:
            check_safe(self.clause, self._names, file.place(start))
            self._check_order()

    def _check_order(self) -> None:
        """Prolog runs a test where it stands, but Datalog waits until its variables have values."""
        bound: set[int] = set()
        ever_bound = {v for t in self.clause.body if not _is_test(t) for v in t.variables}
        for literal in self.clause.body:
            if not _is_test(literal):
                bound.update(literal.variables)
            elif early := [v for v in literal.variables if v in ever_bound and v not in bound]:
                raise not_datalog(f"a test of {self._names[early[0]]} before it has a value")

    def _literal(self, goal: PrologTerm) -> Literal:
        match goal:
            case Structure(name, (_, _) as sides) if name in _INEQUALITIES:
                return Literal(UNEQUAL, tuple(map(self._argument, sides)))
            case Structure(name, (denied,)) if name in _NEGATIONS:
                atom = self._atom(denied)
                return Literal(atom.relation, atom.arguments, negated=True)
        return self._atom(goal)

    def _atom(self, goal: PrologTerm) -> Literal:
        if not isinstance(goal, Structure):
            raise InputError("this is not a fact or a goal", "Write it like p(a, X).")
        name, arguments, position = goal
        if name in _CONSTRUCTS:
            raise not_datalog(_CONSTRUCTS[name], self._file.place(position))
        if not arguments:
            raise InputError(f"{name} has no arguments", "Give each relation at least one.")
        return Literal(name, tuple([self._argument(term) for term in arguments]))

    def _argument(self, term: PrologTerm) -> Term:
        """Return a variable's number, or a constant. A nested ground term is one constant."""
        if isinstance(term, PrologVariable):
            if term.name == "_" or term.name not in self._names:
                self._names.append(term.name)
                return len(self._names) - 1
            return self._names.index(term.name)
        for part in subterms(term):
            if isinstance(part, PrologList):
                raise not_datalog("a list", self._file.place(part.position))
        constant = constant_of(term)
        if isinstance(term, float):
            self._file.decimals.add(constant)
        return constant


def _is_test(literal: Literal) -> bool:
    return literal.negated or literal.relation == UNEQUAL


def not_datalog(what: str, place: Place | None = None) -> InputError:
    """Return the error that says `what`, at a `place`, is not Datalog."""
    return InputError(f"{what} is not Datalog", _LIST_THE_FACTS, place)
