"""Relations whose facts are the rows of a CSV or other table."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from pyconcept.errors import InputError
from pyconcept.model.text import counted, fold, show_name, to_number
from pyconcept.reading.language.statements import RelationDeclaration
from pyconcept.reading.options import Options
from pyconcept.reading.source import Source
from pyconcept.reading.tables.cells import meaning
from pyconcept.reading.tables.formats import format_of, read_table


def read_relations(
    declarations: Sequence[RelationDeclaration],
    source: Source,
    constants: Container[str],
    notes: list[str],
) -> Iterator[tuple[RelationDeclaration, list[list[str]]]]:
    """A first row is a header if it spells the types, or if no cell of it occurs anywhere else."""
    tables = [_rows(declaration, source, notes) for declaration in declarations]
    later = {fold(cell) for _, rows in tables for row in rows[1:] for cell in row}
    for declaration, (name, rows) in zip(declarations, tables, strict=True):
        first = [fold(cell) for cell in rows[0]] if rows else []
        known = any(c in later or c in constants or to_number(c) is not None for c in first)
        if first and (not known or first == list(map(fold, declaration.types))):
            notes.append(f"{name}: the first row ({', '.join(rows[0])}) is taken as a header.")
            rows = rows[1:]
        yield declaration, rows


def _rows(
    declaration: RelationDeclaration, source: Source, notes: list[str]
) -> tuple[str, list[list[str]]]:
    file = source.beside(declaration.path or "", declaration.place)
    options = Options.of(header=False)
    kind = format_of(file, options)
    grid = read_table(file, "delimited" if kind == "language" else kind, options)
    if len(grid.names) != len(declaration.types):
        cause = f"{file.name} has {counted(len(grid.names), 'column')}"
        mend = f"Give {show_name(declaration.name)} one type for each column."
        raise InputError(cause, mend, declaration.place)
    read = [[cell for cell in map(meaning, cells) if cell is not None] for _, cells in grid.rows()]
    rows = [row for row in read if len(row) == len(grid.names)]
    notes += grid.notes
    if len(rows) < len(read):
        notes.append(
            f"{file.name}: {counted(len(read) - len(rows), 'row')} with an empty cell left out."
        )
    return file.name, rows
