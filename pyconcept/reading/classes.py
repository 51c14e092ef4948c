"""Which column is the target, and which of its classes is the positive one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pyconcept.errors import InputError, listing
from pyconcept.model.attribute import Attribute
from pyconcept.model.text import NEGATIVE_WORDS, POSITIVE_WORDS, plain, show, to_number
from pyconcept.reading.header import LABEL_PAIRS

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


def doubt_last_column(target: Attribute, others: Sequence[Attribute], rows: int) -> str | None:
    """Refuse a last column that is unlikely to be the target, or return a lesser doubt."""
    name, classes = target.name, target.values
    keep = f"--target {show(name)}"
    if len(classes) > _MOST_CLASSES and len(classes) * 2 > rows:
        raise InputError(
            f"the last column, {name}, has {len(classes):,} different values in {rows:,} rows, "
            "so it does not look like the target",
            f"Name the column of classes with --target. To use this one all the same: {keep}",
        )
    if obvious_positive(classes) or re.fullmatch(_CLASS_NAMES, name):
        return None
    answers = [a for a in others if {v.lower() for v in a.values} in map(set, LABEL_PAIRS[:3])]
    if len(classes) == 2 and len(others) > 2 and answers == [others[0]]:
        raise InputError(
            f"the target could be the last column, {name} ({listing(classes)}), "
            f"or the first, {others[0].name} ({listing(others[0].values)})",
            f"Say which: --target {show(others[0].name)}, or {keep}",
        )
    named = (a.name for a in others if re.fullmatch(_CLASS_NAMES, a.name) and len(a.name) > 1)
    return next(named, None)
