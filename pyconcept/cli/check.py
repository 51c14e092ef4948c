"""`pyconcept check`: how a file was read, and what may be wrong with it.

A file with errors never gets here, since reading it fails. This module describes what was read, and
lists the findings of `read/review.py` and `read/dsl/slips.py`.
"""

from __future__ import annotations

import argparse
import os
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pyconcept.cli import arguments, inputs
from pyconcept.core.learned import LearnedModel
from pyconcept.core.text import counted, show, show_name
from pyconcept.errors import InputError, listing, printable
from pyconcept.read.options import reading_options, separator_name
from pyconcept.read.review import Problem, closing_lines, data_problems, rule_problems
from pyconcept.read.source import Source
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.rule_list import RuleList
from pyconcept.write.report import Report, aligned

if TYPE_CHECKING:
    from pyconcept.read.files import Loaded

_SHOWN_VALUES = 8  # of an attribute, in the text
_JSON_VALUES = 1000  # of an attribute, in JSON
_LARGEST_TEXT = 2_000_000  # bytes; a larger file is not written by hand, and is not parsed twice


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the command's own flag."""
    arguments.add_export(parser)


def notes_to_print(args: argparse.Namespace) -> list[str]:
    """Return the notes on reading the file, without those that the report shows with their lines.

    This is called before `run`, and leaves it the slips of the text in `args.text_problems`.
    """
    args.text_problems = [] if args.export else _text_problems(args)
    headings = tuple(problem.message.partition("\n")[0] for problem in args.text_problems)
    return [note for note in args.reading_notes if not note.startswith(headings)]


def run(args: argparse.Namespace, data: Loaded) -> Report:
    """Return the report on some data or rules. With --export, return the rules in that format."""
    if not args.export:
        return _report(data, args.text_problems)
    if not isinstance(data, LearnedModel):
        raise InputError("--export is for a file of rules", "Leave it out.")
    text = data.export(args.export)
    return Report(text.splitlines(), _report(data, []).json | {"export": text})


def _report(data: Loaded, problems: list[Problem]) -> Report:
    """Return how something was read, followed by `problems` and by its own."""
    if isinstance(data, Dataset):
        return _with_problems(_dataset(data), [*problems, *data_problems(data)], data.notes)
    if isinstance(data, RuleList):
        return _with_problems(_rules(data), [*problems, *rule_problems(data)], data.notes)
    from pyconcept.logic import Program
    from pyconcept.write.tasks import saved_program_report, task_report

    return saved_program_report(data) if isinstance(data, Program) else task_report(data, problems)


def _text_problems(args: argparse.Namespace) -> list[Problem]:
    """Return the slips that show only in the text of a `.concept` file, which is parsed again."""
    is_text = args.data.lower().endswith(".concept") and os.path.isfile(args.data)
    if not is_text or os.path.getsize(args.data) > _LARGEST_TEXT:
        return []
    from pyconcept.read.dsl.document import Document
    from pyconcept.read.dsl.slips import text_slips

    options = reading_options(**inputs.options(args))
    document = Document(Source.at(args.data, options["encoding"]))
    return [Problem(kind, str(error)) for kind, error in text_slips(document, options)]


def _with_problems(report: Report, problems: list[Problem], notes: Sequence[str]) -> Report:
    ending = closing_lines([problem.message for problem in problems], notes)
    lines = map(printable, [*report.lines, "", *ending])
    return Report(lines, {**report.json, "problems": [problem._asdict() for problem in problems]})


def _dataset(data: Dataset) -> Report:
    """Return the layout, the target and the attributes of a table."""
    header = getattr(data, "header", None)
    separator = getattr(data, "separator", None)
    tally = Counter(data.labels.codes)
    classes = {label: tally[code] for code, label in enumerate(data.classes, 1)}
    positive = "none is obvious (--positive)" if data.positive is None else show(data.positive)
    target = show_name(data.target.name)
    if data.target.numeric:
        target = f"{target}, a measurement: {_values(data.target, data.labels)}"
        positive = ""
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
    """Return the JSON for one attribute."""
    found = {
        "name": attribute.name,
        "kind": attribute.kind,
        "missing": column.codes.count(0),
        "distinct": len(column.values),
    }
    if not attribute.numeric:
        is_truncated = len(column.values) > _JSON_VALUES
        return {**found, "values": list(column.values[:_JSON_VALUES]), "complete": not is_truncated}
    least, most = (column.values[0], column.values[-1]) if column.values else (None, None)
    return {**found, "min": least, "max": most}


def _values(attribute: Attribute, column: Column) -> str:
    """Return a short description of an attribute's values."""
    values = column.values
    if attribute.numeric and values:
        return f"{show(values[0])} to {show(values[-1])} ({len(values):,} different)"
    if len(values) > _SHOWN_VALUES:
        return f"{listing(map(show, values), _SHOWN_VALUES)} ({len(values):,} in all)"
    return attribute.domain() if values else ""


def _rules(model: RuleList) -> Report:
    """Return the size of a rule list, and the attributes that it uses."""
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
