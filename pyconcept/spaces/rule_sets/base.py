"""The questions that every space of rule sets answers, and the type of its members.

A member is a `Disjunction` of a few single rules, which are called its *terms*. `RuleSetSpace`
holds a search for the members (`search.py`) and perhaps a query (`filters.py`). Spaces with
different queries share one search. `space.py` has the subclass for tables, and
`clauses/set_space.py` the one for relations.

The search works on *families*, each of which is all the terms that cover the same examples. This
module turns its sets of families back into rule sets. The search also counts mistakes in whole
weights, which `search.shown` turns into the user's units.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, cast

from pyconcept.core import row_sets
from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort
from pyconcept.core.lazy import computed_once
from pyconcept.core.text import Json, counted, html_table
from pyconcept.errors import InputError, LimitError, NoAnswerError, option
from pyconcept.search.term_matrix import TooLarge
from pyconcept.spaces.answers import Shown, Verdict, readable
from pyconcept.spaces.base import Space
from pyconcept.spaces.listing import Listing, lazy_product
from pyconcept.spaces.rule_sets.branch_and_bound import SetBlock
from pyconcept.spaces.rule_sets.census import FoundSet
from pyconcept.spaces.rule_sets.families import Families, T, X
from pyconcept.spaces.rule_sets.filters import SetFilter, membership
from pyconcept.spaces.rule_sets.reliance import Reliance, amount, attribute_reliance, reliance_table
from pyconcept.spaces.rule_sets.search import RuleSetSearch, SetVoters
from pyconcept.spaces.where.tree import AllOf, Formula, Not, both, conjuncts
from pyconcept.tables.hypothesis import NO_TERMS, Hypothesis

if TYPE_CHECKING:
    from pyconcept.spaces.explanations import Examiner
    from pyconcept.spaces.rule_sets.examples import ExampleSearch

_SHOWN = 5  # members, in a notebook


@dataclass(frozen=True, repr=False)
class Disjunction(Generic[T]):
    """A rule set: a few single rules, called terms. It covers whatever any of them covers.

    It is a member of a `DisjunctiveSpace` or a `ClauseSetSpace`. Iterating over it gives its terms.

    Attributes
    ----------
    terms : frozenset of Hypothesis or of Clause
        The conjunctions or the relational rules. With none, it covers nothing.
    mistakes : int or float
        How many examples it gets wrong or, if mistakes have costs, what those examples cost.
    """

    terms: frozenset[T]
    mistakes: float = field(default=0, compare=False)

    def __iter__(self) -> Iterator[T]:
        return iter(sorted(self.terms, key=repr, reverse=True))

    def __len__(self) -> int:
        return len(self.terms)

    def __contains__(self, term: object) -> bool:
        if not isinstance(term, tuple(map(type, self.terms)) or object):
            suggestion = "Give one of its terms. To test an instance, use covers."
            raise InputError(f"a {type(term).__name__} is not a term", suggestion)
        return term in self.terms

    def covers(self, instance: object) -> bool:
        """Return whether some term covers a row of a table.

        Parameters
        ----------
        instance : sequence, dict or Example
            A value for each attribute, or a dict by attribute.
        """
        terms = [term for term in self.terms if isinstance(term, Hypothesis)]
        if len(terms) < len(self.terms):
            suggestion = "Apply it to a task, with space.rules(member).predict(task)."
            raise InputError("what a relational rule covers depends on the facts", suggestion)
        return any(term.covers(instance) for term in terms)

    def __repr__(self) -> str:
        return " OR ".join(map(repr, self)) or NO_TERMS

    def to_json(self) -> list[Json]:
        """Return a list with the JSON of each term."""
        return [cast("Any", term).to_json() for term in self]


@readable.register(Disjunction)
def _readable_rule_set(member: Disjunction[Any]) -> str:
    return " OR ".join(map(readable, member)) or NO_TERMS


class RemarkedVerdict(Verdict):
    """A verdict that prints with a remark, which its JSON has too."""

    remark: ClassVar[str]

    def __repr__(self) -> str:
        return f"{super().__repr__().removesuffix(')')}; {self.remark})"

    def to_json(self) -> dict[str, Json]:
        return super().to_json() | {"remark": self.remark}


class RuleSetSpace(Space[Disjunction[T], X, Shown]):
    """A version space whose members are sets of up to `terms` single rules."""

    _noun: ClassVar[str] = "attribute"  # for what a term's conditions are about

    def __init__(self, search: RuleSetSearch[T], formula: Formula | None = None) -> None:
        self._search = search
        self._formula = formula
        self.terms = search.max_terms

    def __reduce__(self) -> tuple[type[Self], tuple[RuleSetSearch[T], Formula | None]]:
        return type(self), (self._search, self._formula)

    @abstractmethod
    def _read_terms(self, given: object) -> list[T]:
        """Return the terms of the rule set that a user means, or raise `InputError`."""

    def _term_text(self, term: T) -> str:
        """Return a term as a notebook or a data frame shows it."""
        return str(term)

    def _effort(self) -> Effort:
        return self._search.effort()

    @computed_once
    def _selection(self) -> SetVoters[T, X]:
        return self._search.filtered(self._formula) if self._formula else self._search.voters

    def _voters(self) -> SetVoters[T, X]:
        return self._selection

    # How good the members are

    @property
    def errors(self) -> float:
        """The most mistakes that a member may make."""
        search = self._search
        if isinstance(search.errors, int):
            return search.errors
        return search.shown(search.max_mistakes)

    @computed_once
    def least(self) -> float | None:
        """The fewest mistakes of any rule set, whether or not it satisfies the query.

        Without `errors`, it is None if no rule set fits.
        """
        search = self._search
        if search.errors is None:
            return None if self._unfiltered.is_empty else 0
        try:
            by_mistakes = search.census.by_mistakes
            return search.shown(min(by_mistakes) if by_mistakes else search.fewest_mistakes())
        except TooLarge as error:
            raise search.refusal(error) from None

    @property
    def by_errors(self) -> dict[float, int]:
        """The exact number of members with each number of mistakes, the fewest first."""
        counts: dict[float, int] = {}
        for weight, count in self._voters().census.by_mistakes.items():
            mistakes = self._search.shown(weight)
            counts[mistakes] = counts.get(mistakes, 0) + count
        return counts

    @property
    def claim(self) -> Claim:
        """The statement that `least` is the fewest mistakes, with every limit of the search."""
        length, *others = self._search.limits()
        limits = (f"of up to {counted(self.terms, 'rule')} {length}", *others)
        best = "lowest" if self._has_costs else "fewest"
        what = f"that {self._mistakes_text(self.least or 0)} is the {best} among sets"
        return Claim(what, limits, self.least is not None, "No rule set fits exactly")

    @property
    def _has_costs(self) -> bool:
        return self._search.has_costs

    def _mistakes_text(self, mistakes: float) -> str:
        """Return "3 mistakes", or "a cost of 3"."""
        if self._has_costs:
            return f"a cost of {amount(mistakes)}"
        return counted(int(mistakes), "mistake")

    # The members

    @property
    def members(self) -> Listing[Disjunction[T]]:
        """The members, found as they are read: fewest mistakes first, and then fewest terms."""
        order = (lambda one: (len(one), repr(one))) if self._search.errors is None else None
        return Listing(self._members, order, self._read_member)

    def _members(self, budget: bool) -> Iterator[Disjunction[T]]:
        """Yield the members: for each set of families, every choice of one term from each."""
        (families, sets), effort = self._sets(budget), self._effort()
        for numbers, weight in sets:
            mistakes = self._search.shown(weight)
            for terms in lazy_product([partial(families.terms_of, k) for k in numbers]):
                effort.check()
                yield Disjunction(frozenset(terms), mistakes)

    def _sets(self, budget: bool) -> tuple[Families[T, X], Iterable[FoundSet]]:
        """Return some families, and the sets of them that are members."""
        search = self._search
        if self._formula:
            census = self._voters().census
            families = self._voters().families
            return families, census.best_first(families.sort_key)
        if search.errors is None and isinstance(search.outcome, LimitError):
            with suppress(TooLarge):  # they are too many to count, but clingo can still give some
                return search.families, search.program.sets(0, self._effort(), budget=budget)
        census = search.census  # the forms need not be counted to be listed
        return search.families, census.best_first(search.families.sort_key)

    def _draw(self, n: int, random: Random) -> list[Disjunction[T]]:
        voters = self._voters()
        shown = self._search.shown
        return [
            Disjunction(frozenset([voters.families.draw(k, random) for k in terms]), shown(weight))
            for terms, weight in voters.census.sample(n, random)
        ]

    def _simplest(self) -> Disjunction[T] | None:
        search = self._search
        voters = self._voters()
        shortest = {k: voters.families.shortest(k) for k in voters.census.used_terms.tolist()}
        found = voters.census.smallest(list(map(search.size, shortest.values())), self._effort())
        if found is None:
            return None
        terms = frozenset(shortest[k] for k in found.terms)
        return Disjunction(terms, search.shown(found.mistakes))

    def _given_or_best(self, member: object) -> Disjunction[T]:
        """Return the rule set that a user gave or, for None, the best member."""
        if member is not None:
            return self._read_member(member)
        self._need_members()
        return self.members[0]

    def size_text(self) -> str:
        """Return the size in words, such as "22 rule sets"."""
        return counted(self.count(), "rule set")

    # Questions about one rule set

    def _read_member(self, given: object) -> Disjunction[T]:
        terms = self._read_terms(list(given) if isinstance(given, Disjunction) else given)
        return Disjunction(frozenset(terms))

    def mistakes(self, rule_set: object) -> list[int]:
        """Return the examples that a rule set gets wrong, numbered from 1.

        Parameters
        ----------
        rule_set : Disjunction, RuleList, Program, str or list
            A member, its text or its JSON; rules for the positive class, or their text; or a list
            of hypotheses or of such rules. It need not be a member. `in` takes the same forms.
        """
        wrong = self._search.wrong_rows(self._read_member(rule_set))
        return [row + 1 for row in row_sets.members(wrong)]

    def __contains__(self, rule_set: object) -> bool:
        search = self._search
        terms = list(self._read_member(rule_set))
        found = [family for family in map(search.find, terms) if family is not None]
        if len(found) < len(terms):
            self._refuse_if_only_untried(terms)
            return False
        (is_allowed,), (mistakes,) = search.assessed(SetBlock.of([found], [0]).lines())
        if not is_allowed or mistakes > search.max_mistakes:
            return False
        return not self._formula or SetFilter(self._formula, search).accepts(terms, mistakes)

    def _refuse_if_only_untried(self, terms: Sequence[T]) -> None:
        """Raise if a set may be no member only because of what the search chose to leave out.

        For example, it may fit well with a threshold that was not tried. To answer that it is no
        member would then mislead.
        """
        search = self._search
        reasons = list(filter(None, map(search.untried, terms)))
        if not reasons or len(terms) > self.terms or list(search.redundant_terms(terms)):
            return
        if search.weight(search.wrong_rows(terms)) <= search.max_mistakes:
            raise NoAnswerError(
                f"this rule set is good enough to be a member, but it has {reasons[0]}",
                "Any rule set can still be scored, or given to mistakes().",
            )

    def _violations(self, hypothesis: Disjunction[T]) -> list[str]:
        """Return each limit, bias statement or part of the query that a rule set breaks."""
        search = self._search
        terms = list(hypothesis)
        found = [f"max rules {self.terms}"] if len(terms) > self.terms else []
        found += dict.fromkeys(broken for term in terms for broken in search.violations(term))
        found += (
            f"each rule must cover a positive that no other does, and {term} does not"
            for term in search.redundant_terms(terms)
        )
        mistakes = search.weight(search.wrong_rows(terms))
        for part in conjuncts(self._formula):
            if not SetFilter(part, search).accepts(terms, mistakes):
                found.append(f"where {part}")
        return found or (["your programs"] if mistakes <= search.max_mistakes else [])

    # The examples that matter

    def redundant(self) -> list[int]:
        """Return the number of each example whose removal alone leaves the same members.

        The candidate conditions, the costs and the most mistakes allowed stay as they are.

        Raises
        ------
        LimitError
            If that takes more than a few seconds, or than the time limit.
        """
        needed = self._example_search(self._formula, near_misses=True).needed()
        return [k + 1 for k in range(len(self.data)) if not needed >> k & 1]

    def _example_search(self, formula: Formula | None, near_misses: bool = False) -> ExampleSearch:
        """Return the search that says what leaving out examples would do."""
        from pyconcept.spaces.rule_sets.examples import ExampleSearch

        if not self._search.in_python:
            cause = "under an edited terms.lp, it is not known what leaving out an example does"
            raise LimitError(cause, "Compare the space with space.retract(number).")
        try:
            return ExampleSearch(self._search, formula, near_misses=near_misses)
        except TooLarge as error:
            raise TooLarge(error.cause, f"Lower {option('max_conditions')}.") from None

    def _examiner(self, unwanted: Formula | None) -> Examiner | None:
        from pyconcept.spaces.explanations import Examiner

        if self._search.max_mistakes or (self._formula and not unwanted):
            return None
        search = self._example_search(both(self._formula, unwanted))
        return Examiner(search.intruders, 0, self._effort(), self._search.strategy)

    def _needed_examiner(self, what: str) -> Examiner:
        if (examiner := self._examiner(None)) is None:
            raise NoAnswerError(
                f"a {what} is defined for rule sets only if they fit exactly and there is no "
                "query, since otherwise fewer examples can both add members and remove some",
                f"Leave out {option('errors')} and {option('where')}.",
            )
        return examiner

    def _forcing_examples(self, dissent: Formula) -> list[int] | None:
        with suppress(LimitError):  # the members on each side are still worth giving
            return super()._forcing_examples(dissent)
        return None

    # Related spaces

    @property
    def _unfiltered(self) -> Self:
        return type(self)(self._search)

    def _filtered(self, formula: Formula) -> Self:
        return type(self)(self._search, both(self._formula, formula))

    def _membership(self, other: Self) -> Formula:
        """Return a formula that holds for the members of another space."""
        if other._search is self._search:
            return AllOf(conjuncts(other._formula))
        other._search.check_comparable(self._search)
        return membership(other._search, other._formula)

    def _intersected(self, other: Self) -> Self:
        return self._filtered(self._membership(other))

    def _without(self, other: Self) -> Self:
        return self._filtered(Not(self._membership(other)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)) or {*self._search.names} != {*other._search.names}:
            return False
        return self is other or (self.count() == other.count() and not (self - other).count())

    # What the members rely on

    def reliance(self) -> dict[str, Reliance]:
        """Return how much the good rule sets rely on each attribute, or on each relation.

        For one that every member uses, this searches for the best rule set without it.

        Returns
        -------
        dict of str to Reliance
            An entry for each, ranked by `increase` from the largest down.
        """
        self._need_members()
        return dict(self._reliance)

    @computed_once
    def _reliance(self) -> dict[str, Reliance]:
        return attribute_reliance(self._voters(), self._search)

    def _reliance_table(self) -> Sequence[Sequence[str]]:
        best = "lowest cost" if self._has_costs else "fewest mistakes"
        sizes = self.count(), self.least or 0, self.errors
        return reliance_table(self.reliance(), *sizes, self._noun, best)

    # Display

    def _member_text(self, member: Disjunction[T]) -> str:
        return " OR ".join(map(self._term_text, member)) or NO_TERMS

    def _frame_row(self, member: Disjunction[T]) -> dict[str, object]:
        sizes = {"terms": len(member), "size": sum(map(self._search.size, member))}
        return {"rules": self._member_text(member), **sizes, "mistakes": member.mistakes}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: up to {counted(self.terms, 'term')}; {self.members!r}>"

    def _repr_html_(self) -> str:
        unit = "cost" if self._has_costs else "mistakes"
        first = self.members.head(_SHOWN).items
        best = ([amount(member.mistakes), self._member_text(member)] for member in first)
        size = f"{self.size_text()} with {self._mistakes_text(self.errors)} or less."
        html = html_table(best, [unit, "the best members"], f"{size} {self.claim}")
        if self.is_empty:
            return html
        if not self._has_costs:  # with costs, nearly every member has its own
            html += html_table(self.by_errors.items(), [unit, "members"], "")
        with suppress(LimitError):
            headings, *lines = self._reliance_table()
            html += html_table(lines, headings, "")
        return html
