"""Brute force over rules with built-ins and aggregates. It imports nothing from pyconcept.

A rule is built in three layers: literals of facts, then computations on their variables, and then
tests. Each layer is applied to the list of bindings that the layers before it left.
"""

import operator
from collections import namedtuple
from fractions import Fraction
from itertools import combinations, permutations, product
from random import Random

THINGS, NUMBERS = ["a1", "a2", "a3", "a4", "a5", "a6"], [1, 2, 3, 5]
TYPES = {"p": ("a", "a"), "n": ("a", "number"), "m": ("a", "number"), "r": ("a",)}
# For each built-in: its arity, its function, and whether that computes the last argument.
BUILTINS = {
    "Divides": (2, lambda a, b: b % a == 0, False),
    "Between": (3, lambda a, b, c: a < 2 * b < 2 * c, False),
    "Double": (2, lambda a: 2 * a, True),
    "Ratio": (3, lambda a, b: Fraction(a, b - 1), True),
}
_TESTS = {"<": (2, operator.lt, False), "<=": (2, operator.le, False)}

World = namedtuple("World", "facts head examples builtin variables conditions")
Rule = namedtuple("Rule", "size derived")
# `kinds` has each variable's type, and `bound` those that the body gives values.
_Body = namedtuple("_Body", "size kinds bound bindings")


def world(seed, builtin=None):
    """A random world. It has aggregates if it has no built-in."""
    random = Random(seed)
    facts = {
        "p": [pair for pair in permutations(THINGS, 2) if random.random() < 0.35],
        "n": [(thing, random.choice(NUMBERS)) for thing in THINGS],
        "m": random.sample(list(product(THINGS, NUMBERS)), 7),
        "r": [(thing,) for thing in random.sample(THINGS, 3)],
    }
    for name in random.choice(["pr", "pr", "m"] if builtin else ["m", "n"]):
        del facts[name]
    head = ("a", "number") if builtin and seed % 2 else ("a",)
    tuples = list(product(THINGS, NUMBERS)) if head[1:] else [(thing,) for thing in THINGS]
    return World(facts, head, random.sample(tuples, 10 if head[1:] else 6), builtin, 4, 3)


def text(world, positives):
    def atom(name, row):
        return f"{name}({', '.join(map(str, row))})"

    lines = [f"relation {atom(name, TYPES[name])}" for name in world.facts]
    lines += [f"relation {atom('f', world.head)}", "world open"]
    lines += [f"max variables {world.variables}", f"max conditions {world.conditions}"]
    lines += [] if world.builtin else ["allow aggregates"]
    lines += [f"{atom(name, row)}." for name, rows in world.facts.items() for row in rows]
    lines += [f"{'+' if row in positives else '-'} {atom('f', row)}" for row in world.examples]
    return "\n".join(lines)


def rules(world):
    """The size of every rule, with the examples that it derives."""
    heads = range(len(world.head))
    found = set()
    for plain in _plain_bodies(world):
        for computed in _with_computations(world, plain, sorted(plain.bound)):
            if computed.bound.issuperset(heads):
                tests = list(_tests(world, computed))
                for more in range(world.conditions - computed.size + 1):
                    for some in combinations(tests, more):
                        kept = set(range(len(computed.bindings))).intersection(*some)
                        rows = (tuple(computed.bindings[k][v] for v in heads) for k in kept)
                        found.add(Rule(1 + computed.size + more, frozenset(rows)))
    return found


def _plain_bodies(world):
    """Yield each body of facts, with its variables numbered in order of appearance."""

    def grown(body, literals):
        for name, rows in world.facts.items() if body.size < world.conditions else ():
            known = range(len(body.kinds) + 1)
            for terms in permutations(known, len(TYPES[name])):
                kinds = {**dict(zip(terms, TYPES[name], strict=True)), **body.kinds}
                is_typed = tuple(kinds[t] for t in terms) == TYPES[name]
                is_linked = min(terms) < len(body.kinds)
                is_new = (name, terms) not in literals and len(kinds) <= world.variables
                if is_typed and is_linked and is_new:
                    own = [dict(zip(terms, row, strict=True)) for row in rows]
                    bindings = [b | o for b in body.bindings for o in own if b | o == o | b]
                    child = _Body(body.size + 1, kinds, body.bound | set(terms), bindings)
                    yield child
                    yield from grown(child, [*literals, (name, terms)])

    examples = [dict(enumerate(row)) for row in world.examples]
    return grown(_Body(0, dict(enumerate(world.head)), set(), examples), [])


def _with_computations(world, body, inputs):
    """Yield a body, and then that body with computations on some of the `inputs`."""
    yield body
    for function, terms, kind in _computations(world, body, inputs):
        for result in range(min(len(body.kinds) + 1, world.variables)):
            is_new = result == len(body.kinds)
            if body.size < world.conditions and (is_new or body.kinds[result] == kind == "number"):
                values = ((b, _applied(function, b, terms)) for b in body.bindings)
                kept = [b | {result: v} for b, v in values if None is not v == b.get(result, v)]
                kinds = {**body.kinds, result: kind}
                child = _Body(body.size + 1, kinds, body.bound | {result}, kept)
                yield from _with_computations(world, child, inputs)


def _computations(world, body, inputs):
    if world.builtin:
        arity, function, computes = (BUILTINS | _TESTS)[world.builtin]
        numbers = [v for v in inputs if body.kinds[v] == "number"] if computes else []
        yield from ((function, terms, "number") for terms in product(numbers, repeat=arity - 1))
    else:
        subjects = [v for v in inputs if body.kinds[v] == "a"]
        for function, subject in product(_aggregates(world.facts), subjects):
            yield function, [subject], function


def _aggregates(facts):
    """Yield a function of the subject for each count, sum and mean over one link."""
    pairs = [facts[name] for name in "nm" if name in facts]
    links = [facts["p"], [row[::-1] for row in facts["p"]], *pairs]
    for rows in links:
        reach = {x: [b for a, b in rows if a == x] for x in THINGS}
        if max(map(len, reach.values())) < 2:
            continue
        yield {x: len(ends) for x, ends in reach.items()}.get
        if rows in pairs:
            columns = [reach]
        else:
            yield {x: sum((y,) in facts["r"] for y in ends) for x, ends in reach.items()}.get
            columns = [{x: [v for y, v in own if y in reach[x]] for x in THINGS} for own in pairs]
        for column in columns:
            yield {x: sum(values) for x, values in column.items()}.get
            yield {x: Fraction(sum(vs), len(vs)) for x, vs in column.items() if vs}.get


def _tests(world, body):
    """Yield, for each test, the positions of the bindings that pass it."""
    numbers = [v for v in body.bound if body.kinds[v] == "number"]
    own = {name: entry for name, entry in BUILTINS.items() if name == world.builtin}
    for arity, function, computes in (_TESTS | own).values():
        for terms in () if computes else product(numbers, repeat=arity):
            yield {k for k, b in enumerate(body.bindings) if _applied(function, b, terms)}
    for v in (v for v in body.bound if body.kinds[v] != "a"):
        for threshold in {binding[v] for binding in body.bindings}:
            yield {k for k, binding in enumerate(body.bindings) if binding[v] > threshold}
            yield {k for k, binding in enumerate(body.bindings) if binding[v] <= threshold}


def _applied(function, binding, terms):
    try:
        return function(*(binding[term] for term in terms))
    except ZeroDivisionError:
        return None


def least_cost(rules, positives, price=0):
    """Of a program that derives just the positives, or None."""
    costs = {frozenset(): 0}
    fitting = [rule for rule in rules if rule.derived <= positives]
    for _ in positives:
        for (covered, cost), rule in product(list(costs.items()), fitting):
            both, total = covered | rule.derived, cost + rule.size + price
            costs[both] = min(total, costs.get(both, total))
    return costs.get(positives)
