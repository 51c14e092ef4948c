"""From named columns to a Dataset: the target, the classes and the columns left out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from pyconcept.errors import InputError, Place, listing
from pyconcept.model.attribute import Attribute
from pyconcept.model.column import Column, code_array
from pyconcept.model.dataset import Dataset
from pyconcept.model.text import counted, show
from pyconcept.reading.names import Names
from pyconcept.reading.options import Options
from pyconcept.reading.source import blaming
from pyconcept.reading.tables.cells import Cells, Grid, on_lines
from pyconcept.reading.tables.columns import ColumnReader, Typed
from pyconcept.reading.tables.roles import (
    absent_positive,
    counts_rows,
    doubt_last_column,
    mixed_spellings,
    obvious_positive,
)


@dataclass(frozen=True, repr=False, eq=False)
class FileDataset(Dataset):
    """A dataset that remembers how its file was laid out."""

    header: bool | None = None
    separator: str | None = None


class Raw(Protocol):
    """Columns that are yet to be read: a file's or a data frame's."""

    names: list[str]
    unnamed: set[int]
    guesses: list[str]
    notes: list[str]
    reader: ColumnReader

    def read(self, position: int, attribute: Attribute | None) -> Typed:
        """A column under an attribute, or under the one that its cells suggest."""

    def cells(self, position: int) -> Iterable[str]:
        """A column that is not yet read, as text."""

    def keep(self, rows: bytes) -> str:
        """Drop the rows whose byte is 0, and say where they were."""


class Plan:
    """What a file's statements say about its columns, by position."""

    def __init__(self) -> None:
        self.declared: dict[int, Attribute] = {}
        self.ignored: set[int] = set()
        self.target: int | None = None
        self.positive: str | None = None
        self.all_nominal = False
        self.by_hand = False  # rows in the language, whose columns are taken as they are
        self.blank: set[int] = set()  # the columns that the header gives no name


class GridColumns:
    """A grid as `Raw` columns. Reading one frees its cells."""

    def __init__(self, grid: Grid, options: Options) -> None:
        self.grid, self.names, self.guesses, self.notes = grid, grid.names, grid.guesses, grid.notes
        self.unnamed = grid.unnamed
        self.reader = ColumnReader(grid, options.decimal)

    def read(self, position: int, attribute: Attribute | None) -> Typed:
        cells, self.grid.columns[position] = self.grid.columns[position], Cells()
        return self.reader.read(self.names[position], cells, attribute)

    def cells(self, position: int) -> Iterable[str]:
        return self.grid.columns[position]

    def keep(self, rows: bytes) -> str:
        lines = [line for line, kept in zip(self.grid.lines, rows, strict=True) if not kept]
        self.grid.keep(rows)
        return on_lines(lines)


def grid_dataset(grid: Grid, plan: Plan, options: Options) -> Dataset:
    if grid.header is not None and len(grid.names) < 2:
        mend = "A table needs attributes and a class. If it has them, name the --separator."
        raise InputError("the table has only one column", mend, Place(grid.source.name))
    raw = GridColumns(grid, options)
    plan.by_hand, plan.blank = grid.header is None, grid.unnamed if grid.header else set()
    nominal = nominal_columns(options, grid.names)
    for k, name in enumerate(grid.names):
        given = grid.declared.get(name)
        if given and not (given.numeric and k in nominal):
            plan.declared.setdefault(k, given)
    with blaming(Place(grid.source.name)):
        data = build_dataset(raw, plan, options)
    respelled = [f"{what} in {listing(names, 4)}" for what, names in raw.reader.respelled.items()]
    notes = notes_of([*grid.guesses, *respelled], grid.notes)
    fields = {**vars(data), "notes": notes, "source": grid.source.name}
    return FileDataset(**fields, header=grid.header, separator=grid.separator)


def notes_of(guesses: Sequence[str], notes: Sequence[str]) -> tuple[str, ...]:
    """Every guess in one line, and then the rest."""
    return (*([f"Guessed: {'; '.join(guesses)}."] if guesses else []), *notes)


def nominal_columns(options: Options, names: Sequence[str]) -> set[int]:
    if "all" in options.nominal:
        return set(range(len(names)))
    return Names(names).pick_all(options.nominal)


def build_dataset(raw: Raw, plan: Plan, options: Options) -> Dataset:
    names = raw.names
    nominal, kept = nominal_columns(options, names), Names(names).pick_all(options.keep)
    ignored = (plan.ignored | Names(names).pick_all(options.ignore)) - kept
    guessed = plan.target is None and options.target is None
    target = _target(raw, plan, options, ignored)
    ignored.discard(target)
    wanted = [k for k in range(len(names)) if k != target and k not in ignored]
    if "all" not in options.nominal:
        kept |= nominal
    counter = wanted[:1] == [0] and len(wanted) > 1 and 0 not in kept and 0 not in plan.declared
    name = "" if 0 in plan.blank else names[0]
    if counter := counter and not plan.by_hand and counts_rows(name, raw.cells(0)):
        ignored.add(wanted.pop(0))

    classes, labels, unlabelled = _labels(raw, target, plan.declared.get(target), target in kept)
    typed = []
    for k in wanted:
        attribute = plan.declared.get(k)
        if (attribute is None and plan.all_nominal) or (
            k in nominal and (attribute is None or attribute.numeric)
        ):
            attribute = Attribute(names[k])
        typed.append(raw.read(k, attribute))
    attributes = tuple(attribute for attribute, _ in typed)
    data = Dataset(
        attributes,
        tuple(column for _, column in typed),
        len(labels),
        classes,
        labels,
        ignored=tuple(names[k] for k in sorted(ignored)),
    )
    if guessed:
        sure = options.positive is not None or classes.declared
        rival = None if sure else doubt_last_column(data, unlabelled)
        hint = f"; or is it {show(rival)}?" if rival else ""
        raw.guesses.append(f"target {show(classes.name)} (the last column{hint}; --target)")
    declared = plan.positive if target == plan.target else None
    data = _with_positive(data, options.positive, declared, raw)
    if counter:
        raw.guesses.append(f"left out {show(names[0])} (it counts the rows; --keep)")
    return replace(data, notes=notes_of(raw.guesses, raw.notes))


def _target(raw: Raw, plan: Plan, options: Options, ignored: set[int]) -> int:
    """The target's position. An unnamed one in the last column gets the name Class."""
    names, last = raw.names, len(raw.names) - 1
    nameless = last in raw.unnamed and "Class" not in names
    if options.target is not None:
        by_default = nameless and options.target == "Class"
        target = last if by_default else Names(names).pick(options.target)
        clash = target in Names(names).pick_all(options.ignore)
    else:
        rest = set(range(len(names))) - ignored
        target = max(rest, default=last) if plan.target is None else plan.target
        clash = target in ignored
    if clash:
        mend = "Keep it, or name another with --target."
        raise InputError(f"{names[target]} is the target, but is also ignored", mend)
    if nameless and target == last:
        names[last] = "Class"
    return target


def _labels(
    raw: Raw, target: int, declared: Attribute | None, as_typed: bool
) -> tuple[Attribute, Column, int]:
    """The target, its column, and the number of rows left out because they have no class."""
    name = raw.names[target]
    listed = declared is not None and declared.declared and not declared.numeric
    attribute = Attribute(name, values=declared.values if declared else (), declared=listed)
    attribute, labels = raw.read(target, attribute)
    if missing := labels.codes.count(0):
        if missing == len(labels):
            mend = "Name the column of classes with --target."
            raise InputError(f"no row has a class: {name} is empty", mend)
        where = raw.keep(bytes(map(bool, labels.codes)))
        raw.notes.append(f"Left out {counted(missing, 'row')} with no class ({where}).")
        labels = Column(labels.values, code_array(filter(None, labels.codes), len(labels.values)))
    if not listed and not as_typed and (alike := mixed_spellings(attribute.values)):
        raise InputError(
            f"{name} has classes that seem to be one: {listing(alike)}",
            f"Spell them alike. If they do differ: --nominal {show(name)}",
        )
    return attribute, labels, missing


def _with_positive(data: Dataset, chosen: object, declared: str | None, raw: Raw) -> Dataset:
    absent = absent_positive(data.classes)
    if absent and declared is None:
        classes = (*data.classes, absent)
        labels = Column(classes, data.labels.codes)
        data = replace(data, target=replace(data.target, values=classes), labels=labels)
    if chosen is not None:
        return replace(data, positive=data.find_class(chosen))
    if declared is not None:
        return replace(data, positive=declared)
    if (positive := obvious_positive(data.classes)) is not None:
        raw.guesses.append(f"positive class {show(positive)} (--positive)")
        return replace(data, positive=positive)
    # With no positive class the classes don't print, so one that no row has would be lost.
    seen = set(data.labels.codes)
    if len(seen) == len(data.classes):
        return data
    target = replace(data.target, values=tuple(data.classes[code - 1] for code in sorted(seen)))
    return replace(data, target=target, labels=Column.of(target, data.labels))
