"""What each method of learning a rule list returns. `learn.finished` makes a `RuleList` of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.claim import Claim
from pyconcept.tables.rule import Rule

if TYPE_CHECKING:
    from pyconcept.core.result import RuleResult


class Draft(NamedTuple):
    """Rules in order, still without their coverage counts, and perhaps without an ELSE."""

    rules: Sequence[Rule]
    notes: Sequence[str] = ()
    claim: Claim = Claim()
    trace: Sequence[RuleResult[Rule]] = ()
    # The row set that each rule covers. It is needed where edited programs define coverage.
    covers: Sequence[int] | None = None
    default: str | None = None  # the class of ELSE, if the method chooses it
    objective: float | None = None  # of the method `optimal`
    bound: float | None = None  # a proved lower bound on any list's objective
    # Whether the rules also sort rows by risk, so that one may predict the same class as ELSE.
    ranks: bool = False
    is_final: bool = False  # no rule may be dropped, even if the list costs less without it
