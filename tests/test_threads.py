"""The library's first use may come from several threads at once."""

import subprocess
import sys

from locations import ROOT

SCRIPT = """
import sqlite3, sys, threading
from concurrent.futures import ThreadPoolExecutor
import pyconcept as pc

sys.setswitchinterval(1e-5)
with sqlite3.connect(sys.argv[1]) as database:
    database.executescript("CREATE TABLE t (id INTEGER PRIMARY KEY, a, good);"
        "INSERT INTO t VALUES (1, 'x', 'yes'), (2, 'y', 'no'), (3, 'x', 'yes'), (4, 'y', 'no');")
load = lambda name: pc.load(f"examples/{name}")
jobs = [
    lambda: str(pc.learn_rules(load("loans.csv"))),
    lambda: str(pc.learn_rules(load("daughter.concept"))),
    lambda: str(pc.best_rule(load("gym.csv"), max_conditions=2)),
    lambda: pc.version_space(load("enjoysport.concept"), extend=':- uses("Wind").').count(),
    lambda: pc.version_space(load("playtennis.concept"), terms=2, errors="min").count(),
    lambda: str(pc.learn_rules(pc.load(sys.argv[1], target="t.good"))),
]
start = threading.Barrier(2 * len(jobs))
with ThreadPoolExecutor(start.parties) as pool:
    answers = list(pool.map(lambda job: (start.wait(), job())[1], 2 * jobs))
assert answers == 2 * [job() for job in jobs]
"""


def test_threads_that_start_together_get_the_answers_of_one(tmp_path):
    command = [sys.executable, "-c", SCRIPT, tmp_path / "t.db"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
