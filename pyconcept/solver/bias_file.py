"""What a bias file says. Most are simple facts, which are read without clingo's syntax trees."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from pyconcept.solver.solver import Answer

# A name with words, small numbers and tuples of them. Anything else is for clingo to judge.
_FACT = re.compile(r"\s*([a-z]\w*)(?:\(((?:[\w,\s]|\([\w,\s]*+\))*+)\))?\s*", re.ASCII)
_TERM = re.compile(r"\([^)]*\)|[^,()]+")
_WORD = re.compile(r"(?!not$)[a-z]\w*|(0|[1-9][0-9]{0,8})")
_COMMENT = re.compile(r"%(?!\*).*")


class TypeCount(NamedTuple):
    """A constraint that only counts the variables of one type."""

    type: str
    most: int
    exactly: bool


class BiasFile(NamedTuple):
    atoms: Answer  # what the file's facts and rules make true
    counts: list[TypeCount]
    constrains: bool  # it has other constraints too
    read: set[str]  # the predicates that its own rules read


def of_facts(facts: Answer) -> BiasFile:
    """A file that has no rule."""
    bans = any(fact[0] == "bad_body" for fact in facts)
    return BiasFile(list(dict.fromkeys(facts)), [], bans, {"bad_body"})


def simple_facts(text: str) -> Answer | None:
    """The atoms, as `decoded` gives them, or None if the text holds anything but simple facts."""
    *statements, rest = _COMMENT.sub("", text).split(".")
    found = [_FACT.fullmatch(statement) for statement in statements]
    if rest.strip(" \n") or not all(found):
        return None
    try:
        return [(fact[1], *_terms(fact[2])) if fact[2] else (fact[1],) for fact in found if fact]
    except ValueError:
        return None


def _terms(text: str) -> list[Any]:
    parts = [part.strip() for part in _TERM.findall(text) if not part.isspace()]
    if "".join(",".join(parts).split()) != "".join(text.split()):
        raise ValueError(text)
    return list(map(_term, parts))


def _term(text: str) -> Any:
    if text[0] == "(" and "," in text:
        return ("", *_terms(text[1:-1].rstrip().removesuffix(",")))
    if not (word := _WORD.fullmatch(text)):
        raise ValueError(text)
    return int(text) if word[1] else (text,)
