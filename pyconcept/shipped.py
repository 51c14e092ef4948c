"""The programs in `asp/` and `prolog/`, and the grammars in `grammars/`."""

from __future__ import annotations

from pathlib import Path

from pyconcept.errors import InputError, Place

_PACKAGE = Path(__file__).parent


def shipped_folder(name: str) -> Path:
    """An install has the folder inside the package, and a clone has it beside the package."""
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else _PACKAGE.parent / name


def shipped_text(folder: str, name: str) -> str:
    """The text of a shipped file. A missing one is an error, never an empty program."""
    path = shipped_folder(folder) / name
    try:
        return path.read_text("utf-8")
    except OSError as error:
        cause = f"this part of pyconcept can't be read: {error.strerror}"
        raise InputError(cause, "Install pyconcept again.", Place(str(path))) from None
