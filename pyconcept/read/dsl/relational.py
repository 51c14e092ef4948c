"""From the statements of a relational text to a `Task` (data) or a `Program` (rules).

`_TaskBuilder` first collects the facts from every source: the text, the files of relations, the
tables of a database, and graphs. It then chooses the target, infers the types of arguments, and
applies the bias and the world. Each written rule is read by `relational_rules.py`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from pyconcept.core.text import counted, fold, show_name
from pyconcept.errors import InputError, Place, SeveralTargets, did_you_mean, listing, option
from pyconcept.logic.bias import NUMBER, ClauseBias
from pyconcept.logic.builtins import BUILTINS
from pyconcept.logic.checks import check_independent, check_layers
from pyconcept.logic.clause import Clause, Row, Signature, relations_read
from pyconcept.logic.program import Program, with_provenance
from pyconcept.logic.schema import Schema
from pyconcept.logic.task import Task
from pyconcept.logic.types import infer_types, number_arguments
from pyconcept.logic.world import in_world
from pyconcept.options import ReadOptions
from pyconcept.read.dsl import statements as said
from pyconcept.read.dsl.document import Document
from pyconcept.read.dsl.misread_facts import misread_facts, misspelt_examples
from pyconcept.read.dsl.program_counts import with_saved_counts
from pyconcept.read.dsl.relational_bias import read_bias
from pyconcept.read.dsl.relational_rules import RuleReader
from pyconcept.read.dsl.spellings import Spellings, holds_keys

if TYPE_CHECKING:
    from pyconcept.read.databases.database import Database

_FileFacts = tuple[Signature, list[list[str]]]  # a relation, with its rows as a file has them
# A relation's name may have spaces, so `EXISTS y Parent(x, y)` parses as one atom.
_QUANTIFIED = re.compile(
    r"(?i)(?:(?:there )?exists|some|(?P<all>for ?all|all|every)) (?P<variable>\w+) \w"
)


def build(document: Document, options: ReadOptions, rules: bool) -> Task | Program:
    """Return the task or the program. If a text has both, `rules` asks for the program."""
    for statement in document.statements:
        if isinstance(statement, said.TABULAR):
            suggestion = "Keep tables and relations in different files, or use `relation … from`."
            cause = "this is for tables, and the file has relations"
            raise InputError(cause, suggestion, statement.place)
    reader = _TaskBuilder(document, options)
    has_data = any(reader.facts.values()) or reader.signed or reader.reads_tables
    if reader.rules and (rules or not has_data):
        return with_saved_counts(reader.program(), document)
    if not has_data and reader.schema.outcome:
        empty = Program((), head=reader.schema.outcome.target, schema=reader.schema)
        return with_saved_counts(empty, document)
    if not has_data and (head := reader.declared_alone()):
        return with_saved_counts(Program((), head=head), document)
    return reader.task(
        None if options["target"] is None else str(options["target"]), options["world"]
    )


def _refuse_quantifier(atom: said.Predication) -> None:
    """Raise an error if an atom's name starts with a quantifier over one of its arguments."""
    found = _QUANTIFIED.match(atom.name)
    if not found or found["variable"] not in (word.text for word in atom.arguments):
        return
    if found["all"]:
        suggestion = "Define the exceptions in a background rule, and use NOT before its relation."
    else:
        suggestion = (
            "A variable that is not in the conclusion stands for some value. "
            "To say that there is none, write _ after NOT, as in NOT Parent(x, _)."
        )
    raise InputError("a rule has no quantifiers", suggestion, atom.place)


class _TaskBuilder:
    """The facts, examples and rules of a text, from which a task or a program is made.

    Relations and types that differ only in letter case are one, and are spelled as first seen.
    """

    def __init__(self, document: Document, options: ReadOptions) -> None:
        self._statements, self._source = document.statements, document.source
        self.all = document.all
        self._relations: dict[str, tuple[Signature, Place]] = {}  # each with its first use
        self._declared: dict[Signature, tuple[str, ...]] = {}
        self._fold = cache(fold)  # a relation's name comes with each of its facts
        self._lone: list[tuple[str, Place]] = []  # variables that occur once in their rule
        self._notes: list[str] = []
        self.facts: dict[Signature, list[Row]] = {}
        self.rules: list[tuple[Clause, Place]] = []
        self._background: list[tuple[Clause, Place]] = []
        self.signed: dict[Signature, dict[bool, list[Row]]] = {}
        allowed = {statement.feature: statement.allowed for statement in self.all(said.Allow)}
        self.observed = (
            allowed.get("observed") if options["observed"] is None else options["observed"]
        )
        self._in_prolog = bool(allowed.get("prolog"))
        self._allows_unsafe = bool(allowed.get("unsafe"))
        self.schema = Schema()
        self.reads_tables = any(table.path for table in self.all(said.TableDeclaration))
        self._database: Database | None = None
        self._short: dict[Signature, Signature] = {}  # the full name for each short one
        if self.all(said.TableDeclaration):
            self._read_tables(document, options)
        edges = self._read_triples(options)
        self._declare()
        tables = self._read_files()
        graph = [(self._signature(name, 2, place), rows) for name, rows, place in edges]
        self._graph_relations = {key for key, _ in graph}
        self._constants = Spellings(self._exact_spellings(tables, graph))
        self._add_facts(tables + graph)
        self._add_rules()

    def _exact_spellings(self, tables: list[_FileFacts], graph: list[_FileFacts]) -> list[str]:
        """Return the constants that keep their spelling: the keys in files, and quoted words."""
        columns = (column for _, rows in tables for column in zip(*rows, strict=True))
        keys = [cell for column in columns if holds_keys(column) for cell in column]
        keys += (cell for _, rows in graph for row in rows for cell in row)
        if self._database and self.all(said.Fact):
            keys += {c for rows in self._database.facts.values() for row in rows for c in row}
        return [*keys, *(word.text for word in self._arguments() if word.quoted)]

    def _add_rules(self) -> None:
        """Read the written rules, and store each as background or as part of a model."""
        rules = self.all(said.RelationalRule)
        clauses = list(map(self._clause, rules))
        check_layers(clauses, [rule.place for rule in rules])
        for clause, rule in zip(clauses, rules, strict=True):
            (self._background if rule.background else self.rules).append((clause, rule.place))

    def _read_tables(self, document: Document, options: ReadOptions) -> None:
        """Read the `table` statements: their files if they name any, or else their schema."""
        from pyconcept.read.dsl.keyed_tables import read_database, stated_schema

        if not self.reads_tables:
            self.schema = stated_schema(document)
            return
        self._database = database = read_database(document, options)
        self.schema = database.schema
        self._declared = dict(database.types)
        place = self.all(said.TableDeclaration)[0].place
        self._short = self.schema.short_names(database.types)
        self._relations = {fold(key[0]): (key, place) for key in database.types}
        self._notes += database.notes

    def _add_facts(self, tables: list[_FileFacts]) -> None:
        """Store the facts and examples of the text, and the rows of `tables`, as constants."""
        constant = self._constants.bare
        for positive, atom, _ in self.all(said.Fact):
            key = self._key(atom)
            row = tuple([constant(word.text) for word in atom.arguments])
            if positive is None:
                self.facts.setdefault(key, []).append(row)
            else:
                self.signed.setdefault(key, {True: [], False: []})[positive].append(row)
        for key, rows in tables:
            self.facts.setdefault(key, []).extend(tuple(map(constant, cells)) for cells in rows)
        self.facts = {key: list(dict.fromkeys(rows)) for key, rows in self.facts.items()}
        self._notes += self._constants.notes()
        for slip in misread_facts(self.all(said.Fact), self.all(said.TargetDeclaration)):
            self._notes.append(f"{slip.place}: {slip.cause}. {slip.mend}")

    def _declare(self) -> None:
        """Record the argument types that the `relation` statements give."""
        kinds = {fold(k): k for types in ([NUMBER], *self._declared.values()) for k in types}
        for declaration in self.all(said.RelationDeclaration):
            key = self._signature(declaration.name, len(declaration.types), declaration.place)
            types = tuple(kinds.setdefault(fold(kind), kind) for kind in declaration.types)
            if self._declared.setdefault(key, types) != types:
                cause = f"{show_name(key[0])} already has other types"
                raise InputError(cause, "Declare it once.", declaration.place)

    def _arguments(self) -> Iterator[said.Word]:
        return chain.from_iterable(fact.atom.arguments for fact in self.all(said.Fact))

    def _read_files(self) -> list[_FileFacts]:
        """Return each relation that is declared with `from`, with the rows of its file."""
        if not (named := [d for d in self.all(said.RelationDeclaration) if d.path is not None]):
            return []
        from pyconcept.read.dsl.relational_files import read_relations

        stated = {fold(word.text) for word in self._arguments()}
        tables = read_relations(named, self._source, stated, self._notes)
        return [(self.find(one.name, one.place), rows) for one, rows in tables]

    def _read_triples(self, options: ReadOptions) -> list[tuple[str, list[list[str]], Place]]:
        """Return each relation of the graphs with its rows, and the place that names its file."""
        graph = []
        for path, place in self.all(said.Triples):
            from pyconcept.read.triples import read_triples

            source = self._source if path is None else self._source.beside(path, place)
            for name, rows in read_triples(source, options, self._notes).items():
                graph.append((name, rows, place))
        if graph:
            from pyconcept.read.triples import local_names

            self._short |= local_names((name, 2) for name, _, _ in graph)
        return graph

    def _signature(self, name: str, arity: int, place: Place) -> Signature:
        """Return a relation's name and arity. The arity must be that of its first use."""
        name, arity = self._short.get((self._fold(name), arity), (name, arity))
        key, first = self._relations.setdefault(self._fold(name), ((name, arity), place))
        if name in BUILTINS or not arity:
            raise InputError("this can't be a relation", "Give it a name and an argument.", place)
        if key[1] != arity:
            cause = f"{show_name(name)} has {counted(arity, 'argument')} here"
            suggestion = f"On line {first.line} it has {key[1]}. Make them agree."
            raise InputError(cause, suggestion, place)
        return key

    def _key(self, atom: said.Predication) -> Signature:
        return self._signature(atom.name, len(atom.arguments), atom.place)

    def _clause(self, rule: said.RelationalRule) -> Clause:
        for atom in rule.body:
            if isinstance(atom, said.Predication) and fold(atom.name) not in self._relations:
                _refuse_quantifier(atom)
        reader = RuleReader(rule, self._constants, self._key)
        clause = reader.clause(may_be_unsafe=self._allows_unsafe and not rule.background)
        self._lone += reader.lone
        return clause

    def program(self) -> Program:
        """Return the rules of the text as a program."""
        rules, background = ([c for c, _ in some] for some in (self.rules, self._background))
        program = Program(tuple(rules), tuple(background), observed=bool(self.observed))
        program = replace(program, schema=self.schema, in_prolog=self._in_prolog)
        return with_provenance(program, lone=tuple(self._lone))

    def declared_alone(self) -> Signature | None:
        """Return the target if the text only declares it. An empty program is saved so."""
        counts = (said.RecordsHead, said.RecordLine)
        match [statement for statement in self._statements if not isinstance(statement, counts)]:
            case [said.RelationDeclaration(path=None), said.TargetDeclaration() as target]:
                return self.find(target.name, target.place)
        return None

    def find(self, name: str, place: Place) -> Signature:
        """Return the relation that has a name, or raise an error that lists those there are."""
        if fold(name) not in self._relations and (fold(name), 2) in self._short:
            return self._short[fold(name), 2]
        if fold(name) not in self._relations:
            names = [key[0] for key, _ in self._relations.values()]
            suggestion = f"{did_you_mean(name, names)}The relations are: {listing(names)}."
            raise InputError(f'there is no relation "{name}"', suggestion, place)
        return self._relations[fold(name)][0]

    def _target(self, given: str | None) -> Signature | None:
        """Return the relation to learn: `given`, or the declared one, or the one with signs."""
        declared = self.all(said.TargetDeclaration)
        if self.schema.outcome or given == "":
            return None
        if given is not None:
            return self.find(given, Place(self._source.name))
        if declared:
            return self.find(declared[-1].name, declared[-1].place)
        if len(self.signed) > 1:
            names = listing(name for name, _ in self.signed)
            examples = (fact for fact in self.all(said.Fact) if fact.positive is not None)
            first = next(iter(self.signed))
            place = next(fact.place for fact in examples if self._key(fact.atom) != first)
            suggestion = (
                "Only the relation to learn needs signs. Write other facts with no sign, and "
                "leave out those that are false. Or correct the spelling, or choose a relation "
                f"with {option('target')}."
            )
            if slip := next(misspelt_examples(self.all(said.Fact), None), None):
                suggestion = f"{slip.mend} {suggestion}"
                place = slip.place or place
            raise SeveralTargets(
                f"there are examples of several relations: {names}", suggestion, place
            )
        return next(iter(self.signed), None)

    def task(self, named: str | None, world: str | None) -> Task:
        """Return the task. `named` and `world` are the options that override the text."""
        target = self._target(named)
        notes = self._notes
        if self.observed is None and not self.schema.outcome:
            self.observed = (
                target in self._graph_relations if target else bool(self._graph_relations)
            )
        facts = dict(self._database.facts if self._database else {})
        for key, rows in self.facts.items():
            facts[key] = list(dict.fromkeys([*facts[key], *rows])) if key in facts else rows
        background = tuple(clause for clause, _ in self._background)
        signs = self.signed.get(target or ("", 0), {True: [], False: []})
        positives = signs[True]
        negatives = list(dict.fromkeys(signs[False]))
        examples: dict[Signature, Sequence[Row]] = {}
        if target:
            check_independent(background, [place for _, place in self._background], target)
            # Facts of the target count as positives. Only an observed target also keeps them as
            # background, and then any signed positives are the only ones to be learned.
            stated = facts.get(target) if self.observed else facts.pop(target, None)
            if self.observed and positives:
                stated = None
            if stated and target not in self._graph_relations:
                notes.append(f"The facts of {show_name(target[0])} count as positive examples.")
            positives = list(dict.fromkeys(chain(positives, stated or ())))
            examples[target] = positives + negatives
        if others := [name for name, arity in self.signed if (name, arity) != target]:
            notes.append(f"The examples of {listing(map(show_name, others))} are left out.")
        self._check_background({*facts, *self._declared})
        if self.rules:
            notes.append(
                "The file's own IF rules are a model, so learning does not use them. "
                "To give a rule as knowledge, start it with: background IF"
            )
        given = {**facts, **examples}
        if database := self._database:
            types = database.typed(given, background, self._declared)
            hidden = database.types.keys() - database.usable
            bias = database.widened(ClauseBias())
        else:
            numbers = number_arguments(given, {*self._declared, *self._graph_relations})
            types = infer_types(given, background, self._declared, numbers)
            hidden = set()
            bias = ClauseBias(observed=bool(self.observed))
        usable = [key for key in types if (key != target or self.observed) and key not in hidden]
        bias = read_bias(self._statements, usable, types, self.find, bias)
        task = Task(facts, target, positives, negatives, types, bias, background)
        source, loose = self._source.name, self._constants.loose
        stored = self._database.rereader if self._database else None
        task = replace(task, source=source, notes=tuple(notes), loose=loose, stored=stored)
        return self._in_world(task.labelled(self.schema), world)

    def _check_background(self, stated: set[Signature]) -> None:
        """Refuse a background rule that reads a relation with no facts, rules or declaration."""
        defined = stated | {clause.head.signature for clause, _ in self._background}
        for clause, place in self._background:
            for key in relations_read([clause]):
                if key not in defined:
                    cause = f"{show_name(key[0])} has no facts and no rules"
                    suggestion = did_you_mean(key[0], sorted(name for name, _ in defined))
                    suggestion += "If it is empty, declare it with `relation`."
                    raise InputError(cause, suggestion, place)

    def _in_world(self, task: Task, chosen: str | None) -> Task:
        """Return the task with its unlisted examples labelled as its world says.

        A graph with no target only remembers its world, for the rules that are later scored on it.
        """
        stated = next((s.world for s in reversed(self.all(said.World))), None)
        has_triples = bool(self._graph_relations) and not task.schema.outcome
        is_graph = has_triples or "partial" in (chosen, stated)
        task = replace(task, is_graph=is_graph)
        if is_graph and not task.target:
            return replace(task, world=chosen or stated or "partial")
        if not task.target or task.schema.outcome:
            return task
        if task.target in self._graph_relations:
            usual = "partial"
        else:
            usual = "open" if task.negatives else "closed"
        return in_world(task, chosen or stated or usual)
