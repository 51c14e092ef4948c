"""A text that a program passes in, and the files that it may name."""

from __future__ import annotations

import os
from pathlib import Path

from pyconcept.errors import InputError, Place
from pyconcept.read.source import Source


class TextSource(Source):
    """A text that may come from anyone, so it can name only the files inside a given folder."""

    def __init__(
        self, name: str, text: str, base: str | os.PathLike[str] | None, encoding: str | None
    ) -> None:
        super().__init__(name, text)
        if base is not None and not (isinstance(base, str | os.PathLike) and os.path.isdir(base)):
            raise InputError(f"base is {base!r}, which is not a folder", "Name one that exists.")
        self._base, self._encoding = base, encoding

    def beside(self, path: str, place: Place) -> Source:
        if self._base is None:
            mend = "Put the examples in the text, or give parse the folder of its files as base."
            raise InputError("a text reads no file", mend, place)
        if not _is_inside(path, self._base):
            cause = f'"{path}" is not inside the base folder'
            raise InputError(cause, "Name a file in it, by a relative path.", place)
        return Source(os.path.join(self._base, ""), "", self._encoding).beside(path, place)


def _is_inside(path: str, folder: str | os.PathLike[str]) -> bool:
    """The path's form is checked first, so that nothing outside is even looked at."""
    if Path(path).anchor or ".." in Path(path).parts:
        return False
    try:
        return Path(os.path.realpath(Path(folder, path))).is_relative_to(os.path.realpath(folder))
    except ValueError:  # a character that no path can hold
        return False
