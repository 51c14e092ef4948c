"""Graphs: files with a subject, a relation and an object for each edge.

A graph is either a table of three columns, or an RDF file (`rdf.py`). `read_triples` returns its
edges by relation, and `dsl/relational.py` makes a task of them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.text import counted, fold, to_number
from pyconcept.errors import InputError, Place, option
from pyconcept.options import ReadOptions
from pyconcept.read.source import Source
from pyconcept.read.tables.cells import meaning
from pyconcept.read.tables.formats import format_of, read_table
from pyconcept.read.tables.grid import Grid, on_lines

if TYPE_CHECKING:
    from pyconcept.logic.literal import Signature

_SAMPLE = 2000  # rows of a table that show whether it looks like a graph
_FEWEST_SHARED = 3  # objects that must also be subjects, for a table to look like a graph
_SHARED = 0.3  # the share of the objects that those must be; raising it asks less often
_FEW_NUMBERS = 30  # distinct objects, up to which numbers overlap by chance and don't count

# What a header calls the middle column, and what it calls all three.
_RELATION = r"(?i).*(?:rel|pred|prop|edge|link|label|type|verb).*|[pr]"
_USUAL_HEADER = r"(?i)(?:subject|head|s|h) (?:relation|predicate|p|r) (?:object|tail|o|t)"


class Triple(NamedTuple):
    subject: str
    relation: str
    object: str


def read_triples(
    source: Source, options: ReadOptions, notes: list[str]
) -> dict[str, list[list[str]]]:
    """Return the pairs of subject and object for each relation, and add any notes to `notes`."""
    if (kind := format_of(source, options)) == "rdf":
        from pyconcept.read.rdf import read_rdf

        triples: Iterator[tuple[str, str, str]] = iter(read_rdf(source))
    else:
        as_rows = options | {"header": False, "target": None, "skip": options["skip"] or 0}
        triples = _table_triples(read_table(source, kind, as_rows), options["header"], notes)
    relations: dict[str, list[list[str]]] = {}
    for subject, relation, object_ in triples:
        relations.setdefault(relation, []).append([subject, object_])
    return relations


def local_names(relations: Iterable[Signature]) -> dict[Signature, Signature]:
    """Return the relations that a short name can stand for, as `wed` for `<urn:kin:wed>`.

    The keys have those names, folded. A name that could mean two relations stands for neither.
    """
    listed = list(dict.fromkeys(relations))
    found: dict[str, list[Signature]] = {}
    for relation in listed:
        if iri := re.fullmatch("<(.+)>", relation[0]):
            local = re.split("[/#:]", iri[1])[-1]
            for name in {iri[1], local, f"<{local}>", f":{local}"}:
                found.setdefault(fold(name), []).append(relation)
    own = {fold(name) for name, _ in listed}
    return {
        (name, 2): same[0] for name, same in found.items() if len(same) == 1 and name not in own
    }


def _table_triples(grid: Grid, header: bool | None, notes: list[str]) -> Iterator[Triple]:
    """Yield a table's triples. A full stop may follow each, as it does in N-Triples."""
    name, columns = grid.source.name, grid.columns
    if not grid.lines:
        raise InputError("the file holds no triples", "Give it some rows.", grid.source.place(1))
    if len(columns) == 4 and set(islice(columns[3], 1, None)) <= {"."}:
        columns = columns[:3]
    if len(columns) != 3:
        cause = f"this row has {counted(len(columns), 'column')}, and a triple has 3"
        suggestion = "Give a subject, a relation and an object, with tabs or commas between them."
        raise InputError(cause, suggestion, grid.place(0))
    notes += grid.notes
    meanings = {cell: meaning(cell) for cell in set(chain(*columns))}
    subjects, relations, objects = (list(map(meanings.__getitem__, cells)) for cells in columns)
    rows = list(zip(subjects, relations, _without_full_stops(objects, subjects), strict=True))
    if header is None and (header := _has_header(rows)):
        notes.append(f"{name}: the first row is taken as a header ({option('header', False)}).")
    incomplete = []
    for line, (subject, relation, object_) in islice(
        zip(grid.lines, rows, strict=True), header, None
    ):
        if subject is None or relation is None or object_ is None:
            incomplete.append(line)
        else:
            yield Triple(subject, relation, object_)
    if incomplete:
        notes.append(f"{name}: left out {on_lines(incomplete)}, for an empty cell.")


def _without_full_stops(objects: list[str | None], subjects: list[str | None]) -> list[str | None]:
    """Return the objects without the full stop that ends each triple, if they have one.

    A stop after `>` is always such an end. Any other is only if every row has one (apart from a
    header) and the subjects have none, since a name such as `Acme Inc.` must keep its own.
    """

    def all_have_stops(cells: list[str | None]) -> bool:
        return all(cell.endswith(".") for cell in cells[1:] or cells if cell)

    ends_every_row = all_have_stops(objects) and not all_have_stops(subjects)
    shortened: dict[str | None, str | None] = {}
    for text in set(objects):
        if text and text.endswith("."):
            rest = text[:-1].rstrip()
            if ends_every_row or (rest.startswith("<") and rest.endswith(">")):
                shortened[text] = rest or None
    return list(map(shortened.get, objects, objects)) if shortened else objects


def _has_header(rows: Sequence[tuple[str | None, ...]]) -> bool:
    """Return whether the first row names the columns, with words that no other row has."""
    first = rows[0]
    is_named = len(rows) > 1 and re.fullmatch(_RELATION, first[1] or "")
    return bool(is_named) and set(first).isdisjoint(chain.from_iterable(islice(rows, 1, None)))


def refuse_graph_as_table(grid: Grid, options: ReadOptions) -> None:
    """Raise `InputError` if a table looks like a graph, and the user has named no column of it.

    It has three columns, or a fourth of full stops. Rules that predict a graph's objects from its
    subjects would be meaningless.
    """
    target = options["target"]
    names_column = target is not None and (
        str(target).isdigit() or str(target).casefold() in ("class", *map(str.casefold, grid.names))
    )
    is_declared = bool(grid.declared or grid.targets)
    if names_column or is_declared or options["positive"]:
        return
    subjects, relations, objects, *stops = (
        {text for cell in islice(column, _SAMPLE) if (text := meaning(cell))}
        for column in grid.columns
    )
    if stops not in ([], [{"."}]):
        return
    objects = {text.removesuffix(".").rstrip() for text in objects}
    numbers_count = len(objects) > _FEW_NUMBERS
    shared = [text for text in objects & subjects if numbers_count or to_number(text) is None]
    is_linked = len(shared) >= max(_FEWEST_SHARED, _SHARED * len(objects))
    are_words = all(to_number(text) is None for text in relations)
    has_own_relations = are_words and relations.isdisjoint(subjects | objects)
    has_graph_header = re.fullmatch(_USUAL_HEADER, " ".join(grid.names[:3]))
    holds_iris = bool(subjects) and all(re.fullmatch("<.+>", t) for t in subjects | relations)
    if (is_linked and has_own_relations) or target in relations or has_graph_header or holds_iris:
        raise InputError(
            "these rows look like a graph's triples: a subject, a relation and an object",
            f"To learn rules for a relation, give {option('triples', True)} and "
            f"{option('target', placeholder='RELATION')}. "
            f"If this is a table of examples, name its column of classes: {option('target', 3)}",
            Place(grid.source.name),
        )
