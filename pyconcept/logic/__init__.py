"""Relational rules: clauses, tasks and programs, and the searches that learn them."""

from typing import TYPE_CHECKING

from pyconcept.core.lazy import lazy_names

if TYPE_CHECKING:
    from pyconcept.logic.builtins import BUILTINS, Builtin
    from pyconcept.logic.clause import Clause
    from pyconcept.logic.evaluate.application import Prediction
    from pyconcept.logic.literal import Aggregate, AggregateQuery, Literal
    from pyconcept.logic.program import Program
    from pyconcept.logic.task import ConditionKind, Relation, Task
    from pyconcept.logic.unlisted import Unlisted
else:
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "builtins": ["BUILTINS", "Builtin"],
            "clause": ["Clause"],
            "evaluate.application": ["Prediction"],
            "literal": ["Aggregate", "AggregateQuery", "Literal"],
            "program": ["Program"],
            "task": ["ConditionKind", "Relation", "Task"],
            "unlisted": ["Unlisted"],
        },
    )

__all__ = [
    "BUILTINS",
    "Aggregate",
    "AggregateQuery",
    "Builtin",
    "Clause",
    "ConditionKind",
    "Literal",
    "Prediction",
    "Program",
    "Relation",
    "Task",
    "Unlisted",
]
