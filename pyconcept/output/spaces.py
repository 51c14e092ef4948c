"""Version spaces, their traces and their conflicts as text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pyconcept.errors import listing
from pyconcept.model.bits import bitset
from pyconcept.model.text import counted, digits, show, show_name
from pyconcept.output.report import aligned
from pyconcept.space.listing import Prefix
from pyconcept.space.trace import TraceStep
from pyconcept.space.version_space import VersionSpace

CUT = "… the list is cut; --limit 0 shows all"


def title(space: VersionSpace) -> str:
    data = space.data
    names = listing(map(show_name, data.names), 30)
    return f"{show_name(data.target.name)} = {show(data.positive)}, over <{names}>"


def labelled(label: str, head: Prefix[Any], indent: str = "") -> Iterator[str]:
    """A list under a label, one item a line."""
    items = [*map(str, head.items), *[CUT] * (not head.complete)] or ["(none)"]
    for k, item in enumerate(items):
        yield f"{indent}{' ' * len(label) if k else label} {item}"


def count_line(count: int | None, among: int | None, errors: int, examples: int) -> str:
    if count is None:
        return "The hypotheses that fit were not counted."
    fit = "fits" if count == 1 else "fit"
    if errors:
        fit = f"{'makes' if count == 1 else 'make'} at most {counted(errors, 'mistake')} on"
    subject = f"{digits(count)} " + ("hypothesis" if count == 1 else "hypotheses")
    if among is not None and among < 10**15:
        subject = f"{count:,} of {counted(among, 'hypothesis', 'hypotheses')}"
    converged = ": the space has converged" if count == 1 else ""
    return f"{subject} {fit} the {counted(examples, 'example')}{converged}."


def step_lines(step: TraceStep) -> Iterator[str]:
    yield step.heading() + ("" if step.changed else "   changes nothing")
    if not step.changed:
        return
    for boundary, verb, hypothesis, reason in step.changes.items:
        what = "rejected" if verb == "rejected" else f"{verb} {boundary}"
        yield f"   {what:<9} {hypothesis}" + (f": {reason}" if reason else "")
    if not step.changes.complete:
        yield "   " + CUT
    yield from labelled(f"S{step.number}:", step.specific, "   ")
    yield from labelled(f"G{step.number}:", step.general, "   ")
    yield "   " + (
        "not counted" if step.size is None else counted(step.size, "hypothesis", "hypotheses")
    )
    yield ""


def example_lines(space: VersionSpace, numbers: Iterable[int]) -> list[str]:
    """Numbered examples, with their cells lined up."""
    rows = []
    for number in numbers:
        cells = [show(value) + "," for value in space.data.row(number - 1)] or [","]
        cells[-1] = cells[-1][:-1] + ">"
        sign = "+" if space.positives >> number - 1 & 1 else "-"
        rows.append([f"{number} ", f"{sign} <{cells[0]}", *cells[1:]])
    return aligned(rows, gap=" ")


def conflict_lines(space: VersionSpace, conflict: Sequence[int] | None) -> Iterator[str]:
    examples = counted(space.data.size, "example")
    within = f" with at most {counted(space.errors, 'mistake')}" if space.errors else ""
    allowed = "" if space.is_free else " that is allowed"
    opening = f"No conjunction{allowed} fits all {examples}{within}."
    if not conflict:
        yield opening if conflict is None else "The bias and the extension allow no hypothesis."
        return
    yield opening + (
        f" These {len(conflict)} already conflict:" if conflict[1:] else " None fits this one:"
    )
    yield from example_lines(space, conflict)
    positives = [k for k in conflict if space.positives >> k - 1 & 1]
    negatives = [k for k in conflict if k not in positives]
    if positives and len(negatives) == 1 and not space.errors:
        least, complete = space.among(bitset(k - 1 for k in positives)).specific.head(1)
        if least and complete:
            yield (
                f"Whatever covers {_numbers(positives)} is at least as general as {least[0]}, "
                f"which covers {negatives[0]}."
            )


def _numbers(numbers: Sequence[int]) -> str:
    *others, last = map(str, numbers)
    return f"{', '.join(others)} and {last}" if others else last
