"""The literals that a body may take next, and the table that evaluates each one.

A `Template` is a view (see `views.py`) applied to variables. Each of its arguments is a variable
that the body already has, or `NEW`. For the head `East(x)`, the view of `HasCar` starts with the
templates `HasCar(x, NEW)` and `HasCar(NEW, NEW)`. Once a body has taken the first of them and so
has a car y, the template `Long(NEW)` gains the instance `Long(y)`.

The `Alphabet` makes the templates of one task, each only once, so that they can be compared by
identity and can remember their tables. Three encodings are used throughout the enumerator:

- Variables are numbered from 0, with the head's first. A set of them is a bitset.
- A set of examples is a bitset too, in which the positives come first.
- Values for the variables outside the head are packed into one integer, the key. Each of those
  variables has a field of bits in it, and a scope is the mask of some variables' fields.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import combinations, count, permutations, repeat
from operator import and_, lshift, or_
from typing import TYPE_CHECKING, TypeVar

from pyconcept.core.effort import Effort, TooWide
from pyconcept.core.row_sets import bitset
from pyconcept.logic.clause import Literal, Row
from pyconcept.logic.enumerate.joins import Factor, FactorAlgebra
from pyconcept.logic.enumerate.number_line import NumberLine
from pyconcept.logic.enumerate.views import View, views_of
from pyconcept.logic.modes import given_places
from pyconcept.logic.task import Task
from pyconcept.logic.world import DENSE_CELLS

if TYPE_CHECKING:
    from pyconcept.logic.evaluate.coded_examples import CodedExamples

_Item = TypeVar("_Item", bound=Hashable)

NEW = -1  # an argument of a template: a variable that the body does not have yet

# Limits on memory. Raising one lets a search go further before it gives up its proof.
MAX_CELLS = 1_000_000_000  # bits: examples times the different values of one variable
MAX_TREE_BYTES = 700_000_000  # of all the bodies that one alphabet's trees keep
_BODY_BYTES = 500  # of one body, besides its two sets of examples

# A test that brings a new variable joins unrelated tables, which is expensive. So it is tried this
# many levels later than other literals (see `body_tree.py`). Raising it finds such rules later.
TEST_DELAY = 4
# Levels for a literal that computes a new number, so that a plain rule of its size comes first.
COMPUTATION_DELAY = 1

_STEPS_PER_TEMPLATE = 100
_STEPS_PER_PLACING = 10


class Template:
    """A view applied to some variables of a body, and perhaps to new ones.

    Attributes
    ----------
    number
        Its place in the order in which templates were made, which breaks ties.
    new_types
        The types of the new variables that it brings.
    variables, needs, gives
        Sets of the body's variables: those that it has, those that must have values before it is
        called, and those to which it gives values.
    scope
        The mask of its variables outside the head.
    meets
        The requirements that it meets; see `Alphabet.requirements`.
    is_deferred
        It is a test of a new variable, so it can't be evaluated until a later literal binds that.
    is_lookup
        It is a positive literal of stored facts, and has some variable outside the head.
    is_addable
        A body may take it as it is. Otherwise it is kept only for its instances.
    levels
        How many levels it adds to a body, besides the one for being a literal.
    """

    def __init__(self, view: View, arguments: tuple[int, ...], alphabet: Alphabet) -> None:
        self.view = view
        self.arguments = arguments
        self.number = next(alphabet.serial)
        self.new_types: tuple[str, ...] = ()
        self.variables = self.needs = self.scope = 0
        for place, variable in enumerate(arguments):
            if variable == NEW:
                self.new_types += (view.types[place],)
                continue
            self.variables |= 1 << variable
            if view.inputs[place]:
                self.needs |= 1 << variable
            if variable >= alphabet.arity:
                self.scope |= alphabet.field(variable)
        self.gives = 0 if view.is_test else self.variables & ~self.needs
        self.meets = alphabet.required.get(view.relation, 0) | alphabet.any_literal
        if view.form.binds:
            self.meets |= self.variables & alphabet.head_variables
        elif view.form.result is not None:
            self._take_result(alphabet)

        bias = alphabet.task.bias
        self.is_deferred = view.is_test and bool(self.new_types)
        self.is_lookup = bool(self.scope) and not (view.is_test or view.form.builtin)
        self.levels = len(self.new_types)
        if view.computes:
            # Its inputs must be there already. An aggregate's value is only its own.
            self.is_addable = NEW not in arguments[:-1] and not (
                view.form.aggregate and arguments[-1] != NEW
            )
            self.levels += COMPUTATION_DELAY
        elif not self.is_deferred:
            self.is_addable = bool(self.variables)
        elif view.compares:
            # A comparison needs to bring its other variable only in a search that grows a body in
            # connected parts. Any other search reaches that variable from the head first.
            self.is_addable = bool(self.scope) and alphabet.pruned and not bias.has_tests
            self.levels += 1
        else:
            self.is_addable = bool(self.variables) and bias.tests_link
            self.levels += TEST_DELAY

        # What has been worked out about it so far.
        self.table: Factor | None = None
        self.numbered: dict[int, Template] = {}
        self.forces_equality: dict[Template, bool] = {}
        self.instances: dict[tuple[int, tuple[str, ...]], list[Template]] = {}

    def _take_result(self, alphabet: Alphabet) -> None:
        """Note that a built-in binds the head's variable that it computes, if there is one."""
        form = self.view.form
        if form.result not in form.inputs and 0 <= self.arguments[-1] < alphabet.arity:
            self.gives = 1 << self.arguments[-1]
            self.meets |= self.gives
            self.needs &= ~self.gives

    @cached_property
    def literal(self) -> Literal:
        """The template as a literal. It must have no `NEW` argument."""
        return self.view.literal(self.arguments)


class Alphabet:
    """The templates of a task whose background is plain facts, and their tables.

    Attributes
    ----------
    pruned
        Whether searches may skip a body that a smaller one can replace (see `body_tree.py`).
    everything, positives, negatives
        Sets of examples.
    requirements
        What a finished body must have, as a bitset. It has one bit for each variable of the head
        that must be bound or computed, and then one for each relation that the bias requires.
    any_literal
        If rules may be unsafe, a last requirement that every literal meets, so no body is empty.
    bodies_left
        How many more bodies fit in memory.
    is_sparse
        A set of examples for each constant would not fit in memory; see `sparse_bodies.py`.
    """

    def __init__(self, task: Task, effort: Effort, *, pruned: bool) -> None:
        self.task = task
        self.effort = effort
        self.pruned = pruned
        self.arity = task.head[1]
        self.head = Literal(task.head[0], tuple(range(self.arity)))
        self.head_types = task.types[task.head]
        self.head_variables = (1 << self.arity) - 1
        self.calls_target = task.head in task.bias.relations and not task.bias.observed
        required = dict.fromkeys(task.bias.required)
        self.required = {key: 1 << bit for bit, key in enumerate(required, self.arity)}
        given = bitset(given_places(task))
        bits = self.arity + len(required)
        self.any_literal = 1 << bits if given else 0
        self.requirements = ((1 << bits) - 1) & ~given | self.any_literal

        self.examples = examples = [*task.positives, *task.negatives]
        self.algebra = FactorAlgebra(len(examples), effort)
        self.everything = self.algebra.everything
        self.positives = (1 << len(task.positives)) - 1
        self.negatives = self.everything ^ self.positives
        self.bodies_left: float = MAX_TREE_BYTES // (_BODY_BYTES + len(examples) // 4)

        self.views = list(views_of(task, effort, pruned=pruned))
        self.threshold_views: dict[tuple[View, int, int], View] = {}
        self.serial = count()
        self._templates: dict[tuple[View, tuple[int, ...]], Template] = {}
        self._placings: dict[Hashable, list[tuple[int, ...]]] = {}

        # Each constant has a code. The compared numbers come first, so their codes are in order.
        self.line = NumberLine(task, self.views, effort)
        numbers = self.line.constants
        self._codes = defaultdict(count(len(numbers)).__next__, zip(numbers, count()))
        self._coded_columns: dict[tuple[View, int], list[int]] = {}
        most_codes = len(numbers) + sum(len(view.rows) * len(view.types) for view in self.views)
        self._field_bits = most_codes.bit_length() + 1

        self._examples_by_value = [_positions([e[v] for e in examples]) for v in range(self.arity)]
        self.algebra.spend(3 * self.arity * len(examples))
        known = task.facts.get(task.head, ()) if task.bias.observed else ()
        most_sets = max(map(len, (*self._examples_by_value, known)))
        self.is_sparse = most_sets * len(examples) > DENSE_CELLS
        self.coded_examples: CodedExamples | None = None  # which the sparse trees share

    # Templates

    def template(self, view: View, arguments: tuple[int, ...]) -> Template:
        """Return the one template of a view with these arguments."""
        if (view, arguments) not in self._templates:
            self.effort.spend(_STEPS_PER_TEMPLATE)
            self._templates[view, arguments] = Template(view, arguments, self)
        return self._templates[view, arguments]

    def blank(self, view: View) -> Template:
        """Return the template of a view in which every argument is `NEW`."""
        return self.template(view, (NEW,) * len(view.types))

    def first_templates(self) -> list[Template]:
        """Return every template whose arguments are the head's variables or `NEW`."""
        blanks = list(map(self.blank, self.views))
        return [one for old in blanks for one in (*self.instances(old, 0, self.head_types), old)]

    def instances(self, template: Template, first: int, types: tuple[str, ...]) -> list[Template]:
        """Return each way to put one or more added variables in a template's `NEW` places.

        The added variables have these types, and are numbered from `first`.
        """
        if (first, types) not in template.instances:
            shape = (template.arguments, template.new_types, first, types)
            if shape not in self._placings:  # views of one shape share them
                self._placings[shape] = list(self._placed(template, first, types))
            self.effort.spend(_STEPS_PER_PLACING * len(self._placings[shape]))
            swappable = template.view.swappable
            template.instances[first, types] = [
                self.template(template.view, arguments)
                for arguments in self._placings[shape]
                if all(_are_in_order(arguments[a], arguments[b]) for a, b in swappable)
            ]
        return template.instances[first, types]

    def _placed(
        self, template: Template, first: int, types: tuple[str, ...]
    ) -> Iterator[tuple[int, ...]]:
        """Yield the arguments of each instance whose types agree."""
        free = [place for place, variable in enumerate(template.arguments) if variable == NEW]
        for size in range(min(len(free), len(types)), 0, -1):
            for chosen in combinations(range(len(types)), size):
                for places in permutations(free, size):
                    self.effort.spend(_STEPS_PER_PLACING)
                    pairs = list(zip(places, chosen, strict=True))
                    if all(template.view.types[place] == types[k] for place, k in pairs):
                        arguments = list(template.arguments)
                        for place, k in pairs:
                            arguments[place] = first + k
                        yield tuple(arguments)

    def numbered(self, template: Template, first: int) -> Template:
        """Return the template with its `NEW` arguments as the variables from `first` on."""
        if first not in template.numbered:
            numbers = count(first)
            arguments = tuple(next(numbers) if v == NEW else v for v in template.arguments)
            template.numbered[first] = self.template(template.view, arguments)
        return template.numbered[first]

    @cached_property
    def mergeable_types(self) -> set[str]:
        """The types for which two variables that are always equal can be replaced by one.

        A literal that held both would then repeat a variable, which not every literal may do.
        """
        kinds = {kind for view in self.views for kind in view.types}
        if self.task.head in self.task.bias.relations:  # its tuples are not all known yet
            kinds -= set(self.head_types)
        for view in self.views:
            for one, other in combinations(range(len(view.types)), 2):
                if view.types[one] == view.types[other] and not view.form.builtin:
                    equal = map(str.__eq__, view.columns[one], view.columns[other])
                    if view.is_test or (self.task.bias.plain and any(equal)):
                        kinds.discard(view.types[one])
        return kinds

    # Keys

    def _shift(self, variable: int) -> int:
        return self._field_bits * (variable - self.arity)

    def field(self, variable: int) -> int:
        """Return the mask of the bits that a variable outside the head has in a key."""
        return ((1 << self._field_bits) - 1) << self._shift(variable)

    def key(self, variable: int, constant: str) -> int:
        """Return the key in which one variable has a constant as its value."""
        return self._codes[constant] << self._shift(variable)

    def code_in(self, key: int, variable: int) -> int:
        """Return the code of a variable's value in a key."""
        return (key >> self._shift(variable)) & ((1 << self._field_bits) - 1)

    # Tables

    def table(self, template: Template) -> Factor:
        """Return the factor that says where a template's relation holds, ignoring any `NOT`.

        Each fact gives one key, from its values for the variables outside the head. It also gives
        the examples that agree with its values for the head's variables. `NEW` arguments may have
        any value. Whole columns are processed at once, since `map` is faster than a loop.
        """
        if template.table is None:
            view = template.view
            self.algebra.spend(4 * len(view.rows))
            key_columns, example_columns = list[Iterator[int]](), list[Iterator[int]]()
            for place, variable in enumerate(template.arguments):
                if variable >= self.arity:
                    codes = self._coded_column(view, place)
                    key_columns.append(map(lshift, codes, repeat(self._shift(variable))))
                elif variable != NEW:
                    with_value = self._example_sets[variable].get
                    example_columns.append(map(with_value, view.columns[place], repeat(0)))
            if view.relation == self.task.head and self.task.bias.observed:
                example_columns.append(map(self._other_examples, view.rows))

            keys = reduce(lambda a, b: map(or_, a, b), key_columns) if key_columns else repeat(0)
            if example_columns:
                example_sets = reduce(lambda a, b: map(and_, a, b), example_columns)
                rows: dict[int, int] = {}
                for key, examples in zip(keys, example_sets, strict=False):
                    if examples:
                        rows[key] = rows[key] | examples if key in rows else examples
            else:
                rows = dict.fromkeys(keys, self.everything)
            template.table = Factor(template.scope, rows)
        return template.table

    def values_of(self, variable: int, table: Factor) -> Iterator[tuple[int, int]]:
        """Yield the code of each value of a variable, with the examples in which it has it.

        `table` is a body's factor over that variable alone, or over none if it is the head's.
        """
        if variable >= self.arity:
            shift = self._shift(variable)
            return ((key >> shift, examples) for key, examples in table.rows.items())
        covered = table.rows.get(0, 0)
        no_number = len(self.line.constants)
        pairs = ((value, rows & covered) for value, rows in self._example_sets[variable].items())
        return ((self._codes.get(value, no_number), rows) for value, rows in pairs if rows)

    def matching(self, head: Literal) -> int:
        """Return the examples that a head matches. Its variables are numbered by first place."""
        rows = self.everything
        for place, term in enumerate(head.arguments):
            if isinstance(term, str):
                rows &= bitset(self._examples_by_value[place].get(term, ()))
            elif term != place:
                rows &= bitset(k for k, row in enumerate(self.examples) if row[place] == row[term])
        return rows

    @cached_property
    def _example_sets(self) -> list[dict[str, int]]:
        """For each of the head's arguments, the set of examples that have each constant there."""
        if max(map(len, self._examples_by_value)) * len(self.examples) > MAX_CELLS:
            raise TooWide
        return [
            {value: bitset(rows) if rows[1:] else 1 << rows[0] for value, rows in some.items()}
            for some in self._examples_by_value
        ]

    def _other_examples(self, fact: Row) -> int:
        """Return the examples that may use a known fact of the target: all but the fact itself."""
        if places := self._example_positions.get(fact):
            return self.everything ^ sum(1 << place for place in places)
        return self.everything

    @cached_property
    def _example_positions(self) -> dict[Row, list[int]]:
        return _positions(self.examples)

    def _coded_column(self, view: View, place: int) -> list[int]:
        if (view, place) not in self._coded_columns:
            codes = map(self._codes.__getitem__, view.columns[place])
            self._coded_columns[view, place] = list(codes)
        return self._coded_columns[view, place]


def _are_in_order(one: int, other: int) -> bool:
    """Return whether two swappable arguments are in the one order that is tried."""
    return other == NEW or (one != NEW and one < other)


def _positions(values: Sequence[_Item]) -> dict[_Item, list[int]]:
    """Return the positions at which each value occurs."""
    positions: dict[_Item, list[int]] = {}
    for position, value in enumerate(values):
        positions.setdefault(value, []).append(position)
    return positions
