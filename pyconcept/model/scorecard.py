"""How a model does on examples that have a class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pyconcept.model.text import Json, counted


class Record(NamedTuple):
    """One rule's text, and the examples that it gets right and wrong."""

    text: str
    correct: int
    wrong: int


@dataclass(frozen=True, repr=False)
class Scorecard:
    """The record of a rule list or of a program."""

    records: tuple[Record, ...]  # of each rule, and last of the default
    confusion: Counter[tuple[str, str | None]]  # examples by their class and their prediction
    unlabelled: int = 0  # rows that were left out
    missed: Sequence[tuple[str, ...]] = ()  # of a program: the positives that it does not derive
    wrong: Sequence[tuple[str, ...]] = ()  # and the negatives that it does

    @staticmethod
    def of(
        texts: Sequence[str], labels: Sequence[str | None], met: Sequence[Counter[str]], rows: int
    ) -> Scorecard:
        """`met` counts the classes of the rows that each rule of a list decides."""
        confusion: Counter[tuple[str, str | None]] = Counter()
        records = []
        for text, label, classes in zip(texts, labels, met, strict=True):
            right = 0 if label is None else classes[label]
            records.append(Record(text, right, classes.total() - right))
            confusion.update({(actual, label): count for actual, count in classes.items()})
        return Scorecard(tuple(records), confusion, rows - confusion.total())

    @property
    def correct(self) -> int:
        return sum(count for (actual, said), count in self.confusion.items() if actual == said)

    @property
    def mistakes(self) -> int:
        return self.total - self.correct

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

    def to_json(self) -> dict[str, Json]:
        confusion: dict[str, dict[str, int]] = {}
        for (actual, predicted), count in self.confusion.items():
            confusion.setdefault(actual, {})[predicted or "?"] = count
        *rules, default = (record._asdict() for record in self.records)
        totals = {"accuracy": self.accuracy, "correct": self.correct, "total": self.total}
        return {**totals, "confusion": confusion, "rules": rules, "default": default}


@dataclass(frozen=True, repr=False)
class Validation:
    """The result of cross-validation."""

    cards: tuple[Scorecard, ...]  # of each fold, by the model that was learned without it
    baseline: float  # the accuracy of always predicting the commonest class

    @property
    def accuracy(self) -> float:
        return sum(card.correct for card in self.cards) / sum(card.total for card in self.cards)

    @property
    def accuracies(self) -> tuple[float, ...]:
        return tuple(card.accuracy for card in self.cards)

    def __repr__(self) -> str:
        return (
            f"{len(self.cards)}-fold cross-validated accuracy: {self.accuracy:.1%} "
            f"(folds: {min(self.accuracies):.1%} to {max(self.accuracies):.1%}); "
            f"majority-class baseline: {self.baseline:.1%}"
        )

    def to_json(self) -> dict[str, Json]:
        totals = {"accuracy": self.accuracy, "baseline": self.baseline}
        return {"folds": len(self.cards), **totals, "accuracies": list(self.accuracies)}
