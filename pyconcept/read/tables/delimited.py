"""CSV and its kin: the separator, the quotes and the rows."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from pyconcept.core.text import NEGATIVE_WORDS, POSITIVE_WORDS
from pyconcept.errors import InputError
from pyconcept.options import ReadOptions
from pyconcept.read.source import Source
from pyconcept.read.tables.cells import Grid, Line, LineBlock
from pyconcept.read.tables.layout import lay_out

_SEPARATORS = "\t;|, "  # in the order that breaks ties
_ALIGNED = "  "  # tabs or runs of spaces, between cells that may hold single spaces
_SAMPLE = 100
_PASSAGE = 2**19  # characters that are split at once; a shorter file never imports NumPy for it
_FENCE = re.compile(r"```+\w*\s*")  # around a table copied from a Markdown page


def read_delimited(source: Source, options: ReadOptions, known: Sequence[str]) -> Grid:
    skipped = options["skip"] or 0
    head = list(islice(islice(source.lines(), skipped, None), _SAMPLE))
    separator = options["separator"]
    if head and (stated := re.fullmatch(r'(?i)"?sep=([^"\'\n])"?[,;\t]*\s*', head[0])):
        head, skipped, separator = head[1:], skipped + 1, separator or stated[1]
    sample = [line for line in head if line.strip() and not _FENCE.fullmatch(line)]
    if source.suffix == ".tab" and "\t" in "".join(sample):
        separator = separator or "\t"  # a line of roles starts with empty cells, not with padding
    guessed = separator is None
    separator = separator or _guess_separator(sample, known)
    rows = _rows(source, skipped, separator, _quote(sample, separator))
    grid = lay_out(rows, source, options, known)
    grid.separator = separator[0]
    if guessed and separator == " ":
        grid.guesses.insert(0, "spaces between the cells (--separator)")
    return grid


def _quote(sample: Sequence[str], separator: str) -> str:
    """The double quote, unless more cells need or have the single one and it spoils no row."""
    text, mark = "".join(sample), re.escape(separator[0])

    def uses(quote: str, inside: str) -> tuple[int, int]:
        cell = rf"(?m)(?:^|{mark}) ?{quote}((?:{inside}|{quote * 2})*+){quote} *(?={mark}|$)"
        cells = re.findall(cell, text) if quote in text else []
        return sum(map(bool, map(re.compile(rf"[{mark}{quote}\n]").search, cells))), len(cells)

    def even_rows(quote: str) -> int:
        try:
            return max(Counter(map(len, _reader(sample, separator, quote, strict=True))).values())
        except csv.Error:
            return 0

    single = uses("'", r"[^'\n]") > uses('"', '[^"]') and even_rows("'") >= even_rows('"')
    return "'" if single else '"'


def _reader(lines: Iterable[str], separator: str, quote: str, strict: bool) -> Any:
    """A csv reader, with the stray spaces that would upset it taken out."""
    if separator == _ALIGNED:
        lines, separator = (re.sub(r"\s\s+", "\t", line.strip()) + "\n" for line in lines), "\t"
    elif separator == " ":
        lines = (line.replace("\t", " ").replace("\u00a0", " ").strip() + "\n" for line in lines)
    else:
        after_quote = re.compile(rf"{quote}[ \u00a0]++(?={re.escape(separator)}|$)").sub
        lines = (after_quote(quote, line) if quote in line else line for line in lines)
    return csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict
    )


def _rows(source: Source, skipped: int, separator: str, quote: str) -> Iterator[Line | LineBlock]:
    """The rows: in blocks where a long file's lines are plain, and else one by one."""
    line, passages = skipped + 1, source.passages(_PASSAGE, skipped)
    for k, passage in enumerate(passages):
        if k:
            from pyconcept.read.tables.blocks import split_block

            if block := split_block(passage, line, separator, quote):
                yield block
                line = block.lines.stop
                continue
        line = yield from _parsed(chain([passage], passages), source, line, separator, quote)


def _parsed(
    passages: Iterator[str], source: Source, first: int, separator: str, quote: str
) -> Generator[Line, None, int]:
    """The rows up to the first one that ends with a passage. It returns the next line's number."""
    line, taken = first, 0

    def lines_of(passage: str) -> list[str]:
        nonlocal taken
        lines = io.StringIO(passage).readlines()
        taken += len(lines)
        return lines

    reader = _reader(chain.from_iterable(map(lines_of, passages)), separator, quote, strict=True)
    try:
        for cells in reader:
            if len(cells) != 1 or not _FENCE.fullmatch(cells[0]):
                yield line, cells
            line = first + reader.line_num
            if reader.line_num == taken:
                break
    except csv.Error as error:
        cause = "a quote on this line is not closed where its cell ends"
        if "field limit" in str(error):
            cause = f"a cell is longer than {csv.field_size_limit():,} characters, or {cause}"
        mend = "Put the whole cell in quotes, and write a quote inside it twice."
        raise InputError(cause, mend, source.place(line)) from None
    return line


class _Fit(NamedTuple):
    """How well a separator does. The greater is the better."""

    share: float = 0  # of the lines that get the usual number of cells
    labels: bool = False  # whether the last cell then reads as yes or no
    width: int = 0


def _fit(sample: Sequence[str], separator: str) -> _Fit:
    try:
        rows = list(_reader(sample, separator, _quote(sample, separator), strict=False))
    except csv.Error:
        return _Fit()
    for width, count in Counter(len(cells) for cells in rows if len(cells) > 1).most_common(1):
        last = "".join(rows[-1][-1:]).strip().lower()
        return _Fit(count / len(rows), last in POSITIVE_WORDS | NEGATIVE_WORDS, width)
    return _Fit()


def _one_column(sample: Sequence[str], known: Sequence[str]) -> bool:
    """Whether the whole first line is a column's name, and no title above the real header."""
    first, *rest = [line.strip().strip('"').casefold() for line in sample] or [""]
    return first in map(str.casefold, known) and not any(first in line.split() for line in rest[:1])


def _guess_separator(sample: Sequence[str], known: Sequence[str]) -> str:
    """The separator that gives the most lines the same number of cells."""
    text = "".join(sample)
    fits = {mark: _fit(sample, mark) if mark in text else _Fit() for mark in _SEPARATORS}
    spaces = fits.pop(" ")
    in_numbers = not re.search(r"(?<![0-9]),|,(?![0-9])", text)
    if _one_column(sample, known) and in_numbers and not re.search(r"[\t;|]", text):
        return ";" if "," in text else ","
    if in_numbers:
        # Commas that stand only between digits give way to any separator that does well enough.
        rivals = [fit for mark, fit in fits.items() if mark != "," and fit.share > 0.5]
        if rivals or spaces.share >= fits[","].share:
            del fits[","]
    best = max(fits, key=fits.__getitem__)
    if fits[best].share < 0.5 < spaces.share:
        best, fits[" "] = " ", spaces
    if best in "\t " or not fits[best].share:
        aligned = _fit(sample, _ALIGNED).share
        if aligned > max(fits[best].share, 0.5):
            return _ALIGNED
    return best if fits[best].share else ","
