"""`Task`: relational data, with its facts, its examples, and the bias for learning from them.

Every reader of relations returns one, whether the source is a `.concept` file, a database, a graph
or Prolog. It is immutable, so options and searches work on changed copies.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from pyconcept.core.effort import Effort
from pyconcept.core.text import NEGATIVE_WORDS, POSITIVE_WORDS, counted, fold, plain, show_name
from pyconcept.errors import InputError, Place, listing, option
from pyconcept.logic.bias import NUMBER, ClauseBias
from pyconcept.logic.clause import UNEQUAL, Clause, Facts, Row, Signature
from pyconcept.logic.evaluate.least_model import least_model
from pyconcept.logic.prolog.background import PrologBackground, PrologFallback
from pyconcept.logic.schema import Schema, StoredColumns
from pyconcept.logic.unlisted import Unlisted

Types = Mapping[Signature, tuple[str, ...]]


class Relation(NamedTuple):
    """A computed relation: its name, the type of each argument, and the tuples that are true."""

    name: str
    types: Sequence[str]
    rows: Iterable[Sequence[str | int]]


class ConditionKind(Protocol):
    """A new kind of condition: any function from a task to relations that rules may then use."""

    def __call__(self, task: Task, /) -> Iterable[Relation]: ...


@dataclass(frozen=True, repr=False)
class Task:
    """Relational data: facts, examples of one relation, and the bias for learning it.

    `load` and `parse` make one. With no `target`, it is just facts to predict on. A relation is
    known by its signature, which is its name and its number of arguments.

    Attributes
    ----------
    facts : dict
        For each signature, the tuples that are true. A tuple holds strings.
    target : tuple of (str, int) or None
        The signature of the relation to learn.
    positives, negatives : sequence of tuple of str
        The examples. If the negatives are too many to list, they are an `Unlisted`.
    types : dict
        For each signature, the type of each argument.
    background : tuple of Clause
        Rules that define more relations.
    world : {"open", "closed", "partial"}
        Whether the tuples that are not listed have been made negative.
    notes : tuple of str
        Remarks on how the data was read.

    Examples
    --------
    >>> import pyconcept as pc
    >>> task = pc.parse("Cat(tom). Dog(rex).\\n+ Purrs(tom)")
    >>> task.target, task.positives, task.rows("Dog")
    (('Purrs', 1), [('tom',)], [('rex',)])
    """

    facts: Facts
    target: Signature | None = None
    positives: Sequence[Row] = ()
    negatives: Sequence[Row] = ()
    types: Types = field(default_factory=dict)
    bias: ClauseBias = field(default_factory=ClauseBias)
    background: tuple[Clause, ...] = ()
    world: str = "open"  # "closed" or "partial", if that has supplied negatives
    kinds: tuple[ConditionKind, ...] = ()
    source: str = field(default="<text>", compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)
    # The constants that other spellings match too, by their `loose_key`. The rest are exact.
    loose: Mapping[str, str] = field(default_factory=dict, compare=False)
    is_graph: bool = False  # some true facts are missing, and those are what is predicted
    schema: Schema = field(default_factory=Schema)
    stored: StoredColumns | None = field(default=None, compare=False)  # a database's own cells
    prolog: PrologBackground | None = None  # in place of facts and background rules
    # If the facts were read from Prolog, that text, for saved rules that need more of it.
    fallback: PrologFallback | None = field(default=None, compare=False)
    missing_bias: str = ""  # the path of a bias.pl that is needed for learning, and is not there

    @property
    def head(self) -> Signature:
        """The signature of the target. Raises `InputError` if the task has none."""
        if self.target is None and self.schema:
            suggestion = f"Name the column to learn with {option('target', 'TABLE.COLUMN')}."
            raise InputError("the database has no target", suggestion, Place(self.source))
        if self.target is None and self.is_graph:
            names = listing(name for name, _ in self.facts)
            suggestion = f"Choose one with {option('target')}: {names}."
            raise InputError("no relation is the target", suggestion, Place(self.source))
        if self.target is None:
            suggestion = "Add examples with a sign, such as: + Daughter(ann, mary)"
            raise InputError("there are facts, but no examples", suggestion, Place(self.source))
        return self.target

    @property
    def latest_notes(self) -> list[str]:
        """The notes, with what SWI-Prolog had to say when it last ran."""
        return [*self.notes, *(self.prolog.notes if self.prolog else ())]

    @property
    def note_on_negatives(self) -> str | None:
        """A warning if there is no negative example, since a rule that always holds then fits."""
        if self.target is None or self.unlisted is not None or self.negatives:
            return None
        warning = "There is no negative example, so nothing keeps a rule from being too general."
        if self.prolog or self.schema.outcome or self.world != "open":
            return f"{warning} Add some."
        closed = option("world", "closed")
        return f"{warning} Add some, or use {closed} to make every unlisted tuple negative."

    def check_has_bias(self) -> None:
        """Raise `InputError` if the task lacks the bias that any search needs."""
        if self.missing_bias:
            cause = "the file does not exist, so rules can be applied here but not learned"
            suggestion = "Declare head_pred and body_pred in it, as in: head_pred(f,1)."
            raise InputError(cause, suggestion, Place(self.missing_bias))

    @property
    def unlisted(self) -> Unlisted | None:
        """The negatives, if they are too many to hold."""
        return self.negatives if isinstance(self.negatives, Unlisted) else None

    @property
    def listed(self) -> Task:
        """The task with only the examples that it holds."""
        return self if self.unlisted is None else replace(self, negatives=self.unlisted.stated)

    def __len__(self) -> int:
        """The number of examples."""
        return len(self.positives) + len(self.negatives)

    @property
    def class_codes(self) -> Sequence[int]:
        """A number for each example's class. The positives come first."""
        return [1] * len(self.positives) + [2] * len(self.negatives)

    def find_class(self, given: object) -> str:
        """Return the class that a name means.

        Parameters
        ----------
        given : object
            ``"positive"`` or ``"negative"``, a word such as yes or no, or a database's own class.

        Returns
        -------
        str
            ``"positive"`` or ``"negative"``.
        """
        word = fold(str(given))
        outcome = self.schema.outcome
        own = fold(outcome.positive) if outcome else "yes"
        if word in ("positive", "negative"):
            return word
        for same, other in ((POSITIVE_WORDS, NEGATIVE_WORDS), (NEGATIVE_WORDS, POSITIVE_WORDS)):
            if word == own or (own in same and word in same | other):
                return "positive" if word == own or word in same else "negative"
        raise InputError(f'"{given}" is not a class', "Name positive or negative.")

    def take(self, rows: Sequence[int]) -> Task:
        """Select some of the examples.

        Parameters
        ----------
        rows : sequence of int
            Their positions, from 0. The positives come first.

        Returns
        -------
        Task
            The task with the same facts, in which the other examples have no label.
        """
        count = len(self.positives)
        positives = [self.positives[row] for row in rows if row < count]
        negatives = [self.negatives[row - count] for row in rows if row >= count]
        return replace(
            self,
            positives=positives,
            negatives=negatives,
            world="partial" if self.world == "partial" else "open",
        )

    def _subjects(self) -> Subjects:
        """Return the examples of an unlisted world in the groups that cross-validation takes."""
        assert self.unlisted is not None
        return Subjects(self, self.unlisted)

    def labelled(self, schema: Schema) -> Task:
        """Make examples of a database's rows that have a class in the target column.

        Parameters
        ----------
        schema : Schema
            The database's tables, with its target column.

        Returns
        -------
        Task
            The task with those examples, and without that column's facts.
        """
        if (outcome := schema.outcome) is None:
            return replace(self, schema=schema)
        facts, types = dict(self.facts), dict(self.types)
        labels = facts.pop(outcome.labels, ())
        if labels and self.stored and not self.schema.outcome:  # it was read as any other column
            labels = self.stored.labels(outcome.labels) or labels
        sides: dict[bool, list[Row]] = {True: [], False: []}
        classes = {label: fold(label) for label in {label for _, label in labels} if label.strip()}
        if not classes:
            cause = f"no row has a class: {show_name(outcome.labels[0])} is empty or missing"
            raise InputError(cause, "Give a database that has it.", Place(self.source))
        positive = fold(outcome.positive)
        for key, label in labels:
            if label in classes:
                sides[classes[label] == positive].append((key,))
        types[outcome.target] = types.pop(outcome.labels)[:1]
        task = replace(self, facts=facts, types=types, schema=schema, target=outcome.target)
        if unknown := len(facts.get((outcome.table, 1), ())) - len(sides[True]) - len(sides[False]):
            task = replace(
                task, notes=(*task.notes, f"Left out {counted(unknown, 'row')} with no class.")
            )
        return replace(task, positives=sides[True], negatives=sides[False])

    def rows(self, relation: str) -> list[Row]:
        """Return the facts of a relation.

        Parameters
        ----------
        relation : str
            Its name.

        Returns
        -------
        list of tuple of str
            Its tuples, without those that background rules derive.
        """
        return [row for (name, _), rows in self.facts.items() if name == relation for row in rows]

    def with_conditions(self, *kinds: ConditionKind) -> Task:
        """Add relations that Python functions compute, for rules to use.

        A program that is learned from the result keeps the functions, and calls them on new data.

        Parameters
        ----------
        *kinds : callable
            Each takes the task, and returns some `Relation` objects.

        Returns
        -------
        Task
            The task with those relations among its facts.
        """
        task = self
        if kinds and self.prolog:
            cause = "a computed relation can't join a Prolog background"
            raise InputError(cause, "Define it in the background itself.", Place(self.source))
        for kind in kinds:
            facts = dict(task.facts)
            types = dict(task.types)
            allowed = list(task.bias.relations)
            compared = list(task.bias.numbers)
            for name, columns, rows in kind(task):
                signature = (name, len(columns))
                if signature in facts or signature == task.target or name == UNEQUAL:
                    raise InputError(f"there is already a relation {name}", "Choose another name.")
                facts[signature] = list(dict.fromkeys(tuple(map(plain, row)) for row in rows))
                if not columns or any(len(row) != len(columns) for row in facts[signature]):
                    suggestion = "Give one type for each argument, and at least one."
                    raise InputError(f"the rows of {name} don't match its types", suggestion)
                types[signature] = task._types_for(columns, facts[signature])
                allowed.append(signature)
                compared += [NUMBER] if NUMBER in columns and NUMBER not in compared else []
            bias = replace(task.bias, relations=tuple(allowed), numbers=tuple(compared))
            task = replace(task, facts=facts, types=types, bias=bias, kinds=(*task.kinds, kind))
        return task

    def _types_for(self, names: Sequence[str], rows: Sequence[Row]) -> tuple[str, ...]:
        """Return the types of a computed relation, given the names that its function chose.

        If the data has no type of some name, it means the type that has that column's constants.
        The data's own types may have been inferred, and then have names that no user knows.
        """
        known = {NUMBER, *(kind for kinds in self.types.values() for kind in kinds)}
        if known.issuperset(names):
            return tuple(names)
        tables = dict(self.facts)
        if self.target:
            tables[self.target] = [*self.positives, *self.listed.negatives]
        type_of = {
            constant: kind
            for key, own in tables.items()
            for row in own
            for constant, kind in zip(row, self.types.get(key, ()), strict=False)
        }

        def meant(place: int, name: str) -> str:
            found = Counter(type_of[row[place]] for row in rows if row[place] in type_of)
            return found.most_common(1)[0][0] if found and name not in known else name

        return tuple(meant(place, name) for place, name in enumerate(names))

    def known(self, effort: Effort | None = None) -> Facts:
        """Return the facts, with all that the background rules derive from them.

        Parameters
        ----------
        effort : Effort, optional
            The budget of the search that asks. By default there is no limit.

        Returns
        -------
        dict
            For each signature, its tuples.
        """
        if not self.background:
            return self.facts
        return {**self.facts, **least_model(self.background, self.facts, effort or Effort())}

    def __str__(self) -> str:
        """Return the text that `parse` reads, or a summary if the language can't state the task."""
        from pyconcept.logic.task_text import is_writable, task_lines

        return "\n".join(task_lines(self)) if is_writable(self) else repr(self)

    def __repr__(self) -> str:
        facts = counted(sum(map(len, self.facts.values())), "fact")
        if self.target is None:
            return f"<Task: {facts}, no examples>"
        signs = f"{len(self.positives):,} positive and {len(self.negatives):,} negative"
        return f"<Task {show_name(self.target[0])}: {facts}, {signs} examples>"


class Subjects:
    """An unlisted world in the pieces that folds take: all the examples of one first argument."""

    def __init__(self, task: Task, world: Unlisted) -> None:
        self._task, self._world = task, world
        listed = (row[0] for row in (*task.positives, *world.stated))
        self._subjects = list(dict.fromkeys([*world.columns[0], *listed]))

    def __len__(self) -> int:
        return len(self._subjects)

    @property
    def class_codes(self) -> Sequence[int]:
        """1 for a subject that has a positive, and 2 for any other."""
        positive = {row[0] for row in self._task.positives}
        return [1 if subject in positive else 2 for subject in self._subjects]

    def take(self, rows: Sequence[int]) -> Task:
        taken = {self._subjects[row] for row in rows}
        positives = [row for row in self._task.positives if row[0] in taken]
        return replace(self._task, positives=positives, negatives=self._world.about(taken))
