"""Turn Aleph's mode declarations, determinations and settings into a `ClauseBias`.

A mode such as `modeb(*, bond(+drug, -atom, #kind))` gives each argument a type and a sign: `+` for
an input, `-` for an output and `#` for a constant. Its first argument, the recall, says how many
answers of one call Aleph may use. A determination allows a relation in the rules of a target.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from math import inf
from typing import NamedTuple

from pyconcept.errors import InputError, Place, listing, option
from pyconcept.logic.bias import DEFAULT_VARIABLES, ClauseBias
from pyconcept.logic.clause import Row, Signature
from pyconcept.logic.prolog.terms import (
    PrologList,
    PrologTerm,
    PrologVariable,
    Structure,
    conjuncts,
    written,
)
from pyconcept.logic.task import Task
from pyconcept.read.prolog.reader import BackgroundReader

# Aleph's directives, each with an example for error messages.
DECLARATIONS = {
    **dict.fromkeys(["mode", "modeh", "modeb"], "modeb(*, bond(+drug, -atom, #kind))"),
    "determination": "determination(active/1, bond/3)",
    "set": "set(clauselength, 4)",
    "aleph_set": "aleph_set(clauselength, 4)",
}
_LEAST_VALUES = {"clauselength": 2, "i": 1, "newvars": 0}  # of the settings that are used
_OPERATORS = (">=", "=<", ">", "<")
_COMPARISONS = ("gteq", "lteq", "geq", "leq", "gt", "lt", *_OPERATORS)  # by convention
_INEQUALITIES = ("\\=", "\\==")
_TYPE_TESTS = ("number", "integer", "float", "nonvar", "var")
_MOST_VARIABLES = 12  # in a rule by default, however wide the relations; more slows the search


class _ModeDeclaration(NamedTuple):
    recall: int | None  # None for `*`, which is no limit
    signs: tuple[str, ...]
    types: tuple[str, ...]

    @property
    def inputs(self) -> tuple[bool, ...]:
        return tuple(sign == "+" for sign in self.signs)


_ModesByRelation = dict[Signature, list[_ModeDeclaration]]


class Declarations:
    """Collects the declarations of a task.

    Parameters
    ----------
    faults
        A list to which the error for each malformed declaration is added.
    """

    def __init__(self, faults: list[InputError]) -> None:
        self._faults = faults
        self._heads: _ModesByRelation = defaultdict(list)
        self._bodies: _ModesByRelation = defaultdict(list)
        # By target, the relations that its determinations name, as an ordered set.
        self._determined: dict[Signature, dict[Signature, None]] = defaultdict(dict)
        self._settings: dict[str, int] = {}
        self._unused: dict[str, list[str]] = defaultdict(list)  # names, under the reason

    def add(self, word: str, arguments: tuple[PrologTerm, ...], place: Place) -> None:
        """Take in the declaration `word(arguments)`, which is written at `place`."""
        match word.removeprefix("aleph_"), arguments:
            case "set", (Structure(name, ()), int(value)) if value >= _LEAST_VALUES.get(name, inf):
                self._settings[name] = value
            case "set", (Structure(name, ()), Structure("inf")) if name in _LEAST_VALUES:
                self._settings.pop(name, None)
            case "set", (Structure(name, ()), _) if name not in _LEAST_VALUES:
                instead = f"{option('noise', True)} and {option('min_coverage')}"
                self._unused[f"settings not used (see {instead})"].append(name)
            case "determination", (
                Structure("/", (Structure(head, ()), int(head_arity))),
                Structure("/", (Structure(name, ()), int(arity))),
            ):
                self._determined[head, head_arity][name, arity] = None
            case "mode" | "modeh" | "modeb", (Structure("*", ()), Structure() as goal):
                self._add_mode(word, None, goal)
            case "mode" | "modeh" | "modeb", (int(recall), Structure() as goal) if recall > 0:
                self._add_mode(word, recall, goal)
            case _:
                suggestion = f"Write it like {DECLARATIONS[word]}."
                self._faults.append(InputError(f"this {word} is malformed", suggestion, place))

    def _add_mode(self, word: str, recall: int | None, goal: Structure) -> None:
        signs, types = [], []
        for argument in goal.arguments:
            match argument:
                case Structure("+" | "-" | "#" as sign, (Structure(_, ()) as kind,)):
                    signs.append(sign)
                    types.append(written(kind))
        key = goal.name, len(goal.arguments)
        if not signs or len(signs) < len(goal.arguments):
            reason = "modes not used, since each argument must be +type, -type or #type"
            self._unused[reason].append(f"{key[0]}/{key[1]}")
            return
        mode = _ModeDeclaration(recall, tuple(signs), tuple(types))
        if word != "modeb":
            self._heads[key].append(mode)
        if word != "modeh":
            self._bodies[key].append(mode)

    def applied(self, task: Task, background: BackgroundReader) -> Task:
        """Return the `task` with the types, the bias and the notes that the declarations give.

        The `background` shows which relations are plain comparisons, and which have one answer.
        """
        head, settings = task.head, self._settings
        if head not in self._heads:
            cause = f"{head[0]}/{head[1]} has examples, but no modeh that can be used"
            suggestion = "Give each argument a sign and a type, like modeh(1, active(+drug))."
            self._faults.append(InputError(cause, suggestion, Place(task.source)))
            return task
        usable = self._usable(head)
        # The learner has comparisons, equality and inequality of its own, in place of these.
        tests = {key: modes for key, modes in usable.items() if _is_test(key, modes, background)}
        body = {key: modes for key, modes in usable.items() if key not in tests and key != head}
        relations = body | {head: self._heads[head]}
        types, merged = _types(relations)

        constant_types = [
            types[key][position]
            for key, modes in relations.items()
            for mode in modes
            for position, sign in enumerate(mode.signs)
            if sign == "#"
        ]
        number_types = []
        for (name, _), modes in tests.items():
            for mode in modes:
                kind = merged.get(mode.types[0], mode.types[0])
                if name in _COMPARISONS:
                    number_types.append(kind)
                elif name == "=" and mode.signs[1] == "#":
                    constant_types.append(kind)

        inputs = {key: given for key, modes in body.items() if (given := _inputs(modes))}
        inputs[head] = tuple(sign != "-" for sign in self._heads[head][0].signs)
        recalls = {key: _recall(modes, background.facts.get(key)) for key, modes in body.items()}
        bias = ClauseBias(
            relations=tuple(body),
            max_conditions=settings["clauselength"] - 1 if "clauselength" in settings else None,
            max_variables=self._max_variables(head, list(body)),
            constants=tuple(dict.fromkeys(constant_types)),
            numbers=tuple(dict.fromkeys(number_types)),
            inequality=any(name in _INEQUALITIES for name, _ in tests),
            recursion=head in usable and head not in tests,
            inputs=inputs,
            recall={key: recall for key, recall in recalls.items() if recall},
            depth=settings.get("i"),
            priced=True,
        )
        notes = [
            f"{task.source}: {reason}: {listing(dict.fromkeys(names), len(names))}."
            for reason, names in self._unused.items()
        ]
        return replace(task, types=types, bias=bias, notes=tuple(notes))

    def _usable(self, head: Signature) -> _ModesByRelation:
        """Return the modes for bodies. Each needs a determination, unless the target has none."""
        determined = self._determined.get(head, self._bodies)
        for name, arity in (key for key in determined if key not in self._bodies):
            self._unused["not used, for want of a modeb"].append(f"{name}/{arity}")
        for name, arity in (key for key in self._bodies if key not in determined):
            self._unused["not used, for want of a determination"].append(f"{name}/{arity}")
        return {key: modes for key, modes in self._bodies.items() if key in determined}

    def _max_variables(self, head: Signature, body: list[Signature]) -> int | None:
        """Return the limit on variables. By default, two of the widest literals must fit."""
        if "newvars" in self._settings:
            return head[1] + self._settings["newvars"]
        most_new = max((arity - 1 for _, arity in body), default=0)
        needed = min(_MOST_VARIABLES, head[1] + 2 * most_new)
        return needed if needed > DEFAULT_VARIABLES else None


def _is_test(key: Signature, modes: list[_ModeDeclaration], background: BackgroundReader) -> bool:
    """Whether a relation only compares a value with another or with a constant.

    A name such as `gt` is not enough, since a task may define it in any way.
    """
    name, arity = key
    if arity != 2 or name not in (*_COMPARISONS, *_INEQUALITIES, "=") or key in background.facts:
        return False
    if any(mode.signs not in (("+", "#"), ("+", "+")) for mode in modes):
        return False
    clauses = [_head_and_goals(clause) for clause in background.clauses.get(key, ())]
    deciding = [clause for clause in clauses if not _proposes_a_constant(*clause)]
    goals = [goal for _, body in deciding for goal in body]
    compares = any(isinstance(goal, Structure) and goal.name in _OPERATORS for goal in goals)
    return not clauses or (compares and all(_only_compares(*clause) for clause in deciding))


def _head_and_goals(clause: PrologTerm) -> tuple[tuple[PrologTerm, ...], list[PrologTerm]]:
    """Return the arguments of a clause's head, and the goals of its body."""
    match clause:
        case Structure(":-", (Structure(_, arguments), body)):
            return arguments, conjuncts(body)
    assert isinstance(clause, Structure)
    return clause.arguments, []


def _proposes_a_constant(arguments: tuple[PrologTerm, ...], goals: list[PrologTerm]) -> bool:
    """Whether Aleph uses the clause only to pick a threshold, which our search does for itself.

    Aleph calls it with the threshold unbound, or under `lazy_evaluate` with lists of values.
    """
    tested = [g.arguments for g in goals if isinstance(g, Structure) and g.name == "var"]
    return isinstance(arguments[0], PrologList) or arguments[1:] in tested


def _only_compares(arguments: tuple[PrologTerm, ...], goals: list[PrologTerm]) -> bool:
    """Whether a clause does nothing but test the types of its arguments, and compare them."""

    def is_plain(goal: PrologTerm) -> bool:
        match goal:
            case Structure("not" | "\\+", (Structure(name, parts),)) if name in _TYPE_TESTS:
                return all(part in arguments for part in parts)
            case Structure(name, parts) if name in ("!", "=", *_TYPE_TESTS, *_OPERATORS):
                return all(part in arguments for part in parts)
        return False

    return all(isinstance(a, PrologVariable) for a in arguments) and all(map(is_plain, goals))


def _types(modes: _ModesByRelation) -> tuple[dict[Signature, tuple[str, ...]], dict[str, str]]:
    """Return each relation's types, and the new name of each type that was merged with another.

    An argument has one type here, so the types that different modes give it are merged. An argument
    that is always a constant gets a type of its own, since nothing may join on it.
    """
    merged: dict[str, str] = {}
    declared: dict[Signature, list[str]] = defaultdict(list)
    for key, own in modes.items():
        for position in range(key[1]):
            kinds = [mode.types[position] for mode in own if mode.signs[position] != "#"]
            declared[key].append(kinds[0] if kinds else f"{own[0].types[position]} of {key[0]}")
            groups = {merged.get(kind, kind) for kind in kinds}
            if len(groups) > 1:
                members = {*groups, *(kind for kind in merged if merged[kind] in groups)}
                merged |= dict.fromkeys(members, " or ".join(sorted(groups)))
    return {key: tuple(merged.get(t, t) for t in row) for key, row in declared.items()}, merged


def _inputs(modes: list[_ModeDeclaration]) -> tuple[bool, ...] | None:
    """Return the inputs of the mode that allows all that the others do, if there is such a mode."""
    common = tuple(map(all, zip(*(mode.inputs for mode in modes), strict=True)))
    return common if any(mode.inputs == common for mode in modes) else None


def _recall(modes: list[_ModeDeclaration], rows: Sequence[Row] | None) -> int | None:
    """Return how many literals of a relation may share their inputs, or None if any number may.

    No limit is needed where the facts, `rows`, give each call at most one answer.
    """
    inputs = modes[0].inputs
    if all(inputs) or any(mode.recall is None or mode.inputs != inputs for mode in modes):
        return None
    if rows and len({tuple(compress(row, inputs)) for row in rows}) == len(rows):
        return None
    return sum(mode.recall or 0 for mode in modes)
