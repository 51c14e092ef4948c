"""A set of relational rules: the model that is printed, saved and applied."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product, starmap
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.learned import LearnedModel, recorded_lines
from pyconcept.core.text import Json, counted, fold, html_table, show_name
from pyconcept.core.weights import Cost, Weights
from pyconcept.errors import InputError, Place, did_you_mean, listing
from pyconcept.logic.bias import ProgramCosts
from pyconcept.logic.checks import check_quotes, needed
from pyconcept.logic.clause import (
    Clause,
    Facts,
    Literal,
    Row,
    Signature,
    show_fact,
    variable_name,
)
from pyconcept.logic.constants import loose_key, numeral, sorted_rows
from pyconcept.logic.evaluate.least_model import Bindings, firings, merged
from pyconcept.logic.export.asp import AspWriter
from pyconcept.logic.export.formats import EXPORTS, export
from pyconcept.logic.export.writer import ClauseSet
from pyconcept.logic.features import allowing
from pyconcept.logic.link_prediction import missing_facts
from pyconcept.logic.schema import Outcome, Schema
from pyconcept.logic.task import ConditionKind, Task
from pyconcept.logic.world import in_world

if TYPE_CHECKING:
    from pyconcept.core.scorecard import Scorecard

_ROWS = " "  # a relation that no data can have


class Prediction(NamedTuple):
    """A tuple that a program derives, the first rule that does, and its variables' values."""

    relation: str
    row: Row
    rule: int  # from 1
    bindings: dict[str, str]
    confidence: float | None = None  # of a graph's missing fact; its rule is then the surest

    def __repr__(self) -> str:
        return show_fact(self.relation, self.row)


@dataclass(frozen=True, repr=False)
class Program(LearnedModel[Clause]):
    """Rules for one relation, and for any that was invented for it.

    A learned program says whether it is `optimal`, and `within` which limits.
    """

    rules: tuple[Clause, ...]
    background: tuple[Clause, ...] = ()
    kinds: tuple[ConditionKind, ...] = field(default=(), compare=False)
    mistakes: int | None = field(default=None, compare=False)
    missed: int = field(default=0, compare=False, kw_only=True)  # the mistakes that are positives
    costs: ProgramCosts = field(default_factory=ProgramCosts, compare=False, kw_only=True)
    rivals: tuple[Clause, ...] = field(default=(), compare=False)  # some that were not selected
    lone: tuple[tuple[str, Place], ...] = field(default=(), compare=False)  # see `check_quotes`
    head: Signature | None = field(default=None, compare=False)  # the target, if no rule names it
    in_prolog: bool = field(default=False, compare=False)  # learned over a Prolog background
    observed: bool = False  # in a body, the target stands for its known facts
    schema: Schema = field(default_factory=Schema, compare=False)  # of the database that it reads

    @staticmethod
    def of(task: Task, rules: Sequence[Clause]) -> Program:
        """Rules for a task, with what they need of it to be applied elsewhere."""
        observed = task.bias.observed and any(
            t.signature == task.head for r in rules for t in r.body
        )
        program = Program(tuple(rules), needed(task.background, rules), task.kinds, head=task.head)
        return replace(program, observed=observed, schema=task.schema)

    @property
    def within(self) -> str:
        return self.claim.within

    @cached_property
    def target(self) -> Signature | None:
        """The first relation in a head that no other relation's rule reads."""
        heads = [rule.head.signature for rule in self.rules]
        read = {
            literal.signature
            for rule in self.rules
            for literal in rule.body
            if literal.signature != rule.head.signature
        }
        return next((key for key in [*(k for k in heads if k not in read), *heads]), self.head)

    @property
    def size(self) -> int:
        """The literals, heads included. Background rules are free."""
        return sum(rule.size for rule in self.rules)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Clause]:
        return iter(self.rules)

    def predict(self, data: Task) -> list[Prediction]:
        """Every tuple of the target that follows from the data's facts, in order.

        On a graph, only those that it lacks, the surest first. Over a Prolog background, those
        that follow from the inputs of the data's examples.
        """
        if self._is_observing(data):
            return replace(self, observed=True).predict(data)
        data = _as_given(data).able_to_run([*self.rules, *self.background])
        clauses, facts = self._applied_to(data)
        if data.prolog:
            from pyconcept.logic.prolog.execution import solved_in_prolog

            return [
                Prediction(data.head[0], row, rule + 1, {variable_name(v): c for v, c in values})
                for row, rule, values in solved_in_prolog(clauses, data)
            ]
        seen = self.target if self.observed else None
        fired = firings(clauses, facts, Effort(), observed=seen)
        derived = {k: rows for k, rows in merged(clauses, fired, facts).items() if k != seen}
        bindings = Bindings({**facts, **derived}, seen)
        own = {k: fired[k] for k, rule in enumerate(self.rules) if self._is_target(rule)}

        def predicted(row: Row, rule: int, confidence: float | None = None) -> Prediction:
            values = sorted(bindings.of(clauses[rule], row).items())
            named = {variable_name(variable): value for variable, value in values}
            return Prediction(clauses[rule].head.relation, row, rule + 1, named, confidence)

        if data.is_graph:
            key = self._target_in(data)
            known = data.facts.get(key, data.positives) if key else ()
            return list(starmap(predicted, missing_facts(own, known)))
        first = {row: rule for rule in reversed(own) for row in own[rule]}
        return [predicted(row, first[row]) for row in sorted_rows(first)]

    def _target_in(self, data: Task) -> Signature | None:
        """The target as the data spells it, if it has it."""
        name, arity = self.target or ("", 0)
        keys = [*data.facts, *([data.target] if data.target else [])]
        return next((key for key in keys if (fold(key[0]), key[1]) == (fold(name), arity)), None)

    def _is_observing(self, data: Task) -> bool:
        """Whether rules that don't say so read the known facts, as any do on triples."""
        is_known = _as_given(data).is_graph and self._target_in(data) in data.facts
        return is_known and data.bias.observed and not self.observed

    def score(self, data: Task, *, cost: Cost | None = None) -> Scorecard:
        """The program's record on the data's examples, as clingo or SWI-Prolog evaluates it."""
        from pyconcept.core.scorecard import Record, Scorecard

        if self._is_observing(data):
            return replace(self, observed=True).score(data, cost=cost)
        name, arity = (data := self.examples_in(data)).head
        target = self.target or data.head
        if (fold(name), arity) != (fold(target[0]), target[1]):
            cause = f"the rules are for {_shown(target)}, the examples of {_shown(data.head)}"
            raise InputError(cause, "Score rules on their own relation.", Place(data.source))
        data = _as_given(data).able_to_run([*self.rules, *self.background])
        clauses, facts = self._applied_to(data)
        negatives, seen = data.listed.negatives, target if self.observed else None
        if data.prolog:
            from pyconcept.logic.prolog.execution import fired_in_prolog

            fired = fired_in_prolog(clauses, data, target)
        else:
            asked = (target, [*data.positives, *negatives])
            fired = firings(clauses, facts, Effort(), asked, seen)
        own = {k: fired[k] for k, rule in enumerate(self.rules) if self._is_target(rule)}
        derived = {row for rows in own.values() for row in rows}
        right, wrong = map(derived.intersection, (data.positives, negatives))
        missed = [row for row in data.positives if row not in derived]
        others, unlisted, named = [0] * len(own), 0, list[Row]()
        if data.unlisted:
            from pyconcept.logic.evaluate.unlisted_score import wrong_tuples

            model = {k: rows for k, rows in merged(clauses, fired, facts).items() if k != seen}
            rules = [clauses[k] for k in own]
            others, unlisted, named = wrong_tuples(rules, {**facts, **model}, data.unlisted)
        spared = len(data.negatives) - len(wrong) - unlisted
        records = [
            Record(
                str(self.rules[k]), len(right.intersection(r)), len(wrong.intersection(r)) + more
            )
            for (k, r), more in zip(own.items(), others, strict=True)
        ]
        outcomes = product(("positive", "negative"), ("positive", "negative"))
        counts = (len(right), len(missed), len(wrong) + unlisted, spared)
        confusion = Counter[tuple[str, str | None]](dict(zip(outcomes, counts, strict=True)))
        default = Record("not derived", spared, len(missed))
        named = sorted_rows([*wrong, *named])
        card = Scorecard((*records, default), confusion, 0, missed, named, "positive")
        return card.costed(Weights.of(cost, None, data.find_class))

    scorecard = score  # which gives no warning

    def examples_in(self, data: Task) -> Task:
        """The data; a database or a graph that was given no target gets that of the rules."""
        if _as_given(data).is_graph and not data.target and (key := self._target_in(data)):
            return in_world(replace(data, target=key, positives=data.facts[key]), data.world)
        if data.target or not (data.schema and self.schema.outcome):
            return data
        table, column, positive = self.schema.outcome
        names = {fold(name): name for name, _ in data.facts}
        if origin := data.schema.origin((names.get(fold(f"{table}.{column}"), ""), 2)):
            table, column = origin.table.name, origin.arguments[1][0]
        return data.labelled(replace(data.schema, outcome=Outcome(table, column, positive)))

    def recorded(self, card: Scorecard) -> Program:
        """The program with the records of a score of it."""
        records, rules = iter(card.records), []
        for rule in self.rules:
            _, right, wrong = next(records) if self._is_target(rule) else (None, None, None)
            rules.append(replace(rule, correct=right, wrong=wrong))
        return replace(self, rules=tuple(rules), mistakes=card.mistakes, missed=len(card.missed))

    def _is_target(self, rule: Clause) -> bool:
        return rule.head.signature == self.target

    def _respelled(self, data: Task) -> list[Clause]:
        """The rules, with each constant that the data has as a bare word spelled as it is there."""
        own = [*self.rules, *self.background]
        named = any(isinstance(a, str) for c in own for t in (c.head, *c.body) for a in t.arguments)
        if not ((named and data.loose) or self.lone):
            return own
        cells = {cell for rows in data.facts.values() for row in rows for cell in row}
        if self.lone:
            check_quotes(self.lone, set(map(fold, cells)))

        def constant(text: str) -> str:
            if text in cells:
                return text
            return data.loose.get(loose_key(text)) or data.loose.get(numeral(text) or text, text)

        def spelled(literal: Literal) -> Literal:
            terms = (t if isinstance(t, int) else constant(t) for t in literal.arguments)
            return replace(literal, arguments=tuple(terms))

        return [Clause(spelled(clause.head), tuple(map(spelled, clause.body))) for clause in own]

    def _applied_to(self, data: Task) -> tuple[list[Clause], Facts]:
        """The clauses to evaluate, and the data's facts under this program's spellings."""
        kinds = [kind for kind in self.kinds if kind not in _as_given(data).kinds]
        data = data.with_conditions(*kinds)
        if self.observed and data.schema:
            data = allowing(self.examples_in(data), observed=True)
        own = self._respelled(data)
        defined = {clause.head.signature for clause in own}
        theirs = [clause for clause in data.background if clause.head.signature not in defined]
        clauses = [*own, *needed(theirs, own)]
        facts = dict(data.facts)
        folded = {(fold(name), arity): rows for (name, arity), rows in data.facts.items()}
        folded |= {short: facts[key] for short, key in data.schema.short_names(facts).items()}
        for name, arity in {t.signature for clause in clauses for t in clause.body}:
            if (name, arity) not in data.types and (fold(name), arity) in folded:
                facts.setdefault((name, arity), folded[fold(name), arity])
        for rule in self.rules:
            if not (self.observed and self._is_target(rule)):
                facts.pop(rule.head.signature, None)  # a prediction never rests on the answers
        if not data.prolog:
            _check_relations(clauses, {*facts, *data.types}, data.source)
        if outcome := self.schema.outcome:  # a link to nowhere is no row, so it gets no class
            rows = next(
                (r for (n, _), r in data.facts.items() if fold(n) == fold(outcome.table)), ()
            )
            facts[_ROWS, 1] = rows
            clauses = [
                Clause(c.head, (*c.body, Literal(_ROWS, c.head.arguments)))
                if self._is_target(c)
                else c
                for c in clauses
            ]
        return clauses, facts

    def export(self, language: str = "asp") -> str:
        """The rules and their background rules as `asp`, `prolog` or `sql`."""
        model = ClauseSet(
            self.rules, self.background, self.target, self.schema, self.in_prolog, self.observed
        )
        return export(model, language)

    def lines(self) -> list[str]:
        """The program in the language, with each rule's record as a comment."""
        read = (t.signature for clause in (*self.rules, *self.background) for t in clause.body)
        lines = self.schema.part(read).lines()
        if not self.rules:
            lines.append("# No rules: nothing is derived.")
            if self.head and not self.schema.outcome:
                name, types = show_name(self.head[0]), ", ".join(["any"] * self.head[1])
                lines += [f"relation {name}({types})", f"target {name}"]
            return lines
        own = recorded_lines((str(rule), rule.record()) for rule in self.rules)
        own += ["allow observed"] if self.observed else []
        own += ["allow prolog"] if self.in_prolog else []
        return lines + own + [f"background {clause}" for clause in self.background]

    @property
    def cost(self) -> float:
        """Its size, plus what its mistakes cost."""
        cost = self.costs.of(self.size, self.missed, (self.mistakes or 0) - self.missed)
        return cost if self.costs.literal == 1 else cost / self.costs.literal

    def summary(self) -> list[str]:
        if self.mistakes is None:
            return []
        size = f"{counted(len(self), 'rule')}, size {self.size}"
        if self.mistakes:
            size += f", {counted(self.mistakes, 'mistake')}, cost {round(self.cost, 2)}"
        judge = "SWI-Prolog" if self.in_prolog else "clingo"
        return [f"{size}. Confirmed by {judge}.", str(self.claim)]

    def saved(self, language: str | None = None) -> str:
        if language is None:
            return "".join(f"{line}\n" for line in (*self.lines(), *self.remarks()))
        text = self.export(language)
        return text + "".join(f"{line}\n" for line in self.remarks(EXPORTS[language].comment))

    def _repr_html_(self) -> str:
        rows = [(" AND ".join(map(str, r.body)), r.head, r.record()) for r in self.rules]
        rows += [(" AND ".join(map(str, c.body)), c.head, "background") for c in self.background]
        return html_table(rows, ["IF", "THEN", ""])

    def to_json(self) -> dict[str, Json]:
        writer = AspWriter([*self.rules, *self.background])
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


def _check_relations(clauses: list[Clause], known: set[Signature], source: str) -> None:
    """To take a missing relation as empty would give a wrong answer that looks right."""
    known = known | {clause.head.signature for clause in clauses}
    read = dict.fromkeys(t.signature for c in clauses for t in c.body if not t.builtin)
    if absent := [key for key in read if key not in known]:
        mend = did_you_mean(
            absent[0][0], sorted({name for name, _ in known} - {n for n, _ in read})
        )
        mend += "Add what is missing. A relation with no facts can be declared with `relation`."
        cause = f"the rules need {listing(map(_shown, absent))}, which the data lacks"
        raise InputError(cause, mend, Place(source))


def _shown(signature: Signature) -> str:
    return f"{show_name(signature[0])}({listing('_' * signature[1])})"


def _as_given(data: Task) -> Task:
    if not isinstance(data, Task):
        mend = "Give facts such as Mother(mary, ann), read by load or parse."
        raise InputError("relational rules apply to facts, which this data is not", mend)
    return data
