"""Set multicover: choosing few rows, so that `needed` of them are in each of some sets.

For example, the sets {1, 2, 3} and {2, 3, 4} are covered by {2} if one row of each is needed, and
by {2, 3} if two are.

`explanations.py` chooses subsets of the examples in this way. Each set holds the examples that one
unwanted hypothesis gets wrong, and `needed` is the number of mistakes that rule a hypothesis out.
All the sets are row sets.

`teaching.lp` defines a smallest cover, and clingo finds one if a single mistake is enough. If many
are needed, the proof rests on fractional lower bounds, which clingo does not have. So that case
goes to HiGHS, a solver of integer linear programs.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, chain, islice
from operator import or_

from pyconcept.core.effort import Effort, out_of_steps
from pyconcept.core.row_sets import bitset, first, members, partition
from pyconcept.solver.facts import facts
from pyconcept.solver.question import Question
from pyconcept.solver.shortcuts import TEACHING_SEARCH
from pyconcept.solver.strategy import SHIPPED, Strategy
from pyconcept.solver.worker import in_worker

# What the parts of one search cost, in steps. A "pair" is a set together with one of its rows.
_STEPS_PER_PAIR = 100  # to hand it to a solver
_STEPS_PER_CONFLICT = 200  # and one more for each pair
_STEPS_PER_NODE = 20  # of the branch and bound, for each pair


def irredundant_cover(sets: Sequence[int], needed: int) -> int:
    """Return a cover that is chosen greedily, and from which no row can be dropped."""
    chosen = 0
    sets = sorted(sets, key=int.bit_count)
    for position, own in enumerate(sets):
        while (lacking := needed - (own & chosen).bit_count()) > 0:
            # It takes rows that serve as many of the later sets as a greedy choice can.
            shared = own & ~chosen
            for other in sets[position + 1 :]:
                if shared & other and (other & chosen).bit_count() < needed:
                    shared &= other
            chosen |= _first_rows(shared, lacking)
    # Rows are then dropped for as long as each set that holds them has more than it needs. Rows
    # that are in the same sets are dropped together; bit k of their signature stands for set k.
    surplus = [(own & chosen).bit_count() - needed for own in sets]
    for signature, rows in partition(chosen, sets).items():
        served = list(members(signature))
        dropped = min(rows.bit_count(), *(surplus[k] for k in served))
        for k in served:
            surplus[k] -= dropped
        chosen ^= _first_rows(rows, dropped)
    return chosen


def smallest_cover(
    sets: Sequence[int], needed: int, effort: Effort, strategy: Strategy = SHIPPED
) -> int:
    """Return a cover that is proved to be a smallest one, or raise `LimitError`."""
    if not strategy.allows(TEACHING_SEARCH):
        pairs = [(k, row) for k, rows in enumerate(sets) for row in members(rows)]
        return _by_clingo(pairs, needed, effort, strategy)
    sets = _without_supersets(sets)
    # Rows that are in the same sets can stand for each other. Each group of such rows has a
    # signature, whose bit k says that they are in set k.
    groups = partition(reduce(or_, sets), sets)
    if needed == 1:
        return _by_clingo(_useful_pairs(groups, len(sets)), needed, effort, strategy)
    return _by_integer_program(groups, len(sets), needed, effort)


def _useful_pairs(groups: dict[int, int], set_count: int) -> list[tuple[int, int]]:
    """Return the pairs of a set and a row that are enough if one row of each set is needed."""
    # A row is never needed if another row is in all of its sets, and in more.
    every_set = (1 << set_count) - 1
    missed_sets = _without_supersets([every_set ^ signature for signature in groups])
    signatures = [every_set ^ missed for missed in missed_sets]
    return [(k, first(groups[signature])) for signature in signatures for k in members(signature)]


def _by_clingo(
    pairs: list[tuple[int, int]], needed: int, effort: Effort, strategy: Strategy
) -> int:
    """Return a smallest cover by `teaching.lp`, given each pair of a set and one of its rows."""
    effort.spend(_STEPS_PER_PAIR * len(pairs))
    text = facts("wrong", pairs) + facts("needed", [needed])
    question = Question(["teaching"], text, ["--opt-strategy=usc"], strategy=strategy)
    answer, proved = question.optimum(effort, _affordable(effort, len(pairs) + _STEPS_PER_CONFLICT))
    if not proved:
        raise out_of_steps()
    if answer is None:
        raise question.rejection("every teaching set")
    return bitset(atom[1] for atom in answer if atom[0] == "taught")


def _by_integer_program(groups: dict[int, int], set_count: int, needed: int, effort: Effort) -> int:
    """Return a smallest cover. Each group has one variable: how many of its rows are taken."""
    import highspy

    sets_of = [list(members(signature)) for signature in groups]
    pairs = sum(map(len, sets_of))
    effort.spend(_STEPS_PER_PAIR * pairs)
    program = highspy.HighsLp()
    program.num_col_, program.num_row_ = len(groups), set_count
    program.integrality_ = [highspy.HighsVarType.kInteger] * len(groups)
    program.col_cost_, program.col_lower_ = [1] * len(groups), [0] * len(groups)
    program.col_upper_ = [min(needed, rows.bit_count()) for rows in groups.values()]
    program.row_lower_, program.row_upper_ = [needed] * set_count, [highspy.kHighsInf] * set_count
    matrix = program.a_matrix_  # sparse, by column
    matrix.start_ = list(accumulate(map(len, sets_of), initial=0))
    matrix.index_, matrix.value_ = list(chain.from_iterable(sets_of)), [1] * pairs

    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    options: dict[str, float | str] = {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0}
    options["presolve"] = "off"  # it takes longer than the search, since the rows are grouped
    if (nodes := _affordable(effort, _STEPS_PER_NODE * pairs)) is not None:
        options["mip_max_nodes"] = nodes
    for name, value in options.items():
        solver.setOptionValue(name, value)
    solver.passModel(program)
    solver.HandleUserInterrupt = True
    in_worker(solver.run, solver.cancelSolve, effort)
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        raise out_of_steps()
    effort.spend(_STEPS_PER_NODE * pairs * solver.getInfo().mip_node_count)
    taken = map(round, solver.getSolution().col_value)
    return reduce(or_, map(_first_rows, groups.values(), taken))


def _affordable(effort: Effort, steps_each: int) -> int | None:
    """Return how often the steps that are left pay for something, or None under a time limit."""
    return None if effort.limit is None else 1 + (effort.limit - effort.spent) // steps_each


def _first_rows(rows: int, most: int) -> int:
    """Return the first few rows of a set."""
    return rows if rows.bit_count() <= most else bitset(islice(members(rows), most))


def _without_supersets(sets: Sequence[int]) -> list[int]:
    """Return those of some sets that contain no other one, the smallest first."""
    kept: list[int] = []
    for own in sorted(set(sets), key=lambda rows: (rows.bit_count(), rows)):
        if all(other & ~own for other in kept):
            kept.append(own)
    return kept
