"""An SQLite file as a task."""

from __future__ import annotations

from pyconcept.errors import Place
from pyconcept.logic.bias import ClauseBias
from pyconcept.logic.task import Task
from pyconcept.options import ReadOptions
from pyconcept.read.databases.database import Database
from pyconcept.read.databases.sqlite import read_sqlite
from pyconcept.read.source import blaming


def load_database(path: str, options: ReadOptions) -> Task:
    """With no target, it is data for saved rules, which know their own."""
    with blaming(Place(path)):
        database = Database(read_sqlite(path), options)
    bias = database.widened(ClauseBias(relations=tuple(database.usable)))
    task = Task(database.facts, types=database.types, bias=bias, source=path, notes=database.notes)
    return task.labelled(database.schema)
