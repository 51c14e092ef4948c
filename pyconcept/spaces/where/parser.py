"""Parsing the text of a query into a `Formula`, with its names checked against the data.

`grammars/where.lark` finds the tests and the connectives. What each test is about, its operand, is
then read by the space, in the same way as if the user had given it to `classify` or to `in`. Any
error is shown with carets under the faulty part of the query.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

from lark import Lark, Token, Tree, UnexpectedInput

from pyconcept.core.shipped import shipped_parser
from pyconcept.core.text import plainest_number
from pyconcept.errors import InputError, Place, did_you_mean, listing, option
from pyconcept.read.dsl.grammar import terminal, unquote
from pyconcept.spaces.where import tree

T = TypeVar("T")

MAX_NESTING = 50  # brackets and NOTs inside one another
MAX_LENGTH = 100_000  # characters

_TESTS = ("uses", "has", "covers", "size", "mistakes", "generalizes", "specializes")
_SPELLINGS = {"==": "=", "≤": "<=", "≥": ">="}


class OperandReaders(NamedTuple):
    """How one space reads the operands of a query. Each function may raise `InputError`."""

    name: Callable[[str], str]  # for `uses`: an attribute or a relation, as the data spells it
    conditions: Callable[[str], tuple[Any, ...]]  # for `has`
    instance: Callable[[str], Any]  # for `covers`
    hypothesis: Callable[[str], Any]  # for `generalizes` and `specializes`


@cache
def _parser() -> Lark:
    return shipped_parser("where.lark", start="query")


def parse_query(text: object, readers: OperandReaders) -> tree.Formula:
    """Return the formula that a text spells, or raise `InputError`."""
    if not isinstance(text, str):
        raise InputError(f"a {type(text).__name__} is not a query", "Give text, such as size <= 2.")
    if len(text) > MAX_LENGTH:
        cause = f"the query has {len(text):,} characters, and the limit is {MAX_LENGTH:,}"
        raise InputError(cause, "Use fewer tests.")
    builder = _FormulaBuilder(re.sub(r"\s", " ", text), readers)
    try:
        parsed = _parser().parse(builder.text)
    except UnexpectedInput as error:
        raise builder.syntax_error(error) from None
    return builder.formula(parsed)


class _FormulaBuilder:
    """Turns the parse tree of one query into a formula, or into an error that points into it."""

    def __init__(self, text: str, readers: OperandReaders) -> None:
        self.text, self._readers = text, readers

    def formula(self, node: Tree[Token], depth: int = 0) -> tree.Formula:
        """Return the formula of a node that lies inside `depth` brackets and NOTs."""
        children: list[Any] = node.children
        first, readers = children[0], self._readers
        match node.data:
            case "all_of" | "any_of":
                parts = tuple(self.formula(child, depth) for child in children)
                return tree.AllOf(parts) if node.data == "all_of" else tree.AnyOf(parts)
            case "group" | "negation":
                if depth == MAX_NESTING:
                    cause = f"the query is nested more than {MAX_NESTING} deep"
                    suggestion = "Use fewer brackets and NOTs inside one another."
                    raise InputError(cause, suggestion, self._place(first.start_pos))
                inner = self.formula(children[1], depth + 1)
                return inner if node.data == "group" else tree.Not(inner)
            case "size" | "mistakes":
                kind = tree.Size if node.data == "size" else tree.Mistakes
                return kind(_SPELLINGS.get(first, str(first)), plainest_number(float(children[1])))
            case "uses":
                return tree.Uses(self._read(first, lambda name: readers.name(_unquoted(name))))
            case "has":
                return tree.Has(self._read(first, readers.conditions))
            case "covers":
                return tree.Covers(self._read(first, readers.instance), str(first))
        hypothesis = self._read(first, lambda text: readers.hypothesis(_unquoted(text)))
        return (tree.Generalizes if node.data == "generalizes" else tree.Specializes)(hypothesis)

    def _read(self, operand: Token, read: Callable[[str], T]) -> T:
        """Return what an operand stands for. A reader's error gets its place in the query."""
        text = str(operand)
        start = operand.start_pos or 0
        if text[0] == "(" and text[-1] == ")":
            text = text[1:-1]
            start = start + 1
        try:
            return read(text)
        except InputError as error:
            place = self._place(start, len(text))
            own = error.place
            # The reader may have put the operand inside a longer text, such as a whole rule.
            offset = own.column - 1 - own.text.find(text) if own and text in own.text else -1
            if own and 0 <= offset < len(text):
                place = self._place(start + offset, min(own.width, len(text) - offset))
            cause, suggestion = error.cause, error.mend
            if offset >= len(text):  # the fault shows only in what the reader put after it
                cause = f'"{text}" is not a whole condition'
                suggestion = "Write one as in a rule, such as Sky = sunny or Mother(y, x)."
            if lone := re.search(rf"(?i)\s((?:not\s+)?(?:{'|'.join(_TESTS)}))\s", text):
                suggestion = f'Is AND or OR missing before "{lone[1]}"? {suggestion}'
            raise InputError(cause, suggestion, place) from None

    def _place(self, position: int, width: int = 1) -> Place:
        return Place(option("where"), 0, position + 1, self.text, width)

    def syntax_error(self, error: Any) -> InputError:
        """Return Lark's `UnexpectedInput` with a cause and a suggestion."""
        is_at_end = getattr(error, "token", None) is not None and error.token.type == "$END"
        position = len(self.text.rstrip()) if is_at_end else error.pos_in_stream
        found = "".join(re.findall(r"[\w.]+|\S", self.text[position : position + 100])[:1])
        cause = f'"{found}" is not expected here' if found else "the query ends too soon"
        expected = error.interactive_parser.accepts()
        if "_USES" in expected:
            is_condition = re.match(r"[^()<>=!]+[<>=!(]", self.text[position:])
            hint = did_you_mean(found, _TESTS) or ('Put "has" before it. ' if is_condition else "")
            suggestion = f"{hint}A test begins with one of: {listing(_TESTS)}."
        elif "OPERAND" in expected:
            suggestion = "Say what the test is about, as in: uses Wind AND has Sky = sunny"
        elif expected & {"COMPARISON", "NUMBER"}:
            suggestion = "Write one of < <= = >= > and then a number, as in: size <= 2"
        elif "_CLOSE" in expected:
            suggestion = "Write AND or OR, or close the bracket."
        elif found in "()":
            suggestion = 'This bracket has no partner. Put a name that holds one in "quotes".'
        else:
            suggestion = "Join two tests with AND or OR."
        return InputError(cause, suggestion, self._place(position, len(found)))


def _unquoted(text: str) -> str:
    """Return what a text stands for if all of it is in quotes, and otherwise the text."""
    return unquote(text) if terminal("QUOTED").fullmatch(text) else text.strip()
