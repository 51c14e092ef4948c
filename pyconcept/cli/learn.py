"""`pyconcept learn`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from itertools import chain

from pyconcept.cli import arguments
from pyconcept.cli.progress import progress
from pyconcept.cli.rule import add_measure_options
from pyconcept.effort import Effort
from pyconcept.errors import InputError, Interrupted, NoAnswerError, Place
from pyconcept.model.dataset import Dataset
from pyconcept.model.rule_list import RuleList
from pyconcept.output.report import Report, write_whole
from pyconcept.output.rules import TRACE_LIMIT
from pyconcept.output.rulesets import learned_lines, trace_lines
from pyconcept.rulesets.folds import Validation, check_folds, cross_validate
from pyconcept.rulesets.learn import OWN_OPTIONS, learn_rules

_PASSED = ("method", "max_rules", "max_conditions", "negation", "extend", "jobs")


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
    _check(args, data)
    options, effort = arguments.given(args, *_PASSED, *OWN_OPTIONS["covering"]), args.effort
    rules, validation, notes = None, None, []
    try:
        with progress() as show:
            seconds = _share(effort, 1 + (args.folds or 0))
            rules = learn_rules(data, time_limit=seconds, progress=show, **options)
            if args.folds:
                options |= {"time_limit": effort.seconds_left(), "trace": False}
                validation = cross_validate(data, args.folds, progress=show, **options)
    except NoAnswerError as error:
        if rules is None:
            raise
        notes.append(f"Not cross-validated: {error.cause}.")
    except KeyboardInterrupt as stop:
        rules = getattr(stop, "best", None) if rules is None else rules
        raise Interrupted(None if rules is None else _report(rules, None, args)) from None
    if args.output is not None:
        write_whole(args.output, "\n".join(_lines(rules, validation, declared=True)) + "\n")
    return _report(rules, validation, args, notes)


def _check(args: Namespace, data: Dataset) -> None:
    """What can be refused before a long search."""
    if args.limit is not None and not args.trace:
        raise InputError("--limit cuts a trace", "Add --trace, or use --max-rules.")
    if args.folds:
        check_folds(data, args.folds)
    saved = args.output is not None and os.path.isfile(args.output)
    if saved and os.path.isfile(args.data) and os.path.samefile(args.output, args.data):
        mend = "Give -o another name."
        raise InputError("the rules would replace the data", mend, Place(args.output))


def _share(effort: Effort, parts: int) -> float | None:
    seconds = effort.seconds_left()
    return None if seconds is None else seconds / parts


def _lines(rules: RuleList, validation: Validation | None, declared: bool = False) -> list[str]:
    return [*learned_lines(rules, declared=declared), *([f"# {validation}."] if validation else [])]


def _report(
    rules: RuleList, validation: Validation | None, args: Namespace, notes: Sequence[str] = ()
) -> Report:
    answer = rules.to_json()
    if validation:
        answer["cross_validation"] = validation.to_json()
    if args.trace:
        answer["trace"] = [result.to_json()["trace"] for result in rules.trace]
    if rules.notes:
        answer["notes"] = list(rules.notes)
    trace = trace_lines(rules, TRACE_LIMIT if args.limit is None else args.limit)
    return Report(chain(trace, _lines(rules, validation)), answer, notes)
