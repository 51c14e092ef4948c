"""Queries and explanations in spaces of rule sets, over tables and relations, by brute force."""

import os
import pickle
import random
from collections import Counter
from dataclasses import replace
from itertools import combinations, product

import pytest
import relational_oracle
from oracle import key_of, random_world
from query_generator import Rule, atom_text, comparison, query, text_of
from query_oracle import accepted, hypothesis_text, row_text
from set_oracle import rule_sets
from space_oracle import SpaceWorld

import pyconcept as pc
from pyconcept.solver.strategy import copy_programs
from pyconcept.spaces.rule_sets import filters, near_best, table_search

# By default the seeds are those of small worlds that have several members.
MORE = range(int(os.environ.get("PROPERTY_SEEDS", 0)))


class Case:
    """Some examples and every term. A subclass sets `terms`, `covers`, `text` and so on."""

    def open(self, seed, data, **options):
        self.random, self.most = random.Random(seed), min(2, data.bias.max_rules or 2)
        self.examples = set(range(len(self.instances)))
        self.rows = {
            term: {k for k in self.examples if self.covers(term, self.instances[k])}
            for term in self.terms
        }
        self.every = rule_sets(self.rows, self.positives, self.most)
        least = min(self.every.values())
        self.errors = [least, least + 1, 0 if least == 0 else least][seed % 3]
        self.data, self.options = data, options | {"terms": self.most}
        self.options["errors"] = self.errors or None
        self.space = pc.version_space(data, **self.options)

    def members(self, holds=lambda _: True, among=None):
        among = self.examples if among is None else set(among)
        rows = {term: own & among for term, own in self.rows.items()}
        found = rule_sets(rows, self.positives & among, self.most)
        return [terms for terms, wrong in found.items() if wrong <= self.errors and holds(terms)]

    def wrong(self, terms):
        return set().union(*map(self.rows.get, terms)) ^ self.positives

    def votes(self, members, instance):
        return sum(any(self.covers(term, instance) for term in terms) for terms in members)

    def keys(self, members):
        return {frozenset(map(self.key, terms)) for terms in members}

    def keys_of(self, members):
        return {frozenset(map(self.key_of, member)) for member in members}

    def total_size(self, terms):
        return sum(map(self.size, terms))

    def set_text(self, terms):
        return " OR ".join(map(self.text, terms)) or "(no terms)"

    def test(self):
        choose, above = self.random.choice, self.is_above
        instance, other = choose(self.unseen), self.random.sample(self.terms, self.others)
        text, (written, holds) = self.set_text(other), self.term_test()
        return choose(
            [
                (written, lambda s: any(map(holds, s))),
                (written, lambda s: any(map(holds, s))),
                (f"covers {self.show(instance)}", lambda s: bool(self.votes([s], instance))),
                comparison(self.random, "size", self.total_size, 4),
                comparison(self.random, "mistakes", lambda s: len(self.wrong(s)), self.errors),
                (
                    f"generalizes ({text})",
                    lambda s: all(any(above(t, o) for t in s) for o in other),
                ),
                (
                    f"specializes ({text})",
                    lambda s: all(any(above(o, t) for o in other) for t in s),
                ),
            ]
        )


class TableCase(Case):
    others = 2  # terms in the operand of `generalizes`

    def __init__(self, seed, folder=None, **options):
        self.world = world = random_world(random.Random(seed), rows=(4, 6), classes=2, most=40)
        world.bias = [(text, test) for text, test in world.bias if not text.startswith("max")]
        world.labels[0] = "yes"
        self.line = SpaceWorld(world.cols, world.rows, world.labels, world.classes)
        self.terms = [h for h in world.hypotheses() if h is not None and self.size(h) <= 2]
        if len(self.terms) < 2:
            pytest.skip("this bias allows too few terms")
        self.instances, self.unseen = world.rows, [*world.rows, *list(world.instances())[:3]]
        self.positives = {k for k, label in enumerate(world.labels) if label == "yes"}
        self.covers, self.key, self.key_of = world.covers, world.key, key_of
        options |= {"extend": world.extend, "max_conditions": 2}
        self.open(seed, pc.parse(world.text()), **{"cuts": 99} | options)

    def size(self, term):
        return sum(map(len, term))

    def text(self, term):
        return hypothesis_text(self.world, term)

    def show(self, row):
        return row_text(row)

    def is_above(self, one, other):
        return accepted(self.line, one) >= accepted(self.line, other)

    def term_test(self):
        k = self.random.randrange(len(self.world.cols))
        own = self.random.choice(self.terms)[k]
        if not own or self.world.language == "sets" or self.random.random() < 0.5:
            return f"uses {self.world.cols[k].name}", lambda term: bool(term[k])
        alone = tuple(own if j == k else () for j in range(len(self.world.cols)))
        return f"has ({self.text(alone)})", lambda term: set(own) <= set(term[k])


class RelationCase(Case):
    others = 1

    def __init__(self, seed, folder, **options):
        world = relational_oracle.world(seed, variables=3, conditions=2)
        self.world = world = replace(
            world, positives=world.positives[:3], negatives=world.negatives[:2]
        )
        task = pc.load(world.saved(folder)[0])
        options["extend"] = world.constraint or None
        limits = pc.version_space(task, extend=options["extend"]).within
        self.terms = list(map(Rule.of, relational_oracle.bodies(world, limits)))
        if not 0 < len(self.terms) < 100:
            pytest.skip("this bias allows no rule, or too many to combine by brute force")
        self.derived = {
            b: relational_oracle.derived(b, world.arity, world.facts) for b in self.terms
        }
        self.instances = [*world.positives, *world.negatives]
        self.unseen = list(product(*(relational_oracle.VALUES[t[0]] for t in world.positives[0])))
        self.positives = set(range(len(world.positives)))
        self.text, self.show, self.size = text_of, atom_text, len
        self.open(seed, task, **options)

    def covers(self, term, atom):
        return atom in self.derived[term]

    def key(self, term):
        return relational_oracle.form(term, self.world.arity)

    def key_of(self, rule):
        return self.key(relational_oracle.body_of(str(rule)))

    def is_above(self, one, other):
        return relational_oracle.subsumes(one, other, self.world.arity)

    def term_test(self):
        name = self.random.choice("pqr")
        return f"uses {name}", lambda body: any(literal[0] == name for literal in body)


CASES = [(TableCase, seed) for seed in MORE or (1, 5, 7, 8, 10, 17, 19, 23, 25, 29)]
CASES += [(RelationCase, seed) for seed in MORE or (0, 2, 8, 12, 29)]


def check_under_a_query(case):
    text, holds = query(case.random, case.test)
    space, members = case.space.where(text), case.members(holds)
    assert (case.keys_of(space), space.count()) == (case.keys(members), len(members)), text
    assert space.by_errors == Counter(len(case.wrong(terms)) for terms in members)
    for terms in [*case.members()[-2:], frozenset(case.random.sample(case.terms, case.others))]:
        explanation, wrong = space.explain(case.set_text(terms)), case.wrong(terms)
        assert explanation[:2] == (terms in members, sorted(k + 1 for k in wrong)), text
        assert bool(explanation.violates) == (terms not in case.every or not holds(terms)), text
    if not members:
        return
    assert case.keys_of([space.simplest(), *space.sample(3)]) <= case.keys(members)
    sizes = sorted(map(case.total_size, members))
    assert sorted(space.to_frame()["size"]) == sizes
    assert space.where(f"size = {sizes[0]}").explain(space.simplest()).member
    votes = [case.votes(members, instance) for instance in case.unseen]
    assert [verdict.votes_for for verdict in space.verdicts(case.unseen)] == votes, text
    if len(members) > 1:
        best = space.next_query(case.unseen)
        assert min(best[1:3]) == max(min(n, len(members) - n) for n in votes)


@pytest.mark.parametrize(("kind", "seed"), CASES)
def test_every_question_under_a_query(kind, seed, tmp_path, monkeypatch):
    if seed % 4 == 1:  # as if the sets were too many to split at once, or to keep
        monkeypatch.setattr(filters, "_COMBINATIONS", 64)
        monkeypatch.setattr(near_best, "TUNING", replace(near_best.TUNING, kept_bytes=0))
    case = kind(seed, tmp_path)
    for _ in range(3):
        check_under_a_query(case)


@pytest.mark.parametrize("seed", MORE or (5, 8, 23))
def test_terms_too_many_to_list_answer_the_same_queries(seed, monkeypatch):
    monkeypatch.setattr(table_search, "FEW_CONJUNCTIONS", 0)
    check_under_a_query(TableCase(seed, cuts=None))


@pytest.mark.parametrize(
    ("kind", "seed", "program"),
    [(TableCase, 1, "terms"), (TableCase, 7, "coverage"), (RelationCase, 10, "clause")],
)
def test_edited_programs_answer_the_same_queries(kind, seed, program, tmp_path):
    copy_programs(folder := tmp_path / "asp")
    for name in (program, "where"):
        with (folder / f"{name}.lp").open("a") as file:
            file.write("edited :- #false.")
    check_under_a_query(kind(seed, tmp_path, asp=folder))


@pytest.mark.parametrize(("kind", "seed"), CASES)
def test_the_examples_that_matter(kind, seed, tmp_path):
    case = kind(seed, tmp_path)
    text, holds = query(case.random, case.test, 1)
    members = set(case.members(holds))
    unchanged = (
        k for k in case.examples if set(case.members(holds, case.examples - {k})) == members
    )
    assert case.space.where(text).redundant() == [k + 1 for k in unchanged], text

    space, members, instance = case.space, case.members(), case.random.choice(case.unseen)
    verdict = space.classify(instance, why=True)
    for side, member in ((1, verdict.member_for), (0, verdict.member_against)):
        own = [terms for terms in members if case.votes([terms], instance) == side]
        least = min(map(case.total_size, own), default=None)
        simplest = case.keys(terms for terms in own if case.total_size(terms) == least)
        assert case.keys_of([member]) <= simplest if own else member is None
    if case.errors:
        with pytest.raises(pc.NoAnswerError, match="only if they fit exactly"):
            space.teaching_set()
        return
    taught = [number - 1 for number in space.teaching_set()]
    assert set(case.members(among=taught)) == set(members)
    for fewer in combinations(case.examples, len(taught) - 1) if taught else ():
        assert set(case.members(among=fewer)) != set(members)
    if 0 in verdict[1:] and verdict != "undecided":
        forced = {number - 1 for number in verdict.forced_by}
        dissenters = [s for s in case.every if case.votes([s], instance) != bool(verdict)]
        assert all(case.wrong(terms) & forced for terms in dissenters)
        assert all(any(case.wrong(terms) & forced == {k} for terms in dissenters) for k in forced)


@pytest.mark.parametrize(("kind", "seed"), CASES)
def test_spaces_that_are_made_from_others(kind, seed, tmp_path):
    case = kind(seed, tmp_path)
    text, holds = query(case.random, case.test, 1)
    filtered, theirs = case.space.where(text), case.keys(case.members(holds))
    looser = pc.version_space(case.data, **case.options | {"errors": case.errors + 1})
    for space in (case.space, looser):
        assert case.keys_of(space & filtered) == theirs, text
        assert (space == filtered) == (case.keys_of(space) == theirs), text
        assert case.keys_of(space - filtered) == case.keys_of(space) - theirs, text
    assert (
        case.keys_of(pickle.loads(pickle.dumps(looser - filtered))) == case.keys_of(space) - theirs
    )

    last = len(case.instances)
    fewer, is_positive = case.space.retract(last), last - 1 in case.positives
    assert case.keys_of(fewer.add(case.instances[-1], is_positive)) == case.keys(case.members())
    assert case.keys_of(case.space & fewer) == case.keys_of(m for m in case.space if m in fewer)
    if kind is RelationCase:  # a table's domains and thresholds change with its rows
        assert case.keys_of(fewer) == case.keys(case.members(among=range(last - 1)))


@pytest.mark.parametrize("seed", MORE or (0, 2, 8, 12, 29))
def test_what_each_relation_is_worth(seed, tmp_path):
    case = RelationCase(seed, tmp_path)
    members = case.members()
    assert case.space.least == min(case.every.values())
    for name, own in case.space.reliance().items():
        without = {s: m for s, m in case.every.items() if all(t[0] != name for b in s for t in b)}
        assert own.members == len(set(members) - set(without))
        assert own.increase == min(without.values()) - case.space.least


def test_a_query_changes_the_members_but_not_what_an_attribute_is_worth(examples):
    space = pc.version_space(pc.load(examples / "loans.csv"), terms=3, errors="min+4", cuts=3)
    without = space.where("NOT uses Sex")
    assert without.count() == space.count() - space.reliance()["Sex"].members > 0
    assert without.reliance()["Sex"] == (0, without.members[0].mistakes, 3)
    assert (without.least, without.errors) == (space.least, space.errors)
    with pytest.raises(pc.InputError, match="did not try Income >= 31"):
        space.where("has Income >= 31")
    with pytest.raises(pc.InputError, match="different thresholds"):
        space - pc.version_space(space.data, terms=3, errors="min", cuts=2)


def test_with_costs_a_query_counts_costs(examples):
    data = pc.load(examples / "playtennis.concept")
    space = pc.version_space(data, terms=2, errors=4, cost={"Yes": 1.5})
    cheap = space.where("mistakes < 3.5")
    assert cheap.by_errors == {cost: n for cost, n in space.by_errors.items() if cost < 3.5} != {}
    assert space.redundant() == [k for k in range(1, 15) if set(space.retract(k)) == set(space)]


PETS = """world open
Cat(tom). Cat(kit). Dog(rex). Dog(fido). Cow(daisy). Tame(tom). Tame(rex). Tame(daisy).
+ Pet(tom)
+ Pet(rex)
- Pet(kit)
- Pet(fido)
- Pet(daisy)
"""
PET_RULES = "IF Dog(x) AND Tame(x) THEN Pet(x) OR IF Cat(x) AND Tame(x) THEN Pet(x)"


def test_the_commands_on_relations(cli, write, tmp_path):
    path, saved = write("pets.concept", PETS), tmp_path / "rules.concept"
    words = ["--terms", 2, "--stats", "--teach", "-o", saved, "--report", tmp_path / "r.html"]
    answer = cli("space", path, *words, "--json").json
    assert (answer["count"], answer["reliance"]["Tame"]["increase"]) == (1, 2)
    assert answer["simplest"] == answer["members"][0] and len(answer["teaching_set"]) == 5
    assert cli("score", saved, path, "--json").json["accuracy"] == 1
    assert "1 rule set" in (tmp_path / "r.html").read_text("utf-8")
    assert cli("explain", path, PET_RULES, "--terms", 2, "--json").json["member"]
    assert cli("classify", path, "Pet(rex)", "--terms", 2).out.split()[1] == "positive"
    assert "No member satisfies" in cli("space", path, "--terms", 2, "--where", "uses Cow").out
    assert (
        "for rule sets over a table" in cli("space", path, "--terms", 2, "--cost", "balanced").err
    )


def test_rules_that_are_too_many_to_list_limit_every_answer(examples, monkeypatch):
    monkeypatch.setattr("pyconcept.logic.enumerate.prepare.STEPS", 300_000)
    task = pc.load(examples / "daughter.concept", world="open")
    space = pc.version_space(task, terms=2)
    reach = space.max_conditions
    assert 0 < reach < 6 and f"{reach} conditions" in space.notes[0] + str(space.claim)
    assert space.count() == pc.version_space(task, terms=2, max_conditions=reach).count()
    assert "over the lengths listed" in str(space.classify(task.positives[0]))
    longer = "Mother(y, x) AND " + " AND ".join(f"Mother({v}, x) AND Female({v})" for v in "zwv")
    with pytest.raises(pc.NoAnswerError, match="were not listed"):
        assert f"IF {longer} THEN Daughter(x, y)" in space
    with pytest.raises(pc.LimitError, match="longer rules are too many"):
        assert not space.add(task.positives[0], False)
    with pytest.raises(pc.LimitError, match="could all be listed"):
        pc.version_space(task, terms=2, max_conditions=9).count()


def test_a_space_of_clauses_is_drawn_with_each_meaning_once(examples):
    task = pc.load(examples / "daughter.concept", world="open")
    space = pc.version_space(task, max_variables=3)
    dot, rules = pc.plot(space).render("dot").decode(), list(space)
    meanings = {frozenset(one for one in rules if one >= rule >= one) for rule in rules}
    assert dot.count("fillcolor") == len(meanings) < len(rules)
    assert dot.count('"G: ') == len(space.general)


def test_a_relational_threshold_that_was_not_tried_gets_no_false_answer():
    task = pc.parse("Age(ann, 70). Age(bob, 20).\n+ Old(ann)\n- Old(bob)")
    space = pc.version_space(task, terms=2, max_conditions=2, max_variables=2)
    assert str(space.simplest()) in space and not space.converged
    assert "IF Age(x, y) AND y > 10 THEN Old(x)" not in space
    with pytest.raises(pc.NoAnswerError, match="threshold that the search did not try"):
        assert "IF Age(x, y) AND y > 33 THEN Old(x)" in space
