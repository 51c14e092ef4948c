"""Listing a version space of clauses: all its members of one condition, then of two, and so on.

Python's enumerator finds the members of each length, and the ASP programs must then accept them.
Under edited programs, `clause.lp` proposes every clause and `consistent.lp` chooses among them. S
and G are kept up to date by θ-subsumption as members arrive.

The members multiply with each condition, so the budget may end before the bias's limit. The list is
then complete up to a stated length, which is called its *reach*.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.effort import STEPS_PER_SECOND, Effort, keeping
from pyconcept.errors import LimitError, option
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate import prepare
from pyconcept.logic.enumerate.choose import counted_world
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.enumeration import JoinedRule, Rules
from pyconcept.logic.forms import canonical, readable
from pyconcept.spaces.clauses.engine import ClauseEngine, fitting

if TYPE_CHECKING:
    from pyconcept.logic.enumerate.counted import CountedWorld

_STEPS_PER_LITERAL = 250  # to write out one literal of a rule
_STEPS_PER_MATCH = 12  # to try one literal in θ-subsumption
_BATCH = 500  # rules that are put to `clause.lp` between two looks at the clock
_SEARCH_SHARE = 0.8  # of a time limit; the rest is kept for questions about the members
# After this many steps, the cost of the whole list is forecast from its growth so far. The listing
# is given up if the forecast is more than so many times the budget. Raising either keeps votes for
# more spaces, and delays the verdicts of the others.
_STEPS_BEFORE_FORECAST = 400_000
_MAX_FORECAST_BUDGETS = 20


class MemberList(NamedTuple):
    """The members of up to `reach` conditions, with the boundaries among them."""

    rules: tuple[Clause, ...] = ()
    reach: int = 0
    specific: tuple[Clause, ...] = ()
    general: tuple[Clause, ...] = ()


def list_members(engine: ClauseEngine, *, enough: int | None = None) -> MemberList:
    """Return the members up to the greatest length that the budget allows.

    With `enough`, they are wanted only for counts and votes. There is then no S or G, and once so
    many are found, the listing ends if it is clear that it will not be complete.
    """
    seconds = engine.effort().seconds_left()
    bias = engine.data.bias
    effort = prepare.search_effort(engine.data, seconds and seconds * _SEARCH_SHARE)
    budget = prepare.STEPS if seconds is None else seconds * STEPS_PER_SECOND
    of_length, confirm = _finder(engine, effort)
    found = MemberList()
    spent_on_setup = effort.spent

    def can_stop(spent_before: int, length: int) -> bool:
        """Return whether there are enough members, and they clearly can't all be listed."""
        has_enough = enough is not None and len(found.rules) >= enough
        before = spent_before - spent_on_setup
        now = effort.spent - spent_on_setup
        if not (has_enough and before and now > _STEPS_BEFORE_FORECAST):
            return False
        lengths_left = engine.max_conditions - length
        forecast = now * (now / before) ** lengths_left
        return bool(forecast > _MAX_FORECAST_BUDGETS * budget)

    with keeping(lambda: found if found.reach else None):
        for length in range(1, engine.max_conditions + 1):
            spent_before = effort.spent
            new = of_length(length)
            if can_stop(spent_before, length):
                break  # before these are confirmed, which takes longer than finding them did
            confirm(new)
            if enough is None:
                new = sorted((readable(rule, bias.inputs) for rule in new), key=str)
            new = engine.satisfying(new)
            grown = _with_boundaries(found, new, effort) if enough is None else found
            found = grown._replace(rules=(*found.rules, *new), reach=length)
            if can_stop(spent_before, length):
                break
    return found


def _finder(
    engine: ClauseEngine, effort: Effort
) -> tuple[Callable[[int], list[Clause]], Callable[[list[Clause]], None]]:
    """Return a function that finds the members of some length, and one that confirms them."""
    definition = engine.definition(effort)
    errors = engine.errors
    if not engine.can_search:
        return partial(_proposed, definition, errors), lambda _: None
    task = engine.without_unused(definition.task)
    world = counted_world(engine.flat, effort)
    rules = Rules(task, definition.checker, effort, pruned=False, consistent=not errors)
    find = partial(_enumerated, definition, rules, world, errors)
    return find, partial(confirm_members, definition, world, errors=errors)


def _proposed(definition: ClauseDefinition, errors: int, length: int) -> list[Clause]:
    """Return the members of one length, by the programs alone."""
    clauses = definition.proposed(length)
    return fitting(definition, definition.question(clauses, "consistent"), clauses, errors)


def _enumerated(
    definition: ClauseDefinition, rules: Rules, world: CountedWorld | None, errors: int, length: int
) -> list[Clause]:
    """Return what `_proposed` would, found faster. `world` counts any unlisted negatives."""
    all_positives = (1 << len(definition.task.positives)) - 1

    def fits(covered: int) -> bool:
        return (covered ^ all_positives).bit_count() <= errors

    clauses = []
    for clause, found in written_rules(rules, length, fits, fits).items():
        mistakes_left = errors - (found.covered ^ all_positives).bit_count()
        unlisted_negatives = world.size(clause, most=mistakes_left) if world else 0
        if unlisted_negatives <= mistakes_left:
            clauses.append(clause)
    return clauses


def written_rules(
    rules: Rules, length: int, may_extend: Callable[[int], bool], is_wanted: Callable[[int], bool]
) -> dict[Clause, JoinedRule]:
    """Return the allowed rules that have so many conditions, by their canonical form.

    A rule is kept if it `is_wanted` for the set of the examples that it covers. A body is extended
    only if `may_extend` holds for the set of the positives that it covers.
    """
    effort = rules.alphabet.effort
    size = length + 1
    forms: dict[Clause, JoinedRule] = {}
    for found in rules.search(rules.top_level, lambda rows: size if may_extend(rows) else 0):
        if found and found.size == size and is_wanted(found.covered):
            effort.spend(_STEPS_PER_LITERAL * size)
            forms[canonical(rules.clause(found))] = found
    if rules.skipped:
        raise LimitError("some rules have too many bindings", f"Lower {option('max_variables')}.")
    effort.spend(_STEPS_PER_LITERAL * size * len(forms))
    return {clause: found for clause, found in forms.items() if rules.allows(found)}


def confirm_members(
    definition: ClauseDefinition, world: CountedWorld | None, clauses: list[Clause], errors: int
) -> None:
    """Raise `Rejected` unless the programs accept each of some clauses as a member."""
    for start in range(0, len(clauses), _BATCH):
        definition.effort.check()
        definition.check(clauses[start : start + _BATCH])
        if world:
            world.confirm(clauses[start : start + _BATCH])
    if clauses:
        question = definition.question(clauses, "consistent")
        if fitting(definition, question, clauses, errors) != clauses:
            raise question.rejection("a member")


def _with_boundaries(found: MemberList, new: Iterable[Clause], effort: Effort) -> MemberList:
    """Return S and G updated with longer members. Of equivalent rules, the shortest stays."""

    def subsumes(one: Clause, other: Clause) -> bool:
        return one.subsumes(other, lambda tries: effort.spend(_STEPS_PER_MATCH * tries))

    specific: Sequence[Clause] = found.specific
    general: Sequence[Clause] = found.general
    for rule in new:
        if not any(subsumes(other, rule) for other in general):
            general = [*(other for other in general if not subsumes(rule, other)), rule]
        if not any(subsumes(rule, other) for other in reversed(specific)):
            specific = [*(other for other in specific if not subsumes(other, rule)), rule]
    return found._replace(specific=tuple(specific), general=tuple(general))
