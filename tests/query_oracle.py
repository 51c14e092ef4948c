"""Random queries on the worlds of `space_oracle.py`, and their meaning by brute force.

A query is its text and a test on a hypothesis. Nothing here uses pyconcept.
"""

import operator

from oracle import EMPTY, spelled
from space_oracle import is_line

COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge}
COMPARISONS[">"] = operator.gt


def size(h):
    return sum(map(len, h or ()))


def conditions(world, h):
    return [(c.name, *pair) for c, own in zip(world.cols, h or (), strict=False) for pair in own]


def hypothesis_text(world, h):
    if h is EMPTY:
        return "<" + ", ".join("∅" * len(world.cols)) + ">"
    parts = [
        f"{name} IN {{{', '.join(value)}}}" if op == "in" else spelled((name, op, value))
        for name, op, value in conditions(world, h)
    ]
    return " AND ".join(parts) or "<" + ", ".join("?" * len(world.cols)) + ">"


def row_text(row):
    return "<" + ", ".join("?" if value is None else str(value) for value in row) + ">"


def random_row(rng, world):
    """An instance. Its numbers are among the examples', since others would add thresholds."""
    return tuple(
        rng.choice([*(world.seen(k) if is_line(col) else col.domain * 3), None])
        for k, col in enumerate(world.cols)
    )


def accepted(world, h):
    """The values that a hypothesis lets in, which order the hypotheses by generality."""
    if h is EMPTY:
        return frozenset()
    return frozenset(
        (k, value)
        for k, (col, own) in enumerate(zip(world.cols, h, strict=True))
        for value in (
            *(world.probes(k) if is_line(col) else col.domain),
            None,
            *["new"] * (col.kind == "nominal"),
        )
        if all(col.meets(op, operand, value) for op, operand in own)
    )


def random_test(rng, world):
    k, op = rng.randrange(len(world.cols)), rng.choice(list(COMPARISONS))
    kind = rng.choice(["uses", "has", "covers", "size", "mistakes", "generalizes", "specializes"])
    # On numbers, `test_where.py` tests these against the real line.
    plain = [[()] if is_line(c) else world.constraints(n) for n, c in enumerate(world.cols)]
    if kind == "has" and (own := rng.choice(plain[k])):
        h = tuple(own if n == k else () for n in range(len(world.cols)))
        return f"has ({hypothesis_text(world, h)})", lambda m: m and set(own) <= set(m[k])
    if kind == "covers":
        row = random_row(rng, world)
        return f"covers {row_text(row)}", lambda m: world.covers(m, row)
    if kind in ("size", "mistakes"):
        limit, amount = rng.randint(0, 3), size if kind == "size" else world.mistakes
        return f"{kind} {op} {limit}", lambda m: COMPARISONS[op](amount(m), limit)
    if kind in ("generalizes", "specializes"):
        h = tuple(rng.choice([(), rng.choice(own)]) for own in plain)
        h = EMPTY if rng.random() < 0.05 else h
        theirs, order = accepted(world, h), operator.ge if kind == "generalizes" else operator.le
        return f"{kind} ({hypothesis_text(world, h)})", lambda m: order(accepted(world, m), theirs)
    return f"uses {world.cols[k].name}", lambda m: m and m[k]


def random_query(rng, world, depth=2):
    shape = rng.choice(["test", "NOT", "AND", "OR", "OR"]) if depth else "test"
    if shape == "test":
        return random_test(rng, world)
    text, test = random_query(rng, world, depth - 1)
    if shape == "NOT":
        return f"NOT ({text})", lambda m: not test(m)
    other_text, other = random_query(rng, world, depth - 1)
    joined = all if shape == "AND" else any
    return f"({text}) {shape} ({other_text})", lambda m: joined((test(m), other(m)))
