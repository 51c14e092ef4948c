"""Export clauses as Prolog, for SWI-Prolog.

The export must derive what `predict` does, although Prolog runs a body from left to right, raises
errors on text in arithmetic, rounds decimals, and has names that a file may not define. The writer
orders each body, guards each comparison, computes on rational numbers, and renames where it must.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyconcept.logic.builtins import BUILTINS, EQUAL
from pyconcept.logic.constants import numeral, term_of
from pyconcept.logic.export.writer import ClauseSet, Scope, Writer, evaluable
from pyconcept.logic.literal import UNEQUAL, AggregateQuery, Literal, Signature, unnested
from pyconcept.logic.prolog.terms import Structure, written

# By arity, the names that a file can't use for a relation in SWI-Prolog: the core built-ins, the
# tests that are compiled in line, and what loading and tabling call. Any other can be declared.
_RESERVED = {
    1: "abolish acyclic_term asserta assertz at_end_of_stream atom atomic callable close "
    "compound current_input current_output current_predicate discontiguous dynamic float "
    "flush_output get_byte get_char get_code ground halt initialization integer "
    "library_directory message_queue_destroy multifile mutex_destroy mutex_lock mutex_trylock "
    "mutex_unlock nl nonvar number once peek_byte peek_char peek_code put_byte put_char "
    "put_code rational read retract retractall set_input set_output string thread_detach "
    "thread_get_message thread_peek_message thread_self throw var write write_canonical "
    "writeq",
    2: "atom_chars atom_codes atom_length char_code char_conversion clause close copy_term "
    "current_char_conversion current_prolog_flag file_search_path get_byte get_char get_code "
    "goal_expansion initialization is keysort length message_queue_create "
    "message_queue_property mutex_create mutex_property number_chars number_codes peek_byte "
    "peek_char peek_code phrase predicate_property prolog_file_type prolog_load_file put_byte "
    "put_char put_code read read_term set_prolog_flag set_stream_position sort "
    "stream_property subsumes_term term_expansion term_variables thread_get_message "
    "thread_peek_message thread_property thread_send_message thread_signal "
    "unify_with_occurs_check with_mutex write write_canonical write_term writeq",
    3: "arg atom_concat bagof catch compare current_op findall functor message_hook numbervars "
    "op open phrase read_term setof start_tabling thread_create thread_get_message write_term",
    4: "goal_expansion open term_expansion",
    5: "sub_atom",
}
_OPERATORS = (
    "as discontiguous div divmod dynamic initialization is meta_predicate mod module_transparent "
    "multifile public rdiv rem table tdiv thread_initialization thread_local tnot volatile xor"
)
_HELPER = "Exactly\0"  # no relation has this name, so it gets a free one
_EXACTLY = """% Arithmetic on rational numbers, so that 0.1 + 0.2 is 0.3.
{}(Formula, Value) :-
    catch(Ratio is Formula, error(evaluation_error(_), _), fail),
    ( integer(Ratio) -> Number = Ratio ; Number is float(Ratio) ),
    ( var(Value) -> Value = Number ; number(Value), Value =:= Number )."""
_AGGREGATOR = "Aggregate\0"
_AGGREGATE = """% An aggregate takes the first number of each distinct tuple.
{aggregate}(Function, Tuple, Goal, Value) :-
    findall(Tuple, Goal, Tuples), sort(Tuples, Distinct),
    findall(R, (lists:member([N|_], Distinct), number(N), R is rationalize(N)), Numbers),
    lists:sum_list(Numbers, Sum), length(Numbers, Many),
    ( Function == count -> length(Distinct, Formula)
    ; Function == sum -> Formula = Sum
    ; Function == mean -> Many > 0, Formula = Sum rdiv Many
    ; Function == min -> lists:min_list(Numbers, Formula)
    ; lists:max_list(Numbers, Formula) ),
    {exactly}(Formula, Value)."""


def is_built_in(relation: Signature) -> bool:
    """Whether SWI-Prolog keeps the `relation`'s name and arity for itself."""
    name, arity = relation
    return name == "call" or name in _RESERVED.get(arity, "").split()


def program(model: ClauseSet) -> list[str]:
    """Return the lines of the exported file, which can be loaded before or after the facts.

    `multifile` lets a relation have facts elsewhere or none at all, and hides a library's
    predicate of that name. `table` makes recursion end.
    """
    model = model.predicting()
    clauses = [*model.rules, *model.background]
    writer = VerbatimWriter() if model.in_prolog else PrologWriter(clauses)
    defined = dict.fromkeys(clause.head.signature for clause in clauses)
    learned = {rule.head.signature for rule in model.rules}
    literals = [literal for clause in clauses for literal in unnested(clause.body)]
    called = {t.signature for t in literals if not t.builtin and t.relation != UNEQUAL}
    named = sorted({*defined, *called, *([model.target] if model.target else [])})
    lines = []
    for key in named:
        if (name := writer.name(key[0])) != (renamed := writer.predicate(key)):
            lines.append(f"% {name}/{key[1]} is built in, so the relation is {renamed} here.")
    given = [writer.indicator(key) for key in named if key not in learned]
    if given and not model.in_prolog:
        lines.append(f":- multifile {', '.join(given)}.")
    lines += [f":- table {writer.indicator(key)}." for key in defined if key in called]
    lines += writer.clauses(clauses) + writer.arithmetic(literals).splitlines()
    if any(literal.aggregate for clause in clauses for literal in clause.body):
        names = {"aggregate": writer.name(_AGGREGATOR), "exactly": writer.name(_HELPER)}
        lines += _AGGREGATE.format(**names).splitlines()
    return lines


class PrologWriter(Writer):
    """Writes clauses for facts, or for a background that was read as Datalog."""

    negation, inequality = "\\+ ", " \\== "

    def constant(self, text: str) -> str:
        return _operand(written(term_of(text)))

    def predicate(self, signature: Signature) -> str:
        name = self.name(signature[0])
        return self.name(f"R_{name}") if is_built_in((name, signature[1])) else name

    def indicator(self, signature: Signature) -> str:
        """Return a predicate as a directive names it, such as `mother/2`."""
        return f"{_operand(self.predicate(signature))}/{signature[1]}"

    def variable(self, number: int, uses: int) -> str:
        return "_" if uses == 1 else super().variable(number, uses)

    def ordered(self, body: Sequence[Literal]) -> Sequence[Literal]:
        """Prolog can test a variable only once it has a value, which may come with the call."""
        order = evaluable(body)
        return order + [literal for literal in body if literal not in order]

    def arithmetic(self, literals: Iterable[Literal]) -> str:
        """Return the helper clause for exact arithmetic, or "" if none of the literals computes."""
        computes = any(literal.builtin and literal.builtin.computes for literal in literals)
        return _EXACTLY.format(self.name(_HELPER)) if computes else ""

    def aggregate(
        self, literal: Literal, query: AggregateQuery, outer: Sequence[Literal], scope: Scope
    ) -> str:
        assert literal.aggregate
        function, goal = (
            literal.aggregate.function.lower(),
            self.conjunction(query.body, scope, outer),
        )
        *terms, value = self.terms([*query.terms, literal.arguments[-1]], scope)
        return f"{self.name(_AGGREGATOR)}({function}, [{','.join(terms)}], ({goal}), {value})"

    def builtin(self, literal: Literal, terms: Sequence[str]) -> str:
        """Each input is first tested for being a number, since Prolog would raise an error."""
        builtin = BUILTINS[literal.relation]
        arguments = list(zip(literal.arguments, terms, strict=True))
        inputs = arguments[:-1] if builtin.computes else arguments
        goals = [f"number({text})" for t, text in inputs if isinstance(t, int) or not numeral(t)]
        if builtin.computes:
            formula = builtin.prolog.format(*(f"rationalize({text})" for _, text in inputs))
            goals.append(f"{self.name(_HELPER)}({formula}, {terms[-1]})")
        else:
            goals.append(builtin.prolog.format(*terms))
        goal = ", ".join(goals)
        if literal.relation == EQUAL:
            return f"({' == '.join(terms)} -> true ; {goal})"
        return f"{self.negation}({goal})" if literal.negated else goal


class VerbatimWriter(PrologWriter):
    """Writes rules over a Prolog background. Its relations may be built in, so none is renamed."""

    def name(self, relation: str) -> str:
        helpers = {_HELPER: "r_exactly", _AGGREGATOR: "r_aggregate"}
        return helpers.get(relation) or written(Structure(relation))

    def predicate(self, signature: Signature) -> str:
        return self.name(signature[0])


def _operand(text: str) -> str:
    """Return an atom as an operand, which needs brackets if it is an operator itself."""
    return f"({text})" if text in _OPERATORS.split() else text
