"""Python's questions to a space of rule sets: membership, verdicts on numbers, and bad input."""

import json
import os
import random
from itertools import combinations, product

import pytest
from locations import ROOT

import pyconcept as pc
from pyconcept.solver.strategy import copy_programs

SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", 30)))


@pytest.fixture(scope="module")
def loans():
    return pc.version_space(pc.load(ROOT / "examples" / "loans.csv"), terms=2, errors="min+2%")


@pytest.fixture
def tennis(examples):
    return pc.version_space(pc.load(examples / "playtennis.concept"), terms=3)


def test_every_form_of_a_member_is_in_the_space(loans):
    assert isinstance(loans, pc.DisjunctiveSpace)
    for member in loans.sample(4):
        assert isinstance(member, pc.Disjunction)
        rules = loans.rules(member)
        forms = [member, str(member), member.to_json(), json.dumps(member.to_json()), list(member)]
        forms += [rules, list(rules), str(rules), rules.to_json(), "\n".join(map(str, rules))]
        for form in forms:
            assert form in loans
            assert len(loans.mistakes(form)) == member.mistakes


def test_what_is_no_member_is_not_in_the_space(tennis):
    (member,) = tennis
    terms = list(member)
    assert terms in tennis and str(member).replace("OR", "or") in tennis
    for other in (terms[1:], terms[0], [], "(no terms)", [*terms[1:], "<?, ?, ?, ?>"]):
        assert other not in tennis
    four = pc.version_space(tennis.data, terms=4)
    assert [*terms, "<Overcast, Hot, ?, ?>"] not in four  # that term is redundant
    assert terms not in pc.version_space(tennis.data, terms=3, max_conditions=1)
    assert tennis.mistakes("<Overcast, ?, ?, ?>") == [4, 5, 9, 10, 11]


@pytest.mark.parametrize(
    "given",
    [
        None,
        3,
        "",
        "<1..2, ?, ?, ?>",
        "<Rain, ?> OR <Sunny, ?>",
        "<Rain, ?, ?, ?> OR",
        [1, 2],
        ["Rain", "Mild", "High", "Weak"],
        {"Wnid": "Weak"},
        "IF Wind = Weak THEN PlayTennis = No",
    ],
)
def test_what_is_not_understood_is_refused(tennis, given):
    with pytest.raises(pc.InputError):
        given in tennis  # noqa: B015
    with pytest.raises(pc.InputError):
        tennis.mistakes(given)


def test_a_threshold_that_was_not_tried_gets_no_false_answer(loans):
    best = loans.members[0].to_json()
    term = next(term for term in best if "Income" in term)
    term["Income"]["min"] += 0.25  # between the same two incomes
    assert best in loans
    nearby = [term["Income"]["min"] + step for step in (-1, 1, -2, 2)]
    term["Income"]["min"] = next(x for x in nearby if x - 0.25 not in loans.cuts["Income"])
    with pytest.raises(pc.NoAnswerError, match="did not try"):
        best in loans  # noqa: B015
    assert [{"Income": {"min": 21.3}}] not in loans  # it makes too many mistakes anyway


def test_frames_are_read_as_rows(loans, examples):
    pd = pytest.importorskip("pandas")
    frame = pd.read_csv(examples / "loans-new.csv")
    rows = frame.to_numpy().tolist()
    assert list(loans.verdicts(frame)) == [loans.classify(row) for row in rows]
    assert loans.disagreement(frame) == loans.disagreement(rows)


def test_a_verdict_says_when_it_is_over_the_thresholds_tried(loans, cli, examples):
    verdict = loans.classify(["male", 90, 2, "full-time", "own", 9])
    assert verdict == "positive" and "over the thresholds tried" in str(verdict)
    assert verdict.to_json()["remark"] == "over the thresholds tried"
    assert "Income at" in loans.notes[0]
    files = examples / "loans.csv", examples / "loans-new.csv"
    run = cli("classify", *files, "--terms", 2, "--errors", "min")
    assert "over the thresholds tried" in run.out and "Income at" in run.out + run.err
    one = pc.version_space(loans.data, terms=1, errors="min")
    assert one.count() == 1 and not one.converged


def test_two_numbers_do_not_converge(tennis):
    data = pc.load(ROOT / "tests" / "faults" / "spaces" / "two-numbers.concept")
    space = pc.version_space(data, terms=2)
    assert space.count() == 1 and not space.converged and tennis.converged
    verdicts = [space.classify([x]).verdict for x in (1, 2, 30, 60, 500)]
    assert verdicts == ["negative", "negative", "undecided", "positive", "undecided"]


@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts_hold_over_the_real_line(seed):
    """The oracle has a threshold on each side of every example and of every instance."""
    rng = random.Random(seed)
    points = rng.sample(list(product([2, 4, 6], repeat=2)), rng.randint(3, 6))
    positives = set(rng.sample(points, rng.randint(1, len(points) - 1)))
    terms, length, errors = 1 + seed % 2, [1, 2, 2, 3][seed % 4], [None, None, 1][seed % 3]
    terms = 1 if length == 3 else terms
    lines = [f"{'+' if point in positives else '-'} <{point[0]}, {point[1]}>" for point in points]
    data = pc.parse("attribute X: number\nattribute Y: number\n" + "\n".join(lines))
    space = pc.version_space(data, terms=terms, max_conditions=length, errors=errors)

    plane = list(product(range(1, 8), repeat=2))
    bounds = [
        frozenset(p for p in plane if (p[axis] > threshold + 0.5) == is_lower)
        for axis, is_lower, threshold in product((0, 1), (True, False), range(1, 7))
    ]
    boxes = {
        frozenset(plane).intersection(*some)
        for size in range(length + 1)
        for some in combinations(bounds, size)
    }
    useful = [
        box
        for box in boxes
        if box & positives and len(box & {*points} - positives) <= (errors or 0)
    ]
    unions = []
    for chosen in (some for size in range(terms + 1) for some in combinations(useful, size)):
        union = frozenset().union(*chosen)
        is_needed = (a & positives - b for a in chosen for b in chosen if a is not b)
        if len(union & {*points} ^ positives) <= (errors or 0) and all(is_needed):
            unions.append(union)
    assert bool(space) == bool(unions)
    for point, verdict in zip(plane, space.verdicts(plane), strict=True) if unions else ():
        sides = {point in union for union in unions}
        assert (
            verdict.verdict
            == {1: "positive" if True in sides else "negative", 2: "undecided"}[len(sides)]
        )


@pytest.mark.parametrize("name", ["consistent", "general", "best_rule", "smallest", "probe"])
def test_breaking_a_program_that_no_shortcut_assumes_changes_nothing(examples, tmp_path, name):
    """Nor do those programs have a say once the shortcuts are off."""
    data, answers = pc.load(examples / "playtennis.concept"), []
    for edited in ([], [name], [name, "terms", "optimal_list"]):
        copy_programs(folder := tmp_path / str(len(edited)))
        for each in edited:
            with (folder / f"{each}.lp").open("a") as file:
                file.write(":- #true." if each == name else "% edited")
        space = pc.version_space(data, terms=2, errors="min+1", asp=folder)
        rules = pc.learn_rules(data, method="optimal", max_rules=2, max_conditions=1, asp=folder)
        answers.append((set(space), rules.objective))
    assert answers[0] == answers[1] == answers[2]
