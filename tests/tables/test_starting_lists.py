"""Learning from an expert's list: it never gets worse, and the answer says what changed."""

import pickle

import numpy as np
import pytest

import pyconcept as pc
from pyconcept.sklearn import RuleClassifier

pytestmark = pytest.mark.filterwarnings("ignore::pyconcept.DriftWarning")

EXPERT = """
IF Plan = basic AND Age >= 30 THEN Y = yes
IF Debt > 50 THEN Y = yes
IF Region = north AND Age < 10 THEN Y = yes
ELSE Y = no
"""


def policy(seed, size=1500, noise=0.05):
    """The expert's three rules are right, nearly right and wrong, and a fourth is missing."""
    random = np.random.default_rng(seed)
    columns = {
        "Age": random.integers(0, 100, size),
        "Debt": random.integers(0, 100, size),
        "Plan": random.choice(["basic", "plus", "top"], size),
        "Region": random.choice(["north", "south", "east", "west"], size),
        "Late": (random.random(size) < 0.1) * 1,
    }
    is_yes = (columns["Plan"] == "basic") & (columns["Age"] >= 30) | (columns["Debt"] > 80)
    is_yes = (is_yes | (columns["Late"] == 1)) ^ (random.random(size) < noise)
    return columns | {"Y": np.where(is_yes, "yes", "no")}


@pytest.fixture
def files(tmp_path):
    columns = policy(0)
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    (tmp_path / "t.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    (tmp_path / "expert.rules").write_text(EXPERT)
    return tmp_path / "t.csv", "--start", tmp_path / "expert.rules"


@pytest.mark.parametrize("more", [(), ("--positive", "yes"), ("--cost", "yes=2")])
def test_it_says_what_it_kept_changed_added_and_dropped(cli, files, more):
    assert cli("learn", *files, *more, "--json").json["revision"] == {
        "kept": ["IF Plan = basic AND Age >= 30 THEN Y = yes"],
        "changed": [{"from": "IF Debt > 50 THEN Y = yes", "to": "IF Debt > 80 THEN Y = yes"}],
        "added": ["IF Late = 1 THEN Y = yes"],
        "dropped": ["IF Region = north AND Age < 10 THEN Y = yes"],
    }
    assert "which was: IF Debt > 50 THEN Y = yes" in cli("learn", *files, *more).out


def random_list(random, labels):
    tests = ["Age > {}", "Age <= {}", "Debt >= {}.5", "Debt < {}", "Plan = top", "Late > 0"]
    tests += ["Region != east", "Region IN {{north, west}}", "Age = {}", "Plan IS KNOWN"]
    lines = []
    for _ in range(random.integers(1, 5)):
        body = (
            t.format(random.integers(110))
            for t in random.choice(tests, random.integers(1, 3), False)
        )
        lines.append(f"IF {' AND '.join(body)} THEN Y = {random.choice(labels)}")
    return pc.parse("\n".join([*lines, f"ELSE Y = {labels[0]}"][: len(lines) + random.integers(2)]))


@pytest.mark.parametrize("seed", range(40))
def test_the_result_is_never_worse_than_the_start(seed):
    random = np.random.default_rng(seed)
    columns = policy(seed, random.choice([25, 120, 500]), random.choice([0, 0.1, 0.5]))
    if seed % 4 == 0:
        columns["Y"] = np.where(columns["Age"] % 7 == 0, "maybe", columns["Y"])
    data, size = pc.from_frame(columns), len(columns["Y"])
    costs = [{"cost": "equal"}, {"cost": {"yes": 5}}, {"weights": random.lognormal(0, 1, size)}]
    costs = {"cost": "equal"} | costs[seed % 3]
    start = random_list(random, data.classes)
    if seed % 5 == 0:  # a list that is hard to beat
        start = pc.parse(str(pc.learn_rules(data, method="covering")))
    more = {"time_limit": 0} if seed % 13 == 0 else {"positive": [None, "yes"][seed % 2]}
    rules = pc.learn_rules(data, start=start, **costs, **more)
    before, after = (one.score(data, **costs) for one in (start, rules))
    assert (after.cost or after.mistakes) <= (before.cost or before.mistakes) * (1 + 1e-9)
    kept, changed, added, dropped = rules.revision
    now = {*kept, *(new for _, new in changed), *added}
    assert {text for text in now if text.startswith("IF")} == set(map(str, rules))
    assert len(kept) + len(dropped) + sum(old.startswith("IF") for old, _ in changed) == len(start)
    assert pc.parse(str(rules)).predict(data) == rules.predict(data)


def test_a_good_list_is_left_as_it_is_written():
    text = "IF Debt >= 80.5 THEN Y = yes\nIF Age > 29 AND Plan = basic THEN Y = yes\n"
    start = pc.parse(f"{text}IF Late = 1 THEN Y = yes\nELSE Y = no")
    for noise in (0, 0.2):
        rules = pc.learn_rules(pc.from_frame(policy(1, noise=noise)), start=start)
        assert list(map(str, rules)) == list(map(str, start)) == list(rules.revision.kept)
    assert pickle.loads(pickle.dumps(rules)).revision == rules.revision


def test_a_start_with_an_operating_point_or_folds(cli, files):
    data, start = pc.load(files[0]), pc.parse(EXPERT)
    before = start.score(data)
    after = pc.learn_rules(data, start=start, min_recall=before.recall).score(data)
    assert (after.recall >= before.recall, after.precision > before.precision) == (True, True)
    assert cli("learn", *files, "--folds", 3, "--json").json["cross_validation"]["accuracy"] > 0.9


def test_the_estimator_starts_from_a_list():
    import pandas as pd

    X = pd.DataFrame(policy(0))
    model = RuleClassifier(start=pc.parse(EXPERT)).fit(X.drop(columns="Y"), X["Y"])
    assert len(model.rules_.revision.kept) == 1


@pytest.mark.parametrize(
    ("words", "text", "message"),
    [
        ("--max-rules 2", EXPERT, "there are 3 rules, and the limit is 2"),
        ("--max-conditions 1", EXPERT, "rule 1 has 2 conditions"),
        ("--min-coverage 100", EXPERT, "rule 3 decides under 100 rows"),
        ("--weight Debt", EXPERT, "rule 2 uses the forbidden Debt"),
        ("--method smallest", EXPERT, "an option of the method best"),
        ("", "IF Agee > 3 THEN Y = yes", 'Did you mean "Age"'),
        ("", "IF Age > 3 THEN Y = yess", "not a class of Y"),
        ("", "IF Age > 3 THEN Plan = top", "--target Plan"),
        ("", "IF Plan > 3 THEN Y = yes", "is not a number"),
        ("", "+ <a>\n- <b>", "no rules"),
        ("", "IF Parent(y, x) THEN Child(x, y)", "no rules for a table"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(cli, files, words, text, message):
    files[-1].write_text(text)
    run = cli("learn", *files, *words.split())
    assert (run.status, message in run.err) == (2, True), run.err


def test_the_start_is_not_overwritten(cli, files):
    assert cli("learn", *files, "-o", files[-1]).status == 2
    assert files[-1].read_text() == EXPERT


def test_a_start_with_no_else_is_not_blamed_for_the_rows_that_it_leaves():
    data, start = pc.from_frame(policy(0)), pc.parse(EXPERT.replace("ELSE Y = no", ""))
    mistakes = pc.parse(EXPERT).score(data).mistakes
    assert f"list made {mistakes} mistakes" in " ".join(pc.learn_rules(data, start=start).notes)
