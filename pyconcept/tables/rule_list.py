"""An ordered list of rules: the model that is printed, saved and applied."""

from __future__ import annotations

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from pyconcept.core.learned import LearnedModel, recorded_lines
from pyconcept.core.row_sets import members
from pyconcept.core.scorecard import Group, Scorecard
from pyconcept.core.statistics import TEXTBOOK_ROWS, percent
from pyconcept.core.text import (
    NEGATIVE_WORDS,
    POSITIVE_WORDS,
    Json,
    Value,
    counted,
    fold,
    html_table,
    show,
    show_name,
)
from pyconcept.core.weights import Cost, Weights, row_weights
from pyconcept.errors import DriftWarning, InputError, listing, printable
from pyconcept.read.instances import Rows, to_table
from pyconcept.read.tables.roles import obvious_positive
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import conjunction
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.drift import absent_notes, column_notes, firing_notes
from pyconcept.tables.rule import Rule, declarations, used_attributes
from pyconcept.tables.table import Table
from pyconcept.tables.training import Records, Seen, fingerprint, positive_first

_TRAINING = "# What the rules met in training, for probabilities and to notice changes in the data."
RECORD_AGAIN = "To count them on rows that have a class: pyconcept score RULES DATA -o FILE"


def _as_classes(labels: Sequence[Value], classes: Attribute) -> list[str]:
    """Labels as the rules spell them. Rows may have words of their own for yes and no."""
    spelled = [str(classes.read(label) or label) for label in labels]
    ours = {_says_yes(label): label for label in classes.values}
    theirs = list(map(_says_yes, spelled))
    binary = len(classes.values) == 2 and set(ours) == {True, False}
    foreign = classes.index.keys().isdisjoint(spelled) and len(set(theirs) - {None}) == len(theirs)
    return [ours[answer] for answer in theirs] if binary and foreign else spelled


def _says_yes(label: str) -> bool | None:
    word = fold(label)
    return True if word in POSITIVE_WORDS else False if word in NEGATIVE_WORDS else None


def _warn(notes: Sequence[str], depth: int) -> None:
    if notes:
        warnings.warn(printable(" ".join(notes)), DriftWarning, stacklevel=depth)


@dataclass(frozen=True, repr=False)
class RuleList(LearnedModel[Rule]):
    """The first rule that matches decides; with no match, `default` does.

    `rows` may be a dataset, a data frame, or a list of dicts or of sequences.
    """

    rules: tuple[Rule, ...]
    target: str
    default: str | None = None
    attributes: tuple[Attribute, ...] = field(default=(), compare=False)  # as declared, in order
    default_record: tuple[int, int] | None = field(default=None, compare=False)  # right, wrong
    records: Records | None = field(default=None, compare=False)
    seen: tuple[Seen, ...] = field(default=(), compare=False)  # in the columns, in training
    objective: float | None = field(default=None, compare=False)  # of the method `optimal`
    bound: float | None = field(default=None, compare=False)  # proved: no objective is lower

    def __post_init__(self) -> None:
        if self.records and self.records.fingerprint != fingerprint(self.rules):
            object.__setattr__(self, "records", None)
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
        """The number of conditions."""
        return sum(rule.size for rule in self.rules)

    @property
    def used(self) -> tuple[Attribute, ...]:
        """The attributes that the rules look at."""
        return used_attributes(self.rules, self.attributes)

    def used_with(self, weight: object) -> tuple[Attribute, ...]:
        """The same, and the column of weights if one is named."""
        if not isinstance(weight, str) or any(weight == a.name for a in self.used):
            return self.used
        return (*self.used, Attribute(weight, "number"))

    @property
    def labels(self) -> list[str | None]:
        """What each rule predicts, and last the default."""
        return [*(rule.label for rule in self.rules), self.default]

    @property
    def classes(self) -> Attribute:
        """The target, with the classes that are predicted."""
        return Attribute(self.target, values=tuple(filter(None, dict.fromkeys(self.labels))))

    def decided(self, table: Table) -> list[int]:
        """The set of rows that each rule decides, and last those left to the default."""
        left, decided = table.everyone, []
        for rule in self.rules:
            decided.append(left & table.covered(rule.conditions))
            left ^= decided[-1]
        return [*decided, left]

    def rows(self, rows: Rows) -> list[list[int]]:
        """The rows, from 0, that each rule decides, and last those left to the default."""
        return [list(members(decided)) for decided in self.decided(self._table(rows))]

    def fired(self, rows: Rows) -> list[int]:
        """The position of the rule that decides each row; `len(self)` stands for the default."""
        table = self._table(rows)
        fired = [len(self)] * table.size
        for position, decided in enumerate(self.decided(table)[:-1]):
            for row in members(decided):
                fired[row] = position
        return fired

    def predict(self, rows: Rows) -> list[str | None]:
        """Each row's class; None where no rule matches and there is no default."""
        return list(map(self.labels.__getitem__, self.fired(self.watched(rows))))

    def probabilities(self, rows: Rows) -> list[dict[str, float]]:
        """Each row's probability of each class, from the record of the rule that decides it."""
        estimates = self.estimates()
        return [dict(estimates[position]) for position in self.fired(self.watched(rows))]

    def estimates(self) -> list[dict[str, float]]:
        """The probability of each class under each rule, and last under the default."""
        if self.records is None:
            raise InputError("probabilities need records, and these rules have none", RECORD_AGAIN)
        return self.records.probabilities(self.labels)

    def drift(self, rows: Rows) -> list[str]:
        """Notes on values and gaps that training did not have, and on rules that fire otherwise."""
        table, seen, notes = self._table(rows), {one.name: one for one in self.seen}, list[str]()
        before = self.records.total if self.records else 0
        for attribute, column in zip(self.used, table.columns, strict=True):
            listed = Seen(attribute.name, None, attribute.values if attribute.declared else ())
            notes += column_notes(attribute, column, seen.get(attribute.name, listed), before)
            if attribute.name not in seen and not attribute.declared:
                notes += absent_notes(self.rules, attribute, column)
        return notes + (firing_notes(self.records, self.decided(table)) if self.records else [])

    def watched(self, rows: Rows) -> Table:
        """The rows as a table, after a `DriftWarning` of any drift."""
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
    ) -> Scorecard:
        """How the rules do on rows that have a class, in a column named as the target."""
        card = self.scorecard(rows, positive, cost, weight, weights)
        _warn(card.notes, 3)
        return card

    def scorecard(
        self,
        rows: Rows,
        positive: object = None,
        cost: Cost | None = None,
        weight: str | None = None,
        weights: Sequence[float] | None = None,
    ) -> Scorecard:
        """As `score`, with its notes given as no warning."""
        table, classes = self._labelled(rows, positive, weight)
        met = Records.of(self.rules, decided := self.decided(table), classes)
        counts = [+Counter(dict(zip(classes, row, strict=True))) for row in met.rows]
        card, notes = Scorecard.of(self.heads(), self.labels, counts, table.size), self.drift(table)
        if (actual := {label for label, _ in card.confusion}).isdisjoint(self.labels):
            notes.append(
                f"The rules predict none of the data's classes: they say "
                f"{listing(self.classes.values)}, and it has {listing(sorted(actual))}."
            )
        by_row, weighed = row_weights(table, weight, weights), defaultdict[Any, float](float)
        if costs := Weights.of(cost, by_row, lambda label: self._class_named(label, classes)):
            for (said, some), label in product(zip(self.labels, decided, strict=True), classes):
                weighed[label, said] += costs.total(some & classes[label])
        card = card.costed(costs, weighed)
        groups = tuple(map(Group, self.estimates(), counts)) if self.records else ()
        found = met.classes[0] if len(met.classes) == 2 else None
        return replace(card, positive=found, groups=groups, notes=tuple(notes))

    def recorded(self, rows: Rows, *, positive: object = None) -> RuleList:
        """The same rules, with their records counted anew on rows that have a class."""
        table, classes = self._labelled(rows, positive)
        return replace(self, notes=(), validation=None).trained(table, classes, self.decided(table))

    def trained(self, table: Table, classes: Mapping[str, int], decided: Sequence[int]) -> RuleList:
        """With what it meets in a table, given the rows of each class and of each rule."""
        seen = tuple(Seen.of(attribute, table.column(attribute.name)) for attribute in self.used)
        return replace(self, seen=seen).with_records(Records.of(self.rules, decided, classes))

    def with_records(self, records: Records) -> RuleList:
        *own, default = (records.record(k, label) for k, label in enumerate(self.labels))
        rules = (replace(r, correct=p, wrong=n) for r, (p, n) in zip(self, own, strict=True))
        return replace(self, rules=tuple(rules), default_record=default, records=records)

    def _labelled(
        self, rows: Rows, positive: object, weight: str | None = None
    ) -> tuple[Table, dict[str, int]]:
        """The rows, and the set of those of each class as the rules spell it, positive first."""
        named = self.target
        if isinstance(rows, Dataset) and named not in rows.names:
            named = rows.target.name
        table = self._table(rows, *self.used_with(weight)[len(self.used) :], Attribute(named))
        column = table.columns[-1]
        if not column.known:
            raise InputError(f"no row has a class in {named}", "Use `predict` on such rows.")
        trained = self.records.classes if self.records else ()
        classes = dict.fromkeys([*trained, *self.classes.values], 0)
        target = Attribute(self.target, values=tuple(classes))
        for k, label in enumerate(_as_classes(column.values, target)):
            classes[label] = classes.get(label, 0) | column.equal(k)
        if positive is None:
            return table, positive_first(classes, self._positive(rows, list(classes)))
        return table, positive_first(classes, self._class_named(positive, classes))

    def _class_named(self, given: object, classes: Iterable[str]) -> str:
        every = Attribute(self.target, values=tuple(classes), declared=True)
        return str(every.named(_as_classes([str(given)], every)[0]))

    def _positive(self, rows: Rows, classes: Sequence[str]) -> str | None:
        """As in training; else that of the data, the obvious one, or the one that rules name."""
        if self.records and len(classes) == 2:
            return self.records.classes[0]
        if isinstance(rows, Dataset) and rows.positive in classes:
            return rows.positive
        named = {rule.label for rule in self.rules}
        return obvious_positive(classes) or (named.pop() if len(named) == 1 else None)

    def _table(self, rows: Rows, *more: Attribute) -> Table:
        learned = self.default_record is not None  # so the attributes are in their table's order
        return to_table(rows, (*self.attributes, *more), (*self.used, *more), in_order=learned)

    def heads(self) -> list[str]:
        """Each rule as text, and last the default."""
        default = f"ELSE {show_name(self.target)} = {show(self.default)}"
        return [*map(str, self.rules), default]

    def _records(self) -> list[str]:
        right, wrong = self.default_record or (None, None)
        default = Rule((), self.target, "", right, wrong)
        return [rule.record() + self._rate(k) for k, rule in enumerate((*self.rules, default))]

    def _rate(self, position: int) -> str:
        """That of a rule's own class or, of two, that of the positive one."""
        records, label = self.records, self.labels[position]
        if records is None or records.total <= TEXTBOOK_ROWS or label is None or not self.rules:
            return ""
        label = records.classes[0] if len(records.classes) == 2 else label
        hits, others = records.record(position, label)
        rate = f"{percent(hits / (hits + others))} {show(label)}" if hits + others else ""
        return f"; {rate}, base rate {percent(records.base_rate(label))}" if rate else ""

    def lines(self) -> list[str]:
        """The rules with their records, after any declaration that their meaning needs."""
        return [*declarations(self.rules), *self._rule_lines()]

    def _rule_lines(self) -> list[str]:
        listed = list(zip(self.heads(), self._records(), strict=True))
        return recorded_lines(listed[: len(self) + (self.default is not None)])

    def summary(self) -> list[str]:
        if not self.default_record:
            return []
        records = [(rule.correct or 0, rule.wrong or 0) for rule in self.rules]
        right, wrong = map(sum, zip(*records, self.default_record, strict=True))
        size = f"{counted(len(self), 'rule')}, {counted(self.size, 'condition')}"
        rows = f"{counted(wrong, 'mistake')} on the {counted(right + wrong, 'row')}"
        return [f"{size}; {rows} learned from."]

    def export(self, language: str) -> str:
        """The rules as `sql`: one CASE expression that gives the class."""
        from pyconcept.tables.export import DecisionList, expression

        if language != "sql":
            raise InputError(f'these rules can\'t be exported as "{language}"', "Choose sql.")
        return "".join(f"{line}\n" for line in expression(DecisionList(self.rules, self.default)))

    def saved(self, language: str | None = None) -> str:
        return f"{self}\n" if language is None else self.export(language)

    def __str__(self) -> str:
        """The saved file."""
        head = [*declarations(self.rules, every=True), f"target {show_name(self.target)}"]
        training = [*(self.records.lines() if self.records else ()), *map(str, self.seen)]
        tail = ["", _TRAINING, *training] if training else []
        return "\n".join([*head, "", *self._rule_lines(), *self.remarks(), *tail])

    def _repr_html_(self) -> str:
        bodies = [*(conjunction(rule.conditions) for rule in self.rules), "ELSE"]
        rows = zip(bodies, map(show, self.labels), self._records(), strict=True)
        return html_table(rows, ["IF", f"THEN {self.target}", ""], " ".join(self.notes))

    def to_json(self) -> dict[str, Json]:
        rules = [rule.to_json() for rule in self.rules]
        answer: dict[str, Json] = {"rules": rules, "default": self.default, "size": self.size}
        if records := self.records:
            answer["probabilities"] = self.estimates()
            answer["base_rates"] = {label: records.base_rate(label) for label in records.classes}
        if self.objective is not None:
            answer |= {"objective": self.objective, "bound": self.bound}
        return answer | super().to_json()
