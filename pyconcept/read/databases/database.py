"""Tables with keys, as facts: what each column is, and which of them rules may use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice

from pyconcept.core.text import counted, fold, show, to_number
from pyconcept.errors import InputError, listing
from pyconcept.logic.bias import NUMBER, ClauseBias
from pyconcept.logic.clause import Clause, Facts, Row, Signature
from pyconcept.logic.days import AS_DAY, day_constant
from pyconcept.logic.schema import ColumnNames, KeyedTable, Outcome, Schema
from pyconcept.logic.task import Types
from pyconcept.logic.types import infer_types
from pyconcept.logic.world import domains
from pyconcept.options import ReadOptions
from pyconcept.read.databases.keys import Keys, is_named_as_key
from pyconcept.read.databases.stored import (
    ColumnFacts,
    Constants,
    Stored,
    StoredTable,
    constant,
    constants,
)
from pyconcept.read.options import (
    column_list,
)
from pyconcept.read.tables.datasets import notes_of
from pyconcept.read.tables.numbers import FEWEST_NUMBERS
from pyconcept.read.tables.roles import absent_positive, counts_rows, obvious_positive
from pyconcept.tables.cell import is_padded, lacks_number
from pyconcept.tables.names import Names

_NUMERIC = 0.8  # the share of a column's different values that makes it one of numbers, or of dates
_FEW = 10  # different words. So few name their rows only if none repeats
_MOST_NAMES = 1000  # rows of a table, up to which their names can stand for them in rules
_USES = 3  # links to each of those rows, from which they do
_LOOKUP_COLUMNS = 3  # in such a table, with its key and without its links
_SAMPLE = 200  # cells that show whether a column counts the rows

_ColumnName = tuple[str, str]  # a table's name, and one of its columns


class Database:
    """Every column gives facts, so that saved rules find them. Only some are `usable` in rules."""

    def __init__(self, tables: Sequence[StoredTable], options: ReadOptions) -> None:
        self._keys = Keys(tables)
        self._tables = self._keys.tables
        self._columns = {f"{t.name}.{c}": (t.name, c) for t in tables for c in t.columns}
        self._nominal, self._kept = (
            self._picked(column_list(options["nominal"])),
            self._picked(column_list(options["keep"])),
        )
        self._ignored = self._picked(column_list(options["ignore"])) - self._kept
        self._target = self._find(str(options["target"])) if options["target"] else None
        self._left_out: list[str] = []
        self.facts: dict[Signature, Sequence[Row]] = {}
        self.types: dict[Signature, tuple[str, ...]] = {}
        self.usable: list[Signature] = []
        self._named: list[str] = []  # the types whose values rules may name
        keyed = tuple(map(self._add_table, tables))
        self.schema = Schema(keyed, self._outcome(options["positive"]))
        if self._left_out and self._target:
            why = "identifiers, non-ISO dates or free text; --keep"
            self._keys.guesses.append(f"left out {listing(map(show, self._left_out), 6)} ({why})")
        self.notes = notes_of(self._keys.guesses, self._keys.notes)

    def widened(self, bias: ClauseBias) -> ClauseBias:
        """A bias in which rules can name the columns' values, and say that a row is missing."""
        return replace(bias, constants=tuple(self._named), numbers=(NUMBER,), negation=True)

    def typed(self, facts: Facts, rules: Sequence[Clause], declared: Types) -> Types:
        """The types of these relations and of others. Many tables have a key 7, so an argument
        with no declared type gets that of the keys that its constants match best."""
        others = {key: rows for key, rows in facts.items() if key not in self.facts}
        types = infer_types(others, rules, declared)
        keys = domains({k: rows for k, rows in self.facts.items() if k[1] == 1 and others}, types)
        known, renamed = {kind for kinds in declared.values() for kind in kinds}, {}
        for kind, cells in domains(others, types).items():
            if kind not in known and cells:
                shared = {name: len(set(cells).intersection(own)) for name, own in keys.items()}
                best = max(shared, key=lambda name: (shared[name], -len(keys[name])))
                renamed[kind] = best if 2 * shared[best] > len(cells) else kind
        return {key: tuple(renamed.get(k, k) for k in kinds) for key, kinds in types.items()}

    def _find(self, name: str) -> _ColumnName:
        """A column by TABLE.COLUMN, or by a name that only one table has."""
        alike = [full for full, (_, own) in self._columns.items() if fold(own) == fold(name)]
        if len(alike) > 1 and name not in self._columns:
            raise InputError(f'several tables have a column "{name}"', f"Say {' or '.join(alike)}.")
        if len(alike) == 1 and name not in self._columns:
            return self._columns[alike[0]]
        return list(self._columns.values())[Names(self._columns).find(name)]

    def _picked(self, given: Iterable[object]) -> set[_ColumnName]:
        lists = ([n] if n in self._columns else n.split(",") for n in map(str, given))
        return {self._find(name.strip()) for names in lists for name in names}

    def _key_type(self, table: str, columns: ColumnNames) -> str:
        """The table at the end of the links from some columns, which names their type."""
        seen = set()
        while table in self._tables and (table, columns) not in seen:
            seen.add((table, columns))
            links = (link for link in self._tables[table].links if link.columns == columns)
            if (link := next(links, None)) is None:
                break
            other = self._tables.get(link.table)
            table, columns = link.table, link.targets or (other.key if other else ())
        else:
            return min(seen)[0] if table in self._tables else table
        is_key = columns == self._tables[table].key
        return f"{table}.{columns[0]}" if not is_key else f"{table}_" if table == NUMBER else table

    def _add(self, relation: Signature, types: Sequence[str], *columns: Constants) -> None:
        if relation in self.facts:
            raise InputError(f"two columns or tables are called {relation[0]}", "Rename one.")
        self.facts[relation], self.types[relation] = ColumnFacts.of(*columns), tuple(types)

    def _add_table(self, table: StoredTable) -> KeyedTable:
        name, of = table.name, self._keys.of
        untidy = [column for column in table.key if None in table.columns[column]]
        keyed = KeyedTable(name, table.key, tuple(table.links))
        linked = {link.columns for link in table.links}
        if len(table.key) == len(table.columns) == 2 and linked == {(c,) for c in table.key}:
            sides = [(column,) for column in table.key]
            types = [self._key_type(name, side) for side in sides]
            self._add((name, 2), types, *(of(name, side) for side in sides))
            self.facts[name, 2] = list(dict.fromkeys(self.facts[name, 2]))
            self.usable.append((name, 2))
            return keyed._replace(untidy=tuple(untidy))
        keys, kind = of(name, table.key), self._key_type(name, table.key)
        self._add((name, 1), [kind], keys)
        if kind != name or (self._target and self._target[0] == name):
            self.usable.append((name, 1))
        links = (link for other in self._tables.values() for link in other.links)
        linked |= {link.targets for link in links if link.table == name and link.targets}
        for columns in sorted(linked - {table.key}):
            relation = keyed.relation(*columns)
            self._add(relation, [kind, self._key_type(name, columns)], keys, of(name, columns))
            if self._is_allowed(name, columns):
                self.usable.append(relation)
        for column in table.columns:
            if (column,) not in (*linked, table.key):
                values, own, is_untidy = self._values(table, column)
                self._add(relation := keyed.relation(column), [kind, own], keys, values)
                untidy += [column] if is_untidy and column not in untidy else []
                in_key = any(column in columns for columns in (*linked, table.key))
                is_dated = self._add_days(table, column, keys, kind)
                if not self._is_allowed(name, (column,)):
                    continue
                if is_dated and (not in_key or (name, column) in self._kept):
                    self.usable.append(keyed.relation(column + AS_DAY))
                elif self._is_telling(table, column, in_key):
                    self.usable.append(relation)
                    self._named += [] if own == NUMBER else [own]
        return keyed._replace(untidy=tuple(untidy))

    def _add_days(self, table: StoredTable, column: str, keys: Constants, kind: str) -> bool:
        """Add a column's days, and say whether rules compare them in place of its text.

        Saved rules must find them in new rows too, which may have one date or only gaps.
        """
        cells, name = table.columns[column], f"{table.name}.{column}"
        distinct = set(cells) - {None}
        days = {cell: day for cell in distinct if (day := day_constant(cell))}
        others = (cell for cell in distinct if cell not in days and not _is_gap(cell))
        if (table.name, column) == self._target or not (days or next(others, None) is None):
            return False
        self._add((name + AS_DAY, 2), [kind, NUMBER], keys, constants(cells, days.get))
        words, different = sorted(map(str, others)), len(set(days.values()))
        is_dated = different >= FEWEST_NUMBERS and len(days) >= _NUMERIC * (len(days) + len(words))
        if not is_dated or (table.name, column) in self._nominal:
            return False
        if words:
            strays = listing(map(show, words), 3)
            self._keys.notes.append(
                f"{show(name)} holds dates, and also {strays}, read as no date."
            )
        return True

    def _is_allowed(self, table: str, columns: ColumnNames) -> bool:
        return {self._target, *self._ignored}.isdisjoint((table, column) for column in columns)

    def _values(self, table: StoredTable, column: str) -> tuple[Constants, str, bool]:
        """A column's constants, their type, and whether SQL must convert its cells to numbers."""
        cells, nominal = table.columns[column], (table.name, column) in self._nominal
        if table.numbers and not nominal:
            cells = table.numbers(column) or cells
        distinct = set(cells) - {None}
        texts = [cell for cell in distinct if isinstance(cell, str | bytes)]
        if any(map(is_padded, map(str, texts))):  # codes, such as 007
            return constants(cells), f"{table.name}.{column}", False
        words = [t for t in texts if isinstance(t, bytes) or to_number(t.strip()) is None]
        numbers = len(distinct) - len(words)
        gaps = sum(word == "" or lacks_number(str(word)) for word in words)
        numeric = numbers > 0 and numbers >= _NUMERIC * (len(distinct) - gaps)
        if numeric and words and not nominal:
            self._keys.notes.append(
                f"{show(f'{table.name}.{column}')} holds numbers, and also "
                f"{listing(map(show, sorted(map(str, words))), 3)}, which no comparison covers."
            )
        compared = numeric and numbers >= FEWEST_NUMBERS and not nominal
        kind = NUMBER if compared else f"{table.name}.{column}"
        untidy = not table.numbers and bool(texts) and numbers > 0
        return constants(cells, _as_number if texts and numbers else constant), kind, untidy

    def _is_telling(self, table: StoredTable, column: str, in_key: bool) -> bool:
        """Whether a rule on a column could fit new rows; none on an identifier could."""
        if (table.name, column) in self._kept | self._nominal:
            return True
        relation = (f"{table.name}.{column}", 2)
        values = [value for _, value in self.facts[relation]]
        if in_key or not values:
            return False
        if is_named_as_key(column):
            telling = False
        elif self.types[relation][1] == NUMBER:
            telling = not (counts_rows(column, islice(values, _SAMPLE), False))
        else:
            distinct = len(set(values))
            repeats = (
                distinct < max(3, len(values)) if distinct < _FEW else 2 * distinct <= len(values)
            )
            telling = repeats or self._is_lookup(table)
        self._left_out += [] if telling else [relation[0]]
        return telling

    def _is_lookup(self, table: StoredTable) -> bool:
        """Whether it is a short list that other tables refer to often, such as one of countries."""
        is_wide = len(table.columns) - len(table.links) > _LOOKUP_COLUMNS
        if is_wide or table.size > _MOST_NAMES or (self._target and self._target[0] == table.name):
            return False
        uses = (t.size for t in self._tables.values() for k in t.links if k.table == table.name)
        return sum(uses) >= _USES * table.size

    def _outcome(self, positive: object) -> Outcome | None:
        if self._target is None:
            if positive is not None:
                raise InputError("--positive needs a target", "Add --target TABLE.COLUMN.")
            return None
        table, column = self._target
        labels = self.facts.get((f"{table}.{column}", 2))
        name = show(f"{table}.{column}")
        if labels is None:
            raise InputError(f"{name} is a key, so it has no classes", "Name another column.")
        spelled: dict[str, str] = {}
        tally: Counter[str] = Counter()
        for label, rows in Counter(label for _, label in labels if label.strip()).items():
            tally[spelled.setdefault(fold(label), label)] += rows
        if not tally:
            raise InputError(f"no row has a class: {name} is empty", "Name another column.")
        return Outcome(table, column, self._positive(name, tally, positive))

    def _positive(self, name: str, classes: Collection[str], given: object) -> str:
        mend = f"Its classes are: {listing(map(show, classes))}."
        if given is not None:
            found = next((c for c in classes if Outcome("", "", c).is_class(given)), None)
            if found is None:
                raise InputError(f'{name} has no class "{given}"', mend)
            return found
        found = obvious_positive(list(classes)) or absent_positive(list(classes))
        if found is None and len(classes) != 2:
            cause = f"{name} has {counted(len(classes), 'class', 'classes')}"
            raise InputError(cause, f"Name the one to learn rules for with --positive. {mend}")
        found = found or Counter(classes).most_common()[-1][0]
        self._keys.guesses.append(f"positive class {show(found)} (--positive)")
        return found


def _is_gap(cell: Stored) -> bool:
    return isinstance(cell, str) and (cell == "" or lacks_number(cell))


def _as_number(cell: Stored) -> str | None:
    number = to_number(cell.strip()) if isinstance(cell, str) else None
    return constant(cell if number is None else number)
