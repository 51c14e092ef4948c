"""Other words for the kinds of attribute, such as `numeric` for `number`.

By the grammar, `attribute X: real` declares the single value "real", and a file whose cells are all
that word keeps that meaning. With any other cell, the word can only have been meant as a kind.
"""

from __future__ import annotations

from dataclasses import replace

from pyconcept.tables.attribute import OPEN_DOMAINS, Attribute

_SYNONYMS = {
    "number": "numeric numerical numbers num int integer integers real float double decimal "
    "continuous",
    "text": "string str nominal categorical category discrete symbol any bool boolean binary",
    "date": "dates datetime timestamp",
}
KIND_SYNONYMS = {word: kind for kind, words in _SYNONYMS.items() for word in words.split()}


def meant_attribute(declared: Attribute) -> Attribute | None:
    """Return the attribute that a declaration gives if its only value is taken for a kind."""
    kind = KIND_SYNONYMS.get(declared.values[0].lower()) if len(declared.values) == 1 else None
    return replace(OPEN_DOMAINS[kind], name=declared.name) if kind else None
