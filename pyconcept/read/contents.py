"""From a source of text, or a workbook, to the examples or rules that it holds."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from pyconcept.core.text import counted
from pyconcept.errors import InputError, Place
from pyconcept.options import ReadOptions
from pyconcept.read.dsl.document import Document
from pyconcept.read.dsl.statements import (
    Allow,
    Maximum,
    Restriction,
    TableDeclaration,
    TableRule,
    Triples,
)
from pyconcept.read.options import (
    refuse_for_relations,
)
from pyconcept.read.source import Source
from pyconcept.read.tables.cells import unused_name
from pyconcept.read.tables.datasets import Plan, grid_dataset
from pyconcept.read.tables.formats import format_of, read_table
from pyconcept.tables.column import Column
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.logic import Program, Task
    from pyconcept.tables.rule_list import RuleList


def read_source(
    source: Source, options: ReadOptions, rules: bool
) -> Dataset | RuleList | Task | Program:
    kind = format_of(source, options)
    if options["triples"] and source.suffix != ".concept":
        document: Document | None = Document(source, [Triples(None, Place(source.name))])
    else:
        document = Document(source) if kind == "language" else None
    if document and document.relational:
        from pyconcept.read.dsl.relational import build

        if not document.all(TableDeclaration):
            refuse_for_relations(options, source.name)
        return build(document, options, rules)
    if options["world"]:
        mend = "Relational rules and --world apply to facts such as Mother(mary, ann)."
        raise InputError("this file holds no facts", mend, Place(source.name))
    if document:
        return _read_document(document, options, rules)
    grid = read_table(source, kind, options)
    if not grid.lines and len(grid.names) > 1 and kind != "arff":
        mend = "Add examples. If this line is one, say --no-header."
        raise InputError("the table has a header and no rows", mend, source.place(1))
    return grid_dataset(grid, Plan(), options)


def _read_document(document: Document, options: ReadOptions, rules: bool) -> Dataset | RuleList:
    if not document.statements:
        mend = "Give it examples: a table, or rows such as + <sunny, warm>."
        raise InputError("the file holds only comments", mend, Place(document.source.name))
    written = len(document.all(TableRule))
    if not written and not (rules and not document.has_examples):
        return _dataset(document, options)
    from pyconcept.read.dsl.table_rules import read_bias, read_rules

    if not document.has_examples:
        model = read_rules(document)
        read_bias(document, model.attributes, ())
        return model
    data = _dataset(document, options)
    if rules:
        return read_rules(document, data.attributes)
    note = f"The file also holds {counted(written, 'rule')}, which only predict and score use."
    return replace(data, notes=(*data.notes, note))


def _dataset(document: Document, options: ReadOptions) -> Dataset:
    data = grid_dataset(*document.examples(options), options)
    if not any(map(document.all, (Restriction, Maximum, Allow))):
        return data
    from pyconcept.read.dsl.table_rules import attributes_of_bias, read_bias

    if not data.attributes and not document.has_examples:
        attributes = attributes_of_bias(document)
        columns = tuple(Column.of(attribute, ()) for attribute in attributes)
        target = replace(
            data.target, name=unused_name(data.target.name, [a.name for a in attributes])
        )
        data = replace(data, attributes=attributes, columns=columns, target=target)
    return replace(data, bias=read_bias(document, data.attributes, data.ignored))
