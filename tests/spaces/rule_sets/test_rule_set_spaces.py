"""Version spaces of rule sets and optimal lists, from text to answer, against brute force."""

import os
import pickle
import random
import shlex
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest
from oracle import key_of, random_world
from set_oracle import best_list, rule_sets

import pyconcept as pc
from pyconcept.solver.strategy import copy_programs
from pyconcept.spaces.rule_sets import near_best, table_search
from pyconcept.tables.exact import iterative_deepening

SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", 40)))
EVERY_CUT = 99


def world_of(seed, classes=2, most=70, in_rules=False):
    """A small table, and the rows of each of its conjunctions of up to two conditions."""
    world = random_world(random.Random(seed), rows=(4, 14), classes=classes, most=most)
    world.bias = [(text, test) for text, test in world.bias if not text.startswith("max")]
    world.labels[0], world.in_rules = "yes", in_rules
    short = [h for h in world.hypotheses() if h is not None and sum(map(len, h)) <= 2]
    return world, {h: {k for k, r in enumerate(world.rows) if world.covers(h, r)} for h in short}


@pytest.fixture
def programs(tmp_path):
    """A copy of the programs, with a line added to one of them."""

    def edited(name, line="% edited"):
        copy_programs(folder := tmp_path / "asp")
        with (folder / f"{name}.lp").open("a") as file:
            file.write(line)
        return folder

    return edited


@pytest.mark.parametrize("seed", [*SEEDS, 331])
def test_members_votes_and_reliance(seed, programs):
    by_programs, most = seed % 5 == 4, 1 + seed % 3
    world, covers = world_of(seed, 2 + seed % 2, most=40 if most == 3 else 70)
    every = rule_sets(covers, {k for k, label in enumerate(world.labels) if label == "yes"}, most)
    least = min(every.values())
    forms = {"min": least, "min+1": least + 1, "min+25%": least + len(world.rows) // 4, 2: 2}
    errors = list(forms)[seed % 4]
    members = {terms: mistakes for terms, mistakes in every.items() if mistakes <= forms[errors]}
    edited = ("terms", "coverage")[seed % 2]  # clingo then combines the terms, or only lists them
    options = {"extend": world.extend, "asp": programs(edited) if by_programs else None}
    data = pc.parse(world.text())
    space = pc.version_space(data, terms=most, errors=errors, cuts=EVERY_CUT, **options)

    assert (space.least, space.errors) == (least, forms[errors])
    assert (space.count(), space.by_errors) == (len(members), Counter(members.values()))
    listed = [(frozenset(map(key_of, member)), member.mistakes) for member in space]
    expected = {frozenset(map(world.key, terms)): m for terms, m in members.items()}
    assert dict(listed) == expected
    assert [m for _, m in listed] == sorted(members.values())
    if not members:
        return
    for member in space.sample(5):
        assert str(member) in space and member.to_json() in space
        assert len(space.mistakes(member)) == member.mistakes
        assert expected[frozenset(map(key_of, member))] == member.mistakes

    def votes(row):
        return sum(any(world.covers(h, row) for h in terms) for terms in members)

    rows = [*world.rows[:4], *list(world.instances())[:4]]
    assert [verdict.votes_for for verdict in space.verdicts(rows)] == list(map(votes, rows))
    split = [0 < votes(row) < len(members) for row in world.rows]
    assert space.disagreement() == sum(split) / len(split)
    if len(members) > 1:
        query = space.next_query(world.rows)
        evenest = max(min(votes(row), len(members) - votes(row)) for row in world.rows)
        assert min(query.votes_for, query.votes_against) == evenest
    for k, col in enumerate(world.cols):
        without = [m for terms, m in members.items() if not any(h[k] for h in terms)]
        assert space.reliance()[col.name] == (
            len(members) - len(without),
            min(without, default=None),
            min(m for terms, m in every.items() if not any(h[k] for h in terms)) - least,
        )
    if world.language != "sets":
        stated = [{c for term in member for c in term.conditions} for member in space]
        usage = space.conditions()
        assert set(usage.always) == set.intersection(*stated)
        assert {*usage.always, *usage.sometimes} == set.union(*stated)


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_terms_too_many_to_list_give_the_same_space(seed, monkeypatch):
    world, _ = world_of(seed)

    def answers():
        space = pc.version_space(pc.parse(world.text()), terms=1 + seed % 4, extend=world.extend)
        votes = list(space.verdicts(world.rows + list(world.instances())[:5])) if space else []
        return space.count(), set(space), [verdict[1:] for verdict in votes]

    listed = answers()
    monkeypatch.setattr(table_search, "FEW_CONJUNCTIONS", 0)
    assert answers() == listed
    refusing = replace(near_best.TUNING, max_steps=-1)
    monkeypatch.setattr(near_best, "TUNING", refusing)  # and clingo combines them
    assert answers() == listed


@pytest.mark.parametrize("seed", SEEDS)
def test_the_optimal_list(seed, programs):
    world, covers = world_of(seed, 2 + seed % 2, in_rules=True)
    price, size = ["0", "0.01", "0.05", "0.15"][seed % 4], len(world.rows)
    edited = ("optimal_list", "hypothesis")[seed % 2]
    options = {"extend": world.extend, "asp": programs(edited) if seed % 5 == 4 else None}
    options |= {"negation": world.language == "negation", "cuts": EVERY_CUT, "max_rules": 2}
    data = pc.parse(world.text())
    rules = pc.learn_rules(data, method="optimal", price=float(price), **options)
    cost, length = best_list(covers.values(), world.labels, [1] * size, Fraction(price) * size, 2)
    assert (rules.objective, rules.bound) == (float(cost / size), float(cost / size))
    assert (rules.optimal, len(rules)) == (True, length)
    wrong = sum(
        a != b for a, b in zip(pc.parse(str(rules)).predict(data), world.labels, strict=True)
    )
    assert wrong + Fraction(price) * size * length == cost


@pytest.fixture
def gym(examples):
    return examples / "gym.csv"


def test_weights_are_repeats_in_the_optimal_list(examples):
    data = pc.load(examples / "playtennis.concept")
    weights = [1 + 3 * (k % 3) for k in range(data.size)]
    repeated = data.take([k for k, weight in enumerate(weights) for _ in range(weight)])
    weighed = pc.learn_rules(data, method="optimal", price=0.1, weights=weights)
    assert weighed.objective == pc.learn_rules(repeated, method="optimal", price=0.1).objective


def test_a_list_that_is_cut_short_has_a_bound(cli, gym, monkeypatch):
    whole = cli("learn", gym, "--method", "optimal", "--price", 0.02, "--cuts", 3, "--json").json
    short = replace(iterative_deepening.TUNING, max_steps=10_000, estimate_error=1000)
    monkeypatch.setattr(iterative_deepening, "TUNING", short)
    cut = cli("learn", gym, "--method", "optimal", "--price", 0.02, "--cuts", 3, "--json").json
    assert whole["optimal"] and not cut["optimal"]
    assert 0 < cut["bound"] < whole["bound"] == whole["objective"] <= cut["objective"]
    assert "not proved" in cut["notes"][-1] and "Months at" in cut["notes"][-1]


def test_the_best_member_is_saved_as_a_model(cli, gym, tmp_path):
    options = ("--terms", 3, "--errors", "min+1%", "--json")
    space = cli("space", gym, *options, "--stats", "-o", tmp_path / "best.concept").json
    assert space["errors"] == space["least"] + 2 and space["mistakes"][0] == space["least"]
    assert sum(space["by_errors"].values()) == space["count"]
    visits = space["reliance"]["Visits per week"]
    assert (visits["members"], visits["least_without"]) == (space["count"], None)
    assert visits["increase"] > 2
    score = cli("score", tmp_path / "best.concept", gym, "--json").json
    assert score["accuracy"] == pytest.approx(1 - space["least"] / 238)
    votes = cli("classify", gym, gym, *options).json
    assert {one["for"] + one["against"] for one in votes["results"]} == {space["count"]}
    split = [min(one["for"], one["against"]) for one in votes["results"]]
    assert votes["disagreement"] == sum(map(bool, split)) / len(split)
    assert cli("ask", gym, gym, *options).json["row"] == split.index(max(split)) + 1
    invented = cli("ask", gym, *options).json
    assert invented["optimal"] and min(invented["for"], invented["against"]) >= max(split)


def test_an_empty_space_gives_a_command_that_works(cli, gym):
    *_, command = cli("space", gym, "--ignore", "Fee").out.splitlines()
    assert "--ignore Fee" in command
    assert cli(*shlex.split(command)[1:], "--json").json["count"] > 0


def test_too_few_errors_still_give_the_fewest(cli, gym):
    none = cli("space", gym, "--terms", 2, "--errors", 1, "--json").json
    best = cli("space", gym, "--terms", 2, "--errors", "min", "--json").json
    assert (none["count"], none["least"]) == (0, best["least"])


def test_a_search_too_large_names_a_setting_that_fits(cli, gym, monkeypatch):
    monkeypatch.setattr(table_search, "ADVISED_STEPS", 10**6)
    options = ("--errors", "min+5%", "--json")
    refused = cli("space", gym, "--terms", 9, "--cuts", 9, *options)
    assert (refused.status, refused.out) == (1, "")
    advice = refused.err.split("This would fit: ")[1].split(".")[0].split()
    assert cli("space", gym, *advice, *options).json["count"] > 0


@pytest.mark.parametrize("name", ["cars", "daughter"])
def test_errors_above_the_least_work_without_terms(examples, name):
    data = pc.load(examples / f"{name}.concept")
    limit = {"max_conditions": 2, "max_variables": 2} if name == "daughter" else {}
    least = pc.version_space(data, errors="min", **limit).errors
    for errors, more in (("min+1", 1), ("min+50%", len(data) // 2)):
        above, fixed = (pc.version_space(data, errors=e, **limit) for e in (errors, least + more))
        assert (above.errors, above.count()) == (least + more, fixed.count())


@pytest.mark.parametrize("errors", ["min-1", "1%", "min+", -1, 1.5, "min+1e3%"])
def test_other_errors_are_refused(examples, errors):
    with pytest.raises(pc.InputError, match="min\\+N"):
        pc.version_space(pc.load(examples / "cars.concept"), terms=2, errors=errors)


def test_an_edit_changes_what_a_member_is(examples, programs):
    data = pc.load(examples / "playtennis.concept")
    options = {"terms": 2, "errors": 3}
    folder = programs("terms", ":- negatives(Example, _), covered(Example).")
    cautious = pc.version_space(data, asp=folder, **options)
    negatives = [example for example in data if example.label == "No"]
    every = list(pc.version_space(data, **options))
    expected = {member for member in every if not any(map(member.covers, negatives))}
    assert set(cautious) == expected and 0 < len(expected) < len(every)
    assert str(folder) in str(cautious.claim)


def test_an_edit_changes_the_optimal_list(examples, programs):
    data = pc.load(examples / "playtennis.concept")
    options = {"method": "optimal", "price": 0.05, "max_conditions": 1, "max_rules": 3}
    folder = programs("optimal_list", ":- used(2).")
    edited, shipped = pc.learn_rules(data, asp=folder, **options), pc.learn_rules(data, **options)
    assert edited.optimal and len(edited) < 2 <= len(shipped)


def test_a_space_is_drawn_shown_and_pickled(gym, tmp_path):
    space = pc.version_space(pc.load(gym), terms=2, errors="min+1%")
    pc.plot(space, tmp_path / "space.svg")
    assert "Members by mistakes" in (tmp_path / "space.svg").read_text()
    assert "members that use it" in space._repr_html_()
    assert pickle.loads(pickle.dumps(space)).by_errors == space.by_errors


def test_the_estimators_take_the_exact_methods(examples):
    pd = pytest.importorskip("pandas")
    from pyconcept.sklearn import RuleClassifier, VersionSpaceClassifier

    X = pd.read_csv(examples / "loans.csv")
    y, data = X.pop("Approved"), pc.load(examples / "loans.csv")
    model = RuleClassifier("optimal", price=0.03, cuts=2, max_rules=2).fit(X, y)
    assert model.rules_.optimal
    assert model.rules_.objective == pytest.approx(1 - model.score(X, y) + 0.03 * len(model.rules_))
    voters = VersionSpaceClassifier(terms=2, errors="min+3%").fit(X, y)
    space = pc.version_space(data, terms=2, errors="min+3%")
    shares = [verdict.votes_for / space.count() for verdict in space.verdicts(list(data))]
    assert voters.predict_proba(X)[:, 1] == pytest.approx(shares)
