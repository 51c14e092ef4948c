"""Brute force over every small clause and program. It shares no logic with the learners."""

from itertools import combinations, permutations, product
from random import Random

from pyconcept.logic import Task
from pyconcept.logic.bias import ClauseBias

# Each constraint, with what it means for a body of (relation, arguments, negated) triples.
CONSTRAINTS = [
    (':- uses("p"), uses("q").', lambda body: not {"p", "q"} <= {t[0] for t in body}),
    (":- body_size(_, 1).", lambda body: len(body) != 1),
    (':- not uses("r").', lambda body: any(t[0] == "r" for t in body)),
    (
        ':- #count { A : body_literal(_, "p", _, A) } = 1.',
        lambda body: sum(t[0] == "p" and not t[2] for t in body) != 1,
    ),
]


def world(seed, *, arity=None, variables=None, conditions=3, features=True, closed=False):
    """A random task, an extension or None, and that extension as a test on bodies."""
    random = Random(seed)
    values = {"a": ["a1", "a2", "a3", "a4"], "b": ["b1", "b2", "b3"]}
    other = random.choice("ab") if features else "a"
    arity = arity or random.choice([1, 2])
    types = {("p", 2): ("a", "a"), ("q", 2): ("a", other), ("r", 1): (other,)}
    facts = {}
    for key, kinds in types.items():
        rows = list(product(*(values[kind] for kind in kinds)))
        if random.random() < 0.5:
            rows = [row for row in rows if len(set(row)) == len(row)]
        facts[key] = [row for row in rows if random.random() < 0.4] or rows[:1]
    if random.random() < 0.2:
        facts["p", 2] = sorted({*facts["p", 2], *(row[::-1] for row in facts["p", 2])})
    if random.random() < 0.3:
        facts["q", 2] = list(dict(facts["q", 2]).items())
    bias = {"max_variables": variables or arity + 2, "max_conditions": conditions}
    types["f", arity] = ("a", other)[:arity]
    extras = [
        {"negation": True, "max_variables": 3},
        {"inequality": True, "max_variables": 3},
        {"constants": (other,), "max_variables": 3, "max_conditions": 2},
        {"required": (("q", 2),)},
        {"max_of_type": {"a": 2}},
        {"max_rules": random.choice([1, 2])},
        {"inputs": {key: tuple(random.random() < 0.4 for _ in t) for key, t in types.items()}},
        {"inputs": {key: (True, key[0] != "q")[: key[1]] for key in types}},
    ]
    for extra in random.sample(extras, random.choice([0, 1, 1, 2]) if features else 0):
        bias |= extra
    tuples = list(product(*(values[kind] for kind in types["f", arity])))
    random.shuffle(tuples)
    tuples = tuples if closed else tuples[: random.randint(3, 9)]
    cut = random.randint(1, min(5, len(tuples) - 1))
    task = Task(
        facts, ("f", arity), tuples[:cut], tuples[cut:], types, ClauseBias((*facts,), **bias)
    )
    constrained = features and random.random() < 0.25
    return task, *(random.choice(CONSTRAINTS) if constrained else (None, bool))


def variables_of(body):
    return {term for _, terms, _ in body for term in terms if isinstance(term, int)}


def form(body, arity):
    """The same for bodies that are equal up to renaming."""
    others = sorted(variables_of(body) - set(range(arity)))

    def renamed(order):
        names = {old: new for new, old in enumerate([*range(arity), *order])}
        for name, terms, negated in body:
            texts = [repr(names.get(term, term)) for term in terms]
            yield name, tuple(sorted(texts) if name == "!=" else texts), negated

    return min(tuple(sorted(renamed(order))) for order in permutations(others))


def body_of(clause):
    return [(t.relation, t.arguments, t.negated) for t in clause.body]


def bodies(task, allowed=bool, head=None, relations=None):
    """Every body that the bias allows, once up to renaming."""
    bias, head = task.bias, head or task.target
    numbers = range(bias.variables)
    literals = [("!=", pair, False) for pair in combinations(numbers, 2) if bias.inequality]
    for key in relations or bias.relations:
        rows = [
            row
            for terms in permutations(numbers, key[1])
            for row in _with_constants(task, key, terms)
        ]
        for terms in dict.fromkeys(rows):
            literals += [(key[0], terms, sign) for sign in [False, True][: 1 + bias.negation]]
    found = {}
    for size in range(1, bias.conditions + 1):
        for body in combinations(literals, size):
            if _is_legal(task, head, body) and allowed(body):
                found.setdefault(form(body, head[1]), body)
    return list(found.values())


def _with_constants(task, key, terms):
    yield terms
    for place, kind in enumerate(task.types[key]):
        if kind in task.bias.constants and key[1] > 1:
            for row in task.facts[key]:
                yield (*terms[:place], row[place], *terms[place + 1 :])


def _is_legal(task, head, body):
    bias, heads = task.bias, set(range(head[1]))
    positive = [t for t in body if t[0] != "!=" and not t[2]]
    if variables_of(positive) != variables_of(body) | heads:
        return False
    kinds = dict(enumerate(task.types[head]))
    for name, terms, _ in body:
        for term, kind in zip(terms, task.types.get((name, len(terms)), ()), strict=False):
            if kinds.setdefault(term, kind) != kind:
                return False
    if any(name == "!=" and kinds[t[0]] != kinds[t[1]] for name, t, _ in body):
        return False
    if any(sum(kinds[v] == k for v in variables_of(body)) > n for k, n in bias.max_of_type.items()):
        return False
    if not {name for name, _ in bias.required} <= {t[0] for t in body}:
        return False
    linked = set(heads)
    known = {v for v in heads if bias.inputs.get(head, [True] * 9)[v]}
    ready = []
    for _ in body:
        linked |= variables_of([t for t in positive if linked & set(t[1])])
        ready = [t for t in positive if _inputs(bias, t) <= known]
        known |= variables_of(ready)
    return linked == variables_of(body) and len(ready) == len(positive)


def _inputs(bias, literal):
    flags = bias.inputs.get((literal[0], len(literal[1])), ())
    return {t for t, flag in zip(literal[1], flags, strict=False) if flag and isinstance(t, int)}


def derived(body, arity, facts):
    """The head tuples for which the body is true."""
    bindings = [{}]
    for name, terms, negated in sorted(body, key=lambda t: t[0] == "!=" or t[2]):
        rows = facts.get((name, len(terms)), ())
        if name == "!=":
            bindings = [b for b in bindings if b[terms[0]] != b[terms[1]]]
        elif negated:
            bindings = [b for b in bindings if tuple(b.get(t, t) for t in terms) not in rows]
        else:
            bindings = [
                b | dict(zip(terms, row, strict=True))
                for b in bindings
                for row in rows
                if all(
                    b.get(t, c if isinstance(t, int) else t) == c
                    for t, c in zip(terms, row, strict=True)
                )
            ]
    return frozenset(tuple(b[v] for v in range(arity)) for b in bindings)


def least_cost(task, allowed, noise):
    """Of the best program without recursion, or None."""
    examples, positives = {*task.positives, *task.negatives}, frozenset(task.positives)
    rules = {}
    for body in bodies(task, allowed):
        rules.setdefault(derived(body, task.target[1], task.facts) & examples, len(body) + 1)
    sizes = {frozenset(): 0}
    for _ in range(task.bias.max_rules or len(positives)):
        for (covered, size), (more, extra) in product(list(sizes.items()), rules.items()):
            if noise or more <= positives:
                sizes[covered | more] = min(size + extra, sizes.get(covered | more, 99))
    if noise:
        return min(size + len(covered ^ positives) for covered, size in sizes.items())
    return sizes.get(positives)


def fixpoint(program, head, facts):
    model = frozenset()
    while True:
        wider = model.union(*(derived(body, head[1], facts | {head: model}) for body in program))
        if wider == model:
            return model
        model = wider


def programs(rules, size, start=0):
    """The sets of bodies, from a list by length, whose rules have exactly this size together."""
    if size == 0:
        yield ()
    for place in range(start, len(rules)):
        if len(rules[place]) >= size:
            break
        for rest in programs(rules, size - len(rules[place]) - 1, place + 1):
            yield (rules[place], *rest)


def mistakes(task, model):
    return len(set(task.positives) - model) + len(model & set(task.negatives))


def subsumes(one, other, arity):
    others = sorted(variables_of(one) - set(range(arity)))
    images = {term for _, terms, _ in other for term in terms}
    targets = {*other, *((n, t[::-1], s) for n, t, s in other if n == "!=")}
    for chosen in product(images, repeat=len(others)):
        theta = dict(zip(others, chosen, strict=True))
        if all((n, tuple(theta.get(t, t) for t in terms), s) in targets for n, terms, s in one):
            return True
    return False
