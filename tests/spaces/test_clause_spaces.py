"""What a table's version space answers, on relations: against brute force, and as commands."""

import io
import itertools
from dataclasses import replace

import pytest
import relational_oracle as oracle
from locations import TESTS

import pyconcept as pc
from pyconcept.logic.enumerate import prepare
from pyconcept.solver import strategy as programs
from pyconcept.solver.question import Rejected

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
