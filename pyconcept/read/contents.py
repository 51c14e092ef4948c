"""From a `Source` to the examples or the rules that it holds.

This is where the formats part ways. A table goes to `tables/`. A text in the language is parsed
into a `Document`, whose statements show whether it holds relational data, a table of examples, or
rules. A graph is treated as a document with one `triples` statement.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from pyconcept.core.text import counted, show_name
from pyconcept.errors import InputError, Place, SeveralTargets, option
from pyconcept.options import ReadOptions
from pyconcept.read.dsl.document import Document, whole_text
from pyconcept.read.dsl.statements import (
    Allow,
    Maximum,
    Restriction,
    TableDeclaration,
    TableRule,
    Triples,
)
from pyconcept.read.options import refuse_for_relations
from pyconcept.read.source import Source
from pyconcept.read.tables.datasets import Plan, grid_dataset
from pyconcept.read.tables.formats import format_of, read_table
from pyconcept.read.tables.grid import unused_name
from pyconcept.tables.column import Column
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.logic import Program, Task
    from pyconcept.read.dsl.transformer import ParsedText
    from pyconcept.tables.rule_list import RuleList


def read_source(
    source: Source, options: ReadOptions, rules: bool
) -> Dataset | RuleList | Task | Program:
    """Return what a source holds. Of both examples and rules, `rules` asks for the rules."""
    kind = format_of(source, options)
    if kind == "rdf" or (options["triples"] and source.suffix != ".concept"):
        return _read_document(Document(source, [Triples(None, Place(source.name))]), options, rules)
    if kind == "language":
        from pyconcept.read.dsl.transformer import read_statements  # Lark loads slowly

        return read_parsed(source, read_statements(whole_text(source), source.name), options, rules)
    _refuse_world(source, options)
    grid = read_table(source, kind, options)
    if not grid.lines and len(grid.names) > 1 and kind != "arff":
        suggestion = f"Add examples. If this line is one, say {option('header', False)}."
        raise InputError("the table has a header and no rows", suggestion, source.place(1))
    if len(grid.names) in (3, 4):
        from pyconcept.read.triples import refuse_graph_as_table

        refuse_graph_as_table(grid, options)
    return grid_dataset(grid, Plan(), options)


def read_parsed(
    source: Source, parsed: ParsedText, options: ReadOptions, rules: bool
) -> Dataset | RuleList | Task | Program:
    """Return what a text in the language holds, or raise all its errors at once."""
    read = partial(_read_document, options=options, rules=rules)
    failure = None
    if not parsed.errors:
        try:
            return read(Document(source, parsed.statements))
        except SeveralTargets:
            raise  # this is a question about the options, which the caller may answer
        except InputError as error:
            failure = error
    from pyconcept.read.dsl.corrections.diagnosis import diagnose

    raise diagnose(source, parsed, failure, read, options)


def _read_document(
    document: Document, options: ReadOptions, rules: bool
) -> Dataset | RuleList | Task | Program:
    """Return what some statements hold. The first error among them is raised."""
    if not document.relational:
        _refuse_world(document.source, options)
        return _read_tabular(document, options, rules)
    from pyconcept.read.dsl.relational import build

    if not document.all(TableDeclaration):
        refuse_for_relations(options, document.source.name)
    return build(document, options, rules)


def _refuse_world(source: Source, options: ReadOptions) -> None:
    if options["world"]:
        suggestion = (
            f"Relational rules and {option('world')} apply to facts such as Mother(mary, ann)."
        )
        raise InputError("this file holds no facts", suggestion, Place(source.name))


def _read_tabular(document: Document, options: ReadOptions, rules: bool) -> Dataset | RuleList:
    """Return the table of examples, or the rule list, that a text in the language states."""
    if not document.statements:
        suggestion = "Give it examples: a table, or rows such as + <sunny, warm>."
        raise InputError("the file holds only comments", suggestion, Place(document.source.name))
    rule_count = len(document.all(TableRule))
    if not rule_count and not (rules and not document.has_examples):
        return _dataset(document, options)
    from pyconcept.read.dsl.table_rules import read_bias, read_rules

    if not document.has_examples:
        model = read_rules(document)
        read_bias(document, model.attributes, ())
        return model
    data = _dataset(document, options)
    if rules:
        return read_rules(document, data.attributes)
    note = f"The file also holds {counted(rule_count, 'rule')}, which only predict and score use."
    return replace(data, notes=(*data.notes, note))


def _dataset(document: Document, options: ReadOptions) -> Dataset:
    """Return a document's examples, with its bias."""
    data = document.with_sign_doubt(grid_dataset(*document.examples(options), options), options)
    declared = document.attributes().get(data.target.name)
    if declared and declared.attribute.kind == "order":
        note = f"The order of {show_name(data.target.name)} is not used, since it is the target."
        data = replace(data, notes=(*data.notes, note))
    if not any(map(document.all, (Restriction, Maximum, Allow))):
        return data
    from pyconcept.read.dsl.table_rules import attributes_of_bias, read_bias

    if not data.attributes and not document.has_examples:  # a file of nothing but bias
        attributes = attributes_of_bias(document)
        columns = tuple(Column.of(attribute, ()) for attribute in attributes)
        target = replace(
            data.target, name=unused_name(data.target.name, [a.name for a in attributes])
        )
        data = replace(data, attributes=attributes, columns=columns, target=target)
    return replace(data, bias=read_bias(document, data.attributes, data.ignored))
