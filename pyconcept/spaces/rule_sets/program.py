"""Questions to `terms.lp`, the ASP program that defines which rule sets are members.

The program sees each single rule as a numbered *term*, with the groups of rows that it covers. It
chooses a few terms, each of which must cover a positive that no other does, and adds up their
mistakes.

Normally Python's branch and bound finds the members, and the program only has to accept the best
one. If a researcher has edited the program, clingo finds every member from it instead.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, islice

from pyconcept.core.effort import Effort, out_of_steps
from pyconcept.errors import LimitError, NoAnswerError, option
from pyconcept.search.term_matrix import TermMatrix
from pyconcept.solver.facts import INT_MAX, facts
from pyconcept.solver.question import Question
from pyconcept.solver.solver import Answer
from pyconcept.solver.strategy import Strategy
from pyconcept.spaces.rule_sets.branch_and_bound import SetBlock
from pyconcept.spaces.rule_sets.census import FoundSet

MAX_SETS = 200_000  # that clingo lists for a count
_CONFLICTS = 300_000  # for one call of clingo; raising it lets harder questions finish
_BLOCK_SIZE = 256  # sets; a question about a block takes memory for the square of this


class SetProgram:
    """`terms.lp`, with the facts for sets of up to `max_terms` terms of a matrix.

    The matrix's weights must fit clingo's 32-bit integers, except in `confirm`.
    """

    def __init__(self, matrix: TermMatrix, max_terms: int, strategy: Strategy) -> None:
        self._matrix = matrix
        self._max_terms = max_terms
        self._strategy = strategy

    def _question(self, max_mistakes: int | None = None) -> Question:
        """Return the question whose answer sets are the rule sets, within any limit."""
        matrix = self._matrix
        text = matrix.facts() + facts("max_terms", [min(self._max_terms, len(matrix))])
        if max_mistakes is not None:
            text += facts("max_mistakes", [min(max_mistakes, INT_MAX)])
        for name, weights in zip(("positives", "negatives"), matrix.weights.T, strict=True):
            text += facts(name, (pair for pair in enumerate(weights.tolist()) if pair[1]))
        return Question(["terms"], text, strategy=self._strategy)

    def sets(self, max_mistakes: int, effort: Effort, *, budget: bool = True) -> Iterator[FoundSet]:
        """Return the members with at most so many mistakes, which are found as they are read.

        Without `budget`, only a time limit stops the search for the next one.
        """
        conflicts = effort.steps(_CONFLICTS) if budget else None
        answers = self._question(max_mistakes).answers(effort, conflicts)
        return (FoundSet(_terms(answer), _mistakes(answer)) for answer in answers)

    def blocks(self, max_mistakes: int, effort: Effort) -> list[SetBlock]:
        """Return all of those members, in the form that a census keeps."""
        found = list(islice(self.sets(max_mistakes, effort), MAX_SETS + 1))
        if len(found) > MAX_SETS:
            raise LimitError(
                f"clingo counts rule sets one by one, up to {MAX_SETS:,}",
                f"Lower {option('terms')} or {option('errors')}, or learn one rule list instead.",
            )
        found.sort(key=lambda one: (len(one.terms), one.terms))
        blocks = []
        for _, of_one_size in groupby(found, key=lambda one: len(one.terms)):
            while some := list(islice(of_one_size, _BLOCK_SIZE)):
                terms = [one.terms for one in some]
                mistakes = [one.mistakes for one in some]
                blocks.append(SetBlock.of(terms, mistakes))
        return blocks

    def fewest_mistakes(self, effort: Effort) -> int:
        """Return the fewest mistakes of any member."""
        answer, is_proved = self._question().optimum(effort, effort.steps(_CONFLICTS))
        if not is_proved:
            raise out_of_steps()
        if answer is None:
            raise NoAnswerError("your programs allow no rule set at all", "Loosen them.")
        return _mistakes(answer)

    def confirm(self, mistakes: int) -> None:
        """Raise `Rejected` unless all the terms together are a member with just these mistakes.

        Exact weights may not fit clingo's integers. So the program sees every weight as 1 and
        says which groups are wrong, and their real weights are added up here.
        """
        weights = self._matrix.weights
        terms = range(len(self._matrix))
        unweighted = SetProgram(self._matrix.unweighted(), self._max_terms, self._strategy)
        question = unweighted._question(INT_MAX)
        answer = question.confirm("a rule set", Effort(), [("term", term) for term in terms])
        wrong = (atom for atom in answer if atom[0] == "mistakes")
        total = sum(weights[group, int(sign == ("negative",))] for _, group, sign, _ in wrong)
        if total != mistakes:
            raise question.rejection("a rule set")


def _terms(answer: Answer) -> tuple[int, ...]:
    return tuple(sorted(atom[1] for atom in answer if atom[0] == "term"))


def _mistakes(answer: Answer) -> int:
    return sum(atom[-1] for atom in answer if atom[0] == "mistakes")
