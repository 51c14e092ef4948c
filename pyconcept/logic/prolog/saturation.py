"""Turn a Prolog background into plain facts, by calling its relations from the examples outwards.

A relation such as `tail/2` has infinitely many tuples, but a rule of limited length can ask about
only a few. Round 0 calls each relation on the terms of the examples, round 1 also on the terms that
those calls returned, and so on, for as many rounds as a rule has literals to chain. This is the
saturation that builds Progol's bottom clause, done for all the examples at once. Any search for
Datalog can then run on the resulting tables.

Calls need to know which arguments are inputs. Where the bias does not say, that is found by trial.

For example, from the list `[a,b]`, round 0 stores `tail([a,b], [b])` and round 1 stores `tail([b],
[])`. Terms are known by the numbers that the session gives them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, compress, product
from math import prod
from operator import not_
from random import Random

from pyconcept.core.text import counted
from pyconcept.errors import InputError, listing, option
from pyconcept.logic.bias import EVERY_TYPE
from pyconcept.logic.clause import Signature
from pyconcept.logic.features import comparing
from pyconcept.logic.prolog.session import CALL_INFERENCES, Answers, Numbers, PrologSession
from pyconcept.logic.task import Task

# Calls of one relation, in all and for each example. More gives deeper tables and a slower search.
_MOST_CALLS = 20_000
_MORE_CALLS_PER_EXAMPLE = 50
_MOST_ROUNDS = 100  # with recursion or invention, where rules chain; more reaches larger terms
# Calls that try a direction, and calls with every argument given that look for a tuple which it
# misses. More of either makes a wrong direction less likely, and takes longer.
_TRIAL_CALLS = 8
_CHECKING_CALLS = 200
_LOOPING_STEPS = 500_000  # that a relation with looping calls may cost; more leaves out fewer
_STEPS_PER_ROW = 10

Domains = dict[str, dict[int, None]]  # by type, an ordered set of the terms that have been reached


class TooManyCalls(Exception):
    """The background can't be saturated as far as rules reach."""


def bounded(task: Task, *bounds: str) -> Task:
    """Return the `task` with more `bounds`: limits in words, which any claim about it will name."""
    return replace(task, bias=replace(task.bias, bounds=(*task.bias.bounds, *bounds)))


def call_bounds(session: PrologSession) -> Iterator[str]:
    """Yield, in words, the limits under which the calls of a `session` were answered."""
    yield f"background calls with unbound outputs, of at most {CALL_INFERENCES:,} inferences"
    if session.without_rules:
        yield f"{counted(len(session.without_rules), 'relation')} taken as their facts alone"
    if faults := session.faulty().total():
        yield f"{counted(faults, 'call')} that looped or raised taken as false"


class Saturation:
    """Vets a task's relations and settles their directions. `saturated` then makes the tables.

    Parameters
    ----------
    task
        A task with a Prolog background.
    session
        A session on that background.

    Attributes
    ----------
    task
        The task, now with a direction for each relation that has more than ground facts.
    """

    def __init__(self, task: Task, session: PrologSession) -> None:
        if task.bias.observed:
            cause = f"{option('observed', True)} is not for a Prolog background"
            raise InputError(cause, "Leave it out.")
        self.task, self._session = task, session
        # The relations that needed too many calls, each with the round at which its calls stopped.
        self._stopped: dict[Signature, int] = {}
        self._ground_facts: dict[Signature, list[Numbers] | None] = {}
        for key in task.bias.relations:
            session.vet(key)
        if undirected := [key for key in task.bias.relations if key not in task.bias.inputs]:
            self._find_directions([key for key in undirected if self._facts(key) is None])
        if EVERY_TYPE in task.bias.numbers:
            self._find_number_types()

    def _facts(self, key: Signature) -> list[Numbers] | None:
        """Return all the tuples of a relation that has only ground facts, and None for another."""
        if key not in self._ground_facts:
            self._ground_facts[key] = self._session.facts(key)
        return self._ground_facts[key]

    def _example_terms(self, with_outputs: bool) -> Domains:
        task = self.task
        domains = defaultdict[str, dict[int, None]](dict)
        inputs = task.bias.inputs.get(task.head, [True] * task.head[1])
        columns = zip(*task.positives, *task.negatives, strict=True)
        for kind, column, is_input in zip(task.types[task.head], columns, inputs, strict=False):
            if is_input or with_outputs:
                domains[kind].update(dict.fromkeys(self._session.numbers(column)))
        return domains

    def _add_terms(self, domains: Domains, key: Signature, rows: Iterable[Numbers]) -> None:
        for kind, column in zip(self.task.types[key], zip(*rows, strict=True), strict=False):
            domains[kind].update(dict.fromkeys(column))

    def _find_number_types(self) -> None:
        """Allow comparisons on the types whose terms near the examples are all numbers."""
        task, bias = self.task, self.task.bias
        declared = tuple(kind for kind in bias.numbers if kind != EVERY_TYPE)
        near = replace(bias, numbers=declared, recursion=False, invention=False)
        typed = comparing(Saturation(replace(task, bias=near), self._session).saturated())
        self.task = replace(task, types=typed.types, bias=replace(bias, numbers=typed.bias.numbers))

    def _find_directions(self, undirected: list[Signature]) -> None:
        """Give each relation the fewest inputs with which it answers in full on a sample."""
        domains = self._example_terms(with_outputs=True)
        for key, rows in self._ground_facts.items():
            self._add_terms(domains, key, rows or ())
        inputs = {key: (True,) * key[1] for key in undirected}
        for _ in range(2):  # the outputs of one relation may be the only inputs of another
            for key in undirected:
                inputs[key] = self._fewest_inputs(key, domains) or inputs[key]
        if not inputs:
            return
        bias = replace(self.task.bias, inputs={**self.task.bias.inputs, **inputs})
        shown = (
            f"{name}({','.join('in' if is_input else 'out' for is_input in given)})"
            for (name, _), given in inputs.items()
        )
        assumption = f"assuming the directions {listing(shown, len(inputs))}"
        self.task = bounded(replace(self.task, bias=bias), assumption)

    def _fewest_inputs(self, key: Signature, domains: Domains) -> tuple[bool, ...] | None:
        """Return the first direction with an output that gives answers and is seen to miss none.

        The terms that it gives are added to the domains.
        """
        name, arity = key
        columns = [list(domains[kind]) for kind in self.task.types[key]]
        ground = Answers(self._session, name, [True] * arity)
        for positions in chain.from_iterable(combinations(range(arity), n) for n in range(arity)):
            inputs = tuple(position in positions for position in range(arity))
            answers = Answers(self._session, name, inputs)
            calls = _sample(list(compress(columns, inputs)), _TRIAL_CALLS)
            answers.fetch(calls)
            if not (rows := set(_rows(answers, calls, inputs))):
                continue
            output_columns = list(compress(columns, map(not_, inputs)))
            guesses = _sample(output_columns, _CHECKING_CALLS // len(calls))
            checks = [_row(call, guess, inputs) for call in calls for guess in guesses]
            ground.fetch(checks)
            if all(row in rows for row in checks if ground[row]):
                self._add_terms(domains, key, sorted(rows))
                return inputs
        return None

    def saturated(self, *, whole: bool = False) -> Task:
        """Return the task with plain facts: all that a rule within its limits can ask about.

        Parameters
        ----------
        whole
            What to do about a relation that needs too many calls. By default its table ends early,
            and the task's bounds say so. With True, `TooManyCalls` is raised.
        """
        task, bias = self.task, self.task.bias
        rules_chain = bias.recursion or bias.invention
        # In one rule, each call on the way to a literal needs a literal and a variable of its own.
        head_inputs = sum(bias.inputs.get(task.head, [True] * task.head[1]))
        longest_path = min(bias.conditions - 1, bias.variables - head_inputs)
        last_round = _MOST_ROUNDS if rules_chain else longest_path
        domains = self._example_terms(with_outputs=rules_chain)
        tables: dict[Signature, list[Numbers]] = {}
        for depth in range(last_round + 1):
            known = {kind: dict(terms) for kind, terms in domains.items()}
            for key in bias.relations:
                if key in self._stopped:
                    continue
                reached = self._extend_table(tables, key, known, depth, whole)
                self._session.process.effort.spend(_STEPS_PER_ROW * len(reached))
                self._add_terms(domains, key, reached)
            if all(len(terms) == len(known.get(kind, ())) for kind, terms in domains.items()):
                break
        else:
            if rules_chain:
                task = bounded(task, f"terms at most {last_round} calls from the examples")
        names = self._session.constants(chain.from_iterable(chain(*tables.values())))
        facts = {
            key: [tuple(map(names.__getitem__, row)) for row in tables.get(key, ())]
            for key in bias.relations
        }
        return bounded(replace(task, facts=facts, prolog=None), *self._bounds())

    def _extend_table(
        self,
        tables: dict[Signature, list[Numbers]],
        key: Signature,
        known: Domains,
        depth: int,
        whole: bool,
    ) -> list[Numbers]:
        """Call one relation on the `known` terms, and return the rows whose inputs are known."""
        inputs = self.task.bias.inputs.get(key, [False] * key[1])
        columns = [known.get(kind, {}) for kind in compress(self.task.types[key], inputs)]
        if (facts := self._facts(key)) is not None:
            tables[key] = facts
            return [r for r in facts if all(map(dict.__contains__, columns, compress(r, inputs)))]
        if prod(map(len, columns)) > _MOST_CALLS + _MORE_CALLS_PER_EXAMPLE * len(self.task):
            if whole:
                raise TooManyCalls
            self._stopped[key] = depth
            return []
        answers = self._session.answers(key[0], inputs)
        calls = list(product(*columns))
        if not whole and self._loops_too_often(answers, calls):
            if self.task.bias.is_from_aleph and self._session.drop_rules(key):
                return self._extend_table(tables, key, known, depth, whole)
            self._stopped[key] = depth if tables.get(key) else 0
            return []
        answers.fetch(calls)
        tables[key] = list(_rows(answers, calls, inputs))
        return tables[key]

    def _loops_too_often(self, answers: Answers, calls: list[Numbers]) -> bool:
        """Whether a sample shows that calls which run to their limit would use up the budget."""
        effort = self._session.process.effort
        for size in (_TRIAL_CALLS // 2, 3 * _TRIAL_CALLS):  # the small one finds the worst cheaply
            spent_before, faults_before = effort.spent, answers.faults
            sample = Random(0).sample(calls, min(size, len(calls)))
            answers.fetch(sample)
            if answers.faults > faults_before:
                estimate = (effort.spent - spent_before) / len(sample) * len(calls)
                if estimate > _LOOPING_STEPS:
                    return True
        return False

    def _bounds(self) -> Iterator[str]:
        for (name, _), depth in self._stopped.items():
            if depth:
                yield f"{name} only on terms within {counted(depth - 1, 'call')} of the examples"
            else:
                yield f"without {name}, which needs too many calls"
        yield from call_bounds(self._session)


def _sample(columns: Sequence[Sequence[int]], size: int) -> list[Numbers]:
    """Return at most `size` tuples with a term from each column, the same ones on every run."""
    if prod(map(len, columns)) <= size:
        return list(product(*columns))
    choice = Random(0).choice
    return [tuple(map(choice, columns)) for _ in range(size)]


def _row(call: Numbers, outputs: Numbers, inputs: Sequence[bool]) -> Numbers:
    """Merge the inputs of a call and its outputs into the order of the relation's arguments."""
    given, found = iter(call), iter(outputs)
    return tuple([next(given if is_input else found) for is_input in inputs])


def _rows(answers: Answers, calls: Iterable[Numbers], inputs: Sequence[bool]) -> Iterator[Numbers]:
    return (_row(call, outputs, inputs) for call in calls for outputs in answers[call])
