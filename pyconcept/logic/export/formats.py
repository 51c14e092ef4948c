"""The languages that a program can be exported to. Each is one module here, and one entry below."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from pyconcept.errors import InputError
from pyconcept.logic.export import asp, prolog, sql
from pyconcept.logic.export.writer import ClauseSet


class ExportFormat(NamedTuple):
    """What starts a comment in the language, and the function that writes clauses as lines."""

    comment: str
    write: Callable[[ClauseSet], list[str]]


EXPORTS = {
    "asp": ExportFormat("%", asp.program),
    "prolog": ExportFormat("%", prolog.program),
    "sql": ExportFormat("--", sql.query),
}


def export(clauses: ClauseSet, language: str) -> str:
    """Return the clauses as the text of a file in that language."""
    if language not in EXPORTS:
        cause = f'these rules can\'t be exported as "{language}"'
        raise InputError(cause, f"Choose {' or '.join(EXPORTS)}.")
    return "".join(f"{line}\n" for line in EXPORTS[language].write(clauses))
