"""From the bias statements of a relational text, such as `max rules 2`, to a `ClauseBias`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from pyconcept.core.effort import tightest
from pyconcept.core.text import fold, show_name
from pyconcept.errors import InputError, Place, did_you_mean, listing, option
from pyconcept.logic.bias import EVERY_TYPE, NUMBER, ClauseBias
from pyconcept.logic.clause import Signature
from pyconcept.logic.task import Types
from pyconcept.read.dsl.statements import Allow, Maximum, Restriction, Statement, Word


def read_bias(
    statements: Iterable[Statement],
    usable: Sequence[Signature],
    types: Types,
    find: Callable[[str, Place], Signature],
    bias: ClauseBias,
) -> ClauseBias:
    """Return `bias` as the statements change it.

    Of two limits the tighter holds, and of `allow` and `disallow` the later. `usable` are the
    relations that a body could use, and `find` looks one up by its name.
    """
    kinds = {fold(kind): kind for columns in types.values() for kind in columns}
    named: dict[str, dict[Signature, Place]] = {"only": {}, "forbid": {}, "require": {}}
    bias = replace(bias, numbers=(NUMBER,) if NUMBER in kinds else ())

    for statement in statements:
        place = statement.place
        if isinstance(statement, Restriction):
            if not isinstance(statement.item, Word):
                suggestion = (
                    f"Name whole relations here. For anything finer, use {option('extend')}."
                )
                raise InputError("this condition is for tables", suggestion, place)
            named[statement.verb][find(statement.item.text, place)] = place
        elif isinstance(statement, Maximum) and statement.type is not None:
            kind = _find_type(statement.type, kinds, place)
            most = min(statement.limit, bias.max_of_type.get(kind, statement.limit))
            bias = replace(bias, max_of_type={**bias.max_of_type, kind: most})
        elif isinstance(statement, Maximum):
            name = f"max_{statement.what}"
            bias = _with(bias, name, tightest(getattr(bias, name), statement.limit))
        elif isinstance(statement, Allow):
            bias = _with_feature(bias, statement, kinds)
    relations = [
        key for key in usable if key in (named["only"] or usable) and key not in named["forbid"]
    ]
    for key, place in named["require"].items():
        if key not in relations:
            cause = f"{show_name(key[0])} is required, but rules may not use it"
            raise InputError(cause, "Require only background relations that are allowed.", place)
    return replace(bias, relations=tuple(relations), required=tuple(named["require"]))


def _with_feature(bias: ClauseBias, statement: Allow, kinds: dict[str, str]) -> ClauseBias:
    """Return the bias after one `allow` or `disallow`. `kinds` has the types by folded name."""
    feature, allowed, written_type, place = statement
    kind = None if written_type is None else _find_type(written_type, kinds, place)
    if feature == "constants":
        if kind is None:
            return replace(bias, constants=(EVERY_TYPE,) if allowed else ())
        before = set(kinds.values() if EVERY_TYPE in bias.constants else bias.constants)
        after = before | {kind} if allowed else before - {kind}
        return replace(bias, constants=tuple(sorted(after)))
    if feature == "numbers":
        if kind is None and not allowed:  # an aggregate is a number too
            return replace(bias, numbers=(), aggregates=False)
        chosen = {NUMBER} & kinds.keys() if kind is None else {kind}
        after = set(bias.numbers) | chosen if allowed else set(bias.numbers) - chosen
        return replace(bias, numbers=tuple(sorted(after)))
    if feature in ("missing", "prolog"):
        owner = "tables" if feature == "missing" else "a file of rules alone"
        raise InputError(f"`{feature}` is for {owner}", "Remove it.", place)
    if feature == "sets" and allowed:
        raise InputError("sets of values are for tables", "Try `allow constants`.", place)
    return bias if feature == "sets" else _with(bias, feature, allowed)


def _find_type(name: str, kinds: dict[str, str], place: Place) -> str:
    if fold(name) not in kinds:
        suggestion = (
            f"{did_you_mean(name, kinds.values())}The types are: {listing(kinds.values())}. "
            "Name them with a line such as: relation Mother(person, person)"
        )
        raise InputError(f'there is no type "{name}"', suggestion, place)
    return kinds[fold(name)]


def _with(bias: ClauseBias, name: str, value: Any) -> ClauseBias:
    return replace(bias, **{name: value})
