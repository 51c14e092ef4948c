"""A text in the language as a whole.

A `Document` holds the statements, and answers what takes several of them: which attributes and
target are declared, and what the examples are. It joins the pipe table, the `data` files and the
`<…>` rows into one `Grid`, which `tables/datasets.py` then types like any other table.
"""

from __future__ import annotations

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeVar

from pyconcept.core.text import counted, fold, quoted, show
from pyconcept.errors import Faults, InputError, Place, did_you_mean, listing, option
from pyconcept.options import ReadOptions
from pyconcept.read.dsl.grammar import terminal
from pyconcept.read.dsl.kinds import meant_attribute
from pyconcept.read.dsl.lines import ExampleRow, example_rows, table_rows
from pyconcept.read.dsl.statements import (
    RELATIONAL,
    AttributeDeclaration,
    Data,
    ExampleRows,
    Ignore,
    RelationDeclaration,
    Statement,
    TableDeclaration,
    TableRows,
    TargetDeclaration,
    Triples,
)
from pyconcept.read.source import Source, blaming
from pyconcept.read.tables.cells import exact, meaning
from pyconcept.read.tables.datasets import Plan
from pyconcept.read.tables.formats import format_of, read_table
from pyconcept.read.tables.grid import Grid, Line, default_names, unused_name
from pyconcept.read.tables.roles import counts_rows, obvious_positive
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.names import Names

Stated = TypeVar("Stated")
SIGN_AND_CLASS = "this row has both a sign and a class"  # the cause of an error
_HEAD_ROWS = 20  # rows that show the usual width of a row
# A row whose bare values have something other than commas between them.
_RUN_ON = r"""[^"'“‘#]*?\w(?:[;\t] *\w| \w++ \w)"""


class Document:
    """The statements of a source, in order.

    Parameters
    ----------
    source : Source
        The text, and the way to the files that it names.
    statements : list, optional
        Its statements, if it has been parsed already.
    row_errors : list, optional
        If this is given, a row that does not fit is left out, and its error is added to the list.
    """

    def __init__(
        self,
        source: Source,
        statements: list[Statement] | None = None,
        row_errors: list[InputError] | None = None,
    ) -> None:
        if statements is None:
            from pyconcept.read.dsl.transformer import read_statements  # Lark loads slowly

            statements, errors = read_statements(whole_text(source), source.name)
            if errors:
                raise Faults(*errors)
        self.source = source
        self.statements = statements
        self._row_errors = row_errors
        self._by_kind: dict[type, list[Any]] = defaultdict(list)
        for statement in statements:
            self._by_kind[type(statement)].append(statement)
        self.relational = any(self._by_kind[kind] for kind in RELATIONAL)
        self._has_table = bool(self.all(TableRows) or self.all(Data))
        runs = self.all(ExampleRows)
        self._signed = any(terminal("SIGNED_LINE").search("\n" + run.text) for run in runs)
        self.has_examples = self._has_table or bool(runs)

    def all(self, kind: type[Stated]) -> list[Stated]:
        """Return the statements of one kind."""
        return list(self._by_kind[kind])

    @property
    def names_files(self) -> bool:
        """Whether reading the text also reads other files."""
        kinds = (Data, RelationDeclaration, TableDeclaration, Triples)
        return any(statement.path for kind in kinds for statement in self._by_kind[kind])

    def target(self) -> TargetDeclaration | None:
        """Return the `target` line, if there is one."""
        targets = self.all(TargetDeclaration)
        if len(targets) > 1:
            cause = f"the target is already declared, on line {targets[0].place.line}"
            suggestion = "A file has one target. Declare any other column with the word attribute."
            raise InputError(cause, suggestion, targets[1].place)
        return targets[0] if targets else None

    def attributes(self) -> dict[str, AttributeDeclaration]:
        """Return the `attribute` lines by their names."""
        declared: dict[str, AttributeDeclaration] = {}
        for one in self.all(AttributeDeclaration):
            if (first := declared.setdefault(one.attribute.name, one)) is not one:
                cause = f"{one.attribute.name} is already declared, on line {first.place.line}"
                raise InputError(cause, "Rename or remove one.", one.place)
        return declared

    def examples(
        self, options: ReadOptions, known: Sequence[str] = (), labelled: bool = True
    ) -> tuple[Grid, Plan]:
        """Return every table and row as one grid, and what the statements say of its columns.

        `known` are column names that help to recognise a header. If `labelled` is False, a row may
        leave out its class.
        """
        target = self.target()
        known = [*known, *self.attributes(), *([target.name] if target else [])]
        known += [ignore.name for ignore in self.all(Ignore)]
        tables = list(self._tables(options, known))
        grid = tables[0] if tables else self._empty_grid()
        for table in tables[1:]:
            _append(grid, table)
        plan = self._plan(grid)
        if self.all(ExampleRows):
            plan.all_nominal = not tables
            if plan.target is None and (not tables or self._signed):
                _choose_target(grid, plan, options, has_tables=bool(tables))
            grid.add(self._example_rows(grid, plan, labelled), self.source)
        elif not tables and plan.target is None:
            plan.target = len(grid.names) - 1
        _read_kind_words(grid, plan)
        return grid, plan

    def _rows(self) -> Iterator[ExampleRow]:
        skipped: list[InputError] | None = None if self._row_errors is None else []
        return chain.from_iterable(example_rows(run, skipped) for run in self.all(ExampleRows))

    def _tables(self, options: ReadOptions, known: Sequence[str]) -> Iterator[Grid]:
        runs = self.all(TableRows)
        for statement in self.statements:
            if runs and statement is runs[0]:
                from pyconcept.read.tables.pipes import read_pipe_table

                rows = chain.from_iterable(map(table_rows, runs))
                yield read_pipe_table(rows, self.source, options, known)
            elif isinstance(statement, Data):
                source = self.source.beside(statement.path, statement.place)
                if (kind := format_of(source, options)) == "language":
                    suggestion = "Name a CSV, TSV, Markdown, ARFF or .xlsx file."
                    cause = "data names a table, and can't include a file in the language"
                    raise InputError(cause, suggestion, statement.place)
                yield read_table(source, kind, options, known)

    def _typical_row(self) -> ExampleRow | None:
        """Return the first row. When errors are collected, it is the first of the usual width."""
        rows = list(islice(self._rows(), 1 if self._row_errors is None else _HEAD_ROWS))
        widths = Counter(row.width for row in rows)
        return max(rows, key=lambda row: widths[row.width], default=None)

    def _empty_grid(self) -> Grid:
        """Return the columns of a text with no table: as declared, or as its first row has."""
        names, target = list(self.attributes()), self.target()
        row = self._typical_row()
        if row and not names and len(row.cells) == 1 and re.match(_RUN_ON, row.place.text):
            suggestion = "Put commas between them. If it is one value, put it in quotes."
            raise InputError("the row seems to hold several values", suggestion, row.place)
        width = max(1, row.width) if row else len(names) + 1
        defaults, unnamed = default_names(width - 1), set()
        declares_some_defaults = len(names) < len(defaults) and set(names) <= set(defaults)
        if not names or declares_some_defaults:  # the columns are A1, A2 and so on
            names = defaults
            unnamed = set(range(width - 1))
        last_is_class = len(names) == width and not self._signed
        if target is None and not last_is_class:
            unnamed.add(len(names))
            names.append(unused_name("Class", names))
        elif target and target.name not in names:
            names.append(target.name)
        return Grid(self.source, names, unnamed=unnamed)

    def _plan(self, grid: Grid) -> Plan:
        """Return which columns of the grid are declared, ignored or the target."""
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
        for name, place in self.all(Ignore):
            # Declarations may be written for a table that is yet to come; a near miss is a typo.
            if self._has_table or did_you_mean(name, grid.names):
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
        """Yield the `<…>` rows with their cells in the order of the columns of the grid."""
        target = len(grid.names) - 1 if plan.target is None else plan.target
        signs = self._signs(grid, plan, target)
        every = [k for k in range(len(grid.names)) if k != target]
        # Beside a table, a row may leave out the columns that are left out of the table.
        unused = set(plan.ignored if grid.lines else ())
        if grid.lines and 0 not in plan.declared and counts_rows(grid.names[0], grid.columns[0]):
            unused.add(0)
        used = [k for k in every if k not in unused]
        for sign, cells, place in self._rows():
            if sign is not None:
                cells.append(signs[sign])
            elif not labelled and len(cells) == len(every):
                cells.append("?")
            if len(cells) == len(grid.names) == target + 1:  # they are already in the grid's order
                yield place.line, cells
                continue
            columns = every if len(cells) == len(grid.names) else used
            if len(cells) != len(columns) + 1:
                names = [grid.names[k] for k in every]
                error = _misfit(sign is not None, len(cells), names, place)
                classes = plan.declared[target].values if target in plan.declared else ()
                has_one_more = sign is not None and len(cells) == len(grid.names) + 1
                if has_one_more and fold(cells[-2].strip()) in map(fold, classes):
                    error = InputError(SIGN_AND_CLASS, "Remove one of them.", place)
                elif has_one_more and classes:
                    last = quoted(cells[-2].strip())
                    advice = f"If {last} is its class, remove the sign and add it to the target."
                    error = InputError(error.cause, f"{advice} {error.mend}", place)
                if self._row_errors is None:
                    raise error
                self._row_errors.append(error)
                continue
            if 0 in unused and columns is used:  # the first column numbers rows, and this has none
                plan.ignored.add(0)
            row = ["?"] * len(grid.names)
            for k, cell in zip((*columns, target), cells, strict=True):
                row[k] = cell
            yield place.line, row

    def class_meant_by_plus(self) -> str | None:
        """Return the class that means yes, if there are signs and another class is listed first.

        After `target Play: no, yes`, + has always been read as no, and stored files keep that
        meaning. But whoever typed it more likely meant yes.
        """
        target = self.target()
        if not (self._signed and target and target.classes):
            return None
        meant = obvious_positive(target.classes)
        return None if meant == target.classes[0] else meant

    def with_sign_doubt(self, data: Dataset, options: ReadOptions) -> Dataset:
        """Return the examples, marked if the meaning of + is in doubt and no option confirms it."""
        target = self.target()
        if not (self._signed and target and target.classes and target.name == data.target.name):
            return data
        plus = target.classes[0]
        if options["positive"] is not None and data.positive == plus:
            return data
        if not self.class_meant_by_plus():
            if len(target.classes) <= 2:
                return data
            note = (
                f"+ stands for {show(plus)}, the first of the {len(target.classes)} classes. "
                "For another class, drop the sign and end the row with that class."
            )
            return replace(data, notes=(*data.notes, note))
        note = f"+ stands for {show(plus)}, the class that is declared first."
        return replace(data, doubtful_plus=plus, notes=(*data.notes, note))

    def _signs(self, grid: Grid, plan: Plan, target: int) -> dict[bool, str]:
        """Return the classes that + (True) and - (False) stand for."""
        if not self._signed:
            return {}
        name = grid.names[target]
        if target in plan.declared and plan.declared[target].values:
            classes = plan.declared[target].values
        else:
            labels = filter(None, map(meaning, dict.fromkeys(grid.columns[target])))
            classes = tuple({label.casefold(): label for label in labels}.values())
            if not classes:
                classes, plan.positive = ("yes", "no"), "yes"
                plan.declared[target] = Attribute(name, values=classes, declared=True)
        positive = plan.positive = plan.positive or obvious_positive(classes)
        others = [label for label in classes if label != positive]
        are_signs_clear = positive is not None and len(others) == 1
        for row in () if are_signs_clear else self._rows():
            if row.positive is False or (row.positive and positive is None):
                raise InputError(
                    f"the sign doesn't say which class this row has: {listing(classes)}",
                    f"Declare two classes (target {name}: yes, no), "
                    "or drop the sign and end the row with its class.",
                    row.place,
                )
        return {True: exact(positive or ""), False: exact(others[0]) if others else ""}


def _choose_target(grid: Grid, plan: Plan, options: ReadOptions, has_tables: bool) -> None:
    """Say which column holds the classes of `<…>` rows, in a text with no `target` line."""
    if has_tables and options["target"] is not None:
        plan.target = Names(grid.names).pick(options["target"])
        return
    plan.target = len(grid.names) - 1
    if not has_tables and plan.target in plan.declared and options["target"] is None:
        grid.guesses.append(f"target {grid.names[-1]} (the last attribute; {option('target')})")


def _read_kind_words(grid: Grid, plan: Plan) -> None:
    """Read `attribute X: numeric` as a kind of attribute, if some cell is not that word."""
    for position, declared in plan.declared.items():
        if position != plan.target and (meant := meant_attribute(declared)):
            values = filter(None, map(meaning, grid.columns[position]))
            if any(declared.find(value) is None for value in values):
                plan.declared[position] = meant


def whole_text(source: Source) -> str:
    """Return the lines, without the invisible marks that pasting leaves at their ends."""
    text = io.StringIO()
    text.writelines(line.strip("\n\u200b\ufeff") + "\n" for line in source.lines())
    return text.getvalue()


def _name_columns(grid: Grid, declared: list[str], target: str | None) -> None:
    """Give declared names, in order, to the columns of a table that has no header."""
    if target is not None and target not in declared and target not in grid.names:
        declared = [*declared, target]
        grid.names[-1] = target
    lacks_only_class = target is None and len(declared) == len(grid.names) - 1
    if len(declared) == len(grid.names) or lacks_only_class:
        grid.names[: len(declared)] = declared
        grid.unnamed -= set(range(len(declared)))


def _append(grid: Grid, other: Grid) -> None:
    """Add another table's rows to a grid that has the same columns, in any order."""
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
    """Return the error for a row of `found` cells, counting its sign as one."""
    cause = f"this row has {counted(found - signed, 'value')}, not {len(names) + 1 - signed}"
    wanted = listing(names) if signed else f"{listing(names)}, and then the class"
    if found > len(names) + 1 and ", " in place.text and re.search("[0-9],[0-9]", place.text):
        advice = "A comma separates values, so write a number as 52000 or 1.5."
    elif found > len(names) + 1:
        advice = "To have another column, add an `attribute` line for it."
    elif found == len(names) and not signed:
        advice = "With two classes, a + or - before the row can stand for its class."
    else:
        advice = "Write ? for a missing one."
    return InputError(cause, f"Give one for each of: {wanted}. {advice}", place)
