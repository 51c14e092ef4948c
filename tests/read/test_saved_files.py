"""Datasets and rules that earlier releases saved open whole, and predict as they did.

Each format version has a folder. Its `datasets.json` and `rules.json` hold what that release read
in the files and predicted with them.
"""

import json
import sqlite3
from contextlib import closing

import pytest
from locations import TESTS
from prolog_tasks import needs_swipl

import pyconcept as pc


def cases(listing):
    for path in sorted(TESTS.glob(f"saved/*/{listing}")):
        for name, then in json.loads(path.read_text(encoding="utf-8")).items():
            marks = [needs_swipl] if (path.parent / then.get("data", name)).is_dir() else []
            yield pytest.param(
                path.parent / name, then, id=f"{path.parent.name}/{name}", marks=marks
            )


@pytest.mark.parametrize(("path", "then"), list(cases("datasets.json")))
def test_a_dataset_opens_whole(path, then):
    data = pc.load(path)
    assert then == {
        "kinds": {attribute.name: attribute.kind for attribute in data.attributes},
        "positive": data.positive,
        "bias": str(data.bias),
        "rows": [[*values, label] for values, label in data],
    }


@pytest.mark.parametrize(("path", "then"), list(cases("rules.json")))
def test_rules_predict_as_they_did(cli, path, then, tmp_path):
    data = path.parent / then["data"]
    if data.suffix == ".sql":
        with closing(sqlite3.connect(tmp_path / "data.db")) as database:
            database.executescript(data.read_text())
        data = tmp_path / "data.db"
    assert pc.load(path).size == then["size"]
    assert cli("predict", path, data, "--json").json.items() >= then["predicted"].items()
    assert cli("score", path, data, "--json").json["accuracy"] == then["accuracy"]
