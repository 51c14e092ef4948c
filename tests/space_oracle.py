"""Brute force for version spaces on numbers and dates. It shares no code with pyconcept."""

import datetime
import itertools
import math
from dataclasses import dataclass, fields, replace

from oracle import Col, World, middle

KNOWN = (("known", ""),)


class StrictCol(Col):
    def meets(self, op, operand, value):
        if op in ("<", ">"):
            return value is not None and (value < operand if op == "<" else value > operand)
        return super().meets(op, operand, value)


def moved(value, by):
    if isinstance(value, str):
        return str(datetime.date.fromisoformat(value) + datetime.timedelta(by))
    return value + by


def is_line(col):
    return col.kind in ("number", "date")


@dataclass
class SpaceWorld(World):
    """A world with one hypothesis for each group or, if `is_exact`, with the extremes of each."""

    is_exact: bool = False

    @staticmethod
    def of(world):
        """The world without its constraints on numbers, which `test_numbers.py` has instead."""
        own = SpaceWorld(**{field.name: getattr(world, field.name) for field in fields(world)})
        own.cols = [StrictCol(col.name, col.kind, col.domain) for col in world.cols]
        if lines := [col.name for col in own.cols if is_line(col)]:
            own.bias = [(s, t) for s, t in own.bias if s.split()[1] not in lines or s == "forbid P"]
            own.extension = []
        while math.prod(len(own.exact.constraints(k)) for k in range(len(own.cols))) > 3000:
            if len(own.rows) <= 2:
                break
            own.rows, own.labels = own.rows[:-1], own.labels[:-1]
        return own

    @property
    def exact(self):
        return replace(self, is_exact=True)

    def seen(self, k):
        return sorted({row[k] for row in self.rows} - {None})

    def constraints(self, k):
        has_missing = is_line(self.cols[k]) and any(row[k] is None for row in self.rows)
        return super().constraints(k) + [KNOWN] * (has_missing and self.missing is None)

    def on_values(self, k):
        if not (self.is_exact and is_line(self.cols[k])):
            return super().on_values(k)
        lows = [(), *(((op, v),) for v in self.seen(k) for op in (">=", ">"))]
        highs = [*(((op, v),) for v in self.seen(k) for op in ("<", "<=")), ()]
        if self.cols[k].kind == "date":  # no two of the days are consecutive
            lows = [tuple((">=", moved(v, op == ">")) for op, v in low) for low in lows]
            highs = [tuple(("<=", moved(v, -(op == "<"))) for op, v in high) for high in highs]
        return [low + high for i, low in enumerate(lows) for high in highs[i:]]

    def probes(self, k):
        """Each value seen, and one in each interval beside it."""
        if not (seen := self.seen(k)):
            return self.cols[k].domain[:1]
        inner = (middle(a, b) for a, b in itertools.pairwise(seen))
        return [moved(seen[0], -1), *seen, *inner, moved(seen[-1], 1)]

    def boundaries(self, members):
        def values(k, col):
            return self.probes(k) if is_line(col) else col.domain

        cols = [replace(col, domain=values(k, col)) for k, col in enumerate(self.cols)]
        return World.boundaries(replace(self, cols=cols), members)

    def instances(self):
        usual = list(zip(*super().instances(), strict=True))
        missing = [None] * bool(self.missing)
        return itertools.product(
            *(
                self.probes(k) + missing if is_line(col) else dict.fromkeys(usual[k])
                for k, col in enumerate(self.cols)
            )
        )
