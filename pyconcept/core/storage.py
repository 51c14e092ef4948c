"""How a column is stored in its source, as opposed to what its cells mean.

The readers clean what they read: they trim names, merge spellings, and turn `1.234,50 €` into a
number. A database that loads the same file does none of that. So each reader describes the stored
form in a `Storage`, saved rules keep it in a `stored` statement, and the SQL exports use it to
repeat the cleaning in the query:

    stored "Unit price" as "Unit\\u00a0price" (decimal commas): "1.234,50 €"

A column that is stored just as the rules name it has an empty `Storage`, and no statement.
"""

from __future__ import annotations

import datetime
import re
import unicodedata
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from pyconcept.core.text import quoted, show_name

# The cells that are nulls in a linked table that comes from a file, as other programs write them.
NULL_WORDS = ("", "?", "NULL", "null", "\\N", "NA", "NaN", "nan")

_ASCII_LOWER = bytes.maketrans(bytes(range(65, 91)), bytes(range(97, 123)))
_BOOLEAN_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off"), False),
}
_TIME_OF_DAY = r"([0-9]{1,2})(:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?)"


class Trait(StrEnum):
    """One fact about how a column is stored. Saved files hold these words, so they can't change."""

    # How numbers and dates are written.
    DECIMAL_COMMAS = "decimal commas"
    DAY_FIRST = "day first"
    MONTH_FIRST = "month first"
    YEAR_FIRST = "year first"
    NAMED_ZONE = "named time zone"  # its offset from UTC may change during the year
    PERCENTAGES = "percentages"  # a spreadsheet shows 12%, and holds 0.12
    # Types that databases don't print alike.
    BINARY = "binary"
    DURATIONS = "durations"
    NESTED = "nested values"
    # Names that databases don't keep alike.
    REPEATED_NAME = "repeated name"  # another column has its name, apart from letter case
    PADDED_NAME = "spaces around name"  # in a text file's header

    # The rest describe the columns of linked tables.
    TEXT_FILE = "text file"  # cells are trimmed, and words such as NULL are nulls
    TEXT = "text"  # a cell that looks like a number is a code, and stays as it is written
    NUMBERS = "numbers as text"  # as people write them, such as 1,5 or 12%
    MIXED = "numbers and words"  # a plain number is a number, and any other text is a word
    BOOLEAN = "boolean"
    COLLATED = "collated"  # the database's `=` would not compare its texts letter for letter
    ROW_NUMBER = "row number"  # the table has no key, and this column is made up
    # How keys and links are matched, where `=` alone would not do.
    AS_TEXT = "matched as text"
    IGNORING_CASE = "ignoring case"
    IGNORING_SPACES = "ignoring trailing spaces"
    IGNORING_ZEROS = "ignoring trailing zeros"
    IRREGULAR = "irregular"  # no query can tell which of its cells are equal


class Storage(NamedTuple):
    """How one column is stored.

    Attributes
    ----------
    name : str
        The column's name in its source, or "" if the rules use the same one.
    traits : frozenset of Trait
        What is special about the column as a whole.
    spellings : tuple of str
        Cells as they are stored. For a nominal column, these are all the cells that differ from
        their values by more than letter case and outer spaces. For numbers and dates, they are
        one example of each way of writing them, or none if all are written plainly.
    """

    name: str = ""
    traits: frozenset[Trait] = frozenset()
    spellings: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return any(self)

    def having(self, *traits: Trait) -> Storage:
        """Return the same storage with more traits."""
        return self._replace(traits=self.traits.union(traits))

    def has(self, *traits: Trait) -> bool:
        """Return whether it has any of these traits."""
        return not self.traits.isdisjoint(traits)

    @property
    def date_order(self) -> str:
        """Which of "day", "month" and "year" its dates start with, or "" if that is not stated."""
        return next((t.split()[0] for t in self.traits if t.endswith(" first")), "")

    def matching_text(self, text: str) -> str:
        """Return a key's text as it is compared, without what the traits say to ignore."""
        if Trait.IGNORING_CASE in self.traits:  # as SQLite does it, for ASCII letters only
            text = text.encode().translate(_ASCII_LOWER).decode()
        if Trait.IGNORING_SPACES in self.traits:
            text = text.rstrip(" ")
        if "." in text and Trait.IGNORING_ZEROS in self.traits and text.rstrip("0").endswith("."):
            text = text.rstrip("0").rstrip(".")
        return text

    def statement(self, subject: str) -> str:
        """Return the `stored` statement for the column that the rules call `subject`."""
        words = ["stored", show_name(subject)]
        if self.name:
            words += ["as", _exactly(self.name)]
        if self.traits:
            words.append(f"({', '.join(trait for trait in Trait if trait in self.traits)})")
        spellings = f": {', '.join(map(_exactly, self.spellings))}" if self.spellings else ""
        return " ".join(words) + spellings


def _exactly(text: str) -> str:
    """Quote a text, and escape what a reader could not see or an editor might normalise."""

    def is_visible(character: str) -> bool:
        is_plain = character.isprintable() and not unicodedata.combining(character)
        return is_plain or ord(character) > 0xFFFF  # an escape has only four digits

    return "".join(c if is_visible(c) else f"\\u{ord(c):04x}" for c in quoted(text))


def boolean_or_time(text: str) -> bool | datetime.time | None:
    """Return the Boolean or the time of day that a database's reader could make of a text."""
    if found := re.fullmatch(_TIME_OF_DAY, text):
        with suppress(ValueError):
            return datetime.time.fromisoformat(found[1].zfill(2) + found[2])
    return _BOOLEAN_WORDS.get(text.lower())
