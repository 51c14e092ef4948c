"""Is a table's first row its header?"""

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

_SURE = 8.0  # evidence is the logarithm of the odds for a header
_SAMPLED_COLUMNS = 200
_SAMPLED_ROWS = 200
_USUAL_NAMES = ("class", "label", "target", "id", "name")


class HeaderOdds(NamedTuple):
    """For a header and against it, as logarithms of the odds."""

    pro: float
    con: float
    strongest: float = _SURE  # the most that one column says for it

    @property
    def balance(self) -> float:
        return self.pro - self.con

    @property
    def sure(self) -> bool:
        return self.balance >= _SURE

    @property
    def slight(self) -> bool:
        """Whether all that speaks for a header is that its words are not in a few rows below."""
        return 0 < self.balance < _SURE / 2 and self.strongest < 3

    @property
    def conflicting(self) -> bool:
        return min(self.pro, self.con) >= _SURE - 1 and abs(self.balance) < 2.5


def header_evidence(
    first: Sequence[str], rest: Sequence[Sequence[str]], known: Iterable[str] = ()
) -> HeaderOdds:
    """Whether a row looks like names. `known` are names that the columns are expected to have."""
    names = [meaning(cell) for cell in first]
    filled = [name for name in names if name]
    if _numbered(filled, {fold(cell) for row in rest for cell in row[-1:]}):
        return HeaderOdds(_SURE, 0)  # a data frame saved with its default names
    rest = [row for row in rest[:_SAMPLED_ROWS] if len(row) == len(first)]
    others = [row for row in rest if not repeats(row, first)]
    signs = [0.5, -(len(set(filled)) < len(filled))]
    if len(others) < len(rest):
        signs.append(-_SURE if repeats(rest[0], first) else -3)
    expected = {name.strip().casefold() for name in known}
    numbers = 0.0
    half = _SAMPLED_COLUMNS // 2
    for k in sorted({*range(len(first))[:half], *range(len(first))[-half:]}):
        below = [text for row in others if (text := meaning(row[k]))]
        name = names[k]
        if name is None:
            signs.append(-5 if "?" in first[k] else 0)
        elif read_number(name) and all(map(read_number, _present(below))):
            numbers += 3 if name in below else _number_evidence(name, _present(below))
        elif (found := _word_evidence(name, below, k == len(first) - 1)) < 0:
            signs.append(found)
        elif name.casefold() in expected:
            signs.append(2 * _SURE)
        else:
            signs.append(found + 3 * (name.lower() in _USUAL_NAMES))
    # Names that are numbers, such as years, come together: they are one piece of evidence.
    signs.append(-min(numbers, _SURE - 1))
    return HeaderOdds(sum(s for s in signs if s > 0), -sum(s for s in signs if s < 0), max(signs))


def written_alike(first: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """Whether each cell of a row starts as one below it does: with a capital, a digit or so."""

    def start(cell: str) -> str:
        return category((meaning(cell) or "?")[0])

    columns = zip(first, *(row for row in rest if len(row) == len(first)), strict=True)
    return len(first) > 1 and all(start(name) in map(start, below) for name, *below in columns)


def _numbered(names: list[str], classes: set[str]) -> bool:
    """Whether the names are 0, 1, 2, or count up to a last one such as `target`."""
    if len(names) < 3 or (last := fold(names[-1])) in classes:
        return False
    counting = [str(k) for k in range(len(names))]
    if last in _USUAL_NAMES or (last == "y" and not classes <= {"n"}):
        return names[:-1] in (counting[:-1], counting[1:])
    return names == counting


def repeats(row: Sequence[str], header: Sequence[str]) -> bool:
    """Whether a row is the header again, as in files joined end to end."""
    return all(map(lambda one, other: fold(one) == fold(other), reversed(row), reversed(header)))


def _present(texts: list[str]) -> list[str]:
    return [text for text in texts if text.lower() not in MISSING_NUMBERS]


def _number_evidence(name: str, below: list[str]) -> float:
    """How much a number speaks for data: little when it is far from those below it."""
    first, *rest = (r.under(None) or 0 for r in map(read_number, (name, *below)) if r)
    if len(rest) < 3:
        return 2
    reach = 3 * (max(rest) - min(rest))
    return 2 if min(rest) - reach <= first <= max(rest) + reach else 0.25


def _word_evidence(name: str, below: list[str], last: bool) -> float:
    counts = Counter(map(fold, below))
    key = fold(name)
    if key in counts:
        return -4
    present = _present(below)
    if present and all(map(read_number, present)):
        return -2 if key.lower() in MISSING_NUMBERS else min(_SURE, 2 + len(present))
    for pair in LABEL_PAIRS:
        if counts and {label.lower() for label in counts} <= set(pair):
            if key.lower() in pair:
                return -_SURE
            if len(counts) > 1 or len(pair[0]) > 1:
                return _SURE if last and len(key) > 1 else 3
    # In a row of data, a value is new about as often as the other rows' values are unique.
    new = (sum(times == 1 for times in counts.values()) + 2) / (len(below) + 2)
    return -log(new)
