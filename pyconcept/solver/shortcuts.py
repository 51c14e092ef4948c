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
