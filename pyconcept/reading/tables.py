"""Which format a file is in, and the grid of one that is a table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice

from pyconcept.errors import InputError, Place
from pyconcept.reading.cells import Grid
from pyconcept.reading.options import Options
from pyconcept.reading.pipes import is_markdown_rule, read_markdown
from pyconcept.reading.source import Source

_HEAD = 200
# Enough of a statement to tell the language from a table, where the file's name does not.
_STATEMENT = r"""(?imx) ^[^\S\n]*+ (?:
      attribute \ (?: \ *+ " | [^,;\t|:\n]*+ : )
    | (?: target | ignore | forbid | require | only | allow | disallow | relation | world )
      \ ++ (?: [^\s,;]++ \ *+ (?: [:(=!<>\#] | $ | ,\ ) | " )
    | data \ ++ (?: ["“'] | \S+\.\w+ \ *+ $ )
    | max \ ++ (?: condition | rule | variable ) s? \ ++ \d
    | (?: background \s++ )? if \s (?: .* \b then \b | .* [=(] )
    | else \s .* =
    | [-+−–—]? \ *+ [<⟨〈‹＜] .* [>⟩〉›＞] [\ .,]*+ (?: \# | $ )
    | [-+−–—] \ *+ [<⟨〈‹＜] (?! [=\d] )
    | (?: [-+−–—] \ *+ )? (?: [\w-]++ | "[^"\n]*+" ) \( [^()\n]*+ \) \ *+ (?: [.\#] | $ )
)"""


def format_of(source: Source, options: Options) -> str:
    """`language`, `excel`, `arff`, `markdown` or `delimited`."""
    if source.suffix in (".xlsx", ".xlsm"):
        return "excel"
    if source.suffix in (".xls", ".ods", ".numbers", ".parquet", ".zip", ".gz", ".json"):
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
    if options.separator not in (None, "|"):
        return "delimited"
    tabular = source.suffix in (".csv", ".tsv", ".md", ".markdown")
    if not tabular and _is_language(code, source):
        return "language"
    return "markdown" if any(map(is_markdown_rule, head)) else "delimited"


def _is_language(code: list[str], source: Source) -> bool:
    if isinstance(source.content, str) and all("|" in line for line in code):
        return True  # a pasted table, in which # starts a comment
    return bool(re.search(_STATEMENT, "\n".join(line[:300] for line in code)))


def read_table(source: Source, kind: str, options: Options, known: Sequence[str] = ()) -> Grid:
    """`known` are names that its columns are expected to have."""
    if kind == "excel":
        from pyconcept.reading.excel import read_excel

        return read_excel(source, options, known)
    if kind == "arff":
        from pyconcept.reading.arff import read_arff

        return read_arff(source)
    if kind == "markdown":
        return read_markdown(source, options, known)
    from pyconcept.reading.delimited import read_delimited

    return read_delimited(source, options, known)
