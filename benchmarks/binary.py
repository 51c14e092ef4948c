"""A table as yes/no columns, so that both sides of a comparison have the same conditions."""

from __future__ import annotations

import csv
from pathlib import Path

import numpy as np

import pyconcept as pc


def binary_table(folder: Path, name: str, cuts: int = 3) -> tuple[np.ndarray, np.ndarray]:
    """A column for each value or quantile, and whether each row is of the rarer class.

    A column of two values gives one. A missing value is no in every column.
    """
    with next(folder.glob(f"*/{name}.csv")).open(newline="") as file:
        *columns, labels = np.array(list(csv.reader(file))[1:]).T
    made = []
    for column in columns:
        values = sorted(set(column) - {"?"})
        try:
            numbers = np.where(column == "?", "nan", column).astype(float)
        except ValueError:
            numbers = None
        if numbers is None or len(values) <= 2:
            made += [column == value for value in (values[1:] if len(values) <= 2 else values)]
        else:
            quantiles = np.unique(np.nanquantile(numbers, np.arange(1, cuts + 1) / (cuts + 1)))
            made += [numbers <= cut for cut in quantiles if cut < np.nanmax(numbers)]
    classes, counts = np.unique(labels, return_counts=True)
    return np.column_stack(made), labels == classes[counts.argmin()]


def as_dataset(columns: np.ndarray, positive: np.ndarray) -> pc.Dataset:
    head = [f"attribute c{k}: no, yes" for k in range(columns.shape[1])]
    rows = np.where(np.column_stack([columns, positive]), "yes", "no")
    lines = ["<" + ", ".join(cells) + ">" for cells in rows]
    return pc.parse("\n".join([*head, "target class: yes, no", *lines]))
