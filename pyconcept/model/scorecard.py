"""How a rule list does on rows that have a class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyconcept.model.text import counted


class Record(NamedTuple):
    text: str
    correct: int
    wrong: int


@dataclass(frozen=True, repr=False)
class Validation:
    """The result of cross-validation."""

    accuracy: float  # over all rows, each predicted by the rules learned without its fold
    baseline: float  # the same for always predicting the commonest class
    accuracies: tuple[float, ...]  # of each fold

    def __repr__(self) -> str:
        return (
            f"{len(self.accuracies)}-fold cross-validated accuracy: {self.accuracy:.1%} "
            f"(folds: {min(self.accuracies):.1%} to {max(self.accuracies):.1%}); "
            f"majority-class baseline: {self.baseline:.1%}"
        )

    def to_json(self) -> dict[str, Any]:
        totals = {"accuracy": self.accuracy, "baseline": self.baseline}
        return {"folds": len(self.accuracies), **totals, "accuracies": list(self.accuracies)}


@dataclass(frozen=True, repr=False)
class Scorecard:
    records: tuple[Record, ...]  # of each rule, and last of the default
    confusion: Counter[tuple[Any, str | None]]  # rows by their class and their prediction
    unlabelled: int  # rows that were left out

    @staticmethod
    def of(
        texts: Sequence[str], labels: Sequence[str | None], met: Sequence[Counter[Any]], rows: int
    ) -> Scorecard:
        """`met` counts the classes of the rows that each rule decides."""
        confusion: Counter[tuple[Any, str | None]] = Counter()
        records = []
        for text, label, classes in zip(texts, labels, met, strict=True):
            records.append(Record(text, classes[label], classes.total() - classes[label]))
            confusion.update({(actual, label): count for actual, count in classes.items()})
        return Scorecard(tuple(records), confusion, rows - confusion.total())

    @property
    def correct(self) -> int:
        return sum(record.correct for record in self.records)

    @property
    def total(self) -> int:
        return self.confusion.total()

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    @property
    def classes(self) -> list[str]:
        """The classes that rows have or are given."""
        return sorted({label for pair in self.confusion for label in pair if label is not None})

    def __repr__(self) -> str:
        return f"Accuracy {self.accuracy:.1%}: {self.correct:,} of {counted(self.total, 'row')}"

    def to_json(self) -> dict[str, Any]:
        confusion: dict[str, dict[str, int]] = {}
        for (actual, predicted), count in self.confusion.items():
            confusion.setdefault(actual, {})[predicted or "?"] = count
        *rules, default = (record._asdict() for record in self.records)
        totals = {"accuracy": self.accuracy, "correct": self.correct, "total": self.total}
        return {**totals, "confusion": confusion, "rules": rules, "default": default}
