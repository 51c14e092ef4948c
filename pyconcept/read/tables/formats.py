"""Telling which format a source is in, and calling the reader for a table.

A name's extension usually settles it. Otherwise the first lines do: above all, they show whether a
text is in the language or is a table. To add a format of table, write a module that returns a
`Grid`, and name it in `format_of` and in `read_table`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from typing import Literal

from pyconcept.errors import InputError, Place, option
from pyconcept.options import ReadOptions
from pyconcept.read.source import Source
from pyconcept.read.tables.grid import Grid

Format = Literal["language", "rdf", "excel", "parquet", "arff", "markdown", "delimited"]

RDF_SYNTAXES = {".nt": "nt", ".ttl": "turtle", ".nq": "nquads", ".trig": "trig"}  # as in rdflib
_OTHER_RDF = (".rdf", ".owl", ".jsonld", ".n3")  # these can tell a parser to load other documents
_BINARY_TABLES: dict[str, Format] = {".xlsx": "excel", ".xlsm": "excel", ".parquet": "parquet"}
_DATABASES = (".db", ".db3", ".sqlite", ".sqlite3", ".sql")
_NOT_READ = (".xls", ".ods", ".numbers", ".zip", ".json")
_DELIMITED = (".csv", ".tsv", ".tab")

_HEAD_LINES = 200  # lines that are looked at
_LINE_ENDS = 200  # characters that are looked at, at each end of a line
_START_BYTES = 2**16  # bytes that show whether a file holds saved rules

# The start of a statement that no row of a table is likely to have. The last four choices are
# for `<sunny, warm>`, `+ <sunny`, a textbook's `x1 = <sunny, warm> +`, and a fact.
_STATEMENT = r"""(?ix)
      attribute \s (?: \s*+ ["“] | [^,;|:]*+ : )
    | table \s [^,;|]* \s (?: from \s++ ["“'] | key \s )
    | (?: data | triples ) \s++ (?: ["“'] | \S+\.\w+ $ )
    | (?: background \s++ )? if \s (?: .* \b then \b | [^,;]* [=(] )
    | else \s (?: "(?:[^"\\]|\\.)*+" \s*+ | [^,;]* ) =
    | [<⟨〈‹＜] .* [>⟩〉›＞] [\s.,]*+ (?: \# | $ )
    | [-+−–—] \s*+ [<⟨〈‹＜] (?! = )
    | [\w.)]{0,8}+ [-+=:\s]*+ [<⟨〈‹＜] [^\W\d] [^<>]* \w [>⟩〉›＞] [-+,:\s]*+ \w*+ $
    | (?: [-+−–—] \s*+ )? (?: [\w-]++ | "[^"]*+" ) \( [^()]*+ \) \s*+ (?: [.\#] | $ )
"""
# These could as well start a cell, so they count only alone or beside a table with bars.
_KEYWORD = r"(?i)(target|ignore|forbid|require|only|(dis)?allow|relation|world|max) +[^\s|]"
# The lines with which saved rules can begin, exactly as they are written.
_NAME = r'(?:"(?:[^"\\]|\\.)*+"|[-\w./+]++)'
_SAVED_LINE = (
    rf"attribute {_NAME}: |target {_NAME}(?:: |$)|table {_NAME} key |relation {_NAME}\("
    rf"|stored {_NAME}(?: as | \(|: )|(?:background )?IF .* THEN |ELSE {_NAME} = |allow \w+$"
)
# A directive of Turtle, or three terms of N-Triples with a full stop.
_RDF_LINE = (
    r"@(?:prefix|base) .*<|(?:PREFIX|BASE) .*<\S*>"
    r'|(?:<[^\s<>]*>|_:\S+) +<[^\s<>]*> +(?:<[^\s<>]*>|_:\S+|".*"\S*?) *\.$'
)
_BARE_TRIPLE = r"\w[^\s:<]*(?:\s+[^\s:<]+){2}\s*\.?"  # a table, although its name says RDF
_TABBED_TRIPLE = r"<[^\s<>]*>\t<[^\s<>]*>\t"


def format_of(source: Source, options: ReadOptions) -> Format:
    """Return the format of a source, or raise `InputError` if it is one that is not read."""
    suffix = source.suffix
    place = Place(source.name)
    if suffix != ".concept" and _holds_saved_rules(source):
        return "language"
    if options["sheet"] is not None and suffix not in (".xlsx", ".xlsm", ".concept"):
        raise InputError(f"{option('sheet')} applies to .xlsx files", "Leave it out.", place)
    if suffix in _BINARY_TABLES:
        return _BINARY_TABLES[suffix]
    _refuse_by_name(suffix, place)
    head = list(islice((line for line in source.lines() if line.strip()), _HEAD_LINES))
    if not head:
        suggestion = "Give it examples: a table, or rows such as + <sunny, warm>."
        raise InputError("the file is empty", suggestion, place)
    if suffix == ".concept":
        return "language"
    code = [line.strip() for line in head if not line.lstrip().startswith(("%", "#", "```"))]
    first = code[0][: 10 * _LINE_ENDS] if code else ""
    is_rdf_by_name = suffix in RDF_SYNTAXES and not re.fullmatch(_BARE_TRIPLE, first)
    if is_rdf_by_name or (suffix not in _DELIMITED and re.match(_RDF_LINE, first)):
        return "rdf"
    if suffix == ".arff" or first.lower().startswith(("@rel", "@attribute")):
        return "arff"
    if options["separator"] not in (None, "|") or re.match(_TABBED_TRIPLE, first):
        return "delimited"
    from pyconcept.read.tables.pipes import has_markdown_table

    table: Format = "markdown" if has_markdown_table(head) else "delimited"
    if suffix in _DELIMITED or (suffix, table) == (".md", "markdown"):
        return table
    return "language" if _is_language(head, code) else table


def _holds_saved_rules(source: Source) -> bool:
    """Return whether a source begins as saved rules do. They may be saved under any name."""
    with source.binary() as file:
        start = file.read(_START_BYTES).decode(errors="replace")
    statements = (line for line in start.splitlines() if line and not line.startswith("#"))
    first_two = list(islice(statements, 2))
    is_truncated = len(start.encode()) >= _START_BYTES  # then one statement may be all that shows
    is_enough = len(first_two) == 2 or is_truncated or any(" THEN " in line for line in first_two)
    return is_enough and bool(first_two) and all(re.match(_SAVED_LINE, s) for s in first_two)


def _refuse_by_name(suffix: str, place: Place) -> None:
    if suffix in _DATABASES:  # a real one is recognised before it gets here
        suggestion = (
            "Give a file that SQLite wrote. To make one from SQL: sqlite3 data.db < data.sql"
        )
        raise InputError("the file is not an SQLite database", suggestion, place)
    if suffix in _NOT_READ:
        raise InputError(f"{suffix} files are not read", "Save the table as CSV or .xlsx.", place)
    if suffix in _OTHER_RDF:
        suggestion = "Save the graph as Turtle (.ttl) or N-Triples (.nt)."
        raise InputError(f"{suffix} files are not read", suggestion, place)


def _is_language(head: list[str], code: list[str]) -> bool:
    """Return whether a text is in the language. `code` is its `head` without the comments."""
    ends = (line[:_LINE_ENDS] + line[_LINE_ENDS:][-_LINE_ENDS:] for line in code)
    if any(re.match(_STATEMENT, line) for line in ends):
        return True
    without_bars = [line for line in code if "|" not in re.sub('"[^"]*"', "", line)]
    border = r"\+[-=+]+"
    if not all(re.match(_KEYWORD, line) or re.fullmatch(border, line) for line in without_bars):
        return False
    if without_bars or not code:
        return True
    # A table with bars and nothing else is in the language if it has comments or quotes.
    return any(re.search(r'"|(^|\s)#[^|]*+$', line[-500:]) for line in head)


def read_table(
    source: Source, kind: Format, options: ReadOptions, known: Sequence[str] = ()
) -> Grid:
    """Return the table in a source. `known` are names that its columns are expected to have.

    A source that seemed to be in the language is read as delimited text.
    """
    if kind == "rdf":
        suggestion = f'Use it as the data itself, or name it in a line: triples "{source.name}"'
        raise InputError("this file holds a graph, not a table", suggestion, Place(source.name))
    if kind == "excel":
        from pyconcept.read.tables.excel import read_excel

        return read_excel(source, options, known)
    if kind == "parquet":
        from pyconcept.read.tables.arrow import read_parquet

        return read_parquet(source)
    if kind == "arff":
        from pyconcept.read.tables.arff import read_arff

        return read_arff(source)
    if kind == "markdown":
        from pyconcept.read.tables.pipes import read_markdown

        return read_markdown(source, options, known)
    from pyconcept.read.tables.delimited import read_delimited

    return read_delimited(source, options, known)
