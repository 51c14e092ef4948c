"""The tables of an SQLite file, which is opened read-only."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from pyconcept.core.sql import identifier
from pyconcept.errors import InputError, Place
from pyconcept.logic.schema import Link
from pyconcept.read.databases.stored import ROW_NUMBER, Stored, StoredTable

MOST_CELLS = 40_000_000
_BATCH = 2**11  # rows that are turned into columns at once


def read_sqlite(path: str) -> list[StoredTable]:
    """Views, virtual tables and generated columns are left out: they could restate the target."""
    place = Place(path)
    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)) as db:
            db.execute("PRAGMA trusted_schema = OFF")
            db.execute("BEGIN")  # so that all the tables are of one moment
            columns = {name: _columns(db, name) for name in _table_names(db)}
            if sum(_count(db, name) * len(own) for name, own in columns.items()) > MOST_CELLS:
                cause = f"the database has more than {MOST_CELLS:,} cells"
                raise InputError(cause, "Copy some of its tables or rows to a new file.", place)
            tables = [_table(db, name, own, place) for name, own in columns.items()]
    except sqlite3.Error as error:
        mend = "Check that it is whole and not encrypted, and that no program is writing to it."
        raise InputError(f"the database can't be read: {error}", mend, place) from None
    if not tables:
        raise InputError("the database has no tables", "Check that it is the right file.", place)
    return tables


def _table_names(db: sqlite3.Connection) -> list[str]:
    query = "SELECT name, rootpage FROM sqlite_master WHERE type = 'table' ORDER BY rowid"
    listed = db.execute(query).fetchall()
    internal = ("sqlite_", *(f"{name}_" for name, page in listed if not page))
    return [name for name, page in listed if page and not name.startswith(internal)]


def _columns(db: sqlite3.Connection, table: str) -> dict[str, int]:
    """Each column's place in the primary key, from 1, or 0."""
    return dict(db.execute("SELECT name, pk FROM pragma_table_info(?)", (table,)))


def _count(db: sqlite3.Connection, table: str) -> int:
    return int(db.execute(f"SELECT count(*) FROM {identifier(table)}").fetchone()[0])


def _table(db: sqlite3.Connection, name: str, columns: dict[str, int], place: Place) -> StoredTable:
    key = tuple(sorted(filter(columns.__getitem__, columns), key=columns.__getitem__))
    selected = [*map(identifier, columns), *([] if key else [ROW_NUMBER])]
    cells: list[list[Stored]] = [[] for _ in selected]
    cursor = db.execute(f"SELECT {', '.join(selected)} FROM {identifier(name)}")
    while rows := cursor.fetchmany(_BATCH):
        for column, more in zip(cells, zip(*rows, strict=True), strict=True):
            column += more
    numbers = range(len(cells[0])) if key else cells.pop()
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    links = []
    for _, parts in groupby(db.execute(query, (name,)), itemgetter(0)):
        _, others, own, theirs = zip(*parts, strict=True)
        links.append(Link(own, others[0], () if None in theirs else theirs))
    stored = dict(zip(columns, cells, strict=True))
    return StoredTable(name, {**stored}, numbers, lambda _: place, key, links)
