"""Queries and explanations as users meet them: their errors, their text and their JSON."""

import random

import pytest
from hard_spaces import haussler

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.spaces.conjunctions import explanations, least_errors
from pyconcept.spaces.multicover import irredundant_cover, smallest_cover

NEW_DAYS = """Name,Sky,AirTemp,Humidity,Wind,Water,Forecast
Ann,sunny,warm,normal,strong,cool,change
Bo,sunny,cold,normal,strong,warm,same
Cy,rainy,cold,normal,weak,warm,same
"""


@pytest.fixture
def sport(examples):
    return examples / "enjoysport.concept"


@pytest.fixture
def space(sport):
    return pc.version_space(pc.load(sport))


@pytest.fixture
def wide(write):
    """A table of 14 attributes, in which only a and b matter."""
    names = "abcdefghijklmn"
    rows = ["t" * 14 + "Y", "tt" + "f" * 12 + "Y", "f" + "t" * 13 + "N", "tf" + "t" * 12 + "N"]
    return write("wide.csv", "\n".join(map(",".join, [[*names, "ok"], *rows])))


@pytest.mark.parametrize(
    ("query", "marked", "words"),
    [
        ("uses Wnid", "Wnid", '"Wind"'),
        ("has Sky = suny", "suny", '"sunny"'),
        ("usse Wind", "usse", '"uses"'),
        ("Sky = sunny", "Sky", 'Put "has" before it'),
        ("has Wind", "Wind", "uses Wind"),
        ("size <= two", "two", "size <= 2"),
        ("size = 1 size = 2", "size", "AND or OR"),
        ("covers <sunny, warm>", "<", "2 values, not 6"),
        ("uses Sky)", ")", "no partner"),
        ("NOT " * 51 + "uses Sky", "N", "nested more than 50"),
    ],
)
def test_a_bad_query_gets_carets_and_a_suggestion(cli, sport, query, marked, words):
    run = cli("space", sport, "--where", query)
    lines = run.err.splitlines()
    at = next(k for k, line in enumerate(lines) if line.strip().startswith("^"))
    assert (run.status, words in run.err) == (2, True)
    assert lines[at - 1][lines[at].index("^") :].startswith(marked)


def test_very_deep_nesting_is_refused_without_a_traceback(space):
    with pytest.raises(pc.InputError, match="nested more than 50"):
        space.where("(" * 20_000 + "uses Sky" + ")" * 20_000)


def test_a_query_that_nothing_satisfies_does_not_blame_the_examples(cli, sport, space):
    run = cli("space", sport, "--where", "size > 5")
    assert "No member satisfies the query. Without it: 6 hypotheses." in run.out
    assert "conflict" not in run.out + space.where("size > 5")._repr_html_()
    assert "converged" not in cli("space", sport, "--where", "size = 3").out


def test_a_filtered_count_needs_no_list():
    space = pc.version_space(pc.parse(haussler(40)))
    assert space.where(f"NOT uses {space.data.names[0]}").count() == 3**39
    assert space.where("size = 40").count() == 2**40


@pytest.mark.parametrize(
    ("query", "general", "specific"),
    [
        ("covers <30>", "<2<..>", "<30..60>"),
        ("NOT covers <30>", "<30<..>", "<60>"),
        ("specializes <10..70>", "<10..70>", "<60>"),
        ("generalizes <10..70>", "<2<..>", "<10..70>"),
    ],
)
def test_queries_on_numbers_hold_over_the_real_line(query, general, specific):
    space = pc.version_space(pc.parse("attribute Age: number\n- <2>\n+ <60>"), where=query)
    assert (space.general, space.specific) == ([general], [specific])


def test_the_json_of_the_explanations(cli, sport):
    stats = cli("space", sport, "--stats", "--teach", "--json").json
    assert (stats["redundant"], stats["teaching_set"]) == ([2], [1, 3, 4])
    assert stats["simplest"] in ({"Sky": "sunny"}, {"AirTemp": "warm"})
    assert cli("explain", sport, "Wind = strong", "--where", "size > 1", "--json").json == {
        "member": False,
        "ruled_out_by": [3],
        "violates": ["where size > 1"],
        "boundary": [],
    }


def test_classify_prints_a_table_with_reasons(cli, sport, write):
    days = write("days.csv", NEW_DAYS)
    lines = cli("classify", sport, days, "--id", "Name").out.splitlines()
    assert [line.split() for line in lines[:3:2]] == [
        ["Row", "Name", "Verdict", "For", "Against"],
        ["2", "Bo", "undecided", "2", "4"],
    ]
    assert lines[-1] == "Over 10% of the members dissent on 1 row (33.3%)."
    assert "and 2 more" in cli("classify", sport, days, "--limit", 1).out
    ann, bo, cy = cli("classify", sport, days, "--id", "Name", "--why", "--json").json["results"]
    assert (ann["id"], "member_against" in ann, ann["forced_by"]) == ("Ann", False, [1, 4])
    assert (bo["member_for"], bo["member_against"]) == ({"Sky": "sunny"}, {"AirTemp": "warm"})
    assert ("forced_by" in bo, "member_for" in cy) == (False, False)
    assert cli("classify", sport, "<sunny, warm, high, weak, warm, same>", "--id", "N").status == 2


def test_a_little_dissent_is_not_a_real_split(cli, write):
    data = write("one.concept", "+ <a, a, a, a, a>")
    rows = write("rows.concept", "<a, a, a, a, a>\n<b, a, a, a, a>\n<b, b, b, b, b>\n<a,a,b,b,b>")
    answer = cli("classify", data, rows, "--json").json
    assert [result["for"] for result in answer["results"]] == [32, 16, 1, 4]
    assert (answer["disagreement"], answer["real_split"]) == (0.75, 0.5)
    space, instances = pc.version_space(pc.load(data)), rows.read_text().splitlines()
    assert [space.disagreement(instances, over=share) for share in (0, 0.1)] == [0.75, 0.5]


def test_a_wide_table_prints_conditions(cli, wide):
    lines = cli("space", wide).out.splitlines()
    assert lines[:2] == ["ok = Y, over 14 attributes", "S: a = t AND b = t"]
    assert cli("explain", wide, lines[1].removeprefix("S: "), "--json").json["member"]
    assert cli("explain", wide, "a = t").out.split()[-6:] == ["Example", "ok", "a", "4", "N", "t"]
    assert "the domain of a, which has no x" in cli("explain", wide, "a = x").out
    assert "In no members" in (stats := cli("space", wide, "--stats").out)
    assert "… and 16 more; --limit 0 shows all" in stats


def test_a_trace_prints_what_the_command_does(cli, sport, space):
    assert str(space.trace()) == repr(space.trace())
    assert str(space.trace()) in cli("space", sport, "--trace").out
    assert space.trace()._repr_html_().count("<table>") == 5
    assert "limit=0 shows all" in str(space.trace(limit=1))
    assert "it does not satisfy the query" in str(space.where("NOT uses Sky").trace())
    long = pc.version_space(pc.parse("+ <a>\n" * 40)).trace()
    assert ("11 more steps" in repr(long), str(long).count("changes nothing")) == (True, 39)


@pytest.mark.parametrize("seed", range(20))
def test_covers_against_brute_force(seed):
    rng = random.Random(seed)
    needed = rng.randint(1, 3)
    sets = [sum(1 << row for row in rng.sample(range(9), rng.randint(3, 5))) for _ in range(7)]

    def is_cover(rows):
        return all((own & rows).bit_count() >= needed for own in sets)

    least = min(rows.bit_count() for rows in filter(is_cover, range(512)))
    smallest, greedy = smallest_cover(sets, needed, Effort()), irredundant_cover(sets, needed)
    assert (is_cover(smallest), smallest.bit_count(), is_cover(greedy)) == (True, least, True)
    assert not any(is_cover(greedy ^ 1 << row) for row in range(9) if greedy >> row & 1)


def test_a_reason_that_is_too_hard_to_find_is_reported_as_missing(sport, monkeypatch):
    monkeypatch.setattr(explanations, "_ROUNDS_STEPS", 1)
    space = pc.version_space(pc.load(sport), errors=1)
    verdict = space.classify("<cloudy, cold, normal, weak, cool, same>", why=True)
    assert verdict == "undecided" and verdict.complete
    verdict = space.where("size > 4").classify("<cloudy, cold, normal, weak, cool, same>", why=True)
    assert (verdict.verdict, verdict.forced_by, verdict.complete) == ("negative", None, False)
    assert verdict.to_json()["complete"] is False
    assert "longer time_limit" in str(verdict)


def test_bisection_proves_the_fewest_mistakes_if_the_rule_search_does_not(examples, monkeypatch):
    space = pc.version_space(pc.load(examples / "cars.concept"))
    monkeypatch.setattr(least_errors, "_most_accurate_rule", lambda _: (3, False))
    assert space.least_errors() == 1
    monkeypatch.setattr(least_errors, "_FEW_FACTS", 0)
    with pytest.raises(pc.LimitError, match="the best found is 3"):
        space.least_errors()
