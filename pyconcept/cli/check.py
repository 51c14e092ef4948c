"""`pyconcept check`: how a file was read, and what is wrong with it."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pyconcept.cli import arguments
from pyconcept.core.learned import LearnedModel
from pyconcept.core.text import counted, show, show_name
from pyconcept.errors import InputError, listing, printable
from pyconcept.read.options import separator_name
from pyconcept.read.review import Problem, data_problems, rule_problems
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.rule_list import RuleList
from pyconcept.write.report import Report, aligned

if TYPE_CHECKING:
    from pyconcept.read.files import Loaded

_SHOWN_VALUES = 8
_JSON_VALUES = 1000


def add_options(parser: argparse.ArgumentParser) -> None:
    arguments.add_export(parser)


def run(args: argparse.Namespace, data: Loaded) -> Report:
    if args.export:
        if not isinstance(data, LearnedModel):
            raise InputError("--export is for a file of rules", "Leave it out.")
        text = data.export(args.export)
        return Report(text.splitlines(), _read(data).json | {"export": text})
    return _read(data)


def _read(data: Loaded) -> Report:
    if isinstance(data, Dataset):
        return _with_problems(_dataset(data), data_problems(data))
    if isinstance(data, RuleList):
        return _with_problems(_rules(data), rule_problems(data))
    from pyconcept.logic import Program
    from pyconcept.write.tasks import program_report, task_report

    return program_report(data) if isinstance(data, Program) else task_report(data)


def _with_problems(report: Report, problems: Iterable[Problem]) -> Report:
    found = list(problems)
    ending = ["Worth a look:", *(f"  {p.message}" for p in found)] if found else ["Nothing amiss."]
    lines = map(printable, [*report.lines, "", *ending])
    return Report(lines, {**report.json, "problems": [problem._asdict() for problem in found]})


def _dataset(data: Dataset) -> Report:
    header, separator = getattr(data, "header", None), getattr(data, "separator", None)
    tally = Counter(data.labels.codes)
    classes = {label: tally[code] for code, label in enumerate(data.classes, 1)}
    positive = "none is obvious (--positive)" if data.positive is None else show(data.positive)
    target = show_name(data.target.name)
    if data.target.numeric:
        target, positive = f"{target}, a measurement: {_values(data.target, data.labels)}", ""
    facts = {
        "Header": None if header is None else "yes" if header else "no",
        "Separator": separator and separator_name(separator),
        "Target": target,
        "Classes": listing(f"{show(label)} ({rows:,})" for label, rows in classes.items()),
        "Positive": positive,
        "Left out": listing(map(show_name, data.ignored)),
        "Bias": listing(str(data.bias).splitlines()),
    }
    columns = list(map(_column, data.attributes, data.columns))
    table = [
        [show_name(a.name), a.kind, f"{found['missing']:,}", _values(a, column)]
        for a, column, found in zip(data.attributes, data.columns, columns, strict=True)
    ]
    lines = [
        f"{counted(data.size, 'example')}, {counted(len(columns), 'attribute')}",
        *aligned([name, text] for name, text in facts.items() if text),
        "",
        *aligned([["Attribute", "Kind", "Missing", "Values"], *table]),
    ]
    json = {
        "kind": "dataset",
        "rows": data.size,
        "header": header,
        "separator": separator,
        "target": data.target.name,
        "positive": data.positive,
        "classes": classes,
        "ignored": list(data.ignored),
        "attributes": columns,
        "bias": str(data.bias).splitlines(),
        "notes": list(data.notes),
    }
    return Report(lines, json)


def _column(attribute: Attribute, column: Column) -> dict[str, Any]:
    found = {
        "name": attribute.name,
        "kind": attribute.kind,
        "missing": column.codes.count(0),
        "distinct": len(column.values),
    }
    if not attribute.numeric:
        cut = len(column.values) > _JSON_VALUES
        return {**found, "values": list(column.values[:_JSON_VALUES]), "complete": not cut}
    least, most = (column.values[0], column.values[-1]) if column.values else (None, None)
    return {**found, "min": least, "max": most}


def _values(attribute: Attribute, column: Column) -> str:
    values = column.values
    if attribute.numeric and values:
        return f"{show(values[0])} to {show(values[-1])} ({len(values):,} different)"
    if len(values) > _SHOWN_VALUES:
        return f"{listing(map(show, values), _SHOWN_VALUES)} ({len(values):,} in all)"
    return attribute.domain() if values else ""


def _rules(model: RuleList) -> Report:
    size = sum(rule.size for rule in model.rules)
    uses = Counter(n for rule in model.rules for n in {c.attribute for c in rule.conditions})
    needed = [attribute for attribute in model.attributes if uses[attribute.name]]
    table = [[show_name(a.name), a.kind, str(uses[a.name])] for a in needed]
    lines = [
        f"{counted(len(model.rules), 'rule')}, {counted(size, 'condition')}",
        *aligned([["Target", show_name(model.target)], ["Default", show(model.default)]]),
        *(["", *aligned([["Attribute", "Kind", "Rules"], *table])] if table else []),
    ]
    json = {
        "kind": "rules",
        "rules": [rule.to_json() for rule in model.rules],
        "target": model.target,
        "default": model.default,
        "size": size,
        "attributes": [{"name": a.name, "kind": a.kind} for a in needed],
    }
    return Report(lines, json)
