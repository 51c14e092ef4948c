"""From the statements of a text about a table to its `RuleList` and its `Bias`.

A file of rules needs no declarations. The kind of an undeclared attribute is then inferred from the
conditions on it, so `Age > 30` makes Age a number.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from pyconcept.core.dates import iso_day
from pyconcept.core.effort import tightest
from pyconcept.core.text import Value, fold, quoted, show_name, to_number
from pyconcept.errors import InputError, Place
from pyconcept.read.dsl.document import Document
from pyconcept.read.dsl.statements import (
    Allow,
    Comparison,
    Maximum,
    Restriction,
    TableRule,
    Word,
)
from pyconcept.read.dsl.training import with_training
from pyconcept.read.source import blaming
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.bias import Bias
from pyconcept.tables.condition import LOWER, UPPER, Condition
from pyconcept.tables.names import Names
from pyconcept.tables.rule import Rule
from pyconcept.tables.rule_list import RuleList

_NEGATED = re.compile(r"(?i)(?:not\s|[¬~])\s*(.+)")
_SPAN = re.compile(r"(?i)(-?[0-9.]+) ?(?:[-–—…]|to) ?(-?[0-9.]+)")


def placed_value(attribute: Attribute, word: Word) -> Value:
    """Return the value that a word in a condition names. An error points at the word."""
    _refuse_negated(attribute, word)
    with blaming(word.place):
        return attribute.named(word.text)


def _refuse_negated(attribute: Attribute, word: Word) -> None:
    """Refuse `Sky = not sunny`, unless the attribute really has the value "not sunny"."""
    negated = not word.quoted and _NEGATED.fullmatch(word.text)
    if negated and fold(word.text) not in map(fold, attribute.values):
        name, text = show_name(attribute.name), quoted(word.text)
        suggestion = f"Write {name} != {show_name(negated[1])}. If it is a value, write {text}."
        raise InputError(f"{text} would be read as one value", suggestion, word.place)


def _span_notes(attribute: Attribute, words: Iterable[Word]) -> Iterator[str]:
    """Yield a note for each value like `1-2`, which may have been meant as a range."""
    for word in words:
        if not word.quoted and (span := _SPAN.fullmatch(word.text)):
            name, text = show_name(attribute.name), quoted(word.text)
            suggestion = (
                f"For a range, write {span[1]} <= {name} <= {span[2]}. For a value, {text}."
            )
            if show_name(word.text) != word.text:  # no rule was ever printed so
                raise InputError(f"{text} would be read as one value", suggestion, word.place)
            note = f"{name} = {word.text} is read as one value, which no number matches."
            yield f"{note} {suggestion}"


def _condition(comparison: Comparison, attribute: Attribute) -> Condition:
    _, op, terms, place = comparison
    if op in LOWER + UPPER and not attribute.ordered:
        name = show_name(attribute.name)
        suggestion = f"Use =, != or IN, or declare an order: attribute {name}: low < high"
        raise InputError(f"{attribute.name} has no order, so {op} means nothing", suggestion, place)
    if not terms:
        return Condition(attribute, op)
    values = [placed_value(attribute, term) for term in terms]
    return Condition(attribute, op, tuple(dict.fromkeys(values)) if op == "in" else values[0])


def _finder(attributes: Sequence[Attribute]) -> Callable[[str, Place], Attribute]:
    """Return a function that looks up an attribute by name, and reports an error at a place."""
    names = Names((attribute.name for attribute in attributes), "attribute")

    def find(name: str, place: Place) -> Attribute:
        with blaming(place):
            return attributes[names.find(name)]

    return find


def read_bias(document: Document, attributes: Sequence[Attribute], ignored: Sequence[str]) -> Bias:
    """Return the bias that a text states. `ignored` are the columns that were left out."""
    forbidden, required = _restrictions(document, attributes, ignored)
    limits: dict[str, int | None] = {"conditions": None, "rules": None}
    for what, limit, _, place in document.all(Maximum):
        if what not in limits:
            raise _only_relational(f"max {what}", "max conditions and max rules", place)
        limits[what] = tightest(limits[what], limit)
    features: dict[str, bool] = {}
    for feature, allowed, _, place in document.all(Allow):
        if feature not in ("negation", "sets", "missing"):
            raise _only_relational(feature, "negation, sets and missing", place)
        if features.setdefault(feature, allowed) != allowed:
            raise InputError(f"{feature} is both allowed and disallowed", "Drop one.", place)
    return Bias(forbidden, required, limits["conditions"], limits["rules"], **features)


def _restrictions(
    document: Document, attributes: Sequence[Attribute], ignored: Sequence[str]
) -> tuple[tuple[str | Condition, ...], tuple[str | Condition, ...]]:
    """Return the attributes and conditions that are forbidden, and those that are required."""
    # A value that the data doesn't have is refused: a typo would otherwise do nothing.
    closed = [replace(attribute, declared=bool(attribute.values)) for attribute in attributes]
    find = _finder([*closed, *map(Attribute, ignored)])
    left_out = set(ignored)
    lists: dict[str, dict[str | Condition, Place]] = {"forbid": {}, "require": {}, "only": {}}
    for verb, item, place in document.all(Restriction):
        attribute = find(item.text if isinstance(item, Word) else item.left.text, place)
        if attribute.name in left_out and verb == "require":
            cause = f"{attribute.name} is required, but its column is left out"
            raise InputError(cause, "Keep the column, or drop this.", place)
        if attribute.name not in left_out or verb == "only":
            key = attribute.name if isinstance(item, Word) else _condition(item, attribute)
            lists[verb][key] = place
    forbidden = list(lists["forbid"])
    if lists["only"]:
        forbidden += [a.name for a in attributes if a.name not in lists["only"]]
    banned = dict.fromkeys(forbidden)
    for needed, place in lists["require"].items():
        if needed in banned or (isinstance(needed, Condition) and needed.attribute in banned):
            raise InputError(f"{needed} is both required and forbidden", "Drop one.", place)
    return tuple(banned), tuple(lists["require"])


def attributes_of_bias(document: Document) -> tuple[Attribute, ...]:
    """Return the attributes that a text names, if it holds nothing but bias."""
    items = [restriction.item for restriction in document.all(Restriction)]
    named = {item.text: Attribute(item.text) for item in items if isinstance(item, Word)}
    compared = _inferred([], [item for item in items if isinstance(item, Comparison)])
    return tuple({**named, **{attribute.name: attribute for attribute in compared}}.values())


def _only_relational(what: str, instead: str, place: Place) -> InputError:
    cause = f"{what} applies to relational data, and this is a table"
    return InputError(cause, f"Remove it. A table has {instead}.", place)


def read_rules(document: Document, known: Sequence[Attribute] | None = None) -> RuleList:
    """Return the rules of a text. If it has examples too, `known` are their attributes."""
    statements = document.all(TableRule)
    declared = [one.attribute for one in document.attributes().values()]
    target = _target_of_rules(document, declared)
    # A long list repeats its conditions, so each is read only where it is first written.
    bodies = [[_spelling(c) for c in statement.body or ()] for statement in statements]
    distinct: dict[Hashable, Comparison] = {}
    for statement, body in zip(statements, bodies, strict=True):
        for spelling, comparison in zip(body, statement.body or (), strict=True):
            distinct.setdefault(spelling, comparison)
    comparisons = list(distinct.values())
    described = {attribute.name for attribute in (*declared, *(known or ()))}
    if known is None:
        known = _inferred([a for a in declared if a.name != target.name], comparisons)
    attributes, notes = _with_named_values(known, comparisons, described)
    find = _finder(attributes)
    conditions = {key: _condition(c, find(c.left.text, c.place)) for key, c in distinct.items()}

    rules, default = [], None
    for statement, body in zip(statements, bodies, strict=True):
        if default is not None:
            cause = "this rule comes after ELSE, so it can never fire"
            raise InputError(cause, "Make ELSE the last rule, and keep only one.", statement.place)
        label = _concluded_class(statement, target)
        if statement.body is None:
            default = label
        else:
            rules.append(Rule(tuple([conditions[key] for key in body]), target.name, label))
    model = RuleList(tuple(rules), target.name, default, attributes, notes=notes)
    return with_training(model, document)


def _spelling(comparison: Comparison) -> Hashable:
    """Return a key that is equal for comparisons that are written alike, wherever they are."""
    left, op, right, _ = comparison
    return left.text, op, *[(word.text, word.quoted) for word in right]


def _target_of_rules(document: Document, declared: Sequence[Attribute]) -> Attribute:
    """Return the target, with its declared classes, or else those that the rules conclude."""
    statements = document.all(TableRule)
    declaration = document.target()
    name = declaration.name if declaration else statements[0].target if statements else "Class"
    as_attribute = next((a.values for a in declared if a.name == name and a.declared), ())
    classes = (declaration.classes if declaration else ()) or as_attribute
    target = Attribute(name, values=classes, declared=bool(classes))
    return _widened(target, list(dict.fromkeys(statement.label for statement in statements)))


def _concluded_class(rule: TableRule, target: Attribute) -> str:
    """Return the class that a rule concludes, as the target spells it."""
    if rule.target.casefold() != target.name.casefold():
        cause = f"this rule predicts {rule.target}, but the target is {target.name}"
        raise InputError(cause, "Keep the rules for one target in a file.", rule.place)
    with blaming(rule.place, rule.label):
        return str(target.named(rule.label))


def _with_named_values(
    attributes: Sequence[Attribute], comparisons: Sequence[Comparison], described: set[str]
) -> tuple[tuple[Attribute, ...], tuple[str, ...]]:
    """Return the attributes with the values that the rules name, and notes on doubtful values.

    `described` are the attributes that a declaration or the data describes. Any other remembers
    where each value is written, so that it can be checked once the rules meet some data.
    """
    places: dict[str, dict[str, Place]] = {attribute.name: {} for attribute in attributes}
    find = _finder(attributes)
    notes: dict[str, str] = {}  # at most one for each attribute
    for left, _, terms, place in comparisons:
        attribute = find(left.text, place)
        for term in terms:
            places[attribute.name].setdefault(term.text, term.place)
            _refuse_negated(attribute, term)
        for note in () if attribute.name in described else _span_notes(attribute, terms):
            notes.setdefault(attribute.name, note)
    widened = (_widened(attribute, list(places[attribute.name])) for attribute in attributes)
    placed = (a if a.name in described else replace(a, written_at=places[a.name]) for a in widened)
    return tuple(placed), tuple(notes.values())


def _widened(attribute: Attribute, texts: Sequence[str]) -> Attribute:
    """Return the attribute with the values that rules name, unless its values are declared."""
    attribute = attribute.given(texts)
    if attribute.declared or attribute.numeric:
        return attribute
    values: dict[str, str] = {}
    for text in (*attribute.values, *texts):
        values.setdefault(fold(text), text)
    return replace(attribute, values=tuple(values.values()))


def _inferred(declared: list[Attribute], comparisons: list[Comparison]) -> list[Attribute]:
    """Return the declared attributes, and the others with the kind that their operators show."""
    exact = {attribute.name for attribute in declared}
    folded = {name.casefold() for name in exact}
    uses: dict[str, list[Comparison]] = {}
    for comparison in comparisons:
        if (name := comparison.left.text) not in exact and name.casefold() not in folded:
            uses.setdefault(name, []).append(comparison)
    inferred = []
    for name, used in uses.items():
        # For an undeclared order, the values of lower bounds come before those of upper bounds.
        used.sort(key=lambda c: (c.op in UPPER) - (c.op in LOWER))
        terms = [term for comparison in used for term in comparison.right]
        values = tuple(dict.fromkeys(term.text for term in terms))
        if not any(comparison.op in LOWER + UPPER for comparison in used):
            inferred.append(Attribute(name))
        elif all(to_number(value) is not None for value in values):
            inferred.append(Attribute(name, "number"))
        elif all(map(iso_day, values)):
            inferred.append(Attribute(name, "date"))
        else:
            inferred.append(Attribute(name, "order", values))
    return [*declared, *inferred]
