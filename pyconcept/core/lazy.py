"""Work that is put off until it is needed, in ways that are safe with threads.

`lazy_names` imports the public names of a package when they are first used (PEP 562). This keeps
start-up short. It also keeps threads safe: a package whose `__init__` imported its own modules
could deadlock against another thread that is importing one of them. `computed_once` does the same
for an expensive attribute of an object.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from threading import RLock
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")


def lazy_names(
    package: str, modules: Mapping[str, Sequence[str]]
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """Return a package's `__getattr__` and `__dir__`, given the names that each module defines."""
    homes = {name: module for module, names in modules.items() for name in names}

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    return find, lambda: sorted(homes)


class computed_once(Generic[T]):
    """A cached property that is computed only once, even if several threads ask at the same time.

    `functools.cached_property` does not serve. In Python 3.11 all the objects of a class wait for
    one lock, and in later versions each thread does the work again. The locks here are kept in
    the object's `__dict__`, so a class that pickles must leave them out (see `PicklesOnlyFields`).
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self._name = compute.__name__
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        known = vars(instance)
        with known.setdefault(f"_lock_of_{self._name}", RLock()):
            if self._name not in known:
                known[self._name] = self._compute(instance)
        value: T = known[self._name]
        return value


class PicklesOnlyFields:
    """A base for a dataclass with `computed_once` attributes, which its pickle leaves out."""

    def __getstate__(self) -> dict[str, object]:
        from dataclasses import fields

        return {field.name: getattr(self, field.name) for field in fields(cast("Any", self))}
