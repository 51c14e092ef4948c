"""A short list of pure rules for a window's rows, by limited discrepancy search."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.tables.lists.penalties import CodedList
from pyconcept.tables.lists.window import Box, Window

_OVERSHOOT = 1.3  # times too long that a greedy list may be, and still be worth shortening
_RIVALS = 3  # rules of one class that are tried at one place in the list
_PATIENCE = 25  # sweeps of the window for each condition of the best list, to find a shorter


class _ListStart(NamedTuple):
    """The first rules of a list, and the rows that they leave."""

    rules: tuple[tuple[Box, int], ...]
    conditions: int
    rows: Array


def shortest_list(window: Window, most: int, thorough: bool) -> CodedList | None:
    """The greedy list, unless it is far over `most` conditions; if `thorough`, a shorter one."""
    best, bar, deadline = None, (round(most * _OVERSHOOT) + 1, 0), 0
    start = _ListStart((), 0, np.ones(len(window.labels), bool))
    # Each entry: discrepancies, whether it has had a turn, depth, a tie-break, and its prefixes.
    queue, order = [(0, False, 0, 0, iter([start]))], count(1)
    seen: dict[bytes, tuple[int, int]] = {}
    while queue and (queue[0][0] == 0 or (best and thorough and window.sweeps < deadline)):
        discrepancies, _, depth, _, prefixes = heappop(queue)
        if (prefix := next(prefixes, None)) is None:
            continue
        heappush(queue, (discrepancies + 1, True, depth, next(order), prefixes))
        more = int(np.count_nonzero(np.bincount(window.labels[prefix.rows]))) - 1
        least, key = (prefix.conditions + more, depth + more), prefix.rows.tobytes()
        if least >= min(bar, seen.get(key, bar)):
            continue
        seen[key] = least
        if more:
            longer = _longer(window, prefix, np.inf if best else bar[0] - prefix.conditions)
            heappush(queue, (discrepancies, False, depth + 1, next(order), longer))
        else:
            best, bar, deadline = prefix, least, window.sweeps + _PATIENCE * least[0]
    if best is None:
        return None
    rules = tuple((window.body(box), label) for box, label in best.rules)
    return CodedList(rules, int(window.labels[best.rows][0]))


def _longer(window: Window, prefix: _ListStart, room: float) -> Iterator[_ListStart]:
    """The prefix with one more rule, the most promising first.

    There is none if, at the rate of their first rules, the classes need over `room` conditions.
    """
    rows = prefix.rows

    def with_rule(box: Box, label: int) -> _ListStart:
        rules = (*prefix.rules, (box, label))
        return _ListStart(rules, prefix.conditions + len(box), rows ^ window.cover(box, rows))

    if outermost := window.outermost(rows):
        yield with_rule(*outermost)
        return
    sizes = np.bincount(window.labels[rows])
    rarest_first = (k for k in np.argsort(sizes, kind="stable").tolist() if sizes[k])
    uncovered = {k: rows & (window.labels == k) for k in rarest_first if k != window.default}
    for _ in range(_RIVALS):
        found = []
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
                found.append((len(box) / share, label, box))
        found.sort()
        needed = [conditions for conditions, _, _ in found]
        if sum(needed[: max(1, len(needed) * 2 // 3)]) > room:
            return
        room = np.inf
        yield from (with_rule(box, label) for _, label, box in found)
