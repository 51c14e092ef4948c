"""Explain a derived tuple: find values of a rule's variables that make its body true.

clingo says which tuples each rule derives (see `least_model.py`), but listing every binding as well
could take far more room. `predict` needs just one for each tuple. This finds it by backtracking,
always trying the literal with the fewest matching facts next.

For example, `IF Mother(y, x) AND Female(y) THEN Daughter(x, y)` derives `Daughter(mary, ann)` under
the binding x = mary, y = ann.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from pyconcept.logic.builtins import Exact, exact, outcome, spelled
from pyconcept.logic.clause import ANY, Clause, Facts, Literal, Row, Signature
from pyconcept.logic.evaluate.least_model import AggregateValues, holds, number_spellings


class Bindings:
    """Finds bindings in one model.

    Parameters
    ----------
    model
        The given facts and all the derived ones.
    aggregates
        The values of the aggregates that the rules use.
    observed
        A relation that, in a body, stands for its facts other than the one being derived.
    """

    def __init__(
        self, model: Facts, aggregates: AggregateValues, observed: Signature | None = None
    ) -> None:
        self._model = model
        self._aggregates = aggregates
        self._observed = observed
        self._derived: Row = ()
        self._indexes: dict[tuple[Signature, tuple[int, ...]], dict[Row, list[Row]]] = {}

    def of(self, clause: Clause, row: Row) -> dict[int, str]:
        """Return the first binding under which a clause derives `row`, which it must do."""
        self._derived = row
        head_values = _bound(clause.head, row, {})
        binding = self._extend(clause.body, {} if head_values is None else head_values)
        return {} if binding is None else binding

    def _extend(self, body: Sequence[Literal], values: dict[int, str]) -> dict[int, str] | None:
        """Extend some values so that they satisfy a body, or return None if none do."""
        if not body:
            return values
        # A test or a computation can be evaluated only once its inputs have values.
        ready = [t for t in body if t.binds or all(v in values for v in t.inputs)]
        matches = [self._matches(literal, values) for literal in ready]
        rows, literal = min(zip(matches, ready, strict=True), key=lambda pair: len(pair[0]))
        rest = [other for other in body if other is not literal]
        for row in rows:
            wider = _bound(literal, row, values)
            if wider is not None and (found := self._extend(rest, wider)) is not None:
                return found
        return None

    def _matches(self, literal: Literal, values: dict[int, str]) -> list[Row]:
        """Return the tuples of arguments that make a literal true, given some values."""
        terms = [None if t == ANY else t for t in literal.arguments]
        cells = [values.get(t) if isinstance(t, int) else t for t in terms]
        known = tuple(cell for cell in cells if cell is not None)
        # A built-in whose arguments all have values is only a test.
        if literal.builtin and len(known) == len(cells):
            return [known] if holds(literal, known) else []
        # An aggregate or an operation computes its last argument, which may have a value already.
        if literal.result is not None:
            given = known[: len(cells) - 1]
            aggregate = literal.aggregate
            if aggregate:
                value = self._aggregates.value(aggregate, given)
            else:
                value = outcome(literal.relation, given)
            if value is None or (len(known) == len(cells) and value != exact(known[-1])):
                return []
            # The result is written as it was bound, else as the data has it, else in standard form.
            return [(*given, cells[-1] or self._spellings.get(value) or spelled(value))]
        # Any other literal is looked up among the facts, by the arguments that have values.
        places = tuple(place for place, cell in enumerate(cells) if cell is not None)
        rows = self._index(literal.signature, places).get(known, [])
        if literal.negated:  # It holds if no fact matches, and gives no variable a value.
            return [] if rows else [tuple(ANY if cell is None else cell for cell in cells)]
        if literal.signature == self._observed:  # A fact may not be used to derive itself.
            return [row for row in rows if row != self._derived]
        return rows

    def _index(self, relation: Signature, places: tuple[int, ...]) -> dict[Row, list[Row]]:
        """Return a relation's facts, grouped by their arguments in some places."""
        if (relation, places) not in self._indexes:
            index = self._indexes[relation, places] = {}
            for row in self._model.get(relation, ()):
                index.setdefault(tuple(row[place] for place in places), []).append(row)
        return self._indexes[relation, places]

    @cached_property
    def _spellings(self) -> dict[Exact | None, str]:
        """How the model writes each number, so that a computed 2 can match its 2.0."""
        return number_spellings(
            {cell for rows in self._model.values() for row in rows for cell in row}
        )


def _bound(literal: Literal, row: Row, values: dict[int, str]) -> dict[int, str] | None:
    """Return the values with those that a row gives a literal, or None if they disagree."""
    wider = dict(values)
    for term, cell in zip(literal.arguments, row, strict=True):
        if isinstance(term, int) and wider.setdefault(term, cell) != cell:
            return None
    return wider
