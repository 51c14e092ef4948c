"""Generated databases in which a policy of counts, sums or means decides who is good.

There are two schemas. The shop is that of `shops.py`. In the bank, a customer's payments are two
links away, and have dates and missing values.
"""

from __future__ import annotations

import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from random import Random

from benchmarks import shops

_BANK = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, job TEXT, age INTEGER, good TEXT);
CREATE TABLE accounts (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers, kind TEXT);
CREATE TABLE payments (
    id INTEGER PRIMARY KEY, account INTEGER REFERENCES accounts, day TEXT, status TEXT,
    amount REAL, fee INTEGER
);
"""
_ORDERS = "orders o JOIN products p ON p.id = o.product WHERE customer = customers.id"
_PAYMENTS = "payments JOIN accounts a ON a.id = account WHERE customer = customers.id"


def _orders(value: str, test: str = "1") -> str:
    return f"(SELECT {value} FROM {_ORDERS} AND {test})"


def _payments(value: str, test: str = "1") -> str:
    return f"(SELECT {value} FROM {_PAYMENTS} AND {test})"


_WEB, _TOYS, _LATE = "channel = 'web'", "category = 'toys'", "status = 'late'"
_RECENT, _BY_ACCOUNT = "day >= '2023-07-01'", f"{_LATE} GROUP BY a.id ORDER BY 1 DESC"
# Each is a condition on customers.
SHOP = {
    "count": f"{_orders('count(*)')} >= 4",
    "count, by a constant": f"{_orders('count(*)', _WEB)} >= 2",
    "count, by a threshold": f"{_orders('count(*)', 'amount > 640')} >= 2",
    "count, by two filters": f"{_orders('count(*)', f'{_WEB} AND amount > 250')} >= 2",
    "count of different values": f"{_orders('count(DISTINCT category)')} >= 3",
    "sum": f"{_orders('total(amount)')} > 2000",
    "sum, through a link": f"{_orders('total(amount)', _TOYS)} > 600",
    "mean, by a constant": f"{_orders('avg(amount)', _WEB)} > 550",
    "mean of a linked column, and a plan": f"plan != 'pro' AND {_orders('avg(price)')} > 55",
    "maximum, and an age": f"age > 35 AND {_orders('max(amount)')} <= 750",
    "count or sum": f"{_orders('count(*)', _WEB)} >= 3 OR {_orders('total(quantity)')} > 25",
}
BANK = {
    "count, two links away": f"{_payments('count(*)', _LATE)} >= 3",
    "sum since a date": f"{_payments('total(amount)', _RECENT)} > 400",
    "count and mean": f"{_payments('count(*)', _LATE)} >= 2 AND {_payments('avg(fee)')} > 4",
    "count in one account": f"{_payments('count(*)', _BY_ACCOUNT)} >= 2",
}
POLICIES = SHOP | BANK
_SHOP_ROWS = 1 / 0.24  # for each customer


def write_database(path: Path, customers: int, policy: str, flipped: float, seed: int) -> Path:
    """Write a database for one of the `POLICIES`, with a share of its labels flipped."""
    path.unlink(missing_ok=True)
    random = Random(seed)
    if policy in SHOP:
        shops.write_database(path, round(customers * _SHOP_ROWS), "0", 0, seed)
    with closing(sqlite3.connect(path)) as db, db:
        if policy in BANK:
            _fill_bank(db, customers, random)
        links = [("orders", "customer")] if policy in SHOP else [("accounts", "customer")]
        links += [("payments", "account")] if policy in BANK else []
        for table, column in links:
            db.execute(f"CREATE INDEX by_{column} ON {table} ({column})")
        db.create_function("flips", 0, lambda: random.random() < flipped)
        label = f"CASE WHEN coalesce({POLICIES[policy]}, 0) != flips() THEN 'yes' ELSE 'no' END"
        db.execute(f"UPDATE customers SET good = {label}")
    return path


def _fill_bank(db: sqlite3.Connection, customers: int, random: Random) -> None:
    pick, whole = random.choice, random.randint
    accounts, payments = 2 * customers, 8 * customers
    db.executescript(_BANK)
    jobs, kinds = ("clerk", "nurse", "driver", "student"), ("current", "savings", "card")
    rows = ((k, pick(jobs), whole(18, 80)) for k in range(1, customers + 1))
    db.executemany("INSERT INTO customers VALUES (?, ?, ?, '')", rows)
    rows = ((k, whole(1, customers), pick(kinds)) for k in range(1, accounts + 1))
    db.executemany("INSERT INTO accounts VALUES (?, ?, ?)", rows)
    for key in range(1, payments + 1):
        day = (date(2023, 1, 1) + timedelta(whole(0, 364))).isoformat()
        status, fee = pick(("late", "paid", "paid", "waived")), pick((None, *range(10)))
        cells = (key, whole(1, accounts), day, status, round(random.expovariate(0.01), 2), fee)
        db.execute("INSERT INTO payments VALUES (?, ?, ?, ?, ?, ?)", cells)
