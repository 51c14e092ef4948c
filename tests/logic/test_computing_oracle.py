"""Learned built-ins and aggregates in `learn`, `rule` and `space`, against brute force."""

import os
from fractions import Fraction
from random import Random

import computing_oracle as oracle
import pytest

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.logic import BUILTINS, Builtin, Clause, Literal
from pyconcept.logic.enumerate import templates
from pyconcept.logic.evaluate.least_model import firings

SCALE = int(os.environ.get("PYCONCEPT_ORACLE_SCALE", "1"))


def add_builtin(monkeypatch, name):
    arity, function, computes = oracle.BUILTINS[name]
    text = f"{name}({', '.join(f'{{{k}}}' for k in range(arity))})"
    builtin = Builtin(arity, function, text, text, text, computes=computes, learned=True)
    monkeypatch.setitem(BUILTINS, name, builtin)


def least_sizes(rules, derived):
    """The size of the shortest rule for each set of examples."""
    pairs = zip(derived, (rule.size for rule in rules), strict=True)
    return dict(sorted(pairs, key=lambda pair: -pair[1]))


def planted(world, rules, random):
    """The examples of some rule. If it can, it is one that needs the extension."""
    plain = oracle.rules(world._replace(builtin="<"))
    proper = {rule for rule in rules if 0 < len(rule.derived) < len(world.examples)}
    needed = [r for r in proper if all(p.derived != r.derived or p.size > r.size for p in plain)]
    return frozenset(random.choice(sorted(sorted(rule.derived) for rule in needed or proper)))


@pytest.mark.parametrize("seed", range(3 * SCALE))
@pytest.mark.parametrize("builtin", [None, *oracle.BUILTINS])
def test_learn_rule_and_space(builtin, seed, monkeypatch, tune):
    tune(trial_steps=0, beam_steps=0, patience=10**9)  # the beam search tries other aggregates
    if seed % 4 in (1, 2):  # evaluate as on very many examples
        monkeypatch.setattr(templates, "DENSE_CELLS", 0)
    if builtin:
        add_builtin(monkeypatch, builtin)
    world = oracle.world(seed, builtin)
    rules = oracle.rules(world)
    positives = planted(world, rules, Random(seed))
    task, price = pc.parse(oracle.text(world, positives)), seed % 3

    program = pc.learn_rules(task, price=price or None)
    assert program.optimal and program.cost == oracle.least_cost(rules, positives, price)
    assert pc.parse(str(program)).score(task).mistakes == 0

    def laplace(rule):
        return Fraction(len(rule.derived & positives) + 1, len(rule.derived) + 2)

    best = max((r for r in rules if r.derived & positives), key=lambda r: (laplace(r), -r.size))
    found = pc.best_rule(task)
    assert found.optimal and (found.score, found.rule.size) == (float(laplace(best)), best.size)

    members = list(pc.version_space(task, errors=1))
    facts = {**task.facts, ("example", len(world.head)): [*task.positives, *task.negatives]}
    asked = [Clause(m.head, (Literal("example", m.head.arguments), *m.body)) for m in members]
    derived = map(frozenset, firings(asked, facts, Effort()))
    near = [rule for rule in rules if len(rule.derived ^ positives) <= 1]
    spelled = (frozenset(tuple(map(str, row)) for row in rule.derived) for rule in near)
    # Only the oracle has a threshold above all the numbers, which derives nothing.
    nothing = {frozenset(): 0}
    assert least_sizes(members, derived) | nothing == least_sizes(near, spelled) | nothing
