"""Say a rule about a database in words, for readers who know the tables but not the logic.

    IF orders.buyer(y, x) AND orders.amount(y, z) AND z > 500 THEN users.churn_is_yes(x)

becomes "A row of users has churn = yes if it has a row in orders (as its buyer) whose amount is
over 500." The body is read as a tree, from the head's row outwards along the links. A condition
that does not fit in that tree, such as one that closes a cycle, is quoted as it is.

An aggregate's brackets hold a body of their own, which a second `_BodyReader` reads. In

    SUM(a, o: orders.user_id(o, x) AND orders.amount(o, a)) > 500

it follows the link from x to o, which gives "rows in orders". It then finds that the summed
variable a is their column amount. The phrase is "the sum of amount over its rows in orders is over
500". If any literal in the brackets is left over, the rule gets no sentence.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from pyconcept.core.text import fold, show
from pyconcept.errors import printable
from pyconcept.logic.clause import ANY, Clause, Literal, Term
from pyconcept.logic.days import AS_DAY, gives_days
from pyconcept.logic.literal import conditions
from pyconcept.logic.schema import Schema

_SIGNS = ("=", "!=", ">", ">=", "<", "<=")
_FOR_NUMBERS = ("", "not ", "over ", "at least ", "under ", "at most ")
_FOR_DAYS = ("on ", "not on ", "after ", "on or after ", "before ", "on or before ")
_FUNCTIONS = {"SUM": "sum of", "MEAN": "mean of", "MIN": "least", "MAX": "greatest"}
_DAY_FUNCTIONS = _FUNCTIONS | {"MIN": "earliest", "MAX": "latest"}
_AMOUNTS = {"": "any number of", "0": "no", "at most 0": "no"}  # of rows, in better words
_FRESH = 1000  # the number of the first variable inside an aggregate; no rule has as many
_CONVERSES = {">": "<", ">=": "<=", "<": ">", "<=": ">="}


class _Voice(NamedTuple):
    """The words that refer to a row: as the subject of the sentence, or in a relative clause."""

    possessive: str
    subject: str


_MAIN, _RELATIVE = _Voice("its", "it"), _Voice("whose", "that")


class _ColumnName(NamedTuple):
    table: str
    name: str
    is_day: bool


class _LinkedRows(NamedTuple):
    """The rows over which an aggregate ranges."""

    words: str
    variable: Term
    are_its_own: bool  # they link straight to the row that the aggregate is about


def in_words(rule: Clause, schema: Schema) -> str | None:
    """Return a sentence for a rule that predicts a database's target, and None for any other."""
    outcome = schema.outcome
    if outcome is None or rule.head.signature != outcome.target or not rule.head.variables:
        return None
    reader = _BodyReader(rule.body, schema)
    phrases = reader.about(rule.head.variables[0], outcome.table, _MAIN)
    if any(literal.aggregate for literal in reader.left):  # quoting it would explain nothing
        return None
    phrases += conditions(reader.left, rule.variables)
    has_class = f"{outcome.table} has {outcome.column} = {show(outcome.positive)}"
    if not phrases:
        return printable(f"Every row of {has_class}.")
    return printable(f"A row of {has_class} if {', and '.join(phrases)}.")


class _BodyReader:
    """Takes the literals of one body out of `left` as it puts them into words.

    A method that looks for a phrase returns None if it has no words for a literal, which then stays
    in `left`. It returns "" if it has taken the literal, but there is nothing to say about it.
    """

    def __init__(self, body: Iterable[Literal], schema: Schema) -> None:
        self.left = list(body)
        self._schema = schema
        self._visited: set[Term] = set()  # the variables that have been introduced
        self._names: dict[Term, str] = {}  # of the values, for comparing one with another
        self._summed: Term | None = None  # in an aggregate, the variable of the value

    def about(self, row: Term, table: str, voice: _Voice) -> list[str]:
        """Return what is said of a row: its own columns first, and then the rows linked to it."""
        self._visited.add(row)
        phrases = []
        for literal in sorted(self.left, key=self._order_in_sentence):
            is_about_row = literal in self.left and row in literal.arguments
            if is_about_row and (phrase := self._phrase(literal, row, table, voice)) is not None:
                phrases.append(phrase)
        return list(filter(None, phrases))

    def _order_in_sentence(self, literal: Literal) -> tuple[bool, bool]:
        """Return a key that sorts a row's own columns first, then aggregates, and then links."""
        is_link = any(self._table_of(v) for v in literal.variables if v not in self._visited)
        return is_link or bool(literal.aggregate), is_link

    def _column(self, literal: Literal) -> _ColumnName | None:
        """Return the column that a literal reads, or None if it stands for a whole table."""
        origin = self._schema.origin(literal.signature)  # the table that the relation came from
        if origin is None or literal.relation == origin.table.name:
            return None
        name = literal.relation.removeprefix(f"{origin.table.name}.")
        return _ColumnName(origin.table.name, name.removesuffix(AS_DAY), name.endswith(AS_DAY))

    def _table_of(self, term: Term) -> str | None:
        """Return the table of which a variable is a row, if some literal shows it."""
        for literal in self.left:
            origin = self._schema.origin(literal.signature)
            if origin and literal.arguments[0] == term and origin.arguments[0] == origin.table.key:
                return origin.table.name
        return None

    def _phrase(self, literal: Literal, row: Term, table: str, voice: _Voice) -> str | None:
        """Take a literal about a row, and all that hangs on it. Return None if it has no words."""
        if literal.aggregate:
            return self._aggregate(literal, row, table, voice)
        origin = self._schema.origin(literal.signature)
        others = set(literal.arguments) - {row}
        if origin is None or len(others) != len(literal.arguments) - 1 or len(others) > 1:
            return None
        if not others:  # it only says which table the row is in
            return None if literal.negated else self._taken(literal, "")
        (other,) = others
        if other in self._visited or (literal.negated and isinstance(other, int)):
            return None
        self.left.remove(literal)
        column = self._column(literal)
        if column and literal.arguments[0] == row:
            return self._value(column, other, literal.negated, voice)
        has = f"{voice.subject} has {'no' if literal.negated else 'a'} row in {origin.table.name}"
        if column:
            return has + _role(column, table) + self._relative(other, column.table)
        # The table is a pair of links, so the other term is a row of a third table.
        link = origin.arguments[literal.arguments.index(other)][0]
        value = self._value(_ColumnName(origin.table.name, link, False), other, False, _RELATIVE)
        return has if other == ANY else f"{has} {value}"

    def _aggregate(self, literal: Literal, row: Term, table: str, voice: _Voice) -> str | None:
        """Take an aggregate over the rows that link to this one, with its comparisons."""
        assert literal.aggregate
        terms, body = literal.aggregate.query_for(literal.arguments, count(_FRESH))
        inner = _BodyReader(body, self._schema)
        function = literal.aggregate.function
        # In `SUM(a, o: ...)`, a is the value and o is the row. `COUNT(o: ...)` has one term.
        summed, ranged_over = terms[0], terms[-1]
        inner._summed = summed
        rows = inner._rows_linked_to(row, table, ranged_over) if literal.inputs == [row] else None
        if rows is None or inner.left:
            return None
        # The words must name just what the aggregate ranges over: rows, or one column's values.
        column = inner._names.get(summed)
        is_of_rows = rows.variable == ranged_over
        if function == "COUNT":
            is_sayable = len(terms) == 1 and (is_of_rows or column)
        else:
            is_sayable = len(terms) == 2 and is_of_rows and column
        if not is_sayable:
            return None
        self.left.remove(literal)
        result = literal.arguments[-1]
        is_day = gives_days(literal)
        amount = " and ".join([result] if isinstance(result, str) else self._tests(result, is_day))
        over = f"over {'its' if rows.are_its_own else 'the'} {rows.words}"
        if function == "COUNT":
            things = rows.words if is_of_rows else f"different values of {column} {over}"
            if amount.split()[-1:] == ["1"]:
                things = (
                    things.replace("rows", "row", 1) if is_of_rows else f"value of {column} {over}"
                )
            return f"{voice.subject} has {_AMOUNTS.get(amount, amount)} {things}"
        value = f"the {(_DAY_FUNCTIONS if is_day else _FUNCTIONS)[function]} {column} {over}"
        return f"{'' if voice is _MAIN else 'for which '}{value} is {amount or 'known'}"

    def _rows_linked_to(self, row: Term, table: str, wanted: Term) -> _LinkedRows | None:
        """Take the links that lead from some rows to a row, and name those rows.

        Links are followed until they reach the variable `wanted`, or there are no more. Over two
        links, that gives "rows in items across its rows in orders".
        """
        self._visited.add(row)
        link = next((t for t in self.left if t.binds and t.arguments[1:] == (row,)), None)
        if link is None or (column := self._column(link)) is None:
            return self._paired_rows(row) or self._rows_of_parent(row, wanted)
        self.left.remove(link)
        linked = link.arguments[0]
        goes_further = linked != wanted and self._leads_to(linked, wanted)
        further = self._rows_linked_to(linked, column.table, wanted) if goes_further else None
        words = f"rows in {column.table}{_role(column, table)}{self._filters(linked, column.table)}"
        if further:
            return _LinkedRows(f"{further.words} across its {words}", further.variable, False)
        return None if goes_further else _LinkedRows(words, linked, True)

    def _leads_to(self, row: Term, wanted: Term) -> bool:
        """Return whether `wanted` belongs to the rows that link to a row, and not to that row."""
        links = (t.arguments[0] for t in self.left if t.binds and t.arguments[1:] == (row,))
        return not set(links).isdisjoint(self._rows_that_reach(wanted))

    def _rows_that_reach(self, value: Term) -> set[Term]:
        """Return a variable, and the rows whose columns lead to it."""
        reaching = {value}
        for _ in self.left:
            pairs = (t.arguments for t in self.left if t.binds and len(t.arguments) == 2)
            reaching |= {row for row, cell in pairs if cell in reaching}
        return reaching

    def _paired_rows(self, row: Term) -> _LinkedRows | None:
        """Take a literal of a table that is only a pair of links, and name that table's rows.

        For example, `follows(x, y)` gives "rows in follows".
        """
        for literal in self.left:
            origin = self._schema.origin(literal.signature)
            terms = literal.arguments
            is_pair = literal.binds and len(set(literal.variables)) == len(terms) == 2
            if origin and is_pair and row in terms and not self._column(literal):
                self.left.remove(literal)
                place = 1 - terms.index(row)
                link = _ColumnName(origin.table.name, origin.arguments[place][0], False)
                is_tested = self._table_of(terms[place]) is not None
                test = self._value(link, terms[place], False, _RELATIVE) if is_tested else ""
                words = f"rows in {link.table}{f' ({test})' if test else ''}"
                return _LinkedRows(words, terms[place], True)
        return None

    def _rows_of_parent(self, row: Term, wanted: Term) -> _LinkedRows | None:
        """Take a link from a row to its parent, and name the rows that link to that parent.

        From an order to its buyer and back, that gives "rows in orders with the same buyer".
        """
        for literal in self.left:
            is_link = literal.binds and literal.arguments[0] == row and len(literal.variables) == 2
            if is_link and (column := self._column(literal)):
                self.left.remove(literal)
                rows = self._rows_linked_to(literal.arguments[1], column.name, wanted)
                words = f"{rows.words} with the same {column.name}" if rows else ""
                return rows and _LinkedRows(words, rows.variable, False)
        return None

    def _filters(self, row: Term, table: str) -> str:
        """Return what an aggregate requires of a row, in brackets."""
        phrases = self.about(row, table, _RELATIVE)
        return f" ({' and '.join(phrases)})" if phrases else ""

    def _taken(self, literal: Literal, phrase: str) -> str:
        self.left.remove(literal)
        return phrase

    def _relative(self, row: Term, table: str) -> str:
        """Return what is said of a linked row. Brackets show where several things about it end."""
        phrases = [] if row == ANY else self.about(row, table, _RELATIVE)
        return (
            f" ({' and '.join(phrases)})" if len(phrases) > 1 else "".join(f" {p}" for p in phrases)
        )

    def _value(self, column: _ColumnName, value: Term, negated: bool, voice: _Voice) -> str:
        """Return what is said of one cell, such as "whose amount is over 500".

        `value` is what the literal has in the cell's place: the wildcard of a negation, a constant,
        a variable for a row of another table, or a variable for a plain value.
        """
        subject = f"{voice.possessive} {column.name} is"
        if value == ANY:
            return f"{subject} missing"
        if isinstance(value, str):
            return f"{subject} {'not ' if negated else ''}{_constant(value, column.is_day)}"
        if table := self._table_of(value):
            was_named = self._summed in self._names
            relative = self._relative(value, table)
            if value == self._summed:
                self._names[value] = column.name
            # A link that only leads to the aggregated column needs no phrase of its own.
            only_leads_to_value = not (relative or was_named) and self._summed in self._names
            return "" if only_leads_to_value else f"{subject} a row of {table}{relative}"
        self._visited.add(value)
        tests = self._tests(value, column.is_day)
        self._names[value] = f"the {column.name} in {column.table}"
        if value == self._summed:
            self._names[value] = column.name
            return f"{subject} {' and '.join(tests)}" if tests else ""
        return f"{subject} {' and '.join(tests) or self._shared(value) or 'known'}"

    def _shared(self, value: Term) -> str:
        """Take a new row that has the same value, as after a link to a column that is no key."""
        for literal in self.left:
            if literal.arguments[1:] != (value,) or literal.negated:
                continue
            row = literal.arguments[0]
            column = self._column(literal)
            if column and isinstance(row, int) and row not in self._visited:
                self.left.remove(literal)
                about_row = self._relative(row, column.table)
                return f"the {column.name} of a row of {column.table}{about_row}"
        return ""

    def _tests(self, value: Term, is_day: bool) -> Sequence[str]:
        """Take the comparisons of a value with constants and with the values named so far."""
        words = dict(zip(_SIGNS, _FOR_DAYS if is_day else _FOR_NUMBERS, strict=True))
        tests = []
        for literal in sorted(self.left, key=lambda literal: not literal.relation.startswith(">")):
            if literal.relation not in words or literal.negated or value not in literal.arguments:
                continue
            (left, other), sign = literal.arguments, literal.relation
            if other == value:
                other = left
                sign = _CONVERSES.get(sign, sign)
            name = _constant(other, is_day) if isinstance(other, str) else self._names.get(other)
            if name:
                tests.append(self._taken(literal, words[sign] + name))
        return tests


def _role(link: _ColumnName, table: str) -> str:
    """Return a link's name, unless it is named after its table, as `user_id` is after `users`."""
    is_obvious = fold(table).removesuffix("s").removesuffix("ie") in fold(link.name)
    return "" if is_obvious else f" (as its {link.name})"


def _constant(constant: str, is_day: bool) -> str:
    if is_day and len(constant) == len("YYYYMMDD"):
        return f"{constant[:4]}-{constant[4:6]}-{constant[6:]}"
    return show(constant)
