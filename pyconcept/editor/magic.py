"""The cell magic `%%concept`, which `%load_ext pyconcept` adds to IPython and Jupyter."""

from __future__ import annotations

import keyword
import sys
from typing import Any

from IPython.core.error import UsageError
from IPython.display import display

from pyconcept.errors import InputError, printable
from pyconcept.read.dsl.slips import read_with_slips
from pyconcept.read.options import reading_options
from pyconcept.read.source import TextSource


def register(shell: Any) -> None:
    """Add the magic to an IPython shell."""

    def concept(line: str, cell: str) -> None:
        """Read the cell as a dataset or as rules, bind the result to a name, and display it.

        Usage: %%concept NAME

        The name may be left out. Line numbers in messages count `%%concept` as line 1. The cell
        may name files in the working directory, as in `data "weather.csv"`.
        """
        name = line.strip()
        if name and (not name.isidentifier() or keyword.iskeyword(name)):
            raise UsageError(f"{name!r} can't be the name of a variable. Write: %%concept NAME")
        source = TextSource("cell", "\n" + cell, base=".", encoding=None)
        try:
            reading = read_with_slips(source, reading_options())
        except InputError as error:
            # IPython shows a UsageError without a traceback, and it still stops "Run All".
            raise UsageError(str(error)) from None
        for note in getattr(reading.result, "notes", ()):
            print(printable(note), file=sys.stderr)
        for slip in reading.slips:
            print(slip.error, file=sys.stderr)
        if name:
            shell.user_ns[name] = reading.result
        display(reading.result)  # type: ignore[no-untyped-call]

    shell.register_magic_function(concept, "cell")
