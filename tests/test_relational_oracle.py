"""The relational learners against brute force, on small random worlds."""

import os
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest
import relational_oracle as oracle

import pyconcept as pc
from pyconcept.learners.programs import explain, portfolio

SCALE = int(os.environ.get("PYCONCEPT_ORACLE_SCALE", "1"))


@pytest.fixture(autouse=True)
def no_advice(monkeypatch):
    monkeypatch.setattr(explain, "_TRIAL_STEPS", 0)


def learned_cost(task, **options):
    try:
        program = pc.learn_rules(task, **options)
    except explain.NothingFits as error:
        assert "was found" not in error.cause
        return None
    assert program.optimal
    return program.size + program.mistakes


@pytest.mark.parametrize("seed", range(45 * SCALE))
def test_smallest_program(seed):
    task, extend, allowed = oracle.world(seed)
    assert learned_cost(task, extend=extend) == oracle.least_cost(task, allowed, noise=False)


@pytest.mark.parametrize("seed", range(8 * SCALE))
def test_smallest_program_from_samples(seed, monkeypatch):
    monkeypatch.setattr(portfolio, "_MANY_EXAMPLES", 0)
    monkeypatch.setattr(portfolio, "_SAMPLE", 1)
    task, _, _ = oracle.world(seed, arity=2, features=False)
    assert learned_cost(task) == oracle.least_cost(task, bool, noise=False)


@pytest.mark.parametrize("seed", range(14 * SCALE))
def test_cheapest_program(seed):
    task, extend, allowed = oracle.world(seed, arity=2, variables=3, closed=True)
    examples = [*task.positives, *task.negatives][:9]
    task = replace(task, positives=examples[:7], negatives=examples[7:])
    expected = oracle.least_cost(task, allowed, noise=True)
    assert learned_cost(task, extend=extend, noise=True) == expected


@pytest.mark.parametrize("seed", range(14 * SCALE))
def test_best_rules(seed):
    task, extend, allowed = oracle.world(seed)
    top, least = Random(seed).choice([1, 1, 3]), Random(seed).choice([1, 1, 1, 3])
    ranks = {}
    for body in oracle.bodies(task, allowed):
        rows = oracle.derived(body, task.target[1], task.facts)
        right, wrong = rows & set(task.positives), rows & set(task.negatives)
        p, n = len(right), len(wrong)
        if p and p + n >= least:
            ranks.setdefault(right | wrong, (-Fraction(p + 1, p + n + 2), -p, len(body) + 1))
    options = {"top": top, "min_coverage": least, "extend": extend}
    if not ranks:
        with pytest.raises(pc.NoAnswerError):
            pc.best_rule(task, **options)
        return
    result = pc.best_rule(task, **options)
    assert result.optimal
    found = [(-score, -rule.correct, rule.size) for rule, score, _ in result.ranked]
    assert found == [(float(s), p, size) for s, p, size in sorted(ranks.values())[:top]]


@pytest.mark.parametrize("seed", range(14 * SCALE))
def test_clause_space(seed):
    task, extend, allowed = oracle.world(seed)
    task = replace(task, positives=task.positives[:1], negatives=task.negatives[:2])
    arity = task.target[1]
    members = [
        body
        for body in oracle.bodies(task, allowed)
        if not oracle.mistakes(task, oracle.derived(body, arity, task.facts))
    ]
    space = pc.version_space(task, extend=extend)
    assert space.count() == len(members)
    found = {oracle.form(oracle.body_of(rule), arity) for rule in space}
    assert found == {oracle.form(body, arity) for body in members}
    for boundary, beyond in (
        (space.general, lambda one, other: oracle.subsumes(one, other, arity)),
        (space.specific, lambda one, other: oracle.subsumes(other, one, arity)),
    ):
        edge = list(map(oracle.body_of, boundary))
        assert all(any(beyond(end, body) for end in edge) for body in members)
        assert not any(beyond(one, other) for one in edge for other in edge if one is not other)


def planted(seed, closed):
    """A world whose examples come from a random recursive program."""
    task, _, _ = oracle.world(seed, arity=2, variables=3, conditions=2, features=False, closed=True)
    task = replace(task, bias=replace(task.bias, relations=(("p", 2), ("r", 1))))
    rules = oracle.bodies(task, relations=(*task.bias.relations, task.target))
    random, tuples = Random(seed), sorted([*task.positives, *task.negatives])
    base = [body for body in rules if len(body) == 1 and body[0][0] == "p"]
    steps = [body for body in rules if len(body) == 2 and any(t[0] == "f" for t in body)]
    model = oracle.fixpoint([random.choice(base), random.choice(steps)], task.target, task.facts)
    kept = [row for row in tuples if closed or random.random() < 0.6 or row == min(model)]
    positives, negatives = ([r for r in kept if (r in model) == sign] for sign in (True, False))
    return replace(task, positives=positives, negatives=negatives), rules


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_recursive_program(seed):
    task, rules = planted(seed, closed=seed % 2)
    noise = seed % 3 == 0
    if seed % 8 == 2:
        task = replace(task, negatives=[])
    costs = [
        size + wrong
        for size in range(6)
        for program in oracle.programs(rules, size)
        for wrong in [oracle.mistakes(task, oracle.fixpoint(program, task.target, task.facts))]
        if noise or not wrong
    ]
    assert learned_cost(task, recursion=True, noise=noise) == min(costs)


@pytest.mark.parametrize("seed", range(2 * SCALE))
def test_program_with_invention(seed):
    task, _, _ = oracle.world(seed, arity=2, variables=3, conditions=2, features=False, closed=True)
    given = (("p", 2), ("q", 2))
    either = {("i", 2): {*task.facts["p", 2], *task.facts["q", 2]}}
    model = oracle.derived([("i", (0, 2), False), ("i", (2, 1), False)], 2, either)
    tuples = [*task.positives, *task.negatives]
    positives, negatives = ([r for r in tuples if (r in model) == sign] for sign in (True, False))
    types = {**task.types, ("i", 1): ("a",), ("i", 2): ("a", "a")}
    task = replace(task, positives=positives, negatives=negatives, types=types)
    task = replace(task, bias=replace(task.bias, relations=given))
    sizes = [7]
    for key in (("i", 1), ("i", 2)):
        definitions = oracle.bodies(task, head=key)
        mains = oracle.bodies(task, relations=(*given, key))
        for size in range(5):
            for rows in {
                oracle.fixpoint(d, key, task.facts) for d in oracle.programs(definitions, size)
            }:
                facts = task.facts | {key: rows}
                sound = [b for b in mains if oracle.derived(b, 2, facts) <= model]
                sizes += [
                    size + more
                    for more in range(2, 7 - size)
                    for main in oracle.programs(sound, more)
                    if oracle.fixpoint(main, task.target, facts) == model
                ]
    assert not positives or learned_cost(task, invent=True) == min(sizes)
