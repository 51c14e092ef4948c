"""The reading options, put into the form that the readers use. `options.py` declares them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pyconcept.core.option import checked
from pyconcept.errors import InputError, Place, listing, option
from pyconcept.options import Columns, ReadOptions

_SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}


def reading_options(**given: Any) -> ReadOptions:
    """Return every reading option, checked. A separator's name becomes its character."""
    options = checked(ReadOptions, given)
    for name in ("ignore", "nominal", "keep"):
        options[name] = column_list(options[name])  # an iterator could be read only once
    if options["separator"] is not None:
        options["separator"] = _separator(str(options["separator"]))
    return options


def column_list(given: Columns) -> tuple[str | int, ...]:
    """Return the columns that an option names. Each is a name, or a number from 1."""
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def refuse_for_relations(options: ReadOptions, source: str) -> None:
    """Raise `InputError` if an option that only tables have is given."""
    for name in ("positive", "ignore", "nominal", "keep"):
        if options[name] not in (None, ()):
            cause = f"{option(name)} applies to tables, and this is relational data"
            suggestion = "Leave it out. `only` and `forbid` choose relations."
            raise InputError(cause, suggestion, Place(source))


def mentioned_columns(options: ReadOptions) -> list[str]:
    """Return the column names that the options use, which a header would therefore hold."""
    lists = (options["target"], options["ignore"], options["nominal"], options["keep"])
    items = [item for given in lists for item in column_list(given) if isinstance(item, str)]
    names = [name for item in items for name in item.split(",")]
    return [name for name in names if name != "all" and not name.strip().isdigit()]


def _separator(given: str) -> str:
    separator = _SEPARATOR_NAMES.get(given.lower(), given.replace("\\t", "\t"))
    if len(separator) != 1 or separator in "\"'\r\n\0":
        suggestion = f"Give one character, or one of: {listing(_SEPARATOR_NAMES)}."
        raise InputError(f'"{given}" can\'t separate cells', suggestion)
    return separator


def separator_name(separator: str) -> str:
    """Return the word for a separator, such as "tab", or else the character itself."""
    return next((name for name, mark in _SEPARATOR_NAMES.items() if mark == separator), separator)
