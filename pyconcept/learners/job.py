"""What every method is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pyconcept.effort import Effort
from pyconcept.errors import LimitError, NoAnswerError
from pyconcept.model.claim import Claim
from pyconcept.model.dataset import Dataset
from pyconcept.model.rule import Rule
from pyconcept.model.weights import Weights
from pyconcept.solving.programs import SHIPPED, Programs

if TYPE_CHECKING:
    from pyconcept.model.result import RuleResult
    from pyconcept.solving.extension import Extension

T = TypeVar("T")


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


def spread(work: Callable[..., T], tasks: Iterable[Sequence[Any]], jobs: int | None) -> Iterator[T]:
    """The tasks' results in order: worked out here, or wherever joblib is set to send them."""
    if jobs in (None, 1):
        return (work(*task) for task in tasks)
    from joblib import Parallel, delayed

    parallel = Parallel(jobs, return_as="generator")
    results: Iterator[T] = parallel(delayed(work)(*task) for task in tasks)
    return results


def workers(jobs: int | None) -> int:
    """How many tasks run at once."""
    if jobs in (None, 1):
        return 1
    from joblib import effective_n_jobs

    return int(effective_n_jobs(jobs))


def if_any(search: Callable[[], T]) -> T | None:
    """What a search finds, or None when the constraints leave it nothing."""
    try:
        return search()
    except LimitError:
        raise
    except NoAnswerError:
        return None
