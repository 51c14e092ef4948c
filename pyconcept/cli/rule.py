"""`pyconcept rule`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.cli.reporting import reported
from pyconcept.errors import InputError
from pyconcept.search.measures import MEASURES
from pyconcept.write.models import rule_report
from pyconcept.write.report import Report

if TYPE_CHECKING:
    from pyconcept.core.result import RuleResult
    from pyconcept.read.files import Loaded

RULE_OPTIONS = ("measure", "m", "max_conditions", "max_variables", "min_coverage", "cost", "weight")
SEARCH_OPTIONS = ("positive", "extend", "asp", "time_limit")


def add_rule_options(parser: ArgumentParser) -> None:
    add, count = parser.add_argument, arguments.count
    add("--measure", metavar="NAME", help=f"{', '.join(MEASURES)} (default: laplace)")
    add("--m", type=arguments.amount, help="the m of m-estimate (default: 2)")
    add("--max-conditions", type=count, metavar="N", help="the longest rule")
    add("--max-variables", type=count, metavar="N", help="relations: in a rule (default: 6)")
    add("--min-coverage", type=count, metavar="N", help="the fewest examples that a rule covers")
    arguments.add_costs(parser)


def add_beam_options(parser: ArgumentParser, beam: str) -> None:
    add = parser.add_argument
    add("--beam", type=arguments.positive, metavar="K", help=beam)
    add("--trace", action="store_true", help="the beam's candidates and scores, level by level")
    add("--limit", type=arguments.count, metavar="N", help="candidates shown a level (0: all)")


def add_options(parser: ArgumentParser) -> None:
    add_rule_options(parser)
    summary = "the N best rules, on different rows"
    parser.add_argument("--top", type=arguments.positive, metavar="N", help=summary)
    summary = "with --top: each shares at most half of its rows with any before it"
    parser.add_argument("--distinct", action="store_true", default=None, help=summary)
    add_beam_options(parser, "Learn-One-Rule, with no proof")


def run(args: Namespace, data: Loaded) -> Report:
    if args.trace and not args.beam:
        raise InputError("--trace shows the levels of a beam search", "Add --beam K.")
    if args.distinct and not args.top:
        raise InputError("--distinct keeps several rules apart", "Add --top N.")
    if args.top and args.beam:
        raise InputError("--beam gives one rule", "Leave out --top or --beam.")
    options = arguments.given(args, *RULE_OPTIONS, *SEARCH_OPTIONS, "top", "distinct")

    def search() -> RuleResult[Any]:
        if args.beam:
            return api.learn_one_rule(data, args.beam, trace=args.trace, **options)
        return api.best_rule(data, **options)

    return reported(search, lambda result: rule_report(result, args.limit))
