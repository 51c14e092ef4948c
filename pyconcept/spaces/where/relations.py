"""Reading the operands of a query about relations, and testing a clause for `has`.

In `has Mother(y, z)`, the variables are named as members print them. So if the target has two
arguments, x and y are those of the head, and z stands for any variable that is not in the head.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import permutations
from typing import Any

from pyconcept.errors import InputError, did_you_mean, listing
from pyconcept.logic.clause import Clause
from pyconcept.logic.literal import PRINTED_VARIABLE, UNEQUAL, Literal, Row, variable_name
from pyconcept.logic.program import Program
from pyconcept.logic.task import Task
from pyconcept.read.files import parse
from pyconcept.spaces.where.parser import OperandReaders
from pyconcept.tables.names import Names


def relation_readers(
    task: Task, instance: Callable[[str], Row], hypothesis: Callable[[str], Any]
) -> OperandReaders:
    """Return the readers for a space over relations, which reads atoms and members itself."""
    return OperandReaders(partial(_relation, task), partial(_literals, task), instance, hypothesis)


def _relation(task: Task, name: str) -> str:
    """Return a relation's name as the task spells it, or raise `InputError`."""
    names = list(dict.fromkeys(relation for relation, _ in task.types))
    return names[Names(names, "relation").find(name)]


def _literals(task: Task, text: str) -> tuple[Literal, ...]:
    """Return the literals of a `has`. The variables of the head have the first numbers."""
    in_head = map(variable_name, range(task.head[1]))
    written = filter(PRINTED_VARIABLE.fullmatch, re.findall(r"\w+", text))
    names = list(dict.fromkeys([*in_head, *written]))
    # The literals are read inside a rule that gives every variable a value, since a rule must.
    arguments = ", ".join(names)
    program = parse(f"IF {text} AND Any({arguments}) THEN All({arguments})", rules=True)
    assert isinstance(program, Program)
    literals = []
    for literal in next(iter(program)).body[:-1]:
        if not literal.builtin:
            literal = Literal(_relation(task, literal.relation), literal.arguments, literal.negated)
            _check_arguments(literal, task)
            if "_" not in text and any(variable >= len(names) for variable in literal.variables):
                suggestion = 'Name variables x, y, z and so on, and put a constant in "quotes".'
                raise InputError("an argument is neither a variable nor a constant", suggestion)
        literals.append(literal)
    return tuple(literals)


def _check_arguments(literal: Literal, task: Task) -> None:
    """Refuse a literal with the wrong number of arguments, or with a misspelt constant."""
    if literal.signature not in task.types:
        arities = listing(n for relation, n in task.types if relation == literal.relation)
        cause = f"{literal.relation} does not have {len(literal.arguments)} arguments"
        raise InputError(cause, f"It has {arities}.")
    for position, term in enumerate(literal.arguments):
        known = dict.fromkeys(row[position] for row in task.facts.get(literal.signature, ()))
        if isinstance(term, str) and term not in known and (close := did_you_mean(term, known)):
            raise InputError(f'no fact of {literal.relation} has "{term}" there', close.strip())


def has_literals(clause: Clause, literals: Sequence[Literal]) -> bool:
    """Return whether a clause's body has some literals, whatever its other variables are named."""
    body = {*clause.body}
    body |= {Literal(UNEQUAL, one.arguments[::-1]) for one in body if one.relation == UNEQUAL}
    in_head = dict(enumerate(clause.head.arguments))
    free = {v for literal in literals for v in literal.variables if v not in in_head}
    others = [v for v in clause.variables if v not in clause.head.variables]
    renamings = (dict(zip(free, image, strict=True)) for image in permutations(others, len(free)))
    return any(
        all(literal.renamed(in_head | renaming) in body for literal in literals)
        for renaming in renamings
    )
