"""General-to-specific beam search, for any kind of rule."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import nsmallest
from typing import Any, Generic, NamedTuple, TypeVar

from pyconcept.effort import Effort

T = TypeVar("T", bound=Hashable)


class Level(NamedTuple, Generic[T]):
    ranks: dict[T, Any]  # every candidate of the level
    beam: list[T]  # those that are specialised further, best first


def beam_search(
    start: T,
    specialise: Callable[[T], Iterable[tuple[T, Any]]],
    width: int,
    effort: Effort,
    promising: Callable[[T, Any], bool] | None = None,
) -> Iterator[Level[T]]:
    """Yield each level, until no candidate is left.

    `specialise` gives the candidates one condition longer, each with its rank; the lowest rank is
    the best. Equal candidates count once. Only `promising` ones take a place in the beam.
    """
    beam = [start]
    while beam:
        ranks: dict[T, Any] = {}
        for candidate in beam:
            effort.check()
            ranks.update(specialise(candidate))
        if not ranks:
            return
        hopeful = [c for c, rank in ranks.items() if promising(c, rank)] if promising else ranks
        beam = nsmallest(width, hopeful, key=ranks.__getitem__)
        yield Level(ranks, beam)
