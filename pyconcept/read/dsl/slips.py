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

from pyconcept.core.dates import iso_day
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
from pyconcept.read.dsl.misread_facts import misread_facts
from pyconcept.read.dsl.statements import ExampleRows, Fact, TableRule, TargetDeclaration, Word
from pyconcept.read.dsl.transformer import MOST_ERRORS, ParsedText, read_statements
from pyconcept.read.files import Loaded
from pyconcept.read.source import Source
from pyconcept.read.tables.roles import obvious_positive
from pyconcept.read.typos import Typo, typos
from pyconcept.tables.condition import LOWER, UPPER

_BOUNDS = LOWER + UPPER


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
    if document.relational:
        facts = document.all(Fact)
        yield from (
            Slip("fact", error) for error in misread_facts(facts, document.all(TargetDeclaration))
        )
        yield from (Slip("negation", error) for error in _negated_facts(facts))
        return
    if options["positive"] is None:
        yield from (Slip("declaration", error) for error in _plus_meaning_no(document))
    yield from (Slip("rule", error) for error in _misread_conditions(document))
    if document.has_examples and document.all(TableRule):
        try:
            read_parsed(document.source, ParsedText(document.statements, []), options, rules=True)
        except InputError as failure:
            errors = failure.args if isinstance(failure, Faults) else [failure]
            yield from (Slip("rule", error) for error in errors)


def _negated_facts(facts: list[Fact]) -> Iterator[InputError]:
    """Yield an error for each fact like `~Old(bob)`, whose mark has become part of its name."""
    for fact in facts:
        if fact.positive is None and fact.atom.name.startswith(("~", "!", "¬")):
            text = replaced(fact.place._replace(width=1), "- ")
            correction = Correction("A negative example starts with -.", {fact.place.line: text})
            cause = f"{fact.atom.name} is read as a relation of its own"
            yield CorrectableError(cause, correction, fact.place)


def _plus_meaning_no(document: Document) -> Iterator[InputError]:
    """Yield an error for `target Play: no, yes`, which makes no the positive class."""
    target = document.target()
    meant = obvious_positive(target.classes) if target and document.has_examples else None
    if target and meant and meant != target.classes[0]:
        first = show(target.classes[0])
        has_signs = document.class_meant_by_plus()
        cause = f"+ stands for {first}" if has_signs else f"the positive class is {first}"
        classes = ", ".join(map(show, dict.fromkeys([meant, *target.classes])))
        edits = {target.place.line: f"target {show_name(target.name)}: {classes}"}
        correction = Correction("The positive class comes first.", edits)
        yield CorrectableError(cause, correction, target.place)


def _misread_conditions(document: Document) -> Iterator[InputError]:
    """Yield what is odd about the conditions of rules, which may name undeclared attributes."""
    declared = list(document.attributes())
    harmless = set(declared)  # the names that need not be looked at again
    for rule in document.all(TableRule):
        for left, op, right, _ in rule.body or ():
            if not left.quoted and left.text not in harmless:
                if error := _misread_name(left, declared):
                    yield error
                else:
                    harmless.add(left.text)
            is_guessed_order = op in _BOUNDS and not (
                left.text in declared or document.has_examples
            )
            for word in right:
                if not word.quoted and (error := _misread_value(word.text, is_guessed_order)):
                    yield error.at(word.place)


def _misread_name(name: Word, declared: list[str]) -> InputError | None:
    """Return an error if an undeclared attribute is a number, or is much like a declared one."""
    if to_number(name.text) is not None:
        cause = f"{name.text} is read as the name of an attribute"
        return InputError(cause, "Put the attribute first, as in X > 5.", name.place)
    if fold(name.text) in map(fold, declared):
        return None
    cause = f"{name.text} is not declared"
    suggestion = did_you_mean(name.text, declared)
    if not (meant := meant_word(InputError(cause, suggestion, name.place))):
        return None
    edits = {name.place.line: replaced(name.place, show_name(meant))}
    return CorrectableError(cause, Correction(suggestion, edits, is_shown=False), name.place)


def _misread_value(text: str, is_guessed_order: bool) -> InputError | None:
    """Return an error if a value is a formula, or is a bound that only looks like a number."""
    if text.isalpha() or text.isdigit():
        return None
    if re.search(r"\w [-+*/] \w", text):
        suggestion = "A rule over a table has no arithmetic. Compute a column first."
        return InputError(f"{quoted(text)} is read as one value", suggestion)
    starts_like_number = is_guessed_order and re.match(r"[$€£]?[0-9]", text)
    if starts_like_number and to_number(text) is None and not iso_day(text):
        suggestion = "Write a plain number, or a date such as 2014-04-01, or declare the attribute."
        return InputError(f"{quoted(text)} is read as a word, and not as a number", suggestion)
    return None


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
