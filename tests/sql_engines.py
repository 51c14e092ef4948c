"""SQLite, DuckDB and PostgreSQL behind one interface, each loading files with its own reader.

PostgreSQL is used only if PYCONCEPT_TEST_POSTGRES holds a connection string, such as
`host=/tmp/socket dbname=postgres`. Its tables are temporary.
"""

import csv
import os
import sqlite3

import duckdb
import pytest

SERVER = "PYCONCEPT_TEST_POSTGRES"


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def csv_rows(path, separator):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


class Engine:
    def rows(self, query):
        return [tuple(row) for row in self.connection.execute(query).fetchall()]

    def create(self, table, names, types):
        columns = ", ".join(f"{quoted(n)} {t}" for n, t in zip(names, types, strict=True))
        self.connection.execute(f"DROP TABLE IF EXISTS {quoted(table)}")
        self.connection.execute(f"CREATE TEMPORARY TABLE {quoted(table)} ({columns})")

    def insert(self, table, rows, mark="?"):
        if rows:
            marks = ", ".join([mark] * len(rows[0]))
            cursor = self.connection if mark == "?" else self.connection.cursor()
            cursor.executemany(f"INSERT INTO {quoted(table)} VALUES ({marks})", rows)


class SQLite(Engine):
    """As its shell's `.import` does, it inserts text, which a column's affinity may convert."""

    name = "sqlite"

    def __init__(self):
        self.connection = sqlite3.connect(":memory:")

    def load_csv(self, table, path, types, separator=","):
        header, *rows = csv_rows(path, separator)
        self.create(table, header, types)
        self.insert(table, rows)


class DuckDB(Engine):
    """It detects the types itself."""

    name = "duckdb"

    def __init__(self):
        self.connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": 0})
        self.connection.execute("SET TimeZone = 'Asia/Kolkata'")

    def load_csv(self, table, path, types, separator=","):
        query = "FROM read_csv(?, header = true, delim = ?, quote = '\"', escape = '\"')"
        self._load(table, query, str(path), separator)

    def load_parquet(self, table, path):
        self._load(table, "FROM read_parquet(?)", str(path))

    def _load(self, table, query, *arguments):
        self.connection.execute(
            f"CREATE OR REPLACE TEMP TABLE {quoted(table)} AS {query}", arguments
        )


class PostgreSQL(Engine):
    """It copies a file into columns of the given types."""

    name = "postgres"

    def __init__(self):
        if not os.environ.get(SERVER):
            pytest.skip(f"{SERVER} names no server")
        import psycopg

        self.connection = psycopg.connect(os.environ[SERVER], autocommit=True)
        self.connection.execute("SET search_path = pg_temp")
        self.connection.execute("SET TimeZone = 'America/Los_Angeles'")

    def load_csv(self, table, path, types, separator=","):
        self.create(table, csv_rows(path, separator)[0], types)
        command = f"COPY {quoted(table)} FROM STDIN (FORMAT csv, HEADER, DELIMITER '{separator}')"
        with self.connection.cursor().copy(command) as copy:
            copy.write(path.read_bytes())

    def insert(self, table, rows):
        super().insert(table, rows, "%s")


@pytest.fixture(params=[SQLite, DuckDB, PostgreSQL], ids=lambda kind: kind.name)
def engine(request):
    opened = request.param()
    yield opened
    opened.connection.close()
