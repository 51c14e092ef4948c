"""`clause.lp` over given literals: its facts, and the questions that one grounding answers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, permutations
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.logic.clause import ANY, UNEQUAL, Clause, Literal, Term
from pyconcept.logic.enumerate.views import CUT, form_of, uncut
from pyconcept.logic.task import Task
from pyconcept.solver.facts import facts, string
from pyconcept.solver.question import Question
from pyconcept.solver.solver import Assumptions, Atom, Solver
from pyconcept.solver.strategy import SHIPPED, Strategy

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

_SYMBOLS = {ANY: "any", CUT: "cut"}

# In steps; raising one makes a search under constraints stop sooner.
_PER_GROUNDING = 200_000
_PER_LITERAL_AND_SLOT = 300
_PER_QUESTION = 5000
_PER_MODEL = 1500
_CONFLICTS = 100_000  # that one question may take, unless a clock replaces the steps


class ConstraintFile(NamedTuple):
    """A user's constraints, and how they spell the names of relations and types."""

    extension: Extension | None = None
    spell: Callable[[str], str] = string


def plausible(
    task: Task, head: Literal, forms: Iterable[Literal], effort: Effort
) -> Iterator[Literal]:
    """The literals of some forms that agree with the head's types."""
    fixed = dict(zip(head.arguments, task.types[task.head], strict=True))
    for form in forms:
        for variables in permutations(range(task.bias.variables), len(set(form.variables))):
            effort.spend(10)
            literal = form.renamed(dict(enumerate(variables)))
            typed = zip(literal.arguments, task.types.get(form.signature, ()), strict=False)
            if all(not isinstance(t, int) or fixed.get(t, kind) == kind for t, kind in typed):
                yield literal


class GroundClauses:
    """The rules that can be made of a head and some literals, under one file of constraints.

    A cut is `CUT` here, so what holds for one number holds for all.
    """

    def __init__(
        self,
        task: Task,
        head: Literal,
        literals: Iterable[Literal],
        file: ConstraintFile,
        effort: Effort,
        strategy: Strategy = SHIPPED,
    ) -> None:
        self._task, self._file, self._effort, self._strategy = task, file, effort, strategy
        self._head, self._literals = head, list(dict.fromkeys(map(uncut, literals)))
        self.forms = dict(zip(dict.fromkeys(map(form_of, self._literals)), count()))
        self._size = len(self._literals) * task.bias.conditions
        effort.spend(_PER_GROUNDING + _PER_LITERAL_AND_SLOT * self._size)

    def question(self, *programs: str, shown: str = "") -> Question:
        text = self._bias_facts() + self._literal_facts() + shown
        return Question(["clause", *programs], text, (), self._file.extension, self._strategy)

    @cached_property
    def _completions(self) -> Solver:
        return self.question("completion").ground(self._effort)

    @cached_property
    def _bodies(self) -> Solver:
        return self.question(shown="#show in_body/1.").ground(self._effort)

    def clauses(self, conditions: int) -> Iterator[Clause]:
        """Every rule of that many conditions, in each numbering of its variables."""
        size = [(("size", conditions), True)]
        for answer in self._bodies.answers(size, self._effort.steps(10 * _CONFLICTS)):
            self._effort.spend(_PER_MODEL)
            body = (self._literals[atom[1]] for atom in answer if atom[0] == "in_body")
            yield Clause(self._head, tuple(body))

    def can_use(self, form: Literal) -> bool:
        """Whether some rule has a literal of this form."""
        return form in self.forms and self._holds([(("asked", 1, self.forms[form]), True)], 1)

    def allows(self, body: Sequence[Literal], more: int | None) -> bool:
        """Whether some rule has these literals and `more` others; None is any number.

        As in Popper, it is enough that one numbering of the variables is allowed.
        """
        body = list(dict.fromkeys(map(uncut, body)))
        atoms: list[Atom] = [] if more is None else [("size", len(body) + more)]
        for slot, literal in enumerate(body, 1):
            atoms.append(("asked", slot, self.forms.get(form_of(literal), -1)))
            atoms += [("asked", slot, *place) for place in _places(literal)]
        given = [(atom, True) for atom in atoms]
        if more == 0:  # most rules are allowed as they are numbered, which is quick to see
            same = [(("renamed", v, v), True) for literal in body for v in literal.variables]
            if self._holds(given + same, 1):
                return True
        return self._holds(given, 1 + len(body) // 2)

    def _holds(self, assumptions: Assumptions, difficulty: int) -> bool:
        self._effort.spend(_PER_QUESTION + 2 * self._size * difficulty)
        return self._completions.first(assumptions, self._effort.steps(_CONFLICTS)) is not None

    def _bias_facts(self) -> str:
        task, bias, spell = self._task, self._task.bias, self._file.spell
        keys = dict.fromkeys([task.head, *(form.signature for form in self.forms)])
        types = [(key, *pair) for key in keys for pair in enumerate(task.types.get(key, ()))]
        inputs = [(key, *pair) for key in keys for pair in enumerate(bias.inputs.get(key, ()))]
        signs = {"positive": True, "negated": bias.negation, "unequal": bias.inequality}
        signs["compared"] = bool(bias.compared)
        nameable = [kind for _, _, kind in types if bias.may_name(kind)]
        of_type = [(spell(kind), most) for kind, most in bias.max_of_type.items()]
        tables: dict[str, Iterable[tuple[int | str, ...] | int]] = {
            "type": [(spell(name), n, place, spell(kind)) for (name, n), place, kind in types],
            "direction": [(spell(r), n, p, "in" if i else "out") for (r, n), p, i in inputs],
            "recall": [(spell(name), n, most) for (name, n), most in bias.recall.items()],
            "max_depth": [] if bias.depth is None else [bias.depth],
            "usable": [(spell(name), arity) for name, arity in bias.relations],
            "required": [(spell(name), arity) for name, arity in bias.required],
            "allowed": [(sign,) for sign, allowed in signs.items() if allowed],
            "nameable": [(spell(kind),) for kind in nameable],
            "comparable": [(spell(kind),) for kind in bias.compared],
            "max_conditions": [bias.conditions],
            "max_variables": [bias.variables, *of_type],
        }
        return "".join(facts(name, rows) for name, rows in tables.items())

    def _literal_facts(self) -> str:
        head, spell, forms = self._head, self._file.spell, self.forms
        tuples = {_tuple(literal): literal for literal in (head, *self._literals)}
        literals = enumerate(self._literals)
        tables: dict[str, Iterable[tuple[int | str, ...]]] = {
            "head": [(spell(head.relation), len(head.arguments), _tuple(head))],
            "form": [(n, _sign(f), spell(f.relation), len(f.arguments)) for f, n in forms.items()],
            "literal": [(number, forms[form_of(t)], _tuple(t)) for number, t in literals],
            "vars": [(len(literal.arguments), text) for text, literal in tuples.items()],
            "argument": [(text, *place) for text, t in tuples.items() for place in _places(t)],
            "blank": [(text, p) for text, t in tuples.items() for p in _blanks(t)],
        }
        return "".join(facts(name, rows) for name, rows in tables.items())


def _sign(form: Literal) -> str:
    if form.builtin:
        return "unequal" if form.relation == UNEQUAL else "compared"
    return "negated" if form.negated else "positive"


def _blanks(literal: Literal) -> list[int]:
    return [place for place, term in enumerate(literal.arguments) if term == ANY]


def _places(literal: Literal) -> list[tuple[int, int]]:
    return [(place, term) for place, term in enumerate(literal.arguments) if isinstance(term, int)]


def _tuple(literal: Literal) -> str:
    return f"({','.join(map(_term, literal.arguments))},)"


def _term(term: Term) -> str:
    return str(term) if isinstance(term, int) else _SYMBOLS.get(term) or string(term)
