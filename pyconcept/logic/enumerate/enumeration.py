"""Every rule worth having, made by putting parts together.

Once the head's variables have values, a body falls into parts that share no other variable. Each
part is a condition on the example, and a rule covers the AND of their sets.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, MutableMapping
from functools import cache
from math import inf
from typing import NamedTuple
from weakref import WeakKeyDictionary

from pyconcept.core.effort import Effort
from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.enumerate.bodies import Bodies, BodyNode, SizeBound
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.comparisons import MOST_DEPTH
from pyconcept.logic.enumerate.templates import DELAY, Alphabet
from pyconcept.logic.enumerate.views import heads_of
from pyconcept.logic.task import Task

_Parts = dict[tuple[int, int, tuple[str, ...]], BodyNode]

_PER_PAIR = 5
_PER_RULE = 40
_PATIENCE = 40
_AFTER_REFUSAL = 4_000_000  # steps for which a pruned search goes on, once it can prove nothing


class JoinedRule(NamedTuple):
    """A rule, before it is written out."""

    covered: int
    size: int
    parts: tuple[BodyNode, ...]


class Rules:
    """The safe rules of a task, in passes of growing level.

    A `pruned` search skips a rule when a smaller one covers as many positives and no more negatives
    or, if it is `exact`, the same examples. Constraints might forbid that other rule, so there is
    a search that isn't pruned too.
    """

    def __init__(
        self,
        task: Task,
        checker: ClauseChecker,
        effort: Effort,
        *,
        pruned: bool,
        consistent: bool,
        exact: bool = False,
    ) -> None:
        self.language = language = Alphabet(task, effort, pruned=pruned)
        self._checker, self._consistent = checker, consistent
        self._care = language.everything if exact else language.negatives
        self._allows = checker.test(language)
        heads = map(_by_place, heads_of(task, effort))
        self._heads = {head: language.matching(head) & language.positives for head in heads}
        self._trees: dict[Literal, Bodies] = {}
        self._cuts = 0
        self._given_up = inf
        self._credit: dict[int, int] = defaultdict(lambda: _PATIENCE)
        self.most = task.bias.conditions + 1
        delay = DELAY if task.bias.has_tests else 0
        fewest = min(len(set(head.variables)) for head in self._heads)
        self.top_level = self.most + (task.bias.variables - fewest) * (1 + delay)
        if task.bias.compared:
            self.top_level += self.most * MOST_DEPTH
        self._level = 0
        self._limit: SizeBound = int
        self._parts: MutableMapping[SizeBound, dict[Literal, _Parts]] = WeakKeyDictionary()

    def _tree(self, head: Literal) -> Bodies:
        if head not in self._trees:
            language, checker, task = self.language, self._checker, self.language.task
            # Recursive bodies that cover the same examples differ in what they need to be derived.
            parts = not language.calls_target
            kind = tree_kind(language)
            tree = kind(language, self._care, parts=parts, consistent=self._consistent, head=head)
            is_fixed = task.head not in task.bias.relations and head == language.head
            if language.pruned and self._consistent and is_fixed:
                tree.all_marks &= ~_unavoidable(task)
            if not checker.is_open and head == language.head:
                tree.leave_out(checker.banned(language))
            if not (language.pruned or checker.is_open):
                tree.viable = cache(self._is_viable)
            self._trees[head] = tree
        return self._trees[head]

    @property
    def cut(self) -> bool:
        """Whether a higher level might have added to the last pass."""
        return self._cuts > 0 and self._level < self.top_level

    @property
    def skipped(self) -> bool:
        """Whether some rule may have been missed, so that nothing is proved."""
        return any(tree.skipped for tree in self._trees.values()) or self.refused

    @property
    def refused(self) -> bool:
        """Whether a pruned search met a forbidden rule, which may have hidden allowed ones."""
        return self._given_up < inf

    def clause(self, found: JoinedRule) -> Clause:
        return self._trees[found.parts[0].head].clause(found.parts)

    def allows(self, found: JoinedRule) -> bool:
        """Whether the constraints allow the rule."""
        if self._allows(found.parts, 0):
            return True
        if self.language.pruned:
            self._given_up = min(self._given_up, self.language.effort.spent + _AFTER_REFUSAL)
        return False

    def _is_viable(self, body: BodyNode) -> bool:
        """To ask is dear, so it stops at a length where the answer is seldom no."""
        length = len(body.literals)
        if self._credit[length] <= 0:
            return True
        viable = self._allows([body], None)
        self._credit[length] += -1 if viable else 2
        return viable

    def search(self, level: int, limit: SizeBound) -> Iterator[JoinedRule | None]:
        """The rules within the limit that have at most `level` literals and new variables.

        None is a pause, in which another search may take a turn. Rules that an earlier pass with
        this very limit gave may not come again.
        """
        effort = self.language.effort
        self._level, self._limit, self._cuts = level, limit, 0
        for head, positives in self._heads.items():
            if limit(positives) < 2:
                continue
            for found in self._search(tree := self._tree(head)):
                yield found
                if effort.spent > self._given_up:
                    self._cuts = 0
                    return
            self._cuts += tree.cuts

    def _search(self, bodies: Bodies) -> Iterator[JoinedRule | None]:
        parts = self._parts.setdefault(self._limit, {}).setdefault(bodies.root.head, {})
        for body in bodies.walk(self._level, self._limit):
            finished = self._is_rule(bodies, body.covered, body.marks)
            yield JoinedRule(body.covered, len(body.literals) + 1, (body,)) if finished else None
            if bodies.parts:
                key = (body.covered, body.marks, tuple(sorted(body.types)))
                if key not in parts or len(body.literals) < len(parts[key].literals):
                    parts[key] = body
        ordered = sorted(_undominated(parts), key=lambda part: part.support)
        yield from self._joined(bodies, JoinedRule(bodies.root.covered, 1, ()), 0, (), ordered)

    def _is_rule(self, bodies: Bodies, covered: int, marks: int) -> bool:
        return marks == bodies.all_marks and not (self._consistent and covered & self._care)

    def _joined(
        self,
        bodies: Bodies,
        start: JoinedRule,
        marks: int,
        types: tuple[str, ...],
        parts: list[BodyNode],
    ) -> Iterator[JoinedRule | None]:
        limit, language = self._limit, self.language
        covered, size, _ = start
        open_, positives = covered & bodies.care, covered & language.positives
        most, room = limit(positives) - size, self._level - size - len(types)
        language.algebra.spend(_PER_RULE + _PER_PAIR * len(parts))
        useful = []
        for part in parts:
            if len(part.literals) > most:
                continue
            adds = part.covered & open_ != open_ or part.marks & ~marks
            if adds and size + len(part.literals) <= limit(positives & part.covered):
                if len(part.literals) + len(part.types) > room:
                    bodies.cuts += 1
                elif bodies.fits(types + part.types):
                    useful.append(part)
        branches = len(useful)
        if bodies.consistent and open_:  # some part has to exclude this negative
            negative = _hardest(open_, useful)
            useful.sort(key=lambda part: part.covered & negative)
            branches = sum(not part.covered & negative for part in useful)
        # By how many variables a rule has left: the places of the parts that it has room for.
        spare = bodies.spare - len(types)
        small = [[k for k, p in enumerate(useful) if len(p.types) <= n] for n in range(spare + 1)]
        for place, part in enumerate(useful[:branches], 1):
            rule = JoinedRule(
                covered & part.covered, size + len(part.literals), (*start.parts, part)
            )
            more = marks | part.marks
            if start.parts:
                yield rule if self._is_rule(bodies, rule.covered, more) else None
            unfinished = rule.covered & bodies.care or more != bodies.all_marks
            if unfinished and rule.size < limit(positives & part.covered):
                places = small[spare - len(part.types)]
                if later := [useful[k] for k in places[bisect_left(places, place) :]]:
                    yield from self._joined(bodies, rule, more, types + part.types, later)


def tree_kind(language: Alphabet) -> type[Bodies]:
    """The tree of bodies that suits the examples. The sparse one imports NumPy."""
    if not language.is_sparse:
        return Bodies
    from pyconcept.logic.enumerate.sparse_bodies import SparseBodies

    return SparseBodies


def _by_place(head: Literal) -> Literal:
    return head.renamed({variable: head.arguments.index(variable) for variable in head.variables})


def _unavoidable(task: Task) -> int:
    """The head variables that a body must have to cover a positive and no negative."""
    found = 0
    for v in range(0 if task.bias.has_tests else task.head[1]):
        if task.types[task.head][v] in task.bias.compared:  # a comparison could be all that has it
            continue
        others = {row[:v] + row[v + 1 :] for row in task.negatives}
        found |= all(row[:v] + row[v + 1 :] in others for row in task.positives) << v
    return found


def _hardest(negatives: int, parts: list[BodyNode]) -> int:
    """One of the negatives, as a set, that few of the parts exclude."""
    for part in reversed(parts):
        negatives = negatives & part.covered or negatives
    return negatives & -negatives


def _undominated(parts: _Parts) -> Iterator[BodyNode]:
    """Of parts that cover the same examples, those that no other matches with less."""
    kept: dict[int, list[BodyNode]] = {}
    for part in sorted(parts.values(), key=lambda p: (len(p.literals), len(p.types), -p.marks)):
        rivals = kept.setdefault(part.covered, [])
        if not any(
            not part.marks & ~rival.marks
            and all(rival.types.count(kind) <= part.types.count(kind) for kind in rival.types)
            for rival in rivals
        ):
            rivals.append(part)
            yield part
