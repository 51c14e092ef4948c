"""The command `pyconcept learn`, which calls `api.learn_rules` and prints or saves the model."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any, cast

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.cli.progress import progress
from pyconcept.cli.reporting import reported
from pyconcept.core.learned import LearnedModel
from pyconcept.core.text import show
from pyconcept.errors import InputError
from pyconcept.options import LearnOptions
from pyconcept.solver.strategy import Strategy
from pyconcept.tables.dataset import Dataset
from pyconcept.write.models import model_report
from pyconcept.write.report import Report, write_whole

if TYPE_CHECKING:
    from pyconcept.logic import Task
    from pyconcept.tables.rule_list import RuleList


def add_options(parser: ArgumentParser) -> None:
    """Add the command's own flags."""
    summary = "Save the rules in this file, for predict and score."
    parser.add_argument("-o", "--output", metavar="FILE", help=summary)
    arguments.add_export(parser)
    arguments.add_group(parser, LearnOptions)
    arguments.add_trace_limit(parser)


def run(args: Namespace, data: Dataset | Task) -> Report:
    """Learn a model, save it if -o asks for that, and return the report on it."""
    if args.limit is not None and not args.trace:
        raise InputError("--limit shortens a trace", "Add --trace, or use --max-rules.")
    if isinstance(data, Dataset) and args.export:
        from pyconcept.tables.rule_list import RuleList

        RuleList((), data.target.name).export(args.export)  # refuses a language before the search
    if args.asp and (args.output is not None or args.export):
        Strategy.at(args.asp).need_usual_coverage("--export" if args.export else "-o")
    options = arguments.for_search(args, LearnOptions)

    with progress() as status:

        def show_progress(news: object, cost: int | None = None) -> None:
            """Show what the search is doing or, with a `cost`, its best model so far."""
            best = f"Best so far, {'cost' if args.noise else 'size'} {cost}: "
            status(("" if cost is None else best) + "; ".join(str(news).splitlines()))

        def search() -> LearnedModel[Any]:
            model = api.learn_rules(data, progress=show_progress, **options)
            if args.output is not None:
                write_whole(args.output, model._saved(args.export))
            return model

        def described(model: LearnedModel[Any]) -> Report:
            report = model_report(model, args.limit, args.export)
            hints = _hints(cast("RuleList", model), args) if isinstance(data, Dataset) else []
            return report._replace(notes=[*report.notes, *hints])

        return reported(search, described)


def _hints(rules: RuleList, args: Namespace) -> list[str]:
    """Return advice on other options that may give the user what they want."""
    if (records := rules._records) is None or args.method == "smallest":
        return []
    if len(records.classes) > 2:
        every = "The list is for every class. For one alone, use --method smallest, or `rule`."
        return [] if args.positive is None else [every]
    if args.min_recall and rules.rules and not args.folds:
        return ["Recall is usually lower on new rows. To measure it on held-out rows: --folds 5"]
    rare = min(records.classes, key=records.base_rate)
    found = sum(records.record(k, rare)[0] for k, said in enumerate(rules._labels) if said == rare)
    rows = round(records.base_rate(rare) * records.total)
    has_priority = args.cost or args.min_recall or args.max_flagged or rules.balanced_by_default
    finds_under_half = 0 < 2 * found < rows
    if has_priority or not finds_under_half:
        return []
    return [f"The rules find {found:,} of {rows:,} rows of {show(rare)}. For more: --cost balanced"]
