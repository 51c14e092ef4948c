"""Reading the facts of `relation Mother(person, person) from "mother.csv"`.

Such a file may or may not have a header, so most of this module decides whether the first row is
a fact.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from pyconcept.core.text import counted, fold, show_name, to_number
from pyconcept.errors import InputError
from pyconcept.read.dsl.statements import RelationDeclaration
from pyconcept.read.options import reading_options
from pyconcept.read.source import Source
from pyconcept.read.tables.cells import meaning
from pyconcept.read.tables.formats import format_of, read_table

_DIGITS = re.compile(r"[0-9]+")


def read_relations(
    declarations: Sequence[RelationDeclaration],
    source: Source,
    constants: Iterable[str],
    notes: list[str],
) -> Iterator[tuple[RelationDeclaration, list[list[str]]]]:
    """Yield each relation with its rows, without any header.

    `constants` are those that the text itself uses. A note about each header is added to `notes`.
    """
    tables = [_rows(declaration, source, notes) for declaration in declarations]
    headed = _headed([rows for _, rows in tables], declarations, constants)
    for k, (declaration, (name, rows)) in enumerate(zip(declarations, tables, strict=True)):
        if k in headed:
            notes.append(f"{name}: the first row ({', '.join(rows[0])}) is taken as a header.")
            rows = rows[1:]
        yield declaration, rows


def _headed(
    tables: Sequence[list[list[str]]],
    declarations: Sequence[RelationDeclaration],
    constants: Iterable[str],
) -> set[int]:
    """Return the positions of the tables that have a header.

    A first row is a header if it spells the types, or if it has nothing in common with any fact.
    """
    first_rows = {k: list(map(fold, rows[0])) for k, rows in enumerate(tables) if rows}
    spells_types = {
        k for k, first in first_rows.items() if first == list(map(fold, declarations[k].types))
    }
    doubtful = first_rows.keys() - spells_types
    known = {*constants, *(fold(cell) for rows in tables for row in rows[1:] for cell in row)}
    numbered = {k for k in doubtful if _is_numbered(tables[k])}
    # Once a first row is known to be a fact, its cells can show that other first rows are too.
    while facts := {k for k in doubtful if k in numbered or not known.isdisjoint(first_rows[k])}:
        known.update(cell for k in facts for cell in first_rows[k])
        doubtful -= facts
    return spells_types | doubtful


def _is_numbered(rows: list[list[str]]) -> bool:
    """Return whether the first row has a number, or a code like the one below: P7 above P4."""
    first = rows[0]
    if any(to_number(cell) is not None for cell in first):
        return True
    positions = [[str(k + 1)] for k in range(len(first))]
    counts_columns = len(first) > 1 and list(map(_DIGITS.findall, first)) == positions
    if len(rows) == 1 or counts_columns:  # as in the header person1, person2
        return False
    # Two codes are alike if they are the same apart from their digits.
    pairs = ((_DIGITS.split(a), _DIGITS.split(b)) for a, b in zip(first, rows[1], strict=True))
    return any(len(above) > 1 and above == below for above, below in pairs)


def _rows(
    declaration: RelationDeclaration, source: Source, notes: list[str]
) -> tuple[str, list[list[str]]]:
    """Return the name of a relation's file, and those of its rows that have no empty cell."""
    file = source.beside(declaration.path or "", declaration.place)
    options = reading_options(header=False)
    grid = read_table(file, format_of(file, options), options)
    if len(grid.names) != len(declaration.types):
        cause = f"{file.name} has {counted(len(grid.names), 'column')}"
        suggestion = f"Give {show_name(declaration.name)} one type for each column."
        raise InputError(cause, suggestion, declaration.place)
    read = [[cell for cell in map(meaning, cells) if cell is not None] for _, cells in grid.rows()]
    rows = [row for row in read if len(row) == len(grid.names)]
    notes += grid.notes
    if len(rows) < len(read):
        notes.append(
            f"{file.name}: {counted(len(read) - len(rows), 'row')} with an empty cell left out."
        )
    return file.name, rows
