"""Depth-first enumeration of bodies, one literal at a time, with iterative deepening and pruning.

A body is a set of literals, so each should be reached by only one order of adding them. A node
therefore puts its children in order, and hands each child only the templates that come after its
own. For templates A, B and C the tree is:

    A            B         C
    A B   A C    B C
    A B C

A template that is useless at one node is not handed down, so it is never tried below that node.
Children that cover the fewest positives come first. They get the most templates, but the caller's
`SizeBound` cuts them off soonest.

A body's level is its rule's size, plus its new variables, plus any delay of an expensive literal.
The caller walks the tree at rising levels. Evaluated bodies are kept for the next walk.

If the alphabet is `pruned`, a body is also skipped when a smaller one covers as many positives and
no more of the examples to exclude. That is so in three cases:

- The parent already excludes all those examples, and lacks nothing that the literal gives.
- The literal is idle: it removes no binding of those examples. It is kept only if it brings a new
  variable, and the next literal must then use that.
- The literal forces two variables to be equal, like z in `Mother(x, y) AND Mother(x, z)`.

A pruned tree also uses only one of several relations that have the same facts.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import combinations
from math import inf
from operator import attrgetter

from pyconcept.core.effort import TooWide
from pyconcept.errors import LimitError, option
from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.enumerate.bodies import (
    BodyEvaluator,
    BodyNode,
    SizeBound,
    Templates,
    combined_literals,
    unlinked_variables,
    variables_without_values,
)
from pyconcept.logic.enumerate.comparisons import (
    ThresholdInterval,
    threshold_template,
    useful_thresholds,
)
from pyconcept.logic.enumerate.needs import NearMisses, Needs
from pyconcept.logic.enumerate.templates import MAX_TREE_BYTES, NEW, Alphabet, Template
from pyconcept.logic.enumerate.views import View, duplicate_views

_BEAM_DELAY = 2  # levels of finer thresholds that `refinements` offers; raising it slows a beam

_SETS_PER_BODY = 3  # the coverages of so many children take about as much memory as one node

_STEPS_PER_VISIT = 100
_STEPS_PER_TEMPLATE = 3
_STEPS_PER_BODY = 130
_EXAMPLES_PER_STEP = 200  # for the sets of a new body
_STEPS_PER_THRESHOLD = 10

# The order of a node's children, which must be the same in every walk.
_CHILD_ORDER = attrgetter("support", "template.is_deferred", "template.number")


class BodyTree:
    """The bodies of one head, evaluated as far as they have been walked.

    Parameters
    ----------
    to_exclude
        The examples that literals should exclude: the negatives, or all examples if rules with
        different coverage must never replace each other.
    in_parts
        Make only bodies that are connected without the head's variables, if pruning allows it.
        `enumeration.py` then combines them.
    consistent
        A finished rule must exclude all of `to_exclude`.
    head
        By default the most general one. A variable has the number of its first place.

    Attributes
    ----------
    requirements
        What a finished body must meet; see `Alphabet.requirements`.
    free_variables
        How many variables a body may have outside the head.
    near_misses
        Those that every wanted rule excludes; see `needs.py`.
    viable
        An optional test of whether the user's constraints allow any rule that contains a body.
    postponed
        How often the last walk left something out because of its level.
    skipped
        Whether some body had too many bindings to evaluate, so that the tree is incomplete.
    """

    def __init__(
        self,
        alphabet: Alphabet,
        to_exclude: int,
        *,
        in_parts: bool,
        consistent: bool,
        head: Literal | None = None,
    ) -> None:
        bias = alphabet.task.bias
        head = head or alphabet.head
        self.alphabet = alphabet
        self.to_exclude = to_exclude
        self.consistent = consistent
        self.evaluator = _evaluator(alphabet, to_exclude)
        self._has_tests = bias.has_tests
        self._has_modes = bool(bias.inputs)
        self.in_parts = in_parts and alphabet.pruned and not self._has_tests
        self.root = BodyNode(alphabet, head, alphabet.matching(head))
        self.root.factors = ()

        own = set(head.variables)
        # A place of the head that holds a constant or a repeat has no variable of its own.
        unused = sum(1 << v for v in range(alphabet.arity) if v not in own)
        self.requirements = alphabet.requirements & ~unused
        self.free_variables = bias.variables - len(own)
        head_types = [alphabet.head_types[variable] for variable in own]
        self._free_of_type = {t: most - head_types.count(t) for t, most in bias.max_of_type.items()}
        self._fitting: dict[tuple[str, ...], bool] = {}
        self._room: dict[tuple[str, ...], set[tuple[str, ...]]] = {}

        bindable_types = {
            kind
            for view in alphabet.views
            for kind, is_input in zip(view.types, view.inputs, strict=True)
            if not is_input
        }
        self._first_templates = [
            template
            for template in alphabet.first_templates()
            if bindable_types.issuperset(template.new_types)
            and not template.variables & unused
            and (template.new_types or template.literal != head)
        ]

        self.near_misses: Sequence[NearMisses] = ()
        self.viable: Callable[[BodyNode], bool] | None = None
        self.postponed = 0
        self.skipped = False
        self._level = 0
        self._bound: SizeBound = int

    def leave_out(self, views: Collection[View], types: Collection[str]) -> None:
        """Keep out some views, and new variables of some types. Call this before any walk."""
        self._first_templates = [t for t in self._first_templates if t.view not in views]
        self._free_of_type |= dict.fromkeys(types, 0)

    def leave_out_duplicates(self) -> None:
        """Keep only one of several relations that have the same facts.

        Call this after `leave_out`, so that the relation that is kept is not a forbidden one.
        The target always stays, because recursion adds to its facts. So does a required relation,
        because a rule must use it by name.
        """
        protected = {self.alphabet.task.head, *self.alphabet.required}
        views = dict.fromkeys(template.view for template in self._first_templates)
        replaceable = (view for view in views if view.relation not in protected)
        self.leave_out(set(duplicate_views(replaceable)), ())

    def fits(self, types: tuple[str, ...]) -> bool:
        """Return whether a rule may have variables of these types outside its head."""
        if types not in self._fitting:
            within = all(types.count(kind) <= most for kind, most in self._free_of_type.items())
            self._fitting[types] = within and len(types) <= self.free_variables
        return self._fitting[types]

    def clause(self, parts: Sequence[BodyNode]) -> Clause:
        """Return the rule whose body is made of parts that share only the head's variables."""
        literals = combined_literals(parts, self.alphabet.arity)
        return Clause.of(self.root.head, [view.literal(arguments) for view, arguments in literals])

    # Single steps, for beam search and local search

    def restarted(self) -> BodyTree:
        """Return a tree with the same settings and no bodies yet, which does not work in parts."""
        tree = copy(self)
        tree.root, tree.in_parts = BodyNode(self.alphabet, self.root.head, self.root.covered), False
        tree.root.factors = ()
        return tree

    def child(self, body: BodyNode, template: Template) -> BodyNode | None:
        """Return the body with one more literal, or None if that is pruned or too wide."""
        if template not in body.children:
            body.children[template] = self._child(body, template)
        return body.children[template]

    def extensions(self, body: BodyNode, bound: SizeBound) -> list[BodyNode]:
        """Return a body's children within a bound, by every literal other than a threshold."""
        self._bound, alphabet, lacking = bound, self.alphabet, self._needs.everything
        for literal in body.literals:
            lacking &= ~self._needs.supplied_by(literal)
        if self._is_finished(body) or len(body.literals) + 2 > bound(body.positives):
            return []
        templates = [
            template
            for first in self._first_templates
            for template in (first, *alphabet.instances(first, alphabet.arity, body.types))
            if template not in body.literals
        ]
        now, _, _ = self._triage(body, templates, lacking, room=inf)
        children = self._children(body, now, lacking)
        while body.literals:  # factors take much memory, and can be made again
            body.factors, body = None, body.parent
        return children

    def refinements(self, body: BodyNode) -> Iterator[BodyNode]:
        """Yield every body with one more literal. One with `unbound` variables is no rule yet."""
        alphabet = self.alphabet
        for view in alphabet.views:
            for template in alphabet.instances(
                alphabet.blank(view), 0, alphabet.head_types + body.types
            ):
                fits = template.is_addable and self.fits(body.types + template.new_types)
                if not fits or template in body.literals:
                    continue
                if not view.is_threshold:
                    if child := self._child(body, template):
                        yield child
                elif not (body.unbound or any(_is_of_family(t, template) for t in body.literals)):
                    to_exclude = alphabet.negatives or alphabet.positives
                    for interval in self._intervals(body, template, to_exclude):
                        if interval.delay <= _BEAM_DELAY:
                            yield self._threshold_child(body, template, interval)

    # The walk

    def walk(self, level: int, bound: SizeBound) -> Iterator[BodyNode]:
        """Yield the bodies up to a level that are within the bound.

        Branches that an earlier walk exhausted under this very bound are not walked again.
        """
        self._level = level
        self._bound = bound
        self.postponed = 0
        return self._below(self.root, self._first_templates, self._needs.everything)

    @cached_property
    def _needs(self) -> Needs:
        def coverage(template: Template) -> int:
            if template.variables and not (template.view.is_test or template.view.form.builtin):
                with suppress(TooWide):
                    return self.evaluator.child(self.root, template, False)[0]
            return self.root.covered

        templates = [t for t in self._first_templates if self.fits(t.new_types)]
        return Needs(self.alphabet, self.requirements, self.near_misses, templates, coverage)

    def _missing(self, size: int, positives: int, lacking: int, least: int = 0) -> int | None:
        """Return how many more literals, and at `least` so many, a rule of this size must get.

        `lacking` is the set of its needs. The result is None if it would then exceed the bound.
        """
        for literals, among in self._needs.completions(lacking):
            literals = literals if literals > least else least
            if size + literals <= self._bound(positives & among):
                return literals
        return None

    def _below(self, body: BodyNode, templates: list[Template], lacking: int) -> Iterator[BodyNode]:
        """Yield a body's descendants by these templates. `lacking` is the set of its needs."""
        bound, supplied_by = self._bound, self._needs.supplied_by
        size = len(body.literals) + 2  # of a child's rule
        room = self._level - size - body.levels  # the levels that a child's literal may add
        now, families, for_later = self._triage(body, templates, lacking, room)
        children = self._children(body, now, lacking)

        # `order` has the templates that are handed down, and `places` each child's place in it.
        # A child gets those after its place, and those that could not be taken here.
        # Thresholds are chosen anew for each body, so their whole family is handed down, last.
        order = [child.template for child in children]
        places = list(range(len(children)))
        for family in sorted(families, key=attrgetter("number")):
            postponed = self.postponed
            found = self._threshold_children(body, family, room)
            if found or postponed != self.postponed:
                children += found
                places += [len(order)] * len(found)
                order.append(family)

        for place, child in zip(places, children, strict=True):
            if child.exhausted_for is bound:
                continue
            if not (child.is_idle or child.unbound):
                yield child
            postponed = self.postponed  # if it does not grow, this child's branch is exhausted
            still_lacking = lacking and lacking & ~supplied_by(child.template)
            missing = self._missing(size, child.positives, still_lacking, least=1)
            if missing and not self._is_finished(child):
                if child.levels - body.levels + missing > room:
                    self.postponed += 1
                elif child.template.new_types:
                    # Such a template can be taken again, and its variables give new instances.
                    later = order[place:] + for_later
                    first = self.alphabet.arity + len(body.types)
                    later = self._new_instances(later, child, first) + later
                    yield from self._below(child, later, still_lacking)
                else:
                    yield from self._below(child, order[place + 1 :] + for_later, still_lacking)
                child.factors = None  # they take much memory, and can be made again
            if postponed == self.postponed:
                child.exhausted_for = bound

    def _triage(
        self, body: BodyNode, templates: list[Template], lacking: int, room: float
    ) -> tuple[list[Template], list[Template], list[Template]]:
        """Sort the templates of a node, without evaluating any.

        Return those to try here; the families of thresholds; and those that can't be taken here
        but may be further down. The rest are useless.
        """
        self.alphabet.effort.spend(_STEPS_PER_VISIT + _STEPS_PER_TEMPLATE * len(templates))
        must_come_next = self._must_come_next(body)
        fitting = self._room_for(body.types)
        may_be_apart = not (self.in_parts and body.literals)
        size = len(body.literals) + 2
        supplied_by = self._needs.supplied_by
        missing_for: dict[int, int | None] = {}  # for each set of needs that a child may lack
        now, families, for_later = [], [], []
        for template in templates:
            if template.new_types and template.new_types not in fitting:
                continue
            still_lacking = lacking and lacking & ~supplied_by(template)
            if still_lacking not in missing_for:
                missing_for[still_lacking] = self._missing(size, body.positives, still_lacking)
            if (missing := missing_for[still_lacking]) is None:
                continue
            can_come = template.is_addable and (may_be_apart or template.scope)
            if not can_come or (must_come_next and not must_come_next(template)):
                for_later.append(template)
            elif template.view.is_threshold:
                families.append(template)
            elif template.levels + missing > room:
                self.postponed += 1
                for_later.append(template)  # so that branches that could take it are not exhausted
            else:
                now.append(template)
        return now, families, for_later

    def _children(self, body: BodyNode, templates: list[Template], lacking: int) -> list[BodyNode]:
        """Return the children by these templates that are within the bound, in order.

        Most children fail that test. So the coverage of all is found first, where that is cheap,
        and only those that pass become nodes.
        """
        coverage = body.coverage
        known = body.children
        needs = self._needs
        self._count_memory(self.evaluator.screen(body, templates) / _SETS_PER_BODY)
        size = len(body.literals) + 2
        bound = self._bound
        positives = body.positives
        # A child that covers any of these is no rule yet, so it needs room for one more literal.
        forbidden = self.to_exclude if self.consistent else 0
        is_last = size >= bound(positives)  # no child has that room
        children = []
        for template in templates:
            if template not in known:
                if (covered := coverage.get(template)) is not None:
                    if covered & forbidden:
                        if is_last or size >= bound(covered & positives):
                            continue
                    elif size > bound(covered & positives):
                        continue
                known[template] = self._child(body, template)
            if child := known[template]:
                still_lacking = lacking and lacking & ~needs.supplied_by(template)
                least = child.least_size - size
                if self._missing(size, child.positives, still_lacking, least) is not None:
                    children.append(child)
        if self.viable:
            children = list(filter(self.viable, children))
        children.sort(key=_CHILD_ORDER)
        if body is self.root:
            # Once the templates for some need are used up, the bodies that remain all lack it.
            children.sort(key=lambda child: not needs.supplied_by(child.template) & needs.scarcest)
        return children

    def _must_come_next(self, body: BodyNode) -> Callable[[Template], int] | None:
        """Return a test for the kind of literal that the body needs, or None if it needs none.

        Every finished rule has such a literal sooner or later, so only those are branched on.
        """
        ungiven = body.unbound
        if ungiven:
            for literal in body.literals:
                ungiven &= ~literal.gives
        if ungiven:  # some literal must give the lowest of these variables a value
            lowest = ungiven & -ungiven
            return lambda template: template.gives & lowest
        if body.pending:  # some positive literal must link the tests' variables to the head
            unlinked = unlinked_variables(body.literals, self.alphabet)
            return lambda template: 0 if template.view.is_test else template.variables & unlinked
        if body.is_idle:  # some literal must use the idle literal's new variables
            first_new = self.alphabet.arity + len(body.parent.types)
            return lambda template: template.variables >> first_new
        return None

    def _room_for(self, types: tuple[str, ...]) -> set[tuple[str, ...]]:
        """Return the values of `Template.new_types` that a body of these types has room for."""
        if types not in self._room:
            whole = {(), *(template.new_types for template in self._first_templates)}
            of_instances = {
                part for run in whole for n in range(len(run) + 1) for part in combinations(run, n)
            }
            self._room[types] = {run for run in of_instances if self.fits(types + run)}
        return self._room[types]

    def _new_instances(
        self, templates: list[Template], child: BodyNode, first: int
    ) -> list[Template]:
        """Return the instances that use a child's new variables, numbered from `first`."""
        key, instances = (first, child.template.new_types), self.alphabet.instances
        new = [
            instance
            for old in templates
            if old.new_types
            for instance in (old.instances[key] if key in old.instances else instances(old, *key))
        ]
        new.remove(child.literals[-1])
        return new

    def _is_finished(self, body: BodyNode) -> bool:
        """Return whether pruning has no use for any longer body."""
        is_rule = body.meets == self.requirements and not body.unbound
        return self.alphabet.pruned and is_rule and not body.covered & self.to_exclude

    # Making children

    def _child(self, body: BodyNode, template: Template) -> BodyNode | None:
        """Evaluate a child, as `child` does the first time that it is asked for one."""
        alphabet = self.alphabet
        if alphabet.is_sparse and self._can_never_finish(body, template):
            return None
        self._count_body()
        lacking = self.requirements & ~body.meets
        is_needed = template.meets & lacking or template.gives & body.unbound
        if alphabet.pruned:
            # With modes or required relations, a literal may be needed as a step to another.
            may_lead_on = self._has_modes or alphabet.required
            if not (is_needed or may_lead_on or body.covered & self.to_exclude):
                return None
            if self._forces_equality(body, template):
                return None
        covered = body.covered
        is_idle = False
        pending = body.pending
        try:
            if template.is_deferred:
                pending += (self._numbered(body, template),)
            elif pending:
                literals = (*body.literals, self._numbered(body, template))
                covered, pending = self.evaluator.child_with_tests(body, literals)
            else:
                ask_idle = alphabet.pruned and not is_needed
                covered, is_idle = self.evaluator.child(body, template, ask_idle)
        except TooWide:
            self.skipped = True
            return None
        if is_idle and not template.new_types:
            return None
        return self._node(body, template, covered, is_idle, pending)

    def _can_never_finish(self, body: BodyNode, template: Template) -> bool:
        """Return whether this must be the last literal, and would leave a requirement unmet."""
        is_last = len(body.literals) + 1 >= self.alphabet.task.bias.conditions
        return is_last and bool(self.requirements & ~(body.meets | template.meets))

    def _threshold_children(self, body: BodyNode, family: Template, room: int) -> list[BodyNode]:
        """Return the children of one family of thresholds that are within level and bound."""
        alphabet, found = self.alphabet, []
        to_exclude = self.to_exclude if alphabet.pruned else None
        for interval in self._intervals(body, family, to_exclude):
            alphabet.effort.spend(_STEPS_PER_THRESHOLD)
            needs_more = self.consistent and interval.covered & self.to_exclude
            # The head and the threshold add two literals, and excluding the rest takes a third.
            least_size = len(body.literals) + (3 if needs_more else 2)
            if least_size <= self._bound(interval.covered & alphabet.positives):
                if interval.delay > room:
                    self.postponed += 1
                else:
                    found.append(self._threshold_child(body, family, interval))
        return list(filter(self.viable, found)) if self.viable else found

    def _intervals(
        self, body: BodyNode, family: Template, to_exclude: int | None
    ) -> list[ThresholdInterval]:
        try:
            bindings = self.evaluator.bindings(body, family.scope)
            return useful_thresholds(self.alphabet, family, bindings, to_exclude)
        except TooWide:
            self.skipped = True
            return []

    def _threshold_child(
        self, body: BodyNode, family: Template, interval: ThresholdInterval
    ) -> BodyNode:
        template = threshold_template(self.alphabet, family, interval)
        if (child := body.children.get(template)) is None:
            self._count_body()
            child = body.children[template] = self._node(body, template, interval.covered)
            child.levels += interval.delay
        return child

    def _numbered(self, body: BodyNode, template: Template) -> Template:
        return self.alphabet.numbered(template, self.alphabet.arity + len(body.types))

    def _node(
        self,
        body: BodyNode,
        template: Template,
        covered: int,
        is_idle: bool = False,
        pending: Templates = (),
    ) -> BodyNode:
        """Return the node for a child that has been evaluated."""
        alphabet = self.alphabet
        # An equal set is shared with the parent, to save memory.
        child = BodyNode(alphabet, body.head, body.covered if covered == body.covered else covered)
        child.parent, child.template, child.pending = body, template, pending
        last = self._numbered(body, template) if template.new_types else template
        child.literals = (*body.literals, last)
        child.types, child.levels = body.types + template.new_types, body.levels + template.levels
        child.meets = body.meets | (template.meets & self.requirements)
        # A test may need an idle literal to bind a variable that the test itself has brought.
        child.is_idle = is_idle and not self._has_tests
        if self._has_modes or pending:
            child.unbound = variables_without_values(child.literals, alphabet.head_variables)
        if pending and not self._has_tests:
            child.unbound |= unlinked_variables(child.literals, alphabet)
        needs_more = (
            (self.consistent and covered & self.to_exclude)
            or child.is_idle
            or child.unbound
            or child.meets != self.requirements
        )
        child.least_size = len(child.literals) + (2 if needs_more else 1)
        return child

    def _count_body(self) -> None:
        """Count the steps and the memory of one more body."""
        alphabet = self.alphabet
        alphabet.effort.spend(_STEPS_PER_BODY + len(alphabet.examples) // _EXAMPLES_PER_STEP)
        self._count_memory(1)

    def _count_memory(self, bodies: float) -> None:
        self.alphabet.bodies_left -= bodies
        if self.alphabet.bodies_left < 0:
            megabytes = MAX_TREE_BYTES // 10**6
            raise LimitError(
                f"the search has filled the {megabytes} MB of memory that it may use",
                f"Lower {option('max_conditions')} or {option('max_variables')}.",
            )

    def _forces_equality(self, body: BodyNode, template: Template) -> bool:
        """Return whether a literal would force two variables to be equal, where one would do."""
        view, known = template.view, template.forces_equality
        for literal in body.literals:
            if literal.view is view:
                if literal not in known:
                    known[literal] = self._forces_equality_with(template, literal)
                if known[literal]:
                    return True
        return False

    def _forces_equality_with(self, template: Template, literal: Template) -> bool:
        """Return whether a template forces an equality together with one literal of its view.

        Two such literals that agree on some arguments also agree on all that those determine.
        """
        view, arity = template.view, self.alphabet.arity
        if view.is_test or view.relation == self.alphabet.task.head:
            return False
        mine, theirs = template.arguments, literal.arguments
        agreed = tuple([place for place, variable in enumerate(mine) if variable == theirs[place]])
        for place in view.determined(agreed):
            both_in_head = NEW < mine[place] < arity and theirs[place] < arity
            if not both_in_head and view.types[place] in self.alphabet.mergeable_types:
                return True
        return False


def _evaluator(alphabet: Alphabet, to_exclude: int) -> BodyEvaluator:
    """Return the evaluator that suits the examples. Only the sparse one imports NumPy."""
    if not alphabet.is_sparse:
        return BodyEvaluator(alphabet, to_exclude)
    from pyconcept.logic.enumerate.sparse_bodies import SparseEvaluator

    return SparseEvaluator(alphabet, to_exclude)


def _is_of_family(literal: Template, family: Template) -> bool:
    """Return whether a literal is one of the thresholds that a family stands for."""
    return (family.view.form, family.arguments) == (literal.view.form, literal.arguments)
