"""Slips of the pen that still leave valid data: a misspelt word, or numbers that are read as names.

`check` lists them among its findings, and the language server underlines them.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import chain, takewhile
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.numbers import read_number
from pyconcept.core.text import counted, show, show_name, to_number
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.logic import Task

_MOST_WORDS = 50  # different words, above which none is checked, since every pair is compared
_COMPARED_LETTERS = 50  # of each word
_RARE = 3  # uses of a word, up to which it may be misspelt
_FEWEST_LETTERS = 4  # in the right spelling; shorter words, such as cat and car, often look alike
_SIMILARITY = 0.85  # difflib's ratio, for long words that differ in more than one letter
_FEWEST_NUMBERS = 3  # different numbers in a column; with two, their order makes no difference


class Typo(NamedTuple):
    """One finding, with its fix.

    For the kind "spelling", `word` should be `meant`. For "undeclared numbers", `meant` is the
    declaration to add. `column` is the attribute that it is in, if the data is a table.
    """

    kind: str
    message: str
    word: str
    meant: str
    column: str | None = None


def typos(data: object) -> Iterator[Typo]:
    """Yield the likely typos in a table or in relational data. Rules have none."""
    if isinstance(data, Dataset):
        yield from misspelt_values(data.target, data.labels)
        for attribute, column in zip(data.attributes, data.columns, strict=True):
            yield from column_typos(attribute, column, data)
        return
    from pyconcept.logic import Task

    if isinstance(data, Task) and not (data.prolog or data.schema.tables or data.is_graph):
        yield from _task_typos(data)


def value_counts(column: Column) -> dict[str, int]:
    """Return the number of rows that have each value."""
    return {str(column.values[k - 1]): n for k, n in Counter(column.codes).items() if k}


def column_typos(attribute: Attribute, column: Column, data: Dataset) -> Iterator[Typo]:
    """Yield the likely typos in one attribute of a table."""
    yield from misspelt_values(attribute, column)
    # Only in `<…>` rows, where a header is neither present nor absent, must numbers be declared.
    if getattr(data, "header", False) is None:
        yield from _undeclared_numbers(attribute, column)


def misspelt_values(attribute: Attribute, column: Column) -> Iterator[Typo]:
    """Yield the rare values that look like common ones. A declared value is never a typo."""
    if attribute.declared or attribute.kind != "nominal":
        return
    counts = value_counts(column)
    for rare, common in _misspellings(counts, times_as_common=2):
        rows = counted(counts[rare], "row")
        message = f"{show_name(attribute.name)} has {show(rare)} in {rows}. Is it {show(common)}?"
        yield Typo("spelling", message, rare, common, attribute.name)


def _undeclared_numbers(attribute: Attribute, column: Column) -> Iterator[Typo]:
    values, name = column.values, attribute.name
    is_undeclared = attribute.kind == "nominal" and not attribute.declared
    has_default_name = bool(re.fullmatch("A[0-9]+", name))
    are_numbers = all(to_number(str(value)) is not None for value in values)
    if is_undeclared and has_default_name and len(values) >= _FEWEST_NUMBERS and are_numbers:
        line = f"attribute {name}: number"
        message = (
            f"{name} has only numbers, but they are read as names, which have no order. "
            f"To compare them, add the line: {line}"
        )
        yield Typo("undeclared numbers", message, "", line, name)


def _task_typos(task: Task) -> Iterator[Typo]:
    sizes = {key: len(rows) for key, rows in task.facts.items() if rows}
    if task.target:
        sizes[task.target] = len(task.positives) + len(task.listed.negatives)
    for arity in sorted({arity for _, arity in sizes}):
        counts = {name: size for (name, own), size in sizes.items() if own == arity}
        for rare, common in _misspellings(counts, times_as_common=2):
            facts = counted(counts[rare], "fact")
            message = f"{show_name(rare)} has {facts}. Is it {show_name(common)}?"
            yield Typo("spelling", message, rare, common)
    rows = chain(*task.facts.values(), task.positives, task.listed.negatives)
    uses = Counter(chain.from_iterable(rows))
    # People's names, such as mary and mark, often differ in one letter, so more evidence is needed.
    for rare, common in _misspellings(uses, times_as_common=3):
        if uses[rare] == 1:
            yield Typo("spelling", f"{show(rare)} occurs once. Is it {show(common)}?", rare, common)


def _misspellings(counts: Mapping[str, int], times_as_common: int) -> Iterator[tuple[str, str]]:
    """Yield each rare word with a more common one that is spelled almost like it."""
    if len(counts) > 2 * _MOST_WORDS:
        return
    words = [word for word in counts if not read_number(word)]
    for rare in (word for word in words if counts[word] <= _RARE and len(words) <= _MOST_WORDS):
        for common in sorted(words, key=counts.__getitem__, reverse=True):
            if counts[common] < times_as_common * counts[rare]:
                break
            if _look_alike(rare, common, is_much_rarer=counts[common] >= 3 * counts[rare]):
                yield rare, common
                break


def _look_alike(rare: str, common: str, is_much_rarer: bool) -> bool:
    one, other = (word.casefold()[:_COMPARED_LETTERS] for word in (rare, common))
    if re.sub("[0-9]", "", one) == re.sub("[0-9]", "", other):  # car1 and car2
        return False
    if len(other) >= _FEWEST_LETTERS and _differ_by_one_edit(one, other):
        return True
    return is_much_rarer and SequenceMatcher(None, other, one).ratio() >= _SIMILARITY


def _differ_by_one_edit(one: str, other: str) -> bool:
    """Return whether one letter is added, dropped or changed, or two neighbours are swapped."""
    start = sum(takewhile(bool, map(str.__eq__, one, other)))  # the letters before the difference
    one, other = one[start:], other[start:]
    is_swap = one[:2] == other[:2][::-1] and one[2:] == other[2:]
    return is_swap or one[1:] in (other, other[1:]) or one == other[1:]
