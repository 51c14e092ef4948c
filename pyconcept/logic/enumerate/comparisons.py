"""Comparisons over a body's table: the bindings that one keeps, and a sweep for all cuts."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pyconcept.core.row_sets import bitset, members
from pyconcept.logic.builtins import BUILTINS, Exact, exact
from pyconcept.logic.clause import Literal
from pyconcept.logic.enumerate.joins import Factor
from pyconcept.logic.enumerate.templates import Alphabet, Template
from pyconcept.logic.enumerate.views import View

MOST_DEPTH = 6  # levels by which the finest cuts are put off
_COARSE = 8  # cuts of a variable, at most, that are not put off
_FINER = 4  # times as many cuts at each further level
_PER_VALUE = 6  # steps
_PER_TEST = 12


class Gap(NamedTuple):
    """A cut between two ranks, the examples that it leaves, and the levels that it waits."""

    low: int
    high: int
    covered: int
    depth: int = 0


class CutView(View):
    """`x > 500`, for any number in a gap. Few are ever written out, so it is named only then."""

    def __init__(self, family: View, gap: Gap, language: Alphabet) -> None:
        super().__init__(family.form, family.types, ())
        self.gap, self._line = gap._replace(covered=0), language.line

    def literal(self, variables: Sequence[int]) -> Literal:
        return Literal(self.relation[0], (variables[0], self._line.cut(*self.gap[:2])))


def cut_template(language: Alphabet, family: Template, gap: Gap) -> Template:
    """The template `x > CUT`, with its cut in a gap."""
    if (key := (family.view, gap.low, gap.high)) not in language.cut_views:
        language.cut_views[key] = CutView(family.view, gap, language)
    return language.template(language.cut_views[key], family.arguments)


def sweep(language: Alphabet, family: Template, table: Factor, care: int | None) -> list[Gap]:
    """The cuts of a variable, from the one that keeps least, given the body's table over it.

    With `care`, a cut is left out if a tighter one keeps the same bindings of positives, or a
    looser one the same of those examples. If it has the positives too, only equal cuts are.
    """
    ranks, rows = language.line.ranks, dict[int, int]()
    others = 0  # the examples with a value that is no number, which every cut drops
    for number, examples in language.values_of(family.arguments[0], table):
        if number < len(ranks):
            rows[ranks[number]] = rows.get(ranks[number], 0) | examples
        else:
            others |= examples
    scale = language.line.scales[family.view.types[0]]
    order = scale if care is None else sorted(rows)
    if care is not None and others and order:  # so a cut beyond all the numbers drops something
        start, end = bisect_left(scale, order[0]), bisect_right(scale, order[-1])
        order = [*scale[max(0, start - 1) : start], *order, *scale[end : end + 1]]
    order = order[::-1] if family.view.relation[0] == ">" else order
    language.algebra.spend(_PER_VALUE * len(order))
    wanted = care if care == language.everything else language.positives
    gaps, covered, gained = [], 0, False
    for kept, dropped in pairwise(order):
        covered |= (examples := rows.get(kept, 0))
        gained = gained or bool(examples & (wanted or 0))
        if care is None or (gained and rows.get(dropped, others) & care):
            gaps.append(Gap(min(kept, dropped), max(kept, dropped), covered))
            gained = False
    return _graded(gaps, language)


def _graded(gaps: list[Gap], language: Alphabet) -> list[Gap]:
    """A few even cuts come at once, with the best to end a rule. Each level adds finer ones."""
    if len(gaps) <= _COARSE:
        return gaps
    language.algebra.spend(_PER_VALUE * len(gaps))
    wrong = [(gap.covered & language.negatives).bit_count() for gap in gaps]
    gains = [gap.covered.bit_count() - 2 * n for gap, n in zip(gaps, wrong, strict=True)]
    best = {gains.index(max(gains)), bisect_right(wrong, 0) - 1}
    stride = _FINER
    while stride * _COARSE < len(gaps):
        stride *= _FINER

    def depth(place: int) -> int:
        finer = (d for d in range(MOST_DEPTH) if (place + 1) * _FINER**d % stride == 0)
        return 0 if place in best else next(finer, MOST_DEPTH)

    return [Gap(*gap[:3], depth(place)) for place, gap in enumerate(gaps)]


def satisfying(language: Alphabet, test: Template, table: Factor) -> Factor:
    """The part of a table, which has the test's variables, where the comparison is true."""
    line, view, arity = language.line, test.view, language.arity
    function = BUILTINS[view.relation[0]].function
    cut = [line.values[view.gap.low]] if isinstance(view, CutView) else []

    def holds(key: int, example: Sequence[str] = ()) -> bool:
        values: list[Exact | None] = []
        for variable in test.arguments:
            if variable < arity:
                values.append(exact(example[variable]))
            else:
                number = language.value_in(key, variable)
                values.append(line.values[number] if number < len(line.values) else None)
        try:
            return None not in values and bool(function(*values, *cut))
        except ZeroDivisionError:
            return False

    if min(test.arguments) >= arity:
        language.algebra.spend(_PER_TEST * len(table.rows))
        return Factor(table.scope, {key: e for key, e in table.rows.items() if holds(key)})
    rows = {}
    for key, examples in table.rows.items():
        language.algebra.spend(2 * _PER_TEST * examples.bit_count())
        if kept := bitset(e for e in members(examples) if holds(key, language.examples[e])):
            rows[key] = kept
    return Factor(table.scope, rows)
