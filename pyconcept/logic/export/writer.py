"""What the exports share: the program as they see it, and a writer for `head :- body.` syntax.

ASP and Prolog write clauses almost alike. `Writer` does the common part, and its two subclasses say
how constants, negation, built-ins and aggregates differ.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple, Protocol

from pyconcept.logic.literal import (
    ANY,
    UNEQUAL,
    AggregateQuery,
    Literal,
    Row,
    Signature,
    Term,
    evaluation_order,
    unnested,
    variables_of,
)
from pyconcept.logic.schema import Schema


class Implication(Protocol):
    """What a writer needs of a clause."""

    @property
    def head(self) -> Literal: ...
    @property
    def body(self) -> Sequence[Literal]: ...


class ClauseSet(NamedTuple):
    """A relational program, as an export sees it."""

    rules: Sequence[Implication]
    background: Sequence[Implication]
    target: Signature | None
    schema: Schema
    in_prolog: bool = False  # the background is a Prolog program
    observed: bool = False  # in a body, the target stands for its known facts

    def predicting(self) -> ClauseSet:
        """Return rules that mean the same in a language where reading the target is recursion.

        With `observed`, the target in a body stands for its known facts. So the rules get another
        relation as their head, such as `Predicted_livesIn`.
        """
        if not (self.observed and self.target):
            return self
        name, rules = f"Predicted_{self.target[0]}", []
        for rule in self.rules:
            renamed = observing(rule)._replace(head=Literal(name, rule.head.arguments))
            rules.append(renamed if rule.head.signature == self.target else rule)
        return self._replace(rules=rules, target=(name, self.target[1]), observed=False)


class WrittenRule(NamedTuple):
    """A clause that only an export needs."""

    head: Literal
    body: Sequence[Literal]


def observing(rule: Implication) -> WrittenRule:
    """Return the rule with a test that each known fact in its body differs from its head.

    The test is one `!=` whose arguments are the two tuples, one after the other.
    """
    known = [t.arguments for t in rule.body if t.signature == rule.head.signature]
    tests = (Literal(UNEQUAL, (*terms, *rule.head.arguments)) for terms in known)
    return WrittenRule(rule.head, (*rule.body, *tests))


def evaluable(body: Sequence[Literal]) -> list[Literal]:
    """Return the literals, each after those that give its variables their values."""
    unequal = [literal for literal in body if literal.relation == UNEQUAL]
    return evaluation_order([literal for literal in body if literal not in unequal])[0] + unequal


def suppliers(body: Sequence[Literal], variables: Iterable[int]) -> list[Literal]:
    """Return a few of a body's literals that give some variables all the values that they take."""
    order = evaluable(body)
    found = []
    for variable in variables:
        giving = (t for t in order if variable in (t.variables if t.binds else [t.result]))
        first = next(giving)
        found += [first] if first.binds else [*suppliers(body, first.inputs), first]
    return list(dict.fromkeys(found))


def unused_variables(rule: Implication) -> Iterator[int]:
    """Return the numbers that no variable of a rule has, for those inside its aggregates."""
    return count(max(variables_of([rule.head, *rule.body]), default=-1) + 1)


class Scope(NamedTuple):
    """What a `Writer` keeps track of while it writes one clause."""

    uses: Counter[int]  # how often each variable occurs
    fresh: Iterator[int]  # unused variables
    inside: Callable[[Literal], str]  # as for `Writer.clause`
    helpers: list[str]  # other clauses that this one needs


def is_identifier(name: str) -> bool:
    """Return whether ASP and Prolog both take the name without quotes."""
    return name.isascii() and name.isidentifier() and name[0].islower() and name != "not"


class Writer(ABC):
    """Writes the clauses of one program, and keeps its names apart."""

    negation, inequality = "not ", " != "

    def __init__(self, clauses: Iterable[Implication] = ()) -> None:
        """Reserve each name in the clauses that needs no change, so that no other takes it."""
        names = [literal.relation for c in clauses for literal in (c.head, *unnested(c.body))]
        self._names = {name: name for name in names if is_identifier(name)}

    @abstractmethod
    def constant(self, text: str) -> str:
        """Return a constant as a term of the language."""

    @abstractmethod
    def builtin(self, literal: Literal, terms: Sequence[str]) -> str:
        """Return a comparison or an operation, given its arguments as text."""

    @abstractmethod
    def aggregate(
        self, literal: Literal, query: AggregateQuery, outer: Sequence[Literal], scope: Scope
    ) -> str:
        """Return an aggregate. `query` is its own, and `outer` gives its inputs their values."""

    def name(self, relation: str) -> str:
        """Return a legal name: `Mother` becomes `mother`, with a number if that is taken."""
        if relation not in self._names:
            stem = re.sub(r"[^A-Za-z0-9_]", "_", relation[:1].lower() + relation[1:])
            spelled = stem = stem if is_identifier(stem) else f"r_{stem}"
            number = 1
            while spelled in self._names.values():
                number += 1
                spelled = f"{stem}_{number}"
            self._names[relation] = spelled
        return self._names[relation]

    def predicate(self, signature: Signature) -> str:
        return self.name(signature[0])

    def variable(self, number: int, uses: int) -> str:
        """Return the name of a variable that occurs so many times in its clause."""
        return chr(ord("A") + number) if number < 26 else f"V{number}"

    def ordered(self, body: Sequence[Literal]) -> Sequence[Literal]:
        """Return a body in the order in which it is written."""
        return body

    def atom(self, relation: str, row: Row) -> str:
        """Return a fact, without its full stop."""
        return f"{self.name(relation)}({','.join(map(self.constant, row))})"

    def clause(
        self, rule: Implication, head: str = "{}", inside: Callable[[Literal], str] = lambda _: "{}"
    ) -> str:
        """Return one clause, after any that its aggregates need.

        To wrap its atoms, give a format such as `"holds({})"` as `head`, and a function that
        returns one for each literal of the body as `inside`.
        """
        uses = Counter(v for literal in (rule.head, *rule.body) for v in literal.variables)
        scope = Scope(uses, unused_variables(rule), inside, [])
        body = self.conjunction(rule.body, scope)
        text = self._literal(rule.head, uses, head) + (f" :- {body}." if body else ".")
        return "\n".join([*scope.helpers, text])

    def conjunction(
        self, body: Sequence[Literal], scope: Scope, outer: Sequence[Literal] = ()
    ) -> str:
        """Return the literals of a body. For that of an aggregate, `outer` supplies the inputs."""
        texts = []
        whole = [*(literal for literal in outer if literal not in body), *body]
        for literal in filter(body.__contains__, self.ordered(whole)):
            if literal.aggregate:
                query = literal.aggregate.query_for(literal.arguments, scope.fresh)
                scope.uses.update([*query.terms, *(v for t in query.body for v in t.variables)])
                texts.append(
                    self.aggregate(literal, query, suppliers(whole, literal.inputs), scope)
                )
            else:
                texts.append(self._literal(literal, scope.uses, scope.inside(literal)))
        return ", ".join(texts)

    def terms(self, terms: Iterable[Term], scope: Scope) -> list[str]:
        """Return the text of each of some variables and constants."""
        return [self._term(term, scope.uses) for term in terms]

    def clauses(self, clauses: Sequence[Implication]) -> list[str]:
        """Return some clauses, with those of each relation together, as Prolog expects."""
        heads = dict.fromkeys(clause.head.signature for clause in clauses)
        return [self.clause(c) for key in heads for c in clauses if c.head.signature == key]

    def _term(self, term: Term, uses: Counter[int]) -> str:
        if isinstance(term, int):
            return self.variable(term, uses[term])
        return "_" if term == ANY else self.constant(term)

    def _literal(self, literal: Literal, uses: Counter[int], form: str) -> str:
        """Return the text of a literal. The atom of a relation is put into the template `form`."""
        terms = [self._term(term, uses) for term in literal.arguments]
        if literal.relation == UNEQUAL:
            half = len(terms) // 2  # more than 1 if it compares two tuples; see `observing`
            sides = (",".join(terms[:half]), ",".join(terms[half:]))
            return self.inequality.join(side if half == 1 else f"({side})" for side in sides)
        if literal.builtin:
            return self.builtin(literal, terms)
        atom = form.format(f"{self.predicate(literal.signature)}({','.join(terms)})")
        return self.negation + atom if literal.negated else atom
