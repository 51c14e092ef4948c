"""Reading the operands of a `--where` query about a table.

An operand is what a test is about: `Wind` in `uses Wind`, or `Sky = sunny` in `has Sky = sunny`.
`parser.py` finds its text, and the functions here check it against the table.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from pyconcept.errors import InputError
from pyconcept.read.hypotheses import read_hypothesis
from pyconcept.spaces.where.parser import OperandReaders
from pyconcept.tables.condition import Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.names import Names
from pyconcept.tables.table import TableRow


def table_readers(
    data: Dataset, instance: Callable[[str], TableRow], hypothesis: Callable[[str], Any]
) -> OperandReaders:
    """Return the readers for a space over a table, which reads instances and members itself."""
    return OperandReaders(
        partial(_attribute, data), partial(_conditions, data), instance, hypothesis
    )


def _attribute(data: Dataset, name: str) -> str:
    """Return an attribute's name as the table spells it, or raise `InputError`."""
    return data.names[Names(data.names, "attribute").find(name)]


def _conditions(data: Dataset, text: str) -> tuple[Condition, ...]:
    """Return the conditions of a `has`, in the form in which a hypothesis states them."""
    if text in data.names:
        raise InputError(f"{text} is an attribute, not a condition", f"Write: uses {text}")
    conditions = read_hypothesis(text, data).conditions
    if not conditions:
        which = "no" if conditions is None else "every"
        raise InputError(f"{which} value satisfies this, so no member states it", "Correct it.")
    for condition in conditions:
        attribute = condition.on
        if attribute.numeric:
            continue
        for value in condition.values:
            if value not in attribute.index:
                raise attribute.unknown(str(value))
    return conditions
