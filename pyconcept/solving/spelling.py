"""The check of an extension's names. A constraint on a misspelt one would never apply."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pyconcept.errors import InputError, Place, did_you_mean, listing
from pyconcept.solving.extension import Extension, Use
from pyconcept.solving.facts import string


class Sort(NamedTuple):
    """What an argument of the vocabulary holds."""

    what: str
    names: Sequence[str]


def check_names(extension: Extension, sorts_of: Callable[[Use], Mapping[int, Sort]]) -> None:
    """`sorts_of` gives the sorts of an atom's arguments, by their position."""
    for use in extension.uses:
        for position, sort in sorts_of(use).items():
            _check(use.arguments[position], sort, use.place)


def _check(text: str, sort: Sort, place: Place) -> None:
    is_constant = text[0] == '"' or text[0].islower() or text.lstrip("-").isdigit()
    if is_constant and text not in map(string, sort.names):
        mend = did_you_mean(text.strip('"'), sort.names)
        mend += f"There are: {listing(sort.names)}. " if sort.names else ""
        raise InputError(f"{text} is not {sort.what}", f"{mend}Each is written in quotes.", place)
