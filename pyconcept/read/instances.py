"""Rows to classify, read under attributes that are already known."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Protocol

from pyconcept.core.dates import read_date
from pyconcept.core.numbers import read_number
from pyconcept.core.row_sets import flags
from pyconcept.core.text import Value, counted, plain
from pyconcept.errors import InputError, Place, listing
from pyconcept.read.dsl.document import Document
from pyconcept.read.dsl.lines import example_row
from pyconcept.read.options import (
    reading_options,
)
from pyconcept.read.source import Source, blaming
from pyconcept.read.tables.cells import (
    Cells,
    Grid,
    content,
    default_names,
    meaning,
)
from pyconcept.read.tables.columns import ColumnReader, spelled_values
from pyconcept.read.tables.datasets import notes_of
from pyconcept.read.tables.formats import format_of, read_table
from pyconcept.read.tables.frames import FrameColumns
from pyconcept.read.tables.layout import restore_empty_rows
from pyconcept.read.tables.roles import counts_rows
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column, code_array
from pyconcept.tables.dataset import Dataset, Example
from pyconcept.tables.names import Names
from pyconcept.tables.table import Table, TableRow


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
    """Every row of a file, under the attributes. With `target`, the class is a last column.

    `classes` is the model's target, by which a file with no header shows its class column.
    The column `key` is copied as it is written.
    """
    chosen = reading_options(**options)
    source = Source.at(path, chosen["encoding"])
    known = [*(attribute.name for attribute in attributes), *filter(None, (target, key))]
    own_target, declared = None, dict[int, Attribute]()
    if (kind := format_of(source, chosen)) == "language":
        document = Document(source)
        if document.relational or not document.has_examples:
            mend = "Give a table, or rows such as <sunny, warm>."
            raise InputError("the file holds no rows", mend, Place(source.name))
        grid, plan = document.examples(chosen, known, labelled=False)
        own_target, declared = plan.target, plan.declared
    else:
        grid = read_table(source, kind, chosen, known)
        if grid.header and chosen["header"] is None and _are_values(grid.names, attributes):
            grid = read_table(source, kind, chosen | {"header": False}, known)
    restore_empty_rows(grid)
    reader = ColumnReader(grid, chosen["decimal"], strict=False, dates=chosen["dates"])
    with blaming(Place(source.name)):
        positions = _positions(grid, attributes, classes)
        ids = None if key is None else _copied(grid, Names(grid.names).pick(key))
        attributes = [
            attribute.adopting(declared.get(k) or grid.declared.get(grid.names[k]))
            for attribute, k in zip(attributes, positions, strict=True)
        ]
        if target is not None:
            positions.append(_class_position(grid, target, own_target, positions))
            attributes = [*attributes, Attribute(target)]
    typed = zip(attributes, positions, strict=True)
    columns = tuple(reader.read(a.name, grid.columns[k], a)[1] for a, k in typed)
    if target is not None:
        attributes = [*attributes[:-1], Attribute(target, values=_texts(columns[-1]))]
    notes = notes_of([*grid.guesses, *reader.guesses()], grid.notes)
    return Table(tuple(attributes), columns, len(grid.lines), notes=notes, ids=ids)


def _copied(grid: Grid, position: int) -> tuple[str, list[str]]:
    return grid.names[position], [meaning(cell) or "" for cell in grid.columns[position]]


def _are_values(names: list[str], attributes: Sequence[Attribute]) -> bool:
    """Whether a supposed header names no attribute, and holds values of most of them."""
    if {name.casefold() for name in names} & {a.name.casefold() for a in attributes}:
        return False
    pairs = zip(attributes, names, strict=False)
    fits = [
        bool(read_number(n) or read_date(n)) if a.numeric else a.find(n) is not None
        for a, n in pairs
    ]
    return sum(fits) * 2 >= len(fits) > 0


def _texts(column: Column) -> tuple[str, ...]:
    return tuple(map(plain, column.values))


def _by_name(names: list[str], attributes: Sequence[Attribute]) -> list[int]:
    return list(map(Names(names).find, (attribute.name for attribute in attributes)))


def _holds(cells: Cells, classes: Attribute) -> bool:
    """Whether a column could be the class. Rules may leave rare classes unnamed."""
    labels = [classes.read(text) for text in map(meaning, islice(cells, 100)) if text]
    return sum(label in classes.index for label in labels) * 2 >= len(labels)


def _positions(grid: Grid, attributes: Sequence[Attribute], classes: Attribute | None) -> list[int]:
    """Each attribute's column: by name, or in order where the file has no names."""
    width = len(grid.names)
    names = [f"A{k + 1}" if k in grid.unnamed else name for k, name in enumerate(grid.names)]
    if classes and classes.name in names and not grid.header:
        own = names.index(classes.name)
        if own in grid.unnamed and not _holds(grid.columns[own], classes):
            names = [*names[:own], *default_names(width + 1)[own + 1 :]]  # the class is not there
    if grid.header or 0 not in grid.unnamed or {a.name for a in attributes} <= set(names):
        return _by_name(names, attributes)
    start = int(width > len(attributes) and counts_rows("?", grid.columns[0]))
    positions = list(range(start, start + len(attributes)))
    fits = width - start - len(attributes) in (0, 1)
    if fits and width - start > len(attributes):
        # The spare column should be the class; if it is not, the values won't fit.
        heads = (zip(range(100), grid.columns[k], strict=False) for k in positions)
        fits = (not classes or _holds(grid.columns[-1], classes)) and all(
            not a.values or any((c := content(cell)) is None or a.find(c) for _, cell in head)
            for a, head in zip(attributes, heads, strict=True)
        )
    if not fits:
        raise InputError(
            f"the file has {counted(width, 'column')} and no header, so it is not clear "
            f"which of them are {listing(a.name for a in attributes)}",
            "Add a header line. If the first line is one, say --header.",
        )
    grid.guesses.append(f"the columns are, in order, {listing(a.name for a in attributes)}")
    return positions


def _class_position(grid: Grid, target: str, own: int | None, taken: list[int]) -> int:
    last = len(grid.names) - 1
    if target not in grid.names and own is not None and own not in taken:
        return own
    if target not in grid.names and not target.isdigit() and last in grid.unnamed - set(taken):
        return last
    return Names(grid.names).pick(target)


def to_table(
    rows: object,
    attributes: Sequence[Attribute],
    used: Sequence[Attribute] | None = None,
    in_order: bool = False,
) -> Table:
    """Rows under the `used` attributes. One without names has a cell for these, or for them all.

    With `in_order`, a row that has them all is never taken to be A1, A2, ….
    """
    used = tuple(attributes if used is None else used)
    if isinstance(rows, Table):
        return _retyped(rows, used)
    if isinstance(rows, str | bytes | os.PathLike):
        mend = "Give a list of rows, a data frame, or what load returns."
        raise InputError(f"{rows!r} is not a table", mend)
    if isinstance(rows, list | tuple | Iterator):
        rows = [row.values if isinstance(row, Example) else row for row in rows]
        rows = [parse_instance(row, attributes) if isinstance(row, str) else row for row in rows]
        if not rows:
            return Table(used, tuple(Column.of(a, ()) for a in used), 0)
    elif isinstance(rows, Mapping) and all(map(_is_cell, rows.values())):
        rows = [rows]
    raw = FrameColumns(rows, strict=False)
    whole = len(raw.names) == len(attributes)
    names, given = raw.names, [a.name for a in (attributes if whole else used)]
    if not raw.named and ((in_order and whole) or not set(given) <= set(names)):
        if len(names) != len(given):
            cause = f"the rows have {counted(len(names), 'value')}, not {len(given)}"
            mend = f"Give dicts or a data frame, or a value for each of: {listing(given)}."
            raise InputError(cause, mend)
        names = given
    columns = (raw.read(k, a)[1] for a, k in zip(used, _by_name(names, used), strict=True))
    return Table(used, tuple(columns), raw.size)


def _is_cell(value: object) -> bool:
    return isinstance(value, str) or not hasattr(value, "__len__")


def _retyped(table: Table, attributes: tuple[Attribute, ...]) -> Table:
    own, columns = list(table.attributes), list(table.columns)
    if isinstance(table, Dataset):
        own, columns = [*own, table.target], [*columns, table.labels]
        for attribute in (
            a for a in attributes if a.kind == "free text" and a.name in table.filled
        ):
            codes = flags(table.filled[attribute.name]).ljust(table.size, b"\0")[: table.size]
            own, columns = [*own, attribute], [*columns, Column(("…",), code_array(codes, 1))]
    reader = ColumnReader(decimal=".", strict=False)

    def retyped(attribute: Attribute, k: int) -> Column:
        kinds = {own[k].kind, attribute.kind}
        if own[k] == attribute or kinds <= {"number", "range"}:
            return columns[k]
        spelled = spelled_values(columns[k].written or columns[k])
        return reader.read_spelled(attribute.name, spelled, attribute)[1]

    positions = _by_name([attribute.name for attribute in own], attributes)
    attributes = tuple(a.adopting(own[k]) for a, k in zip(attributes, positions, strict=True))
    return Table(attributes, tuple(map(retyped, attributes, positions)), table.size)


def parse_instance(text: str, attributes: Sequence[Attribute]) -> TableRow:
    """The values of `<sunny, warm>`. The brackets may be left out."""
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
