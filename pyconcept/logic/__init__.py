"""The relational model: clauses, tasks and programs."""

from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.program import Program
from pyconcept.logic.task import Task

__all__ = ["Clause", "Literal", "Program", "Task"]
