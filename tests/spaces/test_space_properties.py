"""Every question about a version space, against brute force on random small worlds.

On numbers and dates, `world` holds one hypothesis for each group, and `world.exact` has the
extremes of each group. `test_numbers.py` compares those with the real line.
"""

import itertools
import os
import pickle
import random
from collections import Counter

import pytest
from oracle import key_of, keys_of, random_world
from space_oracle import SpaceWorld

import pyconcept as pc
from pyconcept.spaces.conjunctions import engine, enumeration
from pyconcept.spaces.conjunctions.space import engine_of

SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", 72)))


@pytest.fixture(autouse=True)
def large_space_methods_for_odd_seeds(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(engine, "_FEW", -1)
        monkeypatch.setattr(enumeration, "_SPLIT_GROUPS", 2)


def make(seed, **options):
    rng = random.Random(seed)
    world = SpaceWorld.of(random_world(rng, **options))
    errors = rng.choice([0, 0, 0, 1, 2])
    return rng, world, errors, space_of(world, errors=errors)


def space_of(world, rows=None, **options):
    return pc.version_space(pc.parse(world.text(rows)), extend=world.extend, **options)


@pytest.mark.parametrize("seed", SEEDS)
def test_members_boundaries_and_count(seed):
    rng, world, errors, space = make(seed)
    members = world.members(errors)
    exact = world.exact.members(errors)
    specific, general = world.exact.boundaries(exact)
    assert keys_of(space) == world.keys(members)
    assert keys_of(space.specific) == world.keys(specific)
    assert keys_of(space.general) == world.keys(general)
    assert space.count() == len(members)
    assert (space.is_empty, space.converged) == (not members, len(exact) == 1)
    assert space.hypothesis_count() == len(world.hypotheses())
    world.bias, world.extension = [], []
    everything, inside = list(engine_of(space_of(world)).among(0)), set(world.keys(exact))
    for h in rng.sample(everything, min(25, len(everything))) + list(space.general)[:5]:
        assert (h in space) == (key_of(h) in inside)
        assert space.hypothesis(str(h)) == h
    assert all(h in space for h in itertools.islice(space, 10))


@pytest.mark.parametrize("seed", SEEDS)
def test_votes_queries_samples_and_usage(seed):
    rng, world, errors, space = make(seed, most=500)
    groups, members = world.members(errors), world.exact.members(errors)
    if not members:
        with pytest.raises(pc.NoAnswerError):
            space.classify([None] * len(world.cols))
        return
    for _ in range(8):
        extra = {"nominal": ["new"], "number": [-3, 0.75, 1.5, 3.125, 5, 99]}
        extra["date"] = ["1999-01-01", "2013-12-30", "2014-01-29", "2014-01-30", "2030-01-01"]
        row = [rng.choice([*c.domain, None, *extra.get(c.kind, [])]) for c in world.cols]
        votes = sum(world.covers(h, row) for h in members)
        if 0 < votes < len(members) or not engine_of(space).needs_points:
            assert space.classify(row)[1:] == (votes, len(members) - votes)
        assert engine_of(space).some_member(tuple(row), covers=True) == (votes > 0)
        assert engine_of(space).some_member(tuple(row), covers=False) == (votes < len(members))
    assert set(keys_of(space.sample(20, seed))) <= set(world.keys(groups))
    if len(members) > 1:
        votes = [sum(world.covers(h, x) for h in members) for x in world.exact.instances()]
        best = max(min(v, len(members) - v) for v in votes)
        query = space.next_query()
        assert query.optimal
        assert query.votes_for == sum(world.covers(h, query.instance.values()) for h in members)
        assert not best or min(query.votes_for, query.votes_against) == best
    if world.language != "sets":
        stated = Counter(c for h in space for c in h.conditions or ())
        always, sometimes, never = map(set, space.conditions())
        assert always == {c for c, n in stated.items() if n == len(groups)}
        assert always | sometimes == set(stated)
        assert never >= {
            c for h in engine_of(space).grouped.among(0) for c in h.conditions or ()
        } - set(stated)
        assert not never & set(stated)


@pytest.mark.parametrize("seed", SEEDS)
def test_conflicts_and_least_errors(seed):
    _, world, errors, space = make(seed, rows=(3, 9), most=300)
    if not world.exact.members(errors):
        conflict = [k - 1 for k in space.conflict()]
        assert not world.exact.members(errors, conflict)
        assert all(world.exact.members(errors, set(conflict) - {k}) for k in conflict)
    if hypotheses := world.exact.hypotheses():
        least = min(map(world.mistakes, hypotheses))
        mended = space_of(world, errors="min")
        assert (mended.errors, mended.count()) == (least, len(world.members(least)))
        assert all(len(mended.mistakes(h)) == least for h in mended.specific)


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_trace(seed):
    _, world, errors, space = make(seed, rows=(1, 5), most=200)
    before = None
    for step in space.trace(limit=0):
        members = world.members(errors, range(step.number))
        boundaries = world.exact.boundaries(world.exact.members(errors, range(step.number)))
        now = dict(zip("SG", map(world.keys, boundaries), strict=True))
        assert (keys_of(step.specific.items), keys_of(step.general.items)) == (now["S"], now["G"])
        assert step.size == len(members)
        for name in "SG" if before else "":
            for verb, (one, other) in {"left": (before, now), "entered": (now, before)}.items():
                told = [c.hypothesis for c in step.changes.items if c[:2] == (name, verb)]
                assert set(keys_of(told)) == set(one[name]) - set(other[name])
        for change in step.changes.items:
            if change.verb == "rejected":
                assert key_of(change.hypothesis) not in now[change.boundary]
                assert errors or change.hypothesis.covers(step.example) == step.positive
        before = now


@pytest.mark.parametrize("seed", SEEDS)
def test_algebra(seed):
    rng, world, errors, space = make(seed, rows=(2, 7), most=300)
    size = len(world.rows)
    if any(c.kind == "number" for c in world.cols):  # a cut that a statement names may not exist
        world.bias, world.extension = [], []
        space = space_of(world, errors=errors)
    cut, other_errors = rng.randint(1, size - 1), rng.choice([0, 0, 1])
    one = space_of(world, range(cut), errors=errors)
    other = pickle.loads(pickle.dumps(space_of(world, range(cut, size), errors=other_errors)))
    ones = set(world.members(errors, range(cut)))
    others = set(world.members(other_errors, range(cut, size)))
    assert keys_of(one & other) == world.keys(ones & others)
    assert (one & other).count() == len(ones & others)
    ones = set(world.exact.members(errors, range(cut)))
    others = set(world.exact.members(other_errors, range(cut, size)))
    assert (one <= other, one >= other, one == other) == (
        ones <= others,
        ones >= others,
        ones == others,
    )
    shorter = space_of(world, range(size - 1), errors=errors)
    assert keys_of(shorter.add(world.rows[-1], world.labels[-1])) == keys_of(space)
    rest = space_of(world, [k for k in range(size) if k != cut], errors=errors)
    assert keys_of(space.retract(cut + 1)) == keys_of(rest)


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_disjunctions(seed):
    rng = random.Random(seed)
    world = random_world(rng, rows=(2, 7), most=60)
    most = rng.randint(1, 3)
    positives = {k for k, label in enumerate(world.labels) if label == "yes"}
    cover = {
        h: {k for k, r in enumerate(world.rows) if world.covers(h, r)} for h in world.hypotheses()
    }
    terms = [h for h, rows in cover.items() if rows and rows <= positives]

    def fits(chosen):
        return set().union(*(cover[h] for h in chosen)) == positives

    expected = [
        chosen
        for n in range(most + 1)
        for chosen in itertools.combinations(terms, n)
        if fits(chosen) and not any(fits(set(chosen) - {h}) for h in chosen)
    ]
    space = space_of(world, terms=most)
    assert sorted(map(keys_of, space)) == sorted(map(world.keys, expected))
    assert space.count() == len(expected)
    for row in list(world.instances())[:4] if expected else ():
        votes = sum(any(world.covers(h, row) for h in chosen) for chosen in expected)
        assert space.classify(row)[1:] == (votes, len(expected) - votes)
