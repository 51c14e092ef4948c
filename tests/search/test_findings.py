"""Distinct rules against brute force, and what is said of a rule as evidence."""

import random
from fractions import Fraction

import pytest
import relational_oracle
from oracle import random_world, ranked_rules
from rule_searches import edited, only_clingo, tune
from scipy import stats

import pyconcept as pc
from pyconcept.core.finding import Finding
from pyconcept.search.ranking import Ranking
from pyconcept.solver.strategy import copy_programs

MEASURES = ["laplace", "precision", "m-estimate", "wracc", "accuracy", "f1"]
AGES = "Age,Plan,Left\n" + "".join(
    f"{age},{'basic' if age % 4 == 0 else 'full'},{'yes' if age > 43 or age % 4 == 0 else 'no'}\n"
    for age in range(20, 60)
)
SEARCH = ("--measure", "wracc", "--positive", "yes", "--max-conditions", 1, "--top", 2)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return edited(tmp_path_factory.mktemp("asp"), "best_rule")


@pytest.fixture
def ages(tmp_path):
    (tmp_path / "ages.csv").write_text(AGES)
    return tmp_path / "ages.csv"


@pytest.mark.parametrize("seed", range(60))
def test_each_rule_is_the_best_that_is_distinct(seed, monkeypatch, programs):
    rng = random.Random(seed)
    world = random_world(rng, rows=(6, 16), classes=rng.choice([2, 2, 3]), most=300)
    world.labels[0] = "yes"
    options = {"measure": rng.choice(MEASURES), "max_conditions": rng.choice([None, 1, 2])}
    options |= {"min_coverage": rng.choice([1, 1, 3]), "positive": rng.choice([None, "yes"])}
    tune(monkeypatch, bundles=rng.choice([1, 2, 8]))
    if seed % 2:  # no beam spares the exact search its work
        monkeypatch.setattr("pyconcept.search.distinct.DistinctRules._draft", lambda _: None)
    if seed % 6 == 1:
        only_clingo(monkeypatch)
    if not ranked_rules(world, **options):
        return
    data, asp = pc.parse(world.text()), programs if seed % 6 == 2 else None
    result = pc.best_rule(data, top=4, distinct=True, extend=world.extend, asp=asp, **options)
    assert result.optimal
    earlier = []
    for rule, score, *_ in result.ranked:
        best = ranked_rules(world, apart=earlier, **options)[0]
        assert (round(score, 10), rule.correct, rule.size) == best[:3]
        rows = set(rule.rows(data))
        assert all(2 * len(rows & other) <= len(rows | other) for other in earlier)
        earlier.append(rows)
    assert len(earlier) == 4 or not ranked_rules(world, apart=earlier, **options)


@pytest.mark.parametrize("seed", range(8))
def test_each_clause_is_the_best_that_is_distinct(cli, tmp_path, seed):
    world = relational_oracle.world(seed, variables=3, conditions=2)
    run = cli("rule", *world.saved(tmp_path), "--json", "--top", 3, "--distinct")
    if run.status:
        return
    positives, examples = set(world.positives), {*world.positives, *world.negatives}

    def covered(body):
        return relational_oracle.derived(body, world.arity, world.facts) & examples

    left = [covered(body) for body in relational_oracle.bodies(world, run.json["limits"])]
    left = [rows for rows in left if rows & positives]
    for rule in run.json["rules"]:
        best = max(Fraction(len(rows & positives) + 1, len(rows) + 2) for rows in left)
        taken = covered(relational_oracle.body_of(rule["text"]))
        assert taken in left
        assert rule["score"] == pytest.approx(best)
        left = [rows for rows in left if 2 * len(rows & taken) <= len(rows | taken)]
    assert run.json["optimal"]
    assert len(run.json["rules"]) == 3 or not left


def test_top_points_to_distinct_for_near_copies(cli, ages):
    assert "--distinct" in cli("rule", ages, *SEARCH).err
    run = cli("rule", ages, *SEARCH, "--distinct")
    assert "--distinct" not in run.err
    assert [rule.conditions[0].attribute for rule in pc.parse(run.out)] == ["Age", "Plan"]
    assert "(100%, against 55% overall)" in run.out
    assert "lift 1.82, 95% interval 72% to 100%" in run.out
    assert cli("rule", ages, "--distinct").status == 2


def test_the_program_refuses_a_near_copy(cli, ages, monkeypatch):
    monkeypatch.setattr(Ranking, "is_distinct", lambda *_: True)
    run = cli("rule", ages, *SEARCH, "--distinct")
    assert (run.status != 0, run.out) == (True, "")


def test_an_edited_program_decides_what_is_distinct(cli, ages, tmp_path):
    copy_programs(folder := tmp_path / "asp")
    program = folder / "best_rule.lp"
    program.write_text(program.read_text().replace("3 * Rows", "2 * Rows"))
    rules = cli("rule", ages, *SEARCH, "--distinct", "--asp", folder, "--json").json["rules"]
    assert rules[1]["if"][0]["attribute"] == "Age"


def test_a_search_that_stops_still_lists_distinct_rules(ages, monkeypatch):
    def stop(*_):
        raise pc.LimitError("the time limit was reached")

    monkeypatch.setattr("pyconcept.search.best_rule.RuleSearch.rank", stop)
    result = pc.best_rule(pc.load(ages), top=3, distinct=True)
    assert (len(result.rules), result.optimal, result.near_copies) == (3, False, False)


@pytest.mark.parametrize(
    ("p", "n", "P", "N"), [(9, 1, 20, 30), (5, 0, 5, 3), (700, 900, 3000, 5000)]
)
def test_the_statistics_agree_with_scipy(p, n, P, N):
    finding = Finding(p, n, P, N, rivals=3)
    exact = stats.fisher_exact([[p, n], [P - p, N - n]], alternative="greater").pvalue
    assert finding.chance == pytest.approx(3 * exact)
    assert finding.interval == pytest.approx(
        stats.binomtest(p, p + n).proportion_ci(0.95, "wilson")
    )


def noise(seed, effect=0.0):
    rng = random.Random(seed)
    columns = {name: [rng.randrange(100) for _ in range(200)] for name in ("A", "B")}
    columns |= {name: rng.choices("pqrs", k=200) for name in ("C", "D")}
    chances = [0.2 + effect if value == "p" else 0.2 for value in columns["C"]]
    return pc.from_frame(columns | {"Y": ["yes" if rng.random() < c else "no" for c in chances]})


@pytest.mark.parametrize("measure", ["laplace", "wracc"])
def test_rules_in_noise_are_put_down_to_chance_and_real_ones_are_not(measure):
    def weak(data):
        result = pc.best_rule(data, measure=measure, max_conditions=2, positive="yes")
        assert result.findings[0].by_chance == ("by chance" in result.remarks()[-1])
        return result.findings[0].by_chance

    assert sum(weak(noise(seed)) for seed in range(20)) >= 18
    assert not any(weak(noise(seed, 0.7)) for seed in range(5))


def test_a_textbook_example_shows_counts_alone(cli, examples):
    out = cli("rule", examples / "playtennis.concept").out
    assert "%" not in out
    assert "chance" not in out
