import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

import pyconcept as pc
from pyconcept.sklearn import RuleClassifier, VersionSpaceClassifier


@pytest.fixture
def weather():
    random = np.random.default_rng(0)
    columns = {
        "sky": random.choice(["sun", "cloud", "rain"], 200).tolist(),
        "wind": random.integers(0, 40, 200).tolist(),
    }
    pairs = zip(*columns.values(), strict=True)
    return columns, np.array(["out" if s == "sun" and w < 25 else "in" for s, w in pairs])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("model", [RuleClassifier(), VersionSpaceClassifier()], ids=repr)
def test_check_estimator(model):
    results = check_estimator(model, on_fail=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize("kind", [RuleClassifier, VersionSpaceClassifier])
@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        pl.DataFrame,
        lambda columns: pd.DataFrame(columns).to_numpy(),
        lambda columns: pd.DataFrame(columns).to_numpy().tolist(),
    ],
)
def test_takes_strings_in_any_table_and_pickles(weather, kind, make):
    columns, y = weather
    model = kind().fit(make(columns), y)
    assert (pickle.loads(pickle.dumps(model)).predict(make(columns)) == y).all()


@pytest.mark.filterwarnings("ignore::pyconcept.DriftWarning")
def test_predicts_as_its_printed_rules_do(weather):
    columns, y = weather
    model = RuleClassifier().fit(pd.DataFrame(columns), pd.Series(y, name="go"))
    assert re.fullmatch("IF sky = sun AND wind <= 2[34] THEN go = out", str(model.rules_[0]))
    new = pd.DataFrame({"sky": ["fog", "sun", None, "sun"], "wind": [3, 3, 3, np.nan]})
    expected = ["in", "out", "in", "in"]
    assert model.predict(new).tolist() == pc.parse(str(model.rules_)).predict(new) == expected
    assert model.apply(new).tolist() == [1, 0, 1, 1]


def test_grid_search_in_a_pipeline(weather):
    columns, y = weather
    pipeline = make_pipeline(FunctionTransformer(), RuleClassifier())
    search = GridSearchCV(pipeline, {"ruleclassifier__max_rules": [0, 2]}, cv=3)
    assert search.fit(pd.DataFrame(columns), y).best_params_ == {"ruleclassifier__max_rules": 2}


def test_weights_change_which_mistakes_matter():
    X, y = [["a"]] * 100 + [["b"]] * 100, np.array([0] * 170 + [1] * 30)
    assert RuleClassifier().fit(X, y).predict([["b"]]) == [0]
    assert RuleClassifier(class_weight="balanced").fit(X, y).predict([["b"]]) == [1]
    assert RuleClassifier(class_weight={1: 4}).fit(X, y).predict([["b"]]) == [1]
    model = RuleClassifier().fit(X, y, sample_weight=0.1 + 0.6 * y)
    assert model.predict_proba([["b"]])[0] == pytest.approx([0.25, 0.75], abs=0.01)


def test_votes_are_probabilities(examples):
    data = pc.load(examples / "enjoysport.concept")
    model = VersionSpaceClassifier().fit([list(row) for row in data.rows()], list(data.labels))
    row = ["sunny", "cold", "normal", "strong", "warm", "same"]
    assert model.space_.count() == 6
    assert model.predict_proba([row])[0] == pytest.approx([4 / 6, 2 / 6])
