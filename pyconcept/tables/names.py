"""Finding a column by the name or the number that a user gives, with a helpful error."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from pyconcept.core.text import tidy
from pyconcept.errors import InputError, did_you_mean, listing


class Names:
    """An index of names, so that a lookup takes constant time however wide the table is.

    `what` is the noun that error messages use for the things that are named.
    """

    def __init__(self, names: Iterable[str], what: str = "column") -> None:
        self._names = list(names)
        self._what = what
        self._exact = {name: k for k, name in enumerate(self._names)}

    @cached_property
    def _folded(self) -> dict[str, list[int]]:
        """The positions of the names, grouped by their spelling without regard to case."""
        folded: dict[str, list[int]] = {}
        for k, name in enumerate(self._names):
            folded.setdefault(tidy(name).casefold(), []).append(k)
        return folded

    def find(self, name: str) -> int:
        """Return the position of a name: as spelled, or else the only one that differs in case."""
        if name in self._exact:
            return self._exact[name]
        alike = self._folded.get(tidy(name).casefold(), ())
        if len(alike) != 1:
            suggestion = (
                f"{did_you_mean(name, self._names)}There are: {listing(self._names) or 'none'}."
            )
            raise InputError(f'there is no {self._what} "{name}"', suggestion)
        return alike[0]

    def pick(self, given: object) -> int:
        """Return the position that an option gives: a name or, failing that, a number from 1."""
        text = str(given)
        if text in self._exact or not (text.isascii() and text.isdigit() and len(text) < 10):
            return self.find(text)
        if not 1 <= int(text) <= len(self._names):
            suggestion = f"They count from 1 to {len(self._names)}."
            raise InputError(f"there is no {self._what} {text}", suggestion)
        return int(text) - 1

    def pick_all(self, given: Iterable[object]) -> set[int]:
        """Return the positions of several items. One that is no name may be a list with commas."""
        lists = ([i] if i in self._exact else map(str.strip, i.split(",")) for i in map(str, given))
        return {self.pick(part) for parts in lists for part in parts if part}
