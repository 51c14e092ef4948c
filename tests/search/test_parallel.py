"""Threads, processes and a local Dask cluster give the answers of one core."""

import operator
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import joblib
import pytest
from distributed import Client
from hard_spaces import haussler

import pyconcept as pc


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(host="127.0.0.1", **options) as client:
        yield client


def rows(count=90):
    rng = random.Random(0)
    for _ in range(count):
        colour, size = rng.choice(["red", "Red", "green", "blue"]), rng.randrange(100) / 4
        good = "yes" if colour.lower() == "red" and size > 9 else "no"
        yield f"{colour},{size},{rng.choice('abc')},{good}"


def space_of(lines):
    return pc.version_space(pc.parse("Colour,Size,Code,Good\n" + "\n".join(lines)), positive="yes")


def test_partitions_merge_on_a_cluster(client):
    lines = list(rows())
    parts = client.gather(client.map(space_of, [lines[:2], lines[2:40], lines[40:]]))
    merged, whole = reduce(operator.and_, parts), space_of(lines)
    assert merged == whole
    assert (merged.count(), list(merged.general)) == (whole.count(), list(whole.general))


def test_a_part_with_one_class_merges():
    lines = sorted(rows(), key=lambda line: line.endswith("yes"))
    assert (
        space_of(lines[:30]) & space_of(lines[30:-5]) & space_of(lines[-5:])
    ).count() == space_of(lines).count()


def test_jobs_on_a_cluster(client, cli, tmp_path):
    (path := tmp_path / "t.csv").write_text("Colour,Size,Code,Good\n" + "\n".join(rows()))
    alone = cli("learn", path, "--folds", 3, "--target", "Code", "--json").json
    with joblib.parallel_config(backend="dask"):
        assert (
            cli("learn", path, "--folds", 3, "--target", "Code", "--json", "--jobs", 2).json
            == alone
        )
    assert client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.transition_log)) > 0


def test_a_questioned_space_pickles(examples):
    space = pc.version_space(pc.load(examples / "shapes.concept"), extend=':- uses("Color").')
    answers = (space.count(), space.is_empty, list(space.general))
    copy = pickle.loads(pickle.dumps(space))
    assert (copy.count(), copy.is_empty, list(copy.general)) == answers
    assert pickle.loads(pickle.dumps(answers)) == answers


def test_threads_solve_at_once():
    shared = pc.version_space(pc.parse(haussler(6)))

    def work(k):
        data = pc.parse(haussler(k))
        own = pc.version_space(data)
        inside = all(h in shared for h in shared.general)
        return own.count(), len(own.general), pc.best_rule(data).optimal, inside

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(2, 10))) == [
            (3**k, 2**k, True, True) for k in range(2, 10)
        ]
