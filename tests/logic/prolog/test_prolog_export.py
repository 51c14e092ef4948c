"""A value means the same here and in Prolog, both read and exported."""

import random
from dataclasses import replace

import pytest
from locations import TESTS
from prolog_tasks import needs_swipl, swipl

import pyconcept as pc
from pyconcept.logic import Clause, Literal, Program
from pyconcept.logic.constants import constant_of, term_of
from pyconcept.logic.prolog.terms import Structure

FAULTS = TESTS / "faults" / "new-data"

# Each group spells one value, and no two groups the same.
VALUES = [
    ["a", "'a'", r"'\x61\'"],
    ['"a"'],
    ["'\"a\"'"],
    ["'A'"],
    ["1", "01", "0x1"],
    ["'1'"],
    [r"'\'1\''"],
    ["1.0", "1.00", "0.1e1"],
    ["1.5", "1.50"],
    ["'1.5'"],
    ["'1.50'"],
    ["-2"],
    ["'007'"],
    ["1.0e22", "10.0e21"],
    ["12345678901234567890"],
    ["f(a,1.5)", "f( 'a', 1.50 )"],
    ["'f(a,1.5)'"],
    ["f('a,1.5')"],
    ["a-1", "-(a,1)"],
    ["'it''s (so)'", r"'it\'s (so)'"],
    [r"'a\nb\\'"],
    ["'[]'"],
    ["''"],
    ["dynamic"],
]
# Ordinary names, built-ins that a file may define, library predicates and operators.
RELATIONS = [("p", 1), ("q", 2), ("succ", 2), ("member", 2), ("last", 2), ("table", 1), ("mod", 2)]


def popper_task(folder, bk, exs=""):
    for name, text in {"bias": "head_pred(t,1).", "bk": bk, "exs": exs}.items():
        (folder / f"{name}.pl").write_text(text, "utf-8")
    return pc.load(folder)


def random_clause(rng, head, relations, constants):
    def literal(variables, negated=False):
        name, arity = rng.choice(relations)
        terms = [rng.choice(constants if rng.random() < 0.25 else variables) for _ in range(arity)]
        return Literal(name, tuple(terms), negated)

    body = [Literal("id", (0, 3)), *(literal([0, 1, 2]) for _ in range(rng.randint(1, 2)))]
    bound = [variable for part in body for variable in part.variables]
    if rng.random() < 0.4 and (denied := literal(bound, True)).relation not in ("t", "p"):
        body.append(denied)
    if rng.random() < 0.4:
        body.append(Literal("!=", (rng.choice([*constants, *bound]), rng.choice(bound))))
    return Clause.of(Literal(head, (0,)), rng.sample(body, len(body)))


@needs_swipl
def test_exported_prolog_agrees_with_predict(tmp_path):
    cases, expected = [], []
    for seed in range(150):
        rng = random.Random(seed)
        first = rng.randrange(len(VALUES))
        values = (VALUES * 2)[first : first + 4]
        bk = "".join(f"id({rng.choice(value)},n{n}).\n" for n, value in enumerate(values))
        for name, arity in rng.sample(RELATIONS, 5):
            for _ in range(4 * arity - 2):
                bk += f"{name}({','.join(rng.choice(rng.choice(values)) for _ in range(arity))}).\n"
        task = popper_task(tmp_path, bk)
        task = replace(task, facts={**dict.fromkeys(RELATIONS, ()), **task.facts})
        numbers = dict(task.rows("id"))
        assert len(numbers) == 4
        rules = [random_clause(rng, "t", [*RELATIONS, ("t", 1)], [*numbers]) for _ in range(2)]
        background = [random_clause(rng, "p", RELATIONS, [*numbers])]
        program = Program(tuple(rules), tuple(background))
        saved = pc.parse(str(program))
        assert saved == program
        texts = rng.sample([bk, saved.export("prolog")], 2)
        cases.append((["".join(texts)] if seed % 3 == 0 else texts, "X^(t(X), id(X,I))"))
        expected.append(f"[{','.join(sorted(numbers[p.row[0]] for p in saved.predict(task)))}]")
    assert len(set(expected)) > 10
    assert swipl(tmp_path, cases) == expected


@needs_swipl
def test_a_relation_may_be_named_like_any_built_in(tmp_path):
    listed = "set_prolog_flag(access_level, system), current_predicate(system:N/A), I = [N,A]"
    [names] = swipl(tmp_path, [([], f"N^A^({listed})")])
    pairs = [pair.rsplit(",", 1) for pair in names[2:-2].split("],[")]
    rules, background = [], []
    for name, arity in pairs:
        if name.isidentifier() and arity != "0":
            atom = Literal(name, (0,) * int(arity))
            background.append(Clause(atom, (Literal("d", (0,)),)))
            rules.append(Clause(Literal("t", (1,)), (atom, Literal(f"is_{len(rules)}", (0, 1)))))
    facts = "d(0).\n" + "".join(f"is_{n}(0,{n}).\n" for n in range(len(rules)))
    exported = Program(tuple(rules), tuple(background)).export("prolog")
    assert len(rules) > 500
    assert swipl(tmp_path, [([facts, exported], "t(I)")]) == [
        f"[{','.join(map(str, range(len(rules))))}]"
    ]


@needs_swipl
def test_learned_programs_cover_their_positives_in_prolog(tmp_path):
    cases = [
        ("float-constant.concept", "price(a,1.5). price(c,1.5). price(b,2.5).", "cheap(I)"),
        ("builtin-name.concept", "s(a). s(c). u(b).", "t(I)"),
        ("facts-and-rules", (FAULTS / "facts-and-rules" / "bk.pl").read_text(), "f(I)"),
    ]
    runs = [
        ([facts, pc.learn_rules(pc.load(FAULTS / name)).export("prolog")], goal)
        for name, facts, goal in cases
    ]
    runs.append(([Program((), head=("T", 1)).export("prolog")], "t(I)"))
    assert swipl(tmp_path, runs) == ["[a,c]", "[a,c]", "[a,c]", "[]"]


def test_a_quoted_atom_is_not_a_number():
    assert pc.learn_rules(pc.load(FAULTS / "quoted-atoms")).export() == "h(A) :- f(A).\n"


def test_equal_floats_are_one_value():
    with pytest.raises(pc.NoAnswerError):
        pc.learn_rules(pc.load(FAULTS / "equal-floats"))


@pytest.mark.parametrize("name", ["ann", "New York", "Smith (J)", "007", "f(X)", "'", "a. b(c)"])
def test_an_atom_that_passes_for_nothing_else_is_its_name(name):
    assert (constant_of(Structure(name)), term_of(name)) == (name, Structure(name))


@pytest.mark.parametrize(
    ("constant", "found"),
    [('"1.5"', "a"), ('"1.50"', "a"), ('"2.00"', "b"), ('"g(x,2)"', "c"), ('"New York"', "d")],
)
def test_constants_as_the_first_release_saved_them(tmp_path, constant, found):
    task = popper_task(tmp_path, "q(a,1.50). q(b,2.00). q(c,g(x,2)). q(d,'New York'). q(e,2).")
    assert [p.row for p in pc.parse(f"IF q(x, {constant}) THEN t(x)").predict(task)] == [(found,)]
