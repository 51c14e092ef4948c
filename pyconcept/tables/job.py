"""What every method is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort
from pyconcept.core.weights import Weights
from pyconcept.solver.programs import SHIPPED, Programs
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.rule import Rule

if TYPE_CHECKING:
    from pyconcept.core.result import RuleResult
    from pyconcept.solver.extension import Extension


@dataclass(frozen=True)
class Job:
    data: Dataset  # its bias holds the limits
    extension: Extension | None
    effort: Effort
    weights: Weights | None  # with none of 0
    jobs: int | None
    progress: Callable[[str], object]
    folder: Programs = SHIPPED
    min_coverage: int = 0
    one_sided: bool = False  # of two classes, the rules say the positive one and ELSE the other

    @property
    def limits(self) -> list[str]:
        """What a claim has to say besides the limits of the language."""
        covering = (
            [f"covering at least {self.min_coverage:,} rows"] if self.min_coverage > 1 else []
        )
        return [*covering, *self.folder.limits]


def silent(_: str) -> None:
    """Progress that nobody watches."""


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
