"""Heuristics for the role of each column: the target, its positive class, and identifiers.

`datasets.py` asks these questions while it builds a dataset, and the reader of databases asks some
of them too. Each answer is a guess that is reported to the user, or a reason to stop and ask.
"""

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
from pyconcept.errors import InputError, listing, option
from pyconcept.read.tables.cells import meaning
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column, code_array
from pyconcept.tables.dataset import Dataset

# Distinct values or rows. So few can all differ by chance, so they may still be classes.
_FEW = 10
# Distinct whole numbers. More are a measurement, unless the column's name says class or label.
_MOST_CLASSES = 30
# Rows for each value, on average, below which the values are spread thinly.
_ROWS_PER_CLASS = 3
# The share of rows with a value of their own, above which a column hardly repeats.
_NEARLY_ALL = 0.9
# Rows with one value, from which that value may say something about the class.
_COMMON = 5
# Standard deviations by which such a value must raise a class's count in order to be informative.
_DEVIATIONS = 3.0
# Distinct values that show whether a column holds numbers.
_SAMPLE = 200

_YEARS = range(1500, 2101)  # a run of numbers that starts here is not a serial number

# Words for yes, each with its word for no.
_WORD_PAIRS = (("yes", "no"), ("true", "false"), ("positive", "negative"))
LABEL_PAIRS = (*_WORD_PAIRS, ("pos", "neg"), ("+", "-"), ("y", "n"), ("t", "f"), ("p", "n"))

_IDENTIFIER_NAME = (
    r"(?i:|#|(.*[ _.-])?(id|no|nr|number)\.?|id[ _.-].*|s?no|index|idx|row(name)?s?"
    r"|example|instance|unnamed: 0)|.*[a-z](ID|Id|No|Nr|Number)"
)
_CLASS_NAME = r"(?i)(.*[ _-])?(class|label|target|outcome|result|decision|y)"
_NUMBERED = r"\s*((?:[^\W\d]|#)[^\d']{0,20})?([0-9]{1,18})(?:\.0?)?\s*"  # as 7, 7.0 or D7


# The positive class


def _word(label: str) -> str:
    """Return a label as it is looked up among the words for yes and no."""
    number = to_number(label)
    return label.casefold() if number is None else plain(number)


def obvious_positive(classes: Sequence[str]) -> str | None:
    """Return the class that means yes, if just one does.

    A single letter or digit, such as `y` or `1`, does so only if the other class means no.
    """
    words = list(map(_word, classes))
    found = [k for k, word in enumerate(words) if word in POSITIVE_WORDS or word == "p"]
    if len(found) != 1:
        return None
    word = words[found[0]]
    others = set(words) - {word}
    if word == "p":
        is_obvious = others == {"n"}
    else:
        other_means_no = len(others) < 2 and others <= NEGATIVE_WORDS
        is_obvious = len(word) > 1 or word == "+" or other_means_no
    return classes[found[0]] if is_obvious else None


def absent_positive(classes: Sequence[str]) -> str | None:
    """Return the class that would mean yes, if the only class that occurs means no."""
    if len(classes) != 1:
        return None
    (label,) = classes
    yes = next((yes for yes, no in (*LABEL_PAIRS, ("1", "0")) if no == label.lower()), None)
    if yes is None or label.islower():
        return yes
    return yes.upper() if label.isupper() else yes.title()


# The target


def mixed_spellings(classes: Sequence[str]) -> list[str]:
    """Return classes that seem to be one, such as Yes and Y, or else an empty list."""
    if not all(_word(label) in POSITIVE_WORDS | NEGATIVE_WORDS for label in classes):
        return []
    for words in (POSITIVE_WORDS, NEGATIVE_WORDS - {"-1"}):  # -1, 0 and 1 are three classes
        if len(alike := [label for label in classes if _word(label) in words]) > 1:
            return alike
    return []


def unlike_classes(name: str, classes: Sequence[str], rows: int, is_guessed: bool) -> str:
    """Return a phrase that says why a column's values are no classes, or "" if they could be.

    A column that was only guessed to be the target gets less benefit of the doubt.
    """
    count = len(classes)
    spread = f"{count:,} different values in {rows:,} rows"
    if _is_measurement(name, classes, rows, is_guessed):
        return f"is a measurement, with {spread}"
    fewest_to_judge = _FEW // 2 if is_guessed else _FEW
    if count >= fewest_to_judge and count > _NEARLY_ALL * rows:
        return f"hardly repeats, with {spread}"
    if re.fullmatch(_CLASS_NAME, name):
        is_doubtful = count > _MOST_CLASSES and count * 2 > rows
    else:
        is_doubtful = count >= _FEW and count * _ROWS_PER_CLASS > rows
    return f"has {spread}" if is_guessed and is_doubtful else ""


def are_amounts(name: str, classes: Sequence[str], rows: int, is_guessed: bool) -> bool:
    """Return whether a target, if it turns out to hold numbers, is to be read as a measurement."""
    if is_guessed:
        return _is_measurement(name, classes, rows, is_guessed)
    return bool(unlike_classes(name, classes, rows, is_guessed))


def as_classes(target: Attribute, labels: Column) -> Column:
    """Return the labels as classes, to judge other columns by. A measurement is low or high."""
    if not target.numeric:
        return labels
    middle = len(labels.values) // 2
    return Column(("low", "high"), code_array((1 + (code > middle) for code in labels.codes), 2))


def _is_measurement(name: str, classes: Sequence[str], rows: int, is_guessed: bool) -> bool:
    """Return whether the values are amounts, and not numbers that stand for classes."""
    count = len(classes)
    sample = [label for label in classes[:_SAMPLE] if label.lower() not in MISSING_NUMBERS]
    numbers = [reading.under(None) or 0 for reading in map(read_number, sample) if reading]
    if len(numbers) <= _NEARLY_ALL * len(sample) or count < _FEW // 2:
        return False
    is_thin = rows < _ROWS_PER_CLASS * count
    is_scattered = max(numbers) - min(numbers) >= 2 * count  # codes lie close together
    if any(isinstance(number, float) for number in numbers):
        return is_guessed or is_thin or count > _FEW
    if count > _MOST_CLASSES:
        return is_thin or is_scattered or not re.search(r"(?i)class|label", name)
    return is_thin and is_scattered


def doubt_last_column(data: Dataset, unlabelled: int) -> str | None:
    """Check a target that was chosen only for being the last column.

    Raise `InputError` if it is unlikely to be the target. Otherwise return the name of another
    column that could be, or None. `unlabelled` is the number of rows that had no class.
    """
    name = data.target.name
    classes = data.classes
    others = data.attributes
    if re.fullmatch(_CLASS_NAME, name) or obvious_positive(classes) or absent_positive(classes):
        return None
    yes_or_no = [a for a in others if set(map(str.lower, a.values)) in map(set, _WORD_PAIRS)]
    named_as_class = [a for a in others if len(a.name) > 1 and re.fullmatch(_CLASS_NAME, a.name)]
    follows_likely_target = bool(others) and others[-1] in yes_or_no + named_as_class
    flaw = ""
    if unlabelled > data.size:
        flaw = "is mostly empty"
    elif len(classes) == 1 and data.size > 2 and follows_likely_target:
        flaw = f"is always {show(classes[0])}"
    if flaw:
        raise InputError(
            f"the last column, {name}, {flaw}, so it does not look like the target",
            f"{name_the_target()} For this one: {option('target', name)}",
        )
    if len(classes) == 2 and len(others) > 2 and yes_or_no == [others[0]]:
        raise InputError(
            f"the target could be the last column, {name} ({listing(classes)}), "
            f"or the first, {others[0].name} ({listing(others[0].values)})",
            f"Say which: {option('target', others[0].name)}, or {option('target', name)}",
        )
    return named_as_class[0].name if named_as_class else None


def name_the_target() -> str:
    """Return the usual suggestion for a target that will not do."""
    return f"Name the column of classes with {option('target', placeholder='COLUMN')}."


# Identifiers and free text


def counts_rows(name: str, cells: Iterable[str], is_first: bool = True) -> bool:
    """Return whether a column only numbers the rows. `is_first` says that it is the leftmost.

    It does if it holds 1, 2, 3 or D1, D2, D3, or if its name is like `id` and its numbers never
    repeat. The first cell that rules this out ends the test.
    """
    is_named_so = re.fullmatch(_IDENTIFIER_NAME, name)
    numbered = re.compile(_NUMBERED).fullmatch
    prefixes, numbers = set[str](), set[int]()
    for cell in cells:
        if not (found := numbered(cell) or numbered(meaning(cell) or "")):
            return False
        prefixes.add((found[1] or "").strip().lower())
        number = int(found[2])
        # Bare numbers that don't count upwards could well be values.
        may_be_value = numbers and not (is_named_so or found[1] or number - 1 in numbers)
        if len(prefixes) > 1 or number in numbers or may_be_value:
            return False
        numbers.add(number)
    count = len(numbers)
    if count < 2:
        return False
    if is_named_so and (is_first or count > 2):
        return True
    start = min(numbers)
    if max(numbers) - start >= count:  # some numbers are skipped
        return False
    if count >= _FEW:
        return start in (0, 1) or (start >= 1000 and start not in _YEARS)
    return is_first and start in (0, 1) and count >= (3 if prefixes == {""} else 2)


def names_rows(attribute: Attribute, column: Column, labels: Column) -> bool:
    """Return whether a column is an identifier or free text, on which no rule would fit new rows.

    Its values hardly repeat. Those that do, and its missing values, say nothing about the class.
    """
    return _hardly_repeats(attribute, column) and not _is_informative(column.codes, labels.codes)


def free_text(attribute: Attribute, column: Column, labels: Column) -> Attribute | None:
    """Return a `free text` attribute for such a column, if only its being filled is informative."""
    if attribute.kind != "nominal" or not column.missing or not _hardly_repeats(attribute, column):
        return None
    values = list(compress(column.codes, column.codes))
    if _is_informative(values, list(compress(labels.codes, column.codes))):
        return None
    is_filled = bytes(map(bool, column.codes))
    if not _is_informative(is_filled, labels.codes):
        return None
    return Attribute(attribute.name, "free text")


def _hardly_repeats(attribute: Attribute, column: Column) -> bool:
    """Return whether at least half the filled rows have rare values, nearly all of them unique."""
    if len(column.values) < _FEW or attribute.kind not in ("nominal", "number"):
        return False
    # Numbers are measurements, unless they are whole and have an identifier's name.
    if not re.fullmatch(_IDENTIFIER_NAME, attribute.name):
        if attribute.numeric or stray_words(attribute.values):
            return False
    elif any(isinstance(value, float) for value in column.values):
        return False
    counts = Counter(column.codes)
    rare = [rows for code, rows in counts.items() if code and rows < _COMMON]
    rare_rows = sum(rare)
    filled_rows = len(column) - counts[0]
    return len(rare) >= max(_FEW, _NEARLY_ALL * rare_rows) and 2 * rare_rows >= filled_rows


def _is_informative(codes: Sequence[int], labels: Sequence[int]) -> bool:
    """Return whether some common code has a class more often than chance would explain.

    By chance, that count would follow the hypergeometric distribution.
    """
    size = len(labels)
    code_rows = Counter(codes)
    class_rows = Counter(labels)
    for (code, label), found in Counter(zip(codes, labels, strict=True)).items():
        rows = code_rows[code]
        share = class_rows[label] / size
        deviation = sqrt(rows * share * (1 - share) * (1 - rows / size))
        if found >= _COMMON and found - rows * share > _DEVIATIONS * deviation:
            return True
    return False


def stray_words(values: Sequence[str]) -> list[str]:
    """Return the few words that keep a column of numbers from being read as one, if any do."""
    sample = values[:_SAMPLE]
    if sum(bool(read_number(value)) for value in sample) * 2 < len(sample):
        return []
    words = [value for value in values if not read_number(value)]
    return words if len(values) > 3 * len(words) + 2 else []
