"""Attributes: what a column of a table means, and how its cells are read as values.

An attribute is declared in a file or inferred by a reader. The same attribute then reads the cells
of new rows, so that a value means the same in training and in prediction.
"""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from pyconcept.core.dates import ORDERS, day_number, day_of, iso_day, numbered_day
from pyconcept.core.storage import boolean_or_time
from pyconcept.core.text import Value, fold, plain, quoted, show, show_name, to_number
from pyconcept.errors import InputError, Place, did_you_mean, listing
from pyconcept.tables.cell import (
    Cell,
    as_number,
    is_padded,
    lacks_date,
    lacks_number,
    to_cell,
    worth,
)

Kind = Literal["nominal", "order", "taxonomy", "range", "number", "date", "free text"]


@dataclass(frozen=True)
class Attribute:
    """A column's name, its kind and its domain. It prints as its declaration.

    Parameters
    ----------
    name : str
        The column's name.
    kind : str, default "nominal"
        One of nominal, order, taxonomy, range, number, date and free text.
    values : tuple of str
        The values, unless they are numbers or dates. An order lists them from least to greatest,
        and a taxonomy lists each node before its descendants.
    parents : tuple of int
        In a taxonomy, the position of each node's parent in `values`, or -1 for a root.
    low, high : int
        The first and the last number of a range.
    declared : bool
        Whether the domain was declared, so that any other value is an error.
    commas : bool
        Whether its table wrote numbers with decimal commas.
    first : str
        "day", "month" or "year", if its table wrote ambiguous dates with that part first.
    written_at : mapping, optional
        For an attribute that written rules name without declaring it: where each value is written.
    """

    name: str
    kind: Kind = "nominal"
    values: tuple[str, ...] = ()  # an order from least to greatest; a taxonomy in preorder
    parents: tuple[int, ...] = ()  # taxonomy: the index of each node's parent, or -1
    low: int = 0  # range
    high: int = 0
    declared: bool = field(default=False, compare=False)  # a declared domain refuses new values
    commas: bool = field(default=False, compare=False)  # its table wrote 1.5 as 1,5
    first: str = field(default="", compare=False)  # "day", if its table wrote 25/04/2014
    # Of an attribute that written rules name and don't declare: where each value is written.
    written_at: Mapping[str, Place] | None = field(default=None, compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def numeric(self) -> bool:
        """Whether its values are numbers or dates, which are not listed in `values`."""
        return self.kind in ("range", "number", "date")

    @property
    def has_cuts(self) -> bool:
        """Whether its thresholds are chosen between the values that occur in a table."""
        return self.kind in ("number", "date")

    @property
    def ordered(self) -> bool:
        """Whether its values can be compared with < and >."""
        return self.kind == "order" or self.numeric

    @cached_property
    def index(self) -> dict[Value, int]:
        """The position of each value in `values`."""
        return {value: position for position, value in enumerate(self.values)}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The listed value for each key from `fold`. Of several, the first one wins."""
        return {fold(value): value for value in reversed(self.values)}

    def rank(self, value: Value) -> float | None:
        """Return the number by which an ordered value is compared; None if it has no place.

        Parameters
        ----------
        value : str or number
            A value of the attribute.
        """
        if self.kind == "order":
            return self.index.get(value)
        if self.kind == "date":
            return day_number(str(value))
        return None if isinstance(value, str) else value

    def ranked(self, rank: int) -> Value:
        """Return the number or the day that has a given rank.

        Parameters
        ----------
        rank : int
            A whole number, or a day's number as `rank` gives it.
        """
        return numbered_day(rank) if self.kind == "date" else rank

    def printed(self, text: str) -> Value | None:
        """Return the number or the date that pyconcept would print as this text, or None.

        Parameters
        ----------
        text : str
            A number, or a date such as 2014-04-01.
        """
        return iso_day(text) if self.kind == "date" else to_number(text)

    def lineage(self, value: Value) -> Iterator[Value]:
        """Yield the value, and then the nodes above it in the taxonomy.

        Parameters
        ----------
        value : str or number
            A value of the attribute.
        """
        yield value
        position = self.index.get(value, -1) if self.parents else -1
        while position >= 0 and (position := self.parents[position]) >= 0:
            yield self.values[position]

    @cached_property
    def _by_worth(self) -> dict[object, str]:
        """The listed value for each number or time. "7" is preferred to "007"."""
        values = sorted(self.values, key=is_padded)[::-1]
        return {key: value for value in values if (key := worth(value)) is not None}

    @cached_property
    def has_lookalikes(self) -> bool:
        """Whether two values, such as 1.1 and 1.10, would be one if not both listed."""
        numbers = sum(worth(value) is not None for value in self.values)
        return len(self._spellings) < len(self.values) or len(self._by_worth) < numbers

    def find(self, cell: Cell) -> str | None:
        """Return the listed value that a cell stands for, or None.

        The cell 1.5 finds "1.50", and True finds "1". The number 7 also finds "007", since it has
        no spelling of its own, but the text "7" does not.

        Parameters
        ----------
        cell : str, number, bool, date or time
            A cell of a table.
        """
        if (text := plain(cell)) in self.index:
            return text
        if (known := self._spellings.get(fold(text))) is not None:
            return known
        known = self._by_worth.get(worth(cell)) if self._by_worth else None
        if known is None and isinstance(cell, bool | datetime.time):
            # A database's reader may have made True of "yes", or 10:30:00 of "10:30".
            return next((value for value in self.values if boolean_or_time(value) == cell), None)
        return None if isinstance(cell, str) and (is_padded(cell) or is_padded(known)) else known

    def read(self, given: object, *, strict: bool = False) -> Value | None:
        """Return the value that a cell means in this column, or None if it is missing.

        A value outside the domain is kept as it was typed, unless `strict` is set and the domain is
        declared.

        Parameters
        ----------
        given : object
            A cell of a table or a data frame.
        strict : bool, default False
            Whether a value outside a declared domain raises `InputError`.
        """
        if isinstance(given, str) and given in self.index:
            return given
        cell = to_cell(given)
        if self.kind == "date":
            return None if lacks_date(cell) else self.named(plain(cell))
        if cell is None or (self.numeric and lacks_number(cell)):
            return None
        if self.numeric:
            return self._read_number(cell, strict, "Correct it, or write ? for a missing value.")
        known, text = self.find(cell), plain(cell)
        if known is None and self.refuses_new(strict):
            raise self.unknown(text)
        return text if known is None else known

    def named(self, text: str) -> Value:
        """Return the value that a rule names, or raise `InputError` if there can be none.

        Parameters
        ----------
        text : str
            The value as it is written, without quotes.
        """
        if self.kind == "date":
            return day_of(text, self.name, self.first)
        if self.numeric:
            suggestion = f"Compare it with a plain number, as in {show_name(self.name)} > 100."
            return self._read_number(text, False, suggestion)
        if (known := self.find(text)) is None and self.refuses_new(strict=True):
            raise self.unknown(text)
        return text if known is None else known

    def given(self, cells: Iterable[Cell]) -> Attribute:
        """Return the attribute that its declaration meant, given the column's cells.

        In format version 1, `attribute X: date` declared the single value "date". A file whose
        cells are all that word keeps that meaning.

        Parameters
        ----------
        cells : iterable
            Every cell of the column.
        """
        words = set(cells) - {None} if self.kind == "date" else set()
        if len(words) == 1 and (word := str(words.pop())).lower() == "date":
            return Attribute(self.name, values=(word,), declared=True)
        return self

    def adopting(self, theirs: Attribute | None) -> Attribute:
        """Return the data's declaration of this attribute, if written rules left it undeclared.

        The rules then get the data's order or taxonomy. A value that they name and the
        declaration lacks is refused, since a condition on it could never hold.

        Parameters
        ----------
        theirs : Attribute or None
            The attribute of the same name in the data, if there is one.
        """
        if self.written_at is None or theirs is None or not (theirs.declared and theirs.values):
            return self
        for text, place in self.written_at.items():
            if theirs.find(text) is None:
                raise theirs.unknown(text).at(place)
        if self.ordered and not theirs.ordered:
            return self
        return replace(theirs, name=self.name)

    def refuses_new(self, strict: bool) -> bool:
        """Return whether an unlisted value is an error.

        It always is in an order that was only inferred from rules, since its place there is not
        known.

        Parameters
        ----------
        strict : bool
            Whether a declared domain is enforced, as it is for training examples.
        """
        return strict if self.declared else self.kind == "order"

    def unknown(self, text: str) -> InputError:
        """Return the error for a text that is not a value of this attribute.

        Parameters
        ----------
        text : str
            The value as it was written.
        """
        name = self.name
        if self.kind == "order" and not self.declared:
            cause = f'the rules compare {name}, but don\'t say where "{text}" is in its order'
            return InputError(cause, f"Declare it with them: attribute {name}: low < high")
        if self.numeric:
            numbers = f"the whole numbers {self.domain()}" if self.kind == "range" else "numbers"
            return InputError(f"{text} is not a value of {name}", f"{name} holds {numbers}.")
        suggestion = f"{did_you_mean(text, self.values)}{name} has: {listing(self.values)}."
        return InputError(f'"{text}" is not a value of {name}', suggestion)

    def _read_number(self, cell: Cell, strict: bool, suggestion: str) -> Value:
        """Return a cell's number. `suggestion` goes into the error if the cell is no number."""
        reading = as_number(cell)
        if reading is None or (number := reading.under(".")) is None:
            raise InputError(f'"{cell}" is not a number, and {self.name} holds numbers', suggestion)
        if number != reading.under(",") and "," in str(cell):
            cause = f'"{cell}" in {self.name} could be {reading.point} or {reading.comma}'
            raise InputError(cause, "Write the one that you mean.")
        fits = isinstance(number, int) and self.low <= number <= self.high
        if strict and self.kind == "range" and not fits:
            raise self.unknown(plain(cell))
        return number

    def domain(self) -> str:
        """Return the part of its declaration that follows the colon."""
        if self.kind in ("number", "date", "free text"):
            return self.kind
        if self.kind == "range":
            return f"{self.low}..{self.high}"
        if self.kind == "taxonomy":
            children: dict[int, list[int]] = {}
            for node, parent in enumerate(self.parents):
                children.setdefault(parent, []).append(node)
            return self._branches(children, -1)
        if len(self.values) == 1:
            (only,) = self.values
            return quoted(only) if only.lower() in OPEN_DOMAINS else show_name(only)
        return (" < " if self.kind == "order" else ", ").join(map(show, self.values)) or "text"

    def _branches(self, children: dict[int, list[int]], parent: int) -> str:
        """Return the subtrees below a node of the taxonomy, as in `polygon(square), circle`."""
        return ", ".join(
            show(self.values[node])
            + (f"({self._branches(children, node)})" if node in children else "")
            for node in children[parent]
        )

    def spelling(self) -> str:
        """Return the words, such as " with day first", that say how its table writes values."""
        if self.commas:
            return " with decimal commas"
        return f" with {self.first} first" if self.first else ""

    def __str__(self) -> str:
        return f"attribute {show_name(self.name)}: {self.domain()}"


# The declarations that list no values, by their words.
OPEN_DOMAINS = {"text": Attribute("")} | {
    attribute.domain() + attribute.spelling(): attribute
    for attribute in (
        Attribute("", "free text"),
        Attribute("", "number"),
        Attribute("", "number", commas=True),
        *(Attribute("", "date", first=first) for first in ("", *ORDERS)),
    )
}
