"""What a search proved, and within which limits.

Every answer carries a claim, and "optimal" is printed only through one. A search builds its claim
from the limits that it really had, so the sentence can't promise more than was searched.

A claim leads with its point. If the limits would make that sentence long, all but the first follow
on lines of their own.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

ANY_LENGTH = "of any length"  # the limit of a search that has none
_LONGEST_SENTENCE = 160  # characters; a proof that would be longer lists its limits apart
_LINE_WIDTH = 96  # characters, for a line of limits


@dataclass(frozen=True, repr=False)
class Claim:
    """What was proved about an answer. It prints as one sentence, and then any further limits.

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
    lists_limits : bool
        Whether the limits are printed after `otherwise`.
    """

    what: str = ""
    limits: tuple[str, ...] = ()
    proved: bool = False
    otherwise: str = "The best found; not proved"
    advice: str = ""
    up_to: int = 0
    lists_limits: bool = False

    @property
    def within(self) -> str:
        """The limits, as one text."""
        return "; ".join(self.limits)

    @property
    def notes(self) -> list[str]:
        """The advice in a list, or an empty list if the claim is proved."""
        return [self.advice] if self.advice and not self.proved else []

    def lines(self) -> list[str]:
        """Return the claim as it is printed: its sentence, and then any lines of limits."""
        if not self.proved:
            return [f"{self.otherwise}.", *limit_lines(self.within if self.lists_limits else "")]
        sentence = f"Proved {self.what} {self.within}".rstrip() + "."
        if len(sentence) <= _LONGEST_SENTENCE:
            return [sentence]
        first, _, others = self.within.partition("; ")
        return [f"Proved {self.what} {first}".rstrip() + ".", *limit_lines(others, "Other limits")]

    def __repr__(self) -> str:
        return "\n".join(self.lines())


def limit_lines(limits: str, label: str = "Limits") -> list[str]:
    """Return limits that semicolons separate as a labelled paragraph. No limit is split in two."""
    if not limits:
        return []
    first, *others = re.split(r"; (?![^(]*\))", limits)  # but not inside brackets
    lines = [f"{label}: {first}"]
    for limit in others:
        lines[-1] += ";"
        if len(f"{lines[-1]} {limit};") <= _LINE_WIDTH:
            lines[-1] += f" {limit}"
        else:
            lines.append(f"  {limit}")
    lines[-1] += "."
    return lines
