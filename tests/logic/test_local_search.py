"""The local search for long rules: all that it gives is right, and it gives them sooner."""

import os
from itertools import compress, islice

import pytest
import relational_oracle as oracle

import pyconcept
from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import flags
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.enumeration import FIRST_LEVEL, Rules
from pyconcept.logic.enumerate.prepare import flattened
from pyconcept.solver.strategy import SHIPPED

SCALE = int(os.environ.get("PYCONCEPT_ORACLE_SCALE", "1"))


def found_locally(path, extend=None, level=FIRST_LEVEL, tries=400):
    """The definition of a task's rules, and the rules found after one pass, with their coverage."""
    task = flattened(pyconcept.load(path), Effort())
    definition = ClauseDefinition(task, extend, SHIPPED, Effort())
    rules = Rules(task, definition.checker, Effort(), pruned=True, consistent=True)

    def bound(positives):
        return rules.max_size if positives else 0

    list(rules.search(level, bound))
    found = filter(None, islice(rules.search_locally(bound, int.bit_count), tries))
    covered = {rules.clause(rule): flags(rule.covered) for rule in found}
    assert not rules.skipped and list(definition.checker.passes()) == [True]
    return definition, {c: set(compress(definition.examples, f)) for c, f in covered.items()}


@pytest.mark.parametrize("seed", range(15 * SCALE))
def test_each_rule_is_allowed_and_covers_what_the_oracle_says(seed, tmp_path):
    world = oracle.world(seed, conditions=4) if seed % 5 else oracle.numeric_world(seed)
    path, *extend = world.saved(tmp_path)
    definition, found = found_locally(path, extend[-1] if extend else None, FIRST_LEVEL + seed % 3)
    definition.check(found)
    for clause, covered in found.items():
        body = oracle.body_of(str(clause))
        derived = oracle.derived(body, world.arity, world.facts)
        assert covered == derived & {*world.positives, *world.negatives} <= set(world.positives)


def test_it_reaches_a_rule_far_above_the_level_of_the_passes(tmp_path):
    """Each negative is a path of three steps that has a wrong colour at one of them."""
    lines = ["max variables 4", "max conditions 7", "world open"]
    for path, wrong in enumerate([None, None, 0, 1, 2, 3]):
        lines.append(f"{'+' if wrong is None else '-'} Good(n{path}_0)")
        lines += [f"Step(n{path}_{k}, n{path}_{k + 1})." for k in range(3)]
        lines += [f"{'Blue' if k == wrong else 'Red'}(n{path}_{k})." for k in range(4)]
    (tmp_path / "paths.concept").write_text("\n".join(lines))
    _, found = found_locally(tmp_path / "paths.concept", tries=200)
    assert [(clause.size, len(covered)) for clause, covered in found.items()][:1] == [(8, 2)]
