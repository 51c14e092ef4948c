"""The attributes, values, relations and constants of a text, which completion and hover look up.

A text that is being typed nearly always has an error, so this uses whichever statements and rows
can be read, and does not depend on a finished `Dataset`.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from pyconcept.core.text import fold
from pyconcept.errors import InputError
from pyconcept.read.dsl import statements as said
from pyconcept.read.dsl.document import Document
from pyconcept.read.options import reading_options
from pyconcept.read.tables.cells import meaning
from pyconcept.tables.attribute import Attribute


class ColumnEntry(NamedTuple):
    """An attribute or the target, with the number of rows that have each value."""

    attribute: Attribute
    counts: Counter[str]
    is_target: bool = False

    def values(self) -> list[str]:
        """Return the declared values, or else those in the rows."""
        if self.attribute.values or self.attribute.numeric:
            return list(self.attribute.values)
        return list(self.counts)


class RelationEntry(NamedTuple):
    """A relation, with its argument types if they are declared.

    `counts` has its facts under None, and its positive and negative examples under True and False.
    """

    name: str
    types: tuple[str, ...]
    counts: Counter[bool | None]


class Vocabulary:
    """The words of a document.

    Attributes
    ----------
    columns : list of ColumnEntry
        The columns in the order of the table, or of the declarations.
    relations : dict
        Each `RelationEntry`, by its case-folded name.
    constants : Counter
        How often each constant occurs in a fact or an example.
    """

    def __init__(self, document: Document) -> None:
        self.columns = [] if document.relational else _columns(document)
        self.relations: dict[str, RelationEntry] = {}
        self.constants = Counter[str]()
        for name, types, _, _ in document.all(said.RelationDeclaration):
            self.relations[fold(name)] = RelationEntry(name, types, Counter())
        for positive, atom, _ in document.all(said.Fact):
            self._relation(atom).counts[positive] += 1
            self.constants.update(word.text for word in atom.arguments)
        for rule in document.all(said.RelationalRule):
            self._relation(rule.head)

    def _relation(self, atom: said.Predication) -> RelationEntry:
        if (key := fold(atom.name)) not in self.relations:
            self.relations[key] = RelationEntry(atom.name, ("_",) * len(atom.arguments), Counter())
        return self.relations[key]

    def column(self, name: str) -> ColumnEntry | None:
        """Return the column that has a name, in upper or lower case."""
        return next(
            (c for c in self.columns if c.attribute.name.casefold() == name.casefold()), None
        )

    def cell_column(self, position: int, in_row: bool) -> ColumnEntry | None:
        """Return the column of a cell. In a `<…>` row, the class comes last."""
        columns = sorted(self.columns, key=lambda c: c.is_target) if in_row else self.columns
        return columns[position] if 0 <= position < len(columns) else None


def _columns(document: Document) -> list[ColumnEntry]:
    if document.has_examples:
        with suppress(InputError):
            lenient = Document(document.source, document.statements, row_errors=[])
            grid, plan = lenient.examples(reading_options())
            target = len(grid.names) - 1 if plan.target is None else plan.target
            return [
                ColumnEntry(
                    plan.declared.get(k) or Attribute(name),
                    Counter(filter(None, map(meaning, grid.columns[k]))),
                    k == target,
                )
                for k, name in enumerate(grid.names)
            ]
    declared = {d.attribute.name: d.attribute for d in document.all(said.AttributeDeclaration)}
    columns = {name: ColumnEntry(attribute, Counter()) for name, attribute in declared.items()}
    for name, classes, _ in document.all(said.TargetDeclaration)[:1]:
        columns[name] = ColumnEntry(Attribute(name, values=classes), Counter(), is_target=True)
    for rule in document.all(said.TableRule):  # a file of rules needs no declarations
        named = [(c.left.text, word.text) for c in rule.body or () for word in c.right]
        for name, value in [*named, (rule.target, rule.label)]:
            entry = ColumnEntry(Attribute(name), Counter(), is_target=name == rule.target)
            columns.setdefault(name, entry).counts[value] += 0  # it is a value, but is in no row
    return list(columns.values())
