"""Clauses as ASP, for clingo."""

from __future__ import annotations

from pyconcept.logic.export.writer import ClauseSet, Writer, is_identifier
from pyconcept.logic.literal import WHOLE_NUMBER
from pyconcept.logic.terms import PrologTerm, Structure
from pyconcept.solving.facts import INT_MAX, string


def program(model: ClauseSet) -> list[str]:
    clauses = [*model.rules, *model.background]
    return AspWriter(clauses).clauses(clauses)


class AspWriter(Writer):
    def constant(self, text: str) -> str:
        """A constant that ASP has no term for, such as a float, is a string."""
        return text if is_symbol(text) else string(text)


def is_symbol(text: str) -> bool:
    """Whether ASP and Prolog both read the text as the constant that it spells."""
    if not text.endswith(")"):
        return is_identifier(text) or WHOLE_NUMBER.fullmatch(text) is not None
    from pyconcept.logic.prolog_parser import PrologSyntaxError, parse_prolog

    try:
        return " " not in text and _is_symbol(parse_prolog(f"{text} .")[0][0])
    except (PrologSyntaxError, IndexError):
        return False


def _is_symbol(term: PrologTerm | str) -> bool:
    if isinstance(term, Structure):
        return is_identifier(term.name) and all(map(_is_symbol, term.arguments))
    return isinstance(term, int) and abs(term) <= INT_MAX
