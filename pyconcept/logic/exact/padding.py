"""Make a forbidden rule an allowed one, by adding literals that lose no positive.

A constraint that asks for something, such as a relation in every rule, is often met that way. The
search for a proof would take far longer to get there.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence

from pyconcept.core.effort import Effort
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.bodies import BodyNode
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.enumeration import tree_kind
from pyconcept.logic.enumerate.templates import FRESH, Alphabet, Template
from pyconcept.logic.task import Task


class Padding:
    def __init__(self, task: Task, checker: ClauseChecker, effort: Effort) -> None:
        self._language = language = Alphabet(task, effort, pruned=False)
        self._bodies = tree_kind(language)(
            language, language.negatives, parts=False, consistent=True
        )
        self._allows = checker.test(language)

    def allowed(self, literals: Sequence[Template]) -> Generator[None, None, Clause | None]:
        """The shortest allowed rule that has these literals and covers the same positives."""
        if (body := self._rebuilt(literals)) is None:
            return None
        for more in range(1, self._language.task.bias.conditions - len(literals) + 1):
            for found in self._longer(body, more):
                if found:
                    return found
                yield
        return None

    def _longer(self, body: BodyNode, more: int) -> Iterator[Clause | None]:
        """The allowed rules with that many more literals. None is a pause."""
        viable = self._allows([body], more)
        yield self._bodies.clause([body]) if viable and not more else None
        for child in self._bodies.refinements(body) if viable and more else ():
            if child.positives == body.positives:
                yield from self._longer(child, more - 1)

    def _rebuilt(self, literals: Sequence[Template]) -> BodyNode | None:
        """The body of another language in this one, unless it is too wide to evaluate."""
        language, body = self._language, self._bodies.root
        views = {(view.form, view.types): view for view in language.views}
        for literal in literals:
            known = language.arity + len(body.types)
            arguments = tuple(v if v < known else FRESH for v in literal.arguments)
            view = (
                literal.view
                if literal.view.compares
                else views[literal.view.form, literal.view.types]
            )
            child = self._bodies.child(body, language.template(view, arguments))
            if child is None:
                return None
            body = child
        return body
