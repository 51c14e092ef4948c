"""The `table` statements of a text.

In a file of data, they name the CSV files of a database, with their keys and links. In saved rules,
they name no file, and only state the schema that the rules were learned on.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyconcept.core.storage import Storage
from pyconcept.core.text import fold, show
from pyconcept.errors import InputError, Place
from pyconcept.logic.schema import KeyedTable, Link, Outcome, Schema
from pyconcept.options import ReadOptions
from pyconcept.read.databases.database import Database
from pyconcept.read.databases.stored import StoredTable, file_table
from pyconcept.read.dsl import statements as said
from pyconcept.read.dsl.document import Document
from pyconcept.read.options import reading_options
from pyconcept.read.source import Source, blaming
from pyconcept.read.tables.formats import format_of, read_table
from pyconcept.tables.names import Names


def stated_schema(document: Document) -> Schema:
    """Return the schema that the statements give, without reading any file."""
    tables = tuple(
        KeyedTable(t.name, t.key, tuple(Link(*link) for link in t.links), t.unique, t.untidy)
        for t in _declarations(document)
    )
    stored: dict[str, dict[str, Storage]] = {table.name: {} for table in tables}
    for subject, storage, place in document.all(said.StoredLine):
        if not (found := Schema(tables).origin((subject, 2))):
            suggestion = "Write the column as TABLE.COLUMN, and give its table a `table` line."
            raise InputError(f"{show(subject)} is no column of a table", suggestion, place)
        stored[found.table.name][found.arguments[1][0]] = storage
    tables = tuple(table.storing(stored[table.name]) for table in tables)
    target = document.target()
    origin = target and Schema(tables).origin((target.name, 2))
    if not (target and origin and target.classes):
        return Schema(tables)
    return Schema(tables, Outcome(origin.table.name, origin.arguments[1][0], target.classes[0]))


def read_database(document: Document, options: ReadOptions) -> Database:
    """Read the files of the tables as one database.

    The target is taken for a column, unless the text has facts or a declaration of that name.
    """
    declared = _declarations(document)
    names = Names((table.name for table in declared), "table")
    tables = [_read_table_file(table, document.source, options) for table in declared]
    for table, statement in zip(tables, declared, strict=True):
        with blaming(statement.place):
            for columns, other in statement.links:
                table.links.append(
                    Link(_header_names(table, columns), declared[names.find(other)].name)
                )
    place = Place(document.source.name)
    if (target := document.target()) and options["target"] is None:
        place = target.place
        stated = next(iter(target.classes), None)
        positive = stated if options["positive"] is None else options["positive"]
        options = options | {"target": target.name, "positive": positive}
    others = {fold(fact.atom.name) for fact in document.all(said.Fact)}
    others.update(fold(relation.name) for relation in document.all(said.RelationDeclaration))
    if fold(str(options["target"])) in others:
        options = options | {"target": None}
    with blaming(place):
        return Database(tables, options)


def _declarations(document: Document) -> list[said.TableDeclaration]:
    tables: dict[str, said.TableDeclaration] = {}
    for table in document.all(said.TableDeclaration):
        if (first := tables.setdefault(fold(table.name), table)) is not table:
            cause = f"{show(table.name)} is already declared, on line {first.place.line}"
            raise InputError(cause, "Rename or remove one.", table.place)
        if not (table.path or table.key):
            suggestion = 'Write it like: table Customer from "customers.csv" key id'
            raise InputError("this table has no file and no key", suggestion, table.place)
    return list(tables.values())


def _read_table_file(
    statement: said.TableDeclaration, source: Source, given: ReadOptions
) -> StoredTable:
    """Read one table's file, and set its key."""
    if statement.path is None:
        raise InputError("this table has no file", 'Add: from "its.csv"', statement.place)
    file = source.beside(statement.path, statement.place)
    options = reading_options(header=True, separator=given["separator"], decimal=given["decimal"])
    table = file_table(statement.name, read_table(file, format_of(file, options), options))
    with blaming(statement.place):
        table.key = _header_names(table, statement.key)
    return table


def _header_names(table: StoredTable, columns: Sequence[str]) -> tuple[str, ...]:
    """Return the names of some columns as the table's header spells them."""
    names = list(table.columns)
    return tuple(names[Names(names).find(column)] for column in columns)
