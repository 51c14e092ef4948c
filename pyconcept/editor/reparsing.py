"""Parsing a text again after an edit, without parsing its unchanged rules again.

Rows and facts are parsed in runs, which is fast. A rule takes a dozen tokens, so a file with
thousands of them takes seconds. But a rule on one line means the same wherever that line stands.
So the rules of the last version are looked up by their lines, and the parser gets the rest.
"""

from __future__ import annotations

from typing import Any

from pyconcept.errors import Place
from pyconcept.read.dsl.grammar import rule_continuation
from pyconcept.read.dsl.statements import RelationalRule, Statement, TableRule
from pyconcept.read.dsl.transformer import ParsedText, read_statements


class Reparser:
    """Parses successive versions of one file, and finds what `read_statements` would."""

    def __init__(self) -> None:
        self._rules: dict[str, Statement] = {}  # the last version's, by the text of their lines

    def parse(self, text: str, source: str) -> ParsedText:
        """Parse a text that ends in a newline. `source` is the name that places get."""
        statements: list[Statement] = []
        unparsed: list[str] = []  # the lines, with a blank one in place of each reused rule
        joined: set[int] = set()  # the lines of the rules that take several
        goes_on = False  # whether the next line of code starts with AND or THEN
        end = -1  # the position of the newline that ends the current line
        for number, line in enumerate(text.split("\n"), 1):
            end += len(line) + 1
            if line.lstrip()[:1] not in ("", "#"):
                continues = goes_on
                goes_on = bool(rule_continuation(text, end))
                if continues or goes_on:
                    joined.add(number)
                elif rule := self._rules.get(line):
                    statements.append(rule if rule.place.line == number else _moved(rule, number))
                    line = ""
            unparsed.append(line)
        parsed = read_statements("\n".join(unparsed), source)
        statements = sorted([*statements, *parsed.statements], key=lambda one: one.place.line)
        self._rules = {
            one.place.text: one
            for one in statements
            if isinstance(one, TableRule | RelationalRule) and one.place.line not in joined
        }
        return ParsedText(statements, parsed.errors)


def _moved(record: Any, line: int) -> Any:
    """Return a statement, or a tuple inside one, with all its places on another line.

    It calls `tuple.__new__` because the constructor of a `NamedTuple` is several times slower.
    """
    if type(record) is Place:
        source, _, column, text, width = record
        return tuple.__new__(Place, (source, line, column, text, width))
    parts = [_moved(part, line) if isinstance(part, tuple) else part for part in record]
    return tuple.__new__(type(record), parts)
