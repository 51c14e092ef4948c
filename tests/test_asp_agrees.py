"""With unedited programs, `asp=` gives what the fast path gives, on seeded random problems."""

import random
from dataclasses import replace

import pytest
import relational_oracle
from oracle import random_world

import pyconcept as pc
from pyconcept.solving.programs import copy_programs


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("asp")
    copy_programs(folder)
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
