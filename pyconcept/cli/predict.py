"""`pyconcept predict`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from pyconcept.cli import inputs
from pyconcept.output.report import Report
from pyconcept.output.rule_lists import prediction_lines
from pyconcept.reading.rule_list import RuleList


def add_options(parser: ArgumentParser) -> None:
    """It has only the options for reading."""


def run(args: Namespace, rules: RuleList) -> Report:
    table = inputs.unlabelled(args, args.data, rules.used, rules.classes)
    fired = rules.fired(table)
    labels = [label or "?" for label in rules.labels]
    numbers = [*range(1, len(rules) + 1), None]
    answer = {"predictions": [labels[k] for k in fired], "fired": [numbers[k] for k in fired]}
    return Report(prediction_lines(rules, fired), answer, table.notes)
