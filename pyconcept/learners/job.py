"""What every method is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pyconcept.effort import Effort
from pyconcept.errors import LimitError, NoAnswerError
from pyconcept.model.dataset import Dataset
from pyconcept.model.rule import Rule

if TYPE_CHECKING:
    from pyconcept.search.result import RuleResult
    from pyconcept.solving.extension import Extension

T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    data: Dataset  # its bias holds the limits
    extension: Extension | None
    effort: Effort
    weights: Any  # an array with a number above 0 for each row, or None
    jobs: int | None
    progress: Callable[[str], object]

    def share(self, parts: int) -> float | None:
        """An equal part of the seconds that are left, under a time limit."""
        seconds = self.effort.seconds_left()
        return None if seconds is None else seconds / parts


def silent(_: str) -> None:
    """Progress that nobody watches."""


class Draft(NamedTuple):
    """Rules in order, still without their records and a default."""

    rules: Sequence[Rule]
    notes: Sequence[str] = ()
    optimal: bool = False
    trace: Sequence[RuleResult] = ()


def spread(work: Callable[..., T], tasks: Iterable[Sequence[Any]], jobs: int | None) -> Iterator[T]:
    """The tasks' results in order: worked out here, or wherever joblib is set to send them."""
    if jobs in (None, 1):
        return (work(*task) for task in tasks)
    from joblib import Parallel, delayed

    results: list[T] = Parallel(jobs)(delayed(work)(*task) for task in tasks)
    return iter(results)


def if_any(search: Callable[[], T]) -> T | None:
    """What a search finds, or None when the constraints leave it nothing."""
    try:
        return search()
    except LimitError:
        raise
    except NoAnswerError:
        return None
