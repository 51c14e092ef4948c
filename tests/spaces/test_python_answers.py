"""No question about a space gets True, False or a verdict for input that was not understood."""

import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hard_spaces import haussler
from locations import ROOT, TESTS
from oracle import random_world

import pyconcept as pc
from pyconcept.solver.strategy import copy_programs
from pyconcept.spaces.conjunctions import diagram

FAULTS = TESTS / "faults/spaces"
COVERED = ["sunny", "warm", "normal", "strong", "cool", "change"]
EXCLUDED = ["rainy", "cold", "normal", "weak", "warm", "same"]
SPLIT = ["sunny", "cold", "normal", "strong", "warm", "same"]
WRONG_TYPES = [None, 42, 1.5, object(), b"<sunny>", [["a"]], {"a", "b"}, len]


@pytest.fixture
def space(examples):
    return pc.version_space(pc.load(examples / "enjoysport.concept"))


@pytest.fixture
def family(examples):
    task = pc.load(examples / "daughter.concept", world="open")
    return pc.version_space(task, max_variables=3)


def text(row):
    return f"<{', '.join(row)}>"


def test_a_verdict_is_true_or_false_only_if_it_is_decided(space):
    covered, excluded, split = space.verdicts([COVERED, EXCLUDED, SPLIT])
    assert (bool(covered), bool(excluded)) == (True, False)
    assert (covered, excluded, split) == ("positive", "negative", "undecided") != (covered,) * 3
    assert (covered, excluded, split) == (True, False, ("undecided", 2, 4))
    for question in (bool, lambda verdict: verdict == False):  # noqa: E712
        with pytest.raises(pc.NoAnswerError, match="undecided"):
            question(split)


def test_an_added_example_keeps_its_own_label(space):
    pandas, numpy = pytest.importorskip("pandas"), pytest.importorskip("numpy")
    named = dict(zip(space.data.names, SPLIT, strict=True)) | {"EnjoySport": "no"}
    (example,) = pc.parse(f"- {text(SPLIT)}")
    with_label = [f"- {text(SPLIT)}", text([*SPLIT, "no"]), [*SPLIT, "no"], named, example]
    for given in (*with_label, pandas.Series(named)):
        assert space.add(given).count() == space.add(given, False).count() == 4
        with pytest.raises(pc.InputError, match="contradicts"):
            space.add(given, True)
    assert {space.add(SPLIT, no).count() for no in ("no", "-", False, numpy.False_)} == {4}
    assert space.add(SPLIT).count() == space.add(f"+ {text(SPLIT)}").count() == 2
    for label in (None, "maybe", 7, float("nan")):
        with pytest.raises(pc.InputError):
            space.add(SPLIT, label)


@pytest.mark.parametrize("seed", range(25))
def test_a_hypothesis_is_the_same_in_every_form(seed):
    world = random_world(random.Random(seed), rows=(1, 4), constraints=False)
    space = pc.version_space(pc.parse(world.text()), errors=1)
    others = pc.version_space(space.data, errors=9).sample(4)
    for h in (*space.general[:3], *space.specific[:2], *others):
        forms = [str(h), json.dumps(h.to_json()), pickle.loads(pickle.dumps(h))]
        if h.conditions is not None:
            rule = pc.Rule(h.conditions, "T", "yes")
            forms += [h.to_json(), rule, str(rule), rule.to_json(), str(rule)[3:].split(" THEN")[0]]
        for form in forms:
            assert space.hypothesis(form) == h, form
        assert (forms[-1] in space) == (h in space) == (len(space.mistakes(forms[0])) <= 1)


def test_rules_of_other_origins_are_read_by_their_meaning(space, examples):
    assert pc.best_rule(space.data).rule in space
    assert pc.parse("IF sky = SUNNY AND Sky = sunny THEN EnjoySport = yes") in space
    assert "Sky = sunny AND Sky = rainy" not in space
    assert ("Sky = sunny" in space.general, "Sky = sunny" in space.specific) == (True, False)
    assert "Sky = sunny" in space.conditions().sometimes
    boxes = pc.version_space(pc.load(examples / "rectangles.concept"))
    assert boxes.hypothesis("3 < X < 7 AND X > 1 AND 2.5 <= Y <= 5") == boxes.specific[0]


def test_what_is_not_a_hypothesis_is_refused(space, family):
    nonsense = ["", "sunny", "<sunny>", "Skye = sunny", "Sky = suny", "Sky > sunny", "{", SPLIT]
    nonsense += ["IF Sky = sunny THEN EnjoySport = no", "IF Sky = sunny THEN Other = yes"]
    nonsense += [{"Sky": "suny"}, {"Skye": "sunny"}, {"Sky": {"min": 1}}, {"Sky": None}]
    nonsense += [pc.learn_rules(pc.load(ROOT / "examples/playtennis.concept")), family.members[0]]
    for given in (*WRONG_TYPES, *nonsense):
        for question in (space.__contains__, space.general.__contains__, space.mistakes):
            with pytest.raises(pc.InputError):
                question(given)
    assert None in pc.version_space(pc.parse("- <a>"))  # the JSON of the empty hypothesis


def test_instances_come_in_any_collection(space):
    pandas, numpy = pytest.importorskip("pandas"), pytest.importorskip("numpy")
    rows = [COVERED, EXCLUDED, SPLIT]
    frame = pandas.DataFrame(rows, columns=space.data.names)
    collections = [frame, frame[frame.columns[::-1]], frame.to_dict("list"), numpy.array(rows)]
    collections += [frame.to_dict("records"), list(map(text, rows)), iter(rows)]
    for given in collections:
        assert list(space.verdicts(given)) == ["positive", "negative", "undecided"]
    assert list(space.verdicts(space.data)) == [True, True, False, True]
    assert space.classify(frame.iloc[2]) == space.classify(frame[2:]) == "undecided"
    assert space.next_query(frame).row == 2
    with pytest.raises(pc.InputError, match="3 rows"):
        space.classify(frame)


def test_what_is_not_an_instance_is_refused(space, examples):
    misspelt = ["suny", *COVERED[1:]]
    for given in (*WRONG_TYPES, misspelt, text(misspelt), COVERED[2:], [COVERED] * 6, set(COVERED)):
        for question in (space.classify, space.add, lambda x: list(space.verdicts([x]))):
            with pytest.raises(pc.InputError):
                question(given)
    for given in (42, text(COVERED), object(), COVERED):
        for question in (lambda x: list(space.verdicts(x)), space.next_query):
            with pytest.raises(pc.InputError):
                question(given)
    shapes = pc.version_space(pc.load(examples / "shapes.concept"))
    with pytest.raises(pc.InputError, match="not a value of Size"):
        shapes.classify(["square", "XL", "red"])
    for question in (space.sample, space.retract, space.pac_bound):
        with pytest.raises(pc.InputError):
            question(None)


def test_a_rule_is_the_same_in_every_form(family):
    for rule in family.members[::7]:
        forms = [rule, str(rule), rule.to_json(), json.dumps(rule.to_json()), pc.parse(str(rule))]
        assert all(form in family and form in family.members for form in forms)
        assert family.mistakes(str(rule)) == []
    assert "IF Female(b) AND Mother(b, a) AND Female(b) THEN Daughter(a, b)" in family
    assert "IF Mother(x, y) THEN Daughter(x, y)" not in family
    assert "IF Mother(y, x) AND Female(y) AND x != y THEN Daughter(x, y)" not in family
    assert "IF Mother(y, x) AND Female(y) AND Daughter(x, y) THEN Daughter(x, y)" not in family
    nonsense = ["", "Daughter(ann, mary)", "IF Mothr(y, x) THEN Daughter(x, y)", "<a, b>", {}]
    nonsense += ["IF Mother(y, x) THEN Son(x, y)", "IF Mother(x) THEN Daughter(x, y)"]
    for given in (*WRONG_TYPES, *nonsense):
        for question in (family.__contains__, family.general.__contains__, family.mistakes):
            with pytest.raises(pc.InputError):
                question(given)


def test_atoms_come_in_any_form(family):
    pandas = pytest.importorskip("pandas")
    query = family.next_query()
    for labelled in (family.add(f"- {query.instance}"), family.add(query.instance, "no")):
        assert labelled.count() == query.votes_against
    assert family.add(query.instance).count() == query.votes_for
    frame = pandas.DataFrame([["ann", "tom"], ["ann", "mary"]])
    assert list(family.verdicts(frame)) == list(family.verdicts(frame.values))
    assert list(family.verdicts(frame)) == ["undecided", "positive"]
    nonsense = ["Daughter(ann)", "Daughter(anne, mary)", "Daughter(ann, mary). Female(tom)."]
    for given in (*WRONG_TYPES, *nonsense, ["ann", None], {"x": "ann", "y": "tom"}):
        for question in (family.classify, family.add):
            with pytest.raises(pc.InputError):
                question(given)
    for label in ("maybe", None):
        with pytest.raises(pc.InputError):
            family.add(query.instance, label)
    with pytest.raises(pc.InputError):
        family.verdicts(query.instance)


def test_with_mistakes_the_bound_is_agnostic_and_nothing_converges(cli, examples):
    run = cli("space", examples / "playtennis.concept", "--errors", "min", "--stats")
    assert "1 of 145 hypotheses makes at most 4 mistakes on the 14 examples.\n" in run.out
    assert "With 399 random examples, no hypothesis errs over 10 points more" in run.out


def test_negation_is_an_option_and_what_is_left_out_is_named(cli, write):
    path = write("plans.concept", "+ <a, x>\n+ <b, ?>\n+ <d, x>\n- <c, x>\n")
    plain = cli("space", path, "--json")
    assert plain.json["count"] == 0
    assert "no != or sets of values or IS MISSING or IS KNOWN;" in plain.err
    assert "`allow negation, sets, missing` adds them" in plain.err
    negated = cli("space", path, "--negation")
    assert ("G: <!=c, ?>" in negated.out, negated.err) == (True, "")
    assert "`allow sets, missing`" in cli("space", path, "--negation", "--errors", 1).err
    assert cli("classify", path, "<e, x>", "--negation").out.split()[2] == "positive"
    assert pc.version_space(pc.load(path), negation=True).members == ["<!=c, ?>"]
    path.write_text(path.read_text() + "allow negation\n")
    assert cli("space", path, "--no-negation", "--json").json["count"] == 0
    path.write_text(path.read_text() + "allow sets, missing\n")
    assert cli("space", path).err == ""


def test_a_plus_that_stands_for_no_is_a_question(cli, write):
    path = FAULTS / "no-first.concept"
    for command in ("learn", "rule", "space"):
        for answer in ([], ["--positive", "yes"]):
            run = cli(command, path, *answer)
            assert (run.status, "does + mean no?" in run.err) == (2, True)
            assert "target Play: yes, no" in run.err
    assert "IF Sky = sunny THEN Play = no" in cli("learn", path, "--positive", "no").out
    data = pc.load(path)  # it still opens, and with the meaning that it always had
    assert ([label for _, label in data], "+ stands for no" in data.notes[-1]) == (
        ["no", "yes"],
        True,
    )
    with pytest.raises(pc.InputError, match='positive="no"'):
        pc.version_space(data)
    assert pc.version_space(pc.load(path, positive="no")) == pc.version_space(pc.parse(str(data)))
    for classes, is_doubtful in (("0, 1", True), ("False, True", True), ("bad, good", False)):
        run = cli("space", write("t.concept", f"target T: {classes}\n+ <a>\n- <b>"))
        assert run.status == (2 if is_doubtful else 0)


@pytest.mark.parametrize("kind", ["diagram", "numbers", "edited", "clauses"])
def test_threads_may_share_a_space(kind, family, tmp_path, monkeypatch):
    def fresh():
        if kind == "clauses":
            return pc.version_space(family.data), ["Daughter(ann, tom)", "Daughter(tom, ann)"]
        if kind == "numbers":
            return pc.version_space(pc.load(FAULTS / "two-numbers.concept")), ["<30>", "<1>"]
        pairs, asp = (12, None) if kind == "diagram" else (2, tmp_path / "asp")
        rows = [["f"] * k + ["t"] * (2 * pairs - k) for k in (1, 2)]
        return pc.version_space(pc.parse(haussler(pairs)), asp=asp), rows

    def answers(space, rows):
        member = space.general[0]
        votes = [space.classify(row) for row in rows]
        return space.count(), votes, member in space, space.sample(3), space.next_query()

    copy_programs(tmp_path / "asp")
    with (tmp_path / "asp/coverage.lp").open("a") as file:
        file.write("% edited\n")
    expected, (shared, rows), built = answers(*fresh()), fresh(), []
    build = diagram.build_diagram
    monkeypatch.setattr(diagram, "build_diagram", lambda *a: built.append(a) or build(*a))
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda _: answers(shared, rows), range(6))) == [expected] * 6
        assert len(built) == (kind == "diagram")
        assert list(pool.map(lambda _: answers(*fresh()), range(3))) == [expected] * 3


def test_the_public_classes_show_only_what_the_manual_describes(space, family):
    manual = "".join((ROOT / f"docs/{n}.md").read_text() for n in ("version-spaces", "queries"))
    for shown in (space, family):
        names = [name for name in dir(shown) if not name.startswith("_")]
        assert [name for name in names if f"`{name}" not in manual] == []
    returned = [space.members, space.members.head(), space.classify(SPLIT), space.next_query()]
    returned += [
        space.conditions(),
        space.trace(),
        next(iter(space.trace())),
        pc.plot(space),
        family,
    ]
    assert all(getattr(pc, type(value).__name__) is type(value) for value in returned)
