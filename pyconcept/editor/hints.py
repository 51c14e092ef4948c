"""The size of the version space after each example, from the trace of Candidate Elimination."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice
from time import monotonic
from typing import NamedTuple

from pyconcept.api import version_space
from pyconcept.core.text import counted, show, show_name
from pyconcept.errors import ConceptError
from pyconcept.read.dsl.document import Document
from pyconcept.read.options import reading_options
from pyconcept.read.tables.datasets import grid_dataset
from pyconcept.tables.dataset import Dataset

_SECONDS = 0.5  # for all the hints of a text; the examples that are not reached get none
_MOST_EXAMPLES = 1000  # a text with more gets no hints
_MOST_ATTRIBUTES = 100
_MOST_DIGITS = 15  # a longer count is rounded


class Hint(NamedTuple):
    """The number of hypotheses that fit the examples up to the one on a line."""

    line: int
    left: int
    concept: str  # what the hypotheses describe, such as Play = yes

    def label(self) -> str:
        """Return the text that is shown after the example."""
        if not self.left:
            return "0 hypotheses left: this example empties the version space"
        if self.left >= 10**_MOST_DIGITS:
            return f"over 10^{len(str(self.left - 1)) - 1} hypotheses left"
        return f"{counted(self.left, 'hypothesis', 'hypotheses')} left"


def count_hints(document: Document, data: Dataset) -> list[Hint]:
    """Return a hint for each example in the text, until none is left or the time is up."""
    hints: list[Hint] = []
    if data.size > _MOST_EXAMPLES or len(data.attributes) > _MOST_ATTRIBUTES:
        return hints
    deadline = monotonic() + _SECONDS
    with suppress(ConceptError):  # there is no positive class, or the time is up
        concept = f"{show_name(data.target.name)} = {show(data.find_class())}"
        steps = islice(version_space(data, time_limit=_SECONDS).trace(limit=0), 1, None)
        for line, step in zip(_example_lines(document), steps, strict=False):
            if line and step.size is not None:
                hints.append(Hint(line, step.size, concept))
            if not step.size or monotonic() > deadline:
                break
    return hints


def _example_lines(document: Document) -> list[int | None]:
    """Return the line of each example, or None for one that is in another file."""
    options = reading_options()
    grid, plan = document.examples(options)
    grid_dataset(grid, plan, options)  # this drops the rows that have no class
    if not document.names_files:
        return list(grid.lines)
    places = map(grid.place, range(len(grid.lines)))
    return [place.line if place.source == document.source.name else None for place in places]
