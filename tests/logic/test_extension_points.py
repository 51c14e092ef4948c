"""Built-ins and computed relations from outside the package get true proofs."""

import math
from collections import Counter

import pytest

import pyconcept as pc
from pyconcept.logic import BUILTINS, Builtin, Relation

SUM = Builtin(3, lambda a, b, c: a + b == c, "Sum({0}, {1}, {2})", "", "", learned=True)
PLUS = Builtin(3, lambda a, b: a + b, "Plus({0}, {1}, {2})", "", "", computes=True, learned=True)


def labelled(facts, rows, is_positive, declarations=""):
    """A task with some `facts` about each row of numbers."""
    lines = [facts.format(f"e{k}", *row) for k, row in enumerate(rows)]
    lines += [f"{'+' if is_positive(*row) else '-'} T(e{k})" for k, row in enumerate(rows)]
    return pc.parse("\n".join([declarations, *lines]))


def test_a_builtin_may_have_a_variable_twice(monkeypatch):
    monkeypatch.setitem(BUILTINS, "Sum", SUM)
    rows = [(1, 2), (3, 6), (5, 10), (1, 3), (3, 5), (3, 7), (5, 9), (5, 11), (2, 2), (4, 6)]
    rows += [(2, 6), (4, 10), (6, 10), (1, 1)]
    task = labelled("A({0}, {1}). C({0}, {2}).", rows, lambda a, c: c == 2 * a)
    program = pc.learn_rules(task)
    (rule,) = program
    assert program.optimal and str(rule) == "IF A(x, y) AND C(x, z) AND Sum(y, y, z) THEN T(x)"
    assert list(pc.version_space(task, max_conditions=3)) == [rule]


def test_a_builtin_that_computes_is_tried(monkeypatch):
    monkeypatch.setitem(BUILTINS, "Plus", PLUS)
    rows = [(a, b, a + b + error) for a, b in [(1, 2), (4, 5), (6, 2)] for error in (-1, 0, 1)]
    task = labelled("R({}, {}, {}, {}).", rows, lambda a, b, c: c == a + b)
    program = pc.learn_rules(task, max_variables=4)
    assert program.optimal and program.size == 3 and "Plus" in program.within


@pytest.mark.parametrize(
    "text", ["Add({0}, {1}, {2})", "{2} is {0} plus {1}", "Plus({1}, {0}, {2})"]
)
def test_a_builtin_that_could_not_be_read_back_is_refused(monkeypatch, text):
    monkeypatch.setitem(BUILTINS, "Plus", PLUS._replace(text=text))
    task = labelled("R({}, {}, {}).", [(1, 2), (4, 5)], lambda a, b: a + b > 8)
    with pytest.raises(pc.InputError) as refusal:
        pc.learn_rules(task)
    assert '"Plus({0}, {1}, {2})"' in refusal.value.mend


def test_a_computed_number_can_be_compared(monkeypatch):
    monkeypatch.setitem(BUILTINS, "Plus", PLUS)
    rows = [(a, b) for a in range(1, 7) for b in range(1, 7)]
    program = pc.learn_rules(labelled("R({}, {}, {}).", rows, lambda a, b: a + b > 8))
    assert program.optimal and program.size == 4
    new = pc.parse(str(program)).predict(pc.parse("R(big, 20, -3). R(small, 20, -13)."))
    assert [found.row for found in new] == [("big",)]


def test_a_computed_number_can_be_the_answer(monkeypatch):
    monkeypatch.setitem(BUILTINS, "Plus", PLUS)
    task = pc.parse("R(a, 1, 2). R(b, 4, 5). R(c, 2, 2).\n+ T(a, 3)\n+ T(b, 9)\n+ T(c, 4)")
    program = pc.learn_rules(task)
    assert program.optimal and program.size == 3
    assert [found.row for found in program.predict(pc.parse("R(d, 10, 20)."))] == [("d", "30")]


def cars(task):
    counts = Counter(train for train, _ in task.rows("HasCar"))
    yield Relation("Cars", ["train", "number"], counts.items())


@pytest.mark.parametrize("declaration", ["", "relation HasCar(train, car)"])
def test_computed_numbers_give_the_rule_that_facts_give(declaration):
    facts = [f"HasCar(t{train}, c{train}{car})." for train in range(1, 5) for car in range(train)]
    signs = ["- East(t1)", "- East(t2)", "+ East(t3)", "+ East(t4)"]
    task = pc.parse("\n".join([declaration, *facts, *signs])).with_conditions(cars)
    found = (*pc.learn_rules(task), pc.best_rule(task).rule)
    found += tuple(pc.version_space(task, max_conditions=2))
    assert list(map(str, found)) == ["IF Cars(x, y) AND y > 2 THEN East(x)"] * 3


def computing(monkeypatch, function, asp=""):
    """A written rule that applies a function of two numbers."""
    builtin = Builtin(3, function, "F({0}, {1}, {2})", asp, "", computes=True)
    monkeypatch.setitem(BUILTINS, "F", builtin)
    return pc.parse("IF Pair(a, b) AND F(a, b, c) THEN T(c)")


@pytest.mark.parametrize(
    ("function", "value"),
    [
        (lambda a, b: math.gcd(a, b), "6"),
        (lambda a, b: math.gcd(abs(a - b) * 2, b**2), "12"),
        (lambda a, b: a / b, "2r3"),
        (lambda a, b: (a + b) / 9, "10r3"),
        (lambda a, b: 1 / (b - a), "1r6"),
        (lambda a, b: a**-1, "1r12"),
        (lambda a, b: 3 ** (a - b), "1r729"),
        (lambda a, b: a & b, "0"),
    ],
)
def test_a_builtin_gets_integers_that_divide_exactly(monkeypatch, function, value):
    rules = computing(monkeypatch, function)
    assert [p.row for p in rules.predict(pc.parse("Pair(12, 18.0)."))] == [(value,)]


@pytest.mark.parametrize(
    ("asp", "cause"),
    [
        ("{2} = {0} + {1}", "on 1, 1 it gives 2, and the function gives 1"),
        ("{2} = = {0}", "is not valid"),
        ("{3} = {0}", "is not valid"),
        ("", "has no ASP format"),
    ],
)
def test_a_wrong_asp_format_is_not_exported(monkeypatch, asp, cause):
    with pytest.raises(pc.InputError, match=cause):
        computing(monkeypatch, math.gcd, asp).export("asp")


@pytest.mark.parametrize(
    "asp",
    [
        "{2} = @gcd({0}, {1})",
        "gcd({0}, {1}, {2})",
        r"{2} = #max {{ K : K = 1..{0}, {0} \ K = 0, {1} \ K = 0 }}",
    ],
)
def test_an_asp_format_may_be_right_or_call_the_users_own_code(monkeypatch, asp):
    assert asp.format("B", "C", "A") in computing(monkeypatch, math.gcd, asp).export("asp")


def test_the_asp_format_of_a_test_is_checked(monkeypatch):
    swapped = Builtin(2, lambda a, b: b % a == 0, "Divides({0}, {1})", r"{0} \ {1} = 0", "")
    monkeypatch.setitem(BUILTINS, "Divides", swapped)
    with pytest.raises(pc.InputError, match="on 1, 2 it gives False"):
        pc.parse("IF Pair(a, b) AND Divides(a, b) THEN T(a)").export("asp")


def test_rules_whose_builtin_is_not_defined_say_where_it_goes():
    with pytest.raises(pc.InputError, match="BUILTINS"):
        pc.parse("IF Pair(a, b) AND Divides(a, b) THEN T(a)").predict(pc.parse("Pair(2, 4)."))
