"""Parquet files, through pyarrow."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import Any

from pyconcept.errors import InputError, Place
from pyconcept.read.source import MOST_BYTES, Source
from pyconcept.read.tables.cells import Grid, Line, meaning, typed
from pyconcept.read.tables.layout import named_grid
from pyconcept.tables.attribute import Attribute

_BATCH = 2**12  # rows


def read_parquet(source: Source) -> Grid:
    place = Place(source.name)
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        mend = "Install it (pip install pyarrow), or save the table as CSV."
        raise InputError("reading Parquet files needs pyarrow", mend, place) from None
    try:
        with source.binary() as stream:
            file = pyarrow.parquet.ParquetFile(stream)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            _check_size(sum(group.total_byte_size for group in groups), source)
            _check_size(file.metadata.num_rows * len(file.schema_arrow), source)
            grid = named_grid(file.schema_arrow.names, header=True, source=source)
            grid.unused = [name for name in grid.names if name.startswith("__index_level_")]
            grid.add(_rows(file, grid), source)
    except (pyarrow.ArrowException, OSError, OverflowError, ValueError) as error:
        mend = "Save it again, as Parquet or CSV."
        raise InputError(f"the Parquet file can't be read: {error}", mend, place) from None
    return grid


def _check_size(size: int, source: Source) -> None:
    if size > MOST_BYTES:
        cause = "the file unpacks to more than 1 GiB"
        raise InputError(cause, "Take a sample of the rows.", Place(source.name))


def _rows(file: Any, grid: Grid) -> Iterator[Line]:
    numbers, size = count(1), 0
    for batch in file.iter_batches(_BATCH, use_threads=False):
        size += batch.nbytes
        _check_size(size, grid.source)
        for name, column in zip(grid.names, batch.columns, strict=True):
            if hasattr(column, "dictionary"):  # a categorical, read as a frame's is
                order = tuple(filter(None, map(meaning, _cells(column.dictionary))))
                ordered = Attribute(name, "order", order, declared=True)
                grid.declared[name] = ordered if column.type.ordered and order else Attribute(name)
        for cells in zip(*map(_cells, batch.columns), strict=True):
            yield next(numbers), list(cells)


def _cells(column: Any) -> list[str]:
    # NumPy's own floats keep their width, so that a 32-bit 0.1 is 0.1.
    narrow = str(column.type) in ("float", "halffloat")
    return list(map(typed, column.to_numpy(zero_copy_only=False) if narrow else column.to_pylist()))
