"""Type inference for the arguments of relations that the data does not declare.

A variable of a learned rule has one type, so types decide which arguments a rule can join. Two
arguments get the same type if they share a constant, or a variable in a given rule. Arguments that
hold quantities get the type `number`, which rules compare with thresholds.

For example, with the facts `Owns(ann, rex)`, `Dog(rex)` and `Age(ann, 30)`, the second argument of
`Owns` has the type of `Dog`, its first has that of the first of `Age`, and the second of `Age` is a
number.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from itertools import count

from pyconcept.logic.bias import NUMBER
from pyconcept.logic.clause import ANY, Clause, Facts, Signature, without_aggregates
from pyconcept.logic.constants import number_of
from pyconcept.logic.task import Types

Argument = tuple[Signature, int]  # a relation, and a position in it
_MOST_GRADES = 12  # different values that a rating scale may have; more look like links to keys


def number_arguments(facts: Facts, declared: Collection[Signature] = ()) -> set[Argument]:
    """Return the undeclared arguments that hold only numbers, unless those numbers are keys.

    A first argument is a key if another first argument shares a value with it. Any other argument
    is one if it seems to refer to first arguments, and then they are keys too.
    """
    columns = _numeric_columns(facts)
    firsts = {argument: values for argument, values in columns.items() if argument[1] == 0}
    keys: set[Argument] = set()
    for argument, values in columns.items():
        overlapping = {
            first: own
            for first, own in firsts.items()
            if first != argument and not values.isdisjoint(own)
        }
        if not overlapping:
            continue
        key_sets = [*overlapping.values(), set[float]().union(*overlapping.values())]
        if argument in firsts or any(_refers_to(values, own) for own in key_sets):
            keys.update([argument, *overlapping])
    return {argument for argument in columns.keys() - keys if argument[0] not in declared}


def _numeric_columns(facts: Facts) -> dict[Argument, set[float]]:
    """Return the values of each argument that holds only numbers."""
    columns: dict[Argument, set[float]] = {}
    for key, rows in facts.items():
        for place in range(key[1] if rows else 0):
            if number_of(rows[0][place]) is not None:  # most columns of text end here
                read = [number_of(constant) for constant in {row[place] for row in rows}]
                if None not in read:
                    columns[key, place] = {value for value in read if value is not None}
    return columns


def _refers_to(values: set[float], keys: set[float]) -> bool:
    """Return whether some values look like links to some keys.

    Ages and ratings may be among the keys by chance, but they do not range over them as links do.
    """
    shared, span = values & keys, max(keys) - min(keys)
    unused_below = min(shared) - min(keys)
    unused_above = max(keys) - max(shared)
    are_mostly_keys = shared == values or 2 * len(shared) >= max(3, len(values))
    are_spread = 2 * (unused_below + unused_above) <= span + 1 or len(shared) > _MOST_GRADES
    reach_an_end = min(unused_below, unused_above) <= 1 + span / 10
    are_whole = all(value % 1 == 0 for value in values)
    return are_mostly_keys and are_spread and reach_an_end and are_whole


class _TypeClasses:
    """A union-find over arguments, variables and the names of types. Named classes never merge."""

    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}
        self._names: dict[Hashable, str] = {}  # by the root of the class
        self._free = (name for n in count(1) if (name := f"type{n}") not in self._parents)

    def _root(self, item: Hashable) -> Hashable:
        parents = self._parents
        while (parent := parents.setdefault(item, item)) != item:
            parents[item] = parents[parent]  # path halving
            item = parents[item]
        return item

    def declare(self, kind: str) -> None:
        self._names[self._root(kind)] = kind

    def unite(self, one: Hashable, other: Hashable) -> None:
        one, other = self._root(one), self._root(other)
        if one not in self._names:
            self._parents[one] = other
        elif other not in self._names:
            self._parents[other] = one

    def is_number(self, item: Hashable) -> bool:
        return self._root(item) == self._root(NUMBER)

    def name(self, item: Hashable) -> str:
        """Return the name of an item's type. A class without one gets the next free name."""
        if (root := self._root(item)) not in self._names:
            self._names[root] = next(self._free)
        return self._names[root]


def infer_types(
    facts: Facts, clauses: Iterable[Clause], declared: Types, numbers: Collection[Argument] = ()
) -> Types:
    """Return the type of every argument of every relation.

    Declared types never merge. The arguments in `numbers`, and those that a rule computes, have
    the type `number`. The other types are named type1, type2 and so on.
    """
    classes = _TypeClasses()
    for key, kinds in declared.items():
        for place, kind in enumerate(kinds):
            classes.declare(kind)
            classes.unite((key, place), kind)
    classes.declare(NUMBER)
    for argument in numbers:
        classes.unite(argument, NUMBER)

    signatures = dict.fromkeys([*declared, *facts])
    first_seen: dict[Hashable, Argument] = {}  # the first argument that has each constant
    for key in signatures:
        for place, column in enumerate(zip(*facts.get(key, ()), strict=True)):
            argument = (key, place)
            if not classes.is_number(argument):  # an age of 30 is not the key 30
                for other in dict.fromkeys([first_seen.setdefault(c, argument) for c in column]):
                    classes.unite(argument, other)

    computed: list[Hashable] = []  # a variable is known by its clause's number and its own
    for number, clause in enumerate(map(without_aggregates, clauses)):
        for literal in (t for t in (clause.head, *clause.body) if not t.builtin):
            signatures[literal.signature] = None
            for place, term in enumerate(literal.arguments):
                argument = (literal.signature, place)
                if isinstance(term, int):
                    classes.unite(argument, (number, term))
                elif term != ANY and not classes.is_number(argument):
                    classes.unite(argument, first_seen.setdefault(term, argument))
        computed += [(number, t.result) for t in clause.body if isinstance(t.result, int)]
    for variable in computed:
        classes.unite(variable, NUMBER)
    return {key: tuple(classes.name((key, p)) for p in range(key[1])) for key in signatures}
