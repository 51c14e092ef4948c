"""Every method against its promises, on small random tables."""

import operator
import random
from itertools import combinations, product

import numpy as np
import pytest

import pyconcept as pc
from pyconcept.core.thresholds import shortest
from pyconcept.errors import InputError, Interrupted, NoAnswerError
from pyconcept.tables.lists import offer, sample

METHODS = ["best", "covering", "smallest"]
HEAD = """
attribute Colour: red, "dark green", "=blue"
attribute Size: small < medium < large
attribute Shape: polygon(triangle, square), circle
attribute Count: 0..9
attribute Weight: number
target Good: yes, no
"""


def mixed(seed, bias="", rows=80, noise=0.0):
    draw, lines = random.Random(seed), []
    for _ in range(rows):
        colour = draw.choice(["red", '"dark green"', '"=blue"'])
        size, shape = draw.choice(["small", "medium", "large"]), draw.choice(["square", "circle"])
        count, weight = draw.randrange(10), round(draw.uniform(-5, 5), 3)
        good = (colour == "red" and weight > 0.3) or (count < 3 and size != "small")
        cells = [colour, size, shape, count, weight]
        if draw.random() < noise:
            good, cells[draw.randrange(5)] = not good, "?"
        lines.append(f"{'+' if good else '-'} <{', '.join(map(str, cells))}>")
    return pc.parse("\n".join([HEAD, bias, *lines]))


def by_hand(rules, data):
    def label(row):
        cells = dict(zip(data.names, row, strict=True))
        fits = (r for r in rules if all(c.accepts(cells[c.attribute]) for c in r.conditions))
        return next((rule.label for rule in fits), rules.default)

    return list(map(label, data.rows()))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.filterwarnings("ignore::pyconcept.DriftWarning")
def test_saved_rules_predict_as_the_learned_ones(method, seed):
    noise = 0 if method == "smallest" else 0.1
    data = mixed(seed, ["", "allow sets", "allow negation"][seed % 3], noise=noise)
    rules, other = pc.learn_rules(data, method=method), mixed(seed + 99, noise=0.3)
    saved = pc.parse(str(rules))
    assert saved == rules
    assert saved.predict(other) == rules.predict(other) == by_hand(rules, other)
    labels, rows = list(data.labels), rules.rows(data)
    records = [*((rule.correct, rule.wrong) for rule in rules), rules._default_record]
    for record, own, label in zip(records, rows, rules._labels, strict=True):
        right = sum(labels[row] == label for row in own)
        assert record == (right, len(own) - right)
    assert rules._default_record[0] >= rules._default_record[1]


def named(rule):
    return {condition.attribute for condition in rule.conditions}


CONSTRAINTS = [
    ("forbid Shape", None, lambda rule: "Shape" not in named(rule)),
    ("require Size", None, lambda rule: "Size" in named(rule)),
    ("require Size, Weight", None, lambda rule: {"Size", "Weight"} <= named(rule)),
    ("require Weight > -4.4375", None, lambda rule: "-4.4375" in str(rule)),
    ("forbid Colour = red", None, lambda rule: "Colour = red" not in str(rule)),
    ("max conditions 2", None, lambda rule: rule.size <= 2),
    ("disallow negation", None, lambda rule: "!=" not in str(rule)),
    ("", ':- uses("Size"), uses("Count").', lambda rule: not {"Size", "Count"} <= named(rule)),
    (
        "",
        ':- uses("Weight"), not uses("Count").',
        lambda r: named(r) & {"Weight", "Count"} != {"Weight"},
    ),
    (
        "",
        ':- condition("Weight", _, V), rank("Weight", V, R), rank("Weight", "1.5", S), R < S.',
        lambda rule: all(c.value >= 1.5 for c in rule.conditions if c.attribute == "Weight"),
    ),
]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("bias", "extend", "holds"), CONSTRAINTS)
def test_constraints_hold_and_leave_a_useful_list(method, bias, extend, holds):
    answered = 0
    for seed in range(4 if method == "smallest" else 2):
        data = mixed(seed, bias, rows=16 if method == "smallest" else 60)
        try:
            rules = pc.learn_rules(data, method=method, extend=extend)
        except NoAnswerError:
            assert method == "smallest"
            continue
        answered += 1
        assert all(map(holds, rules))
        assert rules.score(data).correct > max(map(list(data.labels).count, data.classes))
    assert answered


@pytest.mark.parametrize("method", ["best", "covering"])
@pytest.mark.parametrize("most", [0, 1, 2])
def test_limits_hold(method, most):
    data = mixed(1, rows=300, noise=0.1)
    assert len(pc.learn_rules(data, method=method, max_rules=most)) == most
    assert all(r.size <= most for r in pc.learn_rules(data, method=method, max_conditions=most))


def least_by_brute_force(rows, labels, most, allowed):
    """The least (rules, conditions) for two nominal columns and a numeric one, or None."""
    numbers = sorted({row[2] for row in rows})
    slots = [
        [None, *((0, operator.eq, v) for v in "abc")],
        [None, *((1, operator.eq, v) for v in "abc")],
        [None, *((2, operator.gt, v) for v in numbers[:-1])],
        [None, *((2, operator.le, v) for v in numbers[:-1])],
    ]
    positives, sizes = frozenset(k for k, label in enumerate(labels) if label), {}
    for body in ([test for test in tests if test] for tests in product(*slots)):
        covered = frozenset(
            k for k, row in enumerate(rows) if all(op(row[c], v) for c, op, v in body)
        )
        if covered <= positives and len(body) <= most and allowed({c for c, _, _ in body}):
            sizes[covered] = min(len(body), sizes.get(covered, 9))
    if frozenset().union(*sizes) != positives:
        return None
    for count in range(len(positives) + 1):
        fits = [s for s in combinations(sizes, count) if frozenset().union(*s) == positives]
        if fits:
            return count, min(sum(map(sizes.get, chosen)) for chosen in fits)
    return None


@pytest.mark.parametrize("seed", range(80))
def test_smallest_agrees_with_brute_force(seed):
    draw = random.Random(seed)
    rows = [(draw.choice("abc"), draw.choice("abc"), draw.randrange(6)) for _ in range(11)]
    labels = [k == 0 or draw.random() < 0.45 for k in range(len(rows))]
    most = draw.choice([2, 4, 4])
    extend, allowed = draw.choice(
        [
            (None, lambda used: True),
            (':- not uses("A").', lambda used: 0 in used),
            (':- uses("A"), uses("B").', lambda used: not {0, 1} <= used),
        ]
    )
    head = "attribute A: a, b, c\nattribute B: a, b, c\nattribute X: number\n"
    lines = [f"{'-+'[y]} <{a}, {b}, {x}>" for (a, b, x), y in zip(rows, labels, strict=True)]
    data = pc.parse(head + "\n".join(lines))
    options = {"method": "smallest", "max_conditions": most, "extend": extend}
    if (least := least_by_brute_force(rows, labels, most, allowed)) is None:
        with pytest.raises(NoAnswerError, match=r"contradict|no allowed rule"):
            pc.learn_rules(data, **options)
        return
    rules = pc.learn_rules(data, **options)
    assert (len(rules), rules.size, rules.optimal) == (*least, True)
    assert rules.score(data).accuracy == 1
    with pytest.raises(NoAnswerError, match="no set of"):
        pc.learn_rules(data, max_rules=len(rules) - 1, **options)


def test_smallest_says_when_it_has_no_proof(monkeypatch):
    monkeypatch.setattr("pyconcept.tables.exact.constraint_generation._STEPS", 0)
    data = mixed(0)
    rules = pc.learn_rules(data, method="smallest")
    assert not rules.optimal
    assert "not proved" in str(rules)
    assert rules.score(data).accuracy == 1


def planted(rows, noise, columns=6, seed=0):
    draw = np.random.default_rng(seed)
    X = draw.random((rows, columns)).round(3)
    y = (X[:, 0] > 0.62) & (X[:, 1] <= 0.47) | (X[:, -1] > 0.83)
    y ^= draw.random(rows) < noise
    return pc.from_frame({**{f"x{k}": X[:, k] for k in range(columns)}, "y": y})


@pytest.mark.parametrize(("noise", "least"), [(0, 0.995), (0.15, 0.97)])
def test_finds_planted_rules(noise, least):
    rules = pc.learn_rules(planted(1500, noise))
    assert rules.size <= 5
    assert rules.score(planted(3000, 0, seed=1)).accuracy >= least


def test_learns_next_to_nothing_from_noise():
    assert pc.learn_rules(planted(600, 0.5)).size <= 6


def test_finds_the_eight_lines_of_tic_tac_toe():
    lines = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
    boards, ended = {"b" * 9}, {}
    for player in "xoxoxoxox":
        boards = {b[:k] + player + b[k + 1 :] for b in boards for k in range(9) if b[k] == "b"}
        won = {b for b in boards if any(all(b[k] == player for k in line) for line in lines)}
        ended |= dict.fromkeys(sorted(won), player == "x")
        boards -= won
    ended |= dict.fromkeys(sorted(boards), False)
    data = pc.parse("\n".join(f"{'-+'[won]} <{', '.join(b)}>" for b, won in ended.items()))
    for method in ("best", "smallest"):
        rules = pc.learn_rules(data, method=method)
        assert {tuple(int(c.attribute[1]) - 1 for c in r.conditions) for r in rules} == set(lines)
        assert rules.optimal == (method == "smallest")


def test_long_and_wide_tables_are_cut_with_a_note(monkeypatch):
    monkeypatch.setattr(sample, "MAX_ROWS", 1000)
    monkeypatch.setattr(offer, "MAX_COLUMNS", 5)
    data = planted(3000, 0.1, columns=30)
    rules = pc.learn_rules(data)
    assert len(rules.notes) == 2
    assert rules.score(data).accuracy > 0.88
    assert sum(r.correct + r.wrong for r in rules) + sum(rules._default_record) == 3000


def test_row_order_leaves_no_trace():
    data, draw = mixed(3, rows=200, noise=0.15), random.Random(0)
    order = draw.sample(range(data.size), data.size)
    for cost in ("equal", "balanced"):
        assert pc.learn_rules(data, cost=cost) == pc.learn_rules(data.take(order), cost=cost)


def test_workers_give_the_same_answers():
    draw = np.random.default_rng(0)
    X = draw.normal(size=(300, 3))
    noisy = (X + draw.normal(size=X.shape) / 2).argmax(1)
    data = pc.from_frame({"a": X[:, 0], "b": X[:, 1], "c": X[:, 2], "y": noisy})
    assert str(pc.learn_rules(data, jobs=2)) == str(pc.learn_rules(data))
    spread, alone = (pc.learn_rules(data, folds=3, n_jobs=jobs) for jobs in (2, 1))
    assert spread.validation == alone.validation
    assert alone.validation.accuracy > alone.validation.baseline


@pytest.mark.parametrize("method", ["best", "covering"])
def test_ctrl_c_carries_the_best_so_far(method):
    calls = iter(range(2))

    def progress(_):
        if next(calls, None) is None:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        pc.learn_rules(mixed(0, rows=200, noise=0.1), method=method, progress=progress)
    assert len(stop.value.best) > 0
    assert "Stopped early" in str(stop.value.best)


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (3, 4, 3),
        (1.9, 3.0, 2),
        (0.1234, 0.1391, 0.13),
        (-5, 100, 0),
        (90, 130, 100),
        (-2.71, -2.7, -2.71),
        (1.1e-300, 2.5e-300, 2e-300),
        (0.1, 0.10000000000000002, 0.1),
        (10**30 + 1, 10**30 + 2, 10**30 + 1),
    ],
)
def test_thresholds_have_the_fewest_digits(low, high, cut):
    assert shortest(low, high) == cut


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "text", ["+ <a>", "+ <a>\n+ <b>", "+ <a>\n- <?>", "attribute X: number\n+ <1e308>\n- <-1e308>"]
)
def test_degenerate_tables(method, text):
    data = pc.parse(text)
    assert pc.learn_rules(data, method=method).predict(data) == list(data.labels)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "ripper"},
        {"beam": 3},
        {"method": "smallest", "trace": True},
        {"weights": [1, 2]},
        {"max_rules": -1},
        {"jobs": 0},
        {"recursion": True},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        pc.learn_rules(mixed(0), **options)


def test_predicts_rows_of_every_shape(examples):
    data = pc.load(examples / "playtennis.concept")
    rules, labels = pc.learn_rules(data, method="smallest"), list(data.labels)
    dicts = [dict(zip(data.names, row, strict=True)) for row in data.rows()]
    for rows in (data, list(data), list(data.rows()), np.array(list(data.rows())), dicts):
        assert rules.predict(rows) == labels
    assert rules.predict(["<Overcast, Hot, High, Weak>"]) == ["Yes"]
    assert rules.predict([{"Outlook": "Fog", "Wind": None, "Humidity": "High"}]) == ["No"]
    assert rules.predict([]) == []


def test_html_is_escaped():
    assert "<b>" not in pc.parse('IF A = "<b>" THEN "<b>" = "<b>"')._repr_html_()
