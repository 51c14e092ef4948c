"""What the reports of `pyconcept space` share, for every kind of space.

A report is built one part at a time, as text and as JSON together. So when a limit or Ctrl-C stops
one part, the parts before it can still be printed.
"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pyconcept.cli import arguments
from pyconcept.core.text import counted
from pyconcept.errors import Interrupted, LimitError
from pyconcept.spaces.answers import Usage, labelled, readable
from pyconcept.spaces.base import Space
from pyconcept.spaces.listing import Listing, Prefix, and_more
from pyconcept.tables.condition import Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.write import spaces as text
from pyconcept.write.report import Report

if TYPE_CHECKING:
    from pyconcept.logic import Task


class SpaceReport:
    """The lines, the JSON and the notes so far. `limit` is the most items in a list, or 0."""

    def __init__(self, args: Namespace, data: Dataset | Task) -> None:
        self.args = args
        self.limit = arguments.LIMIT if args.limit is None else args.limit
        self._few = text.FEW if args.limit is None else args.limit  # of examples or conditions
        self.lines: list[str] = []
        self.json: dict[str, Any] = {"attributes": data.names} if isinstance(data, Dataset) else {}
        self.json["complete"] = True
        self.notes: list[str] = []

    def report(self) -> Report:
        """Return what has been gathered."""
        return Report(self.lines, self.json, self.notes)

    @contextmanager
    def _part(self, name: str) -> Iterator[None]:
        """Run one part of the report. At a limit, a note says so and the other parts go on."""
        try:
            yield
        except LimitError as error:
            self.notes.append(f"No {name}: {error.cause}. {error.mend}")

    def _list(self, key: str, label: str, items: Listing[Any]) -> None:
        """Add a list, under a key in the JSON and after a label in the text."""
        shown: Callable[[Any], Any] = (lambda item: item.to_json()) if self.args.json else readable
        head: Prefix[Any] = Prefix([], False)
        try:
            head = items.converted(self.limit, shown)
        except Interrupted as stop:
            head = stop.best
            raise
        finally:
            self.json[key] = head.items
            self.json["complete"] &= head.complete
            self.lines += [label] if self.args.json else labelled(label, head)
        is_at_limit = 0 < self.limit == len(head.items)
        if not head.complete and not is_at_limit:
            self.notes.append(f"The effort ran out while listing {key}; try a longer --time-limit.")

    def _count(self, space: Space[Any, Any, Any]) -> int | None:
        """Add the count to the JSON and return it. It is None if it reached a limit."""
        self.json["count"] = None
        with self._part("count"):
            self.json["count"] = count = space.count()
            return count
        return None

    def _usage(self, usage: Usage[Any]) -> None:
        """Add the conditions that are in all, some and no members."""
        self.json["conditions"] = {}
        for key, word, items in zip(usage._fields, ("all", "some", "no"), usage, strict=True):
            found, complete = items.head(self.limit)
            self.json["conditions"][key] = [
                c.to_json() if isinstance(c, Condition) else str(c) for c in found
            ]
            self.json["complete"] &= complete
            self.lines += [f"In {word} members: {self._summary(found, complete)}"]

    def _summary(self, items: Sequence[object], complete: bool = True) -> str:
        """Return the first few of some items as text, and how many more there are."""
        shown = items[: self._few or None]
        text = ", ".join(map(str, shown))
        if complete and len(shown) == len(items):
            return text or "(none)"
        return f"{text} {and_more(len(items) - len(shown) if complete else None)}"

    def _explanations(self, space: Space[Any, Any, Any]) -> None:
        """Add a simplest member and the redundant examples for --stats, and the set for --teach."""
        examples = counted(len(space.data), "example")
        if self.args.stats and space:
            with self._part("simplest member"):
                simplest = space.simplest()
                self.json["simplest"] = simplest.to_json()
                self.lines += [f"A simplest member: {readable(simplest)}"]
            with self._part("list of redundant examples"):
                self.json["redundant"] = numbers = space.redundant()
                heading = f"Redundant, each by itself ({len(numbers):,} of {examples})"
                self.lines += [f"{heading}: {self._summary(numbers)}"]
        if self.args.teach:
            self.json["teaching_set"] = None
            with self._part("teaching set"):
                self.json["teaching_set"] = numbers = space.teaching_set()
                size = f"{len(numbers):,} of {examples}"
                self.lines += [f"A smallest teaching set has {size}{':' if numbers else '.'}"]
                self.lines += text.example_lines(space, numbers, self.limit)
