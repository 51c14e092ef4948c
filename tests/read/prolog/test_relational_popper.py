"""Folders in Popper's format."""

import pytest

import pyconcept as pc

BIAS = "head_pred(f,1).\nbody_pred(p,1).\nbody_pred(q,1).\n"
FILES = {"bias": BIAS, "bk": "p(a).\nq(a).\nq(b).\n", "exs": "pos(f(a)).\nneg(f(b)).\n"}


@pytest.fixture
def folder(tmp_path):
    def write(**texts):
        for name, text in (FILES | texts).items():
            (tmp_path / f"{name}.pl").write_text(text)
        return tmp_path

    return write


def learned(path):
    return pc.learn_rules(pc.load(path)).export().splitlines()


def test_unlisted_atoms_are_unlabelled(folder):
    path = folder(bk="p(a). p(c). q(b).")
    assert learned(path) == ["f(A) :- p(A)."]
    assert len(pc.load(path, world="closed").negatives) == 2


def test_prolog_as_people_write_it(folder):
    bk = """
    :- discontiguous r/2.
    % r(comment, comment).
    /* r(block,
    comment). */ r(a, 'New York'). r( b , bond(n, group(ch3, 2)) ).
    r(c,-3).
    p(X) :-
        r(X, Y), \\+ s(Y), X \\= c.
    s(bond(n,group(ch3,2))).
    """
    task = pc.load(folder(bk=bk, exs="pos(f( a )). % one\nneg(f('b')).\nneg(f(c))."))
    assert task.rows("r") == [("a", "New York"), ("b", "bond(n,group(ch3,2))"), ("c", "-3")]
    assert [note.split(": ", 1)[1][:13] for note in task.notes] == [
        "discontiguous",
        "no facts, so ",
    ]
    program = pc.learn_rules(task)
    assert (program.size, len(program.background)) == (2, 1)
    assert pc.parse(str(program)) == program


def test_generated_declarations(folder):
    bias = "head_pred(f,1). constant(p;q). body_pred(P,1) :- constant(P). surprise(1)."
    task = pc.load(folder(bias=bias))
    assert task.bias.relations == (("p", 1), ("q", 1))
    assert task.notes[0].endswith("not used: surprise.")


@pytest.mark.parametrize(
    "constraint",
    [
        ":- clause(C), not body_literal(C,q,_,_).",
        ":- body_size(_,1).",
        ":- clause(C), #count{P : body_literal(C,P,1,(0,))} != 2.",
    ],
)
def test_constraints_are_kept(folder, constraint):
    assert learned(folder(bias=BIAS + constraint)) == ["f(A) :- p(A), q(A)."]


def test_bad_bodies_are_kept_out(folder):
    path = folder(bias=BIAS + "bad_body(p, Vars) :- vars(1, Vars).", bk="p(a). q(a).")
    assert learned(path) == ["f(A) :- q(A)."]


def test_a_count_of_one_type_becomes_a_limit(folder):
    types = "type(f,(ex,)). type(p,(ex,)). type(q,(ex,)).\n"
    bias = pc.load(
        folder(bias=BIAS + types + ":- clause(C), #count{V : var_type(C,V,ex)} != 1.")
    ).bias
    assert (bias.max_of_type, bias.constraints) == ({"ex": 1}, None)


@pytest.mark.parametrize(
    ("name", "text", "line", "message"),
    [
        ("bk", "p(a).\np([1,2]).", 2, "a list"),
        ("bk", "p(a).\nq([_|_]).", 2, "a list"),
        ("bk", "q(a).\np(X) :-\n  q(X), !.", 3, "a cut"),
        ("bk", "q(1).\np(X) :- q(Y), X is Y + 1.", 2, "arithmetic"),
        ("bk", "q(1).\np(X) :- q(Y), succ(Y, X).", 2, "succ/2 is not defined"),
        ("bk", "p(a).\n:- consult(other).", 2, "directive"),
        ("bk", "p(a).\np(X).", 2, "nothing gives"),
        ("bk", "p(a).\np(b)", 2, "no full stop"),
        ("exs", "pos(f(a)).\npos(g(a)).", 2, "example is of g/1"),
        ("exs", "pos(f(a)).\nf(b).", 2, "not an example"),
        ("exs", "pos(f(a)).\npos(f(a,b)).", 2, "example is of f/2"),
        ("bk", "p(a).\nq(X) :-\n  ( p(X) ; r(X) ).", 3, "a disjunction"),
        ("bk", "p(a).\nq(a b).", 2, "b can.t stand here"),
        ("bk", "p(a).\nq(1.0e999).", 2, "number"),
        ("bk", "p(a).\nq(" + "f(" * 5000 + "a" + ")" * 5001 + ".", 2, "nest deeper"),
        ("bias", BIAS + '#include "other.pl".', 4, "#include"),
        ("bias", BIAS + "#script (python)\n#end.", 4, "#script"),
        ("bias", BIAS + ":- invented(_, _).", 4, "nothing defines invented/2"),
        ("bias", BIAS + "type(f,(a,)).", 2, "p/1 has no type"),
        ("bias", BIAS + "direction(f,(up,)).", 4, "malformed"),
        ("bias", "body_pred(p,1).", 0, "head_pred"),
    ],
)
def test_without_swipl_anything_else_is_refused_by_line(
    folder, name, text, line, message, monkeypatch
):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(pc.InputError, match=message) as raised:
        pc.load(folder(**{name: text}))
    assert raised.value.place.source.endswith(f"{name}.pl")
    assert raised.value.place.line == line


def test_a_ban_written_as_a_fact_is_kept(folder):
    path = folder(bias=BIAS + "bad_body(p, (0,)).", bk="p(a). q(a).")
    assert (learned(path), pc.load(path).notes) == (["f(A) :- q(A)."], ())


@pytest.mark.parametrize(
    "constraint",
    [
        ":- clause(C), not #count{V : var_type(C,V,ex)} > 1.",
        ":- clause(C), #count{V : var_type(C,V,ex)} < 1.",
        ":- clause(C), #count{V : var_type(C,V,ex), head_var(C,V)} > 1.",
        ":- clause(C), #sum{V : var_type(C,V,ex)} > 1.",
    ],
)
def test_other_counts_stay_constraints(folder, constraint):
    bias = pc.load(folder(bias=BIAS + constraint)).bias
    assert bias.constraints and not bias.max_of_type


def test_plain_facts_mean_the_same_before_and_after_a_rule(folder):
    facts = "r(a). r(a, 1).\nr(b,-2). pos(r(a,b)).\n"
    before, after = (pc.load(folder(bk=bk)).facts for bk in (facts, "p(X) :- r(X).\n" + facts))
    assert before == after
    assert before == {
        ("r", 1): [("a",)],
        ("r", 2): [("a", "1"), ("b", "-2")],
        ("pos", 1): [("r(a,b)",)],
    }


def test_a_number_has_one_spelling_in_a_run_of_facts_and_outside_it(folder):
    numbers = "0.0 -0.0 -0 2.0 2.00 1.10 0.0001 0.00001 1.00001 1234567.12345678 12345678901.1 1e3"
    plain, spaced = (
        pc.load(folder(bk="".join(form.format(n) for n in numbers.split()))).rows("r")
        for form in ("r({}).\n", "r( {} ).\n")
    )
    assert plain == spaced
