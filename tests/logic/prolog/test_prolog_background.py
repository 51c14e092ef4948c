"""Tasks with lists, arithmetic and cuts, from their files to saved and exported programs."""

import subprocess

import pytest
from prolog_tasks import LISTS, declared, examples, folder, list_task, needs_swipl

import pyconcept as pc

pytestmark = needs_swipl

LONG = list(range(40))


@pytest.fixture
def mirror(tmp_path):
    lists = [[1, 2, 3], [4, 5], [7, 1, 8, 2, 9], [3, 4, 6, 5]]
    wrong = [([1, 2], [1, 2]), ([1, 2, 3], [3]), ([1, 2], []), ([1, 2, 3], [2, 3, 1])]
    pairs = [(items, items[::-1]) for items in lists]
    return list_task(tmp_path / "mirror", "+list -list", "first rest nothing snoc", pairs, wrong)


def in_swipl(goal, *files):
    command = ["swipl", "-q", "--on-error=status", "-g", goal, "-t", "halt", *map(str, files)]
    return subprocess.run(command, stdin=subprocess.DEVNULL, timeout=60).returncode == 0


def test_recursion_builds_terms_from_a_base_case_that_is_no_example(mirror, cli, tmp_path):
    saved, exported = tmp_path / "mirror.concept", tmp_path / "mirror.pl"
    answer = cli("learn", mirror, "-o", saved, "--json").json
    assert (answer["size"], answer["optimal"]) == (8, True)
    assert [rule["correct"] for rule in answer["rules"]] == [0, 4]
    assert "calls nested at most 100 deep; terms no larger than" in answer["limits"]
    assert "Confirmed by SWI-Prolog" in saved.read_text()

    (mirror / "test.pl").write_text(examples([(LONG, LONG[::-1])], [(LONG, LONG)]))
    assert cli("score", saved, mirror / "test.pl", "--json").json["accuracy"] == 1
    (found,) = pc.load(saved).predict(pc.load(mirror / "test.pl"))
    assert found.row[1] == str(LONG[::-1]).replace(" ", "")
    assert (found.rule, found.bindings["z"]) == (2, "0")

    exported.write_text(cli("check", saved, "--export", "prolog").out)
    assert in_swipl(
        f"f({LONG}, X), X == {LONG[::-1]}, \\+ f([1,2], [1,2])", mirror / "bk.pl", exported
    )


def test_a_library_predicate_is_called_and_exported_as_it_is(cli, tmp_path):
    rows = [([1, 2, 3], 3), ([4, 5], 5)], [([1, 2, 3], 2), ([4, 5], 4)]
    task = list_task(tmp_path, "+list -item", "first rest last", *rows, bias="")
    cli("learn", task, "-o", saved := tmp_path / "learned.concept")
    (tmp_path / "learned.pl").write_text(cli("check", saved, "--export", "prolog").out)
    assert "f(A,B) :- last(A,B)." in (tmp_path / "learned.pl").read_text()
    assert in_swipl("f([7,8,9], 9)", task / "bk.pl", tmp_path / "learned.pl")
    assert "IF last(x, y) THEN f(x, y)" in cli("rule", task).out


def test_directions_are_found_when_none_are_declared(tmp_path):
    bias, rows = "head_pred(f,3). body_pred(total,3).", "#T1\npos(f(1,2,3)). neg(f(1,1,3))."
    task = pc.load(folder(tmp_path, "total(A,B,C) :- C is A + B.", bias, rows))
    program = pc.learn_rules(task)
    assert (str(program.rules[0]), program.optimal) == ("IF total(x, y, z) THEN f(x, y, z)", True)
    assert "total(in,in,out)" in program.within
    assert "lines that start with #" in task.notes[0]
    space = pc.version_space(task, max_conditions=1)
    assert str(space.classify("f(100, 200, 300)")).startswith("positive")


def test_terms_too_many_to_table_are_built_on_demand(tmp_path):
    lists = [[3 * n + k for k in range(3)] for n in range(45)]
    rows = [(one, [*one[1:], one[0]]) for one in lists], [(one, one[::-1]) for one in lists]
    task = pc.load(list_task(tmp_path, "+list -list", "first rest snoc", *rows, bias=""))
    program = pc.learn_rules(task)
    assert (program.size, program.optimal, program.mistakes) == (4, True, 0)
    assert "snoc only" not in program.within


def test_noise_and_folds(cli, tmp_path):
    right = [([7] * n, n) for n in range(1, 13)]
    wrong = [([7] * n, n + 1) for n in range(1, 9)]
    relations = "rest nothing nought plus_one"
    task = list_task(tmp_path, "+list -count", relations, [*right, ([7], 5)], wrong)
    answer = cli("learn", task, "--noise", "--json").json
    assert (answer["size"], answer["mistakes"], answer["optimal"]) == (7, 1, True)
    list_task(tmp_path, "+list -count", relations, right, [*wrong, ([7, 7], 1), ([7] * 3, 2)])
    assert "100" in cli("learn", task, "--folds", 2).out.splitlines()[-1]


def test_two_calls_walk_a_tree(tmp_path):
    bk = "left(t(L,_), L). right(t(_,R), R). leaf(a). unused([])."
    modes = {"f": "+tree", "left": "+tree -tree", "right": "+tree -tree", "leaf": "+tree"}
    good = ["t(a,a)", "t(t(a,a),t(a,t(a,a)))", "t(t(t(a,a),a),a)"]
    bad = [t[:at] + "b" + t[at + 1 :] for t in good for at in range(len(t)) if t[at] == "a"]
    rows = examples([[tree] for tree in good], [[tree] for tree in bad])
    task = folder(tmp_path, bk, declared("f", modes) + "enable_recursion.", rows)
    program = pc.learn_rules(pc.load(task))
    assert [[t.relation for t in rule.body].count("f") for rule in program.rules] == [0, 2]
    assert (program.size, program.optimal) == (7, True)


def test_constraints_and_limits_hold_on_demand(cli, mirror):
    bias = mirror / "bias.pl"
    bias.write_text(bias.read_text() + "\nmax_body(4). :- body_literal(_,snoc,_,_).")
    run = cli("learn", mirror, "--max-rules", 2, "--max-variables", 3)
    assert run.status == 1
    assert "no program fits" in run.err


def test_a_cut_that_changes_the_answers_is_caught(cli, tmp_path):
    bk = LISTS + "pick([X | _], X) :- !.\npick([_ | Items], X) :- pick(Items, X)."
    bias = declared("f", {"f": "+list -item", "pick": "+list -item"})
    run = cli("learn", folder(tmp_path, bk, bias, examples([([1, 2], 1)], [([1, 2], 2)])))
    assert (run.status, run.out) == (1, "")
    assert "SWI-Prolog does not confirm" in run.err
    assert "SWI-Prolog does not confirm" in cli("rule", tmp_path).err


def test_operators_grammars_and_terms_keep_their_meaning(tmp_path):
    bk = """:- op(700, xfx, ===>).
    a ===> "é\\n". b ===> 'x y'(1.5, [-1 | c]).
    word --> [a] ; [b].
    to(X, Y) :- phrase(word, [X]), X ===> Y."""
    bias = declared("f", {"f": "+key -value", "to": "+key -value"})
    rows = """pos(f(a, "é\\n")). pos(f(b, 'x y'(1.5, [-1 | c]))). neg(f(a, 'é\\n'))."""
    task = pc.load(folder(tmp_path, bk, bias, rows))
    assert [found.row for found in pc.learn_rules(task).predict(task)] == list(task.positives)


def test_a_test_file_may_bring_its_own_background(cli, tmp_path):
    folder(tmp_path, "big(1).", "head_pred(f,1). body_pred(big,1).", "pos(f(1)). neg(f(2)).")
    cli("learn", tmp_path, "-o", saved := tmp_path / "rules.concept")
    for background in ("big(2).", "big(N) :- N > 1."):
        (tmp_path / "test.pl").write_text(f"pos(f(2)).\nneg(f(1)).\n{background}")
        assert cli("score", saved, tmp_path / "test.pl", "--json").json["accuracy"] == 1


def test_check_vets_the_background(cli, mirror):
    assert "Prolog" in cli("check", mirror).out
    (mirror / "bk.pl").write_text(LISTS + "first(_, _) :- halt.")
    assert "first/2 calls halt/0" in cli("check", mirror).err


def test_recursion_learns_constants_and_cuts(tmp_path):
    inside = [[1, 50, 2], [90, 3, 4, 52], [48], [5, 99, 7, 8, 49, 1]]
    outside = [[1, 2], [90, 3, 70], [30, 60], [99, 7, 40, 8], [61]]
    rows = [[one] for one in inside], [[one] for one in outside]
    task = list_task(tmp_path / "cuts", "+list", "first rest", *rows)
    program = pc.learn_rules(pc.load(task), numbers=True)
    assert (program.size, program.optimal, program.mistakes) == (7, True, 0)
    assert {"<=", ">"} < {literal.relation for literal in program.rules[0].body}

    rows = [[[*one, 6, *one]] for one in outside], rows[1]
    task = list_task(tmp_path / "constant", "+list", "first rest", *rows)
    program = pc.learn_rules(pc.load(task), constants=True)
    assert (str(program.rules[0]), program.size) == ("IF first(x, 6) THEN f(x)", 5)


def test_written_rules_may_compute_but_need_their_relations(mirror):
    rules = pc.parse("IF first(x, a) AND first(y, b) AND c = a + 2 AND b >= c THEN f(x, y)")
    assert rules.score(pc.load(mirror)).records[0][1:] == (3, 1)
    with pytest.raises(pc.InputError, match="need second/2"):
        pc.parse("IF second(x, y) THEN f(x, y)").score(pc.load(mirror))


@needs_swipl
def test_the_facts_of_a_relation_are_used_although_its_rules_are_too_slow(cli, tmp_path):
    modes = ":- modeh(1, f(+drug)).\n:- modeb(*, ring(+drug, -ring)).\n"
    facts = "".join(f"ring(d{k}, r{k}).\n" for k in range(0, 60, 2))
    slow = "ring(_, R) :- between(1, 100000000, R), R < 0.\n"
    (task := tmp_path / "rings.b").write_text(modes + facts + slow)
    for suffix, start in ((".f", 0), (".n", 1)):
        task.with_suffix(suffix).write_text("".join(f"f(d{k}).\n" for k in range(start, 60, 2)))
    learned = cli("learn", task, "--noise", "-o", rules := tmp_path / "rules.concept")
    assert learned.out.startswith("IF ring(x, y) THEN f(x)")
    assert "as their rules are too slow: ring." in learned.out
    scored = cli("score", rules, task, "--json")
    assert scored.json["accuracy"] == 1 and "too slow: ring." in scored.err
