"""A program's mistakes among the negatives of an unlisted world."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.logic.clause import Clause, Facts, Literal, Row
from pyconcept.logic.evaluate.coverage import WorldCounter
from pyconcept.logic.evaluate.elimination import CodedFacts
from pyconcept.logic.evaluate.least_model import firings
from pyconcept.logic.unlisted import Unlisted

MAX_NAMED = 100_000  # wrong tuples that a scorecard lists


class WrongTuples(NamedTuple):
    """The negatives that some rules derive."""

    of_rules: list[int]
    total: int
    named: list[Row]  # all of them, unless they are too many


def wrong_tuples(rules: Sequence[Clause], model: Facts, world: Unlisted) -> WrongTuples:
    """`model` has every relation that the rules read, the target too."""
    facts, plain = dict(model), list(rules)
    for number, rule in enumerate(rules):
        if any(literal.result is not None for literal in rule.body):  # only clingo computes
            derived = Literal(f"\0{number}", rule.head.arguments)
            (facts[derived.signature],) = firings(
                [rule], model, Effort(), None, rule.head.signature
            )
            plain[number] = Clause(rule.head, (derived,))
    counter = WorldCounter(CodedFacts(facts, Effort()), world)
    named: dict[Row, None] = {}
    for rule in plain:
        if len(named) < MAX_NAMED:
            named.update(dict.fromkeys(islice(counter.rows(rule), MAX_NAMED)))
    total = len(named) if len(named) < MAX_NAMED else counter.count_any(plain)
    return WrongTuples([counter.count([rule]) for rule in plain], total, list(named)[:MAX_NAMED])
