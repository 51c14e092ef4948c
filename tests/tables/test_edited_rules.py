"""`rule` and `learn` follow a researcher's edited programs, or refuse them."""

import itertools
import random
from fractions import Fraction

import pytest

import pyconcept as pc
from pyconcept.solver.strategy import copy_programs

ONE_MISS = (
    "excluded(Example) :- has(Example, Cell), rejected(Cell).",
    "excluded(E) :- example(E), #count { Cell : has(E, Cell), rejected(Cell) } >= 2.",
)
BODIES = list(itertools.product([None, "p", "q"], repeat=4))
PIGEONS = "1 { in(P, 1..13) } 1 :- P = 1..14. :- H = 1..13, 2 { in(_, H) }."
DAUGHTER = ["examples/daughter.concept", "--max-variables", 2, "--max-conditions", 3]
TENNIS = "examples/playtennis.concept"
SMALLEST = ["learn", TENNIS, "--method", "smallest"]


@pytest.fixture
def edited(tmp_path, examples, monkeypatch):
    """A copy of the programs, with text added to one of them or replaced in it."""
    monkeypatch.chdir(examples.parent)
    copy_programs(tmp_path / "asp")

    def edit(name, *change):
        file = tmp_path / "asp" / f"{name}.lp"
        text = file.read_text()
        assert len(change) == 1 or change[0] in text
        file.write_text(text.replace(*change) if len(change) == 2 else f"{text}{change[0]}\n")
        return tmp_path / "asp"

    return edit


def size(body):
    return len(body) - body.count(None)


def problem(seed):
    """A table, and its rows by class."""
    rng = random.Random(seed)
    rows = rng.sample(list(itertools.product("pq", repeat=4)), 7)
    lines = [f"attribute {name}: p, q" for name in "ABCD"]
    lines += [f"{'+' if k < 4 else '-'} <{', '.join(row)}>" for k, row in enumerate(rows)]
    return pc.parse("\n".join(lines)), set(rows[:4]), set(rows[4:])


def covered(body, rows, misses):
    def missed(row):
        return sum(wanted not in (None, value) for wanted, value in zip(body, row, strict=True))

    return {row for row in rows if missed(row) <= misses}


# Each edit: the program, the change, the conditions that a row may miss, and the allowed bodies.
EDITS = {
    "m-of-n": ("coverage", ONE_MISS, 1, lambda body: True),
    "three conditions": ("hypothesis", [":- { filled(_) } != 3."], 0, lambda b: size(b) == 3),
    "by name": ("hypothesis", [':- not uses("B").'], 0, lambda body: body[1]),
    "an input derived": ("hypothesis", ["choice(0, 0)."], 0, lambda body: True),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("seed", range(4))
def test_the_best_rule_and_the_smallest_set_follow_the_edit(edited, edit, seed):
    name, change, misses, allows = EDITS[edit]
    (data, positives, negatives), folder = problem(seed), edited(name, *change)
    records = [
        (covered(body, positives, misses), len(covered(body, negatives, misses)), size(body))
        for body in filter(allows, BODIES)
    ]
    keys = ((Fraction(len(p) + 1, len(p) + n + 2), len(p), -k) for p, n, k in records if p)
    score, right, minus_size = max(keys)
    best = pc.best_rule(data, positive="yes", asp=folder)
    assert best.optimal
    assert (best.score, best.rule.correct, best.rule.size) == (float(score), right, -minus_size)

    pure = {(frozenset(p), k) for p, n, k in records if p and not n}
    sets = (some for n in range(1, 5) for some in itertools.combinations(pure, n))
    fitting = [some for some in sets if set().union(*(p for p, _ in some)) == positives]
    if not fitting:
        with pytest.raises(pc.NoAnswerError, match="by the programs in"):
            pc.learn_rules(data, method="smallest", asp=folder)
        return
    rules = pc.learn_rules(data, method="smallest", asp=folder)
    assert (len(rules), rules.size) == min((len(s), sum(k for _, k in s)) for s in fitting)
    assert rules.optimal
    assert (sum(rule.correct for rule in rules), sum(rule.wrong for rule in rules)) == (4, 0)


def records(run):
    assert run.json["optimal"]
    return [(rule["correct"], rule["wrong"]) for rule in run.json["rules"]]


@pytest.mark.parametrize("data", [[TENNIS], DAUGHTER], ids=["table", "relations"])
def test_a_constraint_on_the_best_rule_holds_in_both_languages(cli, edited, data):
    folder = edited("best_rule", ":- { covered(Example) : wrong(Example, _) } != 2.")
    found = records(cli("rule", *data, "--top", 2, "--asp", folder, "--json"))
    assert {wrong for _, wrong in found} == {2}


def test_an_edit_may_put_shortness_before_the_score(edited):
    folder = edited("best_rule", "#minimize { 1@1,", "#minimize { 1@5,")
    assert pc.best_rule(pc.load(TENNIS), positive="Yes", asp=folder).rule.size == 0


def test_a_version_space_has_the_vocabulary_too(edited):
    data, constraint = pc.load("examples/enjoysport.concept"), ':- uses("Sky").'
    space = pc.version_space(data, asp=edited("hypothesis", constraint))
    assert set(space) == set(pc.version_space(data, extend=constraint)) != set()


@pytest.mark.parametrize("command", ["rule", "learn"])
def test_a_constraint_on_clauses_is_followed(cli, edited, command):
    folder = edited("clause", ":- not size(3).")
    run = cli(command, *DAUGHTER, "--asp", folder)
    assert run.out.splitlines()[0].count(" AND ") == 2
    assert "Proved optimal" in run.out
    assert f"by the programs in {folder}" in run.out


@pytest.mark.parametrize("command", ["rule", "learn"])
def test_an_unsafe_clause_may_be_allowed_and_the_claim_does_not_deny_it(
    cli, edited, tmp_path, command
):
    safety = ":- used(Variable), not occurs(positive, Variable),"
    folder = edited("clause", safety, ":- used(Variable), #false,")
    data = tmp_path / "likes.concept"
    data.write_text("Kind(a). Here(a). Here(b).\n+ Likes(a, a)\n+ Likes(a, b)\nmax variables 2\n")
    run = cli(command, data, "--max-conditions", 2, "--asp", folder)
    assert run.out.startswith("IF Kind(x) THEN Likes(x, y)")
    assert "only safe" not in run.out


@pytest.mark.parametrize("command", ["rule", "learn"])
def test_an_edit_of_what_a_clause_covers_is_followed(cli, edited, command):
    everything = "covers(Rule, Example) :- derives(Rule, _), derives(Rule, 0), Example = 0..2."
    folder = edited(
        "clause_coverage", "derives(Rule, Example).\n", "#false, derives(Rule, Example)."
    )
    edited("clause_coverage", everything)
    run = cli(command, *DAUGHTER, "--asp", folder)
    assert run.out.splitlines()[0].startswith("IF Mother(y, x) THEN")
    assert "covers 3 examples; 3 are positive" in run.out


@pytest.mark.parametrize(
    "command",
    [
        ["rule", TENNIS, "--beam", 2],
        ["rule", *DAUGHTER, "--beam", 2],
        ["learn", TENNIS],
        ["learn", TENNIS, "--method", "covering"],
        ["learn", *DAUGHTER, "--method", "covering"],
    ],
)
def test_a_method_that_no_program_defines_refuses_them(cli, edited, command):
    edited("clause_coverage", "% An edit.")
    run = cli(*command, "--asp", edited("coverage", ""))
    assert (run.status, run.out) == (2, "")
    assert "no program defines" in run.err


def test_a_measure_that_no_program_defines_refuses_them(edited):
    with pytest.raises(pc.InputError, match="no program defines"):
        pc.best_rule(pc.load(TENNIS), measure=lambda p, n, P, N: n, asp=edited("coverage", ""))


@pytest.mark.parametrize(
    ("name", "command"), [("coverage", SMALLEST), ("clause_coverage", ["learn", *DAUGHTER])]
)
def test_folds_are_not_scored_by_another_meaning_of_coverage(cli, edited, name, command):
    folds = [*command, "--folds", 2, "--asp"]
    assert "cross-validated accuracy" in cli(*folds, edited("hypothesis", "")).out
    run = cli(*folds, edited(name, "covers(0, 0)."))
    assert (run.status, run.out) == (2, "")
    assert f"{name}.lp" in run.err


def test_rules_with_another_meaning_are_not_saved(cli, edited, tmp_path):
    saved = tmp_path / "rules.concept"
    run = cli(*SMALLEST, "-o", saved, "--asp", edited("coverage", "covers(0, 0)."))
    assert (run.status, saved.exists()) == (2, False)
    assert "Leave out -o" in run.err


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("best_rule", ["rule", TENNIS]),
        ("smallest", SMALLEST),
        ("best_rule", ["rule", *DAUGHTER]),
        ("clause", ["learn", *DAUGHTER]),
    ],
)
def test_a_time_limit_stops_a_program_that_would_take_years(cli, edited, name, command):
    run = cli(*command, "--asp", edited(name, PIGEONS), "--time-limit", 0.2)
    assert "time limit" in run.err
    assert run.status
    assert not run.out


@pytest.mark.parametrize("command", [["rule", TENNIS], SMALLEST])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("excluded(E) :- example(E", "coverage.lp:1"),
        ("#script (python)\n#end.", "#script is not allowed"),
        ('#include "other.lp".', "#include is not allowed"),
        ("excluded(E) :- not example(E).", "unsafe"),
    ],
)
def test_a_faulty_edit_is_an_error_that_names_the_file(cli, edited, command, text, cause):
    run = cli(*command, "--asp", edited("coverage", text))
    assert (run.status, run.out) == (2, "")
    assert cause in run.err
    assert "coverage.lp" in run.err


def test_the_programs_are_written_only_into_a_new_folder(cli, examples, tmp_path):
    folder, shipped = tmp_path / "a" / "b", examples.parent / "asp"
    assert cli("asp", folder).status == 0
    copied = {file.name: file.read_text() for file in folder.iterdir()}
    assert copied == {file.name: file.read_text() for file in shipped.glob("*.lp")}
    (folder / "coverage.lp").write_text("mine.")
    assert [cli("asp", path).status for path in (folder, folder / "coverage.lp")] == [2, 2]
    assert (folder / "coverage.lp").read_text() == "mine."
    assert "not a folder" in cli("rule", examples / "cars.concept", "--asp", tmp_path / "c").err
