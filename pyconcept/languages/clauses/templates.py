"""The literals that a body may take next, each with its table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import combinations, count, permutations, repeat
from operator import and_, lshift, or_

from pyconcept.effort import Effort
from pyconcept.errors import InputError
from pyconcept.languages.clauses.joins import Algebra, Factor
from pyconcept.logic.bias import EVERY_TYPE
from pyconcept.logic.clause import UNEQUAL, Literal, Row, Signature
from pyconcept.logic.task import Task
from pyconcept.logic.world import domains
from pyconcept.model.bits import bitset

MAX_CELLS = 1_000_000_000
DELAY = 4  # levels by which a deferred test is put off, since it joins unrelated tables
FRESH = -1  # in a template: a variable that the body doesn't have yet


class View:
    """A relation with some arguments fixed to constants, or the negation of one."""

    def __init__(
        self,
        relation: Signature,
        constants: dict[int, str],
        types: Sequence[str],
        rows: Sequence[Row],
        inputs: Sequence[bool] = (),
        negated: bool = False,
    ) -> None:
        self.relation, self.constants, self.rows, self.negated = relation, constants, rows, negated
        self.places = [place for place in range(relation[1]) if place not in constants]
        self.types = tuple(types[place] for place in self.places)
        self.inputs = [bool(inputs) and inputs[place] for place in self.places]
        self.symmetric = relation[0] == UNEQUAL
        self.form = (relation, self.types, negated, *constants.items())  # the same in any language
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
        terms: dict[int, int | str] = {
            **self.constants,
            **dict(zip(self.places, variables, strict=True)),
        }
        negated = self.negated and self.relation[0] != UNEQUAL
        return Literal(self.relation[0], tuple(terms[p] for p in sorted(terms)), negated)


class Template:
    """A view applied to a body's variables and to fresh ones. Sets of variables are bitsets."""

    def __init__(self, view: View, arguments: tuple[int, ...], language: Alphabet) -> None:
        self.view, self.arguments, self.number = view, arguments, next(language.serial)
        self.fresh = tuple(t for t, v in zip(view.types, arguments, strict=True) if v == FRESH)
        self.variables = sum(1 << v for v in arguments if v != FRESH)
        pairs = zip(arguments, view.inputs, strict=True)
        self.needs = sum(1 << v for v, needed in pairs if v != FRESH and needed)
        self.gives = 0 if view.negated else self.variables & ~self.needs
        self.scope = sum(language.field(v) for v in arguments if v >= language.arity)
        # What a finished body must have: each head variable, and each required relation.
        self.marks = language.required.get(view.relation, 0)
        if not view.negated:
            self.marks |= self.variables & ((1 << language.arity) - 1)
        self.deferred = view.negated and bool(self.fresh)  # a test of values yet to be given
        self.ready = bool(self.variables) and (language.task.bias.tests_link or not self.deferred)
        self.levels = len(self.fresh) + (DELAY if self.deferred else 0)  # that it adds to a body's
        self.table: Factor | None = None
        self.filled: dict[int, Template] = {}
        self.instances: dict[tuple[int, tuple[str, ...]], list[Template]] = {}

    @cached_property
    def literal(self) -> Literal:
        return self.view.literal(self.arguments)


class Alphabet:
    """A task's relations as templates, over its examples: the positives, then the negatives."""

    def __init__(self, task: Task, effort: Effort, *, pruned: bool) -> None:
        self.task, self.effort, self.pruned = task, effort, pruned
        self.arity = task.head[1]
        self.head = Literal(task.head[0], tuple(range(self.arity)))
        self.head_types = task.types[task.head]
        self.examples = examples = [*task.positives, *task.negatives]
        self.everything = (1 << len(examples)) - 1
        self.positives = (1 << len(task.positives)) - 1
        self.negatives = self.everything ^ self.positives
        self.algebra = Algebra(len(examples), effort)
        required = dict.fromkeys(task.bias.required)
        self.required = {key: 1 << bit for bit, key in enumerate(required, self.arity)}
        self.all_marks = (1 << self.arity + len(required)) - 1
        self.views = list(self._views())
        self._width = sum(len(v.rows) * len(v.types) for v in self.views).bit_length() + 1
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self.serial = count()
        self._numbered: dict[tuple[View, int], list[int]] = {}
        self._templates: dict[tuple[View, tuple[int, ...]], Template] = {}
        self._with_value = [_rows_by_value([e[v] for e in examples]) for v in range(self.arity)]
        self.algebra.spend(3 * self.arity * len(examples))

    def _views(self) -> Iterator[View]:
        task, bias = self.task, self.task.bias
        for key in bias.relations:
            types, inputs = task.types[key], bias.inputs.get(key, ())
            nameable = [p for p, t in enumerate(types) if {t, EVERY_TYPE} & {*bias.constants}]
            for size in range(min(len(nameable), key[1] - 1) + 1):
                for places in combinations(nameable, size):
                    for values, rows in _split(task.facts.get(key, ()), places).items():
                        self.effort.spend(100 + 3 * len(rows))
                        constants = dict(zip(places, values, strict=True))
                        view = View(key, constants, types, rows, inputs)
                        fixed = self.pruned and not bias.inputs and key != task.head
                        if fixed and view.types == view.types[:1] * 2:
                            one, other = view.columns
                            pairs = set(zip(one, other, strict=True))
                            view.symmetric = pairs.issuperset(zip(other, one, strict=True))
                        yield view
                        if bias.negation and key != task.head:
                            yield View(key, constants, types, rows, [True] * key[1], True)
        if bias.inequality:
            facts = {**task.facts, task.head: self.examples}
            for kind, every in domains(facts, task.types).items():
                equal = [(value, value) for value in every]
                yield View((UNEQUAL, 2), {}, (kind, kind), equal, (True, True), True)

    @cached_property
    def mergeable(self) -> set[str]:
        """The types of which two variables that are always equal can be replaced by one.

        A literal may not repeat a variable, so none that holds both may be satisfiable.
        """
        kinds = {kind for view in self.views for kind in view.types}
        if self.task.head in self.task.bias.relations:  # its tuples are not all known yet
            kinds -= set(self.head_types)
        for view in self.views:
            for one, other in combinations(range(len(view.types)), 2):
                if view.types[one] == view.types[other] and view.relation[0] != UNEQUAL:
                    equal = map(str.__eq__, view.columns[one], view.columns[other])
                    if view.negated or any(equal):
                        kinds.discard(view.types[one])
        return kinds

    def field(self, variable: int) -> int:
        return ((1 << self._width) - 1) << self._width * (variable - self.arity)

    def template(self, view: View, arguments: tuple[int, ...]) -> Template:
        if (view, arguments) not in self._templates:
            self.effort.spend(100)
            self._templates[view, arguments] = Template(view, arguments, self)
        return self._templates[view, arguments]

    def start(self) -> list[Template]:
        """Every template over the head's variables."""
        blank = [self.template(view, (FRESH,) * len(view.types)) for view in self.views]
        return [new for old in blank for new in (*self.instances(old, 0, self.head_types), old)]

    def instances(self, template: Template, first: int, types: tuple[str, ...]) -> list[Template]:
        """The template with some fresh places taken by the variables from `first` on."""
        if (first, types) not in template.instances:
            view, found = template.view, []
            free = [place for place, v in enumerate(template.arguments) if v == FRESH]
            for size in range(min(len(free), len(types)), 0, -1):
                for chosen in combinations(range(len(types)), size):
                    for places in permutations(free, size):
                        self.effort.spend(10)
                        pairs = list(zip(places, chosen, strict=True))
                        if all(view.types[place] == types[k] for place, k in pairs):
                            arguments = list(template.arguments)
                            for place, k in pairs:
                                arguments[place] = first + k
                            if not view.symmetric or _in_order(*arguments):
                                found.append(self.template(view, tuple(arguments)))
            template.instances[first, types] = found
        return template.instances[first, types]

    def filled(self, template: Template, first: int) -> Template:
        """The template with its fresh variables numbered from `first`."""
        if first not in template.filled:
            numbers = count(first)
            arguments = tuple(next(numbers) if v == FRESH else v for v in template.arguments)
            template.filled[first] = self.template(template.view, arguments)
        return template.filled[first]

    def table(self, template: Template) -> Factor:
        """Where the relation holds, over the template's variables that aren't fresh."""
        if template.table is None:
            view, keys, sets = template.view, [], []
            self.algebra.spend(4 * len(view.rows))
            for place, variable in enumerate(template.arguments):
                if variable >= self.arity:
                    shift = repeat(self._width * (variable - self.arity))
                    keys.append(map(lshift, self._column(view, place), shift))
                elif variable != FRESH:
                    sets.append(map(self._with_value[variable].get, view.columns[place], repeat(0)))
            all_keys = reduce(lambda a, b: map(or_, a, b), keys) if keys else repeat(0)
            if sets:
                rows: dict[int, int] = {}
                for key, held in zip(
                    all_keys, reduce(lambda a, b: map(and_, a, b), sets), strict=False
                ):
                    if held:
                        rows[key] = rows[key] | held if key in rows else held
            else:
                rows = dict.fromkeys(all_keys, self.everything)
            template.table = Factor(template.scope, rows)
        return template.table

    def _column(self, view: View, place: int) -> list[int]:
        if (view, place) not in self._numbered:
            self._numbered[view, place] = list(map(self._numbers.__getitem__, view.columns[place]))
        return self._numbered[view, place]


def _in_order(one: int, other: int) -> bool:
    return other == FRESH or FRESH != one < other


def _split(rows: Sequence[Row], places: tuple[int, ...]) -> dict[Row, Sequence[Row]]:
    if not places:
        return {(): rows}
    groups: dict[Row, list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[place] for place in places), []).append(row)
    return dict(groups)


def _rows_by_value(column: Sequence[str]) -> dict[str, int]:
    rows: dict[str, list[int]] = {}
    for row, value in enumerate(column):
        rows.setdefault(value, []).append(row)
    if len(rows) * len(column) > MAX_CELLS:
        raise InputError(
            f"{len(column):,} examples over {len(rows):,} constants are too many for this search",
            f"Their product may be up to {MAX_CELLS:,}. Take a sample of the examples.",
        )
    return {value: bitset(found) for value, found in rows.items()}
