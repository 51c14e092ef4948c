"""Run learned rules in SWI-Prolog, as their export would run beside the task's background.

The searches work from remembered answers to single calls. Real Prolog may behave otherwise, for
example if a relation has a cut or loops. So every answer is run here before it is printed, and
`score` and `predict` run saved rules in the same way.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import bitset, flags
from pyconcept.errors import InputError, NoAnswerError, Place, listing
from pyconcept.logic.clause import Clause, Literal, Row, Signature, relations_read
from pyconcept.logic.export.prolog import VerbatimWriter
from pyconcept.logic.prolog.session import PrologSession, as_prolog, prolog_name
from pyconcept.logic.task import Task

EXAMPLE_INFERENCES = 1_000_000  # for one rule on one example; more lets a loop waste more time


class Solution(NamedTuple):
    """A tuple of the target, the position of the rule that derives it, and that rule's bindings."""

    row: Row
    rule: int
    values: list[tuple[int, str]]  # each variable's number, with its value


class _RequestWriter(VerbatimWriter):
    """Writes clauses for `server.pl`, which must be able to report the value of every variable."""

    def variable(self, number: int, uses: int) -> str:
        return f"V{number}"

    def constant(self, text: str) -> str:
        return as_prolog(text)


class Execution:
    """A learned program in a session. It stays there until the next `Execution` replaces it.

    Parameters
    ----------
    session
        The session with the background.
    clauses
        The program. A rule is known by its position here.
    target
        The relation whose tuples are asked about.
    may_drop_rules
        Whether a relation that is too slow is left only its facts, as it is in learning from
        Aleph's files; see `PrologSession.drop_rules`.

    Attributes
    ----------
    endless
        The examples so far on which some rule ran into the limit on inferences.
    """

    def __init__(
        self,
        session: PrologSession,
        clauses: Sequence[Clause],
        target: Signature,
        may_drop_rules: bool = False,
    ) -> None:
        self._session = session
        self._clauses = clauses
        self._target = target
        self._may_drop_rules = may_drop_rules
        self._learned = {target, *(clause.head.signature for clause in clauses)}
        self._target_rules = [n for n, c in enumerate(clauses) if c.head.signature == target]
        self.endless: list[Row] = []
        texts = list(map(self._rule_text, range(len(clauses))))
        literals = (literal for clause in clauses for literal in clause.body)
        if helper := _RequestWriter().arithmetic(literals):
            texts.append(helper)
        terms = (f"({text.removesuffix('.')})" for text in texts)
        session.run(f"program([{','.join(terms)}])")

    def _rule_text(self, number: int) -> str:
        """Return a rule as a clause of `learned/3`. The writer puts its head in place of `{}`."""
        clause = self._clauses[number]
        variables = ",".join(f"V{variable}" for variable in clause.variables)
        head = f"learned({number},[{variables}],{{}})"
        return _RequestWriter().clause(clause, head, self._wrapper)

    def _wrapper(self, literal: Literal) -> str:
        """Return the goal of `server.pl` through which a literal is called, once it is vetted."""
        if literal.signature in self._learned:
            return "derived({})"
        if not literal.builtin:
            self._session.vet(literal.signature)
        return "background({})"

    def _derive(
        self, row: Row, terms: Sequence[str], wanted: str
    ) -> Iterator[tuple[int, list[list[int]]]]:
        """Return each rule that derives the target with these arguments, and its solutions."""
        name, rules = self._target[0], self._target_rules
        goal = f"{prolog_name(name)},[{','.join(terms)}]"
        raised, found = self._session.run(f"derive({wanted},{rules},{goal},{EXAMPLE_INFERENCES})")
        is_endless = None in found
        endless = [rule for rule, rows in zip(rules, found, strict=True) if rows is None]
        if self._may_drop_rules and self._drop_rules_under(endless):
            return self._derive(row, terms, wanted)
        if raised or is_endless:
            self._session.faults[name] += 1
        if is_endless:
            self.endless.append(row)
        return ((rule, rows) for rule, rows in zip(rules, found, strict=True) if rows)

    def _drop_rules_under(self, rules: Sequence[int]) -> bool:
        """Leave the relations that some rules call only their facts. Return whether any changed."""
        called = relations_read(self._clauses[rule] for rule in rules)
        return sum(self._session.drop_rules(key) for key in called if key not in self._learned) > 0

    def deriving(self, row: Row) -> list[int]:
        """Return the positions of the rules that derive a `row` of the target."""
        return [rule for rule, _ in self._derive(row, list(map(as_prolog, row)), "truth")]

    def covered(self, rows: Sequence[Row]) -> list[int]:
        """Return, for each rule, the set of the `rows` that it derives, with a bit for each."""
        found: list[list[int]] = [[] for _ in self._clauses]
        for position, row in enumerate(rows):
            for rule in self.deriving(row):
                found[rule].append(position)
        return list(map(bitset, found))

    def solutions(self, row: Row, inputs: Sequence[bool]) -> Iterator[Solution]:
        """Yield each derived tuple that agrees with `row` on the arguments marked in `inputs`."""
        terms = [as_prolog(cell) if given else "_" for cell, given in zip(row, inputs, strict=True)]
        for rule, solutions in self._derive(row, terms, "values"):
            names = self._session.constants(term for solution in solutions for term in solution)
            for solution in solutions:
                cells = tuple(map(names.__getitem__, solution))
                arguments = cells[: len(row)]
                values = cells[len(row) :]
                variables = self._clauses[rule].variables
                yield Solution(arguments, rule, list(zip(variables, values, strict=True)))


@contextmanager
def _running(clauses: Sequence[Clause], data: Task, target: Signature) -> Iterator[Execution]:
    """Open a session with the clauses in it. The data must define or declare what they call."""
    assert data.prolog
    with data.prolog.session(Effort()) as session:
        execution = Execution(session, clauses, target, data.bias.is_from_aleph)
        if lacking := session.undefined - {f"{name}/{arity}" for name, arity in data.types}:
            cause = f"the rules need {listing(sorted(lacking))}, which this background lacks"
            raise InputError(cause, "Define it, or give other data.", Place(data.source))
        yield execution


def fired_in_prolog(clauses: Sequence[Clause], data: Task, target: Signature) -> list[list[Row]]:
    """Return, for each of the `clauses`, the examples in `data` that it derives for `target`."""
    rows = [*data.positives, *data.negatives]
    with _running(clauses, data, target) as execution:
        return [list(compress(rows, flags(row_set))) for row_set in execution.covered(rows)]


def confirm_rules(clauses: Sequence[Clause], covered: Sequence[int], task: Task) -> None:
    """Raise `NoAnswerError` unless each clause ends, and derives just its row set in `covered`."""
    with _running(clauses, task, task.head) as execution:
        if execution.covered([*task.positives, *task.negatives]) != covered or execution.endless:
            raise disagreement(clauses)


def solved_in_prolog(clauses: Sequence[Clause], data: Task) -> list[Solution]:
    """Return the tuples that the `clauses` compute from the inputs of the examples in `data`.

    Each comes with its first derivation.
    """
    inputs = data.bias.inputs.get(data.head, [True] * data.head[1])
    by_inputs = {tuple(compress(row, inputs)): row for row in (*data.positives, *data.negatives)}
    found: dict[Row, Solution] = {}
    with _running(clauses, data, data.head) as execution:
        for row in by_inputs.values():
            for solution in execution.solutions(row, inputs):
                found.setdefault(solution.row, solution)
    return list(found.values())


def disagreement(clauses: Sequence[Clause]) -> NoAnswerError:
    """Return the error for `clauses` that act otherwise in SWI-Prolog than in the search."""
    names = dict.fromkeys(t.relation for clause in clauses for t in clause.body if not t.builtin)
    return NoAnswerError(
        "SWI-Prolog does not confirm what the search found, so it is not printed",
        f"One of {listing(names)} loops, or answers otherwise when an output is given, as a cut "
        "can make it do. Declare that argument `in`, or take the relation out of the bias.",
    )
