"""A rule list as one SQL CASE expression, which reads text as `predict` does."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.sql import identifier, literal
from pyconcept.core.text import fold, plain

if TYPE_CHECKING:
    from pyconcept.tables.attribute import Attribute
    from pyconcept.tables.condition import Condition
    from pyconcept.tables.rule import Rule

_MISSING = ("", "?")
_BOOLEANS: dict[float, tuple[str]] = {0: ("false",), 1: ("true",)}


class DecisionList(NamedTuple):
    """What an export needs of a rule list."""

    rules: Sequence[Rule]
    default: str | None


def expression(model: DecisionList) -> list[str]:
    """Only the test for a missing value is true of NULL."""
    lines = []
    for rule in model.rules:
        body = "\n   AND ".join(map(_test, rule.conditions)) or "1 = 1"
        lines += [f"  WHEN {body}", f"    THEN {literal(rule.label)}"]
    default = "NULL" if model.default is None else literal(model.default)
    return ["CASE", *lines, f"  ELSE {default}" if lines else f"  WHEN 1 = 1 THEN {default}", "END"]


def _test(condition: Condition) -> str:
    attribute, column = condition.on, identifier(condition.attribute)
    is_negated = condition.op == "!="
    if condition.tests_presence:
        return _presence_test(column, attribute, condition.op == "known")
    if attribute.kind == "date":
        column = _day(column)
    if attribute.numeric:
        values = list(map(literal, condition.values))
        if condition.op in ("=", "!=", "in"):
            return _among(column, values, is_negated)
        return f"{column} {condition.op} {values[0]}"
    listed = dict.fromkeys([*attribute.values, *map(str, condition.values)])
    named = [value for value in listed if condition.accepts(value) != is_negated]
    return _text_test(f"TRIM(CAST({column} AS TEXT))", attribute, named, is_negated)


def _day(column: str) -> str:
    """The day of a date, a timestamp or ISO 8601 text. SQLite has only the last."""
    return f"NULLIF(NULLIF(SUBSTR(TRIM(CAST({column} AS TEXT)), 1, 10), ''), '?')"


def _presence_test(column: str, attribute: Attribute, is_known: bool) -> str:
    gaps = _literals(gap for gap in _MISSING if gap not in attribute.index)
    text = f"TRIM(CAST({column} AS TEXT))"
    if not gaps:
        return f"{column} IS NOT NULL" if is_known else f"{column} IS NULL"
    test = _among(text, gaps, is_negated=is_known)
    return test if is_known else f"({column} IS NULL OR {test})"


def _text_test(text: str, attribute: Attribute, named: Sequence[str], is_negated: bool) -> str:
    """Whether a text is one of some values or, negated, is neither that nor missing."""
    spellings = [spelling for value in named for spelling in _spellings(value, attribute)]
    # A short code keeps its case. Of values that differ only in case, the first gets the others.
    owners = {fold(value): value for value in reversed(attribute.values)}
    loose = [s for s in spellings if _ignores_case(s) and owners.get(fold(s), s) == s]
    exact = [s for s in spellings if s not in loose]
    gaps = [gap for gap in _MISSING if is_negated and gap not in attribute.index]
    if not loose:
        return _among(text, _literals([*exact, *gaps]), is_negated) if exact else "1 = 0"
    keys = [*map(fold, loose), *gaps]
    plainly = [s for s in exact if s.lower() == s.upper()]
    test = _among(_folded(text, loose), _literals([*keys, *plainly]), is_negated)
    joins = ("OR", "AND") if is_negated else ("AND", "OR")
    if rivals := [
        value for value in attribute.values if fold(value) in keys and value not in named
    ]:
        test = f"({test} {joins[0]} {_among(text, _literals(rivals), not is_negated)})"
    if cased := [s for s in exact if s not in plainly]:
        test = f"({test} {joins[1]} {_among(text, _literals(cased), is_negated)})"
    return test


def _spellings(value: str, attribute: Attribute) -> list[str]:
    """A value, and the texts of it in a column that holds numbers or booleans."""
    from pyconcept.tables.cell import worth

    number = worth(value)
    if not isinstance(number, int | float):
        return [value]
    typed = [plain(number), str(float(number)), *_BOOLEANS.get(number, ())]
    return [value, *(text for text in typed if attribute.find(text) == value)]


def _ignores_case(text: str) -> bool:
    return text.upper() != text.lower() and fold(text.upper()) == fold(text.lower()) == fold(text)


def _folded(text: str, values: Sequence[str]) -> str:
    """In lower case. SQLite's LOWER knows only ASCII, so other letters are replaced."""
    letters = {letter for value in values for letter in value + value.upper() + value.lower()}
    for letter in sorted(letters):
        if not letter.isascii() and letter.casefold() != letter:
            text = f"REPLACE({text}, {literal(letter)}, {literal(letter.casefold())})"
    return f"LOWER({text})"


def _literals(texts: Iterable[str]) -> list[str]:
    return list(map(literal, dict.fromkeys(texts)))


def _among(subject: str, values: Sequence[str], is_negated: bool) -> str:
    if len(values) == 1:
        return f"{subject} {'<>' if is_negated else '='} {values[0]}"
    return f"{subject} {'NOT IN' if is_negated else 'IN'} ({', '.join(values)})"
