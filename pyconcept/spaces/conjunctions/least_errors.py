"""The fewest mistakes that any conjunction makes, for `errors="min"`.

That is the number of mistakes of the most accurate rule, so the branch and bound for the best rule
finds and proves it. The version space's own programs must then accept the number. Under edited
programs the number is found by bisection, with one solver call for each guess.

The branch and bound may find a good rule without proving it the best, as on many numeric columns.
If that rule makes few mistakes, the presolve leaves a small problem, and bisection ends the proof.
"""

from __future__ import annotations

from bisect import bisect_left
from contextlib import suppress
from dataclasses import replace

from pyconcept.core.effort import Effort
from pyconcept.errors import InputError, LimitError, NoAnswerError, option
from pyconcept.solver.question import Rejected
from pyconcept.spaces.conjunctions.algebra import with_rows
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.conjunctions.number_scales import ExactScale
from pyconcept.tables.condition import Condition
from pyconcept.tables.dataset import Dataset

_RULE_SEARCH_SHARE = 0.9  # of a time limit; the rest is kept for bisection
_FEW_FACTS = 100_000  # in a problem that bisection is tried on; raising it delays a refusal


def least_errors(engine: ConjunctionEngine) -> int:
    """Return the fewest mistakes of any hypothesis. Raises `LimitError` if it can't be proved.

    `engine.tolerating(n)` is the space that allows n mistakes, and it is true if it has a member.
    """
    engine = replace(engine, time_limit=engine.effort())  # one clock for all the searches
    if engine.tolerating(0):
        return 0
    if not engine.is_presolved:
        return _fewest_between(engine, 1, engine.data.size + 1)
    (errors, is_proved), positives = _most_accurate_rule(engine), engine.positives.bit_count()
    if not is_proved:
        return _proved_by_bisection(engine, min(errors, positives))
    if _rules_may_differ(engine):
        return _fewest_near(engine, min(errors, engine.data.size))
    if errors <= positives:
        engine.confirm(bool(engine.tolerating(errors)), "the fewest mistakes")
        return errors
    # What is left are the hypotheses that cover no positive, and each of them misses them all.
    if engine.tolerating(positives):
        return positives
    return _fewest_between(engine, positives, errors)


def _most_accurate_rule(engine: ConjunctionEngine) -> tuple[int, bool]:
    """Return the mistakes of the best rule that covers a positive, and whether that is proved.

    If no rule covers one, the number is more than all the rows.
    """
    from pyconcept.search.best_rule import RuleSearch
    from pyconcept.tables.best_rule.language import TableLanguage

    data, certain_mistakes = _with_outer_rows(engine)
    # Unlike rules, hypotheses test for missing values only if the bias says so.
    bias = replace(data.bias, missing=bool(data.bias.missing), negation=bool(data.bias.negation))
    seconds = engine.effort().seconds_left()
    effort = Effort(seconds and seconds * _RULE_SEARCH_SHARE)
    language = TableLanguage(replace(data, bias=bias), effort, engine.extension)
    search = RuleSearch(language, "accuracy")
    positive = data.find_class()
    try:
        best = search.best(search.goals(labels=[positive]))
    except (LimitError, Rejected):
        raise
    except NoAnswerError:
        return engine.data.size + 1, True
    missed = data.rows_of(positive).bit_count() - (best.rule.correct or 0)
    return missed + (best.rule.wrong or 0) - certain_mistakes, best.optimal


def _proved_by_bisection(engine: ConjunctionEngine, found: int) -> int:
    """Return the fewest mistakes, given the best so far, if the problem is small enough."""
    with suppress(InputError, LimitError):  # too many facts, or too little effort
        if engine.tolerating(found).problem.facts.count("\n") <= _FEW_FACTS:
            return _fewest_near(engine, found)
    raise LimitError(
        f"the fewest mistakes could not be proved; the best found is {found}",
        f"Use {option('errors', found)}, or give it longer with {option('time_limit')}. "
        f"With {option('terms', 1)}, or more, only short conjunctions are tried.",
    )


def _with_outer_rows(engine: ConjunctionEngine) -> tuple[Dataset, int]:
    """Return the data with rows that let a rule put a bound beyond every example, if that can help.

    A rule's thresholds lie between two rows, but a hypothesis may need an outer bound: to reject
    missing values, or to satisfy a constraint. So one row is added below all the numbers and one
    above them. Each is added as a positive and as a negative, which costs every rule exactly one
    mistake. The number of those mistakes is returned too.
    """
    data, language = engine.data, engine.language
    lines = {k: s for k, s in language.scales.items() if isinstance(s, ExactScale)}
    has_missing = any(line.column.missing for line in lines.values())
    negative = next((label for label in data.classes if label != data.positive), None)
    if not lines or negative is None or not (has_missing or language.constrains_numbers):
        return data, 0
    columns = range(len(data.attributes))
    below = tuple(lines[k].value(lines[k].first) if k in lines else None for k in columns)
    above = tuple(lines[k].value(lines[k].last) if k in lines else None for k in columns)
    return with_rows(data, [below, below, above, above], [data.find_class(), negative] * 2), 2


def _rules_may_differ(engine: ConjunctionEngine) -> bool:
    """Return whether constraints look at bounds on numbers, which a rule writes differently."""
    language, bias = engine.language, engine.data.bias
    stated = [item for item in (*bias.forbidden, *bias.required) if isinstance(item, Condition)]
    uses = engine.extension.uses if engine.extension else ()
    has_no_values = any(not engine.data.columns[k].values for k in language.numbers)
    return bool(language.numbers) and (
        has_no_values
        or any(condition.on.has_cuts for condition in stated)
        or any(use.name == "condition" for use in uses)
    )


def _fewest_near(engine: ConjunctionEngine, guess: int) -> int:
    """Return the fewest mistakes that leave a member. It is quickest if the guess is right."""
    if not engine.tolerating(guess):
        return _fewest_between(engine, guess + 1, engine.data.size + 1)
    return _fewest_between(engine, 1, guess - 1) if engine.tolerating(guess - 1) else guess


def _fewest_between(engine: ConjunctionEngine, start: int, stop: int) -> int:
    """Return the first number of mistakes from `start` that leaves a member, or else `stop`."""
    errors = start + bisect_left(range(start, stop), True, key=lambda n: bool(engine.tolerating(n)))
    if errors > engine.data.size:
        raise NoAnswerError(f"{engine.authority} allow no hypothesis at all", "Loosen them.")
    return errors
