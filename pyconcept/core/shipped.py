"""Finding the files that ship with the package: `asp/`, `prolog/` and `grammars/`."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyconcept.errors import InputError, Place

if TYPE_CHECKING:
    from lark import Lark

_PACKAGE = Path(__file__).parents[1]


def shipped_folder(name: str) -> Path:
    """Return a folder's path: inside the package once installed, and beside it in a clone."""
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else _PACKAGE.parent / name


def shipped_text(folder: str, name: str) -> str:
    """Return the text of a shipped file. A missing one is an error, never an empty program."""
    path = shipped_folder(folder) / name
    try:
        return path.read_text("utf-8")
    except OSError as error:
        cause = f"this part of pyconcept can't be read: {error.strerror}"
        raise InputError(cause, "Install pyconcept again.", Place(str(path))) from None


def shipped_parser(name: str, **options: Any) -> Lark:
    """Return Lark's LALR parser for a grammar.

    Building its tables is slow, so Lark caches them in a pickle. That lies beside Python's
    bytecode, which is already trusted in the same way.
    """
    from lark import Lark

    # Not inside the package: pip would leave the folder, and it would hide an editable install.
    tables = _PACKAGE.parent / "__pycache__" / f"pyconcept.{name}.pickle"
    with suppress(OSError):  # a read-only install builds them on each run
        tables.parent.mkdir(exist_ok=True)
    return Lark(shipped_text("grammars", name), parser="lalr", cache=str(tables), **options)
