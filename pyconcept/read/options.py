"""The options that override what a reader would guess."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from pyconcept.core.dates import ORDERS
from pyconcept.errors import InputError, Place, check_count, listing

Columns = str | int | Iterable[str | int] | None

FEATURES = ("constants", "inequality", "numbers", "observed")  # what relational rules may use
WORLDS = ("open", "closed", "partial")
DATE_ORDERS = tuple(f"{first}-first" for first in ORDERS)
_SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}


class Options(NamedTuple):
    """A column is given by its name, or by its number from 1."""

    target: str | int | None = None
    positive: object = None
    ignore: tuple[str | int, ...] = ()
    nominal: tuple[str | int, ...] = ()
    keep: tuple[str | int, ...] = ()
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    dates: str | None = None
    skip: int | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    world: str | None = None
    triples: bool | None = None
    constants: bool | None = None
    inequality: bool | None = None
    numbers: bool | None = None
    observed: bool | None = None

    @staticmethod
    def of(**given: Any) -> Options:
        """Options from a caller's keywords, checked."""
        for name in ("ignore", "nominal", "keep"):
            given[name] = _columns(given.get(name))
        choices: dict[str, tuple[object, ...]] = {"decimal": (".", ","), "world": WORLDS}
        choices["dates"] = DATE_ORDERS
        choices |= dict.fromkeys(("header", "triples", *FEATURES), (True, False))
        for name, allowed in choices.items():
            if given.get(name) not in (None, *allowed):
                mend = f"Give {listing(map(repr, allowed[:-1]))} or {allowed[-1]!r}."
                raise InputError(f"{name} is {given[name]!r}", mend)
        check_count("skip", given.get("skip"))
        if given.get("separator") is not None:
            given["separator"] = _separator(str(given["separator"]))
        return Options(**given)

    def features(self) -> dict[str, bool]:
        return {name: getattr(self, name) for name in FEATURES if getattr(self, name) is not None}

    def refuse_for_relations(self, source: str) -> None:
        """Raise if an option that only tables have is given."""
        for option in ("positive", "ignore", "nominal", "keep"):
            if getattr(self, option) not in (None, ()):
                cause = f"--{option} applies to tables, and this is relational data"
                mend = "Leave it out. `only` and `forbid` choose relations."
                raise InputError(cause, mend, Place(source))

    def mentioned(self) -> list[str]:
        """The column names that the options use, which a header would hold."""
        given = (self.target, *self.ignore, *self.nominal, *self.keep)
        names = [name for item in given if isinstance(item, str) for name in item.split(",")]
        return [name for name in names if name != "all" and not name.strip().isdigit()]


def _columns(given: Columns) -> tuple[str | int, ...]:
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def _separator(given: str) -> str:
    separator = _SEPARATOR_NAMES.get(given.lower(), given.replace("\\t", "\t"))
    if len(separator) != 1 or separator in "\"'\r\n\0":
        mend = f"Give one character, or one of: {listing(_SEPARATOR_NAMES)}."
        raise InputError(f'"{given}" can\'t separate cells', mend)
    return separator


def separator_name(separator: str) -> str:
    return next((name for name, mark in _SEPARATOR_NAMES.items() if mark == separator), separator)
