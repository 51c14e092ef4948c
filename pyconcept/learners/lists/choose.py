"""Let clingo make the final selection: among a list's weaker rules and their nearest rivals."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pyconcept.learners.lists.grid import Grid
from pyconcept.learners.lists.polish import Polisher, Pool
from pyconcept.learners.lists.prices import Candidate, Plan, gain, reaches, rights, with_default
from pyconcept.solving.facts import facts
from pyconcept.solving.question import Question

_DOUBTED = 5  # rules of the list; the others stay
_RIVALS = 3
_SCALE = 16  # clingo counts in whole numbers


def chosen(plan: Plan, pool: Pool, polisher: Polisher) -> Plan:
    """Local search changes one rule at a time. Clingo weighs every combination at once."""
    grid, prices, limits = polisher.grid, polisher.prices, polisher.limits
    values = polisher.values(plan)
    doubted = set(sorted(range(len(values)), key=values.__getitem__)[:_DOUBTED])
    listed = [(place, 1, rule, place in doubted) for place, rule in enumerate(plan.rules)]
    rivals = [(place, 0, rule, True) for place, rule in _rivals(plan, pool)]
    candidates = [(rule, is_open) for _, _, rule, is_open in sorted(listed + rivals)]

    fixed = Plan(tuple(rule for rule, is_open in candidates if not is_open), plan.default)
    reach, passed = reaches(grid, fixed.rules), 0
    offered = {}
    for number, (rule, is_open) in enumerate(candidates):
        if is_open:
            offered[number] = grid.cover(rule[0]) & reach[passed]
        passed += not is_open
    rules = [candidates[number][0] for number in offered]
    text = facts("rule", enumerate(round(_SCALE * prices.of(body)) for body, _ in rules))
    text += facts("max_rules", [min(len(rules), limits.rules - len(fixed.rules))])
    text += _group_facts(grid, rules, list(offered.values()), rights(grid, fixed)[0])
    solver = Question(["select_list"], text).ground(limits.effort)
    answer, _ = solver.optimum()
    numbers = list(offered)
    dropped = set(numbers) - {numbers[k] for _, k in answer or ()}
    new = with_default(grid, (rule for k, (rule, _) in enumerate(candidates) if k not in dropped))
    return min(plan, new, key=prices.total)


def _rivals(plan: Plan, pool: Pool) -> list[tuple[int, Candidate]]:
    """The rules that come nearest to paying, each with its best place."""
    reach, right = reaches(pool.grid, plan.rules), rights(pool.grid, plan)
    gains = np.array(list(map(pool.gains, reach, right)))
    ranked = np.argsort(-gains.max(0), kind="stable").tolist()
    new = [k for k in ranked if pool.rules[k] not in plan.rules][:_RIVALS]
    return [(int(gains[:, k].argmax()), pool.rules[k]) for k in new]


def _group_facts(grid: Grid, rules: Sequence[Candidate], covers: Sequence[int], right: int) -> str:
    """`right` are the rows that the list gets right when none of these rules decides them."""
    parts: dict[tuple[int, ...], int] = {(): grid.everyone}
    groups: list[tuple[int, int, int]] = []
    earlier = []
    for number, (rule, cover) in enumerate(zip(rules, covers, strict=True)):
        for others, rows in list(parts.items()):
            if inside := rows & cover:
                parts[others], parts[*others, number] = rows ^ inside, inside
                if saved := gain(grid, rule, inside, right):
                    earlier += [(len(groups), other) for other in others]
                    groups.append((len(groups), number, _SCALE * saved))
    return facts("group", groups) + facts("earlier", earlier)
