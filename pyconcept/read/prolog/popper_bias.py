"""The declarations of a Popper bias.pl."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pyconcept.errors import InputError, Place, listing
from pyconcept.logic.bias import EVERY_TYPE, NUMBER, ClauseBias
from pyconcept.logic.clause import Signature
from pyconcept.logic.task import Types
from pyconcept.solver.bias_file import BiasFile, of_facts, simple_facts

UNTYPED = "any"

_SWITCHES = ("enable_recursion", "enable_pi", "allow_singletons", "magic_value_all")
_DECLARATIONS = (
    *("head_pred", "body_pred", "type", "direction", "max_vars", "max_body", *_SWITCHES),
    *("magic_value_type", "magic_value", "numerical_pred"),  # MagicPopper's and NumSynth's
)
_COMPARISONS = ("geq", "leq")
_REMARKS = {
    "max_clauses": "max_clauses limits Popper's candidates, not its programs, so it is not used.",
    "non_datalog": "non_datalog is not used: every head variable occurs in the body.",
    "max_magic": "max_magic is not used: a constant costs no literal here.",
    "max_numeric": "max_numeric is not used: a comparison counts toward max_body.",
    "bounds": "bounds is not used: each cut lies between two numbers of the data.",
}


class Declared(NamedTuple):
    target: Signature
    types: Types
    bias: ClauseBias
    notes: list[str]


def read_declarations(text: str, source: str) -> Declared:
    """The target, the types and the bias that the text of a bias.pl declares."""
    atoms, counts, constrains, read = _read(text, source)
    said: dict[str, list[list[str]]] = defaultdict(list)
    for name, *arguments in atoms:
        said[name].append(list(_words(arguments)))

    def refusal(cause: str, mend: str, name: str, *first: str) -> InputError:
        from pyconcept.solver.extension import Extension

        uses = [use for use in Extension(text, source).uses if use.name == name]
        places = [use.place for use in uses if use.arguments[: len(first)] == first]
        return InputError(cause, mend, places[0] if places else Place(source))

    for name in _DECLARATIONS:
        said[name].sort()
        for words in said[name]:
            if not _is_well_formed(name, words):
                mend = "Write it like body_pred(p,2). type(p,(a,b)). direction(p,(in,out))."
                raise refusal(f"this {name} is malformed", mend, name, *words[:1])
    for name in ("head_pred", "max_vars", "max_body"):
        if len(said[name]) > 1 or (name == "head_pred" and not said[name]):
            raise refusal(f"{name} is declared {len(said[name])} times", "Declare it once.", name)
    target, *body = [(name, int(arity)) for name, arity in said["head_pred"] + said["body_pred"]]
    types, directions = (
        {(w[0], len(w) - 1): tuple(w[1:]) for w in said[n]} for n in ("type", "direction")
    )
    for name, given in (("type", types), ("direction", directions)):
        for key in (target, *body):
            if given and key not in given:
                cause = f"{key[0]}/{key[1]} has no {name} of that length"
                mend = f"Declare a {name} for every relation, or for none."
                raise refusal(cause, mend, "head_pred" if key == target else "body_pred", key[0])
    types = types or {key: (UNTYPED,) * key[1] for key in (target, *body)}
    most: dict[str, int] = {}
    for kind, bound, exactly in counts:
        most[kind] = min(bound, most.get(kind, bound))
        constrains |= exactly and types[target].count(kind) < bound
    compared = [name for name, _ in said["numerical_pred"] if name in _COMPARISONS]
    bias = ClauseBias(
        relations=tuple(key for key in body if key != target),
        max_conditions=next((int(words[0]) for words in said["max_body"]), None),
        max_variables=next((int(words[0]) for words in said["max_vars"]), None),
        max_of_type=most,
        constants=_magic_types(said, types),
        numbers=tuple({types.get((name, 2), [NUMBER])[0]: None for name in compared}),
        recursion=bool(said["enable_recursion"]) or target in body,
        invention=bool(said["enable_pi"]),
        inputs={key: tuple(word == "in" for word in words) for key, words in directions.items()},
        constraints=(text, source) if constrains else None,
    )
    notes = [f"{source}: {remark}" for name, remark in _REMARKS.items() if name in said]
    if others := [name for name, _ in said["numerical_pred"] if name not in _COMPARISONS]:
        notes.append(
            f"{source}: rules compare numbers but don't compute, so not used: {listing(others)}."
        )
    if unknown := sorted(said.keys() - {*_DECLARATIONS, *_REMARKS, *read}):
        notes.append(f"{source}: these are not declarations, and are not used: {listing(unknown)}.")
    return Declared(target, types, bias, notes)


def _read(text: str, source: str) -> BiasFile:
    if (facts := simple_facts(text)) is not None:
        return of_facts(facts)
    from pyconcept.solver.clause_words import read_bias

    return read_bias(text, source)


def _magic_types(said: dict[str, list[list[str]]], types: Types) -> tuple[str, ...]:
    """The types whose constants rules may name. One argument's `magic_value` opens its type."""
    if said["magic_value_all"]:
        return (EVERY_TYPE,)
    kinds = {kind for (kind,) in said["magic_value_type"]}
    for name, place in said["magic_value"]:
        kinds.update(*(row[int(place) :][:1] for key, row in types.items() if key[0] == name))
    return tuple(sorted(kinds))


def _is_well_formed(name: str, words: list[str]) -> bool:
    match name, words:
        case "head_pred" | "body_pred", [_, arity]:
            return arity.isdecimal() and 0 < int(arity) < 100
        case "magic_value" | "numerical_pred", [_, number]:
            return number.isdecimal()
        case "magic_value_type", [_]:
            return True
        case "max_vars" | "max_body", [limit]:
            return limit.isdecimal()
        case "type" | "direction", [_, _, *_]:
            return name == "type" or {*words[1:]} <= {"in", "out"}
    return name in _SWITCHES and not words


def _words(terms: list[Any]) -> Iterator[str]:
    """Decoded terms, flattened: type(p,(a,b)) has the words p, a and b."""
    for term in terms:
        if isinstance(term, tuple):
            yield from _words(list(term))
        elif term != "":
            yield str(term)
