"""From rows of cells to a grid: titles, margins, the header and ragged rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import chain
from math import inf

from pyconcept.core.text import counted, fold
from pyconcept.errors import InputError, Place, listing
from pyconcept.options import ReadOptions
from pyconcept.read.options import (
    mentioned_columns,
)
from pyconcept.read.source import Source
from pyconcept.read.tables import orange
from pyconcept.read.tables.cells import (
    Grid,
    Line,
    LineBlock,
    default_names,
    meaning,
    on_lines,
    single_rows,
    unused_name,
)
from pyconcept.read.tables.header import header_evidence, repeats, written_alike
from pyconcept.read.tables.roles import counts_rows

_SAMPLE = 250
_MOST_TITLES = 30


def lay_out(
    rows: Iterable[Line | LineBlock],
    source: Source,
    options: ReadOptions,
    known: Sequence[str] = (),
    header: bool | None = None,
) -> Grid:
    """The table in some rows. `header` is True where the format itself marks one."""
    empty: list[tuple[int, int]] = []
    sample, rows = _sampled(_filled(rows, empty))
    if not sample:
        raise InputError("the file holds no table", "Give it some rows.", Place(source.name))
    known = [*known, *mentioned_columns(options)]
    titles = 0 if header or options["skip"] is not None else _titles(sample, known)
    declared = (
        None if options["header"] is False else orange.take_declarations(sample, source.suffix)
    )
    if declared:
        titles, header = declared.titles, True
    title_lines, sample = [line for line, _ in sample[:titles]], sample[titles:]
    left, right = _margins([cells for _, cells in sample])
    first_line, first = sample[0][0], sample[0][1][left:right]
    body = [cells[left:right] for _, cells in sample[1:]]
    guesses = [f"title on {on_lines(title_lines)} (--skip)"] if titles else []

    width = right - left
    short = len(first) == width - 1 and counts_rows("?", (cells[0] for cells in body if cells))
    if short:
        first = ["", *first]  # as R writes a table: the row numbers have no name
    stated = header if options["header"] is None else options["header"]
    header = _guess_header(first, body, known, source, first_line) if stated is None else stated
    if stated is None:
        guesses.append(
            f"header on line {first_line} (--no-header)" if header else "no header (--header)"
        )
    if header and (len(first) < width or "".join(sample[0][1][right:]).strip()):
        raise InputError(
            f"the header has {counted(_extent(sample[0][1]) - left, 'name')}, "
            f"but the rows have {counted(width, 'cell')}",
            "Give each column one name. If this line is a title, pass over it with --skip.",
            source.place(first_line),
        )
    if header and short:
        guesses.append("the header has no name for the first column")
    if header and stated is None and (_second_header(body) or _rest_of_header(body)):
        raise InputError(
            "this line could be the rest of the header, or an example",
            "Put the header on one line, or pass over lines above it with --skip. "
            "If this is an example, say --header.",
            source.place(sample[1][0]),
        )
    if title_lines and not header and stated is None:
        _refuse_lost_header(source.place(title_lines[-1]), width)

    grid = named_grid(first if header else [""] * width, header, source)
    grid.guesses += guesses
    rows = chain(sample[header:], rows)
    if declared:
        orange.declare(grid, declared.types[left:], declared.roles[left:])
        rows = (
            (line, list(map(orange.MISSING.get, cells, cells))) for line, cells in single_rows(rows)
        )
    grid.add(_fitted(rows, left, right, first if header else None, grid), source)
    first_line += 2 if declared else 0
    # In a table of one column, a blank line between two rows is a row.
    last_line = grid.lines[-1] if grid.lines else 0
    grid.empty_lines = [
        line
        for line, cells in empty
        if line > first_line and (cells >= width or (width == 1 and line < last_line))
    ]
    return grid


def restore_empty_rows(grid: Grid) -> None:
    """Give rows with only empty cells their place back, for answers that are listed by row."""
    # Spreadsheets leave such rows under a table, but write none under a single column.
    end = max(grid.lines, default=0) if len(grid.names) > 1 else inf
    if inner := [(line, [""] * len(grid.names)) for line in grid.empty_lines if line < end]:
        rows = list(merge(grid.rows(), inner))
        grid.keep(bytes(len(grid.lines)))
        grid.add(rows, grid.source)
    if below := grid.empty_lines[len(inner) :]:
        grid.notes.append(f"Left out {on_lines(below)}, with only empty cells.")


def _sampled(rows: Iterator[Line | LineBlock]) -> tuple[list[Line], Iterator[Line | LineBlock]]:
    """The first rows, and the rest."""
    sample: list[Line] = []
    for row in rows:
        sample += single_rows([row])
        if len(sample) >= _SAMPLE:
            break
    return sample[:_SAMPLE], chain(sample[_SAMPLE:], rows)


def _filled(
    rows: Iterable[Line | LineBlock], empty: list[tuple[int, int]]
) -> Iterator[Line | LineBlock]:
    """The rows that hold something. `empty` gets the others' lines and numbers of cells."""
    for row in rows:
        if isinstance(row, LineBlock) or any(map(str.strip, row[1])):
            yield row
        else:
            empty.append((row[0], len(row[1])))


def _guess_header(
    first: list[str], body: list[list[str]], known: Sequence[str], source: Source, line: int
) -> bool:
    evidence = header_evidence(first, body, known)
    slight = evidence.slight and not known and not _second_header(body)
    if evidence.conflicting or (slight and written_alike(first, body)):
        cause = "this line could be the header or an example"
        raise InputError(cause, "Say which, with --header or --no-header.", source.place(line))
    return evidence.balance > 0


def _extent(cells: Sequence[str]) -> int:
    """The number of cells, without the empty ones at the end."""
    return next((k + 1 for k in reversed(range(len(cells))) if cells[k].strip()), 0)


def _margins(rows: list[list[str]]) -> tuple[int, int]:
    """Where the columns start and end, without those at the sides that are wholly empty."""
    counts = Counter(map(len, rows))
    usual = max(counts, key=lambda width: (counts[width], width == len(rows[0])))
    right = max(_extent(cells[:usual]) for cells in rows) or usual
    starts = (next(k for k, cell in enumerate(cells) if cell.strip()) for cells in rows)
    return min(*starts, right - 1), right


def _titles(sample: list[Line], known: Sequence[str]) -> int:
    """How many rows stand above the table."""
    rows = [cells for _, cells in sample]
    left, right = _margins(rows[len(rows) // 2 :])
    filled = [sum(1 for cell in cells if cell.strip()) for cells in rows]
    width, titles = right - left, 0
    for k, cells in enumerate(rows[: min(_MOST_TITLES, len(rows) - 1)]):
        classless = not "".join(cells[right - 1 :]).strip()
        lone = filled[k] == 1 and classless and (len(cells) < right or width > 2)
        if titles == k and (lone or (_is_comment(cells) and len(cells) != len(rows[-1]))):
            titles += 1
        elif len(cells) >= right and filled[k] * 2 > width:
            if k == titles and _is_comment(cells) and _second_header(rows[k + 1 :]):
                titles += 1
                continue
            if k == titles:
                break
            # Other rows above the first full one are a title only if that one is a header,
            # and the fuller they are, the clearer that must be.
            below = [row[left:right] for row in rows[k + 1 :]]
            needed = 3 if max(filled[:k]) * 2 > width else 0
            return (
                k if header_evidence(cells[left:right], below, known).balance > needed else titles
            )
    return titles


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") or (cells[0].startswith("#") and len(cells) == 1)


def _second_header(rows: list[list[str]]) -> bool:
    """Whether the first of some rows is in every way unlike the others."""
    if len(rows) < 3 or not rows[0] or not rows[0][-1].strip():
        return False
    evidence = header_evidence(rows[0], rows[1:])
    return evidence.sure and not evidence.con


def _rest_of_header(rows: list[list[str]]) -> bool:
    """Whether the first of some rows has gaps where no other has, and new words elsewhere."""
    if len(rows) < 3 or len(set(map(len, rows))) > 1 or not rows[0][-1].strip():
        return False
    first, *rest = rows
    if sum(not cell.strip() for cell in first) * 2 < len(first):
        return False
    columns = [set(map(fold, column)) for column in zip(*rest, strict=True)]
    novel = all(fold(cell) not in seen for cell, seen in zip(first, columns, strict=True))
    return novel and len(columns[-1]) < len(rest)


def _refuse_lost_header(title: Place, width: int) -> None:
    splits = (title.text.split(mark) for mark in ",;\t|")
    if width > 2 and any(len(names) == width and all(names) for names in splits):
        cause = "this line looks like the header, but has another separator than the rows"
        raise InputError(cause, "Use the same one. If it is a title, say --skip.", title)


def named_grid(cells: list[str], header: bool, source: Source) -> Grid:
    """A repeated name is numbered, as pandas numbers it: Score, Score.1."""
    typed = [" ".join((meaning(cell) or "").splitlines()) for cell in cells]
    taken, seen = set(typed), Counter[str]()
    names, renamed = [], []
    for name, default in zip(typed, default_names(len(typed)), strict=True):
        if name and seen[name]:
            renamed.append(unused_name(f"{name}.{seen[name]}", taken))
            names.append(renamed[-1])
        else:
            names.append(name or unused_name(default, taken))
        seen[name] += 1
    grid = Grid(source, names, header, unnamed={k for k, name in enumerate(typed) if not name})
    if renamed:
        grid.notes.append(f"Numbered the names that repeat: {listing(renamed, 5)}.")
    return grid


def _fitted(
    rows: Iterable[Line | LineBlock], left: int, right: int, header: list[str] | None, grid: Grid
) -> Iterator[Line | LineBlock]:
    """The rows, cut to the margins, without comments and repeats of the header."""
    again, comments = [], []
    last = header[-1].strip().lower() if header else None
    for row in _fitted_blocks(rows, left, right, header):
        if isinstance(row, LineBlock):
            yield row
            continue
        line, cells = row
        if len(cells) != right or left:
            if len(cells) < right and _is_comment(cells):
                comments.append(line)
                continue
            if len(cells) < right or "".join(cells[:left] + cells[right:]).strip():
                raise _ragged(cells, left, right, grid.source.place(line))
            cells = cells[left:right]
        if header and cells[-1].strip().lower() == last and repeats(cells, header):
            again.append(line)
        else:
            yield line, cells
    if comments:
        grid.notes.append(f"Left out the comment on {on_lines(comments)}.")
    if again:
        grid.notes.append(f"Left out the header's repeat on {on_lines(again)}.")


def _fitted_blocks(
    rows: Iterable[Line | LineBlock], left: int, right: int, header: list[str] | None
) -> Iterator[Line | LineBlock]:
    """Blocks are cut to the margins, or taken apart where a row may need a closer look."""
    for row in rows:
        if not isinstance(row, LineBlock):
            yield row
        elif (
            len(row.columns) < right
            or any(packed.strip(b"\0") for packed in row.columns[:left] + row.columns[right:])
            or (header and all(map(_may_hold, row.columns[left:], header)))
        ):
            yield from row.rows()
        else:
            yield LineBlock(row.lines, row.columns[left:right])


def _may_hold(packed: bytes, name: str) -> bool:
    """False only if none of some cells folds to what a name does."""
    return not packed.isascii() or fold(name).lower() in packed.decode().lower()


def _ragged(cells: list[str], left: int, right: int, place: Place) -> InputError:
    if len(cells) < right:
        mend = "Write ? for a missing value, and remove any line that is not a row."
    else:
        mend = "Put a value that holds the separator in double quotes."
    found = max(len(cells) - left, 1) if len(cells) != right else len(cells)
    return InputError(f"this row has {counted(found, 'cell')}, not {right - left}", mend, place)
