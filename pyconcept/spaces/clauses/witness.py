"""Searching for one member of a version space of clauses, without listing the others.

An atom is undecided exactly when one member covers it and another does not. Each of those is an
ordinary search for one rule, with the atom added as a positive or as a negative example. Since any
member will do, the enumerator may skip every rule that a smaller one can replace, which listing may
not. That is why verdicts reach the full bias when the list of members can't. The same search tells
whether a space is empty, and finds the fewest mistakes of any rule.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pyconcept.errors import LimitError, NoAnswerError, option
from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.enumerate.choose import counted_world
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.enumeration import JoinedRule, Rules
from pyconcept.logic.enumerate.prepare import search_effort
from pyconcept.logic.enumerate.views import form_of, heads_of
from pyconcept.logic.forms import canonical, readable
from pyconcept.spaces.clauses.engine import ClauseEngine
from pyconcept.spaces.clauses.members import confirm_members, list_members

_FIRST_LEVEL = 2  # of the enumerator: a rule of one condition


class Demand(NamedTuple):
    """An atom that the rule must cover or, if not `covered`, must not cover."""

    row: Row
    covered: bool


class _Search:
    """The rules that meet a demand, each with fewer mistakes than the one before."""

    def __init__(self, engine: ClauseEngine, demand: Demand | None) -> None:
        self.errors = engine.errors  # the most mistakes that the next rule may make
        self._effort = search_effort(engine.data, engine.effort().seconds_left())
        flat = engine.facts_about([demand.row] if demand else [])
        self._world = counted_world(flat, self._effort)
        self._definition = ClauseDefinition(
            flat.listed, engine.extend, engine.strategy, self._effort
        )
        # The demand becomes the last positive or the last negative. Its bit is kept apart from the
        # examples', because it may not be among the mistakes.
        positives, negatives = list(flat.positives), list(flat.listed.negatives)
        self._positives = (1 << len(positives)) - 1
        self._needed = self._banned = 0
        if demand and demand.covered:
            self._needed = 1 << len(positives)
            positives.append(demand.row)
        elif demand:
            self._banned = 1 << (len(positives) + len(negatives))
            negatives.append(demand.row)
        # A head such as `Knows(x, x)` is tried if a positive matches it; the demand does not count.
        self._heads = heads_of(flat, self._effort)
        self._task = replace(flat, positives=positives, negatives=negatives)

    def __iter__(self) -> Iterator[tuple[Clause, int]]:
        """Yield each rule with its mistakes. Raises `LimitError` if the search can't be ended."""
        checker = self._definition.checker
        for pruned in self._passes():
            consistent = self.errors == 0
            rules = Rules(self._task, checker, self._effort, pruned=pruned, consistent=consistent)
            yield from self._rules_of(rules)
        if rules.skipped:
            suggestion = f"Lower {option('max_variables')}."
            raise LimitError("some rules have too many bindings", suggestion)

    def _passes(self) -> Iterator[bool]:
        """Yield whether each pass may prune. The last one is sure to miss no rule."""
        # Pruning compares rules on the listed examples, and keeps those that cover some positive.
        if self._world or not self._task.positives:
            yield False
            return
        for pruned in self._definition.checker.passes():
            yield pruned
        may_cover_nothing = not self._needed and self._positives.bit_count() <= self.errors
        if pruned and may_cover_nothing:
            yield False

    def _rules_of(self, rules: Rules) -> Iterator[tuple[Clause, int]]:
        most = self._task.bias.conditions + 1

        def longest(positives: int) -> int:
            """Return the size up to which a body that covers some positives is worth extending."""
            missed = (self._positives & ~positives).bit_count()
            return most if missed <= self.errors and not self._needed & ~positives else 0

        for level in range(_FIRST_LEVEL, rules.top_level + 1):
            for found in rules.search(level, longest):
                if found and (result := self._accepted(rules, found)):
                    self.errors = result[1] - 1
                    yield result
            if not rules.has_more_levels:
                break

    def _accepted(self, rules: Rules, found: JoinedRule) -> tuple[Clause, int] | None:
        """Return a rule with its mistakes if it meets the demand, fits and is allowed."""
        covered = found.covered
        mistakes = ((covered & ~self._needed) ^ self._positives).bit_count()
        meets_demand = not (self._needed & ~covered or self._banned & covered)
        if not (meets_demand and mistakes <= self.errors and rules.allows(found)):
            return None
        rule = canonical(rules.clause(found))
        if form_of(rule.head) not in self._heads:
            return None
        if self._world:
            mistakes += self._world.size(rule, most=self.errors - mistakes)
        return (rule, mistakes) if mistakes <= self.errors else None

    def confirm(self, rule: Clause, errors: int) -> None:
        """Raise `Rejected` unless the programs accept a rule with so many mistakes."""
        confirm_members(self._definition, self._world, [rule], errors)


def find_member(engine: ClauseEngine, demand: Demand | None = None) -> Clause | None:
    """Return a member that meets a demand, or None if it is proved that there is none.

    Raises `LimitError` if the search can't be ended.
    """
    if not engine.can_search:
        cause = "under edited programs, the members are found only by listing them all"
        raise LimitError(cause, f"Lower {option('max_conditions')} or {option('max_variables')}.")
    search = _Search(engine, demand)
    for rule, _ in search:
        search.confirm(rule, engine.errors)
        return readable(rule, engine.data.bias.inputs)
    return None


def fewest_mistakes(engine: ClauseEngine) -> int:
    """Return the fewest mistakes that any rule makes. Raises `LimitError` if it can't be proved."""
    examples = len(engine.data)
    if not engine.can_search:
        return _fewest_by_listing(engine, examples)
    if find_member(replace(engine, errors=0)):  # this search prunes far more than the one below
        return 0
    search, best = _Search(replace(engine, errors=examples), None), None
    try:
        for best in search:
            if best[1] <= 1:
                break
    except LimitError:
        if best is None:
            raise
        raise LimitError(
            f"the fewest mistakes could not be proved; the best found is {best[1]}",
            f"Use {option('errors', best[1])}, lower {option('max_conditions')}, or give it longer "
            f"with {option('time_limit')}.",
        ) from None
    if best is None:
        raise _no_rule()
    search.confirm(*best)
    return best[1]


def _fewest_by_listing(engine: ClauseEngine, examples: int) -> int:
    """Return the fewest mistakes under edited programs, by bisection on lists of the members."""

    def has_members(errors: int) -> bool:
        found = list_members(replace(engine, errors=errors), boundaries=False)
        return bool(found.rules) or (
            found.reach < engine.data.bias.conditions and find_member(engine) is not None
        )

    if has_members(0):
        return 0
    if (errors := bisect_left(range(examples + 1), True, lo=1, key=has_members)) > examples:
        raise _no_rule()
    return errors


def _no_rule() -> NoAnswerError:
    return NoAnswerError("no rule at all is allowed", "Loosen the limits or the constraints.")
