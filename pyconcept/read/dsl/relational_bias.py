"""Bias statements, for relations."""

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
    """Change a bias. Of two limits the tighter holds; of `allow` and `disallow`, the later."""
    kinds = {fold(kind): kind for columns in types.values() for kind in columns}
    named: dict[str, dict[Signature, Place]] = {"only": {}, "forbid": {}, "require": {}}
    bias = replace(bias, numbers=(NUMBER,) if NUMBER in kinds else ())

    def kind_of(name: str, place: Place) -> str:
        if fold(name) not in kinds:
            mend = f"{did_you_mean(name, kinds.values())}The types are: {listing(kinds.values())}."
            mend += " Name them with a line such as: relation Mother(person, person)"
            raise InputError(f'there is no type "{name}"', mend, place)
        return kinds[fold(name)]

    for statement in statements:
        place = statement.place
        if isinstance(statement, Restriction):
            if not isinstance(statement.item, Word):
                mend = f"Name whole relations here. For anything finer, use {option('extend')}."
                raise InputError("this condition is for tables", mend, place)
            named[statement.verb][find(statement.item.text, place)] = place
        elif isinstance(statement, Maximum) and statement.type is not None:
            kind = kind_of(statement.type, place)
            most = min(statement.limit, bias.max_of_type.get(kind, statement.limit))
            bias = replace(bias, max_of_type={**bias.max_of_type, kind: most})
        elif isinstance(statement, Maximum):
            name = f"max_{statement.what}"
            bias = _with(bias, name, tightest(getattr(bias, name), statement.limit))
        elif isinstance(statement, Allow) and statement.feature == "constants":
            chosen = {EVERY_TYPE if statement.type is None else kind_of(statement.type, place)}
            before = set(kinds.values() if EVERY_TYPE in bias.constants else bias.constants)
            kept = set() if EVERY_TYPE in chosen else before - chosen
            bias = replace(
                bias, constants=tuple(sorted(kept | chosen if statement.allowed else kept))
            )
        elif isinstance(statement, Allow) and statement.feature == "numbers":
            own = {NUMBER} & kinds.keys() if statement.allowed else set(bias.numbers)
            chosen = own if statement.type is None else {kind_of(statement.type, place)}
            kept = {*bias.numbers, *chosen} if statement.allowed else set(bias.numbers) - chosen
            bias = replace(bias, numbers=tuple(sorted(kept)))
            if not statement.allowed and statement.type is None:  # an aggregate is a number too
                bias = replace(bias, aggregates=False)
        elif isinstance(statement, Allow) and statement.feature in ("missing", "prolog"):
            owner = "tables" if statement.feature == "missing" else "a file of rules alone"
            raise InputError(f"`{statement.feature}` is for {owner}", "Remove it.", place)
        elif isinstance(statement, Allow) and statement.feature != "sets":
            bias = _with(bias, statement.feature, statement.allowed)
        elif isinstance(statement, Allow) and statement.allowed:
            raise InputError("sets of values are for tables", "Try `allow constants`.", place)
    relations = [
        key for key in usable if key in (named["only"] or usable) and key not in named["forbid"]
    ]
    for key, place in named["require"].items():
        if key not in relations:
            cause = f"{show_name(key[0])} is required, but rules may not use it"
            raise InputError(cause, "Require only background relations that are allowed.", place)
    return replace(bias, relations=tuple(relations), required=tuple(named["require"]))


def _with(bias: ClauseBias, name: str, value: Any) -> ClauseBias:
    return replace(bias, **{name: value})
