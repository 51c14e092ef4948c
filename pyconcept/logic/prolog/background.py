"""The part of a task that stands for background knowledge which only SWI-Prolog can answer.

Every task imports this module, so it imports the machinery of a session only when one is opened.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.shipped import shipped_text
from pyconcept.logic.literal import Signature

if TYPE_CHECKING:
    from pyconcept.logic.prolog.session import PrologSession


@dataclass(frozen=True)
class PrologBackground:
    """A background as Prolog text.

    Attributes
    ----------
    files
        The text and the path of each part, in the order of loading.
    notes
        What its latest session had to tell the user.
    """

    files: tuple[tuple[str, str], ...] = field(repr=False)
    notes: list[str] = field(default_factory=list, compare=False)

    @contextmanager
    def session(self, effort: Effort) -> Iterator[PrologSession]:
        """Start SWI-Prolog on the files, within the budget `effort`. It ends with the block."""
        from pyconcept.logic.prolog.session import PrologSession
        from pyconcept.logic.prolog.swipl import Swipl

        with closing(Swipl(effort)) as process:
            session = PrologSession(process, self.files)
            try:
                yield session
            finally:
                self.notes[:] = session.notes()

    def vetted(self, relations: Iterable[Signature]) -> list[str]:
        """Return the notes on the files. Raise `InputError` if one of `relations` is not safe."""
        with self.session(Effort()) as session:
            for relation in relations:
                session.vet(relation)
        return self.notes


class PrologFallback(NamedTuple):
    """The Prolog text of a task that was read as Datalog, and the relations that this left out."""

    background: PrologBackground
    relations: frozenset[Signature]


def is_provided(relation: Signature) -> bool:
    """Whether a task may use the `relation` without defining or importing it, as with `succ/2`."""
    return relation in _provided()


@cache
def _provided() -> set[Signature]:
    """Read the lists of `takes_data/2` in allowed.pl, without the cost of building a parser."""
    text = shipped_text("prolog", "allowed.pl")
    need_import = re.findall(r"^needs_import\((\S+)\)\.", text, re.MULTILINE)
    lists = re.findall(r"^takes_data\((\S+),(.*?)\]\)\.", text, re.MULTILINE | re.DOTALL)
    return {
        (name, int(arity))
        for library, listed in lists
        if library not in need_import
        for name, arity in re.findall(r"([^\s()[]+)\)?/(\d)", listed)
    }
