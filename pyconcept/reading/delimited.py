"""CSV and its kin: the separator, the quotes and the rows."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from pyconcept.errors import InputError
from pyconcept.reading.cells import Grid, Line
from pyconcept.reading.layout import lay_out
from pyconcept.reading.options import Options
from pyconcept.reading.source import Source

_SEPARATORS = "\t;|, "  # in the order that breaks ties
_SAMPLE = 100


def read_delimited(source: Source, options: Options, known: Sequence[str]) -> Grid:
    skipped = options.skip or 0
    lines: Iterator[str] = islice(source.lines(), skipped, None)
    head = ["\n" if line.startswith("```") else line for line in islice(lines, _SAMPLE)]
    separator = options.separator
    if head and (stated := re.fullmatch(r'(?i)"?sep=([^"\'\n])"?[,;\t]*\s*', head[0])):
        head[0], separator = "\n", separator or stated[1]
    sample = [line for line in head if line.strip()]
    separator = separator or _guess_separator(sample)
    lines = chain(head, (line if line[:3] != "```" else "\n" for line in lines))
    rows = split_rows(lines, separator, quote_of(sample, separator), source, skipped)
    grid = lay_out(rows, source, options, known)
    grid.separator = separator
    return grid


def quote_of(sample: Sequence[str], separator: str) -> str:
    """The quote that encloses cells: the single one only if it does so more often."""
    text, mark = "".join(sample), re.escape(separator)
    counts = {
        quote: len(
            re.findall(rf"(?m)(?:^|{mark}) ?{quote}[^{quote}\n]*{quote} *(?={mark}|$)", text)
        )
        for quote in "\"'"
        if quote in text
    }
    return "'" if counts.get("'", 0) > counts.get('"', 0) else '"'


def split_rows(
    lines: Iterable[str],
    separator: str,
    quote: str,
    source: Source,
    skipped: int = 0,
    escape: str | None = None,
) -> Iterator[Line]:
    reader = csv.reader(
        _trimmed(lines, separator, quote),
        delimiter=separator,
        quotechar=quote,
        escapechar=escape,
        skipinitialspace=True,
        strict=True,
    )
    line = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        cause = "a quote on this line is not closed where its cell ends"
        if "field limit" in str(error):
            cause = f"a cell is longer than {csv.field_size_limit():,} characters, or {cause}"
        mend = f"Enclose the whole cell, and write a quote inside it twice: {quote * 2}"
        raise InputError(cause, mend, source.place(line)) from None


def _trimmed(lines: Iterable[str], separator: str, quote: str) -> Iterable[str]:
    """The lines without the stray spaces that would upset the csv module."""
    if separator == " ":
        return (line.replace("\t", " ").replace("\u00a0", " ").strip() + "\n" for line in lines)
    after_quote = re.compile(rf"{quote}[ \u00a0]++(?={re.escape(separator)}|$)").sub
    return (after_quote(quote, line) if quote in line else line for line in lines)


def _guess_separator(sample: Sequence[str]) -> str:
    """The separator that gives the most lines the same number of cells."""
    text = "".join(sample)
    shares = {mark: _share(sample, mark) for mark in _SEPARATORS if mark in text}
    spaces = shares.pop(" ", 0)
    best = max(shares, key=shares.__getitem__, default=",")
    decimals = not re.search(r"(?<![0-9]),|,(?![0-9])", text)
    if best == "," and decimals:
        # Commas that stand only between digits give way to any separator that does nearly as well.
        shares[" "] = spaces if spaces >= shares.get(",", 0) else 0
        rivals = [mark for mark, share in shares.items() if mark != "," and share > 0.5]
        return max(rivals, key=shares.__getitem__, default=",")
    return " " if shares.get(best, 0) < 0.5 < spaces else best


def _share(sample: Sequence[str], separator: str) -> float:
    quote = quote_of(sample, separator)
    lines = _trimmed(sample, separator, quote)
    try:
        rows = list(csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True))
    except csv.Error:
        return 0
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(widths.values(), default=0) / len(rows)
