"""Finding columns by name or number, at a cost that does not grow with their count."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from pyconcept.core.text import tidy
from pyconcept.errors import InputError, did_you_mean, listing


class Names:
    def __init__(self, names: Iterable[str], what: str = "column") -> None:
        self._names, self._what = list(names), what
        self._exact = {name: k for k, name in enumerate(self._names)}

    @cached_property
    def _folded(self) -> dict[str, list[int]]:
        folded: dict[str, list[int]] = {}
        for k, name in enumerate(self._names):
            folded.setdefault(tidy(name).casefold(), []).append(k)
        return folded

    def find(self, name: str) -> int:
        """The position of a name: as spelled, or else the only one that differs just in case."""
        if name in self._exact:
            return self._exact[name]
        alike = self._folded.get(tidy(name).casefold(), ())
        if len(alike) != 1:
            mend = f"{did_you_mean(name, self._names)}There are: {listing(self._names) or 'none'}."
            raise InputError(f'there is no {self._what} "{name}"', mend)
        return alike[0]

    def pick(self, given: object) -> int:
        """The position of what an option gives: a name or, failing that, a number from 1."""
        text = str(given)
        if text in self._exact or not (text.isascii() and text.isdigit() and len(text) < 10):
            return self.find(text)
        if not 1 <= int(text) <= len(self._names):
            mend = f"They count from 1 to {len(self._names)}."
            raise InputError(f"there is no {self._what} {text}", mend)
        return int(text) - 1

    def pick_all(self, given: Iterable[object]) -> set[int]:
        """An item that is not itself a name may be a list with commas."""
        lists = ([i] if i in self._exact else map(str.strip, i.split(",")) for i in map(str, given))
        return {self.pick(part) for parts in lists for part in parts if part}
