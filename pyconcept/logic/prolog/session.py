"""Calls to a task's background relations, which SWI-Prolog answers in batches.

A session has three stages. The server first reads the background as data. Then `vet` checks each
relation that will be needed. The first request that runs anything takes away the process's right to
open files, and only then has the server compile the clauses that passed.

Ground terms are known by numbers that the server gives them, so a long list costs the searches no
more than an atom does. Every answer is remembered.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import filterfalse
from typing import Any, NamedTuple

from pyconcept.core.text import counted
from pyconcept.errors import InputError, Place, listing
from pyconcept.logic.constants import constant_of, term_of
from pyconcept.logic.literal import Signature
from pyconcept.logic.prolog.swipl import Swipl
from pyconcept.logic.prolog.terms import (
    MAX_NESTING,
    PrologList,
    PrologString,
    PrologTerm,
    Structure,
    written,
)

Numbers = tuple[int, ...]  # ground terms, by the numbers that the server gave them
NO_TERM = -1  # stands for a missing value; a call with it among its inputs has no answer

CALL_INFERENCES = 100_000  # for all the answers of one call; more lets a loop waste more time
_DIRECTIVE_INFERENCES = 20_000_000  # for one directive that adds facts
_BATCH = 500  # calls in one request; more saves round trips, but the budget is checked less often
_STEPS_PER_CALL = 40

# The server's remarks by their kind. These become notes, and the task is still used.
_NOTES = {
    "directive": "this directive is not run: {term}",
    "failed": "this directive failed, raised an error or did not end: {term}",
    "refused": "{term} can't be defined here, so its clauses are left out",
    "undefined": "{term} is not defined, so it is never true",
}
_REMOVE = "Remove that goal, or take the relation out of the bias."
# These refuse the task, with a cause and a suggestion.
_REFUSALS = {
    "syntax": ("syntax error: {words}", "Correct it."),
    "condition": (
        "this condition can't be decided without running the task: {term}",
        "Test only facts, current_predicate/1 and the flag dialect, or remove the condition.",
    ),
    "unsafe": (
        "{relation} calls {term}, which is not safe to run, or not known to be",
        f"A task may call only the pure predicates of pyconcept's allow-list. {_REMOVE}",
    ),
    "unwritten": (
        "{relation} calls a goal that is built as it runs, which is not safe to run",
        "Write the goal out where it is called or passed, or take the relation out of the bias.",
    ),
    "argument": (
        "{relation} calls {term} with an argument that is not safe to run",
        "A task may add and remove only its own facts, and may format only to text, without ~@, ~p "
        f"and ~W. The fact or the format must be written out. {_REMOVE}",
    ),
}


class _Remark(NamedTuple):
    """Something that the server found in the background."""

    kind: str
    term: str
    place: Place


@lru_cache(1 << 12)
def as_prolog(constant: str) -> str:
    """Return the text that Prolog reads as the constant, in brackets in case it is an operator."""
    return f"({written(term_of(constant))})"


def prolog_name(name: str) -> str:
    """Return the text that Prolog reads as the atom with this name."""
    return f"({written(Structure(name))})"


class Answers(dict[Numbers, Sequence[Numbers]]):
    """For one relation in one direction, the outputs of each tuple of inputs that was fetched.

    Parameters
    ----------
    session
        The session that answers, in which the relation has been vetted.
    name
        The relation's name.
    inputs
        For each argument, whether it is given.

    Attributes
    ----------
    faults
        How many calls looped, raised an error or left an output unbound. They have no outputs.
    """

    def __init__(self, session: PrologSession, name: str, inputs: Sequence[bool]) -> None:
        self._session = session
        self.faults = 0
        variables = [f"V{position}" for position in range(len(inputs))]
        given = [v for v, is_input in zip(variables, inputs, strict=True) if is_input]
        wanted = [v for v in variables if v not in given]
        lists = (f"[{','.join(some)}]" for some in (variables, given, wanted))
        self._pattern = ",".join([prolog_name(name), *lists])

    def fetch(self, calls: Iterable[Numbers]) -> None:
        """Ask SWI-Prolog about those of the `calls`, tuples of inputs, that are not yet known."""
        if not (missing := dict.fromkeys(filterfalse(self.__contains__, calls))):
            return
        self.update((call, ()) for call in missing if NO_TERM in call)
        asked = [call for call in missing if NO_TERM not in call]
        for start in range(0, len(asked), _BATCH):
            batch = asked[start : start + _BATCH]
            self._session.process.effort.spend(_STEPS_PER_CALL * len(batch))
            request = f"call({self._pattern},{CALL_INFERENCES},{list(map(list, batch))})"
            for call, rows in zip(batch, self._session.run(request), strict=True):
                self[call] = tuple(dict.fromkeys(map(tuple, rows))) if rows else ()
                if rows is None:
                    self.faults += 1


class PrologSession:
    """One SWI-Prolog process with one task's background.

    Parameters
    ----------
    process
        A server that has had no request yet.
    files
        The text and the path of each part of the background, in the order of loading.

    Attributes
    ----------
    faults
        By relation, the calls that were taken as false, apart from those that `Answers` count.
    undefined
        The vetted relations that nothing defines, each as `name/arity`.
    without_rules
        The relations of which only the facts are used; see `drop_rules`.
    """

    def __init__(self, process: Swipl, files: Sequence[tuple[str, str]]) -> None:
        self.process, self._files = process, files
        self.faults = Counter[str]()
        self.undefined: set[str] = set()
        self.without_rules: list[str] = []
        self._answers: dict[tuple[str, tuple[bool, ...]], Answers] = {}
        self._numbers: dict[str, int] = {}
        self._constants: dict[int, str] = {}
        self._vetted: set[Signature] = set()
        self._refused: dict[str, Place] = {}  # what the task may not define, and where it tries
        self._is_loaded = False
        self._notes: dict[str, None] = {}  # an ordered set
        texts = ",".join(written(PrologString(text)) for text, _ in files)
        self._ask_for_remarks(f"read([{texts}])")

    def vet(self, relation: Signature) -> None:
        """Raise `InputError` unless all that `relation` can call is its own or on the allow-list.

        Every relation must be vetted before any is run, since vetting loads the libraries.
        """
        if relation in self._vetted:
            return
        assert not self._is_loaded, f"{relation} was not vetted before the background was loaded"
        name, arity = relation
        indicator = f"{name}/{arity}"
        for remark in self._ask_for_remarks(f"vet({prolog_name(name)},{arity})", indicator):
            if remark.kind == "undefined" and remark.term.replace("'", "") == indicator:
                self.undefined.add(indicator)
        self._vetted.add(relation)

    def run(self, request: str) -> Any:
        """Return the answer to a `request` that may run the task's code."""
        if not self._is_loaded:
            self._is_loaded = True
            self.process.forbid_opening_files()
            self._ask_for_remarks(f"load({_DIRECTIVE_INFERENCES})")
        return self._ask(request)

    def _ask(self, request: str) -> Any:
        """Return the answer to a request. An error in the input names the background's file."""
        try:
            return self.process.ask(request)
        except InputError as error:
            raise error.at(Place(self._files[0][1])) from None

    def _ask_for_remarks(self, request: str, relation: str = "") -> list[_Remark]:
        """Return the remarks that a request gives. Keep those that are notes, and raise others."""
        remarks = [self._remark(*fields) for fields in self._ask(request)]
        for kind, term, place in remarks:
            if kind == "refused":
                if self._refused.setdefault(term, place) != place:
                    continue  # one note is enough for all the clauses of a relation
            elif kind == "unsafe" and term in self._refused:
                cause = f"{term} is built into SWI-Prolog, which lets no file define it"
                raise InputError(cause, "Give the relation another name.", self._refused[term])
            if kind in _REFUSALS:
                cause, suggestion = _REFUSALS[kind]
                cause = cause.format(relation=relation, term=term, words=term.replace("_", " "))
                raise InputError(cause, suggestion, place)
            self._notes[f"{place}: {_NOTES[kind].format(term=term)}."] = None
        return remarks

    def _remark(self, kind: list[int], file: int, line: int, term: list[int]) -> _Remark:
        text, path = self._files[file]
        shown = "".join(text.split("\n", line)[line - 1 : line])
        return _Remark(_text(kind), _text(term), Place(path, line, 0, shown))

    def answers(self, name: str, inputs: Sequence[bool]) -> Answers:
        """Return the remembered calls of the relation `name`, with the arguments `inputs` given."""
        if (key := (name, tuple(inputs))) not in self._answers:
            self.vet((name, len(inputs)))
            self._answers[key] = Answers(self, name, inputs)
        return self._answers[key]

    def facts(self, relation: Signature) -> list[Numbers] | None:
        """Return all the tuples of a `relation` that has only ground facts, or else None."""
        self.vet(relation)
        rows = self.run(f"facts({prolog_name(relation[0])},{relation[1]})")
        return None if rows is None else list(dict.fromkeys(map(tuple, rows)))

    def drop_rules(self, relation: Signature) -> bool:
        """Leave a relation only its facts, if it has rules too, and return whether that was so.

        Published tasks often list a relation's answers beside the slow rules that computed them.
        """
        name, arity = relation
        if not self.run(f"drop_rules({prolog_name(name)},{arity})"):
            return False
        self.without_rules.append(name)
        self._answers = {key: known for key, known in self._answers.items() if key[0] != name}
        return True

    def numbers(self, constants: Sequence[str]) -> Numbers:
        """Return the number of each of the `constants`."""
        if new := list(filterfalse(self._numbers.__contains__, dict.fromkeys(constants))):
            numbers = self.process.ask(f"number([{','.join(map(as_prolog, new))}])")
            self._numbers.update(zip(new, numbers, strict=True))
            self._constants.update(zip(numbers, new, strict=True))
        return tuple(map(self._numbers.__getitem__, constants))

    def constants(self, numbers: Iterable[int]) -> dict[int, str]:
        """Return a mapping from numbers to their constants, which has at least these `numbers`."""
        if new := list(filterfalse(self._constants.__contains__, dict.fromkeys(numbers))):
            trees = self.process.ask(f"terms({new},{MAX_NESTING})")
            try:
                constants = [constant_of(_term(tree)) for tree in trees]
            except InputError as error:
                raise error.at(Place(self._files[0][1])) from None
            self._constants.update(zip(new, constants, strict=True))
        return self._constants

    def faulty(self) -> Counter[str]:
        """Return, by relation, how many calls were taken as false."""
        faults = Counter(self.faults)
        for (name, _), answers in self._answers.items():
            faults[name] += answers.faults
        return +faults  # without the zeros

    def notes(self) -> list[str]:
        """Return what the user should know about the background and its calls so far."""
        notes = list(self._notes)
        if names := listing(self.without_rules, len(self.without_rules)):
            notes.append(f"Only the facts of these are used, as their rules are too slow: {names}.")
        if faults := self.faulty():
            which = listing(f"{name} ({count:,})" for name, count in faults.most_common())
            notes.append(
                f"Took as false {counted(faults.total(), 'call')} that looped, raised an error or "
                f"left an output unbound: {which}."
            )
        return notes


def _text(codes: list[int]) -> str:
    return "".join(map(chr, codes))


def _term(tree: Any) -> PrologTerm:
    """Decode what `term_as_json/3` in `server.pl` wrote."""
    match tree:
        case [0, items]:
            return PrologList(tuple(map(_term, items)))
        case [0, items, tail]:
            return PrologList(tuple(map(_term, items)), _term(tail))
        case [1, codes]:
            return PrologString(_text(codes))
        case [2, codes, arguments]:
            return Structure(_text(codes), tuple(map(_term, arguments)))
        case None:  # it lies too deep, so `constant_of` will refuse the whole term
            return Structure("...")
    number: int | float = tree
    return number
