"""Extensions: a user's own ASP constraints, given with the option `extend`.

An extension may read a fixed *vocabulary* of atoms, which describe one rule, and forbid rules by
constraints. For example, `:- uses("Sky"), uses("Wind").` forbids any rule that tests both.

The text is checked before clingo sees it, so that it can't run a script, read a file or overflow.
Its own predicates get a prefix, so that they can't collide with those of `asp/`. It is then
grounded under a limit on its size, and clingo's messages become errors that point into the user's
text.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import clingo
from clingo import ast

from pyconcept.core.effort import Effort
from pyconcept.errors import InputError, Place, did_you_mean
from pyconcept.solver.arithmetic import CheckedArithmetic, too_large
from pyconcept.solver.facts import INT_MAX
from pyconcept.solver.rule_counter import size_guard

MAX_GROUND_RULES = 2_000_000  # of one extension; a larger one is refused
MAX_NESTING = 100  # brackets and operators above any part of a term

Predicate = tuple[str, int]

_PREFIX = "user_"
# Comments and strings, whose contents are not code.
_INERT = re.compile(r'%\*.*?\*%|%[^\n]*|"(?:\\["\\n]|[^"\\\n])*"', re.DOTALL)
# Scripts, includes, an unclosed block comment, calls of Python, and characters outside ASCII.
_REFUSED = re.compile(r"#(?:script|include)|%\*|@(?=\s*_*[a-z]\w*\s*\()|[^\t-\r -~]")
_NUMBER = re.compile(r"(?<![\w'])(?:0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+|[1-9][0-9]*)")
# Operators, brackets and separators, from which `_too_deep` bounds the depth of a term.
_STRUCTURE = re.compile(r"\*\*|\.\.|[-+*/\\^?&~|(),;:.]")
# A message from clingo: its line, its column, its kind and its text.
_MESSAGE = re.compile(r"<string>:(\d+):(\d+)[-:\d]*: (error|info|warning|note): (.*)", re.DOTALL)
_KEPT = (ast.ASTType.Rule, ast.ASTType.Defined)
_DROPPED = (ast.ASTType.Comment, ast.ASTType.ShowSignature, ast.ASTType.ShowTerm)


class Use(NamedTuple):
    """One occurrence of an atom. Each argument is kept as text, such as `"Sky"`, `V` or `_`."""

    name: str
    arguments: tuple[str, ...]
    place: Place
    in_head: bool


@dataclass(frozen=True)
class Extension:
    """The text of an extension, its file's name, and the predicates that it may read."""

    text: str
    source: str = "<extension>"
    vocabulary: frozenset[Predicate] = frozenset()

    @staticmethod
    def of(given: str | os.PathLike[str] | Extension, words: Collection[Predicate]) -> Extension:
        """Return a checked extension from a path, or from ASP text (a string that holds `:-`)."""
        if isinstance(given, Extension):
            text, source = given.text, given.source
        elif isinstance(given, str) and ":-" in given:
            text, source = given, "<extension>"
        elif not isinstance(given, str | os.PathLike):
            raise InputError(f"{given!r} is not an extension", "Give a path, or ASP text.")
        else:
            source = os.fspath(given)
            try:
                text = Path(source).read_text("utf-8-sig")
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", "it is not UTF-8 text")
                raise InputError(
                    f"the extension can't be read: {cause}", "Name an ASP file.", Place(source)
                ) from None
        extension = Extension(text, source, frozenset(words))
        extension._check_vocabulary()
        return extension

    def __reduce__(self) -> tuple[object, ...]:
        return Extension, (self.text, self.source, self.vocabulary)  # syntax trees can't pickle

    def as_option(self) -> str:
        """Return a text that the option `extend` takes for this extension, and not for a path."""
        return self.text if ":-" in self.text else f"{self.text}\n% :-"

    def place(self, line: int, column: int = 0, width: int = 1) -> Place:
        """Return the place of a line and a column in the text, for an error."""
        lines = self.text.split("\n")
        return Place(self.source, line, column, "".join(lines[line - 1 : line]), width)

    def parsed(self) -> list[ast.AST]:
        """Return the syntax tree of each statement."""
        self._check_text()
        parsed: list[ast.AST] = []
        messages: list[str] = []
        try:
            ast.parse_string(self.text, parsed.append, logger=lambda _, m: messages.append(m))
        except RuntimeError:
            raise self._explained(messages) from None
        return parsed[1:]

    @cached_property
    def statements(self) -> list[ast.AST]:
        """The rules and `#const` definitions. Anything that could steer the search is refused."""
        parsed = self.parsed()
        for statement in parsed:
            if statement.ast_type not in (*_KEPT, *_DROPPED, ast.ASTType.Definition):
                raise InputError(
                    "an extension holds only rules, constraints and #const",
                    "Remove this statement.",
                    self._place_of(statement),
                )
        return [s for s in parsed if s.ast_type not in _DROPPED]

    @cached_property
    def _code(self) -> str:
        """The text with its comments and strings replaced by spaces, so positions stay the same."""
        return _INERT.sub(lambda found: re.sub(r"[^\n\0]", " ", found[0]), self.text)

    def _check_text(self) -> None:
        """Refuse text that would be unsafe even to parse."""
        # Parsing alone would follow #include, and stray characters would crash the logger.
        code = self._code
        if found := _REFUSED.search(code):
            suggestion = 'Write plain rules in one file, with names in "straight quotes".'
            raise InputError(f"{found[0]} is not allowed here", suggestion, self._place_at(found))
        if found := _too_deep(code):
            cause = f"brackets and operators nest deeper than {MAX_NESTING}"
            raise InputError(cause, "Split the term; #sum adds many.", self._place_at(found))
        for found in _NUMBER.finditer(code):
            if len(found[0]) > 40 or int(found[0], 0) > INT_MAX:
                raise too_large(self._place_at(found))
        for found in _INERT.finditer(self.text):
            # Block comments nest, and hide % lines, in ways that the pattern above doesn't follow.
            if found[0].startswith("%*") and "%" in found[0][2:-2]:
                place = self.place(self.text.count("\n", 0, found.start()) + 1)
                raise InputError("a block comment holds a %", "Use % line comments.", place)

    @cached_property
    def uses(self) -> list[Use]:
        """Every occurrence of an atom in the text."""
        found = []
        for rule in self.statements:
            if rule.ast_type == ast.ASTType.Rule:
                derived = list(derived_atoms(rule.head))
                for atom in _atoms(rule):
                    in_head = any(atom.location == head.location for head in derived)
                    arguments = tuple(map(str, atom.arguments))
                    found.append(Use(atom.name, arguments, self._place_of(atom), in_head))
        return found

    def _check_vocabulary(self) -> None:
        """Refuse an atom that nothing defines, and a rule that derives the vocabulary."""
        own = {(use.name, len(use.arguments)) for use in self.uses if use.in_head}
        own |= {(s.name, s.arity) for s in self.statements if s.ast_type == ast.ASTType.Defined}
        words = sorted(f"{name}/{arity}" for name, arity in self.vocabulary)
        for use in self.uses:
            signature = (use.name, len(use.arguments))
            word = f"{use.name}/{len(use.arguments)}"
            if use.in_head and signature in self.vocabulary:
                suggestion = "Give your own predicate another name, or write a constraint (:- …)."
                raise InputError(f"{word} can be read but not derived", suggestion, use.place)
            if signature not in own and signature not in self.vocabulary:
                suggestion = f"{did_you_mean(word, words)}The vocabulary is: {', '.join(words)}."
                raise InputError(f"nothing defines {word}", suggestion, use.place)

    def renamed(self) -> list[ast.AST]:
        """Return the statements with a prefix on each of the user's predicates and constants."""
        constants = {s.name for s in self.statements if s.ast_type == ast.ASTType.Definition}
        return list(map(_Renamer(self.vocabulary, constants), self.statements))

    def ground(self, control: clingo.Control, messages: list[str], effort: Effort) -> None:
        """Ground the base program, and then the extension under a limit on its size."""
        control.ground([("base", [])])
        guard = size_guard("the extension", MAX_GROUND_RULES, effort, Place(self.source))
        control.register_observer(guard)
        nowhere = ast.Location(ast.Position("", 1, 1), ast.Position("", 1, 1))
        large = any(int(number, 0) > INT_MAX // 2 for number in _NUMBER.findall(self._code))
        arithmetic = CheckedArithmetic(self._place_of, large=large)
        try:
            with ast.ProgramBuilder(control) as builder:
                for statement in [ast.Program(nowhere, "extension", []), *self.renamed()]:
                    builder.add(arithmetic.rewritten(statement))
            control.ground([("extension", [])], arithmetic)
        except RuntimeError:
            raise self._explained(messages) from None
        # clingo drops a rule whose arithmetic is undefined, which would change the answer unseen.
        if undefined := [m for m in messages if "operation undefined" in m and "<string>" in m]:
            raise self._explained(undefined)

    def _place_at(self, found: re.Match[str]) -> Place:
        """Return the place of a match in the text."""
        line = self.text.count("\n", 0, found.start()) + 1
        column = found.start() - self.text.rfind("\n", 0, found.start())
        return self.place(line, column, len(found[0]))

    def _place_of(self, node: ast.AST) -> Place:
        """Return the place of a node of the syntax tree."""
        begin, end = node.location.begin, node.location.end
        return self.place(begin.line, begin.column, max(1, end.column - begin.column))

    def _explained(self, messages: Sequence[str]) -> InputError:
        """Return clingo's first error message as an `InputError` with a place."""
        found = [match for text in messages if (match := _MESSAGE.match(text))]
        if not found:
            return InputError("clingo refused the extension", "Check it.", Place(self.source))
        line, column, _, cause = min(found, key=lambda match: match[3] != "error").groups()
        suggestion = "Correct the rule; each one ends with a full stop."
        if unsafe := re.findall(r"note: '(\w+)' is unsafe", cause):
            cause = f"the variable {unsafe[0]} is unsafe"
            suggestion = "Let it occur in a body atom that has no `not`."
        elif cause.startswith("operation undefined"):
            cause = "this arithmetic is undefined"
            suggestion = "Values are strings; compute on ranks."
        place = self.place(min(int(line), self.text.rstrip().count("\n") + 1), int(column))
        return InputError(cause.splitlines()[0], suggestion, place)


def check_program(text: str, source: str) -> None:
    """Refuse an edited program that does not parse, or that would run code or read a file."""
    Extension(text, source).parsed()


def _too_deep(code: str) -> re.Match[str] | None:
    """Return the place where a term nests too deeply, or None.

    Parsing and walking a syntax tree are recursive, so a very deep one would crash the process.
    This bounds the height of each term without parsing: every operator or bracket adds at most one
    level.
    """
    operators = 0  # in the current term
    inner = 0  # the height of the highest bracket in that term
    highest = 0  # the height of the highest earlier term within the same brackets
    outer: list[tuple[int, int, int]] = []  # those three, for each bracket that is still open
    for found in _STRUCTURE.finditer(code):
        if found[0] == "(":
            outer.append((operators, inner, highest))
            operators = inner = highest = 0
        elif found[0] == ")" and outer:
            height = max(highest, operators + inner) + 1
            operators, inner, highest = outer.pop()
            inner = max(inner, height)
        elif found[0] in (",", ";", ":", "."):
            operators, inner, highest = 0, 0, max(highest, operators + inner)
        else:
            operators += 1
        if len(outer) + operators + inner > MAX_NESTING:
            return found
    return None


def _children(node: ast.AST) -> Iterator[ast.AST]:
    for key in node.child_keys:
        child = getattr(node, key)
        yield from [child] if isinstance(child, ast.AST) else child or ()


def _atoms(node: ast.AST, in_atom: bool = False) -> Iterator[ast.AST]:
    """Yield the atoms below a node of a syntax tree."""
    if in_atom and node.ast_type == ast.ASTType.Function:
        yield node
    else:
        for child in _children(node):
            yield from _atoms(child, in_atom or node.ast_type == ast.ASTType.SymbolicAtom)


def derived_atoms(head: ast.AST) -> Iterator[ast.AST]:
    """Yield the atoms that a rule's head can make true, leaving out those in its conditions."""
    if head.ast_type == ast.ASTType.Literal:
        yield from _atoms(head) if head.sign == ast.Sign.NoSign else ()
    elif head.ast_type == ast.ASTType.ConditionalLiteral:
        yield from derived_atoms(head.literal)
    else:
        for child in _children(head):
            yield from derived_atoms(child)


class _Renamer(ast.Transformer):
    """Puts a prefix on the predicates that are not `kept`, and on the given constants."""

    def __init__(self, kept: Collection[Predicate], constants: Collection[str]) -> None:
        self.kept, self.constants = kept, constants

    def visit_SymbolicAtom(self, node: ast.AST) -> ast.AST:
        return node.update(symbol=self(node.symbol, True))

    def visit_Function(self, node: ast.AST, in_atom: bool = False) -> ast.AST:
        own = in_atom and (node.name, len(node.arguments)) not in self.kept
        return node.update(name=(_PREFIX if own else "") + node.name, **self.visit_children(node))

    def visit_SymbolicTerm(self, node: ast.AST, _: bool = False) -> ast.AST:
        if str(node) not in self.constants:
            return node
        return node.update(symbol=clingo.Function(_PREFIX + str(node)))

    def visit_Definition(self, node: ast.AST) -> ast.AST:
        return node.update(name=_PREFIX + node.name, **self.visit_children(node))

    def visit_Defined(self, node: ast.AST) -> ast.AST:
        return node.update(name=_PREFIX + node.name)
