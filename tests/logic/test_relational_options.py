"""Constants, numbers and known facts by option and by declaration, and their hints."""

import re

import pytest

import pyconcept as pc

PAINT = "paint(v1,red). paint(v2,blue). paint(v3,red). paint(v4,blue). paint(v5,green)."
FAST = "pos(fast(v1)). pos(fast(v3)). neg(fast(v2)). neg(fast(v4)). neg(fast(v5))."
PACE = """pos(pace(v1,quick)). pos(pace(v3,quick)). pos(pace(v2,slow)). pos(pace(v4,slow)).
    neg(pace(v1,slow)). neg(pace(v2,quick))."""
POWER = " power(v1,90). power(v2,40). power(v3,120.5). power(v4,55). power(v5,10)."
TASKS = {
    "--constants": ("head_pred(fast,1). body_pred(paint,2).", PAINT, FAST),
    "--constants, in a head": ("head_pred(pace,2). body_pred(paint,2).", PAINT, PACE),
    "--numbers": ("head_pred(fast,1). body_pred(power,2). max_body(2).", POWER, FAST),
    "--inequality": (
        "head_pred(fast,1). body_pred(beat,2).",
        "beat(v1,a). beat(v1,b). beat(v3,a). beat(v3,b). beat(v2,a). beat(v4,b). beat(v5,a).",
        FAST,
    ),
}
TYPED = """head_pred(fast,1). body_pred(paint,2). body_pred(power,2).
    type(fast,(car,)). type(paint,(car,hue)). type(power,(car,real))."""


@pytest.fixture
def folder(tmp_path):
    def write(bias, bk, exs):
        for name, text in {"bias": bias, "bk": bk, "exs": exs}.items():
            (tmp_path / f"{name}.pl").write_text(text)
        return tmp_path

    return write


@pytest.mark.parametrize("name", TASKS)
def test_a_hint_names_an_option_that_then_gives_a_program(cli, folder, name):
    path, option = folder(*TASKS[name]), name.split(",")[0]
    refusal = cli("learn", path)
    assert refusal.status == 1 and option in refusal.err and "allow " not in refusal.err
    size = cli("learn", path, option, "--json").json["size"]
    assert pc.learn_rules(pc.load(path), **{option[2:]: True}).size == size <= 4


@pytest.mark.parametrize(
    ("declared", "rule"),
    [
        ("magic_value_type(hue).", 'paint.x, "red".'),
        ("magic_value(paint,1).", 'paint.x, "red".'),
        ("magic_value_all.", 'paint.x, "red".'),
        ("numerical_pred(geq,2). type(geq,(real,real)).", r"power.x, y. AND y > [678]0"),
    ],
)
def test_declarations_of_constants_and_numbers(folder, declared, rule):
    program = pc.learn_rules(pc.load(folder(TYPED + declared, PAINT + POWER, FAST)))
    assert re.fullmatch(f"IF {rule} THEN fast.x.", str(program.rules[0])) and len(program) == 1


def test_numbers_are_compared_only_on_request_and_keys_never(folder):
    path = folder(TYPED, (PAINT + POWER).replace("(v", "("), FAST.replace("(v", "("))
    assert pc.load(path).bias.numbers == ()
    assert pc.load(path, numbers=True).bias.numbers == ("real",)


def test_declarations_that_are_not_honoured_are_named(folder):
    bias = TYPED + "numerical_pred(add,3). bounds(add,1,(0,9)). max_magic(2)."
    notes = " ".join(pc.load(folder(bias, PAINT + POWER, FAST)).notes)
    assert all(word in notes for word in ("not used: add", "bounds is not", "max_magic is not"))


def test_prolog_that_the_bias_cannot_reach_is_set_aside(folder):
    unused = """:- use_module(library(lists)). ring(a,[x,y]). big(X) :- X > 1, !.
        odd(X) :- ring(X,_). loop(X) :- fast(X). far(X) :- nowhere(X)."""
    task = pc.load(folder(*TASKS["--constants"][:1], f"{PAINT}\n{unused}", FAST), constants=True)
    assert not task.prolog and not task.background
    assert "not needed: directives, ring/2, big/1" in task.notes[0]
    assert pc.learn_rules(task).size == 2


def test_facts_of_the_target_in_a_folder_are_known_facts(cli, folder):
    path = folder(
        "head_pred(wed,2). body_pred(wed,2). body_pred(knows,2). enable_recursion.",
        "wed(a,b). wed(c,d). knows(a,c).",
        "pos(wed(b,a)). pos(wed(d,c)). neg(wed(a,c)).",
    )
    assert "IF wed(y, x) THEN wed(x, y)" in cli("learn", path, "-o", path / "r.rules").out
    assert cli("score", path / "r.rules", path, "--json").json["accuracy"] == 1


def test_observed_lets_each_example_use_the_others():
    text = "Knows(a, c).\n+ Wed(a, b). + Wed(b, a). + Wed(c, d). + Wed(d, c)."
    program = pc.learn_rules(pc.parse(text), observed=True)
    assert program == pc.learn_rules(pc.parse(text, observed=True))
    assert str(program.rules[0]) == "IF Wed(y, x) THEN Wed(x, y)"


def test_tables_refuse_them(cli, examples):
    run = cli("learn", examples / "gym.csv", "--constants")
    assert run.status == 2 and "--constants is for relational data" in run.err


def test_a_relation_that_the_data_lacks_is_an_error_unless_it_is_declared():
    program = pc.parse("IF Person(x) AND NOT Owes(x, _) THEN Clear(x)")
    with pytest.raises(pc.InputError, match=r"need Owes\(_, _\)"):
        program.predict(pc.parse("Person(ann)."))
    assert len(program.predict(pc.parse("relation Owes(p, q)\nPerson(ann)."))) == 1
