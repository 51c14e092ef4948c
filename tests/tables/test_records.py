"""Saved records: probabilities, measures for two classes, and notes on drift."""

import csv
import io
import warnings
from random import Random

import numpy as np
import pandas as pd
import pytest
from locations import TESTS
from sklearn import metrics

import pyconcept as pc
from pyconcept.sklearn import RuleClassifier

SAVED = TESTS / "saved"


def loans(seed, rows=600, classes=("bad", "good")):
    random = Random(seed)
    frame = pd.DataFrame(
        {
            "Key": [f"{k * 7:05d}" for k in range(rows)],
            "Term": random.choices(["short", "long", "open end"], k=rows),
            "Debt": [random.randrange(1000) / 10 for _ in range(rows)],
        }
    )
    risk = np.where(frame.Debt > 85, 0.95, np.where(frame.Term == "long", 0.7, 0.05))
    frame["Status"] = [
        classes[0] if random.random() < r else random.choice(classes[1:]) for r in risk
    ]
    return frame


@pytest.fixture(scope="module")
def rules():
    return pc.learn_rules(pc.from_frame(loans(0), ignore="Key"))


@pytest.fixture
def files(rules, tmp_path):
    def write(frame, text=None):
        (tmp_path / "r.concept").write_text(text or str(rules))
        frame.to_csv(tmp_path / "new.csv", index=False)
        return tmp_path / "r.concept", tmp_path / "new.csv"

    return write


def test_a_probability_is_the_share_among_the_rows_of_the_rule(rules):
    frame = loans(0)
    bad = (frame.Status == "bad").groupby(rules.fired(frame))
    expected = (bad.transform("sum") + 1) / (bad.transform("size") + 2)
    assert [p["bad"] for p in rules.probabilities(frame)] == pytest.approx(list(expected))


@pytest.mark.parametrize("classes", [("bad", "good"), ("a, b", "1.50", 'say "x"')])
@pytest.mark.parametrize("weight", [None, 3, 0.37])
def test_saved_rules_give_the_probabilities_of_the_estimator(classes, weight):
    frame = loans(1, 300, classes)
    X, weights = frame[["Term", "Debt"]], weight and 1 + weight * (frame.index % 3)
    model = RuleClassifier().fit(X, frame.Status, sample_weight=weights)
    saved = pc.parse(str(model.rules_))
    given = [[p[label] for label in model.classes_] for p in saved.probabilities(X)]
    assert given == model.predict_proba(X).tolist()
    assert repr(saved) == repr(model.rules_)


def test_costs_leave_probabilities_true():
    X, y = [["a"]] * 100 + [["b"]] * 100, [0] * 170 + [1] * 30
    model = RuleClassifier(class_weight="balanced").fit(X, y)
    assert model.predict([["b"]]) == [1]
    assert model.predict_proba([["b"]])[0, 1] == pytest.approx(31 / 102)


def test_rates_are_printed_except_for_a_textbook_example(rules, examples):
    base = f"%, against {(loans(0).Status == 'bad').mean():.0%} overall)"
    assert all(
        "Status = bad (" in line and line.endswith(base) for line in repr(rules).splitlines()
    )
    assert "%" not in repr(
        pc.learn_rules(pc.load(examples / "playtennis.concept"), method="smallest")
    )


def test_predict_copies_a_column_and_adds_probabilities(cli, rules, files):
    frame = loans(2, 40).drop(columns="Status")
    frame.loc[1, "Key"] = "=cmd()"
    run = cli("predict", *files(frame), "--id", "Key", "--probability")
    rows = list(csv.DictReader(io.StringIO(run.out)))
    assert list(rows[0]) == ["row", "Key", "Status", "p(bad)", "p(good)", "rule", "text"]
    assert [row["Key"] for row in rows[:3]] == ["00000", "'=cmd()", "00014"]
    expected = rules.probabilities(frame)
    assert [float(r["p(bad)"]) for r in rows] == pytest.approx([p["bad"] for p in expected], 1e-5)
    answer = cli("predict", *files(frame), "--id", "Key", "--probability", "--json").json
    assert (answer["ids"], answer["probabilities"]) == (list(frame.Key), expected)
    assert 'Did you mean "Key"' in cli("predict", *files(frame), "--id", "Keys").err


def test_an_edited_condition_ends_the_records_until_they_are_counted_again(cli, rules, files):
    edited = str(rules).replace("IF ", "IF Debt > 20 AND ", 1)
    saved, data = files(loans(0), edited)
    assert "edited" in cli("predict", saved, data).err
    run = cli("predict", saved, data, "--probability")
    assert (run.status, run.out) == (2, "")
    assert cli("score", saved, data, "-o", saved).status == 0
    again = pc.load(saved)
    assert again == pc.parse(edited)
    records = [(rule.correct, rule.wrong) for rule in again]
    assert records == [record[1:] for record in again.score(loans(0)).records[:-1]]
    assert cli("predict", saved, data, "--probability").status == 0


def test_an_edited_class_or_comment_keeps_the_records(rules):
    text = str(rules).replace("THEN Status = bad", "THEN Status = good  # for now", 1)
    assert pc.parse(text)._estimates() == rules._estimates()


@pytest.mark.parametrize(
    "line", ["", "record ELSE: 1", "record ELSE: 1, x", "record ELSE: -1, 2", "record ELSE: 1.5, 2"]
)
def test_a_damaged_record_is_refused_with_its_line(rules, line):
    lines = [line if old.startswith("record ELSE") else old for old in str(rules).splitlines()]
    with pytest.raises(pc.InputError, match=r"<text>:\d+"):
        pc.parse("\n".join(lines))


def test_rules_saved_without_records_say_how_to_get_probabilities(cli):
    old = SAVED / "version1"
    run = cli("predict", old / "gym-best.rules", old / "gym.concept", "--probability")
    assert run.status == 2
    assert "score RULES DATA -o" in run.err


def test_saved_records_still_hold():
    rules = pc.load(SAVED / "version2" / "records.rules")
    assert rules.notes == ()
    assert rules._estimates()[0] == {"yes!": 20 / 22, "maybe": 1 / 22, "no way": 1 / 22}


@pytest.mark.parametrize("positive", ["bad", "good"])
def test_measures_for_two_classes_agree_with_scikit_learn(cli, rules, files, positive):
    frame = loans(3)
    option = ["--positive", positive] if positive == "good" else []
    answer = cli("score", *files(frame), "--json", *option).json
    actual, said = frame.Status == positive, np.array(rules.predict(frame)) == positive
    ranks = [p[positive] for p in rules.probabilities(frame)]
    assert answer["positive"] == positive
    assert answer["recall"] == pytest.approx(metrics.recall_score(actual, said))
    assert answer["precision"] == pytest.approx(metrics.precision_score(actual, said))
    assert answer["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(actual, said)
    )
    assert answer["auc"] == pytest.approx(metrics.roc_auc_score(actual, ranks))


def test_a_measure_that_is_undefined_is_null(cli, files):
    answer = cli("score", *files(loans(3), "ELSE Status = good"), "--json").json
    assert [answer[key] for key in ("recall", "precision", "auc")] == [0, None, 0.5]


def test_three_classes_have_no_such_measures():
    frame = loans(0, 90, ("a", "b", "c"))
    assert "auc" not in pc.parse("ELSE Status = a").score(frame).to_json()


def test_folds_and_relations_have_the_measures(cli, files, examples):
    _, data = files(loans(0, 300))
    folds = cli("learn", data, "--ignore", "Key", "--folds", 3, "--json").json["cross_validation"]
    assert folds["positive"] == "bad"
    assert all(0.6 < folds[key] < 1 for key in ("recall", "precision", "balanced_accuracy", "auc"))
    task = pc.parse("P(a). P(b). P(c).\n+ Q(a)\n+ Q(b)\n+ Q(d)\n- Q(c)\n- Q(e)")
    card = pc.parse("IF P(x) THEN Q(x)").score(task)
    assert (card.recall, card.precision) == (2 / 3, 2 / 3)
    assert card.auc == pytest.approx(card.balanced_accuracy) == pytest.approx(7 / 12)


def test_rows_like_those_of_training_get_no_note(rules):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for seed in range(1, 21):
            rules.predict(loans(seed, 15 * seed))


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (
            lambda f: f.replace("long", "60 months"),
            'training did not have, in 206 rows: "60 months"',
        ),
        (lambda f: f.replace("long", "short"), "fires on 0 of 600 rows"),
        (lambda f: f.assign(Debt=f.Debt * 100), "Debt is far outside the 0"),
        (lambda f: f.assign(Debt=f.Debt.where(f.index > 2)), "Debt is missing in 3 rows"),
    ],
)
def test_drift_is_told_everywhere(cli, rules, files, change, note):
    frame = change(loans(4))
    note = note.replace("206", str((loans(4).Term == "long").sum()))
    for command in ("predict", "score"):
        assert note in cli(command, *files(frame)).err
    for apply in (rules.predict, rules.probabilities, pc.parse(str(rules)).score):
        with pytest.warns(pc.DriftWarning, match=note) as caught:
            apply(frame)
        assert caught[0].filename == __file__


def test_rules_with_no_records_notice_a_respelled_value():
    rule, frame = "IF Term = long THEN Status = bad", loans(4).replace("long", "longer")
    assert "No row has Term = long" in pc.parse(rule).drift(frame)[0]
    assert "No row has Term = long" in pc.parse(rule.replace("Term =", "Term !=")).drift(frame)[0]
    declared = pc.parse(f'attribute Term: short, long, "open end"\n{rule}')
    assert declared.drift(frame)[0].endswith("rows: longer.")


def test_python_says_when_no_class_of_the_data_is_predicted(rules):
    with pytest.warns(pc.DriftWarning, match="predict none of the data's classes"):
        card = rules.score(loans(0, 50, ("lost", "repaid")))
    assert card.notes
