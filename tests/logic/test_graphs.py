"""Triples, from the file to the missing facts."""

import pytest
from graph_oracle import Graph
from locations import TESTS

import pyconcept as pc

TRIPLES = TESTS / "faults" / "relations" / "triples.tsv"
COUPLES = [("ann", "bob"), ("bob", "ann"), ("cy", "di"), ("di", "cy"), ("eve", "flo")]
MARRIED = "".join(f"{one}\tmarried\t{other}\n" for one, other in COUPLES)


@pytest.fixture
def saved(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return tmp_path / name

    return write


def test_a_chain_is_learned_from_triples(cli):
    answer = cli("learn", TRIPLES, "--triples", "--target", "grandOf", "--json").json
    (rule,) = answer["rules"]
    assert rule["text"] == "IF parentOf(x, z) AND parentOf(z, y) THEN grandOf(x, y)"
    assert answer["optimal"]


@pytest.mark.parametrize(("world", "negatives"), [(None, 10), ("closed", 34), ("open", 0)])
def test_only_a_subject_with_a_known_fact_has_negatives(world, negatives):
    task = pc.load(TRIPLES, triples=True, target="grandOf", world=world)
    assert (task.world, len(task.negatives)) == (world or "partial", negatives)


def test_any_facts_can_have_a_partial_world():
    task = pc.parse("Town(oslo). Town(rome). Man(al). Man(bo).\n+ Lives(al, oslo)\nworld partial")
    assert list(task.negatives) == [("al", "rome")]
    with pytest.raises(pc.InputError, match="one argument"):
        pc.parse("Man(al). Man(bo).\n+ Tall(al)", world="partial")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.txt", MARRIED),
        ("g.txt", MARRIED.replace("\t", " ")),
        ("g.nt", MARRIED.replace("\t", " ").replace("\n", " .\n")),
        ("g.csv", "\ufeffsubject,relation,object\r\n" + MARRIED.replace("\t", ",")),
        ("g.tsv", (MARRIED + "\n" + MARRIED + "gus\tmarried\t\n").replace("\n", "\r\n")),
    ],
)
def test_files_as_people_save_them_give_one_graph(saved, name, text):
    assert pc.load(saved(name, text), triples=True).facts == {("married", 2): COUPLES}


def test_keys_that_look_like_numbers_stay_keys(saved):
    rows = [("007", "7"), ("7", "1.50"), ("1.5", "1e3"), ("8", "9")]
    text = "".join(f"{one}\tnext\t{other}\n" for one, other in rows) + "8\tlikes\t40\n"
    saved("g.tsv", text)
    task = pc.load(saved("g.concept", 'triples "g.tsv"\ntarget next'))
    assert (task.positives, task.bias.numbers) == (rows, ())
    task = pc.load(saved("g.concept", 'triples "g.tsv"\nrelation likes(one, number)\ntarget next'))
    assert task.bias.numbers == ("number",)


@pytest.mark.parametrize(
    ("text", "words", "cause"),
    [
        ("a\tb\nc\td\n", ["--target", "b"], "a triple has 3"),
        (MARRIED, [], "Choose one with --target: married"),
        (MARRIED, ["--target", "maried"], 'Did you mean "married"'),
    ],
)
def test_bad_triples_get_the_cause(cli, saved, text, words, cause):
    run = cli("rule", saved("g.tsv", text), "--triples", *words)
    assert run.status == 2
    assert cause in run.err


def test_a_graph_that_nothing_fits_gets_the_cheapest_program(cli, saved, tmp_path):
    data, rules = saved("g.tsv", MARRIED), tmp_path / "g.rules"
    run = cli("learn", data, "--triples", "--target", "married", "-o", rules)
    assert run.out.startswith(
        "IF married(y, x) THEN married(x, y)    # covers 4 examples; 4 are positive"
    )
    assert "--noise" in run.out + run.err
    assert cli("predict", rules, data, "--triples", "--json").json["tuples"] == [["flo", "eve"]]
    score = cli("score", rules, data, "--triples", "--json").json
    assert (score["missed"], score["total"]) == (["married(eve, flo)"], 30)
    assert cli("learn", data, "--triples", "--target=married", "--method=smallest").status == 1


@pytest.mark.parametrize("seed", range(4))
def test_missing_facts_come_with_their_surest_rule_and_the_surest_first(cli, saved, tmp_path, seed):
    graph = Graph(seed, "partial")
    bodies = {
        "q(x, y)": [("q", (0, 1), False)],
        "t(y, x)": [("t", (1, 0), False)],
        "p(x, z) AND t(z, y)": [("p", (0, 2), False), ("t", (2, 1), False)],
        "p(x, z) AND q(z, y)": [("p", (0, 2), False), ("q", (2, 1), False)],
    }
    rules = saved("t.rules", "".join(f"IF {body} THEN t(x, y)\n" for body in bodies))
    derived = list(map(graph.derived, bodies.values()))
    confidences = [(p + 1) / (p + n + 2) for p, n in map(graph.record, derived)]
    expected = {
        row: max(c for c, rows in zip(confidences, derived, strict=True) if row in rows)
        for row in set().union(*derived) - graph.positives
    }
    answer = cli("predict", rules, graph.saved(tmp_path), "--json").json
    assert dict(zip(map(tuple, answer["tuples"]), answer["confidences"], strict=True)) == expected
    assert answer["confidences"] == sorted(expected.values(), reverse=True)
    assert [confidences[rule - 1] for rule in answer["rules"]] == answer["confidences"]


@pytest.mark.parametrize("name", ["_also_see", "/film/film/genre", "rdf:type", "<http://a.b/c#d>"])
def test_the_best_rules_are_saved_and_applied_whatever_the_relation_is_called(cli, saved, name):
    data = saved("g.tsv", MARRIED.replace("married", name))
    found = cli("rule", data, "--triples", "--target", name, "--max-conditions", 1)
    answer = cli("predict", saved("g.rules", found.out), data, "--triples", "--json").json
    assert answer["tuples"] == [["flo", "eve"]]
