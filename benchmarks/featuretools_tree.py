"""The peer of `aggregates.py`: Featuretools' deep feature synthesis, and then a decision tree.

It runs in a Python of its own, since Featuretools needs `pandas<2.3` and `setuptools<80`. Given a
training and a test database, it prints its seconds for learning and its accuracy on the test.
"""

import sqlite3
import sys
import warnings
from contextlib import closing
from time import perf_counter

import featuretools as ft
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

_MOST_CATEGORIES = 10
_LEAVES = [2, 3, 4, 6, 8, 16, 32]  # among which cross-validation chooses


def entities(path):
    """Return a database as an entity set, with filters on each category, and its labels."""
    found, links = ft.EntitySet(), []
    with closing(sqlite3.connect(path)) as db:
        for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            frame = pd.read_sql(f"SELECT * FROM {name}", db)
            if name == "customers":
                labels = frame.pop("good") == "yes"
            if "day" in frame:  # as a number, it can have a minimum and a maximum
                frame["day"] = pd.to_datetime(frame["day"]).dt.dayofyear
            words = frame.select_dtypes("object").nunique()
            frame = frame.drop(columns=words.index[words > _MOST_CATEGORIES])
            categories = dict.fromkeys(words.index[words <= _MOST_CATEGORIES], "Categorical")
            found.add_dataframe(frame, name, index="id", logical_types=categories)
            values = {column: list(frame[column].dropna().unique()) for column in categories}
            found.add_interesting_values(dataframe_name=name, values=values)
            keys = db.execute(f"PRAGMA foreign_key_list({name})")
            links += [(key[2], "id", name, key[3]) for key in keys]
    found.add_relationships(links)
    return found, labels


def main(training, test):
    warnings.simplefilter("ignore")
    start = perf_counter()
    data, labels = entities(training)
    functions = ["count", "sum", "mean", "min", "max"]
    matrix, features = ft.dfs(
        entityset=data,
        target_dataframe_name="customers",
        agg_primitives=functions,
        where_primitives=functions,
        trans_primitives=[],
        max_depth=2,
    )
    matrix = pd.get_dummies(matrix).astype(float)
    tree = DecisionTreeClassifier(max_leaf_nodes=8, random_state=0).fit(matrix, labels)
    seconds = perf_counter() - start  # of one tree; choosing its size is not counted
    tree = GridSearchCV(tree, {"max_leaf_nodes": _LEAVES}, cv=3).fit(matrix, labels)
    data, labels = entities(test)
    fresh = pd.get_dummies(ft.calculate_feature_matrix(features, data))
    print(seconds, tree.score(fresh.reindex(columns=matrix.columns).astype(float), labels))


if __name__ == "__main__":
    main(*sys.argv[1:])
