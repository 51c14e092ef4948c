"""A program pickles as its text, with what the text leaves out."""

import pickle
import pickletools
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

import pyconcept as pc
from pyconcept.logic import Relation


def restored(program):
    data = pickle.dumps(program)
    words = {word for _, word, _ in pickletools.genops(data) if isinstance(word, str)}
    assert {word for word in words if word.startswith("pyconcept")} == {"pyconcept"}
    back = pickle.loads(data)
    assert (back, back._saved(), back.to_json()) == (program, program._saved(), program.to_json())
    return back


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ancestor", {"recursion": True}),
        ("daughter", {"invent": True, "observed": True}),
        ("trains", {"noise": True, "cost": "positive=3", "folds": 2}),
        ("trains", {"method": "covering"}),
        ("daughter", {"noise": True}),  # which has no rules
    ],
)
def test_a_learned_program_comes_back_whole(name, options, examples):
    task = pc.load(examples / f"{name}.concept")
    program = pc.learn_rules(task, **options)
    assert restored(program).predict(task) == program.predict(task)


def test_rules_for_a_database_keep_their_query(examples, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        db.executescript((examples / "shop.sql").read_text())
    program = pc.learn_rules(pc.load(tmp_path / "shop.db", target="customers.returns"))
    assert restored(program).export("sql") == program.export("sql")


def test_rules_for_prolog_keep_their_names():
    program = pc.parse("IF length(x, y) THEN size(x, y)\nallow prolog")
    assert "length(A,B)" in restored(program).export("prolog").replace("r_length", "")


def test_written_rules_are_still_checked_for_missing_quotes():
    program = restored(pc.parse("IF Color(x, red) THEN Hot(x)"))
    with pytest.raises(pc.InputError, match="in quotes"):
        program.predict(pc.parse("Color(a, red)."))


def three_cars(task):
    cars = Counter(train for train, _ in task.rows("HasCar"))
    yield Relation("ThreeCars", ["train"], [(train,) for train, n in cars.items() if n >= 3])


def test_a_function_for_conditions_is_pickled_by_name(examples):
    program = pc.learn_rules(pc.load(examples / "trains.concept").with_conditions(three_cars))
    new = pc.parse("HasCar(new, a). HasCar(new, b). HasCar(new, c). Closed(a). Long(b).")
    assert list(map(str, restored(program).predict(new))) == ["East(new)"]
