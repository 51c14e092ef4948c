"""Tables in memory: pandas, polars and Arrow frames, NumPy arrays, dicts and lists.

`frame_grid` turns any of these into a `Grid` of typed columns, which is then read as a file's grid
is. `from_arrays` is the variant for scikit-learn, which guesses no roles and drops nothing.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import compress
from numbers import Integral
from typing import Any, NamedTuple

from pyconcept.core.text import counted
from pyconcept.errors import InputError, Place
from pyconcept.options import Columns, ReadOptions
from pyconcept.read.options import column_list, reading_options
from pyconcept.read.source import Source
from pyconcept.read.tables.arrow import ArrowColumn
from pyconcept.read.tables.columns import ColumnReader, recode
from pyconcept.read.tables.datasets import nominal_columns
from pyconcept.read.tables.grid import Grid, default_names, unused_name
from pyconcept.read.tables.raw_columns import (
    ArrayColumn,
    RawColumn,
    categorical,
    encode_array,
    exact_text,
)
from pyconcept.read.tables.roles import free_text, obvious_positive
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.cell import to_cell
from pyconcept.tables.column import Column
from pyconcept.tables.dataset import Dataset


class _InMemory(Source):
    """The source of a frame, in which a place is just a row's number."""

    def place(self, line: int, cell: str = "") -> Place:
        return Place(f"row {line}")


class FrameParts(NamedTuple):
    """A table in memory, taken apart. `names` is None if its columns have none."""

    names: Sequence[object] | None
    columns: list[ArrayColumn | ArrowColumn]
    rows: int


def frame_grid(frame: Any) -> Grid:
    """Return a table in memory as a grid. Its `header` says whether the columns had names."""
    columns: Sequence[RawColumn]
    if type(frame).__module__.startswith("pyarrow") and hasattr(frame, "column_names"):
        given = frame.column_names
        columns = list(map(ArrowColumn, frame.columns))
        rows = len(frame)
    else:
        given, columns, rows = frame_parts(frame)
    names = default_names(len(columns)) if given is None else list(map(str, given))
    if len(set(names)) < len(names):
        twice = next(name for k, name in enumerate(names) if name in names[:k])
        raise InputError(f'two columns are named "{twice}"', "Give the columns distinct names.")
    unnamed = range(len(names)) if given is None else ()
    grid = Grid(_InMemory("<data>", ""), names, given is not None, unnamed)
    if given is not None:
        grid.remember_names(names)
    grid.set_columns(columns, rows)
    return grid


def from_arrays(X: Any, y: Any, *, nominal: Columns = ()) -> Dataset:
    """Return a dataset with every row and column of X, and with the labels of y as they are.

    Column numbers in `nominal` count from 0, as they do in scikit-learn.
    """
    grid = frame_grid(X)
    rows = len(grid.lines)
    target, labels = _classes(y, rows, grid.names)
    chosen = nominal_columns(counting_from_zero(reading_options(nominal=nominal), grid), grid.names)
    reader = ColumnReader(grid)
    attributes = []
    columns = []
    for k, (name, raw) in enumerate(zip(grid.names, grid.columns, strict=True)):
        attribute, column = reader.read(name, raw, Attribute(name) if k in chosen else None)
        if k not in chosen:
            attribute = free_text(attribute, column, labels) or attribute
        attributes.append(attribute)
        columns.append(column)
    positive = obvious_positive(target.values)
    return Dataset(tuple(attributes), tuple(columns), rows, target, labels, positive)


def _classes(y: Any, rows: int, taken_names: Sequence[str]) -> tuple[Attribute, Column]:
    """Return the target and its column. No two labels are merged, and none is trimmed."""
    given, codes = encode_array(_as_array(y).ravel())
    labels = list(map(exact_text, given))
    if len(codes) != rows:
        cause = f"X has {counted(rows, 'row')}, and y has {counted(len(codes), 'label')}"
        raise InputError(cause, "Give one label for each row.")
    if "" in labels:
        row = codes.index(labels.index("")) + 1
        raise InputError(f"y has no label in row {row}", "Leave out the rows that have none.")
    name = getattr(y, "name", None)
    name = unused_name(name if isinstance(name, str) and name else "Class", taken_names)
    target = Attribute(name, values=tuple(dict.fromkeys(labels)))
    table = [target.index[label] + 1 for label in labels]
    return target, Column(target.values, recode(codes, table, len(target.values)))


def counting_from_zero(options: ReadOptions, grid: Grid) -> ReadOptions:
    """Return the options with names in place of column numbers from 0, and of Boolean masks."""
    names = grid.names

    def named(given: Any) -> Any:
        if not isinstance(given, Integral) or str(given) in names:
            return given
        if not 0 <= int(given) < len(names):
            suggestion = f"They count from 0 to {len(names) - 1}."
            raise InputError(f"there is no column {given}", suggestion)
        return names[int(given)]

    def listed(given: tuple[str | int, ...]) -> tuple[str | int, ...]:
        is_mask = bool(given) and all(isinstance(to_cell(item), bool) for item in given)
        if not is_mask:
            return tuple(map(named, given))
        if len(given) != len(names):
            cause = f"the mask has {counted(len(given), 'value')}, not {len(names)}"
            raise InputError(cause, "Give True or False for each column, or their names.")
        return tuple(compress(names, given))

    renamed = options.copy()
    renamed["target"] = named(options["target"])
    for name in ("ignore", "nominal", "keep"):
        renamed[name] = listed(column_list(options[name]))
    return renamed


def frame_parts(frame: Any) -> FrameParts:
    """Take a table in memory apart, into one array for each column."""
    if isinstance(frame, Mapping) and all(isinstance(v, Mapping) for v in frame.values()):
        frame = _without_row_labels(frame)
    if fields := getattr(getattr(frame, "dtype", None), "names", None):  # a structured array
        frame = {name: frame[name] for name in fields}
    if isinstance(frame, list | tuple) and frame and isinstance(frame[0], Mapping):
        if not all(isinstance(row, Mapping) for row in frame):
            raise InputError("only some of the rows are dicts", "Give them all alike.")
        keys = dict.fromkeys(key for row in frame for key in row)
        arrays = [_as_array([row.get(key) for row in frame]) for key in keys]
        return FrameParts(list(keys), list(map(ArrayColumn, arrays)), len(frame))
    if isinstance(frame, Mapping):
        arrays = list(map(_as_array, frame.values()))
        if len({cells.shape for cells in arrays}) > 1 or any(cells.ndim != 1 for cells in arrays):
            raise InputError("the columns are not lists of one length", "Give each row a cell.")
        rows = len(arrays[0]) if arrays else 0
        return FrameParts(list(frame), list(map(ArrayColumn, arrays)), rows)
    if hasattr(frame, "columns"):
        return _data_frame_parts(frame)
    table = _as_array(frame.toarray() if hasattr(frame, "toarray") else frame)
    if table.ndim != 2 and table.shape != (0,):
        suggestion = "Give a data frame, a 2-D array, or a list of rows of one length."
        raise InputError(f"this {type(frame).__name__} is not a table", suggestion)
    return FrameParts(None, list(map(ArrayColumn, table.T)), len(table))


def _data_frame_parts(native: Any) -> FrameParts:
    """Take a data frame apart through narwhals, which gives each library the same interface."""
    import narwhals.stable.v2 as nw

    try:
        frame = nw.from_native(native, eager_only=True)
    except (TypeError, ValueError) as error:
        suggestion = "Give a pandas, polars or Arrow frame, not a lazy one, with distinct names."
        raise InputError(f"the frame can't be read: {error}", suggestion) from None
    columns = []
    for series in frame.iter_columns():
        dtype = series.dtype
        is_plain = dtype.is_integer() or dtype.is_boolean()
        column: ArrayColumn | ArrowColumn
        if dtype == nw.String and getattr(series.to_native().dtype, "storage", "") == "pyarrow":
            # pandas keeps these strings in Arrow, which encodes them much faster than a dict.
            column = ArrowColumn(series.to_arrow())
        elif isinstance(dtype, nw.String | nw.Object):
            column = ArrayColumn(_as_array(series.to_native()))
        elif dtype.is_float() or (is_plain and not series.null_count()):
            column = ArrayColumn(series.to_numpy())
        else:
            column = ArrayColumn(_as_array(series.to_list()))
        if isinstance(dtype, nw.Enum):  # pandas' ordered categoricals are these too
            column.suggested = categorical(dtype.categories)
        elif isinstance(dtype, nw.Categorical):
            column.suggested = categorical(())
        columns.append(column)
    is_numbered = bool(columns) and frame.columns == list(range(len(columns)))
    return FrameParts(None if is_numbered else frame.columns, columns, len(frame))


def _without_row_labels(frame: Mapping[Any, Mapping[Any, object]]) -> object:
    """Return the columns of pandas' `to_dict()`, or the rows of its `to_dict("index")`."""
    inner = dict.fromkeys(key for cells in frame.values() for key in cells)
    if all(isinstance(key, str) for key in inner) and not any(isinstance(k, str) for k in frame):
        return list(frame.values())
    return {name: [cells.get(row) for row in inner] for name, cells in frame.items()}


def unmasked(cells: Any) -> Any:
    """Return a masked array with its masked cells missing, and anything else as it is."""
    import numpy as np

    if not isinstance(cells, np.ma.MaskedArray):
        return cells
    if cells.dtype.kind == "f":
        return cells.filled(np.nan)
    return np.where(cells.mask, np.array(None), cells.data) if cells.mask.any() else cells.data


def _as_array(cells: Any) -> Any:
    """Return an array that keeps each cell's own type. It has no dimensions if there is none."""
    import numpy as np

    if hasattr(cells, "__array__"):
        return np.asarray(unmasked(cells))
    try:
        return np.array(cells if isinstance(cells, Sequence) else list(cells), dtype=object)
    except (TypeError, ValueError):
        return np.array(None)
