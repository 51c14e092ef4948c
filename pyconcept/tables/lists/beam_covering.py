"""Sequential covering by beam search, which gives first lists and a pool of candidates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.search.covering import sequential_covering
from pyconcept.tables.lists.penalties import CodedBody, CodedRule, ListLimits, Prices

_WIDTH = 4  # rules in the beam; more finds better rules, more slowly
_CLEARING = 16  # rules in a row for the commonest class, after which covering stops
_GROWING = 0.5  # the part of its price that a condition pays while its rule grows
_LOOKED_AT = 4 * _WIDTH  # candidates tried to fill one level of the beam
_CONSTRAINED_LOOKS = 400  # candidates ranked for one level, when constraints may refuse many
_WORDS_PER_CALL = 50_000  # what a level of the beam costs besides its counting


class _Node(NamedTuple):
    body: CodedBody
    rows: int
    paid: float
    needs: Sequence[int] | None = None  # a constraint asks for one of these tests next


class Cover:
    """One run of covering for some classes. `met` holds every allowed rule that the beam met."""

    def __init__(
        self,
        prices: Prices,
        limits: ListLimits,
        labels: Sequence[int],
        m: float,
        steps: int | None,
    ) -> None:
        self.matrix, self.prices, self.limits = prices.matrix, prices, limits
        self.m, self.steps = m * self.matrix.unit, steps
        self.met: list[CodedRule] = []
        self.labels, self.cut = labels, False
        self._patience, self._clearing = min(len(labels), 2), 0

    def run(self, rows: int) -> Iterator[CodedRule]:
        return sequential_covering(rows, self._next)

    def _next(self, rows: int) -> tuple[CodedRule, int] | None:
        """One more rule and its rows, until a few rules have not paid."""
        matrix, labels, least = self.matrix, self.labels, min(self.prices.each)
        counts = {label: (rows & matrix.classes[label]).bit_count() for label in labels}
        wanted = [label for label in labels if counts[label] > least]
        if not wanted or rows.bit_count() - max(counts.values()) <= least:
            return None
        self.cut = self.steps is not None and self.steps <= 0
        if self.cut or (rule := self._best(rows, wanted)) is None:
            return None
        body, label = rule
        covered = matrix.cover(body) & rows
        right = (covered & matrix.classes[label]).bit_count()
        if len(labels) > 1:
            rivals = (matrix.classes[k] for k in labels if k != label)
            lead = right - max((covered & rival).bit_count() for rival in rivals)
            # Rules for the commonest class only clear the way for others, if any come.
            self._clearing = self._clearing + 1 if counts[label] == max(counts.values()) else 0
        elif (lead := 2 * right - covered.bit_count()) <= 0:
            return None
        self._patience -= lead < self.prices.of(body) * _GROWING
        return (rule, covered) if self._patience >= 0 and self._clearing <= _CLEARING else None

    def _best(self, rows: int, labels: list[int]) -> CodedRule | None:
        """The rule with the best m-estimate, after paying for its conditions."""
        matrix, m = self.matrix, self.m
        worth = matrix.in_class[[*labels, -1]]
        priors = [m * (rows & matrix.classes[k]).bit_count() / rows.bit_count() for k in labels]
        bonus = np.array(priors, np.float32)[:, None] - self.prices.counted * _GROWING
        beam = [_Node((), rows, 0, self._needs(()))]
        best, bar = None, -np.inf
        seen = set()
        while beam and len(beam[0].body) < self.limits.conditions:
            grown, improved, looks = [], False, _LOOKED_AT
            for score, parent, k, number in self._ranked(beam, worth, bonus):
                body, kept = (
                    tuple(sorted((*parent.body, number))),
                    parent.rows & matrix.rows(number),
                )
                key = kept if self.limits.checker is None else body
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
                right = (kept & matrix.classes[labels[k]]).bit_count()
                impure = right < kept.bit_count()
                if (impure or node.needs) and (right + priors[k] - paid) / (right + m) > bar:
                    grown.append(node)
                if len(grown) == _WIDTH or not (looks := looks - 1):
                    break
            beam = grown if improved else [node for node in grown if node.needs]
        return best

    def _needs(self, body: CodedBody) -> Sequence[int] | None:
        needs = self.limits.checker.needs(body) if self.limits.checker else None
        return None if needs is None else sorted(needs)

    def _ranked(
        self, beam: list[_Node], worth: Array, bonus: Array
    ) -> Iterator[tuple[float, _Node, int, int]]:
        """The best ways to add a test: score, node, position of the class, and test."""
        self.limits.effort.check()
        matrix = self.matrix
        if self.steps is not None:
            self.steps -= len(beam) * matrix.width * matrix.counted + _WORDS_PER_CALL
        counts = matrix.tally([node.rows for node in beam], worth)
        right = counts[:, :-1]
        paid = np.array([node.paid for node in beam], np.float32)[:, None, None]
        losses = (paid - bonus - right) / (counts[:, -1:] + self.m)
        losses[right <= 0] = np.inf
        if self.limits.coverage > 1:
            observed = matrix.tally([node.rows for node in beam], matrix.stands_for[None])
            losses = np.where(observed.round() < self.limits.coverage, np.inf, losses)
        for k, node in enumerate(beam):
            if node.needs is not None:
                losses[k, :, ~np.isin(np.arange(matrix.counted), node.needs)] = np.inf
        losses = losses.ravel()
        most = min(len(losses), _CONSTRAINED_LOOKS if self.limits.checker else _LOOKED_AT)
        # Which of several ties a partition picks depends on the processor, so take them all.
        (top,) = (losses <= min(np.partition(losses, most - 1)[most - 1], 1e30)).nonzero()
        top = top[losses[top].argsort(kind="stable")[:most]]
        for loss, place in zip(losses[top].tolist(), top.tolist(), strict=True):
            rest, number = divmod(place, matrix.counted)
            parent, k = divmod(rest, len(bonus))
            yield -loss, beam[parent], k, number
