"""The scikit-learn classifiers. They accept strings, numbers and missing values without encoding.

Each one turns X and y into a `Dataset`, and passes its parameters to the function of the same job
in `api.py`. This module only adapts those functions to scikit-learn's conventions.
"""

from __future__ import annotations

import inspect
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, TypeAlias, Unpack, cast

import numpy as np

from pyconcept.core.option import checked, declared, documented, takes
from pyconcept.options import (
    Columns,
    RuleClassifierKeywords,
    RuleClassifierParameters,
    SpaceClassifierKeywords,
    SpaceClassifierParameters,
)
from pyconcept.read.files import parse
from pyconcept.tables.candidates.constraints import read_extension

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_array, column_or_1d
    from sklearn.utils.class_weight import compute_class_weight
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("pyconcept.sklearn needs scikit-learn: pip install scikit-learn") from error

from pyconcept import api
from pyconcept.core.weights import BALANCED, EQUAL, Cost, checked_weights
from pyconcept.errors import InputError
from pyconcept.read.instances import Rows, to_table
from pyconcept.read.tables.frames import frame_parts, from_arrays, unmasked
from pyconcept.tables.lists.sample import MAX_ROWS, even_draw

if TYPE_CHECKING:
    from pyconcept import Dataset, RuleList, VersionSpace
    from pyconcept.spaces.rule_sets.space import DisjunctiveSpace

Labels: TypeAlias = np.ndarray[tuple[int], np.dtype[np.generic]]
Positions: TypeAlias = np.ndarray[tuple[int], np.dtype[np.intp]]
Shares: TypeAlias = np.ndarray[tuple[int, int], np.dtype[np.float64]]

__all__ = ["RuleClassifier", "VersionSpaceClassifier"]


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """What both classifiers share: storing parameters, and reading X and y."""

    nominal: Columns
    classes_: Labels

    if TYPE_CHECKING:

        def score(self, X: Rows, y: object, sample_weight: object = None) -> float: ...

    def _store(self, group: type, given: Mapping[str, object]) -> None:
        """Keep each parameter as it is given. As scikit-learn asks, `fit` checks the values."""
        checked(group, dict.fromkeys(given))  # refuses an unknown keyword
        for name, known in declared(group).items():
            setattr(self, name, given.get(name, known.default))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = tags.input_tags.allow_nan = True
        return tags

    def _checked(self, X: Any, reset: bool) -> Any:
        """Return X after scikit-learn's checks. With `reset`, remember its columns for later."""
        if not hasattr(X, "columns"):
            kept = object if isinstance(X, list | tuple) else None  # or NumPy would make 1 a string
            X = check_array(unmasked(X), dtype=kept, ensure_all_finite=False, estimator=self)
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def _dataset(self, X: Any, y: Any) -> tuple[Dataset, Any]:
        """Return the training examples, and the position in `classes_` of each one's class."""
        X = self._checked(X, reset=True)
        if y is None:
            raise ValueError("This classifier requires y to be passed, but the target y is None")
        labels = column_or_1d(unmasked(y), warn=True)
        if labels.dtype.kind == "f":
            check_array(labels, ensure_2d=False, input_name="y")
        data = from_arrays(X, y if hasattr(y, "name") else labels, nominal=self.nominal)
        # Check and sort only one label of each class, which is much faster than all the labels.
        _, firsts, codes = np.unique(data.labels.codes, return_index=True, return_inverse=True)
        check_classification_targets(np.tile(labels[firsts], 2))
        self.classes_, places = np.unique(labels[firsts], return_inverse=True)
        self._labels = [str(data.labels[row]) for row in firsts[np.argsort(places)]]
        self._names = data.names
        self._was_float32 = [str(dtype).lower() == "float32" for dtype in getattr(X, "dtypes", ())]
        return data, places[codes]

    def _columns(self, X: Rows) -> dict[str, Any]:
        """Return the columns of X under their training names. scikit-learn checks their order."""
        check_is_fitted(self)
        columns = [column.array for column in frame_parts(self._checked(X, reset=False)).columns]
        for k in np.flatnonzero(self._was_float32):
            if columns[k].dtype == float:  # `frame.values` widens float32, so narrow it again
                narrow = columns[k].astype(np.float32)
                columns[k] = narrow if np.array_equal(narrow, columns[k], True) else columns[k]
        return dict(zip(self._names, columns, strict=True))


class RuleClassifier(_Classifier):
    """A scikit-learn classifier that learns a readable rule list.

    Parameters
    ----------
    {options}

    Attributes
    ----------
    rules_ : RuleList
        The rules that make every prediction.
    classes_ : ndarray
        The class labels, sorted.
    """

    class_weight: Mapping[int, float] | Mapping[str, float] | str | None

    @takes(RuleClassifierParameters)
    def __init__(self, method: str = "best", **options: Unpack[RuleClassifierKeywords]) -> None:
        self._store(RuleClassifierParameters, {"method": method, **options})

    __doc__ = documented(__doc__, RuleClassifierParameters, inspect.signature(__init__))

    def fit(self, X: Rows, y: object, sample_weight: Collection[float] | None = None) -> Self:
        """Learn the rule list, and return the classifier.

        Parameters
        ----------
        X : array-like or data frame
            The training rows. Cells may be strings, numbers, dates or missing.
        y : array-like
            The class of each row.
        sample_weight : array-like, optional
            The importance of each row. If all are whole numbers, each means that many copies of its
            row. Otherwise only their ratios matter.
        """
        data, classes = self._dataset(X, y)
        options = self.get_params()
        del options["nominal"], options["class_weight"]
        given = None if sample_weight is None else np.asarray(sample_weight, float)
        examples, costs = self._costed(data, classes, given)
        rules = api.learn_rules(examples, **costs, **options)
        if examples is not data:  # rows were repeated, but coverage counts each one once
            rules = replace(rules.recorded(data), notes=rules.notes)
        self.rules_: RuleList = rules
        if given is not None:
            self._weigh_records(data, classes, given)
        self._predicted: Positions = np.array([self._labels.index(str(c)) for c in rules._labels])
        self._shares: Shares = np.array(
            [[shares[label] for label in self._labels] for shares in self.rules_._estimates()]
        )
        return self

    def _weigh_records(self, data: Dataset, classes: Any, weights: Any) -> None:
        """Recount each rule's coverage with the sample weights, so that probabilities use them.

        Whole weights count as copies of a row. Other weights are scaled to a mean of one.
        """
        rules, records = self.rules_, self.rules_._records
        assert records is not None
        totals = np.zeros((len(rules) + 1, len(self.classes_)))
        np.add.at(totals, (rules.fired(data), classes), weights)
        if (weights % 1).any():
            totals /= weights[weights > 0].mean()
        ordered = totals[:, list(map(self._labels.index, records.classes))]
        weighed = replace(records, weights=tuple(map(tuple, ordered.tolist())))
        self.rules_ = rules._with_records(weighed)

    def _costed(self, data: Dataset, classes: Any, weights: Any) -> tuple[Dataset, dict[str, Any]]:
        """Return the rows to learn from, and the keywords of `learn_rules` for their costs."""
        cost: Cost = BALANCED
        if weights is not None:
            checked_weights(weights, len(data))
        if self.class_weight != BALANCED:
            factors = compute_class_weight(
                self.class_weight, classes=self.classes_, y=self.classes_
            )
            named = {label: f for label, f in zip(self._labels, factors, strict=True) if f}
            cost = EQUAL if self.class_weight is None else named
            if not factors.all():
                weights = (factors != 0)[classes] * (1.0 if weights is None else weights)
        if weights is None or (weights % 1).any() or not weights.any():
            return data, {"cost": cost, "weights": weights}
        # In scikit-learn a whole weight is that many repeats of the row.
        size = int(min(weights.sum(), max(MAX_ROWS, len(data))))
        return data.take(even_draw(weights, size).tolist()), {"cost": cost}

    def apply(self, X: Rows) -> Positions:
        """Return the position in `rules_` of the rule that decides each row.

        The position `len(rules_)` stands for ELSE.

        Parameters
        ----------
        X : array-like or data frame
            The rows to classify, with the columns that `fit` had.
        """
        columns = self._columns(X)
        return np.array(self.rules_.fired(self.rules_._checked_for_drift(columns)), np.intp)

    def predict(self, X: Rows) -> Labels:
        """Return the class that the rules give to each row.

        Parameters
        ----------
        X : array-like or data frame
            The rows to classify, with the columns that `fit` had.
        """
        fired = self.apply(X)
        return self.classes_[self._predicted[fired]]

    def predict_proba(self, X: Rows) -> Shares:
        """Return each row's probability of each class, in the order of `classes_`.

        It is the class's share of the training rows that the same rule decided, with one row added
        to each class.

        Parameters
        ----------
        X : array-like or data frame
            The rows to classify, with the columns that `fit` had.
        """
        fired = self.apply(X)
        return self._shares[fired]


class VersionSpaceClassifier(_Classifier):
    """A scikit-learn classifier for two classes, in which a whole version space votes.

    Parameters
    ----------
    {options}

    Attributes
    ----------
    space_ : VersionSpace or DisjunctiveSpace
        The conjunctions, or with `terms` the rule sets, that fit the examples best.
    classes_ : ndarray
        The two class labels, sorted.
    """

    positive: object

    @takes(SpaceClassifierParameters)
    def __init__(
        self, *, errors: int | str = "min", **options: Unpack[SpaceClassifierKeywords]
    ) -> None:
        self._store(SpaceClassifierParameters, {"errors": errors, **options})

    __doc__ = documented(__doc__, SpaceClassifierParameters, inspect.signature(__init__))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True
        return tags

    def fit(self, X: Rows, y: object) -> Self:
        """Build the version space, and return the classifier.

        Parameters
        ----------
        X : array-like or data frame
            The training rows. Cells may be strings, numbers, dates or missing.
        y : array-like
            The class of each row. There must be exactly two classes.
        """
        data, _ = self._dataset(X, y)
        if len(self.classes_) != 2:
            cause = "y has only one class" if len(self.classes_) < 2 else "y has over two classes"
            suggestion = "Only binary classification is supported. See OneVsRestClassifier."
            raise InputError(cause, suggestion)
        usual = data.positive or self._labels[1]
        positive = data.find_class(usual if self.positive is None else self.positive)
        options = self.get_params() | {"positive": positive}
        del options["nominal"]
        if options["terms"] is not None:  # an estimator weighs the classes only if it is told to
            options["cost"] = EQUAL
        space = api.version_space(data, **options)
        if space.is_empty:
            raise InputError("no conjunction fits the examples", 'Use errors="min".')
        self.space_: VersionSpace | DisjunctiveSpace = space
        self._positive = self._labels.index(positive)
        # Its file may be gone by the time that a pickle is loaded.
        extension = read_extension(options["extend"], data)
        self._options = options | {"extend": extension and extension.as_option()}
        self._examples = data
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the examples as text, in place of the space, which is built again from them."""
        state = dict(super().__getstate__())
        if state.pop("space_", None) is not None:
            state["_examples"] = str(self._examples)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_examples" in state:
            self._examples = cast("Dataset", parse(state["_examples"]))
            self.space_ = api.version_space(self._examples, **self._options)

    def predict_proba(self, X: Rows) -> Shares:
        """Return the share of the members that vote for each class.

        It is 0 or 1 only where they all agree. If they can't be counted, any other share is a half.

        Parameters
        ----------
        X : array-like or data frame
            The rows to classify.
        """
        from pyconcept.spaces.conjunctions.space import positive_shares

        columns = self._columns(X)
        rows = list(to_table(columns, self.space_.data.attributes).rows())
        positive = np.array(list(positive_shares(self.space_, rows)), float)
        return np.column_stack([1 - positive, positive][:: 1 if self._positive else -1])

    def predict(self, X: Rows) -> Labels:
        """Return the class that most members vote for. A tie goes to the first of `classes_`.

        Parameters
        ----------
        X : array-like or data frame
            The rows to classify, with the columns that `fit` had.
        """
        shares = self.predict_proba(X)
        return self.classes_[np.asarray(shares.argmax(1), np.intp)]
