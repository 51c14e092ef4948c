"""`pyconcept facts`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.cli.rule import add_measure_options
from pyconcept.errors import InputError
from pyconcept.model.dataset import Dataset
from pyconcept.output.programs import rule_program, space_program
from pyconcept.output.report import Report

_RULE_OPTIONS = ("measure", "m", "max_conditions", "min_coverage")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--question",
        choices=("members", "general", "specific", "rule"),
        help="what the answer sets are (default: members, or rule with a rule's options)",
    )
    parser.add_argument("--errors", type=arguments.errors, metavar="N|min", help="allow mistakes")
    add_measure_options(parser)


def run(args: Namespace, data: Dataset) -> Report:
    shared = arguments.given(args, "positive", "extend", "time_limit")
    of_rules = arguments.given(args, *_RULE_OPTIONS)
    question: Any = args.question or ("rule" if of_rules else "members")
    if of_rules if question != "rule" else args.errors:
        mend = "--errors is for the version space; measures and limits are for --question rule."
        raise InputError(f"an option does not apply to --question {question}", mend)
    if question == "rule":
        program = rule_program(*api.rule_search(data, **shared, **of_rules))
    else:
        program = space_program(
            api.version_space(data, errors=args.errors or 0, **shared), question
        )
    return Report(program.text.splitlines(), {"program": program.text, "options": program.options})
