"""Give a saved program the coverage counts of its `record` lines (see `logic/counts.py`)."""

from __future__ import annotations

from dataclasses import replace

from pyconcept.errors import InputError
from pyconcept.logic.counts import CLASSES, Counts, fingerprint, record_names
from pyconcept.logic.program import COUNT_AGAIN, Program, with_decided
from pyconcept.read.dsl.document import Document
from pyconcept.read.dsl.statements import RecordLine, RecordsHead

_EDITED = "The rules were edited, so their counts are not used (score -o counts them anew)."


def with_saved_counts(program: Program, document: Document) -> Program:
    """Return the program with its file's counts, unless its rules have been edited since."""
    heads, lines = document.all(RecordsHead), document.all(RecordLine)
    if not heads:
        return program
    if heads[0].fingerprint != fingerprint([*program.rules, *program.background]):
        return replace(program, notes=(*program.notes, _EDITED))
    suggestion = f"Remove the lines that start with record or records. {COUNT_AGAIN}"
    if [line.rule.upper() for line in lines] != record_names(len(program)):
        cause = "there must be a record for each rule and for ELSE"
        raise InputError(cause, suggestion, heads[0].place)
    for _, decided, covered, place in lines:
        if len(decided) != len(CLASSES) or len(covered) not in (0, len(CLASSES)):
            raise InputError("a record must have a number for each class", suggestion, place)
    covers = [Counts(*map(int, line.weights or line.rows)) for line in lines]
    return with_decided(program, covers[:-1], [Counts(*line.rows) for line in lines])
