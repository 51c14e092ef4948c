"""Turn the declarations of a Popper bias.pl into a `ClauseBias`.

Despite its name, bias.pl is an answer set program. Its facts, such as `body_pred(has_car,2).`,
declare the language, and rules may generate them. Its constraints forbid some clauses. They are
kept as text, and the search later puts each candidate clause to them.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pyconcept.errors import InputError, Place, listing
from pyconcept.logic.bias import EVERY_TYPE, NUMBER, ClauseBias
from pyconcept.logic.clause import Signature
from pyconcept.logic.task import Types
from pyconcept.read.prolog.background import UNTYPED
from pyconcept.read.prolog.text import NAME_RULE, as_name
from pyconcept.solver.bias_file import BiasFile, read_bias

_SWITCHES = ("enable_recursion", "enable_pi", "non_datalog", "allow_singletons", "magic_value_all")
_DECLARATIONS = (
    *("head_pred", "body_pred", "type", "direction", "max_vars", "max_body", *_SWITCHES),
    *("magic_value_type", "magic_value", "numerical_pred"),  # MagicPopper's and NumSynth's
)
_COMPARISONS = ("geq", "leq")
# Declarations that are known but not used, each with its note.
_NOT_USED = {
    "max_clauses": "max_clauses limits Popper's candidates, not its programs, so it is not used.",
    "max_magic": "max_magic is not used: a constant costs no literal here.",
    "max_numeric": "max_numeric is not used: a comparison counts toward max_body.",
    "bounds": "bounds is not used: each threshold lies between two numbers of the data.",
}
# A fact that declares something, and a word in it that was meant as a name but is not one.
_DECLARING_FACT = re.compile(rf"\b(?:{'|'.join(_DECLARATIONS)})\([\w\s,()'-]*\)\s*\.")
# A constraint by which a variable of the head must occur in the body. The search then never tries
# a rule without it, which is much faster than having clingo refuse each one.
_MUST_BE_IN_BODY = re.compile(r"^\s*:-\s*not\s+body_var\(\s*_\s*,\s*(\d+)\s*\)\s*\.", re.MULTILINE)
_BAD_NAME = re.compile(r"'[A-Za-z][\w-]*'|\b[A-Z][\w-]*|\b[a-z]\w*(?:-\w+)+")


class Declared(NamedTuple):
    """What a bias.pl says, with notes on the declarations that are not used."""

    target: Signature
    types: Types
    bias: ClauseBias
    notes: list[str]


def read_declarations(text: str, source: str) -> Declared:
    """Return what the `text` of a bias.pl declares. Messages call the file `source`."""
    try:
        file = read_bias(text, source)
    except InputError as error:
        raise _misnamed(error.place) or error from None
    said = _BiasFacts(file, text, source)
    target, *body = [(name, int(arity)) for name, arity in said["head_pred"] + said["body_pred"]]
    types = said.by_relation("type", target, body)
    types = types or {key: (UNTYPED,) * key[1] for key in (target, *body)}
    directions = said.by_relation("direction", target, body)

    # A constraint that only bounds the variables of a type becomes a limit, which is faster to
    # keep. If it demands exactly so many, that is the same only when the head has them all.
    max_of_type: dict[str, int] = {}
    has_constraints = file.constrains
    for kind, most, exactly in file.counts:
        max_of_type[kind] = min(most, max_of_type.get(kind, most))
        has_constraints |= exactly and types[target].count(kind) < most

    numerical = [name for name, _ in said["numerical_pred"]]
    compared = (types.get((name, 2), [NUMBER])[0] for name in numerical if name in _COMPARISONS)
    bias = ClauseBias(
        relations=tuple(key for key in body if key != target),
        max_conditions=said.limit("max_body"),
        max_variables=said.limit("max_vars"),
        max_of_type=max_of_type,
        constants=_magic_types(said, types),
        numbers=tuple(dict.fromkeys(compared)),
        recursion=bool(said["enable_recursion"]) or target in body,
        invention=bool(said["enable_pi"]),
        unsafe=bool(said["non_datalog"]),
        always_bound=tuple(map(int, _MUST_BE_IN_BODY.findall(text))) if said["non_datalog"] else (),
        inputs={key: tuple(word == "in" for word in words) for key, words in directions.items()},
        constraints=(text, source) if has_constraints else None,
    )
    notes = [note for name, note in _NOT_USED.items() if name in said]
    if computing := [name for name in numerical if name not in _COMPARISONS]:
        notes.append(f"rules compare numbers but don't compute, so not used: {listing(computing)}.")
    if unknown := sorted(said.keys() - {*_DECLARATIONS, *_NOT_USED, *file.read}):
        notes.append(f"these are not declarations, and are not used: {listing(unknown)}.")
    return Declared(target, types, bias, [f"{source}: {note}" for note in notes])


def _misnamed(place: Place | None) -> InputError | None:
    """Return an error with the corrected line, if a declaration there has a name like `IsTram`.

    To the solver that is a variable, and `leaf-form` a subtraction, so its own message won't help.
    """
    if place is None or ":-" in place.text:
        return None
    facts = _DECLARING_FACT.findall(place.text)
    if not (names := [name for fact in facts for name in _BAD_NAME.findall(fact)]):
        return None

    def corrected(fact: re.Match[str]) -> str:
        return _BAD_NAME.sub(lambda name: as_name(name[0].strip("'")), fact[0])

    line = _DECLARING_FACT.sub(corrected, place.text).strip()
    suggestion = f"Use the new name in bk.pl and exs.pl too. Write: {line[:200]}"
    return InputError(f"{names[0]} can't be a name: {NAME_RULE}", suggestion, place)


class _BiasFacts(defaultdict[str, list[list[str]]]):
    """The facts of a bias.pl by name, each as its flattened arguments. They are well formed."""

    def __init__(self, file: BiasFile, text: str, source: str) -> None:
        super().__init__(list)
        self._text, self._source = text, source
        for name, *arguments in file.atoms:
            self[name].append(list(_words(arguments)))
        for name in _DECLARATIONS:
            self[name].sort()
            for words in self[name]:
                if not _is_well_formed(name, words):
                    example = "body_pred(p,2). type(p,(a,b)). direction(p,(in,out))."
                    place = self._place_of(name, *words[:1])
                    raise InputError(f"this {name} is malformed", f"Write it like {example}", place)
        for name in ("head_pred", "max_vars", "max_body"):
            if len(self[name]) > 1 or (name == "head_pred" and not self[name]):
                cause = f"{name} is declared {len(self[name])} times"
                raise InputError(cause, "Declare it once.", self._place_of(name))

    def _place_of(self, name: str, *first_arguments: str) -> Place:
        from pyconcept.solver.extension import Extension

        for use in Extension(self._text, self._source).uses:
            if use.name == name and use.arguments[: len(first_arguments)] == first_arguments:
                return use.place
        return Place(self._source)

    def limit(self, name: str) -> int | None:
        """Return the number in a declaration such as `max_vars(5).`, if there is one."""
        return int(self[name][0][0]) if self[name] else None

    def by_relation(self, name: str, target: Signature, body: list[Signature]) -> Types:
        """Return each relation's `type` or `direction`. Either all have one, or none has."""
        given = {(relation, len(words)): tuple(words) for relation, *words in self[name]}
        for key in (target, *body):
            if given and key not in given:
                raise InputError(
                    f"{key[0]}/{key[1]} has no {name} of that length",
                    f"Declare a {name} for every relation, or for none.",
                    self._place_of("head_pred" if key == target else "body_pred", key[0]),
                )
        return given


def _magic_types(said: _BiasFacts, types: Types) -> tuple[str, ...]:
    """Return the types whose constants rules may name. `magic_value` opens its argument's type."""
    if said["magic_value_all"]:
        return (EVERY_TYPE,)
    kinds = {kind for (kind,) in said["magic_value_type"]}
    for relation, position in said["magic_value"]:
        for (name, arity), row in types.items():
            if name == relation and int(position) < arity:
                kinds.add(row[int(position)])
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
    """Flatten the solver's terms, so that type(p,(a,b)) has the words p, a and b."""
    for term in terms:
        if isinstance(term, tuple):
            yield from _words(list(term))
        elif term != "":  # the name of a tuple
            yield str(term)
