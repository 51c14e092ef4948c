"""From a search to its report, whether it ends or Ctrl-C stops it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from pyconcept.errors import Interrupted
from pyconcept.write.report import Report

T = TypeVar("T")


def reported(search: Callable[[], T], report: Callable[[T], Report]) -> Report:
    """On Ctrl-C, `Interrupted` carries the report of the best answer so far."""
    try:
        return report(search())
    except Interrupted as stop:
        raise Interrupted(None if stop.best is None else report(stop.best)) from None
