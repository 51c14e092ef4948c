"""Argument types that were not declared."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import count

from pyconcept.logic.clause import UNEQUAL, Clause, Facts
from pyconcept.logic.task import Types


def infer_types(facts: Facts, clauses: Iterable[Clause], declared: Types) -> Types:
    """Arguments that share a constant, or a variable of a given rule, have one type.

    Declared types never merge. The others are named type1, type2, …
    """
    parents: dict[Hashable, Hashable] = {}
    names: dict[Hashable, str] = {}

    def root(item: Hashable) -> Hashable:
        while (parent := parents.setdefault(item, item)) != item:
            parents[item] = parents[parent]  # path halving
            item = parents[item]
        return item

    def unite(one: Hashable, other: Hashable) -> None:
        one, other = root(one), root(other)
        if one not in names:
            parents[one] = other
        elif other not in names:
            parents[other] = one

    for key, kinds in declared.items():
        for place, kind in enumerate(kinds):
            names[root(kind)] = kind
            unite((key, place), kind)
    signatures = dict.fromkeys([*declared, *facts])
    homes: dict[Hashable, Hashable] = {}
    for key in signatures:
        for place, column in enumerate(zip(*facts.get(key, ()), strict=True)):
            for home in dict.fromkeys([homes.setdefault(c, (key, place)) for c in column]):
                unite((key, place), home)
    for number, clause in enumerate(clauses):
        for literal in (clause.head, *clause.body):
            if literal.relation != UNEQUAL:
                signatures[literal.signature] = None
                for place, term in enumerate(literal.arguments):
                    spot = (literal.signature, place)
                    unite(
                        spot,
                        homes.setdefault(term if isinstance(term, str) else (number, term), spot),
                    )
    free = (name for number in count(1) if (name := f"type{number}") not in parents)
    for key in signatures:
        for place in range(key[1]):
            if root((key, place)) not in names:
                names[root((key, place))] = next(free)
    return {key: tuple(names[root((key, p))] for p in range(key[1])) for key in signatures}
