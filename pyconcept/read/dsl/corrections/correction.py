"""A correction of some lines, and the error that shows one."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from pyconcept.errors import InputError, Place, printable

# The new text for each line number. It may hold several lines, and "" removes the line.
Edits = dict[int, str]


class Correction(NamedTuple):
    """Edits that fix an error, with a sentence that explains them.

    `is_shown` is False where the hint already says it all, as in `Did you mean "sunny"?`. An editor
    still offers the edits as a quick fix.
    """

    hint: str
    edits: Edits
    is_shown: bool = True

    def instructions(self, own_line: int) -> Iterator[str]:
        """Yield what to write or remove, for an error that is on `own_line`."""
        numbered = enumerate(sorted(self.edits) if self.is_shown else ())
        # Within a run of consecutive lines, the number minus the position is constant.
        for _, run in groupby(numbered, key=lambda pair: pair[1] - pair[0]):
            lines = [line for _, line in run]
            if len(lines) > 1:
                which = f"lines {lines[0]} to {lines[-1]}"
            else:
                which = "the line" if list(self.edits) == [own_line] else f"line {lines[0]}"
            texts = [text for line in lines for text in self.edits[line].split("\n") if text]
            yield f"Write {which} as:" if texts else f"Remove {which}."
            yield from (f"   {text}" for text in texts)


class CorrectableError(InputError):
    """An error in a text, whose suggestion ends with the corrected lines."""

    def __init__(self, cause: str, correction: Correction, place: Place) -> None:
        first, *others = [*correction.instructions(place.line)] or [""]
        self._suggestion = [f"{correction.hint} {first}".strip(), *others]
        super().__init__(cause, "\n".join(self._suggestion), place)
        self.args = (cause, correction, place)
        self.correction = correction

    def __str__(self) -> str:
        heading = str(InputError(self.cause, "", self.place))
        return "\n".join([heading, *map(printable, filter(None, self._suggestion))])
