"""Weka's ARFF files, and KEEL's, which add `@inputs` and `@outputs`.

Such a file declares its columns, and then lists its rows:

    @attribute sky {sunny, rainy}
    @attribute temp numeric
    @data
    sunny, 21.5
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from pyconcept.core.text import counted, tidy
from pyconcept.errors import InputError, Place
from pyconcept.read.source import Source, blaming
from pyconcept.read.tables.cells import exact
from pyconcept.read.tables.grid import Grid, Line
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.names import Names

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# A separator, and then a quoted cell or a bare one.
_CELL = re.compile(rf"[,\t]\s*+(?:({_QUOTED}) *+(?![^,\t])|([^,\t]*+))")
# A name, and then a list of values in braces or a type.
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]++)\s*+(\{{.*\}}|\w+.*)")
# A line up to the first % that is outside quotes, where a comment starts.
_BEFORE_COMMENT = re.compile(rf"(?:(?<![\w\\])(?:{_QUOTED})|[^%])*+")
_INPUTS_OR_OUTPUTS = re.compile(r"(?i)@(in|out)puts?\s(.*)")
_DATE_FIELDS = {"d": "day", "M": "month", "y": "year"}  # in Java's patterns, such as dd/MM/yyyy
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def read_arff(source: Source) -> Grid:
    """Return the table in an ARFF file, with its declarations."""
    stripped = (_without_comment(line).strip() for line in source.lines())
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line)
    attributes: dict[str, Attribute] = {}
    roles: dict[str, list[str]] = {}  # the names that are listed as "in" and as "out"
    for number, line in lines:
        place = Place(source.name, number, text=line)
        if line.lower() == "@data" and attributes:
            grid = Grid(source, list(attributes), header=True)
            grid.declared, grid.targets = attributes, roles.get("out", [])
            used = {*roles.get("in", attributes), *(grid.targets or grid.names[-1:])}
            grid.unused = [name for name in attributes if name not in used]
            grid.add(_rows(lines, len(attributes), source), source)
            return grid
        if role := _INPUTS_OR_OUTPUTS.fullmatch(line):
            names = list(attributes)
            listed = (_unquoted(quoted or bare.strip()) for quoted, bare in _split(role[2]))
            with blaming(place):
                positions = map(Names(names).find, filter(None, listed))
                roles.setdefault(role[1].lower(), []).extend(names[k] for k in positions)
        elif not line.lower().startswith("@relation"):
            attribute = _attribute(line, place)
            if attributes.setdefault(attribute.name, attribute) is not attribute:
                raise InputError(f"{attribute.name} is declared twice", "Rename one.", place)
    suggestion = "An ARFF file has @attribute lines, then @data, then the rows."
    raise InputError("there is no @data line", suggestion, Place(source.name))


def _without_comment(line: str) -> str:
    found = "%" in line and _BEFORE_COMMENT.match(line)
    return found[0] if found else line


def _attribute(line: str, place: Place) -> Attribute:
    """Return the attribute that an `@attribute` line declares."""
    if not (found := _ATTRIBUTE.fullmatch(line)):
        suggestion = "Before @data, write lines such as: @attribute sky {sunny, rainy}"
        raise InputError("this line is not an ARFF declaration", suggestion, place)
    name = _unquoted(found[1])
    declaration = found[2]
    if declaration.startswith("{"):
        cells = (_unquoted(q) if q else tidy(bare) for q, bare in _split(declaration[1:-1]))
        values = tuple(dict.fromkeys(filter(None, cells)))
        return Attribute(name, "nominal", values, declared=bool(values))
    kind = re.split(r"[\s\[]", declaration)[0].lower()
    if kind in ("numeric", "real", "integer"):
        return Attribute(name, "number")
    pattern = declaration[len(kind) :].strip()
    fields = re.sub("[^dMy]", "", pattern)
    if kind == "date" and (not pattern or set(fields) == set("dMy")):
        first = "" if fields.startswith("yyyy") else _DATE_FIELDS.get(fields[:1], "")
        return Attribute(name, "date", first=first)
    if kind in ("string", "date"):  # a date whose pattern has no whole day is text
        return Attribute(name)
    suggestion = "Use numeric, real, integer, string, date or a list of values in braces."
    raise InputError(f'attributes of type "{kind}" are not read', suggestion, place)


def _split(text: str) -> list[tuple[str, str]]:
    """Return a pair for each cell of a list: its text if it is quoted, and its text if not."""
    return _CELL.findall("," + re.sub(r"\t\s*+,", ",", text))


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[0] not in "'\"" or text[-1] != text[0]:
        return text
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text[1:-1])


def _cells(text: str) -> list[str]:
    if "'" in text or '"' in text or "\t" in text:
        return [exact(_unquoted(quoted)) if quoted else bare for quoted, bare in _split(text)]
    return text.split(",")


def _rows(lines: Iterable[tuple[int, str]], width: int, source: Source) -> Iterator[Line]:
    for number, line in lines:
        if line.startswith("{"):
            suggestion = "Write the rows in full, as Weka's SparseToNonSparse filter does."
            raise InputError("sparse ARFF rows are not read", suggestion, source.place(number))
        cells = _cells(line.replace("<null>", "?"))  # which is KEEL's mark for a missing value
        if len(cells) == width + 1 and not cells[-1]:  # a comma at the end of the line
            cells.pop()
        if len(cells) != width:
            raise InputError(
                f"this row has {counted(len(cells), 'value')}, not {width}",
                "Give one for each @attribute, with ? for a missing one, and no weight.",
                source.place(number),
            )
        yield number, cells
