"""Ground `clause.lp` over some literals once, and then ask it about many rules.

In `clause.lp` each answer set is one allowed rule: a set of the given literals that keeps to the
bias and to the user's constraints. This module writes the bias and the literals as that program's
facts. A question about a particular rule is then a solver call under assumptions, which
`completion.lp` relates to the rule's literals. That program has a numbered slot for each literal
that is asked about, and tries every way to renumber the variables outside the head.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, permutations
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.logic.clause import ANY, UNEQUAL, Clause, Literal, Term
from pyconcept.logic.enumerate.views import THRESHOLD, form_of, without_threshold
from pyconcept.logic.literal import unnested
from pyconcept.logic.modes import given_places
from pyconcept.logic.task import Task
from pyconcept.solver.facts import facts, string
from pyconcept.solver.question import Question
from pyconcept.solver.solver import Atom, Solver
from pyconcept.solver.strategy import SHIPPED, Strategy

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

_SYMBOLS = {ANY: "any", THRESHOLD: "cut"}  # as `clause.lp` spells them

_CONFLICTS = 100_000  # that one question may take, unless a clock replaces the steps

_STEPS_PER_GROUNDING = 200_000
_STEPS_PER_LITERAL_AND_SLOT = 300
_STEPS_PER_QUESTION = 5000
_STEPS_PER_MODEL = 1500


class ConstraintFile(NamedTuple):
    """A user's constraints, and how they spell the names of relations and types."""

    extension: Extension | None = None
    spell: Callable[[str], str] = string


def well_typed_literals(
    task: Task, head: Literal, forms: Iterable[Literal], effort: Effort
) -> Iterator[Literal]:
    """Yield the literals of some forms, over all variables, that agree with the head's types."""
    head_types = dict(zip(head.arguments, task.types[task.head], strict=True))
    for form in forms:
        for variables in permutations(range(task.bias.variables), len(set(form.variables))):
            effort.spend(10)
            literal = form.renamed(dict(enumerate(variables)))
            typed = zip(literal.arguments, task.types.get(form.signature, ()), strict=False)
            if all(not isinstance(t, int) or head_types.get(t, kind) == kind for t, kind in typed):
                yield literal


class GroundClauses:
    """The rules that can be made of a head and some literals, under one file of constraints.

    Thresholds are left open, so what holds for one number holds for all. `forms` gives the number
    by which the ASP programs know each form.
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
        self._task = task
        self._file = file
        self._effort = effort
        self._strategy = strategy
        self._head = head
        self._literals = list(dict.fromkeys(map(without_threshold, literals)))
        self.forms = dict(zip(dict.fromkeys(map(form_of, self._literals)), count()))
        self._numbers = dict(zip(self._literals, count()))
        self._solvers: dict[int, Solver] = {}  # by the number of slots of `completion.lp`
        effort.spend(_STEPS_PER_GROUNDING)

    def question(self, *programs: str, shown: str = "") -> Question:
        """Return `clause.lp` with its facts, and with some more programs."""
        text = self._bias_facts() + self._literal_facts() + shown
        return Question(["clause", *programs], text, (), self._file.extension, self._strategy)

    @cached_property
    def _bodies(self) -> Solver:
        self._effort.spend(_STEPS_PER_LITERAL_AND_SLOT * len(self._literals))
        return self.question(shown="#show in_body/1.").ground(self._effort)

    def clauses(self, conditions: int) -> Iterator[Clause]:
        """Yield every rule of that many conditions, once for each numbering of its variables."""
        size = [(("size", conditions), True)]
        for answer in self._bodies.answers(size, self._effort.steps(10 * _CONFLICTS)):
            self._effort.spend(_STEPS_PER_MODEL)
            body = (self._literals[atom[1]] for atom in answer if atom[0] == "in_body")
            yield Clause(self._head, tuple(body))

    def can_use(self, form: Literal) -> bool:
        """Return whether some allowed rule has a literal of this form."""
        return form in self.forms and self._holds([("asked", 1, self.forms[form])])

    def can_bring(self, form: Literal, variable: int) -> bool:
        """Return whether an allowed rule can fill a form's variable with one outside its head."""
        if form not in self.forms:
            return False
        outside = max(self._head.variables) + 1  # `completion.lp` renames it to any other
        atoms = [
            ("asked", 1, self.forms[form]),
            ("asked", 1, form.arguments.index(variable), outside),
        ]
        return self._holds(atoms)

    def allows(self, body: Sequence[Literal], more: int | None) -> bool:
        """Return whether an allowed rule has these literals and `more` others, or any if None.

        As in Popper, it is enough that one numbering of the variables is allowed.
        """
        body = list(dict.fromkeys(map(without_threshold, body)))
        size: list[Atom] = [] if more is None else [("size", len(body) + more)]
        asked: list[Atom] = []
        for slot, literal in enumerate(body, 1):
            asked.append(("asked", slot, self.forms.get(form_of(literal), -1)))
            asked += [("asked", slot, *place) for place in _places(literal)]
        if more == 0:
            # Most rules are allowed as they are numbered. That takes no slot after the first.
            first = [atom for atom in asked if atom[1] == 1]
            rest = [("in_body", self._numbers.get(literal, -1)) for literal in body[1:]]
            same = [("renamed", v, v) for literal in body for v in literal.variables]
            if self._holds([*size, *first, *rest, *same]):
                return True
        return self._holds(size + asked, self._task.bias.conditions, 1 + len(body) // 2)

    def _holds(self, atoms: Sequence[Atom], slots: int = 1, difficulty: int = 1) -> bool:
        """Return whether some rule makes the atoms true. `difficulty` scales the steps.

        The atoms use the first `slots` slots. Each slot makes the ground program much larger.
        """
        effort = self._effort
        size = len(self._literals) * slots
        if slots not in self._solvers:
            effort.spend(_STEPS_PER_LITERAL_AND_SLOT * (size + len(self._literals)))
            spare = range(slots + 1, self._task.bias.conditions + 1)
            self._solvers[slots] = self.question("completion").given("spare", spare).ground(effort)
        effort.spend(_STEPS_PER_QUESTION + 2 * size * difficulty)
        assumptions = [(atom, True) for atom in atoms]
        return self._solvers[slots].first(assumptions, effort.steps(_CONFLICTS)) is not None

    def _bias_facts(self) -> str:
        """Return the bias as facts. The top of `clause.lp` explains each predicate."""
        task = self._task
        bias = self._task.bias
        spell = self._file.spell
        keys = dict.fromkeys([task.head, *(form.signature for form in self.forms)])
        types = [(key, *pair) for key in keys for pair in enumerate(task.types.get(key, ()))]
        inputs = [(key, *pair) for key in keys for pair in enumerate(bias.inputs.get(key, ()))]
        signs = {"positive": True, "negated": bias.negation, "unequal": bias.inequality}
        signs |= {"computed": bool(bias.numbers), "aggregate": bool(bias.aggregates)}
        signs["compared"] = signs["computed"] or signs["aggregate"]
        nameable = [kind for _, _, kind in types if bias.may_name(kind)]
        of_type = [(spell(kind), most) for kind, most in bias.max_of_type.items()]
        tables: dict[str, Iterable[tuple[int | str, ...] | int]] = {
            "type": [(spell(name), n, place, spell(kind)) for (name, n), place, kind in types],
            "direction": [(spell(r), n, p, "in" if i else "out") for (r, n), p, i in inputs],
            "recall": [(spell(name), n, most) for (name, n), most in bias.recall.items()],
            "forbidden": [
                *(("positive", spell(name), arity) for name, arity in bias.only_negated),
                *(("negated", spell(name), arity) for name, arity in bias.never_negated),
            ],
            "given": [
                variable
                for variable in self._head.variables
                if self._head.arguments.index(variable) in given_places(task)
            ],
            "max_depth": [] if bias.depth is None else [bias.depth],
            "usable": [(spell(name), arity) for name, arity in bias.relations],
            "required": [(spell(name), arity) for name, arity in bias.required],
            "allowed": [(sign,) for sign, allowed in signs.items() if allowed],
            "nameable": [(spell(kind),) for kind in nameable],
            "comparable": [(spell(kind),) for kind in bias.numbers],
            "max_conditions": [bias.conditions],
            "max_variables": [bias.variables, *of_type],
        }
        return "".join(facts(name, rows) for name, rows in tables.items())

    def _literal_facts(self) -> str:
        """Return the head and the candidate literals as facts."""
        head = self._head
        spell = self._file.spell
        forms = self.forms
        tuples = {_tuple(literal): literal for literal in (head, *self._literals)}
        literals = enumerate(self._literals)
        tables: dict[str, Iterable[tuple[int | str, ...]]] = {
            "head": [(spell(head.relation), len(head.arguments), _tuple(head))],
            "form": [(n, _sign(f), spell(f.relation), len(f.arguments)) for f, n in forms.items()],
            "literal": [(number, forms[form_of(t)], _tuple(t)) for number, t in literals],
            "reads": [
                (spell(form.relation), spell(inner.relation))
                for form in forms
                for inner in (unnested([form]) if form.aggregate else ())
                if not inner.builtin
            ],
            "vars": [(len(literal.arguments), text) for text, literal in tuples.items()],
            "argument": [(text, *place) for text, t in tuples.items() for place in _places(t)],
            "blank": [(text, p) for text, t in tuples.items() for p in _blanks(t)],
        }
        return "".join(facts(name, rows) for name, rows in tables.items())


def _sign(form: Literal) -> str:
    """Return the name that `clause.lp` has for a kind of literal."""
    if form.result is not None:
        return "aggregate" if form.aggregate else "computed"
    if form.builtin:
        return "unequal" if form.relation == UNEQUAL else "compared"
    return "negated" if form.negated else "positive"


def _blanks(literal: Literal) -> list[int]:
    """Return the places that hold `_`."""
    return [place for place, term in enumerate(literal.arguments) if term == ANY]


def _places(literal: Literal) -> list[tuple[int, int]]:
    """Return each place that holds a variable, with that variable."""
    return [(place, term) for place, term in enumerate(literal.arguments) if isinstance(term, int)]


def _tuple(literal: Literal) -> str:
    """Return a literal's arguments as an ASP tuple."""
    return f"({','.join(map(_term, literal.arguments))},)"


def _term(term: Term) -> str:
    return str(term) if isinstance(term, int) else _SYMBOLS.get(term) or string(term)
