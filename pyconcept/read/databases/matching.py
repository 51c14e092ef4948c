"""Which cells of a link are equal to which keys, both for the rules and for their SQL.

Rules join two rows only if their constants are the same string. SQLite is more generous: it checks
a link under the collation and the affinity of the key, so `Ann@x.org` may refer to `ann@x.org`, and
the text `2.0` to the number 2. So each such cell is replaced by the key that it refers to.

The exported query must then join the same rows, in any database. All the columns that links connect
form a *group*. If `=` alone would not do for a group, each of its columns gets traits that say how
the query is to normalise the cells first (see `Storage.matching_text`). The traits are tried on the
actual cells, and if none give the right matches, the group is marked as irregular.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from pyconcept.core.sql import printed_by_sqlite
from pyconcept.core.storage import NULL_WORDS, Storage, Trait
from pyconcept.core.text import to_number
from pyconcept.read.databases.stored import Stored, StoredColumn, StoredTable, constant
from pyconcept.read.tables.cells import MARKER

_COLLATION_TRAITS = {"NOCASE": Trait.IGNORING_CASE, "RTRIM": Trait.IGNORING_SPACES}

_Spelled = tuple[str, str | None]  # a cell's text as SQL sees it, and its constant


def match_links(tables: Mapping[str, StoredTable]) -> bool:
    """Resolve the cells of every link, and note how SQL must match them. Say if any changed."""
    changes = [_match(group) for group in _groups(tables)]
    return any(changes)


def _groups(tables: Mapping[str, StoredTable]) -> list[list[StoredColumn]]:
    """Return the groups of key and link columns. In each, one that is referred to comes first."""
    groups: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for table in tables.values():
        linking = (column for link in table.links for column in link.columns)
        groups |= {(table.name, c): [(table.name, c)] for c in (*table.key, *linking)}
    for table in tables.values():
        for link in (link for link in table.links if link.table in tables):
            targets = link.targets or tables[link.table].key
            for column, target in zip(link.columns, targets, strict=True):
                parents = groups.setdefault((link.table, target), [(link.table, target)])
                if (children := groups[table.name, column]) is not parents:
                    parents += children
                    groups |= dict.fromkeys(children, parents)
    distinct = {group[0]: group for group in groups.values()}.values()
    return [[tables[name].columns[column] for name, column in group] for group in distinct]


def _match(group: Sequence[StoredColumn]) -> bool:
    """Resolve one group's cells and set its traits. Return whether any cell has changed."""
    key, is_from_files = group[0], group[0].raw is not None
    kinds = {kind for column in group for kind in set(map(type, column.cells))} - {type(None)}
    if not is_from_files and (kinds <= {int, float} or kinds == {bytes}):
        return False  # `=` compares numbers, and bytes, just as the rules do
    matching = Storage().having(Trait.AS_TEXT)
    if key.collation in _COLLATION_TRAITS:
        matching = matching.having(_COLLATION_TRAITS[key.collation])
    is_generous = key.has_numeric_affinity or key.collation in _COLLATION_TRAITS
    resolved = _resolved(group, matching) if is_generous else {}
    is_collated = any(column.collation != "BINARY" for column in group)
    if is_from_files or resolved or is_collated or kinds != {str}:
        spelled = set() if _are_plain_texts(group) else set(_spelled_cells(group, resolved))
        # A file's 7 may be loaded as 7.0, so its zeros are ignored unless that merges two keys.
        choices = [matching.having(Trait.IGNORING_ZEROS), matching]
        if not (is_from_files or key.has_numeric_affinity):
            choices.reverse()
        fitting = (choice for choice in choices if _matches_alike(spelled, choice))
        traits = next(fitting, matching.having(Trait.IRREGULAR)).traits
        for column in group:
            column.storage = column.storage.having(*traits)
    if resolved:
        for column in group:
            column.cells = list(map(resolved.get, column.cells, column.cells))
    return bool(resolved)


def _are_plain_texts(group: Sequence[StoredColumn]) -> bool:
    """Return whether a group is from files, and has no cell that any normalising could change."""
    return all(
        column.raw is not None
        and all(stored.strip(" ") in NULL_WORDS for stored in column.respelled)
        and "." not in "".join(map(str, column.cells))
        for column in group
    )


def _resolved(group: Sequence[StoredColumn], matching: Storage) -> dict[Stored, Stored]:
    """Return the cells that SQLite takes for an earlier cell of the group, each with that cell."""
    first: dict[object, Stored] = {}
    resolved: dict[Stored, Stored] = {}
    for cell in dict.fromkeys(cell for column in group for cell in column.cells):
        compared = cell
        if isinstance(cell, str):
            number = to_number(cell.strip()) if group[0].has_numeric_affinity else None
            compared = matching.matching_text(cell) if number is None else number
        if (same := first.setdefault(compared, cell)) is not cell and constant(same) != cell:
            resolved[cell] = same
    return resolved


def _spelled_cells(
    group: Sequence[StoredColumn], resolved: Mapping[Stored, Stored]
) -> Iterator[_Spelled]:
    """Yield the text that a query gets from each distinct cell, with the cell's constant."""
    for column in group:
        if column.raw is None:
            for _, cell in set(zip(map(type, column.cells), column.cells, strict=True)):
                if cell is not None:
                    yield _text_in_sqlite(cell), constant(resolved.get(cell, cell))
            continue
        yield from ((cell, cell) for cell in set(column.cells) if isinstance(cell, str))
        for stored, text in column.respelled.items():
            is_null_in_sql = stored.strip(" ") in NULL_WORDS
            if not (is_null_in_sql or stored.startswith(MARKER)):
                yield stored.strip(" "), text


def _text_in_sqlite(cell: str | int | float | bytes) -> str:
    if isinstance(cell, float):
        return printed_by_sqlite(cell)
    return cell.decode("latin-1") if isinstance(cell, bytes) else str(cell)


def _matches_alike(spelled: set[_Spelled], matching: Storage) -> bool:
    """Return whether SQL would join the same cells as the rules do, under some normalising.

    That is so if no constant is null, and normalised texts and constants correspond one to one.
    """
    pairs = {(matching.matching_text(text), own) for text, own in spelled}
    constants = {own for _, own in pairs}
    texts = {text for text, _ in pairs}
    return None not in constants and len(pairs) == len(constants) == len(texts)
