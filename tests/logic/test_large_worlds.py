"""Worlds that are counted, and examples without bitset factors, against brute force."""

import os
from fractions import Fraction
from itertools import combinations, pairwise
from random import Random

import pytest
from graph_oracle import Graph

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import members
from pyconcept.logic import Clause, Literal, Program, world
from pyconcept.logic.enumerate import templates
from pyconcept.logic.evaluate import coded_examples, elimination, world_counter
from pyconcept.logic.exact.explain import NothingFits
from pyconcept.logic.literal import ANY

SCALE = int(os.environ.get("PYCONCEPT_ORACLE_SCALE", "1"))
LIMITS = {"max_conditions": 2, "max_variables": 4}


def seeds(many):
    return pytest.mark.parametrize("seed", range(many * SCALE))


@pytest.fixture
def large(monkeypatch, tmp_path):
    """A small graph and its task, which take the paths of large ones. Every third is listed."""

    def made(seed, *statements, noise=2, listed=None):
        is_dense = listed or seed % 5 == 4
        listed = seed % 3 == 2 if listed is None else listed
        monkeypatch.setattr(world, "_is_small", lambda *_: listed)
        monkeypatch.setattr(templates, "DENSE_CELLS", 10**9 if is_dense else 0)
        monkeypatch.setattr(world_counter, "MAX_NAMED", 3)
        for module in (elimination, world_counter):
            monkeypatch.setattr(module, "PIECE", 4 if seed % 4 == 1 else 1000)
        graph = Graph(seed, "closed" if seed % 2 else "partial", noise)
        return graph, pc.load(graph.saved(tmp_path, *statements))

    return made


def plain(clause):
    """A clause as the oracle takes it."""
    body = [
        (t.relation, tuple(None if term == ANY else term for term in t.arguments), t.negated)
        for t in clause.body
    ]
    return body, clause.head.arguments


def random_clause(random, nodes):
    """A safe rule, with any kind of literal and of head."""

    def term(variables):
        return random.choice(nodes) if random.random() < 0.1 else random.choice(variables)

    body = [
        Literal(
            random.choice("pqt"), (random.randrange(4), term(range(4)))[:: random.choice([1, -1])]
        )
        for _ in range(random.randint(1, 3))
    ]
    bound = [variable for literal in body for variable in literal.variables]
    tests = [
        Literal("!=", (random.choice(bound), term(bound))),
        Literal("p", (random.choice(bound), term(bound)), negated=True),
        Literal("q", (random.choice(bound), ANY), negated=True),
    ]
    head = Literal("t", (random.choice(bound), term(bound)))
    return Clause.of(head, body + random.sample(tests, random.choice([0, 0, 1, 2])))


@seeds(2)
def test_an_unlisted_world_is_the_sequence_of_its_negatives(large, seed):
    graph, task = large(seed, listed=False)
    negatives = task.negatives
    assert [negatives[k] for k in range(len(negatives))] == list(negatives)
    assert sorted(negatives) == sorted(graph.negatives)
    pairs = [(a, b) for a in graph.nodes for b in [*graph.nodes, "stranger"]]
    assert {pair for pair in pairs if pair in negatives} == graph.negatives


@seeds(8)
def test_any_clause_is_covered_and_counted_exactly(large, seed):
    (graph, task), random = large(seed, listed=False), Random(seed)
    facts, rows = elimination.CodedFacts(task.facts, Effort()), [*task.positives, *task.negatives]
    examples = coded_examples.CodedExamples(facts, rows, task.head, observed=True)
    counter = world_counter.WorldCounter(facts, task.unlisted)
    for clause in (random_clause(random, graph.nodes) for _ in range(8)):
        derived = graph.derived(*plain(clause))
        covered = examples.covered(clause, (1 << len(rows)) - 1)
        assert {rows[k] for k in members(covered)} == derived.intersection(rows), clause
        assert counter.count([clause]) == len(derived & graph.negatives), clause
        assert sorted(counter.rows(clause)) == sorted(derived & graph.negatives), clause


@seeds(6)
def test_a_program_is_scored_exactly(large, seed):
    (graph, task), random = large(seed), Random(seed)
    rules = tuple(random_clause(random, graph.nodes) for _ in range(4))
    derived = [graph.derived(*plain(rule)) for rule in rules]
    card = Program(rules).score(task)
    assert [r[1:3] for r in card.records[:-1]] == list(map(graph.record, derived))
    right, wrong = graph.record(set().union(*derived))
    assert card.mistakes == len(graph.positives) - right + wrong
    assert card.total == len(graph.positives) + len(graph.negatives)


@seeds(4)
def test_the_best_rules_are_those_of_brute_force(large, seed):
    graph, task = large(seed)
    P, N = len(graph.positives), len(graph.negatives)
    measure = ["laplace", "wracc"][seed // 2 % 2]

    def standing(p, n, size):
        return -(Fraction(p + 1, p + n + 2) if measure == "laplace" else p * N - n * P), -p, size

    records = [(*graph.record(covered), size) for covered, size in graph.rules(4).items()]
    expected = sorted(standing(*record) for record in records if record[0])[:6]
    result = pc.best_rule(task, top=6, measure=measure, **LIMITS)
    assert result.optimal
    assert [standing(r.correct, r.wrong, r.size) for r in result.rules] == expected
    for rule in result.rules:
        assert (rule.correct, rule.wrong) == graph.record(graph.derived(*plain(rule)))


@seeds(3)
@pytest.mark.parametrize("noise", [False, True])
def test_the_program_costs_what_brute_force_finds(large, seed, noise):
    graph, task = large(seed, noise=2 if noise else seed % 4 // 3)
    least = graph.least_cost(graph.rules(3), noise)
    try:
        program = pc.learn_rules(task, noise=noise, max_conditions=2, max_variables=3)
    except NothingFits:
        assert (least, graph.world) == (None, "closed")
        return
    if least is None:  # a partial world then allows mistakes
        least = graph.least_cost(graph.rules(3), noise=True)
    assert program.optimal
    assert program.size + program.mistakes == least
    assert program.mistakes == program.score(task).mistakes


@seeds(3)
def test_counting_changes_no_answer_under_costs(large, seed):
    def costs(listed):
        task, options = large(seed, noise=2, listed=listed)[1], {"cost": "positive=4", **LIMITS}
        program = pc.learn_rules(task, noise=True, **options)
        assert program.cost == program.size + program.score(task, cost="negative=0.25").cost
        return program.optimal, program.cost, pc.best_rule(task, **options).score

    assert costs(listed=False) == costs(listed=True)


@seeds(3)
def test_counting_changes_no_answer(large, seed):
    def answers(listed):
        statements = [[], ["allow inequality"], ["allow negation"]][seed % 3]
        _, task = large(seed, *statements, listed=listed)
        limits = {"max_conditions": 2, "max_variables": 3}
        space = pc.version_space(task, errors="min", **limits)
        apart = pc.best_rule(task, top=3, distinct=True, min_coverage=2, **limits)
        foil = pc.learn_one_rule(task, 1, measure="foil", trace=True, **limits)
        return (
            (space.errors, set(space.members), list(map(space.mistakes, space.general))),
            (apart.optimal, apart.rules[0]._coverage()),
            [str(scored.bindings) for scored in foil.levels[1]],
            pc.learn_rules(task, method="covering", **limits)._lines(),
        )

    assert answers(listed=False) == answers(listed=True)


def test_folds_of_an_unlisted_world_test_each_tuple_once(large):
    graph, task = large(1, noise=0)
    cards = pc.learn_rules(task, noise=True, folds=3, **LIMITS).validation.cards
    assert sum(card.total for card in cards) == len(graph.positives) + len(graph.negatives)


def test_a_closed_world_of_millions_of_tuples_is_learned_and_scored(cli, tmp_path):
    people = 2000
    lines = [f"Parent(p{(child - 1) // 2}, p{child})." for child in range(1, people)]
    lines += [f"+ Grand(p{(child - 3) // 4}, p{child})" for child in range(3, people)]
    data, rules = tmp_path / "tree.concept", tmp_path / "tree.rules"
    data.write_text("\n".join(lines))
    assert cli("check", data, "--json").json["negatives"] == people**2 - (people - 3)
    learned = cli("learn", data, "--json").json
    assert (learned["size"], learned["optimal"]) == (3, True)
    rules.write_text("IF Parent(x, _) AND Parent(_, y) THEN Grand(x, y)")
    (record,) = cli("score", rules, data, "--json").json["rules"]
    assert record["correct"] + record["wrong"] == people // 2 * (people - 1)


def test_recursion_is_proved_in_a_closed_world_that_is_never_listed():
    lines = []
    for family in range(300):
        line = [f"p{family}_{generation}" for generation in range(5)]
        lines += [f"Parent({one}, {other})." for one, other in pairwise(line)]
        lines += [f"+ Ancestor({one}, {other})" for one, other in combinations(line, 2)]
    task = pc.parse("\n".join(lines))
    program = pc.learn_rules(task, recursion=True, max_variables=3)
    assert (program.size, program.optimal) == (5, True)
    assert (program.score(task).mistakes, program.score(task).total) == (0, 1500**2)
