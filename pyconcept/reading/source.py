"""Where text comes from: a file, standard input or a string."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from pyconcept.errors import InputError, Place

MOST_BYTES = 2**30
_BATCH = 2**16


class Source:
    """It can be read more than once, so that a large file is never held whole."""

    def __init__(self, name: str, content: Path | bytes | str, encoding: str | None = None) -> None:
        self.name, self.content, self.encoding = name, content, encoding

    @staticmethod
    def at(path: str | os.PathLike[str], encoding: str | None = None) -> Source:
        """A file, or standard input for `-`."""
        if not isinstance(path, str | os.PathLike):
            mend = "Give a file's name. Text goes to parse, and a data frame to from_frame."
            raise InputError(f"a {type(path).__name__} is not a path", mend)
        name = os.fspath(path)
        content: Path | bytes
        try:
            if name == "-":
                name, content = "<stdin>", sys.stdin.buffer.read(MOST_BYTES + 1)
            else:
                with open(name, "rb") as file:
                    content = Path(name) if os.path.isfile(name) else file.read(MOST_BYTES + 1)
        except (OSError, ValueError) as error:
            cause = f"the file can't be read: {getattr(error, 'strerror', error)}"
            raise InputError(cause, "Check its name and its folder.", Place(name)) from None
        if (content.stat().st_size if isinstance(content, Path) else len(content)) > MOST_BYTES:
            mend = "Take a sample of the rows, or pass a data frame to from_frame."
            raise InputError("the file is larger than 1 GiB", mend, Place(name))
        return Source(name, content, encoding)

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.name)[1].lower()

    def beside(self, path: str, place: Place) -> Source:
        """The file that a statement of this one names."""
        found = os.path.join(os.path.dirname(self.name) or "", path)
        if not os.path.isfile(found):
            mend = "The path is relative to the file that names it."
            raise InputError(f'there is no file "{found}"', mend, place)
        if isinstance(self.content, Path) and self.content.samefile(found):
            raise InputError("the file includes itself", "Name a table, such as a CSV file.", place)
        return Source.at(os.path.join(".", found) if found == "-" else found, self.encoding)

    def binary(self) -> BinaryIO:
        if isinstance(self.content, Path):
            return self.content.open("rb")
        return io.BytesIO(self.content.encode() if isinstance(self.content, str) else self.content)

    def _text(self) -> io.TextIOBase:
        if isinstance(self.content, str):
            return io.StringIO(self.content, newline=None)
        try:
            return io.TextIOWrapper(self.binary(), self.encoding or "utf-8-sig")
        except (LookupError, TypeError, ValueError):
            mend = "Give --encoding a name such as cp1252, latin-1 or utf-16."
            raise InputError(f'"{self.encoding}" is not a text encoding', mend) from None

    def lines(self) -> Iterator[str]:
        """Each line, with its end as a line feed."""
        with self._text() as text:
            try:
                start = "\ufeff"
                while batch := text.readlines(_BATCH):
                    if "\0" in "".join(batch):
                        raise self._not_text("it holds NUL bytes, so it is binary or UTF-16")
                    batch[0], start = batch[0].removeprefix(start), ""
                    yield from batch
            except UnicodeError:
                raise self._undecodable() from None

    def _undecodable(self) -> InputError:
        line = 0
        if not self.encoding:
            with self.binary() as file:
                for line, raw in enumerate(file, 1):  # noqa: B007
                    if raw.decode(errors="ignore").encode() != raw:
                        break
        return self._not_text("it is binary, or in another encoding", line)

    def _not_text(self, why: str, line: int = 0) -> InputError:
        return InputError(
            f"the file is not {self.encoding or 'UTF-8'} text: {why}",
            "Save it as UTF-8 text, or name its encoding: --encoding cp1252, --encoding utf-16.",
            Place(self.name, line),
        )

    def place(self, line: int, cell: str = "") -> Place:
        """A line's place, pointing at a cell where that can be found."""
        if self.suffix in (".xlsx", ".xlsm") or not line:
            return Place(self.name, line)
        text = next(islice(self.lines(), line - 1, None), "").rstrip("\n")
        return pointing(Place(self.name, line, text=text), cell)


def pointing(place: Place, word: str) -> Place:
    """The same line, with the carets under a word if it stands there just once."""
    word = word.strip()[:200]
    start = place.column - 1 + place.width if place.column else 0
    found = list(islice(re.finditer(rf"(?<!\w){re.escape(word)}(?!\w)", place.text[start:]), 2))
    if not word or not found or (len(found) > 1 and not place.column):
        return place
    return place._replace(column=start + found[0].start() + 1, width=len(word))


@contextmanager
def blaming(place: Place, word: str = "") -> Iterator[None]:
    """Give a place, or that of a word further along its line, to any error that has none."""
    try:
        yield
    except InputError as error:
        raise error if error.place else error.at(pointing(place, word)) from None
