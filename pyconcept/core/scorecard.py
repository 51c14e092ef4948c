"""Measuring a model on examples whose classes are known, once or by cross-validation.

Nearly every figure is computed from the confusion table, so rule lists and programs share them.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pyconcept.core.groups import GroupScore
from pyconcept.core.statistics import area_under_curve
from pyconcept.core.text import Json, counted, show
from pyconcept.core.weights import Weights
from pyconcept.errors import InputError

# The number, or the weight, of the examples with each pair of actual and predicted class.
Confusion = Mapping[tuple[str, str | None], float]


class Record(NamedTuple):
    """The coverage counts of one rule.

    Attributes
    ----------
    text : str
        The rule.
    correct, wrong : int
        How many of the examples that it decides it gets right, and wrong.
    """

    text: str
    correct: int
    wrong: int


class Rank(NamedTuple):
    """The examples that one rule decides. They share probabilities, so they tie in the AUC."""

    probabilities: Mapping[str, float]  # what the rule gives to each class
    classes: Counter[str]  # how many of the examples have each class


@dataclass(frozen=True, repr=False)
class Scorecard:
    """How a rule list or a program did on some examples. `score` returns it.

    Attributes
    ----------
    records : tuple of Record
        The coverage counts of each rule, and last those of the default.
    confusion : Counter
        The number of examples for each pair of actual and predicted class.
    unlabelled : int
        How many rows were left out because they have no class.
    missed, wrong : sequence of tuple
        For a program, the positives that it does not derive, and the negatives that it does.
    positive : str or None
        Of two classes, the one that recall, precision and AUC are about.
    by : str or None
        The column that `groups` are by, if `score` was given one.
    groups : dict of str to GroupScore
        The results on the examples with each value of that column. A missing value is `?`.
    notes : tuple of str
        How the examples differ from those of training.
    cost : float or None
        With costs or weights, the total cost of the mistakes.
    weighted_accuracy : float or None
        With costs or weights, the share of the greatest possible cost that was avoided.
    """

    records: tuple[Record, ...]
    confusion: Counter[tuple[str, str | None]]
    unlabelled: int = 0
    missed: Sequence[tuple[str, ...]] = ()
    wrong: Sequence[tuple[str, ...]] = ()
    positive: str | None = None
    _ranks: tuple[Rank, ...] = ()  # for the AUC, if the model has probabilities
    notes: tuple[str, ...] = ()
    cost: float | None = None
    weighted_accuracy: float | None = None
    by: str | None = None
    groups: Mapping[str, GroupScore] = field(default_factory=dict)

    @staticmethod
    def _of(
        texts: Sequence[str], labels: Sequence[str | None], met: Sequence[Counter[str]], rows: int
    ) -> Scorecard:
        """Return the scorecard of a rule list on so many rows.

        Each rule, and last the default, has a text and the label that it predicts. `met` counts the
        classes of the rows that it decides.
        """
        confusion: Counter[tuple[str, str | None]] = Counter()
        records = []
        for text, label, classes in zip(texts, labels, met, strict=True):
            right = 0 if label is None else classes[label]
            records.append(Record(text, right, classes.total() - right))
            confusion.update({(actual, label): count for actual, count in classes.items()})
        return Scorecard(tuple(records), confusion, rows - confusion.total())

    def _costed(self, weights: Weights | None, weighed: Confusion | None = None) -> Scorecard:
        """Return a copy that has the cost of the mistakes or, without `weights`, itself.

        If rows have weights, `weighed` is the confusion table with each row counted by its weight.
        """
        if weights is None:
            return self
        confusion = weighed or self.confusion
        totals = defaultdict[str, float](float)
        for (actual, _), weight in confusion.items():
            totals[actual] += weight
        if not any(totals.values()):
            raise InputError("no row has both a class and a weight", "Give some rows both.")
        factors = weights.factors(totals)
        cost = sum(factors[a] * weight for (a, said), weight in confusion.items() if a != said)
        most = sum(factors[label] * total for label, total in totals.items())
        return replace(self, cost=cost, weighted_accuracy=1 - cost / most)

    @property
    def correct(self) -> int:
        """The number of examples that get the right class."""
        return sum(count for (actual, said), count in self.confusion.items() if actual == said)

    @property
    def mistakes(self) -> int:
        """The number of examples that do not."""
        return self.total - self.correct

    @property
    def total(self) -> int:
        """The number of examples that were scored."""
        return self.confusion.total()

    @property
    def accuracy(self) -> float:
        """The share of the examples that get the right class."""
        return self.correct / self.total

    @property
    def unmatched(self) -> int:
        """The examples that get no class, because no rule matches and there is no ELSE."""
        return sum(count for (_, said), count in self.confusion.items() if said is None)

    @property
    def classes(self) -> list[str]:
        """The classes that the examples have or are given, sorted."""
        return sorted({label for pair in self.confusion for label in pair if label is not None})

    def _rows_of(self, label: str) -> int:
        return sum(count for (actual, _), count in self.confusion.items() if actual == label)

    @property
    def recall(self) -> float | None:
        """The share of the positives that are predicted positive; None if undefined."""
        return self._accuracy_on([pair for pair in self.confusion if pair[0] == self.positive])

    @property
    def precision(self) -> float | None:
        """The share of those predicted positive that are positive; None if undefined."""
        return self._accuracy_on([pair for pair in self.confusion if pair[1] == self.positive])

    @property
    def balanced_accuracy(self) -> float | None:
        """The mean of the two classes' recalls; None if undefined."""
        other = self._accuracy_on([pair for pair in self.confusion if pair[0] != self.positive])
        return None if self.recall is None or other is None else (self.recall + other) / 2

    @property
    def auc(self) -> float | None:
        """The area under the ROC curve: the chance that a positive ranks above a negative.

        Examples are ranked by probability or, in a model without probabilities, by predicted class.
        """
        if (positive := self.positive) is None:
            return None
        ranks = self._ranks or [
            Rank({said or "": 1}, Counter({actual: count}))
            for (actual, said), count in self.confusion.items()
        ]
        return area_under_curve(
            (given.get(positive, 0), met[positive], met.total() - met[positive])
            for given, met in ranks
        )

    def _accuracy_on(self, pairs: Sequence[tuple[str, str | None]]) -> float | None:
        """Return the accuracy within some cells of a two-class confusion table."""
        total = sum(self.confusion[pair] for pair in pairs)
        right = sum(self.confusion[pair] for pair in pairs if pair[0] == pair[1])
        return right / total if total and self.positive is not None else None

    def detection_lines(self) -> list[str]:
        """Return the lines on recall, precision and cost, where those apply."""
        lines = [] if self.positive is None else [f"For {_detection_text(self)}"]
        if self.cost is not None:
            cost = format(self.cost, ",.0f" if self.cost >= 1000 else ".4g")
            lines.append(
                f"The mistakes cost {cost}; weighted accuracy {self.weighted_accuracy:.1%}"
            )
        return lines

    def __repr__(self) -> str:
        text = f"Accuracy {_share(self.accuracy)}: {self.correct:,} of {counted(self.total, 'row')}"
        if not self.unmatched:
            return text
        rows = counted(self.unmatched, "row")
        verb = "matches" if self.unmatched == 1 else "match"
        return f"{text}\n{rows} {verb} no rule, and there is no ELSE. Each counts as a mistake."

    def to_json(self) -> dict[str, Json]:
        """Return what `pyconcept score --json` prints, as a dict."""
        confusion: dict[str, dict[str, int]] = {}
        for (actual, predicted), count in self.confusion.items():
            confusion.setdefault(actual, {})[predicted or "?"] = count
        *rules, default = (record._asdict() for record in self.records)
        totals: dict[str, Json] = {"accuracy": self.accuracy, "correct": self.correct}
        totals |= {"total": self.total, **_detection_json(self)}
        if self.unmatched:
            totals["unmatched"] = self.unmatched
        if self.cost is not None:
            totals |= {"cost": self.cost, "weighted_accuracy": self.weighted_accuracy}
        if self.by is not None:
            totals["by"] = self.by
            totals["groups"] = {value: group.to_json() for value, group in self.groups.items()}
        return {**totals, "confusion": confusion, "rules": rules, "default": default}


@dataclass(frozen=True, repr=False)
class Validation:
    """The result of cross-validation.

    Attributes
    ----------
    cards : tuple of Scorecard
        For each fold, the score of the model that was learned without it.
    baseline : float
        The accuracy of always predicting the commonest class.
    """

    cards: tuple[Scorecard, ...]
    baseline: float

    @property
    def accuracy(self) -> float:
        """The accuracy over the examples of all the folds."""
        return sum(card.correct for card in self.cards) / sum(card.total for card in self.cards)

    @property
    def accuracies(self) -> tuple[float, ...]:
        """The accuracy on each fold."""
        return tuple(card.accuracy for card in self.cards)

    @property
    def positive(self) -> str | None:
        """Of two classes, the positive one. If the folds disagree, the first one decides."""
        return self.cards[0].positive if all(card.positive for card in self.cards) else None

    @property
    def _pooled(self) -> Scorecard:
        confusion = sum((card.confusion for card in self.cards[1:]), self.cards[0].confusion)
        return Scorecard((), confusion, positive=self.positive)

    @property
    def recall(self) -> float | None:
        """The recall over the examples of all the folds; None if undefined."""
        return self._pooled.recall

    @property
    def precision(self) -> float | None:
        """The precision over the examples of all the folds; None if undefined."""
        return self._pooled.precision

    @property
    def flagged(self) -> float | None:
        """For two classes, the share of the held-out examples that are predicted positive."""
        pooled, positive = self._pooled, self.positive
        rows = sum(count for (_, said), count in pooled.confusion.items() if said == positive)
        return None if positive is None else rows / pooled.total

    @property
    def balanced_accuracy(self) -> float | None:
        """The balanced accuracy over all the folds; None if undefined."""
        return self._pooled.balanced_accuracy

    @property
    def auc(self) -> float | None:
        """The mean AUC of the folds. They are not pooled, since each has its own probabilities."""
        areas = [area for card in self.cards if (area := card.auc) is not None]
        return sum(areas) / len(areas) if areas else None

    def _state(self) -> dict[str, Any]:
        """Return what its figures need, in Python's own types, for a pickle."""
        folds = [
            {
                "confusion": dict(card.confusion),
                "positive": card.positive,
                "groups": [(dict(given), dict(met)) for given, met in card._ranks],
            }
            for card in self.cards
        ]
        return {"folds": folds, "baseline": self.baseline}

    @staticmethod
    def _from_state(state: Mapping[str, Any]) -> Validation:
        """Return the result that `_state` described."""
        cards = (
            Scorecard(
                (),
                Counter(fold["confusion"]),
                positive=fold["positive"],
                _ranks=tuple(Rank(given, Counter(met)) for given, met in fold["groups"]),
            )
            for fold in state["folds"]
        )
        return Validation(tuple(cards), state["baseline"])

    def lines(self) -> list[str]:
        """Return the result as sentences."""
        found = [] if self.positive is None else [f"Cross-validated, for {_detection_text(self)}."]
        return [f"{self}.", *found]

    def __repr__(self) -> str:
        return (
            f"{len(self.cards)}-fold cross-validated accuracy: {_share(self.accuracy)} "
            f"(folds: {_share(min(self.accuracies))} to {_share(max(self.accuracies))}); "
            f"majority-class baseline: {_share(self.baseline)}"
        )

    def to_json(self) -> dict[str, Json]:
        """Return the result as a dict, with the keys that the command prints."""
        totals = {"accuracy": self.accuracy, "baseline": self.baseline, **_detection_json(self)}
        totals |= {} if self.positive is None else {"flagged": self.flagged}
        return {"folds": len(self.cards), **totals, "accuracies": list(self.accuracies)}


def _detection_json(card: Scorecard | Validation) -> dict[str, Json]:
    names = ("positive", "recall", "precision", "balanced_accuracy", "auc")
    return {} if card.positive is None else {name: getattr(card, name) for name in names}


def _detection_text(card: Scorecard | Validation) -> str:
    """Return the positive class with its recall, precision, balanced accuracy and AUC."""
    measures = [
        ("recall", card.recall, ".1%"),
        ("precision", card.precision, ".1%"),
        ("balanced accuracy", card.balanced_accuracy, ".1%"),
        ("AUC", card.auc, ".3f"),
    ]
    said = (f"{name} {'undefined' if x is None else format(x, form)}" for name, x, form in measures)
    return f"{show(card.positive)}: {', '.join(said)}"


def _share(share: float) -> str:
    """Return a share to a tenth of a percent, never rounded up to 100%."""
    return "over 99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"
