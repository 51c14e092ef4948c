"""Facts that are valid, but are probably not read as they were meant.

Almost anything of the form `name(a, b)` is a fact, so `max_vars(3).` and `num(0..6).` are not
errors. Every command prints a note on them, and `check` and the editor show their lines.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pyconcept.core.text import fold, quoted
from pyconcept.errors import InputError, did_you_mean
from pyconcept.read.dsl.statements import Fact, TargetDeclaration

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
    "missing": "A fact has no missing values. Leave out a fact that you do not know.",
}
_NOT_A_NAME = re.compile(
    r"(?P<range>-?[0-9]+ ?\.\. ?-?[0-9]+)"
    r"|(?P<date>[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}|[0-9]{1,2}[/.][0-9]{1,2}[/.][0-9]{4})"
    r"|(?P<amount>[$€£][0-9.]+|[0-9.]+ ?[%€])"
    r"|(?P<list>\[.*)"
    r"|(?P<missing>\?)"
)


def misread_facts(
    facts: Sequence[Fact], targets: Sequence[TargetDeclaration]
) -> Iterator[InputError]:
    """Yield the likely misreadings. Of each kind, only the first is given."""
    yield from _popper_declarations(facts)
    yield from _arguments_read_as_names(facts)
    if targets:  # without one, examples of two relations are an error
        yield from misspelt_examples(facts, targets[-1].name)
    for earlier, fact in pairwise(facts):
        lacks_sign = fact.positive is None and earlier.positive is False
        is_beside = lacks_sign and fact.place.line == earlier.place.line
        if is_beside and fact.atom.name == earlier.atom.name:
            cause = "only the first example on the line is negative"
            yield InputError(cause, "Write one example a line, each with its sign.", fact.place)
            break


def misspelt_examples(facts: Sequence[Fact], target: str | None) -> Iterator[InputError]:
    """Yield each example whose relation has nearly the name of the target, and no other use.

    If no target is declared, it is taken to be the relation with the most examples.
    """
    examples = [fact for fact in facts if fact.positive is not None]
    if not examples:
        return
    target = target or Counter(fact.atom.name for fact in examples).most_common(1)[0][0]
    others = [fact for fact in examples if fact.atom.name != target]
    uses = Counter(fact.atom.name for fact in facts) if others else Counter()
    for _, atom, place in others:
        is_rare = uses[atom.name] == 1 and fold(atom.name) != fold(target)
        if is_rare and (suggestion := did_you_mean(atom.name, [target])):
            cause = f"this is the only example of {atom.name}"
            start = max(place.text.find(atom.name, max(place.column - 1, 0)), 0)
            at_name = place._replace(column=start + 1, width=len(atom.name))
            yield InputError(cause, suggestion.strip(), at_name)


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
