"""Searching for one member of a version space of clauses, without listing the others.

Such a member is a *witness*. An atom is undecided exactly when one member covers it and another
does not. Each of those is an ordinary search for one rule, with the atom added as a positive or as
a negative example. The same search tells whether a space is empty, and finds a simplest member and
the fewest mistakes of any rule.

Since any member will do, the enumerator may skip every rule that a smaller one can replace, which a
listing may not. That is why verdicts hold for rules of every allowed length, even when the members
are too many to list.

A `--where` query can spoil that pruning. For example, `size >= 3` refuses the smaller rule, and
would accept the one that was skipped. So the search runs in up to three *passes*. If the query
refuses a rule that fits, the next pass prunes less.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from math import inf
from typing import NamedTuple

from pyconcept.core.effort import tightest
from pyconcept.core.row_sets import bitset, members
from pyconcept.errors import LimitError, NoAnswerError, option
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.choose import counted_world
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.enumeration import JoinedRule, Rules
from pyconcept.logic.enumerate.prepare import search_effort
from pyconcept.logic.enumerate.views import form_of, heads_of
from pyconcept.logic.forms import canonical, readable
from pyconcept.spaces.clauses.engine import ClauseEngine
from pyconcept.spaces.clauses.filters import MemberOf
from pyconcept.spaces.clauses.members import confirm_members, list_members
from pyconcept.spaces.where.tree import COMPARISONS, AllOf, Covers, Mistakes, evaluated, tests_in

_FIRST_LEVEL = 2  # of the enumerator: a rule of one condition
# Steps for which the first pass goes on after the query has refused a rule. That pass can then
# prove nothing, but it is the quickest way to a long member. Raising it delays the next pass.
_STEPS_AFTER_REFUSAL = 1_000_000
_STEPS_PER_QUERY = 1000  # to write a rule out and test its text
_STEPS_PER_SOLVED_TEST = 50_000  # for a test that needs clingo


class _Pruning(Enum):
    """Which rules a pass skips."""

    DOMINATED = auto()  # a smaller rule covers as many positives and no more negatives
    EQUIVALENT = auto()  # a smaller rule covers just the same examples
    NONE = auto()


class _Witness(NamedTuple):
    """A member, and how many mistakes it makes."""

    rule: Clause
    mistakes: int


class _Search:
    """An iterator over some members of a space, which finds one if there is any.

    The caller may lower `errors` and `max_conditions` as the members come, to ask for a better one.
    With `among`, a member has to fit only that set of the examples.

    The enumerator gets a task of its own, whose examples are in this order:

    1. as positives: the real positives; any negatives outside `among` whose coverage the query
       needs (`watched`); and the atoms that the query asks about (`asked`);
    2. as negatives: the negatives to fit (`to_exclude`); and the atoms that the query says a member
       must not cover.
    """

    def __init__(self, engine: ClauseEngine, among: int | None = None) -> None:
        demands, self._engine = engine.demands, engine
        self.errors = engine.errors
        if among is None:
            self.errors = tightest(engine.errors, demands.max_mistakes) or 0
        self.max_conditions = engine.max_conditions
        self._effort = search_effort(engine.data, engine.effort().seconds_left())
        self._stop_at = inf  # the step at which a pass ends, once the query has refused a rule

        tests = list(tests_in(engine.formula))
        atoms = list(dict.fromkeys(test.instance for test in tests if isinstance(test, Covers)))
        flat = engine.facts_about(atoms)
        self._world = counted_world(flat, self._effort)
        to_fit = flat.listed if among is None else flat.take(list(members(among)))
        self._definition = ClauseDefinition(to_fit, engine.extend, engine.strategy, self._effort)
        # A head such as `Knows(x, x)` is tried if a positive matches it; a query does not count.
        self._heads = heads_of(flat, self._effort)

        # The enumerator tries to exclude its negatives, so those are only the atoms that a member
        # should not cover. Every other atom whose coverage matters goes among its positives.
        examples = [*flat.positives, *flat.listed.negatives]
        positives = len(flat.positives)
        must_fit = [among is None or bool(among >> k & 1) for k in range(len(examples))]
        negatives = range(positives, len(examples))
        needs_all = among is not None and any(isinstance(test, Mistakes) for test in tests)
        watched = [examples[k] for k in negatives if needs_all and not must_fit[k]]
        to_exclude = [examples[k] for k in negatives if must_fit[k]]
        rest = AllOf(tuple(demands.rest))
        asked = [atom for atom in atoms if atom in demands.covered or _mentions(rest, atom)]
        task = replace(
            flat,
            positives=[*flat.positives, *watched, *asked],
            negatives=[*to_exclude, *demands.excluded],
        )
        self._task = engine.without_unused(task)

        # Sets of the enumerator's examples:
        first_asked = positives + len(watched)
        first_negative = len(task.positives)
        first_excluded = first_negative + len(to_exclude)
        self._atoms = {atom: 1 << k for k, atom in enumerate(asked, first_asked)}
        self._must_cover = sum(self._atoms[atom] for atom in set(demands.covered))
        self._must_exclude = bitset(range(first_excluded, first_excluded + len(demands.excluded)))
        self._all_positives = (1 << positives) - 1
        self._positives = bitset(k for k in range(positives) if must_fit[k])
        self._negatives = bitset(range(first_negative, first_excluded))
        self._all_examples = ((1 << first_asked) - 1) | self._negatives

    def __iter__(self) -> Iterator[_Witness]:
        """Yield each rule with its mistakes. Raises `LimitError` if the search can't be ended."""
        for pruning in self._passes():
            is_exact = pruning is _Pruning.EQUIVALENT
            rules = Rules(
                self._task,
                self._definition.checker,
                self._effort,
                pruned=pruning is not _Pruning.NONE,
                consistent=self.errors == 0 and not is_exact,
                exact=is_exact,
            )
            yield from self._rules_of(rules, pruning)
        if rules.skipped:
            suggestion = f"Lower {option('max_variables')}."
            raise LimitError("some rules have too many bindings", suggestion)

    def _passes(self) -> Iterator[_Pruning]:
        """Yield the pruning of each pass. The last one is sure to miss no rule."""
        # Pruning compares rules on the listed examples, and keeps those that cover some positive.
        if self._world or not self._task.positives:
            yield _Pruning.NONE
            return
        checker_passes = self._definition.checker.passes()
        next(checker_passes)
        yield _Pruning.DOMINATED
        may_have_missed = self._stop_at < inf  # the query has refused a rule that fits
        rest = tests_in(AllOf(tuple(self._engine.demands.rest)))
        if may_have_missed and all(isinstance(test, Covers | Mistakes) for test in rest):
            yield _Pruning.EQUIVALENT
            # A relation that the bias requires is not left out, so the query may have refused it.
            may_have_missed = bool(self._engine.demands.unused and self._task.bias.required)
        constraints_refused = next(checker_passes, None) is not None
        may_cover_nothing = not self._must_cover and self._positives.bit_count() <= self.errors
        if may_have_missed or constraints_refused or may_cover_nothing:
            yield _Pruning.NONE

    def _rules_of(self, rules: Rules, pruning: _Pruning) -> Iterator[_Witness]:
        """Yield the members that one pass finds, each with its mistakes."""

        def longest(positives: int) -> int:
            """Return the size up to which a body that covers some positives is worth extending."""
            missed = (self._positives & ~positives).bit_count()
            can_fit = missed <= self.errors and not self._must_cover & ~positives
            # A pruned pass takes it for granted that a rule covers some positive.
            is_wanted = can_fit and (positives or pruning is _Pruning.NONE)
            return self.max_conditions + 1 if is_wanted else 0

        for level in range(_FIRST_LEVEL, rules.top_level + 1):
            for found in rules.search(level, longest):
                if found and (result := self._accepted(rules, found)):
                    yield result
                if pruning is _Pruning.DOMINATED and self._effort.spent > self._stop_at:
                    return
            if not rules.has_more_levels:
                break

    def _accepted(self, rules: Rules, found: JoinedRule) -> _Witness | None:
        """Return a rule with its mistakes if it fits, is allowed and satisfies the query."""
        covered = found.covered
        mistakes = ((self._positives & ~covered) | (self._negatives & covered)).bit_count()
        if rules.alphabet.pruned and not covered & rules.alphabet.positives:
            return None
        meets_demands = not (self._must_cover & ~covered or self._must_exclude & covered)
        is_within_limits = mistakes <= self.errors and found.size <= self.max_conditions + 1
        if not (meets_demands and is_within_limits and rules.allows(found)):
            return None
        rule = canonical(rules.clause(found))
        if form_of(rule.head) not in self._heads:
            return None
        if self._world:
            mistakes += self._world.size(rule, most=self.errors - mistakes)
        if mistakes > self.errors:
            return None
        if not self._satisfies_query(rule, covered, mistakes):
            self._stop_at = min(self._stop_at, self._effort.spent + _STEPS_AFTER_REFUSAL)
            return None
        return _Witness(rule, mistakes)

    def _satisfies_query(self, rule: Clause, covered: int, mistakes: int) -> bool:
        """Return whether a rule passes the query. `covered` has the enumerator's examples."""
        engine = self._engine
        if engine.formula is None:
            return True
        if not self._world:  # a test of mistakes counts all the examples, even with `among`
            mistakes = ((covered & self._all_examples) ^ self._all_positives).bit_count()

        def outcome(test: object) -> bool:
            match test:
                case Covers(atom):
                    return bool(covered & self._atoms.get(atom, 0))
                case Mistakes(op, limit):
                    return bool(COMPARISONS[op](mistakes, limit))
                case MemberOf():
                    self._effort.spend(_STEPS_PER_SOLVED_TEST)
            return engine.outcomes([readable(rule, engine.data.bias.inputs)], test)[0]

        self._effort.spend(_STEPS_PER_QUERY)
        return evaluated(engine.formula, outcome, True)

    def confirmed(self, rule: Clause, errors: int) -> Clause:
        """Return a rule as it is printed. Raise `Rejected` unless the programs accept it."""
        confirm_members(self._definition, self._world, [rule], errors)
        return readable(rule, self._task.bias.inputs)


def _mentions(formula: AllOf, atom: object) -> bool:
    """Return whether a formula has the test `covers` for an atom."""
    return any(isinstance(test, Covers) and test.instance == atom for test in tests_in(formula))


def _search_of(engine: ClauseEngine, among: int | None = None) -> _Search:
    """Return the search for a member, or raise `LimitError` if edited programs rule it out."""
    if not engine.can_search:
        cause = "under edited programs, the members are found only by listing them all"
        raise LimitError(cause, f"Lower {option('max_conditions')} or {option('max_variables')}.")
    return _Search(engine, among)


def find_member(engine: ClauseEngine, among: int | None = None) -> Clause | None:
    """Return a member, or None if it is proved that there is none.

    With `among`, it has to fit only that set of the examples, which must all be listed. Raises
    `LimitError` if the search can't be ended.
    """
    search = _search_of(engine, among)
    for rule, _ in search:
        return search.confirmed(rule, engine.errors)
    return None


def simplest_member(engine: ClauseEngine) -> Clause | None:
    """Return a member that is proved to have the fewest conditions, or None if there is none."""
    search = _search_of(engine)
    best = None
    for best, _ in search:
        search.max_conditions = len(best.body) - 1
    return best and search.confirmed(best, engine.errors)


def fewest_mistakes(engine: ClauseEngine) -> int:
    """Return the fewest mistakes that any rule makes. Raises `LimitError` if it can't be proved."""
    examples = len(engine.data)
    if not engine.can_search:
        return _fewest_by_listing(engine, examples)
    if find_member(replace(engine, errors=0)):  # this search prunes far more than the one below
        return 0
    search = _Search(replace(engine, errors=examples))
    best = None
    try:
        for best in search:
            search.errors = best.mistakes - 1
            if best.mistakes <= 1:  # no rule makes 0, as was just shown
                break
    except LimitError:
        if best is None:
            raise
        raise LimitError(
            f"the fewest mistakes could not be proved; the best found is {best.mistakes}",
            f"Use {option('errors', best.mistakes)}, lower {option('max_conditions')}, or give it "
            f"longer with {option('time_limit')}.",
        ) from None
    if best is None:
        raise _no_rule()
    search.confirmed(*best)
    return best.mistakes


def _fewest_by_listing(engine: ClauseEngine, examples: int) -> int:
    """Return the fewest mistakes under edited programs, by bisection on lists of the members."""

    def has_members(errors: int) -> bool:
        found = list_members(replace(engine, errors=errors), enough=1)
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
