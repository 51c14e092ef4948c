"""The forms that a task's literals and heads can have. This is the enumerator's first layer.

A form is a literal whose variables are only placeholders, numbered from 0. A relation has one form
for each way to fill its arguments with variables, constants and `_`. With constants and negation
allowed, the facts `Color(a, red)` and `Color(b, blue)` give, among others:

    Color(x, y)    Color(x, "red")    Color("a", x)    NOT Color(x, y)    NOT Color(x, _)

A `View` is a form with the facts that match it, like a view in a database. The later layers treat
all views alike, so `views_of` is where a new kind of literal enters the search.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, count

from pyconcept.core.effort import Effort
from pyconcept.logic.builtins import BUILTINS
from pyconcept.logic.clause import ANY, UNEQUAL, Literal, Row, Term
from pyconcept.logic.task import Task
from pyconcept.logic.world import domains

THRESHOLD = "\0threshold"  # in a form, it stands for a number that is yet to be chosen
THRESHOLD_SIGNS = (">", "<=")

_STEPS_PER_FORM = 100
_STEPS_PER_FACT = 3


class View:
    """A form with the facts that match it.

    Attributes
    ----------
    types, inputs, columns
        For each variable of the form: its type, whether it needs a value before the literal is
        called, and its value in each matching fact.
    is_test
        The literal gives its variables no values, because it is negated or built in.
    compares
        The literal compares numbers, so it has no facts.
    is_threshold
        The form is `x > THRESHOLD` or `x <= THRESHOLD`, which stands for a family of literals.
    symmetric
        Swapping its two variables changes nothing, so only one order needs to be tried.
    """

    def __init__(
        self, form: Literal, types: Sequence[str], rows: Sequence[Row], inputs: Sequence[bool] = ()
    ) -> None:
        """`types`, `rows` and `inputs` are given for all the arguments of the relation."""
        self.form, self.relation, self.rows = form, form.signature, rows
        self.is_test = not form.binds
        self.compares = form.builtin is not None and form.relation != UNEQUAL
        self.is_threshold = form.arguments[-1] == THRESHOLD
        self.symmetric = form.relation == UNEQUAL
        variables = dict.fromkeys(form.variables)
        self._places = list(map(form.arguments.index, variables))
        self.types = tuple(types[place] for place in self._places)
        needed = {term for term, is_input in zip(form.arguments, inputs, strict=False) if is_input}
        self.inputs = [self.is_test or variable in needed for variable in variables]
        self._determined: dict[tuple[int, ...], list[int]] = {}

    @cached_property
    def columns(self) -> list[Sequence[str]]:
        columns = list(zip(*self.rows, strict=True)) or [()] * self.relation[1]
        return [columns[place] for place in self._places]

    def determined(self, known: tuple[int, ...]) -> list[int]:
        """Return the variables that depend functionally on the known ones, in these facts.

        In `Mother(x, y)`, for example, the child determines the mother.
        """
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
        """Return the literal that has these variables in place of the form's own."""
        return self.form.renamed(dict(enumerate(variables)))


def views_of(task: Task, effort: Effort, *, pruned: bool) -> Iterator[View]:
    """Yield a view for every form of condition that the bias allows.

    Only a `pruned` search may use the symmetry of a relation, since a constraint could tell the
    two orders of its arguments apart.
    """
    yield from _relation_views(task, effort, pruned)
    yield from _inequality_views(task)
    yield from _comparison_views(task)


def _relation_views(task: Task, effort: Effort, pruned: bool) -> Iterator[View]:
    bias = task.bias
    for key in bias.relations:
        types, inputs = task.types[key], bias.inputs.get(key, ())
        for form, rows in _forms(task, key[0], types, task.facts.get(key, ()), effort):
            view = View(form, types, rows, inputs)
            if pruned and not bias.inputs and key != task.head:
                view.symmetric = _is_symmetric(view)
            yield view
            if bias.negation and key != task.head:
                yield from (View(test, types, rows) for test in _negations(form, bias.plain))


def _inequality_views(task: Task) -> Iterator[View]:
    """`x != y` is evaluated as the negation of equality, so its rows are the equal pairs."""
    if task.bias.inequality:
        facts = {**task.facts, task.head: [*task.positives, *task.negatives]}
        for kind, values in domains(facts, task.types).items():
            yield View(Literal(UNEQUAL, (0, 1)), (kind, kind), [(one, one) for one in values])


def _comparison_views(task: Task) -> Iterator[View]:
    for kind in task.bias.numbers:
        for sign in THRESHOLD_SIGNS:
            yield View(Literal(sign, (0, THRESHOLD)), (kind, kind), ())
        for name, builtin in BUILTINS.items():
            if builtin.learned and not builtin.computes:
                yield View(Literal(name, tuple(range(builtin.arity))), [kind] * builtin.arity, ())


def heads_of(task: Task, effort: Effort) -> list[Literal]:
    """Return the form of every head that matches a positive, with the most general one first."""
    name, arity = task.head
    if task.bias.plain:
        return [Literal(name, tuple(range(arity)))]
    return [form for form, _ in _forms(task, name, task.types[task.head], task.positives, effort)]


def form_of(literal: Literal) -> Literal:
    """Return a literal's form: its variables are numbered from 0, and any threshold is open."""
    numbers = dict(zip(dict.fromkeys(literal.variables), count()))
    return without_threshold(literal).renamed(numbers)


def without_threshold(literal: Literal) -> Literal:
    """Return `x > THRESHOLD` for a literal such as `x > 5`, and any other literal as it is."""
    if literal.relation in THRESHOLD_SIGNS and isinstance(literal.arguments[-1], str):
        return Literal(literal.relation, (literal.arguments[0], THRESHOLD))
    return literal


def _is_symmetric(view: View) -> bool:
    if len(view.types) != 2 or view.types[0] != view.types[1]:
        return False
    one, other = view.columns
    return set(zip(one, other, strict=True)).issuperset(zip(other, one, strict=True))


def _forms(
    task: Task, name: str, types: Sequence[str], rows: Sequence[Row], effort: Effort
) -> Iterator[tuple[Literal, Sequence[Row]]]:
    """Yield the positive forms of a relation, each with the rows that it matches.

    A form keeps at least one variable. It has a constant, or a variable twice, only if some row
    matches it, since a literal that is never true is of no use.
    """
    nameable = [place for place, kind in enumerate(types) if task.bias.may_name(kind)]
    for constants in range(min(len(nameable), len(types) - 1) + 1):
        for places in combinations(nameable, constants):
            for values, group in _grouped(rows, places).items():
                named = dict(zip(places, values, strict=True))
                terms = tuple(named.get(place, place) for place in range(len(types)))
                forms = [(terms, group)] if task.bias.plain else _with_repeats(terms, types, group)
                for arguments, matching in forms:
                    effort.spend(_STEPS_PER_FORM + _STEPS_PER_FACT * len(matching))
                    yield form_of(Literal(name, arguments)), matching


def _with_repeats(
    terms: tuple[Term, ...], types: Sequence[str], rows: Sequence[Row], start: int = 1
) -> Iterator[tuple[tuple[Term, ...], Sequence[Row]]]:
    """Yield the terms, and then each way to repeat an earlier variable from place `start` on.

    In `terms`, a variable has the number of its first place.
    """
    yield terms, rows
    for first, later in combinations(range(len(terms)), 2):
        are_free = later >= start and (terms[first], terms[later]) == (first, later)
        if are_free and types[first] == types[later]:
            equal = [row for row in rows if row[first] == row[later]]
            if equal:
                merged = (*terms[:later], first, *terms[later + 1 :])
                yield from _with_repeats(merged, types, equal, later + 1)


def _negations(form: Literal, plain: bool) -> Iterator[Literal]:
    """Yield the form under `NOT`, and with `_` for some of the variables that it has only once."""
    single = [] if plain else [v for v in form.variables if form.variables.count(v) == 1]
    most_blanks = min(len(single), len(set(form.variables)) - 1)  # one variable must stay
    for blanks in range(most_blanks + 1):
        for blank in combinations(single, blanks):
            terms = tuple(ANY if term in blank else term for term in form.arguments)
            yield form_of(Literal(form.relation, terms, negated=True))


def _grouped(rows: Sequence[Row], places: tuple[int, ...]) -> dict[Row, Sequence[Row]]:
    """Group rows by their values at some places."""
    if not places:
        return {(): rows}
    groups: dict[Row, list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[place] for place in places), []).append(row)
    return dict(groups)
