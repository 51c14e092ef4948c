"""A rule's coverage counts in words, as they are printed beside it.

A good screening rule is wrong on most of its rows. So the counts are not given as right and wrong,
but as the rows covered and how many of them have the class, beside that class's overall share.
"""

from __future__ import annotations

from pyconcept.core.statistics import percent
from pyconcept.core.text import counted, show, show_name


def rows_covered(
    hits: int, others: int, target: str, label: str | None, overall: float | None = None
) -> str:
    """Return a text such as `covers 1,219 rows; 69 have Injury = 1 (5.7%, against 1.7% overall)`.

    `hits` of the covered rows have the class `label`, and `others` do not. `overall` is the share
    of all rows that have it; without it, no rate is given.
    """
    if not hits + others:
        return "covers no rows"
    covers = f"covers {counted(hits + others, 'row')}"
    if label is None:
        return covers
    having = f"{hits:,} {'has' if hits == 1 else 'have'} {show_name(target)} = {show(label)}"
    return f"{covers}; {having}{_rates(hits, others, overall)}"


def examples_covered(positives: int, negatives: int, overall: float | None = None) -> str:
    """Return the same for a relational rule, such as `covers 4 examples; 3 are positive`."""
    if not positives + negatives:
        return "covers no examples"
    being = f"{positives:,} {'is' if positives == 1 else 'are'} positive"
    rates = _rates(positives, negatives, overall)
    return f"covers {counted(positives + negatives, 'example')}; {being}{rates}"


def _rates(hits: int, others: int, overall: float | None) -> str:
    if overall is None:
        return ""
    return f" ({percent(hits / (hits + others))}, against {percent(overall)} overall)"
