"""From a user's task and options to the task that is searched."""

from __future__ import annotations

from dataclasses import replace

from pyconcept.core.effort import Effort, tightest
from pyconcept.errors import InputError, Place, check_count, option
from pyconcept.logic.checks import needed
from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.enumerate.views import repeats
from pyconcept.logic.task import Task

MAX_VARIABLES = 20
MAX_CONDITIONS = 50
MAX_ARITY = 8
STEPS = 60_000_000  # the default effort; a step is about the work of looking up one tuple
_SECONDS_A_FACT = 8e-6
_WITH_CUTS = 5  # times as long, since each cut is then set in the middle of its gap


def limited(
    task: Task,
    max_conditions: int | None = None,
    max_variables: int | None = None,
    max_rules: int | None = None,
    *,
    needs_positive: bool = True,
) -> Task:
    """The task under the tighter of its own limits and the options'."""
    check_count(option("max_conditions"), max_conditions, 1)
    check_count(option("max_rules"), max_rules, 1)
    bias = replace(
        task.bias,
        max_conditions=tightest(task.bias.max_conditions, max_conditions),
        max_variables=tightest(task.bias.max_variables, max_variables),
        max_rules=tightest(task.bias.max_rules, max_rules),
    )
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
        raise InputError(cause, "Raise it with --max-variables, or in the data's bias.", place)
    for kind, most in bias.max_of_type.items():
        if task.types[task.head].count(kind) > most:
            cause = f"the head of {name} alone has more than {most} variables of type {kind}"
            raise InputError(cause, "Raise that limit.", place)
    for wide, _ in (key for key in (task.head, *bias.relations) if key[1] > MAX_ARITY):
        cause = f"{wide} has more than {MAX_ARITY} arguments"
        raise InputError(cause, "Split it into narrower relations, or forbid it.", place)
    return replace(task, bias=bias)


def stated_limits(task: Task, *, counting: bool = False) -> str:
    """Every limit that the searches have, in words. In `counting`, useless rules matter too."""
    bias = task.bias
    words = [bias.limits(), "only safe, linked and typed rules"]
    if not bias.tests_link:
        words.append("no variable linked only by NOT or !=")
    if bias.compared:
        words.append("every cut between two values of a type")
        words += ["one lower and one upper cut a variable"] if counting else []
        words.append("no variable linked only by a comparison")
    if bias.constants:
        words.append("constants only in conditions that some fact matches")
    if _names_in_heads(task):
        words.append("no constant in a head" if bias.plain else "heads that some positive matches")
    if bias.plain:
        words += ["no comparison"] if bias.numbers else []
        words += ["no _ under NOT"] if _has_blanks(task) else []
    if bias.negation and (bias.recursion or bias.observed):
        words.append("no negated recursive call" if bias.recursion else "no negated target")
    has_repeats = _has_repeats(task)
    if has_repeats and not bias.plain:
        if counting or _may_repeat_unseen(task):
            words.append("a variable twice only where some fact or positive has a value twice")
    elif counting or has_repeats or _may_repeat_unseen(task):
        words.append("no variable twice in a literal")
    return "; ".join(words)


def goes_beyond_plain(task: Task) -> bool:
    """Whether a `flattened` task has rules that a `plain` bias would leave out."""
    wider = task.bias.numbers or _names_in_heads(task) or _has_blanks(task) or _has_repeats(task)
    return bool(wider) and not task.bias.plain


def _names_in_heads(task: Task) -> bool:
    return task.head[1] > 1 and any(map(task.bias.may_name, task.types[task.head]))


def _has_blanks(task: Task) -> bool:
    return task.bias.negation and any(arity > 1 for _, arity in task.bias.relations)


def _has_repeats(task: Task) -> bool:
    tables = [(key, task.facts.get(key, ())) for key in task.bias.relations]
    return any(
        repeats(task.types[key], rows) for key, rows in (*tables, (task.head, task.positives))
    )


def _may_repeat_unseen(task: Task) -> bool:
    """Whether a literal such as `Edge(x, x)` could be true with no fact to match it."""
    bias = task.bias
    kinds = [task.types[key] for key in (task.head, *bias.relations)]
    could = any(len(set(own)) < len(own) for own in kinds)
    return bias.invention or (could and (bias.negation or bias.recursion))


def search_effort(task: Task, time_limit: float | None) -> Effort:
    """The user's time, less what clingo is likely to need to confirm the answer."""
    seconds = Effort(time_limit).seconds_left()
    if seconds and task.bias.priced:  # its rules read few facts, but may have to run in Prolog
        return Effort(seconds - min(max(0, seconds - 1.5) / 6, 1))
    rows = sum(map(len, task.facts.values())) + len(task.positives)
    rows += len(task.listed.negatives) // 4
    rows *= _WITH_CUTS if task.bias.compared else 1
    return Effort(seconds and seconds - min(seconds / 2, rows * _SECONDS_A_FACT)).allowing(STEPS)


def flattened(task: Task, effort: Effort) -> Task:
    """The task with only the relations that rules may use, as plain facts."""
    if task.prolog:
        from pyconcept.logic.prolog.tabling import Tabling

        with task.prolog.session(effort) as session:
            return Tabling(task, session).tabled()
    asked = [Clause(Literal("", ()), (Literal(name, (0,) * n),)) for name, n in task.bias.relations]
    known = replace(task, background=needed(task.background, asked)).known(effort)
    facts = {key: known.get(key, ()) for key in task.bias.relations}
    return replace(task, facts=facts, background=(), kinds=())
