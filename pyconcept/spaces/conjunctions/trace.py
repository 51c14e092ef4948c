"""Candidate Elimination, one example at a time, with the reasons for each change."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pyconcept.core.text import Json, html_table
from pyconcept.errors import LimitError, check_count
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.conjunctions.hypothesis_space import excluding
from pyconcept.spaces.listing import Prefix
from pyconcept.tables.candidates.choice import Choice, join
from pyconcept.tables.candidates.conditions import crossed
from pyconcept.tables.condition import Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow, show_row


class Change(NamedTuple):
    boundary: str  # "S" or "G"
    verb: str  # "left", "entered" or "rejected"
    hypothesis: Hypothesis
    reason: str = ""


class TraceStep(NamedTuple):
    """The space after `number` examples. Step 0 has S0 and G0, and no example."""

    number: int
    example: TableRow | None
    positive: bool
    specific: Prefix[Hypothesis]
    general: Prefix[Hypothesis]
    size: int | None  # the count
    changes: Prefix[Change]
    changed: bool = True

    @property
    def complete(self) -> bool:
        return self.specific.complete and self.general.complete

    def heading(self) -> str:
        sign = "+" if self.positive else "-"
        return (
            "Start" if self.example is None else f"{self.number}  {sign} {show_row(self.example)}"
        )

    def to_json(self) -> dict[str, Json]:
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
    """The steps, lazily, from step 0."""

    def __init__(self, space: ConjunctionEngine, limit: int) -> None:
        check_count("limit", limit)
        self.space, self.limit = space, limit

    def __iter__(self) -> Iterator[TraceStep]:
        now = self.space.among(0)
        yield (step := self._step(now, 0, None, False))
        for number, row in enumerate(self.space.data.rows(), 1):
            positive = bool(self.space.positives >> number - 1 & 1)
            # An example that no member gets wrong changes nothing, whatever is tolerated.
            if now.strategy.is_shipped and (
                step.size == 0 or not now.oracle.some(row, now.effort(), covers=not positive)
            ):
                nothing: Prefix[Change] = Prefix([], True)
                step = TraceStep(number, row, positive, *step[3:6], nothing, changed=False)
            else:
                now = self.space.among((1 << number) - 1)
                before, step = step, self._step(now, number, row, positive)
                changes = _changes(now, before, step, self.limit)
                shown = list(islice(changes, 4 * self.limit or None))
                whole = before.complete and step.complete and next(changes, None) is None
                step = step._replace(changes=Prefix(shown, whole))
            yield step

    def _step(
        self, space: ConjunctionEngine, number: int, row: TableRow | None, positive: bool
    ) -> TraceStep:
        boundaries = space.specific.head(self.limit), space.general.head(self.limit)
        try:
            size = space.count()
        except LimitError:
            space.effort().check()
            size = None
        return TraceStep(number, row, positive, *boundaries, size, Prefix([], True))

    def _repr_html_(self) -> str:
        def cell(boundary: Prefix[Hypothesis]) -> str:
            return "; ".join(
                [*map(str, boundary.items), *([] if boundary.complete else ["… (cut)"])]
            )

        def changes(step: TraceStep) -> str:
            rejected = (c for c in step.changes.items if c.verb == "rejected")
            return "; ".join(f"{c.hypothesis}: {c.reason}" for c in rejected)

        rows = [(s.heading(), cell(s.specific), cell(s.general), s.size, changes(s)) for s in self]
        return html_table(rows, ["Example", "S", "G", "Count", "Rejected"], "Candidate Elimination")


def _changes(
    space: ConjunctionEngine, before: TraceStep, after: TraceStep, limit: int
) -> Iterator[Change]:
    fault = ("misses" if after.positive else "covers") + f" example {after.number}"
    if space.errors:
        fault += ", which is one mistake too many"
    for name, old, new in (
        ("S", before.specific, after.specific),
        ("G", before.general, after.general),
    ):
        stayed, known = set(new.items), set(old.items)
        left = [h for h in old.items if h not in stayed and (new.complete or h not in space)]
        yield from (Change(name, "left", h, f"it {fault}") for h in left)
        if old.complete:
            yield from (Change(name, "entered", h) for h in new.items if h not in known)
        if not space.strategy.is_shipped:
            continue  # the textbook's candidates assume the shipped meaning of a hypothesis
        tried: Iterable[Hypothesis] = ()
        if name == "G" and not after.positive and after.example is not None:
            excluders = list(excluding(space.data, after.example))
            tried = (s for h in left for s in _specialisations(space, h, excluders))
        elif name == "S" and after.positive and left:
            # The minimal generalisations are the S that the positive examples alone would give.
            least = space.among(space.positives).specific.head(limit).items
            tried = [s for s in least if any(s > h for h in left)]
        for candidate in dict.fromkeys(tried):
            if candidate not in stayed and (reason := _objection(space, candidate, after, name)):
                yield Change(name, "rejected", candidate, reason)


def _specialisations(
    space: ConjunctionEngine, hypothesis: Hypothesis, excluders: Sequence[Choice]
) -> Iterator[Hypothesis]:
    """The most general hypotheses below one that each add one of the excluding conditions."""
    constraints, attributes = hypothesis.constraints(), space.data.attributes
    by_column: dict[int, list[Hypothesis]] = {}
    for choice in excluders:
        name = choice.condition.attribute
        if (narrowed := _narrowed(space.data, constraints.get(name, []), choice)) is not None:
            parts = constraints | {name: narrowed}
            conditions = tuple(c for a in attributes for c in parts.get(a.name, ()))
            by_column.setdefault(choice.column, []).append(Hypothesis(attributes, conditions))
    for column, found in by_column.items():
        below = [h for h in found if hypothesis >= h]
        bias = space.data.bias
        flat = attributes[column].kind == "nominal" and not (bias.negation or bias.missing)
        yield from (h for h in below if flat or not any(other > h for other in below))


def _narrowed(data: Dataset, constraint: list[Condition], choice: Choice) -> list[Condition] | None:
    """An attribute's constraint with one more choice; None when no value would be left."""
    new = choice.condition
    if new.is_bound:
        other = [bound for bound in constraint if bound.is_bound and bound.op != new.op]
        if other and crossed(data, [new, *other]):
            return None
        return sorted([new, *other], key=lambda bound: bound.op == "<=")
    if not choice.part:
        return [new]
    kept = {v for v in new.on.values if v != new.value and all(c.accepts(v) for c in constraint)}
    dropped = (Condition(new.on, "!=", v) for v in new.on.values if v not in kept)
    return list(join(choice._replace(condition=c) for c in dropped)) if kept else None


def _objection(
    space: ConjunctionEngine, candidate: Hypothesis, step: TraceStep, boundary: str
) -> str:
    """Why a candidate is not in its boundary; nothing if a cut list hides the answer."""
    if candidate in space:
        above = next((g for g in step.general.items if g > candidate), None)
        return f"{above} is more general" if above and boundary == "G" else ""
    missed = [k for k in space.mistakes(candidate) if k <= step.number]
    if len(missed) > space.errors > 0:
        return f"it gets {len(missed)} examples wrong"
    if missed and not space.errors and boundary == "S":
        return f"it covers example {missed[0]}, so it is not below G"
    if missed and not space.errors:
        return f"it misses example {missed[0]}, so it is not above S"
    return "the bias or the extension rules it out"
