"""Cross-validation: how well a learner's models do on examples that it has not seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from pyconcept.core.effort import Effort
from pyconcept.core.scorecard import Scorecard, Validation
from pyconcept.core.weights import BALANCED, Weights
from pyconcept.errors import ConceptError, InputError, Interrupted, check_count
from pyconcept.search.parallel import spread
from pyconcept.search.settings import Settings

# From examples that can `take` some of themselves, and their weights, to a model that can `score`.
Learner = Callable[[Any, Weights | None, Effort, Settings], Any]


def validated(
    learn: Learner,
    data: Any,
    weights: Weights | None,
    effort: Effort,
    settings: Settings,
    folds: int,
) -> Any:
    """The model for all the examples, with its `validation`."""
    check_count("folds", folds, 2)
    if folds > len(data):
        raise InputError(f"{folds:,} folds need as many examples", f"Use at most {len(data):,}.")
    settings.folder.need_usual_coverage("--folds")
    model = learn(data, weights, Effort(effort.share(folds + 1)), settings)
    if getattr(model, "balanced_by_default", False):
        weights = replace(weights or Weights(), by_class=BALANCED)
    settings = replace(settings, may_balance=False)  # every fold gets the model's costs
    try:
        validation = _cross_validate(learn, data, weights, effort, settings, folds)
    except ConceptError as error:
        return replace(model, notes=(*model.notes, f"Not cross-validated: {error.cause}."))
    except KeyboardInterrupt:
        raise Interrupted(model) from None
    return replace(model, validation=validation)


def _cross_validate(
    learn: Learner,
    data: Any,
    weights: Weights | None,
    effort: Effort,
    settings: Settings,
    folds: int,
) -> Validation:
    """Folds are stratified, and the same on every run. They share the time that is left."""
    if getattr(data, "unlisted", None) and not (weights and weights.by_row):
        subjects = data.subjects()
        if folds > len(subjects):
            raise InputError(f"{folds:,} folds need as many subjects", "Use fewer.")
        found = _cross_validate(learn, subjects, weights, effort, settings, folds)
        return replace(found, baseline=max(len(data.positives), len(data.negatives)) / len(data))
    classes: Sequence[int] = data.class_codes
    order, alone, usual = list(range(len(data))), replace(settings, jobs=None, progress=None), 0
    Random(0).shuffle(order)
    order.sort(key=classes.__getitem__)

    def split(fold: int) -> tuple[object, ...]:
        nonlocal usual
        held = sorted(order[fold::folds])
        kept = sorted(set(order).difference(held))
        ((commonest, _),) = Counter(map(classes.__getitem__, kept)).most_common(1)
        usual += sum(classes[row] == commonest for row in held)
        seconds = effort.share(folds - fold if settings.jobs in (None, 1) else folds)
        return learn, data, weights, kept, held, seconds, alone

    cards = tuple(spread(_trial, map(split, range(folds)), settings.jobs))
    return Validation(cards, usual / len(data))


def _trial(
    learn: Learner,
    data: Any,
    weights: Weights | None,
    kept: list[int],
    held: list[int],
    seconds: float | None,
    settings: Settings,
) -> Scorecard:
    effort, weights = Effort(seconds), weights and weights.take(kept)
    model = learn(data.take(kept), weights, effort, settings)
    card: Scorecard = model.scorecard(data.take(held))
    return card
