"""The progress line that a long search shows on standard error, if that is a terminal."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from pyconcept.errors import printable

_QUIET_SECONDS = 0.3  # a short run shows nothing
_ERASE = "\r\x1b[K"


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that replaces the progress line. The line is erased at the end."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from shutil import get_terminal_size

    start = monotonic()

    def show(text: str) -> None:
        if monotonic() - start >= _QUIET_SECONDS:
            line = printable(text)[: get_terminal_size().columns - 1]
            print(_ERASE + line, end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print(_ERASE, end="", file=sys.stderr, flush=True)
