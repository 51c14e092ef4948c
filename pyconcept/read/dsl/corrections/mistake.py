"""The form in which a common mistake is described, and helpers for describing one.

A `Mistake` only proposes a new text. The grammar then decides: `correction_of` keeps a proposal
only if it parses. To cover a new mistake, add an entry to the table in `declarations.py`,
`directives.py`, `examples.py` or `rules.py`, and a case to `tests/guesses.py`. The entries are
tried in order, and a comment above one shows a line that it corrects.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pyconcept.core.text import NEGATIVE_WORDS, POSITIVE_WORDS
from pyconcept.read.dsl.corrections.correction import Correction
from pyconcept.read.dsl.corrections.draft import DraftText
from pyconcept.read.dsl.grammar import statement_keywords
from pyconcept.read.dsl.lines import without_comment

_LONGEST = 2000  # characters in a statement that is corrected; some patterns take quadratic time
_MOST_MISTAKES = 4  # in one statement
_MOST_PROPOSALS = 20  # that are parsed for one statement
_POSITIVE = POSITIVE_WORDS | {"positives"}
_NEGATIVE = NEGATIVE_WORDS | {"negatives", "not", "!", "~", "¬", "−", "–"}
_UNFINISHED = r"(?i)(?:[,<]|:-| and| then)$"
# A value that a pattern could cut in two: a quoted text, or a number with a sign or with marks in
# it, such as -3, 1.4, .5, 18:30 or 2024-12-23. The two dots of a range separate values.
_FRAGILE_VALUE = re.compile(
    r'"[^"]*"|(?:(?<![\w.)>-])(?:-\.?|\.)[0-9]++|(?<![0-9])[0-9]++(?=[-.:/][0-9]))'
    r"(?:[-.:/][0-9]++)*+"
)
_ITEM = re.compile(r'(?:"[^"]*"|\([^()]*\)|\{[^{}]*\}|[^,])+')


class FirstAttempt(NamedTuple):
    """What the user wrote: the match of a mistake's pattern, and where in the draft it is."""

    found: re.Match[str]
    draft: DraftText
    line: int


class Mistake(NamedTuple):
    """A natural guess at the syntax.

    Attributes
    ----------
    pattern : str
        A regular expression for a whole statement, without its comment and with single spaces.
        Letter case is ignored.
    hint : str
        A sentence that says how the language does it. It is "" if `rewrite` gives its own.
    rewrite : str or function
        The new text, as a template for `re.Match.expand`. A function returns the text, or a whole
        `Correction` if it has its own hint or edits other lines, or None if it does not apply.
    keeps_values : bool
        Whether a rewrite is refused if it loses a decimal, a date, a time or the like. This is so
        for examples and rules. A declaration may lose some: `0.5..1.5` becomes `number`.
    """

    pattern: str
    hint: str
    rewrite: str | Callable[[FirstAttempt], str | Correction | None]
    keeps_values: bool = False

    def correct(self, code: str, draft: DraftText, line: int) -> Correction | None:
        """Return the correction of a statement, or None if it does not make this mistake."""
        correction = self._proposal(code, draft, line)
        if correction and self.keeps_values and _loses_value(code, correction):
            return None
        return correction

    def _proposal(self, code: str, draft: DraftText, line: int) -> Correction | None:
        if not (found := re.fullmatch(self.pattern, code, re.IGNORECASE)):
            return None
        if isinstance(self.rewrite, str):
            return Correction(self.hint, {line: found.expand(self.rewrite)})
        result = self.rewrite(FirstAttempt(found, draft, line))
        if isinstance(result, str):
            return Correction(self.hint, {line: result})
        return result and result._replace(hint=result.hint or self.hint)


def keeping_values(*mistakes: Mistake) -> list[Mistake]:
    """Return the mistakes, each marked so that its rewrite can't change a value."""
    return [mistake._replace(keeps_values=True) for mistake in mistakes]


def _loses_value(code: str, correction: Correction) -> bool:
    """Return whether a value such as 1.4 is no longer whole. A line may be removed altogether."""
    text = "\n".join(correction.edits.values())
    written, kept = _fragile_values(code), _fragile_values(text)
    return bool(text.strip()) and not written <= kept


def _fragile_values(text: str) -> set[str]:
    """Return the values that `_FRAGILE_VALUE` finds, also inside quotes, and without commas."""
    text = re.sub(r"(?<=[0-9]),(?=[0-9]{3}\b)", "", text)  # 1,200.5 is 1200.5
    return {*_FRAGILE_VALUE.findall(text), *_FRAGILE_VALUE.findall(text.replace('"', " "))}


def correction_of(line: int, draft: DraftText, mistakes: Sequence[Mistake]) -> Correction | None:
    """Return the first correction after which the statement on a line parses, or None.

    A statement may make several mistakes, so this is a depth-first search: a proposal that does not
    parse is corrected in its turn.
    """
    span = draft.span(line)
    first = span[0]
    written = " ".join(filter(None, map(draft.code, span)))
    tried = [{first: _unspaced(written)}]  # so that no proposal is parsed twice

    def search(code: str, depth: int) -> Correction | None:
        for mistake in mistakes:
            if not (correction := mistake.correct(code, draft, first)):
                continue
            if (edits := {n: _unspaced(t) for n, t in correction.edits.items()}) in tried:
                continue
            if len(tried) > _MOST_PROPOSALS:
                break
            tried.append(edits)
            if not any(draft.parsed(text, n).errors for n, text in correction.edits.items()):
                return correction
            if depth < _MOST_MISTAKES and (further := search(correction.edits[first], depth + 1)):
                hint = joined_hints(correction.hint, further.hint)
                return Correction(hint, correction.edits | further.edits)
        return None

    has_unclear_end = bool(re.search(r"\w#", draft.text(line)))  # the # may start a comment
    if not written or has_unclear_end or len(written) > _LONGEST:
        return None
    if not (found := search(written, 1)):
        return None
    edits = dict.fromkeys(span, "") | found.edits
    comment = draft.text(span[-1]).removeprefix(without_comment(draft.text(span[-1])))
    is_code = comment.count(")") > comment.count("(")  # as in Aleph's colour(+car, #shade)
    if comment and edits[first] and not is_code:
        edits[first] += f"  {comment}"
    return found._replace(edits=edits)


def joined_hints(*hints: str) -> str:
    """Return several hints as one, in which no sentence comes twice."""
    sentences = (part for hint in hints for part in re.split(r"(?<=[.?]) (?=[A-Z])", hint))
    return " ".join(dict.fromkeys(filter(None, sentences)))


def joined_lines(attempt: FirstAttempt) -> Correction | None:
    """Correct a statement that goes on over several lines, by joining them."""
    text, last = attempt.found[0], attempt.line
    while re.search(_UNFINISHED, text) or text.count("(") > text.count(")"):
        following = attempt.draft.code(last + 1)
        is_keyword = following.partition(" ")[0].lower() in statement_keywords()
        is_example_or_declaration = re.match(r"[-+] |[-+]?<|.*:", following)
        if not following or is_keyword or is_example_or_declaration:
            break
        text = f"{text} {following}".replace("( ", "(").replace(" )", ")")
        last += 1
    edits = dict.fromkeys(range(attempt.line, last + 1), "") | {attempt.line: text}
    return Correction("", edits) if last > attempt.line else None


def sign_of(label: str) -> str | None:
    """Return the sign that a word such as `positive` or `no` stands for, if any."""
    return "+" if label.lower() in _POSITIVE else "-" if label.lower() in _NEGATIVE else None


def _unspaced(code: str) -> str:
    """Return a text without the spaces that can't change its meaning."""
    return re.sub(r" (?!\w)|(?<!\w) ", "", code)


def items(text: str) -> list[str]:
    """Split a list at the commas that are outside quotes and brackets."""
    return [item.strip() for item in _ITEM.findall(text) if item.strip()]


def unbracketed(text: str) -> str:
    """Return a text without the pair of brackets around it, if it has one."""
    is_enclosed = text[:1] + text[-1:] in ("()", "[]", "{}") and text[0] not in text[1:]
    return text[1:-1].strip() if is_enclosed else text
