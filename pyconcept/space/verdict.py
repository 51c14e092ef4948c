"""What a version space says of one instance."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from pyconcept.errors import NoAnswerError


class Verdict(NamedTuple):
    """The votes are None when the members could not be counted. The verdict is exact even then."""

    verdict: Literal["positive", "negative", "undecided"]
    votes_for: int | None
    votes_against: int | None

    @staticmethod
    def of(votes_for: int, votes_against: int) -> Verdict:
        if not votes_for and not votes_against:
            raise NoAnswerError(
                "the version space is empty, so it can't classify",
                "Allow mistakes with --errors min, or disjunctions with --terms K.",
            )
        if votes_for and votes_against:
            return Verdict("undecided", votes_for, votes_against)
        return Verdict("positive" if votes_for else "negative", votes_for, votes_against)

    def __repr__(self) -> str:
        votes = f" ({self.votes_for} for, {self.votes_against} against)"
        return self.verdict + ("" if self.votes_for is None else votes)

    def to_json(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "for": self.votes_for, "against": self.votes_against}
