"""`pyconcept facts`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.core.effort import tightest
from pyconcept.core.option import checked
from pyconcept.errors import InputError
from pyconcept.options import ErrorsOption, MaxRulesOption, ProgramOptions, RuleOptions
from pyconcept.tables.dataset import Dataset
from pyconcept.write.programs import program_report, rule_program, space_program
from pyconcept.write.report import Report

if TYPE_CHECKING:
    from pyconcept.logic import Task


class _FactsOptions(RuleOptions, ErrorsOption, MaxRulesOption, ProgramOptions):
    """The options that shape any of the questions that `facts` can write."""


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--question",
        choices=("members", "general", "specific", "rule"),
        help="what the answer sets are (default: members, or rule with a rule's options)",
    )
    arguments.add_group(parser, _FactsOptions, leave_out=["asp"])


def run(args: Namespace, data: Dataset | Task) -> Report:
    options = arguments.for_search(args, _FactsOptions)
    if not isinstance(data, Dataset):
        return _program(args, data, options)
    api.refuse(data, **arguments.given(args, ProgramOptions), max_rules=args.max_rules)
    of_rules = options.keys() - {"positive", "negation", "extend", "time_limit", "errors"}
    question: Any = args.question or ("rule" if of_rules else "members")
    if of_rules if question != "rule" else args.errors:
        mend = "--errors is for the version space; measures and limits are for --question rule."
        raise InputError(f"an option does not apply to --question {question}", mend)
    if question == "rule":
        return rule_program(*api.rule_search(data, checked(RuleOptions, options)))
    return space_program(api.version_space(data, **options), question)


def _program(args: Namespace, task: Task, options: dict[str, Any]) -> Report:
    from pyconcept.logic.exact.set_cover import BY_CORES
    from pyconcept.write.relational_facts import plain_program

    api.refuse(task, question=args.question, errors=args.errors, measure=args.measure, m=args.m)
    program = api.learn_rules(task, **options)
    most = tightest(args.max_rules, task.bias.max_rules)
    return program_report(plain_program(task, program, args.noise, most), BY_CORES)
