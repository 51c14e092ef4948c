"""Reading the tables of an SQLite file, without changing it or leaving anything beside it.

Views, virtual tables and generated columns are left out, because they could restate the target.
The exception is a generated column that is a part of a declared link.
"""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from pyconcept.core.sql import identifier
from pyconcept.core.storage import Storage, Trait
from pyconcept.core.text import show
from pyconcept.errors import InputError, Place
from pyconcept.logic.schema import Link
from pyconcept.read.databases.stored import Stored, StoredColumn, StoredTable

MOST_CELLS = 40_000_000
_BATCH_ROWS = 2**11  # rows that are turned into columns at once; more leave the CPU's cache

_WAL_FLAG = slice(18, 19)  # this byte of the file is 2 if it uses a write-ahead log
_COLLATE = r"""(?i)\bCOLLATE\s*("[^"]*"|'[^']*'|`[^`]*`|\[[^]]*]|\w+)"""
_ROW_ID_NAMES = ("_rowid_", "oid", "rowid")  # each means the row's number, unless a column has it
# The tables in which SQLite's own kinds of virtual table keep their data, as NAME_SUFFIX.
_SHADOW_SUFFIXES = {
    "fts[34]": ("content", "segments", "segdir", "docsize", "stat"),
    "fts5": ("content", "data", "idx", "docsize", "config"),
    "rtree|rtree_i32|geopoly": ("node", "rowid", "parent"),
}


class _Declaration(NamedTuple):
    """A column as the schema declares it. `key_position` is from 1, or 0 outside the key."""

    name: str
    type: str
    key_position: int
    is_generated: bool


def read_sqlite(path: str) -> list[StoredTable]:
    """Return the ordinary tables of an SQLite file, with their declared keys and links."""
    place = Place(path)
    try:
        with _opened(Path(path).resolve()) as db:
            tables = _read_tables(db, place)
    except (sqlite3.Error, OSError) as error:
        suggestion = "Check that it is whole and not encrypted, and that no program is writing it."
        if "decode" in str(error):
            suggestion = "Store that text as UTF-8."
        raise InputError(f"the database can't be read: {error}", suggestion, place) from None
    if not tables:
        raise InputError("the database has no tables", "Check that it is the right file.", place)
    return tables


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a database read-only, in a way that creates no file in its folder.

    To read a database that uses a write-ahead log, SQLite creates the log and an index of it
    (`-wal` and `-shm`) unless they are there already, and a read-only connection can't remove them.
    """
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    with path.open("rb") as file:
        uses_log = file.read(_WAL_FLAG.stop)[_WAL_FLAG] == b"\2"
    before = path.stat()
    size = before.st_size + (log.stat().st_size if log.exists() else 0)
    has_no_locks = uses_log and not (log.exists() and index.exists())
    with ExitStack() as stack:
        uri = f"{path.as_uri()}?mode=ro"
        if has_no_locks and log.exists():  # the latest changes are only in the log
            import shutil
            import tempfile

            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy")
            shutil.copyfile(path, copy)
            shutil.copyfile(log, f"{copy}-wal")
            uri = f"{copy.as_uri()}?mode=ro"
        elif has_no_locks:  # no program has it open, so the file itself holds everything
            uri += "&immutable=1"
        db = stack.enter_context(closing(_connect(uri)))
        # No stored value is larger than its file, but a generated column could compute one.
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(2 * size + 2**16, 2**30))
        db.execute("BEGIN")  # so that all the tables are read as of one moment
        yield db
    if has_no_locks and os.stat(path).st_mtime_ns != before.st_mtime_ns:
        raise OSError("it changed while it was being read")


def _read_tables(db: sqlite3.Connection, place: Place) -> list[StoredTable]:
    """Read every ordinary table, with its links.

    The columns are chosen and the rows counted first, so that a database with too many cells is
    refused before any of them is loaded.
    """
    links = {name: _links(db, name) for name in _table_names(db)}
    linked = set()  # each table and column, in lower case, that is at either end of a link
    for name in links:
        for link in links[name]:
            linked |= {(name.lower(), column.lower()) for column in link.columns}
            linked |= {(link.table.lower(), column.lower()) for column in link.targets}
    columns = {name: _declarations(db, name) for name in links}
    wanted = {
        name: [c for c in own if not c.is_generated or (name.lower(), c.name.lower()) in linked]
        for name, own in columns.items()
    }
    rows = {
        name: db.execute(f"SELECT count(*) FROM {identifier(name)}").fetchone() for name in links
    }
    if sum(rows[name][0] * len(own) for name, own in wanted.items()) > MOST_CELLS:
        cause = f"the database has more than {MOST_CELLS:,} cells"
        raise InputError(cause, "Copy some of its tables or rows to a new file.", place)
    tables = []
    for name, own in wanted.items():
        taken = {column.name.lower() for column in columns[name]}
        row_id = next((alias for alias in _ROW_ID_NAMES if alias not in taken), "")
        tables.append(_read_table(db, name, own, row_id, place))
        tables[-1].links = links[name]
    return tables


def _connect(uri: str) -> sqlite3.Connection:
    """Connect to a database, with a stand-in for each collation that only its own program has.

    SQLite wants to have a column's collation even where it compares nothing, as in our queries,
    and it must have it before it first reads the schema.
    """
    with closing(sqlite3.connect(uri, uri=True)) as first:
        schema = " ".join(sql or "" for (sql,) in first.execute("SELECT sql FROM sqlite_master"))
    db = sqlite3.connect(uri, uri=True)
    for name in {found.strip("\"'`[]").upper() for found in re.findall(_COLLATE, schema)}:
        if name not in ("BINARY", "NOCASE", "RTRIM"):
            db.create_collation(name, lambda one, other: 0)  # under it, all texts are equal
    return db


def _table_names(db: sqlite3.Connection) -> list[str]:
    """Return the tables that hold the user's data: not SQLite's own, and not virtual ones."""
    query = "SELECT name, rootpage, sql FROM sqlite_master WHERE type = 'table' ORDER BY rowid"
    listed = db.execute(query).fetchall()
    shadows = set()
    for name, page, definition in listed:
        if page:
            continue  # only a virtual table has no root page, and only it has shadow tables
        for module, suffixes in _SHADOW_SUFFIXES.items():
            if re.search(rf"(?i)\bUSING\W+(?:{module})\b", definition):
                # With the option content=, the text is in a table of the user's, of any name.
                own = {"content"} if re.search(r"(?i)\bcontent\s*=", definition) else set()
                shadows |= {f"{name}_{suffix}".lower() for suffix in set(suffixes) - own}
    ordinary = (name for name, page, _ in listed if page and not name.startswith("sqlite_"))
    return [name for name in ordinary if name.lower() not in shadows]


def _declarations(db: sqlite3.Connection, table: str) -> list[_Declaration]:
    query = "SELECT name, upper(type), pk, hidden > 1 FROM pragma_table_xinfo(?)"
    return list(map(_Declaration._make, db.execute(query, (table,))))


def _links(db: sqlite3.Connection, table: str) -> list[Link]:
    """Return a table's foreign keys. One that names no target columns gets empty `targets`."""
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    links = []
    for _, parts in groupby(db.execute(query, (table,)), itemgetter(0)):
        _, others, own, theirs = zip(*parts, strict=True)
        links.append(Link(own, others[0], () if None in theirs else theirs))
    return links


def _read_table(
    db: sqlite3.Connection, name: str, declared: list[_Declaration], row_id: str, place: Place
) -> StoredTable:
    """Read some columns of a table. `row_id` is how a query can ask for a row's number, or ""."""
    notes = []
    for column in [column for column in declared if column.is_generated]:
        try:
            db.execute(f"SELECT count({identifier(column.name)}) FROM {identifier(name)}")
        except sqlite3.Error as error:  # it may call a function that only its own program has
            declared.remove(column)
            notes.append(f"Left out {show(f'{name}.{column.name}')}, which gives: {error}.")
    in_key = sorted((c for c in declared if c.key_position), key=lambda c: c.key_position)
    needs_row_id = bool(row_id) and not in_key
    selected = [identifier(column.name) for column in declared] + ([row_id] if needs_row_id else [])
    cells: list[list[Stored]] = [[] for _ in selected]
    cursor = db.execute(f"SELECT {', '.join(selected)} FROM {_in_stored_order(db, name)}")
    while rows := cursor.fetchmany(_BATCH_ROWS):
        for own, more in zip(cells, zip(*rows, strict=True), strict=True):
            own += more
    numbers = cells.pop() if needs_row_id else range(1, len(cells[0]) + 1)
    row_numbers = StoredColumn(numbers, Storage(row_id).having(Trait.ROW_NUMBER))
    definition = db.execute("SELECT sql FROM sqlite_master WHERE name = ?", (name,)).fetchone()[0]
    has_collations = "collate" in definition.lower()
    columns = {
        column.name: _column(
            column, own, _collation(db, name, column) if has_collations else "BINARY"
        )
        for column, own in zip(declared, cells, strict=True)
    }
    key = tuple(column.name for column in in_key)
    return StoredTable(name, columns, row_numbers, lambda _: place, key, notes=notes)


def _in_stored_order(db: sqlite3.Connection, table: str) -> str:
    """Return a FROM that reads a table itself, and not by way of an index.

    Going from an index to its rows may need a collation that we don't have.
    """
    has_no_row_ids = db.execute("SELECT 1 FROM pragma_index_info(?)", (table,)).fetchone()
    query = "SELECT name FROM pragma_index_list(?) WHERE origin = 'pk'"
    if has_no_row_ids:  # such a table is stored as the index of its key
        (own_index,) = db.execute(query, (table,)).fetchone()
        return f"{identifier(table)} INDEXED BY {identifier(own_index)}"
    return f"{identifier(table)} NOT INDEXED"


def _column(declared: _Declaration, cells: list[Stored], collation: str) -> StoredColumn:
    """Return a column's cells, with how its declared type and collation make them compare."""
    storage = Storage()
    if collation != "BINARY":
        storage = storage.having(Trait.COLLATED)
    if "BOOL" in declared.type:
        storage = storage.having(Trait.BOOLEAN)
    # These are SQLite's rules for a type's affinity, in their order.
    is_numeric = "INT" in declared.type or not re.search("CHAR|CLOB|TEXT|BLOB|^$", declared.type)
    return StoredColumn(
        cells,
        storage,
        collation=collation,
        has_numeric_affinity=is_numeric,
        is_generated=declared.is_generated,
    )


def _collation(db: sqlite3.Connection, table: str, column: _Declaration) -> str:
    """Return BINARY, NOCASE, RTRIM or OTHER. No pragma tells it, so it is tried out.

    The text `a` is put under the column in a union, where it takes on the column's collation.
    """
    union = f"SELECT {identifier(column.name)} AS c FROM {identifier(table)} WHERE 0"
    query = f"SELECT c = 'A', c = 'a ' FROM ({union} UNION ALL SELECT 'a' LIMIT 1)"
    names = {(0, 0): "BINARY", (1, 0): "NOCASE", (0, 1): "RTRIM", (1, 1): "OTHER"}
    return names[db.execute(query).fetchone()]
