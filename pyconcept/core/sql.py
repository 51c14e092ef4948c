"""Names and values in standard SQL, which SQLite, DuckDB and PostgreSQL read alike."""

from __future__ import annotations

from pyconcept.core.text import Value, plain
from pyconcept.errors import InputError, printable

_EXACT_DIGITS = 15  # past these, a decimal literal may not become the same double


def identifier(name: str) -> str:
    """The name of a table or column."""
    return _quoted(name, '"')


def literal(value: Value) -> str:
    """A string or a number."""
    if isinstance(value, str):
        return _quoted(value, "'")
    text = plain(value)
    is_long = "." in text and "e" not in text and len(text) > _EXACT_DIGITS
    return f"{text}e0" if is_long else text


def _quoted(text: str, quote: str) -> str:
    """SQL has no escapes, so what a terminal would obey can't be written."""
    shown = text.replace("\n", " ").replace("\t", " ")
    if printable(shown) != shown:
        cause = f'"{text}" holds a control character, which SQL has no way to write'
        raise InputError(cause, "Remove it from the data and the rules.")
    return quote + text.replace(quote, quote * 2) + quote
