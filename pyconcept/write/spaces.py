"""Version spaces, their traces and their conflicts as text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

from pyconcept.core.row_sets import bitset
from pyconcept.core.text import counted, show, show_name
from pyconcept.errors import listing
from pyconcept.spaces.conjunctions.space import VersionSpace
from pyconcept.spaces.conjunctions.trace import TraceStep
from pyconcept.spaces.listing import Prefix
from pyconcept.tables.dataset import Dataset
from pyconcept.write.report import aligned

if TYPE_CHECKING:
    from pyconcept.spaces.clauses.space import ClauseSpace
    from pyconcept.spaces.rule_sets.space import DisjunctiveSpace

    AnySpace = VersionSpace | ClauseSpace

CUT = "… the list is cut; --limit 0 shows all"


def title(space: AnySpace | DisjunctiveSpace) -> str:
    if not isinstance(data := space.data, Dataset):
        return f"Rules for {show_name(data.head[0])} ({cast('ClauseSpace', space).within})"
    names = listing(map(show_name, data.names), 30)
    return f"{show_name(data.target.name)} = {show(data.positive)}, over <{names}>"


def labelled(label: str, head: Prefix[Any], indent: str = "") -> Iterator[str]:
    """A list under a label, one item a line."""
    items = [*map(str, head.items), *([] if head.complete else [CUT])] or ["(none)"]
    for k, item in enumerate(items):
        yield f"{indent}{' ' * len(label) if k else label} {item}"


def count_line(space: AnySpace, count: int | None, among: int | None) -> str:
    if isinstance(space, VersionSpace):
        if count is None:
            return "The hypotheses that fit were not counted."
        examples = space.data.size
    else:
        examples = len(space.data.positives) + len(space.data.negatives)
    one, subject = space.census.total == 1 if count is None else count == 1, space.size_text()
    fit = "fits" if one else "fit"
    if space.errors:
        fit = f"{'makes' if one else 'make'} at most {counted(space.errors, 'mistake')} on"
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


def example_lines(space: AnySpace, numbers: Iterable[int]) -> list[str]:
    """Numbered examples, with their cells lined up."""
    if not isinstance(space, VersionSpace):
        task, split = space.data, len(space.data.positives)

        def signed(k: int) -> str:
            if k < split:
                return f"+ {space.shown(task.positives[k])}"
            return f"- {space.shown(task.negatives[k - split])}"

        return aligned([str(number), signed(number - 1)] for number in numbers)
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
        yield (
            opening if conflict is None else f"{space.authority.capitalize()} allow no hypothesis."
        )
        return
    yield opening + (
        f" These {len(conflict)} already conflict:" if conflict[1:] else " None fits this one:"
    )
    yield from example_lines(space, conflict)
    positives = [k for k in conflict if space.positives >> k - 1 & 1]
    negatives = [k for k in conflict if k not in positives]
    if positives and len(negatives) == 1 and not space.errors and space.strategy.is_shipped:
        least, complete = space.among(bitset(k - 1 for k in positives)).specific.head(1)
        if least and complete:
            yield (
                f"Whatever covers {_numbers(positives)} is at least as general as {least[0]}, "
                f"which covers {negatives[0]}."
            )


def reach_notes(space: AnySpace | DisjunctiveSpace) -> list[str]:
    """What a space of rules that the search did not finish has to say with each answer."""
    if getattr(space, "complete", True):
        return []
    advice = "Lower --max-conditions or --max-variables, or give a longer --time-limit."
    return [
        f"This holds only for the {space.size_text()}; longer ones were not all tried. {advice}"
    ]


def _numbers(numbers: Sequence[int]) -> str:
    *others, last = map(str, numbers)
    return f"{', '.join(others)} and {last}" if others else last
