"""Which conditions are in all, some or none of the members."""

from __future__ import annotations

from collections.abc import Iterator

from pyconcept.core.effort import Effort
from pyconcept.spaces.base import Usage
from pyconcept.spaces.conjunctions.axis import Ordered
from pyconcept.spaces.conjunctions.hypothesis_space import other_conditions
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.spaces.listing import Listing
from pyconcept.tables.candidates.choice import Choice
from pyconcept.tables.condition import Condition


def usage(problem: SpaceProblem, effort: Effort) -> Usage[Condition]:
    def consequences(mode: str) -> set[int]:
        solver = problem.solver(effort, options=[f"--enum-mode={mode}"])
        *_, last = solver.answers(conflicts=problem.conflicts(effort))
        return {atom[1] for atom in last if atom[0] == "chosen"}

    possible, choices = consequences("brave"), problem.menu.choices
    certain = {k for k in consequences("cautious") if choices[k].span[0] == choices[k].span[1]}
    scales = {axis.index: axis.scale for axis in problem.axes if isinstance(axis, Ordered)}

    def unfolded(choice: Choice) -> Iterator[Condition]:
        if not choice.condition.is_bound:
            return iter([choice.condition])
        positions = range(choice.span[0], choice.span[1] + 1)[:: -1 if choice.slot % 2 else 1]
        return (scales[choice.column].bound(choice.condition.op, p) for p in positions)

    def listing(numbers: set[int]) -> Listing[Condition]:
        return Listing(lambda _: (c for k in sorted(numbers) for c in unfolded(choices[k])))

    never = Listing(lambda _: other_conditions(problem.data, (choices[k] for k in possible)))
    return Usage(listing(certain), listing(possible - certain), never)
