"""From a text to its statements.

`StatementBuilder` is a Lark transformer: it has a method for each rule of `grammars/concept.lark`,
which gets the parts of that rule and returns a record from `statements.py`. It checks what can be
checked within one statement. After an error it goes on with the next, so that one run finds them
all.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from lark import Token, Transformer_NonRecursive, Tree, UnexpectedInput, exceptions, v_args

from pyconcept.core.storage import Storage, Trait
from pyconcept.core.text import to_number
from pyconcept.errors import InputError, Place, did_you_mean
from pyconcept.read.dsl import statements as said
from pyconcept.read.dsl.grammar import parser, read_word, rule_continuation
from pyconcept.read.dsl.lines import facts
from pyconcept.read.dsl.statements import Comparison, Constraint, Predication, Word
from pyconcept.read.dsl.syntax_errors import syntax_error
from pyconcept.tables.attribute import OPEN_DOMAINS, Attribute
from pyconcept.tables.condition import Op

HYPOTHESIS = "<hypothesis>"  # the name of a text that has no line numbers
MOST_DEPTH = 100  # levels of a taxonomy
MOST_RANGE = 10**15  # for the bounds of a range, and for counts of rows
MOST_CONDITIONS = 10_000  # in one rule
MOST_ERRORS = 50  # that are reported for one text
_OPS: dict[str, Any] = {"==": "=", "≠": "!=", "<>": "!=", "≤": "<=", "≥": ">="}
_MIRRORED: dict[str, Any] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
Part = TypeVar("Part")


class ParsedText(NamedTuple):
    """The statements of a text that could be parsed, and the errors of the others."""

    statements: list[said.Statement]
    errors: list[InputError]


def read_statements(text: str, source: str, first_line: int = 1) -> ParsedText:
    """Parse a text that ends in a newline. `source` is the name that places get."""
    return StatementBuilder(text, source, first_line).read_file()


class _Taxon(NamedTuple):
    """A node of a taxonomy."""

    label: Word
    children: tuple[_Taxon, ...]


@v_args(inline=True)
class StatementBuilder(Transformer_NonRecursive[Token, Any]):
    """Builds the statements of a text that ends in a newline. Tokens arrive as `Word`s."""

    def __init__(self, text: str, source: str, first_line: int = 1) -> None:
        super().__init__()
        self._text = text
        self._source = source
        self._first_line = first_line
        self._lines: dict[int, str] = {}  # by the position at which each starts
        self._errors: list[InputError] = []
        self._argument = cache(partial(read_word, place=Place(source)))

    def read_file(self) -> ParsedText:
        """Read every statement that has no error, and collect the errors of the others."""
        tree = parser().parse(self._text, start="file", on_error=self._skip_statement)
        statements: list[said.Statement] = []
        for child in tree.children:
            try:
                statements += _flat(self.transform(Tree("line", [child])).children)
            except exceptions.VisitError as error:
                if not isinstance(error.orig_exc, InputError):
                    raise error.orig_exc from None
                self._errors.append(error.orig_exc)
        self._errors.sort(key=lambda error: error.place.line if error.place else 0)
        return ParsedText(statements, self._errors)

    def _skip_statement(self, error: Any) -> bool:
        """Note a syntax error, and let Lark resume at the next statement (panic-mode recovery)."""
        text, position = self._text, error.pos_in_stream
        self._errors.append(syntax_error(error, self._place(position, error)))
        state = error.interactive_parser.parser_state
        while "FACTS" not in error.interactive_parser.choices():  # until a statement could start
            del state.state_stack[-1], state.value_stack[-1]
        end = text.index("\n", position)
        while more := rule_continuation(text, end):
            end = text.index("\n", more.end())
        if len(self._errors) >= MOST_ERRORS:
            end = len(text) - 1
        # The lexer may have read past the error, so its counters are set and not advanced.
        counter = error.interactive_parser.lexer_thread.state.line_ctr
        counter.char_pos, counter.line = end, error.line + text.count("\n", position, end)
        counter.line_start_pos = text.rfind("\n", 0, end) + 1
        counter.column = end - counter.line_start_pos + 1
        return True

    def read(self, start: str) -> Any:
        """Read the text as one rule of the grammar, such as `hypothesis`. An error is raised."""
        try:
            return self.transform(parser().parse(self._text, start=start))
        except UnexpectedInput as error:
            raise syntax_error(error, self._place(error.pos_in_stream, error)) from None
        except exceptions.VisitError as error:
            raise error.orig_exc from None

    def _place(self, position: Any, at: Token | UnexpectedInput) -> Place:
        start = position - (at.column or 1) + 1
        if start not in self._lines:
            self._lines[start] = self._text[start : self._text.index("\n", start)]
        line = at.line + self._first_line - 1 if at.line and self._source != HYPOTHESIS else 0
        return Place(self._source, line, at.column or 0, self._lines[start])

    def __default_token__(self, token: Token) -> Any:
        """Turn a run of lines into its statements, and any other token into a `Word`."""
        place = self._place(token.start_pos, token)
        line = place._replace(column=0)
        match token.type:
            case "TABLE_ROWS":
                return said.TableRows(_indented(token), line)
            case "EXAMPLE_ROWS":
                return said.ExampleRows(_indented(token), line)
            case "FACTS":
                return list(facts(_indented(token), line, self._argument, self._errors))
            case "TOO_LONG":
                cause = "the statement is longer than a million characters"
                suggestion = "An attribute with that many values can be declared: text"
                raise InputError(cause, suggestion, line)
        return read_word(token, place._replace(width=len(token)))

    def attribute(self, name: Word, nodes: tuple[_Taxon, ...]) -> said.AttributeDeclaration:
        labels, parents = zip(*_preorder(nodes), strict=True)
        word = labels[0].text.lower() if len(labels) == 1 and not labels[0].quoted else ""
        if word in OPEN_DOMAINS:
            attribute = replace(OPEN_DOMAINS[word], name=name.text)
        elif max(parents) < 0:
            attribute = Attribute(name.text, "nominal", _values(labels), declared=True)
        else:
            attribute = Attribute(name.text, "taxonomy", _values(labels), parents, declared=True)
        return said.AttributeDeclaration(attribute, name.place)

    def order(self, name: Word, *labels: Word) -> said.AttributeDeclaration:
        attribute = Attribute(name.text, "order", _values(labels), declared=True)
        return said.AttributeDeclaration(attribute, name.place)

    def range(self, name: Word, first: Word, last: Word) -> said.AttributeDeclaration:
        low, high = _bound(first), _bound(last)
        if low > high:
            suggestion = f"Write the least first: {high}..{low}."
            raise InputError("the range is empty", suggestion, first.place)
        attribute = Attribute(name.text, "range", low=low, high=high, declared=True)
        return said.AttributeDeclaration(attribute, name.place)

    def node(self, label: Word, children: tuple[_Taxon, ...] | None) -> _Taxon:
        return _Taxon(label, children or ())

    def nodes(self, *parts: Part) -> tuple[Part, ...]:
        return parts

    # These rules of the grammar also just collect their parts.
    feature = conclusion = hypothesis = rule_set = disjunct = texts = uniques = links = nodes

    def target(self, name: Word, *classes: Word) -> said.TargetDeclaration:
        return said.TargetDeclaration(name.text, _values(classes), name.place)

    def ignore(self, *names: Word) -> list[said.Ignore]:
        return [said.Ignore(name.text, name.place) for name in names]

    def data(self, path: Word) -> said.Data:
        return said.Data(path.text, path.place)

    def rule(self, background: Word | None, start: Word, body: Any, head: Any) -> said.Statement:
        """Build a relational rule if the conclusion is an atom, and else a rule over a table."""
        place = start.place._replace(column=0)
        if len(body) > MOST_CONDITIONS:
            cause = f"the rule has more than {MOST_CONDITIONS:,} conditions"
            raise InputError(cause, "Shorten it.", place)
        if isinstance(head, Predication):
            return said.RelationalRule(body, head, background is not None, place)
        if background:
            suggestion = "Its conclusion must be a relation, such as Parent(x, y)."
            raise InputError("a rule over a table can't be background", suggestion, place)
        for part in body:
            if isinstance(part, Predication):
                suggestion = f"In a rule over a table, write {part.name} = value."
                raise InputError(f"{part.name} is compared with nothing", suggestion, part.place)
            _refuse_aggregate(part)
        return self.default(head)._replace(body=body)

    def default(self, conclusion: tuple[Word, Word, Word]) -> said.TableRule:
        """Build `ELSE Play = no`, which is a rule with no body."""
        target, _, label = conclusion
        return said.TableRule(None, target.text, _known(label).text, target.place)

    # What saved rules remember of their training data.

    def records(self, fingerprint: Word, *classes: Word) -> said.RecordsHead:
        return said.RecordsHead(fingerprint.text, _values(classes), fingerprint.place)

    def record(self, rule: Word, rows: Any, weights: Any) -> said.RecordLine:
        if not all(isinstance(count, int) for count in rows):
            raise InputError("a record counts whole rows", "Undo the edit.", rule.place)
        return said.RecordLine(rule.text, rows, weights or (), rule.place)

    def amounts(self, *words: Word) -> tuple[float, ...]:
        return tuple(map(_amount, words))

    def seen(self, name: Word, missing: Word, *values: Word) -> said.SeenLine:
        texts = tuple(value.text for value in values)
        return said.SeenLine(name.text, int(_amount(missing)), texts, name.place)

    def stored(self, subject: Word, name: Word | None, traits: Any, cells: Any) -> said.StoredLine:
        spellings = tuple(cell.text for cell in cells or ())
        storage = Storage(
            name.text if name else "", frozenset(map(_trait, traits or ())), spellings
        )
        return said.StoredLine(subject.text, storage, subject.place)

    # The conditions of a rule.

    def body(self, *parts: Predication | Comparison | list[Comparison]) -> tuple[Any, ...]:
        return tuple(_flat(parts))

    def comparison(self, subject: Word, op: Word, value: Word) -> Comparison:
        return Comparison(subject, _OPS.get(op.text, op.text), (_known(value),), subject.place)

    def between(self, low: Word, op: Word, subject: Word, op2: Word, high: Word) -> list[Any]:
        """Build `2 < X <= 5` as two comparisons. Its operators must point the same way."""
        first = self.comparison(subject, op, low)
        second = self.comparison(subject, op2, high)
        if first.op[0] != second.op[0] or low.applied:
            raise InputError("this is not a range", "Write it as: 2 < X <= 5", subject.place)
        return [first._replace(op=_MIRRORED[first.op]), second]

    def aggregate(self, function: Word, *parts: Any) -> Word:
        *variables, body = parts
        aggregation = said.Aggregation(tuple(variables), body)
        return function._replace(text=function.text.upper(), aggregation=aggregation)

    def membership(self, subject: Word, *values: Word) -> Comparison:
        return Comparison(subject, "in", tuple(map(_known, values)), subject.place)

    def presence(self, subject: Word, test: Word) -> Comparison:
        words = test.text.lower().split()
        is_missing = ("missing" in words) != ("not" in words)
        return Comparison(subject, "missing" if is_missing else "known", (), subject.place)

    def negation(self, atom: Predication) -> Predication:
        return atom._replace(negated=True)

    def atom(self, name: Word, *arguments: Word) -> Predication:
        return Predication(name.text, arguments, name.place)

    def applied(self, atom: Predication) -> Word:
        """Build the attribute in `Weather(x) = Snowy`."""
        if len(atom.arguments) != 1:
            suggestion = f"Write {atom.name} = value, and quote a name that has brackets."
            raise InputError("an attribute takes one argument at most", suggestion, atom.place)
        return Word(atom.name, False, atom.place, applied=True)

    # Bias and relational data.

    def restriction(self, keyword: Word, *items: Any) -> list[said.Restriction]:
        verb = keyword.text.lower()
        for item in items:
            for part in _flat([item]):
                _refuse_aggregate(part)
            single = isinstance(item, Comparison) and item.op != "in" and verb != "only"
            if not (single or isinstance(item, Word)):
                takes = "names" if verb == "only" else "names and single conditions, such as X > 5"
                raise InputError(f"{verb} takes {takes}", "List them one by one.", keyword.place)
        return [said.Restriction(verb, item, item.place) for item in items]

    def maximum(self, size: Word, limit: Word, kind: Word | None) -> said.Maximum:
        what = size.text.lower().removesuffix("s") + "s"
        if len(limit.text) > 9:
            raise InputError("the limit is too large", "Leave it out.", limit.place)
        return said.Maximum(what, int(limit.text), _type(kind, what, "variables"), size.place)

    def allow(self, keyword: Word, *features: tuple[Word, Word | None]) -> list[said.Allow]:
        allowed = keyword.text.lower() == "allow"
        named = [(word.text.lower(), kind, word.place) for word, kind in features]
        typed = ("constants", "numbers")
        return [said.Allow(f, allowed, _type(kind, f, *typed), at) for f, kind, at in named]

    def relation(self, atom: Predication, path: Word | None) -> said.RelationDeclaration:
        types = tuple(word.text for word in atom.arguments)
        return said.RelationDeclaration(atom.name, types, path.text if path else None, atom.place)

    def table(
        self, name: Word, path: Word | None, key: Any, links: Any, unique: Any, untidy: Any
    ) -> said.TableDeclaration:
        file = path.text if path else None
        return said.TableDeclaration(
            name.text, file, key or (), links, unique, untidy or (), name.place
        )

    def link(self, columns: tuple[str, ...], table: Word) -> tuple[tuple[str, ...], str]:
        return columns, table.text

    def columns(self, *names: Word) -> tuple[str, ...]:
        return _values(names)

    def triples(self, path: Word) -> said.Triples:
        return said.Triples(path.text, path.place)

    def world(self, openness: Word) -> said.World:
        return said.World(openness.text.lower(), openness.place)

    # The cells of a hypothesis.

    def one(self, value: Word) -> Constraint:
        return Constraint((("=", value),))

    def other(self, _: Word, value: Word) -> Constraint:
        return Constraint((("!=", value),))

    def none_of(self, _: Word, *values: Word) -> Constraint:
        return Constraint(tuple(("!=", value) for value in values))

    def one_of(self, *values: Word) -> Constraint:
        return Constraint(tuple(("in", value) for value in values))

    def interval(self, low: Word | None, dots: Word, high: Word | None) -> Constraint:
        lower: Op = ">" if dots.text.startswith("<") else ">="
        upper: Op = "<" if dots.text.endswith("<") else "<="
        if (lower == ">" and not low) or (upper == "<" and not high):
            suggestion = "Write 2<.. for over 2, and ..<60 for under 60."
            raise InputError("this < has no bound beside it", suggestion, dots.place)
        bounds = [(op, end) for op, end in ((lower, low), (upper, high)) if end]
        return Constraint(tuple(bounds))

    def at_most(self, dots: Word, high: Word) -> Constraint:
        return self.interval(None, dots, high)


def _indented(run: Token) -> str:
    """Return a run with its first line's indent, so that columns count from the margin."""
    return " " * ((run.column or 1) - 1) + str(run.value)


def _flat(parts: Iterable[Any]) -> list[Any]:
    return [one for part in parts for one in (part if isinstance(part, list) else [part])]


def _preorder(roots: tuple[_Taxon, ...]) -> Iterator[tuple[Word, int]]:
    """Yield each node's label with the position of its parent, which is -1 for a root."""
    waiting = [(node, -1, 1) for node in reversed(roots)]
    position = 0
    while waiting:
        node, parent, depth = waiting.pop()
        if depth > MOST_DEPTH:
            cause = f"the taxonomy is more than {MOST_DEPTH} levels deep"
            raise InputError(cause, "Merge some levels.", node.label.place)
        yield node.label, parent
        waiting += [(child, position, depth + 1) for child in reversed(node.children)]
        position += 1


def _values(labels: Iterable[Word]) -> tuple[str, ...]:
    values: dict[str, None] = {}
    for label in labels:
        if label.text in values:
            suggestion = "Remove one. If they are different things, give each a name of its own."
            raise InputError(f'"{label.text}" is listed twice', suggestion, label.place)
        if label.text in ("?", "") and not label.quoted:
            suggestion = 'Leave it out, or write "?" in quotes if it really is a value.'
            raise InputError("? stands for a missing value", suggestion, label.place)
        values[label.text] = None
    return tuple(values)


def _bound(word: Word) -> int:
    bound = to_number(word.text)
    if not isinstance(bound, int) or abs(bound) > MOST_RANGE:
        cause = f"a range runs between whole numbers of up to 10^15, and {word.text} is not one"
        raise InputError(cause, "For other numbers, declare the attribute as: number", word.place)
    return bound


def _amount(word: Word) -> float:
    amount = to_number(word.text)
    if amount is None or not 0 <= amount <= MOST_RANGE:
        raise InputError(f"{word.text} is not a number of rows", "Undo the edit.", word.place)
    return amount


def _trait(word: Word) -> Trait:
    if word.text.lower() not in set(Trait):
        suggestion = f"{did_you_mean(word.text, Trait)}Undo the edit, or remove the line."
        raise InputError(f'"{word.text}" is not a way of storing a column', suggestion, word.place)
    return Trait(word.text.lower())


def _refuse_aggregate(item: Comparison | Word) -> None:
    """Raise `InputError` if a condition that is not in a relational rule has an aggregate."""
    for word in (item.left, *item.right) if isinstance(item, Comparison) else ():
        if word.aggregation:
            suggestion = "Use it in a rule whose conclusion is a relation, such as Blocked(x)."
            raise InputError("an aggregate is for relational rules", suggestion, word.place)


def _known(value: Word) -> Word:
    """Return a value in a rule, unless it is the bare ? of a missing value."""
    if value.text == "?" and not value.quoted:
        suggestion = 'Write IS MISSING or IS KNOWN, or "?" in quotes if it really is a value.'
        raise InputError("a rule can't name a missing value", suggestion, value.place)
    return value


def _type(kind: Word | None, word: str, *typed: str) -> str | None:
    """Return the type after `of`. Only the keywords in `typed` may have one."""
    if kind and word not in typed:
        suggestion = f"Only {' and '.join(typed)} take `of`."
        raise InputError(f"{word} can't have a type", suggestion, kind.place)
    return kind.text if kind else None
