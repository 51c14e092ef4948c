"""Guessing roles: the target, its positive class, and columns that only name the rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from math import sqrt

from pyconcept.core.numbers import read_number
from pyconcept.core.text import (
    MISSING_NUMBERS,
    NEGATIVE_WORDS,
    POSITIVE_WORDS,
    plain,
    show,
    to_number,
)
from pyconcept.errors import InputError, listing
from pyconcept.read.tables.cells import meaning
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column
from pyconcept.tables.dataset import Dataset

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
_ID_NAMES = (
    r"(?i:|#|(.*[ _.-])?(id|no|nr|number)\.?|id[ _.-].*|s?no|index|idx|row(name)?s?"
    r"|example|instance|unnamed: 0)|.*[a-z](ID|Id|No|Nr|Number)"
)
_CLASS_NAMES = r"(?i)(.*[ _-])?(class|label|target|outcome|result|decision|y)"

_FEW = 10  # values or rows. So few can all differ by chance, and stand for classes
_MOST_CLASSES = 30  # whole numbers. More are a measurement, unless the name says class or label
_UNIQUE = 0.9  # different values per row, above which a column names its rows
_COMMON = 5  # rows with one value, from which it may tell something about the class
_TELLING = 3.0  # standard deviations by which such a value must shift the share of a class
_YEARS = range(1500, 2101)  # a run that starts here is no serial number
_SAMPLE = 200  # values that show whether a column holds numbers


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


def unlike_classes(name: str, classes: Sequence[str], rows: int, guessed: bool) -> str:
    """Why some values are no classes, if they are not. A guess gets less benefit of the doubt."""
    count, least = len(classes), _FEW // 2 if guessed else _FEW
    sample = [c for c in classes[:_SAMPLE] if c.lower() not in MISSING_NUMBERS]
    numbers = [reading.under(None) or 0 for reading in map(read_number, sample) if reading]
    spread = f"{count:,} different values in {rows:,} rows"
    if len(numbers) > _UNIQUE * len(sample) and count >= _FEW // 2:
        thin = rows < 3 * count
        scattered = max(numbers) - min(numbers) >= 2 * count  # codes lie close together
        if any(isinstance(number, float) for number in numbers):
            measured = guessed or thin or count > _FEW
        elif count > _MOST_CLASSES:
            measured = thin or scattered or not re.search(r"(?i)class|label", name)
        else:
            measured = thin and scattered
        if measured:
            return f"is a measurement, with {spread}"
    if count >= least and count > _UNIQUE * rows:
        return f"hardly repeats, with {spread}"
    return f"has {spread}" if guessed and count > _MOST_CLASSES and count * 2 > rows else ""


def doubt_last_column(data: Dataset, unlabelled: int) -> str | None:
    """Refuse a last column that is unlikely to be the target, or name a lesser rival."""
    name, classes, others = data.target.name, data.classes, data.attributes
    if re.fullmatch(_CLASS_NAMES, name) or obvious_positive(classes) or absent_positive(classes):
        return None
    answers = [a for a in others if {v.lower() for v in a.values} in map(set, LABEL_PAIRS[:3])]
    rivals = [a for a in others if len(a.name) > 1 and re.fullmatch(_CLASS_NAMES, a.name)]
    flaw = ""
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


def counts_rows(name: str, cells: Iterable[str], first: bool = True) -> bool:
    """Whether a column holds 1, 2, 3 or D1, D2, D3, or is named as an index and never repeats."""
    indexed = re.fullmatch(_ID_NAMES, name)
    numbered = re.compile(r"\s*((?:[^\W\d]|#)[^\d']{0,20})?([0-9]{1,18})(?:\.0?)?\s*").fullmatch
    prefixes = set()
    numbers: dict[int, None] = {}
    for row, cell in enumerate(cells, 1):
        if not (found := numbered(cell) or numbered(meaning(cell) or "")):
            return False
        prefixes.add((found[1] or "").strip().lower())
        number = int(found[2])
        # Bare numbers in another order could well be values.
        astray = row > 1 and not (indexed or found[1] or number - 1 in numbers)
        numbers[number] = None
        if len(prefixes) > 1 or len(numbers) < row or astray:
            return False
    if len(numbers) < 2 or (indexed and (first or len(numbers) > 2)):
        return len(numbers) > 1
    start, count = min(numbers), len(numbers)
    if max(numbers) - start >= count:
        return False
    if count >= _FEW:
        return start in (0, 1) or (start >= 1000 and start not in _YEARS)
    return first and start in (0, 1) and count > 1 + (prefixes == {""})


def names_rows(attribute: Attribute, column: Column, labels: Column) -> bool:
    """Whether a column is an identifier or free text: no rule on it would fit a new row.

    Its values hardly repeat, and those that do, like its gaps, tell nothing about the class.
    """
    return _hardly_repeats(attribute, column) and not _tells(column.codes, labels.codes)


def free_text(attribute: Attribute, column: Column, labels: Column) -> Attribute | None:
    """The attribute of such a column if its gaps do tell something, but its values don't."""
    if attribute.kind != "nominal" or not column.missing or not _hardly_repeats(attribute, column):
        return None
    filled = (list(compress(own.codes, column.codes)) for own in (column, labels))
    if _tells(*filled) or not _tells(bytes(map(bool, column.codes)), labels.codes):
        return None
    return Attribute(attribute.name, "free text")


def _hardly_repeats(attribute: Attribute, column: Column) -> bool:
    if len(column.values) < _FEW or attribute.kind not in ("nominal", "number"):
        return False
    if not re.fullmatch(_ID_NAMES, attribute.name):
        if attribute.numeric or stray_words(attribute.values):
            return False
    elif any(isinstance(value, float) for value in column.values):
        return False
    counts = Counter(column.codes)
    rare = [rows for code, rows in counts.items() if code and rows < _COMMON]
    return len(rare) >= max(_FEW, _UNIQUE * sum(rare)) and 2 * sum(rare) >= len(column) - counts[0]


def _tells(codes: Sequence[int], labels: Sequence[int]) -> bool:
    """Whether some common code shifts the share of a class by more than chance would."""
    size, counts, classes = len(labels), Counter(codes), Counter(labels)
    for (code, label), found in Counter(zip(codes, labels, strict=True)).items():
        rows, share = counts[code], classes[label] / size
        deviation = sqrt(rows * share * (1 - share) * (1 - rows / size))
        if found >= _COMMON and found - rows * share > _TELLING * deviation:
            return True
    return False


def stray_words(values: Sequence[str]) -> list[str]:
    """The few words that keep a column of numbers from being read as one."""
    if sum(bool(read_number(value)) for value in values[:_SAMPLE]) * 2 < len(values[:_SAMPLE]):
        return []
    words = [value for value in values if not read_number(value)]
    return words if len(values) > 3 * len(words) + 2 else []
