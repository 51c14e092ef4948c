"""`pyconcept score`: how saved rules do on data whose classes are known."""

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
    """Add the command's own flags."""
    add = parser.add_argument
    summary = "Also give the results for each value of this column, with 95%% intervals."
    add("--by", metavar="COLUMN", help=summary)
    add("--rows", action="store_true", help="List the rows that each rule decides.")
    summary = "Save the rules in this file, with their coverage counts taken from DATA."
    add("-o", "--output", metavar="FILE", help=summary)
    arguments.add_group(parser, CostOptions)


def run(args: Namespace, model: RuleList | Program) -> Report:
    """Return the report on how the model does on the data."""
    return _of_list(args, model) if isinstance(model, RuleList) else _of_program(args, model)


def _of_program(args: Namespace, program: Program) -> Report:
    """Return the score of a relational program, with the atoms that it gets wrong."""
    from pyconcept.logic.clause import show_fact
    from pyconcept.logic.evaluate.application import labelled_for
    from pyconcept.logic.program import with_counts

    task = labelled_for(program, inputs.facts(args, program))
    api.refuse(task, rows=args.rows, weight=args.weight)
    card = program.score(task, cost=arguments.given(args, CostOptions).get("cost"), by=args.by)
    lines, answer = list(score_lines(card)), card.to_json()
    counted_anew = with_counts(program, card)
    answer["rules"] = counted_anew.to_json()["rules"]
    if args.output is not None:
        write_whole(args.output, replace(counted_anew, mistakes=None, notes=())._saved())
    for key, rows in (("missed", card.missed), ("wrong", card.wrong)):
        answer[key] = shown = [show_fact(task.head[0], row) for row in rows]
        lines += [f"{key.title()}: {listing(shown, _SHOWN)}"] if shown else []
    answer["complete"] = len(card.missed) + len(card.wrong) == card.mistakes
    notes = list(task.latest_notes)
    if not answer["complete"]:
        notes.append(f"Only {len(card.wrong):,} derived negatives are listed.")
    return Report(lines, answer, notes, program, card, task.notes)


def _of_list(args: Namespace, rules: RuleList) -> Report:
    """Return the score of a rule list, with each rule's rows if --rows asks for them."""
    options = inputs.options(args)
    options.setdefault("target", rules.target)
    others = scoring.other_attributes(rules._used, options["target"], args.weight, args.by)
    table = load_instances(args.data, [*rules._used, *others], **options)
    named = replace(rules, target=table.names[-1])  # the data may call the target otherwise
    cost = arguments.given(args, CostOptions).get("cost")
    card = named._scorecard(table, args.positive, cost, args.weight, by=args.by)
    notes = [*table.notes, *card.notes]
    lines = list(score_lines(card))
    answer = card.to_json()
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
    return Report(lines, answer, notes, named, card, table.notes)
