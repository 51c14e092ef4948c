"""Models in the languages of other tools. A language is one module here, and one line below."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from pyconcept.errors import InputError
from pyconcept.logic.export import asp, prolog, sql, sql_case
from pyconcept.logic.export.writer import ClauseSet


class ExportFormat(NamedTuple):
    """What starts a comment, and the function that writes each class of model as lines."""

    comment: str
    writers: dict[type, Callable[[Any], list[str]]]


EXPORTS = {
    "asp": ExportFormat("%", {ClauseSet: asp.program}),
    "prolog": ExportFormat("%", {ClauseSet: prolog.program}),
    "sql": ExportFormat("--", {ClauseSet: sql.query, sql_case.DecisionList: sql_case.expression}),
}


def export(model: object, language: str) -> str:
    """The model as the text of a file in that language."""
    able = [name for name, known in EXPORTS.items() if type(model) in known.writers]
    if language not in able:
        mend = f"Choose {' or '.join(able)}." if able else "Save them as they are printed."
        raise InputError(f'these rules can\'t be exported as "{language}"', mend)
    return "".join(f"{line}\n" for line in EXPORTS[language].writers[type(model)](model))
