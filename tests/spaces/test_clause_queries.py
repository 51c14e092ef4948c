"""Queries and explanations in spaces of clauses, against brute force."""

import os
import pickle
import random
from dataclasses import replace
from itertools import combinations, product

import pytest
import relational_oracle as oracle
from query_generator import Rule, atom_text, comparison, query, text_of

import pyconcept as pc
from pyconcept.solver.strategy import copy_programs
from pyconcept.spaces.clauses.members import MemberList

# By default these are small worlds, most of which have members.
SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", 0))) or [2, 5, 10, 11, 13]


class Case:
    """A small world, and every rule that its bias allows, by the rule's text."""

    def __init__(self, seed, folder):
        world = oracle.world(seed, variables=3, conditions=2)
        self.world = replace(world, positives=world.positives[:2], negatives=world.negatives[:3])
        self.random, self.errors = random.Random(seed), seed % 3 // 2 + seed % 4 // 3
        self.task = pc.load(self.world.saved(folder)[0])
        self.options = {"errors": self.errors, "extend": world.constraint or None}
        self.space = pc.version_space(self.task, **self.options)
        self.examples = [(row, True) for row in self.world.positives]
        self.examples += [(row, False) for row in self.world.negatives]
        self.atoms = list(product(*(oracle.VALUES[t[0]] for t in self.world.positives[0])))
        self.bodies = list(map(Rule.of, oracle.bodies(self.world, self.space.within)))
        if not self.bodies:
            pytest.skip("this bias allows no rule")
        self.derived = {b: oracle.derived(b, world.arity, world.facts) for b in self.bodies}

    def wrong(self, body):
        examples = enumerate(self.examples, 1)
        return [k for k, (row, sign) in examples if (row in self.derived[body]) != sign]

    def members(self, holds=bool, among=None):
        counted = set(range(1, len(self.examples) + 1) if among is None else among)
        fits = (b for b in self.bodies if len(counted.intersection(self.wrong(b))) <= self.errors)
        return list(filter(holds, fits))

    def forms(self, bodies):
        return {oracle.form(body, self.world.arity) for body in bodies}

    def forms_of(self, rules):
        return self.forms(oracle.body_of(str(rule)) for rule in rules)

    def test(self):
        choose, arity = self.random.choice, self.world.arity
        name, atom, other = choose("pqr"), choose(self.atoms), choose(self.bodies)
        text = text_of(other)
        return choose(
            [
                (f"uses {name}", lambda body: any(t[0] == name for t in body)),
                (f"covers {atom_text(atom)}", lambda body: atom in self.derived[body]),
                ("has p(x, z)", lambda body: has_p(body)),
                comparison(self.random, "size", len, 2),
                comparison(self.random, "mistakes", lambda body: len(self.wrong(body)), 2),
                (f"generalizes {text}", lambda body: oracle.subsumes(body, other, arity)),
                (f"specializes {text}", lambda body: oracle.subsumes(other, body, arity)),
            ]
        )


def has_p(body):
    """Whether it has p of the head's first argument and a variable outside the head."""
    ends = (terms for name, terms, negated in body if name == "p" and not negated)
    return any(a == body.head[0] and isinstance(b, int) and b not in body.head for a, b in ends)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_question_under_a_query(seed, tmp_path):
    case = Case(seed, tmp_path)
    for _ in range(3):
        text, holds = query(case.random, case.test)
        space, members = case.space.where(text), case.members(holds)
        assert space.is_empty == (not members), text
        assert (case.forms_of(space), space.count()) == (case.forms(members), len(members)), text
        arity = case.world.arity
        for body in [*case.random.sample(case.bodies, 1), *members[:1]]:
            explanation = space.explain(text_of(body))
            assert explanation[:2] == (body in members, case.wrong(body))
            assert bool(explanation.violates) == (not holds(body))
            below = {b for b in members if oracle.subsumes(body, b, arity)}
            above = {b for b in members if oracle.subsumes(b, body, arity)}
            boundary = ["S"] * (below <= above) + ["G"] * (above <= below)
            assert explanation.boundary == (boundary if body in members else [])
        if not members:
            continue
        assert len(space.simplest().body) == min(map(len, members)), text
        assert case.forms_of([space.simplest(), *space.sample(3)]) <= case.forms(members)
        votes = [sum(atom in case.derived[body] for body in members) for atom in case.atoms]
        counted = list(space.verdicts(case.atoms))
        assert [verdict.votes_for for verdict in counted] == votes
        unlisted = case.space.where(text)
        vars(unlisted)["_list_for_votes"] = MemberList()  # as if they were too many to list
        searched = unlisted.verdicts(case.atoms[:4])
        assert [v.verdict for v in searched] == [v.verdict for v in counted[:4]], text


@pytest.mark.parametrize("seed", SEEDS)
def test_the_examples_that_matter(seed, tmp_path):
    case = Case(seed, tmp_path)
    text, holds = query(case.random, case.test, 1) if seed % 2 else ("size >= 0", bool)
    space, members = case.space.where(text), case.members(holds)
    numbers = range(1, len(case.examples) + 1)
    subsets = [
        set(some) for size in range(len(numbers) + 1) for some in combinations(numbers, size)
    ]
    teaching = [some for some in subsets if case.members(holds, some) == members]
    taught = space.teaching_set()
    assert set(taught) in teaching and len(taught) == len(teaching[0])
    assert space.redundant() == [k for k in numbers if set(numbers) - {k} in teaching]
    for atom in case.random.sample(case.atoms, 2) if members else ():
        verdict = space.classify(atom, why=True)
        for side, member in ((True, verdict.member_for), (False, verdict.member_against)):
            own = [body for body in members if (atom in case.derived[body]) == side]
            assert (member and len(member.body)) == min(map(len, own), default=None)
            assert member is None or case.forms_of([member]) <= case.forms(own)
        if verdict != "undecided":
            says = [{atom in case.derived[b] for b in case.members(holds, s)} for s in subsets]
            forcing = [some for some, said in zip(subsets, says, strict=True) if len(said) == 1]
            forced = set(verdict.forced_by)
            assert forced in forcing and not any(some < forced for some in forcing)


@pytest.mark.parametrize("seed", SEEDS)
def test_spaces_that_are_made_from_others(seed, tmp_path):
    case = Case(seed, tmp_path)
    space, count = case.space, len(case.examples)
    fewer = space.retract(count)
    assert case.forms_of(fewer) == case.forms(case.members(among=range(1, count)))
    assert fewer.add(case.examples[-1][0], False) == space
    text, holds = query(case.random, case.test, 1)
    for other, theirs in ((space, case.members()), (space.where(text), case.members(holds))):
        assert case.forms_of(fewer & other) == case.forms(theirs)
        assert case.forms_of(fewer - other) == case.forms_of(fewer) - case.forms(theirs)
        assert (fewer - other).is_empty == (fewer.count() == len(theirs))


@pytest.mark.parametrize(("seed", "program"), [(2, "where"), (10, "clause")])
def test_edited_programs_give_the_same_answers(seed, program, tmp_path):
    copy_programs(folder := tmp_path / "asp")
    with (folder / f"{program}.lp").open("a") as file:
        file.write("edited :- #false.")
    plain = Case(seed, tmp_path)
    edited = pc.version_space(plain.task, asp=folder, **plain.options)
    text = "uses p OR NOT (uses q AND size = 2)"
    ours, theirs = plain.space.where(text), edited.where(text)
    assert ours.count() and set(map(str, ours)) == set(map(str, theirs))
    assert len(theirs.teaching_set()) == len(ours.teaching_set()) and theirs.simplest() in theirs


FAMILY = """world open
max variables 3
max conditions 2
forbid Tall
Parent(ann, bob). Parent(bob, cy). Parent(cy, di). Male(bob). Male(cy). Tall(ann).
+ Elder(ann, cy)
- Elder(ann, bob)
"""


@pytest.mark.parametrize(
    ("body", "broken"),
    [
        ("Tall(x) AND Male(y)", ["forbid Tall"]),
        ("Parent(x, z) AND Parent(z, y) AND Male(y)", ["max conditions 2"]),
        ("Parent(x, z) AND Parent(w, y)", ["max variables 3"]),
        ("Parent(x, y) AND NOT Male(x)", ["disallow negation"]),
        ('Parent(x, "bob") AND Male(y)', ["disallow constants"]),
    ],
)
def test_explain_names_the_bias_statement(body, broken):
    space = pc.version_space(pc.parse(FAMILY))
    assert space.explain(f"IF {body} THEN Elder(x, y)").violates == broken


def test_a_query_on_size_makes_a_long_list_complete(examples):
    task = pc.load(examples / "daughter.concept", world="open")
    short = pc.version_space(task).where("size <= 2")
    assert short.complete and short == pc.version_space(task, max_conditions=2)


def test_a_filtered_space_is_shown_and_pickled():
    space = pc.version_space(pc.parse(FAMILY)).where("NOT uses Male")
    frame = space.to_frame()
    assert list(frame.columns) == ["rule", "size", "mistakes"] and len(frame) == space.count() > 0
    assert "Parent(x, z) AND Parent(z, y)" in space._repr_html_()
    assert pickle.loads(pickle.dumps(space - space.where("size = 1"))) == space.where("size = 2")
