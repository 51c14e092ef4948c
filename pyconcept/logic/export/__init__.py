"""Models in the languages of other tools. A language is one module here, and one line below."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyconcept.errors import InputError
from pyconcept.logic.export import asp, prolog, sql, sql_case
from pyconcept.logic.export.writer import ClauseSet

# For each language, the function that writes each class of model as lines.
EXPORTS: dict[str, dict[type, Callable[[Any], list[str]]]] = {
    "asp": {ClauseSet: asp.program},
    "prolog": {ClauseSet: prolog.program},
    "sql": {ClauseSet: sql.query, sql_case.DecisionList: sql_case.expression},
}


def export(model: object, language: str) -> str:
    """The model as the text of a file in that language."""
    able = [name for name, writers in EXPORTS.items() if type(model) in writers]
    if language not in able:
        mend = f"Choose {' or '.join(able)}." if able else "Save them as they are printed."
        raise InputError(f'these rules can\'t be exported as "{language}"', mend)
    return "".join(f"{line}\n" for line in EXPORTS[language][type(model)](model))
