"""What a table's version space answers, on relations: against brute force, and as commands."""

import io
import itertools
import os
import random
from dataclasses import replace

import pytest
import relational_oracle as oracle
from locations import TESTS

import pyconcept as pc
from pyconcept.logic.enumerate import prepare
from pyconcept.solver import strategy as programs
from pyconcept.solver.question import Rejected
from pyconcept.spaces.clauses import space as clause_space
from pyconcept.spaces.clauses.members import MemberList

NO_EXAMPLES = TESTS / "faults/relations/no-examples.concept"
FAMILY = """world open
max variables 3
max conditions 2
Parent(ann, bob). Parent(bob, cy). Parent(cy, di). Parent(ann, eve). Male(bob). Male(cy).
+ Elder(ann, cy)
"""


@pytest.fixture
def family(tmp_path):
    (tmp_path / "family.concept").write_text(FAMILY)
    return tmp_path / "family.concept"


@pytest.mark.parametrize("seed", range(6))
def test_errors_votes_and_queries(seed, tmp_path):
    world = oracle.world(seed, variables=3, conditions=2)
    world = replace(world, positives=world.positives[:3], negatives=world.negatives[:3])
    task, arity = pc.load(world.saved(tmp_path)[0]), world.arity
    extend, errors = world.constraint or None, [1, "min", 6][seed % 3]
    space = pc.version_space(task, errors=errors, extend=extend)
    derived = {
        oracle.form(body, arity): oracle.derived(body, arity, world.facts)
        for body in oracle.bodies(world, space.within)
    }
    mistakes = {form: oracle.mistakes(world, rows) for form, rows in derived.items()}
    assert space.errors == (min(mistakes.values()) if errors == "min" else errors)
    members = [form for form in derived if mistakes[form] <= space.errors]
    found = {oracle.form(oracle.body_of(str(rule)), arity): rule for rule in space}
    assert (set(found), space.count()) == (set(members), len(members))
    assert space.hypothesis_count() == len(derived)
    assert all(len(space.mistakes(found[form])) == mistakes[form] for form in members[:3])
    if len(members) > 1:
        atoms = itertools.product([*oracle.VALUES["a"], *oracle.VALUES["b"]], repeat=arity)
        votes = {atom: sum(atom in derived[form] for form in members) for atom in atoms}
        query = space.next_query()
        assert space.classify(query.instance)[1:] == (query.votes_for, query.votes_against)
        assert query.votes_for == votes[space._read_instance(query.instance)]
        best = max(min(v, len(members) - v) for v in votes.values())
        assert (min(query.votes_for, query.votes_against), query.optimal) == (best, True)


def test_with_no_examples_every_allowed_rule_is_a_member(cli):
    answer = cli("space", NO_EXAMPLES, "--all", "--stats", "--json").json
    texts = [rule["text"] for rule in answer["members"]]
    assert answer["count"] == answer["hypotheses"] == len(texts) == 15
    assert "IF Parent(x, y) AND Parent(y, x) THEN G(x, y)" in texts


def test_classify_takes_atoms_and_files_of_them(cli, family, tmp_path):
    (atoms := tmp_path / "atoms").write_text("# people\nElder(di, ann)\n")
    results = cli("classify", family, "Elder(ANN, cy)", atoms, "--json").json["results"]
    assert [result["verdict"] for result in results] == ["positive", "negative"]
    for atom in ("Elder(ann)", "Parent(ann, bob)", "nowhere.txt"):
        run = cli("classify", family, atom)
        assert (run.status, "is not an atom of Elder" in run.err) == (2, True)


def test_ask_gives_atoms_until_the_rules_agree(cli, family, monkeypatch):
    query = cli("ask", family, "--json").json
    votes = cli("classify", family, query["instance"], "--json").json["results"][0]
    assert (votes["for"], votes["against"]) == (query["for"], query["against"])
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n" * 9))
    assert (
        cli("ask", family, "--interactive", "--json").json["count"]
        < votes["for"] + votes["against"]
    )


def test_samples_statistics_and_rows_given_up(cli, family):
    family.write_text(FAMILY + "+ Elder(di, ann)\n- Elder(eve, eve)\n")
    assert cli("space", family, "--json").json["count"] == 0
    answer = cli(
        "space", family, "--errors", "min", "--sample", 9, "--all", "--stats", "--json"
    ).json
    assert answer["errors"] == 1
    assert all(rule in answer["members"] for rule in answer["sample"])
    assert "Male(x)" in answer["conditions"]["never"]
    assert "2  + Elder(di, ann)" in cli("space", family, "--errors", "min").out


def test_answers_from_a_search_that_stopped_say_so(cli, examples, monkeypatch):
    monkeypatch.setattr(prepare, "STEPS", 300_000)
    for command in ("space", "ask"):
        run = cli(command, examples / "daughter.concept", "--world", "open", "--json")
        assert (run.json["complete"], "rules of up to" in run.err) == (False, True)


def test_edited_programs_decide_the_members(family, tmp_path):
    programs.copy_programs(folder := tmp_path / "asp")
    task = pc.parse(FAMILY + "+ Elder(di, ann)\n")
    assert not pc.version_space(task, asp=folder)
    strict = ":- positive(Example), excluded(Example)."
    text = (folder / "consistent.lp").read_text()
    lenient = ":- #count { E : positive(E), excluded(E) } > 1."
    (folder / "consistent.lp").write_text(text.replace(strict, lenient))
    assert list(pc.version_space(task, asp=folder)) == list(pc.version_space(task, errors=1)) != []


@pytest.mark.parametrize("name", ["clause", "clause_coverage", "candidate", "consistent"])
def test_members_that_the_shipped_programs_reject_are_an_error(monkeypatch, name):
    shipped = programs._shipped
    monkeypatch.setattr(programs, "_shipped", lambda n: shipped(n) + ":- #true." * (n == name))
    with pytest.raises(Rejected):
        pc.version_space(pc.parse(FAMILY)).count()


@pytest.mark.parametrize("seed", range(int(os.environ.get("PROPERTY_SEEDS", 14))))
def test_membership_and_verdicts_need_no_list_of_members(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(clause_space, "list_members", lambda *_, **__: MemberList())
    rng, world = random.Random(seed), oracle.world(seed, variables=3, conditions=2)
    positives, negatives = (
        some[: rng.randint(0, 2)] for some in (world.positives, world.negatives)
    )
    world = replace(world, positives=positives or world.positives[:1], negatives=negatives)
    task, arity = pc.load(world.saved(tmp_path)[0]), world.arity
    errors = [0, 0, 1, "min"][seed % 4]
    space = pc.version_space(task, errors=errors, extend=world.constraint or None)
    bodies = list(oracle.bodies(world, space.within))
    derived = [oracle.derived(body, arity, world.facts) for body in bodies]
    mistakes = [oracle.mistakes(world, rows) for rows in derived]
    assert space.errors == (min(mistakes) if errors == "min" else errors)
    members = [rows for rows, n in zip(derived, mistakes, strict=True) if n <= space.errors]
    assert space.is_empty == (not members)
    atoms = list(itertools.product(*space._columns))
    atoms = rng.sample(atoms, min(8, len(atoms))) if members else []
    for atom, verdict in zip(atoms, space.verdicts(atoms), strict=True):
        sides = {atom in rows for rows in members}
        assert verdict == ("undecided" if len(sides) == 2 else sides.pop()), atom
        assert verdict.votes_for is None
    monkeypatch.undo()
    inside = {
        oracle.form(b, arity) for b, n in zip(bodies, mistakes, strict=True) if n <= space.errors
    }
    every = pc.version_space(task, errors=9)
    for rule in every.sample(6) if every else ():
        assert (rule in space) == (oracle.form(oracle.body_of(str(rule)), arity) in inside)


def test_a_member_beyond_the_reach_of_the_list_counts(cli, monkeypatch):
    path = TESTS / "faults/spaces/long-member.concept"
    results = cli("classify", path, "T(b0)", "T(a0)", "T(c)", "--json").json["results"]
    assert [result["verdict"] for result in results] == ["undecided", "positive", "negative"]
    monkeypatch.setattr(prepare, "STEPS", 300_000)
    space, chain = pc.version_space(pc.load(path)), ["x", "a", "b", "c", "d", "e"]
    body = " AND ".join(f"Next({one}, {other})" for one, other in itertools.pairwise(chain))
    assert (f"IF {body} THEN T(x)" in space, space.reach < 5) == (True, True)
    assert (space.complete, space.converged, space.is_empty) == (False, False, False)
    assert not (space.general.head().complete or space.conditions().never.head().complete)
    assert repr(space.general).endswith("…]") and not space.next_query().optimal
    for question in (
        space.count,
        lambda: space.members[0] in space.general,
        lambda: space == space.add("T(a1)"),
    ):
        with pytest.raises(pc.LimitError, match="only rules of up to"):
            question()


def test_a_search_that_cannot_end_gives_no_verdict(monkeypatch):
    space = pc.version_space(pc.load(TESTS / "faults/spaces/long-member.concept"))
    monkeypatch.setattr(prepare, "STEPS", 5_000)
    with pytest.raises(pc.LimitError, match=r"not known whether some member leaves out T\(b0\)"):
        space.classify("T(b0)")
    only_long = space.add("- T(b0)")
    for question in (bool, lambda s: s.converged, lambda s: bool(s.members)):
        with pytest.raises(pc.LimitError):
            question(only_long)
    monkeypatch.undo()
    assert only_long


@pytest.mark.parametrize("terms", [None, 2])
def test_a_space_neither_applies_nor_claims_a_least_coverage(terms, tmp_path):
    modes = ":- modeh(1, good(+t)), modeb(1, p(+t)), set(minpos, 3).\np(a). p(b).\n"
    for suffix, text in (("b", modes), ("f", "good(a).\ngood(b).\n"), ("n", "good(c).\n")):
        (tmp_path / f"few.{suffix}").write_text(text)
    task = pc.load(tmp_path / "few.b")
    space = pc.version_space(task, terms=terms)
    assert list(map(str, space)) == ["IF p(x) THEN good(x)"]
    assert "covering" not in space.within
    with pytest.raises(TypeError, match="min_coverage"):
        pc.version_space(task, terms=terms, min_coverage=3)
