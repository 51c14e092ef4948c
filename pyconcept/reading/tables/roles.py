"""Guessing roles: the target, its positive class, and a column that only counts the rows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from pyconcept.errors import InputError, listing
from pyconcept.model.dataset import Dataset
from pyconcept.model.text import NEGATIVE_WORDS, POSITIVE_WORDS, plain, show, to_number
from pyconcept.reading.tables.cells import meaning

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
_ID_NAMES = r"(?i)|#|(.*[ _.])?(id|no|nr)\.?|s?no|index|idx|row|example|instance|unnamed: 0"
_MOST_CLASSES = 30  # of a guessed target in which most values occur once
_CLASS_NAMES = r"(?i)(.*[ _-])?(class|label|target|outcome|result|decision|y)"


def _word(label: str) -> str:
    number = to_number(label)
    return label.casefold() if number is None else plain(number)


def obvious_positive(classes: Sequence[str]) -> str | None:
    """The class that means yes. A letter or digit does so only against one that means no."""
    words = list(map(_word, classes))
    found = [k for k, word in enumerate(words) if word in POSITIVE_WORDS or word == "p"]
    if len(found) != 1:
        return None
    word, others = words[found[0]], set(words) - {words[found[0]]}
    if word == "p":
        obvious = others == {"n"}
    else:
        obvious = len(word) > 1 or word == "+" or (len(others) < 2 and others <= NEGATIVE_WORDS)
    return classes[found[0]] if obvious else None


def absent_positive(classes: Sequence[str]) -> str | None:
    """The class that would mean yes, where every row says no."""
    if len(classes) != 1:
        return None
    (label,) = classes
    yes = next((yes for yes, no in (*LABEL_PAIRS, ("1", "0")) if no == label.lower()), None)
    if yes is None or label.islower():
        return yes
    return yes.upper() if label.isupper() else yes.title()


def mixed_spellings(classes: Sequence[str]) -> list[str]:
    """Classes that seem to be one, such as Yes and Y."""
    if not all(_word(label) in POSITIVE_WORDS | NEGATIVE_WORDS for label in classes):
        return []
    for words in (POSITIVE_WORDS, NEGATIVE_WORDS - {"-1"}):
        if len(alike := [label for label in classes if _word(label) in words]) > 1:
            return alike
    return []


def doubt_last_column(data: Dataset, unlabelled: int) -> str | None:
    """Refuse a last column that is unlikely to be the target, or name a lesser rival."""
    name, classes, others = data.target.name, data.classes, data.attributes
    named = re.fullmatch(_CLASS_NAMES, name)
    decimals = len(classes) > 4 and any(isinstance(to_number(c), float) for c in classes)
    flaw = ""
    if (len(classes) > _MOST_CLASSES or decimals) and len(classes) * 2 > data.size:
        flaw = f"has {len(classes):,} different values in {data.size:,} rows"
    elif named or obvious_positive(classes) or absent_positive(classes):
        return None
    answers = [a for a in others if {v.lower() for v in a.values} in map(set, LABEL_PAIRS[:3])]
    rivals = [a for a in others if len(a.name) > 1 and re.fullmatch(_CLASS_NAMES, a.name)]
    if unlabelled > data.size:
        flaw = "is mostly empty"
    elif len(classes) == 1 and data.size > 2 and others and others[-1] in answers + rivals:
        flaw = f"is always {show(classes[0])}"
    if flaw:
        raise InputError(
            f"the last column, {name}, {flaw}, so it does not look like the target",
            f"Name the column of classes with --target. For this one: --target {show(name)}",
        )
    if len(classes) == 2 and len(others) > 2 and answers == [others[0]]:
        raise InputError(
            f"the target could be the last column, {name} ({listing(classes)}), "
            f"or the first, {others[0].name} ({listing(others[0].values)})",
            f"Say which: --target {show(others[0].name)}, or --target {show(name)}",
        )
    return rivals[0].name if rivals else None


def counts_rows(name: str, cells: Iterable[str]) -> bool:
    """Whether a column holds 1, 2, 3 or D1, D2, D3, or is named as an index and never repeats."""
    numbered = re.compile(r"\s*((?:[^\W\d]|#)[^\d']{0,20})?([0-9]{1,18})(?:\.0?)?\s*").fullmatch
    prefixes = set()
    numbers: dict[int, None] = {}
    for row, cell in enumerate(cells, 1):
        if not (found := numbered(cell) or numbered(meaning(cell) or "")):
            return False
        prefixes.add((found[1] or "").strip().lower())
        numbers[int(found[2])] = None
        if len(prefixes) > 1 or len(numbers) < row:
            return False
    if len(numbers) < 2 or re.fullmatch(_ID_NAMES, name):
        return len(numbers) > 1
    # Bare numbers in another order, or just two, could well be values.
    bare = prefixes == {""}
    counted = list(numbers) if bare else sorted(numbers)
    steady = counted == list(range(counted[0], counted[0] + len(counted)))
    return steady and counted[0] in (0, 1) and len(counted) > 1 + bare
