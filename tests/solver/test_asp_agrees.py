"""The programs alone give what the shortcuts give, on seeded random problems."""

import os
import random
from dataclasses import replace

import pytest
import relational_oracle
from oracle import random_world

import pyconcept as pc
from pyconcept.solver.strategy import copy_programs


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("asp")
    for file in copy_programs(folder):  # an edit, however harmless, turns the shortcuts off
        file.write_text(file.read_text() + "% edited\n")
    return folder


def table(rng):
    """Random data, the options that go with it, and some instances."""
    world = random_world(rng, rows=(1, 6), most=80)
    instances = [[rng.choice([*col.domain, None]) for col in world.cols] for _ in range(3)]
    return pc.parse(world.text()), {"extend": world.extend}, instances


def clauses(rng):
    world = relational_oracle.world(rng.randrange(1000), variables=3, conditions=2)
    atoms = [*world.positives, *world.negatives][::3]
    world = replace(world, positives=world.positives[:2], negatives=world.negatives[:2])
    return pc.parse(world.text()), {"extend": world.constraint or None}, atoms[:2]


LANGUAGES = pytest.mark.parametrize("language", [table, clauses])


def printed(items):
    return sorted(map(str, items))


def outcome(question):
    try:
        return question()
    except pc.NoAnswerError:
        return None


def answers(space, instances):
    found = {name: printed(getattr(space, name)) for name in ("members", "specific", "general")}
    found |= {"count": space.count(), "errors": space.errors, "all": space.hypothesis_count()}
    if space:
        found["votes"] = list(map(space.classify, instances))
        found["usage"] = list(map(printed, space.conditions()))
        found["mistakes"] = {str(member): space.mistakes(member) for member in space.specific}
        query = outcome(space.next_query)
        found["split"] = query and (min(query.votes_for, query.votes_against), query.optimal)
        assert set(printed(space.sample(5))) <= set(found["members"])
    return found


@LANGUAGES
@pytest.mark.parametrize("seed", range(8, 24))
def test_version_space(programs, language, seed):
    data, options, instances = language(random.Random(seed))
    options["errors"] = [0, 0, 1, "min"][seed % 4]
    fast, defined = (
        outcome(lambda asp=asp: answers(pc.version_space(data, asp=asp, **options), instances))
        for asp in (None, programs)
    )
    assert defined == fast


@pytest.mark.parametrize("seed", range(12))
def test_disjunctions(programs, seed):
    data, options, instances = table(random.Random(seed))
    fast, defined = (
        pc.version_space(data, terms=1 + seed % 3, asp=asp, **options) for asp in (None, programs)
    )
    assert (printed(defined), defined.count()) == (printed(fast), fast.count())
    if fast:
        assert defined.classify(instances[0]) == fast.classify(instances[0])


def learnable_table(rng, **shape):
    world = random_world(rng, most=200, **{"rows": (4, 12), "classes": 2} | shape)
    world.labels[0] = "yes"
    return pc.parse(world.text()), {"extend": world.extend}


def learnable_clauses(rng, **_):
    world = relational_oracle.world(rng.randrange(1000), variables=3, conditions=2)
    return pc.parse(world.text()), {"extend": world.constraint or None}


LEARNABLE = pytest.mark.parametrize("language", [learnable_table, learnable_clauses])
MEASURES = ["laplace", "precision", "m-estimate", "wracc", "accuracy", "f1"]


@pc.monotone
def steep(p, n, P, N):
    return p**2 / (n + 2) - n


@LEARNABLE
@pytest.mark.parametrize("seed", range(int(os.environ.get("PROPERTY_SEEDS", 21))))
def test_best_rules(programs, language, seed):
    rng = random.Random(seed)
    data, options = language(rng, classes=2 + seed % 2)
    options |= {"measure": [*MEASURES, steep][seed % 7], "top": rng.choice([1, 3])}
    options |= {"min_coverage": rng.choice([1, 1, 3]), "max_conditions": rng.choice([None, 1, 2])}
    if kinds := [None, [1, 2, 5], [0, 0.25, 1.5]][seed % 3]:
        options["weights"] = [1, *rng.choices(kinds, k=len(data) - 1)]

    def best(asp):
        result = pc.best_rule(data, asp=asp, **options)
        assert result.optimal
        return [(score, rule.size) for rule, score, *_ in result.ranked]

    assert outcome(lambda: best(programs)) == outcome(lambda: best(None))


@LEARNABLE
@pytest.mark.parametrize("seed", range(int(os.environ.get("PROPERTY_SEEDS", 16))))
def test_smallest(programs, language, seed):
    rng = random.Random(seed)
    data, options = language(rng, rows=(3, 7))
    if isinstance(data, pc.Task):
        data = replace(data, positives=data.positives[:2], negatives=data.negatives[:3])
    options |= {"max_rules": rng.choice([None, None, 2]), "method": "smallest"}

    def smallest(asp):
        model = pc.learn_rules(data, asp=asp, **options)
        assert model.optimal
        assert model.score(data).mistakes == 0
        return model.size if isinstance(data, pc.Task) else (len(model), model.size)

    assert outcome(lambda: smallest(programs)) == outcome(lambda: smallest(None))
