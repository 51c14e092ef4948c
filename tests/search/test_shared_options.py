"""The options of the shared searches do the same on tables and on relations."""

import itertools
import math
import random
from dataclasses import replace

import pytest
import relational_oracle as oracle
from locations import TESTS
from oracle import random_world

import pyconcept as pc

GRANDCHILD = TESTS / "faults" / "foil.concept"


def gain(before, after, kept):
    return kept * (math.log2(after[0] / sum(after)) - math.log2(before[0] / sum(before)))


def test_foil_counts_bindings_on_relations(cli):
    facts = {"Dad": {("ivy", "max"), ("leo", "max"), ("max", "otto")}, "Girl": {("ivy",)}}

    def bindings(body):
        """The values of x, y and the body's other variables: on the positive, and on the rest."""
        width = len(oracle.variables_of(body) | {0, 1})
        rows = itertools.product(["ivy", "leo", "max", "otto"], repeat=width)
        true = [r for r in rows if all(tuple(r[v] for v in vs) in facts[n] for n, vs, _ in body)]
        positive = [row for row in true if row[:2] == ("otto", "ivy")]
        return positive, (len(positive), len(true) - len(positive))

    run = cli("rule", GRANDCHILD, "--beam", 1, "--measure", "foil", "--trace", "--json")
    (_, *levels), parent = run.json["trace"], []
    for level in levels:
        old, before = bindings(parent)
        for candidate in level:
            new, after = bindings(oracle.body_of(candidate["text"]))
            kept = len({row[: len(old[0])] for row in new})
            assert candidate["bindings"] == {
                "positive": after[0],
                "negative": after[1],
                "kept": kept,
            }
            assert candidate["score"] == pytest.approx(gain(before, after, kept))
        (parent,) = (oracle.body_of(one["text"]) for one in level if one["kept"])
    assert (len(levels), bindings(parent)[1]) == (3, (1, 0))
    foil = cli("learn", GRANDCHILD, "--method", "covering", "--measure", "foil", "--trace")
    assert "right on 1 of 8 bindings 1+ 11-, t = 1 IF Dad(z, x) THEN" in " ".join(foil.out.split())


def test_foil_counts_rows_on_tables(examples):
    data = pc.load(examples / "playtennis.concept")
    rules = pc.learn_rules(data, method="covering", measure="foil", beam=1, trace=True)
    assert rules.score(data).mistakes == 0
    left = set(range(len(data)))
    for search in rules.trace:
        before = None
        for level in search.levels:
            counts = []
            for rule, score, *_ in level:
                labels = [data.labels[row] for row in left.intersection(rule.rows(data))]
                counts.append(after := (labels.count("Yes"), labels.count("No")))
                assert score == pytest.approx(gain(before or after, after, after[0]))
            before = next(c for c, one in zip(counts, level, strict=True) if one.kept)
        left -= set(search.rule.rows(data))
    assert [data.labels[row] for row in left] == ["No"] * 5


def relations(seed):
    world = replace(oracle.world(seed, variables=3, conditions=2), inputs={}, constraint="")
    return world, pc.parse(world.text())


@pytest.mark.parametrize("seed", range(10))
def test_the_best_clause_covers_enough(seed):
    world, task = relations(seed)
    limits, records = pc.best_rule(task).claim.within if has_rule(task) else "safe", []
    for body in oracle.bodies(world, limits):
        rows = oracle.derived(body, world.arity, world.facts)
        p, n = (len(rows.intersection(some)) for some in (world.positives, world.negatives))
        records += [(p + 1) / (p + n + 2)] if p and p + n >= 3 else []
    if records:
        assert pc.best_rule(task, min_coverage=3).score == max(records)
    else:
        assert not has_rule(task, min_coverage=3)


def has_rule(task, **options):
    try:
        return bool(pc.best_rule(task, **options))
    except pc.NoAnswerError:
        return False


@pytest.mark.parametrize("measure", ["laplace", "foil"])
@pytest.mark.parametrize("seed", range(10))
def test_covering_on_relations_keeps_its_limits_and_true_records(seed, measure):
    (world, task), least = relations(seed), 1 + seed % 2
    program = pc.learn_rules(task, method="covering", measure=measure, min_coverage=least)
    left, model = set(world.positives), set()
    for rule in program:
        body = oracle.body_of(str(rule))
        rows = oracle.derived(body, world.arity, world.facts)
        right, wrong = len(rows & left), len(rows.intersection(world.negatives))
        assert right > wrong
        assert right + wrong >= least
        assert len(body) <= world.conditions
        left, model = left - rows, model | rows
    assert len(program) <= (world.max_rules or len(world.positives))
    assert (program.mistakes, program.optimal) == (oracle.mistakes(world, model), False)


@pytest.mark.parametrize("method", ["best", "covering"])
def test_folds_on_relations_score_examples_that_were_held_out(method):
    """One positive has a relation of its own, so the fold without it can't learn its rule."""
    lines = [f"Big(p{k}).\n+ T(p{k})\nSmall(n{k}).\n- T(n{k})" for k in range(5)]
    task = pc.parse("\n".join([*lines, "Odd(o).\n+ T(o)"]))
    program = pc.learn_rules(task, method=method, folds=3)
    assert (len(program), program.mistakes) == (2, 0)
    assert sorted(card.total for card in program.validation.cards) == [3, 4, 4]
    assert program.validation.accuracy == 10 / 11


@pytest.mark.parametrize("relational", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_weights_count_as_repeats_where_a_measure_imagines_no_rows(seed, relational):
    rng = random.Random(seed)
    if relational:
        data = relations(seed)[1]
    else:
        data = pc.parse(random_world(rng, rows=(6, 12), constraints=False).text())
    weights = [1, *rng.choices([0, 1, 2, 5], k=len(data) - 1)]
    repeated = data.take([row for row, times in enumerate(weights) for _ in range(times)])
    measure = ["precision", "accuracy", "wracc", "f1"][seed % 4]

    def answers(data, **options):
        covering = {"method": "covering", "measure": measure, "cost": "equal"}
        rules = list(map(str, pc.learn_rules(data, **covering, **options)))
        best = has_rule(data, **options) and pc.best_rule(data, top=3, measure=measure, **options)
        return rules, best and best.scores

    assert answers(data, weights=weights) == answers(repeated)


def test_no_program_covers_enough_and_the_advice_can_be_followed(cli, examples):
    run = cli("learn", examples / "daughter.concept", "--min-coverage", 4)
    assert (run.status, "a lower --min-coverage" in run.err) == (1, True)
    assert "A partial program" in run.out and "THEN" not in run.out
    assert "--recursion" not in run.err
