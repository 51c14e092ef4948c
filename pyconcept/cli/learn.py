"""`pyconcept learn`."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING, Any, cast

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.cli.progress import progress
from pyconcept.cli.reporting import reported
from pyconcept.cli.rule import RULE_OPTIONS, SEARCH_OPTIONS, add_beam_options, add_rule_options
from pyconcept.core.learned import LearnedModel
from pyconcept.core.text import show
from pyconcept.errors import InputError
from pyconcept.solver.programs import Programs
from pyconcept.tables.kinds import is_dataset
from pyconcept.write.models import model_report
from pyconcept.write.report import Report, write_whole

if TYPE_CHECKING:
    from pyconcept.logic import Task
    from pyconcept.tables.dataset import Dataset
    from pyconcept.tables.rule_list import RuleList

PROGRAM_OPTIONS = ("max_rules", "recursion", "invent", "noise")
_OPTIONS = ("method", "negation", "beam", "trace", "folds", "jobs", "price", "cuts")


def add_program_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--max-rules", type=arguments.count, metavar="N", help="the most rules, besides ELSE")
    flags = {
        "--recursion": "let rules call the target",
        "--invent": "let the program define a relation of its own",
        "--noise": "allow mistakes: the least size plus mistakes, or for Aleph's files by evidence",
    }
    for flag, meaning in flags.items():
        add(flag, action="store_true", default=None, help=f"relations: {meaning}")


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="save the rules, for predict and score")
    add("--method", metavar="NAME", help="best (the default), covering, smallest or optimal")
    add("--price", type=arguments.amount, metavar="P", help="optimal: of a rule (default: 0.01)")
    add("--cuts", type=arguments.positive, metavar="N", help="optimal: quantiles (default: 3)")
    add("--negation", action=BooleanOptionalAction, help="use != or NOT (on in best and optimal)")
    add("--folds", type=arguments.positive, metavar="K", help="report cross-validated accuracy")
    add("--jobs", type=int, metavar="N", help="workers to share the search (-1: all cores)")
    arguments.add_export(parser)
    add_program_options(parser)
    add_beam_options(parser, "covering: the width (default: 5)")
    add_rule_options(parser)


def run(args: Namespace, data: Dataset | Task) -> Report:
    if args.limit is not None and not args.trace:
        raise InputError("--limit cuts a trace", "Add --trace, or use --max-rules.")
    if is_dataset(data) and args.export:
        from pyconcept.tables.rule_list import RuleList

        RuleList((), data.target.name).export(args.export)  # refuses a language before the search
    if args.asp and (args.output is not None or args.export):
        Programs.at(args.asp).need_usual_coverage("--export" if args.export else "-o")
    options = arguments.given(args, *_OPTIONS, *PROGRAM_OPTIONS, *RULE_OPTIONS, *SEARCH_OPTIONS)

    with progress() as status:

        def tell(news: object, cost: int | None = None) -> None:
            best = f"Best so far, {'cost' if args.noise else 'size'} {cost}: "
            status(("" if cost is None else best) + "; ".join(str(news).splitlines()))

        def search() -> LearnedModel[Any]:
            model = api.learn_rules(data, progress=tell, **options)
            if args.output is not None:
                write_whole(args.output, model.saved(args.export))
            return model

        def described(model: LearnedModel[Any]) -> Report:
            report = model_report(model, args.limit, args.export)
            hints = _hints(cast("RuleList", model), args) if is_dataset(data) else []
            return report._replace(notes=[*report.notes, *hints])

        return reported(search, described)


def _hints(rules: RuleList, args: Namespace) -> list[str]:
    """Where other options may be what the user wants."""
    if (records := rules.records) is None or args.method == "smallest":
        return []
    if len(records.classes) > 2:
        every = "The list is for every class. For one alone, use --method smallest, or `rule`."
        return [] if args.positive is None else [every]
    rare = min(records.classes, key=records.base_rate)
    found = sum(records.record(k, rare)[0] for k, said in enumerate(rules.labels) if said == rare)
    rows = round(records.base_rate(rare) * records.total)
    if args.cost or rules.balanced_by_default or not 0 < 2 * found < rows:
        return []
    return [f"The rules find {found:,} of {rows:,} rows of {show(rare)}. For more: --cost balanced"]
