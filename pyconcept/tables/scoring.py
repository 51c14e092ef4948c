"""Comparing a rule list's predictions with the classes that some rows really have.

`RuleList.score` uses these steps. The rows may spell the classes differently from the rules, so
their labels are first translated. Sets of rows are integers (see `core/row_sets.py`).
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import inf

from pyconcept.core.groups import NO_VALUE, GroupScore, check_group_count
from pyconcept.core.scorecard import Confusion, Scorecard
from pyconcept.core.text import NEGATIVE_WORDS, POSITIVE_WORDS, Value, fold, plain, to_number
from pyconcept.core.weights import Weights
from pyconcept.errors import did_you_mean, listing
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column


def other_attributes(
    used: Sequence[Attribute], target: str, weight: str | None, by: str | None
) -> list[Attribute]:
    """Return the columns of weights and of groups, unless they are read anyway."""
    others: dict[str, Attribute] = {}
    if isinstance(weight, str):
        others[weight] = Attribute(weight, "number")
    if by is not None and by != target:
        others.setdefault(by, Attribute(by))
    names = {attribute.name for attribute in used}
    return [attribute for name, attribute in others.items() if name not in names]


def as_classes(labels: Sequence[Value], classes: Attribute) -> list[str]:
    """Return some rows' distinct labels as the rules spell them.

    Rules that say yes and no also apply to rows that say Y and N, or 1 and 0.
    """
    spelled = [str(classes.read(label) or label) for label in labels]
    ours = {_means_yes(label): label for label in classes.values}
    theirs = list(map(_means_yes, spelled))
    rules_say_yes_and_no = len(classes.values) == 2 and set(ours) == {True, False}
    rows_say_yes_and_no = len(set(theirs) - {None}) == len(theirs)
    if rules_say_yes_and_no and rows_say_yes_and_no and classes.index.keys().isdisjoint(spelled):
        return [ours[answer] for answer in theirs]
    return spelled


def _means_yes(label: str) -> bool | None:
    """Return True for a word such as yes, False for one such as no, and otherwise None."""
    word = fold(label)
    return True if word in POSITIVE_WORDS else False if word in NEGATIVE_WORDS else None


def class_named(given: object, target: str, classes: Iterable[str]) -> str:
    """Return the class that an option names. Raises `InputError` if there is none."""
    every = Attribute(target, values=tuple(classes), declared=True)
    return str(every.named(as_classes([str(given)], every)[0]))


def class_counts(decided: Sequence[int], classes: Mapping[str, int]) -> list[Counter[str]]:
    """Return how many rows of each class each rule decides. Counts of zero are left out."""
    return [
        +Counter({label: (rows & inside).bit_count() for label, inside in classes.items()})
        for rows in decided
    ]


def class_notes(predicted: Sequence[str], card: Scorecard) -> list[str]:
    """Return a note if the rules' classes do not match the data's, as after a misspelling."""
    actual = sorted({label for label, _ in card.confusion})
    if set(actual).isdisjoint(predicted):
        return [
            f"The rules predict none of the data's classes: they say {listing(predicted)}, "
            f"and it has {listing(actual)}."
        ]
    unknown = [label for label in predicted if label not in actual]
    never_said = [label for label in actual if label not in predicted]
    if len(unknown) == len(never_said) == 1 and did_you_mean(unknown[0], never_said):
        return [
            f"No row has the class {unknown[0]}. {did_you_mean(unknown[0], never_said).strip()}"
        ]
    return []


def group_scores(
    by: str,
    column: Column,
    predicted: Mapping[str | None, int],
    classes: Mapping[str, int],
    positive: str | None,
) -> dict[str, GroupScore]:
    """Return the results for each value of a column. Both mappings give a class's set of rows."""
    check_group_count(by, len(column.values))
    cells = {(a, said): classes[a] & rows for a in classes for said, rows in predicted.items()}
    sets = {plain(value): column.equal(k) for k, value in enumerate(column.values)}
    numbers = {value: number for value in sets if (number := to_number(value)) is not None}
    order = sorted(sets, key=lambda value: (numbers.get(value, inf), value.casefold()))
    groups = {}
    for value, inside in (*((value, sets[value]) for value in order), (NO_VALUE, column.missing)):
        confusion = {pair: (rows & inside).bit_count() for pair, rows in cells.items() if rows}
        if any(confusion.values()):
            groups[value] = GroupScore._of(confusion, positive)
    return groups


def weighted_confusion(
    labels: Sequence[str | None], decided: Sequence[int], classes: Mapping[str, int], costs: Weights
) -> Confusion:
    """Return the total weight of the rows for each pair of actual and predicted class."""
    confusion = defaultdict[tuple[str, str | None], float](float)
    for said, rows in zip(labels, decided, strict=True):
        for actual, inside in classes.items():
            confusion[actual, said] += costs.total(rows & inside)
    return confusion
