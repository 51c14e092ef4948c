"""The statements of the language, as plain records that know their place in the text.

`transformer.py` makes them. Nothing here checks or interprets a statement.
"""

from __future__ import annotations

from typing import NamedTuple, Protocol

from pyconcept.core.storage import Storage
from pyconcept.errors import Place
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import Op


class Statement(Protocol):
    @property
    def place(self) -> Place: ...


class Word(NamedTuple):
    """A name, value or argument: its text without quotes, and how it was written."""

    text: str
    quoted: bool
    place: Place
    applied: bool = False  # to an instance, as in Weather(x)
    aggregation: Aggregation | None = None  # what follows the word, if that is COUNT or the like


class Aggregation(NamedTuple):
    """The brackets of `SUM(a, y: Order(y, x) AND Amount(y, a))`."""

    variables: tuple[Word, ...]
    body: tuple[Predication | Comparison, ...]


class Predication(NamedTuple):
    """`Mother(y, x)`, or in a rule's body `NOT Male(y)`."""

    name: str
    arguments: tuple[Word, ...]
    place: Place
    negated: bool = False


class Comparison(NamedTuple):
    """`Sky = sunny`, `x != y` or `Sky IN {a, b}`. Only `in` has more than one term on the right."""

    left: Word
    op: Op
    right: tuple[Word, ...]
    place: Place


class Constraint(NamedTuple):
    """A cell of a hypothesis, such as `sunny`, `{a, b}` or `4..6`."""

    parts: tuple[tuple[Op, Word], ...]  # each value that it names, with the operator on it


class AttributeDeclaration(NamedTuple):
    attribute: Attribute
    place: Place


class TargetDeclaration(NamedTuple):
    """`target Play: yes, no`. The classes may be left out."""

    name: str
    classes: tuple[str, ...]
    place: Place


class Ignore(NamedTuple):
    """One name of an `ignore` line."""

    name: str
    place: Place


class Data(NamedTuple):
    """`data "weather.csv"`, with the path as written."""

    path: str
    place: Place


class ExampleRows(NamedTuple):
    """A run of lines such as `+ <sunny, warm>`, kept as text: cells would take far more memory."""

    text: str
    place: Place


class TableRows(NamedTuple):
    """A run of lines of a pipe table, kept as text."""

    text: str
    place: Place


class TableRule(NamedTuple):
    """`IF … THEN target = label`; for `ELSE target = label`, the body is None."""

    body: tuple[Comparison, ...] | None
    target: str
    label: str
    place: Place


class RecordsHead(NamedTuple):
    """`records 3fa2c1d0: yes, no`: which rules the records are of, and their classes."""

    fingerprint: str
    classes: tuple[str, ...]
    place: Place


class RecordLine(NamedTuple):
    """`record 1: 50, 2` or `record ELSE: 7, 161`, perhaps with weights in brackets."""

    rule: str
    rows: tuple[int, ...]
    weights: tuple[float, ...]
    place: Place


class SeenLine(NamedTuple):
    """`seen Plan (0 missing): monthly, yearly`, or `seen Age (3 missing): 18 .. 95`."""

    name: str
    missing: int
    values: tuple[str, ...]
    place: Place


class StoredLine(NamedTuple):
    """`stored Price as "price " (decimal commas): "1,5"`: how the data stored a column."""

    subject: str
    storage: Storage
    place: Place


class Fact(NamedTuple):
    """`Mother(mary, ann).`, or with a sign the example `+ Daughter(ann, mary)`."""

    positive: bool | None
    atom: Predication
    place: Place


class RelationalRule(NamedTuple):
    """`IF … THEN Daughter(x, y)`, perhaps after `background`. `IF TRUE` has an empty body."""

    body: tuple[Predication | Comparison, ...]
    head: Predication
    background: bool
    place: Place


class RelationDeclaration(NamedTuple):
    """`relation Mother(person, person) from "mother.csv"`, with the path as written, or None."""

    name: str
    types: tuple[str, ...]
    path: str | None
    place: Place


class TableDeclaration(NamedTuple):
    """`table Order from "orders.csv" key id link buyer to Customer`. Saved rules name no file."""

    name: str
    path: str | None
    key: tuple[str, ...]
    links: tuple[tuple[tuple[str, ...], str], ...]
    unique: tuple[tuple[str, ...], ...]
    untidy: tuple[str, ...]
    place: Place


class Triples(NamedTuple):
    """`triples "graph.tsv"`. With no path, the source itself holds them."""

    path: str | None
    place: Place


class World(NamedTuple):
    """`world open`, `world closed` or `world partial`."""

    world: str
    place: Place


class Restriction(NamedTuple):
    """One item of a `forbid`, `require` or `only` line."""

    verb: str
    item: Word | Comparison
    place: Place


class Maximum(NamedTuple):
    """`max rules 2`, or `max variables 1 of train`."""

    what: str
    limit: int
    type: str | None
    place: Place


class Allow(NamedTuple):
    """One feature of an `allow` or `disallow` line. `type` is from `constants of color`."""

    feature: str
    allowed: bool
    type: str | None
    place: Place


# One of the first kind makes a text relational, and then it can hold none of the second.
RELATIONAL = (Fact, RelationalRule, RelationDeclaration, TableDeclaration, Triples, World)
TABULAR = (AttributeDeclaration, Ignore, Data, ExampleRows, TableRows, TableRule, SeenLine)
