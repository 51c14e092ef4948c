"""An expert's rule list as the start of learning: checking it, and saying what became of it.

`lists/revision.py` improves the list. Here it is first restated in the dataset's own attributes,
and afterwards compared with the result, rule by rule.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.text import Json, counted, plain, show_name
from pyconcept.errors import InputError, listing, option
from pyconcept.tables.candidates.choice import value_set
from pyconcept.tables.condition import Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.rule import Rule
from pyconcept.tables.table import Table

if TYPE_CHECKING:
    from pyconcept.tables.rule_list import RuleList

_ALIKE = 0.5  # the share of their rows or columns from which one rule is another's new form


def restated(start: RuleList, data: Dataset, min_coverage: int) -> RuleList:
    """Return a list in the attributes and classes of a dataset. It must keep the limits."""
    if start.target != data.target.name and start.target in data.names:
        cause = f"the starting rules predict {start.target}, and the target is {data.target.name}"
        raise InputError(cause, f"Give {option('target', start.target)}.")
    table = start._table(data)
    rules = []
    for rule in start:
        conditions = (_restated(one, table, data) for one in rule._under(table).conditions)
        label = data.find_class(rule.label)
        rules.append(Rule(tuple(dict.fromkeys(conditions)), data.target.name, label))
    default = start.default and data.find_class(start.default)
    new = type(start)(tuple(rules), data.target.name, default, data.attributes)
    if fault := next(_broken_limits(new, data, min_coverage), None):
        raise InputError(f"in the starting list, {fault}", "Edit the list, or loosen the limit.")
    return new


def _restated(condition: Condition, table: Table, data: Dataset) -> Condition:
    """Return a condition on the dataset's own attribute that covers the same rows.

    `table` has the dataset's cells as the rules read them. For example, the rules may compare a
    column of 0 and 1 as numbers, which the dataset reads as nominal.
    """
    attribute = data.attribute(condition.attribute)
    column = data.column(condition.attribute)
    rows = condition.rows(table.column(condition.attribute))
    if attribute.ordered or not condition.is_bound:
        values = tuple(attribute.named(plain(value)) for value in condition.values)
        value = values if isinstance(condition.value, tuple) else values[0]
        if (same := replace(condition, on=attribute, value=value)).rows(column) == rows:
            return same
    if attribute.kind == "nominal" and rows and not rows & column.missing:
        return value_set(attribute, [attribute.values[k - 1] for k in sorted(column.tally(rows))])
    raise InputError(
        f"the starting rules test {condition}, but {show_name(attribute.name)} is read as "
        f"{attribute.kind} in the data",
        "Correct the condition, or declare the attribute in the same way in both.",
    )


def _broken_limits(start: RuleList, data: Dataset, min_coverage: int) -> Iterator[str]:
    bias = data.bias
    if bias.max_rules is not None and len(start) > bias.max_rules:
        yield f"there are {counted(len(start), 'rule')}, and the limit is {bias.max_rules}"
    for number, (rule, rows) in enumerate(zip(start, start._decided(data), strict=False), 1):
        if bias.max_conditions is not None and rule.size > bias.max_conditions:
            size = counted(rule.size, "condition")
            yield f"rule {number} has {size}, and the limit is {bias.max_conditions}"
        if min_coverage > 1 and rows.bit_count() < min_coverage:
            yield f"rule {number} decides under {min_coverage:,} rows"
        for condition in rule.conditions:
            if condition.attribute in bias.forbidden:
                yield f"rule {number} uses the forbidden {show_name(condition.attribute)}"
            if condition.op == "!=" and bias.negation is False:
                yield f"rule {number} has !=, which rules may not use"


class Revision(NamedTuple):
    """What learning did to a starting list. Each rule is given as its text.

    Attributes
    ----------
    kept : tuple of str
        The rules that are as they were.
    changed : tuple of tuple of str
        Each edited rule, as it was and as it is. A new class for ELSE counts as one.
    added, dropped : tuple of str
        The new rules, and the starting rules that are gone.
    """

    kept: tuple[str, ...]
    changed: tuple[tuple[str, str], ...]
    added: tuple[str, ...]
    dropped: tuple[str, ...]

    def _lines(self, start: RuleList, result: RuleList) -> Iterator[str]:
        """Yield the same as sentences, which call the result's rules by their numbers."""
        before, after = start._heads(), result._heads()

        def named(texts: Sequence[str]) -> str:
            numbers = [after.index(text) + 1 for text in texts if text != after[-1]]
            rules = f"rule{'s' if len(numbers) > 1 else ''} {listing(numbers, len(numbers))}"
            if after[-1] not in texts:
                return rules
            return f"{rules} and ELSE" if numbers else "ELSE"

        if self.kept:
            places = [before.index(text) for text in self.kept]
            order = "" if places == sorted(places) else ", in a new order"
            yield f"Kept {named(self.kept)}{order}."
        for old, new in sorted(self.changed, key=lambda pair: after.index(pair[1])):
            yield f"Changed {named([new])}, which was: {old}"
        if self.added:
            yield f"Added {named(self.added)}."
        yield from (f"Dropped: {text}" for text in self.dropped)

    def to_json(self) -> dict[str, Json]:
        """Return it as a dict, with the keys that the command prints."""
        changed: list[Json] = [{"from": old, "to": new} for old, new in self.changed]
        return {name: list(texts) for name, texts in self._asdict().items()} | {"changed": changed}


def with_revision(
    result: RuleList, start: RuleList, completed: RuleList, data: Dataset
) -> RuleList:
    """Return a learned list with its `revision` of the starting list, which its notes tell too.

    `completed` is the starting list with an ELSE, which was added if the user gave none.
    """
    revision = _revision_between(start, result, data)
    before = completed._scorecard(data)
    found = ""
    if before.recall is not None and before.precision is not None:
        found = f", with recall {before.recall:.1%} and precision {before.precision:.1%}"
    subject = "The starting list" if start.default else "Once it had an ELSE, the starting list"
    opening = f"{subject} made {counted(before.mistakes, 'mistake')}{found}."
    notes = (*result.notes, opening, *revision._lines(start, result))
    return replace(result, revision=revision, notes=notes)


def _revision_between(start: RuleList, result: RuleList, data: Dataset) -> Revision:
    """Compare two lists over the same dataset. The most alike rules are paired as changed."""
    kept = [rule for rule in result if rule in start.rules]
    gone = [rule for rule in start if rule not in kept]
    new = [rule for rule in result if rule not in kept]
    pairs = [(_likeness(old, rule, data), old, rule) for rule in new for old in gone]
    changed = []
    for likeness, old, rule in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= _ALIKE and old in gone and rule in new:
            gone.remove(old)
            new.remove(rule)
            changed.append((str(old), str(rule)))
    added = list(map(str, new))
    if start.default is None:
        added.append(result._heads()[-1])
    elif start.default != result.default:
        changed.append((start._heads()[-1], result._heads()[-1]))
    return Revision(tuple(map(str, kept)), tuple(changed), tuple(added), tuple(map(str, gone)))


def _likeness(old: Rule, new: Rule, data: Dataset) -> float:
    """Return how far one rule looks like another's new form: by their rows, or their columns."""
    if old.label != new.label:
        return 0
    one = data.covered(old.conditions)
    other = data.covered(new.conditions)
    by_rows = (one & other).bit_count() / max(1, (one | other).bit_count())
    first, second = ({condition.attribute for condition in rule.conditions} for rule in (old, new))
    by_columns = len(first & second) / max(1, len(first | second))
    is_related = first & second and (one & other or first == second)
    tie_break = by_rows / 1000
    return max(by_rows, by_columns) + tie_break if is_related else 0
