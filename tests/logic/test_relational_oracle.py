"""The relational commands against brute force, from the text of small random worlds."""

import os
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, permutations, product
from operator import itemgetter
from random import Random

import pytest
import relational_oracle as oracle

from pyconcept.logic.enumerate import comparisons

SCALE = int(os.environ.get("PYCONCEPT_ORACLE_SCALE", "1"))
PLAIN = "safe, linked, typed, no variable twice"  # the rules from which examples are made
ANY_SHAPE = "safe, linked, typed, every cut between two values"


@pytest.fixture(autouse=True)
def no_advice(tune):
    tune(trial_steps=0)


@pytest.fixture
def run(cli, tmp_path):
    return lambda command, world, *words: cli(command, *world.saved(tmp_path), "--json", *words)


@pytest.fixture
def learn(run):
    """The proved cost, or None if no program fits, and the limits that are printed with it."""

    def learned(world, *words):
        result = run("learn", world, *words)
        if result.status:
            assert result.status == 1 and "was found" not in result.err
            # A positive that no fact mentions is refused for rules of any shape.
            return None, result.err if "no program fits" in result.err else ANY_SHAPE
        assert result.json["optimal"]
        return result.json["cost"], result.json["limits"]

    return learned


@pytest.mark.parametrize("seed", range(36 * SCALE))
def test_smallest_program(learn, seed):
    world = oracle.world(seed)
    cost, limits = learn(world)
    assert cost == oracle.least_cost(world, limits, noise=False)


@pytest.mark.parametrize("seed", range(6 * SCALE))
def test_smallest_program_from_samples(learn, seed, tune):
    tune(many_examples=0, sample=1)
    world = oracle.world(seed, arity=2, features=False)
    cost, limits = learn(world)
    assert cost == oracle.least_cost(world, limits, noise=False)


@pytest.mark.parametrize("seed", range(10 * SCALE))
def test_smallest_program_from_a_crowded_pool(learn, seed, tune):
    tune(crowded_pool=0)
    world = oracle.world(seed, arity=2, closed=True)
    cost, limits = learn(world)
    assert cost == oracle.least_cost(world, limits, noise=False)


@pytest.mark.parametrize("seed", range(6 * SCALE))
def test_smallest_program_with_local_search_between_the_passes(learn, seed, tune):
    tune(local_start=0, local_share=20)
    world = oracle.world(seed, closed=True)
    cost, limits = learn(world)
    assert cost == oracle.least_cost(world, limits, noise=False)


@pytest.mark.parametrize("common", [0, 1])
@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_smallest_program_however_near_misses_are_grouped(learn, seed, common, monkeypatch):
    monkeypatch.setattr("pyconcept.logic.enumerate.needs._COMMON", common)
    world = oracle.world(seed, arity=2, closed=True)
    cost, limits = learn(world)
    assert cost == oracle.least_cost(world, limits, noise=False)


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_smallest_program_with_two_arguments_that_can_be_swapped(learn, seed):
    random, world = Random(seed), oracle.world(seed, arity=2, variables=3, features=False)
    triples = [row for row in permutations(oracle.VALUES["a"], 3) if random.random() < 0.25]
    swap = itemgetter(*[(1, 0, 2), (2, 1, 0), (0, 2, 1)][seed % 3])
    facts = {**world.facts, "q": sorted({*triples, *map(swap, triples)})}
    body = [("q", tuple(random.sample(range(3), 3)), False), ("r", (2,), False)]
    tuples, world = list(product(oracle.VALUES["a"], repeat=2)), replace(world, declared={})
    model = oracle.derived(body, 2, facts) or tuples[1:2]
    world = oracle.labelled(replace(world, facts=facts), tuples, model)
    cost, limits = learn(world)
    assert cost == oracle.least_cost(world, limits, noise=False)


@pytest.mark.parametrize(
    "bias",
    [
        {},
        {"negation": True},
        {"required": "q"},
        {"inputs": {"p": (True, True), "q": (True, False), "r": (False,), "f": (True, False)}},
        *({"constraint": constraint} for constraint in oracle.CONSTRAINTS),
    ],
)
@pytest.mark.parametrize("seed", range(2 * SCALE))
def test_smallest_program_with_two_relations_that_have_the_same_facts(learn, seed, bias):
    world = oracle.world(seed, arity=2, variables=3, features=False)
    facts = {**world.facts, "q": world.facts["p"]}
    types = {"p": ("a", "a"), "q": ("a", "a"), "r": ("a",), "f": ("a", "a")}
    tuples = list(product(oracle.VALUES["a"], repeat=2))
    model = oracle.derived([("p", (0, 2), False), ("q", (2, 1), False)], 2, facts) or tuples[1:2]
    world = oracle.labelled(replace(world, facts=facts, declared=types, **bias), tuples, model)
    cost, limits = learn(world)
    assert cost == oracle.least_cost(world, limits, noise=False)


def noisy(seed):
    world = oracle.world(seed, arity=2, variables=3, closed=True)
    examples = [*world.positives, *world.negatives][:9]
    return replace(world, positives=examples[:7], negatives=examples[7:])


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_cheapest_program(learn, seed):
    cost, limits = learn(noisy(seed), "--noise")
    assert cost == oracle.least_cost(noisy(seed), limits, noise=True)


@pytest.mark.parametrize("seed", range(6 * SCALE))
def test_cheapest_program_under_costs(learn, seed):
    option, prices = [("positive=3", (1, 1 / 3)), ("no=1.25", (0.8, 1))][seed % 2]
    cost, limits = learn(noisy(seed), "--noise", "--cost", option)
    assert cost == pytest.approx(oracle.least_cost(noisy(seed), limits, True, *prices))


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_cheapest_program_with_a_price_for_each_rule(learn, seed):
    price, noise = [10, 0.5, 1, 2.25][seed % 4], seed % 3 == 0
    world = noisy(seed) if noise else oracle.world(seed, closed=True)
    costs, missed = (["--cost", "no=2"], 0.5) if seed % 6 == 3 else ([], 1)
    cost, limits = learn(world, "--price", price, *(["--noise", *costs] if noise else []))
    assert cost == pytest.approx(oracle.least_cost(world, limits, noise, missed, price=price))


@pytest.mark.parametrize("seed", range(10 * SCALE))
def test_smallest_program_of_unsafe_rules(learn, seed):
    world = oracle.numeric_world(seed) if seed % 2 else oracle.world(seed, arity=2, variables=3)
    world = replace(world, unsafe=True, inputs={}, conditions=2)
    if seed % 6 == 0:  # any condition at all then makes a rule that fits
        world = replace(world, negatives=[])
    cost, limits = learn(world)
    if cost is not None:
        assert "safe except" in limits or world.arity == 1
    # To the oracle, an unsafe rule is one that also reads the examples as a relation.
    examples = {**world.facts, "": [*world.positives, *world.negatives]}
    sizes = {}
    for body in oracle.bodies(world, limits):
        bound = oracle.Body.of(body.head, [("", body.head, False), *body])
        rows = oracle.derived(bound, world.arity, examples)
        if rows.isdisjoint(world.negatives):
            sizes.setdefault(rows, len(body) + 1)
    most = world.max_rules or len(world.positives)
    covers = (some for n in range(most + 1) for some in combinations(sizes, n))
    fitting = (some for some in covers if set().union(*some) == set(world.positives))
    assert cost == min((sum(map(sizes.get, some)) for some in fitting), default=None)


def linked_by_a_test(seed):
    """A world whose examples come from a rule in which only `NOT` or `!=` links a variable."""
    random = Random(seed)
    world = oracle.world(seed, arity=1, variables=3, features=False, closed=True)
    world = replace(world, negation=seed % 3 > 0, inequality=seed % 3 < 2)
    tests = [("p", (0, 1), True), ("q", (1, 0), True)] if world.negation else []
    tests += [("!=", (0, 1), False)] if world.inequality else []
    binder = random.choice([("r", (1,), False), ("q", (1, 2), False)])
    facts = {**world.facts, "e": [(value,) for value in oracle.VALUES["a"]]}
    model = oracle.derived([("e", (0,), False), binder, random.choice(tests)], 1, facts)
    world = replace(world, facts=facts, declared={})
    return oracle.labelled(world, facts["e"], model or facts["e"][:1])


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_rules_linked_by_a_test(learn, run, seed):
    world = linked_by_a_test(seed)
    cost, limits = learn(world)
    assert cost == oracle.least_cost(world, limits, noise=False)
    check_space(run, world)


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_best_rules(run, seed):
    check_best_rules(run, oracle.world(seed), seed)


def check_best_rules(run, world, seed):
    top, least = Random(seed).choice([1, 1, 3]), Random(seed).choice([1, 1, 1, 3])
    result = run("rule", world, "--top", top, "--min-coverage", least)
    assert result.status in (0, 1)
    ranks = {}
    for body in oracle.bodies(world, result.err if result.status else result.json["limits"]):
        rows = oracle.derived(body, world.arity, world.facts, world.observed)
        right, wrong = rows & set(world.positives), rows & set(world.negatives)
        p, n = len(right), len(wrong)
        if p and p + n >= least:
            ranks.setdefault(right | wrong, (-Fraction(p + 1, p + n + 2), -p, len(body) + 1))
    assert result.status or result.json["optimal"]
    rules = [] if result.status else result.json["rules"]
    found = [(-r["score"], -r["correct"], 1 + len(oracle.body_of(r["text"]))) for r in rules]
    assert found == [(pytest.approx(s), p, size) for s, p, size in sorted(ranks.values())[:top]]


def check_space(run, world):
    space, arity = run("space", world, "--all", "--limit", 0).json, world.arity
    members = [
        body
        for body in oracle.bodies(world, space["limits"])
        if not oracle.mistakes(world, oracle.derived(body, arity, world.facts, world.observed))
    ]
    assert space["count"] == len(members)
    numbers = oracle.numbers_in(world)
    listed = [oracle.body_of(rule["text"]) for rule in space["members"]]
    forms = [{oracle.form(body, arity, numbers) for body in some} for some in (listed, members)]
    assert forms[0] == forms[1]
    for boundary, beyond in (
        (space["general"], lambda one, other: oracle.subsumes(one, other, arity)),
        (space["specific"], lambda one, other: oracle.subsumes(other, one, arity)),
    ):
        edge = [oracle.body_of(rule["text"]) for rule in boundary]
        assert all(any(beyond(end, body) for end in edge) for body in listed)
        assert not any(beyond(one, other) for one in edge for other in edge if one is not other)


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_clause_space(run, seed):
    world = oracle.world(seed)
    check_space(run, replace(world, positives=world.positives[:1], negatives=world.negatives[:2]))


def with_planted_rule(world, seed):
    """The world with examples that follow a rule of three conditions, one of them a comparison."""
    rules, tuples = oracle.bodies(world, ANY_SHAPE), [*world.positives, *world.negatives]
    Random(seed).shuffle(rules)
    for body in (body for body in rules if len(body) == 3 and body[0][0] in oracle.ORDERS):
        if 0 < len((model := oracle.derived(body, world.arity, world.facts)) & set(tuples)) < 4:
            return oracle.labelled(world, tuples, model)
    return world


@pytest.mark.parametrize("seed", range(8 * SCALE))
def test_programs_with_comparisons(learn, seed, monkeypatch):
    monkeypatch.setattr(comparisons, "_COARSE", 1)
    world, noise = oracle.numeric_world(seed), seed % 4 == 3
    world = with_planted_rule(world, seed) if seed % 2 else world
    if noise:
        world = replace(world, positives=[*world.positives, *world.negatives[1:]][:7])
        world = replace(world, negatives=[r for r in world.negatives if r not in world.positives])
    cost, limits = learn(world, *(["--noise"] if noise else []))
    assert cost == oracle.least_cost(world, limits, noise)


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_rules_and_spaces_with_comparisons(run, seed):
    world = oracle.numeric_world(seed)
    check_best_rules(run, world, seed)
    check_space(run, replace(world, positives=world.positives[:1], negatives=world.negatives[:2]))


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_known_facts_of_the_target(learn, run, seed):
    world, random = oracle.world(seed, arity=2, variables=3, features=False), Random(seed)
    known = [
        *world.positives,
        *random.sample(world.facts["p"], 1),
        *(r[::-1] for r in world.positives),
    ]
    known = sorted({row for row in known if random.random() < 0.8} | {known[0]})
    world = replace(
        world, facts={**world.facts, "f": known}, observed=True, conditions=2 + (seed > 3)
    )
    cost, limits = learn(world)
    assert cost == oracle.least_cost(world, limits, noise=False)
    check_best_rules(run, world, seed)
    check_space(run, replace(world, positives=world.positives[:1], conditions=2))


def small(seed):
    """A world of one type, and all its tuples."""
    world = oracle.world(seed, arity=2, variables=3, conditions=2, features=False, closed=True)
    return world, sorted([*world.positives, *world.negatives])


def planted(seed, closed):
    """A world whose examples come from a random recursive program."""
    world, tuples = small(seed)
    world = replace(world, facts={name: world.facts[name] for name in "pr"}, declared={})
    rules, random = oracle.bodies(world, PLAIN, more={"f": world.types()["f"]}), Random(seed)
    base = [body for body in rules if len(body) == 1 and body[0][0] == "p"]
    steps = [body for body in rules if len(body) == 2 and any(t[0] == "f" for t in body)]
    model = oracle.fixpoint([random.choice(base), random.choice(steps)], "f", 2, world.facts)
    kept = [row for row in tuples if closed or random.random() < 0.6 or row == min(model)]
    return oracle.labelled(world, kept, model)


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_recursive_program(learn, seed):
    world, noise = planted(seed, closed=seed % 2), seed % 3 == 0
    if seed % 8 == 2:
        world = replace(world, negatives=[])
    price = [0, 0, 0, 1.5, 4][seed % 5]
    cost, limits = learn(world, "--recursion", "--price", price, *(["--noise"] if noise else []))
    rules = oracle.bodies(world, limits, more={"f": world.types()["f"]})
    assert cost == min(
        size + wrong + price * len(program)
        for size in range(6)
        for program in oracle.programs(rules, size)
        for wrong in [oracle.mistakes(world, oracle.fixpoint(program, "f", 2, world.facts))]
        if noise or not wrong
    )


@pytest.mark.parametrize("seed", range(2 * SCALE))
@pytest.mark.parametrize("price", [0, 1.5])
def test_program_with_invention(learn, seed, price):
    world, tuples = small(seed)
    either = {"i": {*world.facts["p"], *world.facts["q"]}}
    model = oracle.derived([("i", (0, 2), False), ("i", (2, 1), False)], 2, either)
    world = oracle.labelled(world, tuples, model or tuples[:1])
    cost, limits = learn(world, "--invent", "--price", price)
    sizes, wanted = [7 + 3 * price], set(world.positives)
    for arity in (1, 2):
        more = {"i": world.types()["f"][:arity]}
        definitions = oracle.bodies(world, limits, "i", more)
        mains = oracle.bodies(world, limits, "f", more)
        for size in range(5):
            programs = oracle.programs(definitions, size)
            models = {(oracle.fixpoint(p, "i", arity, world.facts), len(p)) for p in programs}
            for rows, rules in models:
                facts = world.facts | {"i": rows}
                sound = [body for body in mains if oracle.derived(body, 2, facts) <= wanted]
                sizes += [
                    size + rest + price * (rules + len(main))
                    for rest in range(2, 7 - size)
                    for main in oracle.programs(sound, rest)
                    if oracle.fixpoint(main, "f", 2, facts) == wanted
                ]
    assert cost == min(sizes)
