"""Argument types that were not declared."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from itertools import count

from pyconcept.logic.bias import NUMBER
from pyconcept.logic.clause import ANY, Clause, Facts, Signature
from pyconcept.logic.constants import number_of
from pyconcept.logic.task import Types

Argument = tuple[Signature, int]  # a relation, and a position in it
_GRADES = 12  # distinct values, up to which the first few keys are taken for a scale


def number_arguments(facts: Facts, declared: Collection[Signature] = ()) -> set[Argument]:
    """The arguments that hold only numbers, and are neither declared nor used as keys."""
    columns: dict[Argument, set[float]] = {}
    for key, rows in facts.items():
        for place in range(key[1] if rows else 0):
            if number_of(rows[0][place]) is not None:
                read = [number_of(constant) for constant in {row[place] for row in rows}]
                if None not in read:
                    columns[key, place] = {value for value in read if value is not None}
    firsts = {argument: values for argument, values in columns.items() if argument[1] == 0}
    keys: set[Argument] = set()
    for argument, values in columns.items():
        met = {a: own for a, own in firsts.items() if a != argument and not values.isdisjoint(own)}
        ranges = [*met.values(), set[float]().union(*met.values())]
        if met and (argument in firsts or any(_refers(values, own) for own in ranges)):
            keys.update([argument, *met])
    return {argument for argument in columns.keys() - keys if argument[0] not in declared}


def _refers(values: set[float], keys: set[float]) -> bool:
    """Ages and ratings may be among the keys by chance, but they don't range over them."""
    shared, span = values & keys, max(keys) - min(keys)
    low, high = min(shared) - min(keys), max(keys) - max(shared)  # the keys left on each side
    are_most = shared == values or 2 * len(shared) >= max(3, len(values))
    is_wide = 2 * (low + high) <= span + 1 or len(shared) > _GRADES
    reaches_an_end = min(low, high) <= 1 + span / 10
    return are_most and is_wide and reaches_an_end and all(value % 1 == 0 for value in values)


def infer_types(
    facts: Facts, clauses: Iterable[Clause], declared: Types, numbers: Collection[Argument] = ()
) -> Types:
    """Arguments that share a constant, or a variable of a given rule, have one type.

    Declared types never merge. `numbers`, and what a rule computes, have the type `number`. The
    others are named type1, type2, …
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
    names[root(NUMBER)] = NUMBER
    for argument in numbers:
        unite(argument, NUMBER)
    signatures = dict.fromkeys([*declared, *facts])
    homes: dict[Hashable, Hashable] = {}
    for key in signatures:
        for place, column in enumerate(zip(*facts.get(key, ()), strict=True)):
            if root((key, place)) != root(NUMBER):  # an age of 30 is not the key 30
                for home in dict.fromkeys([homes.setdefault(c, (key, place)) for c in column]):
                    unite((key, place), home)
    computed: list[Hashable] = []
    for number, clause in enumerate(clauses):
        for literal in (clause.head, *clause.body):
            if not literal.builtin:
                signatures[literal.signature] = None
                for place, term in enumerate(literal.arguments):
                    spot = (literal.signature, place)
                    if isinstance(term, int):
                        unite(spot, (number, term))
                    elif term != ANY and root(spot) != root(NUMBER):
                        unite(spot, homes.setdefault(term, spot))
        computed += [(number, t.result) for t in clause.body if isinstance(t.result, int)]
    for variable in computed:
        unite(variable, NUMBER)
    free = (name for number in count(1) if (name := f"type{number}") not in parents)
    for key in signatures:
        for place in range(key[1]):
            if root((key, place)) not in names:
                names[root((key, place))] = next(free)
    return {key: tuple(names[root((key, p))] for p in range(key[1])) for key in signatures}
