"""What the language server knows about one version of a file.

`Analysis` reads the text as `pyconcept check` would, but only ever as the language, and it opens
only small files inside the text's own folder. So it never starts Prolog or any other program.
"""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import Literal, NamedTuple

from pyconcept.editor.hints import Hint, count_hints
from pyconcept.editor.reparsing import Reparser
from pyconcept.editor.vocabulary import Vocabulary
from pyconcept.errors import Faults, InputError, Place
from pyconcept.read.contents import read_parsed
from pyconcept.read.dsl.document import Document, whole_text
from pyconcept.read.dsl.slips import find_slips
from pyconcept.read.dsl.transformer import ParsedText
from pyconcept.read.files import Loaded
from pyconcept.read.options import reading_options
from pyconcept.read.source import Source, TextSource
from pyconcept.tables.dataset import Dataset

_LARGEST_FILE = 5_000_000  # bytes in a file that the text names, which is read after each change
_TOO_LARGE = "this file is too large to be checked as you type"


class Message(NamedTuple):
    """An error, or a likely slip, or a remark."""

    severity: Literal["error", "warning", "information"]
    error: InputError


class _EditorSource(TextSource):
    def beside(self, path: str, place: Place) -> Source:
        source = super().beside(path, place)
        with source.binary() as stream:
            if len(stream.read(_LARGEST_FILE + 1)) > _LARGEST_FILE:
                raise InputError(_TOO_LARGE, "Run pyconcept check on this file.", place)
        return source


class Analysis:
    """A text with its messages. Everything else is worked out when it is first asked for.

    `path` is that of the text's file, or None if it has never been saved. `reparser` is the one
    that parsed the file's earlier versions, if there were any.
    """

    def __init__(self, text: str, path: str | None, reparser: Reparser | None = None) -> None:
        self.text = text
        self.lines = re.split(r"\r\n?|\n", text)
        folder = os.path.dirname(path) if path else ""
        base = folder if os.path.isdir(folder) else None
        self.source = _EditorSource(os.path.basename(path or "untitled"), text, base, None)
        self.result: Loaded | None = None
        self.messages: list[Message] = []
        parsed, options = ParsedText([], []), reading_options()
        try:
            parsed = (reparser or Reparser()).parse(whole_text(self.source), self.source.name)
            if parsed.statements or parsed.errors:  # a new file is not an error
                self.result = read_parsed(self.source, parsed, options, rules=False)
        except InputError as failure:
            errors = failure.args if isinstance(failure, Faults) else [failure]
            self.messages = [
                Message("information" if error.cause == _TOO_LARGE else "error", error)
                for error in errors
            ]
        self.document = Document(self.source, parsed.statements)
        if self.result is not None:
            slips = find_slips(self.document, self.result, options)
            self.messages = [Message("warning", slip.error) for slip in slips]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The names and values in the text, as far as it can be read."""
        return Vocabulary(self.document)

    @cached_property
    def hints(self) -> list[Hint]:
        """How many hypotheses are left after each example of a table."""
        return count_hints(self.document, self.result) if isinstance(self.result, Dataset) else []
