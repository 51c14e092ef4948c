"""Data drift: how the rows that rules are applied to differ from the rows of training.

Each function yields sentences for the user. A change in a share of the rows is reported only if it
is both large and, by Fisher's exact test, unlikely to be chance.

What is known of training comes from the saved rules: a `Seen` summarises one column, and `Records`
has the number of rows that each rule decided (see `training.py`).
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from math import log

from pyconcept.core.statistics import log_fisher, percent
from pyconcept.core.text import counted, show, show_name
from pyconcept.errors import listing
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column
from pyconcept.tables.condition import Condition
from pyconcept.tables.rule import Rule, rule_name
from pyconcept.tables.training import Records, Seen

_FACTOR = 2  # by which a share of the rows must rise or fall to be reported
_SIGNIFICANCE = 0.001  # the p-value below which such a change is not put down to chance
_NEAR_MISS = 0.85  # the similarity, from 0 to 1, of a value that is probably a misspelling
_SHOWN = 5  # values of a column, and rules
_MANY_ROWS = 100  # from which a value that no row has is reported, when training is not known


def column_notes(attribute: Attribute, column: Column, seen: Seen, before: int) -> Iterator[str]:
    """Yield notes on a column's new values and missing values.

    `before` is the number of rows in training, or 0 if that is not known.
    """
    name, rows = show_name(attribute.name), len(column)
    if attribute.numeric:
        yield from _far_numbers(attribute, column, seen)
    elif seen.values:
        known = Attribute(attribute.name, values=tuple(map(str, seen.values)))
        new = {code for code, value in enumerate(column.values, 1) if known.find(value) is None}
        counts = column.tally(column.known) if new else {}
        if met := sorted(new & counts.keys(), key=lambda code: (-counts[code], code)):
            values = listing((show(column.values[code - 1]) for code in met), _SHOWN)
            where = counted(sum(map(counts.__getitem__, met)), "row")
            yield f"{name} has values that training did not have, in {where}: {values}."
    missing = rows - column.known.bit_count()
    if missing and seen.missing == 0:
        yield f"{name} is missing in {counted(missing, 'row')}, and never was in training."
    elif before and seen.missing and _is_higher(missing, rows, seen.missing, before):
        yield f"{name} is missing in {_shares(missing, rows, seen.missing, before)}."


def _far_numbers(attribute: Attribute, column: Column, seen: Seen) -> Iterator[str]:
    """Yield a note on numbers far outside the range of training.

    A new minimum or maximum is to be expected. If training had 10 to 20, then far means below 0 or
    above 30.
    """
    if len(seen.values) == 2:  # the least and the greatest number in training
        name, rank = show_name(attribute.name), lambda value: attribute.rank(value) or 0
        low, high = map(rank, seen.values)
        start = bisect_left(column.values, 2 * low - high, key=rank)
        end = bisect_right(column.values, 2 * high - low, key=rank)
        if far := (column.known ^ column.before(end) ^ column.before(start)).bit_count():
            span = " to ".join(map(show, seen.values))
            yield f"{name} is far outside the {span} of training, in {counted(far, 'row')}."


def absent_notes(rules: Sequence[Rule], attribute: Attribute, column: Column) -> Iterator[str]:
    """Yield notes on values that rules name and no row has, which suggests a misspelling.

    This is for written rules, which know nothing of any training.
    """
    if attribute.numeric:
        return
    own = (c for rule in rules for c in rule.conditions if c.attribute == attribute.name)
    values = dict.fromkeys(value for c in own if not c.is_bound for value in c.values)
    named = (Condition(attribute, "=", value) for value in values)
    unmet = [condition for condition in named if not condition.rows(column)]
    if unmet and len(column) >= _MANY_ROWS:
        yield f"No row has {listing(unmet, _SHOWN)}. Has the spelling changed?"
    elif unmet:  # a few rows may well lack a value, so only a near miss is worth a note
        present = [str(column.values[code - 1]) for code in column.tally(column.known)]
        unnamed = [value for value in present if value not in values]
        for condition in unmet[:_SHOWN]:
            for close in get_close_matches(str(condition.value), unnamed, 1, _NEAR_MISS):
                yield f"No row has {condition}. Did you mean {show(close)}?"


def firing_notes(records: Records, decided: Sequence[int]) -> list[str]:
    """Return notes on rules that decide a far larger or smaller share of the rows than before."""
    counts, notes = [rows.bit_count() for rows in decided], list[str]()
    rows, before, last = sum(counts), records.total, len(counts) - 1
    for k, (now, then) in enumerate(zip(counts, map(sum, records.rows), strict=True)):
        changed = _is_higher(now, rows, then, before) or _is_higher(then, before, now, rows)
        if changed and not (k == last and notes):  # the default only mirrors the rules
            rule = "ELSE" if k == last else f"Rule {rule_name(k, last)}"
            notes.append(f"{rule} fires on {_shares(now, rows, then, before)}.")
    if len(notes) > _SHOWN + 1:
        notes[_SHOWN:] = [f"{len(notes) - _SHOWN} more rules fire far more or less often."]
    return notes


def _is_higher(hits: int, rows: int, other_hits: int, other_rows: int) -> bool:
    """Return whether `hits / rows` is both far and significantly above the other rate."""
    is_far = hits * other_rows >= _FACTOR * other_hits * rows
    return is_far and log_fisher(hits, other_hits, rows, other_rows) < log(_SIGNIFICANCE)


def _shares(hits: int, rows: int, then: int, before: int) -> str:
    now = f"{hits:,} of {counted(rows, 'row')} ({percent(hits / rows)})"
    return f"{now}, against {percent(then / before)} in training"
