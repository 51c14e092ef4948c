"""Where text comes from: a file, standard input or a string."""

from __future__ import annotations

import codecs
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, cast

from pyconcept.errors import InputError, Place

MOST_BYTES = 2**30
_BATCH = 2**16
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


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
        try:
            if name == "-":
                source = Source("<stdin>", _drained(sys.stdin.buffer), encoding)
            else:
                with open(name, "rb") as file:
                    content = Path(name) if os.path.isfile(name) else _drained(file)
                source = Source(name, content, encoding)
            with source.binary() as stream:
                stream.seek(MOST_BYTES)  # what is packed unpacks this far, and is not kept
                too_large = stream.read(1)
        except (OSError, ValueError, EOFError, zlib.error) as error:
            cause = f"the file can't be read: {getattr(error, 'strerror', None) or error}"
            mend = "Check its name and its folder, and that it is whole."
            raise InputError(cause, mend, Place(name)) from None
        if too_large:
            mend = "Take a sample of the rows, or pass a data frame to from_frame."
            raise InputError("the file holds more than 1 GiB", mend, Place(source.name))
        return source

    @property
    def suffix(self) -> str:
        """The end of its name, but for `.gz`."""
        return os.path.splitext(self.name.lower().removesuffix(".gz"))[1]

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
        if isinstance(self.content, str):
            return io.BytesIO(self.content.encode())
        stored = io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content
        if self.name.lower().endswith(".gz"):
            import gzip

            return cast(BinaryIO, gzip.open(stored))
        return stored.open("rb") if isinstance(stored, Path) else stored

    @cached_property
    def _marked(self) -> str | None:
        """The encoding that the caller names, or else a byte-order mark."""
        with self.binary() as file:
            return self.encoding or ("utf-16" if file.read(2) in _UTF16_MARKS else None)

    def _text(self) -> io.TextIOBase:
        if isinstance(self.content, str):
            return io.StringIO(self.content, newline=None)
        try:
            return io.TextIOWrapper(self.binary(), self._marked or "utf-8-sig")
        except (LookupError, TypeError, ValueError):
            mend = "Give --encoding a name such as cp1252, latin-1 or utf-16."
            raise InputError(f'"{self.encoding}" is not a text encoding', mend) from None

    def lines(self) -> Iterator[str]:
        """Each line, with its end as a line feed."""
        return chain.from_iterable(map(io.StringIO, self.passages(_BATCH)))

    def passages(self, size: int, skip: int = 0) -> Iterator[str]:
        """Runs of whole lines, of about `size` characters, after the first `skip` lines."""
        with self._text() as text:
            try:
                start = "\ufeff"
                while passage := text.read(size) + text.readline():
                    if "\0" in passage:
                        raise self._not_text("it holds NUL bytes, so it is binary or UTF-16")
                    passage, start = passage.removeprefix(start), ""
                    if skip:
                        *passed, passage = passage.split("\n", min(skip, len(passage)))
                        skip -= len(passed)
                    if passage and not skip:
                        yield passage
            except UnicodeError:
                raise self._undecodable() from None

    def _undecodable(self) -> InputError:
        line = 0
        if not self._marked:
            with self.binary() as file:
                for line, raw in enumerate(file, 1):  # noqa: B007
                    if raw.decode(errors="ignore").encode() != raw:
                        break
        return self._not_text("it is binary, or in another encoding", line)

    def _not_text(self, why: str, line: int = 0) -> InputError:
        return InputError(
            f"the file is not {self._marked or 'UTF-8'} text: {why}",
            "Save it as UTF-8 text, or name its encoding: --encoding cp1252, --encoding utf-16-le.",
            Place(self.name, line),
        )

    def place(self, line: int, cell: str = "") -> Place:
        """A line's place, pointing at a cell where that can be found."""
        if self.suffix in (".xlsx", ".xlsm", ".parquet") or not line:
            return Place(self.name, line)
        text = next(islice(self.lines(), line - 1, None), "").rstrip("\n")
        return pointing(Place(self.name, line, text=text), cell)


def _drained(stream: BinaryIO) -> bytes:
    """A stream up to just past the limit. One `read` of that size would reserve it all."""
    return b"".join(islice(iter(lambda: stream.read(_BATCH), b""), MOST_BYTES // _BATCH + 1))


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
