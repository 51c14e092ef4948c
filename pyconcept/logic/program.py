"""`Program`: a set of relational rules, which is the model that is printed, saved and applied.

Applying one to data is in `evaluate/application.py`, and translating it is in `export/`. Both
are imported only when they are used, which keeps start-up short. The functions at the end are how
the learners make a program.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from pyconcept.core.claim import Claim
from pyconcept.core.learned import LearnedModel, commented_lines
from pyconcept.core.statistics import TEXTBOOK_ROWS
from pyconcept.core.text import Json, counted, html_table, show_name
from pyconcept.core.weights import Cost, Weights
from pyconcept.errors import InputError, Place
from pyconcept.logic.bias import ProgramCosts
from pyconcept.logic.checks import needed
from pyconcept.logic.clause import (
    Clause,
    Row,
    Signature,
    relations_read,
    show_fact,
    unbound_variables,
)
from pyconcept.logic.counts import Counts, decided_counts, record_lines
from pyconcept.logic.equalities import with_equalities
from pyconcept.logic.export.asp import AspWriter
from pyconcept.logic.export.writer import ClauseSet
from pyconcept.logic.schema import Schema
from pyconcept.logic.task import ConditionKind, Task
from pyconcept.logic.words import in_words

if TYPE_CHECKING:
    from pyconcept.core.scorecard import Scorecard
    from pyconcept.logic.evaluate.application import Application, Prediction

COUNT_AGAIN = "To count them on labelled data: pyconcept score RULES DATA -o FILE"
_COUNTS = "# The examples that each rule was the first to derive in training, for probabilities."


class Provenance(NamedTuple):
    """What a program keeps from being learned or read, and its text does not say."""

    kinds: tuple[ConditionKind, ...] = ()  # the functions that compute relations for its rules
    costs: ProgramCosts = ProgramCosts()
    missed: int = 0  # how many of its mistakes are positives
    rivals: tuple[Clause, ...] = ()  # some rules that lost the selection, for `pyconcept facts`
    decided: tuple[Counts, ...] = ()  # for each rule and last for ELSE; see `counts.py`
    merged: int = 0  # literals that a proof counted, and that `w = 5` has since saved
    # The variables of written rules that may have been meant as constants; see `check_quotes`.
    lone: tuple[tuple[str, Place], ...] = ()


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
    missed : tuple of tuple of str, optional
        For a `partial` program, the positives that it does not derive.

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
    missed: tuple[Row, ...] = field(default=(), compare=False, kw_only=True)
    _provenance: Provenance = field(default=Provenance(), compare=False, kw_only=True)

    @property
    def within(self) -> str:
        """The limits of the search that learned it, in words."""
        return self.claim.within

    @property
    def partial(self) -> bool:
        """Whether it stands in for a program that fits, when none was found. See `missed`."""
        return bool(self.missed)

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
        return sum(rule.size for rule in self.rules) + self._provenance.merged

    @property
    def cost(self) -> float:
        """Its size plus the `price` of each rule and the cost of its mistakes."""
        costs, missed = self._provenance.costs, self._provenance.missed
        mistakes = (0, 0) if self.partial else (missed, (self.mistakes or 0) - missed)
        return costs.in_literals(costs.of(self.size, *mistakes, len(self)))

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
            data's examples. An unsafe rule, such as ``IF x > 5 THEN big(x)``, applies only to the
            data's examples.
        """
        return self._applied_to(_checked(data)).predictions()

    def probabilities(self, data: Task) -> dict[Row, dict[str, float]]:
        """Estimate each tuple's probability of being positive, from the first rule that derives it.

        Parameters
        ----------
        data : Task
            The facts, from `load` or `parse`.

        Returns
        -------
        dict
            For each tuple, the probabilities of the classes ``"positive"`` and ``"negative"``. The
            tuples are those that are derived, and then the other rows of a database's target table,
            or the data's other examples.

        Raises
        ------
        InputError
            If the program has no coverage counts, because it was written or edited by hand.
        """
        estimates = self._estimates()
        derived, others = self._decisions(data)
        surest = {prediction.row: estimates[prediction.rule - 1] for prediction in derived}
        return surest | dict.fromkeys(others, estimates[-1])

    def _estimates(self) -> list[dict[str, float]]:
        """Return the probabilities of the classes under each rule, and last under ELSE."""
        if not self._provenance.decided:
            cause = "probabilities need coverage counts, and these rules have none"
            raise InputError(cause, COUNT_AGAIN)
        return [counts.probabilities() for counts in self._provenance.decided]

    def _decisions(self, data: Task) -> tuple[list[Prediction], list[Row]]:
        """Return the predictions, and the tuples in question that are not derived."""
        if _checked(data).is_graph:
            cause = "on a graph, each prediction has a confidence in place of a probability"
            raise InputError(cause, "Predict without asking for probabilities.")
        application = self._applied_to(data)
        derived = application.predictions()
        rows = {prediction.row for prediction in derived}
        return derived, [row for row in application.in_question() if row not in rows]

    def score(self, data: Task, *, cost: Cost | None = None, by: str | None = None) -> Scorecard:
        """Compare what the program derives with the labels of some examples.

        Parameters
        ----------
        data : Task
            The facts and the examples, from `load` or `parse`.
        cost : str or dict, optional
            What a mistake on each class costs, as for `learn_rules`. The classes are named
            ``"positive"`` and ``"negative"``.
        by : str, optional
            A column of the target's table, or a relation from an example's first argument to a
            value. The scorecard's `groups` then give separate results for each value.

        Returns
        -------
        Scorecard
            The `accuracy`, each rule's coverage counts, and the examples that are `missed` or
            `wrong`.
        """
        from pyconcept.logic.evaluate.application import check_same_target, labelled_for

        data = labelled_for(self, _checked(data))
        check_same_target(self, data)
        card = self._applied_to(data).scorecard()._costed(Weights.of(cost, None, data.find_class))
        if by is None:
            return card
        from pyconcept.logic.evaluate.groups import with_groups

        return with_groups(card, data, by)

    def _applied_to(self, data: Task) -> Application:
        from pyconcept.logic.evaluate.application import Application

        return Application(self, data, self._provenance.kinds, self._provenance.lone)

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
                name = show_name(self.head[0])
                types = ", ".join(["any"] * self.head[1])
                lines += [f"relation {name}({types})", f"target {name}"]
            return lines
        covered = commented_lines((str(rule), rule._coverage(self._base_rate)) for rule in self)
        for rule, line in zip(self.rules, covered, strict=True):
            words = in_words(rule, self.schema)
            lines += [f"# {words}", line] if words else [line]
        if self.observed:
            lines.append("allow observed")
        if any(map(unbound_variables, self.rules)):
            lines.append("allow unsafe")
        if self.in_prolog:
            lines.append("allow prolog")
        return lines + [f"background {clause}" for clause in self.background]

    @property
    def _base_rate(self) -> float | None:
        """The share of positives, where it is worth printing: for noisy rules on many examples."""
        decided = self._provenance.decided
        total = sum(map(sum, decided))
        is_noisy = any(rule.wrong for rule in self.rules)
        if total <= TEXTBOOK_ROWS or not (is_noisy or self.schema):
            return None
        return sum(counts.positives for counts in decided) / total

    def _record_lines(self) -> list[str]:
        decided = self._provenance.decided
        return ["", _COUNTS, *record_lines(self.rules, self.background, decided)] if decided else []

    def __str__(self) -> str:
        """Return the text that `parse` reads. Rules that are uncertain come with their counts."""
        is_uncertain = self.schema or any(rule.wrong for rule in self.rules)
        return "\n".join([*self._lines(), *(self._record_lines() if is_uncertain else ())])

    def _summary(self) -> list[str]:
        if self.mistakes is None:
            return []
        size = f"{counted(len(self), 'rule')}, size {self.size}"
        if self.partial:
            size += f", {counted(len(self.missed), 'positive')} missed"
        elif self.mistakes:
            size += f", {counted(self.mistakes, 'mistake')}"
        if self._provenance.costs.rule or (self.mistakes and not self.partial):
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
            lines = (*self._lines(), *self._remarks(), *self._record_lines())
            return "".join(f"{line}\n" for line in lines)
        from pyconcept.logic.export.formats import EXPORTS

        text = self.export(language)
        return text + "".join(f"{line}\n" for line in self._remarks(EXPORTS[language].comment))

    def to_json(self) -> dict[str, Json]:
        """Return what `pyconcept learn --json` prints, as a dict."""
        writer = AspWriter([*self.rules, *self.background])  # one writer keeps the names consistent
        rules = [rule.to_json() | {"clause": writer.clause(rule)} for rule in self.rules]
        for rule, described in zip(self.rules, rules, strict=True):
            if words := in_words(rule, self.schema):
                described["words"] = words
        missed = [show_fact(self.target[0], row) for row in self.missed if self.target]
        return {
            "rules": rules,
            "background": list(map(writer.clause, self.background)),
            "default": None,
            "size": self.size,
            **super().to_json(),
            "mistakes": self.mistakes,
            "cost": self.cost,
            "limits": self.within,
            **({"partial": True, "missed": missed} if self.partial else {}),
            **({} if self.optimal else {"proved_up_to": self.claim.up_to}),
        }

    def _repr_html_(self) -> str:
        rows = [(" AND ".join(r.conditions), r.head, r._coverage()) for r in self.rules]
        rows += [(" AND ".join(c.conditions), c.head, "background") for c in self.background]
        return html_table(rows, ["IF", "THEN", ""])

    def __getstate__(self) -> dict[str, Any]:
        """Return what the text leaves out. The rivals are not kept."""
        kept = self._provenance
        return super().__getstate__() | {
            "counts": [(rule.correct, rule.wrong) for rule in self.rules],
            "mistakes": self.mistakes,
            "head": self.head,
            "in_prolog": self.in_prolog,
            "lone": [(name, tuple(place)) for name, place in kept.lone],
            "missed": self.missed,
            "decided": list(map(tuple, kept.decided)),
            "provenance": (kept.kinds, tuple(kept.costs), kept.missed, kept.merged),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        counts, (kinds, costs, missed, merged) = state.pop("counts"), state.pop("provenance")
        pairs = zip(self.rules, counts, strict=True)
        state["rules"] = tuple(replace(rule, correct=p, wrong=n) for rule, (p, n) in pairs)
        lone = tuple((name, Place(*place)) for name, place in state.pop("lone"))
        decided = tuple(Counts(*counts) for counts in state.pop("decided"))
        kept = Provenance(kinds, ProgramCosts(*costs), missed, (), decided, merged, lone)
        state["_provenance"] = kept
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


def with_provenance(program: Program, **changes: Any) -> Program:
    """Return a program with some fields of its `Provenance` changed."""
    return replace(program, _provenance=program._provenance._replace(**changes))


def with_decided(program: Program, covered: Iterable[Counts], decided: Iterable[Counts]) -> Program:
    """Return a program with what each rule covers, and with what each rule and ELSE decide.

    The rules of an invented relation get no coverage counts, since they derive no examples.
    """
    rules = [
        replace(rule, correct=right, wrong=wrong) if rule.head.signature == program.target else rule
        for rule, (right, wrong) in zip(program.rules, covered, strict=True)
    ]
    return with_provenance(replace(program, rules=tuple(rules)), decided=tuple(decided))


def learned_program(
    task: Task,
    rules: Sequence[Clause],
    derived: Sequence[int],
    claim: Claim,
    rivals: Sequence[Clause] = (),
) -> Program:
    """Return the answer of an exact search. `derived` has the set of examples of each rule."""
    examples = len(task.positives), len(task.negatives)
    covered = [decided_counts([rows], *examples)[0] for rows in derived]
    *decided, otherwise = decided_counts(derived, *examples)
    mistakes = otherwise.positives + sum(counts.negatives for counts in decided)
    program = replace(program_for(task, rules), claim=claim, mistakes=mistakes)
    program = with_decided(program, covered, [*decided, otherwise])
    costs, missed = task.bias.costs, otherwise.positives
    return with_provenance(program, costs=costs, missed=missed, rivals=tuple(rivals))


def with_counts(program: Program, card: Scorecard) -> Program:
    """Return a program with the coverage counts and the mistakes from one of its scorecards."""
    records = iter(card.records)  # of the target's own rules
    covered = [
        Counts(*next(records)[1:]) if rule.head.signature == program.target else Counts(0, 0)
        for rule in program.rules
    ]
    decided = (Counts(met["positive"], met["negative"]) for _, met in card._ranks)
    program = replace(with_decided(program, covered, decided), mistakes=card.mistakes)
    return with_provenance(program, missed=len(card.missed))


def with_short_equalities(program: Program, task: Task) -> Program:
    """Return a learned program with `w = 5` for `w > 4 AND w <= 5` on the task's whole numbers.

    A proof has counted both thresholds, so a proved program keeps its size.
    """
    facts = dict(task.facts)
    if task.bias.unsafe or task.bias.unsafe_when_narrower:  # the examples give values too
        facts[task.head] = [*facts.get(task.head, ()), *task.positives, *task.negatives]
    shorter = replace(program, rules=tuple(with_equalities(rule, facts) for rule in program))
    if shorter.size == program.size or not program.optimal:
        return shorter
    note = "In the size, an equality with a number counts as the two thresholds that it stands for."
    shorter = with_provenance(shorter, merged=program.size - shorter.size)
    return replace(shorter, notes=(*program.notes, note))
