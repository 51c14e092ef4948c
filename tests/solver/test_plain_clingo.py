"""What `facts` prints gives the same answer under clingo alone."""

import random

import clingo
import pytest
from oracle import random_world

import pyconcept as pc


def solve(answer):
    control = clingo.Control(answer["options"], message_limit=0)
    control.add("base", [], answer["program"])
    control.ground([("base", [])])
    models = []
    control.solve(on_model=lambda model: models.append(model.symbols(shown=True)))
    return [
        sorted(
            s.string if s.type == clingo.SymbolType.String else "empty"
            for s in m
            if not s.match("chosen", 1)
        )
        for m in models
    ]


@pytest.fixture
def world(seed, tmp_path):
    world = random_world(random.Random(seed), rows=(1, 8), most=300)
    world.language = world.language.replace("sets", "")  # a set shows as the values that it drops
    (tmp_path / "w.concept").write_text(world.text())
    (tmp_path / "w.lp").write_text(world.extend or "")
    world.argv = [
        tmp_path / "w.concept",
        "--json",
        *["--extend", tmp_path / "w.lp"] * bool(world.extend),
    ]
    return world


@pytest.mark.parametrize("seed", range(25))
def test_space(cli, world, seed):
    space = pc.version_space(pc.parse(world.text()), extend=world.extend, errors=seed % 3 // 2)
    for question in ("members", "general", "specific"):
        answer = cli("facts", *world.argv, "--question", question, "--errors", space.errors).json
        ours = [
            ["empty"] if h.conditions is None else sorted(map(str, h.conditions))
            for h in getattr(space, question)
        ]
        assert sorted(solve(answer)) == sorted(ours)


@pytest.mark.parametrize("seed", range(25))
def test_rule(cli, world, seed):
    options = ["--measure", ["laplace", "wracc", "f1"][seed % 3]]
    ours = cli("rule", *world.argv, *options)
    if ours.status:
        assert cli("facts", *world.argv, *options).status == 1
        return
    best, data = ours.json["rules"][0], pc.parse(world.text())
    body = solve(cli("facts", *world.argv, *options).json)[-1]
    declarations = "\n".join(map(str, data.attributes))
    rule = pc.parse(
        f"{declarations}\nIF {' AND '.join(body) or 'TRUE'} THEN T = {best['then']}"
    ).rules[0]
    labels = [world.labels[k] for k in rule.rows(data)]
    right = labels.count(best["then"])
    assert (right, len(labels) - right, rule.size) == (
        best["correct"],
        best["wrong"],
        len(best["if"]),
    )
