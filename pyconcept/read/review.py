"""The findings of `pyconcept check`: what looks wrong in data or in rules that could be read.

None of these stops a command. `data_problems` looks for contradictory examples and for columns
that say little, and adds what `typos.py` finds. `rule_problems` looks for rules that never fire.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from pyconcept.core.numbers import read_number
from pyconcept.core.text import Value, counted, show, show_name
from pyconcept.errors import listing, option
from pyconcept.read.leakage import table_leaks
from pyconcept.read.tables.roles import as_classes, names_rows, stray_words
from pyconcept.read.typos import Typo, column_typos, misspelt_values, value_counts
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column
from pyconcept.tables.condition import LOWER, UPPER, Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.rule import Rule
from pyconcept.tables.rule_list import RuleList

_SHOWN_CONTRADICTIONS = 10  # groups of examples that are listed
_PLACEHOLDERS = frozenset({"na", "n/a", "nan", "null", "#n/a"})


class Problem(NamedTuple):
    """One finding. `rows` are the examples or the rules that it is about, numbered from 1."""

    kind: str
    message: str
    column: str | None = None
    rows: tuple[int, ...] = ()


def closing_lines(messages: Sequence[str], notes: Sequence[str]) -> list[str]:
    """Return the end of the report: its findings, if any. The `notes` were printed before it."""
    if messages:
        return ["Worth a look:", *(f"  {line}" for text in messages for line in text.split("\n"))]
    if notes:
        return [f"No errors, but see the {'note' if len(notes) == 1 else 'notes'} above."]
    return ["Nothing amiss."]


def data_problems(data: Dataset) -> Iterator[Problem]:
    """Yield the findings about a dataset."""
    if not data.size:
        yield Problem("no examples", "There are no examples.")
        return
    if len(set(data.labels.codes)) == 1:
        yield Problem("one class", f"Every example has the class {show(data.labels[0])}.")
    if not (data.target.declared or data.target.numeric):
        for kind, message in _value_problems(value_counts(data.labels)):
            yield Problem(kind, f"{show_name(data.target.name)} {message}", data.target.name)
        yield from map(_problem, misspelt_values(data.target, data.labels))
    groups = [] if data.target.numeric else _contradictions(data)
    for rows in groups[:_SHOWN_CONTRADICTIONS]:
        classes = listing(dict.fromkeys(show(data.labels[row - 1]) for row in rows))
        message = f"Examples {listing(rows)} have the same values but differ in class: {classes}."
        yield Problem("contradiction", message, rows=tuple(rows))
    if more := groups[_SHOWN_CONTRADICTIONS:]:
        message = f"The same goes for {counted(len(more), 'more group')} of examples."
        yield Problem("more contradictions", message)
    labels = as_classes(data.target, data.labels)
    for attribute, column in zip(data.attributes, data.columns, strict=True):
        for kind, message in _column_problems(attribute, column, labels):
            yield Problem(kind, f"{show_name(attribute.name)} {message}", attribute.name)
        yield from map(_problem, column_typos(attribute, column, data))
    for name, message in table_leaks(data):
        yield Problem("leak", message, name)


def _problem(typo: Typo) -> Problem:
    return Problem(typo.kind, typo.message, typo.column)


def _contradictions(data: Dataset) -> list[list[int]]:
    """Return the groups of rows that have the same values and more than one class."""

    def rows() -> Iterator[tuple[int, ...]]:
        codes = [column.codes for column in data.columns]
        return zip(*codes, strict=True) if codes else repeat((), data.size)

    # A first pass compares only hashes, so that only the suspects are ever held as whole rows.
    first: dict[int, int] = {}
    labelled = zip(map(hash, rows()), data.labels.codes, strict=True)
    suspects = {key for key, label in labelled if first.setdefault(key, label) != label}
    if not suspects:
        return []
    groups: dict[tuple[int, ...], list[int]] = {}
    for number, row in enumerate(rows(), 1):
        if hash(row) in suspects:
            groups.setdefault(row, []).append(number)
    return [g for g in groups.values() if len({data.labels.codes[row - 1] for row in g}) > 1]


def _column_problems(
    attribute: Attribute, column: Column, labels: Column
) -> Iterator[tuple[str, str]]:
    """Yield the kind of each finding about a column, and a sentence that follows its name."""
    missing = column.codes.count(0)
    known = len(column) - missing
    if not known:
        yield "empty", "has no values."
        return
    if missing > known:
        yield "mostly missing", f"is missing in {missing:,} of {counted(len(column), 'row')}."
    if attribute.numeric or attribute.kind == "free text":
        return
    counts = value_counts(column)
    if len(counts) == 1 and known > 1:
        yield "constant", f"is always {show(next(iter(counts)))}, so it tells nothing."
    elif names_rows(attribute, column, labels):
        ignore = option("ignore", attribute.name)
        suggestion = f"A rule on it would not carry over to new rows: {ignore}"
        yield "identifier", f"has {len(counts):,} values in {counted(known, 'row')}. {suggestion}"
    elif not attribute.declared:
        yield from _value_problems(counts)


def _value_problems(counts: dict[str, int]) -> Iterator[tuple[str, str]]:
    """Yield the findings about a nominal column's values, in the form of `_column_problems`."""
    words = [value for value in counts if not read_number(value)]
    if stray := stray_words(list(counts)):
        yield "mostly numbers", f"is read as nominal, because of: {listing(map(show, stray), 5)}."
    elif blanks := [value for value in words if value.lower() in _PLACEHOLDERS]:
        yield "placeholder", f"has {show(blanks[0])} as a value. If it means missing, write ?."


def rule_problems(model: RuleList) -> Iterator[Problem]:
    """Yield the findings about a rule list.

    A rule is unreachable if it has every condition of an earlier rule. Each earlier rule is filed
    under its first condition (None if it has none), so a rule is compared only with those that
    share a condition with it.
    """
    earlier: dict[Condition | None, list[tuple[int, frozenset[Condition]]]] = {}
    for number, rule in enumerate(model.rules, 1):
        own = frozenset(rule.conditions)
        rivals = (found for key in (None, *rule.conditions) for found in earlier.get(key, ()))
        if first := min((k for k, theirs in rivals if theirs <= own), default=0):
            message = f"Rule {number} never fires: rule {first} takes every row that it covers."
            yield Problem("unreachable", message, rows=(first, number))
        elif name := _impossible(rule):
            message = f"Rule {number} never fires: no value of {show_name(name)} satisfies it."
            yield Problem("impossible", message, name, (number,))
        else:
            earlier.setdefault(next(iter(rule.conditions), None), []).append((number, own))
    if model.default is None and None not in earlier:
        yield Problem("no default", "There is no ELSE, so a row that no rule covers gets ?.")


def _impossible(rule: Rule) -> str | None:
    """Return the name of an attribute whose conditions in a rule exclude each other, or None.

    For each attribute, it tries a few values of which one must satisfy the conditions if any does.
    """
    grouped: dict[Attribute, list[Condition]] = {}
    for condition in rule.conditions:
        grouped.setdefault(condition.on, []).append(condition)
    for attribute, conditions in grouped.items():
        named = [value for condition in conditions for value in condition.values]
        candidates: Sequence[Value | None]
        if any(condition.op in ("=", "in", "missing") for condition in conditions):
            candidates = [*named, None]
        elif attribute.numeric:
            lows = [attribute.rank(c.values[0]) or 0 for c in conditions if c.op in LOWER]
            highs = [attribute.rank(c.values[0]) or 0 for c in conditions if c.op in UPPER]
            if not lows or not highs or max(lows) < min(highs):
                continue  # there is room between the bounds
            candidates = named  # only a bound itself could still satisfy them all
        elif attribute.kind == "order" and attribute.declared:
            candidates = list(attribute.values)
        else:
            continue
        if not any(all(c.accepts(value) for c in conditions) for value in candidates):
            return attribute.name
    return None
