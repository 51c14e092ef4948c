"""The wrapper around clingo's `Control`: it grounds one program and searches for its answer sets.

Python can't handle Ctrl-C or watch the clock while clingo runs, so long calls go to a worker thread
(see `worker.py`). Answers come back as plain tuples, because clingo's own objects crash the process
if they are kept too long or pickled.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import clingo

from pyconcept.core.effort import Effort, out_of_steps
from pyconcept.errors import ConceptError, InputError, option
from pyconcept.solver.rule_counter import size_guard
from pyconcept.solver.worker import Worker, in_worker

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

T = TypeVar("T")
Atom = tuple[Any, ...]  # a name, then integers, strings and nested atoms
Answer = list[Atom]  # the shown atoms of one model
Assumptions = Iterable[tuple[Atom, bool]]

MAX_FACTS = 3_000_000  # in one problem; a larger one is refused
MAX_EDITED_RULES = 10_000_000  # ground rules of a researcher's programs
_LARGEST_BATCH = 2048  # models that the worker hands over at once
_GROUND_IN_PLACE = 200_000  # characters of facts; fewer ground quickly, and need no worker


class Optimum(NamedTuple):
    """The result of an optimisation: the best answer set, if any, and whether that is proved."""

    answer: Answer | None
    proved: bool  # the answer is optimal, or there is none


def _call(function: Callable[..., int | None], *symbols: clingo.Symbol) -> list[clingo.Symbol]:
    """Call a Python function for `@name(…)` in a program. None becomes no value at all."""
    result = function(*[symbol.number for symbol in symbols])
    return [] if result is None else [clingo.Number(result)]


class Solver:
    """One ground program, which can be solved many times under different assumptions.

    `Question.ground` makes it. An assumption is an atom with the truth value that it must have.
    `conflicts` limits a search by the number of dead ends that clingo may meet.
    """

    def __init__(
        self,
        programs: Sequence[str],
        facts: str,
        effort: Effort,
        *,
        options: Sequence[str] = (),
        extension: Extension | None = None,
        observer: Any = None,
        facts_first: bool = False,  # hide the facts from the observer; they may hold no rule
        functions: Mapping[str, Callable[..., int | None]] | None = None,
        trusted: bool = True,  # the programs are known to ground to a bounded size
    ) -> None:
        if (size := facts.count("\n")) > MAX_FACTS:
            raise InputError(
                f"the problem needs {size:,} facts, and the limit is {MAX_FACTS:,}",
                f"Use fewer rows or attributes ({option('ignore')}), or allow fewer errors.",
            )
        effort.check()
        self.effort = effort
        self._atoms: dict[clingo.Symbol, Atom] = {}
        self._literals: dict[Atom, int] = {}
        messages: list[str] = []
        # The logger only collects: an exception inside it would crash the process.
        self._control = control = clingo.Control(options, lambda _, text: messages.append(text))

        def ground() -> None:
            """Give clingo the programs, the facts and any extension, and ground them."""
            if facts_first:
                control.add("data", [], facts)
                control.ground([("data", [])])
            if observer is not None:
                control.register_observer(observer)
            elif not trusted:
                control.register_observer(size_guard("a program", MAX_EDITED_RULES, effort))
            control.add("base", [], "\n".join([*programs, "" if facts_first else facts]))
            if extension is None:
                called = {name: partial(_call, f) for name, f in (functions or {}).items()}
                control.ground([("base", [])], SimpleNamespace(**called) if called else None)
            else:
                extension.ground(control, messages, effort)

        try:
            if trusted and extension is None and len(facts) < _GROUND_IN_PLACE:
                ground()
            else:
                self._run(ground)
        except RuntimeError as error:
            raise RuntimeError(" ".join(messages[-1].split()) if messages else error) from None
        except ConceptError as error:  # clingo wraps an observer's error in another of its class
            raise (error.args[0] if isinstance(error.args[0], ConceptError) else error) from None

    def first(self, assume: Assumptions = (), conflicts: int | None = None) -> Answer | None:
        """Return any answer, or None if none exists. Too many conflicts raise `LimitError`."""
        answer, proved = self._last(assume, conflicts, 1, None)
        if answer is None and not proved:
            raise out_of_steps()
        return answer

    def optimum(
        self,
        assume: Assumptions = (),
        conflicts: int | None = None,
        improved: Callable[[Answer], object] | None = None,
    ) -> Optimum:
        """Return the best answer. `improved` sees each better one, so a stop loses nothing."""
        return self._last(assume, conflicts, 0, improved)

    def _last(
        self,
        assume: Assumptions,
        conflicts: int | None,
        models: int,
        improved: Callable[[Answer], object] | None,
    ) -> Optimum:
        """Search for up to `models` answers, or for all if that is 0, and return the last one."""
        found: Answer | None = None
        is_optimising = False

        def keep(model: clingo.Model) -> bool:
            nonlocal found, is_optimising
            found = answer = self.shown(model)
            is_optimising = bool(model.cost) or model.type != clingo.ModelType.StableModel
            if improved:
                improved(answer)
            return is_optimising  # with nothing to optimise, the first answer is as good as any

        literals = self._configure(assume, conflicts, models)
        result = self._run(lambda: self._control.solve(literals, on_model=keep))
        assert isinstance(result, clingo.SolveResult)
        return Optimum(found, result.exhausted or (found is not None and not is_optimising))

    def answers(self, assume: Assumptions = (), conflicts: int | None = None) -> Iterator[Answer]:
        """Yield every answer. The solver is busy until the iterator ends or is dropped."""
        return self.stream(self.shown, assume, conflicts)

    def stream(
        self, decode: Callable[[clingo.Model], T], assume: Assumptions, conflicts: int | None
    ) -> Iterator[T]:
        """Yield every model, as `decode` turns it into Python.

        The worker thread hands models over in batches that double in size. So the first one comes
        at once, and a long list does not pay for a switch of threads with each model.
        """
        literals = self._configure(assume, conflicts, 0)
        exhausted = False

        def search(hand_over: Callable[[list[T]], bool]) -> list[T]:
            """Solve on the worker, handing over each full batch. Return the last, partial one."""
            nonlocal exhausted
            batch: list[T] = []
            size = 1

            def collect(model: clingo.Model) -> bool:
                nonlocal batch, size
                batch.append(decode(model))
                if len(batch) < size:
                    return True
                full = batch
                batch = []
                size = min(2 * size, _LARGEST_BATCH)
                return hand_over(full)

            exhausted = self._control.solve(literals, on_model=collect).exhausted
            return batch

        for batch in Worker(search, self._control.interrupt).results(self.effort):
            self.effort.check()
            yield from batch
        if not exhausted:
            raise out_of_steps()

    def shown(self, model: clingo.Model) -> Answer:
        """Return the shown atoms of a model, as tuples."""
        known = self._atoms
        return [
            known.get(symbol) or known.setdefault(symbol, decoded(symbol))
            for symbol in model.symbols(shown=True)
        ]

    def rules(self) -> int:
        """Return the number of ground rules. clingo knows it only after a search."""
        return int(self._control.statistics["problem"]["lp"]["rules"])

    def literal(self, atom: Atom) -> int:
        """Return an atom's number in the ground program, or 0 if no rule can derive it."""
        if atom not in self._literals:
            symbol = clingo.Function(atom[0], [clingo.Number(number) for number in atom[1:]])
            found = self._control.symbolic_atoms[symbol]
            self._literals[atom] = found.literal if found else 0
        return self._literals[atom]

    def _configure(self, assume: Assumptions, conflicts: int | None, models: int) -> list[int]:
        """Set the limits of the next search, and return the assumptions as clingo's literals."""
        self.effort.check()
        solve: Any = self._control.configuration.solve
        solve.models = models
        solve.solve_limit = "umax" if conflicts is None else max(1, conflicts)
        literals = []
        for atom, truth in assume:
            if literal := self.literal(atom):
                literals.append(literal if truth else -literal)
            elif truth:
                literals += [1, -1]  # no rule derives the atom, so assume a contradiction
        return literals

    def _run(self, job: Callable[[], T]) -> T:
        """Run a call into clingo on a worker thread, where a time limit or Ctrl-C can stop it."""
        return in_worker(job, self._control.interrupt, self.effort)


def derived_atoms(program: str) -> list[Atom] | None:
    """Return the atoms that grounding a tiny program gives, or None if it reads an undefined one.

    Raises `RuntimeError` if the program is not valid ASP.
    """
    codes: list[clingo.MessageCode] = []
    control = clingo.Control(logger=lambda code, _: codes.append(code), message_limit=2**31 - 1)
    control.add(program)
    control.ground()
    if clingo.MessageCode.AtomUndefined in codes:
        return None
    return [decoded(atom.symbol) for atom in control.symbolic_atoms]


def decoded(symbol: clingo.Symbol) -> Any:
    """Return a symbol as plain Python, which is safe to keep and to pickle."""
    if symbol.type == clingo.SymbolType.Number:
        return symbol.number
    if symbol.type == clingo.SymbolType.String:
        return symbol.string
    return (symbol.name, *map(decoded, symbol.arguments))
