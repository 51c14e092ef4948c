"""Policies of counts, sums and means, beside Featuretools with a decision tree.

Each is learned from 2,000 customers with 5% of the labels flipped, and tested on a fresh database
with none flipped. Our seconds are those of the whole command, and the peer's leave out its imports.

`--credit` names the UCI table "Default of Credit Card Clients" (I-Cheng Yeh and Che-hui Lien), as
in `data/credit_card/UCI_Credit_Card.csv` of GitHub's csinva/imodels-data. It is split into
customers and their monthly statements, and every third customer is held out.
"""

from __future__ import annotations

import csv
import sqlite3
import subprocess
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pyconcept as pc
from benchmarks.common import row, whole_command
from benchmarks.policies import POLICIES, write_database

_TARGET = "customers.good"
_CUSTOMERS, _FRESH, _FLIPPED = 2000, 4000, 0.05
_SCALED = ("sum, through a link", "count and mean")
_WIDTHS = (38, 10)
_CREDIT = """
CREATE TABLE customers (
    id INTEGER PRIMARY KEY, credit_limit, sex, education, marriage, age, good TEXT
);
CREATE TABLE statements (
    id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers, months_ago, delay, bill, paid
);
"""


def _learned(data: Path) -> tuple[float, pc.Program]:
    rules = data.with_suffix(".rules")
    seconds = whole_command("learn", data, "--target", _TARGET, "-o", rules).seconds
    return seconds, pc.load(rules)


def _tested(program: pc.Program, fresh: Path) -> tuple[float, str]:
    """Return the accuracy in percent, and whether the exported SQL agrees with `predict`."""
    derived = {int(found.row[0]) for found in program.predict(pc.load(fresh))}
    with closing(sqlite3.connect(fresh)) as db:
        selected = {key for (key,) in db.execute(program.export("sql"))}
        good = {key for (key,) in db.execute("SELECT id FROM customers WHERE good = 'yes'")}
    return 100 - 100 * len(derived ^ good) / _FRESH, "same" if selected == derived else "DIFFERENT"


def _featuretools(python: str, training: Path, fresh: Path) -> tuple[float, float]:
    script = Path(__file__).with_name("featuretools_tree.py")
    done = subprocess.run([python, "-I", script, training, fresh], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    seconds, accuracy = map(float, done.stdout.split())
    return seconds, 100 * accuracy


def _write_credit(path: Path, rows: list[list[float]]) -> Path:
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(_CREDIT)
        for cells in rows:
            customer = (*cells[:6], "yes" if cells[-1] else "no")
            db.execute("INSERT INTO customers VALUES (?, ?, ?, ?, ?, ?, ?)", customer)
            months = ((cells[0], k + 1, *cells[6 + k : -1 : 6]) for k in range(6))
            db.executemany("INSERT INTO statements VALUES (NULL, ?, ?, ?, ?, ?)", months)
    return path


def _credit(table: Path, folder: Path) -> None:
    with table.open(newline="") as file:
        rows = [[round(float(cell)) for cell in cells] for cells in list(csv.reader(file))[1:]]
    training = _write_credit(folder / "training.db", [r for r in rows if r[0] % 3])
    held_out = _write_credit(folder / "held-out.db", [r for r in rows if not r[0] % 3])
    row("credit cards, held out", "rules", "size", "accuracy", "AUC", widths=_WIDTHS)
    for title, options in {
        "default": {},
        "--cost balanced": {"cost": "balanced"},
        "--no-aggregates": {"aggregates": False},
    }.items():
        program = pc.learn_rules(pc.load(training, target=_TARGET), **options)
        card = program.score(pc.load(held_out))
        row(title, len(program), program.size, 100 * card.accuracy, card.auc, widths=_WIDTHS)


def run(args: Namespace) -> None:
    if not args.featuretools:
        print("Featuretools is left out: name a Python that has it with --featuretools")
    policies = [policy for policy in POLICIES if not args.only or policy in args.only]
    with TemporaryDirectory() as name:
        training, fresh, seconds = Path(name, "a.db"), Path(name, "b.db"), dict[str, float]()
        columns = ("seconds", "rules", "size", "accuracy", "SQL", "peer (s)", "accuracy")
        row("2,000 customers, 5% flipped", *columns, widths=_WIDTHS)
        for policy in policies:
            write_database(fresh, _FRESH, policy, 0, seed=2)
            write_database(training, _CUSTOMERS, policy, _FLIPPED, seed=1)
            seconds[policy], program = _learned(training)
            peer = _featuretools(args.featuretools, training, fresh) if args.featuretools else ()
            ours = (seconds[policy], len(program), program.size, *_tested(program, fresh))
            row(policy, *ours, *peer, widths=_WIDTHS)
        row("20,000 customers", "seconds", "times", widths=_WIDTHS)
        for policy in filter(seconds.__contains__, _SCALED):
            longer, _ = _learned(write_database(training, 10 * _CUSTOMERS, policy, _FLIPPED, 1))
            row(policy, longer, longer / seconds[policy], widths=_WIDTHS)
        row("random labels", "rules", widths=_WIDTHS)
        for policy in filter(seconds.__contains__, _SCALED):
            _, program = _learned(write_database(training, _CUSTOMERS, policy, 0.5, seed=1))
            real = [rule for rule in program.rules if rule.size > 2]  # not "every customer"
            row(f"on the tables of {policy}", len(real), widths=_WIDTHS)
        if args.credit:
            _credit(args.credit, Path(name))
