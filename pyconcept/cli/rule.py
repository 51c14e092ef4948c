"""`pyconcept rule`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.cli.reporting import reported
from pyconcept.errors import InputError
from pyconcept.model.bias import tightest
from pyconcept.model.dataset import Dataset
from pyconcept.model.text import counted, show
from pyconcept.output.report import Report
from pyconcept.output.single_rules import TRACE_LIMIT, rule_lines
from pyconcept.search.measures import NAMES
from pyconcept.search.result import RuleResult


def add_measure_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--measure", metavar="NAME", help=f"{', '.join(NAMES)} (default: laplace)")
    add("--m", type=arguments.amount, help="the m of m-estimate (default: 2)")
    add("--max-conditions", type=arguments.count, metavar="N", help="the longest rule")
    add("--min-coverage", type=arguments.count, metavar="N", help="the fewest rows to cover")


def add_options(parser: ArgumentParser) -> None:
    add_measure_options(parser)
    add = parser.add_argument
    add("--top", type=arguments.positive, metavar="N", help="the N best rules, on different rows")
    add("--beam", type=arguments.positive, metavar="K", help="Learn-One-Rule, with no proof")
    add("--trace", action="store_true", help="with --beam: each level's candidates and scores")
    add("--limit", type=arguments.count, metavar="N", help="candidates shown a level (0: all)")


def check_beam_options(args: Namespace) -> None:
    if args.trace and not args.beam:
        raise InputError("--trace shows the levels of a beam search", "Add --beam K.")
    if args.top and args.beam:
        raise InputError("--beam gives one rule", "Leave out --top or --beam.")


def run(args: Namespace, data: Dataset) -> Report:
    check_beam_options(args)
    names = ("measure", "m", "max_conditions", "min_coverage", "positive", "extend", "time_limit")
    options = arguments.given(args, *names, "top")

    def search() -> RuleResult:
        if args.beam:
            return api.learn_one_rule(data, args.beam, trace=args.trace, **options)
        return api.best_rule(data, **options)

    return reported(search, lambda result: _report(result, args, data))


def _report(result: RuleResult, args: Namespace, data: Dataset) -> Report:
    limit = tightest(args.max_conditions, data.bias.max_conditions)
    scope = "rules " + (
        "of any length" if limit is None else f"of up to {counted(limit, 'condition')}"
    )
    if args.positive is not None:
        scope += f" for {show(result.rule.label)}"
    if args.min_coverage:
        scope += f" that cover at least {counted(args.min_coverage, 'row')}"
    if args.extend or data.bias.forbidden or data.bias.required:
        scope += ", under the " + ("extension" if args.extend else "bias")
    notes = []
    if result.optimal:
        verdict = f"Proved optimal among all {scope}."
    elif args.beam:
        verdict = f"Found by Learn-One-Rule with a beam of {args.beam}; not proved."
    else:
        verdict = "The best found; not proved."
        pure_only = result.measure == "entropy" and len(data.classes) > 2
        notes.append(
            "With three or more classes, entropy can be proved only of pure rules."
            if pure_only
            else "For a proof, try a lower --max-conditions or a longer --time-limit."
        )
    shown = TRACE_LIMIT if args.limit is None else args.limit
    return Report(rule_lines(result, verdict, shown), result.to_json(), notes)
