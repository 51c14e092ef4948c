"""The literals that a body may take next, each with its table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import combinations, count, permutations, repeat
from operator import and_, lshift, or_
from typing import TYPE_CHECKING

from pyconcept.core.effort import Effort, TooWide
from pyconcept.core.row_sets import bitset
from pyconcept.logic.clause import Literal, Row
from pyconcept.logic.enumerate.joins import Algebra, Factor
from pyconcept.logic.enumerate.numbers import NumberLine
from pyconcept.logic.enumerate.views import View, views_of
from pyconcept.logic.task import Task
from pyconcept.logic.world import DENSE_CELLS

if TYPE_CHECKING:
    from pyconcept.logic.evaluate.coverage import CodedExamples

MAX_CELLS = 1_000_000_000  # examples times the values of a variable that is cut
MAX_TREE_BYTES = 700_000_000
DELAY = 4  # levels by which a deferred test is put off, since it joins unrelated tables
FRESH = -1  # in a template: a variable that the body doesn't have yet


class Template:
    """A view applied to a body's variables and to fresh ones. Sets of variables are bitsets."""

    def __init__(self, view: View, arguments: tuple[int, ...], language: Alphabet) -> None:
        self.view, self.arguments, self.number = view, arguments, next(language.serial)
        self.fresh: tuple[str, ...] = ()
        self.variables = self.needs = self.scope = 0
        for place, variable in enumerate(arguments):
            if variable == FRESH:
                self.fresh += (view.types[place],)
                continue
            self.variables |= 1 << variable
            if view.inputs[place]:
                self.needs |= 1 << variable
            if variable >= language.arity:
                self.scope |= language.field(variable)
        self.gives = 0 if view.negated else self.variables & ~self.needs
        # What a finished body must have: each head variable, and each required relation.
        self.marks = language.required.get(view.relation, 0)
        if not view.negated:
            self.marks |= self.variables & ((1 << language.arity) - 1)
        self.deferred = view.negated and bool(self.fresh)  # a test of values yet to be given
        self.ready = bool(self.variables) and (language.task.bias.tests_link or not self.deferred)
        self.levels = len(self.fresh) + (DELAY if self.deferred else 0)  # that it adds to a body's
        if view.compares and self.deferred:
            # It only has to bring its other variable where a body grows in one piece.
            self.ready = bool(self.scope) and language.pruned and not language.task.bias.has_tests
            self.levels = len(self.fresh) + 1
        self.table: Factor | None = None
        self.filled: dict[int, Template] = {}
        self.merges: dict[Template, bool] = {}  # with a literal of its view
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
        self.algebra = Algebra(len(examples), effort)
        self.everything = self.algebra.everything
        self.positives = (1 << len(task.positives)) - 1
        self.negatives = self.everything ^ self.positives
        required = dict.fromkeys(task.bias.required)
        self.required = {key: 1 << bit for bit, key in enumerate(required, self.arity)}
        self.all_marks = (1 << self.arity + len(required)) - 1
        self.calls_target = task.head in task.bias.relations and not task.bias.observed
        self.bodies_left = MAX_TREE_BYTES // (500 + len(examples) // 4)
        self.views = list(views_of(task, effort, pruned=pruned))
        self.cut_views: dict[tuple[View, int, int], View] = {}
        self.line = NumberLine(task, effort)
        ordered = self.line.constants  # they come first, so that their codes are in their order
        cells = len(ordered) + sum(len(view.rows) * len(view.types) for view in self.views)
        self._width = cells.bit_length() + 1
        self._numbers = defaultdict(count(len(ordered)).__next__, zip(ordered, count()))
        self.serial = count()
        self._numbered: dict[tuple[View, int], list[int]] = {}
        self._templates: dict[tuple[View, tuple[int, ...]], Template] = {}
        self._placings: dict[Hashable, list[tuple[int, ...]]] = {}
        self._by_value = [_rows_by_value([e[v] for e in examples]) for v in range(self.arity)]
        self.algebra.spend(3 * self.arity * len(examples))
        known = task.facts.get(task.head, ()) if task.bias.observed else ()
        self.is_sparse = max(map(len, (*self._by_value, known))) * len(examples) > DENSE_CELLS
        self.coded: CodedExamples | None = None  # which the sparse trees share

    @cached_property
    def _with_value(self) -> list[dict[str, int]]:
        """For each of the head's arguments, the examples that have each constant."""
        if max(map(len, self._by_value)) * len(self.examples) > MAX_CELLS:
            raise TooWide
        return [
            {value: bitset(rows) if rows[1:] else 1 << rows[0] for value, rows in some.items()}
            for some in self._by_value
        ]

    @cached_property
    def mergeable(self) -> set[str]:
        """The types of which two variables that are always equal can be replaced by one.

        A literal that held both would then repeat a variable, which not every literal may.
        """
        kinds = {kind for view in self.views for kind in view.types}
        if self.task.head in self.task.bias.relations:  # its tuples are not all known yet
            kinds -= set(self.head_types)
        for view in self.views:
            for one, other in combinations(range(len(view.types)), 2):
                if view.types[one] == view.types[other] and not view.form.builtin:
                    equal = map(str.__eq__, view.columns[one], view.columns[other])
                    if view.negated or (self.task.bias.plain and any(equal)):
                        kinds.discard(view.types[one])
        return kinds

    def field(self, variable: int) -> int:
        return ((1 << self._width) - 1) << self._width * (variable - self.arity)

    def key(self, variable: int, constant: str) -> int:
        """The key of a constant in a table over one variable."""
        return self._numbers[constant] << self._width * (variable - self.arity)

    def value_in(self, key: int, variable: int) -> int:
        """The code of a variable's value in a key of a table."""
        return (key & self.field(variable)) >> self._width * (variable - self.arity)

    def values_of(self, variable: int, table: Factor) -> Iterator[tuple[int, int]]:
        """The code of each value of a variable, and its examples, from the table over it alone."""
        if variable >= self.arity:
            shift = self._width * (variable - self.arity)
            return ((key >> shift, examples) for key, examples in table.rows.items())
        covered, no_number = table.rows.get(0, 0), len(self.line.constants)
        pairs = ((value, rows & covered) for value, rows in self._with_value[variable].items())
        return ((self._numbers.get(value, no_number), rows) for value, rows in pairs if rows)

    def matching(self, head: Literal) -> int:
        """The examples that a head matches."""
        rows = self.everything
        for place, term in enumerate(head.arguments):
            if isinstance(term, str):
                rows &= bitset(self._by_value[place].get(term, ()))
            elif term != place:
                rows &= bitset(k for k, row in enumerate(self.examples) if row[place] == row[term])
        return rows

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
            view, key = template.view, (template.arguments, template.fresh, first, types)
            if key not in self._placings:  # views of one shape share them
                self._placings[key] = list(self._placed(template, first, types))
            self.effort.spend(10 * len(self._placings[key]))
            template.instances[first, types] = [
                self.template(view, arguments)
                for arguments in self._placings[key]
                if not view.symmetric or _in_order(*arguments)
            ]
        return template.instances[first, types]

    def _placed(
        self, template: Template, first: int, types: tuple[str, ...]
    ) -> Iterator[tuple[int, ...]]:
        """The arguments of each instance."""
        free = [place for place, v in enumerate(template.arguments) if v == FRESH]
        for size in range(min(len(free), len(types)), 0, -1):
            for chosen in combinations(range(len(types)), size):
                for places in permutations(free, size):
                    self.effort.spend(10)
                    pairs = list(zip(places, chosen, strict=True))
                    if all(template.view.types[place] == types[k] for place, k in pairs):
                        arguments = list(template.arguments)
                        for place, k in pairs:
                            arguments[place] = first + k
                        yield tuple(arguments)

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
            view, keys, sets = template.view, [], list[Iterator[int]]()
            self.algebra.spend(4 * len(view.rows))
            for place, variable in enumerate(template.arguments):
                if variable >= self.arity:
                    shift = repeat(self._width * (variable - self.arity))
                    keys.append(map(lshift, self._column(view, place), shift))
                elif variable != FRESH:
                    sets.append(map(self._with_value[variable].get, view.columns[place], repeat(0)))
            if view.relation == self.task.head and self.task.bias.observed:
                sets.append(map(self._besides, view.rows))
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

    def _besides(self, fact: Row) -> int:
        """The examples for which a known fact of the target is not their own answer."""
        if places := self._places.get(fact):
            return self.everything ^ sum(1 << place for place in places)
        return self.everything

    @cached_property
    def _places(self) -> dict[Row, list[int]]:
        places: dict[Row, list[int]] = {}
        for place, row in enumerate(self.examples):
            places.setdefault(row, []).append(place)
        return places

    def _column(self, view: View, place: int) -> list[int]:
        if (view, place) not in self._numbered:
            self._numbered[view, place] = list(map(self._numbers.__getitem__, view.columns[place]))
        return self._numbered[view, place]


def _in_order(one: int, other: int) -> bool:
    return other == FRESH or FRESH != one < other


def _rows_by_value(column: Sequence[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, value in enumerate(column):
        rows.setdefault(value, []).append(row)
    return rows
