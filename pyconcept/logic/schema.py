"""Which table and columns of a database each relation stands for.

orders(y)                 y is the key of a row
orders.amount(y, a)       that row's amount is a; a null gives no fact
orders.on.yyyymmdd(y, d)  its column `on` holds a date or a time on the day d (see `days`)
orders.shop+till(y, z)    its columns shop and till together are the key z of another table
enrolled(x, y)            a table of two links and nothing else has that row
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from pyconcept.core.text import fold, quoted, show
from pyconcept.logic.literal import Signature

ColumnNames = tuple[str, ...]


class Link(NamedTuple):
    """A foreign key. With no `targets`, it refers to the other table's key."""

    columns: ColumnNames
    table: str
    targets: ColumnNames = ()


class KeyedTable(NamedTuple):
    """`untidy` are the columns that store numbers as text and, in the key, those with nulls."""

    name: str
    key: ColumnNames
    links: tuple[Link, ...] = ()
    untidy: ColumnNames = ()

    def relation(self, *columns: str) -> Signature:
        return f"{self.name}.{'+'.join(columns)}", 2

    def __str__(self) -> str:
        words = [f"table {show(self.name)} key {_listed(self.key)}"]
        words += [f"link {_listed(link.columns)} to {show(link.table)}" for link in self.links]
        return " ".join([*words, f"untidy {_listed(self.untidy)}"] if self.untidy else words)


class Outcome(NamedTuple):
    """The column that is learned, and its positive class."""

    table: str
    column: str
    positive: str

    @property
    def labels(self) -> Signature:
        return f"{self.table}.{self.column}", 2

    @property
    def target(self) -> Signature:
        return f"{self.table}.{self.column}_is_{self.positive}", 1

    def is_class(self, given: object) -> bool:
        """Whether an option names the positive class. SQLite stores true as 1."""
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
    """The tables of a database. Other data has none, and then this is false."""

    tables: tuple[KeyedTable, ...] = ()
    outcome: Outcome | None = None

    def __bool__(self) -> bool:
        return bool(self.tables)

    def origin(self, relation: Signature) -> Origin | None:
        name, arity = relation
        for table in sorted(self.tables, key=lambda table: -len(table.name)):
            if relation == (table.name, 1):
                return Origin(table, (table.key,))
            if name == table.name and arity == len(table.key):
                return Origin(table, tuple((column,) for column in table.key))
            if arity == 2 and name.startswith(f"{table.name}."):
                joint = (k.columns for k in table.links if table.relation(*k.columns) == relation)
                return Origin(table, (table.key, next(joint, (name[len(table.name) + 1 :],))))
        return None

    def short_names(self, relations: Iterable[Signature]) -> dict[Signature, Signature]:
        """The relations that a column's name alone can mean, by that name, folded."""
        found: dict[Signature, list[Signature]] = {}
        for relation in relations if self else ():
            if (origin := self.origin(relation)) and origin.table.name != relation[0]:
                column = relation[0][len(origin.table.name) + 1 :]
                found.setdefault((fold(column), 2), []).append(relation)
        return {short: same[0] for short, same in found.items() if len(same) == 1}

    def part(self, relations: Iterable[Signature]) -> Schema:
        """What a saved program must know of the schema, if it reads these relations."""
        used: dict[str, set[ColumnNames]] = {}
        if self.outcome:
            relations = [(self.outcome.table, 1), *relations]
        for table, arguments in filter(None, map(self.origin, relations)):
            used.setdefault(table.name, set()).update(arguments)
        tables = []
        for table in (table for table in self.tables if table.name in used):
            read = used[table.name]
            links = tuple(k for k in table.links if len(k.columns) > 1 and k.columns in read)
            untidy = tuple(c for c in table.untidy if any(c in columns for columns in read))
            tables.append(table._replace(links=links, untidy=untidy))
        return replace(self, tables=tuple(tables))

    def lines(self) -> list[str]:
        """The statements that say it in the language."""
        return list(map(str, filter(None, (*self.tables, self.outcome))))


def _listed(columns: ColumnNames) -> str:
    return ", ".join(map(show, columns))
