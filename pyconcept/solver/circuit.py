"""Compiling a ground program into a binary decision diagram, so that its answers can be counted.

In the programs of a version space, the guessed atoms determine every other atom, and no atom
depends on itself. Such a program is a Boolean circuit: an atom is the OR of its rules' bodies, and
a body is the AND of its literals or a weighted sum of them. Its answer sets correspond to the
guesses under which no constraint's body holds. `Circuit` records the rules as clingo grounds them,
and then evaluates the circuit over the functions of a diagram.

For example, let `a` and `b` be guessed, with the rule `c :- a, not b.` and the constraint `:- c.`
Then c is "a and not b", and the result is "not a, or b". Three of the four guesses satisfy that, so
there are three answer sets.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import and_, or_
from typing import TYPE_CHECKING, NamedTuple

import clingo

if TYPE_CHECKING:
    from oxidd.bdd import BDDFunction

_VIOLATED = 0  # stands for the head of a constraint; clingo numbers its atoms from 1
_BATCH = 16  # operations of a sum between two checks; raising it delays a stop
_BELOW_ALL_VARIABLES = 1 << 32  # the level of a constant


class NotACircuit(Exception):
    """The guesses do not determine every other atom, so only clingo can count the answers."""


class _Sum(NamedTuple):
    """A body that holds when the weights of its true literals add up to at least `bound`."""

    literals: Sequence[int]
    weights: Sequence[int]
    bound: int


class Circuit(clingo.Observer):
    """The rules of a ground program. A literal is an atom's number, negated for `not`."""

    def __init__(self) -> None:
        self._bodies: defaultdict[int, list[Sequence[int] | _Sum]] = defaultdict(list)
        self._guessed: set[int] = set()

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int] | _Sum) -> None:
        """Record a rule. clingo calls this as it grounds."""
        if choice or len(head) > 1:
            self._guessed.update(head)
        else:
            self._bodies[head[0] if head else _VIOLATED].append(body)

    def weight_rule(
        self, choice: bool, head: Sequence[int], lower_bound: int, body: Sequence[tuple[int, int]]
    ) -> None:
        """Record a rule whose body is a sum. A negative weight goes to the opposite literal."""
        literals = [literal if weight >= 0 else -literal for literal, weight in body]
        bound = lower_bound - sum(weight for _, weight in body if weight < 0)
        self.rule(choice, head, _Sum(literals, [abs(weight) for _, weight in body], bound))

    def compile(
        self, inputs: Mapping[int, BDDFunction], valid: BDDFunction, check: Callable[[int], None]
    ) -> BDDFunction:
        """Return the function that is true where `valid` is and no constraint is violated.

        `inputs` gives the function of each guessed atom. Before each batch of operations, `check`
        is called with their number, and may raise to end the work.
        """
        if not self._guessed <= inputs.keys():
            raise NotACircuit
        true = valid.manager.true()
        false = ~true
        atoms = {atom: function for atom, function in inputs.items() if atom != _VIOLATED}

        def holds(body: Sequence[int] | _Sum) -> BDDFunction:
            parts = [atoms[k] if k > 0 else ~atoms[-k] for k in _literals(body)]
            if isinstance(body, _Sum):
                weighted = list(zip(parts, body.weights, strict=True))
                return _at_least(weighted, body.bound, true, check)
            return parts[0] if len(parts) == 1 else _combined(parts, true, and_, check)

        for atom in self._in_dependency_order(set(atoms)):
            if atom != _VIOLATED:
                atoms[atom] = _combined(list(map(holds, self._bodies[atom])), false, or_, check)
        kept = [~holds(body) for body in self._bodies[_VIOLATED]]
        return _combined([valid, *kept], true, and_, check)

    def _in_dependency_order(self, done: set[int]) -> Iterator[int]:
        """Yield each atom that is not `done`, after all those that its rules mention."""
        # Every atom is visited, since a loop through negation rules out answers by itself.
        stack = [_VIOLATED, *(atom for atom in self._bodies if atom != _VIOLATED)]
        begun: set[int] = set()
        while stack:
            if (atom := stack[-1]) in done:
                stack.pop()
            elif atom in begun:
                done.add(atom)
                yield atom
            else:
                begun.add(atom)
                needed = {abs(k) for body in self._bodies[atom] for k in _literals(body)} - done
                if not needed.isdisjoint(begun):
                    raise NotACircuit  # the atom depends on itself
                stack += needed


def _literals(body: Sequence[int] | _Sum) -> Sequence[int]:
    return body.literals if isinstance(body, _Sum) else body


def _top_level(function: BDDFunction) -> int:
    """Return the place, in the diagram's order, of the first variable that a function tests."""
    level = function.node_level()
    return _BELOW_ALL_VARIABLES if level is None else level


def _combined(
    parts: list[BDDFunction],
    neutral: BDDFunction,
    combine: Callable[[BDDFunction, BDDFunction], BDDFunction],
    check: Callable[[int], None],
) -> BDDFunction:
    """Return the AND or the OR of some functions, or `neutral` if there are none.

    They are combined in pairs, neighbours in the variable order first, which keeps the intermediate
    diagrams small.
    """
    if len(parts) < 2:
        return parts[0] if parts else neutral
    parts = sorted(parts, key=_top_level)
    while len(parts) > 1:
        check(1)
        pairs = list(map(combine, parts[::2], parts[1::2]))
        parts = pairs + parts[2 * len(pairs) :]  # an odd one is left for the next round
    return parts[0]


def _at_least(
    terms: list[tuple[BDDFunction, int]],
    bound: int,
    true: BDDFunction,
    check: Callable[[int], None],
) -> BDDFunction:
    """Return the function that is true where the weights of the true terms reach a bound.

    This is dynamic programming over the terms, whose state is the weight that is still needed.
    """
    if bound <= 0:
        return true
    terms.sort(key=lambda term: _top_level(term[0]))
    # Forwards: the amounts that may still be needed at each term, and that the rest can supply.
    rest = sum(weight for _, weight in terms)
    needs_at = [{bound} if bound <= rest else set()]
    for _, weight in terms:
        check(1)
        rest -= weight
        after = needs_at[-1].union([need - weight for need in needs_at[-1]])
        needs_at.append({need for need in after if 0 < need <= rest})
    # Backwards: for each such amount, the function that says that the terms from here reach it.
    false = ~true
    later: dict[int, BDDFunction] = {}
    for (term, weight), needs in zip(reversed(terms), reversed(needs_at[:-1]), strict=True):
        here: dict[int, BDDFunction] = {}
        choose = term.ite
        known = later.get
        ordered = sorted(needs)
        for start in range(0, len(ordered), _BATCH):
            check(len(batch := ordered[start : start + _BATCH]))
            for need in batch:
                if_true = true if need <= weight else known(need - weight, false)
                here[need] = choose(if_true, known(need, false))
        later = here
    return later.get(bound, false)
