"""The forms that a task's literals and heads can have, before they get their variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, count

from pyconcept.core.effort import Effort
from pyconcept.logic.builtins import BUILTINS
from pyconcept.logic.clause import ANY, UNEQUAL, Literal, Row, Term
from pyconcept.logic.task import Task
from pyconcept.logic.world import domains

CUT = "\0cut"  # in a form: a number that is yet to be chosen
CUT_SIGNS = (">", "<=")


class View:
    """A form, such as `Edge(x, x)`, `Color(x, "red")` or `NOT Edge(x, _)`, with its facts.

    `types`, `inputs` and `columns` are those of its variables. A `negated` view is any test: one
    that gives its variables no values.
    """

    def __init__(
        self, form: Literal, types: Sequence[str], rows: Sequence[Row], inputs: Sequence[bool] = ()
    ) -> None:
        self.form, self.relation, self.rows = form, form.signature, rows
        self.negated = not form.binds
        self.compares = form.builtin is not None and form.relation != UNEQUAL
        self.is_cut = form.arguments[-1] == CUT
        variables = dict.fromkeys(form.variables)
        self.places = list(map(form.arguments.index, variables))
        self.types = tuple(types[place] for place in self.places)
        needed = {term for term, is_input in zip(form.arguments, inputs, strict=False) if is_input}
        self.inputs = [self.negated or variable in needed for variable in variables]
        self.symmetric = form.relation == UNEQUAL
        self._determined: dict[tuple[int, ...], list[int]] = {}

    @cached_property
    def columns(self) -> list[Sequence[str]]:
        columns = list(zip(*self.rows, strict=True)) or [()] * self.relation[1]
        return [columns[place] for place in self.places]

    def determined(self, known: tuple[int, ...]) -> list[int]:
        """The other arguments whose values follow from those of the known ones."""
        if known not in self._determined:
            keys = [self.columns[place] for place in known]
            distinct = len(set(zip(*keys, strict=True))) if keys else 1
            self._determined[known] = [
                place
                for place, column in enumerate(self.columns)
                if place not in known and len(set(zip(*keys, column, strict=True))) == distinct
            ]
        return self._determined[known]

    def literal(self, variables: Sequence[int]) -> Literal:
        return self.form.renamed(dict(enumerate(variables)))


def form_of(literal: Literal) -> Literal:
    """What all literals share that differ only in the names of their variables, or in a cut."""
    return uncut(literal).renamed(dict(zip(dict.fromkeys(literal.variables), count())))


def uncut(literal: Literal) -> Literal:
    """A comparison with a number, without the number. Any other literal stays."""
    if literal.relation in CUT_SIGNS and isinstance(literal.arguments[-1], str):
        return Literal(literal.relation, (literal.arguments[0], CUT))
    return literal


def views_of(task: Task, effort: Effort, *, pruned: bool) -> Iterator[View]:
    """Every form of a condition. Constants and repeated variables are those of some fact."""
    bias = task.bias
    for key in bias.relations:
        types, inputs = task.types[key], bias.inputs.get(key, ())
        for form, rows in _matched(task, key[0], types, task.facts.get(key, ()), effort):
            view = View(form, types, rows, inputs)
            fixed = pruned and not bias.inputs and key != task.head
            if fixed and view.types == view.types[:1] * 2:
                one, other = view.columns
                pairs = set(zip(one, other, strict=True))
                view.symmetric = pairs.issuperset(zip(other, one, strict=True))
            yield view
            if bias.negation and key != task.head:
                yield from (View(test, types, rows) for test in _negations(form, bias.plain))
    if bias.inequality:
        facts = {**task.facts, task.head: [*task.positives, *task.negatives]}
        for kind, every in domains(facts, task.types).items():
            yield View(Literal(UNEQUAL, (0, 1)), (kind, kind), [(value, value) for value in every])
    for kind in bias.compared:
        yield from (View(Literal(sign, (0, CUT)), (kind, kind), ()) for sign in CUT_SIGNS)
        for name, builtin in BUILTINS.items():
            if builtin.learned and not builtin.computes:
                yield View(Literal(name, tuple(range(builtin.arity))), [kind] * builtin.arity, ())


def heads_of(task: Task, effort: Effort) -> list[Literal]:
    """The form of every head, the plain one first. The others are those of some positive."""
    name, arity = task.head
    if task.bias.plain:
        return [Literal(name, tuple(range(arity)))]
    return [form for form, _ in _matched(task, name, task.types[task.head], task.positives, effort)]


def repeats(types: Sequence[str], rows: Sequence[Row]) -> bool:
    """Whether some row has one value in two arguments of one type."""
    pairs = [(a, b) for a, b in combinations(range(len(types)), 2) if types[a] == types[b]]
    return any(row[one] == row[other] for one, other in pairs for row in rows)


def _matched(
    task: Task, name: str, types: Sequence[str], rows: Sequence[Row], effort: Effort
) -> Iterator[tuple[Literal, Sequence[Row]]]:
    """The forms of a relation that keep a variable, each with the rows that it matches."""
    nameable = [place for place, kind in enumerate(types) if task.bias.may_name(kind)]
    for size in range(min(len(nameable), len(types) - 1) + 1):
        for places in combinations(nameable, size):
            for values, some in _split(rows, places).items():
                named = dict(zip(places, values, strict=True))
                terms = tuple(named.get(place, place) for place in range(len(types)))
                found = [(terms, some)] if task.bias.plain else _merged(terms, types, some, 1)
                for arguments, kept in found:
                    effort.spend(100 + 3 * len(kept))
                    yield form_of(Literal(name, arguments)), kept


def _merged(
    terms: tuple[Term, ...], types: Sequence[str], rows: Sequence[Row], start: int
) -> Iterator[tuple[tuple[Term, ...], Sequence[Row]]]:
    """The terms, and each way to repeat an earlier variable at places from `start` on."""
    yield terms, rows
    for first, later in combinations(range(len(terms)), 2):
        is_free = later >= start and (terms[first], terms[later]) == (first, later)
        if is_free and types[first] == types[later]:
            equal = [row for row in rows if row[first] == row[later]]
            merged = (*terms[:later], first, *terms[later + 1 :])
            yield from _merged(merged, types, equal, later + 1) if equal else ()


def _negations(form: Literal, plain: bool) -> Iterator[Literal]:
    """The form under `NOT`, and with `_` for some of the variables that it has once."""
    single = [] if plain else [v for v in form.variables if form.variables.count(v) == 1]
    for size in range(min(len(single) + 1, len(set(form.variables)))):
        for blank in combinations(single, size):
            terms = tuple(ANY if term in blank else term for term in form.arguments)
            yield form_of(Literal(form.relation, terms, negated=True))


def _split(rows: Sequence[Row], places: tuple[int, ...]) -> dict[Row, Sequence[Row]]:
    if not places:
        return {(): rows}
    groups: dict[Row, list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[place] for place in places), []).append(row)
    return dict(groups)
