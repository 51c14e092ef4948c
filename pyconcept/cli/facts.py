"""`pyconcept facts`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.cli.learn import PROGRAM_OPTIONS, add_program_options
from pyconcept.cli.rule import RULE_OPTIONS, add_rule_options
from pyconcept.core.effort import tightest
from pyconcept.errors import InputError
from pyconcept.tables.dataset import Dataset
from pyconcept.write.programs import program_report, rule_program, space_program
from pyconcept.write.report import Report

if TYPE_CHECKING:
    from pyconcept.logic import Task


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--question",
        choices=("members", "general", "specific", "rule"),
        help="what the answer sets are (default: members, or rule with a rule's options)",
    )
    parser.add_argument(
        "--errors", type=arguments.errors, help="allow N, min, min+N or min+P%% mistakes"
    )
    add_rule_options(parser)
    add_program_options(parser)


def run(args: Namespace, data: Dataset | Task) -> Report:
    shared = arguments.given(args, "positive", "extend", "time_limit")
    if not isinstance(data, Dataset):
        return _program(args, data, shared)
    api.refuse(data, **arguments.given(args, *PROGRAM_OPTIONS))
    of_rules = arguments.given(args, *RULE_OPTIONS)
    question: Any = args.question or ("rule" if of_rules else "members")
    if of_rules if question != "rule" else args.errors:
        mend = "--errors is for the version space; measures and limits are for --question rule."
        raise InputError(f"an option does not apply to --question {question}", mend)
    if question == "rule":
        return rule_program(*api.rule_search(data, **shared, **of_rules))
    return space_program(api.version_space(data, errors=args.errors or 0, **shared), question)


def _program(args: Namespace, task: Task, options: dict[str, Any]) -> Report:
    from pyconcept.logic.exact.set_cover import BY_CORES
    from pyconcept.write.relational_facts import plain_program

    api.refuse(task, **arguments.given(args, "question", "errors", "measure", "m"))
    program = api.learn_rules(
        task, **options, **arguments.given(args, *PROGRAM_OPTIONS, *RULE_OPTIONS)
    )
    most = tightest(args.max_rules, task.bias.max_rules)
    return program_report(plain_program(task, program, args.noise, most), BY_CORES)
