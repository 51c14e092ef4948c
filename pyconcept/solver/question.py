"""A question for clingo: some programs from `asp/`, facts, options and perhaps a user's extension.

Every call of clingo starts from a `Question`. It can be solved, used to confirm an answer that
Python found by a shortcut, or printed as one file for plain clingo, as `pyconcept facts` does.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from pyconcept.core.effort import Effort
from pyconcept.errors import NoAnswerError, listing, option
from pyconcept.solver.facts import facts as written
from pyconcept.solver.solver import Answer, Assumptions, Atom, Optimum, Solver
from pyconcept.solver.strategy import SHIPPED, Strategy

if TYPE_CHECKING:
    from clingo import Observer

    from pyconcept.solver.extension import Extension


class Rejected(NoAnswerError):
    """The programs do not accept an answer that Python found, so that answer is not given."""


@dataclass(frozen=True)
class Question:
    """Everything that one run of clingo needs.

    `programs` are the names of `.lp` files, whose texts come from `strategy`. `options` are
    clingo's own command-line options.
    """

    programs: Sequence[str]
    facts: str
    options: Sequence[str] = ()
    extension: Extension | None = None
    strategy: Strategy = SHIPPED
    each: Sequence[str] = ()  # programs about one rule, which hold for each `rule/1`
    # For `@name(…)` in the facts: from integers to an integer, or to None for no value.
    functions: Mapping[str, Callable[..., int | None]] = field(default_factory=dict)

    def ground(
        self, effort: Effort, *, observer: Observer | None = None, facts_first: bool = False
    ) -> Solver:
        """Return a solver with the ground program, which can be asked many times.

        An `observer` is shown each ground rule. With `facts_first`, the facts are grounded before
        it is attached, which is faster.
        """
        texts, extension = self._texts()
        with self.strategy.blamed([*self.each, *self.programs]):
            return Solver(
                list(texts.values()),
                self.facts,
                effort,
                options=self.options,
                extension=extension,
                observer=observer,
                facts_first=facts_first,
                functions=self.functions,
                trusted=self.strategy.edited.isdisjoint([*self.each, *self.programs]),
            )

    def _texts(self) -> tuple[dict[str, str], Extension | None]:
        """Return each program's text by its title, and the extension that goes with them."""
        texts = {f"{n}.lp": self.strategy.text(n) for n in self.programs}
        extension = self.extension
        if self.each:
            from pyconcept.solver.lifting import LiftedExtension, lifted

            title = listing(f"{name}.lp" for name in self.each) + ", for each rule"
            texts[title], predicates = lifted("\n".join(map(self.strategy.text, self.each)))
            if extension:
                whole = (extension.text, extension.source, extension.vocabulary, predicates)
                extension = LiftedExtension(*whole)
        return texts, extension

    def answers(self, effort: Effort, conflicts: int | None = None) -> Iterator[Answer]:
        """Yield every answer set. `conflicts` limits the solver's search."""
        return self.ground(effort).answers(conflicts=conflicts)

    def optimum(self, effort: Effort, conflicts: int | None = None) -> Optimum:
        """Return the best answer set that is found, and whether it is proved the best."""
        return self.ground(effort).optimum(conflicts=conflicts)

    def confirm(self, what: str, effort: Effort, atoms: Iterable[Atom] = ()) -> Answer:
        """Return an answer set that holds these atoms. Raises `Rejected` if there is none."""
        assumed: Assumptions = [(atom, True) for atom in atoms]
        answer = self.ground(effort).first(assumed)
        if answer is None:
            raise self.rejection(what)
        return answer

    def rejection(self, what: str) -> Rejected:
        """Return the error for an answer from Python that these programs contradict."""
        files = listing(f"{name}.lp" for name in (*self.each, *self.programs))
        if self.strategy.edited:
            return Rejected(
                f"the programs in {self.strategy.path} reject {what}", f"Check {files}."
            )
        return Rejected(
            f"the programs reject {what} that the search found, so it is not given",
            f"One of these differs from what the search assumes: {files}. To answer from edited "
            f"programs, use {option('asp')}. If none is edited, please report this with the data.",
        )

    def given(self, name: str, rows: Iterable[tuple[int | str, ...] | int]) -> Question:
        """Return the same question with more facts, one for each row."""
        return replace(self, facts=self.facts + written(name, rows))

    def loading(self, *programs: str) -> Question:
        """Return the same question with more programs."""
        return replace(self, programs=[*self.programs, *programs])

    def for_each_rule(self, *programs: str, options: Sequence[str] = ()) -> Question:
        """Return a question about several rules, each of which this question describes."""
        return replace(self, each=self.programs, programs=programs, options=options)

    def __str__(self) -> str:
        """Return one file of ASP that plain clingo answers in the same way."""
        texts, extension = self._texts()
        parts = [f"% Run: {' '.join(['clingo', *self.options])} FILE\n"]
        parts.append(f"%%% The data\n{self.facts}")
        parts += [f"%%% {title}\n{text}" for title, text in texts.items()]
        if extension:
            statements = "".join(f"{statement}\n" for statement in extension.renamed())
            parts.append(f"%%% The extension\n{statements}")
        return "\n".join(parts)
