"""The exceptions that pyconcept raises, and the helpers that word their messages.

Every message has three parts: a cause, a suggestion for how to fix it, and, where the input came
from a file, the place. The command prints the message and exits; it never shows a traceback.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextvars import ContextVar
from itertools import islice
from typing import Any, NamedTuple

_CONTROLS = (  # slow to compile, and seldom needed
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_SHOWN_WIDTH = 100

IN_COMMAND = ContextVar("IN_COMMAND", default=False)  # true while the command is running


def option(name: str, value: object = None, *, placeholder: str = "") -> str:
    """Spell an option for a message, as the user would type it.

    `option("max_rules", 3)` is `--max-rules 3` in the command and `max_rules=3` in Python. A
    `placeholder`, such as N, stands for any value.
    """
    if not IN_COMMAND.get():
        shown = placeholder or (f'"{value}"' if isinstance(value, str) else value)
        return name if shown is None else f"{name}={shown}"
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    if value is not None:
        import shlex

        return f"--{flag} {shlex.quote(str(value))}"
    return f"--{flag} {placeholder}".rstrip()


def printable(text: str) -> str:
    """Return the text with control characters escaped, so that a terminal only shows it."""
    if text.isprintable():
        return text
    return re.sub(_CONTROLS, lambda found: f"\\u{ord(found[0]):04x}", text)


class Place(NamedTuple):
    """Where something is in a file.

    Attributes
    ----------
    source : str
        The file's name.
    line, column : int
        The position, counted from 1; 0 means that it is not known.
    text : str
        The whole line, which is shown under the message.
    width : int
        How many characters to underline.
    """

    source: str
    line: int = 0
    column: int = 0
    text: str = ""
    width: int = 1

    def __str__(self) -> str:
        return ":".join([self.source, *(str(n) for n in (self.line, self.column) if n)])

    def excerpt(self) -> list[str]:
        """Return the line, and a second line with carets under the fault."""
        if not self.text.strip():
            return []
        start = max(0, self.column - 1 - _SHOWN_WIDTH // 2) if len(self.text) > _SHOWN_WIDTH else 0
        shown = self.text[start : start + _SHOWN_WIDTH].replace("\t", " ").rstrip()
        lines = ["   " + shown + (" …" if len(self.text) > start + _SHOWN_WIDTH else "")]
        if self.column:
            indent = len(printable(shown[: self.column - 1 - start]))
            lines.append(" " * (3 + indent) + "^" * max(1, min(self.width, _SHOWN_WIDTH // 2)))
        return lines


class ConceptError(Exception):
    """The base class of every error that pyconcept raises.

    Parameters
    ----------
    cause : str
        What is wrong.
    mend : str, optional
        A suggestion for how to fix it.
    place : Place, optional
        Where in a file the fault is.
    """

    def __init__(self, cause: str, mend: str = "", place: Place | None = None) -> None:
        super().__init__(cause, mend, place)
        self.cause = cause
        self.mend = mend
        self.place = place

    def __str__(self) -> str:
        lines = [self.cause]
        if self.place:
            lines = [f"{self.place}: {self.cause}", *self.place.excerpt()]
        return "\n".join(map(printable, [*lines, self.mend] if self.mend else lines))


class InputError(ConceptError, ValueError):
    """The input or an option is wrong, or past a stated limit. The command exits with 2."""

    def at(self, place: Place) -> InputError:
        """Return the same error at another place.

        Parameters
        ----------
        place : Place
            Where in a file the fault is.
        """
        return InputError(self.cause, self.mend, place)


class SeveralTargets(InputError):
    """The data has examples of several relations, and none was chosen."""


class Faults(InputError):
    """Several errors in one input. Its own cause, suggestion and place are those of the first."""

    def __init__(self, *faults: InputError) -> None:
        super().__init__(faults[0].cause, faults[0].mend, faults[0].place)
        self.args = faults

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


class NoAnswerError(ConceptError):
    """The input is fine, but no answer can be given. The command exits with 1.

    Attributes
    ----------
    partial : Program or None
        When no relational program fits, the best one that derives no negative example.
    """

    partial: Any = None


class LimitError(NoAnswerError):
    """Time, search steps or memory ran out before any answer was found."""


class Interrupted(KeyboardInterrupt):
    """The user pressed Ctrl-C during a search.

    Parameters
    ----------
    best : object, optional
        The best answer that had been found by then, or None.
    """

    def __init__(self, best: Any = None) -> None:
        super().__init__()
        self.best = best


class DriftWarning(UserWarning):
    """Rules were applied to rows that differ from those they were learned from."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Return the names separated by commas, with "…" in place of any after the first `most`."""
    shown = [str(name) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the known name closest to a word, or else ""."""
    from difflib import get_close_matches

    folded = {name.casefold()[:100]: name for name in islice(known, 5000)}
    close = get_close_matches(word.casefold()[:100], folded, n=1)
    return f'Did you mean "{folded[close[0]]}"? ' if close else ""


def check_count(name: str, value: object, least: int = 0) -> None:
    """Raise `InputError` unless an argument is None or a whole number from `least` up."""
    from numbers import Integral

    if value is not None and (not isinstance(value, Integral) or int(value) < least):
        raise InputError(f"{name} is {value!r}", f"Give a whole number, {least} or more.")
