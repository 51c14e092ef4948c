"""`ClauseSpace`: the single relational rules that fit a task, as users see them.

Lists and counts need every member, and come from `members.py`. Membership and verdicts do not:
they come from `engine.py` and `witness.py`, and hold at the full bias even if the members are too
many to list.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, product
from math import prod
from random import Random
from typing import TypeVar

from pyconcept.core.effort import Effort, OutOfTime
from pyconcept.core.lazy import computed_once
from pyconcept.core.text import counted
from pyconcept.errors import Interrupted, LimitError, option
from pyconcept.logic.clause import Clause, Literal, Row, show_fact
from pyconcept.logic.enumerate.templates import Alphabet
from pyconcept.logic.forms import canonical
from pyconcept.logic.task import Task
from pyconcept.logic.world import columns_of
from pyconcept.solver.strategy import Extend, Strategy
from pyconcept.spaces.allowance import Allowance
from pyconcept.spaces.base import Listed, Query, Usage, Verdict
from pyconcept.spaces.clauses.engine import ClauseEngine
from pyconcept.spaces.clauses.members import MemberList, list_members
from pyconcept.spaces.clauses.reading import atoms_in, read_atom, read_rule
from pyconcept.spaces.clauses.witness import Demand, fewest_mistakes, find_member
from pyconcept.spaces.listing import Listing
from pyconcept.spaces.queries import QuerySearch, Split
from pyconcept.spaces.single_rule import AS_GIVEN, SingleRuleSpace, agreed_sign, sign_of

T = TypeVar("T")

# The default budget for the next query, in steps; one rule's vote on one atom takes about one.
# Raising it tries more atoms.
_QUERY_STEPS = 20_000_000


class ClauseSpace(SingleRuleSpace[Clause, Row, str]):
    """Every single rule that fits a relational task. `version_space` makes one.

    Rules that differ only in the names of their variables are one member, and θ-subsumption orders
    the members. Examples are numbered from 1, the positives first. The space is lazy, it never
    changes, it pickles, and threads may share it.

    The members can be too many to list. `members`, `specific`, `general`, `conditions`, `sample`
    and `next_query` are then about those of up to `reach` conditions, and `complete` is False.
    `rule in space`, `classify` and `is_empty` always hold at the full bias, or raise `LimitError`.

    Attributes
    ----------
    data : Task
        The facts, the examples and the bias.
    """

    def __init__(self, engine: ClauseEngine, listed: MemberList | None = None) -> None:
        self._engine, self._given_list, self.data = engine, listed, engine.data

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
        """Whether every member is listed, so that `reach` is the limit of the bias."""
        return self.reach == self.data.bias.conditions

    @property
    def notes(self) -> list[str]:
        """Sentences that say what the space leaves out, and how to read its answers."""
        if self.complete:
            return []
        held = f"This holds only for the {self.size_text()}; longer ones were not all tried."
        return [f"{held} {self._truncation().mend}"]

    def _truncation(self) -> LimitError:
        """Return the error for a question that needs the members that are not listed."""
        return LimitError(
            f"only rules of up to {counted(self.reach, 'condition')} were all tried",
            f"Lower {option('max_conditions')} or {option('max_variables')}, or give a longer "
            f"{option('time_limit')}.",
        )

    def _listing(self, items: Sequence[T]) -> Listing[T]:
        return Listing.of(items, None if self.complete else self._truncation())

    def _rule_listing(self, rules: Sequence[Clause]) -> Listing[Clause]:
        def listed_form(given: object) -> Clause:
            rule = read_rule(given, self.data)
            form, as_long = canonical(rule), (one for one in rules if one.size == rule.size)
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
        alphabet, rules = (
            Alphabet(self._engine.flat, self._effort(), pruned=False),
            self._list.rules,
        )

        def shape(literal: Literal) -> Literal:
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
        rules = self._list.rules
        # A threshold can be moved a little without changing what its rule covers.
        if len(rules) > 1 or any(map(_has_threshold, rules)):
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
        reach = "" if self.complete else f" of up to {counted(self.reach, 'condition')}"
        return counted(len(self._list.rules), "rule") + reach

    @computed_once
    def _all_rules(self) -> ClauseSpace:
        engine = replace(self._engine, errors=len(self.data))
        return ClauseSpace(engine, list_members(engine, boundaries=False))

    def hypothesis_count(self) -> int:
        """Return the number of rules that the bias allows."""
        return self._all_rules.count()

    # Rules

    def __contains__(self, rule: object) -> bool:
        return self._engine.contains(read_rule(rule, self.data))

    def mistakes(self, rule: object) -> list[int]:
        """Return the numbers of the examples that a rule gets wrong.

        Parameters
        ----------
        rule : Clause, str or dict
            A rule for the target, or its text or JSON. It need not be a member.
        """
        return [position + 1 for position in self._engine.mistakes(read_rule(rule, self.data))]

    def add(self, instance: object, label: object = AS_GIVEN) -> ClauseSpace:
        """Return the space with one more example.

        Parameters
        ----------
        instance : str or sequence
            An atom, or its arguments. The text may have a sign, as in `- Daughter(mary, ann)`.
        label : bool or str, optional
            True for positive and False for negative, or a word such as "yes" or "negative". By
            default it is the atom's own sign or, if that has none, True.
        """
        task, (row, own_sign) = self.data, read_atom(instance, self.data, self._constants)
        signs = [] if own_sign is None else [own_sign]
        if label is not AS_GIVEN:
            sign = sign_of(label)
            signs.append(task.find_class(label) == "positive" if sign is None else sign)
        if agreed_sign(*signs):
            task = replace(task, positives=[*task.positives, row])
        elif world := task.unlisted:
            stated = [*world.stated, row]
            task = replace(
                task, negatives=replace(world, labelled=[*world.labelled, row], stated=stated)
            )
        else:
            task = replace(task, negatives=[*task.negatives, row])
        return ClauseSpace(replace(self._engine, data=task))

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
        return self._voting(self._list.rules)

    def _voting(self, rules: Sequence[Clause]) -> Listed[Clause, Row]:
        return Listed(rules, partial(self._engine.covered, rules))

    @computed_once
    def _columns(self) -> list[Sequence[str]]:
        """The known constants for each argument of the target."""
        return columns_of(self.data, self.data.known(self._effort()))

    @computed_once
    def _constants(self) -> dict[str, None]:
        examples = (*self.data.positives, *self.data.listed.negatives)
        return dict.fromkeys(chain(*self._columns, *examples))

    def _read_instance(self, given: object) -> Row:
        return read_atom(given, self.data, self._constants).row

    def _read_instances(self, given: object) -> Sequence[Row]:
        return list(map(self._read_instance, atoms_in(given)))

    def _show(self, instance: Row) -> str:
        return show_fact(self.data.head[0], instance)

    def _need_listed_members(self, least: int = 1) -> None:
        if len(self._list.rules) < least and not self.complete:
            raise self._truncation()
        self._need_members()

    def _need_rivals(self) -> None:
        self._need_listed_members(2)
        super()._need_rivals()

    def _draw(self, n: int, random: Random) -> list[Clause]:
        self._need_listed_members()
        return [random.choice(self._list.rules) for _ in range(n)]

    @computed_once
    def _list_for_votes(self) -> MemberList:
        """The members if they can all be listed, and otherwise a few of the shortest."""
        try:
            return list_members(self._engine, boundaries=False, only_if_complete=True)
        except LimitError:
            return MemberList()

    def _verdicts(self, instances: Sequence[Row]) -> Iterator[Verdict]:
        rules, reach, *_ = self._list_for_votes
        if reach == self.data.bias.conditions:
            return self._counted_verdicts(self._voting(rules), instances)
        return self._searched_verdicts(rules, instances)

    def _searched_verdicts(self, known: Sequence[Clause], rows: Sequence[Row]) -> Iterator[Verdict]:
        """Yield verdicts without votes. A side is searched for only if no known member takes it."""
        covered_by_some = missed_by_some = 0  # sets of positions in `rows`

        def learn_from(rules: Sequence[Clause]) -> None:
            nonlocal covered_by_some, missed_by_some
            for covered in self._engine.covered(rules, rows) if rules else ():
                covered_by_some, missed_by_some = (
                    covered_by_some | covered,
                    missed_by_some | ~covered,
                )

        def has_member(position: int, covers: bool) -> bool:
            if (covered_by_some if covers else missed_by_some) >> position & 1:
                return True
            member = self._member_for(Demand(rows[position], covers))
            learn_from([member] if member else [])
            return member is not None

        learn_from(known)
        for position in range(len(rows)):
            verdict = Verdict.of(has_member(position, True), has_member(position, False))
            yield verdict._replace(votes_for=None, votes_against=None)

    def _member_for(self, demand: Demand) -> Clause | None:
        """Return a member that meets a demand, or None if there is none."""
        task = self.data
        contradicting = task.negatives if demand.covered else task.positives
        if self._engine.can_search and not self.errors and demand.row in contradicting:
            return None
        try:
            return find_member(self._engine, demand)
        except OutOfTime:
            raise
        except LimitError as error:
            what = f"{'covers' if demand.covered else 'leaves out'} {self._show(demand.row)}"
            cause = f"there is no verdict, since it is not known whether some member {what}"
            raise LimitError(f"{cause}: {error.cause}", error.mend) from None

    def _best_split(self) -> Split[Row]:
        """Try the unlabelled atoms of known constants, and then the examples."""
        task, voters, (subjects, *others) = self.data, self._voters(), self._columns
        examples = [*task.positives, *task.listed.negatives]
        labelled = set(examples)
        # In a large closed or partial world, every atom about these subjects has a label already.
        settled = set(task.unlisted.columns[0] if task.unlisted else ())
        open_atoms = product([subject for subject in subjects if subject not in settled], *others)
        atoms = chain((row for row in open_atoms if row not in labelled), examples)
        effort, size = self._effort(), prod(map(len, self._columns))
        most = effort.steps(1 + _QUERY_STEPS // voters.total) or size + len(examples)
        are_all = size <= most and not task.unlisted
        return QuerySearch(voters, effort, self._batch).among(islice(atoms, most), are_all=are_all)

    def _query(self, split: Split[Row], has_row: bool) -> Query[str]:
        # What splits the listed members best need not split all of them best.
        return super()._query(split._replace(optimal=split.optimal and self.complete), has_row)


def _has_threshold(rule: Clause) -> bool:
    comparisons = (literal for literal in rule.body if literal.relation in ("<", "<=", ">", ">="))
    return any(isinstance(term, str) for literal in comparisons for term in literal.arguments)


def clause_space(
    task: Task, allowed: Allowance, extend: Extend, strategy: Strategy, limit: float | Effort | None
) -> ClauseSpace:
    """Return the space of a task whose bias holds its limits."""
    engine = ClauseEngine(task, extend, strategy, limit)
    engine.definition(engine.effort())  # a bad extension is refused now, not at the first question
    least = fewest_mistakes(engine) if allowed.above_least else 0
    errors = least + allowed.mistakes
    return ClauseSpace(replace(engine, errors=errors) if errors else engine)
