"""What the two kinds of space over relations share: single clauses, and sets of them.

Both read atoms in the same way, change their examples in the same way, and look for the next query
among the same atoms.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, product
from math import prod
from typing import TYPE_CHECKING, NamedTuple, Self

from pyconcept.core.lazy import computed_once
from pyconcept.errors import InputError
from pyconcept.logic.clause import Clause, Row, show_fact
from pyconcept.logic.task import Task
from pyconcept.logic.world import columns_of
from pyconcept.spaces.answers import H
from pyconcept.spaces.base import AS_GIVEN, Space
from pyconcept.spaces.clauses.reading import atoms_in, read_atom
from pyconcept.spaces.queries import QuerySearch, Split, Voters
from pyconcept.spaces.single_rule import agreed_sign, sign_of

if TYPE_CHECKING:
    from pyconcept.spaces.where.parser import OperandReaders

# The default budget for the next query, in steps; one rule's vote on one atom takes about one.
# Raising it tries more atoms.
_QUERY_STEPS = 20_000_000


class VotersSummary(NamedTuple):
    """What to say about the members that choose the next query."""

    size_text: str
    complete: bool  # whether they are all the members
    notes: list[str]


class TaskSpace(Space[H, Row, str]):
    """A version space whose instances are atoms of a task's target."""

    data: Task

    @abstractmethod
    def _voters_summary(self) -> VotersSummary:
        """Return the description of `_voters`, which may be only the shorter members."""

    @abstractmethod
    def _on(self, task: Task) -> Self:
        """Return the space with the same options and query, for a task with other examples."""

    @computed_once
    def _columns(self) -> list[Sequence[str]]:
        """The known constants for each argument of the target."""
        return columns_of(self.data, self.data.known(self._effort()))

    @computed_once
    def _constants(self) -> dict[str, None]:
        examples = (*self.data.positives, *self.data.listed.negatives)
        return dict.fromkeys(chain(*self._columns, *examples))

    def _read_instance(self, given: object) -> Row:
        return read_atom(given, self.data, self._constants).row

    def _read_instances(self, given: object) -> Sequence[Row]:
        return list(map(self._read_instance, atoms_in(given)))

    def _read_example(self, given: object, label: object) -> tuple[Row, bool]:
        """Return an example's arguments, and whether it is positive."""
        row, own_sign = read_atom(given, self.data, self._constants)
        signs = [] if own_sign is None else [own_sign]
        if label is not AS_GIVEN:
            sign = sign_of(label)
            signs.append(self.data.find_class(label) == "positive" if sign is None else sign)
        return row, agreed_sign(*signs)

    def _added(self, instance: object, label: object) -> Self:
        return self._on(_with_example(self.data, *self._read_example(instance, label)))

    def _retracted(self, position: int) -> Self:
        return self._on(_without_example(self.data, position))

    def _operand_readers(self) -> OperandReaders:
        from pyconcept.spaces.where.relations import relation_readers

        return relation_readers(self.data, self._read_instance, self._read_member)

    def _show(self, instance: Row) -> str:
        return show_fact(self.data.head[0], instance)

    def _check_same_target(self, other: TaskSpace[H]) -> None:
        if self.data.head != other.data.head:
            targets = " and ".join(f"{name}/{n}" for name, n in (self.data.head, other.data.head))
            raise InputError(f"the spaces are for {targets}", "Give spaces for the same relation.")

    def _best_atom(self, voters: Voters[Row], rules: int) -> Split[Row]:
        """Try the unlabelled atoms of known constants, and then the examples.

        Each atom has to be put to so many `rules`, which decides how many atoms are tried.
        """
        task, (subjects, *others) = self.data, self._columns
        examples = [*task.positives, *task.listed.negatives]
        labelled = set(examples)
        # In a large closed or partial world, every atom about these subjects has a label already.
        settled = set(task.unlisted.columns[0] if task.unlisted else ())
        open_atoms = product([subject for subject in subjects if subject not in settled], *others)
        atoms = chain((row for row in open_atoms if row not in labelled), examples)
        effort, size = self._effort(), prod(map(len, self._columns))
        most = effort.steps(1 + _QUERY_STEPS // rules) or size + len(examples)
        are_all = size <= most and not task.unlisted
        return QuerySearch(voters, effort, self._batch).among(islice(atoms, most), are_all=are_all)


def has_threshold(rule: Clause) -> bool:
    """Return whether a rule compares a variable with a number."""
    comparisons = (literal for literal in rule.body if literal.relation in ("<", "<=", ">", ">="))
    return any(isinstance(term, str) for literal in comparisons for term in literal.arguments)


def _with_example(task: Task, row: Row, is_positive: bool) -> Task:
    """Return a task with one more example, which is the last one with its sign."""
    if is_positive:
        return replace(task, positives=[*task.positives, row])
    if world := task.unlisted:
        negatives = replace(world, labelled=[*world.labelled, row], stated=[*world.stated, row])
        return replace(task, negatives=negatives)
    return replace(task, negatives=[*task.negatives, row])


def _without_example(task: Task, position: int) -> Task:
    """Return a task in which one example has no label. Positions count from 0."""
    if not (world := task.unlisted):
        return task.take([k for k in range(len(task)) if k != position])
    if position < len(task.positives):
        return replace(task, positives=[r for k, r in enumerate(task.positives) if k != position])
    position -= len(task.positives)
    stated = [row for k, row in enumerate(world.stated) if k != position]
    negatives = replace(world, labelled=[*world.labelled, world[position]], stated=stated)
    return replace(task, negatives=negatives)
