"""Finding the table among the rows of a text file or a spreadsheet.

People put a title above a table, a footer under it and empty columns beside it, and they join
files so that the header comes again. `lay_out` decides from the first rows where the table is and
whether it has a header (`header.py` weighs that), and then streams all its rows into a `Grid`.
Everything that it passes over is named in a note, and a row that doesn't fit is an error.
"""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import chain
from math import inf, isclose
from typing import NamedTuple, cast

from pyconcept.core.numbers import read_number
from pyconcept.core.text import counted, fold
from pyconcept.errors import InputError, Place, option
from pyconcept.options import ReadOptions
from pyconcept.read.options import mentioned_columns
from pyconcept.read.source import Source
from pyconcept.read.tables import orange
from pyconcept.read.tables.cells import meaning
from pyconcept.read.tables.grid import Grid, Line, LineBlock, default_names, on_lines, single_rows
from pyconcept.read.tables.header import (
    continues_header,
    has_header,
    header_evidence,
    is_unlike_the_rest,
    repeats,
)
from pyconcept.read.tables.raw_columns import TextColumn
from pyconcept.read.tables.roles import counts_rows

_SAMPLE = 250  # rows from which the layout is guessed
_MOST_TITLES = 30  # rows of a title, and also of a footer
# The evidence for a header (a logarithm of odds) that makes a title of fairly full rows above it.
_CLEAR_HEADER = 3

# How a remark differs from a value: it has a colon or three words, or starts as a footnote does.
_REMARK = r"[*(©†].*[^\W\d].*|[^\W\d].*(?:: .*|(?: \S+){2})"
_TOTAL = r"(?i)(grand )?(total|sum)s?:?"

RowStream = Iterator[Line | LineBlock]


class Margins(NamedTuple):
    """A row usually has `cells` cells, and the table is in those from `left` to before `right`."""

    left: int
    right: int
    cells: int

    @property
    def width(self) -> int:
        return self.right - self.left

    def inside(self, cells: list[str]) -> list[str]:
        return cells[self.left : self.right]


class EmptyLine(NamedTuple):
    line: int
    cells: int  # how many empty cells it has


def lay_out(
    rows: Iterable[Line | LineBlock],
    source: Source,
    options: ReadOptions,
    known: Sequence[str] = (),
    header: bool | None = None,
) -> Grid:
    """Return the table in some rows.

    `known` are names that its columns are expected to have, and `header` is True if the format
    itself marks the first row as a header.
    """
    empty: list[EmptyLine] = []
    footer: list[int] = []
    sample, rest = _sampled(_filled(rows, empty))
    if not sample:
        raise InputError("the file holds no table", "Give it some rows.", Place(source.name))
    sample, rest = _sampled(_without_footer(sample, rest, empty, footer))
    known = [*known, *mentioned_columns(options)]
    titles = 0 if header or options["skip"] is not None else _count_titles(sample, known)
    declarations = None
    if options["header"] is not False:
        declarations = orange.take_declarations(sample, source.suffix)
    if declarations:
        titles, header = declarations.titles, True
    title_lines = [line for line, _ in sample[:titles]]
    sample = sample[titles:]
    margins = _margins([cells for _, cells in sample])
    guesses = [f"title on {on_lines(title_lines)} ({option('skip')})"] if titles else []
    stated = header if options["header"] is None else options["header"]
    names = _header_cells(sample, margins, stated, known, source, guesses)
    if title_lines and names is None and stated is None:
        _refuse_lost_header(source.place(title_lines[-1]), margins.width)

    grid = Grid(source, default_names(margins.cells), header=names is not None)
    grid.guesses += guesses
    body: RowStream = chain(sample if names is None else sample[1:], rest)
    if declarations:
        body = orange.with_missing_marks(single_rows(body))
    grid.add(_fitted(body, margins, names, grid), source)
    left = _drop_empty_sides(grid, margins, names)
    if declarations:
        orange.declare(grid, declarations.types[left:], declarations.roles[left:])
    if footer:
        grid.notes.append(f"Left out the footer on {on_lines(footer)}.")
    last_heading = sample[0][0] + (declarations.lines if declarations else 0)
    grid.empty_lines = _empty_rows(empty, grid, last_heading, min(footer, default=inf))
    return grid


def restore_empty_rows(grid: Grid) -> None:
    """Put the rows whose cells are all empty back in their places, so that each gets an answer."""
    # Spreadsheets leave such rows under a table, but write none under a single column.
    end = max(grid.lines, default=0) if len(grid.names) > 1 and grid.empty_lines else inf
    if inner := [(line, [""] * len(grid.names)) for line in grid.empty_lines if line < end]:
        rows = list(merge(grid.rows(), inner))
        grid.keep(bytes(len(grid.lines)))
        grid.add(rows, grid.source)
    if below := grid.empty_lines[len(inner) :]:
        grid.notes.append(f"Left out {on_lines(below)}, with only empty cells.")


def _sampled(rows: RowStream) -> tuple[list[Line], RowStream]:
    """Return the first rows, and an iterator over the rest."""
    sample: list[Line] = []
    for row in rows:
        sample += single_rows([row])
        if len(sample) >= _SAMPLE:
            break
    return sample[:_SAMPLE], chain(sample[_SAMPLE:], rows)


def _filled(rows: Iterable[Line | LineBlock], empty: list[EmptyLine]) -> RowStream:
    """Yield the rows that hold something, and add the others to `empty`."""
    for row in rows:
        if isinstance(row, LineBlock) or any(map(str.strip, row[1])):
            yield row
        else:
            empty.append(EmptyLine(row[0], len(row[1])))


def _empty_rows(empty: list[EmptyLine], grid: Grid, after: int, before: float) -> list[int]:
    """Return the empty lines between two others that count as rows with only missing values."""
    width = len(grid.names)
    last_row = grid.lines[-1] if grid.lines else 0
    # In a table of one column, such a row is just a blank line between two others.
    return [
        line
        for line, cells in empty
        if after < line < before and (cells >= width or (width == 1 and line < last_row))
    ]


# Margins, titles and footers


def _margins(rows: list[list[str]]) -> Margins:
    """Return where the columns start and end, without those at the sides that are wholly empty."""
    counts = Counter(map(len, rows))
    usual = max(counts, key=lambda cells: (counts[cells], cells == len(rows[0])))
    right = max(_extent(cells[:usual]) for cells in rows) or usual
    starts = (next(k for k, cell in enumerate(cells) if cell.strip()) for cells in rows)
    return Margins(min(*starts, right - 1), right, usual)


def _extent(cells: Sequence[str]) -> int:
    """Return the number of cells, not counting the empty ones at the end."""
    return next((k + 1 for k in reversed(range(len(cells))) if cells[k].strip()), 0)


def _count_filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") or (cells[0].startswith("#") and len(cells) == 1)


def _count_titles(sample: list[Line], known: Sequence[str]) -> int:
    """Return how many rows stand above the table.

    Comments and rows with a single cell at the very top are always titles. Other sparse rows are
    titles only if the first full row under them looks like a header.
    """
    rows = [cells for _, cells in sample]
    margins = _margins(rows[len(rows) // 2 :])
    titles = 0
    for k, cells in enumerate(rows[: min(_MOST_TITLES, len(rows) - 1)]):
        follows_titles = k == titles
        is_short = len(cells) < margins.right
        has_no_class = not "".join(cells[margins.right - 1 :]).strip()
        is_lone = _count_filled(cells) == 1 and has_no_class and (is_short or margins.width > 2)
        if follows_titles and (is_lone or (_is_comment(cells) and len(cells) != len(rows[-1]))):
            titles += 1
        elif is_short or _count_filled(cells) * 2 <= margins.width:
            continue  # it is a title only if a header follows
        elif follows_titles and _is_comment(cells) and is_unlike_the_rest(rows[k + 1 :]):
            titles += 1  # a comment that happens to have a row's cells, above the real header
        elif follows_titles:
            break
        else:
            # The other rows above this first full one are a title only if this one is a header.
            # The fuller they are, the clearer that must be.
            are_full = max(map(_count_filled, rows[:k])) * 2 > margins.width
            below = list(map(margins.inside, rows[k + 1 :]))
            evidence = header_evidence(margins.inside(cells), below, known).balance
            return k if evidence > (_CLEAR_HEADER if are_full else 0) else titles
    return titles


def _without_footer(
    sample: list[Line], rest: RowStream, empty: list[EmptyLine], footer: list[int]
) -> RowStream:
    """Yield all the rows but those of a footer, whose lines are added to `footer`."""
    tail: deque[Line] = deque()  # the last rows, which are held back until the end is known
    for row in chain(sample, rest):
        if not isinstance(row, LineBlock):
            tail.append(row)
        elif len(row.lines) <= _MOST_TITLES:
            tail.extend(row.rows())
        else:
            block, last_rows = row.split_off(_MOST_TITLES)
            yield from tail
            yield block
            tail = deque(last_rows.rows())
        while len(tail) > _MOST_TITLES:
            yield tail.popleft()
    last = list(tail)
    start = _start_of_footer(last, sample, {line for line, _ in empty[-_SAMPLE:]})
    if start and _is_row_of_totals(last[start - 1], sample):
        start -= 1
    footer += (line for line, _ in last[start:])
    yield from last[:start]


def _start_of_footer(last: list[Line], sample: list[Line], empty_lines: set[int]) -> int:
    """Return the position of a footer's first row among a file's last rows, or their number.

    A footer's rows have another shape than the table's, and start with no number and no value of
    its first column. They also read as remarks, or else stand apart after an empty line. So a last
    row that was merely cut short is still an error.
    """
    margins = _margins([cells for _, cells in sample])

    def is_row(cells: list[str]) -> bool:
        is_too_long = _extent(cells) > margins.cells
        return len(cells) >= margins.right and _count_filled(cells) > 1 and not is_too_long

    last_row = next((k for k in reversed(range(len(last))) if is_row(last[k][1])), None)
    if last_row is None or last_row == len(last) - 1:
        return len(last)
    values = {cells[margins.left].strip() for _, cells in sample if is_row(cells)}
    holds_remarks = sum(bool(re.fullmatch(_REMARK, value)) for value in values) > 1
    for start in range(last_row + 1, len(last)):
        stands_apart = last[start][0] - 1 in empty_lines
        for _, cells in last[start:]:
            text = next(filter(None, map(str.strip, cells)))
            is_remark = bool(re.fullmatch(_REMARK, text)) and not holds_remarks
            if stands_apart:
                is_note = is_remark or len(cells) < margins.right
            else:
                is_note = is_remark and _count_filled(cells) == 1
            if not is_note or text in values or read_number(text) or _is_comment(cells):
                break
        else:
            return start
    return len(last)


def _is_row_of_totals(last_row: Line, sample: list[Line]) -> bool:
    """Return whether a table's last row is called Total, and has the sum of some column."""
    line, cells = last_row
    if not re.fullmatch(_TOTAL, next(filter(None, map(meaning, cells)), "")):
        return False
    above = [row for number, row in sample if number < line]
    is_whole_table = len(above) < len(sample)
    for k, stated in enumerate(map(_number_or_zero, cells)):
        total = sum(_number_or_zero(row[k]) for row in above if k < len(row))
        # The sum of a long table is not known yet, but it is more than that of its first rows.
        is_sum = isclose(stated, total, rel_tol=0.001) if is_whole_table else stated >= total > 0
        if stated and is_sum:
            return True
    return False


def _number_or_zero(cell: str) -> float:
    reading = read_number(meaning(cell) or "")
    return (reading.under(None) or 0) if reading else 0


# The header


def _header_cells(
    sample: list[Line],
    margins: Margins,
    stated: bool | None,
    known: Sequence[str],
    source: Source,
    guesses: list[str],
) -> list[str] | None:
    """Return the header's cell for each column, or None if the first row is an example.

    `stated` says which it is, if the user or the format has said so. A guess is added to `guesses`.
    """
    line, whole_row = sample[0]
    first, *body = (margins.inside(cells) for _, cells in sample)
    # R writes no name for its column of row numbers.
    first_cells = (cells[0] for cells in body if cells)
    lacks_first_name = len(first) == margins.width - 1 and counts_rows("?", first_cells)
    if lacks_first_name:
        first = ["", *first]
    is_header = stated if stated is not None else has_header(first, body, known)
    yes, no = option("header", True), option("header", False)
    if is_header is None:
        cause = "this line could be the header or an example"
        raise InputError(cause, f"Say which, with {yes} or {no}.", source.place(line))
    if stated is None:
        guesses.append(f"header on line {line} ({no})" if is_header else f"no header ({yes})")
    if not is_header:
        return None
    if len(first) < margins.width or _extent(whole_row) > margins.right:
        raise InputError(
            f"the header has {counted(_extent(whole_row) - margins.left, 'name')}, "
            f"but the rows have {counted(margins.width, 'cell')}",
            f"Give each column one name. If this line is a title, pass over it with {_skip()}.",
            source.place(line),
        )
    if lacks_first_name:
        guesses.append("the header has no name for the first column")
    if stated is None and (is_unlike_the_rest(body) or continues_header(body)):
        raise InputError(
            "this line could be the rest of the header, or an example",
            f"Put the header on one line, or pass over lines above it with {_skip()}. "
            f"If this is an example, say {yes}.",
            source.place(sample[1][0]),
        )
    return first


def _skip() -> str:
    return option("skip", placeholder="N")


def _refuse_lost_header(title: Place, width: int) -> None:
    """Raise `InputError` if a supposed title would be a header under another separator."""
    splits = (title.text.split(mark) for mark in ",;\t|")
    if width > 2 and any(len(names) == width and all(names) for names in splits):
        cause = "this line looks like the header, but has another separator than the rows"
        raise InputError(cause, f"Use the same one. If it is a title, say {_skip()}.", title)


# The rows


def _fitted(rows: RowStream, margins: Margins, header: list[str] | None, grid: Grid) -> RowStream:
    """Yield rows of the usual number of cells, without comments and repeats of the header."""
    left, right, usual = margins
    repeated, comments = [], []
    last_name = header[-1].strip().lower() if header else None
    for row in _opening_odd_blocks(rows, margins, header):
        if isinstance(row, LineBlock):
            yield row
            continue
        line, cells = row
        if len(cells) != usual:
            if len(cells) < right and _is_comment(cells):
                comments.append(line)
                continue
            if len(cells) < right or "".join(cells[:left] + cells[right:]).strip():
                raise _ragged(cells, margins, grid.source.place(line))
            cells = cells[:right] + [""] * (usual - right)
        may_repeat = cells[right - 1].strip().lower() == last_name  # a quick first test
        if header and may_repeat and repeats(cells[left:right], header):
            repeated.append(line)
        else:
            yield line, cells
    if comments:
        grid.notes.append(f"Left out the comment on {on_lines(comments)}.")
    if repeated:
        grid.notes.append(f"Left out the header's repeat on {on_lines(repeated)}.")


def _opening_odd_blocks(rows: RowStream, margins: Margins, header: list[str] | None) -> RowStream:
    """Yield the rows, with a block taken apart if one of its rows may need a closer look."""

    def may_hold(packed: bytes, name: str) -> bool:
        return not packed.isascii() or fold(name).lower() in packed.decode().lower()

    for row in rows:
        if isinstance(row, LineBlock):
            may_repeat_header = header and all(map(may_hold, row.columns[margins.left :], header))
            if may_repeat_header or len(row.columns) != margins.cells:
                yield from row.rows()
                continue
        yield row


def _ragged(cells: list[str], margins: Margins, place: Place) -> InputError:
    if len(cells) < margins.right:
        suggestion = "Write ? for a missing value, and remove any line that is not a row."
    else:
        suggestion = "Put a value that holds the separator in double quotes."
    found = len(cells) if len(cells) == margins.right else max(len(cells) - margins.left, 1)
    cause = f"this row has {counted(found, 'cell')}, not {margins.width}"
    return InputError(cause, suggestion, place)


def _drop_empty_sides(grid: Grid, margins: Margins, header: list[str] | None) -> int:
    """Drop the empty columns at the sides, name the others, and return how many went on the left.

    The margins come from the first rows only, so a later row may have a cell outside them.
    """
    columns = cast(list[TextColumn], grid.columns)
    outside = chain(range(margins.left), range(margins.right, margins.cells))
    used = [k for k in outside if not columns[k].is_blank]
    left = min([margins.left, *used])
    right = max([margins.right - 1, *used]) + 1
    names = header or [""] * margins.width
    grid.columns = grid.columns[left:right]
    grid.name_columns([*[""] * (margins.left - left), *names, *[""] * (right - margins.right)])
    return left
