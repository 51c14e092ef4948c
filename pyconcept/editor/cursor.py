"""Answers about the position of the cursor: what could be typed there, and what is under it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from pyconcept.core.text import counted, fold, show, show_name
from pyconcept.editor.highlighting import Highlight, Role, line_tokens, pieces
from pyconcept.editor.vocabulary import ColumnEntry, RelationEntry, Vocabulary
from pyconcept.errors import Place
from pyconcept.read.dsl.grammar import keywords_among, read_word, statement_keywords, terminal
from pyconcept.read.dsl.lines import without_comment
from pyconcept.tables.attribute import OPEN_DOMAINS

_MOST_COMPLETIONS = 500
_CAPITALISED = ("if", "then", "else", "and", "not", "in", "true")  # as printed rules have them
# The attribute whose value comes next, as in `Sky = ` or `Sky IN {sunny, `.
_COMPARED = r'(?i)("[^"]*"|[\w-]+)(?:\(\w*\))?(?:\s*(?:[!<>=]?=|[<>≠≤≥])|\s+in\s*\{[^}]*)\s*$'
_FACT_START = r"\s*(?:[-+]|[\w-]+\s*\()"  # a sign, or a name and its opening bracket
_KEYWORD_HELP = {
    "attribute": "Declares a column: a list `a, b`, an order `a < b`, a taxonomy `a(b, c)`, "
    "a range `0..10`, or `number`, `date` or `text`.",
    "target": "Names what is to be learned. The first class listed is the positive one.",
    "ignore": "Leaves columns out.",
    "data": "Reads examples from a table, by a path relative to this file.",
    "if": "Starts a rule: `IF Sky = sunny AND X > 2 THEN Play = yes`.",
    "else": "Gives the class of the rows that no rule covers.",
    "background": "Marks a rule as given knowledge, which learned rules may use.",
    "forbid": "Keeps attributes, conditions or relations out of what is learned.",
    "require": "Makes every hypothesis use these attributes, conditions or relations.",
    "only": "Forbids every attribute or relation that is not listed.",
    "max": "Limits the `conditions` or `variables` in a rule, or the number of `rules`.",
    "allow": "Lets rules use a feature, such as `negation`, `sets` or `recursion`.",
    "disallow": "Keeps rules from using a feature.",
    "relation": "Declares the type of each argument of a relation.",
    "table": "Declares a table of a database, with its key and its links.",
    "triples": "Reads the facts of a graph from a file.",
    "world": "Says whether an example that is not listed is negative (`closed`) or not (`open`).",
}


class Proposal(NamedTuple):
    """A word that could be typed, with a short description."""

    text: str
    role: Role
    detail: str = ""


def completions(line: str, column: int, vocabulary: Vocabulary) -> tuple[int, list[Proposal]]:
    """Return where the word at the cursor starts, and the words that could stand there."""
    before = line[:column]
    if without_comment(before) != before:
        return column, []
    is_in_quotes = before.count('"') % 2 == 1
    unfinished_word = r'"[^"]*$' if is_in_quotes else r"(?<![\w.-])\w[\w.-]*+$"
    typed = re.search(unfinished_word, before)
    start = typed.start() if typed else column
    return start, _candidates(line, start, vocabulary)[:_MOST_COMPLETIONS]


def _candidates(line: str, start: int, vocabulary: Vocabulary) -> list[Proposal]:
    """Return the words that could stand at a position, for any kind of line."""
    before = line[:start]
    if _is_row(line):
        return _values(_cell_column(line, start, vocabulary))
    if not before.strip():
        return [*_keywords(statement_keywords()), *_relations(vocabulary)]
    if not re.match(_FACT_START, before):
        return _candidates_in_statement(before, vocabulary)
    if before.count("(") > before.count(")"):  # among the arguments
        return [Proposal(show(constant), "value") for constant in vocabulary.constants]
    return _relations(vocabulary)


def _candidates_in_statement(before: str, vocabulary: Vocabulary) -> list[Proposal]:
    """Return the words that could follow the start of a declaration, a rule or a bias statement."""
    tokens, expected, _ = line_tokens(before)
    types = [token.type for token in tokens]
    is_declaration = types[:1] == ["_ATTRIBUTE"]
    if is_declaration and types[2:] == ["COLON"]:
        return [Proposal(kind, "kind") for kind in OPEN_DOMAINS]
    if (column := _compared_column(before, vocabulary)) is not None:
        return _values(column)
    keywords = _keywords(keywords_among(expected))
    takes_name = "QUOTED" in expected  # wherever a name may stand, it may have quotes
    if is_declaration or not takes_name:
        return keywords
    takes_target = bool(types) and types[-1] in ("_THEN", "_ELSE", "_TARGET")
    attributes = [
        Proposal(show_name(entry.attribute.name), "attribute", entry.attribute.domain()[:100])
        for entry in vocabulary.columns
        if entry.is_target == takes_target
    ]
    return [*attributes, *_relations(vocabulary), *keywords]


def _relations(vocabulary: Vocabulary) -> list[Proposal]:
    relations = vocabulary.relations.values()
    return [Proposal(show_name(one.name), "relation", _signature(one)) for one in relations]


def _keywords(words: Iterable[str]) -> list[Proposal]:
    return [Proposal(w.upper() if w in _CAPITALISED else w, "keyword") for w in words]


def _values(column: ColumnEntry | None) -> list[Proposal]:
    if column is None:
        return []
    return [Proposal(show(value), "value", column.attribute.name) for value in column.values()]


def _is_row(line: str) -> bool:
    return bool(terminal("TABLE_ROWS").match(line) or terminal("ROW_START").match(line))


def _cell_column(line: str, position: int, vocabulary: Vocabulary) -> ColumnEntry | None:
    """Return the column of the cell at a position in a row."""
    before = terminal("QUOTED").sub("", line[:position])
    if terminal("TABLE_ROWS").match(line):
        bars = before.count("|") - line.lstrip().startswith("|")
        return vocabulary.cell_column(bars, in_row=False)
    is_after_row = bool(re.search(r"[\w?]>", before))
    return vocabulary.cell_column(before.count(",") + is_after_row, in_row=True)


def _compared_column(before: str, vocabulary: Vocabulary) -> ColumnEntry | None:
    """Return the column whose value would follow a text such as `IF Sky = `, if there is one."""
    found = re.search(_COMPARED, before[-200:])
    return vocabulary.column(found[1].strip('"')) if found else None


def _signature(relation: RelationEntry) -> str:
    return f"{show_name(relation.name)}({', '.join(relation.types)})"


def hover_text(line: str, column: int, vocabulary: Vocabulary) -> str | None:
    """Return a description in Markdown of the word at a position, if there is one to give."""
    piece = next((piece for piece in pieces(line) if piece.start <= column < piece.end), None)
    if piece is None or piece.role in ("comment", "punctuation", "operator"):
        return None
    word = read_word(line[piece.start : piece.end], Place("")).text
    if piece.role == "keyword":
        return _KEYWORD_HELP.get(word.lower())
    if relation := vocabulary.relations.get(fold(word)):
        return _about_relation(relation)
    if word in vocabulary.constants and piece.role != "variable":
        return f"{_code(show(word))}A constant, used {counted(vocabulary.constants[word], 'time')}."
    owner = _owner(line, piece, vocabulary)
    named = vocabulary.column(word)
    is_header_cell = named is owner
    if named and (piece.role == "attribute" or is_header_cell):
        return _about_column(named)
    return _about_value(word, owner) if owner else None


def _owner(line: str, piece: Highlight, vocabulary: Vocabulary) -> ColumnEntry | None:
    """Return the column that a value belongs to, in a row, a condition or a declaration."""
    if _is_row(line):
        return _cell_column(line, piece.start, vocabulary)
    compared = _compared_column(line[: piece.start], vocabulary)
    if compared or piece.role == "attribute":
        return compared
    names = (line[p.start : p.end].strip('"') for p in pieces(line) if p.role == "attribute")
    return vocabulary.column(next(names, ""))


def _about_relation(relation: RelationEntry) -> str:
    counts = relation.counts
    nouns = {None: "fact", True: "positive example", False: "negative example"}
    numbers = [counted(counts[sign], noun) for sign, noun in nouns.items() if counts[sign]]
    return f"{_code(_signature(relation))}{', '.join(numbers) or 'It has no facts here.'}"


def _about_column(entry: ColumnEntry) -> str:
    attribute = entry.attribute
    declaration = str(attribute)
    if entry.is_target:
        declaration = "target" + declaration.removeprefix("attribute")
    has_known_domain = attribute.declared or attribute.numeric or attribute.values
    if not has_known_domain:
        declaration = declaration.partition(":")[0]
    rows = entry.counts.total()
    different = counted(len(entry.counts), "different value")
    usage = f"{different} in {counted(rows, 'example')}." if rows else ""
    return _code(declaration[:500]) + usage


def _about_value(word: str, entry: ColumnEntry) -> str:
    name = show_name(entry.attribute.name)
    if word == "?":
        return _code(f"{name} IS MISSING")
    rows = sum(count for value, count in entry.counts.items() if fold(value) == fold(word))
    path = " < ".join(map(show, entry.attribute.lineage(word)))
    shown = f"{name} = {show(word)}" + (f"    # {path}" if " < " in path else "")
    total = entry.counts.total()
    return _code(shown) + (f"Written in {rows:,} of {counted(total, 'example')}." if total else "")


def _code(text: str) -> str:
    """Return a Markdown block, in which the user's names can't be taken for markup."""
    return f"```concept\n{text}\n```\n"
