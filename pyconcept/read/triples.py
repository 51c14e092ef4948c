"""A graph as a table of three columns: subject, relation and object."""

from __future__ import annotations

import re
from itertools import chain, islice

from pyconcept.core.text import counted
from pyconcept.errors import InputError
from pyconcept.options import ReadOptions
from pyconcept.read.source import Source
from pyconcept.read.tables.cells import meaning, on_lines
from pyconcept.read.tables.formats import format_of, read_table

# What a header calls the middle column.
_RELATION = re.compile(r"(?i).*(?:rel|pred|prop|edge|link|label|type|verb).*|[pr]")


def read_triples(
    source: Source, options: ReadOptions, notes: list[str]
) -> dict[str, list[list[str]]]:
    """The subjects and objects of each relation. A full stop may follow, as in N-Triples."""
    kind = format_of(source, options)
    plain = options | {"header": False, "target": None, "skip": options["skip"] or 0}
    grid = read_table(source, "delimited" if kind == "language" else kind, plain)
    if not grid.lines:
        raise InputError("the file holds no triples", "Give it some rows.", source.place(1))
    if len(grid.columns) == 4 and set(grid.columns[3]) == {"."}:
        del grid.columns[3]
    if len(grid.columns) != 3:
        cause = f"this row has {counted(len(grid.columns), 'column')}, and a triple has 3"
        mend = "Give a subject, a relation and an object, with tabs or commas between them."
        raise InputError(cause, mend, grid.place(0))
    notes += grid.notes
    meant = {cell: meaning(cell) for cell in set(chain(*grid.columns))}
    rows = list(zip(*(map(meant.__getitem__, column) for column in grid.columns), strict=True))
    header = _has_header(rows) if options["header"] is None else options["header"]
    if header and options["header"] is None:
        notes.append(f"{source.name}: the first row is taken as a header (--no-header).")
    relations: dict[str, list[list[str]]] = {}
    incomplete = []
    for line, (subject, name, object_) in islice(zip(grid.lines, rows, strict=True), header, None):
        if subject is None or name is None or object_ is None:
            incomplete.append(line)
        else:
            relations.setdefault(name, []).append([subject, object_])
    if incomplete:
        notes.append(f"{source.name}: left out {on_lines(incomplete)}, for an empty cell.")
    return relations


def _has_header(rows: list[tuple[str | None, ...]]) -> bool:
    """Whether the first row names the columns, with words that no other row has."""
    first = rows[0]
    is_named = len(rows) > 1 and _RELATION.fullmatch(first[1] or "")
    return bool(is_named) and set(first).isdisjoint(chain.from_iterable(islice(rows, 1, None)))
