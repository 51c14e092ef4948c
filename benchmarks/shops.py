"""Generated databases of three tables, with a rule planted in each."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

SCHEMA = """
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, category TEXT, price REAL);
CREATE TABLE customers (
    id INTEGER PRIMARY KEY, email TEXT, region TEXT, plan TEXT, age INTEGER, income REAL, good TEXT
);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers,
    product INTEGER REFERENCES products, channel TEXT, amount REAL, quantity INTEGER
);
"""
_ORDER = "id IN (SELECT customer FROM orders o JOIN products p ON p.id = o.product WHERE {})"
# Each is a condition on customers, named with the literals in the body of its longest rule.
PLANTED = {
    "one cut, 3": _ORDER.format("amount > 700"),
    "an interval, 5": _ORDER.format("amount > 300 AND amount <= 700 AND channel = 'web'"),
    "two tables' cuts, 6": "age > 35 AND " + _ORDER.format("amount > 400 AND channel = 'shop'"),
    "two cuts on one order, 6": _ORDER.format("amount <= 600 AND price > 45"),
    "three tables, 7": "income > 30000 AND " + _ORDER.format("amount > 350 AND category = 'toys'"),
    "one order, 7": _ORDER.format("amount > 250 AND price <= 70 AND channel = 'web'"),
    "two orders, 7": f"{_ORDER.format('amount > 600')} AND "
    + _ORDER.format("quantity <= 4 AND channel = 'web'"),
    "two rules, 5": "plan = 'basic' AND age <= 40 OR region = 'north' AND "
    + _ORDER.format("price > 70"),
    "no order, 3": "income <= 70000 AND id NOT IN (SELECT customer FROM orders)",
}
_SHARES = (0.02, 0.24, 0.74)  # of the rows, in each table


def write_database(path: Path, rows: int, planted: str, flipped: float = 0, seed: int = 0) -> Path:
    """A shop of so many rows in all, whose good customers are those of a planted condition."""
    random = Random(seed)
    pick, whole, share = random.choice, random.randint, random.random
    products, customers, orders = (range(1, int(rows * part) + 1) for part in _SHARES)
    kinds, channels = ("toys", "books", "food", "tools"), ("web", "shop", "phone")
    regions, plans = ("north", "south", "east", "west", None), ("basic", "plus", "pro")
    tables = {
        "products": ((k, f"item {k}", pick(kinds), whole(100, 9999) / 100) for k in products),
        "customers": (
            (
                k,
                f"{k}@example.org",
                pick(regions),
                pick(plans),
                whole(18, 80),
                whole(10**4, 10**5),
                "",
            )
            for k in customers
        ),
        "orders": (
            (k, pick(customers), pick(products), pick(channels), whole(0, 10**5) / 100, whole(1, 9))
            for k in orders
        ),
    }
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(SCHEMA)
        for (name, cells), width in zip(tables.items(), (4, 7, 6), strict=True):
            db.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * width)})", cells)
        db.create_function("flips", 0, lambda: share() < flipped)
        label = f"CASE WHEN coalesce({planted}, 0) != flips() THEN 'yes' ELSE 'no' END"
        db.execute(f"UPDATE customers SET good = {label}")
    return path
