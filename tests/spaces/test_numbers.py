"""A version space on numbers and dates is true over the whole line.

The oracle here is geometric. It lists every box whose edges lie on a grid that is much finer than
the examples, and it knows nothing of groups or of their extremes.
"""

import itertools
import os
import random
from operator import ge, gt, le, lt

import pytest
from locations import TESTS
from space_oracle import moved

import pyconcept as pc
from pyconcept.spaces.conjunctions import engine, presolve

SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", 21)))
TWO_NUMBERS = TESTS / "faults/spaces/two-numbers.concept"
OPS = {">": gt, ">=": ge, "<": lt, "<=": le}
ANY, KNOWN = (), (("known", None),)

# Each constraint on X: a statement or an extension, and its meaning for the conditions on X. The
# number in it is one that no example has. Forbidding a bound forbids all that make the same cut.
CONSTRAINTS = [
    ("require X", lambda own, cut: bool(own)),
    ("require X > {n}", lambda own, cut: (">", 2) in own),
    ("require X <= {n}", lambda own, cut: ("<=", 2) in own),
    (
        "forbid X > {n}",
        lambda own, cut: cut(">", 2) not in [cut(*c) for c in own if c[0][0] == ">"],
    ),
    (':- not uses("X").', lambda own, cut: bool(own)),
    (':- condition("X", "<=", _).', lambda own, cut: all(op[0] != "<" for op, _ in own)),
    (
        ':- condition("X", "<=", V), rank("X", V, R), rank("X", "{n}", L), R >= L.',
        lambda own, cut: not any(op[0] == "<" and v >= 2 for op, v in own),
    ),
]


def accepts(constraint, value):
    return all(value is not None and (op == "known" or OPS[op](value, v)) for op, v in constraint)


class Plane:
    """Random examples over X, and perhaps a second number Y. A point on a line is an integer."""

    def __init__(self, seed, constrained=False):
        rng = self.rng = random.Random(seed)
        self.is_date = not constrained and seed % 3 == 0
        values = [0, 1, 3] if self.is_date else [0, 4] if constrained else [0, 2]
        width = 1 + (seed % 4 == 1 and not constrained)
        pool = values + [8] * (width == 1) + [None] * (rng.random() < 0.3)
        self.rows = [tuple(rng.choices(pool, k=width)) for _ in range(rng.randint(1, 5))]
        self.rows[0] = tuple(rng.choices(values, k=width))
        self.signs = [rng.random() < 0.5 for _ in self.rows]
        self.errors, self.most = rng.choice([0, 0, 1]), rng.choice([4, 4, 4, 1, 2])
        self.grid = range(-2, max(v for v in pool if v is not None) + 3)
        self.statement, self.allowed = "", lambda own, cut: True
        if constrained:
            self.statement, self.allowed = CONSTRAINTS[seed % len(CONSTRAINTS)]
        self.boxes = [
            box for box in itertools.product(*map(self.intervals, range(width))) if self.allows(box)
        ]

    def value(self, point):
        return point if point is None or not self.is_date else moved("2020-02-27", point)

    def intervals(self, k):
        lows = [(), *(((op, v),) for v in self.grid for op in (">", ">="))]
        highs = [(), *(((op, v),) for v in self.grid for op in ("<", "<="))]
        found = [low + high for low in lows for high in highs if self.extent(low + high)]
        needs_known = any(row[k] is None for row in self.rows) or self.statement.endswith(
            ("X", ".")
        )
        return found + [KNOWN] * needs_known

    def extent(self, constraint):
        """The points that a constraint accepts, on a grid that is finer and wider still."""
        step = 2 if self.is_date else 1
        points = [p / 2 for p in range(2 * self.grid[0] - 2, 2 * self.grid[-1] + 3, step)]
        return frozenset(p for p in (*points, None) if accepts(constraint, p))

    def allows(self, box):
        def cut(*bound):
            return [accepts([bound], row[0]) for row in self.rows]

        return sum(map(len, box)) <= self.most and self.allowed(box[0], cut)

    def mistakes(self, box):
        covers = (box is not None and all(map(accepts, box, row)) for row in self.rows)
        return sum(covered != sign for covered, sign in zip(covers, self.signs, strict=True))

    def members(self, errors):
        empty = [None] * self.allowed(ANY, lambda *_: [])
        return [box for box in (*self.boxes, *empty) if self.mistakes(box) <= errors]

    def space(self, **options):
        statement = self.statement.format(n=2)
        lines = [f"attribute {name}: {'date' if self.is_date else 'number'}" for name in "XY"]
        lines = [*lines[: len(self.rows[0])], f"max conditions {self.most}" * (self.most < 4)]
        for sign, row in zip(self.signs, self.rows, strict=True):
            cells = ("?" if point is None else str(self.value(point)) for point in row)
            lines.append(f"{'-+'[sign]} <{', '.join(cells)}>")
        is_extension = statement.startswith(":-")
        data = pc.parse("\n".join([*lines, "" if is_extension else statement]))
        return pc.version_space(data, extend=statement if is_extension else None, **options)

    def text(self, box):
        conditions = (
            f"{name} IS KNOWN" if op == "known" else f"{name} {op} {self.value(v)}"
            for name, own in zip("XY", box, strict=False)
            for op, v in own
        )
        return " AND ".join(conditions) or "TRUE"

    def shape(self, hypothesis):
        """A hypothesis of pyconcept as the extent of each of its sides."""
        if hypothesis.conditions is None:
            return None
        own = [hypothesis.constraints().get(name, ()) for name in "XY"[: len(self.rows[0])]]
        everything = self.extent(ANY)
        return tuple(
            frozenset(p for p in everything if all(c.accepts(self.value(p)) for c in conditions))
            for conditions in own
        )


def check_verdicts(plane, space, members):
    assert space.is_empty == (not members)
    inside = set(members)
    for box in (
        plane.rng.sample(plane.boxes, min(6, len(plane.boxes))) + members[:: 1 + len(members) // 4]
    ):
        assert box is None or (plane.text(box) in space) == (box in inside), plane.text(box)
    points = [[*plane.grid[1:-1], None]] * len(plane.rows[0])
    rows = list(itertools.product(*points))
    rows = plane.rng.sample(rows, min(12, len(rows))) if members else []
    verdicts = space.verdicts([list(map(plane.value, row)) for row in rows])
    for row, verdict in zip(rows, verdicts, strict=True):
        sides = {box is not None and all(map(accepts, box, row)) for box in members}
        expected = "undecided" if len(sides) == 2 else "positive" if True in sides else "negative"
        assert verdict.verdict == expected, row
        assert (verdict.votes_for > 0, verdict.votes_against > 0) == (True in sides, False in sides)


def extremes(shapes, contains):
    kept = []
    for shape in shapes:
        if not any(contains(other, shape) for other in kept):
            kept = [other for other in kept if not contains(shape, other)] + [shape]
    return set(kept)


def includes(one, other):
    return other is None or (one is not None and all(map(ge, one, other)))


@pytest.mark.parametrize("seed", SEEDS)
def test_boundaries_and_verdicts_hold_over_the_line(seed, monkeypatch):
    monkeypatch.setattr(engine, "_FEW", [128, -1][seed % 8 // 4])
    plane = Plane(seed)
    space, members = plane.space(errors=plane.errors), plane.members(plane.errors)
    check_verdicts(plane, space, members)
    extents = {own: plane.extent(own) for box in members for own in box or ()}
    shapes = {box and tuple(map(extents.get, box)) for box in members}
    assert set(map(plane.shape, space.general)) == extremes(shapes, includes)
    assert set(map(plane.shape, space.specific)) == extremes(shapes, lambda a, b: includes(b, a))
    assert space.converged == (len(shapes) == 1)
    assert all(member in space for member in itertools.islice(space, 5))
    assert space.least_errors() == min(map(plane.mistakes, plane.members(9)))


@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts_hold_over_the_line_under_constraints(seed):
    plane = Plane(seed, constrained=True)
    space, members = plane.space(errors=plane.errors), plane.members(plane.errors)
    check_verdicts(plane, space, members)
    assert (space.count() > 0) == bool(members)
    assert all(member in space for member in (*space.specific, *space.general, *space.members[:5]))
    assert space.least_errors() == min(map(plane.mistakes, plane.members(9)))


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_certain_mistakes_change_no_answer(seed, monkeypatch):
    rng = random.Random(seed)
    lines = ["attribute X: number\nattribute Y: 0..9\nattribute Z: a, b, c"]
    for _ in range(60):
        x, y, z = rng.randrange(12), rng.choice([*range(10), "?"]), rng.choice("aaabc")
        is_inside = 2 < x < 10 and y in range(8) and (seed % 2 or z == "a")
        lines.append(f"{'-+'[is_inside != (rng.random() < 0.05)]} <{x}, {y}, {z}>")

    def answers():
        space = pc.version_space(pc.parse("\n".join(lines)), errors=f"min+{seed % 4}")
        return space.count(), {*space.specific}, {*space.general}, space.classify([2.5, 3, "a"])

    propagated = answers()
    monkeypatch.setattr(presolve, "_MOST_ROUNDS", 0)
    assert propagated == answers()


def test_two_examples_do_not_settle_a_number(cli):
    run = cli("space", TWO_NUMBERS, "--all")
    assert run.out.splitlines()[1:] == [
        "S: <60>",
        "G: <2<..>",
        "1 of 4 groups of hypotheses fits the 2 examples.",
        "Members: <31..>",
    ]
    assert "counted and listed as one group" in run.err
    answer = cli("space", TWO_NUMBERS, "--json").json
    assert (answer["specific"], answer["general"], answer["grouped"]) == (
        [{"Age": {"min": 60, "max": 60}}],
        [{"Age": {"min": 2, "min_exclusive": True}}],
        True,
    )
    results = cli("classify", TWO_NUMBERS, "<2>", "<30>", "<60>", "<500>", "--json").json["results"]
    assert [r["verdict"] for r in results] == ["negative", "undecided", "positive", "undecided"]


def test_consecutive_days_can_converge():
    days = "attribute Day: date\n- <2020-02-28>\n+ <2020-02-29>\n+ <2020-03-05>\n- <2020-03-0{}>"
    closed, open_ = (pc.version_space(pc.parse(days.format(last))) for last in (6, 7))
    assert (closed.converged, open_.converged) == (True, False)
    assert open_.general == ["<2020-02-29..2020-03-06>"]
    assert open_.classify(["2020-03-06"]) == "undecided"


def test_the_ends_of_the_line_and_of_the_calendar():
    for kind, low, high in (("date", "0001-01-01", "9999-12-31"), ("number", -1.7e308, 1.7e308)):
        space = pc.version_space(pc.parse(f"attribute X: {kind}\n- <{low}>\n- <{high}>"))
        assert all(member in space for member in space.general)
        query = space.next_query()
        assert space.classify(query.instance)[1:] == (query.votes_for, query.votes_against)


def test_a_missing_value_is_kept_out_by_the_widest_interval():
    space = pc.version_space(pc.parse("attribute Age: number\n+ <60>\n- <?>"))
    assert (space.specific, space.general, space.count()) == (["<60>"], ["<IS KNOWN>"], 1)


def test_the_trace_and_the_lattice_have_the_true_boundaries():
    space = pc.version_space(pc.load(TWO_NUMBERS))
    _, first, second = space.trace()
    assert {*map(str, first.general.items)} == {"<..<2>", "<2<..>"}
    assert (second.specific.items, second.general.items) == (
        list(space.specific),
        list(space.general),
    )
    lattice = pc.plot(space).render("dot").decode()
    assert ('"S: <60>"' in lattice, '"G: <2<..>"' in lattice) == (True, True)


def test_spaces_compare_over_the_line():
    space = pc.version_space(pc.load(TWO_NUMBERS))
    narrower = space.add("- <30>")
    assert (narrower.count(), narrower < space, narrower.retract(3) == space) == (1, True, True)
    assert (space & narrower).general == ["<30<..>"]
    pinned = pc.version_space(pc.parse(TWO_NUMBERS.read_text() + "require Age > 17"))
    assert (pinned < space, pinned.classify([17]), pinned.classify([18])) == (True, False, True)


def test_an_extension_names_the_cut_that_its_bound_makes():
    data = pc.parse("attribute X: number\n- <2>\n- <5>\n+ <9>")
    for bound, general in ((">=", ["<5<..>"]), (">", [])):
        space = pc.version_space(data, extend=f':- condition("X", "{bound}", "5").')
        assert space.general == general


def test_the_classifier_is_certain_only_where_the_examples_are():
    classifier = pytest.importorskip("pyconcept.sklearn").VersionSpaceClassifier()
    model = classifier.fit([[1.5], [2.5], [60.5]], ["no", "no", "yes"])
    shares = model.predict_proba([[2.0], [10.0], [50.0], [60.5], [500.0]])[:, 1]
    assert shares.tolist() == [0, 0.25, 0.75, 1, 0.75]


def test_the_pac_bound_allows_for_infinitely_many_hypotheses():
    few = pc.version_space(pc.load(TWO_NUMBERS))
    assert few.pac_bound() == few.add("+ <70>").pac_bound() > 400
