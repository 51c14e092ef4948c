"""Reading a database's columns again, in the way that saved rules were learned with.

New data is loaded before its rules are known, so each column of text is first read as its own
cells suggest. That can differ from training: `1.200` needs the decimal commas of the old data, and
`250.0` is a code only if the column also has one such as `008`. The rules' `stored` lines say how
they read each column, and `Rereader` gives the facts under that reading.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pyconcept.core.storage import Storage, Trait
from pyconcept.core.text import fold
from pyconcept.logic.clause import Clause, Facts, Row, Signature, without_aggregates
from pyconcept.logic.constants import number_of
from pyconcept.logic.days import AS_DAY
from pyconcept.logic.schema import Schema
from pyconcept.read.databases.stored import ColumnFacts, Constants
from pyconcept.read.databases.values import READINGS, ValueColumn

# The traits that change which constants a column's cells give.
_READING_TRAITS = frozenset({*READINGS, Trait.DECIMAL_COMMAS, Trait.TEXT_FILE})


class _FirstReading(NamedTuple):
    """A column with the keys of its rows, and how its values and its days were first read."""

    source: ValueColumn
    keys: Constants
    values: Storage
    days: Storage | None


class Rereader:
    """The columns of text in a loaded database. It is what `Task.stored` holds."""

    def __init__(self) -> None:
        self._columns: dict[str, _FirstReading] = {}  # by TABLE.COLUMN, folded

    def add(
        self, source: ValueColumn, keys: Constants, values: Storage, days: Storage | None
    ) -> None:
        source.release()
        self._columns[fold(source.name)] = _FirstReading(source, keys, values, days)

    def facts_for(self, schema: Schema, clauses: Sequence[Clause]) -> Facts:
        """Return the relations of some clauses that their schema reads otherwise than we did."""
        facts: dict[Signature, Sequence[Row]] = {}
        clauses = list(map(without_aggregates, clauses))
        for relation in {literal.signature for clause in clauses for literal in clause.body}:
            loaded = self._columns.get(fold(relation[0].removesuffix(AS_DAY)))
            if not (loaded and (origin := schema.origin(relation)) and relation[1] == 2):
                continue
            column = origin.arguments[1][0]
            stated = origin.table.storage(column)
            is_day = relation[0].endswith(AS_DAY)
            if is_day:
                constants = _days(loaded, stated)
            else:
                may_be_marked = column not in origin.table.untidy
                constants = _values(
                    loaded, stated, may_be_marked and _needs_numbers(relation, clauses)
                )
            if constants is not None:
                name = loaded.source.name + (AS_DAY if is_day else "")
                facts[name, 2] = ColumnFacts.of(loaded.keys, constants)
            loaded.source.release()
        return facts

    def labels(self, relation: Signature) -> Sequence[Row] | None:
        """Return a column's facts as they are when it is the target, if that differs."""
        loaded = self._columns.get(fold(relation[0]))
        if loaded is None or not loaded.values.has(Trait.NUMBERS):
            return None
        return ColumnFacts.of(loaded.keys, loaded.source.values(allow_marks=False).constants)


def _values(loaded: _FirstReading, stated: Storage, needs_numbers: bool) -> Constants | None:
    """Return a column's constants under a stated storage, or None if they would not change."""
    source = loaded.source
    if stated.has(*READINGS):
        is_same = stated.traits & _READING_TRAITS == loaded.values.traits & _READING_TRAITS
        return None if is_same else source.constants(stated)
    # The rules don't say. If they take the cells for words, such as "6%", the cells stay words.
    if source.doubt and source.is_from_file:
        raise source.doubt
    if loaded.values.has(Trait.NUMBERS) and not needs_numbers:
        return source.values(allow_marks=False).constants
    return None


def _days(loaded: _FirstReading, stated: Storage) -> Constants | None:
    """Return a column's days under a stated storage, or None if they would not change."""
    if stated.spellings and (loaded.days is None or stated.date_order != loaded.days.date_order):
        days = loaded.source.days(stated)
        return days and days.constants
    if loaded.source.doubt and not stated.spellings:
        raise loaded.source.doubt
    return None


def _needs_numbers(relation: Signature, clauses: Sequence[Clause]) -> bool:
    """Return whether some clause names a number in a column, compares it or passes it on."""

    def uses(clause: Clause) -> Iterator[bool]:
        tests = [clause.head, *(t for t in clause.body if t.builtin and t.relation != "!=")]
        for literal in (literal for literal in clause.body if literal.signature == relation):
            value = literal.arguments[1]
            if isinstance(value, int):
                yield any(value in test.arguments for test in tests)
            else:
                yield isinstance(value, str) and number_of(value) is not None

    return any(used for clause in clauses for used in uses(clause))
