"""A ground program as a Boolean function of its choices, so that its answers can be counted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import and_, or_
from typing import TYPE_CHECKING, NamedTuple

import clingo

if TYPE_CHECKING:
    from oxidd.bdd import BDDFunction


class NotACircuit(Exception):
    """The choices do not determine every other atom, so only clingo can count the answers."""


class _Sum(NamedTuple):
    """The weights of the literals that hold add up to the bound."""

    literals: Sequence[int]
    weights: Sequence[int]
    bound: int


_VIOLATED = 0  # stands for the head of a constraint


class Circuit(clingo.Observer):
    """Records what the grounder produces. The `.lp` files stay the only definition."""

    def __init__(self) -> None:
        self._bodies: defaultdict[int, list[Sequence[int] | _Sum]] = defaultdict(list)
        self._guessed: set[int] = set()

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int] | _Sum) -> None:
        if choice or len(head) > 1:
            self._guessed.update(head)
        else:
            self._bodies[head[0] if head else _VIOLATED].append(body)

    def weight_rule(
        self, choice: bool, head: Sequence[int], lower_bound: int, body: Sequence[tuple[int, int]]
    ) -> None:
        literals = [literal if weight >= 0 else -literal for literal, weight in body]
        bound = lower_bound - sum(weight for _, weight in body if weight < 0)
        self.rule(choice, head, _Sum(literals, [abs(weight) for _, weight in body], bound))

    def compile(
        self, inputs: Mapping[int, BDDFunction], valid: BDDFunction, check: Callable[[], None]
    ) -> BDDFunction:
        """Where `valid` holds and no constraint is violated. `inputs` define the chosen atoms."""
        if not self._guessed <= inputs.keys():
            raise NotACircuit
        true = valid.manager.true()
        false = ~true
        atoms = {atom: function for atom, function in inputs.items() if atom != _VIOLATED}

        def holds(body: Sequence[int] | _Sum) -> BDDFunction:
            parts = [atoms[k] if k > 0 else ~atoms[-k] for k in _literals(body)]
            if isinstance(body, _Sum):
                return _at_least(
                    list(zip(parts, body.weights, strict=True)), body.bound, true, check
                )
            return parts[0] if len(parts) == 1 else _fold(parts, true, and_, check)

        for atom in self._in_order(set(atoms)):
            ways = list(map(holds, self._bodies[atom]))
            atoms[atom] = _fold(ways, false, or_, check) if atom != _VIOLATED else false
        return _fold([valid, *(~way for way in ways)], true, and_, check)

    def _in_order(self, done: set[int]) -> Iterator[int]:
        """Every other atom, after those that it depends on, and `_VIOLATED` last."""
        # All are visited, since a loop through negation rules answers out with no constraint.
        stack, begun = [_VIOLATED, *(atom for atom in self._bodies if atom != _VIOLATED)], set()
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
                    raise NotACircuit
                stack += needed


def _literals(body: Sequence[int] | _Sum) -> Sequence[int]:
    return body.literals if isinstance(body, _Sum) else body


def _depth(function: BDDFunction) -> int:
    level = function.node_level()
    return 1 << 32 if level is None else level


def _fold(
    parts: list[BDDFunction],
    unit: BDDFunction,
    combine: Callable[[BDDFunction, BDDFunction], BDDFunction],
    check: Callable[[], None],
) -> BDDFunction:
    """Combine in pairs, neighbours in the variable order first, so that results stay small."""
    if len(parts) < 2:
        return parts[0] if parts else unit
    parts = sorted(parts, key=_depth)
    while len(parts) > 1:
        check()
        merged = list(map(combine, parts[::2], parts[1::2]))
        parts = merged + parts[2 * len(merged) :]
    return parts[0]


def _at_least(
    terms: list[tuple[BDDFunction, int]], bound: int, true: BDDFunction, check: Callable[[], None]
) -> BDDFunction:
    """Where the weights of the terms that hold add up to the bound."""
    terms.sort(key=lambda term: _depth(term[0]))
    rest = sum(weight for _, weight in terms)
    wanted = [{bound} if 0 < bound <= rest else set()]
    for _, weight in terms:
        check()
        rest -= weight
        wanted.append({k for need in wanted[-1] for k in (need, need - weight) if 0 < k <= rest})
    false = ~true
    later: dict[int, BDDFunction] = {}
    for (term, weight), needs in zip(reversed(terms), reversed(wanted[:-1]), strict=True):
        now = {}
        for need in sorted(needs):
            check()
            taken = true if need <= weight else later.get(need - weight, false)
            now[need] = term.ite(taken, later.get(need, false))
        later = now
    return true if bound <= 0 else later.get(bound, false)
