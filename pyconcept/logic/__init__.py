"""The relational model: clauses, tasks and programs."""

from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.program import Program
from pyconcept.logic.task import ConditionKind, Relation, Task

__all__ = ["Clause", "ConditionKind", "Literal", "Program", "Relation", "Task"]
