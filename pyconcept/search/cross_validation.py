"""Stratified k-fold cross-validation, for any learner of rule lists or programs.

It estimates how well the learner's models do on examples that they have not seen.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from pyconcept.core.effort import Effort
from pyconcept.core.scorecard import Scorecard, Validation
from pyconcept.core.weights import BALANCED, Weights
from pyconcept.errors import ConceptError, InputError, Interrupted, option
from pyconcept.search.job import Job
from pyconcept.search.parallel import spread

# From a job, whose data can `take` some of its examples, to a model that can `score`.
Learner = Callable[[Job[Any]], Any]


def validated(learn: Learner, job: Job[Any], folds: int) -> Any:
    """Return the model for all the examples, with its `validation`."""
    data, weights = job.data, job.weights
    if folds > len(data):
        raise InputError(f"{folds:,} folds need as many examples", f"Use at most {len(data):,}.")
    job.strategy.need_usual_coverage(option("folds"))
    model = learn(replace(job, effort=Effort(job.effort.share(folds + 1))))
    if model.balanced_by_default:
        weights = replace(weights or Weights(), by_class=BALANCED)
    try:  # every fold gets the model's costs
        validation = _cross_validate(learn, replace(job, weights=weights, may_balance=False), folds)
    except ConceptError as error:
        return replace(model, notes=(*model.notes, f"Not cross-validated: {error.cause}."))
    except KeyboardInterrupt:
        raise Interrupted(model) from None
    if job.options["min_recall"] or job.options["max_flagged"]:
        note = f"Lists learned this way flag {validation.flagged:.1%} of the held-out rows."
        model = replace(model, notes=(*model.notes, note))
    return replace(model, validation=validation)


def _cross_validate(learn: Learner, job: Job[Any], folds: int) -> Validation:
    """Learn and score a model for each fold. The folds share the time that is left.

    The examples are shuffled with a fixed seed and sorted by class, and fold k takes every k-th
    one. Where the negatives are too many to list, whole groups of examples with the same first
    argument are dealt out instead.
    """
    data = job.data
    weights = job.weights
    jobs = job.options["jobs"]
    if getattr(data, "unlisted", None) and not (weights and weights.by_row):
        subjects = data._subjects()
        if folds > len(subjects):
            raise InputError(f"{folds:,} folds need as many subjects", "Use fewer.")
        found = _cross_validate(learn, replace(job, data=subjects), folds)
        return replace(found, baseline=max(len(data.positives), len(data.negatives)) / len(data))
    classes: Sequence[int] = data.class_codes
    order = list(range(len(data)))
    Random(0).shuffle(order)
    order.sort(key=classes.__getitem__)
    in_one_worker = job.with_options(jobs=None, progress=None)
    baseline_hits = []  # for each fold, the held-out examples of the commonest class in training

    def arguments_of_trial(fold: int) -> tuple[object, ...]:
        held = sorted(order[fold::folds])
        kept = sorted(set(order).difference(held))
        ((commonest, _),) = Counter(map(classes.__getitem__, kept)).most_common(1)
        baseline_hits.append(sum(classes[row] == commonest for row in held))
        seconds = job.effort.share(folds - fold if jobs in (None, 1) else folds)
        return learn, in_one_worker, kept, held, seconds

    cards = tuple(spread(_trial, map(arguments_of_trial, range(folds)), jobs))
    return Validation(cards, sum(baseline_hits) / len(data))


def _trial(
    learn: Learner, job: Job[Any], kept: list[int], held: list[int], seconds: float | None
) -> Scorecard:
    """Learn from the `kept` examples, and score the model on the `held` ones."""
    weights = job.weights and job.weights.take(kept)
    model = learn(replace(job, data=job.data.take(kept), weights=weights, effort=Effort(seconds)))
    card: Scorecard = model._scorecard(job.data.take(held))
    return card
