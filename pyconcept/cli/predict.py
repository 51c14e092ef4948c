"""`pyconcept predict`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from pyconcept.cli import inputs
from pyconcept.output.predictions import derived_report, predicted_report
from pyconcept.output.report import Report
from pyconcept.reading.rule_list import RuleList

if TYPE_CHECKING:
    from pyconcept.logic import Program


def add_options(parser: ArgumentParser) -> None:
    """It has only the options for reading."""


def run(args: Namespace, model: RuleList | Program) -> Report:
    if isinstance(model, RuleList):
        table = inputs.unlabelled(args, args.data, model.used, model.classes)
        return predicted_report(model, table)
    return derived_report(model, inputs.facts(args, world="open"))  # no example is made up
