"""Everything that a learner of whole models is given, on a table or on relations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar, Unpack

from pyconcept.core.effort import Effort
from pyconcept.core.option import changed, checked
from pyconcept.core.weights import Weights
from pyconcept.errors import InputError, did_you_mean, listing, option
from pyconcept.options import LearnOptions
from pyconcept.solver.strategy import SHIPPED, Strategy

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension
    from pyconcept.solver.shortcuts import Shortcut

TrainingData = TypeVar("TrainingData")

COVERING_OPTIONS = ("beam", "trace", "measure", "m")


@dataclass(frozen=True)
class Job(Generic[TrainingData]):
    """One request to learn a model. Limits on a rule's form are already in the data's bias."""

    data: TrainingData
    options: LearnOptions = field(default_factory=lambda: checked(LearnOptions, {}))
    effort: Effort = field(default_factory=Effort)
    weights: Weights | None = None  # no row has the weight 0; None if every mistake costs 1
    strategy: Strategy = SHIPPED
    may_balance: bool = False  # no cost was asked for, so the learner may turn to balanced costs
    extension: Extension | None = None  # the option `extend`, once a table's learner has read it
    one_sided: bool = False  # of two classes, the rules say the positive one and ELSE the other
    start: Any = None  # the option `start`, once a table's learner has made a `RuleList` of it

    @property
    def min_coverage(self) -> int:
        """The fewest examples that each rule must cover."""
        return self.options["min_coverage"] or 0

    @property
    def limits(self) -> list[str]:
        """What a claim has to say besides the limits of the language."""
        least = self.min_coverage
        return [
            *([f"covering at least {least:,} rows"] if least > 1 else []),
            *self.strategy.limits,
        ]

    def with_options(self, **options: Unpack[LearnOptions]) -> Job[TrainingData]:
        """Return the same job with some options changed."""
        return replace(self, options=self.options | options)

    def progress(self, *news: object) -> None:
        """Pass news of the search to the user's `progress` function, if there is one."""
        tell: Any = self.options["progress"]
        if tell is not None:
            tell(*news)

    def check_method(self, methods: Mapping[str, Sequence[str]]) -> None:
        """Refuse an unknown method, and an option that only other methods have.

        `methods` gives each method's name with the options that are its own.
        """
        method = self.options["method"]
        if not isinstance(method, str) or method not in methods:
            suggestion = f"{did_you_mean(str(method), methods)}This data has: {listing(methods)}."
            raise InputError(f'there is no method "{method}"', suggestion)
        for name in changed(LearnOptions, self.options):
            owners = [other for other, own in methods.items() if name in own]
            if owners and method not in owners:
                cause = f"{option(name)} is an option of the method {owners[0]}, not of {method}"
                raise InputError(cause, f"Leave it out, or use {option('method', owners[0])}.")

    def need_shortcuts(self, *shortcuts: Shortcut) -> None:
        """Refuse a method that no program defines, if an edit turns off a shortcut it needs."""
        if not all(map(self.strategy.allows, shortcuts)):
            method = self.options["method"]
            raise InputError(
                f"no program defines the method {method}, so {option('asp')} can't apply",
                f"Use {option('method', 'smallest')} (or optimal, on a table), or leave out "
                f"{option('asp')}.",
            )
