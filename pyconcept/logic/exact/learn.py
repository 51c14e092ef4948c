"""Learn a relational program, and put it to the programs that define one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import islice
from operator import or_

from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort
from pyconcept.core.text import counted
from pyconcept.errors import InputError, Interrupted, LimitError
from pyconcept.logic.bias import ProgramCosts
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.definition import (
    ClauseDefinition,
    derived_together,
    with_derived_negatives,
)
from pyconcept.logic.enumerate.numbers import centred
from pyconcept.logic.enumerate.prepare import flattened, stated_limits
from pyconcept.logic.exact.explain import NothingFits, check_coverable, nothing_fits
from pyconcept.logic.exact.generate_and_test import optima
from pyconcept.logic.exact.incumbent import Incumbent
from pyconcept.logic.exact.set_cover import grouped, program_question
from pyconcept.logic.exact.stages import Seed, proved_within
from pyconcept.logic.forms import readable
from pyconcept.logic.program import Program
from pyconcept.logic.task import Task
from pyconcept.search.job import Job
from pyconcept.solver.strategy import Extend

_RIVALS = 200  # rules that lost the selection, kept for `pyconcept facts`
_INTERRUPTED = "There is no proof, because the search was interrupted."
_SKIPPED = (
    "Some rules, or invented relations, have too many tuples to try, so more time would not help. "
    "Lower --max-variables, or declare narrower types."
)


def learn_program(
    task: Task,
    effort: Effort,
    job: Job[Task],
    engine: Callable[[ClauseDefinition, Incumbent], str] | None = None,
    seed: Seed | None = None,
) -> Program:
    """The smallest program that fits or, with `noise`, the one of least size plus mistakes.

    An `engine` searches in place of the portfolio, and returns what keeps it from a proof. A
    `seed` gives the portfolio a program to beat.
    """
    extend, strategy, noise = job.options["extend"], job.strategy, job.options["noise"]
    recursion = task.bias.recursion and not task.bias.observed  # a call reads the known facts
    bias = replace(task.bias, min_coverage=job.min_coverage, recursion=recursion)
    bias = bias if noise else replace(bias, costs=ProgramCosts())
    if bias.costs.literal > 1 and (bias.recursion or bias.invention or engine):
        cause = "with --noise, --cost needs rules without recursion, invention or calls on demand"
        raise InputError(cause, "Leave out --cost.")
    if (bias.recursion or bias.invention) and (not strategy.is_shipped or bias.min_coverage > 1):
        option = "--min-coverage" if strategy.is_shipped else "--asp"
        cause = f"{option} is for programs without recursion or invention"
        raise InputError(cause, "Leave it out, or take those out of the options and the bias.")
    task = replace(task, bias=bias)
    definition = ClauseDefinition(flattened(task, effort), extend, strategy, effort)
    run = _LearningRun(task, definition, noise, extend)
    if job.options["progress"]:
        unit = bias.costs.literal
        run.best = Incumbent(improved=lambda rules, n: job.progress(run.written(rules), n // unit))
    try:
        advice = engine(definition, run.best) if engine else run.search(seed)
    except LimitError as limit:
        advice = f"There is no proof, because {limit.cause}. {limit.mend}"
    except KeyboardInterrupt:
        raise Interrupted(None if run.best.rules is None else run.answer(_INTERRUPTED)) from None
    return replace(run.answer(advice), rivals=tuple(islice(run.best.rivals, _RIVALS)))


class _LearningRun:
    """One search for a program. Its `advice` names what stopped it; with none, it has a proof."""

    def __init__(
        self, task: Task, definition: ClauseDefinition, noise: bool, extend: Extend
    ) -> None:
        self._task, self._definition, self._noise, self._extend = task, definition, noise, extend
        self._flat, self._strategy = definition.task, definition.strategy
        self._reached = 0  # under --asp: the conditions up to which every rule has been tried
        self.best = Incumbent()

    def search(self, seed: Seed | None) -> str:
        """Search to the end, and return the advice."""
        task, definition = self._task, self._definition
        if not self._strategy.is_shipped:
            for rules in optima(definition, self._noise):
                self.best.rules, self._reached = rules, self._reached + 1
            return ""
        if not self._noise:
            check_coverable(task, self._flat)
        names = [name for name, _ in (task.head, *task.facts, *task.types)]
        checker, effort = definition.checker, definition.effort
        bias = proved_within(self._flat, self.best, checker, effort, self._noise, names, seed)
        if bias is None:
            return _SKIPPED
        self._flat = replace(self._flat, bias=bias)
        return ""

    def written(self, rules: Sequence[Clause]) -> Program:
        task = self._task
        tidy = tuple(readable(rule, task.bias.inputs) for rule in rules)
        return Program.of(task, tidy)

    def answer(self, advice: str) -> Program:
        """The best program, with its records and its claim. Raises `NothingFits` without one."""
        task, best, claim = self._task, self.best, self._claim(advice)
        if best.rules is None and self._strategy.is_shipped:
            effort = self._definition.effort
            advice = f"No program {self._bound()}. {advice}" if claim.up_to else advice
            raise nothing_fits(task, self._flat, best.uncovered, advice, self._extend, effort)
        if best.rules is None:
            found = f"was found; {self._reach()}" if advice else "fits"
            raise NothingFits(f"no program {found} ({claim.within})", advice or "Widen the bias.")
        chosen = best.rules
        if self._strategy.is_shipped and not (task.bias.recursion or task.bias.invention):
            chosen = [centred(rule, self._flat) for rule in chosen]
        program, positives = self.written(chosen), (1 << len(task.positives)) - 1
        covers = self._confirmed(program.rules)
        rules = [
            replace(
                rule, correct=(rows & positives).bit_count(), wrong=(rows & ~positives).bit_count()
            )
            if rule.head.signature == task.head
            else rule
            for rule, rows in zip(program.rules, covers, strict=True)
        ]
        wrong = reduce(or_, covers, 0) ^ positives
        program = replace(program, costs=task.bias.costs, missed=(wrong & positives).bit_count())
        return replace(program, rules=tuple(rules), claim=claim, mistakes=wrong.bit_count())

    def _confirmed(self, rules: Sequence[Clause]) -> Sequence[int]:
        """What each rule covers. Raises `Rejected` unless the programs agree with the search."""
        task, effort = self._flat, Effort()
        if not self._strategy.is_shipped:  # the answer is already theirs
            return ClauseDefinition(task, self._extend, self._strategy, effort).covered(rules)
        self._definition.check(rules)
        if task.unlisted:  # only the negatives that the program derives can matter
            task, self.best.derived = with_derived_negatives(task, task.unlisted, rules), ()
        derived = self.best.derived or derived_together(task, rules, effort)
        groups = grouped(task, derived, (1 << len(task)) - 1)
        question = program_question(task, [rule.size for rule in rules], groups, self._noise)
        question = replace(question, facts=question.facts + "#show cost/2.")
        question = question.given("min_coverage", [task.bias.min_coverage])
        answer = question.confirm("the program", effort, [("picked", n) for n in range(len(rules))])
        if sum(atom[1] for atom in answer if atom[0] == "cost") != self.best.cost:
            raise question.rejection("the cost")
        return derived

    def _reach(self) -> str:
        return f"every rule of up to {counted(self._reached, 'condition')} was tried"

    def _bound(self) -> str:
        most = self.best.none_up_to
        return f"costs {most} or less" if self._noise else f"of size {most} or less fits"

    def _claim(self, advice: str) -> Claim:
        bias, shipped = self._task.bias, self._strategy.is_shipped
        limits = [stated_limits(self._flat) if shipped else bias.limits()]
        limits.append("recursion" if bias.recursion else "no recursion")
        if bias.invention:
            limits.append(
                "one invented relation, of up to 2 arguments, that doesn't call the target"
            )
        if self._extend is not None:
            limits.append("under the extension")
        limits += [str(bias.costs)] if bias.costs.literal > 1 else []
        limits += self._strategy.limits
        best = "best" if not shipped else "cheapest" if self._noise else "smallest"
        otherwise = f"Not proved optimal among programs with {'; '.join(limits)}"
        otherwise += "" if shipped else f", but {self._reach()}"
        up_to = self.best.none_up_to if advice else 0
        otherwise += f", but none {self._bound()}" if up_to else ""
        what = f"optimal: the {best} program with"
        return Claim(what, tuple(limits), not advice, otherwise, advice, up_to)
