"""Clauses as ASP, for clingo."""

from __future__ import annotations

from pyconcept.logic.constants import term_of
from pyconcept.logic.export.writer import ClauseSet, Writer, is_identifier
from pyconcept.logic.terms import PrologTerm, Structure
from pyconcept.solving.facts import INT_MAX, string


def program(model: ClauseSet) -> list[str]:
    clauses = [*model.rules, *model.background]
    return AspWriter(clauses).clauses(clauses)


class AspWriter(Writer):
    def constant(self, text: str) -> str:
        """A constant that ASP has no term for, such as a float, is a string."""
        return text if _is_symbol(term_of(text)) else string(text)


def _is_symbol(term: PrologTerm) -> bool:
    if isinstance(term, Structure):
        return is_identifier(term.name) and all(map(_is_symbol, term.arguments))
    return isinstance(term, int) and abs(term) <= INT_MAX
