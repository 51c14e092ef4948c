"""A table of values, stored by column. `Dataset` adds a class to each row.

Rows to be classified are a plain `Table`. A set of rows is an integer whose bit i stands for row i
(see `core/row_sets.py`).
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pyconcept.core.text import Value, show
from pyconcept.errors import InputError, listing
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column
from pyconcept.tables.condition import Condition
from pyconcept.tables.names import Names

TableRow = tuple[Value | None, ...]


def show_row(row: Iterable[Value | None]) -> str:
    """Return a row as the language writes it, such as `<sunny, warm>`."""
    return "<" + ", ".join(map(show, row)) + ">"


def read_row(instance: object, attributes: Sequence[Attribute]) -> TableRow:
    """Return the values of one instance, given as a dict or as a cell for each attribute."""
    if isinstance(values := getattr(instance, "values", None), tuple):
        instance = values  # an example of a dataset
    if isinstance(instance, Mapping) or hasattr(instance, "to_dict"):
        named = {str(name): cell for name, cell in instance.items()}  # type: ignore[attr-defined]
        find = Names(named).find
        given = list(named.values())
        cells = [given[find(a.name)] for a in attributes]
    elif isinstance(instance, Iterable) and not isinstance(instance, str | bytes):
        cells = list(instance)
    else:
        raise InputError(
            f"{instance!r} is not an instance", "Give a list of values, or a dict by attribute."
        )
    if len(cells) != len(attributes):
        raise InputError(
            f"the instance has {len(cells)} values, not {len(attributes)}",
            f"Give one for each of: {listing(a.name for a in attributes)}.",
        )
    return tuple(a.read(cell) for a, cell in zip(attributes, cells, strict=True))


@dataclass(frozen=True, repr=False)
class Table:
    """Rows without a class: a column of cells for each attribute."""

    attributes: tuple[Attribute, ...]
    columns: tuple[Column, ...]
    size: int
    notes: tuple[str, ...] = field(default=(), compare=False, kw_only=True)  # what was guessed
    # The name and the cells, as they were written, of a column that tells the rows apart.
    ids: tuple[str, list[str]] | None = field(default=None, compare=False, kw_only=True)

    def __len__(self) -> int:
        return self.size

    @property
    def names(self) -> list[str]:
        """The name of each attribute."""
        return [attribute.name for attribute in self.attributes]

    @property
    def everyone(self) -> int:
        """The set of all rows."""
        return (1 << self.size) - 1

    def row(self, index: int) -> TableRow:
        """Return the values of the row at a position.

        Parameters
        ----------
        index : int
            The row's position, from 0.
        """
        return tuple(column[index] for column in self.columns)

    def rows(self) -> Iterator[TableRow]:
        """Return an iterator over the values of each row."""
        return zip(*self.columns, strict=True) if self.columns else iter([()] * self.size)

    def attribute(self, name: str) -> Attribute:
        """Return the attribute with a name.

        Parameters
        ----------
        name : str
            The attribute's name. Letter case may differ.
        """
        return self.attributes[Names(self.names).find(name)]

    def column(self, name: str) -> Column:
        """Return the column with a name.

        Parameters
        ----------
        name : str
            The attribute's name. Letter case may differ.
        """
        return self.columns[Names(self.names).find(name)]

    def covered(self, conditions: Iterable[Condition]) -> int:
        """Return the rows that satisfy every condition, as an integer with a bit for each row.

        Parameters
        ----------
        conditions : iterable of Condition
            The conditions, each on an attribute of this table.
        """
        rows = self.everyone
        for condition in conditions:
            rows &= condition.rows(self.column(condition.attribute))
        return rows
