"""Let clingo pick the cheapest set of rules. Tables and relations both end here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from pyconcept.effort import Effort
from pyconcept.errors import InputError
from pyconcept.model.bits import members
from pyconcept.solving.facts import INT_MAX, facts
from pyconcept.solving.solver import Answer, Solver


class Selection(NamedTuple):
    picked: list[int] | None  # None when no set was found
    proved: bool


def select(
    costs: Sequence[int],
    effort: Effort,
    *,
    must: Iterable[int] = (),
    gains: Mapping[int, int] | None = None,
    max_rules: int | None = None,
    conflicts: int | None = None,
    improved: Callable[[list[int]], object] | None = None,
) -> Selection:
    """Minimise the picked rules' costs less the gains of the groups of rows that they cover.

    A group is a signature from `group_rows`: bit k says that rule k covers it. Groups in `must`
    have to be covered. A negative gain is the price of covering a group.
    """
    text = selection_facts(costs, must, gains or {}, max_rules)
    solver = Solver(["select"], text, effort, options=["--opt-strategy=usc,stratify"])
    report = (lambda answer: improved(_picked(answer))) if improved else None
    answer, proved = solver.optimum(conflicts=conflicts, improved=report)
    return Selection(None if answer is None else _picked(answer), proved)


def selection_facts(
    costs: Sequence[int], must: Iterable[int], gains: Mapping[int, int], max_rules: int | None
) -> str:
    """The facts for `select.lp`."""
    if max(map(abs, [0, *costs, *gains.values()])) > INT_MAX:
        raise InputError("a weight passes clingo's 32 bits", "Use smaller weights.")
    needed = list(must)
    priced = [(signature, gain) for signature, gain in gains.items() if signature and gain]
    groups = [*needed, *(signature for signature, _ in priced)]
    prices = [(group, gain) for group, (_, gain) in enumerate(priced, len(needed))]
    return (
        facts("rule", enumerate(costs))
        + facts("covers", ((k, g) for g, rules in enumerate(groups) for k in members(rules)))
        + facts("must", range(len(needed)))
        + facts("missing", ((group, gain) for group, gain in prices if gain > 0))
        + facts("covering", ((group, -gain) for group, gain in prices if gain < 0))
        + facts("max_rules", [] if max_rules is None else [min(max_rules, len(costs))])
    )


def _picked(answer: Answer) -> list[int]:
    return sorted(atom[1] for atom in answer)
