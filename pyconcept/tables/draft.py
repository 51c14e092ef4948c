"""What each method of learning a rule list gives back, before the list gets its default."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.claim import Claim
from pyconcept.tables.rule import Rule

if TYPE_CHECKING:
    from pyconcept.core.result import RuleResult


class Draft(NamedTuple):
    """Rules in order, still without their records."""

    rules: Sequence[Rule]
    notes: Sequence[str] = ()
    claim: Claim = Claim()
    trace: Sequence[RuleResult[Rule]] = ()
    covers: Sequence[int] | None = None  # each rule's rows, where the programs give them
    default: str | None = None  # where the method chooses it
    objective: float | None = None
    bound: float | None = None
    ranks: bool = False  # a rule may be there for its rate alone
