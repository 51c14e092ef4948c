"""Random tables whose class follows a few planted rules, with every kind of column."""

import random

import pyconcept as pc

DECLARATIONS = """\
attribute Amount: number
attribute Age: number
attribute Level: 0..30
attribute Sex: f, m
attribute Region: a, b, c, d, e, g
target Class: yes, no, other
"""


def planted_table(seed, rows=(20, 120, 400), classes=2, bias=""):
    """Thresholds lie anywhere, rules may need `!=` or IS MISSING, and some labels are flipped."""
    rng = random.Random(seed)
    missing, noise = rng.choice([0, 0.15]), rng.choice([0, 0.05, 0.15])

    def condition():
        column, low, high = rng.randrange(5), rng.random() < 0.5, rng.random()
        if column < 3:
            if missing and high < 0.15:
                return lambda row: row[0] is None
            limit = high * (1000, 80, 30)[column]
            return lambda row: row[column] is not None and (row[column] <= limit) == low
        named = rng.sample("fm", 1) if column == 3 else rng.sample("abcdeg", rng.randint(1, 2))
        return lambda row: (row[column] in named) == low

    rules = [[condition() for _ in range(rng.randint(1, 2))] for _ in range(rng.randint(1, 3))]
    lines = []
    for _ in range(rng.choice(rows)):
        amount = None if rng.random() < missing else round(rng.random() * 1000, 1)
        row = [
            amount,
            rng.randint(0, 80),
            rng.randint(0, 30),
            rng.choice("fm"),
            rng.choice("abcdeg"),
        ]
        is_yes = any(all(test(row) for test in rule) for rule in rules) != (rng.random() < noise)
        label = "yes" if is_yes else "other" if classes > 2 and row[1] < 30 else "no"
        lines.append(f"<{', '.join('?' if cell is None else str(cell) for cell in row)}, {label}>")
    head = DECLARATIONS if classes > 2 else DECLARATIONS.replace(", other", "")
    return pc.parse("\n".join([head, bias, *lines]))


def cost_of(rules, data, costs):
    """What a model's mistakes cost, given the cost of each row."""
    wrong = (said != example.label for said, example in zip(rules.predict(data), data, strict=True))
    return sum(cost for cost, is_wrong in zip(costs, wrong, strict=True) if is_wrong)
