"""The forms that a task's literals and heads can have. This is the enumerator's first layer.

A form is a literal whose variables are only placeholders, numbered from 0. A relation has one form
for each way to fill its arguments with variables, constants and `_`. With constants and negation
allowed, the facts `Color(a, red)` and `Color(b, blue)` give, among others:

    Color(x, y)    Color(x, "red")    Color("a", x)    NOT Color(x, y)    NOT Color(x, _)

A `View` is a form with the facts that match it, like a view in a database. The later layers treat
all views alike, so `views_of` is where a new kind of literal enters the search.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, count, product

from pyconcept.core.effort import Effort
from pyconcept.logic.builtins import COMPARISONS, check_text_format, exact, learned_builtins
from pyconcept.logic.clause import ANY, UNEQUAL, Literal, Row, Term
from pyconcept.logic.enumerate.computed_values import (
    ComputedRelation,
    aggregate_tables,
    builtin_table,
    result_type,
)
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
    computes
        The literal's last variable is a number that it computes; see `computed_values.py`.
    is_threshold
        The form is `x > THRESHOLD` or `x <= THRESHOLD`, which stands for a family of literals.
    swappable
        The pairs of its variables whose swap changes nothing, like x and y in `Sum(x, y, z)`. Only
        one order of each pair needs to be tried.
    """

    def __init__(
        self,
        form: Literal,
        types: Sequence[str],
        rows: Sequence[Row],
        inputs: Sequence[bool] = (),
        *,
        computes: bool = False,
    ) -> None:
        """`types`, `rows` and `inputs` are given for all the arguments of the relation."""
        self.form = form
        self.relation = form.signature
        self.rows = rows
        self.computes = computes
        self.is_test = not (form.binds or computes)
        self.compares = self.is_test and form.builtin is not None and form.relation != UNEQUAL
        self.is_threshold = form.arguments[-1] == THRESHOLD
        self.swappable = [(0, 1)] if form.relation == UNEQUAL else []
        variables = dict.fromkeys(form.variables)
        self._places = list(map(form.arguments.index, variables))
        self.types = tuple(types[place] for place in self._places)
        needed = {term for term, is_input in zip(form.arguments, inputs, strict=False) if is_input}
        needed.update(form.inputs if computes else ())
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
    of_relations = list(_relation_views(task, effort, pruned))
    yield from of_relations
    yield from _inequality_views(task)
    for kind in task.bias.numbers:
        yield from _builtin_views(task, kind, effort)
    if task.bias.aggregates:
        yield from _aggregate_views(task, of_relations, effort)


def _relation_views(task: Task, effort: Effort, pruned: bool) -> Iterator[View]:
    """Yield each form of each relation that a body may use, and its allowed negations."""
    bias = task.bias
    for key in bias.relations:
        types = task.types[key]
        inputs = bias.inputs.get(key, ())
        for form, rows in _forms(task, key[0], types, task.facts.get(key, ()), effort):
            view = View(form, types, rows, inputs)
            if pruned and not bias.inputs and key != task.head:
                view.swappable = _swappable_pairs(view)
            if bias.allows_sign(key, negated=False):
                yield view
            if bias.negation and key != task.head and bias.allows_sign(key, negated=True):
                yield from (View(test, types, rows) for test in _negations(form, bias.plain))


def _inequality_views(task: Task) -> Iterator[View]:
    """`x != y` is evaluated as the negation of equality, so its rows are the equal pairs."""
    if task.bias.inequality:
        for kind, values in _constants_by_type(task).items():
            yield View(Literal(UNEQUAL, (0, 1)), (kind, kind), [(one, one) for one in values])


def _constants_by_type(task: Task) -> dict[str, list[str]]:
    tuples = [*task.positives, *task.negatives, *task.facts.get(task.head, ())]
    return domains({**task.facts, task.head: tuples}, task.types)


def _threshold_views(kind: str) -> Iterator[View]:
    return (View(Literal(sign, (0, THRESHOLD)), (kind, kind), ()) for sign in THRESHOLD_SIGNS)


def _builtin_views(task: Task, kind: str, effort: Effort) -> Iterator[View]:
    """Yield the thresholds and the learned built-ins on one type of numbers.

    A built-in that computes has two sorts of view. One tests a number that the head or a fact
    supplies. The other makes a new number, which the thresholds and the other tests can then read.
    """
    yield from _threshold_views(kind)
    forms = list(_builtin_forms())
    makers = [form for form in forms if form.result not in (None, *form.inputs)]
    readable = [kind]  # the types that a test can read
    if makers and task.bias.computed_values:
        numbers = [c for c in _constants_by_type(task).get(kind, ()) if exact(c) is not None]
        yield from (View(*builtin_table(f, kind, numbers, effort), computes=True) for f in makers)
        readable.append(result_type(makers[0], kind))
        yield from _threshold_views(readable[-1])
    for form in forms:
        choices = readable if form.result is None else [kind]
        for types in product(choices, repeat=len(set(form.variables))):
            yield View(form, [types[variable] for variable in form.variables], ())


def _builtin_forms() -> Iterator[Literal]:
    """Yield each learned built-in, with each way to repeat a variable, as in `Plus(x, x, y)`.

    Pruning merges two variables that are always equal, which is sound only if they may repeat.
    A comparison of a variable with itself says nothing.
    """
    for name, builtin in learned_builtins().items():
        check_text_format(name, builtin)
        every = product(range(builtin.arity), repeat=builtin.arity)
        for form in dict.fromkeys(form_of(Literal(name, terms)) for terms in every):
            if name not in COMPARISONS or len(set(form.variables)) == builtin.arity:
                yield form


def _aggregate_views(task: Task, of_relations: Sequence[View], effort: Effort) -> Iterator[View]:
    """Yield each aggregate of the exact search's family, and the thresholds on its value."""
    filters = [
        ComputedRelation(view.form, task.types[view.relation], view.rows)
        for view in of_relations
        if len(view.form.variables) == 1 and not view.is_test and view.relation != task.head
    ]
    for table in aggregate_tables(task, filters, _constants_by_type(task), effort):
        yield View(*table, computes=True)
        yield from _threshold_views(table.types[-1])


def duplicate_views(views: Iterable[View]) -> Iterator[View]:
    """Yield each view of stored facts that means the same as an earlier one.

    If `Legal(x, y)` and `Input(x, y)` have the same facts, types and modes, then a rule with the
    second can have the first instead. With ten such relations, a search that tried them all would
    make a thousand versions of a body of three literals.
    """
    # Comparing facts is expensive, so only views with the same number of facts are compared.
    alike = defaultdict(list)
    for view in views:
        if not (view.form.builtin or view.computes):
            alike[view.is_test, view.types, tuple(view.inputs), len(view.rows)].append(view)
    for group in (group for group in alike.values() if len(group) > 1):
        first_with: dict[frozenset[Row], View] = {}
        for view in group:
            facts = frozenset(zip(*view.columns, strict=True))
            if first_with.setdefault(facts, view) is not view:
                yield view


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


def _swappable_pairs(view: View) -> list[tuple[int, int]]:
    """Return the pairs of variables for which each fact is still one with their values swapped."""
    places = combinations(range(len(view.types)), 2)
    pairs = [(one, other) for one, other in places if view.types[one] == view.types[other]]
    facts = set(zip(*view.columns, strict=True)) if pairs else set()

    def swapped(one: int, other: int) -> Iterator[Row]:
        columns = list(view.columns)
        columns[one], columns[other] = columns[other], columns[one]
        return zip(*columns, strict=True)

    return [pair for pair in pairs if all(map(facts.__contains__, swapped(*pair)))]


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
