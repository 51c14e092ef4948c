"""Brute force over every small clause and program. It imports nothing from pyconcept.

A world is text for the command. A rule is any set of literals that the limits, as the command
prints them, do not rule out. A literal is a triple: relation, arguments, negated.
An argument is a variable's number, a constant, or `_`.
"""

import operator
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
NUMBERS = ["-1", "2.5", "4", "7000000000"]
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt}


class Body(tuple):
    """The literals of a rule. `head` has the arguments of its head."""

    @staticmethod
    def of(head, literals):
        body = Body(literals)
        body.head = tuple(head)
        return body


def head_of(body, arity):
    return getattr(body, "head", tuple(range(arity)))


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
    numbers: bool = False  # some arguments hold `NUMBERS`
    observed: bool = False  # `facts` has known facts of `f`
    unsafe: bool = False  # the examples may give the head's variables their values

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
            "allow observed": self.observed,
            "allow unsafe": self.unsafe,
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
        tables = {**self.facts, "f": self.positives + self.negatives + self.facts.get("f", [])}
        columns = {name: list(map(set, zip(*rows, strict=True))) for name, rows in tables.items()}
        groups = []
        for column in (column for some in columns.values() for column in some):
            met = [group for group in groups if group & column]
            groups = [group for group in groups if group not in met] + [column.union(*met)]
        name_of = {value: min(group) for group in groups for value in group}
        name_of |= dict.fromkeys(NUMBERS, "number")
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
    if other == "a" and seed % 6 == 5:  # two relations have the same facts
        facts["q"] = list(facts["p"])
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


def numeric_world(seed):
    """A random world in which things have sizes, and one may be an argument of the target."""
    random = Random(seed)
    types = {"p": ("a", "a"), "n": ("a", "number"), "m": ("a", "number"), "r": ("a",)}
    types["f"] = random.choice([("a",), ("a",), ("a", "a"), ("a", "number")])
    values = {**VALUES, "number": NUMBERS}
    tables = {name: list(product(*map(values.get, kinds))) for name, kinds in types.items()}
    tuples = random.sample(tables.pop("f"), 4 if len(types["f"]) == 1 else 8)
    facts = {
        n: [r for r in rows if random.random() < 0.35] or rows[:1] for n, rows in tables.items()
    }
    facts["p"] = [row for row in facts["p"] if row[0] != row[1]] or [("a1", "a2")]
    if random.random() < 0.6:
        facts["n"] = [(thing, random.choice(NUMBERS)) for thing in VALUES["a"]]
    cut = random.randint(1, 3)
    extra = random.choice([{}, {}, {}, {"negation": True}, {"constraint": ":- body_size(_, 1)."}])
    declared = types if random.random() < 0.5 else {}
    return World(facts, tuples[:cut], tuples[cut:], declared, 3, 3, numbers=True, **extra)


def labelled(world, tuples, model):
    """The world with those tuples as examples, positive where they are in the model."""
    positives, negatives = ([r for r in tuples if (r in model) == sign] for sign in (True, False))
    return replace(world, positives=positives, negatives=negatives)


def body_of(text):
    """The body of a printed rule."""

    def term(word):
        return "xyzwvuts".index(word) if word in "xyzwvuts" else word.strip('"')

    def literal(text):
        name, *words = re.findall(r"[^ (),]+", text.removeprefix("NOT "))
        if "(" not in text:
            name, words = words[0], [name, words[1]]
        return name, tuple(map(term, words)), text.startswith("NOT ")

    conditions, head = text.removeprefix("IF ").split(" THEN ")
    return Body.of(literal(head)[1], map(literal, conditions.split(" AND ")))


def variables_of(body):
    return {term for _, terms, _ in body for term in terms if isinstance(term, int)}


def form(body, arity, numbers=()):
    """The same for bodies that are equal up to renaming, with cuts in the same gaps."""
    head = head_of(body, arity)
    own = [term for term in dict.fromkeys(head) if isinstance(term, int)]
    others = sorted(variables_of(body) - set(own))

    def renamed(order):
        names = {old: new for new, old in enumerate([*own, *order])}
        for name, terms, negated in body:
            texts = [repr(names.get(term, term)) for term in terms]
            if name in ORDERS and isinstance(terms[1], str):
                texts[1] = f"gap {sum(float(number) <= float(terms[1]) for number in numbers)}"
            yield name, tuple(sorted(texts) if name == "!=" else texts), negated

    return repr(head), min(tuple(sorted(renamed(order))) for order in permutations(others))


def numbers_in(world):
    rows = [*world.positives, *world.negatives, *(r for t in world.facts.values() for r in t)]
    return [number for number in NUMBERS if any(number in row for row in rows)]


def bodies(world, limits, head="f", more=None):
    """Every body that the printed limits allow, once up to renaming, shortest first.

    `more` has the types of other relations that it may use.
    """
    assert all(word in limits for word in ("safe", "linked", "typed"))
    types = {**world.types(), **(more or {})}
    usable = [*world.facts, *(name for name in more or () if name == "f" or name != head)]
    allowed = CONSTRAINTS.get(world.constraint, bool)
    every = list(_literals(world, limits, types, usable))
    found = {}
    for terms in _heads(world, limits, head, len(types[head])):
        first = (head, terms, False)
        literals = [t for t in every if t != first and _kinds(types, [first, t]) is not None]
        for size in range(1, world.conditions + 1):
            for body in combinations(literals, size):
                if _is_legal(world, limits, types, first, body) and allowed(body):
                    body = Body.of(terms, body)
                    found.setdefault(form(body, len(terms), NUMBERS), body)
    return sorted(found.values(), key=len)


def _constants(world):
    return VALUES["a"] + VALUES["b"] if world.constants else []


def _heads(world, limits, name, arity):
    constants = [] if "no constant in a head" in limits else _constants(world)
    for terms in product([*range(arity), *constants], repeat=arity):
        variables = list(dict.fromkeys(t for t in terms if isinstance(t, int)))
        is_numbered = variables and variables == list(range(len(variables)))
        rows = world.positives if name == "f" else None
        if is_numbered and _is_offered(limits, terms, rows, "heads that"):
            yield terms


def _is_offered(limits, terms, rows, about_constants):
    """`rows` is None for a relation whose tuples aren't known."""
    variables = [term for term in terms if isinstance(term, int)]
    repeats = len(set(variables)) < len(variables)
    names = len(variables) + terms.count("_") < len(terms)
    if repeats and "no variable twice" in limits:
        return False
    if (repeats and "twice only where" in limits) or (names and about_constants in limits):
        return rows is None or any(_matched({}, terms, row) is not None for row in rows)
    return True


def _literals(world, limits, types, usable):
    variables = range(world.variables)
    if world.inequality:
        yield from (("!=", pair, False) for pair in combinations(variables, 2))
    if world.numbers and "no comparison" not in limits:
        assert "between two values" in limits
        yield from product(["<", "<="], permutations(variables, 2), [False])
        yield from product([">", "<="], product(variables, numbers_in(world)[:-1]), [False])
    for name in usable:
        rows = world.facts.get(name, world.positives if name == "f" else None)
        for negated in [False, True][: 1 + (world.negation and name != "f")]:
            blank = ["_"] if negated and "no _ under NOT" not in limits else []
            for terms in product([*variables, *_constants(world), *blank], repeat=len(types[name])):
                if _is_offered(limits, terms, rows, "some fact matches"):
                    yield name, terms, negated


def _kinds(types, literals):
    """The type of each variable, or None if one has two."""
    kinds = {}
    for name, terms, _ in literals:
        for term, kind in zip(
            terms, types.get(name, ["number"] * 2 * (name != "!=")), strict=False
        ):
            if isinstance(term, int) and kinds.setdefault(term, kind) != kind:
                return None
    unequal = [{kinds[t] for t in terms if t in kinds} for n, terms, _ in literals if n == "!="]
    return kinds if all(len(pair) < 2 for pair in unequal) else None


def _is_test(literal):
    return literal[2] or literal[0] == "!=" or literal[0] in ORDERS


def _is_legal(world, limits, types, head, body):
    heads, variables = variables_of([head]), variables_of(body)
    positive = [t for t in body if not _is_test(t)]
    places = re.search(r"safe except in the head's arguments? ([\d, ]+)", limits)
    given = {head[1][int(p) - 1] for p in places[1].split(",")} & heads if places else set()
    variables |= given
    if variables != set(range(len(variables))):
        return False
    if variables_of(positive) | given != variables | heads:
        return False
    if (kinds := _kinds(types, [head, *body])) is None:
        return False
    if world.most_of_a and list(kinds.values()).count("a") > world.most_of_a:
        return False
    if world.required and world.required not in {t[0] for t in body}:
        return False
    cuts = [(n, terms[0]) for n, terms, _ in body if n in ORDERS and isinstance(terms[1], str)]
    if "one lower and one upper threshold" in limits and len(set(cuts)) < len(cuts):
        return False
    links = [t for t in body if t[0] not in ORDERS or "linked only by a comparison" not in limits]
    linked, ready = [], []
    flags = world.inputs.get(head[0], [True] * 9)
    known = {term for term, flag in zip(head[1], flags, strict=False) if flag}
    for _ in body:
        reached = heads | variables_of(linked)
        linked = [t for t in links if reached.intersection(t[1])]
        ready = [t for t in positive if _inputs(world, t) <= known]
        known |= variables_of(ready)
    return len(ready) == len(positive) and len(linked) == len(links)


def _inputs(world, literal):
    flags = world.inputs.get(literal[0], ())
    return {t for t, flag in zip(literal[1], flags, strict=False) if flag and isinstance(t, int)}


def derived(body, arity, facts, observed=False):
    """The head tuples for which the body is true. An `observed` fact of `f` never proves itself."""
    bindings, head = [{}], head_of(body, arity)
    for name, terms, negated in sorted(body, key=_is_test):
        rows = facts.get(name, ())
        if name == "!=":
            bindings = [b for b in bindings if len(set(_filled(terms, b))) == 2]
        elif name in ORDERS:
            bindings = [b for b in bindings if ORDERS[name](*map(float, _filled(terms, b)))]
        elif negated:
            bindings = [b for b in bindings if all(_matched(b, terms, r) is None for r in rows)]
        else:
            wider = (_matched(b, terms, row) for b in bindings for row in rows)
            bindings = [b for b in wider if b is not None]
    for name, terms, _ in body:
        if observed and name == "f":
            bindings = [b for b in bindings if _filled(terms, b) != _filled(head, b)]
    return frozenset(_filled(head, binding) for binding in bindings)


def _filled(terms, binding):
    return tuple(binding.get(term, term) for term in terms)


def _matched(binding, terms, row):
    binding = dict(binding)
    for term, cell in zip(terms, row, strict=True):
        if (binding.setdefault(term, cell) if isinstance(term, int) else term) not in (cell, "_"):
            return None
    return binding


def least_cost(world, limits, noise, missed=1, wrong=1, price=0):
    """Of the best program without recursion, or None."""
    examples, positives = {*world.positives, *world.negatives}, frozenset(world.positives)
    rules = {}
    for body in bodies(world, limits):
        rows = derived(body, world.arity, world.facts, world.observed)
        rules.setdefault(rows & examples, len(body) + 1 + price)
    sizes = {frozenset(): 0}
    for _ in range(world.max_rules or len(positives)):
        for (covered, size), (more, extra) in product(list(sizes.items()), rules.items()):
            if noise or more <= positives:
                sizes[covered | more] = min(size + extra, sizes.get(covered | more, 9999))
    if noise:
        return min(
            size + missed * len(positives - covered) + wrong * len(covered - positives)
            for covered, size in sizes.items()
        )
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
    if not {(t[0], t[2]) for t in one} <= {(t[0], t[2]) for t in other}:
        return False
    own = sorted(variables_of(one))
    images = {term for _, terms, _ in other for term in terms} | set(head_of(other, arity))
    targets = {*other, *((n, t[::-1], s) for n, t, s in other if n == "!=")}

    def follows(name, terms, negated, target):
        if (name, negated) != (target[0], target[2]):
            return False
        if (
            name in ORDERS
            and terms[0] == target[1][0]
            and {type(terms[1]), type(target[1][1])} == {str}
        ):
            return terms == target[1] or ORDERS[name](float(target[1][1]), float(terms[1]))
        return all(theirs in (mine, "_") for mine, theirs in zip(terms, target[1], strict=True))

    given = dict(zip(head_of(one, arity), head_of(other, arity), strict=True))
    for chosen in product(*([given[v]] if v in given else images - {"_"} for v in own)):
        theta = dict(zip(own, chosen, strict=True))
        if _filled(head_of(one, arity), theta) == head_of(other, arity) and all(
            any(follows(n, _filled(terms, theta), s, t) for t in targets) for n, terms, s in one
        ):
            return True
    return False
