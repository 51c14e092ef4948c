"""Give a task its background: as Datalog if that means the same, and otherwise as Prolog.

Only the relations that the bias can reach have to be Datalog. So a file of facts with a few
unrelated helper predicates is still learned from without SWI-Prolog.
"""

from __future__ import annotations

import re
from dataclasses import replace

from pyconcept.errors import Faults, InputError, Place, listing, option
from pyconcept.logic.checks import check_independent
from pyconcept.logic.clause import UNEQUAL, Signature
from pyconcept.logic.features import allowing
from pyconcept.logic.prolog.background import PrologBackground, PrologFallback, is_provided
from pyconcept.logic.prolog.terms import NestedTooDeeply
from pyconcept.logic.task import Task
from pyconcept.logic.world import in_world
from pyconcept.read.prolog.reader import BackgroundReader
from pyconcept.read.prolog.text import PrologText, misnamed

UNTYPED = "any"  # the type of every argument, in a task that declares none


def with_background(task: Task, reader: BackgroundReader, world: str | None) -> Task:
    """Return the task with the background that has been read.

    Parameters
    ----------
    task
        The examples and the bias.
    reader
        It has read the background's files.
    world
        `closed` or `partial` to add the negative examples that the files don't list.
    """
    prolog = PrologBackground(tuple(reader.files))
    if reader.syntax_errors:
        _check_syntax(prolog, reader.syntax_errors)
    relations = _RelationGraph(reader, task.target)
    _check_spelling([key for key in task.bias.relations if key not in relations.defined], reader)
    reason = next(iter(reader.syntax_errors), None) or _reason_for_prolog(task, reader, relations)
    if reason is None:
        return in_world(_with_datalog(task, reader, relations, prolog), world)
    from pyconcept.logic.prolog.swipl import find_swipl

    find_swipl(reason.place, reason.cause)
    if world not in (None, "open"):
        cause = "a Prolog background has no list of constants, so its world can only be open"
        raise InputError(cause, "List the negative examples.", reason.place)
    return replace(task, prolog=prolog)


def _check_syntax(prolog: PrologBackground, errors: list[InputError]) -> None:
    """Raise the parser's errors, unless SWI-Prolog is installed and can read the files."""
    try:
        prolog.vetted(())
    except InputError as refusal:
        first = errors[0].place
        if refusal.place and first and refusal.place[:2] != first[:2]:
            raise  # it could read the line that the parser could not, so its error is the real one
        raise Faults(*errors) from None


def _check_spelling(undefined: list[Signature], reader: BackgroundReader) -> None:
    """Refuse `leaf-form(a).` where the bias has `leaf_form`. To Prolog it is a fact of `-`."""
    if ("-", 2) not in reader.facts and ("-", 2) not in reader.clauses:
        return
    for name, _ in undefined:
        hyphenated = re.compile(rf"\b{'[-_]'.join(map(re.escape, name.split('_')))}\(")
        for file in (PrologText(*part) for part in reader.files):
            if (found := hyphenated.search(file.text)) and "-" in found[0]:
                raise misnamed(file.place(found.start())) or InputError(f"{name} is misspelled")


class _RelationGraph:
    """Which relations each Datalog rule reads, and which of them only SWI-Prolog can answer."""

    def __init__(self, reader: BackgroundReader, target: Signature | None) -> None:
        self._read_by: dict[Signature, set[Signature]] = {}
        for clause, _ in reader.rules:
            own = self._read_by.setdefault(clause.head.signature, set())
            own.update(literal.signature for literal in clause.body if literal.relation != UNEQUAL)
        self.defined = {*reader.facts, *self._read_by, *reader.untranslated}
        self.known = self.defined | reader.declared | ({target} if target else set())
        self.reasons = dict(reader.untranslated)  # why a relation needs SWI-Prolog
        for clause, place in reader.rules:
            head = clause.head.signature
            for literal in clause.body:
                if literal.relation != UNEQUAL and literal.signature not in self.known:
                    self.reasons.setdefault(literal.signature, _undefined(literal.signature, place))
                elif literal.negated and head in self.reached_from([literal.signature]):
                    # This has no least model, but SWI-Prolog can run it on data with no cycle.
                    cause = f"{head[0]} depends on its own negation"
                    self.reasons.setdefault(head, InputError(cause, "", place))

    def reached_from(self, starts: list[Signature]) -> set[Signature]:
        """Return the `starts` and all the relations that they depend on."""
        reached, waiting = set(starts), list(starts)
        while waiting:
            new = self._read_by.get(waiting.pop(), set()) - reached
            reached |= new
            waiting += new
        return reached

    def depending_on(self, ends: set[Signature]) -> set[Signature]:
        """Return the `ends` and all the relations that depend on one of them."""
        found = set(ends)
        while more := {key for key, read in self._read_by.items() if read & found} - found:
            found |= more
        return found


def _undefined(key: Signature, place: Place) -> InputError:
    return InputError(f"{key[0]}/{key[1]} is not defined in this file", "", place)


def _reason_for_prolog(
    task: Task, reader: BackgroundReader, relations: _RelationGraph
) -> InputError | None:
    """Return the first thing within the bias's reach that Datalog can't stand in for, if any."""
    if reader.reasons_for_prolog:
        return reader.reasons_for_prolog[0]
    reached = relations.reached_from([*task.bias.relations, *filter(None, [task.target])])
    for key, reason in relations.reasons.items():
        is_listed_in_full = key in task.bias.relations and not task.bias.recursion
        if isinstance(reason, NestedTooDeeply) and is_listed_in_full:
            raise reason  # SWI-Prolog would give the same term, with no line to name
        if key in reached:
            return reason
    # A relation that the file doesn't define may be a library's, or one that a directive adds.
    prolog_parts = [*relations.reasons.values(), *(error for _, error in reader.directives)]
    for key in (key for key in task.bias.relations if key not in relations.known):
        if prolog_parts:
            return prolog_parts[0]
        # Examples about lists need list predicates, which only Prolog can provide.
        if is_provided(key) or any(cell.startswith("[") for row in task.positives for cell in row):
            return _undefined(key, Place(reader.files[-1][1]))
    return None


def _with_datalog(
    task: Task, reader: BackgroundReader, relations: _RelationGraph, prolog: PrologBackground
) -> Task:
    """Return the task with all that is Datalog. Facts of the target become its known facts."""
    target, source = task.target, reader.files[-1][1]
    reached = relations.reached_from([*task.bias.relations, *filter(None, [target])])
    for_prolog = relations.depending_on(set(relations.reasons))
    # Rules that read the target can't be background, and are dropped if the bias never uses them.
    unused_readers_of_target = relations.depending_on({target}) - reached if target else set()
    left_out = for_prolog | unused_readers_of_target
    kept = [(clause, at) for clause, at in reader.rules if clause.head.signature not in left_out]
    background = tuple(clause for clause, _ in kept)
    if target:
        check_independent(background, [place for _, place in kept], target)
    facts = {key: rows for key, rows in reader.facts.items() if key not in for_prolog}
    read = {literal.signature for clause in background for literal in clause.body}
    # A rule may read a relation that is declared `dynamic` and has no clause. It is just empty.
    facts |= {key: [] for key in sorted(read & reader.declared - relations.defined - {target})}

    notes = [*task.notes, *reader.notes]
    unused = ["directives"] if reader.directives else []
    unused += [f"{name}/{arity}" for name, arity in reader.untranslated]
    if unused and not task.missing_bias:
        notes.append(f"{source}: not Datalog, and not needed: {listing(unused)}.")
    if empty := [key for key in task.bias.relations if key not in relations.defined]:
        shown = listing(f"{name}/{arity}" for name, arity in empty)
        notes.append(f"{source}: no facts, so never true: {shown}.")
    if task.missing_bias:  # every relation is there for saved rules to use
        types = {key: (UNTYPED,) * key[1] for key in sorted(relations.known - for_prolog)}
        task = replace(task, types={**types, **task.types})
    if target and target in facts:
        notes.append(
            f"{source}: rules may use its facts of {target[0]}, as with {option('observed', True)}."
        )
        task = allowing(replace(task, bias=replace(task.bias, recursion=False)), observed=True)
    task = replace(
        task,
        facts=facts,
        background=background,
        notes=tuple(notes),
        loose={number: number for number in reader.decimals},  # a rule may say 1.50 for 1.5
        fallback=PrologFallback(prolog, frozenset(for_prolog)),
    )
    is_untyped = target is not None and task.types[target][0] == UNTYPED
    return allowing(task, numbers=True) if task.bias.numbers and is_untyped else task
