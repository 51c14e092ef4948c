"""Reading the atoms and the rules that a user asks a version space of clauses about.

Whatever is not understood raises `InputError`, so that a question is never answered about something
that was not meant.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from pyconcept.core.text import plain, show_name, to_number
from pyconcept.errors import InputError, did_you_mean, listing
from pyconcept.logic.clause import Clause, Row, show_fact
from pyconcept.logic.constants import loose_key
from pyconcept.logic.forms import canonical
from pyconcept.logic.literal import unnested
from pyconcept.logic.program import Program
from pyconcept.logic.task import Task
from pyconcept.read.files import parse
from pyconcept.spaces.single_rule import sign_of
from pyconcept.tables.hypothesis import NO_TERMS

_QUOTED_OR_JOINER = re.compile(r'(?P<quoted>"(?:[^"\\]|\\.)*+")|\sOR\s+(?=IF\s)', re.IGNORECASE)


class ReadAtom(NamedTuple):
    """The arguments of an atom of the target, and the sign that stood before it, if any."""

    row: Row
    sign: bool | None


def read_atom(given: object, task: Task, known: Collection[str]) -> ReadAtom:
    """Return an atom that is given as text, such as `Daughter(ann, mary)`, or as its arguments.

    `known` holds the constants that the task has.
    """
    name, arity = task.head
    suggestion = f"Write one such as '{show_fact(name, ('a',) * arity)}'."
    refusal = InputError(f'"{given}" is not an atom of {name}', suggestion)
    if isinstance(given, list | tuple):
        if not all(isinstance(a, str) or to_number(str(a)) is not None for a in given):
            raise refusal
        given = show_fact(name, tuple(map(plain, given)))
    if not isinstance(given, str) or "(" not in given:
        raise refusal
    text = given.strip().replace("−", "-", 1 if given.lstrip().startswith("−") else 0)
    sign = sign_of(text[0])
    read = parse(f"+ {text if sign is None else text[1:]}", world="open")
    if (
        not isinstance(read, Task)
        or read.target != task.head
        or len(read) != 1
        or any(read.facts.values())
    ):
        raise refusal
    row = tuple(c if c in known else task.loose.get(loose_key(c), c) for c in read.positives[0])
    if not task.prolog:
        for constant in row:
            # A new constant is just an individual with no facts, unless it is nearly a known one.
            is_new_word = constant not in known and to_number(constant) is None
            if is_new_word and (close := did_you_mean(constant, known)):
                raise InputError(f'no fact or example has "{constant}"', close.strip())
    return ReadAtom(row, sign)


def atoms_in(given: object) -> Iterable[Any]:
    """Return the atoms of a collection: of a list, or a frame with one in each row."""
    frame: Any = given
    if hasattr(frame, "itertuples"):  # pandas
        return list(frame.itertuples(index=False, name=None))
    if hasattr(frame, "iter_rows"):  # polars
        return list(frame.iter_rows())
    if isinstance(given, Task):
        return [*given.positives, *given.listed.negatives]
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"{given!r} is not a list of atoms", "Give a list, or a data frame.")
    return (atom.tolist() if hasattr(atom, "tolist") else atom for atom in given)


def read_rule(given: object, task: Task) -> Clause:
    """Return a rule for the target that is given as a `Clause`, its text or its JSON."""
    given = _from_json(given)
    if isinstance(given, Mapping) and isinstance(given.get("text"), str):
        given = given["text"]
    if isinstance(given, str):
        given = _parsed(given, "<rule>", task)
    if isinstance(given, Program) and len(given) == 1:
        (given,) = given
    if not isinstance(given, Clause):
        suggestion = "Give one relational rule, or its text: IF Parent(y, x) THEN Child(x, y)."
        raise InputError(f"a {type(given).__name__} is not a rule", suggestion)
    _check_relations(given, task)
    return Clause.of(given.head, dict.fromkeys(given.body))


def read_rules(given: object, task: Task) -> list[Clause]:
    """Return a set of rules that is given as a `Program`, a list, or the text or JSON of either.

    In a text, the rules may be on lines of their own or have OR between them.
    """
    given = _from_json(given)
    if isinstance(given, Mapping) and "rules" in given:
        given = given["rules"]
    if isinstance(given, str) and given.strip() == NO_TERMS:
        return []
    if isinstance(given, str):
        lines = _QUOTED_OR_JOINER.sub(lambda found: found["quoted"] or "\n", given)
        given = _parsed(lines, "<rules>", task)
    each = given if isinstance(given, Program | list | tuple | set | frozenset) else [given]
    return list({canonical(rule): rule for rule in (read_rule(one, task) for one in each)}.values())


def _parsed(text: str, source: str, task: Task) -> object:
    """Return the rules in a text. They may be unsafe if the task's own rules may."""
    return parse(f"{text}\nallow unsafe" if task.bias.unsafe else text, source=source, rules=True)


def _from_json(given: object) -> object:
    """Return what a text in JSON spells, and anything else as it is."""
    if not (isinstance(given, str) and given.lstrip().startswith(("{", "["))):
        return given
    try:
        return json.loads(given)
    except ValueError as error:
        raise InputError(f"the rule is not JSON: {error}", "Correct it.") from None


def _check_relations(rule: Clause, task: Task) -> None:
    """Refuse a rule for another relation than the target, or with one that the task lacks."""
    name, arity = task.head
    if rule.head.signature != task.head:
        suggestion = f"The members of this space conclude {show_name(name)}, of {arity} arguments."
        raise InputError(f"the rule concludes {rule.head}", suggestion)
    for literal in unnested(rule.body):
        if not literal.builtin and literal.signature not in task.types:
            names = [relation for relation, _ in task.types]
            there_are = listing(f"{show_name(relation)}/{n}" for relation, n in task.types)
            raise InputError(
                f"the data has no relation {literal.relation}/{len(literal.arguments)}",
                f"{did_you_mean(literal.relation, names)}There are: {there_are}.",
            )
