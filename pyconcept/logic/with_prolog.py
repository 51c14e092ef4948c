"""Learn a program over a background that only SWI-Prolog can answer.

There are two ways. The background's answers can be stored as plain facts (`prolog/saturation.py`),
and then every search applies. But recursion over lists or numbers reaches too many terms for that,
so there is also a search that calls the background on demand (`on_demand/`). Each stage of the
exact search gets the way that suits its own language.

In both ways, SWI-Prolog runs a program on every example before it is given.

*Saturating* is the first way: each relation is called on the examples' terms, then on the terms
that those calls gave, and so on. An `Engine` (see `stages.py`) says how one language is searched.
`bias.bounds` collects limits in words, such as how deep calls went, for the claim to name.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import or_

from pyconcept.core.effort import Effort
from pyconcept.errors import Interrupted, option
from pyconcept.logic.bias import RuleQuality
from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.exact.explain import NothingFits, plainly_uncoverable
from pyconcept.logic.exact.problem import ProgramProblem
from pyconcept.logic.forms import in_running_order
from pyconcept.logic.limits import NO_REPEATS, stated_limits
from pyconcept.logic.on_demand.guards import CONSTANT_LIMITS
from pyconcept.logic.on_demand.sample import SmallExamples
from pyconcept.logic.on_demand.search import DemandSearch
from pyconcept.logic.program import Program
from pyconcept.logic.prolog.execution import Execution, disagreement
from pyconcept.logic.prolog.saturation import Saturation, TooManyCalls, bounded, call_bounds
from pyconcept.logic.prolog.session import PrologSession
from pyconcept.logic.scheduler import PausingSearch
from pyconcept.logic.stages import Engine, EngineMaker
from pyconcept.logic.task import Task
from pyconcept.logic.widening import SHAPES, Kinds, kinds_of, restricted, with_unsafe_rules
from pyconcept.search.job import Job

ProgramLearner = Callable[[Job[Task], EngineMaker | None], Program]


def learn_with_prolog(job: Job[Task], learn: ProgramLearner, by_stages: bool) -> Program:
    """Return what `learn` gives for the job, confirmed by SWI-Prolog.

    With `by_stages`, `learn` is the exact search, and each stage gets its own engine. Otherwise
    the background is saturated once. If the program then loops, it is learned again without the
    relations that looped.
    """
    assert job.data.prolog
    with job.data.prolog.session(job.effort) as session:
        saturation = Saturation(job.data, session)
        while True:
            background = _Background(job, saturation, session)
            try:
                if by_stages:
                    program = learn(replace(job, data=saturation.task), background.engine)
                else:
                    program = learn(replace(job, data=saturation.saturated()), None)
            except NothingFits as error:
                error.mend = " ".join([error.mend, *session.notes()])
                if error.partial is not None:
                    error.partial = background.confirmed_partial(error.partial, by_stages)
                raise
            except Interrupted as stop:
                if stop.best is not None:
                    stop.best = background.finished(stop.best, by_stages)
                    background.confirm(stop.best, is_session_over=True)  # Ctrl-C ends it too
                raise
            program = background.finished(program, by_stages)
            used = {literal.relation for rule in program.rules for literal in rule.body}
            faulty = sorted(used.intersection(session.faulty()))
            if background.confirm(program, job.effort.seconds_left() == 0, may_loop=bool(faulty)):
                return program
            session.process.effort = job.effort
            saturation = Saturation(_without_relations(saturation.task, faulty), session)


def _without_relations(task: Task, names: list[str]) -> Task:
    """Return the task without some relations that looped, and with that among its limits."""
    others = tuple(key for key in task.bias.relations if key[0] not in names)
    task = replace(task, bias=replace(task.bias, relations=others))
    return bounded(task, f"without {', '.join(names)}, with which a program did not end")


class _Background:
    """Makes the engines for one search, and confirms its answer."""

    def __init__(self, job: Job[Task], saturation: Saturation, session: PrologSession) -> None:
        self._job = job
        self._saturation = saturation
        self._session = session
        self._task = saturation.task  # it has a direction for every relation
        # Tables differ only by whether rules can chain, and whether they have to be complete.
        self._tables: dict[tuple[bool, bool], Task | None] = {}
        self._samples: list[SmallExamples] = []

    def engine(self, kinds: Kinds, effort: Effort) -> Engine | None:
        """Return the engine for a language. This is an `EngineMaker`."""
        self._session.process.effort = effort
        task = with_unsafe_rules(restricted(self._task, kinds | {SHAPES}))
        flat = None
        suits_demand = self._suits_demand(task)
        if not (suits_demand and task.bias.recursion):
            flat = self._saturated(task, whole=suits_demand and not self._job.options["noise"])
        # The plan had to assume that there are shapes. If not, two of its stages are the same.
        if SHAPES not in kinds and (flat is None or SHAPES not in kinds_of(flat)):
            return None
        if flat is not None:
            return _SaturatedEngine(restricted(flat, kinds), flat)
        self._samples.append(SmallExamples(task, self._session, self._job.options["noise"]))
        return _DemandEngine(task, self._samples[-1], self._session)

    def _suits_demand(self, task: Task) -> bool:
        """Return whether the search on demand can do all that the bias and the options ask."""
        bias, job = task.bias, self._job
        if bias.negation or bias.inequality or bias.invention:
            return False
        if bias.min_coverage > 1 or bias.quality != RuleQuality() or job.weights is not None:
            return False
        is_constrained = bias.constraints or bias.max_of_type or bias.required
        if bias.constants or bias.numbers:  # tables offer more of them, so they are preferred
            return bias.recursion and not (is_constrained or job.options["extend"])
        return True

    def _saturated(self, task: Task, whole: bool) -> Task | None:
        """Return the task with plain facts, or None if they must be `whole` and can't be."""
        key = (task.bias.recursion or task.bias.invention, whole)
        if key not in self._tables:
            is_first = not self._tables and task.bias == self._task.bias
            saturation = self._saturation if is_first else Saturation(task, self._session)
            flat = None
            with suppress(TooManyCalls):
                flat = saturation.saturated(whole=whole)
            self._tables[key] = flat
        if (flat := self._tables[key]) is None:
            return None
        return replace(flat, bias=replace(task.bias, bounds=flat.bias.bounds))

    def finished(self, program: Program, is_ordered: bool) -> Program:
        """Return the program marked as one over Prolog, and with its literals in running order."""
        inputs = self._task.bias.inputs
        rules = program.rules
        if not is_ordered:
            rules = tuple(
                replace(in_running_order(rule, inputs), correct=rule.correct, wrong=rule.wrong)
                for rule in rules
            )
        notes = (*program.notes, *self._session.notes())
        return replace(program, rules=rules, notes=notes, in_prolog=True)

    def confirmed_partial(self, program: Program, is_ordered: bool) -> Program | None:
        """Return a partial program once SWI-Prolog has run it, or None if it does not end."""
        program = self.finished(program, is_ordered)
        is_session_over = self._job.effort.seconds_left() == 0
        return program if self.confirm(program, is_session_over, may_loop=True) else None

    def confirm(self, program: Program, is_session_over: bool, may_loop: bool = False) -> bool:
        """Run a program on every example, and return whether it always ends.

        Raises `NoAnswerError` if it makes other mistakes there, or loops when it may not.
        """
        if any(program.rules == sample.confirmed for sample in self._samples):
            return True
        if not is_session_over:
            self._session.process.effort = Effort()  # this is done after the budget too
            return _runs(program, self._task, self._session, may_loop)
        assert self._task.prolog
        with self._task.prolog.session(Effort()) as session:
            return _runs(program, self._task, session, may_loop)


def _runs(program: Program, task: Task, session: PrologSession, may_loop: bool) -> bool:
    """Run a program on every example, and return whether it always ends. See `confirm`."""
    execution = Execution(session, program.rules, task.head)
    derived = reduce(or_, execution.covered([*task.positives, *task.negatives]), 0)
    if execution.endless and may_loop:
        return False
    mistakes = derived ^ ((1 << len(task.positives)) - 1)
    if execution.endless or mistakes.bit_count() != program.mistakes:
        raise disagreement(program.rules)
    return True


class _SaturatedEngine(Engine):
    """The usual search, on the stored answers."""

    def written(self, rule: Clause) -> Clause:
        return in_running_order(super().written(rule), self.task.bias.inputs)


class _DemandEngine(Engine):
    """The search on demand. Its task has no facts, and its bias names that search's own limits."""

    has_facts = False

    def __init__(self, task: Task, sample: SmallExamples, session: PrologSession) -> None:
        task = replace(task, prolog=None, bias=replace(task.bias, plain=True, unsafe=False))
        bounds = sample.bounds() if task.bias.recursion else []
        if task.bias.constants:
            bounds.append(CONSTANT_LIMITS)
        if NO_REPEATS not in stated_limits(task):
            bounds.append(NO_REPEATS)
        super().__init__(bounded(task, *bounds, *call_bounds(session)), task)
        self._sample, self._session = sample, session
        self._search: DemandSearch | None = None

    def search(self, problem: ProgramProblem) -> PausingSearch:
        task = self.task
        if not problem.noise:  # with no facts to look at, only a contradiction can be seen
            known = replace(task, facts={task.head: task.positives})
            self._uncoverable = plainly_uncoverable(task, known)
            if self._uncoverable:
                return True
        self._search = DemandSearch(problem, self._sample, self._session)
        for _ in self._search.run():
            yield
            self._session.process.effort = problem.effort  # another stage may have used the session
        skipped = self._search.skipped
        is_complete = not (skipped and problem.costs.of(skipped) < problem.best.cost)
        return is_complete and self._sample.is_enough

    def written(self, rule: Clause) -> Clause:
        return rule  # it is in the order in which SWI-Prolog has run it

    def obstacle(self) -> str:
        if self._search and self._search.skipped:
            return (
                "Some smaller programs had too many derivations to try, or did not end or answered "
                "otherwise when SWI-Prolog ran them, so more time would not help."
            )
        return (
            f"Under {option('noise', True)}, programs are compared on the smallest examples first, "
            "which is no proof."
        )

    def failure(self, job: Job[Task], uncovered: Sequence[Row], stopped: str) -> NothingFits:
        if self._uncoverable:
            return self._uncoverable
        limits, noise = stated_limits(self.task), option("noise", True)
        if not stopped:
            suggestion = f"Allow more rules, or use {noise}."
            return NothingFits("no program fits within the limits", suggestion).within(limits)
        reached = self._search.reached if self._search else 0
        cause = f"no program was found up to size {reached}"
        return NothingFits(cause, f"{stopped} {noise} allows mistakes.").within(limits)
