"""A long table is split in blocks and parsed in bulk, and reads just as it does cell by cell."""

import pickle
import random

import numpy as np
import pytest

import pyconcept as pc
from pyconcept.read.instances import load_instances
from pyconcept.read.tables import blocks, bulk, columns, delimited
from pyconcept.tables import column

ODD_CELLS = [
    *("", " ", "?", "NA", "null", "007", "1e3", "+4", ".5", "-0", "-0.0", "5.", "1,5", "1,200"),
    *("9007199254740993", "1e999", "12%", "word", "é", "\u00a0", " 3 ", "\t3", "y", "Y", "# c"),
    *('"3"', '""', '" 3"', '"a,b;c"', '"a""b"', 'a"b', '"two\nlines"', '"a" ', ' "a"', '"open'),
    *('" , a"', '"a"b', "'a'", "\x0c", "\u2028", " " * 40 + "1", "w" * 900, "\ufffe=3", "\x85"),
]
KINDS = [
    lambda rng: f"{rng.gauss(0, 1):.4f}",
    lambda rng: repr(rng.gauss(0, 1)),
    lambda rng: str(rng.randrange(-500, 500)),
    lambda rng: rng.choice(["", "", "NA", f"{rng.random():.2f}", f"{rng.random():.5f}"]),
    lambda rng: f'"{rng.random() * 90:.2f}"'.replace(".", ","),
    lambda rng: rng.choice(["Oslo", "São Paulo", '"Rome, IT"', '"Lima"', "", '""']),
    lambda rng: f"{rng.randrange(999):03}",
]


def untidy_table(rng):
    mark = rng.choice([",", ",", ", ", ";", "\t", "|"])
    kinds = [*rng.choices(KINDS, k=rng.randint(1, 4)), lambda rng: rng.choice(["yes", "no"])]
    header = [*(f"x{k}" for k in range(len(kinds) - 1)), "y"]
    rows = [[kind(rng) for kind in kinds] for _ in range(rng.choice([60, 330]))]
    for _ in range(rng.randrange(4)):
        rng.choice(rows)[rng.randrange(len(kinds))] = rng.choice(ODD_CELLS)
    odd_rows = [[], [""] * len(kinds), [" "] * len(kinds), header, ["# note"], ["```"], header * 2]
    for _ in range(rng.randrange(3)):
        rows.insert(rng.randrange(len(rows)), rng.choice(odd_rows))
    left, right = rng.choices([[], [""]], [6, 1], k=2)
    lines = [mark.join([*left, *row, *right]) for row in [header, *rows]]
    above = rng.choice([[], [], ["A title", ""], [f"sep={mark[0]}"]])
    end = rng.choice(["\n", "\r\n", "\r"])
    return end.join([*above, *lines]) + rng.choice(["", end])


def outcome(path, **options):
    try:
        data = pc.load(path, **options)
        again = load_instances(path, data.attributes, **options)
    except pc.InputError as error:
        return str(error)
    cells = [[repr(list(c)), c.known, c.before(2)] for c in (*data.columns, *again.columns)]
    return data, cells, data.notes, data.ignored, again.notes


@pytest.mark.parametrize("seed", range(3))
def test_blocks_read_as_single_rows_do(seed, tmp_path, monkeypatch):
    rng, path, split, found = random.Random(seed), tmp_path / "t.csv", blocks.split_block, []
    monkeypatch.setattr(blocks, "split_block", lambda *a: found.append(split(*a)) or found[-1])
    monkeypatch.setattr(blocks, "_FEWEST_LINES", 1)
    for _ in range(12):
        path.write_bytes(untidy_table(rng).encode())
        options = rng.choice([{}, {}, {}, {"skip": 1}, {"skip": 30}])
        expected = outcome(path, **options)
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "_PASSAGE", rng.choice([1, 150, 900]))
            patch.setattr(column, "_LONG", 1)
            assert outcome(path, **options) == expected
    assert sum(map(bool, found)) > len(found) / 2


def test_numbers_in_bulk_read_as_single_cells_do(tmp_path, monkeypatch):
    rng, path = random.Random(0), tmp_path / "t.csv"
    for _ in range(20):
        path.write_bytes(untidy_table(rng).encode())
        monkeypatch.setattr(columns, "_BULK", 10**9)
        expected = outcome(path)
        monkeypatch.setattr(columns, "_BULK", 0)
        monkeypatch.setattr(bulk, "_MANY_NUMBERS", 50)
        assert outcome(path) == expected


@pytest.mark.parametrize(
    "choices",
    [
        [1 + k * 2.0**-52 for k in range(9)] + [-1 - k * 2.0**-52 for k in range(9)],
        [0.0, -0.0, 5e-324, -5e-324, np.nan, 2.0**53, 1e300, -3.0],
        [np.nan, -np.nan, 1.5, -2.5],
        [np.nan],
        [np.inf, 1.0, np.nan],
        [*(k / 100 for k in range(-300, 300)), np.nan],
        np.array([-128, 0, 127], np.int8),
        [2**62 + k for k in range(9)] + [-7],
        [2**64 - 1, 2**64 - 2, 2**63],
    ],
)
@pytest.mark.parametrize("late", [0, 1e-9])
def test_close_numbers_are_told_apart_in_a_long_column(choices, late):
    numbers = np.random.default_rng(0).choice(np.array(choices), 5000)
    numbers[-1] = choices[0] + late if late and numbers.dtype == float else numbers[-1]
    expected = [None if x != x else x for x in numbers.tolist()]
    found = bulk.number_column(numbers)
    assert list(found) == expected
    assert list(found.values) == sorted(set(expected) - {None})


def test_many_different_numbers_are_learned_from_and_pickled():
    size = np.random.default_rng(0).permutation(70_000) / 4
    data = pc.from_frame({"Size": size, "Good": size >= 1000})
    assert repr(data.columns[0].values[:5]) == "(0, 0.25, 0.5, 0.75, 1)"
    assert pickle.loads(pickle.dumps(data)) == data
    assert data.covered(pc.learn_rules(data).rules[0].conditions).bit_count() in (4000, 66_000)


def test_a_threshold_that_is_off_is_moved_and_not_patched_by_another_rule():
    rng = np.random.default_rng(1)
    a, b, c, d = rng.normal(size=(4, 200_000)).round(3)
    good = ((a > 0.5) & (b < 0.3)) | ((c > 1) & (d > 0))
    noisy = good ^ (rng.random(len(good)) < 0.05)
    rules = pc.learn_rules(pc.from_frame({"a": a, "b": b, "c": c, "d": d, "y": noisy}))
    assert [len(rule.conditions) for rule in rules.rules] == [2, 2]
