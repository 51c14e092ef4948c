"""Datasets and rules that the first release saved open whole, and predict as they did.

`datasets.json` and `rules.json` hold what that release read in them and predicted with them.
"""

import json

import pytest
from locations import TESTS

import pyconcept as pc

SAVED = TESTS / "saved" / "version1"
DATASETS = json.loads((SAVED / "datasets.json").read_text(encoding="utf-8"))
RULES = json.loads((SAVED / "rules.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", DATASETS)
def test_a_dataset_opens_whole(name):
    data = pc.load(SAVED / name)
    assert DATASETS[name] == {
        "kinds": {attribute.name: attribute.kind for attribute in data.attributes},
        "positive": data.positive,
        "bias": str(data.bias),
        "rows": [[*values, label] for values, label in data],
    }


@pytest.mark.parametrize("name", RULES)
def test_rules_predict_as_they_did(cli, name):
    then = RULES[name]
    files = SAVED / name, SAVED / then["data"]
    assert pc.load(files[0]).size == then["size"]
    assert cli("predict", *files, "--json").json.items() >= then["predicted"].items()
    assert cli("score", *files, "--json").json["accuracy"] == then["accuracy"]
