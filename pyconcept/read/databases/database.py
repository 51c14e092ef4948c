"""Linked tables as relational facts, and the choice of which relations rules may use.

`keys.py` settles the keys and links, and `values.py` reads the other columns. This module names a
relation for each (`logic/schema.py` lists the forms), gives its arguments their types, and leaves
out of the rules the columns that only identify rows. Every column still gives facts, so that saved
rules find what they need.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, cast

from pyconcept.core.storage import Storage
from pyconcept.core.text import counted, fold, show
from pyconcept.errors import InputError, Place, listing, option
from pyconcept.logic.bias import NUMBER, ClauseBias
from pyconcept.logic.clause import Clause, Facts, Row, Signature
from pyconcept.logic.days import AS_DAY
from pyconcept.logic.schema import ColumnNames, KeyedTable, Outcome, Schema
from pyconcept.logic.task import Task, Types
from pyconcept.logic.types import infer_types
from pyconcept.logic.world import domains
from pyconcept.options import Columns, ReadOptions
from pyconcept.read.databases.keys import Keys, is_named_as_key
from pyconcept.read.databases.rereading import Rereader
from pyconcept.read.databases.stored import ColumnFacts, Constants, StoredTable
from pyconcept.read.databases.values import WORD_SHARE, ValueColumn, Values
from pyconcept.read.options import column_list
from pyconcept.read.source import blaming
from pyconcept.read.tables.columns import ColumnReader
from pyconcept.read.tables.datasets import notes_of
from pyconcept.read.tables.roles import absent_positive, counts_rows, obvious_positive
from pyconcept.tables.names import Names

# Distinct words in a column. So few identify their rows only if none of them repeats.
_FEW = 10
# Cells that show whether a column of numbers only counts the rows.
_SAMPLE = 200
# A lookup table, such as one of countries, has names that rules may use although none repeats.
_LOOKUP_ROWS = 1000  # it has at most this many rows
_LOOKUP_COLUMNS = 3  # and this many columns, with its key and without its links
_LOOKUP_USES = 3  # and at least this many links lead to each of its rows, on average


class _FullName(NamedTuple):
    table: str
    column: str

    def __str__(self) -> str:
        return f"{self.table}.{self.column}"


def load_database(path: str, options: ReadOptions) -> Task:
    """Return an SQLite file as a task. With no target it is data for saved rules."""
    from pyconcept.read.databases.sqlite import read_sqlite

    with blaming(Place(path)):
        database = Database(read_sqlite(path), options)
    bias = database.widened(ClauseBias(relations=tuple(database.usable)))
    task = Task(database.facts, types=database.types, bias=bias, source=path, notes=database.notes)
    return replace(task, stored=database.rereader).labelled(database.schema)


class Database:
    """The facts of some linked tables.

    Attributes
    ----------
    facts, types : dict
        The rows of each relation, and the type of each of its arguments.
    usable : list
        The relations that learned rules may use.
    schema : Schema
        The tables behind the relations, and the target column if one was chosen.
    rereader : Rereader
        Reads the columns of text again, if saved rules need them read otherwise.
    notes : tuple of str
        What was guessed, and what looks wrong.
    """

    def __init__(self, tables: Sequence[StoredTable], options: ReadOptions) -> None:
        self._options = options
        self._keys = Keys(tables)
        self._tables = self._keys.tables
        self._guesses, self._notes = self._keys.guesses, self._keys.notes
        names = (_FullName(table.name, column) for table in tables for column in table.columns)
        self._columns = {str(name): name for name in names}
        self._nominal, self._kept = self._picked(options["nominal"]), self._picked(options["keep"])
        self._ignored = self._picked(options["ignore"]) - self._kept
        self._target = self._find(str(options["target"])) if options["target"] else None
        self._identifiers: list[str] = []  # the columns that a guess leaves out
        self._constant_types: list[str] = []  # the types whose values rules may name
        self.facts: dict[Signature, Sequence[Row]] = {}
        self.types: dict[Signature, tuple[str, ...]] = {}
        self.usable: list[Signature] = []
        self.rereader = Rereader()
        self.schema = Schema(tuple(map(self._add_table, tables)), None)
        self.schema = replace(self.schema, outcome=self._outcome(options["positive"]))
        if self._identifiers and self._target:
            left_out = listing(map(show, self._identifiers), 6)
            why = f"identifiers or free text; {option('keep')}"
            self._guesses.append(f"left out {left_out} ({why})")
        self.notes = notes_of(self._guesses, self._notes)

    def widened(self, bias: ClauseBias) -> ClauseBias:
        """Return a bias under which rules can name values, compare, aggregate and use NOT."""
        constants = tuple(self._constant_types)
        return replace(bias, constants=constants, numbers=(NUMBER,), negation=True, aggregates=True)

    def typed(self, facts: Facts, rules: Sequence[Clause], declared: Types) -> Types:
        """Return the types of the tables' relations, and of a file's other facts and rules.

        Sharing a constant doesn't show that two arguments have one type, since many tables have a
        key 7. So an argument with no declared type gets that of the keys that match it best.
        """
        others = {key: rows for key, rows in facts.items() if key not in self.facts}
        types = infer_types(others, rules, declared)
        key_facts = {key: rows for key, rows in self.facts.items() if key[1] == 1 and others}
        keys = domains(key_facts, types)
        declared_types = {kind for kinds in declared.values() for kind in kinds}
        renamed = {}
        for kind, cells in domains(others, types).items():
            if kind not in declared_types and cells and keys:
                shared = {name: len(set(cells).intersection(own)) for name, own in keys.items()}
                best = max(shared, key=lambda name: (shared[name], -len(keys[name])))
                renamed[kind] = best if 2 * shared[best] > len(cells) else kind
        return {key: tuple(renamed.get(k, k) for k in kinds) for key, kinds in types.items()}

    # Columns that the options name

    def _find(self, name: str) -> _FullName:
        """Return a column by TABLE.COLUMN, or by a name that only one table has."""
        if name in self._columns:
            return self._columns[name]
        alike = [full for full in self._columns.values() if fold(full.column) == fold(name)]
        if len(alike) > 1:
            suggestion = f"Say {' or '.join(map(str, alike))}."
            raise InputError(f'several tables have a column "{name}"', suggestion)
        if alike:
            return alike[0]
        return list(self._columns.values())[Names(self._columns).find(name)]  # ignores letter case

    def _picked(self, given: Columns) -> set[_FullName]:
        items = map(str, column_list(given))
        lists = ([item] if item in self._columns else item.split(",") for item in items)
        return {self._find(name.strip()) for names in lists for name in names}

    def _is_allowed(self, table: StoredTable, columns: ColumnNames) -> bool:
        """Return whether rules may use some columns: none is the target, or is ignored."""
        names = [_FullName(table.name, column) for column in columns]
        for name in names:
            is_generated = table.columns[name.column].is_generated
            if is_generated and self._holds_target(table) and name not in self._kept:
                self._notes.append(
                    f"Left out {show(str(name))}, which is generated and so could restate the "
                    f"target ({option('keep')})."
                )
                return False
        return {self._target, *self._ignored}.isdisjoint(names)

    def _holds_target(self, table: StoredTable) -> bool:
        return self._target is not None and self._target.table == table.name

    # Keys and links

    def _key_type(self, table: str, columns: ColumnNames) -> str:
        """Return the type of a key or a link, which is named for where its chain of links ends."""
        visited = set()
        while table in self._tables and (table, columns) not in visited:
            visited.add((table, columns))
            links = (link for link in self._tables[table].links if link.columns == columns)
            if (link := next(links, None)) is None:
                if columns != self._tables[table].key:
                    return f"{table}.{'+'.join(columns)}"
                return f"{table}_" if table == NUMBER else table  # keys are never numbers
            parent = self._tables.get(link.table)
            table = link.table
            columns = link.targets or (parent.key if parent else ())
        if table not in self._tables:  # a declared link may lead to a table that is not there
            return table
        return min(visited)[0]  # the links form a circle, which is named for its first table

    def _add(self, relation: Signature, types: Sequence[str], *columns: Constants) -> None:
        if relation in self.facts:
            raise InputError(f"two columns or tables are called {relation[0]}", "Rename one.")
        self.facts[relation], self.types[relation] = ColumnFacts.of(*columns), tuple(types)

    def _add_table(self, table: StoredTable) -> KeyedTable:
        """Add a table's relations, and return its part of the schema."""
        name, constants = table.name, self._keys.constants
        incoming = (link for other in self._tables.values() for link in other.links)
        referred = {link.targets for link in incoming if link.table == name and link.targets}
        linking = {link.columns for link in table.links}
        keyed = KeyedTable(
            name,
            table.key,
            tuple(table.links),
            unique=tuple(sorted(columns for columns in referred if len(columns) > 1)),
            untidy=tuple(column for column in table.key if None in table.columns[column].cells),
        )
        stored = {column: own.storage for column, own in table.columns.items()}
        sides = [(column,) for column in table.key]
        if len(table.key) == len(table.columns) == 2 and linking == set(sides):
            # A table of two links and nothing else is one relation between the rows they lead to.
            types = [self._key_type(name, side) for side in sides]
            self._add((name, 2), types, *(constants(name, side) for side in sides))
            self.facts[name, 2] = list(dict.fromkeys(self.facts[name, 2]))
            self.usable.append((name, 2))
            return keyed.storing(stored)
        keys = constants(name, table.key)
        key_type = self._key_type(name, table.key)
        self._add((name, 1), [key_type], keys)
        # Being a row of the table says something only if its keys are those of another table.
        if key_type != name or self._holds_target(table):
            self.usable.append((name, 1))
        for columns in sorted((linking | referred) - {table.key}):
            relation = keyed.relation(*columns)
            types = [key_type, self._key_type(name, columns)]
            self._add(relation, types, keys, constants(name, columns))
            if self._is_allowed(table, columns):
                self.usable.append(relation)
        joining = {table.key, *linking, *referred}
        reader = ColumnReader(
            table.grid,
            decimal=self._options["decimal"],
            dates=self._options["dates"],
            word_share=WORD_SHARE,
        )
        for column in (column for column in table.columns if (column,) not in joining):
            is_key_part = any(column in columns for columns in joining)
            stored |= self._add_values(table, column, reader, is_key_part)
        if self._target:
            self._guesses += reader.guesses()
        return keyed.storing(stored)

    # The other columns

    def _add_values(
        self, table: StoredTable, column: str, reader: ColumnReader, is_key_part: bool
    ) -> dict[str, Storage]:
        """Add the relations of a column's values and of its days, and return how each is stored."""
        name = _FullName(table.name, column)
        cells = table.columns[column]
        source = ValueColumn(str(name), cells, reader)
        is_target, is_nominal = name == self._target, name in self._nominal
        values = source.values(is_nominal, allow_marks=not is_target)
        days = None if is_target else source.days()
        keys = self._keys.constants(table.name, table.key)
        key_type = self.types[table.name, 1][0]
        own_type = str(name)
        relation, dated = (str(name), 2), (f"{name}{AS_DAY}", 2)
        self._add(
            relation,
            [key_type, NUMBER if values.are_compared else own_type],
            keys,
            values.constants,
        )
        stored = {column: values.storage}
        if days:
            self._add(dated, [key_type, NUMBER], keys, days.constants)
            stored[column + AS_DAY] = days.storage
        if source.has_text:
            self.rereader.add(source, keys, values.storage, days and days.storage)
        if not self._is_allowed(table, (column,)):
            return stored
        self._note_words(name, source, values, None if is_nominal else days)
        is_asked_for = name in self._kept or is_nominal
        holds_dates = days is not None and days.are_compared and not is_nominal
        if holds_dates and (name in self._kept or not is_key_part):
            self.usable.append(dated)
        elif is_asked_for or (not is_key_part and self._could_fit_new_rows(table, name, values)):
            self.usable.append(relation)
            if not values.are_compared:
                self._constant_types.append(own_type)
        return stored

    def _note_words(
        self, name: _FullName, source: ValueColumn, values: Values, days: Values | None
    ) -> None:
        """Tell the user about the cells that could not be read as numbers or dates."""
        shown = show(str(name))
        if source.doubt and self._target and name not in self._nominal:
            if source.is_from_file:  # as for a single table
                raise source.doubt
            self._notes.append(
                f"{shown} is read as text: {source.doubt.cause}. {source.doubt.mend}"
            )
        if values.are_compared and values.words:
            words = listing(map(show, values.words), 3)
            self._notes.append(
                f"{shown} holds numbers, and also {words}, which no comparison covers."
            )
        if days and days.are_compared and days.words:
            words = listing(map(show, days.words), 3)
            self._notes.append(f"{shown} holds dates, and also {words}, read as no date.")

    def _could_fit_new_rows(self, table: StoredTable, name: _FullName, values: Values) -> bool:
        """Return whether a rule on a column could fit new rows. None on an identifier could."""
        known = cast(ColumnFacts, self.facts[str(name), 2]).columns[1]
        if not known:
            return False
        if is_named_as_key(name.column):
            is_identifier = True
        elif values.are_compared:
            is_identifier = counts_rows(name.column, islice(known, _SAMPLE), is_first=False)
        else:
            distinct = len(set(known))
            if distinct < _FEW:
                repeats = distinct <= 2 or distinct < len(known)
            else:
                repeats = 2 * distinct <= len(known)
            is_identifier = not (repeats or self._is_lookup(table))
        if is_identifier:
            self._identifiers.append(str(name))
        return not is_identifier

    def _is_lookup(self, table: StoredTable) -> bool:
        """Return whether a table is a short list to which other tables often refer."""
        is_wide = len(table.columns) - len(table.links) > _LOOKUP_COLUMNS
        if is_wide or table.size > _LOOKUP_ROWS or self._holds_target(table):
            return False
        others = self._tables.values()
        uses = sum(t.size for t in others for link in t.links if link.table == table.name)
        return uses >= _LOOKUP_USES * table.size

    # The target

    def _outcome(self, positive: object) -> Outcome | None:
        """Return the target column with its positive class, or None if there is no target."""
        if self._target is None:
            if positive is not None:
                suggestion = f"Add {option('target', placeholder='TABLE.COLUMN')}."
                raise InputError(f"{option('positive')} needs a target", suggestion)
            return None
        labels = self.facts.get((str(self._target), 2))
        name = show(str(self._target))
        if labels is None:
            raise InputError(f"{name} is a key, so it has no classes", "Name another column.")
        first_spellings: dict[str, str] = {}
        classes: Counter[str] = Counter()
        for label, rows in Counter(label for _, label in labels if label.strip()).items():
            classes[first_spellings.setdefault(fold(label), label)] += rows
        if not classes:
            raise InputError(f"no row has a class: {name} is empty", "Name another column.")
        return Outcome(*self._target, self._positive(name, classes, positive))

    def _positive(self, name: str, classes: Counter[str], given: object) -> str:
        """Return the class that is given, or else the one that means yes, or the rarer of two."""
        listed = f"Its classes are: {listing(map(show, classes))}."
        if given is not None:
            found = next((c for c in classes if Outcome("", "", c).is_class(given)), None)
            if found is None:
                raise InputError(f'{name} has no class "{given}"', listed)
            return found
        found = obvious_positive(list(classes)) or absent_positive(list(classes))
        if found is None and len(classes) != 2:
            cause = f"{name} has {counted(len(classes), 'class', 'classes')}"
            chosen = option("positive", placeholder="CLASS")
            raise InputError(cause, f"Name the one to learn rules for with {chosen}. {listed}")
        found = found or classes.most_common()[-1][0]
        self._guesses.append(f"positive class {show(found)} ({option('positive')})")
        return found
