"""The shortcuts: Python code that finds an answer faster by assuming what some programs mean.

Each shortcut names the programs in `asp/` whose meaning it assumes. When a researcher edits one of
those, `Strategy.allows` turns the shortcut off, and clingo answers from the edited programs.
Shortcuts that do not depend on the edit stay on.
"""

from typing import NamedTuple


class Shortcut(NamedTuple):
    """What a shortcut does, and the programs that must be unedited for it to be right."""

    description: str
    assumes: tuple[str, ...]


# Relations

_CLAUSE_PROGRAMS = ("clause", "completion", "clause_coverage")

CLAUSE_ENUMERATION = Shortcut(
    "Python lists the clauses that the bias allows, and works out the examples that each covers.",
    _CLAUSE_PROGRAMS,
)
PROGRAM_SEARCH = Shortcut(
    "Python skips the clauses that can't be in a cheapest program, and learns recursive programs.",
    (*_CLAUSE_PROGRAMS, "program"),
)
