"""What a search proved, and within which limits."""

from __future__ import annotations

from dataclasses import dataclass

ANY_LENGTH = "of any length"  # the limit of a search that has none


@dataclass(frozen=True, repr=False)
class Claim:
    """It prints as one sentence. A search builds it from the settings that it really had."""

    what: str = ""  # as in "optimal among all rules"
    limits: tuple[str, ...] = ()  # the first continues `what`, as in "of any length"
    proved: bool = False
    otherwise: str = "The best found; not proved"  # the sentence when it is not proved
    advice: str = ""  # how to get a proof
    up_to: int = 0  # when it is not proved: the length, or the size, up to which it is

    @property
    def within(self) -> str:
        return "; ".join(self.limits)

    @property
    def notes(self) -> list[str]:
        """The advice, if it is needed."""
        return [self.advice] if self.advice and not self.proved else []

    def __repr__(self) -> str:
        if not self.proved:
            return f"{self.otherwise}."
        return f"Proved {self.what} {self.within}".rstrip() + "."
