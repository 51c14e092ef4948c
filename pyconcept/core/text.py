"""How names, values and numbers are compared and printed.

`tidy` and `fold` decide which spellings are the same value. `show` prints a value so that the
parser reads it back unchanged. The rest are small formatters that all the output shares.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from pyconcept.errors import printable

Value = str | int | float
Json: TypeAlias = "Mapping[str, Json] | Sequence[Json] | str | int | float | bool | None"

POSITIVE_WORDS = frozenset({"yes", "y", "true", "t", "+", "1", "positive", "pos"})
NEGATIVE_WORDS = frozenset({"no", "n", "false", "f", "-", "0", "-1", "negative", "neg"})
# What people and programs write, in lower case, for a number that they don't have.
MISSING_NUMBERS = frozenset(
    {"na", "n/a", "nan", "n.a.", "#n/a", "<na>", "null", "(null)", "\\n", "none", "nil"}
    | {"missing", "unknown", "-", "--", "–", "—", "."}
)

# A subset of the grammar's bare words, so whatever prints bare is read back as it was.
_BARE = re.compile(r"-?\w+(?:[-./+]\w+)*")
_KEYWORDS = frozenset({"if", "then", "else", "and", "in", "not"})
_DECLARATION_WORDS = frozenset({"true", "number", "text"})
_QUOTE_PAIRS = ("''", "“”", "‘’", "„“")
_WHOLE = re.compile(r"(-?[0-9]+)\.0+")
_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def tidy(text: str) -> str:
    """Return a cell without outer or invisible spaces, in Unicode's composed form."""
    text = text.strip()
    if text.isascii():
        return text
    spaced = text.replace("\u00a0", " ").replace("\u202f", " ").replace("\u2212", "-")
    return unicodedata.normalize("NFC", spaced.strip(" \u200b\ufeff"))


def trimmed(text: str) -> str | None:
    """Return a text without stray spaces and quotes, or None if it stands for a missing cell."""
    text = tidy(text)
    if len(text) > 1 and text[0] + text[-1] in _QUOTE_PAIRS and text[-1] not in text[1:-1]:
        text = text[1:-1].strip()
    return None if text in ("", "?") else text


def fold(text: str) -> str:
    """Return the key that all spellings of one value share.

    Letter case is ignored, except in codes of one or two letters, such as the genotypes AA and Aa.
    """
    text = tidy(text)
    if ".0" in text and (whole := _WHOLE.fullmatch(text)):
        return whole[1]  # a program writes 1 as 1.0 once its column has a missing value
    folded = text.casefold()
    is_code = len(text) <= 2 and folded not in POSITIVE_WORDS and folded not in NEGATIVE_WORDS
    return text if is_code else folded


def to_number(text: str) -> int | float | None:
    """Return the finite number that a text spells, or None. Whole numbers stay exact."""
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text)):
        return None
    if not number.is_integer():
        return number
    if abs(number) < 2**53:
        return int(number)
    return int(text) if len(text) < 400 and text.lstrip("+-").isdigit() else number


def plainest_number(number: float) -> int | float:
    """Return a whole number as an integer, unless it is too large to be exact."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def plain(value: object) -> str:
    """Return a value as text, without quotes."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(value)


def quoted(text: str) -> str:
    r"""Return a text in double quotes. The escapes are \\, \" and \uXXXX."""
    return '"' + printable(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def show(value: Value | None) -> str:
    """Return a value as the language writes it: quoted if necessary, and `?` if it is missing."""
    if value is None:
        return "?"
    if not isinstance(value, str):
        return plain(value)
    return value if _BARE.fullmatch(value) and value.lower() not in _KEYWORDS else quoted(value)


def show_name(name: str) -> str:
    """Return a name as the language writes it. More words need quotes in a name than in a value."""
    return quoted(name) if name.lower() in _DECLARATION_WORDS else show(name)


def digits(number: int) -> str:
    """Return a number with commas between its thousands, unless it is too long for them to help."""
    return f"{number:,}" if number < 10**18 else str(number)


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, as in `1 row` or `2,000 rows`. A huge count is rounded."""
    if number >= 10**300:
        exponent = int(math.log10(number))
        return f"about {number / 10**exponent:.3f}e{exponent} {plural or noun + 's'}"
    return f"{digits(number)} {noun if number == 1 else plural or noun + 's'}"


def html_table(rows: Iterable[Sequence[object]], header: Sequence[str], caption: str = "") -> str:
    """Return an HTML table for notebooks, with every cell escaped."""
    from html import escape

    def line(cells: Sequence[object], tag: str) -> str:
        # The class keeps MathJax from reading dollar signs as mathematics.
        opening = f'<{tag} class="tex2jax_ignore mathjax_ignore" style="text-align:left">'
        return "<tr>" + "".join(f"{opening}{escape(str(c))}</{tag}>" for c in cells) + "</tr>"

    title = f"<caption>{escape(caption)}</caption>" if caption else ""
    body = "".join(line(row, "td") for row in rows)
    return f"<table>{title}<thead>{line(header, 'th')}</thead><tbody>{body}</tbody></table>"
