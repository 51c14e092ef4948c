"""Version spaces as lines of text: their title, their size, examples and explanations.

The commands `space`, `explain` and `ask` put their reports together from these.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

from pyconcept.core.claim import limit_lines
from pyconcept.core.row_sets import bitset
from pyconcept.core.text import counted, show, show_name
from pyconcept.errors import listing, printable
from pyconcept.spaces.answers import MAX_CELLS, readable
from pyconcept.spaces.conjunctions.space import VersionSpace, engine_of
from pyconcept.spaces.listing import and_more
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.write.report import aligned

if TYPE_CHECKING:
    from pyconcept.logic import Task
    from pyconcept.spaces.base import Space
    from pyconcept.spaces.clauses.set_space import ClauseSetSpace
    from pyconcept.spaces.clauses.space import ClauseSpace
    from pyconcept.spaces.explanations import Explanation
    from pyconcept.spaces.rule_sets.space import DisjunctiveSpace

    AnySpace = VersionSpace | ClauseSpace
    AnySetSpace = DisjunctiveSpace | ClauseSetSpace

FEW = 10  # the examples or conditions that a list shows unless --limit asks for more
_READABLE_SIZE = 10**15  # a hypothesis space of this size or more is left out of the count's line


def heading(space: AnySpace | AnySetSpace) -> list[str]:
    """Return the lines that say what a space's members predict, and within which limits."""
    data = space.data
    if not isinstance(data, Dataset):
        size, _, others = cast("ClauseSpace", space).within.partition("; ")
        return [
            f"Rules for {show_name(data.head[0])} ({size})",
            *limit_lines(others, "Other limits"),
        ]
    names = listing(map(show_name, data.names), MAX_CELLS)
    over = f"<{names}>" if len(data.names) <= MAX_CELLS else counted(len(data.names), "attribute")
    return [f"{show_name(data.target.name)} = {show(data.positive)}, over {over}"]


def is_grouped(space: AnySpace) -> bool:
    """Return whether a space counts groups of hypotheses, because it has numbers or dates."""
    return isinstance(space, VersionSpace) and bool(engine_of(space).language.numbers)


def count_line(
    space: AnySpace, count: int | None, among: int | None, *, has_query: bool = False
) -> str:
    """Return the sentence that says how many members there are, `among` how many hypotheses."""
    if count is None and isinstance(space, VersionSpace):
        return "The hypotheses that fit were not counted."
    is_one = (len(space.members) if count is None else count) == 1
    subject = space.size_text()
    verb = "fits" if is_one else "fit"
    if among is not None and among < _READABLE_SIZE:
        subject = f"{count:,} of {space._size_text(among)}"
    if space.errors:
        verb = f"{'makes' if is_one else 'make'} at most {counted(space.errors, 'mistake')} on"
    # With mistakes allowed, more examples can bring other hypotheses back among the best.
    has_converged = count == 1 and not space.errors and not has_query and space.converged
    ending = ": the space has converged" if has_converged else ""
    if has_query:
        ending = f" and {'satisfies' if is_one else 'satisfy'} the query"
    return f"{subject} {verb} the {counted(len(space.data), 'example')}{ending}."


def pac_line(space: AnySpace, size: int, examples: int) -> str:
    """Return the sentences that give the size of H and the PAC bound for 10% and 95%."""
    members = counted(size, "member")
    if is_grouped(space):
        members = f"infinitely many members, in {counted(size, 'group')}"
    promise = "whatever fits them errs under 10%"
    if space.errors:
        promise = "no hypothesis errs over 10 points more than it does on them"
    return (
        f"The hypothesis space has {members}. With {examples:,} random examples, {promise}, "
        "with 95% confidence."
    )


def example_lines(
    space: Space[Any, Any, Any], numbers: Sequence[int], limit: int = 0, about: object = None
) -> list[str]:
    """Return a line for each of some examples, up to a limit, with its number and its sign.

    If they are `about` a conjunction on a wide table, only the attributes that it uses are shown.
    """
    shown = numbers[: limit or None]
    data = space.data
    if not isinstance(data, Dataset):
        lines = _atom_lines(data, shown)
    elif isinstance(about, Hypothesis) and len(data.attributes) > MAX_CELLS:
        lines = _column_lines(data, shown, list(about.constraints()))
    else:
        lines = _row_lines(data, shown)
    return lines + (["  " + and_more(len(numbers) - limit)] if len(shown) < len(numbers) else [])


def _column_lines(data: Dataset, numbers: Iterable[int], names: Sequence[str]) -> list[str]:
    """Return a table of some examples, with their class and only some of their attributes."""
    rows = [["Example", *map(show_name, [data.target.name, *names])]]
    for number in numbers:
        cells = dict(zip(data.names, data.row(number - 1), strict=True))
        values = [data.labels[number - 1], *(cells[name] for name in names)]
        rows.append([str(number), *map(show, values)])
    return aligned(rows)


def _row_lines(data: Dataset, numbers: Iterable[int]) -> list[str]:
    """Return the lines of a table's examples, with their cells lined up."""
    rows = []
    for number in numbers:
        cells = [show(value) + "," for value in data.row(number - 1)] or [","]
        cells[-1] = cells[-1].removesuffix(",") + ">"
        sign = "+" if _is_positive(data, number) else "-"
        rows.append([f"{number} ", f"{sign} <{cells[0]}", *cells[1:]])
    return aligned(rows, separator=" ")


def _atom_lines(task: Task, numbers: Iterable[int]) -> list[str]:
    """Return the lines of a task's examples, whose numbers start with the positives."""
    from pyconcept.logic.clause import show_fact

    def signed(k: int) -> str:
        if k < len(task.positives):
            return f"+ {show_fact(task.head[0], task.positives[k])}"
        return f"- {show_fact(task.head[0], task.negatives[k - len(task.positives)])}"

    return aligned([str(number), signed(number - 1)] for number in numbers)


def _is_positive(data: Dataset, number: int) -> bool:
    return bool(data.rows_of(data.find_class()) >> (number - 1) & 1)


def explanation_lines(
    space: Space[Any, Any, Any], hypothesis: object, explanation: Explanation, limit: int
) -> Iterator[str]:
    """Yield whether a hypothesis is a member, and why. At most `limit` examples are shown."""
    member, wrong, violates, boundary = explanation
    yield f"{readable(hypothesis)} is {'a' if member else 'not a'} member."
    for name in boundary:
        yield f"It is in {name}: no member is more {'general' if name == 'G' else 'specific'}."
    yield from (f"It violates: {printable(statement)}" for statement in violates)
    if not wrong:
        yield "It gets every example right."
        return
    errors = getattr(space, "errors", 0)
    allowed = f", and the space allows {errors:,}" if errors else ""
    yield f"It gets {counted(len(wrong), 'example')} wrong{allowed}:"
    yield from example_lines(space, wrong, limit, about=hypothesis)


def conflict_lines(space: VersionSpace, conflict: Sequence[int] | None) -> Iterator[str]:
    """Yield why a space is empty. `conflict` is None if no conflict was found in time."""
    engine = engine_of(space)
    examples = counted(space.data.size, "example")
    within = f" with at most {counted(space.errors, 'mistake')}" if space.errors else ""
    allowed = "" if engine.language.is_free else " that is allowed"
    opening = f"No conjunction{allowed} fits all {examples}{within}."
    if conflict is None:
        yield opening
        return
    if not conflict:
        yield f"{engine.authority.capitalize()} allow no hypothesis."
        return
    which = f"These {len(conflict)} already conflict:" if conflict[1:] else "None fits this one:"
    yield f"{opening} {which}"
    yield from example_lines(space, conflict)
    positives = [number for number in conflict if _is_positive(space.data, number)]
    negatives = [number for number in conflict if number not in positives]
    if positives and len(negatives) == 1 and not space.errors and engine.is_presolved:
        of_positives = engine.among(bitset(number - 1 for number in positives))
        least, is_only = of_positives.listing("specific").head(1)
        if least and is_only:
            yield (
                f"Whatever covers {_and_list(positives)} is at least as general as "
                f"{readable(least[0])}, which covers {negatives[0]}."
            )


def _and_list(numbers: Sequence[int]) -> str:
    *others, last = map(str, numbers)
    return f"{', '.join(others)} and {last}" if others else last
