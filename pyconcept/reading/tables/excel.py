"""Excel workbooks, through openpyxl."""

from __future__ import annotations

import datetime
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from pyconcept.errors import ConceptError, InputError, Place, listing
from pyconcept.model.text import plain
from pyconcept.reading.names import Names
from pyconcept.reading.options import Options
from pyconcept.reading.source import MOST_BYTES, Source
from pyconcept.reading.tables.cells import Grid, Line
from pyconcept.reading.tables.layout import lay_out


def read_excel(source: Source, options: Options, known: Sequence[str]) -> Grid:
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
            sheet = _choose(book.worksheets, sheets, options.sheet)
            grid = lay_out(_padded(list(_rows(sheet, options.skip or 0))), source, options, known)
    except ConceptError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        mend = "Save it again, as .xlsx without a password or as CSV."
        raise InputError(f"the workbook can't be read: {error}", mend, place) from None
    if options.sheet is None and len(sheets) > 1:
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


def _rows(sheet: Any, skip: int) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs write wrong ones
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = list(map(_text, row))
        while cells and not cells[-1]:
            cells.pop()
        if cells and number > skip:
            yield number, cells


def _padded(rows: list[Line]) -> Iterator[Line]:
    width = max((len(cells) for _, cells in rows), default=0)
    return ((number, cells + [""] * (width - len(cells))) for number, cells in rows)


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return "" if cell is None or cell == "#N/A" else plain(cell).replace("\0", "")
