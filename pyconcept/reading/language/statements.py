"""The statements of the language, as plain records that know their place."""

from __future__ import annotations

from typing import Literal, NamedTuple

from pyconcept.errors import Place
from pyconcept.model.attribute import Attribute
from pyconcept.model.condition import Op


class Term(NamedTuple):
    """A name, value or argument: its text without quotes, and how it was written."""

    text: str
    form: Literal["bare", "quoted", "number"]


class Atom(NamedTuple):
    """`Mother(y, x)`, or in a rule's body `NOT Male(y)`."""

    name: str
    arguments: tuple[Term, ...]
    place: Place
    negated: bool = False


class Comparison(NamedTuple):
    """`Sky = sunny`, `x != y` or `Sky IN {a, b}`. Only `in` has more than one term on the right."""

    left: Term
    op: Op
    right: tuple[Term, ...]
    place: Place


class Name(NamedTuple):
    """An attribute or relation that a statement mentions."""

    text: str
    place: Place


class AttributeDeclaration(NamedTuple):
    attribute: Attribute
    place: Place


class TargetDeclaration(NamedTuple):
    """`target Play: yes, no`. The classes may be left out."""

    name: str
    classes: tuple[str, ...]
    place: Place


class Ignore(NamedTuple):
    names: tuple[Name, ...]
    place: Place


class Data(NamedTuple):
    """`data "weather.csv"`, with the path as written."""

    path: str
    place: Place


class ExampleRow(NamedTuple):
    """`+ <sunny, warm>`. `positive` is None when the row has no sign."""

    positive: bool | None
    cells: list[str]
    place: Place


class TableRow(NamedTuple):
    """A line of a pipe table, split at every bar."""

    cells: list[str]
    place: Place


class TableRule(NamedTuple):
    """`IF … THEN target = label`; for `ELSE target = label`, the body is None."""

    body: tuple[Comparison, ...] | None
    target: str
    label: str
    place: Place


class Fact(NamedTuple):
    """`Mother(mary, ann).`"""

    atom: Atom
    place: Place


class SignedAtom(NamedTuple):
    """`+ Daughter(ann, mary)`."""

    positive: bool
    atom: Atom
    place: Place


class RelationalRule(NamedTuple):
    """`IF … THEN Daughter(x, y)`, perhaps after `background`. `IF TRUE` has an empty body."""

    body: tuple[Atom | Comparison, ...]
    head: Atom
    background: bool
    place: Place


class RelationDeclaration(NamedTuple):
    """`relation Mother(person, person) from "mother.csv"`, with the path as written, or None."""

    name: str
    types: tuple[str, ...]
    path: str | None
    place: Place


class World(NamedTuple):
    """`world open` or `world closed`."""

    world: Literal["open", "closed"]
    place: Place


class Restriction(NamedTuple):
    """`forbid Sky, Wind = weak`, `require Sky` or `only Mother, Female` (names alone)."""

    verb: Literal["forbid", "require", "only"]
    items: tuple[Name | Comparison, ...]
    place: Place


class Maximum(NamedTuple):
    """`max rules 2`, or `max variables 1 of train`."""

    what: Literal["conditions", "rules", "variables"]
    limit: int
    type: str | None
    place: Place


class Allow(NamedTuple):
    """One feature of an `allow` or `disallow` line. `type` is from `constants of color`."""

    feature: Literal["negation", "sets", "constants", "inequality", "recursion", "invention"]
    allowed: bool
    type: str | None
    place: Place


Statement = (
    AttributeDeclaration
    | TargetDeclaration
    | Ignore
    | Data
    | ExampleRow
    | TableRow
    | TableRule
    | Fact
    | SignedAtom
    | RelationalRule
    | RelationDeclaration
    | World
    | Restriction
    | Maximum
    | Allow
)

# One of these makes a text relational.
RELATIONAL = (Fact, SignedAtom, RelationalRule, RelationDeclaration, World)
