"""Tell which learner's format a folder or a Prolog file is in, and read it as a task."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from pyconcept.errors import InputError, Place

if TYPE_CHECKING:
    from pyconcept.logic.task import Task

# By format, how a line starts that only its files have.
_ALEPH = r":-\s*(?:aleph\s*\.|begin_(?:bg|in_pos|in_neg)\b|use_module\(library\(aleph\))"
_ALEPH_MODES = r":-\s*modeh?\("
_POPPER_EXAMPLES = r"(?:pos|neg)\(\s*\w+\("
_UNSUPPORTED = {
    "Metagol": r"metarule\(\s*(?:\w+\s*,\s*)?\[|:-\s*\w*[(\[]+[^\n]*\bmetagol\b",
    "FastLAS or ILASP": r"#(?:mode[hb]a?|pos|neg)\(",
}


def load_task(path: Path, target: str | int | None, world: str | None) -> Task | None:
    """Return the task in a folder or a file, or None if the file is in no learner's format.

    Parameters
    ----------
    path
        A folder, or a file whose name ends in .b, .pl, .las or .lp.
    target
        The relation to learn, if Aleph's files have examples of several.
    world
        With `closed`, the atoms that are not listed are negative.

    Raises
    ------
    InputError
        If the file is for Metagol, FastLAS or ILASP, or has a fault.
    """
    from pyconcept.read.prolog.aleph import load_aleph
    from pyconcept.read.prolog.popper import load_folder

    if path.is_dir():
        return load_folder(path, world=world)
    if path.suffix == ".b":
        return load_aleph(path, target, world)
    if not path.is_file():
        return None
    text = path.read_text("utf-8-sig", "replace")

    def has(start: str) -> re.Match[str] | None:
        return re.search(rf"^[ \t]*+(?:{start})", text, re.MULTILINE)

    is_prolog = path.suffix == ".pl"
    is_in_folder = any(path.with_name(name).is_file() for name in ("bias.pl", "bk.pl"))
    if is_prolog and (has(_ALEPH) or (has(_ALEPH_MODES) and not is_in_folder)):
        return load_aleph(path, target, world)
    for learner, start in _UNSUPPORTED.items():
        if found := has(start):
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(
                f"this is a task for {learner}, whose format is not supported",
                "Write it as a Popper folder (bk.pl, exs.pl and bias.pl), as Aleph's files, or as "
                "a .concept file.",
                Place(str(path), line, 0, text.split("\n")[line - 1]),
            )
    if is_prolog and (is_in_folder or has(_POPPER_EXAMPLES)):
        return load_folder(path.parent, world=world, examples=path.name)
    return None
