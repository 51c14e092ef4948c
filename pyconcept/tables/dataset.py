"""The dataset: a table whose rows have a class. Every learner on tables starts from one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pyconcept.core.text import counted, html_table, show, show_name
from pyconcept.errors import IN_COMMAND, InputError, Place, did_you_mean, listing, option
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.bias import Bias
from pyconcept.tables.column import Column, code_array
from pyconcept.tables.table import Table, TableRow, show_row

_SHOWN_ROWS = 20


class Example(NamedTuple):
    """One row of a dataset.

    Attributes
    ----------
    values : tuple
        Its value for each attribute; None where that is missing.
    label : str
        Its class.
    """

    values: TableRow
    label: str


@dataclass(frozen=True, repr=False, eq=False)
class Dataset(Table):
    """Labelled examples, with their attributes and bias. It prints as a `.concept` file.

    `load`, `parse` and `from_frame` make one. Iterating over it gives each `Example`.

    Attributes
    ----------
    attributes : tuple of Attribute
        The columns that rules may test.
    target : Attribute
        The column of classes, which no example lacks. If it is a measurement, its kind is
        `number`. The dataset then has no classes, and only `best_rule` takes it.
    positive : str or None
        The positive class, if one was declared or chosen, or is obvious.
    bias : Bias
        The restrictions on rules.
    ignored : tuple of str
        The names of the columns that were left out.
    notes : tuple of str
        What the reader guessed, and anything that it skipped.
    source : str
        The name of the file.
    """

    target: Attribute
    labels: Column
    positive: str | None = None  # the declared, obvious or chosen positive class
    bias: Bias = field(default_factory=Bias)
    ignored: tuple[str, ...] = ()
    source: str = "<data>"
    # For each identifier that was left out, the rows that have one: rules may still ask that.
    filled: Mapping[str, int] = field(default_factory=dict)
    # The class that the file's + stands for, if that is in doubt because another class means yes.
    doubtful_plus: str | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes, in the order in which they were declared or first seen."""
        return self.target.values

    @property
    def class_codes(self) -> Sequence[int]:
        """A number for each row's class, by which cross-validation stratifies."""
        return self.labels.codes

    def rows_of(self, label: str) -> int:
        """Return the rows that have a class, as an integer with a bit for each row.

        Parameters
        ----------
        label : str
            One of `classes`.
        """
        return self.labels.equal(self.target.index[label])

    def find_class(self, label: object = None) -> str:
        """Return the class that a user's spelling means or, given None, the positive class.

        Parameters
        ----------
        label : object, optional
            A class in any spelling, such as True or 'YES' for the class yes.
        """
        self.check_has_classes()
        classes = f"{self.target.name} has: {listing(self.classes)}."
        if label is None:
            if self.positive is None:
                raise InputError(
                    f"no class of {self.target.name} is obviously the positive one",
                    f"Name it with {option('positive')}, or another column with "
                    f"{option('target')}. {classes}",
                )
            return self.positive
        found = self.target.read(label)
        if found not in self.target.index:
            raise InputError(
                f'"{label}" is not a class of {self.target.name}',
                did_you_mean(str(label), self.classes) + classes,
            )
        return str(found)

    def check_has_classes(self) -> None:
        """Raise `InputError` if the target is a measurement."""
        if self.target.numeric:
            name = self.target.name
            values = len(self.labels.values)
            rule = "`pyconcept rule`" if IN_COMMAND.get() else "best_rule"
            raise InputError(
                f"the target, {name}, is a measurement, with {values:,} different values in "
                f"{self.size:,} rows, and has no classes",
                f"To find the rows where it is high or low, use {rule} with the measure impact. "
                f"Or name a column of classes with {option('target', placeholder='COLUMN')}. "
                f"If each of these values is a class: {option('nominal', name)}",
                Place(self.source),
            )

    def check_signs(self, positive: object) -> None:
        """Raise `InputError` if what + stands for is in doubt, unless `positive` confirms it.

        Parameters
        ----------
        positive : object or None
            The positive class that the user named, if any.
        """
        plus = self.doubtful_plus
        if plus is not None and (positive is None or self.find_class(positive) != plus):
            others = [label for label in self.classes if label != plus]
            reordered = (
                f"target {show_name(self.target.name)}: {listing(map(show, [*others, plus]))}"
            )
            raise InputError(
                f"does + mean {show(plus)}? It stands for the class that is declared first",
                f"If so, say {option('positive', plus)}. If not, declare its class first, as in: "
                f"{reordered}",
                Place(self.source),
            )

    def __iter__(self) -> Iterator[Example]:
        return map(Example, self.rows(), map(str, self.labels))

    def take(self, rows: Sequence[int]) -> Dataset:
        """Return a dataset of some of the rows.

        Listed domains stay as they are, and a numeric column keeps only the numbers of those rows.

        Parameters
        ----------
        rows : sequence of int
            The rows' positions, from 0. A row may be repeated.
        """

        def part(attribute: Attribute, column: Column) -> Column:
            if attribute.numeric:
                return Column.of(attribute, map(column.__getitem__, rows))
            codes = map(column.codes.__getitem__, rows)
            return Column(column.values, code_array(codes, len(column.values)))

        columns = tuple(map(part, self.attributes, self.columns))
        labels = part(self.target, self.labels)
        return replace(self, columns=columns, size=len(rows), labels=labels, filled={})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and self._content() == other._content()

    def _content(self) -> tuple[object, ...]:
        labels = (self.target.name, list(self.labels), self.positive)
        return self.attributes, self.columns, labels, self.bias

    def __str__(self) -> str:
        # A declaration names the positive class by putting it first.
        classes = sorted(self.classes, key=lambda label: label != self.positive)
        listed = f": {', '.join(map(show, classes))}" if self.positive is not None else ""
        declared = (*self.attributes, self.target) if self.target.numeric else self.attributes
        head = [*map(str, declared), f"target {show_name(self.target.name)}{listed}"]
        rows = [
            show_row((*row, label)) for row, label in zip(self.rows(), self.labels, strict=True)
        ]
        return "\n\n".join(filter(None, ["\n".join(head), str(self.bias), "\n".join(rows)])) + "\n"

    def __repr__(self) -> str:
        return (
            f"<Dataset: {counted(self.size, 'row')}, "
            f"{counted(len(self.attributes), 'attribute')}, target {show(self.target.name)}>"
        )

    def _repr_html_(self) -> str:
        shown = range(min(self.size, _SHOWN_ROWS))
        rows = ([k + 1, *map(show, (*self.row(k), self.labels[k]))] for k in shown)
        note = f", the first {len(shown)} shown" if len(shown) < self.size else ""
        header = ["", *self.names, self.target.name]
        return html_table(rows, header, counted(self.size, "row") + note)
