"""Calls to background relations, answered by SWI-Prolog in batches, and remembered.

A term is known by a number, so a long list costs the searches no more than an atom.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import filterfalse
from typing import Any

from pyconcept.core.text import counted
from pyconcept.errors import InputError, Place, listing
from pyconcept.logic.constants import constant_of, term_of
from pyconcept.logic.literal import Signature
from pyconcept.logic.prolog.swipl import Swipl
from pyconcept.logic.prolog.terms import PrologList, PrologString, PrologTerm, Structure, written

Numbers = tuple[int, ...]
NO_TERM = -1  # as an input, it makes any call fail
CALL_INFERENCES = 100_000  # for all the answers of one call
_BATCH = 500  # calls in one request
_PER_CALL = 40  # steps

_REMARKS = {
    "directive": "this directive is not run: {}",
    "refused": "{} can't be defined here, so its clause is left out",
    "undefined": "{} is not defined, so it is never true",
}


@lru_cache(1 << 12)
def as_prolog(constant: str) -> str:
    """The text that Prolog reads as the constant."""
    return f"({written(term_of(constant))})"


def prolog_name(name: str) -> str:
    return f"({written(Structure(name))})"


class Answers(dict[Numbers, Sequence[Numbers]]):
    """The outputs of one relation for each tuple of inputs that has been fetched.

    A call that loops, raises or leaves an output unbound has none, and is counted in `faults`.
    """

    def __init__(self, process: Swipl, name: str, inputs: Sequence[bool]) -> None:
        self._process, self.faults = process, 0
        names = [f"V{place}" for place in range(len(inputs))]
        given, found = (
            ",".join(name for name, is_input in zip(names, inputs, strict=True) if is_input == side)
            for side in (True, False)
        )
        self._call = f"{prolog_name(name)},[{','.join(names)}],[{given}],[{found}]"

    def fetch(self, calls: Iterable[Numbers]) -> None:
        if not (missing := dict.fromkeys(filterfalse(self.__contains__, calls))):
            return
        self.update((call, ()) for call in missing if NO_TERM in call)
        asked = [call for call in missing if NO_TERM not in call]
        for start in range(0, len(asked), _BATCH):
            batch = asked[start : start + _BATCH]
            self._process.effort.spend(_PER_CALL * len(batch))
            request = f"call({self._call},{CALL_INFERENCES},{list(map(list, batch))})"
            for call, rows in zip(batch, self._process.ask(request), strict=True):
                self[call] = tuple(dict.fromkeys(map(tuple, rows))) if rows else ()
                self.faults += rows is None


class PrologSession:
    """One process with one task's background. Only what `vet` has passed is ever called."""

    def __init__(self, process: Swipl, files: Sequence[tuple[str, str]]) -> None:
        self.process, self._files = process, files
        self.faults = Counter[str]()  # other than those of `answers`, by relation
        self.undefined: set[str] = set()  # as name/arity
        self._answers: dict[tuple[str, tuple[bool, ...]], Answers] = {}
        self._numbers: dict[str, int] = {}
        self._constants: dict[int, str] = {}
        self._vetted: set[Signature] = set()
        self._remarks: dict[str, None] = {}
        texts = ",".join(written(PrologString(text)) for text, _ in files)
        self._heed(process.ask(f"load([{texts}])"), "")

    def vet(self, relation: Signature) -> None:
        """Raise `InputError` unless `library(sandbox)` passes all that the relation may call."""
        if relation not in self._vetted:
            name, arity = relation
            self._heed(self.process.ask(f"vet({prolog_name(name)},{arity})"), f"{name}/{arity}")
            self._vetted.add(relation)

    def _heed(self, remarks: list[Any], relation: str) -> None:
        for kind, file, line, codes in remarks:
            kind, said, (text, path) = _text(kind), _text(codes), self._files[file]
            place = Place(path, line)
            if kind == "undefined" and said.replace("'", "") == relation:
                self.undefined.add(relation)
            if kind in _REMARKS:
                self._remarks[f"{place}: {_REMARKS[kind].format(said)}."] = None
                continue
            place = Place(path, line, 0, "".join(text.split("\n")[line - 1 : line]))
            if kind == "syntax":
                raise InputError(f"syntax error: {said.replace('_', ' ')}", "Correct it.", place)
            called = "a goal that is built as it runs" if said == "call/1" else said
            mend = (
                "A task can only compute. Remove that goal, or take the relation out of the bias."
            )
            raise InputError(f"{relation} calls {called}, which is not safe to run", mend, place)

    def answers(self, name: str, inputs: Sequence[bool]) -> Answers:
        """The calls of a relation in one direction."""
        if (key := (name, tuple(inputs))) not in self._answers:
            self.vet((name, len(inputs)))
            self._answers[key] = Answers(self.process, name, inputs)
        return self._answers[key]

    def facts(self, relation: Signature) -> list[Numbers] | None:
        """All the tuples of a relation that has only ground facts, and None for any other."""
        self.vet(relation)
        rows = self.process.ask(f"facts({prolog_name(relation[0])},{relation[1]})")
        return None if rows is None else list(dict.fromkeys(map(tuple, rows)))

    def numbers(self, constants: Sequence[str]) -> Numbers:
        if new := list(filterfalse(self._numbers.__contains__, dict.fromkeys(constants))):
            numbers = self.process.ask(f"number([{','.join(map(as_prolog, new))}])")
            self._numbers.update(zip(new, numbers, strict=True))
            self._constants.update(zip(numbers, new, strict=True))
        return tuple(map(self._numbers.__getitem__, constants))

    def constants(self, numbers: Iterable[int]) -> dict[int, str]:
        """A mapping that has at least these numbers."""
        if new := list(filterfalse(self._constants.__contains__, dict.fromkeys(numbers))):
            terms = map(_term, self.process.ask(f"spell({new})"))
            self._constants.update(zip(new, map(constant_of, terms), strict=True))
        return self._constants

    def faulty(self) -> Counter[str]:
        """By relation, the calls that were taken as false."""
        faults = Counter(self.faults)
        for (name, _), answers in self._answers.items():
            faults[name] += answers.faults
        return +faults

    def notes(self) -> list[str]:
        notes = list(self._remarks)
        if faults := self.faulty():
            which = listing(f"{name} ({many:,})" for name, many in faults.most_common())
            notes.append(
                f"Took as false {counted(faults.total(), 'call')} that looped, raised an error or "
                f"left an output unbound: {which}."
            )
        return notes


def _text(codes: list[int]) -> str:
    return "".join(map(chr, codes))


def _term(tree: Any) -> PrologTerm:
    match tree:
        case [0, items]:
            return PrologList(tuple(map(_term, items)))
        case [0, [first], rest]:
            tail = _term(rest)
            if isinstance(tail, PrologList):
                return PrologList((_term(first), *tail.items), tail.tail)
            return PrologList((_term(first),), tail)
        case [1, codes]:
            return PrologString(_text(codes))
        case [2, codes, parts]:
            return Structure(_text(codes), tuple(map(_term, parts)))
    number: int | float = tree
    return number
