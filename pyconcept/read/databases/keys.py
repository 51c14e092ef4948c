"""Keys and links: check those that are declared, and guess the rest."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from pyconcept.core.text import counted, show, to_number
from pyconcept.errors import InputError, listing
from pyconcept.logic.schema import ColumnNames, Link
from pyconcept.read.databases.stored import ROW_NUMBER, Constants, StoredTable, constants

_FOUND = 0.9  # the share of a column's values that must be keys, if its name doesn't link it
_SOME = 0.5  # that share if its name does; and of the keys, what mere numbers must reach
_SAMPLE = 2000  # cells of a column, by which its link is guessed
_SUFFIX = r"(?i:[ _.-](?:id|key|ref|fk)|^id)|(?<=[a-z])(?:ID|Id)"


def is_named_as_key(column: str) -> bool:
    """Whether a name is like id, shop_id or ShopID."""
    return bool(re.search(f"(?:{_SUFFIX})$", column))


class Keys:
    """Gives each table a key and its links. `guesses` and `notes` say what was done."""

    def __init__(self, tables: Sequence[StoredTable]) -> None:
        self.tables = {table.name: table for table in tables}
        self.guesses: list[str] = []
        self.notes = [note for table in tables for note in table.notes]
        self.of = cache(self._of)
        self._distinct = cache(lambda name, columns: set(self.of(name, columns)) - {None})
        self._some = cache(lambda name, column: _sample(self.tables[name], column))
        for table in tables:
            table.key = table.key or self._guessed_key(table)
            self._check_key(table)
        for table in tables:
            table.links = list(self._declared_links(table))
        declared = any(table.links for table in tables)
        for table in tables:
            self._guess_links(table)
        for table in tables:
            if not (declared or self._is_linked(table)):
                self._connect(table)
        for table in tables:
            self._finish(table)

    def _of(self, table: str, columns: ColumnNames) -> Constants:
        return self.tables[table].keys(columns)

    def _guessed_key(self, table: StoredTable) -> ColumnNames:
        for column in table.columns:
            named = column.lower() == "id" or _names(column, table.name, "id")
            if named and len(self._distinct(table.name, (column,))) == table.size:
                self.guesses.append(f"{show(column)} is the key of {show(table.name)}")
                return (column,)
        return ()

    def _check_key(self, table: StoredTable) -> None:
        keys = self.of(table.name, table.key) if table.key else ()
        if nulls := keys.count(None):
            self.notes.append(
                f"Left out {counted(nulls, 'row')} of {show(table.name)} with no key."
            )
        if keys and len(self._distinct(table.name, table.key)) < len(keys) - nulls:
            twice = next(key for key, rows in Counter(keys).items() if rows > 1 and key is not None)
            raise InputError(
                f"two rows of {show(table.name)} have the key {twice}",
                f"A key tells rows apart, and {listing(table.key)} does not. "
                "Remove a row, or name more columns as the key.",
                table.place(keys.index(twice, keys.index(twice) + 1)),
            )

    def _declared_links(self, table: StoredTable) -> Iterator[Link]:
        """SQLite's names ignore case, and it accepts a link to a table that isn't there."""
        others = {name.lower(): other for name, other in self.tables.items()}
        for link in table.links:
            other = others.get(link.table.lower())
            columns = _spelled(table, link.columns)
            targets = other and (_spelled(other, link.targets) if link.targets else other.key)
            if not (other and targets and len(targets) == len(columns)):
                goal = f"{show(link.table)}, which {'has no such key' if other else 'is not there'}"
                self.notes.append(f"{_shown(table, columns)} links to {goal}.")
                yield Link(columns, f"the missing {link.table}")
                continue
            if not other.key and len(self._distinct(other.name, targets)) == other.size:
                other.key = targets
            if set(targets) == set(other.key):
                yield Link(tuple(columns[targets.index(part)] for part in other.key), other.name)
            else:
                pairs = zip(columns, targets, strict=True)
                yield from (Link((own,), other.name, (theirs,)) for own, theirs in pairs)

    def _guess_links(self, table: StoredTable) -> None:
        for column in self._unlinked(table):
            found = self._parents(table, column)
            if len(found) == 1:
                self._guess(table, column, found[0])
            elif found:
                self.notes.append(
                    f"{_shown(table, (column,))} could link to {listing(map(show, found))}, "
                    "so it links to none. Declare the link."
                )

    def _parents(self, table: StoredTable, column: str) -> list[str]:
        """The tables that a column is named for or, if it holds words, whose keys it holds."""
        shares, as_key = self._shares(table, column), is_named_as_key(column)
        words = all(to_number(str(cell)) is None for cell in self._some(table.name, column))
        named = [name for name in shares if _names(column, name, self.tables[name].key[0])]
        if not as_key:  # a column of numbers called orders counts them
            counts = not words and column.lower().endswith("s")
            named = [name for name in named if shares[name] >= _SOME and not counts]
        if named or table.key == (column,):
            return named
        held = [name for name, share in shares.items() if share >= _FOUND]
        return [name for name in held if words or (as_key and _abbreviates(column, name))]

    def _connect(self, table: StoredTable) -> None:
        """Give a table that has no link the one whose values fit best, if they fit well."""
        best, found = _SOME, None
        for own in self.tables.values():
            for column in (column for column in self._unlinked(own) if own.key != (column,)):
                values = len(self._distinct(own.name, (column,)))
                for other, share in self._shares(own, column).items():
                    reach = share * values / max(1, self.tables[other].size)
                    joins = other != own.name and table.name in (own.name, other)
                    if joins and share >= _FOUND and reach >= best:
                        best, found = reach, (own, column, other)
        if found:
            self._guess(*found)

    def _guess(self, table: StoredTable, column: str, other: str) -> None:
        self.guesses.append(f"{_shown(table, (column,))} links to {show(other)}")
        table.links.append(Link((column,), other))

    def _unlinked(self, table: StoredTable) -> list[str]:
        linked = {column for link in table.links for column in link.columns}
        return [
            column
            for column, cells in table.columns.items()
            if column not in linked
            and not any(
                isinstance(cell, float) and not cell.is_integer() for cell in cells[:_SAMPLE]
            )
        ]

    def _shares(self, table: StoredTable, column: str) -> dict[str, float]:
        """For each key of one column, the share of this column's values that it has."""
        cells = self._some(table.name, column)
        return {
            name: len(cells & self._distinct(name, other.key)) / max(1, len(cells))
            for name, other in self.tables.items()
            if len(other.key) == 1
            and not (table.key == (column,) and (other is table or self._refers(other, table)))
        }

    def _refers(self, table: StoredTable, other: StoredTable) -> bool:
        """Whether a table takes its key from another, by a link or by their names."""
        return any(k.columns == table.key and k.table == other.name for k in table.links) or (
            _names(other.key[0], other.name, "id") and not _names(table.key[0], table.name, "id")
        )

    def _is_linked(self, table: StoredTable) -> bool:
        links = [(own, link.table) for own, other in self.tables.items() for link in other.links]
        return any(table.name in pair and pair[0] != pair[1] for pair in links)

    def _finish(self, table: StoredTable) -> None:
        name = show(table.name)
        for link in (link for link in table.links if link.table in self.tables):
            known = self._distinct(link.table, link.targets or self.tables[link.table].key)
            if lost := sorted(map(str, self._distinct(table.name, link.columns) - known)):
                self.notes.append(
                    f"{_shown(table, link.columns)} has {counted(len(lost), 'value')} that "
                    f"no row of {show(link.table)} has: {listing(map(show, lost), 3)}."
                )
        if not table.key and len(table.columns) == 2 == len({k.columns for k in table.links}):
            table.key = tuple(table.columns)
        elif not table.key:
            table.columns.setdefault(ROW_NUMBER, table.row_numbers)
            table.key = (ROW_NUMBER,)
            self.notes.append(f"{name} has no key, so its rows go by their {ROW_NUMBER}.")
        if len(self.tables) > 1 and not self._is_linked(table):
            self.notes.append(f"{name} has no link to or from another table.")


def _sample(table: StoredTable, column: str) -> set[str | None]:
    return set(constants(table.columns[column][:: 1 + table.size // _SAMPLE])) - {None}


def _stem(name: str) -> str:
    """A name without case, marks or a plural's ending."""
    word = re.sub(r"[\W_]", "", name.casefold())
    return re.sub(r"(ies|y|es|s|e)+$", "", word) or word


def _names(column: str, table: str, key: str) -> bool:
    """Whether a column is named for a table's key: shop, shop_id, old_shop_id, or as the key."""
    last = re.split(r"[ _.-]|(?<=[a-z])(?=[A-Z])", re.sub(f"(?:{_SUFFIX})$", "", column))[-1]
    letters = re.sub(r"[\W_]", "", column.casefold())
    stems = {_stem(column), _stem(letters.removesuffix(key.casefold()).removesuffix("id"))}
    stems |= {_stem(last)} if is_named_as_key(column) else set()
    telling = key.lower() not in ("id", "key", "name", "code", "no", "number", ROW_NUMBER)
    return _stem(table) in stems or (telling and column.casefold() == key.casefold())


def _abbreviates(column: str, table: str) -> bool:
    """Whether a name is like cust_id, for customers."""
    short = re.sub(r"[\W_]", "", re.sub(f"(?:{_SUFFIX})$", "", column).casefold())
    return len(short) > 2 and table.casefold().startswith(short)


def _spelled(table: StoredTable, columns: ColumnNames) -> ColumnNames:
    own = {column.lower(): column for column in table.columns}
    return tuple(own[column.lower()] for column in columns if column.lower() in own)


def _shown(table: StoredTable, columns: ColumnNames) -> str:
    return show(f"{table.name}.{'+'.join(columns)}")
