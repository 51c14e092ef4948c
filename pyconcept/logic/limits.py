"""The limits of a search for clauses in words, as they are printed with every proof.

"Optimal" means that nothing is better among the rules that these words allow. So they name every
kind of rule that the enumerator leaves out, and they never exclude a rule that it can give. The
oracle in the tests reads them, and searches by brute force what they describe.

A typical result is "at most 6 variables and 10 conditions a rule; only safe, linked and typed
rules; no constants, no comparisons, no negation, no inequality". Semicolons separate the limits,
and a claim breaks its lines at those.

A rule is *safe* if each variable gets its values from a positive condition, *linked* if each
variable is connected to the head, and *typed* if each has one type. A bias is `plain` if it has no
`_`, no constant in a head, and no variable twice in a literal.
"""

from __future__ import annotations

from itertools import compress

from pyconcept.logic.bias import ClauseBias
from pyconcept.logic.builtins import added_builtins
from pyconcept.logic.modes import given_places
from pyconcept.logic.task import Task
from pyconcept.logic.widening import (
    AGGREGATES,
    COMPARISONS,
    COMPUTED,
    KINDS,
    LINKS,
    has_blanks,
    has_head_constants,
    has_repeats,
)

NO_REPEATS = "no variable twice in a literal"
# The family of `enumerate/computed_values.py`. A beam search may offer a rule with any other.
EVERY_AGGREGATE = "every count, sum or mean over one link (a count may have one filter)"
_KINDS_OF_LITERAL = ("constants", COMPARISONS, "negation", "inequality")


def stated_limits(task: Task, *, counting: bool = False, unsafe: Task | None = None) -> str:
    """Return the limits on one rule, for a task whose background is plain facts.

    Some rules can never be in a best answer, so leaving them out is no limit on a search. With
    `counting` they are named too, since a version space would have had them as members.
    `unsafe` is a narrower task whose unsafe rules were searched besides the rules of `task`.
    """
    bias = task.bias
    words = [bias.limits(), _on_safety(task)]
    if unsafe is not None and given_places(unsafe) and bias.unsafe_when_narrower:
        words[1:] = [_on_safety(unsafe), _on_features_with_safe_rules(bias)]
    if bias.has_linking_tests and not bias.tests_link:
        words.append(KINDS[LINKS].absence)
    if bias.numbers:
        words.append("any threshold between two values")
    if counting and (bias.numbers or bias.aggregates):
        words.append("one lower and one upper threshold a variable")
    if bias.numbers:
        words.append("no variable linked only by a comparison")
    words += [*_on_computing(task), *_on_constants(task)]
    if bias.plain and has_blanks(task):
        words.append("no _ under NOT")
    if bias.negation and (bias.recursion or bias.observed):
        words.append("no negated recursive call" if bias.recursion else "no negated target")
    exception = ", except in a built-in" if bias.numbers and added_builtins() else ""
    words += [limit + exception for limit in _on_repeats(task, counting)]
    if absent := [KINDS[name].absence for name in _KINDS_OF_LITERAL if not KINDS[name].is_in(task)]:
        words.append(", ".join(absent))
    return "; ".join(words)


def _on_computing(task: Task) -> list[str]:
    """Return the limits on built-ins that compute a number, and on aggregates."""
    bias, words = task.bias, []
    if bias.computes:
        words.append("no computed number as the input of a computation")
        words += [] if bias.computed_values else [KINDS[COMPUTED].absence]
    if bias.aggregates is not None:
        words.append(EVERY_AGGREGATE if bias.aggregates else KINDS[AGGREGATES].absence)
    return words


def _on_safety(task: Task) -> str:
    """Return which rules are safe, linked and typed enough to be tried."""
    places = [str(place + 1) for place in given_places(task)]
    if not places:
        return "only safe, linked and typed rules"
    given = f"{'arguments' if places[1:] else 'argument'} {', '.join(places)}"
    return f"only linked and typed rules, safe except in the head's {given}"


def _on_features_with_safe_rules(bias: ClauseBias) -> str:
    """Return the limit that keeps unsafe rules apart from some features."""
    features = {
        "recursion": bias.recursion,
        "an invented relation": bias.invention,
        "an aggregate": bias.aggregates,
        "a built-in": bias.computes,
    }
    return f"only safe rules in a program with {' or '.join(compress(features, features.values()))}"


def _on_constants(task: Task) -> list[str]:
    """Return the limits on constants. One is tried only where some tuple has it."""
    bias, words = task.bias, []
    if bias.constants:
        calls = "some positive or " if bias.recursion else ""
        invented = "some invented tuple or " if bias.invention else ""
        words.append(f"constants only in conditions that {calls}{invented}some fact matches")
    if has_head_constants(task):
        matched = "some positive or invented tuple" if bias.invention else "some positive"
        words.append("no constant in a head" if bias.plain else f"heads that {matched} matches")
    return words


def _on_repeats(task: Task, counting: bool) -> list[str]:
    """Return the limit on a variable that occurs twice in one literal, if it matters.

    A literal such as `Edge(x, x)` is tried only if some tuple matches it.
    """
    bias = task.bias
    # Under `NOT`, or in a recursive call, such a literal can be true although no fact matches it.
    signatures = [task.types[key] for key in (task.head, *bias.relations)]
    could_repeat = any(len(set(types)) < len(types) for types in signatures)
    omission_matters = (
        counting or bias.invention or (could_repeat and (bias.negation or bias.recursion))
    )
    is_matched = has_repeats(task)
    if bias.plain or not is_matched:
        return [NO_REPEATS] if omission_matters or is_matched else []
    tuples = "fact, positive or invented tuple" if bias.invention else "fact or positive"
    only_matched = f"a variable twice only where some {tuples} has a value twice"
    return [only_matched] if omission_matters else []
