"""Rule lists, their scores and their predictions as text."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from pyconcept.errors import printable
from pyconcept.model.scorecard import Scorecard
from pyconcept.model.text import show, to_number
from pyconcept.output.report import aligned
from pyconcept.output.single_rules import level_lines
from pyconcept.reading.rule_list import RuleList

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def learned_lines(rules: RuleList, limit: int) -> Iterator[str]:
    """The trace, the rules and what is known of them. All of it parses as rules."""
    for number, (result, rule) in enumerate(zip(rules.trace, rules, strict=False), 1):
        yield f"# Search {number}"
        yield from level_lines(result, limit)
        yield f"# Rule {number} is {rule}; its rows are removed."
        yield ""
    yield from rules.lines()
    yield from rules.remarks()


def score_lines(card: Scorecard) -> Iterator[str]:
    yield str(card)
    yield ""
    unmatched = any(predicted is None for _, predicted in card.confusion)
    columns = [*card.classes, *[None] * unmatched]
    counts = (
        [show(actual), *(f"{card.confusion[actual, predicted]:,}" for predicted in columns)]
        for actual in card.classes
    )
    yield from aligned([["actual \\ predicted", *map(show, columns)], *counts], "")
    yield ""
    records = (
        [rule_name(k, len(card.records) - 1), f"{correct:,}", f"{wrong:,}", text]
        for k, (text, correct, wrong) in enumerate(card.records)
    )
    yield from aligned([["rule", "right", "wrong", ""], *records], "")


def rule_name(position: int, rules: int) -> str:
    return "ELSE" if position == rules else str(position + 1)


def prediction_lines(rules: RuleList, fired: Iterable[int]) -> Iterator[str]:
    """CSV: each row's number and class, and the number and text of the rule that decided."""
    yield _csv_line(["row", rules.target, "rule", "text"])
    ends = [
        _csv_line(["?", "", ""] if label is None else [label, rule_name(k, len(rules)), head])
        for k, (label, head) in enumerate(zip(rules.labels, rules.heads(), strict=True))
    ]
    for row, position in enumerate(fired, 1):
        yield f"{row},{ends[position]}"


def csv_lines(rows: Iterable[Sequence[str]]) -> Iterator[str]:
    return map(_csv_line, rows)


def _csv_line(cells: Sequence[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: str) -> str:
    """A cell that neither a spreadsheet nor a terminal would run."""
    text = printable(cell)
    harmless = text in ("+", "-") or to_number(text) is not None
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) and not harmless else text
