"""Excel workbooks, through openpyxl.

One sheet is chosen, and its cells are passed to `layout.py` as marked text (see `cells.py`), so
that titles and headers are found as they are in a CSV file while numbers keep their type.
"""

from __future__ import annotations

import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import Any

from pyconcept.errors import ConceptError, InputError, Place, listing, option
from pyconcept.options import ReadOptions
from pyconcept.read.options import mentioned_columns
from pyconcept.read.source import MOST_BYTES, Source
from pyconcept.read.tables.cells import faulty, typed
from pyconcept.read.tables.grid import Grid, Line
from pyconcept.read.tables.layout import lay_out
from pyconcept.tables.names import Names

_HEAD_ROWS = 50  # rows of each sheet that show whether it holds the table
_FEWEST_ROWS = 3  # rows of several cells that make a table, which a cover sheet does not have

# The parts of a number format that are only shown: quoted text, colours and escaped characters.
_DECORATION = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].')


def read_excel(source: Source, options: ReadOptions, known: Sequence[str]) -> Grid:
    """Return the table in a workbook. `known` are names that its columns are expected to have."""
    place = Place(source.name)
    try:
        import openpyxl
    except ImportError:
        suggestion = "Install it (pip install openpyxl), or save the sheet as CSV."
        raise InputError("reading .xlsx files needs openpyxl", suggestion, place) from None
    try:
        with source.binary() as file, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MOST_BYTES:
                suggestion = "Save the sheet as CSV."
                raise InputError("the workbook unpacks to more than 1 GiB", suggestion, place)
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            filled = [sheet for sheet in sheets if next(_rows(sheet, 0), None)]
            if options["sheet"] is None:
                sheet = max(
                    filled or sheets, key=partial(_likelihood_of_table, source, options, known)
                )
            else:
                sheet = sheets[Names((one.title for one in sheets), "sheet").pick(options["sheet"])]
            formulas = cache(partial(_formulas, source, sheet.title))
            rows = list(_rows(sheet, options["skip"] or 0, formulas))
            grid = lay_out(_rectangle(rows), source, options, known)
    except ConceptError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        suggestion = "Save it again, as .xlsx without a password or as CSV."
        raise InputError(f"the workbook can't be read: {error}", suggestion, place) from None
    if options["sheet"] is None and len(filled) > 1:
        titles = listing(other.title for other in filled)
        grid.guesses.insert(0, f"sheet {sheet.title} ({option('sheet')}; there are {titles})")
    return grid


def _likelihood_of_table(
    source: Source, options: ReadOptions, known: Sequence[str], sheet: Any
) -> tuple[bool, int, bool]:
    """Return a key that is greatest for the sheet that most likely holds the table.

    A visible sheet comes first, then one whose header has more of the expected names, and then one
    that has a few rows of several cells.
    """
    head = list(islice(_rows(sheet, options["skip"] or 0), _HEAD_ROWS))
    holds_table = sum(sum(map(bool, cells)) > 1 for _, cells in head) >= _FEWEST_ROWS
    expected = {name.strip().casefold() for name in (*known, *mentioned_columns(options))}
    try:
        names = lay_out(_rectangle(head), source, options, known).names if expected else []
    except InputError:  # if this sheet is chosen all the same, reading it will say what is wrong
        names = [cell for _, cells in head[:1] for cell in cells]
    found = len(expected.intersection(map(str.casefold, names)))
    return sheet.sheet_state == "visible", found, holds_table


def _formulas(source: Source, title: str) -> set[str]:
    """Return the cells of a sheet that hold formulas. openpyxl gives these or values, not both."""
    import openpyxl

    with source.binary() as file:
        sheet = openpyxl.load_workbook(file, read_only=True)[title]
        sheet.reset_dimensions()
        return {c.coordinate for row in sheet.iter_rows() for c in row if c.data_type == "f"}


def _rows(sheet: Any, skip: int, formulas: Callable[[], set[str]] = set) -> Iterator[Line]:
    """Yield the rows that hold something, without the empty cells at their ends."""
    sheet.reset_dimensions()  # some programs write wrong ones
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_cell(cell, formulas) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells and number > skip:
            yield number, cells


def _rectangle(rows: list[Line]) -> Iterator[Line]:
    """Yield every row from the first of these to the last, each with the same number of cells."""
    width = max((len(cells) for _, cells in rows), default=0)
    padded = {number: cells + [""] * (width - len(cells)) for number, cells in rows}
    empty = [""] * width
    numbers = range(min(padded, default=1), max(padded, default=0) + 1)
    return ((number, padded.get(number, empty)) for number in numbers)


def _cell(cell: Any, formulas: Callable[[], set[str]]) -> str:
    """Return one of openpyxl's cells as marked text. A number is read as the sheet shows it."""
    value = cell.value
    if value is None:
        # A formula whose result is an empty text has the type of text, and not "n".
        if cell.data_type == "n" and hasattr(cell, "row") and cell.coordinate in formulas():
            return faulty(f"cell {cell.coordinate} holds a formula that was never calculated")
        return ""
    if cell.data_type == "e":
        return "" if value == "#N/A" else faulty(f"cell {cell.coordinate} holds the error {value}")
    if isinstance(value, bool):
        return str(value).upper()
    shown_as = _DECORATION.sub("", cell.number_format) if isinstance(value, int | float) else ""
    if "%" in shown_as:
        return typed(float(f"{value * 100:.15g}"), "%")
    if isinstance(value, int) and re.fullmatch("00+", shown_as):  # as for a postal code
        return str(value).zfill(len(shown_as))
    return typed(value)
