"""Running a search so that its answer is reported even if it is stopped early.

A search that is stopped raises an exception, which carries its best answer so far. `reported`
replaces that answer with its `Report`, so that `main.py` can print it without knowing what kind it
is.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from pyconcept.errors import Interrupted, NoAnswerError
from pyconcept.write.report import Report

T = TypeVar("T")


def reported(search: Callable[[], T], report: Callable[[T], Report]) -> Report:
    """Return the report of a search. After Ctrl-C, `Interrupted` carries the best one so far."""
    try:
        answer = search()
        return report(answer)._replace(subject=answer)
    except Interrupted as stop:
        raise Interrupted(None if stop.best is None else report(stop.best)) from None
    except NoAnswerError as error:  # it carries the report of a partial answer in the same way
        error.partial = None if error.partial is None else report(error.partial)
        raise
