"""Finding every error in a text that failed to read.

The readers stop at their first error. So each faulty line is corrected, or else set aside, and the
text is read again until it has no error left. A corrected line also keeps one mistake from causing
false errors further on. The cheap steps come first, and each finds many errors at once:

1. syntax errors, which the parser has already collected by skipping each bad statement;
2. statements that parse, but not as they were meant, such as `attribute X: 0-10`;
3. rows that don't fit the declarations;
4. anything else, at one error for each reading.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from pyconcept.core.text import show
from pyconcept.errors import Faults, InputError, Place
from pyconcept.options import ReadOptions
from pyconcept.read.dsl.corrections.cells import meant_word, replaced, table_errors
from pyconcept.read.dsl.corrections.correction import CorrectableError, Correction
from pyconcept.read.dsl.corrections.declarations import (
    BARE_ATTRIBUTE,
    COMMENT_MISTAKES,
    DECLARATION_MISTAKES,
    misread_declarations,
)
from pyconcept.read.dsl.corrections.directives import DIRECTIVE_MISTAKES
from pyconcept.read.dsl.corrections.draft import DraftText, row_syntax_errors
from pyconcept.read.dsl.corrections.examples import (
    EXAMPLE_MISTAKES,
    NO_NAME_HINT,
    PLAIN_ROW,
    ROW_MISTAKES,
    misread_examples,
)
from pyconcept.read.dsl.corrections.mistake import correction_of, joined_hints
from pyconcept.read.dsl.corrections.rules import QUANTIFIER, RULE_MISTAKES
from pyconcept.read.dsl.document import SIGN_AND_CLASS, Document, whole_text
from pyconcept.read.dsl.transformer import MOST_ERRORS, ParsedText
from pyconcept.read.source import Source

_MOST_REREAD = 3_000_000  # characters, over all the readings; raising it finds more in large files
_SIZE_OF_FILES = 500_000  # characters that a reading is charged if the text names other files

_MISTAKES = [
    *COMMENT_MISTAKES,
    PLAIN_ROW,
    *DIRECTIVE_MISTAKES,
    *DECLARATION_MISTAKES,
    *RULE_MISTAKES,
    BARE_ATTRIBUTE,
    *EXAMPLE_MISTAKES,
]


def diagnose(
    source: Source,
    parsed: ParsedText,
    failure: InputError | None,
    read: Callable[[Document], object],
    options: ReadOptions,
) -> InputError:
    """Return one exception with every error of a text, in the order of their lines.

    If the parser found no error, then `failure` is the one that `read` raised on the statements.
    """
    text = whole_text(source)
    known = [failure] if failure else parsed.errors
    diagnosis = _Diagnosis(DraftText(source, text, parsed.statements))
    if len(text) > _MOST_REREAD:
        diagnosis.report(known, are_parsed=bool(failure))
    else:
        diagnosis.run(parsed, failure, read, options)
    errors = sorted(diagnosis.errors, key=lambda error: _position(error, source)) or known
    if len(errors) >= MOST_ERRORS:
        ending = InputError(f"Stopped after {MOST_ERRORS} errors. There may be more.")
        errors = [*errors[:MOST_ERRORS], ending]
    return errors[0] if len(errors) == 1 else Faults(*errors)


def _position(error: InputError, source: Source) -> tuple[bool, int, int]:
    place = error.place or Place(source.name)
    return place.source != source.name, place.line, place.column


class _Diagnosis:
    """The errors that have been found, and the draft in which they have been corrected."""

    def __init__(self, draft: DraftText) -> None:
        self.draft = draft
        self.errors: list[InputError] = []
        self._corrector: dict[int, int] = {}  # for each corrected line, the position of its error
        self._as_raised: dict[int, InputError] = {}  # each error before it got its correction
        self._rewritten: set[int] = set()  # the lines that no longer look as the user wrote them
        self._set_aside: set[int] = set()  # the lines that could not be corrected
        self._unknown_domains: list[str] = []  # the attributes that those lines declare

    def run(
        self,
        parsed: ParsedText,
        failure: InputError | None,
        read: Callable[[Document], object],
        options: ReadOptions,
    ) -> None:
        """Take the steps that the module's docstring lists."""
        draft = self.draft
        self.report([*parsed.errors, *row_syntax_errors(parsed.statements)])
        self.report(list(misread_declarations(draft)))
        self.report(list(misread_examples(draft)))
        cost = draft.size + (_SIZE_OF_FILES if draft.document.names_files else 0)
        most_readings = min(2 * MOST_ERRORS, _MOST_REREAD // max(cost, 1) + 1)
        for _ in range(most_readings):
            if len(self.errors) >= MOST_ERRORS:
                return
            try:
                errors = table_errors(draft, options)
                if not errors and failure and not self.errors:
                    errors = [failure]  # nothing has changed, so reading again would only repeat it
                if not errors:
                    read(draft.document)
                    return
            except InputError as error:
                errors = [error]
            if not self.report(errors, are_parsed=True):
                return

    def report(self, errors: Sequence[InputError], are_parsed: bool = False) -> bool:
        """Record some errors and correct their lines. Return whether the draft has changed.

        `are_parsed` says that their statements parse, so that the errors are about their meaning.
        """
        handled: set[int] = set()  # the lines that these errors have changed
        for error in sorted(errors, key=lambda e: _position(e, self.draft.source))[:MOST_ERRORS]:
            place = error.place
            if place and place.source != self.draft.source.name:  # in a file that the text names
                if str(error) not in map(str, self.errors):
                    self.errors.append(error)
            elif not (place and place.line):  # it may be due to the lines that were set aside
                self.errors = self.errors or [error]
            elif place.line not in handled:
                handled |= self._handle(error, place, are_parsed)
            elif are_parsed and place.column and place.line not in self._rewritten:
                self.errors.append(_with_spelling(error))  # a second bad cell in one row
                self.draft.apply({place.line: ""})
        return bool(handled)

    def _handle(self, error: InputError, place: Place, is_parsed: bool) -> set[int]:
        """Record an error, and correct or set aside its statement. Return the changed lines."""
        if self._is_consequence(error, place.line):
            return self._put_aside(place.line, is_parsed)
        corrected = self._corrected(error, place, is_parsed)
        position = self._record(corrected, place.line)
        self._as_raised.setdefault(position, error)
        if not isinstance(corrected, CorrectableError):
            return self._put_aside(place.line, is_parsed)
        _, edits, is_shown = corrected.correction
        self._corrector |= dict.fromkeys(edits, position)
        if is_shown:
            self._rewritten.update(edits)
        self.draft.apply(edits)
        return set(edits)

    def _is_consequence(self, error: InputError, line: int) -> bool:
        """Return whether an error is only due to a line that was set aside."""
        words = (rf"(?<!\w){re.escape(name)}(?!\w)" for name in self._unknown_domains)
        return line in self._set_aside or any(re.search(word, error.cause) for word in words)

    def _put_aside(self, line: int, is_parsed: bool) -> set[int]:
        """Remove a statement that can't be corrected from the draft, and return its lines."""
        edits = dict.fromkeys(self.draft.span(line), "") | self._stand_in(line, is_parsed)
        self._set_aside |= edits.keys()
        self.draft.apply(edits)
        return set(edits)

    def _stand_in(self, line: int, is_parsed: bool) -> dict[int, str]:
        """Keep the column of an unreadable declaration, or every row would seem too long."""
        found = re.match(r"(?i)attribute (\w[\w -]*?) ?:", self.draft.code(line))
        if not found or is_parsed:
            return {}
        self._unknown_domains.append(found[1])
        return {line: f"attribute {found[1]}: text"}

    def _corrected(self, error: InputError, place: Place, is_parsed: bool) -> InputError:
        """Return the error with a correction, if one can be found."""
        if isinstance(error, CorrectableError):
            return error
        # In a statement that parses, most errors are about its meaning, which no rewriting fixes.
        mistakes = [*ROW_MISTAKES, QUANTIFIER] if is_parsed else _MISTAKES
        if correction := correction_of(place.line, self.draft, mistakes):
            return CorrectableError(error.cause, correction, place)
        return _with_spelling(error, self.draft, is_shown=not is_parsed)

    def _record(self, error: InputError, line: int) -> int:
        """Add an error and return its position. One on a corrected line joins that line's error."""
        position = self._corrector.get(line)
        earlier = None if position is None else self.errors[position]
        if position is None or not isinstance(earlier, CorrectableError) or not earlier.place:
            self.errors.append(error)
            return len(self.errors) - 1
        if not earlier.correction.is_shown:  # the line still looks as the user wrote it
            self.errors.append(error)
            return len(self.errors) - 1
        is_example = any(re.match(r"[-+<]", text) for text in earlier.correction.edits.values())
        had_brackets = earlier.cause == SIGN_AND_CLASS or earlier.correction.hint == NO_NAME_HINT
        is_guess = is_example and not had_brackets
        if is_guess and not isinstance(error, CorrectableError):
            # Almost any line can be turned into a row. If that row is no good, it was not meant.
            self.errors[position] = self._as_raised[position]
            return position
        later = (
            error.correction if isinstance(error, CorrectableError) else Correction(error.mend, {})
        )
        hint = joined_hints(earlier.correction.hint, f"Also, {error.cause}.", later.hint)
        joined = Correction(hint, earlier.correction.edits | later.edits)
        self.errors[position] = CorrectableError(earlier.cause, joined, earlier.place)
        return position


def _with_spelling(
    error: InputError, draft: DraftText | None = None, is_shown: bool = False
) -> InputError:
    """Turn the suggestion `Did you mean "sunny"?` into an edit of the word that is pointed at."""
    place = error.place
    meant = meant_word(error)
    if isinstance(error, CorrectableError) or not (place and meant):
        return error
    text = replaced(place, show(meant))
    if draft and ("\n" in draft.text(place.line) or draft.parsed(text, place.line).errors):
        return error
    if draft and (len(draft.span(place.line)) > 1 or text == place.text):
        return error
    return CorrectableError(
        error.cause, Correction(error.mend, {place.line: text}, is_shown), place
    )
