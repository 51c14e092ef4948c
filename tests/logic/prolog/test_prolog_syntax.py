"""Prolog text is read as the terms that it stands for."""

import pytest

from pyconcept.logic.prolog.parser import PrologSyntaxError, parse_prolog
from pyconcept.logic.prolog.terms import PrologList, PrologString, PrologVariable, Structure


def shape(term):
    match term:
        case Structure(name, arguments):
            return (name, *map(shape, arguments)) if arguments else name
        case PrologList(items, tail):
            return [*map(shape, items), *([] if tail is None else ["|", shape(tail)])]
        case PrologVariable(name):
            return {name}
        case PrologString(text):
            return text.encode()
    return term


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a :- b, c ; d -> e", (":-", "a", (";", (",", "b", "c"), ("->", "d", "e")))),
        ("X is 1 - 2 - 3 * 4", ("is", {"X"}, ("-", ("-", 1, 2), ("*", 3, 4)))),
        ("2 ^ 3 ^ 4", ("^", 2, ("^", 3, 4))),
        ("f(-, -1, - 1, a-1, -(1))", ("f", "-", -1, ("-", 1), ("-", "a", 1), ("-", 1))),
        (r"\+ (a, b), \+ X = Y", (",", ("\\+", (",", "a", "b")), ("\\+", ("=", {"X"}, {"Y"})))),
        ("f([], [a|[b|T]], {x}, `ab`)", ("f", [], ["a", "b", "|", {"T"}], ("{}", "x"), [97, 98])),
        (r"f(0'a, 0'\n, 0''', 0xff, 2'101, 1_000, 1.5e2)", ("f", 97, 10, 39, 255, 5, 1000, 150.0)),
        (r"""f('it''s', '\x41\\101\\u0041', "a\"b%")""", ("f", "it's", "AAA", b'a"b%')),
        ("f(a :- b, c ; d) /* . */ % .\n", ("f", (":-", "a", "b"), (";", "c", "d"))),
        (":- dynamic a/1, b/2", (":-", ("dynamic", (",", ("/", "a", 1), ("/", "b", 2))))),
        ("modeb(*, p(+a, #b))", ("modeb", "*", ("p", ("+", "a"), ("#", "b")))),
        ("f(table, island, é, Émile)", ("f", "table", "island", "é", {"Émile"})),
    ],
)
def test_terms(text, expected):
    [(term, _)] = parse_prolog(text + " .")
    assert shape(term) == expected


@pytest.mark.parametrize("text", ["f(a", "f (a).", "a = b = c.", "f('a).", r"f('\q').", "/* a."])
def test_what_is_not_prolog_is_refused(text):
    with pytest.raises(PrologSyntaxError):
        parse_prolog(text)
