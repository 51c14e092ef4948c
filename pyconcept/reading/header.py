"""Is a table's first row its header, and does its first column only count the rows?"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from math import log

from pyconcept.model.text import MISSING_NUMBERS, fold
from pyconcept.reading.cells import meaning
from pyconcept.reading.numbers import read_number

LABEL_PAIRS = (
    ("yes", "no"),
    ("true", "false"),
    ("positive", "negative"),
    ("pos", "neg"),
    ("+", "-"),
    ("y", "n"),
    ("t", "f"),
    ("p", "n"),
)
_SURE = 8.0  # evidence is the logarithm of the odds for a header
_SAMPLED_COLUMNS = 200
_SAMPLED_ROWS = 200
_ID_NAMES = r"(?i)|#|(.*[ _.])?(id|no|nr)\.?|s?no|index|idx|row|example|instance|unnamed: 0"


def is_header(first: Sequence[str], rest: Sequence[Sequence[str]], known: Iterable[str]) -> bool:
    """Whether a row looks like names rather than like the rows below it."""
    return header_evidence(first, rest, known) > 0


def header_evidence(
    first: Sequence[str], rest: Sequence[Sequence[str]], known: Iterable[str] = ()
) -> float:
    """Above 0 for a header. `known` are names that the columns are expected to have."""
    names = [meaning(cell) for cell in first]
    filled = [name for name in names if name]
    if len(filled) > 2 and filled == [str(k) for k in range(len(filled))]:
        return _SURE  # a data frame saved with its default names
    rest = [row for row in rest[:_SAMPLED_ROWS] if len(row) == len(first)]
    others = [row for row in rest if row != first]  # files joined end to end repeat the header
    evidence = 0.5 - 3 * (len(others) < len(rest)) - (len(set(filled)) < len(filled))
    expected = {name.strip().casefold() for name in known}
    numbers = 0.0
    half = _SAMPLED_COLUMNS // 2
    for k in sorted({*range(len(first))[:half], *range(len(first))[-half:]}):
        below = [text for row in others if (text := meaning(row[k]))]
        name = names[k]
        if name is None:
            evidence -= 3 if "?" in first[k] else 0
        elif read_number(name) and all(map(read_number, _present(below))):
            numbers -= 3 if name in below else _number_evidence(name, _present(below))
        else:
            found = _word_evidence(name, below)
            evidence += _SURE if name.casefold() in expected and found >= 0 else found
    # Names that are numbers, such as years, come together: they are one piece of evidence.
    return evidence + max(numbers, -_SURE + 1)


def _present(texts: list[str]) -> list[str]:
    return [text for text in texts if text.lower() not in MISSING_NUMBERS]


def _number_evidence(name: str, below: list[str]) -> float:
    """How much a number speaks for data: little when it is far from those below it."""
    first, *rest = (r.under(None) or 0 for r in map(read_number, (name, *below)) if r)
    if len(rest) < 3:
        return 2
    reach = 3 * (max(rest) - min(rest))
    return 2 if min(rest) - reach <= first <= max(rest) + reach else 0.25


def _word_evidence(name: str, below: list[str]) -> float:
    counts = Counter(map(fold, below))
    key = fold(name)
    if key in counts:
        return -4
    present = _present(below)
    if present and all(map(read_number, present)):
        return -2 if key.lower() in MISSING_NUMBERS else min(_SURE, 2 + len(present))
    for pair in LABEL_PAIRS:
        if counts and {label.lower() for label in counts} <= set(pair):
            return -_SURE if key.lower() in pair else 4
    # In a row of data, a value is new about as often as the other rows' values are unique.
    new = (sum(times == 1 for times in counts.values()) + 1) / (len(below) + 1)
    return -log(new)


def counts_rows(name: str, cells: Iterable[str]) -> bool:
    """Whether a column holds 1, 2, 3 or D1, D2, D3, or is named as an index and never repeats."""
    numbered = re.compile(r"\s*(\D{0,20}?)([0-9]{1,18})(?:\.0?)?\s*").fullmatch
    prefix, numbers = None, []
    for cell in cells:
        found = numbered(cell) or numbered(meaning(cell) or "")
        if not found or found[1].strip("' ").lower() != (prefix := _first(prefix, found[1])):
            return False
        numbers.append(int(found[2]))
        if len(numbers) == 1000 and len(set(numbers)) < 1000:
            return False
    if prefix and not prefix[0].isalpha() and prefix != "#":
        return False
    if re.fullmatch(_ID_NAMES, name):
        return len(set(numbers)) == len(numbers) > 1
    if prefix:
        numbers.sort()
    start = numbers[0] if numbers else 0
    enough = len(numbers) >= (2 if prefix else 3)
    return enough and start in (0, 1) and numbers == list(range(start, start + len(numbers)))


def _first(prefix: str | None, found: str) -> str:
    return found.strip("' ").lower() if prefix is None else prefix
