"""Every question about conjunctions, under random queries and random bias, against brute force."""

import itertools
import os
import pickle
import random
import shutil
from dataclasses import replace

import pytest
from locations import ROOT
from oracle import key_of, keys_of, random_world
from query_oracle import conditions, hypothesis_text, random_query, random_row, size
from space_oracle import SpaceWorld, is_line

import pyconcept as pc
from pyconcept.spaces.conjunctions import engine, explanations

SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", 40)))


@pytest.fixture(autouse=True)
def large_space_methods_for_odd_seeds(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(engine, "_FEW", -1)
        monkeypatch.setattr(explanations, "_TRIED", 1)


class Case:
    """A random world with a random query, which some member passes if a few tries find one."""

    def __init__(self, seed, *, filtered=True, **options):
        self.rng = rng = random.Random(seed)
        self.world = world = SpaceWorld.of(random_world(rng, most=200, **options))
        self.errors = rng.choice([0, 0, 1, 2])
        self.text, self.test = "size >= 0", lambda h: True
        fitting = world.exact.members(self.errors)
        for _ in range(4 if filtered else 0):
            self.text, self.test = random_query(rng, world)
            if 0 < len(list(filter(self.test, fitting))) < len(fitting):
                break
        self.allowed = list(filter(self.test, world.exact.hypotheses()))
        self.members = list(filter(self.test, fitting))
        self.space = self.space_of(where=self.text if filtered else None)

    def space_of(self, rows=None, **options):
        data = pc.parse(self.world.text(rows))
        return pc.version_space(data, extend=self.world.extend, **{"errors": self.errors} | options)

    def fitting(self, rows):
        return [h for h in self.allowed if self.world.mistakes(h, rows) <= self.errors]

    def listed(self, members):
        """What `members` gives on numbers: the midway hypotheses, if any of them passes."""
        return list(filter(self.test, self.world.members(self.errors))) or members


@pytest.mark.parametrize("seed", SEEDS)
def test_members_boundaries_votes_and_samples(seed):
    case = Case(seed)
    world, members, space = case.world, case.members, pickle.loads(pickle.dumps(case.space))
    listed = world.keys(case.listed(members))
    specific, general = world.exact.boundaries(members)
    assert (keys_of(space), space.count(), space.is_empty) == (listed, len(listed), not members)
    assert keys_of(space.specific) == world.keys(specific)
    assert keys_of(space.general) == world.keys(general)
    if not members:
        conflict = [k - 1 for k in space.conflict()]
        assert not case.fitting(conflict)
        assert all(case.fitting(set(conflict) - {k}) for k in conflict)
        return
    assert set(keys_of(space.sample(10, seed))) <= set(listed)
    assert len(space.simplest().conditions or ()) == min(map(size, members))
    assert space.simplest() in space
    for row in (random_row(case.rng, world) for _ in range(4)):
        votes = sum(world.covers(h, row) for h in members)
        assert space.classify(row)[1:] == (votes, len(members) - votes)
    if len(members) > 1:
        votes = [sum(world.covers(h, x) for h in members) for x in world.exact.instances()]
        best, query = max(min(v, len(members) - v) for v in votes), space.next_query()
        assert not best or min(query.votes_for, query.votes_against) == best


@pytest.mark.parametrize("seed", SEEDS)
def test_explain(seed):
    case = Case(seed, filtered=seed % 3 > 0)
    world, rng = case.world, case.rng
    specific, general = world.exact.boundaries(case.members)
    unbiased = replace(world.exact, bias=[], extension=[]).hypotheses()
    for h in [*rng.sample(unbiased, min(3, len(unbiased))), *specific[:1], *general[:1]]:
        found, stated = case.space.explain(hypothesis_text(world, h)), conditions(world, h)
        wrong = [k + 1 for k in range(len(world.rows)) if world.mistakes(h, [k])]
        boundary = ["S"] * (h in specific) + ["G"] * (h in general)
        assert (found.member, found.ruled_out_by) == (h in case.members, wrong)
        assert found.boundary == boundary
        broken = {text.casefold() for text, test in world.bias if not test(stated)}
        broken |= {"the extension" for _, test in world.extension if not test(stated)}
        broken |= set() if case.test(h) else {"where"}
        assert {"where" if v[:5] == "where" else v.casefold() for v in found.violates} == broken


@pytest.mark.parametrize("seed", SEEDS)
def test_reasons_for_verdicts(seed):
    case = Case(seed, filtered=seed % 3 == 0)
    world = case.world
    for row in (random_row(case.rng, world) for _ in range(3 if case.members else 0)):
        verdict = case.space.classify(row, why=True)
        for member, covers in ((verdict.member_for, True), (verdict.member_against, False)):
            side = [h for h in case.members if world.covers(h, row) == covers]
            assert (member is None) == (not side)
            if side:
                assert (member in case.space, member.covers(row)) == (True, covers)
                assert len(member.conditions or ()) == min(map(size, side))
        assert (verdict.forced_by is None) == (verdict == "undecided")
        if verdict.forced_by is not None:
            rows = {number - 1 for number in verdict.forced_by}
            sides = [
                {world.covers(h, row) for h in case.fitting(rows - {k})} for k in (None, *rows)
            ]
            assert sides == [{bool(verdict)}] + [{True, False}] * len(rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_teaching_set_and_redundant_examples(seed):
    case = Case(seed, filtered=seed % 3 == 0)
    rows, members = range(len(case.world.rows)), case.members
    redundant = [k + 1 for k in rows if case.fitting(set(rows) - {k}) == members]
    assert case.space.redundant() == redundant
    taught = [number - 1 for number in case.space.teaching_set()]
    assert case.fitting(taught) == members
    smaller = itertools.combinations(rows, len(taught) - 1) if taught else ()
    assert all(case.fitting(some) != members for some in smaller)


@pytest.mark.parametrize("seed", SEEDS)
def test_algebra_of_filtered_spaces(seed):
    case = Case(seed, rows=(2, 6))
    world, rng = case.world, case.rng
    if any(map(is_line, world.cols)):  # each side then has thresholds of its own
        assert (case.space - case.space).is_empty
        whole = case.space_of()
        assert whole - case.space == whole.where(f"NOT ({case.text})")
        return
    rows, errors = range(rng.randint(1, len(world.rows))), rng.choice([0, 1])
    part = replace(world, rows=world.rows[: len(rows)], labels=world.labels[: len(rows)])
    part.bias = rng.choice([[], world.bias])
    text, test = random_query(rng, part)
    other = pc.version_space(pc.parse(part.text()), extend=part.extend, errors=errors, where=text)
    ones, others = set(case.members), set(filter(test, part.members(errors)))
    assert keys_of(case.space - other) == world.keys(ones - others)
    assert keys_of(other - case.space) == world.keys(others - ones)
    assert keys_of(other & case.space) == world.keys(ones & others)
    assert (case.space <= other, other <= case.space) == (ones <= others, others <= ones)
    shorter = case.space.retract(len(world.rows))
    restored = shorter.add(world.rows[-1], world.labels[-1])
    assert sorted(map(key_of, restored)) == world.keys(ones)


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_edited_programs_give_the_same_answers(seed, tmp_path):
    shutil.copytree(ROOT / "asp", tmp_path, dirs_exist_ok=True)
    for name in ("where", "teaching"):  # an edit, however harmless, turns the shortcuts off
        (tmp_path / f"{name}.lp").write_text((ROOT / "asp" / f"{name}.lp").read_text() + "edited.")
    case = Case(seed)
    usual, edited = case.space, case.space_of(where=case.text, asp=tmp_path)
    assert keys_of(edited) == keys_of(usual)
    assert edited.redundant() == usual.redundant()
    assert len(edited.teaching_set()) == len(usual.teaching_set())
