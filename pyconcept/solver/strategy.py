"""The strategy of a run: which ASP programs define the answer, and so which shortcuts are right.

`api.py` chooses it once, from the option `asp`. Engines then ask `strategy.allows(shortcut)`, and
never where the programs came from.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from pyconcept.core.shipped import shipped_folder, shipped_text
from pyconcept.errors import InputError, Place, printable

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension
    from pyconcept.solver.shortcuts import Shortcut

Extend: TypeAlias = "str | os.PathLike[str] | Extension | None"  # its text, its file, or itself


@dataclass(frozen=True)
class Strategy:
    """The programs that define an answer: the shipped ones, or a researcher's copy of them.

    A copy's texts are read once and kept, so that workers get them too.
    """

    path: str = ""
    texts: tuple[tuple[str, str], ...] = ()  # by name, for a copy
    edited: frozenset[str] = frozenset()  # the programs that differ from the shipped ones

    @staticmethod
    def at(path: str | os.PathLike[str] | None) -> Strategy:
        """Return the strategy for a folder that `pyconcept asp` wrote, or else the usual one."""
        if path is None:
            return SHIPPED
        suggestion = "Name a folder that `pyconcept asp DIR` wrote."
        if not isinstance(path, str | os.PathLike) or not os.path.isdir(path):
            raise InputError(f'"{path}" is not a folder', suggestion)
        texts = []
        for file in sorted(Path(path).glob("*.lp")):
            try:
                texts.append((file.stem, file.read_text("utf-8-sig")))
            except (OSError, ValueError) as error:
                cause = f"the program can't be read: {getattr(error, 'strerror', 'not UTF-8')}"
                raise InputError(cause, suggestion, Place(str(file))) from None
        copies = {name: text.splitlines() for name, text in texts}
        shipped = (file.stem for file in shipped_folder("asp").glob("*.lp"))
        edited = (name for name in shipped if copies.get(name) != _shipped(name).splitlines())
        return Strategy(os.fspath(path), tuple(texts), frozenset(edited))

    def allows(self, shortcut: Shortcut) -> bool:
        """Return whether a shortcut is right, because no program that it assumes is edited."""
        return self.edited.isdisjoint(shortcut.assumes)

    @property
    def limits(self) -> list[str]:
        """What a claim has to say about the programs."""
        return [f"by the programs in {printable(self.path)}"] if self.path else []

    def text(self, name: str) -> str:
        """Return the text of `<name>.lp`."""
        if not self.path:
            return _shipped(name)
        return _checked(self._file(name), dict(self.texts).get(name))

    def need_usual_coverage(self, option: str) -> None:
        """Refuse an option that applies rules as they are printed, if they mean something else."""
        for name in ("coverage", "clause_coverage"):
            if name in self.edited:
                cause = f"{option} is for rules that mean what they print, and {name}.lp is edited"
                raise InputError(cause, f"Leave out {option}.")

    def _file(self, name: str) -> str:
        return os.path.join(self.path, f"{name}.lp")

    @contextmanager
    def blamed(self, names: Sequence[str]) -> Iterator[None]:
        """Turn clingo's refusal to ground some programs into an error that names them."""
        try:
            yield
        except RuntimeError as error:
            files = ", ".join(f"{name}.lp" for name in names)
            place = Place(self.path or str(shipped_folder("asp")))
            raise InputError(f"clingo refused {files}: {error}", "Correct it.", place) from None


SHIPPED = Strategy()


@cache
def _shipped(name: str) -> str:
    return shipped_text("asp", f"{name}.lp")


@cache
def _checked(file: str, text: str | None) -> str:
    """Return an edited program, after checking that it parses and runs no code."""
    from pyconcept.solver.extension import check_program

    if text is None:
        suggestion = "Copy it from a new folder that `pyconcept asp DIR` writes."
        raise InputError("this program is missing", suggestion, Place(file))
    check_program(text, file)
    return text


def copy_programs(path: str | os.PathLike[str]) -> list[Path]:
    """Write the shipped programs into a new or empty folder, and list them."""
    folder = Path(path)
    files = sorted(shipped_folder("asp").glob("*.lp"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError("the folder is not empty", "Name a new one.", Place(str(folder)))
        for file in files:
            (folder / file.name).write_bytes(file.read_bytes())
    except OSError as error:
        cause = f"the folder can't be written: {error.strerror}"
        raise InputError(cause, "Name a new one.", Place(str(folder))) from None
    return [folder / file.name for file in files]
