"""CSV and similar text files: guessing the separator and the quote, and splitting the rows.

The separator is the one that gives the most lines of a sample the same number of cells. Python's
`csv` module then defines what the cells are. In a long file, `blocks.py` splits runs of plain lines
faster, with the same result. `layout.py` finds the table among the rows.
"""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from pyconcept.core.storage import Trait
from pyconcept.core.text import NEGATIVE_WORDS, POSITIVE_WORDS
from pyconcept.errors import InputError, option
from pyconcept.options import ReadOptions
from pyconcept.read.source import Source
from pyconcept.read.tables.grid import Grid, Line, LineBlock
from pyconcept.read.tables.layout import lay_out

_SAMPLE = 100  # lines from which the separator and the quote are guessed
_PASSAGE = 2**19  # characters that are split at once; a shorter file never imports NumPy for it
_MOST_LINES = 0.5  # the share of the lines that a separator must split alike to be plausible

_MARKS = "\t;|,"  # the separators besides the space, in the order that breaks ties
_ALIGNED = "  "  # stands for tabs or runs of spaces, between cells that may hold single spaces
_FENCE = re.compile(r"```+\w*\s*")  # around a table that was copied from a Markdown page
_STATED_SEPARATOR = r'(?i)"?sep=([^"\'\n])"?[,;\t]*\s*'  # a first line that Excel understands


def read_delimited(source: Source, options: ReadOptions, known: Sequence[str]) -> Grid:
    """Return the table in a text. `known` are names that its columns are expected to have."""
    skipped = options["skip"] or 0
    separator = options["separator"]
    head = list(islice(source.lines(), skipped, skipped + _SAMPLE))
    if head and (stated := re.fullmatch(_STATED_SEPARATOR, head[0])):
        head = head[1:]
        skipped = skipped + 1
        separator = separator or stated[1]
    sample = [line for line in head if line.strip() and not _FENCE.fullmatch(line)]
    if source.suffix == ".tab" and "\t" in "".join(sample):
        # Orange's line of roles starts with empty cells, which must not be taken for alignment.
        separator = separator or "\t"
    is_guessed = separator is None
    separator = separator or _guess_separator(sample, known)
    rows = _rows(source, skipped, separator, _guess_quote(sample, separator))
    grid = lay_out(rows, source, options, known)
    grid.separator = separator[0]
    if is_guessed and separator == " ":
        grid.guesses.insert(0, f"spaces between the cells ({option('separator')})")
    if grid.header and separator in _MARKS and any(" " in line for line in sample):
        _mark_padded_names(grid, sample, separator)
    return grid


def _mark_padded_names(grid: Grid, sample: Sequence[str], separator: str) -> None:
    """Note the names that have spaces around them in the header, which SQL's export must know."""
    names = {column.storage.name for column in grid.columns}
    lines = ([cell.strip('"') for cell in line.rstrip("\n").split(separator)] for line in sample)

    def count_names(cells: list[str]) -> int:
        return len(names.intersection(cell.strip(' "') for cell in cells))

    header = max(lines, key=count_names, default=[])
    padded = {cell.strip(' "') for cell in header if cell != cell.strip(" ")}
    for column in grid.columns:
        if column.storage.name in padded:
            column.storage = column.storage.having(Trait.PADDED_NAME)


def _csv_reader(lines: Iterable[str], separator: str, quote: str, strict: bool) -> Any:
    """Return a `csv.reader`, with the stray spaces that would upset it taken out of the lines."""
    if separator == _ALIGNED:
        lines = (re.sub(r"\s\s+", "\t", line.strip()) + "\n" for line in lines)
        separator = "\t"
    elif separator == " ":
        lines = (line.replace("\t", " ").replace("\u00a0", " ").strip() + "\n" for line in lines)
    else:
        after_quote = re.compile(rf"{quote}[ \u00a0]++(?={re.escape(separator)}|$)")
        lines = (after_quote.sub(quote, line) if quote in line else line for line in lines)
    return csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict
    )


def _rows(source: Source, skipped: int, separator: str, quote: str) -> Iterator[Line | LineBlock]:
    """Yield the rows. After the first passage, those of plain lines come in blocks."""
    line = skipped + 1
    passages = source.passages(_PASSAGE, skipped)
    for position, passage in enumerate(passages):
        if position > 0:
            from pyconcept.read.tables.blocks import split_block

            if block := split_block(passage, line, separator, quote):
                yield block
                line = block.lines.stop
                continue
        line = yield from _one_by_one(chain([passage], passages), source, line, separator, quote)


def _one_by_one(
    passages: Iterator[str], source: Source, first_line: int, separator: str, quote: str
) -> Generator[Line, None, int]:
    """Yield rows until one ends where a passage ends, and return the number of the next line.

    That is the end of the first passage, unless a quoted cell goes on into the next one.
    """
    line, lines_taken = first_line, 0

    def lines_of(passage: str) -> list[str]:
        nonlocal lines_taken
        lines = io.StringIO(passage).readlines()
        lines_taken += len(lines)
        return lines

    reader = _csv_reader(chain.from_iterable(map(lines_of, passages)), separator, quote, True)
    try:
        for cells in reader:
            if len(cells) != 1 or not _FENCE.fullmatch(cells[0]):
                yield line, cells
            line = first_line + reader.line_num
            if reader.line_num == lines_taken:
                break
    except csv.Error as error:
        cause = "a quote on this line is not closed where its cell ends"
        if "field limit" in str(error):
            cause = f"a cell is longer than {csv.field_size_limit():,} characters, or {cause}"
        suggestion = "Put the whole cell in quotes, and write a quote inside it twice."
        raise InputError(cause, suggestion, source.place(line)) from None
    return line


def _guess_quote(sample: Sequence[str], separator: str) -> str:
    """Return the double quote, unless the single one is used more and spoils no row."""
    text, mark = "".join(sample), re.escape(separator[0])

    def uses(quote: str, inside: str) -> tuple[int, int]:
        """Count the quoted cells that need their quotes, and then all the quoted cells."""
        cell = rf"(?m)(?:^|{mark}) ?{quote}((?:{inside}|{quote * 2})*+){quote} *(?={mark}|$)"
        cells = re.findall(cell, text) if quote in text else []
        return sum(bool(re.search(rf"[{mark}{quote}\n]", found)) for found in cells), len(cells)

    def even_rows(quote: str) -> int:
        """Count the rows that get the most usual number of cells."""
        try:
            return max(Counter(map(len, _csv_reader(sample, separator, quote, True))).values())
        except csv.Error:
            return 0

    is_used_more = uses("'", r"[^'\n]") > uses('"', '[^"]')
    return "'" if is_used_more and even_rows("'") >= even_rows('"') else '"'


class _Fit(NamedTuple):
    """How well a separator splits the sample. Fits are compared field by field."""

    share: float = 0  # of the lines that get the most usual number of cells
    quotes_removed: int = 0  # a mark that is inside quoted cells would leave their quotes behind
    ends_in_label: bool = False  # whether the last cell then reads as yes or no
    width: int = 0  # that number of cells


def _fit(sample: Sequence[str], separator: str) -> _Fit:
    if separator != _ALIGNED and not any(separator in line for line in sample):
        return _Fit()
    try:
        rows = list(_csv_reader(sample, separator, _guess_quote(sample, separator), False))
    except csv.Error:
        return _Fit()
    if not (widths := Counter(len(cells) for cells in rows if len(cells) > 1)):
        return _Fit()
    width, count = widths.most_common(1)[0]
    last_cell = "".join(rows[-1][-1:]).strip().lower()
    quotes = "".join(sample).count('"') - "".join(chain.from_iterable(rows)).count('"')
    return _Fit(count / len(rows), quotes, last_cell in POSITIVE_WORDS | NEGATIVE_WORDS, width)


def _guess_separator(sample: Sequence[str], known: Sequence[str]) -> str:
    """Return the separator that gives the most lines the same number of cells."""
    text = "".join(sample)
    commas_are_in_numbers = not re.search(r"(?<![0-9]),|,(?![0-9])", text)
    if commas_are_in_numbers and not re.search(r"[\t;|]", text) and _is_one_column(sample, known):
        return ";" if "," in text else ","  # a mark that splits no line
    fits = {mark: _fit(sample, mark) for mark in _MARKS}
    spaces = _fit(sample, " ")
    if commas_are_in_numbers:
        # They may be decimal commas, so they give way to any separator that does well enough.
        has_rival = any(fit.share > _MOST_LINES for mark, fit in fits.items() if mark != ",")
        if has_rival or spaces.share >= fits[","].share:
            del fits[","]
    best = max(fits, key=fits.__getitem__)
    share = fits[best].share
    if share < _MOST_LINES < spaces.share:  # values hold spaces too, so they are the last resort
        best, share = " ", spaces.share
    may_be_aligned = best in "\t " or not share
    if may_be_aligned and _fit(sample, _ALIGNED).share > max(share, _MOST_LINES):
        return _ALIGNED
    return best if share else ","


def _is_one_column(sample: Sequence[str], known: Sequence[str]) -> bool:
    """Return whether the whole first line is a known name, and no title above the real header."""
    first, *rest = [line.strip().strip('"').casefold() for line in sample] or [""]
    is_in_next_line = any(first in line.split() for line in rest[:1])
    return first in map(str.casefold, known) and not is_in_next_line
