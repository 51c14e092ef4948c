"""What the spaces of single rules share, be the rules conjunctions or clauses.

Unlike rule sets, single rules are ordered by generality, so these spaces have the boundaries S and
G. They also have a PAC bound, which says how many examples are enough (Mitchell, *Machine
Learning*, chapter 7).
"""

from __future__ import annotations

from abc import abstractmethod
from bisect import bisect_left
from math import ceil, log
from numbers import Real

from pyconcept.errors import InputError
from pyconcept.spaces.answers import H, Shown
from pyconcept.spaces.base import Space, X
from pyconcept.spaces.listing import Listing


def sign_of(label: object) -> bool | None:
    """Return the sign that a label states by being true, false, + or -; otherwise None."""
    if isinstance(label, str):
        return {"+": True, "-": False}.get(label)
    return bool(label) if type(label).__name__ in ("bool", "bool_") else None  # or NumPy's


def agreed_sign(*signs: bool) -> bool:
    """Return the sign that all the labels of one example state. With no label it is positive."""
    if len(set(signs)) > 1:
        raise InputError("the label contradicts the example's own", "Give only one of them.")
    return all(signs)


class SingleRuleSpace(Space[H, X, Shown]):
    """A version space whose members are each one conjunction or one clause."""

    @property
    @abstractmethod
    def specific(self) -> Listing[H]:
        """S: the members that are more general than no other."""

    @property
    @abstractmethod
    def general(self) -> Listing[H]:
        """G: the members that are more specific than no other."""

    @property
    @abstractmethod
    def errors(self) -> int:
        """The most mistakes that a member may make."""

    @abstractmethod
    def hypothesis_count(self) -> int:
        """Return the size of the whole hypothesis space."""

    def _boundaries_of(self, member: H) -> list[str]:
        """Return which of "S" and "G" a member is in.

        It is in S if no member is strictly more specific, and in G if none is strictly more
        general.
        """
        from pyconcept.spaces.where.tree import AllOf, Generalizes, Not, Specializes

        above, below = Generalizes(member), Specializes(member)
        beyond = {"S": AllOf((below, Not(above))), "G": AllOf((above, Not(below)))}
        return [name for name, formula in beyond.items() if self._filtered(formula).is_empty]

    def _log_labellings(self, examples: int) -> float | None:
        """Return the log of the most ways to label so many examples; None if H is finite."""
        return None

    def pac_bound(self, epsilon: float = 0.1, delta: float = 0.05) -> int:
        """Return how many random examples are enough to trust the members.

        If the space allows no mistakes, then with so many examples every hypothesis that fits has
        a true error below `epsilon`. If it allows some, this is the agnostic bound: no hypothesis
        has a true error that exceeds its training error by more than `epsilon`.

        Parameters
        ----------
        epsilon : float, default 0.1
            The error that is acceptable, between 0 and 1.
        delta : float, default 0.05
            The chance, between 0 and 1, that the guarantee fails.
        """
        given: tuple[object, object] = epsilon, delta
        if not all(isinstance(p, Real) and 0 < float(p) < 1 for p in given):
            raise InputError("epsilon and delta are probabilities", "Give each between 0 and 1.")
        if self._log_labellings(1) is None:
            rate = 2 * epsilon**2 if self.errors else epsilon
            return ceil((log(self.hypothesis_count() or 1) - log(delta)) / rate)
        # With infinitely many hypotheses, the bounds of Vapnik and Chervonenkis take the place of
        # those above. The chance of failure is at most factor * labellings(2m) * exp(-rate * m).
        factor, rate = (4, epsilon**2 / 8) if self.errors else (2, epsilon * log(2) / 2)

        def is_enough(m: int) -> bool:
            return log(factor) + (self._log_labellings(2 * m) or 0) - rate * m <= log(delta)

        return bisect_left(range(2**62), True, key=is_enough)
