"""Sequential covering by beam search, which gives first lists and a pool of candidates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pyconcept.learners.lists.prices import Body, Candidate, Limits, Prices
from pyconcept.learners.lists.sample import Array

_WIDTH = 4
_CLEARING = 16
_GROWING = 0.5  # the part of its price that a condition pays while its rule grows
_LOOKED_AT = 4 * _WIDTH
_CONSTRAINED_LOOKS = 400
_WORDS_PER_CALL = 50_000  # what a level of the beam costs besides its counting


class _Node(NamedTuple):
    body: Body
    rows: int
    paid: float
    needs: Sequence[int] | None = None  # a constraint asks for one of these tests next


class Cover:
    """One run of covering. `met` holds every allowed rule that the beam met."""

    def __init__(self, prices: Prices, limits: Limits, m: float, steps: int | None) -> None:
        self.grid, self.prices, self.limits = prices.grid, prices, limits
        self.m, self.steps = m * self.grid.unit, steps
        self.met: list[Candidate] = []
        self.cut = False

    def run(self, rows: int, labels: Sequence[int]) -> Iterator[Candidate]:
        """Take rules for any of the classes, until a few of them have not paid."""
        grid, least = self.grid, min(self.prices.each)
        patience, clearing = 1 if len(labels) == 1 else 2, 0
        while patience >= 0:
            counts = {label: (rows & grid.classes[label]).bit_count() for label in labels}
            wanted = [label for label in labels if counts[label] > least]
            if not wanted or rows.bit_count() - max(counts.values()) <= least:
                return
            if self.steps is not None and self.steps <= 0:
                self.cut = True
                return
            if (rule := self._best(rows, wanted)) is None:
                return
            covered = grid.cover(rule[0]) & rows
            right = (covered & grid.classes[rule[1]]).bit_count()
            if len(labels) > 1:
                rivals = (grid.classes[k] for k in labels if k != rule[1])
                lead = right - max((covered & rival).bit_count() for rival in rivals)
                # Rules for the commonest class only clear the way for others, if any come.
                clearing = clearing + 1 if counts[rule[1]] == max(counts.values()) else 0
                if clearing > _CLEARING:
                    return
            elif (lead := 2 * right - covered.bit_count()) <= 0:
                return
            patience -= lead < self.prices.of(rule[0]) * _GROWING
            if patience >= 0:
                yield rule
                rows ^= covered

    def _best(self, rows: int, labels: list[int]) -> Candidate | None:
        """The rule with the best m-estimate, after paying for its conditions."""
        grid, m = self.grid, self.m
        worth = grid.in_class[[*labels, -1]]
        priors = [m * (rows & grid.classes[k]).bit_count() / rows.bit_count() for k in labels]
        bonus = np.array(priors, np.float32)[:, None] - self.prices.counted * _GROWING
        beam = [_Node((), rows, 0, self._needs(()))]
        best, bar = None, -np.inf
        seen = set()
        while beam and len(beam[0].body) < self.limits.conditions:
            grown, improved, looks = [], False, _LOOKED_AT
            for score, parent, k, number in self._ranked(beam, worth, bonus):
                body, kept = tuple(sorted((*parent.body, number))), parent.rows & grid.rows(number)
                key = kept if self.limits.guide is None else body
                if key in seen or (kept == parent.rows and parent.needs is None):
                    continue
                seen.add(key)
                paid = parent.paid + self.prices.each[number] * _GROWING
                node = _Node(body, kept, paid, self._needs(body))
                if node.needs is None:
                    self.met.append((body, labels[k]))
                    if score > bar:
                        best, bar, improved = self.met[-1], score, True
                elif not node.needs:
                    continue
                right = (kept & grid.classes[labels[k]]).bit_count()
                impure = right < kept.bit_count()
                if (impure or node.needs) and (right + priors[k] - paid) / (right + m) > bar:
                    grown.append(node)
                if len(grown) == _WIDTH or not (looks := looks - 1):
                    break
            beam = grown if improved else [node for node in grown if node.needs]
        return best

    def _needs(self, body: Body) -> Sequence[int] | None:
        refusal = self.limits.guide.refusal(body) if self.limits.guide else None
        return None if refusal is None else sorted(refusal.needs)

    def _ranked(
        self, beam: list[_Node], worth: Array, bonus: Array
    ) -> Iterator[tuple[float, _Node, int, int]]:
        """The best ways to add a test: score, node, position of the class, and test."""
        self.limits.effort.check()
        grid = self.grid
        if self.steps is not None:
            self.steps -= len(beam) * grid.width * grid.counted + _WORDS_PER_CALL
        counts = grid.tally([node.rows for node in beam], worth)
        right = counts[:, :-1]
        paid = np.array([node.paid for node in beam], np.float32)[:, None, None]
        losses = (paid - bonus - right) / (counts[:, -1:] + self.m)
        losses[right <= 0] = np.inf
        for k, node in enumerate(beam):
            if node.needs is not None:
                losses[k, :, ~np.isin(np.arange(grid.counted), node.needs)] = np.inf
        losses = losses.ravel()
        most = min(len(losses), _CONSTRAINED_LOOKS if self.limits.guide else _LOOKED_AT)
        # Which of several ties a partition picks depends on the processor, so take them all.
        (top,) = (losses <= min(np.partition(losses, most - 1)[most - 1], 1e30)).nonzero()
        top = top[losses[top].argsort(kind="stable")[:most]]
        for loss, place in zip(losses[top].tolist(), top.tolist(), strict=True):
            rest, number = divmod(place, grid.counted)
            parent, k = divmod(rest, len(bonus))
            yield -loss, beam[parent], k, number
