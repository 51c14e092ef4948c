"""Orange's tables, whose second and third lines give each column's type and role."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from pyconcept.read.tables.cells import Grid, Line
from pyconcept.tables.attribute import Attribute

MISSING = dict.fromkeys(("~", ".", "NA", "nan"), "?")
_MOST_TITLES = 10
_TYPE = r"[cdst]?|continuous|discrete|string|text|time"
_VALUES = r"\S+( +\S+)+"
_ROLES = r"(([cimw]|class|ignore|meta|weight|\S+=(\\ |\S)*+)( +|$))*+"


class OrangeHeader(NamedTuple):
    """`titles` is the number of rows above the header."""

    titles: int
    types: list[str]
    roles: list[str]


def take_declarations(rows: list[Line], suffix: str) -> OrangeHeader | None:
    """Find the two lines and remove them from some rows. An empty one is not among the rows."""
    for k in range(1, min(len(rows), _MOST_TITLES)):
        line, cells = rows[k]
        below, roles = rows[k + 1] if k + 1 < len(rows) else (line + 2, [])
        words = {cell.strip() for cell in cells}
        if (
            len(cells) > 1
            and "class" in words
            and _all(_ROLES, cells)
            and line > rows[k - 1][0] + 1
        ):
            return OrangeHeader(k - 1, [], rows.pop(k)[1])
        if len(cells) < 2 or not _all(f"{_TYPE}|{_VALUES}", cells):
            continue
        roles = roles if _all(_ROLES, roles) else []
        spelled_out = words & {"continuous", "discrete"} or "class" in " ".join(roles).split()
        # Single letters could be an example, but for their place in a .tab file.
        lettered = suffix == ".tab" and words & {"c", "d"} and (roles or below > line + 1)
        if (lettered and k == 1) or (spelled_out and (roles or (k == 1 and _all(_TYPE, cells)))):
            del rows[k : k + 1 + bool(roles)]
            return OrangeHeader(k - 1, cells, roles)
    return None


def _all(pattern: str, cells: Sequence[str]) -> bool:
    return all(re.fullmatch(pattern, cell.strip()) for cell in cells)


def declare(grid: Grid, types: Sequence[str], roles: Sequence[str]) -> None:
    """Note on a grid what the two rows say. Either may stop short."""
    for name, cell in zip(grid.names, types, strict=False):
        kind = cell.strip()
        if kind in ("c", "continuous"):
            grid.declared[name] = Attribute(name, "number")
        elif kind in ("d", "discrete"):
            grid.declared[name] = Attribute(name)
        elif kind in ("s", "string", "text"):
            grid.unused.append(name)
        elif " " in kind:
            values = (value.replace("\\ ", " ") for value in re.split(r"(?<!\\) +", kind))
            grid.declared[name] = Attribute(
                name, values=tuple(dict.fromkeys(values)), declared=True
            )
    for name, cell in zip(grid.names, roles, strict=False):
        flags = set(cell.split())
        if flags & {"c", "class"}:
            grid.targets.append(name)
        elif flags & {"i", "ignore", "m", "meta", "w", "weight"}:
            grid.unused.append(name)
