"""A background means what it means in SWI-Prolog, whether or not it happens to be Datalog."""

import os
import subprocess
from itertools import product
from random import Random

import pytest
from locations import TESTS
from prolog_tasks import answers_to, folder, needs_swipl

import pyconcept as pc

pytestmark = needs_swipl

FAULTS = TESTS / "faults" / "prolog"


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("conditional", "IF p(x) THEN f(x)"),
        ("end-of-file", "IF p(x) THEN f(x)"),
        ("built-in", "IF succ(x, z) AND succ(z, y) THEN f(x, y)"),
        ("own-gt.b", "IF gt(x, y) THEN wins(x, y)"),
        ("guarded-clause", "IF p(x) THEN f(x)"),
        ("mode-table", "IF dist(x, y, z) AND two(z) THEN f(x, y)"),
        ("accents", "IF up(x) THEN f(x)"),
    ],
)
def test_valid_prolog_gives_its_rule(name, rule, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    assert list(map(str, pc.learn_rules(pc.load(FAULTS / name)))) == [rule]


def test_a_deep_term_is_refused_by_line(cli):
    run = cli("learn", FAULTS / "deep-term")
    assert run.status == 2
    assert "bk.pl:1:1: terms nest deeper than 20" in run.err


@pytest.mark.parametrize(
    "text",
    [
        "p(X) :- deep(5000, X).\ndeep(0, a) :- !.\ndeep(N, f(X)) :- M is N - 1, deep(M, X).",
        "p(X) :- deep(5000, X).\ndeep(0, a) :- !.\ndeep(N, [X]) :- M is N - 1, deep(M, X).",
        "p(" + "f(" * 200_000 + "a" + ")" * 200_001 + ".",
    ],
    ids=["computed", "list", "written"],
)
def test_any_deep_term_is_refused(text):
    with pytest.raises(pc.InputError, match=r"bk\.pl.*deep"):
        answers_to(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p(X) :- numlist(1, 3000, L), append(L, end, M), length(L, X), M = [_|_].", ["3000"]),
        ("p([a, b | c]).", ["[a,b|c]"]),
        # Its own predicates may take a goal.
        (
            "p(X) :- map(succ, [1], X).\nmap(_, [], []).\nmap(G, [A], [B]) :- call(G, A, B).",
            ["[2]"],
        ),
        ("p(X) :- member(X, [1, 2]), no(X = 1).\nno(G) :- G, !, fail.\nno(_).", ["2"]),
        ("p(X) :- lists:last([a, b], X).", ["b"]),
        ("p(X) :- last([a], X).\nlast(_, mine).", ["mine"]),
        ("user:p(1).\nuser:(p(2) :- true).\nuser:p(3) :- true.", ["1", "2", "3"]),
        # Directives run in their place, and `initialization` at the end.
        (":- forall(between(1, 2, N), assertz(p(N))).", ["1", "2"]),
        (":- dynamic p/1.\np(1).\n:- retractall(p(_)).\np(2).", ["2"]),
        (":- initialization(add).\nadd :- q(X), assertz(p(X)).\nq(7).", ["7"]),
        (':- set_prolog_flag(double_quotes, chars).\np("ab").', ["[a,b]"]),
        (":- op(200, xfy, [>>>]).\np(X) :- a >>> b >>> c = _ >>> X.", ["'>>>'(b,c)"]),
        # Conditional compilation.
        (":- if(fail).\np(1) p.\n:- elif(1 < 2).\np(2).\n:- else.\np(3).\n:- endif.", ["2"]),
        (":- if(fail).\n:- if(halt).\n:- else.\np(1).\n:- endif.\n:- endif.\np(2).", ["2"]),
        (":- if(\\+ current_predicate(succ/2)).\np(1).\n:- endif.\np(2).", ["2"]),
        ("on.\n:- if((on, current_prolog_flag(dialect, swi))).\np(1).\n:- endif.", ["1"]),
        # Tabling.
        (":- table p(lattice(add/3)).\np(1). p(2).\nadd(A, B, C) :- C is A + B.", ["3"]),
        (":- table p(po('<'/2)).\np(1).", ["1"]),
        (":- table l//0.\nl --> l, [a] ; [].\np(yes) :- phrase(l, [a, a]).", ["yes"]),
        ("p(X) :- q(2, X).\nq(N, X), N < 2 => X = low.\nq(_, X) => X = high.", ["high"]),
    ],
)
def test_ordinary_prolog_keeps_its_meaning(text, expected):
    assert answers_to(text) == expected


def test_a_built_in_name_is_left_to_swi_prolog(tmp_path):
    bias, examples = "head_pred(f,1). body_pred(write,2).", "pos(f(ann)). neg(f(bob))."
    with pytest.raises(pc.InputError, match=r"bk\.pl:1: write/2 is built into SWI-Prolog"):
        pc.learn_rules(pc.load(folder(tmp_path, "write(ann, book).", bias, examples)))


def test_a_consulted_file_is_read_in_its_place(tmp_path):
    bk = "size(1).\n:- [more].\nsize(3).\np(X) :- findall(S, size(S), [_, X, _])."
    folder(tmp_path, bk, "head_pred(f,1). body_pred(p,1).", "pos(f(2)). neg(f(3)).")
    (tmp_path / "more.pl").write_text("size(2).")
    assert pc.learn_rules(pc.load(tmp_path)).size == 2


# Each group has spellings of one constant, or of constants that are easily confused.
CONSTANTS = [
    ["a", "'a'", "'\\x61\\'", '"a"'],
    ["b", "f(b)", "f( b )", "'f(b)'"],
    ["1", "1.0", "1.00", "'1'", "0b1", "1.0e0"],
    ["-1", "-(1)", "- 1", "0'a", "97"],
    ["'Ł'", "ł", "'New York'", "'it''s'", "'it\\'s'"],
    ["a-b", "-(a,b)", "a-b-c", "a-(b-c)", "(a,b)", "{a}", "'{}'(a)", "'[]'", "a:b", "2**3"],
]
RELATIONS = {"e": 2, "g": 2, "u": 1, "p": 1, "q": 2, "r": 1}  # each rule reads earlier ones
VARIABLES = ["X", "Y", "Ł"]


def random_background(random):
    """Mostly Datalog. Each of its other features is rare, so that many have just one."""
    constants = [c for group in random.sample(CONSTANTS, 2) for c in random.sample(group, 3)]
    names = list(RELATIONS)

    def atom(name, terms):
        return (
            f"{name}({random.choice([',', ', ']).join(random.choices(terms, k=RELATIONS[name]))})"
        )

    def rule(name):
        earlier = names[: names.index(name)]
        body = [atom(random.choice(earlier), VARIABLES * 3 + constants[:1]) for _ in range(2)]
        bound = [v for v in VARIABLES if v in "".join(body).replace("'Ł'", "").replace("York", "")]
        bound = bound or constants
        one, other = random.choices(bound, k=2)
        denied = atom(random.choice(earlier), [*bound, "_"])
        tests = [f"\\+ {denied}", f"not({denied})", f"({one}) \\= ({other})", f"({one}) \\== a"]
        if random.random() < 0.6:
            body.insert(random.choice([2, 2, 2, 2, 1, 0]), random.choice(tests))
        return f"{atom(name, bound)} :- {', '.join(body)}."

    lines = [f"{atom(name, constants)}." for name in "eguegueguepqr"]
    lines += [rule(name) for name in "ppqr"]
    one, other = (atom("u", constants) for _ in range(2))
    features = [
        f":- if(fail).\n{one}.\n:- else.\n{other}.\n:- endif.",
        ":- if(fail).\nunrelated(a).\n:- endif.",
        f"end_of_file.\n{one}.",
        f"user:{one}.",
        f":- assertz({one}).",
        f"/* {one}. */ % {other}.",
        "g --> [].",
        "u(X) :- atom(X), e(X, _).",
        ":- op(500, xfy, -).",
        ":- set_prolog_flag(double_quotes, atom).",
        "unrelated(X) :- X is 1 + 1.",
    ]
    random.shuffle(lines)
    for feature in random.sample(features, random.choice([0, 0, 1, 1, 2])):
        lines.insert(random.randrange(len(lines)), feature)
    if random.random() < 0.3:
        lines = [":- table q/2.", *lines, "q(X, Y) :- q(X, Z), q(Z, Y)."]
    declared = ", ".join(f"{name}/{arity}" for name, arity in RELATIONS.items())
    lines = [f":- dynamic {declared}.", f":- discontiguous {declared}.", *lines, ""]
    return "\n".join(lines), constants


def true_in_plain_swipl(path, goals):
    """Which of the ground goals are true, once the folder's bk.pl is consulted."""
    (path / "goals.pl").write_text("".join(f"goal({goal}).\n" for goal in goals), "utf-8")
    ask = "consult(goals), consult(bk), forall(goal(G), (G -> write(1) ; write(0)))"
    command = ["swipl", "-q", "-f", "none", "-g", ask, "-t", "halt"]
    options = {"stdin": subprocess.DEVNULL, "env": os.environ | {"LC_ALL": "C.UTF-8"}}
    done = subprocess.run(command, cwd=path, capture_output=True, timeout=60, **options)
    assert b"ERROR" not in done.stderr, done.stderr
    return [digit == ord("1") for digit in done.stdout]


def test_the_fast_path_agrees_with_plain_swi_prolog(tmp_path):
    """Each relation is scored on every tuple, as the body of a written rule."""
    paths = {"Datalog": 0, "Prolog": 0}
    for seed in range(40 * int(os.environ.get("PYCONCEPT_ORACLE_SCALE", 1))):
        random = Random(seed)
        text, constants = random_background(random)
        name = random.choice("ppqqrru")
        rows = [",".join(row) for row in product(constants, repeat=RELATIONS[name])]
        bias = f"head_pred(f,{RELATIONS[name]}). body_pred({name},{RELATIONS[name]})."
        path = folder(tmp_path / str(seed), text, bias, "")
        truths = true_in_plain_swipl(path, [f"{name}({row})" for row in rows])
        signs = ("pos" if is_true else "neg" for is_true in truths)
        listed = (f"{sign}(f({row})).\n" for sign, row in zip(signs, rows, strict=True))
        (path / "exs.pl").write_text("".join(listed), "utf-8")
        task, variables = pc.load(path), "x, y"[: 3 * RELATIONS[name] - 2]
        rule = pc.parse(f"IF {name}({variables}) THEN f({variables})")
        assert rule.score(task).mistakes == 0, (seed, text)
        paths["Prolog" if task.prolog else "Datalog"] += 1
    assert min(paths.values()) >= 10
