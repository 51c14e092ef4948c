"""A user's own ASP constraints: read, checked, and added to a program."""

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

MAX_GROUND_RULES = 2_000_000
MAX_NESTING = 100  # brackets and operators above any part of a term

Predicate = tuple[str, int]

_PREFIX = "user_"
_INERT = re.compile(r'%\*.*?\*%|%[^\n]*|"(?:\\["\\n]|[^"\\\n])*"', re.DOTALL)
_REFUSED = re.compile(r"#(?:script|include)|%\*|@(?=\s*_*[a-z]\w*\s*\()|[^\t-\r -~]")
_NUMBER = re.compile(r"(?<![\w'])(?:0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+|[1-9][0-9]*)")
_STRUCTURE = re.compile(r"\*\*|\.\.|[-+*/\\^?&~|(),;:.]")
_MESSAGE = re.compile(r"<string>:(\d+):(\d+)[-:\d]*: (error|info|warning|note): (.*)", re.DOTALL)
_KEPT = (ast.ASTType.Rule, ast.ASTType.Defined)
_DROPPED = (ast.ASTType.Comment, ast.ASTType.ShowSignature, ast.ASTType.ShowTerm)


class Use(NamedTuple):
    """One atom of an extension. An argument is its text, such as `"Sky"`, `V` or `_`."""

    name: str
    arguments: tuple[str, ...]
    place: Place
    in_head: bool


@dataclass(frozen=True)
class Extension:
    """ASP text over a vocabulary. Its own predicates are kept apart from those of `asp/`."""

    text: str
    source: str = "<extension>"
    vocabulary: frozenset[Predicate] = frozenset()

    @staticmethod
    def of(given: str | os.PathLike[str] | Extension, words: Collection[Predicate]) -> Extension:
        """A checked extension from a path, or from ASP text (a string that holds `:-`)."""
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
        extension._check_words()
        return extension

    def __reduce__(self) -> tuple[object, ...]:
        return Extension, (self.text, self.source, self.vocabulary)  # syntax trees can't pickle

    def as_option(self) -> str:
        """Return a text that the option `extend` takes for this extension, and not for a path."""
        return self.text if ":-" in self.text else f"{self.text}\n% :-"

    def place(self, line: int, column: int = 0, width: int = 1) -> Place:
        lines = self.text.split("\n")
        return Place(self.source, line, column, "".join(lines[line - 1 : line]), width)

    def parsed(self) -> list[ast.AST]:
        """The syntax tree of each statement."""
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
        """The rules, with constants filled in. Anything that could change the search is refused."""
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
        """The text with its comments and strings blanked."""
        return _INERT.sub(lambda found: re.sub(r"[^\n\0]", " ", found[0]), self.text)

    def _check_text(self) -> None:
        # Parsing alone would follow #include, and stray characters would crash the logger.
        code = self._code
        if found := _REFUSED.search(code):
            mend = 'Write plain rules in one file, with names in "straight quotes".'
            raise InputError(f"{found[0]} is not allowed here", mend, self._place_at(found))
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
        """Every atom in the text."""
        found = []
        for rule in self.statements:
            if rule.ast_type == ast.ASTType.Rule:
                derived = list(derived_atoms(rule.head))
                for atom in _atoms(rule):
                    in_head = any(atom.location == head.location for head in derived)
                    arguments = tuple(map(str, atom.arguments))
                    found.append(Use(atom.name, arguments, self._place_of(atom), in_head))
        return found

    def _check_words(self) -> None:
        own = {(use.name, len(use.arguments)) for use in self.uses if use.in_head}
        own |= {(s.name, s.arity) for s in self.statements if s.ast_type == ast.ASTType.Defined}
        words = sorted(f"{name}/{arity}" for name, arity in self.vocabulary)
        for use in self.uses:
            signature = (use.name, len(use.arguments))
            word = f"{use.name}/{len(use.arguments)}"
            if use.in_head and signature in self.vocabulary:
                mend = "Give your own predicate another name, or write a constraint (:- …)."
                raise InputError(f"{word} can be read but not derived", mend, use.place)
            if signature not in own and signature not in self.vocabulary:
                mend = f"{did_you_mean(word, words)}The vocabulary is: {', '.join(words)}."
                raise InputError(f"nothing defines {word}", mend, use.place)

    def renamed(self) -> list[ast.AST]:
        """The statements, with a prefix on each predicate and constant of the user's own."""
        constants = {s.name for s in self.statements if s.ast_type == ast.ASTType.Definition}
        return list(map(_Renamer(self.vocabulary, constants), self.statements))

    def ground(self, control: clingo.Control, messages: list[str], effort: Effort) -> None:
        """Ground the base program, then this one under a guard on its size."""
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
        line = self.text.count("\n", 0, found.start()) + 1
        column = found.start() - self.text.rfind("\n", 0, found.start())
        return self.place(line, column, len(found[0]))

    def _place_of(self, node: ast.AST) -> Place:
        begin, end = node.location.begin, node.location.end
        return self.place(begin.line, begin.column, max(1, end.column - begin.column))

    def _explained(self, messages: Sequence[str]) -> InputError:
        found = [match for text in messages if (match := _MESSAGE.match(text))]
        if not found:
            return InputError("clingo refused the extension", "Check it.", Place(self.source))
        line, column, _, cause = min(found, key=lambda match: match[3] != "error").groups()
        mend = "Correct the rule; each one ends with a full stop."
        if unsafe := re.findall(r"note: '(\w+)' is unsafe", cause):
            cause = f"the variable {unsafe[0]} is unsafe"
            mend = "Let it occur in a body atom that has no `not`."
        elif cause.startswith("operation undefined"):
            cause, mend = "this arithmetic is undefined", "Values are strings; compute on ranks."
        place = self.place(min(int(line), self.text.rstrip().count("\n") + 1), int(column))
        return InputError(cause.splitlines()[0], mend, place)


def check_program(text: str, source: str) -> None:
    """Refuse an edited program that does not parse, or that would run code or read a file."""
    Extension(text, source).parsed()


def _too_deep(code: str) -> re.Match[str] | None:
    """Where a term's tree may grow too high for the recursion that parses and walks it."""
    outer: list[tuple[int, int, int]] = []
    operators = inner = highest = 0  # of this term; its highest bracket; the terms before it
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
    if in_atom and node.ast_type == ast.ASTType.Function:
        yield node
    else:
        for child in _children(node):
            yield from _atoms(child, in_atom or node.ast_type == ast.ASTType.SymbolicAtom)


def derived_atoms(head: ast.AST) -> Iterator[ast.AST]:
    """The atoms that a head can make true, without those in its conditions."""
    if head.ast_type == ast.ASTType.Literal:
        yield from _atoms(head) if head.sign == ast.Sign.NoSign else ()
    elif head.ast_type == ast.ASTType.ConditionalLiteral:
        yield from derived_atoms(head.literal)
    else:
        for child in _children(head):
            yield from derived_atoms(child)


class _Renamer(ast.Transformer):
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
