"""Rows to classify, read under attributes that are already known.

A model knows its attributes, so nothing about their kinds is guessed here. What remains is to find
each attribute's column, by name or else by position, and to type it with `ColumnReader`. The rows
may come from a file (`load_instances`), from memory (`to_table`) or from a text such as
`<sunny, warm>` (`parse_instance`).
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Protocol

from pyconcept.core.dates import read_date
from pyconcept.core.numbers import read_number
from pyconcept.core.row_sets import flags
from pyconcept.core.text import Value, counted, plain
from pyconcept.errors import InputError, Place, listing, option
from pyconcept.options import ReadOptions
from pyconcept.read.dsl.document import Document
from pyconcept.read.dsl.lines import example_row
from pyconcept.read.options import reading_options
from pyconcept.read.source import Source, blaming
from pyconcept.read.tables.cells import content, meaning
from pyconcept.read.tables.columns import ColumnReader, cells_of
from pyconcept.read.tables.datasets import Plan, notes_of
from pyconcept.read.tables.formats import format_of, read_table
from pyconcept.read.tables.frames import frame_grid
from pyconcept.read.tables.grid import Grid, default_names
from pyconcept.read.tables.layout import restore_empty_rows
from pyconcept.read.tables.raw_columns import RawColumn
from pyconcept.read.tables.roles import counts_rows
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column, code_array
from pyconcept.tables.dataset import Dataset, Example
from pyconcept.tables.names import Names
from pyconcept.tables.table import Table, TableRow

_HEAD_ROWS = 100  # rows that show whether a column without a name holds an attribute's values


class _Frame(Protocol):
    @property
    def columns(self) -> object: ...


Rows = Table | _Frame | Iterable[object]


def load_instances(
    path: str | os.PathLike[str],
    attributes: Sequence[Attribute],
    *,
    target: str | None = None,
    classes: Attribute | None = None,
    key: str | None = None,
    **options: Any,
) -> Table:
    """Return every row of a file, under the given attributes.

    Parameters
    ----------
    target : str, optional
        The column of classes, if it is wanted. It becomes the table's last column.
    classes : Attribute, optional
        The model's target. In a file with no header, its values show which column is the class.
    key : str, optional
        A column to copy as it is written, into the table's `ids`.
    options
        The reading options of `load`.
    """
    chosen = reading_options(**options)
    source = Source.at(path, chosen["encoding"])
    grid, plan = _read_grid(source, chosen, attributes, [name for name in (target, key) if name])
    restore_empty_rows(grid)
    with blaming(Place(source.name)):
        positions = _positions(grid, attributes, classes)
        ids = None
        if key is not None:
            k = Names(grid.names).pick(key)
            ids = grid.names[k], [meaning(cell) or "" for cell in grid.columns[k]]
        attributes = [
            attribute.adopting(plan.declared.get(k) or grid.declared.get(grid.names[k]))
            for attribute, k in zip(attributes, positions, strict=True)
        ]
        if target is not None:
            positions.append(_class_position(grid, target, plan.target, positions))
            attributes = [*attributes, Attribute(target)]
    reader = ColumnReader(grid, decimal=chosen["decimal"], dates=chosen["dates"], strict=False)
    columns = _read_columns(reader, grid, attributes, positions)
    if target is not None:
        labels = tuple(map(plain, columns[-1].values))
        attributes = [*attributes[:-1], Attribute(target, values=labels)]
    notes = notes_of([*grid.guesses, *reader.guesses()], grid.notes)
    return Table(tuple(attributes), columns, len(grid.lines), notes=notes, ids=ids)


def _read_grid(
    source: Source, options: ReadOptions, attributes: Sequence[Attribute], more_names: list[str]
) -> tuple[Grid, Plan]:
    """Return a file's cells, and what its statements say of them if it is in the language."""
    known = [*(attribute.name for attribute in attributes), *more_names]
    if (kind := format_of(source, options)) == "language":
        document = Document(source)
        if document.relational or not document.has_examples:
            suggestion = "Give a table, or rows such as <sunny, warm>."
            raise InputError("the file holds no rows", suggestion, Place(source.name))
        return document.examples(options, known, labelled=False)
    grid = read_table(source, kind, options, known)
    if grid.header and options["header"] is None and _are_values(grid.names, attributes):
        grid = read_table(source, kind, options | {"header": False}, known)
    return grid, Plan()


def _read_columns(
    reader: ColumnReader, grid: Grid, attributes: Sequence[Attribute], positions: Sequence[int]
) -> tuple[Column, ...]:
    pairs = zip(attributes, positions, strict=True)
    return tuple(reader.read(a.name, grid.columns[k], a).column for a, k in pairs)


def _are_values(names: list[str], attributes: Sequence[Attribute]) -> bool:
    """Return whether a supposed header names no attribute, and holds values of most of them."""
    if {name.casefold() for name in names} & {a.name.casefold() for a in attributes}:
        return False
    fits = [
        bool(read_number(name) or read_date(name)) if a.numeric else a.find(name) is not None
        for a, name in zip(attributes, names, strict=False)
    ]
    return bool(fits) and sum(fits) * 2 >= len(fits)


def _find(
    wanted: Iterable[str], names: Sequence[str], columns: Sequence[Column | RawColumn] = ()
) -> list[int]:
    """Return the position of each wanted name. A column also answers to its name as stored."""
    by_stored_name = {column.storage.name: k for k, column in enumerate(columns)}
    own = set(names)
    find = Names(names).find
    return [
        by_stored_name[name] if name not in own and name in by_stored_name else find(name)
        for name in wanted
    ]


def _positions(grid: Grid, attributes: Sequence[Attribute], classes: Attribute | None) -> list[int]:
    """Return each attribute's column: by name, or in order if the file has no names."""
    width = len(grid.names)
    wanted = [attribute.name for attribute in attributes]
    names = [f"A{k + 1}" if k in grid.unnamed else name for k, name in enumerate(grid.names)]
    if classes and classes.name in names and not grid.header:
        own = names.index(classes.name)
        if own in grid.unnamed and not _holds_classes(grid.columns[own], classes):
            # The class is not there, so each later column stands one place earlier than it did.
            names = [*names[:own], *default_names(width + 1)[own + 1 :]]
    if grid.header or 0 not in grid.unnamed or set(wanted) <= set(names):
        return _find(wanted, names, grid.columns)
    has_row_numbers = width > len(attributes) and counts_rows("?", grid.columns[0])
    start = 1 if has_row_numbers else 0
    spare = width - start - len(attributes)
    # A spare column should be the class, at the end. If it is not, some values won't fit.
    fits = spare == 0 or (
        spare == 1
        and (not classes or _holds_classes(grid.columns[-1], classes))
        and all(map(_holds_values, grid.columns[start:], attributes))
    )
    if not fits:
        raise InputError(
            f"the file has {counted(width, 'column')} and no header, so it is not clear "
            f"which of them are {listing(wanted)}",
            f"Add a header line. If the first line is one, say {option('header', True)}.",
        )
    grid.guesses.append(f"the columns are, in order, {listing(wanted)}")
    return list(range(start, start + len(attributes)))


def _holds_classes(column: RawColumn, classes: Attribute) -> bool:
    """Return whether a column could be the class. Half will do, as rules may omit rare classes."""
    labels = [classes.read(text) for text in map(meaning, islice(column, _HEAD_ROWS)) if text]
    return sum(label in classes.index for label in labels) * 2 >= len(labels)


def _holds_values(column: RawColumn, attribute: Attribute) -> bool:
    """Return whether some cell of a column is missing, or is a value that an attribute lists."""
    cells = map(content, islice(column, _HEAD_ROWS))
    return not attribute.values or any(cell is None or attribute.find(cell) for cell in cells)


def _class_position(grid: Grid, target: str, declared: int | None, taken: list[int]) -> int:
    """Return the class's column: by name, or else the file's own target, or an unnamed last one."""
    last = len(grid.names) - 1
    stored_names = [column.storage.name for column in grid.columns]
    if target not in grid.names:
        if target in stored_names:
            return stored_names.index(target)
        if declared is not None and declared not in taken:
            return declared
        if not target.isdigit() and last in grid.unnamed and last not in taken:
            return last
    return Names(grid.names).pick(target)


def to_table(
    rows: object,
    attributes: Sequence[Attribute],
    used: Sequence[Attribute] | None = None,
    in_order: bool = False,
) -> Table:
    """Return rows that are in memory as a table under the `used` attributes, by default all.

    A row without names has a cell for each of the `attributes`, or for each of the used ones. Its
    cells are also called A1, A2 and so on, and attributes of those names find them so. `in_order`
    turns that off for a row that has a cell for every attribute.
    """
    used = tuple(attributes if used is None else used)
    if isinstance(rows, Table):
        return _retyped(rows, used)
    if isinstance(rows, str | bytes | os.PathLike):
        suggestion = "Give a list of rows, a data frame, or what load returns."
        raise InputError(f"{rows!r} is not a table", suggestion)
    if isinstance(rows, list | tuple | Iterator):
        rows = [row.values if isinstance(row, Example) else row for row in rows]
        rows = [parse_instance(row, attributes) if isinstance(row, str) else row for row in rows]
        if not rows:
            return Table(used, tuple(Column.of(a, ()) for a in used), 0)
    elif isinstance(rows, Mapping) and all(map(_is_cell, rows.values())):
        rows = [rows]
    grid = frame_grid(rows)
    is_whole = len(grid.names) == len(attributes)
    names = grid.names
    expected = [a.name for a in (attributes if is_whole else used)]
    if not grid.header and ((in_order and is_whole) or not set(expected) <= set(names)):
        if len(names) != len(expected):
            cause = f"the rows have {counted(len(names), 'value')}, not {len(expected)}"
            suggestion = f"Give dicts or a data frame, or a value for each of: {listing(expected)}."
            raise InputError(cause, suggestion)
        names = expected
    positions = _find((attribute.name for attribute in used), names)
    columns = _read_columns(ColumnReader(grid, strict=False), grid, used, positions)
    return Table(used, columns, len(grid.lines))


def _is_cell(value: object) -> bool:
    return isinstance(value, str) or not hasattr(value, "__len__")


def _retyped(table: Table, attributes: tuple[Attribute, ...]) -> Table:
    """Return a table that is already typed, under a model's attributes in place of its own."""
    own, columns = list(table.attributes), list(table.columns)
    if isinstance(table, Dataset):
        own.append(table.target)
        columns.append(table.labels)
        # The dataset may have left out a column of free text, but it knows where that was filled.
        for attribute in attributes:
            if attribute.kind == "free text" and attribute.name in table.filled:
                codes = flags(table.filled[attribute.name]).ljust(table.size, b"\0")[: table.size]
                own.append(attribute)
                columns.append(Column(("…",), code_array(codes, 1)))
    reader = ColumnReader(decimal=".", strict=False)

    def retyped(attribute: Attribute, k: int) -> Column:
        if own[k] == attribute or {own[k].kind, attribute.kind} <= {"number", "range"}:
            return columns[k]
        cells = cells_of(columns[k].written or columns[k])
        return reader.read_cells(attribute.name, cells, attribute).column

    positions = _find((a.name for a in attributes), [a.name for a in own], columns)
    attributes = tuple(a.adopting(own[k]) for a, k in zip(attributes, positions, strict=True))
    return Table(attributes, tuple(map(retyped, attributes, positions)), table.size)


def parse_instance(text: str, attributes: Sequence[Attribute]) -> TableRow:
    """Return the values of a text such as `<sunny, warm>`. The brackets may be left out."""
    place = Place("<instance>", text=text)
    row = example_row(text, place) or example_row(f"<{text}>", place)
    cells = row.cells if row else []
    if len(cells) != len(attributes):
        raise InputError(
            f"the instance has {counted(len(cells), 'value')}, not {len(attributes)}",
            f"Give one for each of: {listing(a.name for a in attributes)}.",
            place,
        )

    def value(attribute: Attribute, cell: str) -> Value | None:
        with blaming(place, cell):
            if (text := meaning(cell)) is None or attribute.numeric:
                return attribute.read(text, strict=True)
            return attribute.named(text)

    return tuple(map(value, attributes, cells))
