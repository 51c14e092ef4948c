"""Learned rules, run by SWI-Prolog as their export would be."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import bitset, flags
from pyconcept.errors import InputError, NoAnswerError, Place, listing
from pyconcept.logic.clause import Clause, Literal, Row, Signature
from pyconcept.logic.export.prolog import VerbatimWriter
from pyconcept.logic.prolog.session import PrologSession, as_prolog, prolog_name
from pyconcept.logic.task import Task

EXAMPLE_INFERENCES = 1_000_000  # for one rule on one example

Solution = tuple[Row, int, list[tuple[int, str]]]  # a tuple, its rule, and each variable's value


class _QueryWriter(VerbatimWriter):
    def variable(self, number: int, uses: int) -> str:
        return f"V{number}"

    def constant(self, text: str) -> str:
        return as_prolog(text)


class Execution:
    """The session's program, until another replaces it. Rules are known by their positions."""

    def __init__(
        self, session: PrologSession, clauses: Sequence[Clause], target: Signature
    ) -> None:
        self._session, self._clauses, self._target = session, clauses, target
        self._defined = {target, *(clause.head.signature for clause in clauses)}
        self._own = [n for n, clause in enumerate(clauses) if clause.head.signature == target]
        self.endless: list[Row] = []  # the examples on which some rule passed the limit
        rules = list(map(self._rule, range(len(clauses))))
        if helper := _QueryWriter().arithmetic(t for clause in clauses for t in clause.body):
            rules.append(f"({helper[:-1]})")
        session.run(f"program([{','.join(rules)}])")

    def _rule(self, number: int) -> str:
        variables = ",".join(f"V{variable}" for variable in self._clauses[number].variables)
        head = f"learned({number},[{variables}],{{}})"
        return f"({_QueryWriter().clause(self._clauses[number], head, self._caller)[:-1]})"

    def _caller(self, literal: Literal) -> str:
        if literal.signature in self._defined:
            return "derived({})"
        if not literal.builtin:
            self._session.vet(literal.signature)
        return "background({})"

    def _derive(
        self, row: Row, terms: Sequence[str], wanted: str
    ) -> Iterator[tuple[int, list[list[int]]]]:
        goal = f"{prolog_name(self._target[0])},[{','.join(terms)}]"
        request = f"derive({wanted},{self._own},{goal},{EXAMPLE_INFERENCES})"
        raised, found = self._session.run(request)
        self._session.faults[self._target[0]] += bool(raised or None in found)
        if None in found:
            self.endless.append(row)
        return ((number, rows) for number, rows in zip(self._own, found, strict=True) if rows)

    def deriving(self, row: Row) -> list[int]:
        """The rules that derive a tuple of the target."""
        return [number for number, _ in self._derive(row, list(map(as_prolog, row)), "truth")]

    def covered(self, rows: Sequence[Row]) -> list[int]:
        """For each rule, the set of the rows that it derives."""
        found: list[list[int]] = [[] for _ in self._clauses]
        for position, row in enumerate(rows):
            for number in self.deriving(row):
                found[number].append(position)
        return list(map(bitset, found))

    def solutions(self, row: Row, inputs: Sequence[bool]) -> Iterator[Solution]:
        """The tuples that have the row's inputs."""
        terms = [as_prolog(cell) if given else "_" for cell, given in zip(row, inputs, strict=True)]
        for number, solutions in self._derive(row, terms, "values"):
            names = self._session.constants(term for terms in solutions for term in terms)
            for solution in solutions:
                cells = tuple(map(names.__getitem__, solution))
                values = zip(self._clauses[number].variables, cells[len(row) :], strict=True)
                yield cells[: len(row)], number, list(values)


@contextmanager
def _applied(clauses: Sequence[Clause], data: Task, target: Signature) -> Iterator[Execution]:
    assert data.prolog
    with data.prolog.session(Effort()) as session:
        execution = Execution(session, clauses, target)
        if lacking := session.undefined - {f"{name}/{arity}" for name, arity in data.types}:
            cause = f"the rules need {listing(sorted(lacking))}, which this background lacks"
            raise InputError(cause, "Define it, or give other data.", Place(data.source))
        yield execution


def fired_in_prolog(clauses: Sequence[Clause], data: Task, target: Signature) -> list[list[Row]]:
    """The examples that each clause derives."""
    rows = [*data.positives, *data.negatives]
    with _applied(clauses, data, target) as execution:
        return [list(compress(rows, flags(some))) for some in execution.covered(rows)]


def confirm_rules(clauses: Sequence[Clause], covered: Sequence[int], task: Task) -> None:
    """Raise `NoAnswerError` unless each clause ends, and derives just its set of examples."""
    with _applied(clauses, task, task.head) as execution:
        if execution.covered([*task.positives, *task.negatives]) != covered or execution.endless:
            raise disagreement(clauses)


def solved_in_prolog(clauses: Sequence[Clause], data: Task) -> list[Solution]:
    """The tuples that follow from the inputs of the examples, each with its first derivation."""
    inputs = data.bias.inputs.get(data.head, [True] * data.head[1])
    rows = {tuple(compress(row, inputs)): row for row in (*data.positives, *data.negatives)}
    found: dict[Row, Solution] = {}
    with _applied(clauses, data, data.head) as execution:
        for row in rows.values():
            for solution in execution.solutions(row, inputs):
                found.setdefault(solution[0], solution)
    return list(found.values())


def disagreement(clauses: Sequence[Clause]) -> NoAnswerError:
    """The error for rules that SWI-Prolog does not confirm."""
    names = dict.fromkeys(t.relation for clause in clauses for t in clause.body if not t.builtin)
    return NoAnswerError(
        "SWI-Prolog does not confirm what the search found, so it is not printed",
        f"One of {listing(names)} loops, or answers otherwise when an output is given, as a cut "
        "can make it do. Declare that argument `in`, or take the relation out of the bias.",
    )
