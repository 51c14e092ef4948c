"""Weka's ARFF files, and KEEL's, which add @inputs and @outputs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from pyconcept.core.text import counted, tidy
from pyconcept.errors import InputError, Place
from pyconcept.read.source import Source, blaming
from pyconcept.read.tables.cells import Grid, Line, exact
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.names import Names

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_CELL = re.compile(rf"[,\t]\s*+(?:({_QUOTED}) *+(?![^,\t])|([^,\t]*+))")
_FIRST_FIELDS = {"d": "day", "M": "month", "y": "year"}
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]++)\s*+(\{{.*\}}|\w+.*)")
_CODE = re.compile(rf"(?:(?<![\w\\])(?:{_QUOTED})|[^%])*+")
_ROLES = re.compile(r"(?i)@(in|out)puts?\s(.*)")


def read_arff(source: Source) -> Grid:
    stripped = (_without_comment(line).strip() for line in source.lines())
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line)
    attributes: dict[str, Attribute] = {}
    roles: dict[str, list[str]] = {}
    for number, line in lines:
        place = Place(source.name, number, text=line)
        if line.lower() == "@data" and attributes:
            grid = Grid(source, list(attributes), header=True)
            grid.declared, grid.targets = attributes, roles.get("out", [])
            used = {*roles.get("in", attributes), *(grid.targets or grid.names[-1:])}
            grid.unused = [name for name in attributes if name not in used]
            grid.add(_rows(lines, list(attributes.values()), source), source)
            return grid
        if role := _ROLES.fullmatch(line):
            names = list(attributes)
            listed = (_unquoted(quoted or bare.strip()) for quoted, bare in _split(role[2]))
            with blaming(place):
                found = map(Names(names).find, filter(None, listed))
                roles.setdefault(role[1].lower(), []).extend(names[k] for k in found)
        elif not line.lower().startswith("@relation"):
            attribute = _attribute(line, place)
            if attributes.setdefault(attribute.name, attribute) is not attribute:
                raise InputError(f"{attribute.name} is declared twice", "Rename one.", place)
    mend = "An ARFF file has @attribute lines, then @data, then the rows."
    raise InputError("there is no @data line", mend, Place(source.name))


def _without_comment(line: str) -> str:
    return _CODE.match(line)[0] if "%" in line else line  # type: ignore[index]


def _attribute(line: str, place: Place) -> Attribute:
    if not (found := _ATTRIBUTE.fullmatch(line)):
        mend = "Before @data, write lines such as: @attribute sky {sunny, rainy}"
        raise InputError("this line is not an ARFF declaration", mend, place)
    name, kind = _unquoted(found[1]), re.split(r"[\s\[]", found[2])[0].lower()
    if kind.startswith("{"):
        cells = (_unquoted(q) if q else tidy(bare) for q, bare in _split(found[2][1:-1]))
        values = tuple(dict.fromkeys(filter(None, cells)))
        return Attribute(name, "nominal", values, declared=bool(values))
    if kind in ("numeric", "real", "integer"):
        return Attribute(name, "number")
    # A date's pattern is Java's, such as dd/MM/yyyy. One without a whole day is text.
    fields = re.sub("[^dMy]", "", found[2][len(kind) :])
    if kind == "date" and (set(fields) == set("dMy") or not found[2][len(kind) :].strip()):
        first = "" if fields.startswith("yyyy") else _FIRST_FIELDS.get(fields[:1], "")
        return Attribute(name, "date", first=first)
    if kind in ("string", "date"):
        return Attribute(name)
    mend = "Use numeric, real, integer, string, date or a list of values in braces."
    raise InputError(f'attributes of type "{kind}" are not read', mend, place)


def _split(text: str) -> list[tuple[str, str]]:
    return _CELL.findall("," + re.sub(r"\t\s*+,", ",", text))


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[0] not in "'\"" or text[-1] != text[0]:
        return text
    escapes = {"n": "\n", "t": "\t", "r": "\r"}
    return re.sub(r"\\(.)", lambda found: escapes.get(found[1], found[1]), text[1:-1])


def _cells(text: str) -> list[str]:
    if "'" in text or '"' in text or "\t" in text:
        return [exact(_unquoted(quoted)) if quoted else bare for quoted, bare in _split(text)]
    return text.split(",")


def _rows(
    lines: Iterable[tuple[int, str]], attributes: list[Attribute], source: Source
) -> Iterator[Line]:
    for number, line in lines:
        if line.startswith("{"):
            mend = "Write the rows in full, as Weka's SparseToNonSparse filter does."
            raise InputError("sparse ARFF rows are not read", mend, source.place(number))
        cells = _cells(line.replace("<null>", "?"))
        if len(cells) == len(attributes) + 1 and not cells[-1]:
            cells.pop()
        if len(cells) != len(attributes):
            raise InputError(
                f"this row has {counted(len(cells), 'value')}, not {len(attributes)}",
                "Give one for each @attribute, with ? for a missing one, and no weight.",
                source.place(number),
            )
        yield number, cells
