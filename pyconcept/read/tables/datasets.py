"""From named columns to a Dataset: the target, the classes and the columns left out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from pyconcept.core.text import counted, show
from pyconcept.errors import InputError, Place, listing
from pyconcept.options import ReadOptions
from pyconcept.read.options import (
    column_list,
)
from pyconcept.read.source import blaming
from pyconcept.read.tables.cells import Cells, Grid, meaning, on_lines
from pyconcept.read.tables.columns import ColumnReader, Typed
from pyconcept.read.tables.roles import (
    absent_positive,
    counts_rows,
    doubt_last_column,
    free_text,
    mixed_spellings,
    names_rows,
    obvious_positive,
    stray_words,
    unlike_classes,
)
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column, code_array
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.names import Names

_SHOWN = 6  # columns that a guess names
_KIND_GUESSES = {
    "number": "numbers in {} (--nominal)",
    "date": "dates in {} (--nominal)",
    "free text": "only the gaps of {} (an identifier or free text; --keep)",
}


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
        self.vouched: set[int] = set()  # written in the language, and so never left out
        self.blank: set[int] = set()  # the columns that the header gives no name


class GridColumns:
    """A grid as `Raw` columns. Reading one frees its cells."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.grid, self.names, self.guesses, self.notes = grid, grid.names, grid.guesses, grid.notes
        self.unnamed = grid.unnamed
        self.reader = ColumnReader(grid, options["decimal"], dates=options["dates"])

    def read(self, position: int, attribute: Attribute | None) -> Typed:
        cells, self.grid.columns[position] = self.grid.columns[position], Cells()
        return self.reader.read(self.names[position], cells, attribute)

    def cells(self, position: int) -> Iterable[str]:
        return self.grid.columns[position]

    def keep(self, rows: bytes) -> str:
        lines = [line for line, kept in zip(self.grid.lines, rows, strict=True) if not kept]
        self.grid.keep(rows)
        return on_lines(lines)


def grid_dataset(grid: Grid, plan: Plan, options: ReadOptions) -> Dataset:
    if grid.header is not None and len(grid.names) < 2:
        mend = "A table needs attributes and a class. If it has them, name the --separator."
        raise InputError("the table has only one column", mend, Place(grid.source.name))
    raw = GridColumns(grid, options)
    plan.blank = grid.unnamed if grid.header else set()
    plan.vouched = set(range(len(grid.names)) if grid.header is None else plan.declared)
    _follow_roles(grid, plan, options)
    nominal = nominal_columns(options, grid.names)
    for k, name in enumerate(grid.names):
        given = grid.declared.get(name)
        if given and not (given.numeric and k in nominal):
            plan.declared.setdefault(k, given)
    with blaming(Place(grid.source.name)):
        data = build_dataset(raw, plan, options)
    fields = {**vars(data), "source": grid.source.name}
    return FileDataset(**fields, header=grid.header, separator=grid.separator)


def _follow_roles(grid: Grid, plan: Plan, options: ReadOptions) -> None:
    """Take the target and the unused columns that a file marks, unless the user says otherwise."""
    names = Names(grid.names)
    unused = set(map(names.find, grid.unused))
    if len(grid.targets) > 1:
        unused.update(map(names.find, grid.targets))
    if options["target"] is not None:
        unused.discard(names.pick(options["target"]) if unused else -1)
    elif plan.target is None and len(grid.targets) > 1:
        cause = f"the file marks several columns as the class: {listing(grid.targets)}"
        raise InputError(cause, "Choose one with --target.", Place(grid.source.name))
    elif plan.target is None and grid.targets:
        plan.target = names.find(grid.targets[0])
    if (
        unused := unused
        - {plan.target, *plan.vouched}
        - names.pick_all(column_list(options["keep"]))
    ):
        plan.ignored |= unused
        left_out = _listed(grid.names[k] for k in sorted(unused))
        grid.notes.append(f"Left out {left_out}, as the file says (--keep).")


def notes_of(guesses: Sequence[str], notes: Sequence[str]) -> tuple[str, ...]:
    """Every guess in one line, and then the rest."""
    return (*([f"Guessed: {'; '.join(guesses)}."] if guesses else []), *notes)


def nominal_columns(options: ReadOptions, names: Sequence[str]) -> set[int]:
    if "all" in column_list(options["nominal"]):
        return set(range(len(names)))
    return Names(names).pick_all(column_list(options["nominal"]))


def build_dataset(raw: Raw, plan: Plan, options: ReadOptions) -> Dataset:
    names = raw.names
    nominal, kept = (
        nominal_columns(options, names),
        Names(names).pick_all(column_list(options["keep"])),
    )
    ignored = (plan.ignored | Names(names).pick_all(column_list(options["ignore"]))) - kept
    guessed = plan.target is None and options["target"] is None
    target = _target(raw, plan, options, ignored)
    ignored.discard(target)
    wanted = [k for k in range(len(names)) if k != target and k not in ignored]
    singled_out = kept if "all" in column_list(options["nominal"]) else kept | nominal
    vouched = singled_out | plan.vouched
    counters = [
        k
        for k in wanted
        if k not in vouched
        and len(wanted) > 1
        and counts_rows("" if k == 0 in plan.blank else names[k], raw.cells(k), first=k == 0)
    ]

    def read(k: int, attribute: Attribute | None) -> Typed:
        return _read_as_typed(raw, k, attribute) if k in kept else raw.read(k, attribute)

    declared = plan.declared.get(target)
    listed = declared is not None and declared.declared and not declared.numeric
    classes = Attribute(names[target], values=declared.values if declared else (), declared=listed)
    classes, labels = read(target, classes)
    labels, unlabelled = _labelled(raw, classes, labels)
    if not listed and target not in singled_out:
        _check_spellings(classes)
        if target not in plan.vouched:
            _check_classes(classes, len(labels), guessed, named=target not in raw.unnamed)
    typed, identifiers = {}, []
    for k in sorted(set(wanted) - set(counters)):
        attribute = plan.declared.get(k)
        if (attribute is None and plan.all_nominal) or (
            k in nominal and (attribute is None or attribute.numeric)
        ):
            attribute = Attribute(names[k])
        typed[k] = read(k, attribute)
        if k not in vouched and (text := free_text(*typed[k], labels)):
            typed[k] = text, typed[k][1]
        elif k not in vouched and names_rows(*typed[k], labels):
            identifiers.append(k)
    inferred = [a for k, (a, _) in typed.items() if k not in plan.declared and k not in nominal]
    filled = {names[k]: typed.pop(k)[1].known for k in identifiers}
    filled |= {names[k]: (1 << len(labels)) - 1 for k in counters}
    data = Dataset(
        tuple(attribute for attribute, _ in typed.values()),
        tuple(column for _, column in typed.values()),
        len(labels),
        classes,
        labels,
        ignored=tuple(names[k] for k in sorted({*ignored, *counters, *identifiers})),
        filled=filled,
    )
    if guessed:
        sure = options["positive"] is not None or classes.declared
        rival = None if sure else doubt_last_column(data, unlabelled)
        hint = f"; or is it {show(rival)}?" if rival else ""
        raw.guesses.append(f"target {show(classes.name)} (the last column{hint}; --target)")
    data = _with_positive(
        data, options["positive"], plan.positive if target == plan.target else None, raw
    )
    counting = "they count the rows" if counters[1:] else "it counts the rows"
    for why, found in ((counting, counters), ("an identifier or free text", identifiers)):
        if found:
            raw.guesses.append(f"left out {_listed(names[k] for k in found)} ({why}; --keep)")
    raw.guesses += _value_guesses(raw, [] if plan.all_nominal else inferred, data)
    return replace(data, notes=notes_of(raw.guesses, raw.notes))


def _listed(names: Iterable[str]) -> str:
    return listing(map(show, names), _SHOWN)


def _read_as_typed(raw: Raw, position: int, attribute: Attribute | None) -> Typed:
    """A column in which values that differ in case stay apart."""
    if attribute is None or not (attribute.numeric or attribute.declared):
        texts = dict.fromkeys(filter(None, map(meaning, dict.fromkeys(raw.cells(position)))))
        if len(set(map(str.lower, texts))) < len(texts):
            attribute = Attribute(raw.names[position], values=tuple(texts))
    return raw.read(position, attribute)


def _value_guesses(raw: Raw, inferred: Sequence[Attribute], data: Dataset) -> Iterator[str]:
    used = {*data.names, data.target.name}
    for kind, guess in _KIND_GUESSES.items():
        if found := [a.name for a in inferred if a.kind == kind and a.name in used]:
            yield guess.format(_listed(found))
    mixed = [(a.name, words) for a in inferred if (words := stray_words(a.values))]
    for name, words in mixed[:_SHOWN]:
        yield f"{show(name)} is nominal, because of {_listed(words)}"
    yield from raw.reader.guesses()
    merged = [
        f"{show(first)} and {show(other)} in {show(name)}"
        for name, (first, other) in raw.reader.merged.items()
        if name in used
    ]
    if merged:
        yield f"one value for {listing(merged, _SHOWN)} (--keep keeps them apart)"


def _target(raw: Raw, plan: Plan, options: ReadOptions, ignored: set[int]) -> int:
    """The target's position. An unnamed one in the last column gets the name Class."""
    names, last = raw.names, len(raw.names) - 1
    nameless = last in raw.unnamed and "Class" not in names
    if options["target"] is not None:
        by_default = nameless and options["target"] == "Class"
        target = last if by_default else Names(names).pick(options["target"])
        clash = target in Names(names).pick_all(column_list(options["ignore"]))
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


def _labelled(raw: Raw, classes: Attribute, labels: Column) -> tuple[Column, int]:
    """Leave out the rows that have no class. It gives the others' labels, and how many went."""
    if missing := labels.codes.count(0):
        if missing == len(labels):
            mend = "Name the column of classes with --target."
            raise InputError(f"no row has a class: {classes.name} is empty", mend)
        where = raw.keep(bytes(map(bool, labels.codes)))
        raw.notes.append(f"Left out {counted(missing, 'row')} with no class ({where}).")
        labels = Column(labels.values, code_array(filter(None, labels.codes), len(labels.values)))
    return labels, missing


def _check_spellings(classes: Attribute) -> None:
    name = classes.name
    if alike := mixed_spellings(classes.values):
        raise InputError(
            f"{name} has classes that seem to be one: {listing(alike)}",
            f"Spell them alike. If they do differ: --nominal {show(name)}",
        )


def _check_classes(classes: Attribute, rows: int, guessed: bool, named: bool) -> None:
    name = classes.name
    if flaw := unlike_classes(name if named else "", classes.values, rows, guessed):
        subject = f"the last column, {name}," if guessed else f"the target, {name},"
        raise InputError(
            f"{subject} {flaw}",
            "Name a column of classes with --target. "
            f"If each of these values is a class: --nominal {show(name)}",
        )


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
