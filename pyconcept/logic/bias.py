"""The bias of a relational task: what a learned rule may say, and what a program costs.

Every reader fills in a `ClauseBias`, from statements, a Popper bias file or Aleph's modes, and the
options then tighten it. `enumerate/grounding.py` turns it into facts for `clause.lp`, which defines
exactly what it allows.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import compress
from math import inf
from operator import ne
from typing import NamedTuple, Protocol

from pyconcept.core.text import counted, show_name
from pyconcept.logic.builtins import added_builtins, learned_builtins
from pyconcept.logic.clause import Signature

DEFAULT_VARIABLES = 6
DEFAULT_CONDITIONS = 10
EVERY_TYPE = ""  # in `constants` or `numbers`, it stands for all types
NUMBER = "number"  # the type that is compared unless the bias says otherwise
_MOST_COST = 2**29  # of a program that makes every mistake; clingo adds costs in 32 bits
FORBIDDEN = _MOST_COST  # as the cost of a mistake, it is more than any allowed program costs
_MOST_LITERALS = 1000  # of a program, for which `_MOST_COST` leaves room


class HasSize(Protocol):
    """A rule in any form."""

    @property
    def size(self) -> int: ...


class ProgramCosts(NamedTuple):
    """What a literal, each kind of mistake and a rule cost, in whole numbers."""

    literal: int = 1
    missed: int = 1  # a positive that is not derived
    wrong: int = 1  # a negative that is
    rule: int = 0  # besides its literals

    @staticmethod
    def scaled(price: Fraction, ratio: float, positives: int, negatives: int) -> ProgramCosts:
        """Return the costs for a `price` in literals, and a `ratio` of `missed` to `wrong`.

        The more expensive mistake costs as much as a literal, so that no example is more evidence
        than it is without costs. The other is the nearest fraction of that whose sums fit clingo.
        """
        missed, wrong = min(1, ratio), min(1, 1 / ratio)
        worst = missed * positives + wrong * negatives + _MOST_LITERALS * (1 + price)  # in literals
        denominator = max(1, int(_MOST_COST / worst / price.denominator))
        cheaper = Fraction(min(missed, wrong)).limit_denominator(denominator)
        terms = (cheaper or Fraction(1, denominator)).as_integer_ratio()
        part, whole = (term * price.denominator for term in terms)
        mistakes = (whole, part) if ratio >= 1 else (part, whole)
        return ProgramCosts(whole, *mistakes, rule=int(price * whole))

    @property
    def price(self) -> Fraction:
        """What a rule costs besides its literals, in literals."""
        return Fraction(self.rule, self.literal)

    @property
    def is_even(self) -> bool:
        """Whether each mistake costs as much as a literal."""
        return self.literal == self.missed == self.wrong

    def evened(self) -> ProgramCosts:
        """Return the costs with the same price, in which each mistake costs as a literal does."""
        return ProgramCosts.scaled(self.price, 1, 0, 0)

    def for_partial(self, positives: int) -> ProgramCosts:
        """Return the costs under which the cheapest program is the best partial one."""
        missed = self.of(_MOST_LITERALS, rules=_MOST_LITERALS // 2)
        return self._replace(missed=min(missed, _MOST_COST // 2 // positives), wrong=FORBIDDEN)

    def of(self, size: int, missed: int = 0, wrong: int = 0, rules: int = 1) -> int:
        """Return the cost of so many literals, mistakes and rules. By default it is one rule."""
        return self.literal * size + self.missed * missed + self.wrong * wrong + self.rule * rules

    def of_rules(self, rules: Sequence[HasSize], missed: int = 0, wrong: int = 0) -> int:
        """Return the cost of a program that makes so many mistakes."""
        return self.of(sum(rule.size for rule in rules), missed, wrong, len(rules))

    def longest(self, cost: int) -> int:
        """Return the most literals of one rule that costs no more than `cost`."""
        return max(0, (cost - self.rule) // self.literal)

    def in_literals(self, cost: int) -> float:
        """Return a cost in the unit that users see. It is an integer where it can be."""
        return cost // self.literal if cost % self.literal == 0 else cost / self.literal

    def facts(self) -> str:
        """Return the facts for `program.lp`, which has the same defaults as this class."""
        if self.wrong == FORBIDDEN:
            return "partial.\n" + self._replace(wrong=1).facts()
        costs = zip(self._fields, self, ProgramCosts(), strict=True)
        return "".join(f"price({what}, {cost}).\n" for what, cost, usual in costs if cost != usual)

    def limits(self) -> list[str]:
        """Return, in words, each cost that is not the usual one."""
        missed, wrong = (Fraction(cost, self.literal) for cost in (self.missed, self.wrong))
        words = [f"a missed positive costing {missed} and a derived negative {wrong}"]
        price = [f"each rule costing {float(self.price):g} more than its literals"]
        return ([] if self.is_even else words) + (price if self.rule else [])


class RuleQuality(NamedTuple):
    """What each rule of a program must achieve: Aleph's `minpos`, `noise` and `minacc`."""

    min_positives: int = 0
    max_negatives: float = inf
    min_precision: float = 0

    def is_pure(self, positives: float, negatives: float) -> bool:
        """Return whether a rule that covers so many examples has few enough negatives."""
        precision = positives / (positives + negatives) if negatives else 1
        return negatives <= self.max_negatives and precision >= self.min_precision

    def accepts(self, positives: int, negatives: int) -> bool:
        """Return whether a program may have a rule that covers so many examples."""
        return positives >= self.min_positives and self.is_pure(positives, negatives)

    def limits(self) -> list[str]:
        """Return, in words, the limits that are set."""
        words = (
            f"at least {counted(self.min_positives, 'positive')}",
            f"at most {self.max_negatives:,} of the negatives",
            f"at least {100 * self.min_precision:g}% positives",
        )
        stated = list(compress(words, map(ne, self, RuleQuality())))
        return [f"each rule covering {', '.join(stated)}"] if stated else []


@dataclass(frozen=True)
class ClauseBias:
    """What a relational rule may say. A limit that is None has its default."""

    relations: tuple[Signature, ...] = ()  # those that a body may use
    required: tuple[Signature, ...] = ()  # those that every body must use
    max_conditions: int | None = None
    max_variables: int | None = None
    max_rules: int | None = None
    min_coverage: int = 0  # examples, for each rule of a program
    costs: ProgramCosts = field(default_factory=ProgramCosts)
    quality: RuleQuality = field(default_factory=RuleQuality)
    tolerates_noise: bool = False  # Aleph's files allow mistakes, so no option has to
    max_of_type: Mapping[str, int] = field(default_factory=dict)  # variables in a rule, by type
    constants: tuple[str, ...] = ()  # the types whose constants a rule may name, in its head too
    numbers: tuple[str, ...] = ()  # the types whose variables a body may compare
    observed: bool = False  # the target, if among `relations`, stands for its known facts
    negation: bool = False
    inequality: bool = False
    aggregates: bool | None = None  # a claim mentions them only if this has been set
    unsafe: bool = False  # an input of the head may take its value from the example alone
    unsafe_when_narrower: bool = False  # `unsafe` was asked for, but `needs_safe_rules` is true
    always_bound: tuple[int, ...] = ()  # the places of the head to which `unsafe` does not apply
    # A search turns these three around to leave out expensive kinds of rule; see `widening.py`.
    computed_values: bool = True  # a learned built-in may compute a number that no fact has
    tests_link: bool = True  # `NOT` or `!=` may be all that links a variable to the head
    plain: bool = False  # no `_`, no constant in a head, and no variable twice in a literal
    recursion: bool = False
    invention: bool = False
    # Popper's directions: for each argument, whether it must have a value beforehand.
    inputs: Mapping[Signature, tuple[bool, ...]] = field(default_factory=dict)
    # Aleph's limits: literals of a relation with the same inputs, and layers of literals.
    recall: Mapping[Signature, int] = field(default_factory=dict)
    depth: int | None = None
    # Aleph's `not` modes: the relations that a body may use only under `NOT`, or never under it.
    only_negated: tuple[Signature, ...] = ()
    never_negated: tuple[Signature, ...] = ()
    dropped_modes: tuple[str, ...] = ()  # the relations whose modes could not be read
    # For Aleph's files, `noise` asks for the best predictor, and not for the least cost.
    is_from_aleph: bool = False
    constraints: tuple[str, str] | None = None  # the text and the path of a bias.pl that has any
    bounds: tuple[str, ...] = ()  # in words, how far a Prolog background was followed

    @property
    def conditions(self) -> int:
        """The most literals in a body."""
        return DEFAULT_CONDITIONS if self.max_conditions is None else self.max_conditions

    @property
    def variables(self) -> int:
        """The most variables in a rule."""
        return DEFAULT_VARIABLES if self.max_variables is None else self.max_variables

    def may_name(self, kind: str) -> bool:
        """Return whether a rule may have constants of this type."""
        return kind in self.constants or EVERY_TYPE in self.constants

    def allows_sign(self, relation: Signature, negated: bool) -> bool:
        """Return whether the modes let a body use a relation under `NOT`, or without it."""
        return relation not in (self.never_negated if negated else self.only_negated)

    @property
    def limits_calls(self) -> bool:
        """Whether there is a recall, a depth or a sign to keep to."""
        has_signs = self.only_negated or self.never_negated
        return bool(self.recall or has_signs) or self.depth is not None

    @property
    def has_linking_tests(self) -> bool:
        """Whether a literal that gives no values may link variables, as `NOT` and `!=` do."""
        return self.negation or self.inequality

    @property
    def has_tests(self) -> bool:
        """Whether such a literal may tie together parts of a body that are otherwise separate.

        The enumerator then turns off the pruning that grows each part by itself. It can keep that
        for a comparison of two numbers, but not for a wider built-in or one that computes.
        """
        is_wide = any(builtin.arity > 2 for builtin in learned_builtins().values())
        return self.has_linking_tests or self.computes or (is_wide and bool(self.numbers))

    @property
    def computes(self) -> bool:
        """Whether a rule may have a built-in that computes a value."""
        return bool(self.numbers) and any(b.computes for b in learned_builtins().values())

    @property
    def needs_safe_rules(self) -> bool:
        """Whether it has a feature whose search takes every variable's values from the facts."""
        return bool(self.recursion or self.invention or self.aggregates or self.computes)

    def limits(self) -> str:
        """Return the bias in words. `limits.py` adds what the searches leave out."""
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
            "comparisons": self.numbers,
            "the target's known facts": self.observed,
            "negation": self.negation,
            "inequality": self.inequality,
            "aggregates": self.aggregates,
            ", ".join(added_builtins()): self.numbers and added_builtins(),
            "the declared directions": self.inputs,
            "the declared recall": self.recall,
            "the declared signs": self.negation and (self.only_negated or self.never_negated),
            "the constraints of bias.pl": self.constraints,
        }
        if allowed := [name for name, given in extras.items() if given]:
            words.append("with " + ", ".join(allowed))
        return "; ".join([*words, *self.bounds])
