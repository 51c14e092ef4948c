"""Background knowledge that only Prolog can answer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pyconcept.core.effort import Effort
from pyconcept.logic.literal import Signature

if TYPE_CHECKING:
    from pyconcept.logic.prolog.session import PrologSession


@dataclass(frozen=True)
class PrologBackground:
    """The text and the path of each file. `notes` has what its last session had to report."""

    files: tuple[tuple[str, str], ...]
    notes: list[str] = field(default_factory=list, compare=False)

    @contextmanager
    def session(self, effort: Effort) -> Iterator[PrologSession]:
        """SWI-Prolog with the files loaded. The process ends with the block."""
        from pyconcept.logic.prolog.session import PrologSession
        from pyconcept.logic.prolog.swipl import Swipl

        with closing(Swipl(effort)) as process:
            session = PrologSession(process, self.files)
            try:
                yield session
            finally:
                self.notes[:] = session.notes()

    def vetted(self, relations: Iterable[Signature]) -> list[str]:
        """The notes on the files. Raises `InputError` if one of the relations is not safe."""
        with self.session(Effort()) as session:
            for relation in relations:
                session.vet(relation)
        return self.notes
