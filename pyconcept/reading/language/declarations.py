"""The statements of concept.lark: `attribute`, `target`, `ignore` and `data`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pyconcept.errors import InputError, Place
from pyconcept.model.attribute import Attribute
from pyconcept.model.text import to_number
from pyconcept.reading.language.grammar import parse_line, place_of, term
from pyconcept.reading.language.statements import (
    AttributeDeclaration,
    Data,
    Ignore,
    Name,
    Statement,
    TargetDeclaration,
)

MOST_DEPTH = 100
MOST_RANGE = 10**15


def declaration(place: Place) -> Statement:
    (tree,) = parse_line("concept", "declaration", place).children
    first, *rest = tree.children
    if tree.data == "ignore":
        return Ignore(tuple(Name(term(n).text, place_of(n, place)) for n in first.children), place)
    name = term(first).text
    if tree.data == "data":
        return Data(name, place_of(first, place))
    if tree.data == "target":
        classes = _values(rest[0].children, place) if rest else ()
        return TargetDeclaration(name, classes, place_of(first, place))
    return AttributeDeclaration(_attribute(name, rest[0], place), place_of(first, place))


def _attribute(name: str, domain: Any, place: Place) -> Attribute:
    if domain.data == "order":
        return Attribute(name, "order", _values(domain.children, place), declared=True)
    if domain.data == "range":
        low, high = (_bound(token, place) for token in domain.children)
        if low > high:
            mend = f"Write the least first: {high}..{low}."
            raise InputError("the range is empty", mend, place_of(domain.children[0], place))
        return Attribute(name, "range", low=low, high=high, declared=True)
    nodes = list(_preorder(domain, place))
    kind = nodes[0][0].lower() if len(nodes) == 1 else ""
    if kind in ("number", "text"):
        return Attribute(name, "number" if kind == "number" else "nominal")
    values = _values((token for token, _ in nodes), place)
    parents = tuple(parent for _, parent in nodes)
    if max(parents) < 0:
        return Attribute(name, "nominal", values, declared=True)
    return Attribute(name, "taxonomy", values, parents, declared=True)


def _preorder(domain: Any, place: Place) -> Iterable[tuple[Any, int]]:
    """Each node's token, with the position of its parent."""
    waiting = [(node, -1, 1) for node in reversed(domain.children)]
    position = 0
    while waiting:
        node, parent, depth = waiting.pop()
        token, *below = node.children
        if depth > MOST_DEPTH:
            cause = f"the taxonomy is more than {MOST_DEPTH} levels deep"
            raise InputError(cause, "Merge some levels.", place_of(token, place))
        yield token, parent
        if below:
            waiting += [(child, position, depth + 1) for child in reversed(below[0].children)]
        position += 1


def _values(tokens: Iterable[Any], place: Place) -> tuple[str, ...]:
    values: dict[str, None] = {}
    for token in tokens:
        value, form = term(token)
        if value in values:
            raise InputError(f'"{value}" is listed twice', "Remove one.", place_of(token, place))
        if value in ("?", "") and form == "bare":
            mend = 'Leave it out, or write "?" in quotes if it really is a value.'
            raise InputError("? stands for a missing value", mend, place_of(token, place))
        values[value] = None
    return tuple(values)


def _bound(token: Any, place: Place) -> int:
    bound = to_number(term(token).text)
    if not isinstance(bound, int) or abs(bound) > MOST_RANGE:
        raise InputError(
            f"a range runs between whole numbers of up to 10^15, and {token} is not one",
            "For other numbers, declare the attribute as: number",
            place_of(token, place),
        )
    return bound
