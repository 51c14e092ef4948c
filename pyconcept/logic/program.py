"""`Program`: a set of relational rules, which is the model that is printed, saved and applied.

Applying one to data is in `evaluate/application.py`, and translating it is in `export/`. Both
are imported only when they are used, which keeps start-up short. The functions at the end are how
the learners make a program.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import or_
from typing import TYPE_CHECKING, Any, NamedTuple

from pyconcept.core.claim import Claim
from pyconcept.core.learned import LearnedModel, recorded_lines
from pyconcept.core.text import Json, counted, html_table, show_name
from pyconcept.core.weights import Cost, Weights
from pyconcept.errors import InputError, Place
from pyconcept.logic.bias import ProgramCosts
from pyconcept.logic.checks import needed
from pyconcept.logic.clause import Clause, Signature, relations_read
from pyconcept.logic.export.asp import AspWriter
from pyconcept.logic.export.writer import ClauseSet
from pyconcept.logic.schema import Schema
from pyconcept.logic.task import ConditionKind, Task

if TYPE_CHECKING:
    from pyconcept.core.scorecard import Scorecard
    from pyconcept.logic.evaluate.application import Application, Prediction


class Provenance(NamedTuple):
    """What a program keeps from being learned or read, and its text does not say."""

    kinds: tuple[ConditionKind, ...] = ()  # the functions that compute relations for its rules
    costs: ProgramCosts = ProgramCosts()
    missed: int = 0  # how many of its mistakes are positives
    rivals: tuple[Clause, ...] = ()  # some rules that lost the selection, for `pyconcept facts`


@dataclass(frozen=True, repr=False)
class Program(LearnedModel[Clause]):
    """Rules for one relation, and for any relation that was invented for it.

    `learn_rules` learns one from a `Task`, and `load` and `parse` read one from its text. It
    prints as that text, and iterates over its rules.

    It pickles as that text too, with its claim and its coverage counts. Functions from
    `Task.with_conditions` are pickled by name, as usual, so they must be importable.

    Parameters
    ----------
    rules : tuple of Clause
        The rules. A tuple is derived if any of them derives it.
    background : tuple of Clause, optional
        The background rules that they need.
    mistakes : int, optional
        How many of the examples that it was learned from it gets wrong.
    head : tuple of (str, int), optional
        The name and the arity of the target, for a program that has no rule to name it.
    in_prolog : bool, default False
        Whether its relations are those of a Prolog background, and may be built in there.
    observed : bool, default False
        Whether the target in a body stands for its known facts, and is no recursive call.
    schema : Schema, optional
        The tables of the database that the rules read.

    Attributes
    ----------
    optimal : bool
        Whether it is proved to be the best `within` the limits of the search.
    claim : Claim
        What was proved. It prints as a sentence.
    notes : tuple of str
        Remarks on how it was learned.
    validation : Validation or None
        The result of cross-validation, if `folds` was given.

    Examples
    --------
    >>> import pyconcept as pc
    >>> program = pc.learn_rules(pc.parse("Cat(tom). Dog(rex).\\n+ Purrs(tom)"))
    >>> program.rules, program.size, program.optimal
    ((IF Cat(x) THEN Purrs(x),), 2, True)
    >>> program.predict(pc.parse("Cat(felix)."))
    [Purrs(felix)]
    """

    rules: tuple[Clause, ...]
    background: tuple[Clause, ...] = ()
    mistakes: int | None = field(default=None, compare=False, kw_only=True)
    head: Signature | None = field(default=None, compare=False, kw_only=True)
    in_prolog: bool = field(default=False, compare=False, kw_only=True)
    observed: bool = field(default=False, kw_only=True)
    schema: Schema = field(default_factory=Schema, compare=False, kw_only=True)
    lone: tuple[tuple[str, Place], ...] = field(default=(), compare=False, kw_only=True)
    _provenance: Provenance = field(default=Provenance(), compare=False, kw_only=True)

    @property
    def within(self) -> str:
        """The limits of the search that learned it, in words."""
        return self.claim.within

    @cached_property
    def target(self) -> Signature | None:
        """The name and the arity of the relation that it defines.

        That is the first relation in a head that no other relation's rule reads.
        """
        heads = [rule.head.signature for rule in self.rules]
        helpers = {
            literal.signature
            for rule in self.rules
            for literal in rule.body
            if literal.signature != rule.head.signature
        }
        return next(iter([key for key in heads if key not in helpers] or heads), self.head)

    @property
    def size(self) -> int:
        """The number of literals in the rules, with their heads. Background rules do not count."""
        return sum(rule.size for rule in self.rules)

    @property
    def cost(self) -> float:
        """Its size plus the `price` of each rule and the cost of its mistakes."""
        costs, missed = self._provenance.costs, self._provenance.missed
        return costs.in_literals(costs.of_rules(self.rules, missed, (self.mistakes or 0) - missed))

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Clause]:
        return iter(self.rules)

    def predict(self, data: Task) -> list[Prediction]:
        """Derive the tuples of the target from some facts.

        Parameters
        ----------
        data : Task
            The facts, from `load` or `parse`. They need no examples.

        Returns
        -------
        list of Prediction
            Every tuple that follows, in order. On a graph, only those that it lacks, with the
            surest first. Over a Prolog background, those that follow from the inputs of the
            data's examples.
        """
        return self._applied_to(_checked(data)).predictions()

    def score(self, data: Task, *, cost: Cost | None = None) -> Scorecard:
        """Compare what the program derives with the labels of some examples.

        Parameters
        ----------
        data : Task
            The facts and the examples, from `load` or `parse`.
        cost : str or dict, optional
            What a mistake on each class costs, as for `learn_rules`. The classes are named
            ``"positive"`` and ``"negative"``.

        Returns
        -------
        Scorecard
            The `accuracy`, each rule's coverage counts, and the examples that are `missed` or
            `wrong`.
        """
        from pyconcept.logic.evaluate.application import check_same_target, labelled_for

        data = labelled_for(self, _checked(data))
        check_same_target(self, data)
        return self._applied_to(data).scorecard().costed(Weights.of(cost, None, data.find_class))

    def _applied_to(self, data: Task) -> Application:
        from pyconcept.logic.evaluate.application import Application

        return Application(self, data, self._provenance.kinds, self.lone)

    _scorecard = score

    def export(self, language: str = "asp") -> str:
        """Translate the rules, and the background rules that they need.

        Parameters
        ----------
        language : {"asp", "prolog", "sql"}, default "asp"
            The language to write. SQL is for rules that were learned from a database.

        Returns
        -------
        str
            The text of a file in that language.
        """
        from pyconcept.logic.export.formats import export

        model = ClauseSet(
            self.rules, self.background, self.target, self.schema, self.in_prolog, self.observed
        )
        return export(model, language)

    def _lines(self) -> list[str]:
        read = relations_read([*self.rules, *self.background])
        lines = self.schema.part(read).lines()
        if not self.rules:
            lines.append("# No rules: nothing is derived.")
            if self.head and not self.schema.outcome:
                name, types = show_name(self.head[0]), ", ".join(["any"] * self.head[1])
                lines += [f"relation {name}({types})", f"target {name}"]
            return lines
        lines += recorded_lines((str(rule), rule._coverage()) for rule in self.rules)
        if self.observed:
            lines.append("allow observed")
        if self.in_prolog:
            lines.append("allow prolog")
        return lines + [f"background {clause}" for clause in self.background]

    def _summary(self) -> list[str]:
        if self.mistakes is None:
            return []
        size = f"{counted(len(self), 'rule')}, size {self.size}"
        if self.mistakes:
            size += f", {counted(self.mistakes, 'mistake')}"
        if self.mistakes or self._provenance.costs.rule:
            size += f", cost {round(self.cost, 2)}"
        judge = "SWI-Prolog" if self.in_prolog else "clingo"
        return [f"{size}. Confirmed by {judge}.", str(self.claim)]

    def _saved(self, language: str | None = None) -> str:
        """Return the text of the program's file, with comments on how it was learned.

        Parameters
        ----------
        language : str, optional
            Another tool's language, as for `export`. By default it is the `.concept` language.
        """
        if language is None:
            return "".join(f"{line}\n" for line in (*self._lines(), *self._remarks()))
        from pyconcept.logic.export.formats import EXPORTS

        text = self.export(language)
        return text + "".join(f"{line}\n" for line in self._remarks(EXPORTS[language].comment))

    def to_json(self) -> dict[str, Json]:
        """Return what `pyconcept learn --json` prints, as a dict."""
        writer = AspWriter([*self.rules, *self.background])  # one writer keeps the names consistent
        return {
            "rules": [rule.to_json() | {"clause": writer.clause(rule)} for rule in self.rules],
            "background": list(map(writer.clause, self.background)),
            "default": None,
            "size": self.size,
            **super().to_json(),
            "mistakes": self.mistakes,
            "cost": self.cost,
            "limits": self.within,
            **({} if self.optimal else {"proved_up_to": self.claim.up_to}),
        }

    def _repr_html_(self) -> str:
        rows = [(" AND ".join(r.conditions), r.head, r._coverage()) for r in self.rules]
        rows += [(" AND ".join(c.conditions), c.head, "background") for c in self.background]
        return html_table(rows, ["IF", "THEN", ""])

    def __getstate__(self) -> dict[str, Any]:
        """Return what the text leaves out. The rivals are not kept."""
        kinds, costs, missed, _ = self._provenance
        return super().__getstate__() | {
            "counts": [(rule.correct, rule.wrong) for rule in self.rules],
            "mistakes": self.mistakes,
            "head": self.head,
            "in_prolog": self.in_prolog,
            "lone": [(name, tuple(place)) for name, place in self.lone],
            "provenance": (kinds, tuple(costs), missed),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        counts, (kinds, costs, missed) = state.pop("counts"), state.pop("provenance")
        pairs = zip(self.rules, counts, strict=True)
        state["rules"] = tuple(replace(rule, correct=p, wrong=n) for rule, (p, n) in pairs)
        state["lone"] = tuple((name, Place(*place)) for name, place in state["lone"])
        state["_provenance"] = Provenance(kinds, ProgramCosts(*costs), missed)
        super().__setstate__(state)


def _checked(data: Task) -> Task:
    if not isinstance(data, Task):
        suggestion = "Give facts such as Mother(mary, ann), read by load or parse."
        raise InputError("relational rules apply to facts, which this data is not", suggestion)
    return data


def provenance(program: Program) -> Provenance:
    """Return what a program keeps from the search that learned it."""
    return program._provenance


def program_for(task: Task, rules: Sequence[Clause]) -> Program:
    """Return some rules as a program, with all that they need of the task to apply elsewhere."""
    reads_target = any(t.signature == task.head for rule in rules for t in rule.body)
    return Program(
        tuple(rules),
        needed(task.background, rules),
        head=task.head,
        observed=task.bias.observed and reads_target,
        schema=task.schema,
        _provenance=Provenance(task.kinds, task.bias.costs.evened()),
    )


def learned_program(
    task: Task,
    rules: Sequence[Clause],
    derived: Sequence[int],
    claim: Claim,
    rivals: Sequence[Clause] = (),
) -> Program:
    """Return the answer of an exact search. `derived` has the set of examples of each rule."""
    positives = (1 << len(task.positives)) - 1

    def with_own_counts(rule: Clause, rows: int) -> Clause:
        if rule.head.signature != task.head:  # it defines an invented relation
            return rule
        right = (rows & positives).bit_count()
        return replace(rule, correct=right, wrong=rows.bit_count() - right)

    mistakes = reduce(or_, derived, 0) ^ positives
    missed = (mistakes & positives).bit_count()
    return replace(
        program_for(task, list(map(with_own_counts, rules, derived))),
        claim=claim,
        mistakes=mistakes.bit_count(),
        _provenance=Provenance(task.kinds, task.bias.costs, missed, tuple(rivals)),
    )


def with_counts(program: Program, card: Scorecard) -> Program:
    """Return a program with the coverage counts and the mistakes from one of its scorecards."""
    records, rules = iter(card.records), []
    for rule in program.rules:
        is_counted = rule.head.signature == program.target
        _, right, wrong = next(records) if is_counted else (None, None, None)
        rules.append(replace(rule, correct=right, wrong=wrong))
    kept = program._provenance._replace(missed=len(card.missed))
    return replace(program, rules=tuple(rules), mistakes=card.mistakes, _provenance=kept)
