"""The enumerator's top layer: every rule that a search wants, made by combining parts.

Once the head's variables have values, a body falls into parts that share no other variable. In

    IF HasCar(x, y) AND Long(y) AND HasCar(x, z) AND Closed(z) THEN East(x)

one part says that x has a long car, and the other that it has a closed one. Each part is a
condition on the example alone, and the rule covers the intersection of their sets of examples. So
`body_tree.py` has to evaluate only connected parts, by joins. This module combines them by ANDs of
bitsets, which is far cheaper, and keeps only the best of the parts that cover the same examples.

A search calls `Rules.search` at rising levels, with a `SizeBound` that says which rules it wants.
A rule's *level* is its size, plus its new variables, plus a delay for each expensive literal.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, MutableMapping
from copy import copy
from functools import cache
from math import inf
from typing import NamedTuple
from weakref import WeakKeyDictionary

from pyconcept.core.effort import Effort, TooWide
from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.enumerate.bodies import BodyNode, SizeBound
from pyconcept.logic.enumerate.body_tree import BodyTree
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.comparisons import LONGEST_DELAY
from pyconcept.logic.enumerate.local_search import BodyLocalSearch, Worth
from pyconcept.logic.enumerate.needs import NearMisses, near_misses
from pyconcept.logic.enumerate.templates import COMPUTATION_DELAY, TEST_DELAY, Alphabet
from pyconcept.logic.enumerate.views import heads_of
from pyconcept.logic.task import Task

FIRST_LEVEL = 4  # at which searches for a program begin; lower ones have too few rules to matter

# Under a user's constraints. Raising the first asks clingo about more unfinished bodies. Raising
# the second gives a first program a better chance, and delays the search that can prove it.
_FRUITLESS_QUESTIONS = 40  # for each length of body
_STEPS_AFTER_REFUSAL = 4_000_000  # for which a pruned search goes on once it can prove nothing

_STEPS_PER_COMBINATION = 40
_STEPS_PER_PART = 5

# The shortest part for each set of examples, of requirements met, and of types of variables.
_Parts = dict[tuple[int, int, tuple[str, ...]], BodyNode]


class JoinedRule(NamedTuple):
    """A rule that has not been written out as a `Clause`, which most rules never are."""

    covered: int  # the set of examples, in which the positives come first
    size: int
    parts: tuple[BodyNode, ...]


class Rules:
    """The rules of a task whose background is plain facts, in passes of rising level.

    Parameters
    ----------
    pruned
        Skip a rule when a smaller one covers as many positives and no more negatives. The user's
        constraints might forbid that smaller rule; see `ClauseChecker.passes`.
    consistent
        Give only rules that cover no negative.
    exact
        With `pruned`, skip a rule only for a smaller one that covers just the same examples.

    Attributes
    ----------
    max_size
        The most literals in a rule, with its head.
    top_level
        The level at which a pass leaves nothing out.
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
        self.alphabet = alphabet = Alphabet(task, effort, pruned=pruned)
        self._checker, self._consistent = checker, consistent
        self._to_exclude = alphabet.everything if exact else alphabet.negatives
        self._allows = checker.test(alphabet)
        heads = map(_numbered_by_place, heads_of(task, effort))
        self._positives_of = {head: alphabet.matching(head) & alphabet.positives for head in heads}
        self._trees: dict[Literal, BodyTree] = {}
        self._local_search: BodyLocalSearch | None = None
        self._parts: MutableMapping[SizeBound, dict[Literal, _Parts]] = WeakKeyDictionary()

        bias = task.bias
        self.max_size = bias.conditions + 1
        new_variables = bias.variables - min(len(set(h.variables)) for h in self._positives_of)
        self.top_level = self.max_size + new_variables
        if bias.has_tests:
            self.top_level += new_variables * TEST_DELAY
        if bias.numbers or bias.aggregates:
            self.top_level += self.max_size * (LONGEST_DELAY + COMPUTATION_DELAY)

        self._level = self._postponed = 0
        self._bound: SizeBound = int
        self._stop_at = inf  # the step at which a pruned search stops, after a refusal
        self._questions_left: dict[int, int] = defaultdict(lambda: _FRUITLESS_QUESTIONS)

    @property
    def has_more_levels(self) -> bool:
        """Whether a pass at a higher level might find more than the last one did."""
        return self._postponed > 0 and self._level < self.top_level

    @property
    def skipped(self) -> bool:
        """Whether some rule may have been missed, so that nothing can be proved."""
        return any(tree.skipped for tree in self._trees.values()) or self.refused

    @property
    def refused(self) -> bool:
        """Whether a pruned search met a forbidden rule, which may have hidden allowed ones."""
        return self._stop_at < inf

    def clause(self, found: JoinedRule) -> Clause:
        """Write a rule out."""
        return self._trees[found.parts[0].head].clause(found.parts)

    def allows(self, found: JoinedRule) -> bool:
        """Return whether the constraints allow a rule. A search must ask before it uses one."""
        if self._allows(found.parts, 0):
            return True
        if self.alphabet.pruned:
            self._stop_at = min(self._stop_at, self.alphabet.effort.spent + _STEPS_AFTER_REFUSAL)
        return False

    def search(self, level: int, bound: SizeBound) -> Iterator[JoinedRule | None]:
        """Yield the rules up to a level that are within the bound.

        None is yielded now and then, so that the caller can pause for another search. A rule that
        an earlier pass with this very bound has given may not come again.
        """
        effort = self.alphabet.effort
        self._level = level
        self._bound = bound
        self._postponed = 0
        for head, positives in self._positives_of.items():
            if bound(positives) < 2:
                continue
            tree = self._tree(head)
            for found in self._rules_of(tree):
                yield found
                if effort.spent > self._stop_at:
                    self._postponed = 0
                    return
            self._postponed += tree.postponed

    def search_locally(self, bound: SizeBound, worth: Worth) -> Iterator[JoinedRule | None]:
        """Yield allowed rules within the bound, of any level, as `local_search.py` finds them.

        None is yielded now and then, as in `search`. A forbidden rule is skipped without affecting
        any proof, because the passes do not rely on this search.
        """
        if (tree := self._trees.get(self.alphabet.head)) is None:
            return
        self._local_search = self._local_search or BodyLocalSearch(tree)
        allows = copy(self._checker).test(self.alphabet)  # the copy counts its own refusals
        for body in self._local_search.search(bound, worth):
            found = JoinedRule(body.covered, len(body.literals) + 1, (body,))
            is_finished = self._is_rule(tree, body.covered, body.meets) and not body.unbound
            is_wanted = is_finished and found.size <= bound(body.positives)
            yield found if is_wanted and allows(found.parts, 0) else None

    def of_size(self, size: int) -> Iterator[JoinedRule]:
        """Yield every rule of one size, whatever it covers. Raises `TooWide` if any is skipped."""
        for found in self.search(self.top_level, lambda _: size):
            if found and found.size == size:
                yield found
        if self.skipped:
            raise TooWide

    def _tree(self, head: Literal) -> BodyTree:
        """Return the tree of the bodies for one head. It is made on first use, and then kept.

        A new tree is told what it can prune by: the near misses that a consistent rule must exclude
        (see `needs.py`), and the literals and bodies that the user's constraints forbid.
        """
        if head not in self._trees:
            alphabet = self.alphabet
            checker = self._checker
            task = self.alphabet.task
            self._trees[head] = tree = BodyTree(
                alphabet,
                self._to_exclude,
                # Recursive parts that cover the same examples differ in the tuples that they need.
                in_parts=not alphabet.calls_target,
                consistent=self._consistent,
                head=head,
            )
            is_general = head == alphabet.head
            reads_target = task.head in task.bias.relations
            if self._consistent and is_general and not reads_target:
                tree.near_misses = near_misses(alphabet)
                if alphabet.pruned:
                    tree.requirements &= ~_unavoidable_variables(alphabet, tree.near_misses)
            if not checker.allows_all:
                if is_general:
                    tree.leave_out(checker.banned(alphabet), checker.head_only_types(alphabet))
                if not alphabet.pruned:
                    tree.viable = cache(self._is_viable)
            if alphabet.pruned:
                tree.leave_out_duplicates()
        return self._trees[head]

    def _is_viable(self, body: BodyNode) -> bool:
        """Return False only if the constraints allow no rule that contains the body.

        Asking clingo is expensive, so it stops for a length at which the answer is seldom no.
        """
        length = len(body.literals)
        if self._questions_left[length] <= 0:
            return True
        is_viable = self._allows([body], None)
        self._questions_left[length] += -1 if is_viable else 2
        return is_viable

    def _rules_of(self, tree: BodyTree) -> Iterator[JoinedRule | None]:
        """Yield the tree's bodies that are rules, and then the rules of several parts."""
        parts = self._parts.setdefault(self._bound, {}).setdefault(tree.root.head, {})
        for body in tree.walk(self._level, self._bound):
            is_rule = self._is_rule(tree, body.covered, body.meets)
            yield JoinedRule(body.covered, len(body.literals) + 1, (body,)) if is_rule else None
            if tree.in_parts:
                key = (body.covered, body.meets, tuple(sorted(body.types)))
                if key not in parts or len(body.literals) < len(parts[key].literals):
                    parts[key] = body
        ordered = sorted(_undominated(parts.values()), key=lambda part: part.support)
        yield from self._combined(tree, JoinedRule(tree.root.covered, 1, ()), 0, (), ordered)

    def _is_rule(self, tree: BodyTree, covered: int, meets: int) -> bool:
        return meets == tree.requirements and not (self._consistent and covered & self._to_exclude)

    def _combined(
        self,
        tree: BodyTree,
        start: JoinedRule,
        meets: int,
        types: tuple[str, ...],
        parts: list[BodyNode],
    ) -> Iterator[JoinedRule | None]:
        """Yield the rules that add some of `parts` to `start`, each set of parts in one order.

        `meets` and `types` are the requirements that `start` meets and the types of its variables.
        """
        useful = self._useful_parts(tree, start, meets, types, parts)
        branches = len(useful)
        if tree.consistent and (negatives := start.covered & tree.to_exclude):
            # Some part must exclude this negative, so it is enough to branch on those that do.
            negative = _hardest_to_exclude(negatives, useful)
            useful.sort(key=lambda part: part.covered & negative)
            branches = sum(not part.covered & negative for part in useful)
        # For each number of variables that a rule has left, the places of the parts that fit.
        free = tree.free_variables - len(types)
        fitting = [[k for k, p in enumerate(useful) if len(p.types) <= n] for n in range(free + 1)]
        for place, part in enumerate(useful[:branches]):
            covered = start.covered & part.covered
            size = start.size + len(part.literals)
            rule = JoinedRule(covered, size, (*start.parts, part))
            met = meets | part.meets
            if start.parts:  # a single part has been yielded by the walk
                yield rule if self._is_rule(tree, covered, met) else None
            can_improve = covered & tree.to_exclude or met != tree.requirements
            if can_improve and size < self._bound(covered & self.alphabet.positives):
                places = fitting[free - len(part.types)]
                if later := [useful[k] for k in places[bisect_left(places, place + 1) :]]:
                    yield from self._combined(tree, rule, met, types + part.types, later)

    def _useful_parts(
        self,
        tree: BodyTree,
        start: JoinedRule,
        meets: int,
        types: tuple[str, ...],
        parts: list[BodyNode],
    ) -> list[BodyNode]:
        """Return the parts that add something to a rule and keep it within level and bound."""
        bound, (covered, size, _) = self._bound, start
        to_exclude = covered & tree.to_exclude
        positives = covered & self.alphabet.positives
        longest = bound(positives) - size
        room = self._level - size - len(types)
        self.alphabet.algebra.spend(_STEPS_PER_COMBINATION + _STEPS_PER_PART * len(parts))
        useful = []
        for part in parts:
            if len(part.literals) > longest:
                continue
            adds_something = part.covered & to_exclude != to_exclude or part.meets & ~meets
            if adds_something and size + len(part.literals) <= bound(positives & part.covered):
                if len(part.literals) + len(part.types) > room:
                    tree.postponed += 1
                elif tree.fits(types + part.types):
                    useful.append(part)
        return useful


def _numbered_by_place(head: Literal) -> Literal:
    """Return a head in which each variable has the number of the first place that holds it."""
    return head.renamed({variable: head.arguments.index(variable) for variable in head.variables})


def _unavoidable_variables(alphabet: Alphabet, misses: Iterable[NearMisses]) -> int:
    """Return the set of head variables that every consistent rule binds, whether told to or not.

    That is so if each positive has a negative that differs from it only in that argument. Dropping
    the requirement lets the tree prune literals that do nothing but bind the variable. A variable
    that a test could read without binding it never qualifies.
    """
    if alphabet.task.bias.has_tests or alphabet.task.bias.aggregates:
        return 0
    having: dict[int, int] = defaultdict(int)
    for some in misses:
        having[some.place] |= some.positives
    places = (place for place, positives in having.items() if positives == alphabet.positives)
    return sum(1 << k for k in places if alphabet.head_types[k] not in alphabet.task.bias.numbers)


def _hardest_to_exclude(negatives: int, parts: list[BodyNode]) -> int:
    """Return one of the negatives, as a set, that few of the parts exclude. It is a greedy pick."""
    for part in reversed(parts):
        negatives = negatives & part.covered or negatives
    return negatives & -negatives


def _undominated(parts: Iterable[BodyNode]) -> Iterator[BodyNode]:
    """Yield the parts that no other part with the same examples can replace.

    One replaces another if it is no longer, meets all the same requirements, and has no more
    variables of any type.
    """
    kept: dict[int, list[BodyNode]] = {}
    for part in sorted(parts, key=lambda p: (len(p.literals), len(p.types), -p.meets)):
        rivals = kept.setdefault(part.covered, [])
        if not any(
            not part.meets & ~rival.meets
            and all(rival.types.count(kind) <= part.types.count(kind) for kind in rival.types)
            for rival in rivals
        ):
            rivals.append(part)
            yield part
