"""The part of a report that shows the rules: each one in words, beside a chart of its rate."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.groups import Rate
from pyconcept.core.statistics import percent
from pyconcept.core.text import plain
from pyconcept.tables.condition import Condition
from pyconcept.tables.rule import Rule
from pyconcept.write.html.bars import Bar, BarChart, as_percent
from pyconcept.write.html.markup import Html, caption, joined, table, tag, with_small_print

if TYPE_CHECKING:
    from pyconcept.logic import Clause
    from pyconcept.logic.schema import Schema

_OPERATORS = {
    "=": "",
    "!=": "not ",
    "<": "under ",
    "<=": "at most ",
    ">": "over ",
    ">=": "at least ",
    "in": "",
    "missing": "missing",
    "known": "known",
}
_ON_DATES = {"<": "before ", "<=": "on or before ", ">": "after ", ">=": "on or after "}


class RuleRow(NamedTuple):
    """One line of the table of rules."""

    position: str
    words: Html
    rate: Rate | None = None  # of the class `counted`, among the rows that the rule covers
    counted: str = ""  # the words for that class, such as "with Unpaid = yes"
    overall: float | None = None  # that class's share of all rows


def body_words(conditions: Sequence[Condition]) -> Html:
    """Return conditions such as `1 < Items <= 5` as "Items is over 1 and at most 5"."""
    phrases = (
        joined(tag("b", name), " is ", _listed(list(map(_predicate_words, own)), " and "))
        for name, own in groupby(conditions, key=lambda condition: condition.attribute)
    )
    return _listed(list(phrases), " and ")


def _predicate_words(condition: Condition) -> Html:
    """Return what a condition says of its attribute, such as "at most 5"."""
    words = _OPERATORS | _ON_DATES if condition.on.kind == "date" else _OPERATORS
    values = _listed([tag("b", plain(value)) for value in condition.values], " or ")
    return joined(words[condition.op], values)


def rule_words(rule: Rule | Clause, schema: Schema | None = None) -> Html:
    """Return a rule as a sentence. A relational one keeps its literals, except on a database."""
    if isinstance(rule, Rule):
        conclusion = joined(tag("b", rule.target), " is ", tag("b", rule.label))
        body = body_words(rule.conditions)
    else:
        from pyconcept.logic.words import in_words

        if schema and (sentence := in_words(rule, schema)):
            return joined(sentence)
        conclusion = tag("b", rule.head)
        body = _listed([tag("b", literal) for literal in rule.body], " and ")
    return (
        joined("If ", body, ", then ", conclusion, ".")
        if body
        else joined("Always, ", conclusion, ".")
    )


def _listed(items: Sequence[Html], word: str) -> Html:
    return Html(joined(word).join(items))


def rules_table(rows: Sequence[RuleRow], noun: str) -> Html:
    """Return the rules with their rates, if those are known. `noun` is "rows" or "examples"."""
    if not any(row.rate for row in rows):
        return table(["", "Rule"], (row[:2] for row in rows), ["position", "words"])
    bars = [
        Bar(row.rate.hits / row.rate.rows, row.overall, row.rate.interval)
        if row.rate and row.rate.rows
        else None
        for row in rows
    ]
    chart = BarChart(bars, as_percent)
    lines = [
        [row.position, row.words, *_counts(row.rate), chart.draw(bar)]
        for row, bar in zip(rows, bars, strict=True)
    ]
    overall = {row.counted: row.overall for row in rows if row.overall is not None}
    having, base = "with the rule's class", ""
    if len(overall) == 1:
        ((counted, share),) = overall.items()
        having = counted
        base = f", {percent(share)}"
    header = ["", "Rule", noun.capitalize(), f"Share {having}", chart.axis()]
    return joined(
        table(header, lines, ["position", "words", "number", "number", "chart"]),
        caption(
            f"Each bar is the share of the rule's {noun} {having}, and the black line is its 95% "
            f"interval. The dashed line is the share among all {noun}{base}."
        ),
    )


def _counts(rate: Rate | None) -> list[object]:
    """Return a rule's two cells: its rows, and the share of them that have the class."""
    if rate is None or not rate.rows:
        return ["" if rate is None else 0, ""]
    share = with_small_print(percent(rate.hits / rate.rows), f"{rate.hits:,} of {rate.rows:,}")
    return [f"{rate.rows:,}", share]
