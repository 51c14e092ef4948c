"""Spaces far too large to list still answer."""

import random
from collections import Counter
from itertools import islice

import pytest
from hard_spaces import haussler

import pyconcept as pc
from pyconcept.spaces.conjunctions import engine
from pyconcept.spaces.conjunctions.space import engine_of


def tangle(seed=0, columns=50, negatives=60):
    rng = random.Random(seed)
    rows = (",".join(rng.choices("tf", [5, 1], k=columns - 1)) for _ in range(negatives))
    return f"+ <{','.join('t' * columns)}>\n" + "".join(f"- <{row},f>\n" for row in rows)


@pytest.mark.parametrize("pair_of", [None, lambda column: column % 200], ids=["near", "far"])
def test_haussler(pair_of):
    space = pc.version_space(pc.parse(haussler(200, pair_of)))
    assert space.count() == 3**200
    assert space.classify(["f"] + ["t"] * 399)[1:] == (3**199, 2 * 3**199)
    assert all(len(g.conditions) == 200 and g in space for g in islice(space.general, 3))
    assert all(h in space for h in space.sample(3))
    assert not space.converged


def test_a_cut_list_says_so(cli, tmp_path):
    (path := tmp_path / "h.concept").write_text(haussler(8))
    cut, whole = (cli("space", path, "--json", *limit).json for limit in ([], ["--limit", 0]))
    assert (len(cut["general"]), cut["complete"]) == (50, False)
    assert (len(whole["general"]), whole["complete"]) == (256, True)
    assert "cut" in cli("space", path).out


def test_past_the_node_limit_the_other_answers_still_come(cli, tmp_path):
    (path := tmp_path / "t.concept").write_text(tangle())
    run = cli("space", path, "--json", "--max-nodes", 500)
    assert run.json["count"] is None
    assert run.json["specific"] and run.json["general"]
    assert "limit of 500 nodes" in run.err
    instances = ["<" + ",".join(cells) + ">" for cells in ("t" * 50, "f" * 50, "f" + "t" * 49)]
    results = cli("classify", path, *instances, "--json", "--max-nodes", 500).json["results"]
    assert [(r["verdict"], r["for"]) for r in results] == [
        ("positive", None),
        ("negative", None),
        ("undecided", None),
    ]


def test_a_wide_range_costs_what_its_examples_need():
    text = "attribute X: 0..1000000000000\n+ <500000>\n+ <600000>\n- <1000>\n- <900000000000>\n"
    space = pc.version_space(pc.parse(text))
    assert len(engine_of(space).problem.menu.choices) < 10
    assert space.count() == 499_000 * (900_000_000_000 - 600_000)
    assert [str(h) for h in (*space.specific, *space.general)] == [
        "<500000..600000>",
        "<1001..899999999999>",
    ]
    assert space.classify([1001]).votes_for == 900_000_000_000 - 600_000
    query = space.next_query()
    assert query.votes_for == query.votes_against
    assert len(set(islice(space, 500))) == 500


@pytest.mark.parametrize("few", [128, -1], ids=["listed", "diagram"])
def test_samples_are_uniform_and_seeded(examples, monkeypatch, few):
    monkeypatch.setattr(engine, "_FEW", few)
    space = pc.version_space(pc.load(examples / "rectangles.concept"))
    drawn = Counter(space.sample(4200, seed=1))
    assert set(drawn) == set(space)
    assert sum((n - 100) ** 2 / 100 for n in drawn.values()) < 75  # chi-square, 41 degrees
    assert space.sample(5, seed=2) == space.sample(5, seed=2) != space.sample(5, seed=3)


def test_rules_on_more_rows_than_32_bit_weights_allow():
    rng = random.Random(0)
    rows = [(rng.randrange(2), rng.randrange(3), rng.randrange(2)) for _ in range(150_001)]
    labels = [rng.random() < (0.7 if row[:2] == (1, 2) else 0.4) for row in rows]
    text = "A,B,C,Y\n" + "".join(
        f"a{a},b{b},c{c},{y}\n" for (a, b, c), y in zip(rows, labels, strict=True)
    )
    best = pc.best_rule(pc.parse(text), measure="wracc", positive="True")
    assert (str(best.rule), best.optimal) == ("IF A = a1 AND B = b2 THEN Y = True", True)


def test_the_exact_cut_is_found_among_thousands():
    rng = random.Random(0)
    rows = [(rng.randrange(10**6), rng.randrange(10**6)) for _ in range(3000)]
    text = "X,Y,C\n" + "".join(f"{x},{y},{x > 300_000 and y <= 800_000}\n" for x, y in rows)
    best = pc.best_rule(pc.parse(text), measure="accuracy", positive="True")
    assert (best.score, best.rule.size, best.optimal) == (1, 2, True)


def test_a_column_of_names_does_not_hide_the_conflict():
    rows = "".join(f"n{k * 7919},{'ab'[k % 2]},{'yes' if k % 3 else 'no'}\n" for k in range(3000))
    space = pc.version_space(pc.parse("Name,Kind,Good\n" + rows, keep="Name"))
    assert len(conflict := space.conflict()) == 3
    assert not pc.version_space(space.data.take([k - 1 for k in conflict]))
