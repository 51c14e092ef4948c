"""scikit-learn classifiers. They take strings, numbers and missing values as they come."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_array, column_or_1d
    from sklearn.utils.class_weight import compute_class_weight
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("pyconcept.sklearn needs scikit-learn: pip install scikit-learn") from error

from pyconcept.errors import InputError
from pyconcept.learners.rule_lists import checked_weights, learn_rules
from pyconcept.model.attribute import Attribute
from pyconcept.model.dataset import Dataset
from pyconcept.model.table import Table
from pyconcept.reading.tables.frames import FrameColumns, from_arrays, unmasked

__all__ = ["RuleClassifier", "VersionSpaceClassifier"]


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    nominal: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = tags.input_tags.allow_nan = True
        return tags

    def _checked(self, X: Any, reset: bool) -> Any:
        if not hasattr(X, "columns"):
            kept = object if isinstance(X, list | tuple) else None  # or 1 beside "a" becomes "1"
            X = check_array(unmasked(X), dtype=kept, ensure_all_finite=False, estimator=self)
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def _dataset(self, X: Any, y: Any) -> tuple[Dataset, Any]:
        """The examples, and each one's position in `classes_`."""
        X = self._checked(X, reset=True)
        if y is None:
            raise ValueError("This classifier requires y to be passed, but the target y is None")
        labels = column_or_1d(unmasked(y), warn=True)
        if labels.dtype.kind == "f":
            check_array(labels, ensure_2d=False, input_name="y")
        data = from_arrays(X, y if hasattr(y, "name") else labels, nominal=self.nominal)
        # One row of each class says all that sorting every label would, and far sooner.
        _, firsts, codes = np.unique(data.labels.codes, return_index=True, return_inverse=True)
        check_classification_targets(np.tile(labels[firsts], 2))
        self.classes_, places = np.unique(labels[firsts], return_inverse=True)
        self._labels = [str(data.labels[row]) for row in firsts[np.argsort(places)]]
        self._attributes = data.attributes
        self._short = [str(dtype).lower() == "float32" for dtype in getattr(X, "dtypes", ())]
        return data, places[codes]

    def _table(self, X: Any, used: Sequence[Attribute] | None = None) -> Table:
        """The rows of X. Columns go by position, since scikit-learn has checked any names."""
        check_is_fitted(self)
        raw = FrameColumns(self._checked(X, reset=False), strict=False)
        for k in np.flatnonzero(self._short):
            if raw.columns[k].dtype == float:  # a frame's `.values` are widened to one type
                narrow = raw.columns[k].astype(np.float32)
                if np.array_equal(narrow, raw.columns[k], equal_nan=True):
                    raw.columns[k] = narrow
        wanted = set(self._attributes if used is None else used)
        read = {a: raw.read(k, a)[1] for k, a in enumerate(self._attributes) if a in wanted}
        return Table(tuple(read), tuple(read.values()), raw.size)


class RuleClassifier(_Classifier):
    """A rule list, in `rules_` after `fit`. The parameters are those of `pyconcept learn`."""

    def __init__(
        self,
        method: str = "best",
        *,
        max_rules: int | None = None,
        max_conditions: int | None = None,
        negation: bool | None = None,
        beam: int | None = None,
        positive: Any = None,
        nominal: Any = None,
        class_weight: Any = None,
        extend: Any = None,
        time_limit: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.negation = negation
        self.beam = beam
        self.positive = positive
        self.nominal = nominal
        self.class_weight = class_weight
        self.extend = extend
        self.time_limit = time_limit
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        data, classes = self._dataset(X, y)
        weights = self._weights(classes, sample_weight)
        options = self.get_params()
        options["jobs"] = options.pop("n_jobs")
        del options["nominal"], options["class_weight"]
        self.rules_ = rules = learn_rules(data, weights=weights, **options)

        cells = np.array(rules.fired(data)) * len(self.classes_) + classes
        shape = len(rules) + 1, len(self.classes_)
        counts: Any = np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)
        if weights is not None and (weights % 1).any():
            counts /= weights[weights > 0].mean()
        self._predicted = np.array([self._labels.index(str(label)) for label in rules.labels])
        # Laplace's estimate, in which a rule's own class always comes out first.
        own = np.arange(len(counts)), self._predicted
        counts = counts + (counts.sum(0) > 0)
        counts[own] = counts.max(1) + 1e-6 * (counts.argmax(1) != self._predicted)
        self._shares = counts / counts.sum(1, keepdims=True)
        return self

    def _weights(self, classes: Any, given: Any) -> Any:
        weights = None if given is None else checked_weights(given, len(classes))
        if self.class_weight is None:
            return weights
        weights = np.ones(len(classes)) if weights is None else weights
        totals = np.bincount(classes, weights)
        if self.class_weight == "balanced":
            factors = np.divide(1, totals, out=np.zeros(len(totals)), where=totals > 0)
        else:
            factors = compute_class_weight(
                self.class_weight, classes=self.classes_, y=self.classes_
            )
        # Class weights say which mistakes matter, not that more rows were seen.
        return weights * factors[classes] * (totals.sum() / ((totals * factors).sum() or 1))

    def apply(self, X: Any) -> Any:
        """The position in `rules_` of the rule that decides each row; `len(rules_)` is ELSE."""
        check_is_fitted(self)
        return np.array(self.rules_.fired(self._table(X, self.rules_.used)), int)

    def predict(self, X: Any) -> Any:
        fired = self.apply(X)
        return self.classes_[self._predicted[fired]]

    def predict_proba(self, X: Any) -> Any:
        """The classes' smoothed shares among the training rows of the rule that decides."""
        fired = self.apply(X)
        return self._shares[fired]


class VersionSpaceClassifier(_Classifier):
    """The vote of the conjunctions that fit two classes best; they are in `space_` after `fit`."""

    def __init__(
        self,
        *,
        errors: int | str = "min",
        positive: Any = None,
        nominal: Any = None,
        extend: Any = None,
        time_limit: float | None = None,
    ) -> None:
        self.errors = errors
        self.positive = positive
        self.nominal = nominal
        self.extend = extend
        self.time_limit = time_limit

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        from pyconcept.space.version_space import version_space

        data, _ = self._dataset(X, y)
        if len(self.classes_) != 2:
            cause = "y has only one class" if len(self.classes_) < 2 else "y has over two classes"
            mend = "Only binary classification is supported. See OneVsRestClassifier."
            raise InputError(cause, mend)
        usual = data.positive or self._labels[1]
        positive = data.find_class(usual if self.positive is None else self.positive)
        limits = {"extend": self.extend, "time_limit": self.time_limit}
        space = version_space(data, positive=positive, errors=self.errors, **limits)
        if space.is_empty:
            raise InputError("no conjunction fits the examples", 'Use errors="min".')
        self.space_, self._positive = space, self._labels.index(positive)
        return self

    def predict_proba(self, X: Any) -> Any:
        """The share of the members that vote for each class; half each where uncounted."""
        rows, shares = list(self._table(X).rows()), {}
        for row in dict.fromkeys(rows):
            verdict, yes, no = self.space_.classify(row)
            if yes is None or no is None:
                yes, no = verdict != "negative", verdict != "positive"
            shares[row] = yes / (yes + no)
        positive = np.array([shares[row] for row in rows], float)
        return np.column_stack([1 - positive, positive][:: 1 if self._positive else -1])

    def predict(self, X: Any) -> Any:
        """The majority's vote. A tie goes to the first of `classes_`."""
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(1)]
