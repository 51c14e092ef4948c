"""Reading a hypothesis from whatever form a user has it in: text, JSON, or a rule.

`h in space` and `space.mistakes(h)` go through `read_hypothesis`. It either understands its input
or raises `InputError`, so that a question is never answered about something that was not meant.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pyconcept.core.text import plain, show, show_name
from pyconcept.errors import InputError
from pyconcept.read.dsl.hypotheses import check_operator, normal_form, parse_hypothesis, parse_terms
from pyconcept.read.files import parse
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import PRESENCE, Condition, Op
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import NO_TERMS, Hypothesis
from pyconcept.tables.rule import Rule, declaration
from pyconcept.tables.rule_list import RuleList

_HYPOTHESIS_START = r"\s*[<⟨\u2329\u3008‹＜]"
_HYPOTHESIS_END = r"[>⟩\u232a\u3009›＞]\s*$"
# After an operator or a comma, OR is a value, as in `State = OR`.
_QUOTED_OR_JOINER = r'(?i)"(?:[^"\\]|\\.)*+"|(?<![=,{\s])(?P<joiner>\s++OR\s++)'
_RULE_START = r"(?is)\s*(#|if\b|attribute\b)"
_INTERVAL_KEYS = {"min", "max", "min_exclusive", "max_exclusive"}


def read_hypothesis(given: object, data: Dataset) -> Hypothesis:
    """Return a hypothesis over the attributes of `data`.

    `given` may be a `Hypothesis`, its text or its JSON; a `Rule` for the positive class, its text
    or its JSON; or a `Condition`, or the text of some, such as `Sky = sunny AND Wind = weak`.
    """
    if isinstance(given, str):
        given = _from_text(given, data)
    if isinstance(given, RuleList) and len(given) == 1:
        given = given[0]
    match given:
        case Hypothesis() if given.attributes == data.attributes:
            return given
        case Hypothesis(conditions=None):
            return Hypothesis(data.attributes, None)
        case Hypothesis(conditions=conditions):
            return _restated(conditions or (), data)
        case Condition():
            return _restated([given], data)
        case Rule():
            _check_conclusion(given.target, given.label, data)
            return _restated(given.conditions, data)
        case {"if": list(), "then": _, "text": str(text)}:
            return read_hypothesis(text, data)
        case Mapping():
            return _from_json(given, data)
    example = "<" + ", ".join("?" * len(data.attributes)) + ">"
    what = "None" if given is None else f"a {type(given).__name__}"
    suggestion = f"Give a Hypothesis, one Rule, or the text or JSON of either, such as {example}."
    raise InputError(f"{what} is not a hypothesis", suggestion)


def read_rule_set(given: object, data: Dataset) -> list[Hypothesis]:
    """Return the terms of a rule set over the attributes of `data`.

    `given` may be a collection of anything that `read_hypothesis` takes, or one such thing; text
    such as `<sunny, ?> OR <?, warm>` or `Sky = sunny OR Wind = weak`; or a `RuleList` for the
    positive class, its text or its JSON.
    """
    if isinstance(given, str):
        given = _rule_set_from_text(given, data)
    match given:
        case RuleList(rules=rules, default=default):
            return _terms_of_list(rules, default, data)
        case {"rules": list(rules), "default": default}:
            return _terms_of_list(rules, default, data)
        case list() | tuple() | set() | frozenset():
            return [read_hypothesis(term, data) for term in given]
    return [read_hypothesis(given, data)]


def _rule_set_from_text(text: str, data: Dataset) -> object:
    """Return what a text spells: a list of terms, some JSON, or a list of rules."""
    if text.strip() == NO_TERMS:
        return []
    if re.match(_HYPOTHESIS_START, text) and re.search(_HYPOTHESIS_END, text):
        return parse_terms(text, data.attributes)
    joiners = [found for found in re.finditer(_QUOTED_OR_JOINER, text) if found["joiner"]]
    if not joiners or re.match(_RULE_START, text):
        return _from_text(text, data)
    starts = [0, *(j.end() for j in joiners)]
    ends = [*(j.start() for j in joiners), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _terms_of_list(rules: Iterable[object], default: object, data: Dataset) -> list[Hypothesis]:
    """Return the terms that cover the rows for which a list predicts the positive class."""
    terms = [read_hypothesis(rule, data) for rule in rules]
    if default is not None and data.target.read(default) == data.find_class():
        terms.append(Hypothesis(data.attributes, ()))
    return terms


def _from_text(text: str, data: Dataset) -> object:
    """Return what a text spells: a hypothesis, the JSON of one, or a list of rules."""
    if re.match(_HYPOTHESIS_START, text):
        return parse_hypothesis(text, data.attributes)
    if text.strip() == "null":
        return Hypothesis(data.attributes, None)
    if text.lstrip().startswith(("{", "[")):
        try:
            return json.loads(text)
        except ValueError as error:
            raise InputError(f"the hypothesis is not JSON: {error}", "Correct it.") from None
    if not re.match(_RULE_START, text):
        text = f"IF {text} THEN {show_name(data.target.name)} = {show(data.find_class())}"
    if not re.search(r"(?im)^\s*attribute\b", text):
        # They follow the rule, so that an error gives the line that the user wrote.
        named = (a for a in data.attributes if _may_name(text, a))
        text = "\n".join([text, *map(declaration, named)])
    return parse(text, source="<hypothesis>", rules=True)


def _may_name(text: str, attribute: Attribute) -> bool:
    """Return False if a text can't name an attribute. A wide table's declarations parse slowly."""
    name = attribute.name
    return not (name.isascii() and name.isidentifier()) or name.lower() in text.lower()


def _check_conclusion(target: str, label: str, data: Dataset) -> None:
    """Refuse a rule that does not predict the positive class, as every hypothesis does."""
    positive = data.find_class()
    if target.casefold() != data.target.name.casefold() or data.target.read(label) != positive:
        wanted = f"{show_name(data.target.name)} = {show(positive)}"
        cause = f"the rule concludes {show_name(target)} = {show(label)}"
        raise InputError(cause, f"The members of this space conclude {wanted}.")


def _restated(conditions: Iterable[Condition], data: Dataset) -> Hypothesis:
    """Return the hypothesis of some conditions that were written for other declarations."""
    restated = (_condition(data.attribute(c.attribute), c.op, c.values) for c in conditions)
    return normal_form(restated, data.attributes)


def _condition(attribute: Attribute, op: Op, operands: Iterable[object]) -> Condition:
    """Return a condition, with its operator and its values checked against the attribute."""
    check_operator(Condition(attribute, op))
    values = tuple(attribute.named(plain(operand)) for operand in operands)
    return Condition(attribute, op, values if op in ("in", *PRESENCE) else values[0])


def _from_json(cells: Mapping[Any, object], data: Dataset) -> Hypothesis:
    """Return the hypothesis of a dict from attribute to constraint, as `to_json` gives it."""
    conditions: list[Condition] = []
    shares_a_slot = False
    for name, cell in cells.items():
        conditions += _json_conditions(data.attribute(str(name)), cell, data)
        shares_a_slot |= isinstance(cell, Mapping) and "each" in cell
    if shares_a_slot:  # only edited programs allow that, so their meaning is not assumed
        return Hypothesis(data.attributes, tuple(conditions))
    return normal_form(conditions, data.attributes)


def _json_conditions(attribute: Attribute, cell: object, data: Dataset) -> Iterator[Condition]:
    """Yield the conditions of one attribute's constraint."""
    match cell:
        case "?" if "?" not in attribute.index:
            return
        case str() | int() | float():
            yield _condition(attribute, "=", [cell])
        case {"op": op} if op in PRESENCE:
            yield Condition(attribute, PRESENCE[PRESENCE.index(op)])
        case {"each": list(parts)}:
            for part in parts:
                yield from _json_conditions(attribute, part, data)
        case Mapping() if cell and cell.keys() <= _INTERVAL_KEYS:
            if cell.get("min") is not None:
                lower: Op = ">" if cell.get("min_exclusive") else ">="
                yield _condition(attribute, lower, [cell["min"]])
            if cell.get("max") is not None:
                upper: Op = "<" if cell.get("max_exclusive") else "<="
                yield _condition(attribute, upper, [cell["max"]])
        case [_, *_]:
            listed = _condition(attribute, "in", cell)
            others = [value for value in attribute.values if not listed.accepts(value)]
            # JSON writes `!= v` as the list of the other known values.
            is_negation = len(others) == 1 and len(listed.values) > 1 and not data.bias.sets
            yield Condition(attribute, "!=", others[0]) if is_negation else listed
        case _:
            suggestion = 'Give a value, a list of values, or an interval such as {"min": 4}.'
            raise InputError(f"{cell!r} is not a constraint on {attribute.name}", suggestion)
