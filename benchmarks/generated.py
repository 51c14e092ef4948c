"""Seeded tables of many shapes. The class follows two planted rules, with some labels flipped."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np


class Shape(NamedTuple):
    rows: int
    columns: int
    values: int  # 0: numbers
    noise: float = 0.0
    classes: int = 2
    rules: int = 2


def write_table(path: Path, shape: Shape, seed: int = 0) -> Path:
    rng = np.random.default_rng(seed)
    with path.open("w") as file:
        print(*(f"a{k}" for k in range(shape.columns)), "class", sep=",", file=file)
        for start in range(0, shape.rows, 50_000):
            cells, labels = _rows(rng, min(50_000, shape.rows - start), shape)
            file.writelines(
                ",".join((*c, label)) + "\n" for c, label in zip(cells, labels, strict=True)
            )
    return path


def _rows(rng: np.random.Generator, size: int, shape: Shape) -> tuple[list[list[str]], list[str]]:
    uniform = rng.random((size, shape.columns))
    if shape.values:
        codes = (uniform**2 * shape.values).astype(int)  # skewed, as real categories are
        cells, low = np.array([f"v{k}" for k in range(shape.values)])[codes], codes == 0
    else:
        cells, low = uniform.round(6).astype(str), uniform < 0.45
    classes = (low[:, 0] & low[:, 1]).astype(int)
    if shape.rules > 1:
        classes |= low[:, 2] & low[:, 3] & low[:, 4]
    if shape.classes > 2:
        classes = (
            classes + 2 * (uniform[:, 5] ** 2 * shape.classes / 2).astype(int)
        ) % shape.classes
    flipped = rng.random(size) < shape.noise
    classes[flipped] = rng.integers(0, shape.classes, flipped.sum())
    names = ["no", "yes", *(f"c{k}" for k in range(2, shape.classes))]
    return cells.tolist(), [names[k] for k in classes]


def haussler(pairs: int) -> str:
    """One all-true positive, and a negative that is false on each pair: G has 2^pairs members."""
    rows = ["+ <" + ", ".join(["t"] * 2 * pairs) + ">"]
    for pair in range(pairs):
        rows.append("- <" + ", ".join("tf"[k // 2 == pair] for k in range(2 * pairs)) + ">")
    return "\n".join(rows) + "\n"
