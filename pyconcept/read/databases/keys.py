"""Keys and links: checking those that are declared, and guessing the rest.

A key is guessed from a column's name, if no value repeats in it. A link (a foreign key) is guessed
from a column's name and from the share of its values that are keys of the other table, which is
known as inclusion dependency discovery. Every guess is reported to the user.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from pyconcept.core.text import counted, show, to_number
from pyconcept.errors import InputError, listing
from pyconcept.logic.schema import ColumnNames, Link
from pyconcept.read.databases.matching import match_links
from pyconcept.read.databases.stored import Constants, StoredTable, as_constants
from pyconcept.read.tables.grid import unused_name

# The share of a column's values that must be keys of a table. Raising one guesses fewer links.
_SHARE_WITHOUT_NAME = 0.9  # if the column is not named for that table
_SHARE_WITH_NAME = 0.5  # if it is, but has no ending such as _id
# The share of a table's keys that a column must use, if nothing but its values speaks for a link.
_KEYS_USED = 0.5
# Cells of a column from which its link is guessed.
_SAMPLE = 2000

_ROW_NUMBER = "rowid"  # the name of the key that a table without one gets
_KEY_ENDING = r"(?:(?i:[ _.-](?:id|key|ref|fk)|^id)|(?<=[a-z])(?:ID|Id))$"
_COMMON_KEY_NAMES = ("id", "key", "name", "code", "no", "number", _ROW_NUMBER)


def is_named_as_key(column: str) -> bool:
    """Return whether a name is like id, shop_id or ShopID."""
    return bool(re.search(_KEY_ENDING, column))


class Keys:
    """Gives each of some tables a key and its links, by changing them in place.

    Attributes
    ----------
    tables : dict
        The tables, by name.
    constants : callable
        Returns each row's constant for a table's name and some of its columns, with a cache.
    guesses, notes : list of str
        Phrases for what was guessed, and sentences for what looks wrong.
    """

    def __init__(self, tables: Sequence[StoredTable]) -> None:
        self.tables = {table.name: table for table in tables}
        self.guesses: list[str] = []
        self.notes = [note for table in tables for note in table.notes]
        self.constants = cache(self._constants)
        self._distinct = cache(lambda name, columns: set(self.constants(name, columns)) - {None})
        self._sample = cache(lambda name, column: _sample(self.tables[name], column))
        for table in tables:
            table.key = table.key or self._guess_key(table)
            self._check_key(table)
        for table in tables:
            table.links = list(self._checked_links(table))
        has_declared_links = any(table.links for table in tables)
        for table in tables:
            self._guess_links(table)
        for table in tables:
            if not (has_declared_links or self._is_linked(table)):
                self._link_by_values(table)
        for table in tables:
            self._supply_key(table)
        if match_links(self.tables):
            self.constants.cache_clear()
            self._distinct.cache_clear()
        for table in tables:
            self._note_loose_ends(table)
        self._distinct.cache_clear()  # these sets are large, and no longer needed

    def _constants(self, table: str, columns: ColumnNames) -> Constants:
        return self.tables[table].constants(columns)

    # Keys

    def _guess_key(self, table: StoredTable) -> ColumnNames:
        for column in table.columns:
            is_named_so = column.lower() == "id" or _is_named_for(column, table.name, "id")
            if is_named_so and self._is_unique(table, (column,)):
                self.guesses.append(f"{show(column)} is the key of {show(table.name)}")
                return (column,)
        return ()

    def _is_unique(self, table: StoredTable, columns: ColumnNames) -> bool:
        """Return whether some columns have no null, and a different value in every row."""
        return len(self._distinct(table.name, columns)) == table.size

    def _check_key(self, table: StoredTable) -> None:
        keys = self.constants(table.name, table.key) if table.key else ()
        if nulls := keys.count(None):
            rows = counted(nulls, "row")
            self.notes.append(f"Left out {rows} of {show(table.name)} with no key.")
        if keys and len(self._distinct(table.name, table.key)) < len(keys) - nulls:
            twice = next(key for key, rows in Counter(keys).items() if rows > 1 and key is not None)
            raise InputError(
                f"two rows of {show(table.name)} have the key {twice}",
                f"A key tells rows apart, and {listing(table.key)} does not. "
                "Remove a row, or name more columns as the key.",
                table.place(keys.index(twice, keys.index(twice) + 1)),
            )

    def _supply_key(self, table: StoredTable) -> None:
        """Give a table that still has no key its two links as one, or else its row numbers."""
        if table.key:
            return
        linked = {link.columns for link in table.links}
        is_only_links = linked == {(column,) for column in table.columns}
        if len(table.columns) == 2 and is_only_links:
            table.key = tuple(table.columns)
            return
        name = _ROW_NUMBER
        if name in map(str.lower, table.columns):  # a column of the user's, which may repeat
            name = unused_name(f"_{name}_", table.columns)
        table.columns[name], table.key = table.row_numbers, (name,)
        self.notes.append(f"{show(table.name)} has no key, so its rows go by their {name}.")

    # Declared links

    def _checked_links(self, table: StoredTable) -> Iterator[Link]:
        """Yield the declared links, spelled as the tables are and in the other table's order.

        SQLite's names ignore case, and it accepts a link to a table that isn't there.
        """
        others = {name.lower(): other for name, other in self.tables.items()}
        for link in table.links:
            other = others.get(link.table.lower())
            columns = _as_spelled(table, link.columns)
            if len(columns) < len(link.columns):  # a generated column that could not be computed
                continue
            targets = other and (_as_spelled(other, link.targets) if link.targets else other.key)
            if not (other and targets and len(targets) == len(columns)):
                goal = f"{show(link.table)}, which {'has no such key' if other else 'is not there'}"
                self.notes.append(f"{_shown(table, columns)} links to {goal}.")
                yield Link(columns, f"the missing {link.table}")
                continue
            if not other.key and self._is_unique(other, targets):
                other.key = targets
            is_to_key = set(targets) == set(other.key)
            order = other.key if is_to_key else tuple(c for c in other.columns if c in targets)
            columns = tuple(columns[targets.index(part)] for part in order)
            yield Link(columns, other.name, () if is_to_key else order)

    # Guessed links

    def _guess_links(self, table: StoredTable) -> None:
        for column in self._unlinked_columns(table):
            parents = self._likely_parents(table, column)
            if len(parents) == 1:
                self._add_guess(table, column, parents[0])
            elif parents:
                self.notes.append(
                    f"{_shown(table, (column,))} could link to {listing(map(show, parents))}, "
                    "so it links to none. Declare the link."
                )

    def _likely_parents(self, table: StoredTable, column: str) -> list[str]:
        """Return the tables that a column is named for, or else those whose keys it holds.

        Any small numbers are keys of something, so holding them counts only with a name like
        `cust_id`.
        """
        shares = self._shares(table, column)
        has_key_ending = is_named_as_key(column)
        if table.name in shares and self._is_second_identifier(table, column, shares[table.name]):
            del shares[table.name]
        holds_words = all(to_number(str(cell)) is None for cell in self._sample(table.name, column))
        named = [name for name in shares if _is_named_for(column, name, self.tables[name].key[0])]
        if not has_key_ending:
            is_count = not holds_words and column.lower().endswith("s")  # as `orders` would be
            named = [name for name in named if shares[name] >= _SHARE_WITH_NAME and not is_count]
        if named or table.key == (column,):
            return named
        held = [name for name, share in shares.items() if share >= _SHARE_WITHOUT_NAME]
        return [n for n in held if holds_words or (has_key_ending and _abbreviates(column, n))]

    def _is_second_identifier(self, table: StoredTable, column: str, share: float) -> bool:
        """Return whether a column identifies its own row, and does not refer to another row.

        No value repeats in such a column. That is also true of a link such as `next_port_id`. But
        that one has a name of its own, holds nothing but keys (`share` is the share of its values
        that are), and seldom holds the key of its own row.
        """
        cells = self.constants(table.name, (column,))
        filled = len(cells) - cells.count(None)
        if len(self._distinct(table.name, (column,))) < filled:
            return False
        bare_name = re.sub(_KEY_ENDING, "", column)
        is_just_table_name = _stem(bare_name) == _stem(table.name) or not bare_name
        own_keys = self.constants(table.name, table.key)
        same = sum(cell == key for cell, key in zip(cells, own_keys, strict=True))
        is_named_so = is_just_table_name or _abbreviates(column, table.name)
        return is_named_so or share < 1 or 2 * same > filled

    def _link_by_values(self, table: StoredTable) -> None:
        """Give a table that has no link the one, from it or to it, whose values fit best."""
        most_used, best = _KEYS_USED, None
        for child in self.tables.values():
            for column in self._unlinked_columns(child):
                if child.key == (column,):
                    continue
                values = len(self._distinct(child.name, (column,)))
                for parent, share in self._shares(child, column).items():
                    keys_used = share * values / max(1, self.tables[parent].size)
                    connects = parent != child.name and table.name in (child.name, parent)
                    if connects and share >= _SHARE_WITHOUT_NAME and keys_used >= most_used:
                        most_used, best = keys_used, (child, column, parent)
        if best:
            self._add_guess(*best)

    def _add_guess(self, table: StoredTable, column: str, parent: str) -> None:
        self.guesses.append(f"{_shown(table, (column,))} links to {show(parent)}")
        table.links.append(Link((column,), parent))

    def _unlinked_columns(self, table: StoredTable) -> list[str]:
        """Return the columns that are in no link and could be, since they hold no fractions."""
        linked = {column for link in table.links for column in link.columns}
        return [
            name
            for name, column in table.columns.items()
            if name not in linked and not any(map(_is_fraction, column.cells[:_SAMPLE]))
        ]

    def _shares(self, table: StoredTable, column: str) -> dict[str, float]:
        """Return, for each table that a column could link to, the share of its values found."""
        cells = self._sample(table.name, column)
        shares = {}
        for name, other in self.tables.items():
            would_be_circle = table.key == (column,) and (
                other is table or _takes_key_from(other, table)
            )
            if len(other.key) == 1 and not would_be_circle:
                shares[name] = len(cells & self._distinct(name, other.key)) / max(1, len(cells))
        return shares

    def _is_linked(self, table: StoredTable) -> bool:
        """Return whether a table has a link to or from another one."""
        pairs = [(name, link.table) for name, other in self.tables.items() for link in other.links]
        return any(table.name in pair and pair[0] != pair[1] for pair in pairs)

    def _note_loose_ends(self, table: StoredTable) -> None:
        """Note the links that lead to no row, and a table that is linked to nothing."""
        for link in (link for link in table.links if link.table in self.tables):
            known = self._distinct(link.table, link.targets or self.tables[link.table].key)
            if dangling := sorted(map(str, self._distinct(table.name, link.columns) - known)):
                self.notes.append(
                    f"{_shown(table, link.columns)} has {counted(len(dangling), 'value')} that "
                    f"no row of {show(link.table)} has: {listing(map(show, dangling), 3)}."
                )
        if len(self.tables) > 1 and not self._is_linked(table):
            self.notes.append(f"{show(table.name)} has no link to or from another table.")


def _sample(table: StoredTable, column: str) -> set[str | None]:
    """Return the distinct constants of some rows that are spread evenly over a column."""
    return set(as_constants(table.columns[column].cells[:: 1 + table.size // _SAMPLE])) - {None}


def _is_fraction(cell: object) -> bool:
    return isinstance(cell, float) and not cell.is_integer()


def _takes_key_from(table: StoredTable, other: StoredTable) -> bool:
    """Return whether a table's key refers to another table, by a link or judging by its name."""
    if any(link.columns == table.key and link.table == other.name for link in table.links):
        return True
    return (
        len(table.key) == 1
        and _is_named_for(other.key[0], other.name, "id")
        and not _is_named_for(table.key[0], table.name, "id")
    )


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _stem(name: str) -> str:
    """Return a name without case, punctuation or the ending of a plural."""
    return re.sub(r"(ies|y|es|s|e)+$", "", _letters(name)) or _letters(name)


def _is_named_for(column: str, table: str, key: str) -> bool:
    """Return whether a column is named for a table: as shop, shop_id, old_shop_id or its key."""
    without_key = _letters(column).removesuffix(key.casefold()).removesuffix("id")
    stems = {_stem(column), _stem(without_key)}
    if is_named_as_key(column):
        words = re.split(r"[ _.-]|(?<=[a-z])(?=[A-Z])", re.sub(_KEY_ENDING, "", column))
        stems.add(_stem(words[-1]))
    has_key_name = key.lower() not in _COMMON_KEY_NAMES and column.casefold() == key.casefold()
    return _stem(table) in stems or has_key_name


def _abbreviates(column: str, table: str) -> bool:
    """Return whether a name is like cust_id, for the table customers."""
    short = _letters(re.sub(_KEY_ENDING, "", column))
    return len(short) > 2 and table.casefold().startswith(short)


def _as_spelled(table: StoredTable, columns: ColumnNames) -> ColumnNames:
    """Return those of some columns that a table has, in its own letter case."""
    own = {column.lower(): column for column in table.columns}
    return tuple(own[column.lower()] for column in columns if column.lower() in own)


def _shown(table: StoredTable, columns: ColumnNames) -> str:
    return show(f"{table.name}.{'+'.join(columns)}")
