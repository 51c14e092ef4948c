"""Which files are read as which learner's task, and what is said when one is incomplete."""

import shutil
import sqlite3

import pytest
from locations import TESTS
from prolog_tasks import folder, needs_swipl

import pyconcept as pc

FAULTS = TESTS / "faults" / "prolog"
ONE_FILE = (FAULTS / "one-file.pl").read_text()


def test_aleph_in_one_file_needs_no_swi_prolog(write, monkeypatch):
    monkeypatch.setenv("PATH", "")
    notebook = ":- if(current_predicate(use_rendering/1)).\n:- use_rendering(prolog).\n:- endif.\n"
    hidden = "/*\n:- begin_in_neg.\n*/\n:- aleph_set(clauselength, 3).\n"
    task = pc.load(write("task.pl", notebook + hidden + ONE_FILE))
    assert (task.positives, task.negatives) == ([("a",), ("b",)], [("c",)])
    assert (task.bias.max_conditions, task.notes) == (2, ())
    assert list(map(str, pc.learn_rules(task))) == ["IF iron(x) THEN heavy(x)"]


@needs_swipl
def test_the_examples_of_one_file_are_not_part_of_its_background(write):
    text = ONE_FILE.replace("iron(a). iron(b).", "iron(X) :- X @< c ; heavy(X).")
    program = pc.learn_rules(pc.load(write("task.pl", text)))
    assert "task.pl:7: heavy/1 is not defined" in " ".join(program.notes)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (":- end_in_neg.", "", "task.pl:12:1: this list of examples has no `:- end_in_neg.`"),
        ("heavy(c).", "heavy(C).", "task.pl:13:1: this is not an example, because C is a variable"),
        ("heavy(c).", "heavy(c d).", "task.pl:13:9: d can't stand here"),
        (":- modeb", ":- if(true).\n:- modeb", "task.pl:5:1: Aleph's declarations and examples"),
    ],
)
def test_faults_of_one_file_have_their_line(old, new, said, cli, write):
    run = cli("check", write("task.pl", ONE_FILE.replace(old, new)))
    assert run.status == 2
    assert said in run.err


@pytest.mark.parametrize(
    ("definition", "is_comparison"),
    [
        ("", True),
        ("gt(X, Y) :- number(X), not(var(Y)), X > Y, !.\ngt(X, X).", True),
        ("gt(X, Y) :- var(Y), !, guess(X, Y).\ngt([P, N], Y) :- P > N.\ngt(X, Y) :- X > Y.", True),
        ("gt(X, Y) :- X > Y + 10.", False),
        ("gt(X, Y) :- rank(X, A), rank(Y, B), A > B.", False),
        ("gt(X, Y) :- number(X), X > Y.\ngt(X, Y) :- rank(X, Y).", False),
        ("gt(X, X).", False),
    ],
)
@needs_swipl
def test_a_name_such_as_gt_is_a_comparison_only_if_it_compares(definition, is_comparison, write):
    write("task.f", "wins(a, b).")
    modes = ":- modeh(1, wins(+card, +card)), modeb(1, gt(+card, +card)).\nrank(a, 1).\n"
    bias = pc.load(write("task.b", modes + definition)).bias
    assert (bias.numbers, bias.relations) == (
        (("card",), ()) if is_comparison else ((), (("gt", 2),))
    )


@pytest.mark.parametrize(
    ("name", "text", "learner"),
    [
        ("kin.pl", ":- use_module('../metagol').\nparent(a, b).", "Metagol"),
        ("kin.pl", "parent(a, b).\nmetarule(chain, [P,Q], [P,A,B], [[Q,A,B]]).", "Metagol"),
        ("kin.las", "parent(a, b).\n#modeh(child(var(t))).\n#pos(e, {child(b)}, {}).", "FastLAS"),
        ("kin.lp", "#pos({p}, {}).", "FastLAS or ILASP"),
    ],
)
def test_other_learners_formats_are_named(name, text, learner, cli, write):
    run = cli("learn", write(name, text))
    assert run.status == 2
    assert f"this is a task for {learner}" in run.err
    assert "not supported" in run.err


def test_the_language_is_still_read_from_a_file_that_ends_in_pl(write):
    assert len(pc.load(write("data.pl", "Big(a).\n+ Good(a)\n- Good(b)\n"))) == 2


@pytest.mark.parametrize(
    ("bk", "rule"),
    [
        ("p(1). p(2). unrelated(X) :- X > 1.", "IF p(x) THEN f(x)"),
        (":- dynamic q/1.\np(1). p(2).", "IF p(x) AND NOT q(x) THEN f(x)"),
        pytest.param("p(X) :- between(1, 2, X).", "IF p(x) THEN f(x)", marks=needs_swipl),
        pytest.param("p(2). p(3).", "IF succ(x, y) AND p(y) THEN f(x)", marks=needs_swipl),
    ],
)
def test_rules_are_applied_without_a_bias(bk, rule, cli, write, tmp_path):
    task = folder(tmp_path / "task", bk, "", "pos(f(1)). pos(f(2)). neg(f(5)).")
    (task / "bias.pl").unlink()
    shutil.copy(task / "exs.pl", task / "test.pl")
    rules = write("rules.concept", rule)
    for data in (task, task / "test.pl"):
        assert cli("score", rules, data, "--json").json["accuracy"] == 1
        assert [found.row for found in pc.load(rules).predict(pc.load(data))] == [("1",), ("2",)]
    assert "bias.pl does not exist" in cli("check", task).out
    for command in ("learn", "rule", "space"):
        run = cli(command, task)
        assert (run.status, "bias.pl: the file does not exist" in run.err) == (2, True)


def test_predict_needs_only_the_background(cli, write, tmp_path):
    (tmp_path / "new").mkdir()
    write("new/bk.pl", "p(a).")
    run = cli("predict", write("rules.concept", "IF p(x) THEN f(x)"), tmp_path / "new", "--json")
    assert len(run.json["tuples"]) == 1


@needs_swipl
def test_written_rules_may_use_prolog_that_the_bias_does_not_reach(tmp_path):
    bias = "head_pred(f,1). body_pred(p,1)."
    task = pc.load(folder(tmp_path, "p(1). big(X) :- X > 3.", bias, "pos(f(5)). neg(f(1))."))
    assert task.prolog is None
    assert pc.parse("IF big(x) THEN f(x)").score(task).accuracy == 1


@pytest.mark.parametrize(
    ("name", "corrections"),
    [
        (
            "capitals",
            [
                ("bias.pl", "head_pred(Halt,1).", "head_pred(halt,1)."),
                ("bias.pl", "body_pred(IsTram,1).", "body_pred(is_tram,1)."),
                ("exs.pl", "pos(Halt(a)). neg(Halt(b)).", "pos(halt(a)). neg(halt(b))."),
                ("bk.pl", "IsTram(a).", "is_tram(a)."),
            ],
        ),
        (
            "hyphen",
            [
                ("bias.pl", "body_pred(leaf-form,2).", "body_pred(leaf_form,2)."),
                ("bk.pl", "leaf-form(p1,round).", "leaf_form(p1,round)."),
            ],
        ),
    ],
)
def test_each_bad_name_is_shown_corrected(name, corrections, cli, tmp_path):
    task = shutil.copytree(FAULTS / name, tmp_path / name)
    for file, wrong, right in corrections:
        run = cli("check", task)
        assert (run.status, f"{file}:" in run.err) == (2, True)
        assert run.err.endswith(f"Write: {right}\n")
        (task / file).write_text((task / file).read_text().replace(wrong, right))
    assert pc.learn_rules(pc.load(task)).size == 2


def test_a_hyphen_in_an_example_is_corrected_too(cli, tmp_path):
    task = folder(tmp_path, "p(a).", "head_pred(is_big,1). body_pred(p,1).", "pos(is-big(a)).")
    assert "Write: pos(is_big(a))." in cli("check", task).err


def test_a_closed_world_gives_the_missing_negatives(cli):
    answer = cli("learn", FAULTS / "no-negatives.b", "--world", "closed")
    assert 'IF coat(x, "fur") THEN sort_of(x, "beast")' in answer.out
    assert "no negative example" not in answer.out + answer.err


@pytest.mark.parametrize("command", ["learn", "rule", "check"])
@pytest.mark.parametrize("source", ["aleph", "popper", "language", "triples"])
def test_a_lack_of_negatives_is_named(source, command, cli, write, tmp_path):
    data = {
        "aleph": [FAULTS / "no-negatives.b"],
        "popper": [
            folder(tmp_path / "t", "p(a).", "head_pred(f,1). body_pred(p,1).", "pos(f(a)).")
        ],
        "language": [write("open.concept", "world open\nBig(a). Big(b).\n+ Good(a)\n")],
        "triples": [
            write("kin.tsv", "a\twed\tb\nb\twed\ta\na\tknows\tb\nb\tknows\ta\n"),
            *("--triples", "--target", "wed", "--world", "open"),
        ],
    }
    run = cli(command, *data[source])
    assert "There is no negative example" in run.out + run.err
    assert "--world closed" in run.out + run.err


@needs_swipl
def test_a_prolog_background_is_not_told_to_close_its_world(tmp_path):
    task = folder(tmp_path, "p(X) :- X > 0.", "head_pred(f,1). body_pred(p,1).", "pos(f(1)).")
    note = pc.learn_rules(pc.load(task)).notes[-1]
    assert ("no negative example" in note, "closed" in note) == (True, False)


def test_a_database_with_one_class_is_named_too(cli, tmp_path):
    with sqlite3.connect(path := tmp_path / "shop.db") as database:
        database.executescript(
            "CREATE TABLE users(id INTEGER PRIMARY KEY, plan TEXT, churn TEXT);"
            "INSERT INTO users VALUES (1, 'a', 'yes'), (2, 'a', 'yes'), (3, 'b', 'yes');"
        )
    database.close()
    run = cli("learn", path, "--target", "users.churn", "--positive", "yes")
    assert "no negative example" in run.out + run.err


def test_a_long_chain_of_consulted_files_is_refused(write, tmp_path):
    folder(tmp_path, ":- [f0].", "head_pred(f,1). body_pred(p,1).", "pos(f(a)).")
    for number in range(60):
        write(f"f{number}.pl", f":- [f{number + 1}].")
    with pytest.raises(pc.InputError, match="more than 50 deep"):
        pc.load(tmp_path)
