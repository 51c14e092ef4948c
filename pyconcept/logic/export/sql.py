"""A program over a database as one SQL query, which returns the keys that the rules derive.

This is the textbook translation of non-recursive Datalog. Each rule is a SELECT whose tables are
joined on the rule's variables, a negated literal is a NOT IN, and the rules for one relation are
joined by UNION. A relation that background rules define is a table in the WITH, and so is each
aggregate, with a GROUP BY. `sql_cells.py` writes the expressions for single cells, so that they are
read as `predict` reads them.

For example, `IF orders.customer(y, x) AND orders.amount(y, z) AND z > 50 THEN customers.big(x)` is

    SELECT DISTINCT x."id" FROM "customers" AS x
    JOIN "orders" AS y ON y."customer" = x."id"
    WHERE y."amount" > 50

`query` is the entry point, and `_Select` translates one rule. It adds each positive literal by
`_join`, each aggregate by `_aggregate`, each negated literal by `_deny`, and each comparison by
`_compare`. A *cell* is one column under one alias, such as `y."amount"`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from pyconcept.core import sql
from pyconcept.core.storage import Storage, Trait
from pyconcept.core.text import show_name
from pyconcept.errors import InputError
from pyconcept.logic.constants import number_of
from pyconcept.logic.export.sql_cells import CleanedTable, SqlCell, TotalCell
from pyconcept.logic.export.writer import (
    ClauseSet,
    Implication,
    WrittenRule,
    evaluable,
    suppliers,
    unused_variables,
)
from pyconcept.logic.literal import ANY, Literal, Signature, Term, unnested, variable_name
from pyconcept.logic.schema import ColumnNames, KeyedTable, Origin, Schema

_MIRRORED = {"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}  # with the sides swapped

# Floats add up with errors, so that 0.1 + 0.2 would be over 0.3. Whole millionths add up exactly,
# and only what is left of each number `v` is added as it is.
_MILLIONTHS, _REST = "SUM(ROUND(v * 1e6))", "v - ROUND(v * 1e6) / 1e6"
_FUNCTIONS = {
    "COUNT": "COUNT(*)",
    "SUM": f"{_MILLIONTHS} / 1e6 + SUM({_REST})",
    "MEAN": f"{_MILLIONTHS} / (1e6 * COUNT(*)) + AVG({_REST})",
    "MIN": "MIN(v)",
    "MAX": "MAX(v)",
}

_SqlKey = tuple[SqlCell, ...]  # what a variable stands for; a key can have several columns


def query(model: ClauseSet) -> list[str]:
    """Return the lines of the query."""
    if not model.schema or model.target is None:
        suggestion = "Learn from an SQLite file, or from `table` statements."
        raise InputError("these rules name no tables, so they have no SQL", suggestion)
    clauses = [*model.rules, *model.background]
    tables = _Tables(model.schema)
    selects: dict[Signature, list[_Select]] = {}
    for relation in _in_order(clauses, model.target):
        is_answer = relation == model.target
        own = (clause for clause in clauses if clause.head.signature == relation)
        selects[relation] = [_Select(clause, tables, is_answer) for clause in own]
        if not is_answer:
            heads = [select.head for select in selects[relation]]
            tables.derive(relation, heads, partial(_union, selects[relation]))
    # Only now is it known which cleaned columns each table needs, and so what the table is called.
    definitions = [table.definition() for table in tables.stored.values()]
    for relation, (table, arguments) in tables.derived.items():
        columns = ", ".join(column for argument in arguments for column in argument)
        opening = f"{sql.identifier(table.name)} ({columns}) AS ("
        definitions.append([opening, *(f"  {line}" for line in tables.lines[relation]()), ")"])
        definitions.append(tables.read(table).definition())
    lines: list[str] = []
    for first, *rest in filter(None, definitions):
        lines += [f"{', ' if lines else 'WITH '}{first}", *rest]
    return lines + (_union(selects[model.target]) or _no_rows(model.schema))


def _in_order(clauses: Sequence[Implication], target: Signature) -> list[Signature]:
    """Return the relations that the target needs, each after those that it reads, and then it."""
    defined = {clause.head.signature for clause in clauses}
    reads: dict[Signature, list[Signature]] = {}
    waiting = [target]
    while waiting:
        if (relation := waiting.pop()) not in reads:
            bodies = (clause.body for clause in clauses if clause.head.signature == relation)
            read = (literal.signature for body in bodies for literal in unnested(body))
            reads[relation] = [key for key in read if key in defined]
            waiting += reads[relation]
    try:
        return list(TopologicalSorter(reads).static_order())
    except CycleError as cycle:
        cause = f"{show_name(cycle.args[1][0][0])} depends on itself, which the query can't"
        raise InputError(cause, "Export it as asp or prolog.") from None


def _union(selects: Sequence[_Select]) -> list[str]:
    return [line for select in selects for line in ("UNION", *select.lines())][1:]


def _no_rows(schema: Schema) -> list[str]:
    """Return the query for a program without rules."""
    origin = schema.outcome and schema.origin((schema.outcome.table, 1))
    if not origin or origin.table.storage(origin.table.key[0]).has(Trait.ROW_NUMBER):
        return ["SELECT NULL WHERE 1 = 0"]
    table = origin.table
    keys = ", ".join(sql.identifier(table.storage(column).name or column) for column in table.key)
    return [f"SELECT {keys} FROM {sql.identifier(table.name)} WHERE 1 = 0"]


class _Tables:
    """The tables that one query reads: the database's own, and those of its derived relations."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.derived: dict[Signature, Origin] = {}
        self.lines: dict[Signature, Callable[[], list[str]]] = {}  # the query of each of those
        self.stored: dict[str, CleanedTable] = {}
        self._cleaned_derived: dict[str, CleanedTable] = {}

    def origin(self, literal: Literal) -> Origin:
        """Return the table and the columns that a literal reads."""
        if origin := self.derived.get(literal.signature) or self.schema.origin(literal.signature):
            return origin
        cause = f"{show_name(literal.relation)} is no table or column, so SQL can't read it"
        suggestion = "Write a column as TABLE.COLUMN, and give its table a `table` line."
        raise InputError(cause, suggestion)

    def read(self, table: KeyedTable) -> CleanedTable:
        """Return the table with its cleaned columns. A derived table is known by having no key."""
        tables = self.stored if table.key else self._cleaned_derived
        return tables.setdefault(table.name, CleanedTable(table))

    def derive(
        self,
        relation: Signature,
        rows: Sequence[Sequence[_SqlKey | str]],
        lines: Callable[[], list[str]],
    ) -> Origin:
        """Add the table for a derived relation, given the head of each of its SELECTs.

        Its columns are stored as theirs are. `lines` is called once all tables have their names.
        """
        arguments = []
        stored = dict[str, Storage]()
        for number, heads in enumerate(zip(*rows, strict=True), 1):
            keys = [head for head in heads if not isinstance(head, str)]
            storages = {tuple(map(_passed_on, key)) for key in keys} or {(Storage(),)}
            if len(storages) > 1:
                why = "takes its values from columns that are stored in different ways"
                raise sql.refusal(show_name(relation[0]), why)
            own = {f"c{number}_{k}": storage for k, storage in enumerate(storages.pop())}
            arguments.append(tuple(own))
            stored |= own
        table = KeyedTable(f"derived {relation[0]}", ()).storing(stored)
        self.derived[relation], self.lines[relation] = Origin(table, tuple(arguments)), lines
        return self.derived[relation]


def _passed_on(cell: SqlCell) -> Storage:
    """Return how a derived relation stores a cell that it takes from another table."""
    if cell.is_day:
        return Storage()
    return Storage("", cell.storage.traits - {Trait.ROW_NUMBER}, cell.storage.spellings)


class _Joined(NamedTuple):
    """One table in a FROM, and the conditions on which it is joined to those before it."""

    table: CleanedTable
    on: list[str]
    is_optional: bool = False  # the rows before it are kept even if none of its own matches


class _Subquery(NamedTuple):
    """A condition with a table's name in its middle. That name is known only at the end."""

    before: str
    table: CleanedTable
    after: str

    def __str__(self) -> str:
        return f"{self.before}{self.table.name}{self.after}"


class _Select:
    """The SELECT for one clause. `is_answer` says that it is not for a derived relation.

    All the literals about one row share one alias, which is the name of its key's variable.
    """

    def __init__(self, clause: Implication, tables: _Tables, is_answer: bool) -> None:
        self._tables = tables
        self._from: dict[str, _Joined] = {}  # by alias
        self._aliases: dict[tuple[str, Term], str] = {}  # by a table and the term for a row's key
        self._variables: dict[Term, _SqlKey] = {}
        self._own_keys: dict[Term, _SqlKey] = {}  # the same, where the cells are a row's own key
        self._where: list[str | _Subquery] = []
        self._not_null: set[tuple[str, str]] = set()  # the cells that some condition needs
        body = list(clause.body)
        outcome = tables.schema.outcome
        if outcome and clause.head.signature == outcome.target:
            body.insert(0, Literal(outcome.table, clause.head.arguments))  # only a row has a class
        self._fresh = unused_variables(clause)
        binding = [literal for literal in body if literal.binds]
        aggregates = [literal for literal in evaluable(body) if literal.aggregate]
        tests = [literal for literal in body if not (literal.binds or literal.aggregate)]
        for literal in (*binding, *aggregates, *tests):
            if literal.aggregate:
                self._aggregate(literal, suppliers(body, literal.inputs))
            elif literal.builtin:
                self._compare(literal)
            elif literal.negated:
                self._deny(literal)
            else:
                self._join(literal)
        for cell in (cell for key in self._variables.values() for cell in key):
            if cell.may_be_null and cell.identity not in self._not_null:
                self._where.append(f"{cell.nullable()} IS NOT NULL")
        # A link may spell a key otherwise than its row does, so the row's own key is preferred.
        self.head = [self._own_keys.get(t) or self._value(t) for t in clause.head.arguments]
        self._selected: list[str] = []
        for value in self.head:
            if isinstance(value, str):
                self._selected.append(_literal(value))
            else:
                self._selected += (c.stored() if is_answer else c.passed_on() for c in value)

    def lines(self, selected: Sequence[str] = ()) -> list[str]:
        """Return the SELECT, by default of the clause's head."""
        lines = [f"SELECT DISTINCT {', '.join(selected or self._selected)}"]
        for alias, (table, on, is_optional) in self._from.items():
            join = "LEFT JOIN" if is_optional else "JOIN"
            keyword = "FROM" if len(lines) == 1 else join if on else "CROSS JOIN"
            condition = f" ON {' AND '.join(on)}" if on else ""
            lines.append(f"{keyword} {table.name} AS {alias}{condition}")
        conditions = enumerate(dict.fromkeys(map(str, self._where)))
        return lines + [f"{'  AND' if n else 'WHERE'} {condition}" for n, condition in conditions]

    def _value(self, term: Term) -> _SqlKey | str:
        """Return the cells that a variable stands for, or a constant itself."""
        if isinstance(term, str):
            return term
        if term not in self._variables:
            cause = f"no table gives {variable_name(term)} its values, so SQL can't list them"
            raise InputError(cause, "Add a condition that says which table it is a row of.")
        return self._variables[term]

    def _cells(self, alias: str, table: KeyedTable, columns: ColumnNames) -> _SqlKey:
        return tuple(SqlCell(alias, self._tables.read(table), column) for column in columns)

    def _row(self, literal: Literal, origin: Origin) -> tuple[str, Term] | None:
        """Return the row that a literal is about, if its first argument is that row's key."""
        is_keyed = origin.arguments[0] == origin.table.key
        return (origin.table.name, literal.arguments[0]) if is_keyed else None

    def _join(self, literal: Literal) -> None:
        """Add a positive literal: its table unless its row has an alias, and its conditions."""
        table, arguments = origin = self._tables.origin(literal)
        row = self._row(literal, origin)
        pairs = list(zip(literal.arguments, arguments, strict=True))  # each term with its columns
        is_new = row not in self._aliases
        if row and not is_new:
            alias, pairs = self._aliases[row], pairs[1:]  # its key has been dealt with
        else:
            alias = self._new_alias(row)
            self._from[alias] = _Joined(self._tables.read(table), [])
        for term, columns in pairs:
            cells = self._cells(alias, table, columns)
            if isinstance(term, int) and term not in self._variables:
                self._variables[term] = cells
            else:
                conditions = self._equal(cells, term)
                if is_new and isinstance(term, int) and len(self._from) > 1:
                    self._from[alias].on.extend(conditions)
                else:
                    self._where.extend(conditions)
                self._not_null.update(c.identity for c in (*cells, *self._variables.get(term, ())))
            if isinstance(term, int) and columns == table.key:
                self._own_keys.setdefault(term, cells)

    def _aggregate(self, literal: Literal, outer: Sequence[Literal]) -> None:
        """Join the table of an aggregate's values. `outer` gives its inputs their values."""
        assert literal.aggregate
        function = literal.aggregate.function
        inputs = list(dict.fromkeys(literal.inputs))
        terms, body = literal.aggregate.query_for(literal.arguments, self._fresh)
        tuples = WrittenRule(Literal("", (*inputs, *terms)), (*outer, *body))
        select = _Select(tuples, self._tables, is_answer=False)
        number = len(self._tables.derived) + 1
        head = [*select.head[: len(inputs)], "0"]  # the 0 stands for the value, a plain number
        lines = _grouped(select, function, len(inputs))
        table, (*keys, (column,)) = self._tables.derive((f"{function} {number}", 0), [head], lines)

        alias = f"{function.lower()}_{number}"
        source = self._tables.read(table)
        pairs = zip(keys, inputs, strict=True)
        on = [c for key, v in pairs for c in self._equal(self._cells(alias, table, key), v)]
        may_be_empty = function in ("COUNT", "SUM")
        self._from[alias] = _Joined(source, on, may_be_empty)
        if function in ("MIN", "MAX"):
            cell = SqlCell(alias, source, column)
        else:
            cell = TotalCell(alias, source, column, may_be_empty)
        if not (inputs or may_be_empty):  # without GROUP BY, no tuples give one row with NULL
            self._where.append(f"{cell.stored()} IS NOT NULL")
        result = literal.arguments[-1]
        if isinstance(result, int) and result not in self._variables:
            self._variables[result] = (cell,)
        else:
            self._where.append(_numbers_compared(cell, "=", self._value(result)))

    def _new_alias(self, row: tuple[str, Term] | None) -> str:
        name = variable_name(row[1]) if row and isinstance(row[1], int) else "t"
        alias = name if row and name not in self._from else f"{name}_{len(self._from) + 1}"
        if row:
            self._aliases[row] = alias
        return alias

    def _equal(self, cells: _SqlKey, term: Term) -> list[str]:
        """Return the conditions under which some cells are what a term stands for."""
        if isinstance(term, int):
            return [f"{one} = {other}" for one, other in _comparable(cells, self._variables[term])]
        if len(cells) > 1:
            raise InputError(f"{term} stands for a key of several columns", "Use a variable.")
        return [cells[0].equals(term)]

    def _deny(self, literal: Literal) -> None:
        """Add a negated literal.

        If its row is in the FROM, that row is tested. Otherwise NOT IN reads the other table once,
        where NOT EXISTS would need an index to be quick.
        """
        table, arguments = origin = self._tables.origin(literal)
        row = self._row(literal, origin)
        pairs = list(zip(literal.arguments, arguments, strict=True))  # each term with its columns
        alias = self._aliases.get(row) if row else None
        # The cells that may be null, the conditions on cells, and the pairs that NOT IN compares.
        nullable, tests, shared = [], [], []
        if alias:  # The first argument only names the row, and the query has that row already.
            pairs = pairs[1:]
        for term, columns in pairs:
            cells = self._cells(alias or "n", table, columns)
            nullable += [cell.nullable() for cell in cells if cell.may_be_null]
            if isinstance(term, int) and not alias:
                shared += _comparable(cells, self._variables[term])
            elif term != ANY:
                tests += self._equal(cells, term)
        holds = " AND ".join([*(f"{cell} IS NOT NULL" for cell in nullable), *tests]) or "1 = 1"
        source = self._tables.read(table)
        where = f" AS n WHERE {holds})"
        if alias and len(nullable) == 1 and not tests:
            self._where.append(f"{nullable[0]} IS NULL")
        elif alias:
            self._where.append(sql.fails(holds))
        elif shared:
            inner, outer = zip(*shared, strict=True)
            start = f"{_together(outer)} NOT IN (SELECT {', '.join(inner)} FROM "
            self._where.append(_Subquery(start, source, where))
        else:
            self._where.append(_Subquery("NOT EXISTS (SELECT 1 FROM ", source, where))

    def _compare(self, literal: Literal) -> None:
        """Add a comparison. `!=` is about constants of any kind, and the others about numbers."""
        op = literal.relation
        if op != "!=" and op not in _MIRRORED:
            cause = f"the query can't compute {literal} exactly"
            raise InputError(cause, "Export it as prolog, or store the result in a column.")
        left, right = map(self._value, literal.arguments)
        if isinstance(left, str):
            left, right, op = right, left, _MIRRORED.get(op, op)
        if isinstance(left, str):
            test = f"{_literal(left)} {'<>' if op == '!=' else op} {_literal(str(right))}"
        elif op == "!=" and isinstance(right, str):
            test = sql.fails(self._equal(left, right)[0])
        elif op == "!=":
            assert not isinstance(right, str)
            ones, others = zip(*_comparable(left, right), strict=True)
            test = f"{_together(ones)} <> {_together(others)}"
        else:
            test = _numbers_compared(left[0], op, right)
            if not literal.negated:
                cells = (*left, *(() if isinstance(right, str) else right))
                self._not_null.update(cell.identity for cell in cells)
        self._where.append(sql.fails(test) if literal.negated else test)


def _grouped(tuples: _Select, function: str, inputs: int) -> Callable[[], list[str]]:
    """Return a function for the query of an aggregate. `tuples` selects its inputs and tuples."""
    heads = [head for head in tuples.head if not isinstance(head, str)]
    groups = [cell.passed_on() for key in heads[:inputs] for cell in key]
    distinct = [cell.joined(cell.form_with(cell)) for key in heads[inputs:] for cell in key]
    keys = [f"k{number}" for number in range(1, len(groups) + 1)]
    selected = [f"{cell} AS {key}" for cell, key in zip(groups, keys, strict=True)]
    after = [f"GROUP BY {', '.join(keys)}"] if keys else []
    if function != "COUNT":
        value = heads[inputs][0].number()
        if function in ("SUM", "MEAN"):  # by way of text, so that a 32-bit 0.1 stays 0.1
            value = f"CAST({sql.as_text(value)} AS {sql.DOUBLE})"
        selected.append(f"{value} AS v")
        after.insert(0, "WHERE v IS NOT NULL")
    selected += [f"{cell} AS t{number}" for number, cell in enumerate(distinct, 1)]
    first = f"SELECT {', '.join([*keys, _FUNCTIONS[function]])} FROM ("
    return lambda: [first, *(f"  {line}" for line in tuples.lines(selected)), ") AS tuples", *after]


def _numbers_compared(cell: SqlCell, op: str, other: _SqlKey | str) -> str:
    if not isinstance(other, str):
        return f"{cell.number()} {op} {other[0].number()}"
    bound = number_of(other)
    return "1 = 0" if bound is None else cell.compared(op, bound)


def _comparable(cells: _SqlKey, others: _SqlKey) -> list[tuple[str, str]]:
    """Return pairs of expressions that are all equal just if two keys are the same constant."""
    if len(cells) != len(others):
        cause = "a variable stands for keys that have different numbers of columns"
        raise InputError(cause, "Use two variables.")
    pairs = zip(cells, others, strict=True)
    return [(a.joined(a.form_with(b)), b.joined(a.form_with(b))) for a, b in pairs]


def _literal(constant: str) -> str:
    number = number_of(constant)
    return sql.literal(constant if number is None else number)


def _together(expressions: Sequence[str]) -> str:
    return expressions[0] if len(expressions) == 1 else f"({', '.join(expressions)})"
