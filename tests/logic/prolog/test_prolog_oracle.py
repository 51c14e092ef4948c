"""The search on demand against every program of a few rules, in small random worlds."""

import os
from itertools import combinations, permutations, product
from random import Random

import pytest
from prolog_tasks import declared, examples, folder, needs_swipl

import pyconcept as pc

NODES = range(6)
VARIABLES, CONDITIONS, RULES = 3, 3, 3


def can_run(body, valued):
    """The variables with values, if each literal's first argument, its input, gets one."""
    for _ in body:
        valued = valued.union(*(terms for name, terms in body if name == "q" or terms[0] in valued))
    return valued


def is_allowed(body, arity):
    used = {v for _, terms in body for v in terms}
    linked = set(range(arity))
    for _ in body:
        linked = linked.union(*(terms for _, terms in body if linked & set(terms)))
    calls = [terms[0] for name, terms in body if name == "f"]
    before = can_run([literal for literal in body if literal[0] != "f"], {0})
    return (
        used == linked == set(range(len(used)))
        and can_run(body, {0}) >= used
        and len({0, *calls}) == len(calls) + 1
        and before >= set(calls)
    )


def all_rules(facts, arity):
    """Each rule's size and ground instances."""
    shapes = {"e": 2, "g": 2, "p": 1, "q": 1, "f": arity}
    literals = [(n, t) for n, k in shapes.items() for t in permutations(range(VARIABLES), k)]
    rules = {}
    for body in (b for n in range(CONDITIONS) for b in combinations(literals, n + 1)):
        if is_allowed(body, arity):
            instances = set()
            for values in product(NODES, repeat=VARIABLES):
                atoms = [(name, tuple(values[v] for v in terms)) for name, terms in body]
                if all(name == "f" or row in facts[name] for name, row in atoms):
                    instances.add((values[:arity], frozenset(r for n, r in atoms if n == "f")))
            rules.setdefault(frozenset(instances), len(body) + 1)
    return [(size, instances) for instances, size in rules.items() if instances]


def model(program):
    known = set()
    while more := {h for _, rule in program for h, calls in rule if calls <= known} - known:
        known |= more
    return known


def least_cost(rules, positives, negatives, noise, bound, price):
    def costs(program, start, size):
        derived = model(program)
        mistakes = len(positives - derived) + len(negatives & derived)
        if noise or not mistakes:
            yield size + mistakes
        if len(program) < RULES and (noise or not negatives & derived):
            for place, rule in enumerate(rules[start:], start + 1):
                if size + rule[0] + price <= bound:
                    yield from costs([*program, rule], place, size + rule[0] + price)

    return min(costs([], 0, 0))


@needs_swipl
@pytest.mark.parametrize("seed", range(6 * int(os.environ.get("PYCONCEPT_ORACLE_SCALE", 1))))
def test_the_proved_program_is_the_cheapest(seed, tmp_path):
    random, arity, noise = Random(seed), 1 + seed % 2, seed % 4 == 3
    pairs = list(product(NODES, repeat=2))
    facts = {name: set(random.sample(pairs, 7)) for name in "eg"}
    facts |= {name: {(node,) for node in random.sample(NODES, 2)} for name in "pq"}
    rules = all_rules(facts, arity)
    rows = set(product(NODES, repeat=arity))
    while True:  # until the planted program needs both its rules
        planted = random.sample(rules, 2)
        positives = model(planted)
        if positives != rows and positives > model(planted[:1]) | model(planted[1:]):
            break
        if random.random() < 0.001:
            pytest.skip("this world has no recursive program")
    positives = set(random.sample(sorted(positives), min(len(positives), 16)))
    negatives = sorted(rows - model(planted))
    negatives = set(random.sample(negatives, min(len(negatives), 16)))
    if noise:
        positives.add(negatives.pop())

    modes = {"f": "+n -n"[: 3 * arity], "e": "+n -n", "g": "+n -n", "p": "+n", "q": "-n"}
    bias = declared("f", modes) + "enable_recursion."
    bk = "".join(f"{n}({','.join(map(str, r))}).\n" for n in facts for r in sorted(facts[n]))
    given = examples(sorted(positives), sorted(negatives))
    task = pc.load(folder(tmp_path, bk + "p(X) :- X > 9.", bias, given))
    limits = {"max_variables": VARIABLES, "max_conditions": CONDITIONS, "max_rules": RULES}
    price = [0, 0, 1.5][seed % 3]
    program = pc.learn_rules(task, noise=noise, price=price, **limits)
    cost = program.size + program.mistakes + price * len(program)
    assert program.optimal
    assert cost == least_cost(rules, positives, negatives, noise, cost, price)
