"""The stages of the search for a program, and the plan that says which ones a task gets.

A task is searched in its own language, and also in each narrower one: without constants, without
negation, and so on (see `widening.py`). Each language has up to three sorts of stage:

- `ExactStage` finds the cheapest program. There is one for the language itself, and one for each of
  its *cheaper forms*, which leave out expensive kinds of rule.
- `BeamStage` offers a first program from a beam search, which reaches long rules with thresholds
  far sooner. It proves nothing.
- `LowerBoundStage` proves that no program costs 1, 2, 3, … so that a search that is stopped early
  can still claim something.

Recursion, invention and aggregates are searched with safe rules only. If the user allows unsafe
ones, a stage with such a feature searches twice: its own language, and then the unsafe rules of the
language without those features. So adding a feature never loses a program.

`ProgramSearch` makes that plan, and has `scheduler.py` give the stages turns. A stage's `search` is
a generator that yields wherever it can pause, and returns whether it has a proof. To add a stage,
subclass `ProgramStage` and list it in `ProgramSearch._stages_of`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import count
from math import inf

from pyconcept.core.effort import Effort
from pyconcept.errors import option
from pyconcept.logic import tuning
from pyconcept.logic.beam.learn import offer_programs, suits_trees
from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.number_line import centred
from pyconcept.logic.exact.algorithms import exact_search
from pyconcept.logic.exact.explain import NothingFits, nothing_fits, plainly_uncoverable
from pyconcept.logic.exact.problem import Incumbent, ProgramProblem
from pyconcept.logic.forms import readable
from pyconcept.logic.modes import given_places
from pyconcept.logic.scheduler import Pace, PausingSearch, Stage, own_budget, run_stages
from pyconcept.logic.task import Task
from pyconcept.logic.widening import (
    AGGREGATES,
    COMPARISONS,
    LINKS,
    SHAPES,
    Kinds,
    cheaper_forms,
    kinds_of,
    languages,
    restricted,
    safe_only_kinds,
    with_unsafe_rules,
)
from pyconcept.search.job import Job


class Engine:
    """How one language is searched, and how its rules are written out.

    This one searches plain facts. `with_prolog.py` has the engines for a Prolog background.

    Parameters
    ----------
    task
        The task in that language, with its background as plain facts.
    given
        The task as the user gave it, which advice refers to.
    """

    has_facts = True  # the helping stages need them

    def __init__(self, task: Task, given: Task) -> None:
        self.task, self._given = task, given
        self._uncoverable: NothingFits | None = None

    def search(self, problem: ProgramProblem) -> PausingSearch:
        if not problem.noise:
            self._uncoverable = plainly_uncoverable(self._given, self.task)
        if self._uncoverable:
            problem.best.uncovered = self._uncoverable.uncovered
        return bool(self._uncoverable) or (yield from exact_search(problem))

    def written(self, rule: Clause) -> Clause:
        """Return a rule as it is printed."""
        bias = self.task.bias
        if not (bias.recursion or bias.invention):  # moving a threshold could change a call
            rule = centred(rule, self.task)
        return readable(rule, bias.inputs)

    def obstacle(self) -> str:
        """Return why a search that came to its end has no proof."""
        return (
            "Some rules, or invented relations, have too many tuples to try, so more time would "
            f"not help. Lower {option('max_variables')}, or declare narrower types."
        )

    def failure(self, job: Job[Task], uncovered: Sequence[Row], stopped: str) -> NothingFits:
        """Return the error for having no program. `stopped` says why there is no proof, if so."""
        given = replace(job, data=self._given)
        return self._uncoverable or nothing_fits(given, self.task, uncovered, stopped)


# It makes the engine for a language, on that stage's budget. It returns None if the language turns
# out to have the same rules as that of another stage.
EngineMaker = Callable[[Kinds, Effort], Engine | None]


class ProgramStage(Stage):
    """A stage that looks for programs.

    Attributes
    ----------
    best
        The cheapest program that it or a narrower stage has found.
    finder, finder_engine
        The stage and the engine that found that program.
    engine
        Its own engine, once it has started.
    unsafe_engine
        The engine for the unsafe rules that its own engine leaves out, if there are any.
    working_engine
        The one of those two that is searching now.
    """

    def __init__(self, search: ProgramSearch, kinds: Kinds, effort: Effort) -> None:
        super().__init__(kinds, effort)
        self._run = search
        self.best = Incumbent(on_better=lambda *program: search.hand_on(self, *program))
        self.finder: ProgramStage = self
        self.finder_engine: Engine | None = None
        self.engine: Engine | None = None
        self.unsafe_engine: Engine | None = None
        self.working_engine: Engine | None = None

    def has_answer(self) -> bool:
        return self.best.rules is not None

    def is_beaten_by(self, wider: Stage) -> bool:
        assert isinstance(wider, ProgramStage)
        return wider.best.cost < self.best.cost

    def _problem(self, task: Task) -> ProgramProblem:
        checker = copy(self._run.checker)  # so that each stage counts its own refusals
        return ProgramProblem.of(self._run.job, task, self.best, self.effort, checker)

    def _search_unsafe_rules(self, bound: int) -> PausingSearch:
        """Look for a program with unsafe rules that costs less than `bound`."""
        if self.unsafe_engine is None:
            return True
        self.working_engine = self.unsafe_engine
        problem = self._problem(self.unsafe_engine.task)
        bounded = replace(problem, best=Incumbent(bound, self.best.offer))
        is_complete = yield from self.unsafe_engine.search(bounded)
        self.working_engine = self.engine
        return is_complete


class ExactStage(ProgramStage):
    """Finds the cheapest program of a language, and proves that it is."""

    def search(self) -> PausingSearch:
        self.engine = self.working_engine = self._run.make_engine(self.kinds, self.effort)
        if self.engine is None:
            return False
        self.unsafe_engine = self._make_unsafe_engine(self.engine.task)
        is_complete = yield from self.engine.search(self._problem(self.engine.task))
        return (yield from self._search_unsafe_rules(self.best.cost)) and is_complete

    def _make_unsafe_engine(self, task: Task) -> Engine | None:
        """Return the engine of the widest narrower language that has unsafe rules, if any has."""
        if not task.bias.unsafe_when_narrower:
            return None
        kinds = self.kinds - safe_only_kinds(task.bias)
        if not given_places(with_unsafe_rules(restricted(task, kinds))):
            return None
        make = self._run.make_engine
        engine = make(kinds, self.effort) or make(kinds | {SHAPES}, self.effort)
        return engine if engine and given_places(engine.task) else None


class BeamStage(ProgramStage):
    """Offers the programs of a beam search to an exact stage. It runs to its end in one turn."""

    def __init__(self, search: ProgramSearch, helped: ExactStage) -> None:
        effort = own_budget(search.job.effort, tuning.current.beam_steps)
        super().__init__(search, helped.kinds - {LINKS}, effort)
        self._helped = helped
        self.rank = helped.rank
        self.pace = Pace(tuning.current.beam_delay)

    def search(self) -> PausingSearch:
        self.engine = self.working_engine = engine = self._helped.engine
        if engine is None or not engine.has_facts:
            return False
        job, noise = self._run.job, self._run.job.options["noise"]
        # An exact fit by the cheap kinds of rule comes sooner from the exact search, if at all.
        may_help = noise or kinds_of(engine.task) & {COMPARISONS, SHAPES, AGGREGATES}

        def offer(rules: Sequence[Clause], cost: int) -> None:
            if noise or cost == job.data.bias.costs.of_rules(rules):
                self.best.offer(rules, cost)

        if may_help and suits_trees(replace(job, data=engine.task)):
            offer_programs(engine.task, self.effort, offer)
        yield
        return False

    def take_turn(self) -> None:
        super().take_turn()
        self.limit = None  # its own small budget is never the reason for a missing proof


class LowerBoundStage(ProgramStage):
    """Iterative deepening on the cost of a program.

    It asks for a program that costs at most 1, 2, 3, … literals. A tight bound prunes so much that
    the first few answers come quickly. `none_up_to` is the last cost that had no program.
    """

    def __init__(self, search: ProgramSearch, helped: ExactStage) -> None:
        effort, ratio = search.job.effort, tuning.current.lower_bound_ratio
        budget = effort.capped(int(effort.limit / ratio)) if effort.limit else own_budget(effort)
        super().__init__(search, helped.kinds, budget)
        # Without a clock it can wait until the other stages have failed.
        delay = inf if effort.deadline is None else tuning.current.lower_bound_delay
        self._helped = helped
        self.rank = helped.rank
        self.pace = Pace(delay, ratio)
        self.none_up_to = 0

    def may_go_on(self) -> bool:
        return not self.has_ended and self.proof() is None

    def search(self) -> PausingSearch:
        self.engine = self.working_engine = engine = self._helped.engine
        if engine is None or not engine.has_facts:
            return False
        self.unsafe_engine = self._helped.unsafe_engine
        problem = self._problem(engine.task)
        costs = engine.task.bias.costs
        for literals in count(1 if problem.noise else 1 + int(costs.price)):
            self.effort.spend(tuning.current.lower_bound_round)
            bounded = Incumbent(min(self.best.cost, literals * costs.literal + 1), self.best.offer)
            if not (yield from exact_search(replace(problem, best=bounded))):
                return False
            if not (yield from self._search_unsafe_rules(bounded.cost)):
                return False
            if bounded.cost >= self.best.cost:  # every cheaper program has been ruled out
                break
            self.none_up_to = literals
            yield
        return True

    def take_turn(self) -> None:
        super().take_turn()
        self.limit = None  # its own small budget is never the reason for a missing proof


class ProgramSearch:
    """All the stages of one job. `planned` is the task whose languages they search.

    Attributes
    ----------
    whole
        The exact stage of the whole language. It is handed every program, so it has the best.
    """

    def __init__(self, job: Job[Task], planned: Task, make_engine: EngineMaker) -> None:
        self.job, self.make_engine = job, make_engine
        self.checker = ClauseChecker(planned, job.options["extend"], job.strategy)
        self._exact: dict[Kinds, ExactStage] = {}
        self.stages = [stage for kinds in languages(planned) for stage in self._stages_of(kinds)]
        self.whole = next(reversed(self._exact.values()))
        self.on_better: Callable[[Sequence[Clause], int], object] | None = None

    def _stages_of(self, language: Kinds) -> Iterator[ProgramStage]:
        """Yield the new stages of a language: exact searches, a beam search and a lower bound."""
        forms = cheaper_forms(language)
        # A form may have a stage already, as a narrower language or as a cheaper form of one.
        new = [
            ExactStage(self, k, own_budget(self.job.effort)) for k in forms if k not in self._exact
        ]
        self._exact |= {stage.kinds: stage for stage in new}
        for stage in new:
            if stage.kinds < language - {LINKS}:
                stage.cheaper_form_of = self._exact[language - {LINKS}]
        yield from new
        yield BeamStage(self, self._exact[language])
        yield LowerBoundStage(self, self._exact[language])

    def run(self) -> None:
        if self.job.options["noise"]:  # the program with no rules is there however little time is
            task = self.job.data
            for stage in self.stages:
                stage.best.store([], task.bias.costs.of_rules([], len(task.positives)))
        run_stages(self.stages, self.whole)

    def hand_on(
        self, finder: ProgramStage, rules: Sequence[Clause], cost: int, derived: Sequence[int]
    ) -> None:
        """Give a stage's better program to every stage whose language includes that one's."""
        if self.on_better and cost < self.whole.best.cost:
            self.on_better(rules, cost)
        for stage in self.stages:
            if stage.kinds >= finder.kinds and cost < stage.best.cost:
                stage.best.store(rules, cost, derived)
                stage.finder, stage.finder_engine = finder, finder.working_engine

    def proof(self) -> ProgramStage | None:
        """Return the stage whose proof is given for the best program, if there is one."""
        stage = self.whole.proof()
        assert stage is None or isinstance(stage, ProgramStage)
        return stage

    def uncovered(self) -> Sequence[Row]:
        """Return the positives that have no rule, as the longest search of the language found."""
        stages = [s for s in self._exact.values() if s in self.whole.fallbacks]
        informed = self.whole if self.whole.proved else max(stages, key=lambda s: s.effort.spent)
        return informed.best.uncovered

    def widest_engine_with_facts(self) -> Engine | None:
        """Return the engine of the widest language that has been started on plain facts."""
        started = [s for s in self._exact.values() if s.engine and s.engine.has_facts]
        return max(started, key=lambda stage: len(stage.kinds)).engine if started else None

    def partial_cover(self) -> Sequence[Clause]:
        """Return the rules of the stage that has come nearest to covering the positives."""
        covers = (stage.best.partial() for stage in self._exact.values())
        return min(covers, key=lambda cover: cover.missed).rules

    def none_up_to(self) -> int:
        """Return the cost, in literals, up to which the whole language is known to have nothing."""
        bounds = (s for s in self.stages if isinstance(s, LowerBoundStage))
        return next(stage.none_up_to for stage in bounds if stage.kinds == self.whole.kinds)

    def narrower_proof(self) -> ProgramStage | None:
        """Return the widest stage that has proved the best program optimal in its own language."""
        proved = [s for s in self.stages if s.proved and not s.is_beaten_by(self.whole)]
        return max(proved, key=lambda stage: len(stage.kinds), default=None)
