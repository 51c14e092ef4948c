"""Writing Python values as ASP facts.

Programs refer to conditions, rows and constants by integers. A user's own text reaches clingo only
as a quoted string, so it can never be read as code.
"""

from __future__ import annotations

from collections.abc import Iterable

from pyconcept.errors import printable

INT_MAX = 2**31 - 1  # clingo's integers wrap silently past this


def string(text: str) -> str:
    """Return a user's text as an ASP string, with quotes and backslashes escaped."""
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def facts(name: str, rows: Iterable[tuple[int | str, ...] | int]) -> str:
    """Return one fact for each row. An argument is an integer, or a text made by `string`."""
    return "".join(
        [
            f"{name}({','.join(map(str, row))}).\n"
            if isinstance(row, tuple)
            else f"{name}({row}).\n"
            for row in rows
        ]
    )
