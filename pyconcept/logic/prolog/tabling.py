"""A Prolog background as plain facts: its answers, tabled from the examples outwards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, compress, product
from math import prod
from operator import not_
from random import Random

from pyconcept.core.text import counted
from pyconcept.errors import InputError, listing
from pyconcept.logic.bias import EVERY_TYPE
from pyconcept.logic.clause import Signature
from pyconcept.logic.features import comparing
from pyconcept.logic.prolog.session import CALL_INFERENCES, Answers, Numbers, PrologSession
from pyconcept.logic.task import Task

_CALLS = 20_000  # of one relation; more make the tables deeper, and the search slower
_CALLS_AN_EXAMPLE = 50  # on top of those
_PROBES = 8  # calls that try a direction
_CHECKS = 200  # calls with every argument given, which look for a tuple that a direction misses
_DEAR = 500_000  # steps for all the calls of a relation that loops, beyond which it is cut
_DEEPEST = 100  # calls from the examples, for programs that can chain rules

Domains = dict[str, dict[int, None]]


class TooManyCalls(Exception):
    """The background can't be tabled as far as rules reach."""


def bounded(task: Task, *bounds: str) -> Task:
    """The task with more limits for its claims to name."""
    return replace(task, bias=replace(task.bias, bounds=(*task.bias.bounds, *bounds)))


class Tabling:
    """`task` has a direction for each relation that is more than ground facts."""

    def __init__(self, task: Task, session: PrologSession) -> None:
        if task.bias.observed:
            raise InputError("--observed is not for a Prolog background", "Leave it out.")
        self.task, self._session = task, session
        self.cut: dict[Signature, int] = {}  # the relations with too many calls, and at which depth
        self._listed: dict[Signature, list[Numbers] | None] = {}
        for key in task.bias.relations:
            session.vet(key)
        if undirected := [key for key in task.bias.relations if key not in task.bias.inputs]:
            self._direct([key for key in undirected if self._facts(key) is None])
        if EVERY_TYPE in task.bias.numbers:
            self._find_numbers()

    def _find_numbers(self) -> None:
        """Settle `--numbers` by the terms that are near the examples."""
        task, bias = self.task, self.task.bias
        declared = tuple(kind for kind in bias.numbers if kind != EVERY_TYPE)
        near = replace(bias, numbers=declared, recursion=False, invention=False)
        typed = comparing(Tabling(replace(task, bias=near), self._session).tabled())
        self.task = replace(task, types=typed.types, bias=replace(bias, numbers=typed.bias.numbers))

    def _facts(self, key: Signature) -> list[Numbers] | None:
        if key not in self._listed:
            self._listed[key] = self._session.facts(key)
        return self._listed[key]

    def _add(self, domains: Domains, key: Signature, rows: Iterable[Numbers]) -> None:
        for kind, column in zip(self.task.types[key], zip(*rows, strict=True), strict=False):
            domains[kind].update(dict.fromkeys(column))

    def _start(self, outputs: bool) -> Domains:
        """The terms of the examples, by type."""
        task, domains = self.task, defaultdict[str, dict[int, None]](dict)
        inputs = task.bias.inputs.get(task.head, [True] * task.head[1])
        columns = zip(*task.positives, *task.negatives, strict=True)
        for kind, column, given in zip(task.types[task.head], columns, inputs, strict=False):
            if given or outputs:
                domains[kind].update(dict.fromkeys(self._session.numbers(column)))
        return domains

    def _direct(self, waiting: list[Signature]) -> None:
        """Give each relation the fewest inputs with which it answers in full on a sample."""
        domains, found = self._start(outputs=True), dict.fromkeys(waiting, tuple[bool, ...]())
        for key, rows in self._listed.items():
            self._add(domains, key, rows or ())
        for _ in range(2):  # the outputs of one relation may be the only inputs of another
            for key in waiting:
                found[key] = next(self._directions(key, domains), found[key])
        inputs = {key: given or (True,) * key[1] for key, given in found.items()}
        if inputs:
            bias = replace(self.task.bias, inputs={**self.task.bias.inputs, **inputs})
            shown = (
                f"{name}({','.join('in' if is_input else 'out' for is_input in given)})"
                for (name, _), given in inputs.items()
            )
            said = f"taking as declared {listing(shown, len(inputs))}"
            self.task = bounded(replace(self.task, bias=bias), said)

    def _directions(self, key: Signature, domains: Domains) -> Iterator[tuple[bool, ...]]:
        name, arity = key
        columns = [list(domains[kind]) for kind in self.task.types[key]]
        whole = Answers(self._session, name, [True] * arity)
        for places in chain.from_iterable(combinations(range(arity), n) for n in range(arity)):
            inputs = tuple(place in places for place in range(arity))
            answers = Answers(self._session, name, inputs)
            answers.fetch(calls := _some(list(compress(columns, inputs)), _PROBES))
            if rows := set(_rows(answers, calls, inputs)):
                others = _some(list(compress(columns, map(not_, inputs))), _CHECKS // len(calls))
                whole.fetch(tried := [_row(c, other, inputs) for c in calls for other in others])
                if all(row in rows for row in tried if whole[row]):
                    self._add(domains, key, sorted(rows))
                    yield inputs

    def tabled(self, *, whole: bool = False) -> Task:
        """The task with plain facts: all that a rule within its limits can ask for.

        A relation that needs too many calls is `cut` short, or with `whole` raises `TooManyCalls`.
        """
        task, bias = self.task, self.task.bias
        chained = bias.recursion or bias.invention
        given = sum(bias.inputs.get(task.head, [True] * task.head[1]))
        deepest = _DEEPEST if chained else min(bias.conditions - 1, bias.variables - given)
        most = _CALLS + _CALLS_AN_EXAMPLE * len(task)
        domains, tables = self._start(outputs=chained), dict[Signature, list[Numbers]]()
        for depth in range(deepest + 1):
            known = {kind: dict(terms) for kind, terms in domains.items()}
            for key in (key for key in bias.relations if key not in self.cut):
                inputs = bias.inputs.get(key, [False] * key[1])
                columns = [known.get(kind, {}) for kind in compress(task.types[key], inputs)]
                if (rows := self._facts(key)) is not None:
                    tables[key] = rows
                    rows = [
                        r for r in rows if all(map(dict.__contains__, columns, compress(r, inputs)))
                    ]
                elif prod(map(len, columns)) <= most:
                    answers = self._session.answers(key[0], inputs)
                    calls = list(product(*columns))
                    if whole or not self._mostly_loops(answers, calls):
                        answers.fetch(calls)
                        tables[key] = rows = list(_rows(answers, calls, inputs))
                    else:
                        self.cut[key] = depth if tables.get(key) else 0
                elif whole:
                    raise TooManyCalls
                else:
                    self.cut[key] = depth
                self._session.process.effort.spend(10 * len(rows or ()))
                self._add(domains, key, rows or ())
            if all(len(terms) == len(known.get(kind, ())) for kind, terms in domains.items()):
                break
        else:
            if chained:
                task = bounded(task, f"terms at most {deepest} calls from the examples")
        names = self._session.constants(chain.from_iterable(chain(*tables.values())))
        facts = {
            key: [tuple(map(names.__getitem__, row)) for row in tables.get(key, ())]
            for key in bias.relations
        }
        return bounded(replace(task, facts=facts, prolog=None), *self._bounds())

    def _mostly_loops(self, answers: Answers, calls: list[Numbers]) -> bool:
        """Whether a sample says that calls which pass their limit would use up the budget."""
        effort = self._session.process.effort
        for many in (_PROBES // 2, 3 * _PROBES):
            start, faults = effort.spent, answers.faults
            answers.fetch(some := Random(0).sample(calls, min(many, len(calls))))
            if answers.faults > faults and (effort.spent - start) / len(some) * len(calls) > _DEAR:
                return True
        return False

    def _bounds(self) -> Iterator[str]:
        for (name, _), depth in self.cut.items():
            near = f"on terms within {counted(depth - 1, 'call')} of the examples"
            yield f"{name} only {near}" if depth else f"without {name}, which needs too many calls"
        yield from call_bounds(self._session)


def call_bounds(session: PrologSession) -> Iterator[str]:
    yield f"each relation as it answers to its inputs alone, in {CALL_INFERENCES:,} inferences"
    if faults := session.faulty().total():
        yield f"{counted(faults, 'call')} that looped or raised taken as false"


def _some(columns: Sequence[Sequence[int]], many: int) -> list[Numbers]:
    if prod(map(len, columns)) <= many:
        return list(product(*columns))
    choice = Random(0).choice
    return [tuple(map(choice, columns)) for _ in range(many)]


def _row(call: Numbers, outputs: Numbers, inputs: Sequence[bool]) -> Numbers:
    sides = iter(outputs), iter(call)
    return tuple([next(sides[is_input]) for is_input in inputs])


def _rows(answers: Answers, calls: Iterable[Numbers], inputs: Sequence[bool]) -> Iterator[Numbers]:
    return (_row(call, outputs, inputs) for call in calls for outputs in answers[call])
