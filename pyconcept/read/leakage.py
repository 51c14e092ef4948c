"""Finding a column that gives the answer away, which is known as target leakage.

Such a column, like the reason for a cancellation when the target is churn, is filled in after the
outcome. Rules on it look perfect and are useless. A column is suspected if the best rule on it
alone (Holte's 1R) makes almost none of the mistakes that always predicting the commonest class
makes. Only the user knows when the column is recorded, so `check` and `learn` just warn.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from pyconcept.core.text import counted, show_name, to_number
from pyconcept.errors import option
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.logic import Program, Task
    from pyconcept.tables.rule_list import RuleList

LEAK_WARNING = "may give the answer away"

# The share of the commonest class's mistakes that a suspect may still make. Raising it warns more
# often. Few honest columns are missing for just one class, so that gets a looser limit.
_MISTAKES_BY_VALUE = 0.025
_MISTAKES_BY_PRESENCE = 0.1
_FEWEST_ROWS = 50  # in a smaller table, one column often decides the class
_FEWEST_OTHERS = 10  # rows outside the commonest class
_MOST_ROWS = 10_000  # that are looked at, evenly spaced
_MOST_ORDERED_CLASSES = 50  # above this, thresholds on a number are not tried

ClassesByCode = dict[int, Counter[int]]  # for each code of a column, the rows of each class


class Leak(NamedTuple):
    """A suspected column, with the warning about it."""

    column: str
    message: str


class _CodedColumn(NamedTuple):
    """One column's codes on the rows that are looked at. Code 0 is a missing value."""

    name: str
    codes: Sequence[int]
    is_ordered: bool


def table_leaks(data: Dataset, among: Container[str] | None = None) -> Iterator[Leak]:
    """Yield the suspects among the columns that rules may use, or `among` those of them."""
    usable = [
        (attribute, column)
        for attribute, column in zip(data.attributes, data.columns, strict=True)
        if attribute.name not in data.bias.forbidden
    ]
    if len(usable) < 2 or data.target.numeric:  # there is no other column, or no class
        return
    step = 1 + (data.size - 1) // _MOST_ROWS if data.size else 1
    columns = (
        _CodedColumn(attribute.name, column.codes[::step], attribute.numeric)
        for attribute, column in usable
        if among is None or attribute.name in among
    )
    yield from _leaks(columns, data.labels.codes[::step], data.target.name, is_sample=step > 1)


def database_leaks(data: Task, among: Container[str] | None = None) -> Iterator[Leak]:
    """Yield the suspects among the columns of the table that holds a database's target."""
    from pyconcept.logic.days import AS_DAY

    if (outcome := data.schema.outcome) is None:
        return
    step = 1 + (len(data) - 1) // _MOST_ROWS if len(data) else 1
    positives, negatives = data.positives[::step], data.negatives[::step]

    def cells(name: str) -> _CodedColumn:
        values = {row[0]: row[1] for row in data.facts[name, 2]}
        own = [values.get(row[0]) for row in (*positives, *negatives)]
        distinct = sorted(set(filter(None, own)))
        if is_ordered := data.types[name, 2][1] == "number":
            distinct.sort(key=lambda text: to_number(text) or 0)
        codes = {value: code for code, value in enumerate(distinct, 1)}
        column = name.removesuffix(AS_DAY)
        return _CodedColumn(column, [codes.get(value or "", 0) for value in own], is_ordered)

    usable = [name for name, arity in data.bias.relations if arity == 2 and (name, 2) in data.facts]
    in_table = [name for name in usable if name.startswith(f"{outcome.table}.")]
    columns = (cells(name) for name in in_table if among is None or name in among)
    labels = [1] * len(positives) + [2] * len(negatives)
    if len(usable) > 1:
        yield from _leaks(columns, labels, outcome.labels[0], is_sample=step > 1)


def leak_notes(model: RuleList | Program, data: Dataset | Task) -> list[str]:
    """Return the warnings on all suspects, if a model that was learned from some data uses one."""
    rules: Iterable[Any] = model.rules
    if isinstance(data, Dataset):
        used = {condition.attribute for rule in rules for condition in rule.conditions}
        leaks = table_leaks(data) if any(table_leaks(data, used)) else ()
    else:
        used = {literal.relation for rule in rules for literal in rule.body}
        leaks = database_leaks(data) if any(database_leaks(data, used)) else ()
    return [leak.message for leak in leaks]


def _leaks(
    columns: Iterator[_CodedColumn], labels: Sequence[int], target: str, *, is_sample: bool
) -> Iterator[Leak]:
    """Yield each column that predicts the class too well, by its value or by being missing."""
    rows, classes = len(labels), Counter(labels)
    baseline = rows - _most(classes)  # the mistakes of always predicting the commonest class
    if rows < _FEWEST_ROWS or baseline < _FEWEST_OTHERS:
        return
    for name, codes, is_ordered in columns:
        counts: ClassesByCode = defaultdict(Counter)
        for (code, label), count in Counter(zip(codes, labels, strict=True)).items():
            counts[code][label] = count
        missing = counts.pop(0, Counter())
        right = _most(missing) + (_by_thresholds(counts) if is_ordered else _by_value(counts))
        how = "its value"
        if rows - right > _MISTAKES_BY_VALUE * baseline:
            right = _most(missing) + _most(classes - missing)
            how = "whether it is missing"
            if rows - right > _MISTAKES_BY_PRESENCE * baseline:
                continue
        share = f"{right:,} of {counted(rows, 'sampled row' if is_sample else 'row')}"
        yield Leak(
            name,
            f"{show_name(name)} {LEAK_WARNING}: {how} alone predicts "
            f"{show_name(target)} on {share}. If it is only known after the outcome, leave it out "
            f"with {option('ignore', name)}.",
        )


def _most(classes: Counter[int]) -> int:
    """Return the number of rows of the commonest class."""
    return max(classes.values(), default=0)


def _by_value(counts: ClassesByCode) -> int:
    """Return the rows that are right if each value predicts its commonest class.

    A value in a single row does not count, or an identifier would always seem perfect.
    """
    return sum(most for most in map(_most, counts.values()) if most > 1)


def _by_thresholds(counts: ClassesByCode) -> int:
    """Return the most rows that are right if each class gets one interval of a number.

    The intervals are in the order of the classes' means. After each value, `best[k]` is the most
    rows so far that the first k + 1 classes can get right.
    """
    rows, sums = Counter[int](), Counter[int]()
    for code, classes in counts.items():
        for label, count in classes.items():
            rows[label] += count
            sums[label] += count * code
    if not 0 < len(rows) <= _MOST_ORDERED_CLASSES:
        return 0
    order = sorted(rows, key=lambda label: sums[label] / rows[label])
    best = [0] * len(order)
    for code in sorted(counts):
        here = counts[code]
        best = list(accumulate((b + here[k] for b, k in zip(best, order, strict=True)), max))
    return best[-1]
