"""Whatever prints is read back, and damaged text raises only our own errors."""

import random

import pytest

from pyconcept.errors import ConceptError, InputError
from pyconcept.read.dsl.hypotheses import parse_hypothesis
from pyconcept.read.files import parse
from pyconcept.read.instances import parse_instance
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.bias import Bias
from pyconcept.tables.column import Column
from pyconcept.tables.condition import Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.rule import Rule

MARKS = [*"ab01 ,;:|#<>=!(){}?.+-\"'\\\n\r\t\0∅−“”‘’⟨⟩\u00a0\ufeff\ufffeé", "..", "e\u0301"]
WORDS = "if THEN and in not or true number text target Class A1 of data NA 1.5 yes Yes".split()  # noqa: SIM905


def texts(rng, number):
    found = {}
    while len(found) < number:
        found["".join(rng.choices(MARKS + WORDS * (rng.random() < 0.5), k=rng.randrange(4)))] = None
    return tuple(found)


def some_attributes(rng, names):
    for name in names:
        values = texts(rng, 4)
        yield rng.choice(
            [
                Attribute(name, values=values[: rng.randint(1, 4)]),
                Attribute(name, "order", values, declared=True),
                Attribute(name, "taxonomy", values, (-1, 0, 1, -1)),
                Attribute(name, "range", low=-5, high=5),
                Attribute(name, "number"),
            ]
        )


def domain(attribute):
    numbers = range(-5, 6) if attribute.kind == "range" else (-2.5, 0, 1e-7, 3, 1e22)
    return list(attribute.values or numbers)


def some_condition(rng, attribute, sets=True):
    if attribute.ordered:
        return Condition(
            attribute, rng.choice(["<", "<=", ">", ">="]), rng.choice(domain(attribute))
        )
    if sets and len(attribute.values) > 1 and rng.random() < 0.3:
        return Condition(attribute, "in", attribute.values[:2])
    return Condition(attribute, rng.choice(["=", "!="]), rng.choice(attribute.values))


@pytest.mark.parametrize("seed", range(10))
def test_what_prints_is_read_back(seed):
    rng = random.Random(seed)
    for _ in range(30):
        name, *names = texts(rng, 4)
        attributes = tuple(some_attributes(rng, names))
        target = Attribute(name, values=texts(rng, 2))
        columns = tuple(Column.of(a, rng.choices([None, *domain(a)], k=3)) for a in attributes)
        labels = Column.of(target, rng.choices(target.values, k=3))
        forbidden = (names[0], some_condition(rng, attributes[1], sets=False))
        bias = Bias(forbidden, (names[2],), rng.choice([None, 0, 3]), negation=rng.random() < 0.5)
        data = Dataset(attributes, columns, 3, target, labels, target.values[1], bias)
        assert parse(str(data)) == data
        assert parse(str(attributes[0])).attributes == attributes[:1]

        rule = Rule(tuple(some_condition(rng, a) for a in attributes), name, target.values[0])
        assert parse("\n".join(map(str, [*attributes, rule]))).rules == (rule,)
        if all(a.kind != "order" for a in attributes):
            assert parse(str(rule)).rules == (rule,)
            assert parse(str(bias)).bias == bias

        conditions = []
        for a in attributes:
            if not a.ordered:
                conditions += [some_condition(rng, a)] * rng.randrange(2)
                continue
            low, high = sorted(rng.choices(domain(a)[1:-1], k=2), key=a.rank)
            conditions += rng.sample(
                [Condition(a, ">=", low), Condition(a, "<=", high)], k=seed % 3
            )
        for hypothesis in (Hypothesis(attributes, tuple(conditions)), Hypothesis(attributes, None)):
            assert parse_hypothesis(str(hypothesis), attributes) == hypothesis


def test_hypotheses_have_one_form():
    text = "attribute S: s < m < l\nattribute X: 0..10\nattribute C: a, b, 0"
    attributes = parse(text).attributes
    for written, printed in {
        "<s..l, 0..10, {a}>": "<?, ?, a>",
        "<s, 0, 0>": "<..s, ..0, 0>",
        "<m, 4..10, ≠ b>": "<m, 4.., !=b>",
        "<l..s, ?, ?>": "<∅, ∅, ∅>",
    }.items():
        assert str(parse_hypothesis(written, attributes)) == printed
    for written in ("<?, ?>", "<?, ?, a..b>", "<{s, m}, ?, ?>", "<xl, ?, ?>", "?, ?, ?"):
        with pytest.raises(InputError):
            parse_hypothesis(written, attributes)


SAMPLES = {
    "t.csv": 'Title\nid;x;y;c\n1;1,5;"a";yes\n2;2,25;b;no\n3;1.200;b;\n',
    "t.md": "Text\n\n| a | **b** |\n|---|---|\n| x | yes |\n| y \\| z | no |\n",
    "t.arff": "@relation r\n@attribute a {'x y', z}\n@attribute b real\n@attribute c {y,n}\n"
    "@data\n'x y',1,y\nz,?,n % note\n",
    "rows.concept": "attribute S: a < b\nattribute T: p(q), r\nattribute X: 0..9\ntarget C: y, n\n"
    'forbid S > a\nmax rules 2\n+ <a, q, 1>\n<"b", r, ?, n>\n',
    "table.concept": "ignore b\na | b | c\n--|--|--\nx | 1 | yes # note\n+ <y>\n",
    "rules.concept": "IF 2 < X <= 5 AND S IN {a, b} THEN C = y\nELSE C = n\n",
    "family.concept": 'M(a, b). F("a").\n+ D(b, a)\nbackground IF M(x, y) AND x != y THEN P(x)\n',
}


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_text_raises_only_our_errors(name):
    rng = random.Random(name)
    attributes = parse(SAMPLES["rows.concept"]).attributes
    outcomes = set()
    for _ in range(300):
        text = SAMPLES[name]
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(["", *MARKS, *WORDS]) + text[at + rng.choice([0, 1, 9]) :]
        line = rng.choice(text.splitlines() or [""])
        for read in (
            lambda text=text: parse(text, source=name),
            lambda line=line: parse_hypothesis(line, attributes),
            lambda line=line: parse_instance(line, attributes),
        ):
            try:
                read()
                outcomes.add("read")
            except ConceptError as error:
                assert error.cause in str(error) or not error.cause.isprintable()
                outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_a_value_that_is_spelled_like_a_test_is_told_apart_by_its_quotes():
    attributes = parse('attribute X: "IS MISSING", b').attributes
    for text, op in (("<IS MISSING>", "missing"), ('<"IS MISSING">', "=")):
        hypothesis = parse_hypothesis(text, attributes)
        assert (hypothesis.conditions[0].op, str(hypothesis)) == (op, text)
