"""What the two kinds of space over a table share: mainly, reading a user's instances.

An instance may come as text, a list, a dict or a row of a data frame. Whatever is not understood
raises `InputError`, because a verdict on a misread instance would look like any other.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, TypeVar

from pyconcept.core.text import Value
from pyconcept.errors import InputError, Place, did_you_mean
from pyconcept.spaces.base import AS_GIVEN, Space
from pyconcept.spaces.single_rule import agreed_sign, sign_of
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.dataset import Dataset, Example
from pyconcept.tables.table import TableRow, read_row

if TYPE_CHECKING:
    from pyconcept.spaces.where.parser import OperandReaders

H = TypeVar("H")  # a member


class TableSpace(Space[H, TableRow, dict[str, Value | None]]):
    """A version space whose instances are the rows of a table."""

    data: Dataset

    def disagreement(self, rows: object = None, *, over: float = 0) -> float:
        """Return the share of some rows on which the members disagree.

        Parameters
        ----------
        rows : iterable, data frame or Dataset, optional
            The rows, in any form that `verdicts` takes. By default they are the examples.
        over : float, default 0
            A row counts only if more than this share of the votes is on the smaller side. The
            command reports 0.1 as a real split. With 0, every undecided row counts.

        Raises
        ------
        LimitError
            If `over` is not 0, and the members are too many to count.
        """
        given: object = over
        if not (isinstance(given, Real) and 0 <= over < 0.5):
            raise InputError(
                f"over is {given!r}", "Give a share from 0 and below 0.5, such as 0.1."
            )
        self._need_members()
        if over:
            self._voters()  # it raises if there can be no votes
        instances = list(self.data.rows()) if rows is None else self._read_instances(rows)
        undecided = (one for one in self._verdicts(instances) if one.verdict == "undecided")
        split = sum(not over or (one.dissent or 0) > over for one in undecided)
        return split / max(1, len(instances))

    def _read_instance(self, given: object) -> TableRow:
        """Return the row that a text, a list, a dict or a data frame of one row stands for."""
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
        cells = given if isinstance(given, list | tuple) and not isinstance(given, Example) else ()
        if any(isinstance(cell, list | tuple | dict) for cell in cells):
            raise InputError("this is a list of instances", "Give one. For many, use verdicts.")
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

    def _operand_readers(self) -> OperandReaders:
        from pyconcept.spaces.where.tables import table_readers

        return table_readers(self.data, self._read_instance, self._read_member)

    def _read_example(self, given: object, label: object) -> tuple[TableRow, bool | str]:
        """Return an example's values, and its class or else its sign.

        The label is `label` or the one that the instance holds. If there are both, they must agree.
        """
        values, own_label = self._split_off_label(given)
        labels = [self._read_label(one) for one in (own_label, label) if one is not AS_GIVEN]
        signs = [one is True or one == self.data.positive for one in labels]
        classes = [one for one in labels if isinstance(one, str)]
        sign = agreed_sign(*signs)
        return self._read_instance(values), classes[-1] if classes else sign

    def _read_label(self, label: object) -> bool | str:
        if label is None:
            raise InputError("the label is missing", "Give True, False or a class.")
        sign = sign_of(label)
        return self.data.find_class(label) if sign is None else sign

    def _split_off_label(self, given: object) -> tuple[object, object]:
        """Return an instance without its own label, and that label or else `AS_GIVEN`."""
        attributes, target = self.data.attributes, self.data.target
        if isinstance(given, Example):
            return given.values, given.label
        if isinstance(given, str):
            from pyconcept.read.dsl.lines import example_row
            from pyconcept.read.instances import parse_instance

            row = example_row(given, Place("<instance>", text=given))
            if row and row.positive is not None:
                return given, row.positive
            if row and len(row.cells) == len(attributes) + 1:
                given = parse_instance(given, [*attributes, replace(target, declared=False)])
        if isinstance(given, list | tuple) and len(given) == len(attributes) + 1:
            return given[:-1], given[-1]
        if hasattr(given, "columns"):  # a data frame
            suggestion = "Give one of its rows, such as frame.iloc[0], or a dict."
            raise InputError("a table is not an example", suggestion)
        if isinstance(given, Mapping) or hasattr(given, "to_dict"):
            cells = {str(name).casefold(): cell for name, cell in given.items()}  # type: ignore[attr-defined]
            return given, cells.get(target.name.casefold(), AS_GIVEN)
        return given, AS_GIVEN

    def _show(self, instance: TableRow) -> dict[str, Value | None]:
        return dict(zip(self.data.names, instance, strict=True))


def _refuse_misspelt(attribute: Attribute, values: Iterable[str]) -> None:
    """Refuse a value outside a declared domain, unless it can be classified as a new value.

    A new value has no place in an order. One that is nearly a declared value is taken for a typo.
    """
    if not (attribute.declared and attribute.values):
        return
    for value in values:
        is_new = value not in attribute.index
        if is_new and (attribute.ordered or did_you_mean(value, attribute.values)):
            raise attribute.unknown(value)
