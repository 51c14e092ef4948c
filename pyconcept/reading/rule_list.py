"""An ordered list of rules: the model that is printed, saved and applied."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from pyconcept.errors import InputError
from pyconcept.model.attribute import Attribute
from pyconcept.model.bits import members
from pyconcept.model.condition import conjunction
from pyconcept.model.dataset import Dataset
from pyconcept.model.learned import LearnedModel, recorded_lines
from pyconcept.model.rule import Rule, declarations, used_attributes
from pyconcept.model.scorecard import Scorecard
from pyconcept.model.table import Table
from pyconcept.model.text import (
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
from pyconcept.reading.instances import Rows, to_table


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

    def __post_init__(self) -> None:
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
        return list(map(self.labels.__getitem__, self.fired(rows)))

    def score(self, rows: Rows) -> Scorecard:
        """How the rules do on rows that have a class, in a column named as the target."""
        named = self.target
        if isinstance(rows, Dataset) and named not in rows.names:
            named = rows.target.name
        table = self._table(rows, Attribute(named))
        column = table.columns[-1]
        if not column.known:
            raise InputError(f"no row has a class in {named}", "Use `predict` on such rows.")
        spelled = _as_classes(column.values, self.classes)
        counts = [
            Counter(spelled[column.codes[row] - 1] for row in members(decided & column.known))
            for decided in self.decided(table)
        ]
        return Scorecard.of(self.heads(), self.labels, counts, table.size)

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
        return [rule.record() for rule in (*self.rules, default)]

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
        from pyconcept.logic.export import export

        return export(self, language)

    def saved(self, language: str | None = None) -> str:
        return f"{self}\n" if language is None else self.export(language)

    def __str__(self) -> str:
        """The saved file."""
        head = [*declarations(self.rules, every=True), f"target {show_name(self.target)}"]
        return "\n".join([*head, "", *self._rule_lines(), *self.remarks()])

    def _repr_html_(self) -> str:
        bodies = [*(conjunction(rule.conditions) for rule in self.rules), "ELSE"]
        rows = zip(bodies, map(show, self.labels), self._records(), strict=True)
        return html_table(rows, ["IF", f"THEN {self.target}", ""], " ".join(self.notes))

    def to_json(self) -> dict[str, Json]:
        rules = [rule.to_json() for rule in self.rules]
        return {"rules": rules, "default": self.default, "size": self.size, **super().to_json()}
