"""Apply a program to data that it may not have been learned from: `predict` and `score`.

New data can spell names in another letter case, lack a computed relation, or contain the answers.
`Application` first fits the rules and the facts to each other. clingo then computes the least model
(`least_model.py`), or SWI-Prolog runs the rules if the background needs it.

Fitting means respelling the rules' constants as the data has them, finding each relation under its
name in the data, and removing any facts of the target, so that a prediction can't rest on the
answer. A rule *fires* on the tuples that it derives. The target is *observed* if, in a body, it
stands for its known facts and is no recursive call.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.text import fold, show_name
from pyconcept.errors import InputError, Place, did_you_mean, listing
from pyconcept.logic.checks import EXAMPLES, check_quotes, needed, on_examples
from pyconcept.logic.clause import (
    Clause,
    Facts,
    Literal,
    Row,
    Signature,
    relations_read,
    show_fact,
    variable_name,
)
from pyconcept.logic.constants import loose_key, numeral, sorted_rows
from pyconcept.logic.evaluate.bindings import Bindings
from pyconcept.logic.evaluate.least_model import AggregateValues, firings, merged
from pyconcept.logic.evaluate.link_prediction import missing_facts
from pyconcept.logic.features import allowing
from pyconcept.logic.literal import Aggregate, inlined, unnested
from pyconcept.logic.prolog.background import is_provided
from pyconcept.logic.schema import Outcome
from pyconcept.logic.task import ConditionKind, Task
from pyconcept.logic.world import in_world

if TYPE_CHECKING:
    from pyconcept.core.scorecard import Rank, Scorecard
    from pyconcept.logic.program import Program

_ROWS = " "  # a relation that no data can have: the keys of the rows of the target's table


class Prediction(NamedTuple):
    """A tuple that a program derives. It prints as a fact.

    Attributes
    ----------
    relation : str
        The name of the target.
    row : tuple of str
        The arguments.
    rule : int
        The first rule that derives it, counted from 1. On a graph it is the surest such rule.
    bindings : dict
        A value for each variable of that rule, under which its body is true. An aggregate that
        has no variable is listed under its function, such as ``"COUNT"``.
    confidence : float or None
        On a graph, an estimate of the chance that the missing fact is true.
    """

    relation: str
    row: Row
    rule: int
    bindings: dict[str, str]
    confidence: float | None = None

    def __repr__(self) -> str:
        return show_fact(self.relation, self.row)


def labelled_for(program: Program, data: Task) -> Task:
    """Return the data with its examples. A database or graph with no target gets the program's."""
    if data.is_graph and not data.target and (key := _target_in(program, data)):
        return in_world(replace(data, target=key, positives=data.facts[key]), data.world)
    if data.target or not (data.schema and program.schema.outcome):
        return data
    table, column, positive = program.schema.outcome
    names = {fold(name): name for name, _ in data.facts}
    if origin := data.schema.origin((names.get(fold(f"{table}.{column}"), ""), 2)):
        table, column = origin.table.name, origin.arguments[1][0]  # as this database spells them
    return data.labelled(replace(data.schema, outcome=Outcome(table, column, positive)))


def _target_in(program: Program, data: Task) -> Signature | None:
    """Return the program's target as the data spells it, or None if the data lacks it."""
    name, arity = program.target or ("", 0)
    keys = [*data.facts, *([data.target] if data.target else [])]
    return next((key for key in keys if (fold(key[0]), key[1]) == (fold(name), arity)), None)


class Application:
    """One program, fitted to one set of data.

    Parameters
    ----------
    kinds
        The functions that compute relations which the rules may read.
    lone
        The variables of written rules that may have been meant as constants; see `check_quotes`.
    """

    def __init__(
        self,
        program: Program,
        data: Task,
        kinds: Sequence[ConditionKind],
        lone: Sequence[tuple[str, Place]],
    ) -> None:
        self._program, self._lone = program, lone
        own = [*program.rules, *program.background]
        self._data = _with_columns_as_learned(_able_to_run(data, own), program, own)
        # On a graph, the target in a body means its known facts even if the rules do not say so.
        has_known_facts = data.is_graph and _target_in(program, data) in data.facts
        is_observed = program.observed or (has_known_facts and data.bias.observed)
        self._observed = program.target if is_observed else None
        # The positions of the target's own rules, as opposed to an invented relation's.
        self._own = [k for k, r in enumerate(program.rules) if r.head.signature == program.target]
        computed = self._data.with_conditions(*(kind for kind in kinds if kind not in data.kinds))
        self._clauses, self._facts = self._fitted_to(computed)

    def predictions(self) -> list[Prediction]:
        """Return what `Program.predict` does."""
        data, clauses = self._data, self._clauses
        if data.prolog:
            from pyconcept.logic.prolog.execution import solved_in_prolog

            return [
                Prediction(data.head[0], row, rule + 1, {variable_name(v): c for v, c in values})
                for row, rule, values in solved_in_prolog(clauses, data)
            ]
        aggregates = AggregateValues(clauses, self._facts, Effort())
        fired = firings(clauses, self._facts, Effort(), None, self._observed, aggregates)
        bindings = Bindings(self._model(fired), aggregates, self._observed)
        names = list(map(_variable_names, clauses))
        own = {rule: fired[rule] for rule in self._own}

        def predicted(row: Row, rule: int, confidence: float | None = None) -> Prediction:
            values = sorted(bindings.of(clauses[rule], row).items())
            named = {names[rule][variable]: value for variable, value in values}
            return Prediction(clauses[rule].head.relation, row, rule + 1, named, confidence)

        if data.is_graph:
            key = _target_in(self._program, data)
            known = data.facts.get(key, data.positives) if key else ()
            return list(starmap(predicted, missing_facts(own, known)))
        first_rule = {row: rule for rule in reversed(own) for row in own[rule]}
        return [predicted(row, first_rule[row]) for row in sorted_rows(first_rule)]

    def in_question(self) -> Sequence[Row]:
        """Return the rows of a database's target table, or else the data's listed examples."""
        listed = self._data.listed
        return sorted_rows(self._facts.get((_ROWS, 1), [*listed.positives, *listed.negatives]))

    def scorecard(self) -> Scorecard:
        """Return what `Program.score` does, without costs."""
        from pyconcept.core.scorecard import Record, Scorecard

        data = self._data
        fired = self._fired_on_examples()
        derived = {row for rule in self._own for row in fired[rule]}
        right, wrong = map(derived.intersection, (data.positives, data.listed.negatives))
        missed = [row for row in data.positives if row not in derived]
        unlisted_by_rule = [0] * len(self._own)
        unlisted = 0
        named = list[Row]()
        if data.unlisted:
            from pyconcept.logic.evaluate.world_counter import wrong_tuples

            rules = [self._clauses[rule] for rule in self._own]
            unlisted_by_rule, unlisted, named = wrong_tuples(
                rules, self._model(fired), data.unlisted
            )
        true_negatives = len(data.negatives) - len(wrong) - unlisted
        records = [
            Record(
                str(self._program.rules[rule]),
                len(right.intersection(fired[rule])),
                len(wrong.intersection(fired[rule])) + more,
            )
            for rule, more in zip(self._own, unlisted_by_rule, strict=True)
        ]
        records.append(Record("not derived", true_negatives, len(missed)))
        confusion: dict[tuple[str, str | None], int] = {  # by actual and predicted class
            ("positive", "positive"): len(right),
            ("positive", "negative"): len(missed),
            ("negative", "positive"): len(wrong) + unlisted,
            ("negative", "negative"): true_negatives,
        }
        named = sorted_rows([*wrong, *named])
        # Of unlisted negatives that several rules derive, it is not known which rule is first.
        is_decided = sum(unlisted_by_rule) == unlisted
        ranks = self._ranks(fired, unlisted_by_rule) if is_decided else ()
        return Scorecard(tuple(records), Counter(confusion), 0, missed, named, "positive", ranks)

    def _ranks(self, fired: list[list[Row]], unlisted_by_rule: list[int]) -> tuple[Rank, ...]:
        """Return the examples that each rule is the first to derive, and last all the others."""
        from pyconcept.core.scorecard import Rank

        data, program = self._data, self._program
        left = {"positive": set(data.positives), "negative": set(data.listed.negatives)}
        met = [Counter[str]() for _ in program.rules]
        for rule, unlisted in zip(self._own, unlisted_by_rule, strict=True):
            met[rule]["negative"] = unlisted
            for label, rows in left.items():
                decided = rows.intersection(fired[rule])
                rows -= decided
                met[rule][label] += len(decided)
        examples = Counter(positive=len(data.positives), negative=len(data.negatives))
        met.append(examples - sum(met, Counter[str]()))
        certain = [{"positive": 1.0}] * len(program) + [{"negative": 1.0}]
        estimates = program._estimates() if program._provenance.decided else certain
        return tuple(map(Rank, estimates, met))

    def _fired_on_examples(self) -> list[list[Row]]:
        """Return the tuples that each clause derives, or at least those that are examples."""
        data = self._data
        target = self._program.target or data.head
        if data.prolog:
            from pyconcept.logic.prolog.execution import fired_in_prolog

            return fired_in_prolog(self._clauses, data, target)
        asked = (target, [*data.positives, *data.listed.negatives])
        return firings(self._clauses, self._facts, Effort(), asked, self._observed)

    def _model(self, fired: Sequence[Sequence[Row]]) -> Facts:
        """Return every relation as a body reads it."""
        derived = merged(self._clauses, fired, self._facts)
        return {**self._facts, **{k: rows for k, rows in derived.items() if k != self._observed}}

    # Fitting the rules and the facts to each other

    def _fitted_to(self, data: Task) -> tuple[list[Clause], Facts]:
        """Return the clauses to evaluate, with the program's first, and the facts to read."""
        program = self._program
        if self._observed and data.schema:
            data = allowing(labelled_for(program, data), observed=True)
        own = self._respelled(data)
        defined = {clause.head.signature for clause in own}
        theirs = [clause for clause in data.background if clause.head.signature not in defined]
        clauses = [*own, *needed(theirs, own)]
        facts = _under_names_of(clauses, data)
        for relation in {rule.head.signature for rule in program.rules} - {self._observed}:
            facts.pop(relation, None)  # a prediction must never rest on the answers
        if data.prolog and any(t.aggregate for clause in clauses for t in clause.body):
            cause = "aggregates can't be computed over a background that needs Prolog"
            raise InputError(cause, "Export the rules as prolog.", Place(data.source))
        if not data.prolog:
            _check_relations(clauses, {*facts, *data.types}, data.source)
            if (safe := list(map(on_examples, clauses))) != clauses:
                check_same_target(program, data)
                clauses, facts[EXAMPLES, data.head[1]] = safe, [*data.positives, *data.negatives]
        if outcome := program.schema.outcome:
            # A link may lead to a key that has no row, and that must not get a class.
            table = fold(outcome.table)
            facts[_ROWS, 1] = next((r for (n, _), r in data.facts.items() if fold(n) == table), ())
            for number, clause in enumerate(clauses):
                if clause.head.signature == program.target:
                    is_row = Literal(_ROWS, clause.head.arguments)
                    clauses[number] = Clause(clause.head, (*clause.body, is_row))
        return clauses, facts

    def _respelled(self, data: Task) -> list[Clause]:
        """Return the program's clauses, with their constants spelled as the data spells them."""
        own = [*self._program.rules, *self._program.background]
        literals = (literal for c in own for literal in (c.head, *unnested(c.body)))
        terms = (term for literal in literals for term in literal.arguments)
        may_differ = data.loose and any(isinstance(term, str) for term in terms)
        if not (may_differ or self._lone):
            return own
        cells = {cell for rows in data.facts.values() for row in rows for cell in row}
        if self._lone:
            check_quotes(self._lone, set(map(fold, cells)))

        def constant(text: str) -> str:
            if text in cells:
                return text
            return data.loose.get(loose_key(text)) or data.loose.get(numeral(text) or text, text)

        def spelled(literal: Literal) -> Literal:
            terms = (t if isinstance(t, int) else constant(t) for t in literal.arguments)
            if old := literal.aggregate:
                query = old.query._replace(body=tuple(map(spelled, old.query.body)))
                return Literal(Aggregate(old.function, old.inputs, query), tuple(terms))
            return replace(literal, arguments=tuple(terms))

        return [Clause(spelled(clause.head), tuple(map(spelled, clause.body))) for clause in own]


def _able_to_run(data: Task, clauses: Sequence[Clause]) -> Task:
    """Return the data with its Prolog text as the background, if the `clauses` need that.

    The reader kept only what the bias can reach, but saved rules may use any relation.
    """
    if (fallback := data.fallback) is None or data.unlisted is not None:
        return data
    known = {*data.facts, *(clause.head.signature for clause in (*clauses, *data.background))}
    if not any(
        key in fallback.relations or (key not in data.types and is_provided(key))
        for key in set(relations_read(clauses)) - known
    ):
        return data
    return replace(data, facts={}, background=(), prolog=fallback.background, fallback=None)


def _with_columns_as_learned(data: Task, program: Program, clauses: Sequence[Clause]) -> Task:
    """Return a database with its columns read as they were when the program was learned."""
    if data.stored is None or not (changed := data.stored.facts_for(program.schema, clauses)):
        return data
    return replace(data, facts={**data.facts, **changed})


def _variable_names(clause: Clause) -> dict[int, str]:
    """Return the name of each variable. One that is not printed is named for its aggregate."""
    names = {variable: variable_name(variable) for variable in clause.variables}
    uses = Counter[str]()
    for literal in inlined(clause.body, clause.head.variables).values():
        assert literal.aggregate
        uses[function := literal.aggregate.function] += 1
        repeat = f" {uses[function]}" if uses[function] > 1 else ""
        names[literal.variables[-1]] = function + repeat
    return names


def _under_names_of(clauses: Sequence[Clause], data: Task) -> dict[Signature, Sequence[Row]]:
    """Return the facts, also under each name by which the clauses refer to them.

    Such a name may differ in letter case, or be a column's name without its table's.
    """
    facts = dict(data.facts)
    folded = {(fold(name), arity): rows for (name, arity), rows in facts.items()}
    folded |= {short: facts[key] for short, key in data.schema.short_names(facts).items()}
    for name, arity in relations_read(clauses):
        if (name, arity) not in data.types and (fold(name), arity) in folded:
            facts.setdefault((name, arity), folded[fold(name), arity])
    return facts


def _check_relations(clauses: list[Clause], known: set[Signature], source: str) -> None:
    """Refuse data that lacks a relation. Taking it as empty would give a plausible wrong answer."""
    known = known | {clause.head.signature for clause in clauses}
    read = relations_read(clauses)
    if absent := [key for key in read if key not in known]:
        unread = sorted({name for name, _ in known} - {name for name, _ in read})
        suggestion = did_you_mean(absent[0][0], unread)
        suggestion += (
            "Add what is missing. A relation with no facts can be declared with `relation`. "
            "If it is a built-in of your own, apply the rules from Python, and add it to "
            "`BUILTINS` before you load them."
        )
        cause = f"the rules need {listing(map(_shown, absent))}, which the data lacks"
        raise InputError(cause, suggestion, Place(source))


def check_same_target(program: Program, data: Task) -> None:
    """Refuse examples of another relation than the program's."""
    (name, arity), target = data.head, program.target or data.head
    if (fold(name), arity) != (fold(target[0]), target[1]):
        cause = f"the rules are for {_shown(target)}, the examples of {_shown(data.head)}"
        raise InputError(cause, "Score rules on their own relation.", Place(data.source))


def _shown(signature: Signature) -> str:
    return f"{show_name(signature[0])}({listing('_' * signature[1])})"
