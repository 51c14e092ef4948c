"""Which table and which columns of a database each relation stands for.

    orders(y)                 y is the key of a row
    orders.amount(y, a)       that row's amount is a; a null gives no fact
    orders.on.yyyymmdd(y, d)  its column `on` holds a date or a time on the day d (see `days.py`)
    orders.shop+till(y, z)    its columns shop and till together are the key z of another table
    enrolled(x, y)            a table of two links and nothing else has that row

The reader of databases makes a `Schema`. A program saves the part that it uses as `table`, `stored`
and `target` lines, from which it finds its columns in new data and writes its SQL.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Protocol

from pyconcept.core.storage import Storage
from pyconcept.core.text import fold, quoted, show
from pyconcept.logic.literal import Row, Signature

if TYPE_CHECKING:
    from pyconcept.logic.clause import Clause, Facts

ColumnNames = tuple[str, ...]


class Link(NamedTuple):
    """A foreign key: `columns` refer to the `targets` of another table, by default to its key."""

    columns: ColumnNames
    table: str
    targets: ColumnNames = ()


class KeyedTable(NamedTuple):
    """A table of the schema.

    Attributes
    ----------
    unique : tuple
        Each group of several columns, other than the key, to which some link refers.
    untidy : tuple of str
        The columns of the key that have nulls. A column outside the key is one that stores plain
        numbers as text, as the rules of format version 2 noted it.
    stored : tuple
        Pairs of a column and how it is stored. A column's days count as a column of their own.
    """

    name: str
    key: ColumnNames
    links: tuple[Link, ...] = ()
    unique: tuple[ColumnNames, ...] = ()
    untidy: ColumnNames = ()
    stored: tuple[tuple[str, Storage], ...] = ()

    def relation(self, *columns: str) -> Signature:
        """Return the relation between a row and its value in one column, or in several together."""
        return f"{self.name}.{'+'.join(columns)}", 2

    def storage(self, column: str) -> Storage:
        """Return how a column is stored."""
        return dict(self.stored).get(column, Storage())

    def storing(self, storages: Mapping[str, Storage]) -> KeyedTable:
        """Return the table with these storages of its columns, apart from the empty ones."""
        return self._replace(stored=tuple(pair for pair in storages.items() if pair[1]))

    def __str__(self) -> str:
        words = [f"table {show(self.name)} key {_listed(self.key)}"]
        words += [f"link {_listed(link.columns)} to {show(link.table)}" for link in self.links]
        words += [f"unique {_listed(columns)}" for columns in self.unique]
        return " ".join([*words, f"untidy {_listed(self.untidy)}"] if self.untidy else words)


class Outcome(NamedTuple):
    """The column that is learned, and its positive class."""

    table: str
    column: str
    positive: str

    @property
    def labels(self) -> Signature:
        """The relation that gives each row's class."""
        return f"{self.table}.{self.column}", 2

    @property
    def target(self) -> Signature:
        """The relation that the rules define: the rows that have the positive class."""
        return f"{self.table}.{self.column}_is_{self.positive}", 1

    def is_class(self, given: object) -> bool:
        """Return whether an option names the positive class. SQLite stores true as 1."""
        word = fold(str(given))
        return fold(self.positive) in (word, {"true": "1", "false": "0"}.get(word))

    def __str__(self) -> str:
        name, positive = (t if show(t) == t else quoted(t) for t in (self.labels[0], self.positive))
        return f"target {name}: {positive}"


class Origin(NamedTuple):
    """A relation's table, and the columns behind each of its arguments."""

    table: KeyedTable
    arguments: tuple[ColumnNames, ...]


@dataclass(frozen=True)
class Schema:
    """The tables of a database, and its target. It is false for data that is no database."""

    tables: tuple[KeyedTable, ...] = ()
    outcome: Outcome | None = None

    def __bool__(self) -> bool:
        return bool(self.tables)

    def origin(self, relation: Signature) -> Origin | None:
        """Return the table and the columns that a relation stands for, if there are any."""
        name, arity = relation
        # A table's name may hold a dot, so the longest name that fits is taken.
        for table in sorted(self.tables, key=lambda table: -len(table.name)):
            if relation == (table.name, 1):
                return Origin(table, (table.key,))
            if name == table.name and arity == len(table.key):
                return Origin(table, tuple((column,) for column in table.key))
            if arity == 2 and name.startswith(f"{table.name}."):
                groups = (*(link.columns for link in table.links), *table.unique)
                joint = (columns for columns in groups if table.relation(*columns) == relation)
                single = (name.removeprefix(f"{table.name}."),)
                return Origin(table, (table.key, next(joint, single)))
        return None

    def short_names(self, relations: Iterable[Signature]) -> dict[Signature, Signature]:
        """Return the relations that a column's name alone can mean, by that name, folded."""
        found: dict[Signature, list[Signature]] = {}
        for relation in relations if self else ():
            if (origin := self.origin(relation)) and origin.table.name != relation[0]:
                column = relation[0].removeprefix(f"{origin.table.name}.")
                found.setdefault((fold(column), 2), []).append(relation)
        return {short: same[0] for short, same in found.items() if len(same) == 1}

    def part(self, relations: Iterable[Signature]) -> Schema:
        """Return what a saved program must know of the schema, if it reads these relations."""
        used: dict[str, set[ColumnNames]] = {}
        if self.outcome:
            relations = [(self.outcome.table, 1), *relations]
        for table, arguments in filter(None, map(self.origin, relations)):
            used.setdefault(table.name, set()).update(arguments)
        tables = (_part_of(table, used[table.name]) for table in self.tables if table.name in used)
        return replace(self, tables=tuple(tables))

    def lines(self) -> list[str]:
        """Return the statements that say it in the language."""
        stored = (
            storage.statement(f"{table.name}.{column}")
            for table in self.tables
            for column, storage in table.stored
        )
        return [*map(str, self.tables), *stored, *([str(self.outcome)] if self.outcome else [])]


class StoredColumns(Protocol):
    """The cells behind a database's facts, which saved rules may need to have read otherwise."""

    def facts_for(self, schema: Schema, clauses: Sequence[Clause]) -> Facts:
        """Return the relations of some clauses that differ when read as their schema says."""

    def labels(self, relation: Signature) -> Sequence[Row] | None:
        """Return a column's facts as they are when it is the target, if that differs."""


def _part_of(table: KeyedTable, used: set[ColumnNames]) -> KeyedTable:
    """Return a table with only what is said of some columns. A link of one column needs no line."""
    columns = {column for group in used for column in group}
    return table._replace(
        links=tuple(link for link in table.links if len(link.columns) > 1 and link.columns in used),
        unique=tuple(group for group in table.unique if group in used),
        untidy=tuple(column for column in table.untidy if column in columns),
        stored=tuple(pair for pair in table.stored if pair[0] in columns),
    )


def _listed(columns: ColumnNames) -> str:
    return ", ".join(map(show, columns))
