"""The candidate conditions of the default method: a view of the table's `Catalog`.

The method counts every candidate at once with NumPy, so it can't take all of a catalog's
thresholds. An `Offer` picks about two dozen for each ordered column, and the commonest values of
each nominal one. For each candidate it holds three things:

- its number in the catalog, which makes the condition that is printed;
- a `CodeTest`, which is the same condition as a test on an array of codes;
- the bits that it takes to name it, from which `penalties.py` works out what it must pay.

The lists of this package refer to a candidate by its position in the offer. Later steps may add
candidates, such as a threshold that has been moved.

A *code* is how a column stores a cell: 0 if it is missing, and otherwise the number of its value,
from 1. If Age has the values 20, 30 and 40, then `Age <= 35` is the test "code <= 2", and `Age >
35` is the same test negated. The catalog calls a condition that is no threshold a *single*, or
*listed*.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from math import inf, log, log2
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.core.statistics import log_fisher
from pyconcept.core.text import Value
from pyconcept.core.thresholds import Sweep, quantile_intervals, sweep
from pyconcept.tables.bias import Bias
from pyconcept.tables.candidates.catalog import Catalog
from pyconcept.tables.candidates.choice import Choice, value_set
from pyconcept.tables.candidates.conditions import (
    Scale,
    is_negatable,
    listed_choices,
    operators,
    rule_bias,
)
from pyconcept.tables.candidates.constraints import named_conditions
from pyconcept.tables.condition import UPPER, Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.lists.sample import Sample

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

# How many candidates there are. Raising any of these finds finer rules, more slowly.
MAX_COLUMNS = 200  # of a wider table, the most informative ones are searched
_MAX_VALUES = 256  # of a nominal column, the commonest
_BINS = 24  # of an ordered column; it also limits the sets of a column with many values
_ALL_SUBSETS = 6  # values, up to which every set of them is a candidate

# What it takes to name a candidate, once its column is named. Raising one makes that kind rarer.
_DISTINCT_THRESHOLDS = 16  # thresholds that count as different; closer ones are nearly the same
_NEGATION_BITS = 0.5  # added for !=, so that = wins a tie
_PRESENCE_BITS = 4  # for IS MISSING or IS KNOWN, where being missing is informative
_IDLE_PRESENCE_BITS = 16  # the same, where it says nothing about the class by itself
_INFORMATIVE = 1e-4  # the p-value below which being missing is informative
# Rows. Where being missing is informative, != on a rarer value would only stand in for IS KNOWN.
_NEGATED_ROWS = 5

CodeTestKind = Literal["<=", "=", "in"]


class CodeTest(NamedTuple):
    """A condition on a column's codes: up to a code, equal to one, or among an array of them."""

    column: int
    kind: CodeTestKind
    code: Any
    negated: bool = False  # it holds for the other cells instead, except the missing ones

    def passed(self, codes: Array) -> Array:
        """Return, for each of some codes, whether it passes."""
        if self.kind == "in":
            return np.isin(codes, self.code)
        inside = codes <= self.code if self.kind == "<=" else codes == self.code
        return np.where(codes, inside != self.negated, False)


class Block(NamedTuple):
    """Consecutive candidates of one kind on one column, which a matrix works out together."""

    column: int
    kind: CodeTestKind
    codes: list[Any]
    with_negations: bool  # the same tests follow once more, negated


class _ListCatalog(Catalog):
    """The catalog of the default method. Its listed conditions name only the given `values`."""

    def __init__(
        self,
        data: Dataset,
        extension: Extension | None,
        effort: Effort,
        values: Mapping[int, Sequence[Value]],
    ) -> None:
        self._values = values  # for each column that is searched
        self.scales: dict[int, Scale | None] = {}
        self.listed: dict[int, range] = {}  # the numbers of each column's singles
        super().__init__(data, extension, effort)
        self._numbers = {choice.condition: k for k, choice in self.singles.items()}
        self.sides = {(chain.scale.index, chain.op): chain for chain in self.chains}

    def _bias(self, index: int) -> Bias:
        """`!=` is on unless it is turned off. Sets are whole conditions here, and come later."""
        negation = self.data.bias.negation is not False
        return replace(super()._bias(index), negation=negation, sets=False)

    def _listed(self, index: int) -> list[Choice]:
        if index not in self._values:
            return []
        attribute = self.data.attributes[index]
        return listed_choices(attribute, index, self._bias(index), self._values[index])

    def _add_column(self, index: int, scale: Scale | None) -> None:
        first = len(self)
        self._add_singles(index)
        self.scales[index], self.listed[index] = scale, range(first, len(self))
        if scale:  # no threshold is watched, since the constraints see only those of the offer
            self._add_chains(scale, ())

    def number_of(self, condition: Condition, column: int) -> int:
        """Return the number of a condition as a single. One that is not listed gets a new one."""
        if condition not in self._numbers:
            self._numbers[condition] = self._size
            self.singles[self._size] = Choice(condition, 2 * column)
            self._size += 1
        return self._numbers[condition]


class Offer:
    """The candidates, by position. The `blocks` hold all but those that are added later."""

    def __init__(self, sample: Sample, extension: Extension | None, effort: Effort) -> None:
        self.data = data = sample.data
        self.numbers: list[int] = []  # in the catalog
        self.tests: list[CodeTest] = []
        self.bits: list[float] = []
        self.blocks: list[Block] = []
        self._column_bits = log2(max(1, len(sample.codes)))
        # Whatever the constraints name must be a candidate, since a rule may need it.
        stated = named_conditions(data, extension)
        names = {item if isinstance(item, str) else item.attribute for item in stated}
        self.columns = _best_columns(sample, names, effort)
        # Whether a rule that fits the whole table may be beyond the candidates or the sample.
        self.is_coarse = len(self.columns) < len(sample.codes) or sample.table_over_limit > 1
        self._informative_missing = {
            k
            for k in sample.codes
            if rule_bias(data, k).missing and _is_missing_informative(sample, k)
        }
        # For each column that may have !=, whether each code may follow it.
        self.negatable = {
            k: self._negatable_codes(sample, k)
            for k in sample.codes
            if data.bias.negation is not False and is_negatable(data.attributes[k])
        }
        named = {k: _commonest_codes(sample, k, bool(stated)) for k in self.columns}
        values = {k: [data.columns[k].values[code - 1] for code in named[k]] for k in named}
        self.catalog = _ListCatalog(data, extension, effort, values)
        for column in self.columns:
            effort.check()
            self._add_column(sample, column, named[column])
        for condition in stated:
            if isinstance(condition, Condition):
                self._add_stated(condition)

    def add(self, test: CodeTest, bits: float) -> int:
        """Add a threshold, `=` or `!=` as one more candidate, and return its position."""
        column, kind, code, negated = test
        if kind == "<=":
            chain = self.catalog.sides[column, ">=" if negated else "<="]
            number = chain.number_at(chain.scale.position(code + 1 if negated else code))
        else:
            value = self.data.columns[column].values[code - 1]
            condition = Condition(self.data.attributes[column], "!=" if negated else "=", value)
            number = self.catalog.number_of(condition, column)
        return self._append(number, test, bits)

    def moved(self, candidate: int, code: int) -> int:
        """Add a threshold that has been moved to follow another code, and return its position."""
        bits = self.bits[candidate] or log2(_DISTINCT_THRESHOLDS)  # a written one took none
        return self.add(self.tests[candidate]._replace(code=code), bits)

    def add_written(self, condition: Condition) -> int:
        """Add a condition of the starting list as it is written. Naming it takes no bits."""
        column = self.data.names.index(condition.attribute)
        number = self.catalog.number_of(condition, column)
        accepted = self.catalog.accepted_codes(number)
        test = CodeTest(column, "in", np.flatnonzero(accepted))
        if condition.is_bound and 0 < len(test.code) < len(accepted) - 1:  # then it can be moved
            is_lower = condition.op not in UPPER
            code = test.code[0] - 1 if is_lower else test.code[-1]
            test = CodeTest(column, "<=", int(code), is_lower)
        return self._append(number, test, 0)

    def condition(self, candidate: int) -> Condition:
        """Return a candidate as it is printed."""
        return self.catalog.choice(self.numbers[candidate]).condition

    def conditions(self, body: Iterable[int]) -> tuple[Condition, ...]:
        """Return a body in column order, so that a lower and an upper bound read as one range."""
        columns = {self.condition(candidate): self.tests[candidate].column for candidate in body}
        return tuple(sorted(columns, key=lambda one: (columns[one], one.op in UPPER)))

    def covered(self, body: Iterable[int], rows: int) -> int:
        """Return those of some of the table's own rows that a body covers."""
        return self.catalog.covered(map(self.numbers.__getitem__, body), rows)

    def _add_column(self, sample: Sample, column: int, named: list[int]) -> None:
        """Add the candidates of one column. `named` are the codes of its commonest values."""
        attribute = self.data.attributes[column]
        counts = _rows_by_code(sample, column)
        seen = np.flatnonzero(counts[1:]) + 1
        self.is_coarse |= len(seen) > (_BINS if attribute.ordered else _MAX_VALUES)
        bits = log2(max(1, len(seen)))
        in_blocks: tuple[str, ...] = ()  # the operators that need no test of their own
        if attribute.ordered:
            bits = 1 + min(bits, log2(_DISTINCT_THRESHOLDS))  # one bit is for the side
            self._add_block(Block(column, "<=", _threshold_codes(seen, counts[seen]), True), bits)
        elif attribute.kind == "nominal":
            in_blocks = ("=", "!=") if column in self.negatable else ("=",)
            self._add_nominal(sample, column, named, bits)
        for number in self.catalog.listed[column]:
            condition = self.catalog.singles[number].condition
            if condition.tests_presence:
                self._add_listed(number, self._presence_bits(column, bits))
            elif condition.op not in in_blocks:
                self._add_listed(number, bits)

    def _add_nominal(self, sample: Sample, column: int, codes: list[int], bits: float) -> None:
        attribute = self.data.attributes[column]
        negatable = self.negatable.get(column)
        negated = [code for code in codes if negatable is not None and negatable[code]]
        plain = [code for code in codes if negatable is None or not negatable[code]]
        self._add_block(Block(column, "=", negated, with_negations=True), bits)
        self._add_block(Block(column, "=", plain, with_negations=False), bits)
        if not self.data.bias.sets:
            return
        for chosen in _sets(sample, column, codes):
            condition = value_set(attribute, [attribute.values[k - 1] for k in sorted(chosen)])
            values_to_name = min(len(chosen), len(codes) - len(chosen))
            self._add_listed(self.catalog.number_of(condition, column), bits * values_to_name)

    def _add_stated(self, condition: Condition) -> None:
        """Add a condition that a constraint names, if a rule can hold it. It takes no bits."""
        column = self.data.names.index(condition.attribute)
        if column not in self.catalog.scales:  # the column is forbidden
            return
        if condition.is_bound and (scale := self.catalog.scales[column]):
            if not scale.splits(condition):
                return
            condition = scale.threshold(condition.op in UPPER, scale.edge(condition))
        elif condition.op not in operators(condition.on, self.data.bias):
            return
        self._add_listed(self.catalog.number_of(condition, column), 0)

    def _add_block(self, block: Block, bits: float) -> None:
        if block.codes:
            self.blocks.append(block)
        negations = (False, True) if block.with_negations else (False,)
        for negated in negations:
            extra = _NEGATION_BITS if negated and block.kind == "=" else 0
            for code in block.codes:
                test = CodeTest(block.column, block.kind, code, negated)
                self.add(test, self._column_bits + bits + extra)

    def _add_listed(self, number: int, bits: float) -> None:
        """Add a single of the catalog, of whatever kind, as the codes that meet it."""
        column = self.catalog.singles[number].column
        codes = np.flatnonzero(self.catalog.accepted_codes(number))
        self.blocks.append(Block(column, "in", [codes], False))
        self._append(number, CodeTest(column, "in", codes), self._column_bits + bits)

    def _append(self, number: int, test: CodeTest, bits: float) -> int:
        self.numbers.append(number)
        self.tests.append(test)
        self.bits.append(bits)
        return len(self.tests) - 1

    def _negatable_codes(self, sample: Sample, column: int) -> Array:
        least = _NEGATED_ROWS if column in self._informative_missing else 0
        return _rows_by_code(sample, column) / sample.unit >= least

    def _presence_bits(self, column: int, value_bits: float) -> float:
        """Where it is informative, IS KNOWN never costs more than a != that could replace it."""
        if column not in self._informative_missing:
            return _IDLE_PRESENCE_BITS
        return min(_PRESENCE_BITS, value_bits) if column in self.negatable else _PRESENCE_BITS


def _rows_by_code(sample: Sample, column: int) -> Array:
    return sweep(sample.codes[column], len(sample.data.columns[column].values) + 1).at


def _rows_by_code_and_class(sample: Sample, codes: Array) -> Array:
    classes = len(sample.classes)
    pairs = codes.astype(int) * classes + sample.labels
    return sweep(pairs, (int(codes.max()) + 1) * classes).at.reshape(-1, classes)


def _commonest_codes(sample: Sample, column: int, is_constrained: bool) -> list[int]:
    """Return the codes of the values that conditions may name, commonest first."""
    if sample.data.attributes[column].kind not in ("nominal", "taxonomy"):
        return []
    counts = _rows_by_code(sample, column)
    values = sample.data.columns[column].values
    seen = (np.flatnonzero(counts[1:]) + 1).tolist()
    if len(seen) == 1 and not (counts[0] or is_constrained):  # it would tell no rows apart
        return []
    return sorted(seen, key=lambda code: (-counts[code], values[code - 1]))[:_MAX_VALUES]


def _threshold_codes(seen: Array, counts: Array) -> list[int]:
    """Return the codes that thresholds follow, given the codes that occur and their rows.

    They are mostly quantiles of the rows, but partly of the distinct values, so that a long tail of
    rare values gets some too.
    """
    by_rows = Sweep(counts).at_most / counts.sum()
    by_values = np.arange(len(seen)) / len(seen)
    totals = 0.7 * by_rows + 0.3 * by_values
    totals[-1:] = 1
    return list(seen[quantile_intervals(totals.data, _BINS - 1)].tolist())


def _is_missing_informative(sample: Sample, column: int) -> bool:
    """Return whether a column is missing too often in some class, by Fisher's exact test."""
    counts = _rows_by_code_and_class(sample, sample.codes[column] > 0) / sample.unit
    missing, rows = (some.round().astype(int).tolist() for some in (counts[0], counts.sum(0)))
    all_missing, all_rows = sum(missing), sum(rows)
    return any(
        log_fisher(own, all_missing - own, size, all_rows - size) < log(_INFORMATIVE)
        for own, size in zip(missing, rows, strict=True)
    )


def _sets(sample: Sample, column: int, codes: list[int]) -> Iterator[tuple[int, ...]]:
    """Yield the candidate sets of some codes: all of them, if the codes are few.

    Otherwise the values are sorted by their rate of one class, and the sets are the first few.
    """
    if len(codes) <= _ALL_SUBSETS:
        for size in range(2, len(codes)):
            yield from combinations(codes, size)
        return
    counts = _rows_by_code_and_class(sample, sample.codes[column])[codes]
    largest_classes = np.argsort(-counts.sum(0))[:_BINS]
    found: dict[tuple[int, ...], None] = {}
    for rates in (counts / counts.sum(1, keepdims=True)).T[largest_classes]:
        ranked = [codes[k] for k in np.argsort(-rates, kind="stable")]
        for size in range(2, len(codes), -(-len(codes) // _BINS)):
            found[tuple(sorted(ranked[:size]))] = None
    yield from found


def _best_columns(sample: Sample, wanted: set[str], effort: Effort) -> list[int]:
    """Return the columns to search. Of too many, those whose best split has most chi-square."""
    if len(sample.codes) <= MAX_COLUMNS:
        return list(sample.codes)
    data = sample.data
    class_sizes = np.bincount(sample.labels, minlength=len(sample.classes))
    shares = np.maximum(class_sizes, 1) / len(sample)

    def chi_square(column: int) -> float:
        effort.check()
        if data.attributes[column].name in wanted:
            return inf
        counts = _rows_by_code_and_class(sample, sample.codes[column])
        if data.attributes[column].ordered:
            counts[1:] = Sweep(counts.T).known.at_most.T
        sizes = counts.sum(1)
        deviations = ((counts - sizes[:, None] * shares) ** 2 / shares).sum(1)
        return float((deviations / (sizes * (1 - sizes / len(sample)) + 1)).max(initial=0))

    return sorted(sorted(sample.codes, key=chi_square, reverse=True)[:MAX_COLUMNS])
