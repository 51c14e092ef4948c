"""Tables with bars, in Markdown and in the language."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from pyconcept.errors import InputError
from pyconcept.options import ReadOptions
from pyconcept.read.source import Source
from pyconcept.read.tables.cells import Grid, Line
from pyconcept.read.tables.header import repeats
from pyconcept.read.tables.layout import lay_out

_HEAD = 50


def read_pipe_table(
    rows: Iterable[Line], source: Source, options: ReadOptions, known: Sequence[str]
) -> Grid:
    """A table from lines split at every bar, with or without outer bars and the `---` line."""
    rows = iter(rows)
    head = list(islice(rows, _HEAD))
    if len(head) > 1 and _is_rule(head[0][1]):
        del head[0]  # a top border
    ruled = len(head) > 1 and _is_rule(head[1][1], shortest=1)
    if ruled:
        line, dashes = head.pop(1)
        if " - " in dashes and any(cell.strip() == "-" for _, row in head for cell in row):
            cause = "this could be the line under the header, or an example"
            raise InputError(cause, "Put a line of --- under the header.", source.place(line))
        # Markdown needs a header, so a table that has none has an empty one.
        ruled = bool("".join(head[0][1]).strip())
    grid = lay_out(_inner(chain(head, rows), source), source, options, known, ruled or None)
    grid.separator = "|"
    return grid


def _is_rule(cells: list[str], shortest: int = 2) -> bool:
    """Whether a row is a line of dashes. A lone `-` is a value, but under Markdown's header."""
    if "|".join(cells).strip("|-—–=:+ \t\u00a0"):
        return False
    marks = [mark for cell in cells if (mark := cell.strip())]
    return bool(marks) and all(len(mark) >= shortest and mark.strip(":+") for mark in marks)


def _inner(rows: Iterable[Line], source: Source) -> Iterator[Line]:
    """The rows without their outer bars and the lines of dashes."""
    header: list[str] | None = None
    apart = None  # the latest row's line, if it follows a gap and is not the header again
    previous = 0
    for line, cells in rows:
        gap, previous = line - previous > 1, line
        if _is_rule(cells):
            if apart and not gap:
                mend = "Keep one table in a file, or give both the same header."
                raise InputError("a second table starts here", mend, source.place(apart))
            continue
        if header is None:
            opens, closes = not cells[0].strip(), not cells[-1].strip()
            width = len(cells) - opens - closes
        if not cells[0].strip() and (opens or len(cells) > width + closes):
            del cells[0]
        if cells and not cells[-1].strip() and (closes or len(cells) > width):
            del cells[-1]
        header = cells if header is None else header
        apart = line if gap and not repeats(cells, header) else None
        yield line, cells


def has_markdown_table(lines: Sequence[str]) -> bool:
    """Whether a line of dashes stands under the first of some lines with bars."""
    barred = [False, *("|" in line for line in lines)]
    seconds = (k for k in range(1, len(lines)) if barred[k] and not barred[k - 1])
    return any(_is_rule_line(lines[k]) for k in seconds)


def _is_rule_line(line: str) -> bool:
    return "|" in line and _is_rule(line.strip().split("|"), shortest=1)


def read_markdown(source: Source, options: ReadOptions, known: Sequence[str]) -> Grid:
    """The table in a Markdown page. With --skip, the first one after those lines."""
    return read_pipe_table(_markdown_rows(source, options["skip"]), source, options, known)


def _markdown_rows(source: Source, skip: int | None) -> Iterator[Line]:
    above: Line | None = None
    inside, width = False, 0
    for number, line in islice(enumerate(source.lines(), 1), skip or 0, None):
        row = number, _markdown_cells(line.strip())
        if "|" not in line:
            if above and len(above[1]) == width:
                break
            if line.strip().strip("+-="):
                above, inside = None, False
        elif not _is_rule_line(line):
            if inside:
                yield row
            elif above and len(above[1]) == width:
                break
            else:
                above = row
        elif inside or (above and not width):
            yield from (row,) if inside or not above else (above, row)
            above, inside, width = None, True, width or len(row[1])
        elif above:
            if skip is not None:
                return
            mend = f"Choose the first with --skip 0, or this one with --skip {above[0] - 1}."
            raise InputError("a second table starts here", mend, source.place(above[0]))
    if above and len(above[1]) == width:
        mend = "Remove the text between it and the table."
        raise InputError("this row stands apart from the table", mend, source.place(above[0]))


def _markdown_cells(line: str) -> list[str]:
    if not re.search(r'[\\*`_"]', line):
        return line.split("|")
    return [_plain(cell.strip()) for cell in re.split(r"(?<!\\)\|", line)]


def _plain(cell: str) -> str:
    """A cell without its emphasis and backslashes."""
    for mark in ("**", "__", "*", "`", '"'):
        if cell.startswith(mark) and cell.endswith(mark) and cell.strip(mark):
            cell = cell[len(mark) : -len(mark)]
    return re.sub(r"\\([|*_#<>\\])", r"\1", cell)
