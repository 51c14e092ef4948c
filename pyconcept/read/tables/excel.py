"""Excel workbooks, through openpyxl."""

from __future__ import annotations

import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import Any

from pyconcept.errors import ConceptError, InputError, Place, listing
from pyconcept.options import ReadOptions
from pyconcept.read.source import MOST_BYTES, Source
from pyconcept.read.tables.cells import Grid, Line, faulty, typed
from pyconcept.read.tables.layout import lay_out
from pyconcept.tables.names import Names

_LITERALS = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].')  # the parts of a number format that only show


def read_excel(source: Source, options: ReadOptions, known: Sequence[str]) -> Grid:
    place = Place(source.name)
    try:
        import openpyxl
    except ImportError:
        mend = "Install it (pip install openpyxl), or save the sheet as CSV."
        raise InputError("reading .xlsx files needs openpyxl", mend, place) from None
    try:
        with source.binary() as file, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MOST_BYTES:
                mend = "Save the sheet as CSV."
                raise InputError("the workbook unpacks to more than 1 GiB", mend, place)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if next(_rows(sheet, 0), None)]
            sheet = _choose(book.worksheets, sheets, options["sheet"])
            formulas = cache(partial(_formulas, source, sheet.title))
            rows = list(_rows(sheet, options["skip"] or 0, formulas))
            grid = lay_out(_padded(rows), source, options, known)
    except ConceptError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        mend = "Save it again, as .xlsx without a password or as CSV."
        raise InputError(f"the workbook can't be read: {error}", mend, place) from None
    if options["sheet"] is None and len(sheets) > 1:
        names = listing(other.title for other in sheets)
        grid.guesses.insert(0, f"sheet {sheet.title} (--sheet; there are {names})")
    return grid


def _choose(sheets: list[Any], filled: list[Any], wanted: str | int | None) -> Any:
    if wanted is None:
        return max(filled or sheets, key=lambda s: (s.sheet_state == "visible", _holds_table(s)))
    return sheets[Names((sheet.title for sheet in sheets), "sheet").pick(wanted)]


def _holds_table(sheet: Any) -> bool:
    """Whether it has a few rows of several cells, as a cover sheet has not."""
    widths = [sum(map(bool, cells)) for _, cells in islice(_rows(sheet, 0), 50)]
    return sum(width > 1 for width in widths) > 2


def _formulas(source: Source, title: str) -> set[str]:
    """The cells of a sheet that hold formulas. openpyxl gives these or their values, not both."""
    import openpyxl

    with source.binary() as file:
        sheet = openpyxl.load_workbook(file, read_only=True)[title]
        sheet.reset_dimensions()
        return {c.coordinate for row in sheet.iter_rows() for c in row if c.data_type == "f"}


def _rows(sheet: Any, skip: int, formulas: Callable[[], set[str]] = set) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs write wrong ones
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_cell(cell, formulas) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells and number > skip:
            yield number, cells


def _padded(rows: list[Line]) -> Iterator[Line]:
    width = max((len(cells) for _, cells in rows), default=0)
    padded = {number: cells + [""] * (width - len(cells)) for number, cells in rows}
    empty, numbers = [""] * width, range(min(padded, default=1), max(padded, default=0) + 1)
    return ((number, padded.get(number, empty)) for number in numbers)


def _cell(cell: Any, formulas: Callable[[], set[str]]) -> str:
    value = cell.value
    if value is None:
        # A formula that came to an empty text has the type of text.
        if cell.data_type == "n" and hasattr(cell, "row") and cell.coordinate in formulas():
            return faulty(f"cell {cell.coordinate} holds a formula that was never calculated")
        return ""
    if cell.data_type == "e":
        return "" if value == "#N/A" else faulty(f"cell {cell.coordinate} holds the error {value}")
    if isinstance(value, str | bool):
        return value.replace("\0", "") if isinstance(value, str) else str(value).upper()
    shown = _LITERALS.sub("", cell.number_format) if isinstance(value, int | float) else ""
    if "%" in shown:
        return typed(float(f"{value * 100:.15g}"), "%")
    if isinstance(value, int) and re.fullmatch("00+", shown):  # as for a postal code
        return str(value).zfill(len(shown))
    return typed(value)
