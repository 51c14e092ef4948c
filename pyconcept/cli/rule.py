"""The command `pyconcept rule`, which calls `api.best_rule` or, with --beam, `learn_one_rule`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.cli.reporting import reported
from pyconcept.core.text import to_number
from pyconcept.errors import InputError
from pyconcept.options import BeamOption, BestRuleOptions, OneRuleOptions, TraceOption
from pyconcept.tables.dataset import Dataset
from pyconcept.write.models import rule_report
from pyconcept.write.report import Report

if TYPE_CHECKING:
    from pyconcept.core.result import RuleResult
    from pyconcept.read.files import Loaded

_MANY = 4  # classes, from which numbers are more likely to be amounts than codes


def add_options(parser: ArgumentParser) -> None:
    """Add the command's own flags."""
    for group in (BestRuleOptions, BeamOption, TraceOption):
        arguments.add_group(parser, group)
    arguments.add_trace_limit(parser)
    summary = "With --beam, draw the search as a tree in an .svg, .png, .pdf or .dot file."
    parser.add_argument("--plot", metavar="FILE", help=summary)


def run(args: Namespace, data: Loaded) -> Report:
    """Return the report on the best rules, after refusing flags that don't go together."""
    if args.trace and not args.beam:
        raise InputError("--trace shows the levels of a beam search", "Add --beam K.")
    if args.plot and not args.beam:
        raise InputError("--plot draws the tree of a beam search", "Add --beam K.")
    if args.distinct and not args.top:
        raise InputError("--distinct keeps several rules apart", "Add --top N.")
    if args.lowest and args.beam:
        raise InputError(
            "--lowest is for the exact search on a numeric target", "Leave out --beam."
        )
    if args.top and args.beam:
        raise InputError("--beam gives one rule", "Leave out --top or --beam.")

    def search() -> RuleResult[Any]:
        if args.beam:
            return _beam_search(args, data)
        return api.best_rule(data, **arguments.for_search(args, BestRuleOptions))

    report = reported(search, lambda result: rule_report(result, args.limit))
    note = getattr(data, "note_on_negatives", None)  # only relational data has one
    return report._replace(notes=[*report.notes, *filter(None, [note, _if_numbers(args, data)])])


def _beam_search(args: Namespace, data: Loaded) -> RuleResult[Any]:
    """Run Learn-One-Rule, and draw its search if --plot asks for that."""
    options = arguments.for_search(args, OneRuleOptions)
    if not args.plot:
        return api.learn_one_rule(data, **options)
    from pyconcept.write.pictures import picture_format, plot

    picture_format(args.plot)  # a bad name is refused before the search
    options["trace"] = True
    result: RuleResult[Any] = api.learn_one_rule(data, **options)
    plot(result, args.plot)
    return result if args.trace else replace(result, levels=())


def _if_numbers(args: Namespace, data: Loaded) -> str:
    """Return advice if the classes are numbers, such as ratings, which may be meant as amounts."""
    if not isinstance(data, Dataset) or args.measure or args.positive or len(data.classes) < _MANY:
        return ""
    if any(to_number(label) is None for label in data.classes):
        return ""
    return (
        f"Each number in {data.target.name} was taken as a class. To find the rows where it is "
        "high or low, use --measure impact."
    )
