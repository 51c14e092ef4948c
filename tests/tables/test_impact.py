"""Rules for a numeric target, beside a brute-force search that works in fractions."""

import random
from fractions import Fraction
from itertools import combinations

import pytest
from rule_searches import edited, only_clingo, only_grids

import pyconcept as pc

DELAYS = "Carrier,Hour,Delay\n" + "".join(
    f"{'AB'[k % 2]},{6 + k % 7 * 2},{k / 4 + (40 if k % 2 and k % 7 > 3 else 0)}\n"
    for k in range(56)
)


@pytest.fixture
def delays(tmp_path):
    (tmp_path / "delays.csv").write_text(DELAYS)
    return tmp_path / "delays.csv"


def row_sets(columns, most):
    """Every set of rows that a rule of up to `most` conditions covers."""
    tests = []
    for cells in columns.values():
        known = {k: cell for k, cell in enumerate(cells) if cell is not None}
        for value in set(known.values()):
            if isinstance(value, str):
                tests.append({k for k in known if known[k] == value})
            elif value < max(known.values()):
                tests.append({k for k in known if known[k] <= value})
                tests.append({k for k in known if known[k] > value})
        tests += [set(known), set(range(len(cells))) - set(known)]
    bodies = (body for size in range(1, most + 1) for body in combinations(tests, size))
    return {frozenset(set.intersection(*body)) for body in bodies}


def random_table(rng):
    size = rng.randint(8, 22)
    draw = rng.choice(
        [
            lambda: rng.randint(-2, 2),  # some rows are exactly at the mean
            lambda: round(rng.gauss(0, 50), 2),
            lambda: rng.lognormvariate(0, 6),
            lambda: 10**12 + rng.randint(0, 9),
        ]
    )
    columns = {
        "A": [rng.choice("abc") for _ in range(size)],
        "B": [rng.choice(["x", "y", None]) for _ in range(size)],
        "C": [0.5, 1.5, 2.5] + [rng.choice([None, 0.5, 1.5, 2.5, 7.5]) for _ in range(size - 3)],
    }
    target = [draw() for _ in range(size - 1)]
    return columns, [*target, target[0] + 1]


@pytest.mark.parametrize("seed", range(150))
def test_the_best_rules_are_those_of_brute_force(seed, monkeypatch, tmp_path):
    rng = random.Random(seed)
    columns, target = random_table(rng)
    weights = [rng.choice([1, 0.5, 3]) for _ in target] if seed % 4 == 0 else None
    sign, top, most = rng.choice([1, -1]), rng.choice([1, 4]), rng.choice([1, 2, 3])
    options = {"lowest": sign < 0, "top": top, "max_conditions": most, "weights": weights}
    options |= {"min_coverage": rng.choice([1, 1, 4]), "distinct": seed % 3 == 0}
    if seed % 5 == 1:
        only_grids(monkeypatch, rng)
    elif seed % 10 == 2:
        only_clingo(monkeypatch)
    elif seed % 30 == 4:
        options["asp"] = edited(tmp_path / "asp", "best_rule")
    y, w = list(map(Fraction, target)), list(map(Fraction, weights or [1] * len(target)))

    def mean(rows):
        return sum(w[k] * y[k] for k in rows) / sum(w[k] for k in rows)

    def impact(rows):
        return sum(w[k] * (y[k] - overall) for k in rows)

    overall = mean(range(len(y)))
    left = [rows for rows in row_sets(columns, most) if len(rows) >= options["min_coverage"]]
    left = [rows for rows in left if sign * impact(rows) > 1e-9]
    data = pc.from_frame(columns | {"Y": target}, target="Y")
    if not left:
        with pytest.raises(pc.NoAnswerError, match="no rule"):
            pc.best_rule(data, measure="impact", **options)
        return
    result = pc.best_rule(data, measure="impact", **options)
    assert result.optimal
    excess = impact([k for k in range(len(y)) if y[k] > overall])
    for rule, score, segment in zip(result.rules, result.scores, result.segments, strict=True):
        rows = frozenset(rule.rows(data))
        assert rows in left
        best = max(sign * impact(other) for other in left)
        assert sign * impact(rows) == pytest.approx(best, rel=1e-13)
        expected = (impact(rows), len(rows), mean(rows), overall, abs(impact(rows)) / excess)
        found = (score, segment.rows, segment.mean, segment.overall_mean, segment.share)
        assert found == pytest.approx(tuple(map(float, expected)))
        copies = 2 if options["distinct"] else 0
        left = [s for s in left if s != rows and copies * len(s & rows) <= len(s | rows)]
    assert len(result.rules) == top or not left


def test_a_measurement_gets_impact_by_itself(cli, delays):
    assert cli("rule", delays).out.splitlines()[0] == (
        "IF Carrier = B AND Hour > 13 THEN Delay = high    # covers 12 rows; mean 47.67, against "
        "15.45 overall; impact 386.6, 100% of the total excess"
    )
    answer = cli("rule", delays, "--lowest", "--max-conditions", 1, "--json").json
    (rule,) = answer["rules"]
    assert rule["if"] == [{"attribute": "Hour", "op": "<=", "value": 13}]
    assert (rule["rows"], rule["mean"], answer["measure"]) == (32, 6.5, "impact")
    assert rule["score"] == pytest.approx(32 * (6.5 - rule["overall_mean"]))
    assert "a measurement: 0 to 53.75" in cli("check", delays).out


def test_a_printed_dataset_keeps_its_numeric_target(delays):
    data = pc.load(delays)
    assert pc.parse(str(data)) == data
    assert pc.best_rule(pc.parse(str(data))).ranked == pc.best_rule(data).ranked


@pytest.mark.parametrize("spelling", ['"{},5"', "${}.50", "{}.5"])
def test_amounts_are_read_as_in_any_column(spelling, tmp_path):
    rows = "".join(f"{'ab'[k > 9]},{spelling.format(k)}\n" for k in range(20))
    (tmp_path / "t.csv").write_text(f"Shop,Sales\n{rows}a,NA\nb,\n")
    (segment,) = pc.best_rule(pc.load(tmp_path / "t.csv")).segments
    assert (segment.rows, segment.all_rows, segment.mean, segment.impact) == (10, 20, 15, 50)


def test_ratings_are_classes_until_impact_is_asked_for(cli, tmp_path):
    rows = "".join(f"{'ab'[k % 5 > 2]},{1 + k % 5}\n" for k in range(20))
    (path := tmp_path / "t.csv").write_text(f"Shop,Stars\n{rows}")
    assert "--measure impact" in cli("rule", path).err
    path.write_text(f"Shop,Stars\n{rows}a,NA\n")
    answer = cli("rule", path, "--measure", "impact", "--json").json
    assert (answer["rules"][0]["mean"], answer["rules"][0]["score"]) == (4.5, 12)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("learn", "use `pyconcept rule`"),
        ("space", "is a measurement"),
        ("rule --measure wracc", "with the measure impact"),
        ("rule --beam 2", "is a measurement"),
        ("rule --positive 3", "has no classes"),
        ("rule --cost balanced", "--cost is for classes"),
        ("rule --target Carrier --measure impact", "Carrier has the value A"),
        ("rule --target Carrier --lowest", "--lowest is for the impact"),
        ("rule --target Hour --measure impact --beam 2", "only the exact search"),
        ("learn --target Hour --method covering --measure impact", "only the exact search"),
    ],
)
def test_impossible_requests(cli, delays, words, message):
    command, *options = words.split()
    run = cli(command, delays, *options)
    assert run.status == 2
    assert message in run.err


def test_a_target_that_never_varies_has_no_rule():
    with pytest.raises(pc.NoAnswerError, match="Y is always 7"):
        pc.best_rule(pc.from_frame({"A": list("aab"), "Y": [7, 7, 7]}), measure="impact")


@pytest.mark.parametrize("spread", [0.3, 2.5])
def test_chance_tells_a_real_segment_from_noise(spread):
    rng = random.Random(1)
    columns = {name: [rng.choice("abcd") for _ in range(600)] for name in "ABCD"}
    noise = [round(rng.lognormvariate(0, spread), 3) for _ in range(600)]
    assert "by chance" in " ".join(pc.best_rule(pc.from_frame(columns | {"Y": noise})).remarks())
    raised = [y + max(noise) / 3 * (a == "a") for y, a in zip(noise, columns["A"], strict=True)]
    assert not pc.best_rule(pc.from_frame(columns | {"Y": raised})).segments[0].by_chance


def test_a_narrow_rule_on_a_large_noisy_table_points_to_wracc(cli, tmp_path):
    rng = random.Random(0)
    draws = ([rng.randrange(40), rng.randrange(40), rng.random()] for _ in range(1500))
    rows = "".join(f"{a},{b},{'yes' if r < 0.3 + a / 200 else 'no'}\n" for a, b, r in draws)
    (path := tmp_path / "t.csv").write_text(f"A,B,Y\n{rows}")
    assert "use --measure wracc" in cli("rule", path, "--max-conditions", 2).err
    assert "wracc" not in cli("rule", path, "--max-conditions", 2, "--measure", "f1").err
    assert "wracc" not in cli("rule", path, "--max-conditions", 2, "--min-coverage", 300).err
