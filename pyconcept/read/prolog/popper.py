"""A folder with Popper's bk.pl, exs.pl and bias.pl."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from pyconcept.errors import InputError, Place, listing
from pyconcept.logic.checks import check_independent, check_layers, needed
from pyconcept.logic.clause import UNEQUAL, Clause, Literal, Signature
from pyconcept.logic.features import allowing
from pyconcept.logic.prolog.background import PrologBackground
from pyconcept.logic.task import Task
from pyconcept.logic.world import in_world
from pyconcept.read.prolog.datalog import NotDatalog, NotParsed, PrologFile
from pyconcept.read.prolog.popper_bias import UNTYPED, read_declarations


def load_folder(
    path: str | os.PathLike[str], *, world: str | None = None, examples: str = "exs.pl"
) -> Task:
    """Atoms that the examples don't list are unlabelled, unless `world` is "closed".

    Other `examples`, such as test.pl, may come with a background that replaces bk.pl.
    """
    target, types, bias, notes = read_declarations(*_text(path, "bias.pl"))
    text, source = _without_headings(*_text(path, examples), notes)
    listed = PrologFile(text, source, signed=True, mixed=examples != "exs.pl")
    name, arity = target
    signed = [(f"{sign}({name}", arity) for sign in ("pos", "neg")]
    for key, position in listed.positions.items():
        if key not in signed:
            cause = f"this example is of {key[0][4:]}/{key[1]}, but head_pred is {name}/{arity}"
            raise InputError(cause, "Correct the one or the other.", listed.place(position))
    positives, negatives = (listed.facts.get(key, []) for key in signed)
    task = Task({}, target, positives, negatives, types, bias, source=os.fspath(path))
    task = replace(task, notes=(*notes, *listed.notes))
    background = (text, source) if listed.has_background else _text(path, "bk.pl")
    return with_background(task, PrologFile(*background, partly=True), [background], world)


def with_background(
    task: Task, knowledge: PrologFile, files: list[tuple[str, str]], world: str | None
) -> Task:
    """The task with the knowledge as Datalog if that will do, or else with its files as Prolog."""
    try:
        if knowledge.unparsed:
            raise knowledge.unparsed[0]
        task = _with_datalog(task, knowledge)
    except NotDatalog as error:
        prolog = prolog_instead(error, *files)
        if world not in (None, "open"):
            cause = "a Prolog background has no list of constants, so its world can only be open"
            raise InputError(cause, "List the negative examples.", error.place) from None
        return replace(task, prolog=prolog)
    return in_world(task, world)


def prolog_instead(error: NotDatalog, *files: tuple[str, str]) -> PrologBackground:
    """The files as a Prolog background, if SWI-Prolog is there and can read them."""
    from pyconcept.logic.prolog.swipl import find_swipl

    prolog = PrologBackground(files)
    try:
        find_swipl(error.place, error.cause)
        if isinstance(error, NotParsed):
            prolog.vetted(())
    except InputError as refusal:
        raise (error if isinstance(error, NotParsed) else refusal) from None
    return prolog


def _with_datalog(task: Task, knowledge: PrologFile) -> Task:
    """Only what the bias can reach must be Datalog. Facts of the target are its known facts."""
    target, beyond = task.head, dict(knowledge.beyond)
    defined = {*knowledge.facts, *(clause.head.signature for clause, _ in knowledge.rules)}

    def is_known(key: Signature) -> bool:
        return key in defined or key == target or key[0] in (UNEQUAL, *knowledge.declared)

    for clause, place in knowledge.rules:
        for part in clause.body:
            if not is_known(part.signature):
                cause = f"{part.relation}/{len(part.arguments)} is not defined in this file"
                beyond.setdefault(part.signature, NotDatalog(cause, "", place))
    clauses = [clause for clause, _ in knowledge.rules]
    asking = Clause(Literal("", ()), tuple(Literal(n, (0,) * k) for n, k in task.bias.relations))
    reached = _read_by(clauses, asking) | {target}
    if unknown := [key for key in beyond if key in reached]:
        raise beyond[unknown[0]]
    if beyond and not all(map(is_known, reached)):
        raise next(iter(beyond.values()))  # in a file of Prolog, it may be a library's
    barred = {*beyond, target}
    kept = [
        (clause, place)
        for clause, place in knowledge.rules
        if clause.head.signature in reached
        or barred.isdisjoint({clause.head.signature, *_read_by(clauses, clause)})
    ]
    background, places = tuple(clause for clause, _ in kept), [place for _, place in kept]
    check_independent(background, places, target)
    check_layers(background, places)
    facts = {key: rows for key, rows in knowledge.facts.items() if key not in beyond}
    notes = [*task.notes, *knowledge.notes]
    if unused := [f"{key[0]}/{key[1]}" if key else "directives" for key in knowledge.beyond]:
        notes.append(f"{knowledge.source}: not Datalog, and not needed: {listing(unused)}.")
    if empty := [f"{key[0]}/{key[1]}" for key in task.bias.relations if key not in defined]:
        if any(cell.startswith("[") for row in task.positives for cell in row):
            raise NotDatalog(f"{empty[0]} is not defined in this file", "", Place(knowledge.source))
        notes.append(f"{knowledge.source}: no facts, so never true: {listing(empty)}.")
    loose = {number: number for number in knowledge.floats}  # a rule may say 1.50
    if target in facts:
        notes.append(f"{knowledge.source}: rules may use its facts of {target[0]} (--observed).")
        task = allowing(replace(task, bias=replace(task.bias, recursion=False)), observed=True)
    task = replace(task, facts=facts, background=background, notes=tuple(notes), loose=loose)
    is_untyped = task.bias.numbers and task.types[target][0] == UNTYPED
    return allowing(task, numbers=True) if is_untyped else task


def _read_by(clauses: list[Clause], start: Clause) -> set[Signature]:
    return {part.signature for clause in (start, *needed(clauses, [start])) for part in clause.body}


def _without_headings(text: str, source: str, notes: list[str]) -> tuple[str, str]:
    """Some published examples have a line such as `#T1`, which is not Prolog."""
    if "\n#" not in f"\n{text}":
        return text, source
    notes.append(f"{source}: lines that start with # are taken as comments.")
    return "\n".join("" if line[:1] == "#" else line for line in text.split("\n")), source


def _text(folder: str | os.PathLike[str], name: str) -> tuple[str, str]:
    mend = "A folder is read as a Popper task, with bk.pl, exs.pl and bias.pl."
    return read_text(Path(folder, name), mend), str(Path(folder, name))


def read_text(path: Path, mend: str) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (OSError, ValueError) as error:
        cause = f"the file can't be read: {getattr(error, 'strerror', 'it is not UTF-8 text')}"
        raise InputError(cause, mend, Place(str(path))) from None
