"""Facts as text."""

from __future__ import annotations

from collections.abc import Iterable

from pyconcept.errors import printable

INT_MAX = 2**31 - 1  # clingo's integers wrap silently past this


def string(text: str) -> str:
    """A user's text as an ASP string, which can never be read as anything else."""
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def facts(name: str, rows: Iterable[tuple[int | str, ...] | int]) -> str:
    """One fact for each row. An argument is an integer, or text made by `string`."""
    return "".join(
        [
            f"{name}({','.join(map(str, row))}).\n"
            if isinstance(row, tuple)
            else f"{name}({row}).\n"
            for row in rows
        ]
    )
