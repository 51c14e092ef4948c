"""The quick reading of a bias file agrees with clingo's, or declines."""

from random import Random

from pyconcept.solver.bias_file import of_facts, simple_facts
from pyconcept.solver.clause_words import read_bias

TEXT = "head_pred(f,1). % a. note\ntype(f, (a,)).\n type(g,(a, b_C) ).enable_pi. max_vars(10).\n"
PIECES = [*"(),.% \nX_0a'\"*-\t\x1cé", "not", "%*", "*%", "99999999999", ":-", "()", ""]


def test_simple_facts_are_read():
    assert simple_facts(TEXT)[1] == ("type", ("f",), ("", ("a",)))
    assert of_facts(simple_facts(TEXT)) == read_bias(TEXT, "bias.pl")


def test_whatever_is_read_quickly_is_what_clingo_reads():
    random, read = Random(0), 0
    for _ in range(3000):
        text = TEXT
        for _ in range(random.randint(1, 2)):
            at = random.randrange(len(text))
            text = text[:at] + random.choice(PIECES) + text[at + random.choice([0, 1, 2]) :]
        if (facts := simple_facts(text)) is not None:
            read += 1
            assert of_facts(facts) == read_bias(text, "bias.pl"), text
    assert read > 100
