"""The steps of an explanation that are particular to conjunctions.

`spaces/explanations.py` has the algorithms that serve every kind of space. This module gives them
three things:

- a member with the fewest conditions;
- the bias statements that a hypothesis violates;
- *intruders*, which are the hypotheses that fit a subset of the examples but not all of them. Each
  is reported by its *wrong set*, which is the set of the examples that it gets wrong.

Intruders are looked for in three ways, the cheapest first: by a beam search (`intruder_beam.py`),
among the first members of the subset's S and G, and by asking clingo for one directly.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from pyconcept.core.effort import out_of_steps
from pyconcept.core.row_sets import members
from pyconcept.core.text import show, show_name
from pyconcept.errors import LimitError
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.conjunctions.enumeration import (
    Which,
    consequences,
    covered_in,
    is_convex,
    listing_question,
    weakest_in,
)
from pyconcept.spaces.conjunctions.intruder_beam import IntruderBeam
from pyconcept.spaces.conjunctions.presolve import Batch
from pyconcept.spaces.explanations import Examiner
from pyconcept.spaces.where import tree
from pyconcept.tables.bias import Bias
from pyconcept.tables.condition import Condition
from pyconcept.tables.hypothesis import Hypothesis

# Members of S and of G that are tried as intruders in one round. Raising it makes fewer rounds,
# each of which takes longer.
_TRIED = 16
# With mistakes allowed, the rounds can be many and G can be hard to find, so both have a budget.
_QUICK_CONFLICTS = 300  # for G in one round; raising it makes fewer rounds, which take longer
_ROUNDS_STEPS = 60_000_000  # for all the rounds, by default; raising it answers in more spaces
# What a round is charged: a fixed amount, and more for each fact that clingo is given.
_STEPS_PER_ROUND = 200_000
_STEPS_PER_FACT = 100

# The word with which the bias allows the conditions of an operator.
_FEATURES = {"!=": "negation", "in": "sets", "missing": "missing", "known": "missing"}


def simplest(engine: ConjunctionEngine) -> Hypothesis | None:
    """Return a member with the fewest conditions, by `simplest.lp`, or None if there is none."""
    problem = engine.problem
    effort = engine.effort()
    # Core-guided search proves at once that k separate negatives need k conditions.
    question = replace(problem.question("simplest"), options=["--opt-strategy=usc"])
    answer, proved = question.optimum(effort, problem.conflicts(effort))
    if not proved:
        raise out_of_steps()
    if answer is None and engine:
        raise question.rejection("every simplest member")
    return None if answer is None else weakest_in(problem, answer)


def wrong_rows(engine: ConjunctionEngine, hypothesis: Hypothesis) -> int:
    """Return the set of the rows that a hypothesis gets wrong."""
    return engine.covered_examples(hypothesis) ^ engine.positives


# The statements that a hypothesis violates


def violations(engine: ConjunctionEngine, hypothesis: Hypothesis) -> Iterator[str]:
    """Yield what rules a hypothesis out, besides the examples. Each statement is tried alone."""
    bias = engine.data.bias
    conditions = hypothesis.conditions or ()
    features: dict[str, Any] = {name: getattr(bias, name) for name in _FEATURES.values()}
    # These are the bias's own kinds of condition, and any others that the hypothesis has.
    widened = features | {_FEATURES[c.op]: True for c in conditions if c.op in _FEATURES}

    def under(statements: Bias, kinds: dict[str, Any] = widened) -> ConjunctionEngine:
        """Return the space with no examples, and with only these statements and kinds."""
        data = replace(engine.data, bias=replace(statements, **kinds))
        return replace(engine.among(0), data=data, extension=None, formula=None)

    free = under(Bias())
    if not free.contains(hypothesis):
        yield _domain_lacking(conditions) if free.is_presolved else "your programs"
        return
    # A required condition is a candidate whatever its kind.
    needed_kinds = {_FEATURES.get(c.op) for c in conditions if c not in bias.required}
    for name, stated in features.items():
        may_be_lacking = name in needed_kinds and not stated
        if may_be_lacking and not under(Bias(), widened | {name: stated}).contains(hypothesis):
            yield f"disallow {name}"
    statements = [Bias(forbidden=(item,)) for item in bias.forbidden]
    statements += [Bias(required=(item,)) for item in bias.required]
    statements += [] if bias.max_conditions is None else [Bias(max_conditions=bias.max_conditions)]
    yield from (str(one) for one in statements if not under(one).contains(hypothesis))
    if engine.extension and not replace(free, extension=engine.extension).contains(hypothesis):
        yield "the extension"
    for part in tree.conjuncts(engine.formula):
        settled = _with_mistakes_of(engine, hypothesis, part)
        if not replace(free, formula=settled).contains(hypothesis):
            yield f"where {part}"


def _domain_lacking(conditions: Sequence[Condition]) -> str:
    """Return the words for the domain that some conditions go outside of."""
    for condition in conditions:
        attribute = condition.on
        unknown = [value for value in condition.values if value not in attribute.index]
        if unknown and not attribute.numeric:
            return f"the domain of {show_name(attribute.name)}, which has no {show(unknown[0])}"
    return "the domains of the attributes"


def _with_mistakes_of(
    engine: ConjunctionEngine, hypothesis: Hypothesis, formula: tree.Formula
) -> tree.Formula:
    """Return a formula with a hypothesis's own mistakes filled in, so that it needs no rows."""

    def settled(test: tree.MemberTest) -> tree.Formula:
        if not isinstance(test, tree.Mistakes) or test.examples is not None:
            return test
        mistakes = wrong_rows(engine, hypothesis).bit_count()
        holds = tree.COMPARISONS[test.op](mistakes, test.limit)
        return tree.AllOf(()) if holds else tree.AnyOf(())

    return tree.rewritten(formula, settled)


# Intruders


def examiner(engine: ConjunctionEngine, unwanted: tree.Formula | None) -> Examiner | None:
    """Return the examiner of a space, or None if its examples have several allowances."""
    if len(engine.batches) > 1 and engine.errors:
        return None
    engine = replace(engine, time_limit=engine.effort())  # one clock for all the solver calls
    finder = _IntruderFinder(engine, unwanted)
    known, effort = list(finder.known()), engine.effort()
    return Examiner(finder.wrong_sets, engine.errors, effort, engine.strategy, known, finder.needed)


class _IntruderFinder:
    """Finds the intruders that subsets of the examples let in.

    With `unwanted`, only the hypotheses that satisfy that formula count.
    """

    def __init__(self, engine: ConjunctionEngine, unwanted: tree.Formula | None) -> None:
        self._whole, self._unwanted = engine, unwanted
        self._candidates = engine.filtered(unwanted) if unwanted else engine
        self._budget = engine.effort().allowing(_ROUNDS_STEPS)
        can_guess = engine.errors and engine.is_presolved and engine.language.is_free
        self._beam = IntruderBeam(engine, unwanted) if can_guess else None

    def known(self) -> Iterator[int]:
        """Yield the wrong sets of some intruders that need no search, in the textbook's case.

        They are the least generalisations of S that cover a negative.
        """
        engine = self._whole
        if self._unwanted or not (engine.is_presolved and is_convex(engine.problem) and engine):
            return
        data, problem = engine.data, engine.problem
        negatives = data.everyone ^ engine.positives
        for row in members(problem.negatives):
            covered = negatives
            # It covers the negatives that fail only conditions which this row fails too.
            for axis in problem.axes:
                covered &= ~axis.excludable_without(axis.column.codes[row])
            yield covered

    def needed(self) -> int | None:
        """Return the set of the rows that some hypothesis with one mistake too many gets wrong."""
        whole = self._whole
        if not whole.errors:  # allowing one mistake would undo most of the presolve
            return None
        near = whole.tolerating(whole.errors + 1).filtered(tree.Mistakes(">", whole.errors))
        if not near:
            return 0
        rows, effort = list(whole.data.rows()), whole.effort()
        by_some = covered_in(consequences(near.problem, "brave", effort, rows))
        by_all = covered_in(consequences(near.problem, "cautious", effort, rows))
        return (by_some & ~whole.positives) | (whole.positives & ~by_all)

    def wrong_sets(self, rows: int) -> list[int]:
        """Return the wrong sets of some intruders that fit `rows`, or none if there are none."""
        whole = self._whole
        of_subset = self._candidates.among(rows)
        if self._beam and (guessed := self._beam.wrong_sets(rows)):
            self._budget.spend(_STEPS_PER_ROUND)
            return guessed
        if whole.errors:
            fact_count = of_subset.problem.facts.count("\n")
            self._budget.spend(_STEPS_PER_ROUND + _STEPS_PER_FACT * fact_count)
        in_s = self._first(of_subset, "specific")
        if not in_s:
            return []
        in_g = self._quickly_in_g(of_subset) if whole.errors else self._first(of_subset, "general")
        # If some hypotheses are unwanted, then all the candidates are, and each is an intruder.
        if (found := self._wrong_sets_of(in_s + in_g)) or self._unwanted:
            return found
        # If mistakes are not allowed, an intruder that misses a positive has one in S below it,
        # and an intruder that covers a negative has one in G above it.
        if not whole.errors and len(in_s) < _TRIED and len(in_g) < _TRIED:
            return []
        # What covers every positive and excludes the presolve's negatives excludes the others too.
        deciding = whole.data.everyone
        if whole.is_presolved and not whole.errors:
            deciding = whole.positives | whole.problem.negatives
        breach = Batch(deciding, whole.errors, breach=True)
        intruders = replace(of_subset, batches=(*of_subset.batches, breach))
        return self._wrong_sets_of(self._first(intruders, "specific"))

    def _first(self, engine: ConjunctionEngine, which: Which) -> list[Hypothesis]:
        """Return the first few members of S or of G."""
        return list(islice(engine.listing(which).budgeted(), _TRIED))

    def _quickly_in_g(self, engine: ConjunctionEngine) -> list[Hypothesis]:
        """Return those of the first members of G that a short search finds, which may be none."""
        problem, found = engine.problem, []
        answers = listing_question(problem, "general").answers(engine.effort(), _QUICK_CONFLICTS)
        with suppress(LimitError):
            for answer in islice(answers, _TRIED):
                found.append(weakest_in(problem, answer))
        return found

    def _wrong_sets_of(self, hypotheses: list[Hypothesis]) -> list[int]:
        """Return the wrong sets of those of some hypotheses that make too many mistakes."""
        wrong_sets = (wrong_rows(self._whole, hypothesis) for hypothesis in hypotheses)
        return [rows for rows in wrong_sets if rows.bit_count() > self._whole.errors]
