"""The Pygments lexer colours what the grammar finds, and loses no character."""

import tomllib

import pytest
from locations import ROOT
from pygments.token import Error, Keyword

from pyconcept.editor.highlighting import pieces
from pyconcept.editor.lexer import ConceptLexer
from pyconcept.read.dsl.grammar import statement_keywords


def roles(line):
    return " ".join(f"{line[a:b]}/{role}" for a, b, role in pieces(line) if role != "punctuation")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("attribute X: number", "attribute/keyword X/attribute number/kind"),
        ("attribute data: text, if", "attribute/keyword data/attribute text/value if/value"),
        (
            '+ <C#, "a, b", 3, ?> # c',
            '+/operator C#/value "a, b"/string 3/number ?/kind # c/comment',
        ),
        ("<red> -> apple", "red/value apple/value"),
        ("Target(a). - P(1)", "Target/relation a/value -/operator P/relation 1/number"),
        ("| a | 2 |", "a/value 2/number"),
        ("  AND X IS KNOWN", "AND/keyword X/attribute IS KNOWN/keyword"),
        (
            "if P(x) then Q(x)",
            "if/keyword P/relation x/variable then/keyword Q/relation x/variable",
        ),
        ("forbid Sky, X > 5", "forbid/keyword Sky/attribute X/attribute >/operator 5/number"),
        ("max rules ) 2", "max/keyword rules/keyword"),
    ],
)
def test_roles(line, expected):
    assert roles(line) == expected


def test_every_statement_keyword_of_the_grammar_is_coloured():
    assert {"attribute", "if", "disallow", "triples"} <= set(statement_keywords())
    for word in statement_keywords():
        assert next(ConceptLexer().get_tokens(f"{word} x")) == (Keyword, word)


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.concept")), ids=lambda p: p.name)
def test_the_tokens_spell_the_text(path):
    text = path.read_text()
    tokens = list(ConceptLexer().get_tokens_unprocessed(text))
    assert "".join(value for _, _, value in tokens) == text
    assert all(text.startswith(value, at) and kind is not Error for at, kind, value in tokens)


def test_it_is_an_entry_point():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    where = f"{ConceptLexer.__module__}:{ConceptLexer.__name__}"
    assert project["entry-points"]["pygments.lexers"] == {"concept": where}
