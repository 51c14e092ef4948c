"""Turn Aleph's mode declarations, determinations and settings into a `ClauseBias`.

A mode such as `modeb(*, bond(+drug, -atom, #kind))` gives each argument a type and a sign: `+` for
an input, `-` for an output and `#` for a constant. Its first argument, the recall, says how many
answers of one call Aleph may use. `modeb(1, not(swims(+pet)))` allows a negated literal. A
determination allows a relation in the rules of a target.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from math import inf
from typing import Any, NamedTuple

from pyconcept.errors import InputError, Place, listing
from pyconcept.logic.bias import DEFAULT_VARIABLES, ClauseBias, RuleQuality
from pyconcept.logic.clause import Facts, Row, Signature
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
# The settings that are used, with the least and the greatest value of each.
_RANGES = {
    "clauselength": (2, inf),
    "i": (1, inf),
    "newvars": (0, inf),
    "dependent": (1, inf),
    "noise": (0, inf),
    "minpos": (0, inf),
    "minacc": (0, 1),
}
_NEGATIONS = ("not", "\\+")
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

    def with_constant_at(self, place: int | None) -> _ModeDeclaration:
        signs = tuple("#" if own == place else sign for own, sign in enumerate(self.signs))
        return self._replace(signs=signs)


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
        self._negated: _ModesByRelation = defaultdict(list)  # the modes inside `not(...)`
        self._dropped: list[str] = []  # the relations of the modes that can't be used
        self._tree_type: str | None = None  # if the task is for Aleph's tree learner
        # By target, the relations that its determinations name, as an ordered set.
        self._determined: dict[Signature, dict[Signature, None]] = defaultdict(dict)
        self._settings: dict[str, Any] = {}  # numbers
        self._unused: dict[str, list[str]] = defaultdict(list)  # names, under the reason

    def add(self, word: str, arguments: tuple[PrologTerm, ...], place: Place) -> None:
        """Take in the declaration `word(arguments)`, which is written at `place`."""
        match word.removeprefix("aleph_"), arguments:
            case "set", (Structure(name, ()), int(value) | float(value)) if _is_valid(name, value):
                self._settings[name] = value
            case "set", (Structure("noise", ()), Structure("inf")):
                self._settings["noise"] = inf
            case "set", (Structure(name, ()), Structure("inf")) if name in _RANGES:
                self._settings.pop(name, None)
            case "set", (Structure("tree_type", ()), Structure(kind, ())):
                self._tree_type = kind
            case "set", (Structure(name, ()), _) if name not in _RANGES:
                self._unused["settings not used"].append(name)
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
        is_negated = False
        match goal:
            case Structure(name, (Structure(_, (_, *_)) as denied,)) if name in _NEGATIONS:
                goal, is_negated = denied, True
        signs, types = [], []
        for argument in goal.arguments:
            match argument:
                case Structure("+" | "-" | "#" as sign, (Structure(_, ()) as kind,)):
                    signs.append(sign)
                    types.append(written(kind))
        key = goal.name, len(goal.arguments)
        if not signs or len(signs) < len(goal.arguments):
            reason = "modes not used, since each argument must be +type, -type or #type"
            self._dropped.append(f"{key[0]}/{key[1]}")
            self._unused[reason].append(self._dropped[-1])
            return
        mode = _ModeDeclaration(recall, tuple(signs), tuple(types))
        if word != "modeb" and not is_negated:
            self._heads[key].append(mode)
        if word != "modeh":
            (self._negated if is_negated else self._bodies)[key].append(mode)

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
        positive, negated = self._usable(head)
        usable = {k: positive.get(k, []) + negated.get(k, []) for k in {**positive, **negated}}
        # The learner has comparisons, equality and inequality of its own, in place of these.
        tests = {key: modes for key, modes in usable.items() if _is_test(key, modes, background)}
        body = {key: modes for key, modes in usable.items() if key not in tests and key != head}
        class_place = self._class_place(head)
        head_modes = [mode.with_constant_at(class_place) for mode in self._heads[head]]
        relations = body | {head: head_modes}
        types, merged = _types(relations)
        constant_types = [
            types[key][position]
            for key, modes in relations.items()
            for mode in modes
            for position, sign in enumerate(mode.signs)
            if sign == "#"
        ]
        number_types, equated_types = _tested_types(tests, merged)
        inputs = {key: given for key, modes in body.items() if (given := _inputs(modes))}
        inputs[head] = tuple(sign != "-" for sign in head_modes[0].signs)
        recalls = {key: _recall(modes, background.facts.get(key)) for key, modes in body.items()}
        has_negation = any(key in negated for key in body)
        denies_equality = ("=", 2) in tests and ("=", 2) in negated
        bias = ClauseBias(
            relations=tuple(body),
            max_conditions=settings["clauselength"] - 1 if "clauselength" in settings else None,
            max_variables=self._max_variables(head, list(body)),
            constants=tuple(dict.fromkeys(constant_types + equated_types)),
            numbers=tuple(dict.fromkeys(number_types)),
            negation=has_negation,
            only_negated=tuple(key for key in body if key not in positive),
            never_negated=tuple(key for key in body if has_negation and key not in negated),
            inequality=denies_equality or any(name in _INEQUALITIES for name, _ in tests),
            recursion=head in positive and head not in tests,
            inputs=inputs,
            recall={key: recall for key, recall in recalls.items() if recall},
            depth=settings.get("i"),
            is_from_aleph=True,
            dropped_modes=tuple(dict.fromkeys(self._dropped)),
        )
        task = replace(task, types=types, bias=self._with_quality(bias))
        if class_place is not None:
            task = _with_other_classes(task, class_place)
        notes = [
            f"{task.source}: {reason}: {listing(dict.fromkeys(names), len(names))}."
            for reason, names in self._unused.items()
        ]
        return replace(_with_given_inputs(task, background.facts), notes=tuple(notes))

    def _usable(self, head: Signature) -> tuple[_ModesByRelation, _ModesByRelation]:
        """Return the modes for positive literals, and those for negated ones.

        Each needs a determination, unless the target has none. One for `not/1` serves every
        negated mode.
        """
        declared = {**self._bodies, **self._negated}
        determined = self._determined.get(head, declared)
        has_not = any((name, 1) in determined for name in _NEGATIONS)
        positive = {key: modes for key, modes in self._bodies.items() if key in determined}
        negated = {k: modes for k, modes in self._negated.items() if has_not or k in determined}
        for name, arity in (key for key in determined if key not in declared):
            serves_negated_modes = bool(self._negated) and name in _NEGATIONS
            is_already_noted = f"{name}/{arity}" in self._dropped
            if not (serves_negated_modes or is_already_noted):
                self._unused["not used, for want of a modeb"].append(f"{name}/{arity}")
        for name, arity in (key for key in declared if key not in positive and key not in negated):
            self._unused["not used, for want of a determination"].append(f"{name}/{arity}")
        return positive, negated

    def _class_place(self, head: Signature) -> int | None:
        """Return the head's place for the class, if the task is for a classification tree."""
        place = int(self._settings.get("dependent", 0)) - 1
        if self._tree_type in ("classification", "class_probability") and place in range(head[1]):
            return place
        if "dependent" in self._settings:
            self._unused["settings not used"].append("dependent")
        return None

    def _with_quality(self, bias: ClauseBias) -> ClauseBias:
        """Return the bias with `minpos`, `noise` and `minacc`, which each rule must satisfy.

        They don't apply to a recursive rule, which covers nothing by itself, or to a tree.
        """
        stated = [name for name in ("minpos", "noise", "minacc") if self._settings.get(name)]
        if stated and (bias.recursion or self._tree_type):
            self._unused["settings not used"] += stated
            return bias
        noise = self._settings.get("noise", 0)  # if it is 0, only the option can allow mistakes
        minpos = self._settings.get("minpos", 1)
        min_positives = minpos if minpos > 1 else 0  # a useful rule covers one positive anyway
        quality = RuleQuality(min_positives, noise or inf, self._settings.get("minacc", 0))
        return replace(bias, quality=quality, tolerates_noise=noise > 0)

    def _max_variables(self, head: Signature, body: list[Signature]) -> int | None:
        """Return the limit on variables. By default, two of the widest literals must fit."""
        if "newvars" in self._settings:
            return head[1] + int(self._settings["newvars"])
        most_new = max((arity - 1 for _, arity in body), default=0)
        needed = min(_MOST_VARIABLES, head[1] + 2 * most_new)
        return needed if needed > DEFAULT_VARIABLES else None


def _is_valid(setting: str, value: float) -> bool:
    least, most = _RANGES.get(setting, (inf, inf))
    return least <= value <= most and (isinstance(value, int) or setting == "minacc")


def _with_other_classes(task: Task, place: int) -> Task:
    """Return the task in which each example is negative for all the classes that it is not in."""
    true = set(task.positives)
    classes = dict.fromkeys(row[place] for row in task.positives)
    others = ((*row[:place], c, *row[place + 1 :]) for row in task.positives for c in classes)
    negatives = dict.fromkeys([*task.negatives, *(row for row in others if row not in true)])
    return replace(task, negatives=list(negatives))


def _with_given_inputs(task: Task, facts: Facts) -> Task:
    """Let the examples give the head's inputs their values, as they do in Aleph.

    That matters for a rule that leaves an argument unused, or only tests it.
    But if a relation lists an argument's values, rules use that, and so apply to facts alone too.
    """
    bias, types = task.bias, task.types[task.head]
    examples = [*task.positives, *task.negatives]

    def is_listed(place: int) -> bool:
        values = {(row[place],) for row in examples}
        unary = (key for key in bias.relations if task.types[key] == (types[place],))
        return any(values <= set(facts.get(k, ())) for k in unary if k not in bias.only_negated)

    def takes_constants(place: int) -> bool:
        return bias.may_name(types[place]) and types[place] not in bias.numbers

    always_bound = [p for p in range(len(types)) if takes_constants(p) or is_listed(p)]
    return replace(task, bias=replace(bias, unsafe=True, always_bound=tuple(always_bound)))


def _tested_types(tests: _ModesByRelation, merged: dict[str, str]) -> tuple[list[str], list[str]]:
    """Return the types that the tests compare as numbers, and those that `=` gives constants."""
    compared, equated = [], []
    for (name, _), modes in tests.items():
        for mode in modes:
            kind = merged.get(mode.types[0], mode.types[0])
            if name in _COMPARISONS:
                compared.append(kind)
            elif name == "=" and mode.signs[1] == "#":
                equated.append(kind)
    return compared, equated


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
