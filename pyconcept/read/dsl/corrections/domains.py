"""Corrections of a domain, which is the part of an `attribute` line after the colon.

People write a range, an order or a taxonomy as their last language did. `corrected_domain` tries
each such notation in turn, and returns the domain as this language writes it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from pyconcept.core.text import show
from pyconcept.read.dsl.corrections.mistake import items, unbracketed
from pyconcept.read.dsl.grammar import terminal
from pyconcept.read.dsl.kinds import KIND_SYNONYMS
from pyconcept.tables.attribute import OPEN_DOMAINS

TAXONOMY_HINT = "In a taxonomy, the values of a group follow it in brackets."
TIME_HINT = "There is no kind for times. Use a number of hours, such as 18.5 for 18:30."
ORDER_WORDS = "ordered|ordinal|ordering|order|sorted|ranked|scale"
TAXONOMY_WORDS = "taxonomy|hierarchy|hierarchical|tree"
_LIST_WORDS = (
    "nominal|categorical|category|discrete|enum|(?:one|set|list) of|values?|boolean|bool"
    "|(?:set|in)(?! [a-z])"  # `in stock` and `set menu` are values
)
_LIST_HINT = "Values are listed with commas between them."
_QUOTES_HINT = "In a declaration, a value with marks such as < or : needs quotes."
_ORDER_HINT = "An order has < between its values, and starts with the least."
_NUMBER_HINT = "Numbers need no bounds. A range is only two whole numbers, such as 0..10."
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
# Two numbers with a dash, dots, a word or a variable between them. A comma needs brackets.
_BOUNDS = (
    rf"(?:[a-z]++ ?){{0,3}}[(\[{{]? ?(?:min ?[=:]? ?)?(?P<low>{_NUMBER}) ?"
    rf"(?:\.\.+|[-–—…:~]|to|and|<=? ?\w+ ?<=?|,? ?max ?[=:]?|(?P<comma>,)) ?"
    rf"(?P<high>{_NUMBER}) ?(?P<bracket>[)\]])?[}}]?(?: ?\(?[a-z%]+\)?)?"
)
_GROUP_MARK = r" ?(?:->|=>|→|[:=>]|\b(?:includes|contains|has)\b) ?"  # as in mammal: dog, cat
_MEMBER_MARK = r" (?:is an?|is[-_]?a|are|<) "  # as in dog is a mammal
_FRACTIONAL = r"\b(?:real|float|double|decimal|continuous|number|numeric)"
_MOST_LEVELS = 100  # of a taxonomy that is written out

Subtrees = dict[str, list[str]]  # the values directly below each node of a taxonomy


class CorrectedDomain(NamedTuple):
    """A domain as the language writes it, and a sentence about its notation."""

    text: str
    hint: str


def corrected_domain(written: str) -> CorrectedDomain:
    """Return the domain that was probably meant. One that is already right stays the same."""
    written = re.sub(r"(?<!\.)\.$", "", written.strip(" ,;"))
    if not written:
        return CorrectedDomain("text", "After a colon, list its values, or write number or text.")
    if written.lower() in OPEN_DOMAINS:
        return CorrectedDomain(written, "")
    for notation in (_range, _named_kind, _open_kind, _order, _taxonomy):
        if domain := notation(written):
            return domain
    listed = ", ".join(values_of(written))
    needs_quotes = listed.count('"') > written.count('"')
    return CorrectedDomain(listed, _QUOTES_HINT if needs_quotes else _LIST_HINT)


def values_of(written: str) -> list[str]:
    """Return the values of a list, whatever separates them, and in quotes where they need it."""
    inner = unbracketed(written.strip(" ,;").rstrip(" ,;."))
    values = items(inner)
    for separator in (r"\|+", ";", "/", " or ", " - ", " "):
        if len(values) == 1 and not re.search('["(]', inner):
            values = [value.strip() for value in re.split(separator, inner) if value.strip()]
    return [_quoted_if_needed(value) for value in values]


def _quoted_if_needed(value: str) -> str:
    is_readable = terminal("WORDS").fullmatch(value) or re.search('["(){}]', value)
    return value if is_readable else show(value)


def _range(written: str) -> CorrectedDomain | None:
    found = re.fullmatch(_BOUNDS, written, re.IGNORECASE)
    if not found:
        return _other_range(written)
    if found["comma"] and not found["bracket"]:
        return None
    if "." in found["low"] + found["high"] or re.search(_FRACTIONAL, written, re.IGNORECASE):
        return CorrectedDomain("number", _NUMBER_HINT)
    hint = "A range of whole numbers has two dots. For any numbers, write number instead."
    return CorrectedDomain("..".join(sorted(found.group("low", "high"), key=float)), hint)


def _other_range(written: str) -> CorrectedDomain | None:
    """Correct a range of dates or words, or one with units, a step or an open end."""
    low, dots, high = written.partition("..")
    if not dots or "," in written:
        return None
    if re.search("[0-9]{4}-[0-9]{2}", written):
        return CorrectedDomain("date", "Dates need no bounds.")
    if re.search("[0-9]:[0-9]{2}", written):
        return CorrectedDomain("number", TIME_HINT)
    if re.search("[0-9]", written):
        return CorrectedDomain("number", _NUMBER_HINT)
    return CorrectedDomain(f"{low.strip()} < {high.strip()}", f"{_ORDER_HINT} List them all.")


def _named_kind(written: str) -> CorrectedDomain | None:
    """Correct `ordered(small, large)`, `small, large (ordered)`, `nominal {a, b}` and the like."""
    words = f"{ORDER_WORDS}|{TAXONOMY_WORDS}|{_LIST_WORDS}"
    before = rf"(?P<kind>{words})(?: ?: ?| |(?=[(\[{{]))(?P<rest>[^,].*)"
    after = rf"(?P<rest>.+?) [(\[]?(?P<kind>{ORDER_WORDS})[)\]]?"
    found = re.fullmatch(before, written, re.I) or re.fullmatch(after, written, re.I)
    if not found:
        return None
    rest = unbracketed(found["rest"])
    if re.fullmatch(ORDER_WORDS, found["kind"], re.IGNORECASE):
        return _order(rest) or CorrectedDomain(" < ".join(values_of(rest)), _ORDER_HINT)
    return corrected_domain(rest)


def _open_kind(written: str) -> CorrectedDomain | None:
    """Correct `numeric`, `float (kg)` or `date(YYYY-MM-DD)`."""
    first_word = re.split(r"\W", written)[0].lower()
    kind = KIND_SYNONYMS.get(first_word, first_word)
    if kind not in OPEN_DOMAINS or len(items(written)) > 1:
        return None
    return CorrectedDomain(
        kind, f"The word for this kind of attribute is {kind}, with nothing after it."
    )


def _order(written: str) -> CorrectedDomain | None:
    inner = unbracketed(written)
    if "," in inner or ";" in inner:
        # `xs < s, m < l` is an order, but in `dog < mammal, cat < mammal` a word comes twice.
        words = re.split(" ?[,;<] ?", inner)
        is_order = "<" in inner and all(map(str.isalnum, words)) and len(set(words)) == len(words)
        hint = f"{_ORDER_HINT} For a taxonomy, write mammal(dog, cat) instead."
        return CorrectedDomain(" < ".join(words), hint) if is_order else None
    rising = re.split(r" ?(?:<[<=]?|≤|->|→) ?", inner)
    falling = re.split(r" ?(?:>[>=]?|≥) ?", inner)
    values = rising if len(rising) > 1 else falling[::-1]
    is_order = len(values) > 1 and all(values)
    return CorrectedDomain(" < ".join(values), _ORDER_HINT) if is_order else None


def _taxonomy(written: str) -> CorrectedDomain | None:
    if groups := groups_of(written):
        return CorrectedDomain(taxonomy_text(groups), TAXONOMY_HINT)
    if re.search(r"\w ?[(\[{]", written):
        text = unbracketed(written).translate(str.maketrans("[]{};|", "()(),,"))
        text = re.sub(r"\) ?(?=\w)", "), ", text.replace(" (", "("))
        return CorrectedDomain(text + ")" * (text.count("(") - text.count(")")), TAXONOMY_HINT)
    return None


def groups_of(written: str) -> Subtrees:
    """Return the groups in `mammal: dog, cat; bird: owl` or `dog < mammal`, or else no groups."""
    groups: Subtrees = {}
    members = [re.split(_MEMBER_MARK, item) for item in re.split(" ?[,;] ?", written)]
    if len(members[-1]) == 2:
        waiting: list[str] = []  # in `dog, cat < mammal`, dog waits for its group
        for value, *parents in members:
            waiting.append(value)
            if parents:
                groups.setdefault(parents[0], []).extend(waiting)
                waiting = []
        return groups
    before, *parts = re.split(rf"(?:^|[,;|] ?)([^\W\d][\w -]*?){_GROUP_MARK}", unbracketed(written))
    for group, values in zip(parts[::2], parts[1::2], strict=True):
        *inner_groups, last = re.split(_GROUP_MARK, values)  # as in animal > mammal > dog, cat
        for child in inner_groups:
            groups.setdefault(group, []).append(child)
            group = child
        groups.setdefault(group, []).extend(values_of(last))
    return {} if before or not all(groups.values()) else groups


def taxonomy_text(groups: Subtrees, others: Iterable[str] = ()) -> str:
    """Return the domain of a taxonomy. Any of `others` that is in no group stands by itself."""
    written: set[str] = set()

    def branches(nodes: Iterable[str], level: int) -> str:
        texts = []
        for node in nodes:
            if node not in written and level < _MOST_LEVELS:
                written.add(node)
                below = branches(groups.get(node, ()), level + 1)
                texts.append(f"{node}({below})" if below else node)
        return ", ".join(texts)

    members = {value for values in groups.values() for value in values}
    return branches([node for node in (*groups, *others) if node not in members], 0)
