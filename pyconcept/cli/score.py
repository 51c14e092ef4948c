"""`pyconcept score`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from pyconcept.cli import inputs
from pyconcept.errors import listing
from pyconcept.model.text import counted
from pyconcept.output.report import Report
from pyconcept.output.rule_lists import rule_name, score_lines
from pyconcept.reading.instances import load_instances
from pyconcept.reading.rule_list import RuleList


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--rows", action="store_true", help="list the rows that each rule decides")


def run(args: Namespace, rules: RuleList) -> Report:
    options = inputs.options(args)
    options.setdefault("target", rules.target)
    table = load_instances(args.data, rules.used, **options)
    card = replace(rules, target=table.names[-1]).score(table)
    notes, lines, answer = list(table.notes), list(score_lines(card)), card.to_json()
    if card.unlabelled:
        notes.append(f"Left out {counted(card.unlabelled, 'row')} with no class.")
    classes = {actual for actual, _ in card.confusion}
    if classes.isdisjoint(rules.labels):
        notes.append(
            f"The rules predict none of this file's classes: they say "
            f"{listing(rules.classes.values)}, and it has {listing(sorted(classes))}."
        )
    if args.rows:
        lines.append("")
        for k, rows in enumerate(rules.rows(table)):
            numbers = [*answer["rules"], answer["default"]][k]["rows"] = [row + 1 for row in rows]
            lines.append(f"{rule_name(k, len(rules))}: {listing(numbers, len(rows)) or 'none'}")
    return Report(lines, answer, notes)
