"""A text that is being corrected, line by line.

Only an edited line is parsed again, and every line keeps the number that it has in the user's file.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

from pyconcept.core.text import fold
from pyconcept.errors import InputError
from pyconcept.read.dsl.corrections.correction import Edits
from pyconcept.read.dsl.document import Document
from pyconcept.read.dsl.grammar import continues_rule
from pyconcept.read.dsl.lines import example_rows, without_comment
from pyconcept.read.dsl.statements import (
    AttributeDeclaration,
    ExampleRows,
    Fact,
    Statement,
    TableRows,
    TargetDeclaration,
)
from pyconcept.read.dsl.transformer import ParsedText, read_statements
from pyconcept.read.source import Source

_QUOTED_OR_SPACES = re.compile(r'("[^"]*")|\s+')


class DraftText:
    """The lines of a text, and the statements of those that could be parsed."""

    def __init__(self, source: Source, text: str, statements: list[Statement]) -> None:
        self.source = source
        self._statements = list(statements)
        self._lines = text.split("\n")
        self.size = len(text)  # in characters

    def text(self, line: int) -> str:
        """Return a line as it now stands, or "" if there is none of that number."""
        return self._lines[line - 1] if 0 < line <= len(self._lines) else ""

    def code(self, line: int) -> str:
        """Return a line without its comment, and with single spaces outside quotes."""
        code = without_comment(self.text(line))
        return _QUOTED_OR_SPACES.sub(lambda found: found[1] or " ", code).strip()

    def indent(self, line: int) -> int:
        """Return the width of the space with which a line starts."""
        text = self.text(line).expandtabs(4)
        return len(text) - len(text.lstrip())

    def span(self, line: int) -> range:
        """Return the lines of the statement that a line is in. Only a rule has several."""
        first = last = line
        while continues_rule(self.code(first)) and (before := self._neighbour(first, -1)):
            first = before
        while (after := self._neighbour(last, 1)) and continues_rule(self.code(after)):
            last = after
        return range(first, last + 1)

    def _neighbour(self, line: int, step: int) -> int | None:
        """Return the nearest line in one direction that is not blank or a comment."""
        others = range(line + step, len(self._lines) + 1 if step > 0 else 0, step)
        return next(filter(self.code, others), None)

    def mentions(self, words: str, besides: int) -> bool:
        """Return whether some words occur on any line but one, in upper or lower case."""
        others = "\n".join([*self._lines[: besides - 1], *self._lines[besides:]])
        return bool(re.search(rf"(?im)^[^#\n]*?(?<!\w){re.escape(words)}(?!\w)", others))

    def has(self, pattern: str) -> bool:
        """Return whether a regular expression is found on any line."""
        return bool(re.search(pattern, "\n".join(self._lines)))

    @cached_property
    def document(self) -> Document:
        """The statements as they now stand."""
        return Document(self.source, list(self._statements))

    @property
    def declarations(self) -> list[AttributeDeclaration]:
        """The `attribute` lines."""
        return self.document.all(AttributeDeclaration)

    def declaration_of(self, name: str) -> AttributeDeclaration | None:
        """Return the `attribute` line for a name, in upper or lower case."""
        return next((d for d in self.declarations if fold(d.attribute.name) == fold(name)), None)

    @property
    def target(self) -> TargetDeclaration | None:
        """The first `target` line, if there is one."""
        return next(iter(self.document.all(TargetDeclaration)), None)

    @property
    def attribute_names(self) -> list[str]:
        """The declared attributes, other than the target."""
        names = [declaration.attribute.name for declaration in self.declarations]
        return [name for name in names if not (self.target and name == self.target.name)]

    @property
    def has_facts(self) -> bool:
        """Whether there are facts. `+ (a, b)` parses as one, but is meant as an example."""
        return any(fact.atom.name not in "+-" for fact in self.document.all(Fact))

    @property
    def target_relation(self) -> str | None:
        """The relation to learn: the declared target, or else that of the first example."""
        examples = (fact for fact in self.document.all(Fact) if fact.positive is not None)
        return self.target.name if self.target else next((e.atom.name for e in examples), None)

    def parsed(self, text: str, line: int) -> ParsedText:
        """Parse the text that would replace a line. Its rows are checked too."""
        parsed = ParsedText([], [])
        for part in filter(None, text.split("\n")):
            statements, errors = read_statements(part + "\n", self.source.name, line)
            parsed.statements.extend(statements)
            parsed.errors.extend([*errors, *row_syntax_errors(statements)])
        return parsed

    def apply(self, edits: Edits) -> None:
        """Replace some lines, and their statements."""
        self.__dict__.pop("document", None)
        for line, text in edits.items():
            self._lines[line - 1] = text
            self._split_run(line)
            self._split_run(line + 1)
            start = bisect_left(self._statements, line, key=_line_of)
            end = bisect_right(self._statements, line, key=_line_of)
            self._statements[start:end] = self.parsed(text, line).statements

    def _split_run(self, line: int) -> None:
        """If a run of rows goes on past the start of a line, make it two runs there."""
        position = bisect_left(self._statements, line, key=_line_of) - 1
        run = self._statements[position] if position >= 0 else None
        if not isinstance(run, ExampleRows | TableRows):
            return
        lines_before = line - run.place.line
        *before, after = run.text.split("\n", lines_before)
        if len(before) < lines_before:  # the run has ended by then
            return
        halves = [type(run)("\n".join(before), run.place)]
        if any(without_comment(text).strip() for text in after.split("\n")):
            halves.append(type(run)(after, run.place._replace(line=line, text=self.text(line))))
        self._statements[position : position + 1] = halves


def row_syntax_errors(statements: list[Statement]) -> list[InputError]:
    """Return the errors in the brackets and quotes of rows, which the parser keeps as text."""
    errors: list[InputError] = []
    for statement in statements:
        if isinstance(statement, ExampleRows):
            for _ in example_rows(statement, errors):
                pass
    return errors


def _line_of(statement: Statement) -> int:
    return statement.place.line
