"""What `predict` prints: one line of CSV for each prediction, with the rule that made it.

The cells hold users' text. So control characters are escaped, and a cell that a spreadsheet would
run as a formula gets an apostrophe before it.
"""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from pyconcept.core.text import Json, show, to_number
from pyconcept.errors import printable
from pyconcept.tables.rule import rule_name
from pyconcept.tables.rule_list import RuleList
from pyconcept.tables.table import Table
from pyconcept.write.report import Report

if TYPE_CHECKING:
    from pyconcept.logic import Program, Task

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def predicted_report(rules: RuleList, table: Table, probability: bool) -> Report:
    """Return each row's number, identifier and class, and the rule that decided it."""
    fired = rules.fired(table)
    labels = [label or "?" for label in rules._labels]
    estimates = rules._estimates() if probability else [{}] * len(labels)
    # The end of a line depends only on the rule that fires, so it is written once for each rule.
    ends = []
    for k, (label, head) in enumerate(zip(rules._labels, rules._heads(), strict=True)):
        why = ["", ""] if label is None else [rule_name(k, len(rules)), head]
        ends.append(csv_line([labels[k], *(f"{p:.6g}" for p in estimates[k].values()), *why]))
    starts: Iterable[object] = range(1, table.size + 1)
    numbers = [*range(1, len(rules) + 1), None]
    drift = rules.drift(table)
    answer: dict[str, Json] = {"predictions": [labels[k] for k in fired]}
    answer["fired"] = [numbers[k] for k in fired]
    if ids := table.ids:  # the name of the column that --id chose, and its cells
        starts = (csv_line([str(row), cell]) for row, cell in enumerate(ids[1], 1))
        answer["ids"] = ids[1]
    if probability:
        answer["probabilities"] = [estimates[k] for k in fired]
    if drift:
        answer["notes"] = drift
    classes = [f"p({label})" for label in estimates[0]]
    header = csv_line(["row", *(ids[:1] if ids else ()), rules.target, *classes, "rule", "text"])
    lines = (f"{start},{ends[position]}" for start, position in zip(starts, fired, strict=True))
    return Report(chain([header], lines), answer, [*table.notes, *drift])


def derived_report(program: Program, data: Task, probability: bool = False) -> Report:
    """Return each tuple that is derived, with the first rule that derives it and its bindings.

    With `probability`, the tuples that are not derived follow, so that all of them can be ranked.
    """
    from pyconcept.logic.clause import show_fact

    estimates = program._estimates() if probability else [{}] * (len(program) + 1)
    predictions, others = program._decisions(data) if probability else (program.predict(data), [])
    name, arity = program.target or ("", 0)
    columns = [f"{name}_{place}" for place in range(1, arity + 1)]
    outcome = program.schema.outcome
    if outcome and arity == 1 and (origin := program.schema.origin((outcome.table, 1))):
        columns = ["+".join(origin.table.key)]
    shown = [[f"{p:.6g}" for p in estimate.values()] for estimate in estimates]
    rows = [[*columns, *(f"p({label})" for label in estimates[0]), "rule", "bindings"]]
    rows[0] += ["confidence"] if data.is_graph else []
    for _, row, rule, bindings, confidence in predictions:
        values = ", ".join(f"{variable} = {show(value)}" for variable, value in bindings.items())
        rows.append([*row, *shown[rule - 1], str(rule), values])
        rows[-1] += [] if confidence is None else [f"{confidence:.4g}"]
    rows += ([*row, *shown[-1], "ELSE", ""] for row in others)
    answer: dict[str, object] = {
        "predictions": [*map(str, predictions), *(f"NOT {show_fact(name, row)}" for row in others)],
        "tuples": [*(list(prediction.row) for prediction in predictions), *map(list, others)],
        "rules": [prediction.rule for prediction in predictions] + [None] * len(others),
        "bindings": [prediction.bindings for prediction in predictions] + [{}] * len(others),
    }
    if probability:
        of_derived = [estimates[prediction.rule - 1] for prediction in predictions]
        answer["probabilities"] = of_derived + [estimates[-1]] * len(others)
    if data.is_graph:
        answer["confidences"] = [prediction.confidence for prediction in predictions]
    return Report(map(csv_line, rows), answer, data.latest_notes)


def csv_line(cells: Sequence[str]) -> str:
    """Return one row of CSV, without its line end."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(map(_harmless, cells))
    return line.getvalue()


def _harmless(cell: str) -> str:
    """Return a cell in a form that a terminal or a spreadsheet only shows."""
    text = printable(cell)
    is_sign_or_number = text in ("+", "-") or to_number(text) is not None
    is_formula = text.lstrip().startswith(_FORMULA_STARTS) and not is_sign_or_number
    return f"'{text}" if is_formula else text
