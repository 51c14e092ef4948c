"""From a `Grid` to a `Dataset`: choosing the target, and the columns to learn from.

The steps are the same for every source. The options and the file's own declarations come first.
Where they are silent, the heuristics in `roles.py` guess, and each guess goes into the dataset's
notes with the option that overrides it. `columns.py` types each column that is kept.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from pyconcept.core.text import counted, show
from pyconcept.errors import InputError, Place, listing, option
from pyconcept.options import Columns, ReadOptions
from pyconcept.read.options import column_list
from pyconcept.read.source import blaming
from pyconcept.read.tables import roles
from pyconcept.read.tables.cells import meaning
from pyconcept.read.tables.columns import ColumnReader, TypedColumn
from pyconcept.read.tables.grid import Grid
from pyconcept.read.tables.raw_columns import TextColumn
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column, code_array
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.names import Names

_SHOWN = 6  # columns that one guess names


@dataclass(frozen=True, repr=False, eq=False)
class FileDataset(Dataset):
    """A dataset that remembers how its file was laid out, which `check` reports."""

    header: bool | None = None
    separator: str | None = None


@dataclass
class Plan:
    """What a file's statements say about its columns, which go by their positions."""

    declared: dict[int, Attribute] = field(default_factory=dict)
    ignored: set[int] = field(default_factory=set)
    target: int | None = None
    positive: str | None = None
    all_nominal: bool = False  # as in the language's `<…>` rows, where numbers must be declared
    vouched: set[int] = field(default_factory=set)  # the columns that no guess may leave out


def grid_dataset(grid: Grid, plan: Plan, options: ReadOptions) -> Dataset:
    """Return the dataset in a file's grid, following what the file's format declares."""
    place = Place(grid.source.name)
    if grid.header is not None and len(grid.names) < 2:
        separator = option("separator", placeholder="MARK")
        suggestion = f"A table needs attributes and a class. If it has them, give {separator}."
        raise InputError("the table has only one column", suggestion, place)
    # A column that someone has written or declared in the language is wanted.
    plan.vouched = set(range(len(grid.names)) if grid.header is None else plan.declared)
    _follow_marked_roles(grid, plan, options)
    nominal = nominal_columns(options, grid.names)
    for k, name in enumerate(grid.names):
        declared = grid.declared.get(name)
        if declared and not (declared.numeric and k in nominal):
            plan.declared.setdefault(k, declared)
    with blaming(place):
        data = build_dataset(grid, plan, options)
    fields = {**vars(data), "source": grid.source.name}
    return FileDataset(**fields, header=grid.header, separator=grid.separator)


def _follow_marked_roles(grid: Grid, plan: Plan, options: ReadOptions) -> None:
    """Take the target and the unused columns that a file marks, unless the user says otherwise."""
    names = Names(grid.names)
    unused = set(map(names.find, grid.unused))
    if len(grid.targets) > 1:  # one is chosen, and the others must not give it away
        unused.update(map(names.find, grid.targets))
    if options["target"] is not None:
        if unused:
            unused.discard(names.pick(options["target"]))
    elif plan.target is None and len(grid.targets) > 1:
        cause = f"the file marks several columns as the class: {listing(grid.targets)}"
        suggestion = f"Choose one with {option('target', placeholder='COLUMN')}."
        raise InputError(cause, suggestion, Place(grid.source.name))
    elif plan.target is None and grid.targets:
        plan.target = names.find(grid.targets[0])
    unused -= {plan.target, *plan.vouched, *_picked(options["keep"], grid.names)}
    if unused:
        plan.ignored |= unused
        left_out = _listed(grid.names[k] for k in sorted(unused))
        grid.notes.append(f"Left out {left_out}, as the file says ({option('keep')}).")


def build_dataset(grid: Grid, plan: Plan, options: ReadOptions) -> Dataset:
    """Return the dataset in any grid. The grid's columns are used up."""
    return _DatasetBuilder(grid, plan, options).build()


def notes_of(guesses: Sequence[str], notes: Sequence[str]) -> tuple[str, ...]:
    """Return all the guesses as one note, followed by the other notes."""
    return (*([f"Guessed: {'; '.join(guesses)}."] if guesses else []), *notes)


def nominal_columns(options: ReadOptions, names: Sequence[str]) -> set[int]:
    """Return the positions of the columns that the option `nominal` names."""
    if "all" in column_list(options["nominal"]):
        return set(range(len(names)))
    return _picked(options["nominal"], names)


def _picked(given: Columns, names: Sequence[str]) -> set[int]:
    return Names(names).pick_all(column_list(given))


def _listed(names: Iterable[str]) -> str:
    return listing(map(show, names), _SHOWN)


class _DatasetBuilder:
    """The steps of `build_dataset`, with what they share. Columns go by their positions."""

    def __init__(self, grid: Grid, plan: Plan, options: ReadOptions) -> None:
        self._grid = grid
        self._names = grid.names
        self._plan = plan
        self._options = options
        self._reader = ColumnReader(grid, decimal=options["decimal"], dates=options["dates"])
        self._nominal = nominal_columns(options, grid.names)
        self._kept = _picked(options["keep"], grid.names)
        self._ignored = (plan.ignored | _picked(options["ignore"], grid.names)) - self._kept
        is_all_nominal = "all" in column_list(options["nominal"])
        self._named_by_user = self._kept if is_all_nominal else self._kept | self._nominal
        self._vouched = self._named_by_user | plan.vouched  # no guess may leave these out
        self._target_is_guessed = plan.target is None and options["target"] is None
        self._target = self._choose_target()
        self._ignored.discard(self._target)

    def build(self) -> Dataset:
        names, guesses = self._names, self._grid.guesses
        wanted = [k for k in range(len(names)) if k != self._target and k not in self._ignored]
        # This comes before any row is dropped, which would leave holes in the numbering.
        counters = set(filter(self._counts_rows, wanted)) if len(wanted) > 1 else set()
        target, all_labels = self._read_target()
        labels = self._drop_unlabelled_rows(target, all_labels)
        self._check_classes(target, len(labels))

        classes = roles.as_classes(target, labels)
        typed = {k: self._read_attribute(k, classes) for k in wanted if k not in counters}
        inferred = [a for k, (a, _) in typed.items() if self._kind_is_inferred(k)]
        identifiers = [k for k in typed if self._is_identifier(k, typed[k], classes)]
        # The rows in which each left-out identifier has a value, as one bit for each row.
        filled = {names[k]: typed.pop(k).column.known for k in identifiers}
        filled |= {names[k]: (1 << len(labels)) - 1 for k in counters}
        data = Dataset(
            tuple(attribute for attribute, _ in typed.values()),
            tuple(column for _, column in typed.values()),
            len(labels),
            target,
            labels,
            ignored=tuple(names[k] for k in sorted({*self._ignored, *counters, *identifiers})),
            filled=filled,
        )

        if self._target_is_guessed:
            guesses.append(self._target_guess(data, unlabelled=len(all_labels) - len(labels)))
        data = self._with_positive(data)
        counting = "they count the rows" if len(counters) > 1 else "it counts the rows"
        for why, found in (counting, sorted(counters)), ("an identifier or free text", identifiers):
            if found:
                left_out = _listed(names[k] for k in found)
                guesses.append(f"left out {left_out} ({why}; {option('keep')})")
        guesses += self._value_guesses(inferred, data)
        return replace(data, notes=notes_of(guesses, self._grid.notes))

    # The target

    def _choose_target(self) -> int:
        """Return the target's position. If that is the last column and has no name, it is Class."""
        names, given = self._names, self._options["target"]
        last = len(names) - 1
        last_is_nameless = last in self._grid.unnamed and "Class" not in names
        if given is not None:
            target = last if last_is_nameless and given == "Class" else Names(names).pick(given)
            is_ignored = target in _picked(self._options["ignore"], names)
        else:
            last_wanted = max(set(range(len(names))) - self._ignored, default=last)
            target = last_wanted if self._plan.target is None else self._plan.target
            is_ignored = target in self._ignored
        if is_ignored:
            suggestion = f"Keep it, or name another with {option('target', placeholder='COLUMN')}."
            raise InputError(f"{names[target]} is the target, but is also ignored", suggestion)
        if last_is_nameless and target == last:
            names[last] = "Class"
        return target

    def _read_target(self) -> TypedColumn:
        """Read the target as a nominal column, even if it holds numbers, unless it is an amount."""
        declared = self._plan.declared.get(self._target)
        is_closed = declared is not None and declared.declared and not declared.numeric
        values = declared.values if declared else ()
        name, raw = self._names[self._target], self._grid.columns[self._target]
        typed = self._read(self._target, Attribute(name, values=values, declared=is_closed))
        is_vouched = self._target in self._vouched and not (declared and declared.numeric)
        if is_closed or is_vouched or self._target in self._named_by_user:
            return typed
        own_name = "" if self._target in self._grid.unnamed else name
        classes = typed.attribute.values
        rows = typed.column.known.bit_count()
        if roles.are_amounts(own_name, classes, rows, self._target_is_guessed):
            numbers = self._reader.read(name, raw)
            return numbers if numbers.attribute.kind == "number" else typed
        return typed

    def _drop_unlabelled_rows(self, target: Attribute, labels: Column) -> Column:
        """Drop the rows that have no class from the grid, and return the labels of the others."""
        if not (missing := labels.codes.count(0)):
            return labels
        if missing == len(labels):
            raise InputError(f"no row has a class: {target.name} is empty", roles.name_the_target())
        where = self._grid.name_rows(row for row, code in enumerate(labels.codes) if not code)
        lacking = show(target.name) if target.numeric else "class"
        self._grid.notes.append(f"Left out {counted(missing, 'row')} with no {lacking} ({where}).")
        self._grid.keep(bytes(map(bool, labels.codes)))
        return Column(labels.values, code_array(filter(None, labels.codes), len(labels.values)))

    def _check_classes(self, target: Attribute, rows: int) -> None:
        """Raise `InputError` if the target's values are unlikely to be the classes as they are."""
        if target.declared or target.numeric or self._target in self._named_by_user:
            return
        name = target.name
        as_they_are = option("nominal", target.name)
        if alike := roles.mixed_spellings(target.values):
            cause = f"{name} has classes that seem to be one: {listing(alike)}"
            raise InputError(cause, f"Spell them alike. If they do differ: {as_they_are}")
        if self._target in self._plan.vouched:
            return
        own_name = "" if self._target in self._grid.unnamed else name
        if flaw := roles.unlike_classes(own_name, target.values, rows, self._target_is_guessed):
            subject = "the last column" if self._target_is_guessed else "the target"
            words = roles.stray_words(target.values)
            correct = f"To use it as a number, correct {_listed(words)}. " if words else ""
            raise InputError(
                f"{subject}, {name}, {flaw}",
                f"{correct}{roles.name_the_target()} If each of these values is a class: "
                f"{as_they_are}",
            )

    def _target_guess(self, data: Dataset, unlabelled: int) -> str:
        is_confirmed = self._options["positive"] is not None or data.target.declared
        rival = None if is_confirmed else roles.doubt_last_column(data, unlabelled)
        doubt = f"; or is it {show(rival)}?" if rival else ""
        return f"target {show(data.target.name)} (the last column{doubt}; {option('target')})"

    def _with_positive(self, data: Dataset) -> Dataset:
        """Return the dataset with the positive class that is chosen, declared or obvious."""
        if data.target.numeric and self._options["positive"] is None:
            return data
        declared = self._plan.positive if self._target == self._plan.target else None
        if declared is None and (absent := roles.absent_positive(data.classes)):
            classes = (*data.classes, absent)
            labels = Column(classes, data.labels.codes)
            data = replace(data, target=replace(data.target, values=classes), labels=labels)
        if self._options["positive"] is not None:
            return replace(data, positive=data.find_class(self._options["positive"]))
        if declared is not None:
            return replace(data, positive=declared)
        if (positive := roles.obvious_positive(data.classes)) is not None:
            self._grid.guesses.append(f"positive class {show(positive)} ({option('positive')})")
            return replace(data, positive=positive)
        # A dataset with no positive class prints no list of classes, so one that no row has would
        # be lost on saving. Dropping it here keeps the dataset equal to its saved text.
        used = sorted(set(data.labels.codes))
        if len(used) == len(data.classes):
            return data
        target = replace(data.target, values=tuple(data.classes[code - 1] for code in used))
        return replace(data, target=target, labels=Column.of(target, data.labels))

    # The other columns

    def _counts_rows(self, k: int) -> bool:
        if k in self._vouched:
            return False
        # pandas writes its index first, under an empty name.
        has_empty_name = k == 0 and self._grid.header and k in self._grid.unnamed
        name = "" if has_empty_name else self._names[k]
        return roles.counts_rows(name, self._grid.columns[k], is_first=k == 0)

    def _is_identifier(self, k: int, typed: TypedColumn, labels: Column) -> bool:
        return k not in self._vouched and roles.names_rows(*typed, labels)

    def _kind_is_inferred(self, k: int) -> bool:
        return not (self._plan.all_nominal or k in self._plan.declared or k in self._nominal)

    def _read_attribute(self, k: int, labels: Column) -> TypedColumn:
        declared = self._plan.declared.get(k)
        if declared is None:
            is_made_nominal = self._plan.all_nominal or k in self._nominal
        else:
            is_made_nominal = declared.numeric and k in self._nominal
        typed = self._read(k, Attribute(self._names[k]) if is_made_nominal else declared)
        if k not in self._vouched and (free_text := roles.free_text(*typed, labels)):
            return TypedColumn(free_text, typed.column)
        return typed

    def _read(self, k: int, attribute: Attribute | None) -> TypedColumn:
        """Type a column, and free its raw cells. In a kept one, letter case tells values apart."""
        raw, self._grid.columns[k] = self._grid.columns[k], TextColumn()
        is_open = attribute is None or not (attribute.numeric or attribute.declared)
        if k in self._kept and is_open:
            texts = dict.fromkeys(filter(None, map(meaning, dict.fromkeys(raw))))
            if len(set(map(str.lower, texts))) < len(texts):
                attribute = Attribute(self._names[k], values=tuple(texts))
        return self._reader.read(self._names[k], raw, attribute)

    def _value_guesses(self, inferred: Sequence[Attribute], data: Dataset) -> Iterator[str]:
        """Yield a phrase for each guess about the kinds of the columns and their spellings."""
        used = {*data.names, data.target.name}
        nominal = option("nominal")
        keep = option("keep")
        for kind, guess in (
            ("number", f"numbers in {{}} ({nominal})"),
            ("date", f"dates in {{}} ({nominal})"),
            ("free text", f"only whether {{}} is missing (an identifier or free text; {keep})"),
        ):
            if found := [a.name for a in inferred if a.kind == kind and a.name in used]:
                yield guess.format(_listed(found))
        mixed = [(a.name, words) for a in inferred if (words := roles.stray_words(a.values))]
        for name, words in mixed[:_SHOWN]:
            yield f"{show(name)} is nominal, because of {_listed(words)}"
        yield from self._reader.guesses()
        merged = [
            f"{show(first)} and {show(other)} in {show(name)}"
            for name, (first, other) in self._reader.merged.items()
            if name in used
        ]
        if merged:
            yield f"one value for {listing(merged, _SHOWN)} ({keep} keeps them apart)"
