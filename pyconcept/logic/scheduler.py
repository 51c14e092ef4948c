"""The scheduler of every exact search on relations: which search runs next, and when to stop.

A search is a generator. It yields wherever it can pause, counts its steps on an `Effort`, and
returns whether it has proved that it can find nothing better.

A wide language can starve a search. With constants allowed, for example, it can memorise the
examples and never reach the short program that needs no constant. So a task is searched in stages,
one for each narrower language (see `widening.py`). `run_stages` gives them turns, by three rules:

1. Each stage has its own budget, which is the same in every run that has the stage.
2. A stage is handed each program that a narrower stage finds, and none from a wider one.
3. The order of two stages' turns depends only on their own languages and steps.

So the run for a wide language contains the whole run for each narrower one, step for step, unless
a proof ends it sooner. Its program can therefore be no worse. A time limit replaces the budgets and
ends one fixed sequence of turns, so a longer limit can't give a worse program either.

The widest stage goes first. It finishes most tasks in its first round, and no other stage starts.

Within a stage, several algorithms may have to run side by side, such as those for programs with
and without recursion. `take_turns` merges them into one search.

A language is a set of *kinds* of rule, such as constants or negation. A few kinds are *expensive*
and seldom of use: `SHAPES`, such as `Edge(x, x)`, and `LINKS`, where only `NOT` or `!=` links a
variable. A stage may give up on those after `tuning.patience` steps. The proof of a *fallback*, a
stage that lacks only expensive kinds, is then given instead, and the claim says what it left out.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from math import inf
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.errors import LimitError
from pyconcept.logic import tuning
from pyconcept.logic.widening import EXPENSIVE, LINKS, SHAPES, Kinds

PausingSearch = Generator[None, None, bool]


class Pace(NamedTuple):
    """When a search gets its turns. The one whose `position` is least goes next.

    Both fields compare the search with one that has the default pace. That one gets `delay` steps
    before this one starts, and then `ratio` steps for each step of this one. So with a ratio of 0,
    this search gets every turn once its delay is over.
    """

    delay: float = 0
    ratio: float = 1

    def position(self, spent: int) -> float:
        return self.delay + self.ratio * spent


def _run_turn(search: PausingSearch, effort: Effort) -> bool | None:
    """Run a search for one turn. Return its result if it ends, and otherwise None."""
    end = effort.spent + tuning.current.turn
    try:
        while effort.spent < end:
            next(search)
    except StopIteration as stop:
        return bool(stop.value)
    return None


# Algorithms within a stage


class Strand(NamedTuple):
    """One of the searches that `take_turns` merges.

    `is_needed` says that the proof has to wait for this search. A search that is not needed only
    helps to find programs. It is dropped when the needed ones end, or after `budget` steps.
    """

    search: PausingSearch
    pace: Pace = Pace()
    is_needed: bool = True
    budget: float = inf


def take_turns(
    strands: Sequence[Strand], effort: Effort, is_proved: Callable[[], bool] = bool
) -> PausingSearch:
    """Run searches that share one effort side by side, until the needed ones have ended.

    The result is whether they all ended with a proof. `is_proved` can say sooner that there is one.
    Its default, `bool`, returns False when it is called with no argument.
    """
    spent = dict.fromkeys(strands, 0)
    proved = True
    while any(strand.is_needed for strand in spent):
        if is_proved():
            return True
        strand = min(spent, key=lambda s: s.pace.position(spent[s]))
        start = effort.spent
        result = _run_turn(strand.search, effort)
        spent[strand] += effort.spent - start
        if result is not None or spent[strand] >= strand.budget:
            del spent[strand]
            proved = proved and (bool(result) or not strand.is_needed)
        yield
    return proved


# Stages


class Stage(ABC):
    """The search of one language, with a budget of its own.

    Attributes
    ----------
    kinds
        Its language.
    rank
        In the first round, stages of higher rank go first. By default it is the number of kinds,
        not counting links, so a language shares its first round with its form without them.
    cheaper_form_of
        If it is searched only as a cheaper form of another stage's language, that stage.
    has_ended, proved, limit
        Whether it is over, whether it ended with a proof, and the limit that stopped it, if any.
    """

    def __init__(self, kinds: Kinds, effort: Effort) -> None:
        self.kinds, self.effort = kinds, effort
        self.rank, self.pace = len(kinds - {LINKS}), Pace()
        self.has_ended = self.proved = False
        self.limit: LimitError | None = None
        self.cheaper_form_of: Stage | None = None
        # The stages whose languages are this one, or lack only expensive kinds of it.
        self.fallbacks: Sequence[Stage] = ()
        self._search = self.search()

    @abstractmethod
    def search(self) -> PausingSearch:
        """Search the language. As this is a generator, it starts only with the first turn."""

    @abstractmethod
    def has_answer(self) -> bool:
        """Return whether any answer in this stage's language is known."""

    @abstractmethod
    def is_beaten_by(self, wider: Stage) -> bool:
        """Return whether a wider stage's answer is better than any known in this language."""

    def take_turn(self) -> None:
        """Run the search for one turn. A limit that it reaches ends this stage, but no other."""
        try:
            self.effort.check()
            result = _run_turn(self._search, self.effort)
        except LimitError as limit:
            # The traceback is dropped, because it would keep the search's memory in use.
            self.limit = limit.with_traceback(None)
            result = False
        if result is not None:
            self.has_ended, self.proved = True, result

    def priority(self) -> tuple[float, ...]:
        """Return a key by which the least stage goes next. It depends on no other stage."""
        position = self.pace.position(self.effort.spent)
        if position < tuning.current.first_round:
            return 0, -self.rank, position
        # After the first round, more features earn more turns, and shapes earn fewer.
        if SHAPES in self.kinds:
            position *= tuning.current.share_without_shapes
        features = len(self.kinds - {SHAPES, LINKS})
        return 1, position / tuning.current.share_per_feature**features

    def proof(self) -> Stage | None:
        """Return the widest stage whose proof can be given for this stage's answer, if any.

        It may lack some expensive kinds, if the answer has no use for them.
        """
        valid = [
            stage
            for stage in self.fallbacks
            if stage.proved
            and (stage.kinds == self.kinds or (stage.has_answer() and not stage.is_beaten_by(self)))
        ]
        return max(valid, key=lambda stage: len(stage.kinds), default=None)

    def may_go_on(self) -> bool:
        """Return whether the stage is worth another turn now."""
        if self.has_ended:
            return False
        proof = self.proof()
        if proof and proof.kinds == self.kinds:
            return False
        if self.effort.spent < tuning.current.patience:
            return True
        if self.cheaper_form_of and self.is_beaten_by(self.cheaper_form_of):
            # A wider stage has a better program, so this stage's proof counts only if it finds one
            # that is as good. It keeps trying, but gets no more steps than the wider stage has had.
            return self.effort.spent < self.cheaper_form_of.effort.spent
        if LINKS not in self.kinds:
            return proof is None
        # Links are the most expensive kind, and seldom of use, so it takes a reason to go on.
        unlinked = next(stage for stage in self.fallbacks if stage.kinds == self.kinds - {LINKS})
        if unlinked.is_beaten_by(self):
            return True
        return unlinked.proved and (proof is None or self.effort.deadline is not None)

    def stopped_by(self) -> LimitError | None:
        """Return the limit that kept this language from a proof, if one did."""
        limits = (stage.limit for stage in (self, *self.fallbacks))
        return next(filter(None, limits), None)


def own_budget(effort: Effort, most: float = inf) -> Effort:
    """Return a budget for one stage: the same deadline, and the steps that `effort` has left."""
    steps = most if effort.limit is None else min(most, effort.limit - effort.spent)
    budget = effort.capped(0)
    budget.limit = None if steps == inf else int(steps)
    return budget


def run_stages(stages: Sequence[Stage], whole: Stage) -> None:
    """Give the stages turns while any may go on. `whole` is the stage of the widest language."""
    for stage in stages:
        stage.fallbacks = [
            other
            for other in stages
            if other.kinds <= stage.kinds and stage.kinds - other.kinds <= EXPENSIVE
        ]
    while ready := [stage for stage in stages if stage.may_go_on()]:
        if proof := whole.proof():
            ready = [stage for stage in ready if _may_still_beat(stage, proof)]
            if not ready:
                break
        stage = min(ready, key=Stage.priority)
        stage.take_turn()
        if stage.proved:
            _end_superfluous(stages, stage.kinds)


def _may_still_beat(stage: Stage, proof: Stage) -> bool:
    """Return whether a stage is worth a turn, once the run has a proof that it could give.

    That proof may leave out expensive kinds. Stages that have any of those get their patience.
    """
    if stage.kinds <= proof.kinds:
        return False
    position = stage.pace.position(stage.effort.spent)
    return stage.kinds > proof.kinds or position < tuning.current.patience


def _end_superfluous(stages: Sequence[Stage], proved: Kinds) -> None:
    """End the stages inside a proved language that can hand no other stage anything better.

    Stages that include the proved language already have its optimum. A stage beside it does not,
    so the narrower stages that it draws on must go on.
    """
    beside = [s.kinds for s in stages if not (s.kinds <= proved or s.kinds >= proved)]
    for stage in stages:
        if stage.kinds <= proved and not any(stage.kinds <= kinds for kinds in beside):
            stage.has_ended = True
