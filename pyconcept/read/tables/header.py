"""Deciding whether the first row of a table is its header.

The decision adds up evidence, as a naive Bayes classifier does. Each column compares its first
cell with the cells below it: a word above numbers speaks for a header, and a value that comes
again speaks against one. Evidence is the natural logarithm of the odds for a header, so 3 stands
for about 20 to 1. `layout.py` asks the user when the evidence conflicts or is slight.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple
from unicodedata import category

from pyconcept.core.numbers import read_number
from pyconcept.core.text import MISSING_NUMBERS, fold
from pyconcept.read.tables.cells import meaning
from pyconcept.read.tables.roles import LABEL_PAIRS

# The evidence that each observation gives. Raising one makes a header more likely.
_SURE = 8.0  # enough to settle the question
_PRIOR = 0.5  # most tables have a header
_EXPECTED_NAME = 2 * _SURE  # the user, or a model, has named this cell as a column
_USUAL_NAME = 3.0  # the cell is a word such as "class"
_ABOVE_YES_AND_NO = 3.0  # the cell is another word, above a column of yes and no
_ABOVE_NUMBERS = 2.0  # the cell is a word above numbers; each of those adds 1
_SAME_NAME_TWICE = -1.0
_ROW_COMES_AGAIN = -3.0  # further down, as it also does in files that were joined
_WORD_COMES_AGAIN = -4.0
_QUESTION_MARK = -5.0
_MISSING_NUMBER = -2.0  # the cell is a word such as NA, above numbers
_NUMBER_COMES_AGAIN = -3.0
_NUMBER_IN_RANGE = -2.0
_NUMBER_OUT_OF_RANGE = -0.25  # as a year is, above a column of amounts

_STRONG = 3.0  # from here on, one column's evidence is more than slight
_CLOSE = 2.5  # a balance within which strong evidence on both sides is a conflict
_SAMPLED_COLUMNS = 200
_SAMPLED_ROWS = 200
_USUAL_NAMES = ("class", "label", "target", "id", "name")


class HeaderEvidence(NamedTuple):
    """The total evidence for a header and against one, and the strongest single piece for it."""

    pro: float
    con: float
    strongest: float = _SURE

    @property
    def balance(self) -> float:
        return self.pro - self.con

    @property
    def is_slight(self) -> bool:
        """Whether all that speaks for a header is that its words are not in a few rows below."""
        return 0 < self.balance < _SURE / 2 and self.strongest < _STRONG

    @property
    def is_conflicting(self) -> bool:
        return min(self.pro, self.con) >= _SURE - 1 and abs(self.balance) < _CLOSE


def has_header(first: list[str], rest: list[list[str]], known: Sequence[str]) -> bool | None:
    """Return whether the first row is a header, or None if that can't be told."""
    evidence = header_evidence(first, rest, known)
    is_slight = evidence.is_slight and not known and not is_unlike_the_rest(rest)
    if evidence.is_conflicting or (is_slight and _is_written_alike(first, rest)):
        return None
    return evidence.balance > 0


def is_unlike_the_rest(rows: list[list[str]]) -> bool:
    """Return whether all the evidence says that the first of some rows is a header."""
    if len(rows) < 3 or not rows[0] or not rows[0][-1].strip():
        return False
    evidence = header_evidence(rows[0], rows[1:])
    return evidence.balance >= _SURE and not evidence.con


def continues_header(rows: list[list[str]]) -> bool:
    """Return whether the first of some rows could be the second line of a header.

    Such a line is at least half empty, and none of its cells occurs in the column below it.
    """
    if len(rows) < 3 or len(set(map(len, rows))) > 1 or not rows[0][-1].strip():
        return False
    first, *rest = rows
    if sum(not cell.strip() for cell in first) * 2 < len(first):
        return False
    columns = [set(map(fold, column)) for column in zip(*rest, strict=True)]
    is_new = all(fold(cell) not in below for cell, below in zip(first, columns, strict=True))
    classes_repeat = len(columns[-1]) < len(rest)
    return is_new and classes_repeat


def repeats(row: Sequence[str], header: Sequence[str]) -> bool:
    """Return whether a row is the header again, as in files that were joined end to end."""
    pairs = zip(reversed(row), reversed(header), strict=False)
    return all(fold(cell) == fold(name) for cell, name in pairs)


def header_evidence(
    first: Sequence[str], rest: Sequence[Sequence[str]], known: Iterable[str] = ()
) -> HeaderEvidence:
    """Weigh whether a row holds names. `known` are names that the columns are expected to have."""
    names = [meaning(cell) for cell in first]
    filled = [name for name in names if name]
    if _are_default_names(filled, {fold(cell) for row in rest for cell in row[-1:]}):
        return HeaderEvidence(_SURE, 0)
    rest = [row for row in rest[:_SAMPLED_ROWS] if len(row) == len(first)]
    others = [row for row in rest if not repeats(row, first)]
    pieces = [_PRIOR]
    if len(set(filled)) < len(filled):
        pieces.append(_SAME_NAME_TWICE)
    if len(others) < len(rest):
        pieces.append(-_SURE if repeats(rest[0], first) else _ROW_COMES_AGAIN)
    expected = {name.strip().casefold() for name in known}
    from_numbers = 0.0
    positions = range(len(first))
    half = _SAMPLED_COLUMNS // 2
    for k in sorted({*positions[:half], *positions[-half:]}):
        name = names[k]
        below = [text for row in others if (text := meaning(row[k]))]
        if name is None:
            pieces.append(_QUESTION_MARK if "?" in first[k] else 0)
        elif read_number(name) and all(map(read_number, _present(below))):
            from_numbers += _number_evidence(name, _present(below))
        elif (from_word := _word_evidence(name, below, is_last=k == len(first) - 1)) < 0:
            pieces.append(from_word)
        elif name.casefold() in expected:
            pieces.append(_EXPECTED_NAME)
        else:
            pieces.append(from_word + (_USUAL_NAME if name.lower() in _USUAL_NAMES else 0))
    # Names that are numbers, such as years, come together, so they never settle the question.
    pieces.append(max(from_numbers, 1 - _SURE))
    pro = sum(piece for piece in pieces if piece > 0)
    con = -sum(p for p in pieces if p < 0)
    return HeaderEvidence(pro, con, max(pieces))


def _are_default_names(names: list[str], classes: set[str]) -> bool:
    """Return whether the names are a data frame's 0, 1, 2, perhaps before one such as `target`."""
    if len(names) < 3 or (last := fold(names[-1])) in classes:
        return False
    from_zero = [str(k) for k in range(len(names))]
    if last in _USUAL_NAMES or (last == "y" and not classes <= {"n"}):
        return names[:-1] in (from_zero[:-1], from_zero[1:])
    return names == from_zero


def _present(texts: list[str]) -> list[str]:
    return [text for text in texts if text.lower() not in MISSING_NUMBERS]


def _number_evidence(name: str, below: list[str]) -> float:
    """Return the evidence from a number above numbers. It is weak if the number is far off."""
    if name in below:
        return _NUMBER_COMES_AGAIN
    first, *rest = (r.under(None) or 0 for r in map(read_number, (name, *below)) if r)
    if len(rest) < 3:
        return _NUMBER_IN_RANGE
    reach = 3 * (max(rest) - min(rest))
    is_near = min(rest) - reach <= first <= max(rest) + reach
    return _NUMBER_IN_RANGE if is_near else _NUMBER_OUT_OF_RANGE


def _word_evidence(name: str, below: list[str], is_last: bool) -> float:
    """Return the evidence from any other first cell."""
    counts, key = Counter(map(fold, below)), fold(name)
    if key in counts:
        return _WORD_COMES_AGAIN
    present = _present(below)
    if present and all(map(read_number, present)):
        is_missing = key.lower() in MISSING_NUMBERS
        return _MISSING_NUMBER if is_missing else min(_SURE, _ABOVE_NUMBERS + len(present))
    for yes, no in LABEL_PAIRS:
        if counts and {label.lower() for label in counts} <= {yes, no}:
            if key.lower() in (yes, no):
                return -_SURE
            if len(counts) > 1 or len(yes) > 1:  # one letter alone need not mean yes or no
                return _SURE if is_last and len(key) > 1 else _ABOVE_YES_AND_NO
    # The Good-Turing estimate: an example's value is new about as often as the values of the
    # other rows occur only once. A name is always new.
    chance_of_new = (sum(times == 1 for times in counts.values()) + 2) / (len(below) + 2)
    return -log(chance_of_new)


def _is_written_alike(first: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """Return whether each cell of a row starts as some cell below it does, as with a capital."""

    def start(cell: str) -> str:
        return category((meaning(cell) or "?")[0])

    columns = zip(first, *(row for row in rest if len(row) == len(first)), strict=True)
    return len(first) > 1 and all(start(name) in map(start, below) for name, *below in columns)
