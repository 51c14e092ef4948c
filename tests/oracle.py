"""Brute force over small random tables. It shares no code with pyconcept.

A constraint is a tuple of (op, value) pairs, and a hypothesis is one constraint for each column.
"""

import datetime
import itertools
import json
import math
from dataclasses import dataclass, field, replace
from fractions import Fraction

TREE = {"poly": None, "tri": "poly", "quad": "poly", "sq": "quad", "rh": "quad", "round": None}
ORDER = ["low", "mid", "high", "top"]
DAYS = ["2013-12-28", "2014-01-01", "2014-02-26", "2014-03-02", "2016-03-02"]  # even gaps
PRESENCE = [(("missing", ""),), (("known", ""),)]
EMPTY = None


@dataclass
class Col:
    name: str
    kind: str
    domain: list

    def declaration(self):
        return (
            f"attribute {self.name}: "
            + {
                "nominal": ", ".join(map(str, self.domain)),
                "order": " < ".join(map(str, self.domain)),
                "range": f"{self.domain[0]}..{self.domain[-1]}",
                "number": "number",
                "date": "date",
                "taxonomy": "poly(tri, quad(sq, rh)), round",
            }[self.kind]
        )

    def meets(self, op, operand, value):
        if op in ("missing", "known"):
            return (value is None) == (op == "missing")
        if value is None:
            return False
        if op == "=":
            while value is not None and value != operand:
                value = TREE.get(value)
            return value is not None
        if op in ("!=", "in"):
            return value != operand if op == "!=" else value in operand
        if self.kind == "order":
            value, operand = ORDER.index(value), ORDER.index(operand)
        return value <= operand if op == "<=" else value >= operand


@dataclass
class World:
    cols: list
    rows: list
    labels: list
    classes: list
    language: str = ""  # "", "negation" or "sets"
    bias: list = field(default_factory=list)  # (statement, test)
    extension: list = field(default_factory=list)  # (ASP, test)
    missing: bool | None = None  # as the bias states it
    in_rules: bool = False  # which test for gaps unless it says otherwise

    def text(self, rows=None):
        lines = [col.declaration() for col in self.cols] + [f"target T: {', '.join(self.classes)}"]
        lines += [f"allow {self.language}"] * bool(self.language) + [s for s, _ in self.bias]
        lines += {None: [], True: ["allow missing"], False: ["disallow missing"]}[self.missing]
        for k in range(len(self.rows)) if rows is None else rows:
            cells = ["?" if v is None else str(v) for v in self.rows[k]]
            lines.append(f"<{', '.join(cells)}, {self.labels[k]}>")
        return "\n".join(lines) + "\n"

    @property
    def extend(self):
        return "\n".join(asp for asp, _ in self.extension) or None

    def constraints(self, k):
        unasked = self.in_rules and any(row[k] is None for row in self.rows)
        offered = unasked if self.missing is None else self.missing
        return self.on_values(k) + (PRESENCE if offered else [])

    def on_values(self, k):
        col = self.cols[k]
        values = col.domain
        if col.kind in ("nominal", "taxonomy"):
            found = [(), *((("=", v),) for v in values)]
            if col.kind == "nominal" and len(values) > 2 and self.language == "negation":
                found += [(("!=", v),) for v in values]
            if col.kind == "nominal" and self.language == "sets":
                sets = (s for n in range(2, len(values)) for s in itertools.combinations(values, n))
                found += [(("in", s),) for s in sets]
            return found
        lows, highs = values[1:], values[:-1]
        if col.kind in ("number", "date"):
            seen = sorted({row[k] for row in self.rows} - {None})
            lows = highs = [middle(a, b) for a, b in itertools.pairwise(seen)]
        lows = [(), *(((">=", v),) for v in lows)]
        highs = [*((("<=", v),) for v in highs), ()]
        return [low + high for i, low in enumerate(lows) for high in highs[i:]]

    def allowed(self, h):
        stated = [
            (c.name, *pair) for c, own in zip(self.cols, h or (), strict=False) for pair in own
        ]
        return all(test(stated) for _, test in self.bias + self.extension)

    def hypotheses(self):
        conjunctions = itertools.product(*map(self.constraints, range(len(self.cols))))
        return [h for h in (*conjunctions, EMPTY) if self.allowed(h)]

    def covers(self, h, row):
        return h is not EMPTY and all(
            col.meets(op, operand, value)
            for col, constraint, value in zip(self.cols, h, row, strict=True)
            for op, operand in constraint
        )

    def mistakes(self, h, rows=None):
        rows = range(len(self.rows)) if rows is None else rows
        return sum(self.covers(h, self.rows[k]) != (self.labels[k] == "yes") for k in rows)

    def members(self, errors=0, rows=None):
        return [h for h in self.hypotheses() if self.mistakes(h, rows) <= errors]

    def boundaries(self, members):
        """S and G, by the values that each accepts: known ones, a new one and a missing one."""

        def accepted(h):
            if h is EMPTY:
                return frozenset()
            return frozenset(
                (col.name, value)
                for col, own in zip(self.cols, h, strict=True)
                for value in (*col.domain, None, *["new"] * (col.kind == "nominal"))
                if all(col.meets(op, operand, value) for op, operand in own)
            )

        sets = {h: accepted(h) for h in members}
        specific = [h for h in members if not any(s < sets[h] for s in sets.values())]
        return specific, [h for h in members if not any(s > sets[h] for s in sets.values())]

    def key(self, h):
        """A hypothesis as `key_of` gives pyconcept's."""
        if h is EMPTY:
            return "null"
        pairs = zip(self.cols, h, strict=True)
        return _key((col.name, *pair) for col, own in pairs for pair in own)

    def keys(self, hypotheses):
        return sorted(map(self.key, hypotheses))

    def instances(self):
        def values(k, col):
            if col.kind in ("number", "date"):
                seen = sorted({row[k] for row in self.rows} - {None})
                return seen + [middle(a, b) for a, b in itertools.pairwise(seen)] or [None]
            return [v for v in col.domain if v not in TREE.values()]

        gap = [None] if self.missing else []
        return itertools.product(*(values(k, col) + gap for k, col in enumerate(self.cols)))


def middle(a, b):
    if isinstance(a, str):
        first, last = map(datetime.date.fromisoformat, (a, b))
        return str(first + (last - first) / 2)
    return (a + b) / 2


def _key(conditions):
    plain = [(a, op, v if isinstance(v, str | tuple) else float(v)) for a, op, v in conditions]
    return json.dumps(sorted(plain))


def key_of(hypothesis):
    if hypothesis.conditions is None:
        return "null"
    return _key((c.attribute, c.op, c.value if c.values else "") for c in hypothesis.conditions)


def keys_of(hypotheses):
    return sorted(map(key_of, hypotheses))


def random_column(rng, name):
    kind = rng.choice(["nominal", "nominal", "nominal", "order", "range", "number", "taxonomy"])
    kind = rng.choice([kind, "date"]) if kind == "number" else kind
    return Col(
        name,
        kind,
        {
            "nominal": ["a", "b", "c", "d"][: rng.randint(1, 4)],
            "order": ORDER[: rng.randint(2, 4)],
            "range": list(range(-1, rng.randint(0, 6))),
            "number": [0.5, 1, 2.25, 4, 7],
            "date": DAYS,
            "taxonomy": list(TREE),
        }[kind],
    )


def random_world(rng, *, rows=(0, 7), classes=2, constraints=True, most=1500):
    while True:
        cols = [random_column(rng, name) for name in "PQRS"[: rng.randint(1, 4)]]
        missing = rng.choice([0, 0, 0.15])
        table = [
            tuple(None if rng.random() < missing else rng.choice(c.domain) for c in cols)
            for _ in range(rng.randint(*rows))
        ]
        names = ["yes", "no", "maybe"][:classes]
        world = World(cols, table, [], names, rng.choice(["", "", "negation", "sets"]))
        world.missing = rng.choice([None, None, True, False] if missing else [None] * 7 + [True])
        if math.prod(len(world.constraints(k)) for k in range(len(cols))) <= most:
            break
    hidden = tuple(rng.choice([(), *world.constraints(k)[:3]]) for k in range(len(cols)))
    noise = rng.choice([0, 0.2, 1])
    world.labels = [
        rng.choice(names) if rng.random() < noise else names[not world.covers(hidden, row)]
        for row in table
    ]
    if constraints and rng.random() < 0.35:
        world.bias = [random_bias(rng, world) for _ in range(rng.randint(1, 2))]
        world.bias = list({s.split()[1]: (s, t) for s, t in world.bias}.values())
    if constraints and rng.random() < 0.35:
        world.extension = [random_constraint(rng, world) for _ in range(rng.randint(1, 2))]
    return world


def uses(stated, name):
    return any(attribute == name for attribute, _, _ in stated)


def some_condition(rng, world):
    k = rng.randrange(len(world.cols))
    pairs = [own[0] for own in world.constraints(k) if own and own[0][0] != "in"]
    return (world.cols[k].name, *rng.choice(pairs)) if pairs else None


def spelled(condition):
    name, op, value = condition
    return f"{name} IS {op}" if value == "" else f"{name} {op} {value}"


def random_bias(rng, world):
    name, limit, one = rng.choice(world.cols).name, rng.randint(0, 3), some_condition(rng, world)
    options = [
        (f"forbid {name}", lambda s: not uses(s, name)),
        (f"max conditions {limit}", lambda s: len(s) <= limit),
    ]
    if len(world.cols) > 1 and not world.bias:
        last = world.cols[-1].name
        options[0] = ("forbid P", lambda s: not uses(s, "P"))
        options.append((f"require {last}", lambda s: uses(s, last)))
    if one:
        options.append((f"forbid {spelled(one)}", lambda s: one not in s))
    if one and one[0] != "P":
        options.append((f"require {spelled(one)}", lambda s: one in s))
    return rng.choice(options)


def random_constraint(rng, world):
    a, b = (rng.choice(world.cols).name for _ in range(2))
    options = [
        (f':- uses("{a}").', lambda s: not uses(s, a)),
        (f':- not uses("{a}").', lambda s: uses(s, a)),
        (f':- uses("{a}"), uses("{b}").', lambda s: not (uses(s, a) and uses(s, b))),
        (f':- uses("{a}"), not uses("{b}").', lambda s: uses(s, b) or not uses(s, a)),
        (":- #count { A : uses(A) } = 1.", lambda s: len({c[0] for c in s}) != 1),
        (":- #count { A : uses(A) } != 1.", lambda s: len({c[0] for c in s}) == 1),
        (':- condition(_, "<=", _).', lambda s: all(c[1] != "<=" for c in s)),
        (f'{{ x; y }}. :- x, y. :- uses("{a}"), not x, not y.', lambda s: True),
        (f'p{a} :- q{a}. q{a} :- p{a}. q{a} :- uses("{a}"). :- not p{a}.', lambda s: uses(s, a)),
    ]
    one = some_condition(rng, world)
    if one and one[1] != ">=":  # on a number, rules spell a lower bound with >
        value = int(one[2]) if isinstance(one[2], float) and one[2].is_integer() else one[2]
        atom = f'condition("{one[0]}", "{one[1]}", "{value}")'
        options += [(f":- {atom}.", lambda s: one not in s)] * 2
        options.append((f':- uses("{a}"), not {atom}.', lambda s: one in s or not uses(s, a)))
    for col in world.cols:
        if col.kind in ("range", "number"):
            n = col.name
            asp = f':- condition("{n}", "<=", V), rank("{n}", V, R), rank("{n}", "2", L), R < L.'
            options.append(
                (asp, lambda s, n=n: not any(c[:2] == (n, "<=") and c[2] < 2 for c in s))
            )
    return rng.choice(options)


def score(measure, p, n, P, N, classes, counts):
    if measure == "entropy":
        return sum(c / (p + n) * math.log2(c / (p + n)) for c in sorted(counts) if c)
    return {
        "precision": Fraction(p, p + n),
        "laplace": Fraction(p + 1, p + n + classes),
        "m-estimate": (p + 2 * Fraction(P, P + N)) / (p + n + 2),
        "wracc": Fraction(p * N - n * P, (P + N) ** 2),
        "accuracy": Fraction(p + N - n, P + N),
        "f1": Fraction(2 * p, p + n + P),
    }[measure]


def ranked_rules(world, measure, max_conditions=None, min_coverage=1, positive=None, apart=()):
    """(score, p, size, class) of the best rule for each set of rows, best first.

    A rule has an overlap of at most one half with each of the sets `apart`.
    """
    best, present = {}, set(world.labels)
    for h in replace(world, in_rules=True).hypotheses():
        rows = tuple(k for k, row in enumerate(world.rows) if world.covers(h, row))
        size = sum(map(len, h or ()))
        if len(rows) < max(1, min_coverage) or (
            max_conditions is not None and size > max_conditions
        ):
            continue
        if any(len(other & set(rows)) / len(other | set(rows)) > 0.5 for other in apart):
            continue
        counts = [sum(world.labels[k] == label for k in rows) for label in world.classes]
        for order, (label, p) in enumerate(zip(world.classes, counts, strict=True)):
            if not p or positive not in (None, label) or (measure == "entropy" and p < max(counts)):
                continue
            P, n = world.labels.count(label), len(rows) - p
            N = len(world.rows) - P
            value = (
                measure(p, n, P, N)
                if callable(measure)
                else score(measure, p, n, P, N, len(present), counts)
            )
            key = (-round(float(value), 10), -p, size, order)
            best[rows] = min(best.get(rows, key), key)
    return [(-s, -p, size, world.classes[order]) for s, p, size, order in sorted(best.values())]
