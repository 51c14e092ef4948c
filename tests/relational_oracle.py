"""Brute force over every small clause and program. It imports nothing from pyconcept.

A world is text for the command. A rule is any set of literals that the limits, as the command
prints them, do not rule out. A literal is a triple: relation, arguments, negated.
"""

import re
from dataclasses import dataclass, field, replace
from itertools import combinations, permutations, product
from random import Random

# Each constraint, with what it means for a body.
CONSTRAINTS = {
    ':- uses("p"), uses("q").': lambda body: not {"p", "q"} <= {t[0] for t in body},
    ":- body_size(_, 1).": lambda body: len(body) != 1,
    ':- not uses("r").': lambda body: any(t[0] == "r" for t in body),
    ':- #count { A : body_literal(_, "p", _, A) } = 1.': (
        lambda body: sum(t[0] == "p" and not t[2] for t in body) != 1
    ),
}
VALUES = {"a": ["a1", "a2", "a3", "a4"], "b": ["b1", "b2", "b3"]}


@dataclass
class World:
    """The target is `f`. `r` is the union of two hidden relations, by background rules."""

    facts: dict
    positives: list
    negatives: list
    declared: dict  # the types of each relation; with none, they are to be inferred
    variables: int
    conditions: int
    negation: bool = False
    inequality: bool = False
    constants: bool = False
    required: str = ""
    most_of_a: int = 0
    max_rules: int = 0
    inputs: dict = field(default_factory=dict)  # with any, it is written as a Popper folder
    constraint: str = ""

    @property
    def arity(self):
        return len(self.positives[0])

    def text(self):
        lines = [f"relation {_atom(*item)}" for item in self.declared.items()]
        for name, rows in self.facts.items():
            for number, row in enumerate(rows):
                written = "st"[number % 2] if name == "r" else name
                lines.append(f"{_atom(written, row)}.")
        for hidden in "st"[: len(self.facts["r"])]:
            lines += [f"background IF {hidden}(x) THEN r(x)", f"forbid {hidden}"]
        lines += [f"+ {_atom('f', row)}" for row in self.positives]
        lines += [f"- {_atom('f', row)}" for row in self.negatives]
        statements = {
            "world open": True,
            f"max variables {self.variables}": True,
            f"max conditions {self.conditions}": True,
            "allow negation": self.negation,
            "allow inequality": self.inequality,
            "allow constants": self.constants,
            f"require {self.required}": self.required,
            f"max variables {self.most_of_a} of a": self.most_of_a,
            f"max rules {self.max_rules}": self.max_rules,
        }
        return "\n".join(lines + [line for line, wanted in statements.items() if wanted])

    def popper_files(self):
        bias = [f"head_pred(f,{self.arity}). max_vars({self.variables})."]
        bias += [f"max_body({self.conditions})."]
        bias += [f"body_pred({name},{len(rows[0])})." for name, rows in self.facts.items()]
        for name, flags in self.inputs.items():
            directions = ",".join("in" if flag else "out" for flag in flags)
            bias.append(f"direction({name},({directions},)).")
            bias.append(f"type({name},({','.join(self.declared[name])},)).")
        examples = [f"pos({_atom('f', row)})." for row in self.positives]
        examples += [f"neg({_atom('f', row)})." for row in self.negatives]
        facts = [f"{_atom(name, row)}." for name, rows in self.facts.items() for row in rows]
        return {"bias.pl": bias, "exs.pl": examples, "bk.pl": facts}

    def saved(self, folder):
        """Write it into a folder, and return the words that name it to a command."""
        files = self.popper_files() if self.inputs else {"w.concept": [self.text()]}
        for name, lines in {**files, "extend.lp": [self.constraint]}.items():
            (folder / name).write_text("\n".join(lines) + "\n")
        extend = ["--extend", folder / "extend.lp"] if self.constraint else []
        return [folder if self.inputs else folder / "w.concept", *extend]

    def types(self):
        """As declared, or else one for each group of arguments that share constants."""
        if self.declared:
            return self.declared
        tables = {**self.facts, "f": self.positives + self.negatives}
        columns = {name: list(map(set, zip(*rows, strict=True))) for name, rows in tables.items()}
        groups = []
        for column in (column for some in columns.values() for column in some):
            met = [group for group in groups if group & column]
            groups = [group for group in groups if group not in met] + [column.union(*met)]
        name_of = {value: min(group) for group in groups for value in group}
        return {name: [name_of[min(column)] for column in some] for name, some in columns.items()}


def _atom(name, row):
    return f"{name}({', '.join(row)})"


def world(seed, *, arity=None, variables=None, conditions=3, features=True, closed=False):
    """A random world. With `closed`, every tuple is an example."""
    random = Random(seed)
    other = random.choice("ab") if features else "a"
    arity = arity or random.choice([1, 2])
    types = {"p": ("a", "a"), "q": ("a", other), "r": (other,)}
    facts = {}
    for name, kinds in types.items():
        rows = list(product(*(VALUES[kind] for kind in kinds)))
        if random.random() < 0.5:
            rows = [row for row in rows if len(set(row)) == len(row)]
        facts[name] = [row for row in rows if random.random() < 0.4] or rows[:1]
    if random.random() < 0.2:
        facts["p"] = sorted({*facts["p"], *(row[::-1] for row in facts["p"])})
    if random.random() < 0.3:
        facts["q"] = list(dict(facts["q"]).items())
    types["f"] = ("a", other)[:arity]
    bias = {"variables": variables or arity + 2, "conditions": conditions}
    bias["declared"] = types if random.random() < 0.3 else {}
    extras = [
        {"negation": True, "variables": 3},
        {"inequality": True, "variables": 3},
        {"constants": True, "variables": 3, "conditions": 2},
        {"required": "q"},
        {"most_of_a": 2, "declared": types},
        {"max_rules": random.choice([1, 2])},
    ]
    directions = [
        {name: tuple(random.random() < 0.4 for _ in kinds) for name, kinds in types.items()},
        {name: (True, name != "q")[: len(kinds)] for name, kinds in types.items()},
    ]
    if features and random.random() < 0.2:
        bias |= {"inputs": random.choice(directions), "declared": types}
    elif features:
        for extra in random.sample(extras, random.choice([0, 1, 1, 2])):
            bias |= extra
    if features and random.random() < 0.25:
        bias["constraint"] = random.choice(list(CONSTRAINTS))
    tuples = list(product(*(VALUES[kind] for kind in types["f"])))
    random.shuffle(tuples)
    tuples = tuples if closed else tuples[: random.randint(3, 9)]
    cut = random.randint(1, min(5, len(tuples) - 1))
    return World(facts, tuples[:cut], tuples[cut:], **bias)


def labelled(world, tuples, model):
    """The world with those tuples as examples, positive where they are in the model."""
    positives, negatives = ([r for r in tuples if (r in model) == sign] for sign in (True, False))
    return replace(world, positives=positives, negatives=negatives)


def body_of(text):
    """The body of a printed rule."""

    def term(word):
        return word.strip('"') if word[0] == '"' else "xyzwvuts".index(word)

    body = []
    for literal in text.removeprefix("IF ").partition(" THEN ")[0].split(" AND "):
        words = re.findall(r'"?\w+"?', literal.removeprefix("NOT "))
        name, *terms = ["!=", *words] if "!=" in literal else words
        body.append((name, tuple(map(term, terms)), literal.startswith("NOT ")))
    return body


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


def bodies(world, limits, head="f", more=None):
    """Every body that the printed limits allow, once up to renaming, shortest first.

    `more` has the types of other relations that it may use.
    """
    assert "safe" in limits  # no other rule can be evaluated
    types = {**world.types(), **(more or {})}
    usable = [*world.facts, *(name for name in more or () if name == "f" or name != head)]
    allowed = CONSTRAINTS.get(world.constraint, bool)
    literals = [
        literal
        for literal in _literals(world, limits, types, usable)
        if "typed" not in limits or _kinds(types, head, [literal]) is not None
    ]
    found = {}
    for size in range(1, world.conditions + 1):
        for body in combinations(literals, size):
            if _is_legal(world, limits, types, head, body) and allowed(body):
                found.setdefault(form(body, len(types[head])), body)
    return list(found.values())


def _literals(world, limits, types, usable):
    variables = range(world.variables)
    terms = [*variables, *(VALUES["a"] + VALUES["b"] if world.constants else ())]
    pairs = combinations(terms, 2) if world.inequality else ()
    literals = [("!=", pair, False) for pair in pairs]
    for name in usable:
        for arguments in product(terms, repeat=len(types[name])):
            literals += [(name, arguments, sign) for sign in [False, True][: 1 + world.negation]]
    for literal in literals:
        name, arguments, _ = literal
        numbers = [term for term in arguments if term in variables]
        if "no variable twice" in limits and len(set(numbers)) < len(numbers):
            continue
        if "some fact matches" in limits and len(numbers) < len(arguments):
            pairs = (zip(arguments, row, strict=True) for row in world.facts.get(name, ()))
            if not any(all(t in variables or t == cell for t, cell in some) for some in pairs):
                continue
        yield literal


def _kinds(types, head, body):
    """The type of each variable, or None if one has two."""
    kinds = dict(enumerate(types[head]))
    for name, terms, _ in body:
        for term, kind in zip(terms, types.get(name, ()), strict=False):
            if isinstance(term, int) and kinds.setdefault(term, kind) != kind:
                return None
    compared = [{kinds[t] for t in terms if t in kinds} for name, terms, _ in body if name == "!="]
    return kinds if all(len(pair) < 2 for pair in compared) else None


def _is_legal(world, limits, types, head, body):
    heads, variables = set(range(len(types[head]))), variables_of(body)
    positive = [t for t in body if t[0] != "!=" and not t[2]]
    if variables != set(range(len(variables))) or variables_of(positive) != variables | heads:
        return False
    kinds = _kinds(types, head, body)
    if "typed" in limits and kinds is None:
        return False
    if world.most_of_a and list((kinds or {}).values()).count("a") > world.most_of_a:
        return False
    if world.required and world.required not in {t[0] for t in body}:
        return False
    linked, ready = [], []
    known = {v for v in heads if world.inputs.get(head, [True] * 9)[v]}
    for _ in body:
        reached = heads | variables_of(linked)
        linked = [t for t in body if reached.intersection(t[1])]
        ready = [t for t in positive if _inputs(world, t) <= known]
        known |= variables_of(ready)
    return len(ready) == len(positive) and ("linked" not in limits or len(linked) == len(body))


def _inputs(world, literal):
    flags = world.inputs.get(literal[0], ())
    return {t for t, flag in zip(literal[1], flags, strict=False) if flag and isinstance(t, int)}


def derived(body, arity, facts):
    """The head tuples for which the body is true."""
    bindings = [{}]
    for name, terms, negated in sorted(body, key=lambda t: t[0] == "!=" or t[2]):
        rows = facts.get(name, ())
        if name == "!=":
            bindings = [b for b in bindings if len({b.get(t, t) for t in terms}) == 2]
        elif negated:
            bindings = [b for b in bindings if tuple(b.get(t, t) for t in terms) not in rows]
        else:
            wider = (_matched(b, terms, row) for b in bindings for row in rows)
            bindings = [b for b in wider if b is not None]
    return frozenset(tuple(b[v] for v in range(arity)) for b in bindings)


def _matched(binding, terms, row):
    binding = dict(binding)
    for term, cell in zip(terms, row, strict=True):
        if (binding.setdefault(term, cell) if isinstance(term, int) else term) != cell:
            return None
    return binding


def least_cost(world, limits, noise):
    """Of the best program without recursion, or None."""
    examples, positives = {*world.positives, *world.negatives}, frozenset(world.positives)
    rules = {}
    for body in bodies(world, limits):
        rules.setdefault(derived(body, world.arity, world.facts) & examples, len(body) + 1)
    sizes = {frozenset(): 0}
    for _ in range(world.max_rules or len(positives)):
        for (covered, size), (more, extra) in product(list(sizes.items()), rules.items()):
            if noise or more <= positives:
                sizes[covered | more] = min(size + extra, sizes.get(covered | more, 99))
    if noise:
        return min(size + len(covered ^ positives) for covered, size in sizes.items())
    return sizes.get(positives)


def fixpoint(program, name, arity, facts):
    model = frozenset()
    while True:
        wider = model.union(*(derived(body, arity, facts | {name: model}) for body in program))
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


def mistakes(world, model):
    return len(set(world.positives) - model) + len(model & set(world.negatives))


def subsumes(one, other, arity):
    others = sorted(variables_of(one) - set(range(arity)))
    images = {term for _, terms, _ in other for term in terms}
    targets = {*other, *((n, t[::-1], s) for n, t, s in other if n == "!=")}
    for chosen in product(images, repeat=len(others)):
        theta = dict(zip(others, chosen, strict=True))
        if all((n, tuple(theta.get(t, t) for t in terms), s) in targets for n, terms, s in one):
            return True
    return False
