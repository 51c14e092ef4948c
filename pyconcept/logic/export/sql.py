"""Clauses over a database as one SQL query: the keys that they derive."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from pyconcept.core.sql import identifier, literal
from pyconcept.core.text import show_name
from pyconcept.errors import InputError
from pyconcept.logic.constants import number_of
from pyconcept.logic.days import AS_DAY
from pyconcept.logic.export.writer import ClauseSet, Implication
from pyconcept.logic.literal import ANY, Literal, Signature, Term, variable_name
from pyconcept.logic.schema import ColumnNames, KeyedTable, Origin, Schema

_OPERATORS = {"!=": "<>", "=": "=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}


def query(model: ClauseSet) -> list[str]:
    """A `SELECT` for each rule, joined by `UNION`. Other relations that rules define come first."""
    schema, target = model.schema, model.target
    if not schema or target is None:
        mend = "Learn from an SQLite file, or from `table` statements."
        raise InputError("these rules name no tables, so they have no SQL", mend)
    clauses = [*model.rules, *model.background]
    views: dict[Signature, Origin] = {}
    lines: list[str] = []
    for relation in _in_order(clauses, target):
        own = [_Select(c, schema, views) for c in clauses if c.head.signature == relation]
        if relation == target:
            return [*lines, *(_union(own) or _nothing(schema))]
        parts = enumerate(own[0].selected, 1)
        arguments = tuple(tuple(f"c{n}_{k}" for k in range(len(part))) for n, part in parts)
        views[relation] = Origin(KeyedTable(f"derived {relation[0]}", ()), arguments)
        names = ", ".join(name for part in arguments for name in part)
        opening = f"{', ' if lines else 'WITH '}{identifier(views[relation].table.name)}"
        lines += [f"{opening} ({names}) AS (", *(f"  {line}" for line in _union(own)), ")"]
    return lines


def _in_order(clauses: Sequence[Implication], target: Signature) -> list[Signature]:
    """The relations that the clauses define, each after those that it reads. The target is last."""
    reads: dict[Signature, list[Signature]] = {clause.head.signature: [] for clause in clauses}
    for clause in clauses:
        reads[clause.head.signature] += [t.signature for t in clause.body if t.signature in reads]
    try:
        return [*(key for key in TopologicalSorter(reads).static_order() if key != target), target]
    except CycleError as cycle:
        cause = f"{show_name(cycle.args[1][0][0])} depends on itself, which the query can't"
        raise InputError(cause, "Export it as asp or prolog.") from None


def _union(selects: Iterable[_Select]) -> list[str]:
    return [line for select in selects for line in ("UNION", *select.lines())][1:]


def _nothing(schema: Schema) -> list[str]:
    if not (origin := schema.outcome and schema.origin((schema.outcome.table, 1))):
        return ["SELECT NULL WHERE 1 = 0"]
    keys = ", ".join(map(identifier, origin.table.key))
    return [f"SELECT {keys} FROM {identifier(origin.table.name)} WHERE 1 = 0"]


class _SqlCell(str):
    """A column of one row, in SQL."""

    untidy = False
    known = False  # it can't be null

    @staticmethod
    def of(alias: str, table: KeyedTable, column: str) -> _SqlCell:
        if column.endswith(AS_DAY):
            return _SqlCell(_day(f"{alias}.{identifier(column.removesuffix(AS_DAY))}"))
        cell = _SqlCell(f"{alias}.{identifier(column)}")
        cell.untidy = column in table.untidy
        cell.known = not table.key or (column in table.key and not cell.untidy)
        return cell


_SqlKey = tuple[_SqlCell, ...]  # a key can have several columns


class _Select:
    """One clause. The literals about one row share one name for it, that of its key's variable."""

    def __init__(self, clause: Implication, schema: Schema, views: dict[Signature, Origin]) -> None:
        self._schema, self._views = schema, views
        self._rows: dict[str, tuple[str, list[str]]] = {}  # by alias: the table, and how it joins
        self._aliases: dict[tuple[str, Term], str] = {}
        self._values: dict[Term, _SqlKey] = {}
        self._conditions: list[str] = []
        self._tested: set[str] = set()  # the cells that a condition shows to be no null
        body, outcome = list(clause.body), schema.outcome
        if outcome and clause.head.signature == outcome.target:
            body.insert(0, Literal(outcome.table, clause.head.arguments))
        for part in sorted(body, key=lambda part: not part.binds):
            (self._compare if part.builtin else self._deny if part.negated else self._join)(part)
        cells = (cell for value in self._values.values() for cell in value)
        unsure = [cell for cell in cells if not cell.known and cell not in self._tested]
        self._conditions += [f"{cell} IS NOT NULL" for cell in unsure]
        self.selected = [self._values.get(t) or (_constant(t),) for t in clause.head.arguments]

    def lines(self) -> list[str]:
        lines = [f"SELECT DISTINCT {', '.join(cell for part in self.selected for cell in part)}"]
        for alias, (table, joins) in self._rows.items():
            word = "FROM" if len(lines) == 1 else "JOIN" if joins else "CROSS JOIN"
            on = f" ON {' AND '.join(joins)}" if joins else ""
            lines.append(f"{word} {identifier(table)} AS {alias}{on}")
        conditions = enumerate(dict.fromkeys(self._conditions))
        return lines + [f"{'  AND' if n else 'WHERE'} {condition}" for n, condition in conditions]

    def _origin(self, part: Literal) -> Origin:
        if origin := self._views.get(part.signature) or self._schema.origin(part.signature):
            return origin
        cause = f"{show_name(part.relation)} is no table or column, so SQL can't read it"
        raise InputError(
            cause, "Write a column as TABLE.COLUMN, and give its table a `table` line."
        )

    def _row(self, part: Literal, origin: Origin) -> tuple[str, Term] | None:
        """The row that a literal is about, if its first argument is that row's key."""
        is_keyed = origin.arguments[0] == origin.table.key
        return (origin.table.name, part.arguments[0]) if is_keyed else None

    def _join(self, part: Literal) -> None:
        table, arguments = origin = self._origin(part)
        row, first = self._row(part, origin), part.arguments[0]
        alias = self._aliases.get(row) if row else None
        if is_new := alias is None:
            name = variable_name(first) if row and isinstance(first, int) else "t"
            alias = name if name not in self._rows and row else f"{name}_{len(self._rows) + 1}"
            self._rows[alias] = (table.name, [])
            self._aliases |= {row: alias} if row else {}
        for term, columns in list(zip(part.arguments, arguments, strict=True))[not is_new :]:
            value = _cells(str(alias), table, columns)
            if isinstance(term, int) and self._values.setdefault(term, value) == value:
                continue
            joins = is_new and isinstance(term, int) and len(self._rows) > 1
            equal = self._equal(value, term)
            (self._rows[str(alias)][1] if joins else self._conditions).extend(equal)
            self._tested.update(value, self._values.get(term, ()))

    def _equal(self, value: _SqlKey, term: Term) -> list[str]:
        if isinstance(term, int):
            return [
                f"{one} = {other}" for one, other in zip(value, self._values[term], strict=False)
            ]
        if len(value) > 1:
            raise InputError(f"{term} stands for a key of several columns", "Use a variable.")
        is_stored_as_text = value[0].untidy and number_of(term) is not None
        return [
            f"{value[0]} = {_numeric(_constant(term)) if is_stored_as_text else _constant(term)}"
        ]

    def _deny(self, part: Literal) -> None:
        """`NOT IN` reads the other table once, where `NOT EXISTS` needs an index to be quick."""
        table, arguments = origin = self._origin(part)
        row = self._row(part, origin)
        own = self._aliases.get(row) if row else None
        pairs = [
            (t, _cells(own or "n", table, c))
            for t, c in zip(part.arguments, arguments, strict=True)
        ]
        tests, inner, outer = [], list[str](), list[str]()
        for term, value in pairs[bool(own) :]:
            tests += [f"{cell} IS NOT NULL" for cell in value if not cell.known]
            if isinstance(term, int) and not own:
                inner += value
                outer += self._values[term]
            elif term != ANY:
                tests += self._equal(value, term)
        where = " AND ".join(tests) or "1 = 1"
        rows = f"FROM {identifier(table.name)} AS n WHERE {where}"
        if own:
            is_null = len(tests) == 1 and where.endswith(" IS NOT NULL")
            denial = f"{where.removesuffix(' NOT NULL')} NULL" if is_null else f"NOT ({where})"
        elif inner:
            denial = f"{_together(outer)} NOT IN (SELECT {', '.join(inner)} {rows})"
        else:
            denial = f"NOT EXISTS (SELECT 1 {rows})"
        self._conditions.append(denial)

    def _compare(self, part: Literal) -> None:
        if part.relation not in _OPERATORS:
            cause = f"the query can't compute {part} exactly"
            raise InputError(cause, "Export it as prolog, or store the result in a column.")
        sides = []
        for term in part.arguments:
            value = self._values.get(term) or (_constant(term),)
            self._tested.update(value)
            side = _together(value)
            if value[0].untidy and part.relation != "!=":  # text that is no number casts to 0
                self._conditions.append(f"{side} = {_numeric(side)}")
                side = _numeric(side)
            sides.append(side)
        test = f" {_OPERATORS[part.relation]} ".join(sides)
        self._conditions.append(f"NOT ({test})" if part.negated else test)


def _cells(alias: str, table: KeyedTable, columns: ColumnNames) -> _SqlKey:
    return tuple(_SqlCell.of(alias, table, column) for column in columns)


def _constant(term: Term) -> _SqlCell:
    number = number_of(str(term))
    return _SqlCell(literal(str(term) if number is None else number))


def _day(cell: str) -> str:
    """As `day_constant`. SQLite lets 30 February pass, unless it has to add to it."""
    day = f"SUBSTR({cell}, 1, 10)"
    is_real = f"DATE({day}, '+0 days') = {day} AND {day} >= '0001'"
    return f"CASE WHEN {is_real} THEN CAST(REPLACE({day}, '-', '') AS INTEGER) END"


def _numeric(text: str) -> str:
    return f"CAST({text} AS NUMERIC)"


def _together(cells: Sequence[str]) -> str:
    return cells[0] if len(cells) == 1 else f"({', '.join(cells)})"
