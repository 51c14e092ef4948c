"""The rule list (decision list): the model that is learned from a table, saved and applied.

It prints in the `.concept` language, so its text is also its saved file. Applying it to new rows
works on whole columns: each rule's rows are one set (see `core/row_sets.py`).

The methods come in three groups: applying the list (`predict`, `probabilities`, `drift`), scoring
it and counting its coverage (`score`, `recorded`), and printing, exporting and pickling it. A rule
*decides* the rows that it covers and no earlier rule does.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pyconcept.core.coverage import rows_covered
from pyconcept.core.learned import LearnedModel, commented_lines
from pyconcept.core.row_sets import members
from pyconcept.core.scorecard import Rank, Scorecard
from pyconcept.core.statistics import TEXTBOOK_ROWS
from pyconcept.core.storage import Storage
from pyconcept.core.text import (
    Json,
    counted,
    html_table,
    show,
    show_name,
)
from pyconcept.core.weights import Cost, Weights, row_weights
from pyconcept.errors import DriftWarning, InputError, printable
from pyconcept.read.instances import Rows, to_table
from pyconcept.read.tables.roles import obvious_positive
from pyconcept.tables import scoring
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import conjunction
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.drift import absent_notes, column_notes, firing_notes
from pyconcept.tables.rule import Rule, declaration, declarations, used_attributes
from pyconcept.tables.start import Revision
from pyconcept.tables.table import Table
from pyconcept.tables.training import Records, Seen, fingerprint, positive_first, storages

_STORED = "# How the data stored these columns, so that exported SQL can read them."
_TRAINING = "# What the rules met in training, for probabilities and to notice changes in the data."
RECORD_AGAIN = "To count them on rows that have a class: pyconcept score RULES DATA -o FILE"


def _warn(notes: Sequence[str], depth: int) -> None:
    if notes:
        warnings.warn(printable(" ".join(notes)), DriftWarning, stacklevel=depth)


@dataclass(frozen=True, repr=False)
class RuleList(LearnedModel[Rule]):
    """An ordered list of rules, in which the first rule that matches a row gives its class.

    `learn_rules` makes one, and `load` and `parse` read one. It is a sequence of `Rule` objects,
    and it never changes. `str(rules)` is its saved file.

    Attributes
    ----------
    rules : tuple of Rule
        The rules, in order.
    target : str
        The name of the column that is predicted.
    default : str or None
        The class that ELSE gives to a row that no rule matches; None if there is no ELSE.
    attributes : tuple of Attribute
        The columns of the table that it was learned from, in order.
    objective, bound : float or None
        For the method `optimal`: the list's objective, and a proved lower bound on any list's.
    revision : Revision or None
        If `start` was given, which of its rules were kept, changed and dropped, and which are new.
    size : int
        The total number of conditions in the rules.
    optimal : bool
        Whether the list is proved to be the best within the limits of its `claim`.
    claim : Claim
        What was proved, with the limits of the search.
    notes : tuple of str
        Remarks on how the list was learned, including anything that was stopped early.
    validation : Validation or None
        The result of cross-validation, if `folds` was given.
    trace : tuple of RuleResult
        The searches of sequential covering, if `trace` was given.
    balanced_by_default : bool
        Whether balanced costs were used although none were asked for, because a class is rare.

    Examples
    --------
    >>> import pyconcept as pc
    >>> rules = pc.parse("IF Amount > 100 THEN Late = yes\\nELSE Late = no")
    >>> rules.predict([{"Amount": 250}, {"Amount": 40}])
    ['yes', 'no']
    """

    rules: tuple[Rule, ...]
    target: str
    default: str | None = None
    attributes: tuple[Attribute, ...] = field(default=(), compare=False)  # as declared, in order
    # How many training rows ELSE got right and wrong.
    _default_record: tuple[int, int] | None = field(default=None, compare=False)
    _records: Records | None = field(default=None, compare=False)  # the coverage counts, by class
    _seen: tuple[Seen, ...] = field(default=(), compare=False)  # each column's training values
    _stored: Mapping[str, Storage] = field(default_factory=dict, compare=False)  # for the SQL
    objective: float | None = field(default=None, compare=False)  # of the method `optimal`
    bound: float | None = field(default=None, compare=False)  # proved: no objective is lower
    revision: Revision | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        # Coverage counts that were taken before the rules were edited are no longer true.
        if self._records and self._records.fingerprint != fingerprint(self.rules):
            object.__setattr__(self, "_records", None)
        if self.attributes:
            rules = tuple(replace(rule, attributes=self.attributes) for rule in self.rules)
            object.__setattr__(self, "rules", rules)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, index: int) -> Rule:
        return self.rules[index]

    @property
    def size(self) -> int:
        """The total number of conditions in the rules."""
        return sum(rule.size for rule in self.rules)

    @property
    def _used(self) -> tuple[Attribute, ...]:
        """The attributes that the rules test, in the order of their table."""
        return used_attributes(self.rules, self.attributes)

    @property
    def _labels(self) -> list[str | None]:
        """The class that each rule predicts, followed by the default class."""
        return [*(rule.label for rule in self.rules), self.default]

    @property
    def _classes(self) -> Attribute:
        """The target, with the classes that are predicted."""
        return Attribute(self.target, values=tuple(filter(None, dict.fromkeys(self._labels))))

    def _decided(self, table: Table) -> list[int]:
        """Return the set of rows that each rule decides, and last those left to the default."""
        left, decided = table.everyone, []
        for rule in self.rules:
            decided.append(left & table.covered(rule._under(table).conditions))
            left ^= decided[-1]
        return [*decided, left]

    def rows(self, rows: Rows) -> list[list[int]]:
        """Return the rows that each rule decides.

        Parameters
        ----------
        rows : Dataset, data frame or list
            The rows. Each item of a list is a dict by attribute, or a sequence of cells.

        Returns
        -------
        list of list of int
            Row positions from 0: one list for each rule, and a last one for ELSE.
        """
        return [list(members(decided)) for decided in self._decided(self._table(rows))]

    def fired(self, rows: Rows) -> list[int]:
        """Return the position of the rule that decides each row.

        Parameters
        ----------
        rows : Dataset, data frame or list
            The rows. Each item of a list is a dict by attribute, or a sequence of cells.

        Returns
        -------
        list of int
            A position from 0 for each row. `len(self)` stands for ELSE.
        """
        table = self._table(rows)
        fired = [len(self)] * table.size
        for position, decided in enumerate(self._decided(table)[:-1]):
            for row in members(decided):
                fired[row] = position
        return fired

    def predict(self, rows: Rows) -> list[str | None]:
        """Predict each row's class. Rows unlike those of training give a `DriftWarning`.

        Parameters
        ----------
        rows : Dataset, data frame or list
            The rows. Each item of a list is a dict by attribute, or a sequence of cells.

        Returns
        -------
        list of str or None
            A class for each row; None where no rule matches and there is no ELSE.
        """
        return list(map(self._labels.__getitem__, self.fired(self._checked_for_drift(rows))))

    def probabilities(self, rows: Rows) -> list[dict[str, float]]:
        """Estimate each row's probability of each class, from the rule that decides it.

        Parameters
        ----------
        rows : Dataset, data frame or list
            The rows. Each item of a list is a dict by attribute, or a sequence of cells.

        Returns
        -------
        list of dict
            For each row, a dict from class to probability.
        """
        estimates = self._estimates()
        return [dict(estimates[position]) for position in self.fired(self._checked_for_drift(rows))]

    def _estimates(self) -> list[dict[str, float]]:
        """Return the probability of each class under each rule, and last under ELSE.

        These are Laplace estimates from the training rows, so rules that were written by hand have
        none until they are `recorded`.
        """
        if self._records is None:
            raise InputError("probabilities need records, and these rules have none", RECORD_AGAIN)
        return self._records.probabilities(self._labels)

    def drift(self, rows: Rows) -> list[str]:
        """Describe how some rows differ from those of training.

        Parameters
        ----------
        rows : Dataset, data frame or list
            The rows. Each item of a list is a dict by attribute, or a sequence of cells.

        Returns
        -------
        list of str
            Sentences on new values, new missing values, and rules that fire far more or less often.
        """
        table = self._table(rows)
        seen = {one.name: one for one in self._seen}
        notes = list[str]()
        before = self._records.total if self._records else 0
        for attribute, column in zip(table.attributes, table.columns, strict=True):
            listed = Seen(attribute.name, None, attribute.values if attribute.declared else ())
            notes += column_notes(attribute, column, seen.get(attribute.name, listed), before)
            if attribute.name not in seen and not attribute.declared:
                notes += absent_notes(self.rules, attribute, column)
        return notes + (firing_notes(self._records, self._decided(table)) if self._records else [])

    def _checked_for_drift(self, rows: Rows) -> Table:
        """Return the rows as a table, after a `DriftWarning` about any drift."""
        table = self._table(rows)
        _warn(self.drift(table), 4)
        return table

    def score(
        self,
        rows: Rows,
        *,
        positive: object = None,
        cost: Cost | None = None,
        weight: str | None = None,
        weights: Sequence[float] | None = None,
        by: str | None = None,
    ) -> Scorecard:
        """Measure how well the rules do on rows whose classes are known.

        Parameters
        ----------
        rows : Dataset, data frame or list
            The rows, with their classes in a column that is named as the target.
        positive : str, optional
            The class that recall, precision and AUC are about; by default that of training.
        cost : str or dict, optional
            What a mistake on each class costs, as for `learn_rules`.
        weight : str, optional
            The column that gives each row's importance.
        weights : sequence of float, optional
            Each row's importance, in place of such a column.
        by : str, optional
            A column for whose values the scorecard's `groups` give separate results.

        Returns
        -------
        Scorecard
            The accuracy, the confusion table and each rule's coverage counts.
        """
        card = self._scorecard(rows, positive, cost, weight, weights, by)
        _warn(card.notes, 3)
        return card

    def _scorecard(
        self,
        rows: Rows,
        positive: object = None,
        cost: Cost | None = None,
        weight: str | None = None,
        weights: Sequence[float] | None = None,
        by: str | None = None,
    ) -> Scorecard:
        """Do what `score` does, but leave notes on drift in the scorecard without a warning."""
        table, classes = self._labelled(rows, positive, weight, by)
        decided = self._decided(table)
        counts = scoring.class_counts(decided, classes)
        card = Scorecard._of(self._heads(), self._labels, counts, table.size)
        notes = self.drift(table) + scoring.class_notes(self._classes.values, card)
        by_row = row_weights(table, weight, weights)
        costs = Weights.of(
            cost, by_row, lambda given: scoring.class_named(given, self.target, classes)
        )
        if costs is not None:
            card = card._costed(
                costs, scoring.weighted_confusion(self._labels, decided, classes, costs)
            )
        ranks = tuple(map(Rank, self._estimates(), counts)) if self._records else ()
        first = next(iter(classes)) if len(classes) == 2 else None
        if by is not None:
            predicted = dict.fromkeys(self._labels, 0)
            for label, own in zip(self._labels, decided, strict=True):
                predicted[label] |= own
            # Among more than two classes, the one that the user names is flagged.
            flagged = first if positive is None else next(iter(classes))
            groups = scoring.group_scores(by, table.column(by), predicted, classes, flagged)
            card = replace(card, by=by, groups=groups)
        return replace(card, positive=first, _ranks=ranks, notes=tuple(notes))

    def recorded(self, rows: Rows, *, positive: object = None) -> RuleList:
        """Return the same rules with their coverage counts taken from other rows.

        Parameters
        ----------
        rows : Dataset, data frame or list
            The rows, with their classes in a column that is named as the target.
        positive : str, optional
            Which of two classes is the positive one.

        Returns
        -------
        RuleList
            A new list, whose probabilities and checks for drift are based on these rows.
        """
        table, classes = self._labelled(rows, positive)
        rules = tuple(rule._under(table) for rule in self.rules)
        adopted = {attribute.name: attribute for attribute in table.attributes[:-1]}
        attributes = tuple(
            replace(adopted.get(a.name, a), written_at=None) for a in self.attributes
        )
        fresh = replace(self, rules=rules, attributes=attributes, notes=(), validation=None)
        return fresh._trained(table, classes, self._decided(table))

    def _trained(
        self, table: Table, classes: Mapping[str, int], decided: Sequence[int]
    ) -> RuleList:
        """Return the list with the counts and values that it meets in a table.

        `classes` has the set of rows of each class, and `decided` the set that each rule decides.
        """
        seen = tuple(Seen.of(attribute, table.column(attribute.name)) for attribute in self._used)
        summarised = replace(self, _seen=seen, _stored=storages(self.rules, table))
        return summarised._with_records(Records.of(self.rules, decided, classes))

    def _with_records(self, records: Records) -> RuleList:
        """Return the list with these coverage counts, which each rule then shows too."""
        *own, default = (records.record(k, label) for k, label in enumerate(self._labels))
        rules = (replace(r, correct=p, wrong=n) for r, (p, n) in zip(self, own, strict=True))
        return replace(self, rules=tuple(rules), _default_record=default, _records=records)

    def _labelled(
        self, rows: Rows, positive: object, weight: str | None = None, by: str | None = None
    ) -> tuple[Table, dict[str, int]]:
        """Return the rows as a table, and the set of rows of each class, the positive one first."""
        named = self.target
        if isinstance(rows, Dataset) and named not in rows.names:
            named = rows.target.name
        others = scoring.other_attributes(self._used, named, weight, by)
        table = self._table(rows, *others, Attribute(named))
        column = table.columns[-1]
        if not column.known:
            raise InputError(f"no row has a class in {named}", "Use `predict` on such rows.")
        trained = self._records.classes if self._records else ()
        classes = dict.fromkeys([*trained, *self._classes.values], 0)
        target = Attribute(self.target, values=tuple(classes))
        for k, label in enumerate(scoring.as_classes(column.values, target)):
            classes[label] = classes.get(label, 0) | column.equal(k)
        if positive is None:
            return table, positive_first(classes, self._positive(rows, list(classes)))
        return table, positive_first(classes, scoring.class_named(positive, self.target, classes))

    def _positive(self, rows: Rows, classes: Sequence[str]) -> str | None:
        """Return the positive class of training or of the data, or else the likeliest one."""
        if self._records and len(classes) == 2:
            return self._records.classes[0]
        if isinstance(rows, Dataset) and rows.positive in classes:
            return rows.positive
        named = {rule.label for rule in self.rules}
        return obvious_positive(classes) or (named.pop() if len(named) == 1 else None)

    def _table(self, rows: Rows, *more: Attribute) -> Table:
        """Return the rows' cells under the attributes that are used, and then under `more`."""
        learned = self._default_record is not None  # so the attributes are in their table's order
        return to_table(rows, (*self.attributes, *more), (*self._used, *more), in_order=learned)

    def _heads(self) -> list[str]:
        """Return each rule as text, and last the default."""
        default = f"ELSE {show_name(self.target)} = {show(self.default)}"
        return [*map(str, self.rules), default]

    def _comments(self) -> list[str]:
        """Return the comment on each rule's coverage, and last that on the default's."""
        if self._records is not None:
            return [self._comment(self._records, k) for k in range(len(self) + 1)]
        counts = self._default_record
        default = rows_covered(*counts, self.target, self.default) if counts else ""
        return [*(rule._coverage() for rule in self.rules), default]

    def _comment(self, records: Records, position: int) -> str:
        """Return one such comment. A textbook's few rows need no rates beside the counts."""
        label, overall = self._labels[position], None
        if records.total > TEXTBOOK_ROWS and self.rules and label is not None:
            # Of two classes, every line counts the positive one, so that the rates compare.
            label = records.classes[0] if len(records.classes) == 2 else label
            overall = records.base_rate(label)
        return rows_covered(*records.record(position, label), self.target, label, overall)

    def _lines(self) -> list[str]:
        """Return the rules with their coverage counts, after any declaration that they need."""
        return [*declarations(self.rules), *self._rule_lines()]

    def _rule_lines(self) -> list[str]:
        listed = list(zip(self._heads(), self._comments(), strict=True))
        return commented_lines(listed[: len(self) + (self.default is not None)])

    def _summary(self) -> list[str]:
        if not self._default_record:
            return []
        records = [(rule.correct or 0, rule.wrong or 0) for rule in self.rules]
        right, wrong = map(sum, zip(*records, self._default_record, strict=True))
        size = f"{counted(len(self), 'rule')}, size {self.size}"
        rows = f"{counted(wrong, 'mistake')} on the {counted(right + wrong, 'row')}"
        return [f"{size}; {rows} learned from."]

    def export(self, language: str) -> str:
        """Translate the rules for another tool.

        Parameters
        ----------
        language : {"sql"}
            The language to write.

        Returns
        -------
        str
            One CASE expression whose value is the class, for SQLite, DuckDB or PostgreSQL.

        Raises
        ------
        InputError
            If the query could not be relied on to agree with `predict`.
        """
        from pyconcept.tables.export import DecisionList, expression

        if language != "sql":
            raise InputError(f'these rules can\'t be exported as "{language}"', "Choose sql.")
        lines = expression(DecisionList(self.rules, self.default, self._seen, self._stored))
        return "".join(f"{line}\n" for line in lines)

    def _saved(self, language: str | None = None) -> str:
        return f"{self}\n" if language is None else self.export(language)

    def __str__(self) -> str:
        """The saved file."""
        return "\n".join([*declarations(self.rules, every=True), *self._saved_body()])

    def _saved_body(self) -> list[str]:
        """Return the lines of the saved file that follow the declarations of attributes."""
        training = [*(self._records.lines() if self._records else ()), *map(str, self._seen)]
        tail = ["", _TRAINING, *training] if training else []
        if stored := [storage.statement(name) for name, storage in self._stored.items()]:
            tail = ["", _STORED, *stored, *tail]
        return [
            f"target {show_name(self.target)}",
            "",
            *self._rule_lines(),
            *self._remarks(),
            *tail,
        ]

    def _pickled_text(self) -> str:
        """Declare the unused attributes too, so that a row may still be a list of all its cells."""
        stated = (declaration(a) for a in self.attributes if a.written_at is None)
        heads = dict.fromkeys([*stated, *declarations(self.rules, every=True)])
        return "\n".join([*heads, *self._saved_body()])

    def __getstate__(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("objective", "bound")}
        own["revision"] = self.revision and tuple(self.revision)
        return super().__getstate__() | own | {"default_record": self._default_record}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state["_default_record"] = state.pop("default_record")
        state["revision"] = state["revision"] and Revision(*state["revision"])
        super().__setstate__(state)

    def _repr_html_(self) -> str:
        bodies = [*(conjunction(rule.conditions) for rule in self.rules), "ELSE"]
        rows = zip(bodies, map(show, self._labels), self._comments(), strict=True)
        return html_table(rows, ["IF", f"THEN {self.target}", "Coverage"], " ".join(self.notes))

    def to_json(self) -> dict[str, Json]:
        """Return what `pyconcept learn --json` prints, as a dict."""
        rules = [rule.to_json() for rule in self.rules]
        answer: dict[str, Json] = {"rules": rules, "default": self.default, "size": self.size}
        if records := self._records:
            answer["probabilities"] = self._estimates()
            answer["base_rates"] = {label: records.base_rate(label) for label in records.classes}
        if self.objective is not None:
            answer |= {"objective": self.objective, "bound": self.bound}
        if self.revision:
            answer["revision"] = self.revision.to_json()
        return answer | super().to_json()
