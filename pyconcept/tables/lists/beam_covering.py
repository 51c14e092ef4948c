"""The first step of the default method: sequential covering, with a beam search for each rule.

A rule is scored by its m-estimate, less a part of the penalty for its conditions (`penalties.py`):

    (rows right + m * the class's share of the rows - penalty) / (rows covered + m)

The resulting list is only a start for `local_search.py`. Every allowed rule that a beam meets is
kept too, as a candidate for that search.

A *candidate* is a condition, by its position in the `Offer` (`offer.py`), and a *body* is a tuple
of candidates. A set of rows is an integer with one bit for each row of the `BitMatrix`. The matrix
counts the rows of every candidate at once, so one `tally` scores a whole level of the beam.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import OutOfTime
from pyconcept.errors import LimitError
from pyconcept.search.covering import sequential_covering
from pyconcept.tables.lists.coded_list import CodedBody, CodedRule, ListLimits
from pyconcept.tables.lists.penalties import Penalties

_WIDTH = 4  # rules in the beam; raising it finds better rules, more slowly
_TRIED = 4 * _WIDTH  # candidates that are tried to fill the beam; raising it enlarges the pool
_RANKED_IF_CONSTRAINED = 400  # candidates ranked for a level, since constraints may refuse many
_PENALTY_SHARE = 0.5  # of its penalty that a condition pays here; raising it shortens rules
# Consecutive rules for the commonest class. ELSE could predict that class, so such rules are useful
# only to remove rows that are in the way of later rules. Raising it lets covering go on longer.
_MAX_COMMONEST = 16
_WORDS_PER_STEP = 100  # of the matrix that are counted in one step of the `Effort`
_STEPS_PER_LEVEL = 500  # besides the counting
_FINITE = 1e30  # any higher loss marks a candidate that is ruled out


class _Node(NamedTuple):
    """A rule in the beam."""

    body: CodedBody
    rows: int
    penalty: float
    # None if the rule is allowed. Otherwise it must gain one of these candidates next.
    needs: Sequence[int] | None


class _Refinement(NamedTuple):
    """A rule of the beam with one more candidate."""

    score: float
    parent: _Node
    class_index: int  # among the classes that are being searched for
    candidate: int


class BeamCovering:
    """One run of covering, whose rules may predict any of `labels`, in about `steps` steps.

    `met` collects the allowed rules that the beams meet.
    """

    def __init__(
        self, penalties: Penalties, limits: ListLimits, labels: Sequence[int], m: float, steps: int
    ) -> None:
        self.matrix = penalties.matrix
        self.penalties = penalties
        self.limits = limits
        self.labels, self.m = labels, m * self.matrix.unit
        self.met: list[CodedRule] = []
        self.is_out_of_steps = False
        self._effort = limits.effort.allowing(steps)
        self._weak_rules_left = min(len(labels), 2)  # that may fail to pay their penalty
        self._commonest_run = 0  # consecutive rules that predicted the commonest class

    def run(self, rows: int) -> Iterator[CodedRule]:
        """Yield rules in order for a set of rows."""
        try:
            yield from sequential_covering(rows, self._next)
        except OutOfTime:
            raise
        except LimitError:
            self.is_out_of_steps = True

    def _next(self, rows: int) -> tuple[CodedRule, int] | None:
        """Return one more rule with the rows that it decides, or None to stop."""
        matrix = self.matrix
        labels = self.labels
        least_penalty = min(self.penalties.each)
        counts = {label: (rows & matrix.classes[label]).bit_count() for label in labels}
        commonest = max(counts.values())
        worthwhile = [label for label in labels if counts[label] > least_penalty]
        # No rule can pay for a condition if its class, or what ELSE would get wrong, is this small.
        if not worthwhile or rows.bit_count() - commonest <= least_penalty:
            return None
        if (rule := self._best_rule(rows, worthwhile)) is None:
            return None
        body, label = rule
        covered = matrix.cover(body) & rows
        lead = self._lead(covered, label)
        # Covering stops after too many rules for the commonest class, or too many weak ones.
        if len(labels) > 1:
            self._commonest_run = self._commonest_run + 1 if counts[label] == commonest else 0
        elif lead <= 0:
            return None
        if lead < self.penalties.of(body) * _PENALTY_SHARE:
            self._weak_rules_left -= 1
        if self._weak_rules_left < 0 or self._commonest_run > _MAX_COMMONEST:
            return None
        return rule, covered

    def _lead(self, covered: int, label: int) -> int:
        """Return by how many of the covered rows a class outnumbers its strongest rival.

        If only one class is being searched for, all the other classes together are its rival.
        """
        classes = self.matrix.classes
        rivals = [classes[k] for k in self.labels if k != label] or [~classes[label]]
        strongest = max((covered & rival).bit_count() for rival in rivals)
        return (covered & classes[label]).bit_count() - strongest

    def _best_rule(self, rows: int, labels: list[int]) -> CodedRule | None:
        """Return the best rule that a beam search finds. It ends at a level that gains nothing."""
        matrix, m = self.matrix, self.m
        worth = matrix.in_class[[*labels, -1]]
        # The m-estimate adds m imagined rows, of which these many are of each class.
        priors = [m * (rows & matrix.classes[k]).bit_count() / rows.bit_count() for k in labels]
        bonus = np.array(priors, np.float32)[:, None] - self.penalties.counted * _PENALTY_SHARE
        beam = [_Node((), rows, 0, self._needs(()))]
        best, best_score = None, -np.inf
        seen: set[int | CodedBody] = set()
        while beam and len(beam[0].body) < self.limits.conditions:
            next_beam = []
            has_improved = False
            tried = 0
            for score, parent, k, candidate in self._refinements(beam, worth, bonus):
                body = tuple(sorted((*parent.body, candidate)))
                kept = parent.rows & matrix.rows(candidate)
                # Rules that cover the same rows are one, unless constraints can tell them apart.
                key = kept if self.limits.checker is None else body
                if key in seen or (kept == parent.rows and parent.needs is None):
                    continue
                seen.add(key)
                penalty = parent.penalty + self.penalties.each[candidate] * _PENALTY_SHARE
                node = _Node(body, kept, penalty, self._needs(body))
                if node.needs is None:
                    self.met.append((body, labels[k]))
                    if score > best_score:
                        best = self.met[-1]
                        best_score = score
                        has_improved = True
                elif not node.needs:  # no longer rule is allowed either
                    continue
                right = (kept & matrix.classes[labels[k]]).bit_count()
                is_unfinished = right < kept.bit_count() or node.needs
                score_if_pure = (right + priors[k] - penalty) / (right + m)
                if is_unfinished and score_if_pure > best_score:
                    next_beam.append(node)
                tried += 1
                if len(next_beam) == _WIDTH or tried == _TRIED:
                    break
            beam = next_beam if has_improved else [node for node in next_beam if node.needs]
        return best

    def _needs(self, body: CodedBody) -> Sequence[int] | None:
        """Return None if the constraints allow a body, or else the candidates that could fix it."""
        needs = self.limits.checker.needs(body) if self.limits.checker else None
        return None if needs is None else sorted(needs)

    def _refinements(self, beam: list[_Node], worth: Array, bonus: Array) -> Iterator[_Refinement]:
        """Yield the best few ways to add a candidate to a rule of the beam, best first.

        `worth` counts each class and then all rows. `bonus` is the prior less the penalty, by class
        and candidate. The losses are minus the scores, by rule, class and candidate.
        """
        matrix = self.matrix
        sets = [node.rows for node in beam]
        words = len(beam) * matrix.width * matrix.counted
        self._effort.spend(words // _WORDS_PER_STEP + _STEPS_PER_LEVEL)
        counts = matrix.tally(sets, worth)
        right, covered = counts[:, :-1], counts[:, -1:]
        penalty = np.array([node.penalty for node in beam], np.float32)[:, None, None]
        losses = (penalty - bonus - right) / (covered + self.m)
        losses[right <= 0] = np.inf
        if self.limits.coverage > 1:
            in_table = matrix.tally(sets, matrix.table_rows[None])
            losses = np.where(in_table.round() < self.limits.coverage, np.inf, losses)
        for k, node in enumerate(beam):
            if node.needs is not None:
                losses[k, :, ~np.isin(np.arange(matrix.counted), node.needs)] = np.inf
        losses = losses.ravel()
        most = min(len(losses), _RANKED_IF_CONSTRAINED if self.limits.checker else _TRIED)
        # Which of several ties a partition picks depends on the processor, so take them all.
        highest_kept = min(np.partition(losses, most - 1)[most - 1], _FINITE)
        top = np.flatnonzero(losses <= highest_kept)
        top = top[losses[top].argsort(kind="stable")[:most]]
        for loss, place in zip(losses[top].tolist(), top.tolist(), strict=True):
            rest, candidate = divmod(place, matrix.counted)
            parent, class_index = divmod(rest, len(bonus))
            yield _Refinement(-loss, beam[parent], class_index, candidate)
