"""Tells a table from other data, at no cost to a run that has no table."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from pyconcept.tables.dataset import Dataset


def is_dataset(data: object) -> TypeIs[Dataset]:
    """`isinstance(data, Dataset)`. None can exist until its module, slow to import, is loaded."""
    return isinstance(data, getattr(sys.modules.get("pyconcept.tables.dataset"), "Dataset", ()))
