"""Checking every row of a table at once. The reader of tables stops at the first bad cell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import islice

from pyconcept.core.numbers import read_number
from pyconcept.core.text import MISSING_NUMBERS, quoted, show, show_name, to_number
from pyconcept.errors import InputError, Place, listing
from pyconcept.options import ReadOptions
from pyconcept.read.dsl.corrections.correction import CorrectableError, Correction
from pyconcept.read.dsl.corrections.domains import TIME_HINT
from pyconcept.read.dsl.corrections.draft import DraftText
from pyconcept.read.dsl.corrections.mistake import sign_of
from pyconcept.read.dsl.document import Document
from pyconcept.read.dsl.grammar import terminal
from pyconcept.read.dsl.statements import AttributeDeclaration
from pyconcept.read.dsl.transformer import MOST_ERRORS, MOST_RANGE
from pyconcept.read.tables.cells import meaning
from pyconcept.read.tables.grid import Grid
from pyconcept.tables.attribute import Attribute

_SIMILARITY = 0.74  # difflib's ratio, from which a suggestion becomes an edit; waek has 0.75
_TIME = re.compile(r"[0-9]{1,2}(?::[0-9]{2}){1,2}")
_SHOWN_TIMES = 3  # in the example of an order
_MEANT_AS_MISSING = MISSING_NUMBERS | {"_", "*", "??", "any"}


def table_errors(draft: DraftText, options: ReadOptions) -> list[InputError]:
    """Return the rows of the wrong length, and the cells that their declarations don't allow."""
    errors: list[InputError] = []
    if draft.document.relational or not draft.document.has_examples:
        return errors
    grid, plan = Document(draft.source, draft.document.statements, errors).examples(options)
    if options["ignore"] or options["nominal"]:  # then not every declaration is in force
        return errors
    for position, attribute in plan.declared.items():
        is_read = position not in plan.ignored and attribute.kind != "date"
        if is_read and not (attribute.numeric and position == plan.target):
            errors += islice(_cell_errors(grid, position, attribute, draft), MOST_ERRORS)
    return errors


def _cell_errors(
    grid: Grid, position: int, attribute: Attribute, draft: DraftText
) -> Iterator[InputError]:
    refused: dict[str, InputError] = {}
    for cell in set(grid.columns[position]):
        try:
            if "," not in cell or not attribute.numeric:  # only the whole column explains a comma
                attribute.read(meaning(cell), strict=True)
        except InputError as error:
            refused[cell] = error
    declaration = draft.declaration_of(attribute.name)
    known = set(filter(meaning, grid.columns[position]))
    is_unused = known and known <= refused.keys()
    is_misspelt = any(error.mend.startswith("Did you mean") for error in refused.values())
    if declaration and len(attribute.values) == 1 and is_unused and not is_misspelt:
        yield _unknown_kind(declaration, known)
        return
    wider = _wider_domain(attribute, refused)
    for row, cell in enumerate(grid.columns[position] if refused else ()):
        if cell in refused:
            text = meaning(cell) or ""
            place = grid.place(row)
            if place.source == draft.source.name:  # the line may have been corrected
                place = place._replace(text=draft.text(place.line))
            place = _pointing_at_cell(place, text, position)
            yield _with_advice(refused[cell].at(place), text, attribute, wider, draft)


def _wider_domain(attribute: Attribute, refused: Iterable[str]) -> str:
    """Return the least range that also has the refused numbers, or `number` if no range can."""
    numbers = [to_number(cell.strip()) for cell in refused if read_number(cell.strip())]
    whole = [n for n in numbers if isinstance(n, int) and abs(n) <= MOST_RANGE]
    if attribute.kind != "range" or len(whole) < len(numbers):
        return "number"
    return f"{min([attribute.low, *whole])}..{max([attribute.high, *whole])}"


def _unknown_kind(declaration: AttributeDeclaration, cells: set[str]) -> InputError:
    """Return the error for `attribute Start: time`, where no cell has the single value "time"."""
    attribute, place = declaration
    kind = "number" if all(read_number(cell.strip()) for cell in cells) else "text"
    cause = f"{attribute.name} would have only the value {quoted(attribute.values[0])}"
    hint = "After the colon, list all the values, or write number, date, or text for any value."
    if all(_TIME.fullmatch(cell.strip()) for cell in cells):
        times = sorted(map(str.strip, cells), key=lambda time: [*map(int, time.split(":"))])
        order = " < ".join(map(quoted, times[:_SHOWN_TIMES]))
        hint = (
            "There is no kind for times, and text has no order. For rules such as "
            f"{show_name(attribute.name)} > 18, declare a number and write 18:30 as 18.5, or list "
            f"all the times as an order: {order}{' < …' if times[_SHOWN_TIMES:] else ''}. "
            "If their order does not matter, text will do."
        )
    edits = {place.line: f"attribute {show_name(attribute.name)}: {kind}"}
    return CorrectableError(cause, Correction(hint, edits), place)


def _pointing_at_cell(place: Place, text: str, position: int) -> Place:
    """Point at a value. If the line has it twice, choose by the separators that come before it."""
    starts = [
        found.start() for found in re.finditer(rf"(?<!\w){re.escape(text)}(?!\w)", place.text)
    ]
    in_column = [s for s in starts if len(re.findall("[,|]", place.text[1:s])) >= position]
    start = next(iter(in_column or starts), None)
    return place if start is None else place._replace(column=start + 1, width=len(text))


def _with_advice(
    error: InputError, text: str, attribute: Attribute, wider: str, draft: DraftText
) -> InputError:
    """Add how to write a missing value, or how the declaration could allow this one.

    `wider` is the domain to suggest for a numeric attribute.
    """
    place = error.place
    assert place
    if place.source != draft.source.name or meant_word(error):
        return error
    if text == attribute.name and terminal("ROW_START").match(place.text):
        correction = Correction("Rows need no header.", {place.line: ""})
        return CorrectableError(error.cause, correction, place)
    if text.lower() in _MEANT_AS_MISSING and place.column:
        edits = {place.line: replaced(place, "?")}
        return CorrectableError(error.cause, Correction("A missing value is ?.", edits), place)
    if attribute.kind == "number" and _TIME.fullmatch(text) and place.column:
        hours = sum(int(part) / 60**k for k, part in enumerate(text.split(":")))
        correction = Correction(TIME_HINT, {place.line: replaced(place, f"{hours:.6g}")})
        return CorrectableError(error.cause, correction, place)
    synonyms = [
        value for value in attribute.values if sign_of(text) and sign_of(value) == sign_of(text)
    ]
    if synonyms and place.column:  # true for yes
        correction = Correction(error.mend, {place.line: replaced(place, show(synonyms[0]))})
        return CorrectableError(error.cause, correction, place)
    owners = [other.name for other, _ in draft.declarations if text in other.values]
    declaration = draft.declaration_of(attribute.name)
    if owners and terminal("ROW_START").match(place.text):
        order = listing(draft.attribute_names)
        advice = f"It is a value of {owners[0]}. A row has its values in this order: {order}."
    elif draft.target and draft.target.name == attribute.name:
        advice = f"To allow it, add it to the classes on line {draft.target.place.line}."
    elif not declaration or (attribute.numeric and not read_number(text)):
        return error
    elif attribute.kind in ("nominal", "range"):
        domain = wider if attribute.numeric else f"{attribute.domain()}, {show(text)}"
        line = f"attribute {show_name(attribute.name)}: {domain}"
        advice = f"To allow it, write line {declaration.place.line} as: {line}"
    elif attribute.kind in ("order", "taxonomy"):
        advice = f"To allow it, add it to the {attribute.kind} on line {declaration.place.line}."
    else:
        return error
    return InputError(error.cause, f"{error.mend} {advice}", place)


def meant_word(error: InputError) -> str | None:
    """Return the word in `Did you mean "sunny"?`, if it is much like the one that is pointed at."""
    place = error.place
    meant = re.match(r'Did you mean "(.+?)"\?', error.mend)
    if not (place and place.column and meant):
        return None
    written = place.text[place.column - 1 :][: place.width]
    similarity = SequenceMatcher(None, written.casefold(), meant[1].casefold()).ratio()
    return meant[1] if similarity >= _SIMILARITY else None


def replaced(place: Place, word: str) -> str:
    """Return the line of a place, with another word instead of the one that it points at."""
    start = place.column - 1
    return place.text[:start] + word + place.text[start + place.width :]
