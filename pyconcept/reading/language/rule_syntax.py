"""The statements of rules.lark: rules, bias, relations and facts."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from pyconcept.errors import InputError, Place
from pyconcept.reading.language.grammar import parse_line, place_of, term, terminal
from pyconcept.reading.language.statements import (
    Allow,
    Atom,
    Comparison,
    Fact,
    Maximum,
    Name,
    RelationalRule,
    RelationDeclaration,
    Restriction,
    SignedAtom,
    Statement,
    TableRule,
    Term,
    World,
)

MOST_CONDITIONS = 10_000
_OPS: dict[str, Any] = {"==": "=", "≠": "!=", "<>": "!=", "≤": "<=", "≥": ">="}
_MIRRORED: dict[str, Any] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class FactReader:
    """Reads lines of facts and signed atoms, working out each spelling once."""

    def __init__(self) -> None:
        self._term = cache(term)
        self._fact = terminal("rules", "FACT").match
        self._terms = terminal("rules", "TERM").findall

    def read(self, code: str, line: Place) -> list[Statement]:
        """The facts of a line without its comment, or none when it starts with something else."""
        found: list[Statement] = []
        start = 0
        while fact := self._fact(code, start):
            sign, name, arguments = fact.groups()
            if len(name.split()) > 1 and self._term(name).form != "quoted":
                break  # `relation Mother(a, b)` or `IF Male(x)`
            place = Place(line.source, line.line, fact.start(2) + 1, line.text, len(name))
            terms = tuple(map(self._term, self._terms(arguments)))
            atom = Atom(self._term(name).text, terms, place)
            found.append(SignedAtom(sign in "+＋", atom, place) if sign else Fact(atom, place))
            start = fact.end()
        if found and (rest := code[start:].strip()):
            place = line._replace(column=code.index(rest, start) + 1)
            if rest.startswith(":-"):
                mend = "Write it as: background IF Mother(x, y) THEN Parent(x, y)"
                raise InputError("a rule is written as in Prolog", mend, place)
            raise InputError("this is not a fact", "Write facts as: Mother(mary, ann).", place)
        return found


def statements(place: Place) -> Iterator[Statement]:
    (tree,) = parse_line("rules", "statement", place).children
    parts = tree.children
    if tree.data == "rule":
        yield _rule(parts[-2], parts[-1], len(parts) == 3, place)
    elif tree.data == "default":
        yield _table_rule(None, parts[0], place)
    elif tree.data == "restriction":
        yield _restriction(parts[0].lower(), parts[1:], place)
    elif tree.data == "maximum":
        what = parts[0].lower().removesuffix("s") + "s"
        if len(parts[1]) > 9:
            raise InputError("the limit is too large", "Leave it out.", place_of(parts[1], place))
        yield Maximum(what, int(parts[1]), _type(parts[2:], what, "variables", place), place)
    elif tree.data == "allow":
        for word, *rest in (feature.children for feature in parts[1:]):
            of = _type(rest, word.lower(), "constants", place)
            yield Allow(word.lower(), parts[0].lower() == "allow", of, place_of(word, place))
    elif tree.data == "relation":
        atom = _atom(parts[0], place)
        path = term(parts[1]).text if parts[1:] else None
        yield RelationDeclaration(atom.name, tuple(t.text for t in atom.arguments), path, place)
    else:
        yield World(parts[0].lower(), place)


def _type(tokens: list[Any], word: str, typed: str, place: Place) -> str | None:
    if tokens and word != typed:
        mend = f"Only {typed} take `of`."
        raise InputError(f"{word} can't have a type", mend, place_of(tokens[0], place))
    return term(tokens[0]).text if tokens else None


def _restriction(verb: Any, parts: list[Any], place: Place) -> Restriction:
    items: list[Name | Comparison] = []
    for part in parts:
        if isinstance(part, str):
            items.append(Name(term(part).text, place_of(part, place)))
        elif part.data == "comparison" and verb != "only":
            items += _comparisons(part, place)
        else:
            takes = "names" if verb == "only" else "names and single conditions, such as X > 5"
            raise InputError(f"{verb} takes {takes}", "List them one by one.", place)
    return Restriction(verb, tuple(items), place)


def _rule(body: Any, head: Any, background: bool, place: Place) -> Statement:
    if len(body.children) > MOST_CONDITIONS:
        cause = f"the rule has more than {MOST_CONDITIONS:,} conditions"
        raise InputError(cause, "Shorten it.", place)
    literals: list[Atom | Comparison] = []
    for part in body.children:
        if part.data == "atom":
            literals.append(_atom(part, place))
        elif part.data == "negation":
            literals.append(_atom(part.children[0], place)._replace(negated=True))
        else:
            literals += _comparisons(part, place, relational=head.data == "atom")
    if head.data == "atom":
        return RelationalRule(tuple(literals), _atom(head, place), background, place)
    if background:
        mend = "Its conclusion must be a relation, such as Parent(x, y)."
        raise InputError("a rule over a table can't be background", mend, place)
    for literal in literals:
        if isinstance(literal, Atom):
            mend = f"In a rule over a table, write {literal.name} = value."
            raise InputError(f"{literal.name} is compared with nothing", mend, literal.place)
    return _table_rule(tuple(c for c in literals if isinstance(c, Comparison)), head, place)


def _table_rule(body: tuple[Comparison, ...] | None, head: Any, place: Place) -> TableRule:
    subject, _, label = head.children
    target, at = _subject(subject, place)
    return TableRule(body, target.text, _value(label, place).text, at)


def _comparisons(tree: Any, place: Place, relational: bool = False) -> list[Comparison]:
    first, *rest = tree.children
    written = rest[1] if tree.data == "between" else first
    left, at = _subject(written, place)
    if relational and not isinstance(written, str):
        mend = f"Make the value an argument, as in {left.text}(x, 3)."
        raise InputError("a relation has no value to compare", mend, at)
    if tree.data == "membership":
        return [Comparison(left, "in", tuple(_value(v, place) for v in rest[0].children), at)]
    op = _OPS.get(rest[-2], str(rest[-2]))
    last = Comparison(left, op, (_value(rest[-1], place),), at)
    if tree.data == "comparison":
        return [last]
    first_op = _OPS.get(rest[0], str(rest[0]))
    if first_op[0] != op[0] or not isinstance(first, str):
        raise InputError("this is not a range", "Write it as: 2 < X <= 5", at)
    return [Comparison(left, _MIRRORED[first_op], (_value(first, place),), at), last]


def _value(token: Any, place: Place) -> Term:
    if token == "?":
        mend = 'Leave the condition out, or write "?" in quotes if it really is a value.'
        raise InputError("a rule can't name a missing value", mend, place_of(token, place))
    return term(token)


def _subject(subject: Any, place: Place) -> tuple[Term, Place]:
    if isinstance(subject, str):
        return term(subject), place_of(subject, place)
    atom = _atom(subject, place)
    if len(atom.arguments) != 1:
        mend = f"Write {atom.name} = value, and quote a name that has brackets."
        raise InputError("an attribute takes one argument at most", mend, atom.place)
    return term(subject.children[0]), atom.place


def _atom(tree: Any, place: Place) -> Atom:
    name, *rest = tree.children
    arguments = tuple(map(term, rest[0].children)) if rest else ()
    return Atom(term(name).text, arguments, place_of(name, place))
