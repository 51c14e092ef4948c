"""Best-first local search, which finds long rules sooner than the walk of `body_tree.py` does.

Each level of that walk can cost ten times as much as the last, so a rule of eight literals may be
out of its reach. But such a rule is often close to a short body that is nearly right. Suppose that

    Cell(x, v, z) AND Next(v, y)

covers most of the positives and a few negatives. It has a high score, so its neighbours are tried
early: the bodies with one literal more, and those with one literal less. Each neighbour gets a
score too, and joins the queue. Adding literals excludes the negatives, and dropping literals then
makes the rule shorter or more general.

This proves nothing, and the walk does not rely on it. It grows a tree of its own, and takes only
its starting points from the walk.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from heapq import heapify, heappop, heappush
from itertools import count

from pyconcept.logic.enumerate.bodies import BodyNode, SizeBound
from pyconcept.logic.enumerate.body_tree import BodyTree
from pyconcept.logic.enumerate.templates import NEW, Template

# How much the caller would gain from a rule that covers a set of positives, in any unit.
Worth = Callable[[int], int]

# A body's score is its worth, times a power of its precision, over its length.
_PRECISION_POWER = 0.7  # raising it favours bodies that cover few negatives
_VARIABLE_LENGTH = 0.5  # literals that a variable counts as; raising it favours fewer variables
# A factor for each shorter or earlier body with the same examples and types of variables. Raising
# it towards 1 tries more bodies that are alike.
_REPEAT_DISCOUNT = 0.8

_STEPS_PER_SCORE = 30


class BodyLocalSearch:
    """The local search around the bodies that a tree's walks have evaluated."""

    def __init__(self, walked: BodyTree) -> None:
        self._walked = walked
        self._tree = walked.restarted()
        self._bodies_to_spare = walked.alphabet.bodies_left / 2  # this memory is left to the walk

    def search(self, bound: SizeBound, worth: Worth) -> Iterator[BodyNode]:
        """Yield the neighbours of the bodies with the highest scores, until the caller stops."""
        alphabet = self._tree.alphabet
        worth = cache(worth)
        alike, serial = Counter[tuple[int, tuple[str, ...]]](), count()

        def entry(body: BodyNode) -> tuple[float, int, BodyNode]:
            """Return a body's entry in the queue, in which the least comes first."""
            precision = body.support / max(1, body.covered.bit_count())
            length = len(body.literals) + 2 + _VARIABLE_LENGTH * len(body.types)
            score: float = worth(body.positives) * precision**_PRECISION_POWER / length
            score *= _REPEAT_DISCOUNT ** alike[body.covered, body.types]
            alike[body.covered, body.types] += 1
            return -score, next(serial), body

        known = _descendants(self._walked.root, self._tree.root)
        alphabet.effort.spend(_STEPS_PER_SCORE * len(known))
        queue = list(map(entry, known))
        queued = set(known)
        expanded = set[BodyNode]()
        heapify(queue)
        while queue and alphabet.bodies_left > self._bodies_to_spare:
            body = self._body_of(heappop(queue)[-1].literals)
            if body is None or body in expanded:
                continue
            expanded.add(body)
            for neighbour in (*self._tree.extensions(body, bound), *self._reductions(body)):
                alphabet.effort.spend(_STEPS_PER_SCORE)
                if neighbour not in queued:
                    queued.add(neighbour)
                    heappush(queue, entry(neighbour))
                yield neighbour

    def _reductions(self, body: BodyNode) -> Iterator[BodyNode]:
        """Yield the bodies that have one literal less."""
        for left_out in body.literals:
            if shorter := self._body_of([t for t in body.literals if t is not left_out]):
                yield shorter

    def _body_of(self, literals: Sequence[Template]) -> BodyNode | None:
        """Return the node for some literals, in any order and with any numbers for the variables.

        A literal that turns out to be useless is left out. The result is None if the literals are
        not linked to the head, or if the tree has no use for them.
        """
        alphabet = self._tree.alphabet
        body = self._tree.root
        left = list(literals)
        numbers = {variable: variable for variable in range(alphabet.arity)}  # from old to new
        while left:
            for literal in left:
                arguments = tuple(numbers.get(variable, NEW) for variable in literal.arguments)
                template = alphabet.template(literal.view, arguments)
                if template.is_addable and not template.is_deferred:
                    break
            else:
                return None
            left.remove(literal)
            if child := self._tree.child(body, template):
                body = child
                for variable in literal.arguments:
                    numbers.setdefault(variable, len(numbers))
            elif template.new_types:
                return None
        return body if body.literals else None


def _descendants(*roots: BodyNode) -> list[BodyNode]:
    """Return the evaluated bodies below some roots that cover a positive, the shortest first."""
    found = list(roots)
    for body in found:  # the list grows as it is read
        found += [child for child in body.children.values() if child and child.support]
    return found[len(roots) :]
