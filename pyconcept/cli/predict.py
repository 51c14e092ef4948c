"""`pyconcept predict`: apply saved rules to new rows or facts."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from pyconcept import api
from pyconcept.cli import inputs
from pyconcept.read.instances import load_instances
from pyconcept.tables.rule_list import RuleList
from pyconcept.write.predictions import derived_report, predicted_report
from pyconcept.write.report import Report

if TYPE_CHECKING:
    from pyconcept.logic import Program


def add_options(parser: ArgumentParser) -> None:
    """Add the command's own flags."""
    add = parser.add_argument
    add("--id", metavar="COLUMN", help="Copy this column into the output, to identify each row.")
    add("--probability", action="store_true", help="Add the probability of each class.")


def run(args: Namespace, model: RuleList | Program) -> Report:
    """Return the model's predictions for the data."""
    if isinstance(model, RuleList):
        options = inputs.options(args) | {"target": None}
        table = load_instances(
            args.data, model._used, classes=model._classes, key=args.id, **options
        )
        return predicted_report(model, table, args.probability)
    task = inputs.facts(args, model, world="open")  # no example is made up
    task = replace(task, is_graph=True) if args.world == "partial" else task
    api.refuse(task, id=args.id)
    return derived_report(model, task, args.probability)
