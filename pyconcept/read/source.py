"""Where the readers get their bytes and text: a file, standard input or a string.

Every reader starts from a `Source`. It unpacks compressed files, decodes text, enforces the limit
on size, and turns a line number into a `Place` for an error message. This module also keeps a
command from writing its output over a file that it reads.
"""

from __future__ import annotations

import codecs
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, cast

from pyconcept.errors import InputError, Place, option

MOST_BYTES = 2**30  # the size of the largest file that is read, once it is unpacked
_READ_SIZE = 2**16  # bytes or characters that are read at once

_UNPACKING_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_BINARY_TABLES = (".xlsx", ".xlsm", ".parquet")  # these have rows, but no lines of text to show
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BYTE_ORDER_MARK = "\ufeff"

_OUTPUTS: ContextVar[tuple[str, ...]] = ContextVar("_OUTPUTS", default=())


class Source:
    """A named input that can be read several times, so that a large file is never held whole.

    `content` is the path of a file, the bytes of a stream that could be read only once, or a text.
    """

    def __init__(self, name: str, content: Path | bytes | str, encoding: str | None = None) -> None:
        self.name = name
        self.content = content
        self.encoding = encoding

    @staticmethod
    def at(path: str | os.PathLike[str], encoding: str | None = None) -> Source:
        """Open a file, or standard input for `-`, and check that it is whole and not too large."""
        if not isinstance(path, str | os.PathLike):
            suggestion = "Give a file's name. Text goes to parse, and a data frame to from_frame."
            raise InputError(f"a {type(path).__name__} is not a path", suggestion)
        name = os.fspath(path)
        refuse_if_output(name)
        try:
            if name == "-":
                source = Source("<stdin>", _drained(sys.stdin.buffer), encoding)
            else:
                with open(name, "rb") as file:
                    content = Path(name) if os.path.isfile(name) else _drained(file)
                source = Source(name, content, encoding)
            with source.binary() as stream:
                stream.seek(MOST_BYTES)  # a compressed file is unpacked this far, but not kept
                is_too_large = bool(stream.read(1))
        except MemoryError:
            raise
        except Exception as error:  # each unpacking module has error classes of its own
            cause = f"the file can't be read: {getattr(error, 'strerror', None) or error}"
            suggestion = "Check its name and its folder, and that it is whole."
            raise InputError(cause, suggestion, Place(name)) from None
        if is_too_large:
            suggestion = "Take a sample of the rows, or pass a data frame to from_frame."
            raise InputError("the file holds more than 1 GiB", suggestion, Place(source.name))
        return source

    @property
    def suffix(self) -> str:
        """The name's extension in lower case. For `data.csv.gz` it is `.csv`."""
        stem, suffix = os.path.splitext(self.name.lower())
        return os.path.splitext(stem)[1] if suffix in _UNPACKING_MODULES else suffix

    def beside(self, path: str, place: Place) -> Source:
        """Open the file that a statement of this source names, by a path relative to it."""
        found = os.path.join(os.path.dirname(self.name) or "", path)
        if not os.path.isfile(found):
            suggestion = "The path is relative to the file that names it."
            raise InputError(f'there is no file "{found}"', suggestion, place)
        if isinstance(self.content, Path) and self.content.samefile(found):
            raise InputError("the file includes itself", "Name a table, such as a CSV file.", place)
        return Source.at(os.path.join(".", found) if found == "-" else found, self.encoding)

    def binary(self) -> BinaryIO:
        """Open the content as a stream of bytes, which are unpacked if the name says so."""
        if isinstance(self.content, str):
            return io.BytesIO(self.content.encode(errors="surrogatepass"))
        stored = io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content
        if module := _UNPACKING_MODULES.get(os.path.splitext(self.name.lower())[1]):
            return cast(BinaryIO, import_module(module).open(stored))
        return stored.open("rb") if isinstance(stored, Path) else stored

    def lines(self) -> Iterator[str]:
        """Yield each line. Whatever the file's line ends are, they arrive as line feeds."""
        return chain.from_iterable(map(io.StringIO, self.passages(_READ_SIZE)))

    def passages(self, size: int, skip: int = 0) -> Iterator[str]:
        """Yield runs of whole lines, of about `size` characters, after the first `skip` lines."""
        with self._text() as text:
            try:
                prefix = _BYTE_ORDER_MARK  # to be removed from the first passage only
                while passage := text.read(size) + text.readline():
                    if "\0" in passage:
                        raise self._not_text("it holds NUL bytes, so it is binary or UTF-16")
                    passage = passage.removeprefix(prefix)
                    prefix = ""
                    if skip:
                        *skipped, passage = passage.split("\n", min(skip, len(passage)))
                        skip -= len(skipped)
                    if passage and not skip:
                        yield passage
            except UnicodeError:
                line = self._first_undecodable_line()
                raise self._not_text("it is binary, or in another encoding", line) from None

    def place(self, line: int, cell: str = "") -> Place:
        """Return the place of a line, pointing at a cell if that can be found in it."""
        if self.suffix in _BINARY_TABLES or not line:
            return Place(self.name, line)
        text = next(islice(self.lines(), line - 1, None), "").rstrip("\n")
        return pointing(Place(self.name, line, text=text), cell)

    @cached_property
    def _stated_encoding(self) -> str | None:
        """The encoding that the caller names, or that the file states by a byte-order mark."""
        with self.binary() as file:
            return self.encoding or ("utf-16" if file.read(2) in _UTF16_MARKS else None)

    def _text(self) -> io.TextIOBase:
        if isinstance(self.content, str):
            return io.StringIO(self.content, newline=None)
        try:
            return io.TextIOWrapper(self.binary(), self._stated_encoding or "utf-8-sig")
        except (LookupError, TypeError, ValueError):
            suggestion = f"Give {option('encoding')} a name such as cp1252, latin-1 or utf-16."
            raise InputError(f'"{self.encoding}" is not a text encoding', suggestion) from None

    def _first_undecodable_line(self) -> int:
        """Return the number of the first line that is not UTF-8, or 0 for other encodings."""
        if self._stated_encoding:
            return 0
        with self.binary() as file:
            lines = enumerate(file, 1)
            return next((n for n, raw in lines if raw.decode(errors="ignore").encode() != raw), 0)

    def _not_text(self, why: str, line: int = 0) -> InputError:
        examples = f"{option('encoding', 'cp1252')}, {option('encoding', 'utf-16-le')}"
        return InputError(
            f"the file is not {self._stated_encoding or 'UTF-8'} text: {why}",
            f"Save it as UTF-8 text, or name its encoding: {examples}.",
            Place(self.name, line),
        )


class TextSource(Source):
    """A text that a program passes in. It may come from anyone, so it can't read just any file.

    Its statements may name only files inside the folder `base`, and none if that is None.
    """

    def __init__(
        self, name: str, text: str, base: str | os.PathLike[str] | None, encoding: str | None
    ) -> None:
        super().__init__(name, text)
        if base is not None and not (isinstance(base, str | os.PathLike) and os.path.isdir(base)):
            raise InputError(f"base is {base!r}, which is not a folder", "Name one that exists.")
        self._base, self._encoding_of_files = base, encoding

    def beside(self, path: str, place: Place) -> Source:
        if self._base is None:
            suggestion = (
                "Put the examples in the text, or give parse the folder of its files as base."
            )
            raise InputError("a text reads no file", suggestion, place)
        if not _is_inside(path, self._base):
            cause = f'"{path}" is not inside the base folder'
            raise InputError(cause, "Name a file in it, by a relative path.", place)
        in_base = Source(os.path.join(self._base, ""), "", self._encoding_of_files)
        return in_base.beside(path, place)


def _is_inside(path: str, folder: str | os.PathLike[str]) -> bool:
    """Return whether a relative path stays inside a folder, even through symbolic links."""
    # The path's form is checked first, so that nothing outside is even looked at.
    if Path(path).anchor or ".." in Path(path).parts:
        return False
    try:
        return Path(os.path.realpath(Path(folder, path))).is_relative_to(os.path.realpath(folder))
    except ValueError:  # a character that no path can hold
        return False


def _drained(stream: BinaryIO) -> bytes:
    """Read a stream up to just past the limit. One `read` of that size would reserve it all."""
    pieces = iter(lambda: stream.read(_READ_SIZE), b"")
    return b"".join(islice(pieces, MOST_BYTES // _READ_SIZE + 1))


@contextmanager
def writing_to(outputs: Iterable[str]) -> Iterator[None]:
    """Within this block, reading one of these files is an error, since it is to be replaced."""
    token = _OUTPUTS.set(tuple(filter(os.path.isfile, outputs)))
    try:
        yield
    finally:
        _OUTPUTS.reset(token)


def refuse_if_output(path: str | os.PathLike[str]) -> None:
    """Raise `InputError` if a file that is about to be read is one of those of `writing_to`."""
    for output in _OUTPUTS.get():
        if os.path.isfile(path) and os.path.samefile(path, output):
            cause = "the output would replace the data in this file, which the command reads"
            raise InputError(cause, "Name another file.", Place(os.fspath(path)))


def pointing(place: Place, word: str) -> Place:
    """Return the same line with carets under a word.

    If the place already points at something, the word is the next one after that. Otherwise it
    must occur just once. The place is returned unchanged if there is no such word.
    """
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
