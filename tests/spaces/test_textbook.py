"""The textbook cases give the answers in answers.json, through the command."""

import json

import pytest
from locations import TESTS

import pyconcept as pc

ANSWERS = json.loads((TESTS / "answers.json").read_text())


def cases(key):
    return [name for name, answer in ANSWERS.items() if key in answer]


def boundaries(answer):
    unordered = (
        sorted(json.dumps(h, sort_keys=True) for h in answer[k]) for k in ("specific", "general")
    )
    return (*unordered, answer["count"])


@pytest.fixture
def ask(cli, examples):
    return lambda command, name, *more: (
        cli(command, examples / f"{name}.concept", *more, "--json").json
    )


@pytest.mark.parametrize("name", cases("count"))
def test_space(ask, name):
    assert boundaries(ask("space", name)) == boundaries(ANSWERS[name])


@pytest.mark.parametrize("name", cases("trace"))
def test_trace(ask, name):
    steps = ask("space", name, "--trace")["trace"]
    assert list(map(boundaries, steps)) == list(map(boundaries, ANSWERS[name]["trace"]))


@pytest.mark.parametrize("name", cases("errors_min"))
def test_least_errors(ask, name):
    answer, expected = ask("space", name, "--errors", "min"), ANSWERS[name]["errors_min"]
    assert (answer["errors"], boundaries(answer)) == (expected["errors"], boundaries(expected))
    assert {len(rows) for rows in answer["given_up"]} == {expected["errors"]}


@pytest.mark.parametrize("name", cases("best_rule"))
def test_best_rule(ask, name):
    for search in ([], ["--beam", 1], ["--beam", 5]):
        answer = ask("rule", name, *search)
        assert answer["rules"][0]["text"] == ANSWERS[name]["best_rule"]
        assert answer["optimal"] == (not search)
    for measure, score in ANSWERS[name]["best_score_for_Yes"].items():
        answer = ask("rule", name, "--positive", "Yes", "--measure", measure)
        assert answer["rules"][0]["score"] == pytest.approx(score)


def test_enjoysport_members_votes_and_query(ask):
    expected = ANSWERS["enjoysport"]
    answer = ask("space", "enjoysport", "--all", "--stats")
    assert sorted(map(str, answer["members"])) == sorted(map(str, expected["members"]))
    assert (answer["hypotheses"], answer["pac_bound"]) == (expected["hypotheses"], 99)
    instances = ["<" + ", ".join(vote["instance"]) + ">" for vote in expected["votes"]]
    results = ask("classify", "enjoysport", *instances)["results"]
    assert [(r["for"], r["against"]) for r in results] == [
        (v["for"], v["against"]) for v in expected["votes"]
    ]
    assert [r["verdict"] for r in results] == ["positive", "negative", "undecided", "undecided"]
    query = ask("ask", "enjoysport")
    assert list(query["instance"].values()) in expected["best_queries"]
    assert (query["for"], query["against"], query["optimal"]) == (3, 3, True)


def test_cars_conflict(ask):
    assert ask("space", "cars")["conflict"] in ANSWERS["cars"]["minimal_conflicts"]


def test_playtennis_needs_three_terms(ask):
    assert ask("space", "playtennis", "--terms", 2)["count"] == 0
    three = ask("space", "playtennis", "--terms", 3)
    assert three["count"] == len(three["members"]) > 0


def test_the_trace_gives_the_textbook_s_reasons(examples):
    third = list(pc.version_space(pc.load(examples / "enjoysport.concept")).trace())[3]
    rejected = {str(c.hypothesis) for c in third.changes.items if c.verb == "rejected"}
    assert rejected == {
        "<cloudy, ?, ?, ?, ?, ?>",
        "<?, ?, normal, ?, ?, ?>",
        "<?, ?, ?, weak, ?, ?>",
        "<?, ?, ?, ?, cool, ?>",
    }
