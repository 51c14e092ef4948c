"""`Report`, which is what a command has to say before it is printed, and two tools for output.

Each command returns a `Report`, and `cli/main.py` prints it. The HTML page of `--report` is made
from the same object, by `html/page.py`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pyconcept.errors import InputError, Place

if TYPE_CHECKING:
    from pyconcept.core.scorecard import Scorecard


class Report(NamedTuple):
    """The command prints `lines`, or `json` under --json. Notes go to standard error.

    `--report` describes the `subject`, which is the answer as Python returns it, with any `score`
    of it. `reading_notes` say how the data of that score was read.
    """

    lines: Iterable[str]
    json: dict[str, Any]
    notes: Sequence[str] = ()
    subject: object = None
    score: Scorecard | None = None
    reading_notes: Sequence[str] = ()


def aligned(rows: Iterable[Sequence[str]], indent: str = "  ", separator: str = "  ") -> list[str]:
    """Return rows of cells as lines, with the columns lined up."""
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [indent + separator.join(map(str.ljust, row, widths)).rstrip() for row in table]


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace a file in one step, so that a failed or interrupted run leaves the old one whole."""
    data = content.encode() if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name}.{os.urandom(4).hex()}.tmp"
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # a device or a pipe is written to, never replaced
            return
        try:
            draft.write_bytes(data)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"the file can't be written: {error.strerror}",
            "Name a file in a folder that exists and that you may write to.",
            Place(os.fspath(path)),
        ) from None
