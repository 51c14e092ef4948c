"""The conditions that the default method tries, and how many bits it takes to name each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import log, log2
from typing import Any, NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.core.statistics import log_fisher
from pyconcept.core.thresholds import quantile_gaps, shortest
from pyconcept.tables.candidates.choice import value_set
from pyconcept.tables.candidates.conditions import (
    is_negatable,
    listed_choices,
    operators,
    rule_bias,
    usable_columns,
)
from pyconcept.tables.column import Column, code_array
from pyconcept.tables.condition import UPPER, Condition
from pyconcept.tables.exact.term_matrix import row_flags
from pyconcept.tables.lists.sample import MAX_ROWS, Sample

MAX_COLUMNS = 200  # of a wider table, those that say most about the class by themselves
MAX_VALUES = 256  # of a nominal column, the commonest
_BINS = 24
_GAP_BITS = 4  # to name a test for gaps, once its column is named
_IDLE_GAP_BITS = 16  # the same, where the gaps by themselves say nothing about the class
_TELLING = 1e-4  # the p-value below which they do
_TOLD_APART = 16  # cuts closer than a sixteenth of a column are nearly the same condition
_ALL_SUBSETS = 6
_NEGATED_ROWS = 5  # beside such gaps, != on a rarer value would only stand in for IS KNOWN


class CodeTest(NamedTuple):
    """A condition on a column's codes: up to a code, equal to one, or among several."""

    column: int
    kind: str  # "<=", "=" or "in"
    code: Any
    negated: bool = False  # it holds for the other cells that are not missing

    def passed(self, codes: Array) -> Array:
        if self.kind == "in":
            return np.isin(codes, self.code)
        inside = codes <= self.code if self.kind == "<=" else codes == self.code
        return np.where(codes, inside != self.negated, False)


class Block(NamedTuple):
    """Tests of one kind on one column, which are worked out together."""

    column: int
    kind: str
    codes: list[Any]
    negated: bool  # their negations follow them


class Offer:
    """Numbered tests. The blocks hold the first of them; any added later stand alone."""

    def __init__(self, sample: Sample, stated: Sequence[str | Condition], effort: Effort) -> None:
        """`stated` are the attributes and conditions that constraints name."""
        self.data = data = sample.data
        self.blocks: list[Block] = []
        self.tests: list[CodeTest] = []
        self.bits: list[float] = []
        self.spelled: dict[int, Condition] = {}
        self._scales = dict(usable_columns(data, shortest, stated))
        negation = data.bias.negation is not False
        self._biases = {
            k: replace(rule_bias(data, k), negation=negation, sets=False) for k in sample.codes
        }
        self._telling_gaps = {
            k for k, bias in self._biases.items() if bias.missing and _gaps_tell(sample, k)
        }
        self.negatable = {  # by column, whether each code may follow !=
            k: self._negatable(sample, k)
            for k in sample.codes
            if negation and is_negatable(data.attributes[k])
        }
        self._column_bits = log2(max(1, len(sample.codes)))
        named = {item if isinstance(item, str) else item.attribute for item in stated}
        self.columns = _telling(sample, named, effort)
        self.is_coarse = len(self.columns) < len(sample.codes) or data.size > MAX_ROWS
        for column in self.columns:
            effort.check()
            values = data.columns[column].values
            counts = np.bincount(sample.codes[column], minlength=len(values) + 1)
            seen = np.flatnonzero(counts[1:]) + 1
            attribute, bits, ranked = data.attributes[column], log2(max(1, len(seen))), []
            self.is_coarse |= len(seen) > (_BINS if attribute.ordered else MAX_VALUES)
            if attribute.ordered:
                bits = 1 + min(bits, log2(_TOLD_APART))
                self._add(Block(column, "<=", _cuts(seen, counts[seen]), True), bits)
            elif len(seen) > 1 or (len(seen) and (counts[0] or stated)):
                ranked = sorted(seen.tolist(), key=lambda code: (-counts[code], values[code - 1]))
            if attribute.kind == "nominal":
                self._add_nominal(sample, column, ranked[:MAX_VALUES], bits)
            nodes = ranked[:MAX_VALUES] if attribute.kind == "taxonomy" else ()
            gap_bits = self._gap_bits(column, bits)
            for condition in self._listed(column, nodes):
                self._add_spelled(
                    column, [condition], gap_bits if condition.tests_presence else bits
                )
        for condition in (item for item in stated if isinstance(item, Condition)):
            column = data.names.index(condition.attribute)
            scale = self._scales.get(column) if condition.is_bound else None
            if scale and scale.makes_cut(condition):
                bound = scale.threshold(condition.op in UPPER, scale.edge(condition))
                self._add_spelled(column, [bound], 0)
            elif (
                column in sample.codes
                and not scale
                and condition.op in operators(condition.on, data.bias)
            ):
                self._add_spelled(column, [condition], 0)

    def _negatable(self, sample: Sample, column: int) -> Array:
        size = len(self.data.columns[column].values) + 1
        rows = np.bincount(sample.codes[column], minlength=size) / sample.unit
        return rows >= (_NEGATED_ROWS if column in self._telling_gaps else 0)

    def _gap_bits(self, column: int, value_bits: float) -> float:
        """Where the gaps tell, IS KNOWN is never dearer than a != that could stand in for it."""
        if column not in self._telling_gaps:
            return _IDLE_GAP_BITS
        return min(_GAP_BITS, value_bits) if column in self.negatable else _GAP_BITS

    def _add(self, block: Block, bits: float) -> None:
        if not block.codes:
            return
        self.blocks.append(block)
        for negated in (False, True)[: 1 + block.negated]:
            self.tests += [
                CodeTest(block.column, block.kind, code, negated) for code in block.codes
            ]
            plainer = 0.5 * (negated and block.kind == "=")
            self.bits += [self._column_bits + bits + plainer] * len(block.codes)

    def _listed(self, column: int, codes: Iterable[int]) -> list[Condition]:
        values = [self.data.columns[column].values[code - 1] for code in codes]
        choices = listed_choices(self.data.attributes[column], column, self._biases[column], values)
        return [choice.condition for choice in choices]

    def _add_spelled(self, column: int, conditions: Iterable[Condition], bits: float) -> None:
        """Add conditions of any kind, each as the codes that meet it."""
        values = self.data.columns[column].values
        for condition in conditions:
            each_once = Column(values, code_array(range(len(values) + 1), len(values)))
            codes = np.flatnonzero(row_flags(condition.rows(each_once), len(each_once)))
            self.spelled[len(self.tests)] = condition
            self._add(Block(column, "in", [codes], False), bits)

    def _add_nominal(self, sample: Sample, column: int, codes: list[int], bits: float) -> None:
        attribute = self.data.attributes[column]
        negatable = self.negatable.get(column)
        for negated in (True, False):
            own = [code for code in codes if (negatable is not None and negatable[code]) == negated]
            self._add(Block(column, "=", own, negated), bits)
        for chosen in _sets(sample, column, codes) if self.data.bias.sets else ():
            named = value_set(attribute, [attribute.values[code - 1] for code in sorted(chosen)])
            self._add_spelled(column, [named], bits * min(len(chosen), len(codes) - len(chosen)))

    def add(self, test: CodeTest, bits: float) -> int:
        """Add a test that no block holds."""
        self.tests.append(test)
        self.bits.append(bits)
        return len(self.tests) - 1

    def condition(self, number: int) -> Condition:
        if number in self.spelled:
            return self.spelled[number]
        column, _, code, negated = self.tests[number]
        if scale := self._scales[column]:
            return scale.threshold(not negated, scale.position(code + negated))
        return next(c for c in self._listed(column, [code]) if c.op == ("!=" if negated else "="))

    def conditions(self, body: Iterable[int]) -> tuple[Condition, ...]:
        """In column order, so that a lower and an upper bound read as one range."""
        found = {self.condition(number): self.tests[number].column for number in body}
        return tuple(sorted(found, key=lambda c: (found[c], c.op in UPPER)))


def _cuts(seen: Array, counts: Array) -> list[int]:
    """Codes to cut after: spread over the rows, and also over a long tail of rare values."""
    by_rows, by_values = np.cumsum(counts) / counts.sum(), np.arange(len(seen)) / len(seen)
    totals = 0.7 * by_rows + 0.3 * by_values
    totals[-1:] = 1
    return list(seen[quantile_gaps(totals.data, _BINS - 1)].tolist())


def _class_counts(sample: Sample, codes: Array) -> Array:
    """Rows by code and class."""
    width = len(sample.classes)
    cells = codes.astype(int) * width + sample.labels
    return np.bincount(cells, minlength=(int(codes.max()) + 1) * width).reshape(-1, width)


def _gaps_tell(sample: Sample, column: int) -> bool:
    """Whether some class has more of a column's gaps than chance gives, by Fisher's exact test."""
    counts = _class_counts(sample, sample.codes[column] > 0) / sample.unit
    gaps, rows = counts[0].round().astype(int), counts.sum(0).round().astype(int)
    tests = zip(gaps.tolist(), (gaps.sum() - gaps).tolist(), rows.tolist(), strict=True)
    least = min(
        log_fisher(own, others, size, int(rows.sum()) - size) for own, others, size in tests
    )
    return least < log(_TELLING)


def _sets(sample: Sample, column: int, codes: list[int]) -> Iterator[tuple[int, ...]]:
    """All sets of few values. Of many, those that go most with one class."""
    if len(codes) <= _ALL_SUBSETS:
        for size in range(2, len(codes)):
            yield from combinations(codes, size)
        return
    counts = _class_counts(sample, sample.codes[column])[codes]
    found: dict[tuple[int, ...], None] = {}
    for shares in (counts / counts.sum(1, keepdims=True)).T[np.argsort(-counts.sum(0))[:_BINS]]:
        ranked = [codes[k] for k in np.argsort(-shares, kind="stable")]
        for size in range(2, len(codes), -(-len(codes) // _BINS)):
            found[tuple(sorted(ranked[:size]))] = None
    yield from found


def _telling(sample: Sample, wanted: set[str], effort: Effort) -> list[int]:
    """The columns to search: by the chi-square of their best split, when there are too many."""
    if len(sample.codes) <= MAX_COLUMNS:
        return list(sample.codes)
    data, totals = sample.data, np.bincount(sample.labels, minlength=len(sample.classes))
    shares = np.maximum(totals, 1) / len(sample)

    def strength(column: int) -> float:
        effort.check()
        if data.attributes[column].name in wanted:
            return float("inf")
        counts = _class_counts(sample, sample.codes[column])
        if data.attributes[column].ordered:
            counts[1:] = np.cumsum(counts[1:], 0)
        sizes = counts.sum(1)
        gaps = ((counts - sizes[:, None] * shares) ** 2 / shares).sum(1)
        return float((gaps / (sizes * (1 - sizes / len(sample)) + 1)).max(initial=0))

    return sorted(sorted(sample.codes, key=strength, reverse=True)[:MAX_COLUMNS])
