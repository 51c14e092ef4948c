"""The version space of disjunctions: up to K conjunctions, with none to spare."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import prod

from pyconcept.errors import InputError, LimitError, check_count
from pyconcept.languages.table.choice import join
from pyconcept.model.bits import group_rows, members
from pyconcept.model.hypothesis import Hypothesis
from pyconcept.model.table import Row
from pyconcept.model.text import Json, counted
from pyconcept.solving.facts import facts
from pyconcept.solving.question import Question
from pyconcept.space.answers import coverage
from pyconcept.space.base import Census, Listed, Verdict
from pyconcept.space.listing import Listing, lazy_product
from pyconcept.space.problem import Batch
from pyconcept.space.version_space import VersionSpace

MAX_PATTERNS = 20_000
MAX_COMBINATIONS = 200_000
_CONFLICTS = 300_000


_Part = VersionSpace | Listed[Hypothesis, Row]  # the terms of one pattern


@dataclass(frozen=True, repr=False)
class Disjunction:
    terms: frozenset[Hypothesis]

    def __iter__(self) -> Iterator[Hypothesis]:
        return iter(sorted(self.terms, key=repr, reverse=True))

    def __len__(self) -> int:
        return len(self.terms)

    def covers(self, instance: object) -> bool:
        return any(term.covers(instance) for term in self.terms)

    def __repr__(self) -> str:
        return " OR ".join(map(repr, self)) or "(no terms)"

    def to_json(self) -> list[Json]:
        return [term.to_json() for term in self]


class DisjunctiveSpace:
    """The terms that cover just one set of positives are a version space of their own.

    So clingo combines only those sets, the patterns, and their spaces multiply out the count.
    """

    def __init__(self, space: VersionSpace, terms: int) -> None:
        check_count("terms", terms, 1)
        if space.errors:
            raise InputError("--terms does not go with --errors", "Use one of the two.")
        self.space, self.data, self.terms = space, space.data, terms
        self._parts: dict[int, _Part] = {}  # by pattern

    @cached_property
    def _patterns(self) -> list[int]:
        space, data = self.space, self.data
        if not space.positives or (self.terms == 1 and space.folder.is_shipped):
            return [space.positives] if space.positives and space else []
        some = Batch(space.positives, space.positives.bit_count() - 1)
        terms = replace(space, batches=(Batch(data.everyone ^ space.positives), some))
        patterns: set[int] = set()
        for pattern in (self._projected if space.folder.is_shipped else self._listed)(terms):
            patterns.add(pattern)
            if len(patterns) > MAX_PATTERNS:
                raise _too_many(f"terms cover over {MAX_PATTERNS:,} different sets of positives")
        return sorted(patterns, key=lambda rows: (-rows.bit_count(), rows))

    def _projected(self, terms: VersionSpace) -> Iterator[int]:
        problem, effort = terms.problem, terms.effort()
        solver = problem.solver(effort, "patterns", options=["--project"])
        for answer in solver.answers(conflicts=problem.conflicts(effort)):
            yield self.data.covered(join(problem.menu.choices[k] for _, k in sorted(answer)))

    def _listed(self, terms: VersionSpace) -> Iterable[int]:
        """A researcher's programs list every term, and say which positives it covers."""
        terms.count()  # it refuses a list that is too long
        groups: dict[int, list[Hypothesis]] = {}
        for term, rows in coverage(terms.problem, list(self.data.rows()), terms.effort()).items():
            groups.setdefault(rows & terms.positives, []).append(term)
        for pattern, group in groups.items():
            self._parts[pattern] = Listed(group, partial(terms.coverage, group))
        return groups

    def _combinations(self, budget: bool) -> Iterator[list[_Part]]:
        """For each way to cover the positives, the spaces that its terms come from."""
        patterns, effort = self._patterns, self.space.effort()
        groups = list(group_rows(self.space.positives, patterns))
        text = (
            facts("pattern", range(len(patterns)))
            + facts("positive", range(len(groups)))
            + facts("covers", ((k, g) for g, group in enumerate(groups) for k in members(group)))
            + facts("max_terms", [min(self.terms, len(patterns))])
        )
        conflicts = effort.steps(_CONFLICTS) if budget else None
        question = Question(["terms"], text, folder=self.space.folder)
        for answer in question.answers(effort, conflicts):
            chosen = [patterns[atom[1]] for atom in sorted(answer) if atom[0] == "term"]
            for pattern in set(chosen) - self._parts.keys():
                self._parts[pattern] = replace(self.space, positives=pattern)
            yield [self._parts[pattern] for pattern in chosen]

    @cached_property
    def _all(self) -> list[list[_Part]]:
        found = []
        for combination in self._combinations(True):
            found.append(combination)
            if len(found) > MAX_COMBINATIONS:
                raise _too_many(f"there are over {MAX_COMBINATIONS:,} ways to cover the positives")
        return found

    def _disjunctions(self, budget: bool) -> Iterator[Disjunction]:
        for spaces in self._combinations(budget):
            for terms in lazy_product([space.members.__iter__ for space in spaces]):
                yield Disjunction(frozenset(terms))

    @property
    def members(self) -> Listing[Disjunction]:
        return Listing(
            self._disjunctions, lambda disjunction: (len(disjunction), repr(disjunction))
        )

    def __iter__(self) -> Iterator[Disjunction]:
        return iter(self.members)

    @property
    def is_empty(self) -> bool:
        return next(self._combinations(True), None) is None

    def __bool__(self) -> bool:
        return not self.is_empty

    def count(self) -> int:
        return sum(prod(_census(space).total for space in spaces) for spaces in self._all)

    def classify(self, instance: object) -> Verdict:
        """A disjunction votes against an instance when each of its terms does."""
        total, row = self.count(), self.space.row(instance)
        used = {id(space): _census(space) for spaces in self._all for space in spaces}
        against = {key: census.total - sum(census.votes([row])) for key, census in used.items()}
        votes = sum(prod(against[id(space)] for space in spaces) for spaces in self._all)
        return Verdict.of(total - votes, votes)

    def __repr__(self) -> str:
        return f"<DisjunctiveSpace: up to {counted(self.terms, 'term')}; {self.members!r}>"


def _census(part: _Part) -> Census[Hypothesis, Row]:
    return part if isinstance(part, Listed) else part.census


def _too_many(cause: str) -> LimitError:
    mend = "Use fewer terms or `max conditions` in the bias, or `pyconcept learn` for one rule set."
    return LimitError(cause, mend)
