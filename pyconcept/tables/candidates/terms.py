"""Every short conjunction over a table, as the matrix that rule sets and optimal lists search.

This is the bridge from a table's conditions (`shortlist.py`) to `search/term_matrix.py`, which
knows nothing about tables. Normally Python lists the conjunctions, and `hypothesis.lp` and
`coverage.lp` only confirm those that end up in an answer. If a researcher has edited the programs,
clingo lists the conjunctions from them instead.

A *body* is a conjunction, as a tuple of the shortlist's numbers for its conditions. Bodies that
cover the same rows make one *term*, and are its *equivalent forms*. "The programs" are the ASP
programs in `asp/`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from pyconcept.core.effort import Effort
from pyconcept.core.examples import Examples
from pyconcept.core.row_sets import bitset
from pyconcept.errors import InputError, NoAnswerError
from pyconcept.search.term_matrix import (
    Conjunction,
    TermMatrix,
    TooLarge,
    term_pool,
    weights_by_class,
)
from pyconcept.solver.extension import Extension
from pyconcept.solver.strategy import Strategy
from pyconcept.tables.candidates.encoding import Body, TableEncoding
from pyconcept.tables.candidates.shortlist import Shortlist
from pyconcept.tables.condition import Condition
from pyconcept.tables.table import TableRow

MAX_CONJUNCTIONS = 1_000_000  # that Python tries; each one that is kept takes about 200 bytes
MAX_LISTED = 20_000  # conjunctions, and conditions, when clingo lists them


class TableTerms:
    """The conjunctions of a shortlist that the bias and the extension allow.

    `matrix` has a line for each term, and `bodies[term]` are that term's equivalent forms. Both
    are empty until `list_in_python` or `list_by_programs` is called.
    """

    def __init__(
        self,
        shortlist: Shortlist,
        examples: Examples,
        extension: Extension | None,
        strategy: Strategy,
    ) -> None:
        self.shortlist, self._examples = shortlist, examples
        self._extension, self._strategy = extension, strategy
        self._weights = weights_by_class(examples, shortlist.data.size)
        self.matrix = TermMatrix.of_groups([], self._weights)
        self.bodies: list[list[Body]] = []
        self._rows_by_programs: dict[Body, int] | None = None

    @property
    def is_by_programs(self) -> bool:
        """Whether clingo listed the terms, so that they may not mean what they print."""
        return self._rows_by_programs is not None

    # Listing the terms

    def list_in_python(
        self, effort: Effort, *, target: int | None = None, pure: bool = False
    ) -> None:
        """List the conjunctions in Python, merged by what they cover. See `term_pool`."""
        shortlist = self.shortlist
        most, everyone = shortlist.data.bias.max_conditions, shortlist.data.everyone
        if shortlist.conjunction_count(most) > MAX_CONJUNCTIONS:
            raise TooLarge(f"there are over {MAX_CONJUNCTIONS:,} conjunctions to choose from")
        by_slot = [] if most == 0 else shortlist.bodies_by_slot()
        conditions = [body for slot in by_slot for body in slot]

        def body_of(conjunction: Conjunction) -> Body:
            return tuple(sorted([number for k in conjunction for number in conditions[k]]))

        self.matrix, forms = term_pool(
            [shortlist.covered(condition, everyone) for condition in conditions],
            [number for number, slot in enumerate(by_slot) for _ in slot],
            self._weights,
            effort,
            max_conditions=len(by_slot) if most is None else most,
            allows=None if shortlist.allows_all else lambda own: shortlist.allows(body_of(own)),
            target=target,
            pure=pure,
        )
        self.bodies = [list(map(body_of, equivalent)) for equivalent in forms]

    def list_by_programs(self, effort: Effort) -> None:
        """Let clingo list the conjunctions and what each one covers. Each is a term by itself."""
        self._rows_by_programs = covered = self._answer_sets((), effort)
        if not covered and not self.shortlist.constrained:
            raise NoAnswerError("your programs allow no conjunction at all", "Loosen them.")
        # Of bodies that print alike, the shortest is kept.
        longest_first = sorted(covered, key=lambda body: (len(body), body), reverse=True)
        by_text = {self.shortlist.conditions(body): body for body in longest_first}
        self.bodies = [[body] for body in reversed(by_text.values())]
        rows = [covered[body] for (body,) in self.bodies]
        self.matrix = TermMatrix.of_rows(rows, self._weights)

    def keep_covering(self, min_rows: int, effort: Effort) -> None:
        """Drop the terms that cover fewer than so many rows."""
        kept = []
        for term in range(len(self.bodies)):
            effort.check()
            if self.rows(term).bit_count() >= min_rows:
                kept.append(term)
        self.matrix, self.bodies = self.matrix.only(kept), [self.bodies[term] for term in kept]

    # Looking terms up

    def rows(self, term: int) -> int:
        """Return the set of rows that a term covers."""
        body = self.bodies[term][0]
        if self._rows_by_programs is not None:
            return self._rows_by_programs[body]
        return self.shortlist.covered(body, self.shortlist.data.everyone)

    @cached_property
    def _term_by_body(self) -> dict[Body | None, int]:
        return {body: term for term, forms in enumerate(self.bodies) for body in forms}

    def find(self, conditions: Iterable[Condition]) -> int | None:
        """Return the term that has some conditions as one of its forms, or None if none does."""
        return self._term_by_body.get(self.shortlist.body_of(conditions))

    # What the programs say

    def confirmed(self, terms: Sequence[int]) -> TermMatrix:
        """Return the matrix of some terms as the programs see them.

        The programs must accept the first form of each term, or else `Rejected` is raised.
        """
        if self.is_by_programs:
            return self.matrix.only(terms)
        bodies = [self.bodies[term][0] for term in terms]
        numbers = sorted({number for body in bodies for number in body})
        encoding = TableEncoding(self.shortlist, numbers, self._extension, self._strategy)
        groups = len(encoding.tally(self.shortlist.data.everyone))
        weights = np.zeros((groups, len(self._examples.classes)), np.int64)
        for label, rows in enumerate(self._examples.classes.values()):
            for weight, stratum in self._examples.strata or ((1, rows),):
                for group, count in encoding.tally(rows & stratum).items():
                    weights[group, label] += weight * count
        return TermMatrix.of_rows(list(map(encoding.covered, bodies)), weights)

    def instances_covered(
        self, terms: Iterable[int], instances: Sequence[TableRow], effort: Effort
    ) -> list[int]:
        """Return the set of new instances that each of some terms covers, by the programs."""
        covered = self._answer_sets(instances, effort)
        bodies = [self.bodies[term][0] for term in terms]
        if not all(body in covered for body in bodies):
            suggestion = "Let no constraint on one conjunction count example/1."
            raise InputError("an instance with no sign changes the programs' members", suggestion)
        return [covered[body] >> self.shortlist.data.size for body in bodies]

    def _answer_sets(self, instances: Sequence[TableRow], effort: Effort) -> dict[Body, int]:
        """Return each body that the programs allow, with the rows and then instances it covers."""
        shortlist, size = self.shortlist, self.shortlist.data.size
        if len(shortlist) > MAX_LISTED:
            raise TooLarge(f"your programs would be given over {MAX_LISTED:,} conditions")
        encoding = TableEncoding(
            shortlist,
            range(len(shortlist)),
            self._extension,
            self._strategy,
            range(size),
            instances,
        )
        everyone = (1 << size + len(instances)) - 1
        covered = {}
        for count, answer in enumerate(encoding.question.loading("excluded").answers(effort)):
            if count == MAX_LISTED:
                raise TooLarge(f"your programs give over {MAX_LISTED:,} conjunctions")
            excluded = bitset(atom[1] for atom in answer if atom[0] == "excluded")
            covered[encoding.body(answer)] = everyone & ~excluded
        return covered
