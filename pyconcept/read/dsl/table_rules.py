"""From the statements of a text about a table to its `RuleList` and its `Bias`.

A file of rules needs no declarations. The kind of an undeclared attribute is then inferred from the
conditions on it, so `Age > 30` makes Age a number.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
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
    declaration = document.target()
    declared = [one.attribute for one in document.attributes().values()]
    name = declaration.name if declaration else statements[0].target if statements else "Class"
    classes = declaration.classes if declaration else ()
    own = next((a.values for a in declared if a.name == name and a.declared), ())
    target = Attribute(name, values=classes or own, declared=bool(classes or own))
    target = _widened(target, [statement.label for statement in statements])
    comparisons = [c for statement in statements for c in statement.body or ()]
    described = {attribute.name for attribute in (*declared, *(known or ()))}
    if known is None:
        known = _inferred([a for a in declared if a.name != name], comparisons)
    # For each attribute, the values that the rules name and where each is first written.
    named: dict[str, dict[str, Place]] = {attribute.name: {} for attribute in known}
    find = _finder(known)
    notes: dict[str, str] = {}
    for left, _, terms, place in comparisons:
        attribute = find(left.text, place)
        for term in terms:
            named[attribute.name].setdefault(term.text, term.place)
            _refuse_negated(attribute, term)
        for note in () if attribute.name in described else _span_notes(attribute, terms):
            notes.setdefault(attribute.name, note)
    known = [_widened(attribute, list(named[attribute.name])) for attribute in known]
    known = [a if a.name in described else replace(a, written_at=named[a.name]) for a in known]
    find = _finder(known)

    rules, default = [], None
    for body, concluded, label, place in statements:
        if default is not None:
            suggestion = "Make ELSE the last rule, and keep only one."
            raise InputError("this rule comes after ELSE, so it can never fire", suggestion, place)
        if concluded.casefold() != name.casefold():
            cause = f"this rule predicts {concluded}, but the target is {name}"
            raise InputError(cause, "Keep the rules for one target in a file.", place)
        with blaming(place, label):
            label = str(target.named(label))
        if body is None:
            default = label
        else:
            conditions = (_condition(c, find(c.left.text, c.place)) for c in body)
            rules.append(Rule(tuple(conditions), name, label))
    model = RuleList(tuple(rules), name, default, tuple(known), notes=tuple(notes.values()))
    return with_training(model, document)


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
