"""The types in which a version space gives its answers: verdicts, queries and lists of conditions.

`base.py` states the questions. `readable` and `labelled` write members for people to read.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import singledispatch
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from pyconcept.core.text import Json, Value
from pyconcept.errors import NoAnswerError, listing, option
from pyconcept.spaces.listing import Listing, Prefix, and_more
from pyconcept.tables.condition import conjunction
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import show_row

H = TypeVar("H")  # a member
C = TypeVar("C")  # a condition
Shown = TypeVar("Shown", bound=dict[str, Value | None] | str)  # an instance, as a user sees it

MAX_CELLS = 12  # attributes; with more, a list of their values or constraints is too long to read
_SHOWN = 12  # of the examples that force a verdict, in its text


@singledispatch
def readable(member: object) -> str:
    """Return a member's text. On a wide table it names the conditions, and leaves out each `?`."""
    return str(member)


@readable.register
def _readable_conjunction(member: Hypothesis) -> str:
    is_wide = len(member.attributes) > MAX_CELLS
    conditions = member.conditions if is_wide else None
    return str(member) if conditions is None else conjunction(conditions)


def labelled(label: str, head: Prefix[Any], indent: str = "") -> Iterator[str]:
    """Yield a list of members with one on each line, and a label before the first."""
    items = [*map(readable, head.items), *([] if head.complete else [and_more()])] or ["(none)"]
    for k, item in enumerate(items):
        yield f"{indent}{' ' * len(label) if k else label} {item}"


class Verdict(NamedTuple):
    """What the members of a version space say about one instance.

    It is true if the verdict is positive and false if it is negative. Testing the truth of an
    undecided one raises `NoAnswerError`. It also compares equal to its word, such as "positive".

    Attributes
    ----------
    verdict : str
        "positive" if every member covers the instance, "negative" if none does, and otherwise
        "undecided".
    votes_for, votes_against : int or None
        How many members cover it, and how many do not. They are None if the members could not be
        counted. The verdict is exact even then.
    """

    verdict: Literal["positive", "negative", "undecided"]
    votes_for: int | None
    votes_against: int | None

    @staticmethod
    def of(votes_for: int, votes_against: int) -> Verdict:
        """Return the verdict that some votes give. With no votes at all, raise `NoAnswerError`.

        Parameters
        ----------
        votes_for, votes_against : int
            How many members cover the instance, and how many do not.
        """
        if not votes_for and not votes_against:
            raise NoAnswerError(
                "the version space is empty, so it can't classify",
                f"Allow mistakes with {option('errors', 'min')}, and several rules with "
                f"{option('terms', placeholder='K')}. If there is a query, loosen it.",
            )
        if votes_for and votes_against:
            return Verdict("undecided", votes_for, votes_against)
        return Verdict("positive" if votes_for else "negative", votes_for, votes_against)

    @property
    def dissent(self) -> float | None:
        """The share of the votes that is on the smaller side, or None if there are no votes."""
        if self.votes_for is None or self.votes_against is None:
            return None
        return min(self.votes_for, self.votes_against) / (self.votes_for + self.votes_against)

    def __bool__(self) -> bool:
        if self.verdict == "undecided":
            raise NoAnswerError(
                "the verdict is undecided, so it is neither true nor false",
                'Compare its .verdict with "positive", "negative" or "undecided".',
            )
        return self.verdict == "positive"

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return self.verdict == other
        return bool(self) == other if isinstance(other, bool) else tuple(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        votes = f" ({self.votes_for} for, {self.votes_against} against)"
        return self.verdict + ("" if self.votes_for is None else votes)

    def to_json(self) -> dict[str, Json]:
        """Return a dict with the keys `verdict`, `for` and `against`."""
        return {"verdict": self.verdict, "for": self.votes_for, "against": self.votes_against}


class ExplainedVerdict(Verdict, Generic[H]):
    """A `Verdict` with its reasons. `classify(instance, why=True)` returns one.

    Attributes
    ----------
    member_for, member_against : member or None
        A member with the fewest conditions that covers the instance, and one that does not. Each
        is None if there is no such member.
    forced_by : list of int or None
        For a unanimous verdict, the numbers of some examples that give the same verdict by
        themselves, and from which none can be dropped. It is None for an undecided verdict, and
        where the kind of space has no such set.
    complete : bool
        False if `forced_by` is None only because the search for it reached a limit.
    """

    member_for: H | None
    member_against: H | None
    forced_by: list[int] | None
    complete: bool = True
    _unexplained: Verdict  # it may be of a subclass, which prints a remark

    def __repr__(self) -> str:
        return "\n".join([repr(self._unexplained), *(f"  {line}" for line in self.reasons())])

    def reasons(self) -> list[str]:
        """Return a line of text for each reason."""
        sides = (("for", self.member_for), ("against", self.member_against))
        lines = [
            f"simplest member {side}: {readable(member)}"
            for side, member in sides
            if member is not None
        ]
        if self.forced_by:
            noun = "examples" if self.forced_by[1:] else "example"
            total = f" ({len(self.forced_by):,} in all)" if self.forced_by[_SHOWN:] else ""
            lines.append(f"forced by {noun} {listing(self.forced_by, _SHOWN)}{total}")
        elif self.forced_by is not None:
            lines.append("forced without any example")
        if not self.complete:
            lines.append(f"the examples that force it need a longer {option('time_limit')} to find")
        return lines

    def to_json(self) -> dict[str, Json]:
        """Return the keys of a `Verdict`, and one for each reason that is not None."""
        sides: dict[str, Any] = {
            "member_for": self.member_for,
            "member_against": self.member_against,
        }
        found = {key: member.to_json() for key, member in sides.items() if member is not None}
        forced = {} if self.forced_by is None else {"forced_by": self.forced_by}
        truncated = {} if self.complete else {"complete": False}
        return self._unexplained.to_json() | found | forced | truncated


class Query(NamedTuple, Generic[Shown]):
    """The instance whose label is most worth asking for.

    Attributes
    ----------
    instance : dict or str
        A value for each attribute or, on relations, an atom.
    votes_for, votes_against : int
        How many members cover it, and how many do not.
    optimal : bool
        Whether it is proved that no instance of known values splits the members more evenly.
    row : int or None
        Its position, from 0, if it was chosen among candidates.
    """

    instance: Shown
    votes_for: int
    votes_against: int
    optimal: bool
    row: int | None = None

    def __repr__(self) -> str:
        return f"{instance_text(self.instance)}  {self.votes_for} for, {self.votes_against} against"

    def to_json(self) -> dict[str, Json]:
        """Return a dict with the keys that the command prints. Its `row` counts from 1."""
        votes = {"for": self.votes_for, "against": self.votes_against}
        row = {} if self.row is None else {"row": self.row + 1}
        return {"instance": self.instance, **votes, "optimal": self.optimal, **row}


def instance_text(instance: dict[str, Value | None] | str) -> str:
    """Return a query's instance as the language writes it."""
    return instance if isinstance(instance, str) else show_row(instance.values())


class Usage(NamedTuple, Generic[C]):
    """The conditions of the language, by how many members state them.

    Under `allow sets`, `A != v` stands for every set that leaves out v.

    Attributes
    ----------
    always, sometimes, never : Listing
        The conditions that all the members state, that only some do, and that none does.
    """

    always: Listing[C]
    sometimes: Listing[C]
    never: Listing[C]
