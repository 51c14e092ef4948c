"""Data frames and arrays: pandas, polars, Arrow, NumPy and lists."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from numbers import Integral, Real
from typing import Any

from pyconcept.errors import InputError
from pyconcept.model.attribute import Attribute, Kind
from pyconcept.model.column import Column
from pyconcept.model.dataset import Dataset
from pyconcept.model.text import counted, plain
from pyconcept.reading.options import Columns, Options
from pyconcept.reading.tables.cells import Spelled, default_names, on_lines, spell, unused_name
from pyconcept.reading.tables.columns import (
    FEWEST_NUMBERS,
    ColumnReader,
    Typed,
    number_column,
    recode,
    spelled_numbers,
)
from pyconcept.reading.tables.datasets import nominal_columns
from pyconcept.reading.tables.roles import obvious_positive

_MISSING = ""


def from_arrays(X: Any, y: Any, *, nominal: Columns = ()) -> Dataset:
    """A dataset with every column and row of X, and the labels of y to the letter.

    Column numbers count from 0, as in scikit-learn.
    """
    raw = FrameColumns(X)
    labels = _spelled(_array(y).ravel())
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
    codes = nominal_columns(raw.from_zero(Options.of(nominal=nominal)), raw.names)
    typed = [raw.read(k, Attribute(n) if k in codes else None) for k, n in enumerate(raw.names)]
    return Dataset(
        tuple(attribute for attribute, _ in typed),
        tuple(column for _, column in typed),
        raw.size,
        target,
        Column(target.values, recode(labels.codes, table, len(target.values))),
        obvious_positive(target.values),
    )


class FrameColumns:
    """The columns of a frame or an array, each a NumPy array."""

    def __init__(self, frame: Any, strict: bool = True) -> None:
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
        self.reader = ColumnReader(strict=strict)

    def from_zero(self, options: Options) -> Options:
        """The options, with their column numbers taken to count from 0."""

        def named(given: Any) -> Any:
            if not isinstance(given, Integral) or str(given) in self.names:
                return given
            if not 0 <= int(given) < len(self.names):
                mend = f"They count from 0 to {len(self.names) - 1}."
                raise InputError(f"there is no column {given}", mend)
            return self.names[int(given)]

        return options._replace(
            target=named(options.target),
            ignore=tuple(map(named, options.ignore)),
            nominal=tuple(map(named, options.nominal)),
            keep=tuple(map(named, options.keep)),
        )

    def _split(self, frame: Any) -> tuple[Sequence[Any] | None, list[Any], int]:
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
            spelled = _spelled(cells)
            samples = cells[_firsts(spelled)].tolist()
            if attribute is None and not all(map(_is_scalar, samples)):
                attribute = Attribute(name)
            if attribute and any(isinstance(cell, bool) for cell in samples):
                spelled = _as_known(spelled, attribute)
            return self.reader.read_spelled(name, spelled, attribute)
        column = number_column(numbers)
        if column.values and float("inf") in (-float(column.values[0]), column.values[-1]):
            mend = "Replace it with a large number, or with NaN for a missing value."
            raise InputError(f"{name} holds infinity (inf), which no threshold can pass", mend)
        if attribute.numeric if attribute else len(column.values) >= FEWEST_NUMBERS:
            return attribute or Attribute(name, "number"), column
        spelled = spelled_numbers(column)
        if attribute:
            spelled = _as_known(spelled, attribute)
        return self.reader.read_spelled(name, spelled, attribute or Attribute(name))

    def cells(self, position: int) -> Iterable[str]:
        return map(_text, self.columns[position])

    def keep(self, rows: bytes) -> str:
        mask = _array(list(rows)).astype(bool)
        self.columns = [column[mask] for column in self.columns]
        return on_lines(list(compress(range(1, len(rows) + 1), ~mask)), "row")


def _as_known(spelled: Spelled, attribute: Attribute) -> Spelled:
    return Spelled(list(map(attribute.spell_typed, spelled.spellings)), spelled.codes)


def _array(cells: Any) -> Any:
    """An array that keeps each cell's own type."""
    import numpy as np

    if hasattr(cells, "__array__"):
        return np.asarray(cells)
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
    if not kinds or bool in kinds or not all(issubclass(kind, Real) for kind in kinds):
        return None
    try:
        numbers = cells.astype(float)
    except OverflowError:
        return None
    return None if (np.isfinite(numbers) & (abs(numbers) >= 2**53)).any() else numbers


def _spelled(cells: Any) -> Spelled:
    listed = list(cells) if cells.dtype.kind in "Mm" else cells.tolist()  # times keep their form
    try:
        distinct, codes = spell(listed)
    except TypeError:  # a cell that can't be hashed
        distinct, codes = spell(map(_text, listed))
    return Spelled(list(map(_text, distinct)), codes)


def _firsts(spelled: Spelled) -> Any:
    """A row for each spelling."""
    import numpy as np

    rows = np.empty(len(spelled.spellings), np.intp)
    rows[np.asarray(spelled.codes)] = np.arange(len(spelled.codes))
    return rows


def _is_scalar(cell: object) -> bool:
    return not isinstance(cell, Mapping | list | set | tuple)


def _distinct(cells: Iterable[object]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_text, cells)))


def _text(cell: Any) -> str:
    if isinstance(cell, str | bytes):
        return str(cell) if isinstance(cell, str) else cell.decode(errors="backslashreplace")
    missing = cell is None or str(cell) in ("nan", "NaT", "<NA>")
    return _MISSING if missing else plain(cell)
