"""The algebra of version spaces: adding and retracting an example, intersection and difference.

A space is defined by its examples, so each operation builds the dataset of the result and hands it
to a new engine. Undeclared domains and the values of numbers are worked out again from the new
rows, just as if they had been read from one file.

An engine's rows come in *batches*, each with its own number of allowed mistakes. So `a & b` has the
rows of a and then those of b, with the batches of both. `a - b` is a, filtered by a query that says
"not a member of b".
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from pyconcept.core.effort import tightest
from pyconcept.core.row_sets import flags, members
from pyconcept.core.text import Value, fold
from pyconcept.errors import InputError, listing, option
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.conjunctions.presolve import Batch
from pyconcept.spaces.where import tree
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.bias import Bias
from pyconcept.tables.column import Column
from pyconcept.tables.condition import Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.table import TableRow, read_row

_DECLARE = "Give both the same declarations."


def added(engine: ConjunctionEngine, row: TableRow, label: bool | str) -> ConjunctionEngine:
    """Return the engine with one more example. Its label is a sign, or one of the classes."""
    data = engine.data
    positive = engine.data.find_class()
    if isinstance(label, bool):
        negative = next((c for c in data.classes if c != positive), f"not {positive}")
        data = replace(data, target=replace(data.target, declared=False))
        label = positive if label else negative
    new = 1 << data.size
    return replace(
        engine,
        data=with_rows(data, [row], [label]),
        positives=engine.positives | (new if label == positive else 0),
        batches=tuple(batch._replace(rows=batch.rows | new) for batch in engine.batches),
    )


def retracted(engine: ConjunctionEngine, position: int) -> ConjunctionEngine:
    """Return the engine without the example at a position, counted from 0."""

    def closed_up(rows: int) -> int:
        """Return a set of rows without that position, and with the later rows moved down."""
        before = rows & ((1 << position) - 1)
        after = rows >> (position + 1)
        return before | (after << position)

    return replace(
        engine,
        data=_without_row(engine.data, position),
        positives=closed_up(engine.positives),
        batches=tuple(batch._replace(rows=closed_up(batch.rows)) for batch in engine.batches),
    )


def _check_comparable(one: ConjunctionEngine, other: ConjunctionEngine) -> None:
    """Refuse two spaces whose members do not mean the same."""
    if fold(one.data.find_class()) != fold(other.data.find_class()):
        raise InputError(
            f'one space is for "{one.data.positive}" and the other for "{other.data.positive}"',
            "Give both the same positive class.",
        )
    if _edits(one) != _edits(other):
        cause = "the two spaces have different programs"
        raise InputError(cause, f"Give both the same {option('asp')}.")
    if one.extension and other.extension and one.extension.text != other.extension.text:
        raise InputError("the two spaces have different extensions", "Put both in one file.")


def intersection(one: ConjunctionEngine, other: ConjunctionEngine) -> ConjunctionEngine:
    """Return the engine for the members of both. Each side keeps its own allowance of errors."""
    _check_comparable(one, other)
    data = _joined(one.data, other.data)
    return replace(
        one,
        data=data,
        formula=tree.both(_restated_query(one, data), _restated_query(other, data)),
        positives=one.positives | (other.positives << one.data.size),
        batches=(*one.batches, *_shifted(other, one.data.size)),
        extension=one.extension or other.extension,
    )


def difference(one: ConjunctionEngine, other: ConjunctionEngine) -> ConjunctionEngine:
    """Return the engine for the members of one that are not in the other.

    All that defines the other space is written as a query, whose opposite then filters the first.
    """
    _check_comparable(one, other)
    _joined(one.data.take([]), other.data.take([]))  # it refuses attributes that don't agree
    if other.extension and not one.extension:
        cause = "the space that is taken away has an extension, which can't be negated"
        raise InputError(cause, "Give both the same extension, or write it as a query.")
    bias, data = other.data.bias, one.data

    def present(item: str | Condition) -> tree.Formula:
        return tree.Uses(item) if isinstance(item, str) else tree.Has((item,))

    parts: list[tree.Formula] = [
        tree.Mistakes("<=", batch.errors, _examples(other, batch.rows, data))
        for batch in other.batches
    ]
    parts += [*map(present, bias.required), *(tree.Not(present(item)) for item in bias.forbidden)]
    parts += [] if bias.max_conditions is None else [tree.Size("<=", bias.max_conditions)]
    parts += tree.conjuncts(_restated_query(other, data))
    return one.filtered(tree.Not(tree.AllOf(tuple(parts))))


def _examples(
    engine: ConjunctionEngine, rows: int, data: Dataset
) -> tuple[tuple[TableRow, bool], ...]:
    """Return a set of an engine's rows with their signs, as instances of another dataset."""
    signs = flags(engine.positives | 1 << engine.data.size)  # the extra bit pads it to every row
    return tuple(
        (_restated_row(engine.data.row(k), engine.data, data), bool(signs[k]))
        for k in members(rows)
    )


def _restated_row(row: TableRow, source: Dataset, data: Dataset) -> TableRow:
    """Return a row of `source` with its cells in the order and the types of another dataset."""
    if source.attributes == data.attributes:
        return row
    return read_row(dict(zip(source.names, row, strict=True)), data.attributes)


def _restated_query(engine: ConjunctionEngine, data: Dataset) -> tree.Formula | None:
    """Return an engine's query so that it means the same in a space over another dataset."""
    from pyconcept.read.hypotheses import read_hypothesis

    source = engine.data

    def restated(test: tree.MemberTest) -> tree.Formula:
        """Return a test with its rows and hypotheses read again under the new attributes."""
        match test:
            case tree.Covers(instance):
                return replace(test, instance=_restated_row(instance, source, data))
            case tree.Mistakes(examples=None):
                return replace(test, examples=_examples(engine, source.everyone, data))
            case tree.Mistakes(examples=tuple(examples)):
                rows = ((_restated_row(row, source, data), sign) for row, sign in examples)
                return replace(test, examples=tuple(rows))
            case tree.Generalizes(hypothesis) | tree.Specializes(hypothesis):
                return replace(test, hypothesis=read_hypothesis(hypothesis, data))
        return test

    return engine.formula and tree.rewritten(engine.formula, restated)


def _edits(engine: ConjunctionEngine) -> dict[str, str]:
    """Return the text of each ASP program that has been edited, by its name."""
    return {name: text for name, text in engine.strategy.texts if name in engine.strategy.edited}


def _shifted(engine: ConjunctionEngine, rows_before: int) -> list[Batch]:
    """Return an engine's batches as they are once its rows follow so many others."""
    return [batch._replace(rows=batch.rows << rows_before) for batch in engine.batches]


def is_subset(one: ConjunctionEngine, other: ConjunctionEngine) -> bool:
    """Return whether every member of one space is a member of the other.

    If the second space differs only in its examples and its query, this searches for a
    counterexample. Otherwise it compares the size of the first space with that of the intersection.
    """
    both = intersection(one, other)
    # This is the first space again, over the values that either side has seen.
    data = replace(both.data, bias=one.data.bias)
    query = _restated_query(one, data)
    mine = replace(both, data=data, batches=one.batches, extension=one.extension, formula=query)
    adds_no_constraint = both.data.bias == data.bias and both.extension is one.extension
    if one.is_presolved and adds_no_constraint:
        if (theirs := _restated_query(other, data)) and mine.filtered(tree.Not(theirs)):
            return False
        # Then it is a subset unless a member makes too many mistakes on a batch of the other.
        breaches = (batch._replace(breach=True) for batch in _shifted(other, one.data.size))
        return not any(replace(mine, batches=(*one.batches, breach)) for breach in breaches)
    # A constraint can't be negated, but the members can be counted with and without it. For that,
    # both counts must range over the same conditions.
    language = both.language
    stated = ((a.name, v) for k, a in language.numbers.items() for v in language.stated_points(k))
    shared = both.with_points(stated).thresholds._replace(always_known=True)
    return replace(mine, thresholds=shared).count() == replace(both, thresholds=shared).count()


# The datasets of the results


def with_rows(data: Dataset, rows: Sequence[TableRow], labels: Sequence[str]) -> Dataset:
    """Return a dataset with more examples at its end."""
    parts = list(map(_stacked, data.attributes, data.columns, zip(*rows, strict=True)))
    return _rebuilt(data, parts, _stacked(data.target, data.labels, labels))


def _without_row(data: Dataset, position: int) -> Dataset:
    """Return a dataset without one example, and without the undeclared values only it had."""
    rest = data.take([k for k in range(data.size) if k != position])
    emptied = (
        a if a.declared or a.kind != "nominal" else replace(a, values=()) for a in rest.attributes
    )
    return _rebuilt(rest, list(map(_stacked, emptied, rest.columns)), (rest.target, rest.labels))


def _joined(one: Dataset, other: Dataset) -> Dataset:
    """Return the rows of one dataset and then those of the other, under the bias of both."""
    if set(one.names) != set(other.names):
        differing = listing(sorted(set(one.names) ^ set(other.names)))
        raise InputError(f"only one of the two spaces has {differing}", _DECLARE)
    positions = {name: k for k, name in enumerate(other.names)}
    parts = []
    for attribute, column in zip(one.attributes, one.columns, strict=True):
        k = positions[attribute.name]
        parts.append(_stacked(_common(attribute, other.attributes[k]), column, other.columns[k]))
    labels = _stacked(replace(one.target, declared=False), one.labels, other.labels)
    return _rebuilt(replace(one, bias=_both(one.bias, other.bias)), parts, labels)


def _rebuilt(
    data: Dataset, parts: Sequence[tuple[Attribute, Column]], labels: tuple[Attribute, Column]
) -> Dataset:
    """Return a dataset with new columns and labels, each given with its attribute."""
    target, classes = labels
    return replace(
        data,
        attributes=tuple(attribute for attribute, _ in parts),
        columns=tuple(column for _, column in parts),
        size=len(classes),
        target=target,
        labels=classes,
        filled={},
    )


def _stacked(attribute: Attribute, *parts: Iterable[Value | None]) -> tuple[Attribute, Column]:
    """Return one column made of several, and its attribute with any new values.

    Values that differ only in their spelling become the first of them.
    """
    cells = list(chain(*parts))
    first_spelling: dict[str, Value] = {}
    meaning: dict[Value | None, Value | None] = {}
    for cell in dict.fromkeys(cells):
        value = None if cell is None else attribute.read(cell, strict=True)
        if isinstance(value, str):
            value = first_spelling.setdefault(fold(value), value)
        meaning[cell] = value
    if attribute.kind == "nominal":
        values = dict.fromkeys((*attribute.values, *map(str, first_spelling.values())))
        attribute = replace(attribute, values=tuple(values))
    return attribute, Column.of(attribute, map(meaning.__getitem__, cells))


def _is_guessed(attribute: Attribute) -> bool:
    """Return whether an attribute is nominal only because of the values that were seen."""
    return attribute.kind == "nominal" and not attribute.declared


def _common(one: Attribute, other: Attribute) -> Attribute:
    """Return the attribute that can read the cells of two others with the same name."""
    if _is_guessed(one) and _is_guessed(other):
        new = (value for value in other.values if one.read(value) not in one.index)
        return replace(one, values=(*one.values, *new))
    for guessed, firm in ((other, one), (one, other)):
        # A table with few distinct numbers reads them as names, so the other table's kind wins.
        are_numbers = all(firm.printed(value) is not None for value in guessed.values)
        if _is_guessed(guessed) and (are_numbers or not firm.numeric):
            return firm
    have_same_values = one.kind == other.kind == "nominal" and {*one.values} == {*other.values}
    if one != other and not have_same_values:
        raise InputError(f"the two spaces disagree on what {one.name} is", _DECLARE)
    return one


def _both(one: Bias, other: Bias) -> Bias:
    """Return the bias that holds the statements of two."""
    if len({(bool(b.negation), b.sets, bool(b.missing)) for b in (one, other)}) > 1:
        raise InputError("the two spaces allow different kinds of condition", _DECLARE)
    return replace(
        one,
        forbidden=tuple(dict.fromkeys((*one.forbidden, *other.forbidden))),
        required=tuple(dict.fromkeys((*one.required, *other.required))),
        max_conditions=tightest(one.max_conditions, other.max_conditions),
        missing=one.missing if other.missing is None else other.missing,
    )
