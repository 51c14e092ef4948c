"""Reusing the rules of a file's last version gives what a whole parse gives."""

import random

from pyconcept.editor import reparsing
from pyconcept.editor.reparsing import Reparser
from pyconcept.read.dsl.transformer import read_statements

LINES = [
    "IF A = a AND 1 < X <= 5 THEN C = y",
    "  IF A IN {a, b} THEN C = n  # why",
    "IF P(x) AND COUNT(y: Q(x, y)) > 2 THEN T(x)",
    "background IF NOT P(x) THEN R(x).",
    "ELSE C = n",
    "IF A = a",
    "IF A = a THEN",
    "AND B = b",
    "  THEN C = y",
    "& B = b",
    "P(a). + T(a)",
    "P(a",
    "attribute A: a, b",
    "# a comment",
    "",
]


def test_each_version_parses_as_it_would_by_itself():
    rng, reparser = random.Random(0), Reparser()
    for _ in range(200):
        text = "\n".join(rng.choices(LINES, k=8)) + "\n"
        again, whole = reparser.parse(text, "a"), read_statements(text, "a")
        assert again.statements == whole.statements, text
        assert list(map(str, again.errors)) == list(map(str, whole.errors)), text


def test_the_parser_gets_only_the_rules_that_changed(monkeypatch):
    reparser, given = Reparser(), []
    reparser.parse("IF A = a THEN C = y\nELSE C = n\n", "a")
    monkeypatch.setattr(
        reparsing, "read_statements", lambda *args: given.append(args[0]) or read_statements(*args)
    )
    parsed = reparser.parse("IF A = b THEN C = y\nIF A = a THEN C = y\nELSE C = n\n", "a")
    assert given == ["IF A = b THEN C = y\n\n\n"]
    assert [rule.place.line for rule in parsed.statements] == [1, 2, 3]
