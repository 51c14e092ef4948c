"""From the user's task and options to the task that is searched, and its default budget.

`limited` puts the options' limits into the bias and checks them. `flattened` replaces background
rules, or a Prolog background, by the facts that they give, which is all that the enumerator reads.
"""

from __future__ import annotations

from dataclasses import replace

from pyconcept.core.effort import Effort, tightest
from pyconcept.errors import InputError, Place, check_count, option
from pyconcept.logic.checks import needed
from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.task import Task

MAX_VARIABLES = 20
MAX_CONDITIONS = 50
MAX_ARITY = 8
STEPS = 60_000_000  # the default budget of each stage of a search; raising it gives more proofs

# Under a time limit, a search stops early enough for clingo to confirm its answer. Raising these
# keeps the limit more surely on a slow machine, and leaves less time for the search.
_SECONDS_PER_FACT = 8e-6
_NEGATIVES_PER_FACT = 4  # a negative takes less time than a fact, since few are derived
_WITH_THRESHOLDS = 5  # times as long, since each threshold is then centred
_MOST_SECONDS_FOR_PROLOG = 1  # a beam search's rules read few facts, but may have to run there


def limited(
    task: Task,
    max_conditions: int | None = None,
    max_variables: int | None = None,
    max_rules: int | None = None,
    *,
    needs_positive: bool = True,
) -> Task:
    """Return the task under the tighter of its own limits and the given ones, after checks."""
    check_count(option("max_conditions"), max_conditions, 1)
    check_count(option("max_rules"), max_rules, 1)
    bias = replace(
        task.bias,
        max_conditions=tightest(task.bias.max_conditions, max_conditions),
        max_variables=tightest(task.bias.max_variables, max_variables),
        max_rules=tightest(task.bias.max_rules, max_rules),
    )
    if task.unlisted or task.prolog:  # new numbers are tabled, which takes every possible input
        bias = replace(bias, aggregates=bias.aggregates and False, computed_values=False)
    if bias.unsafe and (task.unlisted or bias.needs_safe_rules):
        bias = replace(bias, unsafe=False, unsafe_when_narrower=not task.unlisted)
    name, arity = task.head
    place = Place(task.source)
    if needs_positive and not task.positives:
        raise InputError(f"there is no positive example of {name}", "Add one.", place)
    if bias.variables > MAX_VARIABLES or bias.conditions > MAX_CONDITIONS:
        cause = f"a rule can have at most {MAX_VARIABLES} variables and {MAX_CONDITIONS} conditions"
        raise InputError(cause, "Lower the limit.", place)
    if bias.conditions < 1 or bias.max_rules == 0:
        raise InputError(
            "the limits allow no rule at all", "Allow one rule of one condition.", place
        )
    if bias.variables < arity:
        cause = (
            f"the head of {name} alone needs {arity} variables, and the limit is {bias.variables}"
        )
        suggestion = f"Raise it with {option('max_variables')}, or in the data's bias."
        raise InputError(cause, suggestion, place)
    for kind, most in bias.max_of_type.items():
        if task.types[task.head].count(kind) > most:
            cause = f"the head of {name} alone has more than {most} variables of type {kind}"
            raise InputError(cause, "Raise that limit.", place)
    for wide, _ in (key for key in (task.head, *bias.relations) if key[1] > MAX_ARITY):
        cause = f"{wide} has more than {MAX_ARITY} arguments"
        raise InputError(cause, "Split it into narrower relations, or forbid it.", place)
    return replace(task, bias=bias)


def search_effort(task: Task, time_limit: float | None) -> Effort:
    """Return the default steps, or else the user's time less what confirming the answer needs."""
    seconds = Effort(time_limit).seconds_left()
    if not seconds:
        return Effort(seconds).allowing(STEPS)
    if task.bias.is_from_aleph:
        # A short limit goes to the search alone, and a longer one gives up a sixth.
        return Effort(seconds - min(max(0, seconds - 1.5) / 6, _MOST_SECONDS_FOR_PROLOG))
    facts = sum(map(len, task.facts.values())) + len(task.positives)
    facts += len(task.listed.negatives) // _NEGATIVES_PER_FACT
    reserved = facts * _SECONDS_PER_FACT * (_WITH_THRESHOLDS if task.bias.numbers else 1)
    return Effort(seconds - min(seconds / 2, reserved))


def flattened(task: Task, effort: Effort) -> Task:
    """Return the task with only the relations that rules may use, as plain facts."""
    if task.prolog:
        from pyconcept.logic.prolog.saturation import Saturation

        with task.prolog.session(effort) as session:
            return Saturation(task, session).saturated()
    # One rule that reads each usable relation says which background rules are needed.
    asked = [Clause(Literal("", ()), (Literal(name, (0,) * n),)) for name, n in task.bias.relations]
    known = replace(task, background=needed(task.background, asked)).known(effort)
    facts = {key: known.get(key, ()) for key in task.bias.relations}
    return replace(task, facts=facts, background=(), kinds=())
