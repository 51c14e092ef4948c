"""Tables with bars between their cells, in a Markdown page or in the language.

    | Sky   | Play |
    |-------|------|      a *divider*: a line of dashes
    | sunny | yes  |

The outer bars and the dividers are optional. `read_pipe_table` removes them from lines that were
split at every bar, and passes the rest to `layout.py`. `read_markdown` first finds the table's
lines among the prose of a page.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from pyconcept.errors import InputError, option
from pyconcept.options import ReadOptions
from pyconcept.read.source import Source
from pyconcept.read.tables.grid import Grid, Line
from pyconcept.read.tables.header import repeats
from pyconcept.read.tables.layout import lay_out

_HEAD_ROWS = 50  # rows that show whether a lone dash is used as a value


def read_pipe_table(
    rows: Iterable[Line], source: Source, options: ReadOptions, known: Sequence[str]
) -> Grid:
    """Return the table in lines that were split at every bar."""
    rows = iter(rows)
    head = list(islice(rows, _HEAD_ROWS))
    if len(head) > 1 and _is_divider(head[0][1]):
        del head[0]  # a top border
    has_header = None
    if len(head) > 1 and _is_divider(head[1][1], fewest_dashes=1):
        line, dashes = head.pop(1)
        if " - " in dashes and any(cell.strip() == "-" for _, row in head for cell in row):
            cause = "this could be the line under the header, or an example"
            raise InputError(cause, "Put a line of --- under the header.", source.place(line))
        # Markdown needs a header, so a table that has none has an empty one.
        has_header = True if "".join(head[0][1]).strip() else None
    grid = lay_out(_inner_cells(chain(head, rows), source), source, options, known, has_header)
    grid.separator = "|"
    return grid


def _is_divider(cells: list[str], fewest_dashes: int = 2) -> bool:
    """Return whether a row is a line of dashes. A lone `-` is a value, except under a header."""
    if "|".join(cells).strip("|-—–=:+ \t\u00a0"):
        return False
    marks = [mark for cell in cells if (mark := cell.strip())]
    return bool(marks) and all(len(mark) >= fewest_dashes and mark.strip(":+") for mark in marks)


def _inner_cells(rows: Iterable[Line], source: Source) -> Iterator[Line]:
    """Yield the rows without dividers, and without the empty cells outside their outer bars."""
    header: list[str] | None = None
    new_header_line = None  # set while the latest row could start another table
    previous_line = 0
    for line, cells in rows:
        follows_break = line - previous_line > 1
        previous_line = line
        if _is_divider(cells):
            if new_header_line and not follows_break:
                suggestion = "Keep one table in a file, or give both the same header."
                place = source.place(new_header_line)
                raise InputError("a second table starts here", suggestion, place)
            continue
        if header is None:  # the first row shows which outer bars the table has
            has_left_bar = not cells[0].strip()
            has_right_bar = not cells[-1].strip()
            width = len(cells) - has_left_bar - has_right_bar
        if not cells[0].strip() and (has_left_bar or len(cells) > width + has_right_bar):
            del cells[0]
        if cells and not cells[-1].strip() and (has_right_bar or len(cells) > width):
            del cells[-1]
        header = cells if header is None else header
        new_header_line = line if follows_break and not repeats(cells, header) else None
        yield line, cells


def has_markdown_table(lines: Sequence[str]) -> bool:
    """Return whether some run of lines with bars has a divider as its second line."""
    for k in range(1, len(lines)):
        starts_run = "|" in lines[k - 1] and (k == 1 or "|" not in lines[k - 2])
        if starts_run and _is_divider_line(lines[k]):
            return True
    return False


def _is_divider_line(line: str) -> bool:
    return "|" in line and _is_divider(line.strip().split("|"), fewest_dashes=1)


def read_markdown(source: Source, options: ReadOptions, known: Sequence[str]) -> Grid:
    """Return the table in a Markdown page. With `skip`, it is the first one after those lines."""
    return read_pipe_table(_markdown_rows(source, options["skip"]), source, options, known)


def _markdown_rows(source: Source, skip: int | None) -> Iterator[Line]:
    """Yield the lines of a page's table. A line with bars starts one only if a divider follows."""
    pending: Line | None = None  # the latest line with bars outside the table: perhaps a header
    is_inside = False
    width = 0  # the number of cells in the table's divider, once that has been seen
    for number, line in islice(enumerate(source.lines(), 1), skip or 0, None):
        row = number, _markdown_cells(line.strip())
        is_divider = _is_divider_line(line)
        if pending and len(pending[1]) == width and not is_divider:
            break  # it is shaped like the table's rows, and is no header
        if "|" not in line:
            if line.strip().strip("+-="):  # prose, and not a blank line or a border
                pending, is_inside = None, False
        elif is_inside:
            yield row
        elif not is_divider:
            pending = row
        elif pending and not width:
            yield from (pending, row)
            pending = None
            is_inside = True
            width = len(row[1])
        elif pending and skip is not None:
            return
        elif pending:
            first = option("skip", 0)
            this = option("skip", pending[0] - 1)
            suggestion = f"Choose the first with {first}, or this one with {this}."
            raise InputError("a second table starts here", suggestion, source.place(pending[0]))
    if pending and len(pending[1]) == width:
        suggestion = "Remove the text between it and the table."
        place = source.place(pending[0])
        raise InputError("this row stands apart from the table", suggestion, place)


def _markdown_cells(line: str) -> list[str]:
    if not re.search(r'[\\*`_"]', line):
        return line.split("|")
    return [_without_markup(cell.strip()) for cell in re.split(r"(?<!\\)\|", line)]


def _without_markup(cell: str) -> str:
    """Return a cell without its emphasis and its backslashes."""
    for mark in ("**", "__", "*", "`", '"'):
        if cell.startswith(mark) and cell.endswith(mark) and cell.strip(mark):
            cell = cell[len(mark) : -len(mark)]
    return re.sub(r"\\([|*_#<>\\])", r"\1", cell)
