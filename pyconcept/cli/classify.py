"""`pyconcept classify`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import cache

from pyconcept.cli import inputs
from pyconcept.cli.spaces import add_space_options, open_space
from pyconcept.effort import keeping
from pyconcept.model.dataset import Dataset
from pyconcept.model.table import Row, show_row
from pyconcept.output.report import Report, aligned
from pyconcept.reading.instances import load_instances, parse_instance
from pyconcept.space.verdict import Verdict


def add_options(parser: ArgumentParser) -> None:
    summary = "an instance such as '<sunny, warm>', or a file of rows"
    parser.add_argument("instances", nargs="+", metavar="INSTANCE", help=summary)
    add_space_options(parser, terms=True)


def _rows(args: Namespace, data: Dataset) -> Iterator[Row]:
    for given in args.instances:
        is_text = "," in given or given.lstrip().startswith(("<", "⟨", "〈"))
        if is_text and not os.path.exists(given):
            yield parse_instance(given, data.attributes)
        else:
            yield from load_instances(given, data.attributes, **inputs.options(args)).rows()


def run(args: Namespace, data: Dataset) -> Report:
    rows, space = list(_rows(args, data)), open_space(args, data)
    classify = cache(space.classify)
    verdicts: list[Verdict] = []

    def report() -> Report | None:
        notes = []
        if len(verdicts) < len(rows):
            notes.append(f"The list is cut: {len(verdicts):,} of {len(rows):,} were classified.")
        if any(verdict.votes_for is None for verdict in verdicts):
            notes.append("The members were too many to count, so there are verdicts but no votes.")
        lines = aligned(zip(map(show_row, rows), map(str, verdicts), strict=False), "")
        results = {
            "results": [v.to_json() for v in verdicts],
            "complete": len(verdicts) == len(rows),
        }
        return Report(lines, results, notes) if verdicts or not rows else None

    with keeping(report):
        for row in rows:
            args.effort.check()
            verdicts.append(classify(row))
    finished = report()
    assert finished is not None
    return finished
