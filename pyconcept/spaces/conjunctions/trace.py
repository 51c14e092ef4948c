"""The trace of Candidate Elimination: S and G after each example, with the reasons for each change.

The boundaries of each step come from the engine, as the version space of the examples so far. The
changes are then found by comparing two steps. To explain them as the textbook does, this module
also builds the minimal specialisations and generalisations that the algorithm would have tried,
and says why each one that is not in a boundary was rejected.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pyconcept.core.row_sets import members
from pyconcept.core.text import Json, counted, html_table
from pyconcept.errors import LimitError, check_count
from pyconcept.solver.shortcuts import BOUNDARY_PRESOLVE
from pyconcept.spaces.answers import labelled, readable
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.listing import Prefix, and_more
from pyconcept.tables.candidates.choice import Choice, join
from pyconcept.tables.condition import LOWER, Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import Hypothesis, Interval
from pyconcept.tables.table import TableRow, show_row

_CHANGES_PER_MEMBER = 4  # a step shows up to this many changes for each boundary member it may show
_DISPLAYED_STEPS = 30  # in a notebook or at the prompt; `print` shows them all


class Change(NamedTuple):
    """What one example did to one hypothesis.

    Attributes
    ----------
    boundary : str
        "S" or "G".
    verb : str
        "left", "entered", or "rejected" for a candidate that did not enter.
    hypothesis : Hypothesis
        The hypothesis that it happened to.
    reason : str
        Why it left or was rejected.
    """

    boundary: str
    verb: str
    hypothesis: Hypothesis
    reason: str = ""

    def _what(self) -> str:
        """Return what happened in a word or two, such as "left G"."""
        return "rejected" if self.verb == "rejected" else f"{self.verb} {self.boundary}"


class TraceStep(NamedTuple):
    """The version space after one more example.

    Attributes
    ----------
    number : int
        The example's number. Step 0 has S0 and G0, and no example.
    example : tuple or None
        The example's values.
    positive : bool
        Whether the example is positive.
    specific, general : Prefix of Hypothesis
        S and G, up to the trace's limit.
    size : int or None
        The number of members, or None if they could not be counted.
    changes : Prefix of Change
        What left and entered the boundaries, and what was rejected.
    changed : bool
        False if every member already agreed with the example.
    """

    number: int
    example: TableRow | None
    positive: bool
    specific: Prefix[Hypothesis]
    general: Prefix[Hypothesis]
    size: int | None
    changes: Prefix[Change]
    changed: bool = True

    @property
    def complete(self) -> bool:
        """Whether S and G are given in full."""
        return self.specific.complete and self.general.complete

    def heading(self) -> str:
        """Return the example's number, sign and values, or "Start"."""
        if self.example is None:
            return "Start"
        return f"{self.number}  {'+' if self.positive else '-'} {show_row(self.example)}"

    def to_json(self) -> dict[str, Json]:
        """Return a dict with the keys that the command prints."""
        changes = [
            {"boundary": b, "change": verb, "hypothesis": h.to_json(), "reason": reason}
            for b, verb, h, reason in self.changes.items
        ]
        return {
            "specific": [h.to_json() for h in self.specific.items],
            "general": [h.to_json() for h in self.general.items],
            "count": self.size,
            "complete": self.complete and self.changes.complete,
            "changes": changes,
        }


class Trace:
    """Candidate Elimination, step by step. Iterating over it gives each `TraceStep`, from step 0.

    `VersionSpace.trace` makes one. A step is computed only when it is reached. Printing a trace
    gives the text of `pyconcept space --trace`, and a notebook shows a table for each step.
    """

    def __init__(self, engine: ConjunctionEngine, limit: int) -> None:
        check_count("limit", limit)
        self._engine, self._limit = engine, limit

    def __iter__(self) -> Iterator[TraceStep]:
        so_far = self._engine.among(0)
        step = self._step(so_far, 0, None, False)
        yield step
        for number, row in enumerate(self._engine.data.rows(), 1):
            positive = bool(self._engine.positives >> (number - 1) & 1)
            # An example that no member gets wrong changes nothing, whatever is tolerated.
            if so_far.is_presolved and not so_far.some_member(row, covers=not positive):
                step = step._replace(number=number, example=row, positive=positive)
                step = step._replace(changes=Prefix([], True), changed=False)
            else:
                so_far = self._engine.among((1 << number) - 1)
                before = step
                step = self._step(so_far, number, row, positive)
                changes = _changes(so_far, before, step, self._limit)
                shown = list(islice(changes, _CHANGES_PER_MEMBER * self._limit or None))
                are_all = before.complete and step.complete and next(changes, None) is None
                step = step._replace(changes=Prefix(shown, are_all))
            yield step

    def _step(
        self, engine: ConjunctionEngine, number: int, row: TableRow | None, positive: bool
    ) -> TraceStep:
        """Return a step without its changes."""
        specific = engine.listing("specific").head(self._limit)
        general = engine.listing("general").head(self._limit)
        try:
            size = engine.grouped.count()
        except LimitError:
            engine.effort().check()  # too many nodes only loses the count, but the clock ends all
            size = None
        return TraceStep(number, row, positive, specific, general, size, Prefix([], True))

    def _lines(self, step: TraceStep) -> Iterator[str]:
        """Yield one step as text: its example, its changes, and then S, G and the count."""
        yield step.heading() + ("" if step.changed else "   changes nothing")
        if not step.changed:
            return
        for change in step.changes.items:
            reason = f": {change.reason}" if change.reason else ""
            yield f"   {change._what():<9} {readable(change.hypothesis)}{reason}"
        if not step.changes.complete:
            yield "   " + and_more()
        yield from labelled(f"S{step.number}:", step.specific, "   ")
        yield from labelled(f"G{step.number}:", step.general, "   ")
        yield from (f"   {self._size_text(step)}", "")

    def _table(self, step: TraceStep) -> str:
        """Return one step as an HTML table, with the same parts as its text."""
        if not step.changed:
            return html_table([], [f"{step.heading()} changes nothing"])
        rows = [[c._what(), readable(c.hypothesis), c.reason] for c in step.changes.items]
        rows += [] if step.changes.complete else [["", and_more(), ""]]
        for name, boundary in (("S", step.specific), ("G", step.general)):
            cells = [*map(readable, boundary.items), *([] if boundary.complete else [and_more()])]
            rows += [[f"{name}{step.number}", cell, ""] for cell in cells or ["(none)"]]
        title = f"Example {step.heading()}" if step.number else step.heading()
        return html_table(rows, [f"Step {step.number}", title, self._size_text(step)])

    def _size_text(self, step: TraceStep) -> str:
        return "not counted" if step.size is None else self._engine.size_text(step.size)

    def _text(self, steps: Iterable[TraceStep]) -> str:
        return "\n".join(line for step in steps for line in self._lines(step)).rstrip()

    def _not_displayed(self) -> str:
        """Return the words for the steps that a display leaves out, or "" if there are none."""
        rest = self._engine.data.size + 1 - _DISPLAYED_STEPS
        return f"… and {counted(rest, 'more step')}; print the trace to see all" if rest > 0 else ""

    def __str__(self) -> str:
        return self._text(self)

    def __repr__(self) -> str:
        return f"{self._text(islice(self, _DISPLAYED_STEPS))}\n{self._not_displayed()}".rstrip()

    def _repr_html_(self) -> str:
        tables = "".join(map(self._table, islice(self, _DISPLAYED_STEPS)))
        return f"<div>{tables}{self._not_displayed()}</div>"


def _changes(
    engine: ConjunctionEngine, before: TraceStep, after: TraceStep, limit: int
) -> Iterator[Change]:
    """Yield the changes from one step to the next. `engine` is the space of the later step."""
    fault = f"it {'misses' if after.positive else 'covers'} example {after.number}"
    if engine.errors:
        fault += ", which is one mistake too many"
    boundaries = (("S", before.specific, after.specific), ("G", before.general, after.general))
    for name, old, new in boundaries:
        earlier, later = set(old.items), set(new.items)
        # If the new list is truncated, a hypothesis may be missing from it and still be a member.
        absent = (h for h in old.items if h not in later)
        left = [h for h in absent if new.complete or not engine.contains(h)]
        yield from (Change(name, "left", h, fault) for h in left)
        if old.complete:
            yield from (Change(name, "entered", h) for h in new.items if h not in earlier)
        # The textbook's candidates assume the shipped meaning of a hypothesis and of the order.
        if engine.strategy.allows(BOUNDARY_PRESOLVE):
            for candidate in dict.fromkeys(_candidates(engine, name, left, after, limit)):
                if candidate not in later and (why := _objection(engine, candidate, after, name)):
                    yield Change(name, "rejected", candidate, why)


def _candidates(
    engine: ConjunctionEngine,
    boundary: str,
    left: Sequence[Hypothesis],
    step: TraceStep,
    limit: int,
) -> Iterable[Hypothesis]:
    """Return what the textbook's algorithm tries in place of those that left a boundary."""
    if boundary == "G" and not step.positive and step.example is not None:
        excluders = list(engine.language.excluding(step.example))
        return (narrower for h in left for narrower in _specialisations(engine.data, h, excluders))
    if boundary == "S" and step.positive and left:
        # The minimal generalisations are the S that the positive examples alone would give.
        wider = engine.among(engine.positives).listing("specific").head(limit).items
        return [candidate for candidate in wider if any(candidate > h for h in left)]
    return ()


def _specialisations(
    data: Dataset, hypothesis: Hypothesis, excluders: Sequence[Choice]
) -> Iterator[Hypothesis]:
    """Yield the most general hypotheses below one that each add one of the excluding conditions."""
    constraints = hypothesis.constraints()
    attributes = data.attributes
    by_column: dict[int, list[Hypothesis]] = {}
    for choice in excluders:
        name = choice.condition.attribute
        if (narrowed := _narrowed(constraints.get(name, []), choice)) is not None:
            parts = constraints | {name: narrowed}
            conditions = tuple(c for a in attributes for c in parts.get(a.name, ()))
            by_column.setdefault(choice.column, []).append(Hypothesis(attributes, conditions))
    for column, found in by_column.items():
        below = [h for h in found if hypothesis >= h]
        # Plain values are never more general than each other, and there may be thousands of them.
        has_only_equalities = not (data.bias.negation or data.bias.missing)
        are_unrelated = attributes[column].kind == "nominal" and has_only_equalities
        yield from (h for h in below if are_unrelated or not any(other > h for other in below))


def _narrowed(constraint: list[Condition], choice: Choice) -> list[Condition] | None:
    """Return an attribute's constraint with one more choice, or None if no value would be left."""
    new = choice.condition
    if new.is_bound:
        opposite = [c for c in constraint if c.is_bound and (c.op in LOWER) != (new.op in LOWER)]
        interval = Interval.of([new, *opposite])
        return None if interval.is_empty else [bound for bound in interval if bound]
    if not choice.part:
        return [new]
    kept = {v for v in new.on.values if v != new.value and all(c.accepts(v) for c in constraint)}
    dropped = (Condition(new.on, "!=", v) for v in new.on.values if v not in kept)
    return list(join(choice._replace(condition=c) for c in dropped)) if kept else None


def _objection(
    engine: ConjunctionEngine, candidate: Hypothesis, step: TraceStep, boundary: str
) -> str:
    """Return why a candidate is not in its boundary, or "" if a truncated list hides the reason."""
    if engine.contains(candidate):
        above = next((g for g in step.general.items if g > candidate), None)
        return f"{readable(above)} is more general" if above and boundary == "G" else ""
    seen = (1 << step.number) - 1
    wrong_rows = (engine.covered_examples(candidate) ^ engine.positives) & seen
    wrong = [row + 1 for row in members(wrong_rows)]
    if len(wrong) <= engine.errors:
        if engine.formula and engine.unfiltered.contains(candidate):
            return "it does not satisfy the query"
        return "the bias or the extension rules it out"
    if engine.errors:
        return f"it gets {len(wrong)} examples wrong"
    if boundary == "S":
        return f"it covers example {wrong[0]}, so it is not more specific than G"
    return f"it misses example {wrong[0]}, so it is not more general than S"
