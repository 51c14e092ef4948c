"""What a rule list remembers of its training rows, and writes at the end of its saved file.

The coverage counts (`record` lines) give the list its probabilities. The summary of each column
(`seen` lines) lets it notice when new data has drifted. How the columns were stored (`stored`
lines) lets its SQL read them as the readers did.

For example, a list of one rule may end with:

    records 3fa2c1d0: yes, no
    record 1: 40, 2
    record ELSE: 9, 149
    seen Income (3 missing): 12 .. 95
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

from pyconcept.core.storage import Storage
from pyconcept.core.text import Value, plain, show, show_name, trimmed
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column
from pyconcept.tables.rule import Rule, rule_name, used_attributes
from pyconcept.tables.table import Table

_MOST_VALUES = 1000  # of one attribute, for them to be kept
_TIE = 1e-9  # of a row, by which a rule's own class wins a tie


class Seen(NamedTuple):
    """A summary of one column in training.

    Attributes
    ----------
    name : str
        The column's name.
    missing : int or None
        How many rows had no value, if that is known.
    values : tuple
        The values that occurred, or () if they were too many to keep.
    is_span : bool
        Whether `values` are only the least and the greatest, as for numbers and dates.
    """

    name: str
    missing: int | None  # rows, if that is known
    values: tuple[Value, ...] = ()  # none, if they were not kept
    is_span: bool = False

    @staticmethod
    def of(attribute: Attribute, column: Column) -> Seen:
        """Return the summary of a column."""
        values: Sequence[Value] = ()
        if attribute.numeric:
            values = column.extremes
        elif attribute.kind != "free text":
            codes = column.tally(column.known)
            if len(codes) <= _MOST_VALUES:
                values = [column.values[code - 1] for code in sorted(codes)]
        missing = len(column) - column.known.bit_count()
        return Seen(attribute.name, missing, tuple(values), attribute.numeric)

    def __str__(self) -> str:
        mark = " .. " if self.is_span else ", "
        listed = f": {mark.join(map(show, self.values))}" if self.values else ""
        return f"seen {show_name(self.name)} ({self.missing} missing){listed}"


def storages(rules: Sequence[Rule], table: Table) -> dict[str, Storage]:
    """Return how a table stores each column that the rules use, where that is worth saving."""
    found = {}
    attributes = rules[0].attributes if rules else ()
    for attribute in used_attributes(rules, attributes):
        storage = table.column(attribute.name).storage
        if storage.name == attribute.name:
            storage = storage._replace(name="")
        if attribute.kind == "free text" or len(storage.spellings) > _MOST_VALUES:
            # Only the spellings of a missing value, and of the values that rules name, are kept.
            conditions = (c for rule in rules for c in rule.conditions if c.on == attribute)
            named = {None, *(value for condition in conditions for value in condition.values)}
            cells = zip(storage.spellings, map(trimmed, storage.spellings), strict=True)
            needed = (text for text, cell in cells if (cell and attribute.read(cell)) in named)
            storage = storage._replace(spellings=tuple(needed))
        if storage:
            found[attribute.name] = storage
    return found


@dataclass(frozen=True)
class Records:
    """The coverage counts of a rule list: the rows of each class that each rule decided.

    Attributes
    ----------
    fingerprint : str
        A checksum of the rules, which shows whether they were edited after counting.
    classes : tuple of str
        The classes. Of two, the positive one is first.
    rows : tuple of tuple of int
        A count for each class, for each rule and last for ELSE.
    weights : tuple of tuple of float
        The same in weights, if a row could count as several.
    """

    fingerprint: str  # of the rules that they are true of
    classes: tuple[str, ...]  # of two, the positive one is first
    rows: tuple[tuple[int, ...], ...]
    weights: tuple[tuple[float, ...], ...] = ()  # the same, where a row counts as several

    @staticmethod
    def of(rules: Sequence[Rule], decided: Iterable[int], classes: Mapping[str, int]) -> Records:
        """Count from the set of rows that each rule decides, and the set of rows of each class."""
        rows = (tuple((met & of).bit_count() for of in classes.values()) for met in decided)
        return Records(fingerprint(rules), tuple(classes), tuple(rows))

    @property
    def total(self) -> int:
        """The number of training rows."""
        return sum(map(sum, self.rows))

    def record(self, position: int, label: str | None) -> tuple[int, int]:
        """Return how many of the rows that a rule decided have a class, and how many do not."""
        right = dict(zip(self.classes, self.rows[position], strict=True)).get(label or "", 0)
        return right, sum(self.rows[position]) - right

    def base_rate(self, label: str) -> float:
        """Return the share of all training rows that have a class."""
        return sum(self.record(k, label)[0] for k in range(len(self.rows))) / self.total

    def probabilities(self, labels: Sequence[str | None]) -> list[dict[str, float]]:
        """Return Laplace's estimate of each class's probability, for each rule.

        One row is added to each class that occurred at all. `labels` are the classes that the rules
        predict, and a rule's own class wins a tie.
        """
        table = self.weights or self.rows
        occurs = list(map(any, zip(*table, strict=True)))
        estimates = []
        for label, counts in zip(labels, table, strict=True):
            padded = {
                name: count + added + (_TIE if name == label and _is_tied(count, counts) else 0)
                for name, count, added in zip(self.classes, counts, occurs, strict=True)
            }
            total = sum(padded.values())
            estimates.append({name: count / total for name, count in padded.items()})
        return estimates

    def lines(self) -> Iterator[str]:
        """Yield the counts as statements of the language."""
        yield f"records {self.fingerprint}: {', '.join(map(show, self.classes))}"
        for k, counts in enumerate(self.rows):
            line = f"record {rule_name(k, len(self.rows) - 1)}: {', '.join(map(str, counts))}"
            yield f"{line} ({', '.join(map(plain, self.weights[k]))})" if self.weights else line


def _is_tied(count: float, counts: Sequence[float]) -> bool:
    return count == max(counts) and counts.count(count) > 1


def positive_first(classes: Mapping[str, int], positive: str | None) -> dict[str, int]:
    """Return the sets of rows by class, the positive class first; by default the rarer of two."""
    if positive is None and len(classes) == 2:
        positive = min(classes, key=lambda label: (classes[label].bit_count(), label))
    return dict(sorted(classes.items(), key=lambda item: item[0] != positive))


def fingerprint(rules: Sequence[Rule]) -> str:
    """Return a checksum of everything that determines which rule decides a row.

    Saved files hold this checksum, so the way it is computed must never change.
    """
    bodies = [" AND ".join(sorted(map(str, rule.conditions))) + "\n" for rule in rules]
    used = sorted(used_attributes(rules, ()), key=lambda attribute: attribute.name)
    structured = [a.domain() + "\n" for a in used if a.kind in ("order", "taxonomy")]
    return f"{crc32(''.join([*bodies, *structured]).encode()):08x}"
