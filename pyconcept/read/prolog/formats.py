"""Tell which learner's format a folder or a Prolog file is in, and read it as a task."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from pyconcept.errors import InputError, Place, option
from pyconcept.options import ReadOptions
from pyconcept.read.options import refuse_for_relations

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


def load_task(path: Path, options: ReadOptions) -> Task | None:
    """Return the task in a folder or a file, or None if the file is in no learner's format.

    Parameters
    ----------
    path
        A folder, or a file whose name ends in .b, .pl, .las or .lp.
    options
        The reading options. Those that are for tables are refused, if this is a task.

    Raises
    ------
    InputError
        If the file is for Metagol, FastLAS or ILASP, or has a fault.
    """
    learner = "Popper" if path.is_dir() else "Aleph" if path.suffix == ".b" else _learner_of(path)
    if learner is None:
        return None
    refuse_for_relations(options, str(path))
    if options["triples"]:
        cause = f"{option('triples', True)} is for a table of three columns"
        suggestion = "Give a file with a subject, a relation and an object on each line."
        raise InputError(cause, suggestion, Place(str(path)))
    if learner == "Aleph":
        from pyconcept.read.prolog.aleph import load_aleph

        return load_aleph(path, options["target"], options["world"])
    from pyconcept.read.prolog.popper import load_folder

    if path.is_dir():
        return load_folder(path, world=options["world"])
    return load_folder(path.parent, world=options["world"], examples=path.name)


def _learner_of(path: Path) -> str | None:
    """Return `Aleph`, `Popper` or None, by the lines of a file and by the files beside it."""
    try:
        text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except OSError:
        text = ""  # whichever reader gets the file will say why it can't be read

    def has(start: str) -> re.Match[str] | None:
        return re.search(rf"^[ \t]*+(?:{start})", text, re.MULTILINE)

    is_prolog = path.suffix.lower() == ".pl"
    is_in_folder = any(path.with_name(name).is_file() for name in ("bias.pl", "bk.pl"))
    if is_prolog and (has(_ALEPH) or (has(_ALEPH_MODES) and not is_in_folder)):
        return "Aleph"
    for learner, start in _UNSUPPORTED.items():
        if found := has(start):
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(
                f"this is a task for {learner}, whose format is not supported",
                "Write it as a Popper folder (bk.pl, exs.pl and bias.pl), as Aleph's files, or as "
                "a .concept file.",
                Place(str(path), line, 0, text.split("\n")[line - 1]),
            )
    return "Popper" if is_prolog and (is_in_folder or has(_POPPER_EXAMPLES)) else None
