"""What a learned relational rule may say."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from pyconcept.core.text import counted, show_name
from pyconcept.logic.clause import Signature

DEFAULT_VARIABLES = 6
DEFAULT_CONDITIONS = 10
EVERY_TYPE = ""  # in `constants`
NUMBER = "number"  # the type that is compared unless the bias says otherwise
_MOST_COST = 2**29  # of a program with every mistake, so that clingo can add it up
_MOST_LITERALS = 1000  # that this leaves room for


class ProgramCosts(NamedTuple):
    """What a literal and each kind of mistake cost, in whole numbers."""

    literal: int = 1
    missed: int = 1  # a positive that is not derived
    wrong: int = 1  # a negative that is

    @staticmethod
    def at_ratio(ratio: float, positives: int, negatives: int) -> ProgramCosts:
        """Where a miss costs `ratio` times the other mistake.

        The dearer one costs a literal, so that no example is more evidence than without costs.
        """
        missed, wrong = min(1, ratio), min(1, 1 / ratio)
        finest = max(1, int(_MOST_COST / (missed * positives + wrong * negatives + _MOST_LITERALS)))
        cheaper = Fraction(missed * wrong).limit_denominator(finest) or Fraction(1, finest)
        part, whole = cheaper.as_integer_ratio()
        return ProgramCosts(whole, whole, part) if ratio >= 1 else ProgramCosts(whole, part, whole)

    def of(self, size: int, missed: int = 0, wrong: int = 0) -> int:
        return self.literal * size + self.missed * missed + self.wrong * wrong

    def facts(self) -> str:
        """For `program.lp`, where what has no price costs 1."""
        return "".join(f"price({what}, {n}).\n" for what, n in self._asdict().items() if n != 1)

    def __str__(self) -> str:
        missed, wrong = (Fraction(cost, self.literal) for cost in (self.missed, self.wrong))
        return f"a missed positive costing {missed} and a derived negative {wrong}"


@dataclass(frozen=True)
class ClauseBias:
    """A limit that is None has its default."""

    relations: tuple[Signature, ...] = ()  # those that a body may use
    required: tuple[Signature, ...] = ()  # those that every body must use
    max_conditions: int | None = None
    max_variables: int | None = None
    max_rules: int | None = None
    min_coverage: int = 0  # examples, for each rule of a program
    costs: ProgramCosts = field(default_factory=ProgramCosts)  # where mistakes are allowed
    max_of_type: Mapping[str, int] = field(default_factory=dict)
    constants: tuple[str, ...] = ()  # the types whose constants a rule may name, in its head too
    numbers: tuple[str, ...] = ()  # the types whose variables a body may compare
    observed: bool = False  # the target, if among `relations`, stands for its known facts
    negation: bool = False
    inequality: bool = False
    tests_link: bool = True  # `NOT` or `!=` may be all that links a variable to the head
    plain: bool = False  # no comparison, `_`, constant in a head, or variable twice in a literal
    recursion: bool = False
    invention: bool = False
    # Popper's directions: for each argument, whether it must have a value beforehand.
    inputs: Mapping[Signature, tuple[bool, ...]] = field(default_factory=dict)
    # Aleph's limits: literals of a relation with the same inputs, and layers of literals.
    recall: Mapping[Signature, int] = field(default_factory=dict)
    depth: int | None = None
    priced: bool = False  # under noise, the evidence sets what a literal costs
    constraints: tuple[str, str] | None = None  # the text and the path of a bias.pl that has any
    bounds: tuple[str, ...] = ()  # in words, how far a Prolog background was followed

    @property
    def conditions(self) -> int:
        return DEFAULT_CONDITIONS if self.max_conditions is None else self.max_conditions

    @property
    def variables(self) -> int:
        return DEFAULT_VARIABLES if self.max_variables is None else self.max_variables

    @property
    def compared(self) -> tuple[str, ...]:
        return () if self.plain else self.numbers

    def may_name(self, kind: str) -> bool:
        """Whether a rule may have constants of this type."""
        return kind in self.constants or EVERY_TYPE in self.constants

    @property
    def limits_calls(self) -> bool:
        return bool(self.recall) or self.depth is not None

    @property
    def has_tests(self) -> bool:
        """Whether a literal that gives no values may link variables, as `NOT` and `!=` do."""
        return self.negation or self.inequality

    def limits(self) -> str:
        """The limits in words, as printed beside a proof."""
        sizes = [counted(self.variables, "variable")]
        sizes += [f"{most} of type {show_name(kind)}" for kind, most in self.max_of_type.items()]
        words = [f"at most {', '.join(sizes)} and {counted(self.conditions, 'condition')} a rule"]
        if self.depth is not None:
            words.append(f"at most {counted(self.depth, 'layer')} of conditions")
        if self.max_rules is not None:
            words.append(f"at most {counted(self.max_rules, 'rule')}")
        if self.min_coverage > 1:
            words.append(f"each rule covering at least {self.min_coverage:,} examples")
        words += [f"{show_name(name)} in every rule" for name, _ in self.required]
        extras = {
            "constants": self.constants,
            "comparisons": self.compared,
            "the target's known facts": self.observed,
            "negation": self.negation,
            "inequality": self.inequality,
            "the declared directions": self.inputs,
            "the declared recall": self.recall,
            "the constraints of bias.pl": self.constraints,
        }
        if allowed := [name for name, given in extras.items() if given]:
            words.append("with " + ", ".join(allowed))
        return "; ".join([*words, *self.bounds])
