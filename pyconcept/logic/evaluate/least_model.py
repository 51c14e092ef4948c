"""Evaluate clauses with clingo. Relations and constants reach it as numbers only."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property
from itertools import chain, count

from pyconcept.core.effort import Effort
from pyconcept.errors import LimitError
from pyconcept.logic.builtins import Exact, exact, outcome, spelled
from pyconcept.logic.clause import ANY, UNEQUAL, Clause, Facts, Literal, Row, Signature
from pyconcept.solver.facts import INT_MAX
from pyconcept.solver.question import Question
from pyconcept.solver.rule_counter import RuleCounter

MAX_DERIVED = 3_000_000
MAX_COMPUTED = 300_000  # numbers that the data lacks


class Numbering:
    """Writes clauses and facts as ASP over `r0`, `r1`, … and integers."""

    def __init__(self) -> None:
        self.constants: dict[str, str] = defaultdict(map(str, count()).__next__)
        self.relations: dict[Signature, str] = defaultdict(map("r{}".format, count()).__next__)
        self.calls: list[Literal] = []  # the built-ins that clingo asks Python about

    def facts(self, predicate: str, rows: Collection[Row]) -> str:
        if not rows:
            return ""
        cells = map(self.constants.__getitem__, chain.from_iterable(rows))
        lines = map(",".join, zip(*[cells] * len(next(iter(rows))), strict=True))
        return f"{predicate}(" + f").\n{predicate}(".join(lines) + ").\n"

    def facts_for(self, clauses: Iterable[Clause], facts: Facts) -> str:
        """The facts of the relations that the clauses mention."""
        used = dict.fromkeys(t.signature for c in clauses for t in (c.head, *c.body))
        return "".join(self.facts(self.relations[key], facts.get(key, ())) for key in used)

    def terms(self, literal: Literal, lone: Collection[int] = (), separator: str = ",") -> str:
        return separator.join(
            "_" if t == ANY or t in lone else self.constants[t] if isinstance(t, str) else f"V{t}"
            for t in literal.arguments
        )

    def atom(self, literal: Literal, lone: Collection[int] = ()) -> str:
        if literal.relation == UNEQUAL:
            return self.terms(literal, separator="!=")
        if literal.builtin:
            self.calls.append(literal)
            terms = self.terms(literal).split(",")
            result = "1" if literal.result is None else terms.pop()
            return f"{result}=@builtin({len(self.calls) - 1},{','.join(terms)})"
        predicate = self.relations[literal.signature]
        return f"{'not ' if literal.negated else ''}{predicate}({self.terms(literal, lone)})"

    def functions(self, effort: Effort) -> dict[str, Callable[..., int | None]]:
        """What a `Question` needs for the built-ins, once everything is written."""
        return {"builtin": cache(_Calls(self, effort))} if self.calls else {}

    def body(self, clause: Clause, again: Sequence[Literal] = ()) -> list[str]:
        """`again` has literals whose variables the caller uses too."""
        kept = (clause.head, *again, *(literal for literal in clause.body if literal.builtin))
        uses = Counter(v for literal in (*kept, *clause.body) for v in literal.variables)
        lone = [variable for variable, times in uses.items() if times == 1]
        return [self.atom(literal, lone) for literal in clause.body]


class _Calls:
    """Answers `@builtin` while clingo grounds. A number that is computed becomes a constant."""

    def __init__(self, numbering: Numbering, effort: Effort) -> None:
        self._numbering, self._effort = numbering, effort
        self._names = list(numbering.constants)
        self._most = len(self._names) + MAX_COMPUTED

    @cached_property
    def _spellings(self) -> dict[Exact | None, str]:
        return _spellings(self._names)

    def __call__(self, call: int, *inputs: int) -> int | None:
        self._effort.check()
        literal, constants = self._numbering.calls[call], self._numbering.constants
        cells = [self._names[number] for number in inputs]
        if literal.result is None:
            return 1 if holds(literal, cells) else None
        if (value := outcome(literal.relation, cells)) is None:
            return None
        if (name := self._spellings.get(value) or spelled(value)) not in constants:
            self._names.append(name)
            if len(self._names) > self._most:
                cause = f"the rules compute more than {MAX_COMPUTED:,} numbers"
                raise LimitError(cause, "Bound a recursive rule by a comparison.")
        return int(constants[name])


def _spellings(constants: Iterable[str]) -> dict[Exact | None, str]:
    """How the data spells each number, so that a result of 2 meets its 2.0."""
    return {exact(constant): constant for constant in sorted(constants, key=len, reverse=True)}


def holds(literal: Literal, cells: Sequence[str]) -> bool:
    """Whether a built-in is true of some constants."""
    if literal.builtin and literal.builtin.computes:
        value = outcome(literal.relation, cells[:-1])
        return (value is not None and value == exact(cells[-1])) != literal.negated
    return bool(outcome(literal.relation, cells)) != literal.negated


def firings(
    clauses: Sequence[Clause],
    facts: Facts,
    effort: Effort,
    asked: tuple[Signature, Collection[Row]] | None = None,
    observed: Signature | None = None,
) -> list[list[Row]]:
    """The tuples that each clause derives in the least model.

    `asked` names the only tuples of a relation that matter, in case the rest are too many. In a
    body, `observed` stands for its given facts, other than the one that is being derived.
    """
    numbering = Numbering()
    lines = [numbering.facts_for(clauses, facts)]
    read = {literal.signature for clause in clauses for literal in clause.body} - {observed}
    arities = [len(clause.head.arguments) for clause in clauses]
    widest = max(arities, default=0)
    narrowed = None
    if asked and asked[0] not in read and len(numbering.constants) ** asked[0][1] > MAX_DERIVED:
        narrowed = asked[0]
        lines.append(numbering.facts("asked", asked[1]))
    for number, clause in enumerate(clauses):
        terms = numbering.terms(clause.head)
        seen = [t for t in clause.body if t.signature == observed == clause.head.signature]
        body = numbering.body(clause, seen)
        body += [f"({numbering.terms(t)},)!=({terms},)" for t in seen if not t.negated]
        if clause.head.signature == narrowed:
            body.append(f"asked({terms})")
        lines.append(f"fired({number},{terms}) :- {','.join(body) or '#true'}.")
        if clause.head.signature in read:
            lines.append(f"{numbering.atom(clause.head)} :- fired({number},{terms}).")
    # Reading a symbol's parts is slow, so an atom is shown as one integer where it fits in one.
    base = len(numbering.constants)
    computes = any(literal.result is not None for literal in numbering.calls)
    packed = len(clauses) * base**widest <= INT_MAX and not computes
    for arity in set(arities):
        atom = f"fired(N,{','.join(f'V{place}' for place in range(arity))})"
        code = "".join(f"+{len(clauses) * base**place}*V{place}" for place in range(arity))
        lines.append(f"#show {f'N{code}' if packed else atom} : {atom}.")
    text = "\n".join([*lines, "#show."])
    most = MAX_DERIVED + text.count("\n")
    may_explode = narrowed is None and len(numbering.constants) ** widest > MAX_DERIVED
    watched = may_explode or effort.seconds_left() is not None
    guard = _guard(most, effort) if watched or computes else None
    solver = Question([], text, functions=numbering.functions(effort)).ground(
        effort, observer=guard
    )
    names = list(numbering.constants)
    fired: list[list[Row]] = [[] for _ in clauses]
    units = [[base**place for place in range(arity)] for arity in arities]
    for symbol in chain.from_iterable(solver.stream(lambda m: m.symbols(shown=True), (), None)):
        if packed:
            rest, index = divmod(symbol.number, len(clauses))
            fired[index].append(tuple([names[rest // unit % base] for unit in units[index]]))
        else:
            index, *cells = [argument.number for argument in symbol.arguments]
            fired[index].append(tuple([names[cell] for cell in cells]))
    return fired


def _guard(most: int, effort: Effort) -> RuleCounter:
    def counted(rules: int) -> None:
        nonlocal most
        effort.check()
        most -= rules
        if most < 0:
            cause = f"the rules derive more than {MAX_DERIVED:,} facts"
            raise LimitError(cause, "Look for a rule whose head variables are not linked.")

    return RuleCounter(counted)


def merged(
    clauses: Sequence[Clause], fired: Sequence[Sequence[Row]], facts: Facts
) -> dict[Signature, list[Row]]:
    """Each relation that the clauses define: its given facts, then those that they derive."""
    model: dict[Signature, list[Row]] = {}
    for clause, rows in zip(clauses, fired, strict=True):
        key = clause.head.signature
        model[key] = list(dict.fromkeys([*model.get(key, facts.get(key, ())), *rows]))
    return model


def least_model(clauses: Sequence[Clause], facts: Facts, effort: Effort) -> Facts:
    """The relations that the clauses define."""
    return merged(clauses, firings(clauses, facts, effort), facts)


class Bindings:
    """Finds values for a clause's variables that make its body true in a model."""

    def __init__(self, model: Facts, observed: Signature | None = None) -> None:
        self._model, self._observed = model, observed
        self._derived: Row = ()
        self._indexes: dict[tuple[Signature, tuple[int, ...]], dict[Row, list[Row]]] = {}

    def of(self, clause: Clause, row: Row) -> dict[int, str]:
        """The first values under which the clause derives `row`, as it must be known to."""
        self._derived = row
        return self._extend(clause.body, _bound(clause.head, row, {}) or {}) or {}

    def _extend(self, body: Sequence[Literal], values: dict[int, str]) -> dict[int, str] | None:
        if not body:
            return values
        ready = [t for t in body if t.binds or all(v in values for v in t.inputs)]
        matches = [self._matches(literal, values) for literal in ready]
        rows, literal = min(zip(matches, ready, strict=True), key=lambda pair: len(pair[0]))
        rest = [other for other in body if other is not literal]
        for row in rows:
            wider = _bound(literal, row, values)
            if wider is not None and (found := self._extend(rest, wider)) is not None:
                return found
        return None

    def _matches(self, literal: Literal, values: dict[int, str]) -> list[Row]:
        terms = [None if t == ANY else t for t in literal.arguments]
        cells = [values.get(t) if isinstance(t, int) else t for t in terms]
        known = tuple(cell for cell in cells if cell is not None)
        if literal.builtin and len(known) == len(cells):
            return [known] if holds(literal, known) else []
        if literal.builtin:
            value = outcome(literal.relation, known)
            return [] if value is None else [(*known, self._spellings.get(value) or spelled(value))]
        places = tuple(place for place, cell in enumerate(cells) if cell is not None)
        if (literal.signature, places) not in self._indexes:
            index = self._indexes[literal.signature, places] = {}
            for row in self._model.get(literal.signature, ()):
                index.setdefault(tuple(row[place] for place in places), []).append(row)
        rows = self._indexes[literal.signature, places].get(known, [])
        if literal.negated:
            return [] if rows else [tuple(ANY if cell is None else cell for cell in cells)]
        if literal.signature == self._observed:
            return [row for row in rows if row != self._derived]
        return rows

    @cached_property
    def _spellings(self) -> dict[Exact | None, str]:
        return _spellings({cell for rows in self._model.values() for row in rows for cell in row})


def _bound(literal: Literal, row: Row, values: dict[int, str]) -> dict[int, str] | None:
    wider = dict(values)
    for term, cell in zip(literal.arguments, row, strict=True):
        if isinstance(term, int) and wider.setdefault(term, cell) != cell:
            return None
    return wider
