"""`pyconcept learn`."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from pyconcept.cli import arguments
from pyconcept.cli.progress import progress
from pyconcept.cli.reporting import reported
from pyconcept.cli.rule import add_measure_options
from pyconcept.errors import InputError
from pyconcept.learners.rule_lists import OWN_OPTIONS, learn_rules
from pyconcept.model.dataset import Dataset
from pyconcept.output.report import Report, write_whole
from pyconcept.output.rule_lists import learned_lines
from pyconcept.output.single_rules import TRACE_LIMIT
from pyconcept.reading.rule_list import RuleList

_LIMITS = ("max_rules", "max_conditions", "negation", "extend", "time_limit")


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="save the rules, for predict and score")
    add("--method", choices=list(OWN_OPTIONS), help="how to learn from a table (default: best)")
    add("--max-rules", type=arguments.count, metavar="N", help="the most rules, besides ELSE")
    add("--negation", action=BooleanOptionalAction, help="use != (default: only in method best)")
    add("--folds", type=arguments.positive, metavar="K", help="report cross-validated accuracy")
    add("--jobs", type=int, metavar="N", help="workers for folds and classes (-1: all cores)")
    add("--beam", type=arguments.positive, metavar="K", help="covering: the width (default: 5)")
    add("--trace", action="store_true", help="covering: each search's candidates and scores")
    add("--limit", type=arguments.count, metavar="N", help="candidates shown a level (0: all)")
    add_measure_options(parser)


def run(args: Namespace, data: Dataset) -> Report:
    if args.limit is not None and not args.trace:
        raise InputError("--limit cuts a trace", "Add --trace, or use --max-rules.")
    options = arguments.given(args, "method", "folds", "jobs", *_LIMITS, *OWN_OPTIONS["covering"])

    def search() -> RuleList:
        with progress() as show:
            rules = learn_rules(data, progress=show, **options)
        if args.output is not None:
            write_whole(args.output, f"{rules}\n")
        return rules

    report = reported(search, lambda rules: _report(rules, args))
    if args.positive is not None and len(data.classes) > 2 and args.method != "smallest":
        every = "The list is for every class. For one alone, use --method smallest, or `rule`."
        return report._replace(notes=[every])
    return report


def _report(rules: RuleList, args: Namespace) -> Report:
    limit = TRACE_LIMIT if args.limit is None else args.limit
    return Report(learned_lines(rules, limit), rules.to_json())
