"""`ClauseSpace`: the single relational rules that fit a task, as users see them.

Lists and counts need every member, and come from `members.py`. If the members are too many, that
list is complete only up to some number of conditions, its *reach*. Membership and verdicts need no
list. They come from `engine.py` and `witness.py`, and hold for rules of every length that the bias
allows.

The members are listed up to three times, each only when it is needed: with S and G for users
(`_list`), and more cheaply for votes (`_list_for_votes`) and for the next query
(`_list_for_queries`).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from random import Random
from typing import TYPE_CHECKING, Self, TypeVar, cast

from pyconcept.core.effort import Effort, OutOfTime
from pyconcept.core.lazy import computed_once
from pyconcept.core.text import counted, html_table
from pyconcept.errors import Interrupted, LimitError, NoAnswerError, option
from pyconcept.logic.clause import Clause, Literal, Row
from pyconcept.logic.enumerate.templates import Alphabet
from pyconcept.logic.forms import canonical
from pyconcept.logic.task import Task
from pyconcept.solver.strategy import Extend, Strategy
from pyconcept.spaces.allowance import Allowance
from pyconcept.spaces.answers import Query, Usage, Verdict
from pyconcept.spaces.clauses.engine import ClauseEngine
from pyconcept.spaces.clauses.filters import MemberOf
from pyconcept.spaces.clauses.members import MemberList, list_members
from pyconcept.spaces.clauses.reading import read_rule
from pyconcept.spaces.clauses.task_space import (
    TaskSpace,
    VotersSummary,
    has_threshold,
)
from pyconcept.spaces.clauses.witness import fewest_mistakes, find_member, simplest_member
from pyconcept.spaces.listing import Listing
from pyconcept.spaces.queries import Listed, Split
from pyconcept.spaces.single_rule import SingleRuleSpace
from pyconcept.spaces.where.tree import AllOf, Covers, Formula, Not, conjuncts

if TYPE_CHECKING:
    from pyconcept.spaces.explanations import Examiner

T = TypeVar("T")

# If the members are too many to list, at least this many of the shortest choose the next query.
# Raising it makes the choice slower, and more like that of all the members.
_ENOUGH_VOTERS = 100
_SHOWN = 10  # members of each boundary, in a notebook


class ClauseSpace(SingleRuleSpace[Clause, Row, str], TaskSpace[Clause]):
    """Every single rule that fits a relational task. `version_space` makes one.

    Rules that differ only in the names of their variables are one member, and θ-subsumption orders
    the members. Examples are numbered from 1, the positives first. The space is lazy, it never
    changes, it pickles, and threads may share it.

    The members can be too many to list. `members`, `specific`, `general`, `conditions` and
    `sample` are then about those of up to `reach` conditions, `next_query` uses the shortest
    hundred or more, and `complete` is False. `rule in space`, `classify`, `is_empty`, `simplest`
    and `teaching_set` hold for every rule that the bias allows, or raise `LimitError`.

    Attributes
    ----------
    data : Task
        The facts, the examples and the bias.
    """

    def __init__(self, engine: ClauseEngine, listed: MemberList | None = None) -> None:
        self._engine = engine
        self._given_list = listed
        self.data = engine.data

    def __reduce__(self) -> tuple[type[ClauseSpace], tuple[ClauseEngine]]:
        return ClauseSpace, (self._engine,)

    @property
    def errors(self) -> int:
        """The most mistakes that a member may make."""
        return self._engine.errors

    @property
    def within(self) -> str:
        """Every limit on what a member may be, in words."""
        return self._engine.limits

    # Lists

    @computed_once
    def _list(self) -> MemberList:
        try:
            return self._given_list or list_members(self._engine)
        except Interrupted as stop:
            # Ctrl-C carries out a space that has the shorter members, and leaves this one whole.
            shorter = None if stop.best is None else ClauseSpace(self._engine, stop.best)
            raise Interrupted(shorter) from None

    @property
    def reach(self) -> int:
        """The number of conditions up to which every member is listed."""
        return self._list.reach

    @property
    def complete(self) -> bool:
        """Whether every member is listed, so that `reach` is the limit of the bias or the query."""
        return self._is_whole(self._list)

    def _is_whole(self, listed: MemberList) -> bool:
        return listed.reach == self._engine.max_conditions

    @property
    def notes(self) -> list[str]:
        """Sentences that say what the space leaves out, and how to read its answers."""
        return self._notes_on(self._list)

    def _notes_on(self, listed: MemberList) -> list[str]:
        if self._is_whole(listed):
            return []
        held = f"This holds only for the {self._size_of(listed)}; longer ones were not all tried."
        return [f"{held} {self._truncation(listed).mend}"]

    def _truncation(self, listed: MemberList | None = None) -> LimitError:
        """Return the error for a question that needs the members that are not listed."""
        reach = (listed or self._list).reach
        return LimitError(
            f"only rules of up to {counted(reach, 'condition')} were all tried",
            f"Lower {option('max_conditions')} or {option('max_variables')}, or give a longer "
            f"{option('time_limit')}.",
        )

    def _listing(self, items: Sequence[T]) -> Listing[T]:
        return Listing.of(items, None if self.complete else self._truncation())

    def _rule_listing(self, rules: Sequence[Clause]) -> Listing[Clause]:
        """Return a listing of rules, in which `in` ignores the names of variables."""

        def listed_form(given: object) -> Clause:
            rule = read_rule(given, self.data)
            form = canonical(rule)
            as_long = (one for one in rules if one.size == rule.size)
            return next((one for one in as_long if canonical(one) == form), rule)

        return self._listing(rules).reading(listed_form)

    @property
    def members(self) -> Listing[Clause]:
        """The members, the shortest first."""
        return self._rule_listing(self._list.rules)

    @property
    def specific(self) -> Listing[Clause]:
        """S: the members that subsume no other. Of equivalent rules it has the shortest."""
        return self._rule_listing(self._list.specific)

    @property
    def general(self) -> Listing[Clause]:
        """G: the members that no other subsumes. Of equivalent rules it has the shortest."""
        return self._rule_listing(self._list.general)

    def conditions(self) -> Usage[Literal]:
        """Return the literals that are in all of `members`, in some of them, and in none.

        Two literals are the same if they differ only in variables outside the head.
        """
        self._need_listed_members()
        alphabet = Alphabet(self._engine.flat, self._effort(), pruned=False)
        rules = self._list.rules

        def shape(literal: Literal) -> Literal:
            """Return a literal with the variables outside the head renumbered in a fixed way."""
            return canonical(Clause(alphabet.head, (literal,))).body[0]

        uses = Counter(chain.from_iterable(set(map(shape, rule.body)) for rule in rules))
        free_variables = self.data.bias.variables - alphabet.arity
        every = {
            shape(alphabet.numbered(template, alphabet.arity).literal)
            for template in alphabet.first_templates()
            if len(template.new_types) <= free_variables and not template.view.compares
        }
        always = {literal for literal, count in uses.items() if count == len(rules)}
        parts = always, uses.keys() - always, every - uses.keys()
        return Usage(*(self._listing(sorted(part, key=str)) for part in parts))

    # Size

    @computed_once
    def _has_members(self) -> bool:
        if not self._engine.can_search and (self._list.rules or self.complete):
            return bool(self._list.rules)
        return find_member(self._engine) is not None

    @property
    def is_empty(self) -> bool:
        """Whether no rule fits. Raises `LimitError` if the search for one can't be ended."""
        return not self._has_members

    @property
    def converged(self) -> bool:
        """Whether exactly one rule fits. Raises `LimitError` if the members listed can't tell."""
        rules = self._list_for_queries.rules
        # A threshold can be moved a little without changing what its rule covers.
        if len(rules) > 1 or any(map(has_threshold, rules)):
            return False
        return self.count() == 1

    def count(self) -> int:
        """Return the exact number of members.

        Raises
        ------
        LimitError
            If the space is not `complete`.
        """
        if not self.complete:
            raise self._truncation()
        return len(self._list.rules)

    def size_text(self) -> str:
        """Return the size in words, such as "29 rules", with the reach if that falls short."""
        return self._size_of(self._list)

    def _size_of(self, listed: MemberList) -> str:
        reach = "" if self._is_whole(listed) else f" of up to {counted(listed.reach, 'condition')}"
        return counted(len(listed.rules), "rule") + reach

    @computed_once
    def _all_rules(self) -> ClauseSpace:
        """The space of every rule that the bias allows, since it allows every mistake."""
        engine = replace(self._engine, errors=len(self.data), formula=None)
        return ClauseSpace(engine, list_members(engine, enough=0))

    def hypothesis_count(self) -> int:
        """Return the number of rules that the bias allows."""
        return self._all_rules.count()

    # Rules

    def __contains__(self, rule: object) -> bool:
        return bool(self._engine.members_among([read_rule(rule, self.data)]))

    def mistakes(self, rule: object) -> list[int]:
        """Return the numbers of the examples that a rule gets wrong.

        Parameters
        ----------
        rule : Clause, str or dict
            A rule for the target, or its text or JSON. It need not be a member.
        """
        return [position + 1 for position in self._engine.mistakes(read_rule(rule, self.data))]

    def _read_member(self, given: object) -> Clause:
        return read_rule(given, self.data)

    # Related spaces

    def _filtered(self, formula: Formula) -> Self:
        return type(self)(self._engine.filtered(formula))

    def _on(self, task: Task) -> Self:
        return type(self)(replace(self._engine, data=task))

    def _differs_only_in_examples(self, other: Self) -> bool:
        """Return whether another space is just the rules of this bias that fit its examples."""
        self._check_same_target(other)
        mine, theirs = self._engine, other._engine
        with_my_examples = replace(
            other.data,
            positives=self.data.positives,
            negatives=self.data.negatives,
            world=self.data.world,
        )
        is_plain = not (theirs.errors or theirs.formula or theirs.data.unlisted)
        same_programs = theirs.can_search and mine.can_search and mine.extend == theirs.extend
        has_positive = bool(other.data.positives)  # or else it allows fewer heads
        return is_plain and same_programs and has_positive and with_my_examples == self.data

    def _membership(self, other: Self) -> Formula:
        """Return a formula that holds for the members of another space."""
        if not self._differs_only_in_examples(other):
            return cast("Formula", MemberOf(other._engine))
        # In this form, the search can use the examples to prune.
        positives = [Covers(row, self._show(row)) for row in other.data.positives]
        negatives = [Not(Covers(row, self._show(row))) for row in other.data.negatives]
        return AllOf((*positives, *negatives))

    def _intersected(self, other: Self) -> Self:
        """Return the space of both. Where it can, it joins their examples, which prunes best."""
        is_plain = not (self.errors or self.data.unlisted) and self.data.positives
        if not (self._differs_only_in_examples(other) and is_plain):
            return self._filtered(self._membership(other))
        mine, theirs = self.data, other.data
        positives = list(dict.fromkeys([*mine.positives, *theirs.positives]))
        negatives = list(dict.fromkeys([*mine.negatives, *theirs.negatives]))
        return self._on(replace(mine, positives=positives, negatives=negatives))

    def _without(self, other: Self) -> Self:
        return self._filtered(Not(self._membership(other)))

    # Explanations

    def _simplest(self) -> Clause | None:
        if not self._engine.can_search and (self._list.rules or self.complete):
            return next(iter(self._list.rules), None)
        return simplest_member(self._engine)

    def _violations(self, hypothesis: Clause) -> list[str]:
        from pyconcept.spaces.clauses.explanations import bias_violations

        engine = self._engine
        failed = (p for p in conjuncts(engine.formula) if not engine.satisfying([hypothesis], p))
        return [*bias_violations(engine, hypothesis), *(f"where {part}" for part in failed)]

    def _boundaries_of(self, member: Clause) -> list[str]:
        """Return which of "S" and "G" a member is in. Like those, it holds only up to `reach`."""
        boundaries = {"S": self._list.specific, "G": self._list.general}
        return [name for name, rules in boundaries.items() if any(r >= member >= r for r in rules)]

    def _examiner(self, unwanted: Formula | None) -> Examiner | None:
        from pyconcept.spaces.clauses.explanations import listing_examiner, searching_examiner

        if self.data.unlisted and unwanted:
            return None
        if self.data.unlisted:
            cause = f"the world has {len(self.data.negatives):,} negatives, too many to choose from"
            raise NoAnswerError(cause, f"List some, and use {option('world', 'open')}.")
        if self._engine.can_search:
            return searching_examiner(self._engine, unwanted)
        self._all_rules.count()  # it raises unless they are all listed
        return listing_examiner(self._engine, unwanted, self._all_rules._list.rules)

    # Comparison and display

    @computed_once
    def _mistake_counts(self) -> dict[Clause, int]:
        rules = self._list.rules
        wrong_sets = self._engine.wrong_sets(rules) if self.errors else [0] * len(rules)
        return {rule: wrong.bit_count() for rule, wrong in zip(rules, wrong_sets, strict=True)}

    def _frame_row(self, member: Clause) -> dict[str, object]:
        mistakes = self._mistake_counts[member]
        return {"rule": str(member), "size": len(member.body), "mistakes": mistakes}

    def _repr_html_(self) -> str:
        rows: list[list[object]] = []
        for name, rules in (("G", self._list.general), ("S", self._list.specific)):
            rows += [[name, rule] for rule in rules[:_SHOWN]]
            rows += [[name, f"… and {len(rules) - _SHOWN:,} more"]] if rules[_SHOWN:] else []
        return html_table(rows, ["", "rule"], " ".join([f"{self.size_text()}.", *self.notes]))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ClauseSpace):
            return False
        if self is other:
            return True
        are_as_many = self.count() == other.count()  # each raises unless its list is complete
        return are_as_many and set(map(canonical, self)) == set(map(canonical, other))

    def __repr__(self) -> str:
        sizes = f"{len(self._list.specific)} in S, {len(self._list.general)} in G"
        return f"<ClauseSpace: {self.size_text()}, {sizes}>"

    # What `Space` asks of each kind of space

    def _effort(self) -> Effort:
        return self._engine.effort()

    def _voters(self) -> Listed[Clause, Row]:
        return self._voting(self._list_for_queries.rules)

    def _voting(self, rules: Sequence[Clause]) -> Listed[Clause, Row]:
        return Listed(rules, partial(self._engine.covered, rules))

    def _need_listed_members(self) -> None:
        """Raise an error if no member is listed, which says whether longer ones may exist."""
        if not self._list.rules and not self.complete:
            raise self._truncation()
        self._need_members()

    def _need_rivals(self) -> None:
        listed = self._list_for_queries
        if len(listed.rules) < 2 and not self._is_whole(listed):
            raise self._truncation(listed)
        super()._need_rivals()

    def _draw(self, n: int, random: Random) -> list[Clause]:
        self._need_listed_members()
        return [random.choice(self._list.rules) for _ in range(n)]

    @computed_once
    def _list_for_votes(self) -> MemberList:
        """The members if they can all be listed, and otherwise a few of the shortest."""
        try:
            return list_members(self._engine, enough=0)
        except LimitError:
            return MemberList()

    @computed_once
    def _list_for_queries(self) -> MemberList:
        """The members if they can all be listed, and otherwise enough of the shortest."""
        return self._given_list or list_members(self._engine, enough=_ENOUGH_VOTERS)

    def _verdicts(self, instances: Sequence[Row]) -> Iterator[Verdict]:
        listed = self._list_for_votes
        if self._is_whole(listed):
            return self._counted_verdicts(self._voting(listed.rules), instances)
        return self._searched_verdicts(listed.rules, instances)

    def _searched_verdicts(self, known: Sequence[Clause], rows: Sequence[Row]) -> Iterator[Verdict]:
        """Yield verdicts without votes. A side is searched for only if no known member takes it."""
        covered_by_some = missed_by_some = 0  # sets of positions in `rows`

        def learn_from(rules: Sequence[Clause]) -> None:
            nonlocal covered_by_some, missed_by_some
            if not rules:
                return
            for covered in self._engine.covered(rules, rows):
                covered_by_some |= covered
                missed_by_some |= ~covered

        def has_member(position: int, covers: bool) -> bool:
            """Return whether some member covers the row (if `covers`), or misses it (if not)."""
            already_shown = covered_by_some if covers else missed_by_some
            if already_shown >> position & 1:
                return True
            member = self._member_for(rows[position], covers)
            learn_from([member] if member else [])
            return member is not None

        learn_from(known)
        for position in range(len(rows)):
            verdict = Verdict.of(has_member(position, True), has_member(position, False))
            yield verdict._replace(votes_for=None, votes_against=None)

    def _member_for(self, row: Row, covers: bool) -> Clause | None:
        """Return a member that covers an atom, or that does not. It is None if there is none."""
        contradicting = self.data.negatives if covers else self.data.positives
        if self._engine.can_search and not self.errors and row in contradicting:
            return None
        try:
            return find_member(self._engine.filtered(Covers(row) if covers else Not(Covers(row))))
        except OutOfTime:
            raise
        except LimitError as error:
            what = f"{'covers' if covers else 'leaves out'} {self._show(row)}"
            cause = f"there is no verdict, since it is not known whether some member {what}"
            raise LimitError(f"{cause}: {error.cause}", error.mend) from None

    def _voters_summary(self) -> VotersSummary:
        listed = self._list_for_queries
        return VotersSummary(self._size_of(listed), self._is_whole(listed), self._notes_on(listed))

    def _best_split(self) -> Split[Row]:
        voters = self._voters()
        return self._best_atom(voters, voters.total)

    def _query(self, split: Split[Row], has_row: bool) -> Query[str]:
        # What splits the listed members best need not split all of them best.
        optimal = split.optimal and self._is_whole(self._list_for_queries)
        return super()._query(split._replace(optimal=optimal), has_row)


def clause_space(
    task: Task, allowed: Allowance, extend: Extend, strategy: Strategy, limit: float | Effort | None
) -> ClauseSpace:
    """Return the space of a task whose bias holds its limits."""
    engine = ClauseEngine(task, extend, strategy, limit)
    engine.definition(engine.effort())  # a bad extension is refused now, not at the first question
    least = fewest_mistakes(engine) if allowed.above_least else 0
    errors = least + allowed.mistakes
    return ClauseSpace(replace(engine, errors=errors) if errors else engine)
