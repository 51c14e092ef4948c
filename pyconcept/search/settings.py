"""The options of `learn` that are not in the data's bias."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from pyconcept.errors import InputError, did_you_mean, listing
from pyconcept.solver.programs import Programs

COVERING_OPTIONS = ("beam", "trace", "measure", "m", "min_coverage")


@dataclass(frozen=True)
class Settings:
    """`own` are the options that only some methods have."""

    method: str
    own: dict[str, Any]
    extend: Any
    folder: Programs
    jobs: int | None
    progress: Callable[..., object] | None
    one_sided: bool = False  # the positive class was asked for by name
    may_balance: bool = False  # no cost was asked for

    def check(self, methods: Mapping[str, Sequence[str]]) -> None:
        """Refuse a method that is not among these, and an option that is not listed with it."""
        method = self.method
        if not isinstance(method, str) or method not in methods:
            mend = f"{did_you_mean(str(method), methods)}This data has: {listing(methods)}."
            raise InputError(f'there is no method "{method}"', mend)
        for name in (name for name in self.own if name not in methods[method]):
            owner = next(other for other, names in methods.items() if name in names)
            cause = f"{name} is an option of the method {owner}, not of {method}"
            raise InputError(cause, f"Leave it out, or use --method {owner}.")
        check_jobs(self.jobs)

    def need_shortcuts(self) -> None:
        """Refuse edited programs, for a method that no program defines."""
        if not self.folder.is_shipped:
            cause = f"no program defines the method {self.method}, so --asp can't apply"
            mend = "Use --method smallest (or optimal, on a table), or leave out --asp."
            raise InputError(cause, mend)

    def pick(self, *names: str) -> dict[str, Any]:
        """Those of some own options that are set."""
        return {name: self.own[name] for name in names if name in self.own}


def check_jobs(jobs: object) -> None:
    if jobs is not None and (not isinstance(jobs, Integral) or not jobs):
        raise InputError(f"jobs is {jobs!r}", "Give a number of workers, or -1 for all cores.")
