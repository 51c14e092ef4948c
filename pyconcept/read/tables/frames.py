"""Data frames and arrays: pandas, polars, Arrow, NumPy and lists."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from numbers import Integral
from typing import Any

from pyconcept.core.text import counted, plain
from pyconcept.errors import InputError
from pyconcept.options import Columns, ReadOptions
from pyconcept.read.options import (
    column_list,
    reading_options,
)
from pyconcept.read.tables.bulk import number_column
from pyconcept.read.tables.cells import Spelled, default_names, on_lines, spell, unused_name
from pyconcept.read.tables.columns import (
    FEWEST_NUMBERS,
    ColumnReader,
    Typed,
    recode,
    spelled_values,
)
from pyconcept.read.tables.datasets import nominal_columns
from pyconcept.read.tables.roles import free_text, obvious_positive
from pyconcept.tables.attribute import Attribute, Kind
from pyconcept.tables.cell import Cell, to_cell
from pyconcept.tables.column import Column
from pyconcept.tables.dataset import Dataset

_MISSING = ""
_NESTED = {dict, list, set, tuple}


def from_arrays(X: Any, y: Any, *, nominal: Columns = ()) -> Dataset:
    """A dataset with every column and row of X, and the labels of y to the letter.

    Column numbers count from 0, as in scikit-learn.
    """
    raw = FrameColumns(X)
    given, rows = _distinct_cells(_array(y).ravel())
    labels = Spelled(list(map(_text, given)), rows)
    if len(labels.codes) != raw.size:
        cause = f"X has {counted(raw.size, 'row')}, and y has {counted(len(labels.codes), 'label')}"
        raise InputError(cause, "Give one label for each row.")
    if _MISSING in labels.spellings:
        row = labels.codes.index(labels.spellings.index(_MISSING)) + 1
        raise InputError(f"y has no label in row {row}", "Leave out the rows that have none.")
    name = getattr(y, "name", None)
    name = unused_name(name if isinstance(name, str) and name else "Class", raw.names)
    target = Attribute(name, values=tuple(dict.fromkeys(labels.spellings)))
    table = [target.index[label] + 1 for label in labels.spellings]
    codes = nominal_columns(raw.from_zero(reading_options(nominal=nominal)), raw.names)
    typed = [raw.read(k, Attribute(n) if k in codes else None) for k, n in enumerate(raw.names)]
    classes = Column(target.values, recode(labels.codes, table, len(target.values)))
    for k in set(range(len(typed))) - codes:
        typed[k] = (free_text(*typed[k], classes) or typed[k][0], typed[k][1])
    return Dataset(
        tuple(attribute for attribute, _ in typed),
        tuple(column for _, column in typed),
        raw.size,
        target,
        classes,
        obvious_positive(target.values),
    )


class FrameColumns:
    """The columns of a frame or an array, each a NumPy array."""

    def __init__(self, frame: Any, strict: bool = True, dates: str | None = None) -> None:
        self.guesses: list[str] = []
        self.notes: list[str] = []
        self._categories: dict[int, tuple[str, ...]] = {}  # listed only if they are ordered
        names, self.columns, self.size = self._split(frame)
        self.named = names is not None
        self.names = default_names(len(self.columns)) if names is None else list(map(str, names))
        self.unnamed = set() if self.named else set(range(len(self.names)))
        if len(set(self.names)) < len(self.names):
            twice = (name for k, name in enumerate(self.names) if name in self.names[:k])
            raise InputError(f'two columns are named "{next(twice)}"', "Give each its own name.")
        self.reader = ColumnReader(strict=strict, dates=dates)

    def from_zero(self, options: ReadOptions) -> ReadOptions:
        """The options, with their column numbers taken to count from 0."""

        def listed(given: tuple[str | int, ...]) -> tuple[str | int, ...]:
            if not given or not all(isinstance(to_cell(item), bool) for item in given):
                return tuple(map(named, given))
            if len(given) != len(self.names):
                cause = f"the mask has {counted(len(given), 'value')}, not {len(self.names)}"
                raise InputError(cause, "Give True or False for each column, or their names.")
            return tuple(compress(self.names, given))

        def named(given: Any) -> Any:
            if not isinstance(given, Integral) or str(given) in self.names:
                return given
            if not 0 <= int(given) < len(self.names):
                mend = f"They count from 0 to {len(self.names) - 1}."
                raise InputError(f"there is no column {given}", mend)
            return self.names[int(given)]

        renamed = options.copy()
        renamed["target"] = named(options["target"])
        for name in ("ignore", "nominal", "keep"):
            renamed[name] = listed(column_list(options[name]))
        return renamed

    def _split(self, frame: Any) -> tuple[Sequence[Any] | None, list[Any], int]:
        if isinstance(frame, Mapping) and all(isinstance(v, Mapping) for v in frame.values()):
            frame = _unnested(frame)
        if fields := getattr(getattr(frame, "dtype", None), "names", None):
            frame = {name: frame[name] for name in fields}
        if isinstance(frame, list | tuple) and frame and isinstance(frame[0], Mapping):
            if not all(isinstance(row, Mapping) for row in frame):
                raise InputError("only some of the rows are dicts", "Give them all alike.")
            keys = dict.fromkeys(key for row in frame for key in row)
            return list(keys), [_array([row.get(k) for row in frame]) for k in keys], len(frame)
        if isinstance(frame, Mapping):
            columns = list(map(_array, frame.values()))
            if len({column.shape for column in columns}) > 1 or any(c.ndim != 1 for c in columns):
                raise InputError("the columns are not lists of one length", "Give each row a cell.")
            return list(frame), columns, len(columns[0]) if columns else 0
        if hasattr(frame, "columns"):
            return self._split_frame(frame)
        table = _array(frame.toarray() if hasattr(frame, "toarray") else frame)
        if table.ndim != 2 and table.shape != (0,):
            mend = "Give a data frame, a 2-D array, or a list of rows of one length."
            raise InputError(f"this {type(frame).__name__} is not a table", mend)
        return None, list(table.T), len(table)

    def _split_frame(self, native: Any) -> tuple[Sequence[Any] | None, list[Any], int]:
        import narwhals.stable.v2 as nw

        try:
            frame = nw.from_native(native, eager_only=True)
        except (TypeError, ValueError) as error:
            mend = "Give a pandas, polars or Arrow frame, not a lazy one, with distinct names."
            raise InputError(f"the frame can't be read: {error}", mend) from None
        columns = []
        for k, series in enumerate(frame.iter_columns()):
            dtype = series.dtype
            if isinstance(dtype, nw.Enum):  # pandas' ordered categoricals are these too
                self._categories[k] = _distinct(dtype.categories)
            elif isinstance(dtype, nw.Categorical):
                ordered = frame.implementation.is_pyarrow() and nw.is_ordered_categorical(series)
                self._categories[k] = _distinct(series.cat.get_categories() if ordered else ())
            if isinstance(dtype, nw.String | nw.Object):
                columns.append(_array(series.to_native()))
            elif dtype.is_float() or (dtype.is_integer() and not series.null_count()):
                columns.append(series.to_numpy())
            else:
                columns.append(_array(series.to_list()))
        numbered = frame.columns == list(range(len(columns)))
        return None if numbered and columns else frame.columns, columns, len(frame)

    def read(self, position: int, attribute: Attribute | None) -> Typed:
        name, cells = self.names[position], self.columns[position]
        if attribute is None and (order := self._categories.get(position)) is not None:
            kind: Kind = "order" if len(order) > 1 else "nominal"
            attribute = Attribute(name, kind, order, declared=bool(order))
        numbers = _numbers(cells)
        if numbers is None:
            given, codes = _distinct_cells(cells)
            if attribute is None and cells.dtype == object and _NESTED & set(map(type, cells)):
                attribute = Attribute(name)
            spelled = Spelled(list(map(to_cell, given)), codes)
            _refuse_infinity(name, spelled.spellings)
            return self.reader.read_spelled(name, spelled, attribute)
        column = number_column(numbers)
        _refuse_infinity(name, column.extremes)
        if (
            attribute.kind in ("number", "range")
            if attribute
            else len(column.values) >= FEWEST_NUMBERS
        ):
            return attribute or Attribute(name, "number"), column
        return self.reader.read_spelled(name, spelled_values(column), attribute or Attribute(name))

    def cells(self, position: int) -> Iterable[str]:
        return map(_text, self.columns[position])

    def keep(self, rows: bytes) -> str:
        mask = _array(list(rows)).astype(bool)
        self.columns = [column[mask] for column in self.columns]
        return on_lines(list(compress(range(1, len(rows) + 1), ~mask)), "row")


def _unnested(frame: Mapping[Any, Mapping[Any, object]]) -> object:
    """The columns of `to_dict()`, or the rows of `to_dict("index")`, without the row labels."""
    inner = dict.fromkeys(key for cells in frame.values() for key in cells)
    if all(isinstance(key, str) for key in inner) and not any(isinstance(k, str) for k in frame):
        return list(frame.values())
    return {name: [cells.get(row) for row in inner] for name, cells in frame.items()}


def _refuse_infinity(name: str, cells: Sequence[Cell]) -> None:
    if math.inf in cells or -math.inf in cells:
        mend = "Replace it with a large number, or with NaN for a missing value."
        raise InputError(f"{name} holds infinity (inf), which no threshold can pass", mend)


def unmasked(cells: Any) -> Any:
    """A masked array with its masked cells missing; anything else as it is."""
    import numpy as np

    if not isinstance(cells, np.ma.MaskedArray):
        return cells
    if cells.dtype.kind == "f":
        return cells.filled(np.nan)
    return np.where(cells.mask, np.array(None), cells.data) if cells.mask.any() else cells.data


def _array(cells: Any) -> Any:
    """An array that keeps each cell's own type."""
    import numpy as np

    if hasattr(cells, "__array__"):
        return np.asarray(unmasked(cells))
    try:
        return np.array(cells if isinstance(cells, Sequence) else list(cells), dtype=object)
    except (TypeError, ValueError):
        return np.array(None)


def _numbers(cells: Any) -> Any:
    """The cells as an array of numbers, or None unless they are all numbers or missing."""
    import numpy as np

    if cells.dtype.kind == "f" and cells.dtype.itemsize < 8:
        # By way of text, so that a 32-bit 0.1 is 0.1 and not 0.10000000149.
        distinct, positions = np.unique(cells, return_inverse=True)
        return distinct.astype(str).astype(float)[positions]
    if cells.dtype.kind in "iuf":
        return cells.astype(float, copy=False) if cells.dtype.kind == "f" else cells
    if cells.dtype.kind != "O" or not len(cells) or isinstance(cells[0], str):
        return None
    kinds = set(map(type, cells)) - {type(None)}
    if not kinds or bool in kinds or not all(issubclass(kind, Integral | float) for kind in kinds):
        return None
    try:
        numbers = cells.astype(float)
    except OverflowError:
        return None
    return None if (np.isfinite(numbers) & (abs(numbers) >= 2**53)).any() else numbers


def _distinct_cells(cells: Any) -> Spelled[object]:
    as_they_are = cells.dtype.kind in "Mm" or cells.dtype == "float32"  # tolist would alter them
    listed = list(cells) if as_they_are else cells.tolist()
    try:
        return spell(listed)
    except TypeError:  # a cell that can't be hashed
        return spell(map(to_cell, listed))


def _distinct(cells: Iterable[object]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_text, cells)))


def _text(given: object) -> str:
    """A label or a category, to the letter."""
    cell = str(given) if isinstance(given, str) else to_cell(given)
    return _MISSING if cell is None else plain(cell)
