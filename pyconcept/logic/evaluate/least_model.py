"""The least model of some clauses, computed by clingo. This defines what any rule derives.

Background rules, saved programs and the answers of searches are all evaluated here. Relations and
constants reach clingo only as numbers, so no text of the user's can become code. The rule
`IF Mother(y, x) AND Female(y) THEN Daughter(x, y)`, if it is number 0, is written as

    fired(0,V0,V1) :- r1(V1,V0), r2(V1).

Grounding such rules computes the model. A built-in becomes a call back into Python, where numbers
are exact. So does an aggregate, whose values are computed beforehand: clingo lists the tuples that
it ranges over, and `AggregateValues` adds them up.

`firings` is the entry point. It returns the tuples that each clause derives, and `least_model`
merges those by relation.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property
from itertools import chain, count

from pyconcept.core.effort import Effort
from pyconcept.errors import LimitError
from pyconcept.logic.builtins import AGGREGATES, Exact, exact, outcome, spelled
from pyconcept.logic.checks import needed
from pyconcept.logic.clause import ANY, UNEQUAL, Clause, Facts, Literal, Row, Signature
from pyconcept.logic.literal import Aggregate
from pyconcept.solver.facts import INT_MAX
from pyconcept.solver.question import Question
from pyconcept.solver.rule_counter import RuleCounter
from pyconcept.solver.solver import Solver

# Rules that pass either limit are stopped, since their model may be infinite.
MAX_DERIVED = 3_000_000  # tuples
MAX_COMPUTED = 300_000  # numbers that the data does not have

# The names of relations that no data can have.
_TUPLES, _INPUTS, _PASSING = "\0tuples", "\0inputs", "\0passing"
_ORDERS = ("<", "<=", ">", ">=")


class Numbering:
    """Writes clauses and facts as ASP, with relations as `r0`, `r1`, … and constants as numbers."""

    def __init__(self) -> None:
        self.constants: dict[str, str] = defaultdict(map(str, count()).__next__)
        self.relations: dict[Signature, str] = defaultdict(map("r{}".format, count()).__next__)
        self.calls: list[Literal] = []  # the built-ins and aggregates that clingo asks Python about

    def facts(self, predicate: str, rows: Collection[Row]) -> str:
        """Return rows as facts of a predicate."""
        if not rows:
            return ""
        cells = map(self.constants.__getitem__, chain.from_iterable(rows))
        arity = len(next(iter(rows)))
        lines = map(",".join, zip(*[cells] * arity, strict=True))  # `arity` cells at a time
        return f"{predicate}(" + f").\n{predicate}(".join(lines) + ").\n"

    def facts_for(self, clauses: Iterable[Clause], facts: Facts) -> str:
        """Return the facts of the relations that the clauses mention."""
        literals = (literal for clause in clauses for literal in (clause.head, *clause.body))
        used = dict.fromkeys(t.signature for t in literals if not (t.builtin or t.aggregate))
        return "".join(self.facts(self.relations[key], facts.get(key, ())) for key in used)

    def terms(self, literal: Literal, lone: Collection[int] = (), separator: str = ",") -> str:
        """Return a literal's arguments. The `lone` variables are written as `_`."""
        return separator.join(
            "_" if t == ANY or t in lone else self.constants[t] if isinstance(t, str) else f"V{t}"
            for t in literal.arguments
        )

    def atom(self, literal: Literal, lone: Collection[int] = ()) -> str:
        """Return a literal. A built-in is `1=@builtin(…)`, or `V=@builtin(…)` if it computes V."""
        if literal.relation == UNEQUAL:
            return self.terms(literal, separator="!=")
        if literal.builtin or literal.aggregate:
            self.calls.append(literal)
            terms = self.terms(literal).split(",")
            result = "1" if literal.result is None else terms.pop()
            return f"{result}=@builtin({','.join([str(len(self.calls) - 1), *terms])})"
        predicate = self.relations[literal.signature]
        return f"{'not ' if literal.negated else ''}{predicate}({self.terms(literal, lone)})"

    def functions(
        self, effort: Effort, aggregates: AggregateValues | None = None
    ) -> dict[str, Callable[..., int | None]]:
        """Return the `functions` of the `Question`. Call this after everything is written."""
        return {"builtin": cache(_BuiltinCalls(self, effort, aggregates))} if self.calls else {}

    def body(self, clause: Clause, again: Sequence[Literal] = ()) -> list[str]:
        """Return the literals of a body.

        A variable that occurs only once becomes `_`, which clingo projects away before it joins.
        `again` has literals whose variables the caller will write a second time.
        """
        kept = (clause.head, *again, *(t for t in clause.body if t.builtin or t.aggregate))
        uses = Counter(v for literal in (*kept, *clause.body) for v in literal.variables)
        lone = [variable for variable, times in uses.items() if times == 1]
        return [self.atom(literal, lone) for literal in clause.body]


class _BuiltinCalls:
    """Answers `@builtin` while clingo grounds. A number that is computed becomes a constant."""

    def __init__(
        self, numbering: Numbering, effort: Effort, aggregates: AggregateValues | None
    ) -> None:
        self._numbering = numbering
        self._effort = effort
        self._aggregates = aggregates
        self._names = list(numbering.constants)
        self._most = len(self._names) + MAX_COMPUTED

    @cached_property
    def _spellings(self) -> dict[Exact | None, str]:
        return number_spellings(self._names)

    def __call__(self, call: int, *inputs: int) -> int | None:
        """Evaluate a built-in or an aggregate for clingo. Constants are known by their numbers.

        Return the constant that it computes, or 1 for a test that holds, or None if it fails.
        """
        self._effort.check()
        literal, constants = self._numbering.calls[call], self._numbering.constants
        cells = [self._names[number] for number in inputs]
        if literal.result is None:
            return 1 if holds(literal, cells) else None
        if literal.aggregate and self._aggregates:
            value = self._aggregates.if_computed(literal.aggregate, tuple(cells))
            self._most += 1  # these are no sign of an endless recursion
        else:
            value = outcome(literal.relation, cells)
        if value is None:
            return None
        if (name := self._spellings.get(value) or spelled(value)) not in constants:
            self._names.append(name)
            if len(self._names) > self._most:
                cause = f"the rules compute more than {MAX_COMPUTED:,} numbers"
                raise LimitError(cause, "Bound a recursive rule by a comparison.")
        return int(constants[name])


class AggregateValues:
    """The values of aggregates in the least model of some clauses, which must be stratified.

    Most aggregates are computed for all their inputs at once, like SQL's GROUP BY. That can't be
    done for one such as `COUNT(y: Age(y, b) AND b > a)`, in which no fact lists the values of `a`.
    Its inputs are noted as they are asked for, and then computed together.
    """

    def __init__(self, clauses: Sequence[Clause], facts: Facts, effort: Effort) -> None:
        self._clauses = clauses
        self._facts = facts
        self._effort = effort
        self._values: dict[Aggregate, dict[Row, Exact | None]] = defaultdict(dict)
        self._asked: dict[Aggregate, set[Row]] = defaultdict(set)
        used = dict.fromkeys(t.aggregate for c in clauses for t in c.body if t.aggregate)
        self._grouped = dict.fromkeys(aggregate for aggregate in used if aggregate.lists_its_inputs)
        if self._grouped:
            self._compute(dict.fromkeys(self._grouped, None))

    def if_computed(self, aggregate: Aggregate, inputs: Row) -> Exact | None:
        """Return a value, or None if there is none or it has to wait for `compute_asked`."""
        if inputs in self._values[aggregate]:
            return self._values[aggregate][inputs]
        if aggregate in self._grouped:
            return AGGREGATES[aggregate.function]((), 0)
        self._asked[aggregate].add(inputs)
        return None

    def compute_asked(self) -> bool:
        """Compute the values that were asked for in vain, and return whether there were any."""
        asked = self._asked
        self._asked = defaultdict(set)
        if asked:
            self._compute(dict(asked))
        return bool(asked)

    def value(self, aggregate: Aggregate, inputs: Row) -> Exact | None:
        """Return the value of an aggregate for some inputs, or None if it has none."""
        value = self.if_computed(aggregate, inputs)
        return self.if_computed(aggregate, inputs) if self.compute_asked() else value

    def _compute(self, wanted: dict[Aggregate, set[Row] | None]) -> None:
        """Compute each aggregate for some inputs, or for None on all that it has tuples for."""
        facts = dict(self._facts)
        queries = []
        for number, (aggregate, asked) in enumerate(wanted.items()):
            inputs, (terms, body) = tuple(range(aggregate.inputs)), aggregate.query
            if asked is not None:
                body = (Literal(f"{_INPUTS}{number}", inputs), *body)
                facts[body[0].signature] = list(asked)
            queries.append(Clause(Literal(_TUPLES, (*inputs, *terms)), body))
        fired = firings([*queries, *needed(self._clauses, queries)], facts, self._effort)
        number_in = cache(exact)
        for (aggregate, asked), rows in zip(wanted.items(), fired, strict=False):
            firsts: dict[Row, list[str]] = defaultdict(list, {key: [] for key in asked or ()})
            for row in rows:
                firsts[row[: aggregate.inputs]].append(row[aggregate.inputs])
            function, needs_numbers = AGGREGATES[aggregate.function], aggregate.function != "COUNT"
            for key, cells in firsts.items():
                read = map(number_in, cells if needs_numbers else ())
                numbers = [number for number in read if number is not None]
                self._values[aggregate][key] = function(numbers, len(cells))


def number_spellings(constants: Iterable[str]) -> dict[Exact | None, str]:
    """Return how the data spells each number, so that a computed 2 can match its 2.0."""
    return {exact(constant): constant for constant in sorted(constants, key=len, reverse=True)}


def holds(literal: Literal, cells: Sequence[str]) -> bool:
    """Return whether a built-in is true of some constants."""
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
    aggregates: AggregateValues | None = None,
) -> list[list[Row]]:
    """Return the tuples that each clause derives in the least model.

    `asked` is a relation with the only tuples of it that matter. The others are left out if they
    could be too many. In a body, the relation `observed` stands for its given facts, other than
    the one that is being derived. Give `aggregates` in order to read their values afterwards.
    """
    aggregates = aggregates or AggregateValues(clauses, facts, effort)
    clauses, facts = _with_tabled_thresholds(clauses, facts)
    while True:
        fired = _grounded(clauses, facts, effort, asked, observed, aggregates)
        if not aggregates.compute_asked():
            return fired


def _with_tabled_thresholds(clauses: Sequence[Clause], facts: Facts) -> tuple[list[Clause], Facts]:
    """Replace each threshold on a stored number by a relation of the values that pass it.

    Otherwise clingo would call back into Python for every binding, which takes most of its time.
    """
    derived = {clause.head.signature for clause in clauses}
    tables = dict(facts)

    def tabled(test: Literal, body: Sequence[Literal]) -> Literal:
        """Return the literal that replaces a threshold, or any other literal as it is."""
        variable, threshold = test.arguments[0], test.arguments[-1]
        is_threshold = test.relation in _ORDERS and test.variables == [variable]
        if not is_threshold:
            return test
        for source in body:
            if source.binds and source.signature not in derived and variable in source.arguments:
                place = source.arguments.index(variable)
                values = dict.fromkeys(row[place] for row in facts.get(source.signature, ()))
                passing = Literal(f"{_PASSING}{len(tables)}", (variable,))
                tables[passing.signature] = [
                    (v,) for v in values if holds(test, (v, str(threshold)))
                ]
                return passing
        return test

    return [Clause(c.head, tuple(tabled(t, c.body) for t in c.body)) for c in clauses], tables


def _grounded(
    clauses: Sequence[Clause],
    facts: Facts,
    effort: Effort,
    asked: tuple[Signature, Collection[Row]] | None,
    observed: Signature | None,
    aggregates: AggregateValues,
) -> list[list[Row]]:
    """Return what `firings` does, if every aggregate that the clauses need has been computed."""
    numbering = Numbering()
    lines = [numbering.facts_for(clauses, facts)]
    read = {literal.signature for clause in clauses for literal in clause.body} - {observed}
    narrowed = None
    if asked and asked[0] not in read and len(numbering.constants) ** asked[0][1] > MAX_DERIVED:
        narrowed = asked[0]
        lines.append(numbering.facts("asked", asked[1]))
    for number, clause in enumerate(clauses):
        terms = numbering.terms(clause.head)
        known_facts = [t for t in clause.body if t.signature == observed == clause.head.signature]
        body = numbering.body(clause, known_facts)
        body += [f"({numbering.terms(t)},)!=({terms},)" for t in known_facts if not t.negated]
        if clause.head.signature == narrowed:
            body.append(f"asked({terms})")
        lines.append(f"fired({number},{terms}) :- {','.join(body) or '#true'}.")
        if clause.head.signature in read:
            lines.append(f"{numbering.atom(clause.head)} :- fired({number},{terms}).")

    computes = any(literal.result is not None for literal in numbering.calls)
    output = _FiredAtoms(clauses, numbering, may_pack=not computes)
    text = "\n".join([*lines, *output.show_statements()])
    # Watching a grounding slows it, so it is done only if the grounding may have to be stopped.
    may_explode = computes or (narrowed is None and output.most_tuples > MAX_DERIVED)
    is_watched = may_explode or effort.seconds_left() is not None
    guard = _guard(MAX_DERIVED + text.count("\n"), effort) if is_watched else None
    question = Question([], text, functions=numbering.functions(effort, aggregates))
    return output.read(question.ground(effort, observer=guard))


class _FiredAtoms:
    """Shows the atoms `fired(Clause, …)` of a model, and reads them back as tuples.

    Reading the parts of a clingo symbol is slow. So if it fits, an atom is shown as one integer,
    whose digits are the clause's number and then the numbers of the constants.
    """

    def __init__(self, clauses: Sequence[Clause], numbering: Numbering, may_pack: bool) -> None:
        self._numbering = numbering
        self._base = len(numbering.constants)
        self._arities = [len(clause.head.arguments) for clause in clauses]
        self.most_tuples = self._base ** max(self._arities, default=0)  # of one clause
        self._is_packed = may_pack and len(clauses) * self.most_tuples <= INT_MAX

    def show_statements(self) -> list[str]:
        clauses = len(self._arities)
        lines = []
        for arity in set(self._arities):
            atom = f"fired(N,{','.join(f'V{place}' for place in range(arity))})"
            digits = "".join(f"+{clauses * self._base**place}*V{place}" for place in range(arity))
            lines.append(f"#show {f'N{digits}' if self._is_packed else atom} : {atom}.")
        return [*lines, "#show."]

    def read(self, solver: Solver) -> list[list[Row]]:
        """Return the tuples that each clause derives, decoded from clingo's answer."""
        names = list(self._numbering.constants)
        base = self._base
        clauses = len(self._arities)
        fired: list[list[Row]] = [[] for _ in range(clauses)]
        units = [[base**place for place in range(arity)] for arity in self._arities]
        models = solver.stream(lambda model: model.symbols(shown=True), (), None)
        for symbol in chain.from_iterable(models):
            if self._is_packed:
                rest, number = divmod(symbol.number, clauses)
                fired[number].append(tuple([names[rest // unit % base] for unit in units[number]]))
            else:
                number, *cells = [argument.number for argument in symbol.arguments]
                fired[number].append(tuple([names[cell] for cell in cells]))
        return fired


def _guard(most: int, effort: Effort) -> RuleCounter:
    """Return an observer that stops a grounding after `most` rules, or at the time limit."""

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
    """Return each relation that the clauses define: its given facts, then the `fired` tuples."""
    model: dict[Signature, list[Row]] = {}
    for clause, rows in zip(clauses, fired, strict=True):
        key = clause.head.signature
        model[key] = list(dict.fromkeys([*model.get(key, facts.get(key, ())), *rows]))
    return model


def least_model(clauses: Sequence[Clause], facts: Facts, effort: Effort) -> Facts:
    """Return all the tuples of each relation that the clauses define."""
    return merged(clauses, firings(clauses, facts, effort), facts)
