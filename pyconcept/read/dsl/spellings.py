"""Deciding which spellings in a relational text stand for one constant.

Bare words ignore letter case, so `Ann` and `ann` are one. Quoted constants and the keys in a file
are exact, so `"Shh"` and `"SHH"` are two.
"""

from __future__ import annotations

from collections.abc import Iterable

from pyconcept.core.text import show
from pyconcept.errors import listing
from pyconcept.logic.constants import loose_key, numeral


def holds_keys(cells: Iterable[str]) -> bool:
    """Return whether a column must keep its spellings: it has text, or both 1.1 and 1.10."""
    numbers = [numeral(cell) for cell in set(cells)]
    return None in numbers or len(set(numbers)) < len(numbers)


class Spellings:
    """The constants of a text. `typed` are those that keep their exact spelling."""

    def __init__(self, typed: Iterable[str]) -> None:
        self._typed = dict.fromkeys(typed)
        self._bare: dict[str, str] = {}  # the constant of each bare spelling
        self.loose: dict[str, str] = {}  # the constants that are only bare, by `loose_key`
        self._alike: dict[str, list[str]] = {}  # the typed ones, likewise
        for text in self._typed:
            self._alike.setdefault(loose_key(text), []).append(text)

    def bare(self, text: str) -> str:
        """Return the constant for a bare word or a number in the data.

        If just one exact constant differs from it only in letter case, it stands for that one.
        Otherwise it stands for the first such bare spelling that was seen.
        """
        if text in self._typed:
            return text
        if text not in self._bare:
            key = loose_key(text)
            if len(alike := self._alike.get(key, [])) == 1:
                self._bare[text] = alike[0]
            else:
                self._bare[text] = self.loose.setdefault(key, numeral(text) or text)
        return self._bare[text]

    def in_rule(self, text: str) -> str:
        """Return the constant that a rule names, which the data need not have."""
        return text if text in self._typed else self.loose.get(loose_key(text), text)

    def __contains__(self, key: object) -> bool:
        """Return whether some constant has this `loose_key`."""
        return key in self.loose or key in self._alike

    def notes(self) -> list[str]:
        """Return notes on the spellings that were merged, and on similar ones that were not."""
        changed = [(text, read) for text, read in self._bare.items() if text != read]
        notes = []
        if merged := [f"{show(a)} as {show(b)}" for a, b in changed if not numeral(a)]:
            notes.append(f"Read {listing(merged, 3)}. Quotes keep constants apart.")
        if apart := [" and ".join(map(show, a[:2])) for a in self._alike.values() if len(a) > 1]:
            differ = listing(apart, 3)
            notes.append(f"Keys and quoted constants stay as typed, so these differ: {differ}.")
        return notes
