"""Models pickle as their saved text, so a pickle survives any move of the package's modules."""

import copy
import pickle
import pickletools

import numpy as np
import pytest

import pyconcept as pc
from pyconcept.sklearn import RuleClassifier, VersionSpaceClassifier

STABLE = {"pyconcept", "pyconcept.sklearn"}
X = [["sunny", 1.5], ["rainy", 2.5], ["sunny", 7], ["foggy", 3], ["sunny", 2], ["rainy", 9]]
Y = ["yes", "no", "no", "no", "yes", "no"]


def restored(model):
    """The model after pickling, which must name no module of ours that could move."""
    data = pickle.dumps(model)
    words = {word for _, word, _ in pickletools.genops(data) if isinstance(word, str)}
    assert {word for word in words if word.startswith("pyconcept")} <= STABLE
    return pickle.loads(data)


@pytest.mark.parametrize("name", ["gym.csv", "orders.csv", "shapes.concept", "playtennis.concept"])
@pytest.mark.parametrize("options", [{"folds": 2}, {"method": "optimal", "max_rules": 1}])
def test_a_rule_list_comes_back_whole(name, options, examples):
    data = pc.load(examples / name)
    rules = pc.learn_rules(data, **options)
    back = restored(rules)
    assert (back, str(back), back.to_json()) == (rules, str(rules), rules.to_json())
    rows = [example.values for example in data]
    assert back.probabilities(rows) == rules.probabilities(rows)


def test_written_rules_still_take_the_declarations_of_the_data(examples):
    rules = restored(pc.parse("IF Shape = polygon THEN Class = yes\nELSE Class = no"))
    assert rules.score(pc.load(examples / "shapes.concept")).accuracy == 0.75


def test_a_copy_keeps_the_trace(examples):
    rules = pc.learn_rules(pc.load(examples / "playtennis.concept"), method="covering", trace=True)
    assert copy.deepcopy(rules).trace == rules.trace != ()


@pytest.mark.parametrize(
    "model", [RuleClassifier(), VersionSpaceClassifier(), VersionSpaceClassifier(terms=2)]
)
def test_a_fitted_estimator_predicts_as_before(model):
    model.fit(X, Y)
    assert np.array_equal(restored(model).predict_proba(X), model.predict_proba(X))


def test_an_estimator_keeps_its_extension_when_the_file_is_gone(write):
    extension = write("bias.lp", ':- uses("A2").')
    model = VersionSpaceClassifier(extend=extension).fit(X, Y)
    data = pickle.dumps(model)
    extension.unlink()
    assert pickle.loads(data).space_.count() == model.space_.count()
