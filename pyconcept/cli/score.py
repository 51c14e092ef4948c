"""`pyconcept score`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from pyconcept import api
from pyconcept.cli import arguments, inputs
from pyconcept.core.text import counted
from pyconcept.errors import listing
from pyconcept.options import CostOptions
from pyconcept.read.instances import load_instances
from pyconcept.tables import scoring
from pyconcept.tables.rule import rule_name
from pyconcept.tables.rule_list import RuleList
from pyconcept.write.models import score_lines
from pyconcept.write.report import Report, write_whole

if TYPE_CHECKING:
    from pyconcept.logic import Program

_SHOWN = 8  # mistakes of each kind


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--rows", action="store_true", help="list the rows that each rule decides")
    add("-o", "--output", metavar="FILE", help="save the rules with their records on this data")
    arguments.add_group(parser, CostOptions)


def run(args: Namespace, model: RuleList | Program) -> Report:
    return _of_list(args, model) if isinstance(model, RuleList) else _of_program(args, model)


def _of_program(args: Namespace, program: Program) -> Report:
    from pyconcept.logic.clause import show_fact
    from pyconcept.logic.evaluate.application import labelled_for
    from pyconcept.logic.program import with_counts

    task = labelled_for(program, inputs.facts(args, program))
    api.refuse(task, rows=args.rows, output=args.output, weight=args.weight)
    card = program.score(task, cost=arguments.given(args, CostOptions).get("cost"))
    lines, answer = list(score_lines(card)), card.to_json()
    answer["rules"] = with_counts(program, card).to_json()["rules"]
    for key, rows in (("missed", card.missed), ("wrong", card.wrong)):
        answer[key] = shown = [show_fact(task.head[0], row) for row in rows]
        lines += [f"{key.title()}: {listing(shown, _SHOWN)}"] if shown else []
    answer["complete"] = len(card.missed) + len(card.wrong) == card.mistakes
    cut = [] if answer["complete"] else [f"Only {len(card.wrong):,} wrong tuples are listed."]
    return Report(lines, answer, [*task.latest_notes, *cut])


def _of_list(args: Namespace, rules: RuleList) -> Report:
    options = inputs.options(args)
    options.setdefault("target", rules.target)
    table = load_instances(args.data, scoring.attributes_read(rules._used, args.weight), **options)
    named = replace(rules, target=table.names[-1])
    card = named._scorecard(
        table, args.positive, arguments.given(args, CostOptions).get("cost"), args.weight
    )
    notes, lines, answer = [*table.notes, *card.notes], list(score_lines(card)), card.to_json()
    if card.unlabelled:
        notes.append(f"Left out {counted(card.unlabelled, 'row')} with no class.")
    if card.notes:
        answer["notes"] = card.notes
    if args.output is not None:
        recorded = named.recorded(table, positive=args.positive)
        write_whole(args.output, replace(recorded, target=rules.target)._saved())
    if args.rows:
        lines.append("")
        numbers = [[row + 1 for row in rows] for rows in rules.rows(table)]
        listed = [r._asdict() | {"rows": n} for r, n in zip(card.records, numbers, strict=True)]
        answer |= {"rules": listed[:-1], "default": listed[-1]}
        for k, rows in enumerate(numbers):
            lines.append(f"{rule_name(k, len(rules))}: {listing(rows, len(rows)) or 'none'}")
    return Report(lines, answer, notes)
