"""What a search proved, and within which limits.

Every answer carries a claim, and "optimal" is printed only through one. A search builds its claim
from the limits that it really had, so the sentence can't promise more than was searched.
"""

from __future__ import annotations

from dataclasses import dataclass

ANY_LENGTH = "of any length"  # the limit of a search that has none


@dataclass(frozen=True, repr=False)
class Claim:
    """What was proved about an answer. It prints as one sentence.

    Attributes
    ----------
    what : str
        The property that was to be proved, such as "optimal among all rules".
    limits : tuple of str
        The limits of the search. The first one continues `what`, as in "of any length".
    proved : bool
        Whether the proof was completed.
    otherwise : str
        The sentence that is printed if it was not.
    advice : str
        How the user could get a proof.
    up_to : int
        If it was not proved, the length or size up to which it does hold.
    """

    what: str = ""
    limits: tuple[str, ...] = ()
    proved: bool = False
    otherwise: str = "The best found; not proved"
    advice: str = ""
    up_to: int = 0

    @property
    def within(self) -> str:
        """The limits, as one text."""
        return "; ".join(self.limits)

    @property
    def notes(self) -> list[str]:
        """The advice in a list, or an empty list if the claim is proved."""
        return [self.advice] if self.advice and not self.proved else []

    def __repr__(self) -> str:
        if not self.proved:
            return f"{self.otherwise}."
        return f"Proved {self.what} {self.within}".rstrip() + "."
