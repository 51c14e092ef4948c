"""A search that can't end still finds a program, or blames nobody."""

from itertools import product
from random import Random

import pytest

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.prepare import flattened
from pyconcept.logic.exact.column_generation import ColumnGeneration
from pyconcept.logic.exact.explain import nothing_fits
from pyconcept.logic.exact.problem import Incumbent, ProgramProblem
from pyconcept.logic.program import program_for
from pyconcept.search.job import Job


def positions(many):
    """Three pieces on a board: the kings touch, or the rook is in line with the second king."""
    random, line = Random(0), range(8)
    text = [f"Index({a})." for a in line]
    text += [f"Below({a}, {b})." for a, b in product(line, line) if a < b]
    text += [f"Near({a}, {b})." for a, b in product(line, line) if abs(a - b) < 2]
    for _ in range(many):
        a, b, c, d, e, f = row = tuple(random.choices(line, k=6))
        illegal = max(abs(a - e), abs(b - f)) < 2 or c == e or d == f
        text.append(f"{'+' if illegal else '-'} Illegal{row}")
    return pc.parse("\n".join(text))


def test_many_rules_of_little_use_do_not_delay_a_first_program():
    task, best, effort = flattened(positions(900), Effort()), Incumbent(), Effort()
    problem = ProgramProblem.of(Job(task), task, best, effort, ClauseChecker(task, None))
    for _ in ColumnGeneration(problem).search():
        if best.rules:
            break
    assert program_for(task, best.rules).score(task).accuracy == 1
    assert effort.spent < 12_000_000  # a pass that keeps every rule takes 16,000,000


@pytest.mark.parametrize("stopped", ["", "There is no proof."])
def test_only_a_whole_search_blames_the_data(stopped):
    task = pc.parse("P(a). P(b).\n+ T(a)\n- T(b)\nallow constants")
    error = nothing_fits(Job(task), task, [], stopped)
    assert ("a label wrong" in error.mend) == (not stopped)


def test_a_program_of_no_rules_says_what_to_try():
    few, many = (
        pc.learn_rules(pc.parse("".join(f"P(a{k}).\n+ T(a{k})\n" for k in range(n))), noise=True)
        for n in (1, 5)
    )
    assert not few.rules and "`pyconcept rule`" in few._saved()
    assert many.rules and [note[:28] for note in many.notes] == ["There is no negative example"]
