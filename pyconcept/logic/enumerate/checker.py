"""Whether the user's constraints allow a rule that the enumerator has found.

The enumerator keeps to the ordinary bias by itself. It knows nothing of ASP constraints, which come
from the option `extend` or from a Popper bias file, nor of Aleph's recall and depth. So a search
asks a `ClauseChecker` before it uses a rule, and that asks clingo (see `grounding.py`).
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import compress
from math import perm
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.enumerate.bodies import BodyNode, combined_literals, variables_without_values
from pyconcept.logic.enumerate.grounding import ConstraintFile, GroundClauses, well_typed_literals
from pyconcept.logic.enumerate.templates import Alphabet
from pyconcept.logic.enumerate.views import View, form_of
from pyconcept.logic.export.asp import AspWriter
from pyconcept.logic.modes import keeps_modes
from pyconcept.logic.task import Task
from pyconcept.solver.strategy import SHIPPED, Extend, Strategy

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension


# Literals. A language up to this size is grounded whole, and a larger one only as far as the rules
# that are asked about need. Raising it makes fewer and slower groundings.
_GROUNDED_WHOLE = 4000

# Given the parts of a body and a number of further literals, or None for any number, it returns
# whether some allowed rule has those.
RuleTest = Callable[[Sequence[BodyNode], int | None], bool]


class ClauseChecker:
    """The constraints of one task. It also checks the head's mode, which the enumerator ignores.

    Attributes
    ----------
    files
        The user's files of constraints. A rule must satisfy each of them.
    allows_all
        There is nothing to check, so every rule that the enumerator gives is allowed.
    """

    def __init__(self, task: Task, extend: Extend, strategy: Strategy = SHIPPED) -> None:
        self.files = list(_constraint_files(task, extend, strategy))
        head_has_outputs = not all(task.bias.inputs.get(task.head, ()))
        may_compute_head = task.bias.computes and any(
            kind in task.bias.numbers for kind in task.types[task.head]
        )
        has_checks = task.bias.limits_calls or head_has_outputs or may_compute_head
        self.allows_all = not (self.files or has_checks)
        self._refusals = 0
        self._grounded: dict[Hashable, list[GroundClauses]] = {}
        self._of_alphabet = WeakKeyDictionary[Alphabet, list[GroundClauses]]()

    def passes(self) -> Iterator[bool]:
        """Yield whether each pass of a search may prune: True, then False if a rule was refused.

        Pruning drops a rule for the sake of a better one. If the constraints forbid that one, the
        search has to be repeated without pruning.
        """
        refusals = self._refusals
        yield True
        if self._refusals > refusals:
            yield False

    def test(self, alphabet: Alphabet) -> RuleTest:
        """Return the test for the rules of an alphabet. It is exact for finished rules."""
        if self.allows_all:
            return lambda parts, more: True
        bias = alphabet.task.bias
        head_inputs = bias.inputs.get(alphabet.task.head, [True] * alphabet.arity)
        latest: dict[Literal, list[GroundClauses]] = {}  # for each head

        def groundings_for(head: Literal, clause: Clause) -> list[GroundClauses]:
            """Return groundings that have a rule's literals. The last ones often still do."""
            forms = dict.fromkeys(map(form_of, clause.body))
            if not latest.get(head) or forms.keys() - latest[head][0].forms.keys():
                latest[head] = self._ground(alphabet, clause.head, forms)
            return latest[head]

        def allows(parts: Sequence[BodyNode], more: int | None) -> bool:
            """Return whether a body, with `more` further literals, can be an allowed rule.

            With 0 the rule is finished, so its safety and its modes are checked too. With None, any
            number of literals may follow. Refusals are counted for `passes`.
            """
            literals = combined_literals(parts, alphabet.arity)
            templates = [alphabet.template(view, arguments) for view, arguments in literals]
            head = parts[0].head
            clause = Clause.of(head, [template.literal for template in templates])
            groundings = self._whole(alphabet) if head == alphabet.head else []
            is_allowed = True
            if more == 0:
                groundings = groundings or groundings_for(head, clause)
                inputs = set(compress(head.arguments, head_inputs))
                given = sum(1 << variable for variable in inputs if isinstance(variable, int))
                is_allowed = not (variables_without_values(templates, given) or _is_chain(clause))
            is_allowed = is_allowed and all(g.allows(clause.body, more) for g in groundings)
            is_allowed = is_allowed and (more != 0 or keeps_modes(clause, bias))
            if not is_allowed:
                self._refusals += 1
            return is_allowed

        return allows

    def banned(self, alphabet: Alphabet) -> list[View]:
        """Return the views that no allowed rule with the most general head has."""
        whole = self._whole(alphabet)
        return [view for view in alphabet.views if not all(g.can_use(view.form) for g in whole)]

    def head_only_types(self, alphabet: Alphabet) -> set[str]:
        """Return the types of the most general head of which no allowed rule has more variables.

        Popper's tasks use `bad_body` in this way, to keep a rule to one example's facts.
        """
        whole, kinds = self._whole(alphabet), set(alphabet.head_types)
        for view in alphabet.views:
            for variable, kind in enumerate(view.types):
                if kind in kinds and all(g.can_bring(view.form, variable) for g in whole):
                    kinds.remove(kind)
        return kinds

    def _whole(self, alphabet: Alphabet) -> list[GroundClauses]:
        """Return one grounding of the whole language for each file, or none if it is too large."""
        if alphabet not in self._of_alphabet:
            views, head = alphabet.views, alphabet.head
            # Alphabets over different samples of the examples have the same literals, and share.
            language = (head, alphabet.head_types, *((view.form, view.types) for view in views))
            key = (alphabet.effort, alphabet.task.bias.unsafe, *language)
            literals = sum(perm(alphabet.task.bias.variables, len(view.types)) for view in views)
            if literals <= _GROUNDED_WHOLE and key not in self._grounded:
                forms = dict.fromkeys(view.form for view in views)
                self._grounded[key] = self._ground(alphabet, head, forms)
            self._of_alphabet[alphabet] = self._grounded.get(key, [])
        return self._of_alphabet[alphabet]

    def _ground(
        self, alphabet: Alphabet, head: Literal, forms: Collection[Literal]
    ) -> list[GroundClauses]:
        task, effort = alphabet.task, alphabet.effort
        return [
            GroundClauses(task, head, well_typed_literals(task, head, forms, effort), file, effort)
            for file in self.files
        ]


def _is_chain(clause: Clause) -> bool:
    """Return whether a computed number is the input of a computation, which `clause.lp` forbids."""
    bound = {v for literal in clause.body if literal.binds for v in literal.variables}
    return any(t.result is not None and not bound.issuperset(t.inputs) for t in clause.body)


def _constraint_files(task: Task, extend: Extend, strategy: Strategy) -> Iterator[ConstraintFile]:
    """Yield the extension and the bias file. clingo's parser is loaded only if there is one."""
    if extend is None and not task.bias.constraints:
        return
    from pyconcept.solver.bias_file import CLAUSE_WORDS
    from pyconcept.solver.extension import Extension

    if extend is not None:
        extension = Extension.of(extend, CLAUSE_WORDS)
        _check_names(extension, task)
        yield ConstraintFile(extension)
    if task.bias.constraints:
        text, source = task.bias.constraints
        bias = Extension(f"{text}\n{strategy.text('bad_body')}", source, CLAUSE_WORDS)
        yield ConstraintFile(bias, AspWriter().constant)


def _check_names(extension: Extension, task: Task) -> None:
    """Refuse a relation or type that the data lacks, since a constraint on it never applies."""
    from pyconcept.solver.name_check import Sort, check_names

    invented = re.findall(r'"(inv\d+)"', extension.text) if task.bias.invention else []
    relations = Sort("a relation of this data", sorted({*(n for n, _ in task.types), *invented}))
    types = Sort("a type of this data", sorted({t for own in task.types.values() for t in own}))
    # For each predicate of the vocabulary, what its arguments at some positions must name.
    sorts = {(f"{part}_literal", 4): {1: relations} for part in ("head", "body", "negated")}
    sorts |= {("uses", 1): {0: relations}, ("var_type", 3): {2: types}}
    check_names(extension, lambda use: sorts.get((use.name, len(use.arguments)), {}))
