"""A ground program as a Boolean function of its choices, so that its answers can be counted."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import clingo

if TYPE_CHECKING:
    from oxidd.bdd import BDDFunction


class NotACircuit(Exception):
    """The choices do not determine every other atom, so only clingo can count the answers."""


class _Body(NamedTuple):
    literals: Sequence[int]
    weights: Sequence[int] | None = None  # None: every literal has to hold
    bound: int = 0


class Circuit(clingo.Observer):
    """Records what the grounder produces. The `.lp` files stay the only definition."""

    def __init__(self) -> None:
        self._bodies: dict[int, list[_Body]] = {}
        self._constraints: list[_Body] = []
        self._guessed: set[int] = set()

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        self._add(choice, head, _Body(body))

    def weight_rule(
        self, choice: bool, head: Sequence[int], lower_bound: int, body: Sequence[tuple[int, int]]
    ) -> None:
        literals = [literal if weight >= 0 else -literal for literal, weight in body]
        bound = lower_bound - sum(weight for _, weight in body if weight < 0)
        self._add(choice, head, _Body(literals, [abs(weight) for _, weight in body], bound))

    def _add(self, choice: bool, head: Sequence[int], body: _Body) -> None:
        if choice or len(head) > 1:
            self._guessed.update(head)
        elif head:
            self._bodies.setdefault(head[0], []).append(body)
        else:
            self._constraints.append(body)

    def compile(
        self, inputs: Mapping[int, BDDFunction], valid: BDDFunction, check: Callable[[], None]
    ) -> BDDFunction:
        """Where `valid` holds and no constraint is violated. `inputs` define the chosen atoms."""
        if not self._guessed <= inputs.keys():
            raise NotACircuit
        true = valid.manager.true()
        false = ~true
        atoms = dict(inputs)

        def holds(body: _Body) -> BDDFunction:
            parts = [atoms[k] if k > 0 else ~atoms[-k] for k in body.literals]
            if body.weights is None:
                return _fold(parts, true, type(true).__and__, check)
            return _at_least(list(zip(parts, body.weights, strict=True)), body.bound, true, check)

        for atom in self._in_order(inputs):
            ways = [holds(body) for body in self._bodies.get(atom, ())]
            atoms[atom] = _fold(ways, false, type(true).__or__, check)
        kept = [~holds(body) for body in self._constraints]
        return _fold([valid, *kept], true, type(true).__and__, check)

    def _in_order(self, inputs: Mapping[int, object]) -> list[int]:
        """Every other atom, after those that it depends on."""
        from graphlib import CycleError, TopologicalSorter

        def needs(bodies: Sequence[_Body]) -> Iterator[int]:
            return (abs(literal) for body in bodies for literal in body.literals)

        graph = {atom: list(needs(bodies)) for atom, bodies in self._bodies.items()}
        graph[0] = list(needs(self._constraints))
        try:
            return [a for a in TopologicalSorter(graph).static_order() if a and a not in inputs]
        except CycleError:
            raise NotACircuit from None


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
    parts = sorted(dict.fromkeys(parts), key=_depth)
    while len(parts) > 1:
        merged = []
        for k in range(1, len(parts), 2):
            check()
            merged.append(combine(parts[k - 1], parts[k]))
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
