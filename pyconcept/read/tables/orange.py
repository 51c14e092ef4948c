"""The headers of the Orange data mining tool, which give each column's type and role.

They have two forms. Either two more lines follow the names:

    sky       temp        play
    discrete  continuous  discrete
                          class

or letters stand before each name, as in `D#sky  C#temp  cD#play`. `layout.py` calls
`take_declarations` to find either form, and later `declare` to record what it says.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pyconcept.read.tables.grid import Grid, Line
from pyconcept.tables.attribute import Attribute

_MISSING_MARKS = dict.fromkeys(("~", ".", "NA", "nan"), "?")
_MOST_TITLES = 10  # rows above the header
_TYPE = r"[cdst]?|continuous|discrete|string|text|time"
_LISTED_VALUES = r"\S+( +\S+)+"  # in place of a type
_ROLES = r"(([cimw]|class|ignore|meta|weight|\S+=(\\ |\S)*+)( +|$))*+"
_FLAGGED_NAME = r"([cimw][CDST]?|[CDST][cimw]?)#(.+)"  # a role in lower case, a type in capitals


class OrangeHeader(NamedTuple):
    """The type and the role of each column, either of which may be empty or left out.

    `titles` is the number of rows above the names, and `lines` that of the lines below them that
    belong to the header.
    """

    titles: int
    lines: int
    types: list[str]
    roles: list[str]


def take_declarations(rows: list[Line], suffix: str) -> OrangeHeader | None:
    """Find Orange's header among a table's first rows, and remove its types and roles from them.

    Empty lines are not among the rows, so an empty line of types or roles shows only as a jump in
    the line numbers.
    """
    for k in range(1, min(len(rows), _MOST_TITLES)):
        line, cells = rows[k]
        if len(cells) < 2:
            continue
        words = {cell.strip() for cell in cells}
        follows_empty_line = line > rows[k - 1][0] + 1
        if follows_empty_line and "class" in words and _all_match(_ROLES, cells):
            return OrangeHeader(k - 1, 2, [], rows.pop(k)[1])
        if not _all_match(f"{_TYPE}|{_LISTED_VALUES}", cells):
            continue
        next_line, next_cells = rows[k + 1] if k + 1 < len(rows) else (line + 2, [])
        roles = next_cells if _all_match(_ROLES, next_cells) else []
        is_spelled_out = words & {"continuous", "discrete"} or "class" in " ".join(roles).split()
        is_clear = is_spelled_out and (roles or (k == 1 and _all_match(_TYPE, cells)))
        # Single letters could be an example, unless they stand just where a .tab file has them.
        has_third_line = roles or next_line > line + 1
        is_lettered = suffix == ".tab" and k == 1 and words & {"c", "d"} and has_third_line
        if is_clear or is_lettered:
            del rows[k : k + (2 if roles else 1)]
            return OrangeHeader(k - 1, 2, cells, roles)
    return _flags_before_names(rows[0][1], suffix)


def _flags_before_names(names: list[str], suffix: str) -> OrangeHeader | None:
    """Read the header of one line. Outside a .tab file, one name such as C#4 is not enough."""
    matches = [re.fullmatch(_FLAGGED_NAME, name.strip()) for name in names]
    flagged = [found for found in matches if found and not found[2].isdigit()]
    fewest_flagged = 1 if suffix == ".tab" else 2
    if len(flagged) < fewest_flagged:
        return None
    flags = [found[1] if found else "" for found in matches]
    types = [re.sub("[a-z]", "", flag).lower() for flag in flags]
    return OrangeHeader(0, 0, types, [re.sub("[A-Z]", "", flag) for flag in flags])


def _all_match(pattern: str, cells: Sequence[str]) -> bool:
    return all(re.fullmatch(pattern, cell.strip()) for cell in cells)


def with_missing_marks(rows: Iterable[Line]) -> Iterator[Line]:
    """Yield the rows with `?` in place of Orange's own marks for a missing value."""
    return ((line, list(map(_MISSING_MARKS.get, cells, cells))) for line, cells in rows)


def declare(grid: Grid, types: Sequence[str], roles: Sequence[str]) -> None:
    """Record the types and roles in a grid, and take any flags off its names."""
    for k, (name, kind, role) in enumerate(zip(grid.names, types, roles, strict=False)):
        found = re.fullmatch(_FLAGGED_NAME, name)
        has_these_flags = found and sorted(found[1]) == sorted(kind.upper() + role)
        if found and has_these_flags and found[2] not in grid.names:
            grid.names[k] = found[2]
    for name, cell in zip(grid.names, types, strict=False):
        kind = cell.strip()
        if kind in ("c", "continuous"):
            grid.declared[name] = Attribute(name, "number")
        elif kind in ("d", "discrete"):
            grid.declared[name] = Attribute(name)
        elif kind in ("s", "string", "text"):
            grid.unused.append(name)
        elif " " in kind:
            listed = (value.replace("\\ ", " ") for value in re.split(r"(?<!\\) +", kind))
            values = tuple(dict.fromkeys(listed))
            grid.declared[name] = Attribute(name, values=values, declared=True)
    for name, cell in zip(grid.names, roles, strict=False):
        flags = set(cell.split())
        if flags & {"c", "class"}:
            grid.targets.append(name)
        elif flags & {"i", "ignore", "m", "meta", "w", "weight"}:
            grid.unused.append(name)
