"""The version space of single rules, ordered by θ-subsumption."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, islice, product
from math import prod

from pyconcept.core.effort import Effort, keeping
from pyconcept.core.row_sets import members
from pyconcept.core.text import counted
from pyconcept.errors import InputError, LimitError, NoAnswerError
from pyconcept.logic.clause import Clause, Literal, Row, show_fact
from pyconcept.logic.constants import loose_key
from pyconcept.logic.enumerate.choose import counted_world
from pyconcept.logic.enumerate.definition import ClauseDefinition, derived_negatives
from pyconcept.logic.enumerate.enumeration import Rules
from pyconcept.logic.enumerate.prepare import flattened, search_effort, stated_limits
from pyconcept.logic.enumerate.templates import Alphabet
from pyconcept.logic.forms import canonical, readable
from pyconcept.logic.task import Task
from pyconcept.logic.world import columns_of
from pyconcept.read.files import parse
from pyconcept.solver.strategy import Extend, Strategy
from pyconcept.spaces.allowance import Allowance
from pyconcept.spaces.base import Listed, Query, SingleRuleSpace, Usage
from pyconcept.spaces.clauses.fitting import defined, enumerated
from pyconcept.spaces.listing import Listing

_PER_MATCH = 12  # steps to try one literal in θ-subsumption
_SEARCH_SHARE = 0.8  # of a time limit; the rest is for questions about the members
_MOST_VOTES = 20_000_000  # rules times atoms that a query tries


@dataclass(frozen=True, repr=False)
class ClauseSpace(SingleRuleSpace[Clause, Row, str]):
    """The rules that fit the examples, each once up to renaming. Positives are numbered first.

    Every answer is exact for rules of up to `reach` conditions. That is the bias's limit when it
    is `complete`, and otherwise as far as the search came. Of rules that subsume each other, S
    and G hold the shortest.
    """

    data: Task = field(compare=False)
    extend: Extend = field(compare=False)
    strategy: Strategy = field(compare=False)
    time_limit: float | Effort | None = field(compare=False)
    errors: int = 0
    reach: int = 0
    within: str = ""
    _members: tuple[Clause, ...] = ()
    _specific: tuple[Clause, ...] = ()
    _general: tuple[Clause, ...] = ()

    @property
    def members(self) -> Listing[Clause]:
        return Listing.of(self._members)

    @property
    def specific(self) -> Listing[Clause]:
        """S: the members that subsume no other."""
        return Listing.of(self._specific)

    @property
    def general(self) -> Listing[Clause]:
        """G: the members that no other subsumes."""
        return Listing.of(self._general)

    @property
    def complete(self) -> bool:
        return self.reach == self.data.bias.conditions

    def size_text(self) -> str:
        reach = "" if self.complete else f" of up to {counted(self.reach, 'condition')}"
        return counted(len(self._members), "rule") + reach

    def count(self) -> int:
        """The exact number of members. Raises `LimitError` unless the space is `complete`."""
        if not self.complete:
            cause = f"only rules of up to {counted(self.reach, 'condition')} were all tried"
            mend = "Lower --max-conditions or --max-variables, or give a longer --time-limit."
            raise LimitError(cause, mend)
        return len(self._members)

    @cached_property
    def _unconstrained(self) -> ClauseSpace:
        return replace(self, errors=len(self.data)).searched(boundaries=False)

    def hypothesis_count(self) -> int:
        """The number of rules that the bias allows."""
        return self._unconstrained.count()

    def __contains__(self, rule: object) -> bool:
        if not isinstance(rule, Clause):
            return False
        form = canonical(Clause.of(rule.head, rule.body))
        return any(canonical(member) == form for member in self if member.size == rule.size)

    def __repr__(self) -> str:
        sizes = f"{len(self._specific)} in S, {len(self._general)} in G"
        return f"<ClauseSpace: {self.size_text()}, {sizes}>"

    # Instances

    @cached_property
    def _flat(self) -> Task:
        return flattened(self.data, self.effort())

    def _covered(self, rules: Sequence[Clause], rows: Sequence[Row]) -> list[int]:
        flat = self._flat
        if self.data.prolog:  # its tables reach out from the examples only
            flat = flattened(replace(self.data, positives=rows, negatives=()), self.effort())
        return ClauseDefinition(flat, None, self.strategy, self.effort()).covered(rules, rows)

    @property
    def census(self) -> Listed[Clause, Row]:
        return Listed(self._members, partial(self._covered, self._members))

    def row(self, instance: object) -> Row:
        """The arguments of an atom, given as text such as `Daughter(ann, mary)` or as a list."""
        name, arity = self.data.head
        if isinstance(instance, list | tuple):
            instance = show_fact(name, tuple(map(str, instance)))
        read = parse(f"+ {instance}", world="open") if "(" in str(instance) else None
        if not isinstance(read, Task) or read.target != (name, arity) or read.positives[1:]:
            mend = f"Write one such as '{show_fact(name, ('a',) * arity)}'."
            raise InputError(f'"{instance}" is not an atom of {name}', mend)
        known, loose = set(chain(*self._columns)), self.data.loose
        return tuple(c if c in known else loose.get(loose_key(c), c) for c in read.positives[0])

    @cached_property
    def _columns(self) -> list[Sequence[str]]:
        return columns_of(self.data, self.data.known(self.effort()))

    def shown(self, instance: Row) -> str:
        return show_fact(self.data.head[0], instance)

    def next_query(self, candidates: Iterable[object] | None = None) -> Query[str]:
        """The atom, or the one among `candidates`, that splits the members most evenly."""
        self._need_rivals()
        if candidates is not None:
            return self._most_even(map(self.row, candidates))
        listed, (subjects, *others) = self.data.listed, self._columns
        examples, size = [*listed.positives, *listed.negatives], prod(map(len, self._columns))
        labelled, settled = (
            set(examples),
            set(world.columns[0] if (world := self.data.unlisted) else ()),
        )
        unsettled = product([subject for subject in subjects if subject not in settled], *others)
        atoms = chain((row for row in unsettled if row not in labelled), examples)
        most = self.effort().steps(1 + _MOST_VOTES // len(self._members)) or size
        return self._most_even(islice(atoms, most), whole=size <= most and not world)._replace(
            row=None
        )

    def add(self, instance: object, label: bool = True) -> ClauseSpace:
        """The space with one more example."""
        task, row = self.data, self.row(instance)
        if label:
            return replace(self, data=replace(task, positives=[*task.positives, row])).searched()
        negatives: Sequence[Row] = [*task.listed.negatives, row]
        if world := task.unlisted:
            negatives = replace(world, labelled=[*world.labelled, row], stated=negatives)
        return replace(self, data=replace(task, negatives=negatives)).searched()

    def mistakes(self, rule: Clause) -> list[int]:
        """The examples that a rule gets wrong."""
        task = self._flat.listed if self.strategy.is_shipped else self._flat
        (covered,) = self._covered([rule], [*task.positives, *task.negatives])
        wrong = list(members(covered ^ (1 << len(task.positives)) - 1))
        if (world := self.data.unlisted) and self.strategy.is_shipped:
            (rows,) = derived_negatives(task, world, [rule])
            wrong += sorted(len(task.positives) + world.position(row) for row in rows)
        return [k + 1 for k in wrong]

    def conditions(self) -> Usage[Literal]:
        """Which literals are in all, some or no members. Names outside the head don't count."""
        self._need_members()
        alphabet = Alphabet(self._flat, self.effort(), pruned=False)

        def shape(literal: Literal) -> Literal:
            return canonical(Clause(alphabet.head, (literal,))).body[0]

        uses = Counter(chain.from_iterable(set(map(shape, rule.body)) for rule in self))
        spare = self.data.bias.variables - alphabet.arity
        templates = (t for t in alphabet.start() if len(t.fresh) <= spare and not t.view.compares)
        every = {shape(alphabet.filled(t, alphabet.arity).literal) for t in templates}
        always = {literal for literal, n in uses.items() if n == len(self._members)}
        parts = always, uses.keys() - always, every - uses.keys()
        return Usage(*(Listing.of(sorted(part, key=str)) for part in parts))

    # The search

    def searched(self, *, least: bool = False, boundaries: bool = True) -> ClauseSpace:
        """The members, by growing length. With `least`, `errors` falls as far as it can."""
        left = self.effort().seconds_left()
        effort = search_effort(self.data, left and left * _SEARCH_SHARE)
        task = self._flat.listed if self.strategy.is_shipped else self._flat
        definition = ClauseDefinition(task, self.extend, self.strategy, effort)
        find = partial(defined, definition)
        within = f"{self.data.bias.limits()}; by the programs in {self.strategy.path}"
        if self.strategy.is_shipped:
            checker, consistent = definition.checker, not self.errors
            rules = Rules(task, checker, effort, pruned=False, consistent=consistent)
            find = partial(enumerated, definition, rules, counted_world(self._flat, effort))
            within = stated_limits(self._flat, counting=True)
        within += "; under the extension" if self.extend else ""
        start = ClauseSpace(self.data, self.extend, self.strategy, self.time_limit)
        space = replace(start, errors=self.errors, within=within)
        with keeping(lambda: space if space.reach else None):
            for length in range(1, self.data.bias.conditions + 1):
                errors, found = find(length, space.errors, least)
                added = sorted((readable(form, self.data.bias.inputs) for form in found), key=str)
                before = (
                    space
                    if errors == space.errors
                    else replace(start, errors=errors, within=within)
                )
                grown = before._bounded(added, effort) if boundaries else before
                space = replace(grown, reach=length, _members=(*before._members, *added))
        return space

    def _bounded(self, added: Sequence[Clause], effort: Effort) -> ClauseSpace:
        """S and G with more members."""

        def subsumes(one: Clause, other: Clause) -> bool:
            return one.subsumes(other, lambda tries: effort.spend(_PER_MATCH * tries))

        specific, general = list(self._specific), list(self._general)
        for rule in added:
            if not any(subsumes(other, rule) for other in general):
                general = [other for other in general if not subsumes(rule, other)] + [rule]
            if not any(subsumes(rule, other) for other in reversed(specific)):
                specific = [other for other in specific if not subsumes(other, rule)] + [rule]
        return replace(self, _specific=tuple(specific), _general=tuple(general))


def clause_space(
    task: Task, allowed: Allowance, extend: Extend, strategy: Strategy, limit: float | Effort | None
) -> ClauseSpace:
    """The space of a task whose bias holds its limits."""
    least = 0
    if allowed.above_least:
        best = ClauseSpace(task, extend, strategy, limit, len(task)).searched(least=True)
        if not best:
            mend = "Loosen the limits or the constraints."
            raise NoAnswerError("no rule at all is allowed", mend)
        if not allowed.mistakes:
            return best
        least = best.errors
    return ClauseSpace(task, extend, strategy, limit, least + allowed.mistakes).searched()
