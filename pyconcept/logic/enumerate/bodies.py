"""Enumerate bodies, one literal at a time, skipping those that can't be of use.

A body's children take the templates in a fixed order, and a child never takes one that comes
before its own. So a template that is useless at one body is never tried below it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import reduce
from itertools import combinations
from operator import attrgetter, or_

from pyconcept.errors import LimitError
from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.enumerate.comparisons import Gap, cut_template, satisfying, sweep
from pyconcept.logic.enumerate.joins import Factor, Factors, TooWide
from pyconcept.logic.enumerate.templates import FRESH, MAX_TREE_BYTES, Alphabet, Template
from pyconcept.logic.enumerate.views import View

# From the positives that a body covers, to the most literals (with the head) that are worthwhile
# in a rule that covers no others. It may never rise as the set shrinks.
SizeBound = Callable[[int], int]

_PER_VISIT = 100
_BEAM_DEPTH = 2  # levels of finer cuts that `refinements` goes down
_PER_BODY = 130
_PER_GAP = 10
_ORDER = attrgetter("support", "template.deferred", "template.number")  # the same in every walk


class BodyNode:
    """A body in the tree, with the examples that it covers.

    `loose` says that the last literal does nothing until another uses its new variables. A test
    (`NOT` or `!=`) may bring new variables too; it is `pending` until later literals bind them.
    So may a comparison, which waits until they also link them to the head.
    """

    __slots__ = (
        "children",
        "covered",
        "exhausted",
        "head",
        "least",
        "levels",
        "literals",
        "loose",
        "marks",
        "parent",
        "pending",
        "positives",
        "support",
        "tables",
        "template",
        "types",
        "waiting",
    )

    def __init__(self, language: Alphabet, head: Literal, covered: int) -> None:
        self.head, self.covered = head, covered
        self.positives = covered & language.positives
        self.support = self.positives.bit_count()
        self.literals: tuple[Template, ...] = ()
        self.types: tuple[str, ...] = ()  # of the variables outside the head
        self.marks = self.levels = 0
        self.loose = False
        self.least = 0  # the size of the smallest finished rule that it could be a part of
        self.exhausted: SizeBound | None = None
        self.waiting = 0  # the variables that the directions or a test leave without a value
        self.pending: tuple[Template, ...] = ()
        self.children: dict[Template, BodyNode | None] = {}
        self.tables: Factors | None = None
        self.parent: BodyNode
        self.template: Template


class Bodies:
    """A tree of bodies that is evaluated as far as it is walked, and kept for the next walk.

    With `parts`, only bodies that hang together without the head's variables are made. When the
    language is pruned, a body is skipped if a smaller one covers as many positives and no more of
    the examples in `care`. A `consistent` rule must cover none of those. In `head`, a variable
    has the number of its first place.
    """

    def __init__(
        self,
        language: Alphabet,
        care: int,
        *,
        parts: bool,
        consistent: bool,
        head: Literal | None = None,
    ) -> None:
        bias, head = language.task.bias, head or language.head
        own = set(head.variables)
        unused = sum(1 << v for v in range(language.arity) if v not in own)
        self.all_marks = language.all_marks & ~unused
        self.language, self.care, self.consistent = language, care, consistent
        self._tests = bias.has_tests
        self.parts = parts and language.pruned and not self._tests
        self.root = BodyNode(language, head, language.matching(head))
        self.root.tables = ()
        self.spare = bias.variables - len(own)
        kinds = [language.head_types[variable] for variable in own]
        self._spare_of = {t: n - kinds.count(t) for t, n in bias.max_of_type.items()}
        self._fitting: dict[tuple[str, ...], bool] = {}
        self._room: dict[tuple[str, ...], set[tuple[str, ...]]] = {}
        self._marginals: dict[int, Factor | None] = {}
        self._marginals_of = self.root
        self._directed = bool(bias.inputs)
        given = {t for v in language.views for t, i in zip(v.types, v.inputs, strict=True) if not i}
        self._start = [t for t in language.start() if given.issuperset(t.fresh)]
        self._start = [t for t in self._start if not t.variables & unused]
        self._start = [t for t in self._start if t.fresh or t.literal != head]
        self.viable: Callable[[BodyNode], bool] | None = None  # whether constraints leave any hope
        self._level = 0
        self._limit: SizeBound = int
        self.cuts = 0  # how often the last walk's level left something out
        self.skipped = False  # some body was too wide to evaluate

    def leave_out(self, views: Collection[View]) -> None:
        self._start = [template for template in self._start if template.view not in views]

    def fits(self, types: tuple[str, ...]) -> bool:
        """Whether a rule may have variables of these types, outside its head."""
        if types not in self._fitting:
            within = all(types.count(kind) <= spare for kind, spare in self._spare_of.items())
            self._fitting[types] = within and len(types) <= self.spare
        return self._fitting[types]

    def clause(self, parts: Sequence[BodyNode]) -> Clause:
        """The rule whose body is made of parts that share only the head's variables."""
        return Clause.of(self.root.head, [t.literal for t in applied(parts, self.language)])

    def refinements(self, body: BodyNode) -> Iterator[BodyNode]:
        """Every body with one more literal. One that is `waiting` needs others to be a rule."""
        language = self.language
        for view in language.views:
            blank = language.template(view, (FRESH,) * len(view.types))
            for template in language.instances(blank, 0, language.head_types + body.types):
                fits = self.fits(body.types + template.fresh) and template not in body.literals
                if not (fits and template.ready):
                    continue
                if not view.is_cut:
                    yield from filter(None, [self.child(body, template)])
                elif not (body.waiting or any(_is_like(template, t) for t in body.literals)):
                    gaps = self._gaps(body, template, language.negatives or language.positives)
                    yield from (
                        self._cut(body, template, g) for g in gaps if g.depth <= _BEAM_DEPTH
                    )

    def walk(self, level: int, limit: SizeBound) -> Iterator[BodyNode]:
        """The bodies within the limit whose rule has at most `level` literals and new variables.

        Branches that an earlier walk with this very limit has exhausted are not walked again.
        """
        self._level, self._limit, self.cuts = level, limit, 0
        return self._below(self.root, self._start, 0)

    def _below(self, body: BodyNode, templates: list[Template], newest: int) -> Iterator[BodyNode]:
        language, limit, children = self.language, self._limit, body.children
        size = len(body.literals) + 2  # of a child's rule
        language.effort.spend(_PER_VISIT + 3 * len(templates))
        wanted, fitting = self._wanted(body, newest), self._fresh_for(body.types)
        anywhere = not (self.parts and body.literals)
        room = self._level - size - body.levels
        alive, rest, families = [], [], []
        for template in templates:
            if template.fresh and template.fresh not in fitting:
                continue
            if not (template.ready and (anywhere or template.scope)) or (
                wanted and not wanted(template)
            ):
                rest.append(template)
            elif template.view.is_cut:
                families.append(template)
            elif template.levels > room:
                self.cuts += 1
                rest.append(template)  # so that the branches that could take it count as cut
            else:
                if template in children:
                    child = children[template]
                else:
                    child = children[template] = self.child(body, template)
                if child and child.least <= limit(child.positives):
                    alive.append(child)
        if self.viable:
            alive = list(filter(self.viable, alive))
        alive.sort(key=_ORDER)
        # Cuts come last and are chosen anew for each body, so that a whole family is handed down.
        order, places = [child.template for child in alive], list(range(len(alive)))
        for family in sorted(families, key=attrgetter("number")):
            cuts, found = self.cuts, self._cuts_of(body, family, room)
            if found or cuts != self.cuts:
                alive += found
                places += [len(order)] * len(found)
                order.append(family)
        for place, child in zip(places, alive, strict=True):
            if child.exhausted is limit:
                continue
            if not (child.loose or child.waiting):
                yield child
            cuts, fresh = self.cuts, child.template.fresh
            if size < limit(child.positives) and not self._is_finished(child):
                if child.levels - body.levels < room:
                    later = order[place + (not fresh) :] + rest
                    first = language.arity + len(body.types)
                    later = self._instances(later, child, first) + later if fresh else later
                    yield from self._below(child, later, ((1 << len(fresh)) - 1) << first)
                    child.tables = None
                else:
                    self.cuts += 1
            if cuts == self.cuts:
                child.exhausted = limit

    def _cuts_of(self, body: BodyNode, family: Template, room: int) -> list[BodyNode]:
        """The children within the level and the limit that compare a variable with a cut."""
        language, found = self.language, []
        for gap in self._gaps(body, family, self.care if language.pruned else None):
            language.effort.spend(_PER_GAP)
            least = len(body.literals) + 2 + bool(self.consistent and gap.covered & self.care)
            if least <= self._limit(gap.covered & language.positives):
                if gap.depth > room:
                    self.cuts += 1
                else:
                    found.append(self._cut(body, family, gap))
        return list(filter(self.viable, found)) if self.viable else found

    def _gaps(self, body: BodyNode, family: Template, care: int | None) -> list[Gap]:
        try:
            return sweep(self.language, family, self._bindings(body, family.scope), care)
        except TooWide:
            self.skipped = True
            return []

    def _cut(self, body: BodyNode, family: Template, gap: Gap) -> BodyNode:
        template = cut_template(self.language, family, gap)
        if (child := body.children.get(template)) is None:
            self._charge()
            child = body.children[template] = self._node(body, template, gap.covered, False, ())
            child.levels += gap.depth
        return child

    def _bindings(self, body: BodyNode, scope: int) -> Factor:
        """The body's table over some variables, with only the examples that it covers."""
        covered = Factor(0, {0: body.covered})
        marginal = self._marginal(body, scope, True) if scope else None
        return self.language.algebra.join(marginal, covered) if marginal else covered

    def _fresh_for(self, types: tuple[str, ...]) -> set[tuple[str, ...]]:
        """The runs of new variables that a body with these types has room for."""
        if types not in self._room:
            runs = {(), *(t.fresh for t in self._start)}
            runs = {
                part for run in runs for n in range(len(run) + 1) for part in combinations(run, n)
            }
            self._room[types] = {run for run in runs if self.fits(types + run)}
        return self._room[types]

    def _instances(self, templates: list[Template], child: BodyNode, first: int) -> list[Template]:
        """The templates that the child's new variables, numbered from `first`, make possible."""
        key, instances = (first, child.template.fresh), self.language.instances
        new = [
            instance
            for old in templates
            if old.fresh
            for instance in (old.instances[key] if key in old.instances else instances(old, *key))
        ]
        new.remove(child.literals[-1])
        return new

    def _wanted(self, body: BodyNode, newest: int) -> Callable[[Template], int] | None:
        """Which templates to branch on: where one kind must come sooner or later, only that."""
        ungiven = body.waiting
        for literal in body.literals if ungiven else ():
            ungiven &= ~literal.gives
        if ungiven:
            return lambda template: template.gives & ungiven & -ungiven
        if body.pending:
            unlinked = unlinked_in(body.literals, self.language.arity)
            return lambda template: 0 if template.view.negated else template.variables & unlinked
        if body.loose:
            return lambda template: template.variables & newest
        return None

    def _is_finished(self, body: BodyNode) -> bool:
        whole = body.marks == self.all_marks and not body.waiting
        return self.language.pruned and whole and not body.covered & self.care

    def child(self, body: BodyNode, template: Template) -> BodyNode | None:
        """The body with one more literal, unless a pruned search has no use for it."""
        language = self.language
        self._charge()
        needed = template.marks & self.all_marks & ~body.marks or template.gives & body.waiting
        if language.pruned:
            simple = not (self._directed or language.required)
            if simple and not needed and not body.covered & self.care:
                return None
            if self._merges(body, template):
                return None
        if (pending := body.pending) or template.deferred:
            last = language.filled(template, language.arity + len(body.types))
            literals = (*body.literals, last)
        try:
            if template.deferred:
                covered, idle, pending = body.covered, False, (*pending, literals[-1])
            elif pending:
                (covered, pending), idle = self._with_tests(body, literals), False
            else:
                covered, idle = self._evaluate(body, template, language.pruned and not needed)
        except TooWide:
            self.skipped = True
            return None
        if idle and not template.fresh:
            return None
        return self._node(body, template, covered, idle, pending)

    def _with_tests(
        self, body: BodyNode, literals: Sequence[Template]
    ) -> tuple[int, tuple[Template, ...]]:
        """What the child of a body with pending tests covers, and the tests still pending."""
        tables, pending = self._extended(body, literals)
        return body.covered & self.language.algebra.marginal(tables, 0).rows.get(0, 0), pending

    def binding_sets(self, body: BodyNode, over: BodyNode) -> list[tuple[int, int]]:
        """Sets of examples, each with a number of the body's bindings of another's variables."""
        algebra, joint = self.language.algebra, Factor(0, {0: body.covered})
        if factors := self.tables(body):
            joint = algebra.join(reduce(algebra.join, factors), joint)
        joint = algebra.project(joint, reduce(or_, [t.scope for t in over.literals], 0))
        algebra.spend(2 * len(joint.rows))
        return [(1, examples) for examples in joint.rows.values()]

    def _charge(self) -> None:
        """Count the steps and the memory of one more body."""
        language = self.language
        language.effort.spend(_PER_BODY + len(language.examples) // 200)
        language.bodies_left -= 1
        if language.bodies_left < 0:
            cause = (
                f"the search has filled the {MAX_TREE_BYTES // 10**6} MB of memory that it may use"
            )
            raise LimitError(cause, "Lower --max-conditions or --max-variables.")

    def _node(
        self,
        body: BodyNode,
        template: Template,
        covered: int,
        idle: bool,
        pending: tuple[Template, ...],
    ) -> BodyNode:
        language = self.language
        child = BodyNode(language, body.head, body.covered if covered == body.covered else covered)
        child.parent, child.template, child.pending = body, template, pending
        first = language.arity + len(body.types)
        last = language.filled(template, first) if template.fresh else template
        child.literals = (*body.literals, last)
        child.types, child.levels = body.types + template.fresh, body.levels + template.levels
        child.marks = body.marks | template.marks & self.all_marks
        child.loose = idle and not self._tests
        if self._directed or pending:
            child.waiting = waiting(child.literals, (1 << language.arity) - 1)
        if pending and not self._tests:
            child.waiting |= unlinked_in(child.literals, language.arity)
        unfinished = (self.consistent and covered & self.care) or child.loose or child.waiting
        child.least = len(child.literals) + 1 + bool(unfinished or child.marks != self.all_marks)
        return child

    def _evaluate(self, body: BodyNode, template: Template, ask_idle: bool) -> tuple[int, bool]:
        """What the child covers, and whether its literal removes no binding that matters."""
        algebra, negated = self.language.algebra, template.view.negated
        care = body.covered & self.care
        if template.view.compares:
            before = self._bindings(body, template.scope)
            after = satisfying(self.language, template, before)
            idle = ask_idle and not algebra.loses(before, after, False, care)
            return reduce(or_, after.rows.values(), 0), idle
        table = self.language.table(template)
        if not template.scope:
            held = table.rows.get(0, 0)
            covered = body.covered & (~held if negated else held)
            return covered, ask_idle and covered & care == care
        marginal = self._marginal(body, template.scope, negated)
        if marginal is None:
            return body.covered & algebra.marginal((*self.tables(body), table), 0).rows.get(
                0, 0
            ), False
        covered = body.covered & algebra.meet(marginal, table, negated)
        idle = ask_idle and covered & care == care
        return covered, idle and not algebra.loses(marginal, table, negated, care)

    def _marginal(self, body: BodyNode, scope: int, always: bool) -> Factor | None:
        """The body's table over some variables, unless that is likely to be a large product."""
        if body is not self._marginals_of:
            self._marginals, self._marginals_of = {}, body
        if scope not in self._marginals or (always and self._marginals[scope] is None):
            algebra, tables = self.language.algebra, self.tables(body)
            small = always or algebra.is_small(tables, scope)
            self._marginals[scope] = algebra.marginal(tables, scope) if small else None
        return self._marginals[scope]

    def tables(self, body: BodyNode) -> Factors:
        """The factors whose join is the body's bindings."""
        if body.tables is None:
            body.tables, _ = self._extended(body.parent, body.literals)
        return body.tables

    def _extended(
        self, body: BodyNode, literals: Sequence[Template]
    ) -> tuple[Factors, tuple[Template, ...]]:
        """The factors once the last literal is added to the body, and the tests still pending."""
        algebra, table = self.language.algebra, self.language.table
        tables, last, tests = self.tables(body), literals[-1], body.pending
        if last.scope and last.view.negated:
            tests += (last,)
        elif last.scope:
            tables = algebra.extended(tables, table(last))
        pending = []
        unlinked = tests and not self._tests and unlinked_in(literals, self.language.arity)
        for test in tests:
            if unlinked or test.scope & ~reduce(or_, [factor.scope for factor in tables], 0):
                pending.append(test)
            elif test.view.compares:
                tables = self._compared(tables, test)
            else:
                tables = algebra.without(tables, table(test))
        return tables, tuple(pending)

    def _compared(self, tables: Factors, test: Template) -> Factors:
        """The factors with a comparison. They are all joined unless one has its variables."""
        inside = [factor for factor in tables if not test.scope & ~factor.scope]
        if inside and min(test.arguments) >= self.language.arity:
            others = (factor for factor in tables if factor is not inside[0])
            return (*others, satisfying(self.language, test, inside[0]))
        joint = self.language.algebra.marginal(tables, reduce(or_, [f.scope for f in tables]))
        return (satisfying(self.language, test, joint),)

    def _merges(self, body: BodyNode, template: Template) -> bool:
        """Whether the literal would force two variables to be equal, where one would do."""
        view, known = template.view, template.merges
        for literal in body.literals:
            if literal.view is view:
                if literal not in known:
                    known[literal] = self._merges_with(template, literal)
                if known[literal]:
                    return True
        return False

    def _merges_with(self, template: Template, literal: Template) -> bool:
        view, arity = template.view, self.language.arity
        if view.negated or view.relation == self.language.task.head:
            return False
        mine, theirs = template.arguments, literal.arguments
        known = tuple([p for p, variable in enumerate(mine) if variable == theirs[p]])
        for place in view.determined(known):
            in_head = FRESH < mine[place] < arity and theirs[place] < arity
            if not in_head and view.types[place] in self.language.mergeable:
                return True
        return False


def applied(parts: Sequence[BodyNode], language: Alphabet) -> list[Template]:
    """The literals of some parts, with each part's own variables numbered after the last's."""
    literals, shift = [], 0
    for part in parts:
        for literal in part.literals:
            moved = tuple(v + shift * (v >= language.arity) for v in literal.arguments)
            literals.append(language.template(literal.view, moved))
        shift += len(part.types)
    return literals


def _is_like(family: Template, literal: Template) -> bool:
    return (family.view.form, family.arguments) == (literal.view.form, literal.arguments)


def unlinked_in(literals: Sequence[Template], arity: int) -> int:
    """The variables to which no chain of positive literals leads from the head."""
    reached = (1 << arity) - 1
    for _ in literals:
        for literal in literals:
            if literal.variables & reached and not literal.view.negated:
                reached |= literal.variables
    return reduce(or_, [literal.variables for literal in literals]) & ~reached


def waiting(literals: Sequence[Template], given: int) -> int:
    """The variables that get no value in any order of the literals that keeps the directions."""
    while True:
        blocked = [literal for literal in literals if literal.needs & ~given]
        if len(blocked) == len(literals):
            return reduce(or_, [literal.variables for literal in blocked], 0) & ~given
        for literal in literals:
            if literal not in blocked:
                given |= literal.gives
        literals = blocked
