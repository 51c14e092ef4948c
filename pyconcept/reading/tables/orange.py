"""Orange's tables, whose second and third lines give each column's type and role."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pyconcept.model.attribute import Attribute
from pyconcept.reading.tables.cells import Grid

MISSING = dict.fromkeys(("~", ".", "NA", "nan"), "?")
_TYPE = r"[cdst]?|continuous|discrete|string|text|time"
_VALUES = r"\S+( +\S+)+"
_ROLES = r"(([cimw]|class|ignore|meta|weight|\S+=(\\ |\S)*+)( +|$))*+"


def declares(types: Sequence[str], roles: Sequence[str], suffix: str) -> bool:
    """Whether two rows are these declarations. Single letters count only in a .tab file."""
    types, roles = [cell.strip() for cell in types], [cell.strip() for cell in roles]
    if not all(re.fullmatch(f"{_TYPE}|{_VALUES}", cell) for cell in types):
        return False
    if not all(re.fullmatch(_ROLES, cell) for cell in roles):
        return False
    if suffix == ".tab" and any(cell and re.fullmatch(_TYPE, cell) for cell in types):
        return True
    return "class" in " ".join(roles).split() or bool({"continuous", "discrete"} & set(types))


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
