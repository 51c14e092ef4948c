"""A question for clingo: programs, facts, options and an extension. It is the only way there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from pyconcept.core.effort import Effort
from pyconcept.errors import NoAnswerError, listing
from pyconcept.solver.facts import facts as written
from pyconcept.solver.solver import Answer, Assumptions, Atom, Optimum, Solver
from pyconcept.solver.strategy import SHIPPED, Strategy

if TYPE_CHECKING:
    from clingo import Observer

    from pyconcept.solver.extension import Extension


class Rejected(NoAnswerError):
    """The programs do not accept an answer that Python found."""


@dataclass(frozen=True)
class Question:
    """`programs` are names of `.lp` files, which `strategy` holds."""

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
        """The ground program, to ask more than once. `facts_first` spares the observer those."""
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
                trusted=self.strategy.is_shipped,
            )

    def _texts(self) -> tuple[dict[str, str], Extension | None]:
        """Each program by its title, and the extension."""
        texts, extension = {f"{n}.lp": self.strategy.text(n) for n in self.programs}, self.extension
        if self.each:
            from pyconcept.solver.lifting import LiftedExtension, lifted

            title = listing(f"{name}.lp" for name in self.each) + ", for each rule"
            texts[title], predicates = lifted("\n".join(map(self.strategy.text, self.each)))
            if extension:
                whole = (extension.text, extension.source, extension.vocabulary, predicates)
                extension = LiftedExtension(*whole)
        return texts, extension

    def answers(self, effort: Effort, conflicts: int | None = None) -> Iterator[Answer]:
        """Every answer set, lazily."""
        return self.ground(effort).answers(conflicts=conflicts)

    def optimum(self, effort: Effort, conflicts: int | None = None) -> Optimum:
        """The best answer set found, and whether it is proved."""
        return self.ground(effort).optimum(conflicts=conflicts)

    def confirm(self, what: str, effort: Effort, atoms: Iterable[Atom] = ()) -> Answer:
        """An answer set that holds these atoms. Raises `Rejected` when there is none."""
        assumed: Assumptions = [(atom, True) for atom in atoms]
        answer = self.ground(effort).first(assumed)
        if answer is None:
            raise self.rejection(what)
        return answer

    def rejection(self, what: str) -> Rejected:
        """The error for an answer of Python's that these programs contradict."""
        files = listing(f"{name}.lp" for name in (*self.each, *self.programs))
        if not self.strategy.is_shipped:
            return Rejected(
                f"the programs in {self.strategy.path} reject {what}", f"Check {files}."
            )
        return Rejected(
            f"the programs reject {what} that the search found, so it is not given",
            f"One of these differs from what the search assumes: {files}. To answer from edited "
            "programs, use --asp. If none is edited, please report this with the data.",
        )

    def given(self, name: str, rows: Iterable[tuple[int | str, ...] | int]) -> Question:
        """The same question, with more facts."""
        return replace(self, facts=self.facts + written(name, rows))

    def loading(self, *programs: str) -> Question:
        """The same question, with more programs."""
        return replace(self, programs=[*self.programs, *programs])

    def for_each_rule(self, *programs: str, options: Sequence[str] = ()) -> Question:
        """A question about several rules, each of which is what this one is about."""
        return replace(self, each=self.programs, programs=programs, options=options)

    def __str__(self) -> str:
        """One file that plain clingo answers in the same way."""
        texts, extension = self._texts()
        parts = [f"% Run: {' '.join(['clingo', *self.options])} FILE\n"]
        parts.append(f"%%% The data\n{self.facts}")
        parts += [f"%%% {title}\n{text}" for title, text in texts.items()]
        if extension:
            statements = "".join(f"{statement}\n" for statement in extension.renamed())
            parts.append(f"%%% The extension\n{statements}")
        return "\n".join(parts)
