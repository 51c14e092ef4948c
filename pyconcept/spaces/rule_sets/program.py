"""Sets of terms, as `terms.lp` gives them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, islice

from pyconcept.core.effort import Effort, out_of_steps
from pyconcept.errors import LimitError, NoAnswerError
from pyconcept.solver.facts import INT_MAX, facts
from pyconcept.solver.question import Question
from pyconcept.solver.solver import Answer
from pyconcept.solver.strategy import Strategy
from pyconcept.spaces.rule_sets.branch_and_bound import SetBlock
from pyconcept.tables.exact.term_matrix import TermMatrix

MAX_SETS = 200_000
_CONFLICTS = 300_000
_BLOCK = 256  # sets; a question about a block takes memory for the square of this


class SetProgram:
    """The question of which sets of up to `most` of some terms are members."""

    def __init__(self, matrix: TermMatrix, most: int, strategy: Strategy) -> None:
        text = matrix.facts() + facts("max_terms", [min(most, len(matrix))])
        for name, masses in zip(("positives", "negatives"), matrix.masses.T.tolist(), strict=True):
            text += facts(name, ((group, rows) for group, rows in enumerate(masses) if rows))
        self._matrix, self._question = matrix, Question(["terms"], text, strategy=strategy)

    def _within(self, errors: int) -> Question:
        return self._question.given("max_mistakes", [min(errors, INT_MAX)])

    def sets(
        self, errors: int, effort: Effort, *, budget: bool = True
    ) -> Iterator[tuple[tuple[int, ...], int]]:
        """Each set with at most so many mistakes, and its mistakes."""
        conflicts = effort.steps(_CONFLICTS) if budget else None
        for answer in self._within(errors).answers(effort, conflicts):
            yield tuple(sorted(atom[1] for atom in answer if atom[0] == "term")), _mistakes(answer)

    def blocks(self, errors: int, effort: Effort) -> list[SetBlock]:
        """All of those sets."""
        found = list(islice(self.sets(errors, effort), MAX_SETS + 1))
        if len(found) > MAX_SETS:
            mend = "Use fewer terms or errors, or `pyconcept learn` for one rule set."
            raise LimitError(f"clingo counts rule sets one by one, up to {MAX_SETS:,}", mend)
        found.sort(key=lambda one: (len(one[0]), one[0]))
        blocks = []
        for _, alike in groupby(found, key=lambda one: len(one[0])):
            while some := list(islice(alike, _BLOCK)):
                blocks.append(SetBlock.of([terms for terms, _ in some], [m for _, m in some]))
        return blocks

    def least(self, effort: Effort) -> int:
        """The fewest mistakes of any set."""
        answer, proved = self._question.optimum(effort, effort.steps(_CONFLICTS))
        if not proved:
            raise out_of_steps()
        if answer is None:
            raise NoAnswerError("your programs allow no rule set at all", "Loosen them.")
        return _mistakes(answer)

    def confirm(self, mistakes: int) -> None:
        """Raise `Rejected` unless the terms together are a member with just so many mistakes."""
        question, terms = self._within(mistakes), range(len(self._matrix))
        answer = question.confirm("a rule set", Effort(), [("term", k) for k in terms])
        if _mistakes(answer) != mistakes:
            raise question.rejection("a rule set")


def _mistakes(answer: Answer) -> int:
    return sum(atom[-1] for atom in answer if atom[0] == "mistakes")
