"""A text in the language as a whole: its statements, and its examples as one grid."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from pyconcept.errors import InputError, Place, did_you_mean, listing
from pyconcept.model.attribute import Attribute
from pyconcept.model.text import counted, show
from pyconcept.reading.language.lines import statements
from pyconcept.reading.language.statements import (
    RELATIONAL,
    AttributeDeclaration,
    Data,
    ExampleRow,
    Ignore,
    Statement,
    TableRow,
    TargetDeclaration,
)
from pyconcept.reading.names import Names
from pyconcept.reading.options import Options
from pyconcept.reading.source import Source, blaming
from pyconcept.reading.tables.cells import Cells, Grid, Line, default_names, exact, unused_name
from pyconcept.reading.tables.datasets import Plan
from pyconcept.reading.tables.formats import format_of, read_table
from pyconcept.reading.tables.roles import counts_rows, obvious_positive

Kind = TypeVar("Kind")
# A row whose bare values have something other than commas between them.
_RUN_ON = r"""[^"'“‘#]*?\w(?:[;\t] *\w| \w++ \w)"""


class _Rows:
    """Rows in bulk, packed."""

    def __init__(self) -> None:
        self._cells, self._shapes = Cells(), array("i")

    def add(self, line: int, cells: list[str], sign: int = 0) -> None:
        self._shapes.extend((line, sign, len(cells)))
        if cells:
            self._cells.extend(cells)

    def drain(self) -> Iterator[tuple[int, int, list[str]]]:
        """Each row's line, sign and cells, once."""
        cells, shapes, self._cells = iter(self._cells), iter(self._shapes), Cells()
        for line, sign, width in zip(shapes, shapes, shapes, strict=True):
            yield line, sign, list(islice(cells, width))


class Document:
    """Of the rows, `statements` holds only the first of each kind."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.statements: list[Statement] = []
        self._table, self._examples = _Rows(), _Rows()
        firsts: dict[object, Statement] = {}
        for statement in statements(source):
            first: Statement = statement
            if isinstance(statement, ExampleRow):
                sign = 0 if statement.positive is None else 1 if statement.positive else -1
                self._examples.add(statement.place.line, statement.cells, sign)
                first = firsts.setdefault(sign, statement)
            elif isinstance(statement, TableRow):
                self._table.add(statement.place.line, statement.cells)
                first = firsts.setdefault(TableRow, statement)
            if first is statement:
                self.statements.append(statement)
        self.relational = any(isinstance(s, RELATIONAL) for s in self.statements)
        self.has_examples = bool(firsts or self.all(Data))

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [statement for statement in self.statements if isinstance(statement, kind)]

    def target(self) -> TargetDeclaration | None:
        targets = self.all(TargetDeclaration)
        if len(targets) > 1:
            cause = f"the target is already declared, on line {targets[0].place.line}"
            raise InputError(cause, "Keep one target line.", targets[1].place)
        return targets[0] if targets else None

    def attributes(self) -> dict[str, AttributeDeclaration]:
        declared: dict[str, AttributeDeclaration] = {}
        for one in self.all(AttributeDeclaration):
            if (first := declared.setdefault(one.attribute.name, one)) is not one:
                cause = f"{one.attribute.name} is already declared, on line {first.place.line}"
                raise InputError(cause, "Rename or remove one.", one.place)
        return declared

    def examples(
        self, options: Options, known: Sequence[str] = (), labelled: bool = True
    ) -> tuple[Grid, Plan]:
        """Every table and row as one grid, and what the statements say of its columns."""
        target = self.target()
        known = [*known, *self.attributes(), *([target.name] if target else [])]
        known += [name.text for ignore in self.all(Ignore) for name in ignore.names]
        tables = list(self._tables(options, known))
        grid = tables[0] if tables else self._empty_grid()
        for table in tables[1:]:
            _append(grid, table)
        plan = self._plan(grid)
        if self.all(ExampleRow):
            plan.all_nominal = not tables
            if plan.target is None and (not tables or self._signed()):
                chosen = options.target if tables else None
                last = len(grid.names) - 1
                plan.target = last if chosen is None else Names(grid.names).pick(chosen)
                if not tables and plan.target in plan.declared and options.target is None:
                    grid.guesses.append(f"target {grid.names[-1]} (the last attribute; --target)")
            grid.add(self._example_rows(grid, plan, labelled), self.source)
        elif not tables and plan.target is None:
            plan.target = len(grid.names) - 1
        return grid, plan

    def _signed(self) -> list[ExampleRow]:
        return [row for row in self.all(ExampleRow) if row.positive is not None]

    def _tables(self, options: Options, known: Sequence[str]) -> Iterator[Grid]:
        for statement in self.statements:
            if isinstance(statement, TableRow):
                from pyconcept.reading.tables.pipes import read_pipe_table

                rows = ((line, cells) for line, _, cells in self._table.drain())
                yield read_pipe_table(rows, self.source, options, known)
            elif isinstance(statement, Data):
                source = self.source.beside(statement.path, statement.place)
                if (kind := format_of(source, options)) == "language":
                    mend = "Name a CSV, TSV, Markdown, ARFF or .xlsx file."
                    cause = "data names a table, and can't include a file in the language"
                    raise InputError(cause, mend, statement.place)
                yield read_table(source, kind, options, known)

    def _empty_grid(self) -> Grid:
        """The columns of a text with no table: as declared, or as many as its first row has."""
        names, target = list(self.attributes()), self.target()
        rows = self.all(ExampleRow)
        if rows and not names and len(rows[0].cells) == 1 and re.match(_RUN_ON, rows[0].place.text):
            mend = "Put commas between them. If it is one value, put it in quotes."
            raise InputError("the row seems to hold several values", mend, rows[0].place)
        signed = bool(rows) and rows[0].positive is not None
        width = max(1, len(rows[0].cells) + signed) if rows else len(names) + 1
        defaults, unnamed = default_names(width - 1), set()
        if not names or (len(names) < len(defaults) and set(names) <= set(defaults)):
            names, unnamed = defaults, set(range(width - 1))
        if target is None and (len(names) != width or self._signed()):
            unnamed.add(len(names))
            names.append(unused_name("Class", names))
        elif target and target.name not in names:
            names.append(target.name)
        return Grid(self.source, names, unnamed=unnamed)

    def _plan(self, grid: Grid) -> Plan:
        plan = Plan()
        declared, target = self.attributes(), self.target()
        if grid.header is False:
            _name_columns(grid, [*declared], target.name if target else None)
        names = Names(grid.names)

        def find(name: str, place: Place) -> int:
            with blaming(place):
                return names.find(name)

        for name, (attribute, place) in declared.items():
            if plan.declared.setdefault(k := find(name, place), attribute) is not attribute:
                raise InputError(f"{name} is declared twice", "Remove one.", place)
            grid.names[k] = name
        has_table = bool(self.all(TableRow) or self.all(Data))
        for name, place in (name for ignore in self.all(Ignore) for name in ignore.names):
            # Declarations may be written for a table that is yet to come; a near miss is a typo.
            if has_table or did_you_mean(name, grid.names):
                plan.ignored.add(find(name, place))
            else:
                grid.notes.append(f"There is no column {show(name)} to ignore.")
        if target:
            plan.target = find(target.name, target.place)
            grid.names[plan.target] = target.name
            grid.unnamed.discard(plan.target)
            if target.classes:
                classes = Attribute(target.name, values=target.classes, declared=True)
                plan.declared[plan.target], plan.positive = classes, target.classes[0]
        return plan

    def _example_rows(self, grid: Grid, plan: Plan, labelled: bool) -> Iterator[Line]:
        target = len(grid.names) - 1 if plan.target is None else plan.target
        signs = self._signs(grid, plan, target)
        every = [k for k in range(len(grid.names)) if k != target]
        # Beside a table, a row may leave out the columns that are left out of the table.
        unused = set(plan.ignored if grid.lines else ())
        if grid.lines and 0 not in plan.declared and counts_rows(grid.names[0], grid.columns[0]):
            unused.add(0)
        used = [k for k in every if k not in unused]
        for line, sign, cells in self._examples.drain():
            if sign:
                cells.append(signs[sign > 0])
            elif not labelled and len(cells) == len(every):
                cells.append("?")
            if len(cells) == len(grid.names) == target + 1:
                yield line, cells
                continue
            columns = every if len(cells) == len(grid.names) else used
            if len(cells) != len(columns) + 1:
                names = [grid.names[k] for k in every]
                raise _misfit(bool(sign), len(cells), names, self.source.place(line))
            if 0 in unused and columns is used:
                plan.ignored.add(0)
            row = ["?"] * len(grid.names)
            for k, cell in zip((*columns, target), cells, strict=True):
                row[k] = cell
            yield line, row

    def _signs(self, grid: Grid, plan: Plan, target: int) -> dict[bool, str]:
        """The classes that + and - stand for."""
        if not (signed := self._signed()):
            return {}
        name = grid.names[target]
        if target in plan.declared and plan.declared[target].values:
            classes = plan.declared[target].values
        else:
            seen = {cell.strip().casefold(): cell.strip() for cell in grid.columns[target]}
            classes = tuple(label for label in seen.values() if label not in ("", "?"))
            if not classes:
                classes, plan.positive = ("yes", "no"), "yes"
                plan.declared[target] = Attribute(name, values=classes, declared=True)
        positive = plan.positive = plan.positive or obvious_positive(classes)
        others = [label for label in classes if label != positive]
        for row in signed:
            if positive is None or (len(others) != 1 and not row.positive):
                raise InputError(
                    f"the sign doesn't say which class this row has: {listing(classes)}",
                    f"Declare two classes (target {name}: yes, no), "
                    "or drop the sign and end the row with its class.",
                    row.place,
                )
        return {True: exact(positive or ""), False: exact(others[0]) if others else ""}


def _name_columns(grid: Grid, declared: list[str], target: str | None) -> None:
    """Give declared names, in order, to the columns of a table that has no header."""
    if target is not None and target not in declared and target not in grid.names:
        declared = [*declared, target]
        grid.names[-1] = target
    if len(declared) == len(grid.names) - (target is None and len(declared) < len(grid.names)):
        grid.names[: len(declared)] = declared
        grid.unnamed -= set(range(len(declared)))


def _append(grid: Grid, other: Grid) -> None:
    if sorted(other.names) != sorted(grid.names):
        raise InputError(
            f"this table's columns ({listing(other.names)}) are not the first table's",
            f"Give it these: {listing(grid.names)}.",
            Place(other.source.name),
        )
    by_name = dict(zip(other.names, other.columns, strict=True))
    other.columns = [by_name[name] for name in grid.names]
    grid.add(other.rows(), other.source)
    grid.notes += other.notes


def _misfit(signed: bool, found: int, names: list[str], place: Place) -> InputError:
    cause = f"this row has {counted(found - signed, 'value')}, not {len(names) + 1 - signed}"
    wanted = listing(chain(names, [] if signed else ["and then the class, or else a sign"]))
    return InputError(cause, f"Give one for each of: {wanted}. Write ? for a missing one.", place)
