"""The command `pyconcept facts`, which prints a program for plain clingo to run.

On a table, the program's answer sets are the members of the version space, G, S or the best rule
(`write/programs.py`). On relations, its optimum is the learned program
(`write/relational_facts.py`).
"""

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
    """Add the command's own flags."""
    parser.add_argument(
        "--question",
        choices=("members", "general", "specific", "rule"),
        help="What the answer sets are: the members of the version space, G, S or the best rule. "
        "The default is rule if an option of the command `rule` is given, and otherwise members.",
    )
    arguments.add_group(parser, _FactsOptions, leave_out=["asp"])


def run(args: Namespace, data: Dataset | Task) -> Report:
    """Return the facts and programs for the question that the options describe."""
    options = arguments.for_search(args, _FactsOptions)
    if not isinstance(data, Dataset):
        return _program(args, data, options)
    api.refuse(data, **arguments.given(args, ProgramOptions), max_rules=args.max_rules)
    rule_options = options.keys() - {"positive", "negation", "extend", "time_limit", "errors"}
    question: Any = args.question or ("rule" if rule_options else "members")
    misplaced = args.errors if question == "rule" else rule_options
    if misplaced:
        suggestion = "--errors is for a version space; measures and limits are for --question rule."
        raise InputError(f"an option does not apply to --question {question}", suggestion)
    if question == "rule":
        return rule_program(*api.rule_search(data, checked(RuleOptions, options)))
    return space_program(api.version_space(data, **options), question)


def _program(args: Namespace, task: Task, options: dict[str, Any]) -> Report:
    """Learn a relational program, and return an ASP program that selects the same rules."""
    from pyconcept.logic.exact.set_cover import BY_CORES
    from pyconcept.write.relational_facts import plain_program

    api.refuse(task, question=args.question, errors=args.errors, measure=args.measure, m=args.m)
    program = api.learn_rules(task, **options)
    most = tightest(args.max_rules, task.bias.max_rules)
    return program_report(plain_program(task, program, args.noise, most), BY_CORES)
