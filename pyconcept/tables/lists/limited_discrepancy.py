"""A short list that makes no mistake on a window's rows, by limited discrepancy search.

A list is built from the front. Each rule is *pure*: of the rows that are left, it covers only those
of one class (`pure_boxes.py`). The list is complete when one class is left, for ELSE.

Always taking the most promising rule gives the greedy list. Taking the k-th rule instead counts as
k - 1 *discrepancies*. The search tries lists with no discrepancy, then with one, and so on, since
the greedy choice is seldom wrong more than once or twice. `windowing.py` calls it.

A *window* is a few hundred rows of the table. A *box* is a rule's conditions, as tests on those
rows.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.tables.lists.coded_list import CodedList
from pyconcept.tables.lists.pure_boxes import Box, Window

# Raising any of these finds the shortest list more often, and takes longer.
_OVERSHOOT = 1.3  # times too long that a greedy list may be, and still be worth shortening
_ALTERNATIVES = 3  # rules of one class that are tried at one place in the list
_STEPS_PER_CONDITION = 25_000  # of the best list so far, to find a shorter one


class _ListStart(NamedTuple):
    """The first rules of a list."""

    rules: tuple[tuple[Box, int], ...]  # each with its class
    conditions: int
    rows: Array  # a mask of the rows that they leave


class _Branching(NamedTuple):
    """An entry of the search's priority queue: the alternatives for one place in a list.

    `starts` yields the list so far with each alternative rule added, the most promising first. The
    other fields are the priority, and the lowest goes first.
    """

    discrepancies: int  # in the next list that `starts` will yield
    is_resumed: bool  # False sorts first, so one list is completed before another is begun
    rules: int  # the number of rules in each of those lists
    arrival: int  # a counter, which breaks ties
    starts: Iterator[_ListStart]


def shortest_list(window: Window, most: int, thorough: bool) -> CodedList | None:
    """Return the greedy list, or None if it is far over `most` conditions.

    If the search is `thorough`, it goes on for a while, and returns the shortest that it meets.
    """
    best = None
    length_to_beat = (round(most * _OVERSHOOT) + 1, 0)  # a length is (conditions, rules)
    last_step = 0  # of the effort, after which no more discrepancies are tried
    empty = _ListStart((), 0, np.ones(len(window.labels), bool))
    queue = [_Branching(0, False, 0, 0, iter([empty]))]
    arrivals = count(1)
    # Two starts that leave the same rows can be completed alike, so only the shorter one goes on.
    shortest_by_rows_left: dict[bytes, tuple[int, int]] = {}
    while queue:
        may_deviate = best is not None and thorough and window.effort.spent < last_step
        if queue[0].discrepancies and not may_deviate:
            break
        discrepancies, _, rules, _, starts = heappop(queue)
        if (start := next(starts, None)) is None:
            continue
        heappush(queue, _Branching(discrepancies + 1, True, rules, next(arrivals), starts))
        # ELSE takes one class. Each other class that is left needs a rule, with a condition.
        to_come = int(np.count_nonzero(np.bincount(window.labels[start.rows]))) - 1
        least_length = (start.conditions + to_come, rules + to_come)
        left = start.rows.tobytes()
        if least_length >= min(length_to_beat, shortest_by_rows_left.get(left, length_to_beat)):
            continue
        shortest_by_rows_left[left] = least_length
        if to_come:
            room = inf if best else length_to_beat[0] - start.conditions
            longer = _longer(window, start, room)
            heappush(queue, _Branching(discrepancies, False, rules + 1, next(arrivals), longer))
        else:
            best, length_to_beat = start, least_length
            last_step = window.effort.spent + _STEPS_PER_CONDITION * best.conditions
    if best is None:
        return None
    coded_rules = tuple((window.body(box), label) for box, label in best.rules)
    return CodedList(coded_rules, int(window.labels[best.rows][0]))


def _longer(window: Window, start: _ListStart, room: float) -> Iterator[_ListStart]:
    """Yield the start of a list with one more rule, the most promising first.

    Rules are ranked by an estimate of the conditions that their class needs in all. For example, if
    a rule of 2 conditions covers a quarter of its class, the estimate is 8. If the classes together
    seem to need more than `room` conditions, nothing is yielded.
    """
    rows = start.rows

    def with_rule(box: Box, label: int) -> _ListStart:
        rules = (*start.rules, (box, label))
        return _ListStart(rules, start.conditions + len(box), rows ^ window.cover(box, rows))

    if outermost := window.outermost(rows):  # one condition for a whole class can't be bettered
        yield with_rule(*outermost)
        return
    sizes = np.bincount(window.labels[rows])
    rarest_first = (k for k in np.argsort(sizes, kind="stable").tolist() if sizes[k])
    # Each alternative aims at the rows of its class that the earlier ones did not cover.
    uncovered = {k: rows & (window.labels == k) for k in rarest_first if k != window.default}
    for _ in range(_ALTERNATIVES):
        partial_rules = []
        for label, wanted in list(uncovered.items()):
            box = window.largest(wanted, rows & (window.labels != label)) if wanted.any() else None
            if box is None:
                del uncovered[label]
                continue
            uncovered[label] = wanted ^ window.cover(box, wanted)
            share = np.count_nonzero(window.cover(box, rows)) / sizes[label]
            if share == 1:
                yield with_rule(box, label)
            else:
                partial_rules.append((len(box) / share, label, box))
        partial_rules.sort()
        needed = [conditions for conditions, _, _ in partial_rules]
        # The hardest third of the classes are not counted, since they get easier as others go.
        if sum(needed[: max(1, len(needed) * 2 // 3)]) > room:
            return
        room = inf  # only the first choice can show that the list is hopeless
        yield from (with_rule(box, label) for _, label, box in partial_rules)
