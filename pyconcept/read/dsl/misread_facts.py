"""Facts that are valid, but are probably not read as they were meant.

Almost anything of the form `name(a, b)` is a fact, so `max_vars(3).` and `num(0..6).` are not
errors. Every command prints a note on them, and `check` and the editor show their lines.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pyconcept.core.text import quoted
from pyconcept.errors import InputError
from pyconcept.read.dsl.statements import Fact

# Popper's declarations by name and arity. In the advice, {0} stands for the first argument.
_POPPER = {
    ("max_vars", 1): "Write instead: max variables {0}",
    ("max_body", 1): "Write instead: max conditions {0}",
    ("max_clauses", 1): "Write instead: max rules {0}",
    ("head_pred", 2): "Write instead: target {0}",
    ("body_pred", 2): "Remove it. Rules may use every relation, unless a line says: only {0}",
}
# Arguments that look like more than a name. Each key is a group of `_NOT_A_NAME`.
_ADVICE = {
    "range": "A fact has no ranges. Write one for each number: num(0). num(1). num(2).",
    "date": "To compare dates in facts, write each as a number, such as its year or 20140401.",
    "amount": "To compare amounts in facts, write plain numbers with no commas, such as 1200.",
    "list": "A fact has no lists. Write one for each member: likes(ann, tea). likes(ann, jam).",
}
_NOT_A_NAME = re.compile(
    r"(?P<range>-?[0-9]+ ?\.\. ?-?[0-9]+)"
    r"|(?P<date>[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}|[0-9]{1,2}[/.][0-9]{1,2}[/.][0-9]{4})"
    r"|(?P<amount>[$€£][0-9.]+|[0-9.]+ ?[%€])"
    r"|(?P<list>\[.*)"
)


def misread_facts(facts: Sequence[Fact]) -> Iterator[InputError]:
    """Yield the likely misreadings. Of each kind, only the first is given."""
    yield from _popper_declarations(facts)
    yield from _arguments_read_as_names(facts)
    for earlier, fact in pairwise(facts):
        lacks_sign = fact.positive is None and earlier.positive is False
        is_beside = lacks_sign and fact.place.line == earlier.place.line
        if is_beside and fact.atom.name == earlier.atom.name:
            cause = "only the first example on the line is negative"
            yield InputError(cause, "Write one example a line, each with its sign.", fact.place)
            break


def _popper_declarations(facts: Sequence[Fact]) -> Iterator[InputError]:
    unseen = dict(_POPPER)
    for _, (name, arguments, _, _), place in facts:
        if advice := unseen.pop((name, len(arguments)), None):
            cause = f"{name} is read as an ordinary relation, and not as Popper's declaration"
            yield InputError(cause, advice.format(arguments[0].text), place)


def _arguments_read_as_names(facts: Sequence[Fact]) -> Iterator[InputError]:
    # The facts are taken in reverse, so that each word is left with the first one that has it.
    first_use = {w.text: f for f in reversed(facts) for w in f.atom.arguments if not w.quoted}
    matches = list(filter(None, map(_NOT_A_NAME.fullmatch, first_use)))
    for kind, advice in _ADVICE.items():
        if words := [found[0] for found in matches if found[kind]]:
            word = min(words, key=lambda word: first_use[word].place.line)
            suggestion = f"{advice} If it is a name, put it in quotes."
            yield InputError(f"{quoted(word)} is read as a name", suggestion, first_use[word].place)
