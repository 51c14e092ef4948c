"""A version space follows a researcher's edited programs. Brute force says what each edit means."""

import itertools
import random

import pytest
from hard_spaces import haussler

import pyconcept as pc
from pyconcept.solver import solver
from pyconcept.solver import strategy as programs
from pyconcept.solver.question import Rejected
from pyconcept.spaces.conjunctions.space import engine_of

VALUES = ["p", "q", "r"]
INSTANCES = list(itertools.product(VALUES, repeat=3))
CONDITIONS = list(itertools.product(range(3), VALUES))
EDITS = {
    "m-of-n": (
        "coverage",
        "excluded(Example) :- has(Example, Cell), rejected(Cell).",
        "excluded(E) :- example(E), #count { Cell : has(E, Cell), rejected(Cell) } >= 2.",
    ),
    "two values": ("hypothesis", "} > 1.", "} > 2."),
    "two conditions": ("hypothesis", "#show empty/0.", "#show empty/0. :- { chosen(_) } < 2."),
    "one missed": (
        "consistent",
        ":- positive(Example), excluded(Example).",
        ":- #count { Example : positive(Example), excluded(Example) } > 1.",
    ),
}


@pytest.fixture
def edited(tmp_path):
    def edit(name, old, new):
        programs.copy_programs(tmp_path / "asp")
        file = tmp_path / "asp" / f"{name}.lp"
        text = file.read_text()
        assert old in text
        file.write_text(text.replace(old, new, 1))
        return tmp_path / "asp"

    return edit


def covers(edit, h, row):
    if h is None:
        return False
    rejected = {column for column, value in h if row[column] != value}
    return len(rejected) < (2 if edit == "m-of-n" else 1)


def hypotheses(edit):
    most = 2 if edit == "two values" else 1
    slot = [own for n in range(most + 1) for own in itertools.combinations(VALUES, n)]
    found = [
        frozenset((column, value) for column, own in enumerate(picks) for value in own)
        for picks in itertools.product(slot, repeat=3)
    ]
    return [h for h in found if len(h) > 1] if edit == "two conditions" else [*found, None]


def mistakes(edit, h, examples):
    return [k for k, (sign, row) in enumerate(examples, 1) if covers(edit, h, row) != (sign == "+")]


def fits(edit, h, examples, errors):
    signs = [examples[k - 1][0] for k in mistakes(edit, h, examples)]
    return len(signs) <= errors or (edit == "one missed" and signs == ["+"])


def key(h):
    if h.conditions is None:
        return None
    return frozenset(("ABC".index(c.attribute), c.value) for c in h.conditions)


def problem(seed):
    rng = random.Random(seed)
    examples = [(rng.choice("+-"), rng.choice(INSTANCES[:: 1 + seed])) for _ in range(2 + seed)]
    lines = [f"attribute {name}: p, q, r" for name in "ABC"]
    lines += [f"{sign} <{', '.join(row)}>" for sign, row in examples]
    return examples, pc.parse("\n".join(lines))


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("seed", range(6))
def test_every_answer_follows_the_edit(edited, edit, seed):
    examples, data = problem(seed)
    space = pc.version_space(data, errors="min", asp=edited(*EDITS[edit]))
    least = next(n for n in range(9) if any(fits(edit, h, examples, n) for h in hypotheses(edit)))
    members = [h for h in hypotheses(edit) if fits(edit, h, examples, least)]
    assert (space.errors, space.count(), set(map(key, space))) == (least, len(members), {*members})
    assert len(set(map(str, space))) == len(members)
    assert space.hypothesis_count() == len(hypotheses(edit))
    demands = {h: {*CONDITIONS, None} if h is None else h for h in members}
    general = {h for h in members if not any(demands[g] < demands[h] for g in members)}
    specific = {h for h in members if not any(demands[s] > demands[h] for s in members)}
    assert (set(map(key, space.specific)), set(map(key, space.general))) == (specific, general)
    for h in space.general:
        assert h in space
        assert space.mistakes(h) == mistakes(edit, key(h), examples)
    votes = {row: sum(covers(edit, h, row) for h in members) for row in INSTANCES}
    for row in INSTANCES[::7]:
        assert space.classify(list(row)).votes_for == votes[row]
        assert engine_of(space).some_member(row, covers=True) == bool(votes[row])
    if best := max(min(v, len(members) - v) for v in votes.values()):
        query = space.next_query()
        assert query.votes_for == votes[tuple(query.instance.values())]
        assert (min(query.votes_for, query.votes_against), query.optimal) == (best, True)


@pytest.mark.parametrize("seed", range(4))
def test_disjunctions_follow_an_edited_coverage(edited, seed):
    examples, data = problem(seed)
    positives = {k for k, (sign, _) in enumerate(examples) if sign == "+"}
    cover = {
        h: {k for k, (_, row) in enumerate(examples) if covers("m-of-n", h, row)}
        for h in hypotheses("m-of-n")
    }
    terms = [h for h, rows in cover.items() if rows and rows <= positives]
    single = [{h} for h in terms if cover[h] == positives]
    partial = [h for h in terms if cover[h] != positives]
    pairs = [
        {g, h} for g, h in itertools.combinations(partial, 2) if cover[g] | cover[h] == positives
    ]
    expected = single + pairs if positives else [set()]
    space = pc.version_space(data, terms=2, asp=edited(*EDITS["m-of-n"]))
    assert {frozenset(map(key, member)) for member in space} == set(map(frozenset, expected))
    assert space.count() == len(expected)


@pytest.mark.parametrize(
    ("name", "question"),
    [
        *((name, list) for name in ("hypothesis", "coverage", "consistent")),
        *((name, lambda s: list(s.general)) for name in ("general", "generality", "most_general")),
        ("most_specific", lambda space: list(space.specific)),
    ],
)
def test_an_unsatisfiable_program_leaves_nothing(edited, examples, name, question):
    data = pc.load(examples / "enjoysport.concept")
    assert question(pc.version_space(data))
    assert not question(pc.version_space(data, asp=edited(name, "%", ":- #true. %")))


@pytest.mark.parametrize("name", ["hypothesis", "coverage", "consistent", "probe"])
def test_the_fast_path_fails_loudly_when_a_shipped_program_rejects_it(monkeypatch, examples, name):
    shipped = programs._shipped
    monkeypatch.setattr(programs, "_shipped", lambda n: shipped(n) + (":- #true." * (n == name)))
    space = pc.version_space(pc.load(examples / "enjoysport.concept"))
    for question in (space.hypothesis_count, space.conflict, space.least_errors):
        with pytest.raises(Rejected):
            question()


def test_a_grounding_without_end_is_refused(edited, examples, monkeypatch):
    monkeypatch.setattr(solver, "MAX_EDITED_RULES", 5000)
    folder = edited("coverage", "%", "p(0). p(N + 1) :- p(N). %")
    with pytest.raises(pc.InputError, match="more than 5,000 rules"):
        pc.version_space(pc.load(examples / "enjoysport.concept"), asp=folder).count()


def test_a_time_limit_stops_edited_programs(edited, examples):
    pigeons = "1 { in(P, 1..13) } 1 :- P = 1..14. :- H = 1..13, 2 { in(_, H) }. %"
    data, folder = pc.load(examples / "enjoysport.concept"), edited("coverage", "%", pigeons)
    with pytest.raises(pc.LimitError):
        pc.version_space(data, asp=folder, time_limit=0.2).count()


@pytest.mark.parametrize("name", ["best_rule", "terms", "clause", "most_general", "generality"])
def test_an_edit_turns_off_only_the_shortcuts_that_assume_its_program(edited, name):
    """Counted one by one, this space would pass its limit."""
    folder = edited(name, "%", ":- #true. %")
    space = pc.version_space(pc.parse(haussler(20)), asp=folder)
    assert (space.count(), space.classify(["f"] + ["t"] * 39).votes_for) == (3**20, 3**19)
    assert bool(space.general) == (name not in ("most_general", "generality"))


def test_an_edit_of_the_order_sees_every_bound(edited, examples):
    folder = edited("most_general", "[1, false]", "[1, true]")
    space = pc.version_space(pc.load(examples / "rectangles.concept"), asp=folder)
    assert (space.general, space.count()) == (["<4..6, 3..5>"], 42)
