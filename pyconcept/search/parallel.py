"""Running independent tasks on several workers, through joblib."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


def spread(work: Callable[..., T], tasks: Iterable[Sequence[Any]], jobs: int | None) -> Iterator[T]:
    """Yield `work(*task)` for each task, in order, computed here or by joblib's workers."""
    if jobs in (None, 1):
        return (work(*task) for task in tasks)
    from joblib import Parallel, delayed

    parallel = Parallel(jobs, return_as="generator")
    results: Iterator[T] = parallel(delayed(work)(*task) for task in tasks)
    return results


def workers(jobs: int | None) -> int:
    """Return how many tasks run at once."""
    if jobs in (None, 1):
        return 1
    from joblib import effective_n_jobs

    return int(effective_n_jobs(jobs))


def silent(_: str) -> None:
    """Ignore a line of progress."""
