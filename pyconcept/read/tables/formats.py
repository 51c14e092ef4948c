"""Which format a file is in, and the grid of one that is a table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice

from pyconcept.errors import InputError, Place
from pyconcept.options import ReadOptions
from pyconcept.read.source import Source
from pyconcept.read.tables.cells import Grid

_HEAD = 200
# Enough of a statement to tell the language from a table, where the file's name does not.
_STATEMENT = r"""(?ix)
      attribute \s (?: \s*+ ["“] | [^,;|:]*+ : )
    | table \s [^,;|]* \s (?: from \s++ ["“'] | key \s )
    | (?: data | triples ) \s++ (?: ["“'] | \S+\.\w+ $ )
    | (?: background \s++ )? if \s (?: .* \b then \b | [^,;]* [=(] )
    | else \s [^,;]* =
    | [<⟨〈‹＜] .* [>⟩〉›＞] [\s.,]*+ (?: \# | $ )
    | [-+−–—] \s*+ [<⟨〈‹＜] (?! = )
    | [\w.)]{0,8}+ [-+=:\s]*+ [<⟨〈‹＜] [^\W\d] [^<>]* \w [>⟩〉›＞] [-+,:\s]*+ \w*+ $
    | (?: [-+−–—] \s*+ )? (?: [\w-]++ | "[^"]*+" ) \( [^()]*+ \) \s*+ (?: [.\#] | $ )
"""
# These could as well start a cell, so they count only alone or beside a table with bars.
_KEYWORD = r"(?i)(target|ignore|forbid|require|only|(dis)?allow|relation|world|max) +[^\s|]"


def format_of(source: Source, options: ReadOptions) -> str:
    """`language`, `excel`, `parquet`, `arff`, `markdown` or `delimited`."""
    if source.suffix in (".xlsx", ".xlsm"):
        return "excel"
    if options["sheet"] is not None and source.suffix != ".concept":
        raise InputError("--sheet applies to .xlsx files", "Leave it out.", Place(source.name))
    if source.suffix == ".parquet":
        return "parquet"
    if source.suffix in (".db", ".db3", ".sqlite", ".sqlite3", ".sql"):
        mend = "Give a file that SQLite wrote. To make one from SQL: sqlite3 data.db < data.sql"
        raise InputError("the file is not an SQLite database", mend, Place(source.name))
    if source.suffix in (".xls", ".ods", ".numbers", ".zip", ".bz2", ".xz", ".json"):
        cause = f"{source.suffix} files are not read"
        raise InputError(cause, "Save the table as CSV or .xlsx.", Place(source.name))
    head = list(islice((line for line in source.lines() if line.strip()), _HEAD))
    if not head:
        mend = "Give it examples: a table, or rows such as + <sunny, warm>."
        raise InputError("the file is empty", mend, Place(source.name))
    if source.suffix == ".concept":
        return "language"
    code = [line.strip() for line in head if not line.lstrip().startswith(("%", "#", "```"))]
    if source.suffix == ".arff" or (code and code[0].lower().startswith(("@rel", "@attribute"))):
        return "arff"
    if options["separator"] not in (None, "|"):
        return "delimited"
    from pyconcept.read.tables.pipes import has_markdown_table

    table = "markdown" if has_markdown_table(head) else "delimited"
    if source.suffix in (".csv", ".tsv", ".tab") or (source.suffix, table) == (".md", "markdown"):
        return table
    return "language" if _is_language(head, code) else table


def _is_language(head: list[str], code: list[str]) -> bool:
    if any(re.match(_STATEMENT, line[:200] + line[200:][-200:]) for line in code):
        return True
    rest = [line for line in code if "|" not in line]
    if not all(re.match(_KEYWORD, line) or re.fullmatch(r"\+[-=+]+", line) for line in rest):
        return False
    # A table with bars and nothing else is the language's if it has comments or quotes.
    return (
        bool(rest) or not code or any(re.search(r'"|(^|\s)#[^|]*+$', line[-500:]) for line in head)
    )


def read_table(source: Source, kind: str, options: ReadOptions, known: Sequence[str] = ()) -> Grid:
    """`known` are names that its columns are expected to have."""
    if kind == "excel":
        from pyconcept.read.tables.excel import read_excel

        return read_excel(source, options, known)
    if kind == "parquet":
        from pyconcept.read.tables.parquet import read_parquet

        return read_parquet(source)
    if kind == "arff":
        from pyconcept.read.tables.arff import read_arff

        return read_arff(source)
    if kind == "markdown":
        from pyconcept.read.tables.pipes import read_markdown

        return read_markdown(source, options, known)
    from pyconcept.read.tables.delimited import read_delimited

    return read_delimited(source, options, known)
