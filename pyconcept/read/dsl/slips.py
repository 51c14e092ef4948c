"""Likely slips in a text that has no error, each with its place.

`typos.py` finds those that show in the data, whatever its format, and this module finds their
lines. It adds those that show only in the text: a declaration that parses but not as it was meant,
and a faulty rule in a file whose rules most commands don't read.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pyconcept.core.text import fold, quoted, show, show_name, to_number
from pyconcept.errors import Faults, InputError, Place, did_you_mean
from pyconcept.options import ReadOptions
from pyconcept.read.contents import read_parsed
from pyconcept.read.dsl.corrections.cells import meant_word, replaced
from pyconcept.read.dsl.corrections.correction import CorrectableError, Correction
from pyconcept.read.dsl.corrections.declarations import misread_declarations
from pyconcept.read.dsl.corrections.draft import DraftText
from pyconcept.read.dsl.document import Document, whole_text
from pyconcept.read.dsl.lines import without_comment
from pyconcept.read.dsl.statements import Comparison, ExampleRows, Fact, TableRule
from pyconcept.read.dsl.transformer import MOST_ERRORS, ParsedText, read_statements
from pyconcept.read.files import Loaded
from pyconcept.read.source import Source
from pyconcept.read.typos import Typo, typos


class Slip(NamedTuple):
    """Something that is allowed, but probably not meant. `kind` is as in a `Problem`."""

    kind: str
    error: InputError


class ReviewedText(NamedTuple):
    """What a text holds, and its slips."""

    result: Loaded
    slips: list[Slip]


def read_with_slips(source: Source, options: ReadOptions) -> ReviewedText:
    """Read a source as the language, whatever its name. Its errors are raised."""
    parsed = read_statements(whole_text(source), source.name)
    result = read_parsed(source, parsed, options, rules=False)
    return ReviewedText(result, find_slips(Document(source, parsed.statements), result, options))


def find_slips(document: Document, result: Loaded, options: ReadOptions) -> list[Slip]:
    """Return the slips of a document that was read as `result`, in the order of their lines."""
    slips = list(islice(text_slips(document, options), MOST_ERRORS))
    for typo in islice(typos(result), MOST_ERRORS):
        slips += (Slip(typo.kind, error) for error in _placed(typo, document))
    return sorted(slips, key=lambda slip: slip.error.place.line if slip.error.place else 0)


def text_slips(document: Document, options: ReadOptions) -> Iterator[Slip]:
    """Yield the slips that can't be seen in what was read."""
    draft = DraftText(document.source, whole_text(document.source), document.statements)
    yield from (Slip("declaration", error) for error in misread_declarations(draft))
    for fact in document.all(Fact):
        if fact.positive is None and fact.atom.name.startswith(("~", "!", "¬")):
            text = replaced(fact.place._replace(width=1), "- ")
            correction = Correction("A negative example starts with -.", {fact.place.line: text})
            cause = f"{fact.atom.name} is read as a relation of its own"
            yield Slip("negation", CorrectableError(cause, correction, fact.place))
    target, meant = document.target(), document.class_meant_by_plus()
    if target and meant and options["positive"] is None:
        classes = ", ".join(map(show, dict.fromkeys([meant, *target.classes])))
        edits = {target.place.line: f"target {show_name(target.name)}: {classes}"}
        correction = Correction("The positive class comes first.", edits)
        cause = f"+ stands for {show(target.classes[0])}"
        yield Slip("declaration", CorrectableError(cause, correction, target.place))
    declared = list(document.attributes())
    for rule in document.all(TableRule):
        for comparison in rule.body or ():
            yield from (Slip("rule", error) for error in _misread_condition(comparison, declared))
    if document.has_examples and document.all(TableRule):
        try:
            read_parsed(document.source, ParsedText(document.statements, []), options, rules=True)
        except InputError as failure:
            errors = failure.args if isinstance(failure, Faults) else [failure]
            yield from (Slip("rule", error) for error in errors)


def _misread_condition(comparison: Comparison, declared: list[str]) -> Iterator[InputError]:
    """Yield what is odd about a condition. A rule may name an attribute that is not declared."""
    left, _, right, place = comparison
    is_undeclared = not left.quoted and left.text not in declared
    if is_undeclared and to_number(left.text) is not None:
        cause = f"{left.text} is read as the name of an attribute"
        yield InputError(cause, "Put the attribute first, as in X > 5.", place)
    elif is_undeclared and fold(left.text) not in map(fold, declared):
        error = InputError(f"{left.text} is not declared", did_you_mean(left.text, declared), place)
        if meant := meant_word(error):
            edits = {place.line: replaced(place, show_name(meant))}
            yield CorrectableError(
                error.cause, Correction(error.mend, edits, is_shown=False), place
            )
    for word in right:
        if not word.quoted and re.search(r"\w [-+*/] \w", word.text):
            suggestion = "A rule over a table has no arithmetic. Compute a column first."
            yield InputError(f"{quoted(word.text)} is read as one value", suggestion, word.place)


def _placed(typo: Typo, document: Document) -> Iterator[InputError]:
    """Yield a typo at each place where its word is written, with the fix."""
    name = document.source.name
    if typo.kind == "undeclared numbers":
        for _, place in document.all(ExampleRows)[:1]:
            edits = {place.line: f"{typo.meant}\n{place.text}"}
            yield CorrectableError(typo.message, Correction("", edits, is_shown=False), place)
        return
    word = re.compile(rf"(?<![\w-]){re.escape(typo.word)}(?![\w-])")
    for number, line in enumerate(whole_text(document.source).split("\n"), 1):
        if typo.word in line and (found := word.search(without_comment(line))):
            place = Place(name, number, found.start() + 1, line, len(typo.word))
            is_quoted = line[: found.start()].endswith('"')
            edits = {number: replaced(place, typo.meant if is_quoted else show(typo.meant))}
            yield CorrectableError(typo.message, Correction("", edits, is_shown=False), place)
