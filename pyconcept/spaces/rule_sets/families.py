"""Families of terms: what the numbers in a census of rule sets stand for.

The engine in `near_best.py` and `census.py` counts sets of numbered terms. A *family* is what one
such number stands for: all the single rules that cover the same examples, which are its *forms*.
The classes here turn questions about rules and instances into the numbers of forms that the census
multiplies. `table_families.py` has those for tables, and `clauses/set_search.py` those for
relations.

For example, if every sunny day in the table is warm, then `Sky = sunny` and `Sky = sunny AND Temp =
warm` are two forms of one family.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from random import Random
from typing import Generic, Self, TypeVar

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.errors import LimitError, option
from pyconcept.spaces.rule_sets.census import SetCensus
from pyconcept.spaces.rule_sets.filters import Profile, SetFilter

T = TypeVar("T")  # a term: a `Hypothesis` or a `Clause`
F = TypeVar("F")  # the same, as a family stores it
X = TypeVar("X")  # an instance


def too_many_to_list() -> LimitError:
    """Return the error for a question that needs every form of the terms."""
    return LimitError("the terms are too many to list", f"Give {option('max_conditions')}.")


class Families(ABC, Generic[T, X]):
    """Numbered families. Where a method takes `used`, that is an array of their numbers."""

    @property
    @abstractmethod
    def form_counts(self) -> list[int]:
        """How many forms each family has, unless `counted` has to correct that later."""

    def counted(self, census: SetCensus) -> SetCensus:
        """Return a census of these families with their true sizes."""
        return census

    @abstractmethod
    def terms_of(self, family: int) -> Iterator[T]:
        """Yield the forms of a family."""

    @abstractmethod
    def shortest(self, family: int) -> T:
        """Return a form of a family that has the fewest conditions."""

    def sort_key(self, family: int) -> int:
        """Return a number that is lower for a family that is simpler, if that is quick to tell."""
        return 0

    @abstractmethod
    def draw(self, family: int, random: Random) -> T:
        """Return one form of a family, drawn uniformly."""

    @abstractmethod
    def not_covering(self, used: Array, rows: Sequence[X], effort: Effort) -> Iterator[Array]:
        """Yield how many forms of each `used` family miss each row, some rows at a time."""

    def not_using(self, used: Array) -> Iterator[Array]:
        """Yield how many forms of each `used` family do without each attribute or relation."""
        raise too_many_to_list()

    @abstractmethod
    def split(
        self, used: Array, query: SetFilter, effort: Effort
    ) -> tuple[Families[T, X], list[list[Profile]]]:
        """Split each `used` family into the parts that a query tells apart.

        Return the parts as new families, in order, and the profiles of each old family's parts.
        """


class ListedFamilies(Families[T, X], Generic[T, F, X]):
    """Families whose forms are all listed, the shortest first."""

    def __init__(self, forms: Sequence[Sequence[F]]) -> None:
        self.forms = forms
        self._form_counts = list(map(len, forms))
        self._origins: Sequence[int] = range(len(forms))

    @abstractmethod
    def term(self, form: F) -> T:
        """Return a form as users see it."""

    @abstractmethod
    def size(self, form: F) -> int:
        """Return the number of conditions in a form."""

    def origin(self, family: int) -> int:
        """Return the number that a family had before any query split it."""
        return self._origins[family]

    @property
    def form_counts(self) -> list[int]:
        return self._form_counts

    def terms_of(self, family: int) -> Iterator[T]:
        return map(self.term, self.forms[family])

    def shortest(self, family: int) -> T:
        return self.term(self.forms[family][0])

    def sort_key(self, family: int) -> int:
        return self.size(self.forms[family][0])

    def draw(self, family: int, random: Random) -> T:
        return self.term(random.choice(self.forms[family]))

    def split(
        self, used: Array, query: SetFilter, effort: Effort
    ) -> tuple[Self, list[list[Profile]]]:
        profiles = iter(query.profiles([term for family in used for term in self.terms_of(family)]))
        effort.check()
        parts: list[dict[Profile, list[F]]] = []
        for family in used:
            parts.append({})
            for form in self.forms[family]:
                parts[-1].setdefault(next(profiles), []).append(form)
        split = copy(self)
        ListedFamilies.__init__(split, [forms for own in parts for forms in own.values()])
        split._origins = [family for family, own in zip(used, parts, strict=True) for _ in own]
        return split, list(map(list, parts))
