"""What the two kinds of space over a table share: how they read a user's instances.

An instance may come as text, a list, a dict or a row of a data frame. Whatever is not understood
raises `InputError`, because a verdict on a misread instance would look like any other.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from typing import TypeVar

from pyconcept.core.text import Value
from pyconcept.errors import InputError, did_you_mean
from pyconcept.spaces.base import Space
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.table import TableRow, read_row

H = TypeVar("H")  # a member


class TableSpace(Space[H, TableRow, dict[str, Value | None]]):
    """A version space whose instances are the rows of a table."""

    data: Dataset

    def _read_instance(self, given: object) -> TableRow:
        attributes = self.data.attributes
        if isinstance(given, str):
            from pyconcept.read.instances import parse_instance

            return parse_instance(given, attributes)
        if isinstance(given, Set):
            raise InputError("a set has no order", "Give a list of values, or a dict by attribute.")
        if hasattr(given, "columns"):  # a data frame
            if len(rows := self._read_instances(given)) != 1:
                cause = f"the table has {len(rows):,} rows, and an instance is one"
                raise InputError(cause, "Give one row. For many, use verdicts.")
            return rows[0]
        row = read_row(given, attributes)
        for attribute, value in zip(attributes, row, strict=True):
            if isinstance(value, str) and not attribute.numeric:
                _refuse_misspelt(attribute, [value])
        return row

    def _read_instances(self, given: object) -> Sequence[TableRow]:
        from pyconcept.read.instances import to_table

        table = to_table(given, self.data.attributes)
        for attribute, column in zip(self.data.attributes, table.columns, strict=True):
            if not attribute.numeric:
                _refuse_misspelt(attribute, map(str, column.values))
        return list(table.rows())

    def _show(self, instance: TableRow) -> dict[str, Value | None]:
        return dict(zip(self.data.names, instance, strict=True))


def _refuse_misspelt(attribute: Attribute, values: Iterable[str]) -> None:
    """Refuse a value outside a declared domain, unless it can be classified as a new value.

    A new value has no place in an order. One that is nearly a declared value is taken for a typo.
    """
    for value in values if attribute.declared and attribute.values else ():
        is_new = value not in attribute.index
        if is_new and (attribute.ordered or did_you_mean(value, attribute.values)):
            raise attribute.unknown(value)
