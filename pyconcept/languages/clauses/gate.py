"""The checker under the name that the searches for single rules use."""

from pyconcept.languages.clauses.checker import ClauseChecker as Gate
from pyconcept.languages.clauses.checker import Extend

__all__ = ["Extend", "Gate"]
