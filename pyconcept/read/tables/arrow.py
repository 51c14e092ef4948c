"""Parquet files and Arrow tables, through pyarrow.

Each Arrow column becomes a `RawColumn`. Arrow does the dictionary encoding itself, so only distinct
values ever become Python objects, and a column that is not needed is never converted. Numbers are
handed to NumPy through their buffers, because pyarrow's own conversion imports pandas.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pyconcept.core.storage import Trait
from pyconcept.errors import InputError, Place
from pyconcept.read.source import MOST_BYTES, Source
from pyconcept.read.tables.bulk import BulkNumbers
from pyconcept.read.tables.cells import typed
from pyconcept.read.tables.grid import Grid
from pyconcept.read.tables.raw_columns import (
    ArrayColumn,
    Encoded,
    RawColumn,
    categorical,
    encode,
    encoded_from_array,
)
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.cell import to_cell

_BATCH_ROWS = 2**12  # rows that are unpacked at once where their size is not known in advance
_FLOAT_DIGITS = 15  # decimal digits that a 64-bit float always holds exactly


def read_parquet(source: Source) -> Grid:
    """Return the table in a Parquet file."""
    place = Place(source.name)
    try:
        import pyarrow.parquet
    except ImportError:
        suggestion = "Install it (pip install pyarrow), or save the table as CSV."
        raise InputError("reading Parquet files needs pyarrow", suggestion, place) from None
    with _arrow_errors("the Parquet file", place), source.binary() as stream:
        file = pyarrow.parquet.ParquetFile(stream)
        schema, rows = file.schema_arrow, file.metadata.num_rows
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        _check_size(sum(group.total_byte_size for group in groups), place)
        _check_size(rows * sum(map(_bytes_in_memory, schema.types)), place)
        _check_nested_size(file, place)
        # A text that is stored once for many rows is then also unpacked only once.
        texts = [field.name for field in schema if _is_text(field.type)]
        file = pyarrow.parquet.ParquetFile(stream, metadata=file.metadata, read_dictionary=texts)
        table = file.read(use_threads=False)
        columns = [ArrowColumn(*pair) for pair in zip(table.columns, schema.types, strict=True)]
    grid = Grid(source, schema.names, header=True)
    grid.name_columns(schema.names, are_exact=True)
    grid.set_columns(columns, rows)
    grid.unused = [name for name in grid.names if name.startswith("__index_level_")]  # from pandas
    return grid


def _check_size(size: int, place: Place) -> None:
    if size > MOST_BYTES:
        raise InputError("the file unpacks to more than 1 GiB", "Take a sample of the rows.", place)


def _bytes_in_memory(arrow_type: Any) -> int:
    """Return the bytes that one row of a type takes. A text takes those of its code."""
    try:
        return max(1, int(arrow_type.bit_width) // 8)
    except ValueError:  # the type has no fixed width
        return 4


def _check_nested_size(file: Any, place: Place) -> None:
    """Unpack any columns of lists a batch at a time, since only that shows how large they are."""
    nested = [field.name for field in file.schema_arrow if field.type.num_fields]
    if not nested:
        return
    size = 0
    for batch in file.iter_batches(_BATCH_ROWS, columns=nested):
        size += batch.nbytes
        _check_size(size, place)


@contextmanager
def _arrow_errors(subject: str, place: Place | None = None) -> Iterator[None]:
    import pyarrow

    try:
        yield
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, OverflowError, ValueError) as error:
        suggestion = "Save it again, as Parquet or CSV."
        raise InputError(f"{subject} can't be read: {error}", suggestion, place) from None


class ArrowColumn(RawColumn):
    """An Arrow array, chunked or not.

    `declared_type` is the column's type in its file, if it was read under another one.
    """

    def __init__(self, cells: Any, declared_type: Any = None) -> None:
        import pyarrow as pa

        self._cells = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
        self._as_numbers: ArrayColumn | None = None
        declared_type = declared_type or cells.type
        if pa.types.is_dictionary(declared_type):
            is_ordered = declared_type.ordered and len(cells)
            order = self._cells.combine_chunks().dictionary if is_ordered else None
            self.suggested = categorical(() if order is None else _python_values(order))
        elif declared_type.num_fields:
            self.suggested = Attribute("")
            self.storage = self.storage.having(Trait.NESTED)

    @property
    def array(self) -> Any:
        """The cells as a NumPy array, which is how an `ArrayColumn` holds them."""
        return self._cells.to_numpy()

    def numbers(self, decimal: str | None) -> BulkNumbers | None:
        numbers = self._number_array()
        return numbers.numbers(decimal) if numbers else None

    def encoded(self) -> Encoded[Any]:
        import pyarrow as pa

        if numbers := self._number_array():
            return numbers.encoded()
        with _arrow_errors("a column"):
            cells = self._cells
            if cells.type.num_fields or pa.types.is_null(cells.type) or not len(cells):
                return encode(map(to_cell, _python_values(cells)))
            try:
                array = _dictionary_array(cells)
            except pa.ArrowNotImplementedError:  # Arrow can't encode every type
                return encode(map(to_cell, _python_values(cells)))
            dictionary = [*_python_values(array.dictionary), None]
            positions = _to_numpy(array.indices.cast(pa.int64()), len(dictionary) - 1)
            return encoded_from_array(dictionary, positions)

    def __iter__(self) -> Iterator[str]:
        if numbers := self._number_array():
            yield from numbers
            return
        start, size = 0, 1
        while start < len(self._cells):  # most callers stop after a few rows, so slices start small
            with _arrow_errors("a column"):
                yield from map(typed, _python_values(self._cells.slice(start, size)))
            start, size = start + size, 2 * size

    def keep(self, rows: bytes) -> None:
        import pyarrow as pa

        flags = pa.Array.from_buffers(pa.uint8(), len(rows), [None, pa.py_buffer(rows)])
        self._cells = self._cells.filter(flags.cast(pa.bool_()))
        self._as_numbers = None

    def _number_array(self) -> ArrayColumn | None:
        """Return the column as a NumPy array, if it holds numbers that fit one exactly."""
        import numpy as np
        import pyarrow as pa

        cells, types = self._cells, pa.types
        if self._as_numbers or not len(cells):
            return self._as_numbers
        if types.is_decimal(cells.type) and cells.type.precision <= _FLOAT_DIGITS:
            cells = cells.cast(pa.string()).cast(pa.float64())  # a direct cast can be a bit off
        elif types.is_integer(cells.type) and cells.null_count:
            try:
                cells = cells.cast(pa.float64())
            except pa.ArrowInvalid:  # a float would round some of them
                return None
        if types.is_floating(cells.type) or types.is_integer(cells.type):
            self._as_numbers = ArrayColumn(_to_numpy(cells.combine_chunks(), np.nan))
        return self._as_numbers


def _is_text(arrow_type: Any) -> bool:
    return str(arrow_type).removeprefix("large_").removesuffix("_view") in ("string", "binary")


def _dictionary_array(cells: Any) -> Any:
    """Return a chunked array as one array in Arrow's dictionary encoding."""
    import pyarrow as pa

    encoded = cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode()
    return encoded.combine_chunks()


def _to_numpy(array: Any, missing: float) -> Any:
    """Return an Arrow array of numbers as a NumPy array, with `missing` for each null."""
    import numpy as np
    import pyarrow as pa

    is_float = pa.types.is_floating(array.type)
    is_signed = pa.types.is_signed_integer(array.type)
    kind = "f" if is_float else "i" if is_signed else "u"
    validity, data = array.buffers()
    rows = slice(array.offset, array.offset + len(array))
    numbers = np.frombuffer(data, f"{kind}{array.type.bit_width // 8}", rows.stop)[rows]
    if not array.null_count:
        return numbers
    is_known = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[rows]
    return np.where(is_known, numbers, numbers.dtype.type(missing))


def _python_values(array: Any) -> Sequence[Any]:
    """Return an array's values as Python objects, whether or not pandas is installed."""
    import pyarrow as pa

    kind = array.type
    if pa.types.is_dictionary(kind):
        return _python_values(array.cast(kind.value_type))
    if getattr(kind, "unit", None) != "ns":
        return list(array.to_pylist())
    if pa.types.is_timestamp(kind):
        import pyarrow.compute as pc

        # A cast would round a time before 1970 up, and so perhaps into the next day.
        floored = pc.floor_temporal(array.cast(pa.timestamp("ns")), unit="microsecond")
        return list(floored.cast(pa.timestamp("us", kind.tz)).to_pylist())
    try:
        return list(array.to_pylist())
    except ValueError:  # only pandas has a type for such a time or duration
        coarser = pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")
        return list(array.cast(coarser, safe=False).to_pylist())
