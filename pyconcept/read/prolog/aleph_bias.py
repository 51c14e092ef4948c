"""Aleph's modes, determinations and settings, as a bias."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from math import inf
from typing import NamedTuple

from pyconcept.errors import InputError, Place, listing
from pyconcept.logic.bias import DEFAULT_VARIABLES, ClauseBias
from pyconcept.logic.clause import Facts, Row, Signature
from pyconcept.logic.prolog.terms import PrologTerm, Structure, written
from pyconcept.logic.task import Task

DECLARATIONS = {
    **dict.fromkeys(["mode", "modeh", "modeb"], "modeb(*, bond(+drug, -atom, #kind))"),
    "determination": "determination(active/1, bond/3)",
    "set": "set(clauselength, 4)",
}
_LIMITS = {"clauselength": 2, "i": 1, "newvars": 0}  # with the least of each
_COMPARISONS = ("gteq", "lteq", "geq", "leq", "gt", "lt", ">=", "=<", ">", "<")
_UNEQUAL = ("\\=", "\\==")
_MOST_VARIABLES = 12  # by default, however wide the relations


class _ModeDeclaration(NamedTuple):
    recall: int | None
    signs: tuple[str, ...]  # +, - or #
    types: tuple[str, ...]

    @property
    def inputs(self) -> tuple[bool, ...]:
        return tuple(sign == "+" for sign in self.signs)


class Declarations:
    """What the directives say. Those that are malformed go in `faults`."""

    def __init__(self, faults: list[InputError]) -> None:
        self.faults = faults
        self._heads: dict[Signature, list[_ModeDeclaration]] = defaultdict(list)
        self._bodies: dict[Signature, list[_ModeDeclaration]] = defaultdict(list)
        self._determined: dict[Signature, dict[Signature, None]] = defaultdict(dict)
        self._limits: dict[str, int] = {}
        self._unused: dict[str, list[str]] = defaultdict(list)  # names, under the reason

    def add(self, word: str, arguments: tuple[PrologTerm, ...], place: Place) -> None:
        match word, arguments:
            case "set", (Structure(name, ()), int(limit)) if limit >= _LIMITS.get(name, inf):
                self._limits[name] = limit
            case "set", (Structure(name, ()), Structure("inf")) if name in _LIMITS:
                self._limits.pop(name, None)
            case "set", (Structure(name, ()), _) if name not in _LIMITS:
                self._unused["settings not used (see --noise and --min-coverage)"].append(name)
            case "determination", (
                Structure("/", (Structure(head, ()), int(head_arity))),
                Structure("/", (Structure(name, ()), int(arity))),
            ):
                self._determined[head, head_arity][name, arity] = None
            case "mode" | "modeh" | "modeb", (
                int() | Structure("*", ()) as recall,
                Structure() as goal,
            ) if not isinstance(recall, int) or recall > 0:
                self._add_mode(word, recall if isinstance(recall, int) else None, goal)
            case _:
                mend = f"Write it like {DECLARATIONS[word]}."
                self.faults.append(InputError(f"this {word} is malformed", mend, place))

    def _add_mode(self, word: str, recall: int | None, goal: Structure) -> None:
        marked = [
            (part.name, written(part.arguments[0]))
            for part in goal.arguments
            if isinstance(part, Structure) and part.name in ("+", "-", "#")
            if len(part.arguments) == 1 and isinstance(part.arguments[0], Structure)
            if not part.arguments[0].arguments
        ]
        if not 0 < len(marked) == len(goal.arguments):
            reason = "modes not used, since each argument must be +type, -type or #type"
            return self._unused[reason].append(f"{goal.name}/{len(goal.arguments)}")
        for modes, other in ((self._heads, "modeb"), (self._bodies, "modeh")):
            if word != other:
                modes[goal.name, len(marked)].append(
                    _ModeDeclaration(recall, *zip(*marked, strict=True))
                )
        return None

    def applied(self, task: Task, facts: Facts) -> Task:
        """The task with the types, the bias and the notes that the declarations give it."""
        head, limits = task.head, self._limits
        if head not in self._heads:
            cause = f"{head[0]}/{head[1]} has examples, but no modeh that can be used"
            mend = "Give each argument a sign and a type, like modeh(1, active(+drug))."
            self.faults.append(InputError(cause, mend, Place(task.source)))
            return task
        modes = self._usable(head)
        tests = {
            key: modes.pop(key)
            for key in list(modes)
            if key[1] == 2 and key[0] in (*_COMPARISONS, *_UNEQUAL, "=") and key not in facts
            if all(mode.signs in (("+", "#"), ("+", "+")) for mode in modes[key])
        }
        body = {key: own for key, own in modes.items() if key != head}
        every = body | {head: self._heads[head]}
        types, merged = _types(every)
        named = [types[key][p] for key in every for m in every[key] for p in _constants(m)]
        compared = []
        for (name, _), own in tests.items():
            kinds = [merged.get(mode.types[0], mode.types[0]) for mode in own]
            compared += kinds if name in _COMPARISONS else []
            named += compress(kinds, [name == "=" and mode.signs[1] == "#" for mode in own])
        inputs = {key: given for key, own in body.items() if (given := _inputs(own))}
        inputs[head] = tuple(sign != "-" for sign in self._heads[head][0].signs)
        wide = min(_MOST_VARIABLES, head[1] + 2 * max((n - 1 for _, n in body), default=0))
        variables = wide if wide > DEFAULT_VARIABLES else None
        bias = ClauseBias(
            relations=tuple(body),
            max_conditions=limits["clauselength"] - 1 if "clauselength" in limits else None,
            max_variables=head[1] + limits["newvars"] if "newvars" in limits else variables,
            constants=tuple(dict.fromkeys(named)),
            numbers=tuple(dict.fromkeys(compared)),
            inequality=any(name in _UNEQUAL for name, _ in tests),
            recursion=head in modes,
            inputs=inputs,
            recall={key: most for key in body if (most := _recall(body[key], facts.get(key)))},
            depth=limits.get("i"),
            priced=True,
        )
        notes = [
            f"{task.source}: {reason}: {listing(dict.fromkeys(names), len(names))}."
            for reason, names in self._unused.items()
        ]
        return replace(task, types=types, bias=bias, notes=tuple(notes))

    def _usable(self, head: Signature) -> dict[Signature, list[_ModeDeclaration]]:
        """A body needs a mode and a determination, unless the target has no determination."""
        wanted = self._determined.get(head, self._bodies)
        for lacking, keys, others in (
            ("modeb", wanted, self._bodies),
            ("determination", self._bodies, wanted),
        ):
            for name, arity in (key for key in keys if key not in others):
                self._unused[f"not used, for want of a {lacking}"].append(f"{name}/{arity}")
        return {key: modes for key, modes in self._bodies.items() if key in wanted}


def _constants(mode: _ModeDeclaration) -> list[int]:
    return [place for place, sign in enumerate(mode.signs) if sign == "#"]


def _types(
    modes: dict[Signature, list[_ModeDeclaration]],
) -> tuple[dict[Signature, tuple[str, ...]], dict[str, str]]:
    """Each relation's types, and the new names of those that became one by sharing an argument.

    An argument that is always a constant has a type of its own, since nothing may join on it.
    """
    merged: dict[str, str] = {}
    rows: dict[Signature, list[str]] = defaultdict(list)
    for key, own in modes.items():
        for place in range(key[1]):
            kinds = [mode.types[place] for mode in own if mode.signs[place] != "#"]
            rows[key].append(kinds[0] if kinds else f"{own[0].types[place]} of {key[0]}")
            if len(olds := {merged.get(kind, kind) for kind in kinds}) > 1:
                same = {*olds, *(kind for kind in merged if merged[kind] in olds)}
                merged |= dict.fromkeys(same, " or ".join(sorted(olds)))
    return {key: tuple(merged.get(t, t) for t in row) for key, row in rows.items()}, merged


def _inputs(modes: list[_ModeDeclaration]) -> tuple[bool, ...] | None:
    """The direction of the mode that allows all that the others do, if there is one."""
    common = tuple(map(all, zip(*(mode.inputs for mode in modes), strict=True)))
    return common if any(mode.inputs == common for mode in modes) else None


def _recall(modes: list[_ModeDeclaration], rows: Sequence[Row] | None) -> int | None:
    """The limit on literals with the same inputs, unless no call has two answers."""
    inputs = modes[0].inputs
    if all(inputs) or any(mode.recall is None or mode.inputs != inputs for mode in modes):
        return None
    if rows and len({tuple(compress(row, inputs)) for row in rows}) == len(rows):
        return None
    return sum(mode.recall or 0 for mode in modes)
