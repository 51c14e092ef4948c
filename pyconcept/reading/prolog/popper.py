"""A folder with Popper's bk.pl, exs.pl and bias.pl."""

from __future__ import annotations

import os
from pathlib import Path

from pyconcept.errors import InputError, Place, listing
from pyconcept.logic.checks import check_independent, check_layers
from pyconcept.logic.clause import UNEQUAL
from pyconcept.logic.task import Task
from pyconcept.logic.world import closed_world
from pyconcept.reading.prolog.datalog import PrologFile
from pyconcept.reading.prolog.popper_bias import read_declarations


def load_folder(path: str | os.PathLike[str], *, world: str | None = None) -> Task:
    """Atoms that exs.pl doesn't list are unlabelled, unless `world` is "closed"."""
    target, types, bias, notes = read_declarations(*_text(path, "bias.pl"))
    knowledge = PrologFile(*_text(path, "bk.pl"))
    examples = PrologFile(*_text(path, "exs.pl"), signed=True)
    name, arity = target
    signed = [(f"{sign}({name}", arity) for sign in ("pos", "neg")]
    for key, position in examples.positions.items():
        if key not in signed:
            cause = f"this example is of {key[0][4:]}/{key[1]}, but head_pred is {name}/{arity}"
            raise InputError(cause, "Correct the one or the other.", examples.place(position))
    facts = dict(knowledge.facts)
    if facts.pop(target, None):
        cause = f"{name} is to be learned, so it can't have background facts"
        place = knowledge.place(knowledge.positions[target])
        raise InputError(cause, "Move them to exs.pl.", place)
    background = tuple(clause for clause, _ in knowledge.rules)
    places = [place for _, place in knowledge.rules]
    check_independent(background, places, target)
    check_layers(background, places)
    defined = {*facts, *(clause.head.signature for clause in background), (UNEQUAL, 2)}
    for clause, place in knowledge.rules:
        for literal in clause.body:
            if literal.signature not in defined and literal.relation not in knowledge.declared:
                cause = f"{literal.relation}/{len(literal.arguments)} is not defined in this file"
                raise InputError(cause, "Built-in predicates are not run; list the facts.", place)
    notes += knowledge.notes + examples.notes
    if empty := [f"{key[0]}/{key[1]}" for key in bias.relations if key not in defined]:
        notes.append(f"{knowledge.source}: no facts, so never true: {listing(empty)}.")
    positives, negatives = (examples.facts.get(key, []) for key in signed)
    task = Task(
        facts,
        target,
        positives,
        negatives,
        types,
        bias,
        background,
        source=os.fspath(path),
        notes=tuple(notes),
        loose={number: number for number in knowledge.floats},  # a rule may say 1.50
    )
    return closed_world(task) if world == "closed" else task


def _text(folder: str | os.PathLike[str], name: str) -> tuple[str, str]:
    path = Path(folder, name)
    try:
        return path.read_text("utf-8-sig"), str(path)
    except (OSError, ValueError) as error:
        raise InputError(
            f"the file can't be read: {getattr(error, 'strerror', 'it is not UTF-8 text')}",
            "A folder is read as a Popper task, with bk.pl, exs.pl and bias.pl.",
            Place(str(path)),
        ) from None
