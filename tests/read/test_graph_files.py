"""Graphs in RDF and in tables of three columns."""

import gzip
import re
import sys

import pytest
from locations import TESTS

import pyconcept as pc

FILES = TESTS / "faults" / "files"
PAIRS = [("ada", "bo"), ("bo", "ada"), ("cy", "di"), ("di", "cy")]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("final-dot.tsv", ["--triples", "--target", "<wed>"]),
        ("plain.nt", ["--target", "<wed>"]),
        ("plain.nt", ["--triples", "--target", "wed"]),
        ("literal.nt", ["--target", "wed"]),
        ("kin.ttl", ["--target", ":wed"]),
        ("kin.ttl", ["--target", "urn:kin:wed"]),
    ],
)
def test_the_symmetry_rule_is_found(cli, name, options, tmp_path):
    run = cli("learn", FILES / name, *options, "-o", tmp_path / "rules")
    (rule,) = pc.load(tmp_path / "rules").rules
    assert [(t.relation, t.arguments) for t in rule.body] == [(rule.head.relation, (1, 0))]
    assert re.search(r"covers (\d+) examples; \1 are positive", run.out)


@pytest.mark.parametrize("line", ["{}\twed\t{}.", "{},wed,{} .", "{} wed {} .", "{}\twed\t{}"])
def test_a_final_stop_is_not_part_of_the_object(line):
    task = pc.parse("\n".join(line.format(*pair) for pair in PAIRS), triples=True)
    assert task.rows("wed") == PAIRS


def test_a_name_keeps_its_own_stop():
    task = pc.parse("ada,at,Acme Inc.\nbo,at,Acme Inc.\ncy,at,Mill", triples=True)
    assert task.rows("at")[0] == ("ada", "Acme Inc.")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.nt", '<u:a> <u:p> "x y"@en .\n<u:a> <u:p> _:n .\n_:n <u:q> "4"^^<u:int> .\n'),
        ("g.ttl", '@prefix : <u:> .\n:a :p "x y"@en, _:n .\n_:n :q 4 .'),
        ("g.txt", '\ufeffPREFIX : <u:>\r\n:a :p "x y"@en, _:n .\r\n_:n :q 4 .'),
        ("g.nq", '<u:a> <u:p> "x y"@en <u:g> .\n<u:a> <u:p> _:n .\n_:n <u:q> "4" <u:h> .\n'),
        ("g.trig.gz", '@prefix : <u:> .\n:g { :a :p "x y"@en, _:n . _:n :q 4 . }'),
    ],
)
def test_each_syntax_gives_the_same_facts(name, text, tmp_path):
    (tmp_path / name).write_bytes((gzip.compress if ".gz" in name else bytes)(text.encode()))
    assert pc.load(tmp_path / name).facts == {
        ("<u:p>", 2): [("<u:a>", "x y@en"), ("<u:a>", "_:b1")],
        ("<u:q>", 2): [("_:b1", "4")],
    }


def test_a_text_can_name_an_rdf_file_and_its_relations_by_their_local_names():
    text = 'triples "kin.ttl"\nrelation age(person, number)\ntarget wed'
    task = pc.parse(text, base=FILES)
    assert task.target == ("<urn:kin:wed>", 2) and task.types["<urn:kin:age>", 2][1] == "number"


def test_no_other_document_is_loaded(write):
    other = write("other.ttl", "<u:hidden> <u:p> <u:hidden> .").as_uri()
    text = f"@base <{other}> .\n<> <http://www.w3.org/2002/07/owl#imports> <{other}> ."
    assert list(pc.load(write("g.ttl", text)).facts.values()) == [[(f"<{other}>", f"<{other}>")]]
    for name in ("g.jsonld", "g.rdf", "g.owl", "g.n3"):
        with pytest.raises(pc.InputError, match="Save the graph as Turtle"):
            pc.load(write(name, f'{{"@context": "{other}"}}'))
    with pytest.raises(pc.InputError, match="not valid RDF"):
        pc.load(write("context.ttl", f'{{"@context": "{other}"}}'))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.nt", "<u:a> <u:p> <u:b> .\n<u:a> <u:p> .\n", "g.nt:2: the file is not valid RDF"),
        ("g.ttl", "<a> <p> <b> .\n\n:a :p :b .", "g.ttl:3: .*not bound"),
        ("g.ttl", '<a> <p> "open', "not valid RDF"),
        ("g.ttl", "<a> <p> " + "(" * 5000, "not valid RDF"),
        ("g.ttl", "@prefix : <u:> .", "no triples"),
    ],
    ids=range(5),
)
def test_bad_rdf(write, name, text, message):
    with pytest.raises(pc.InputError, match=message):
        pc.load(write(name, text))


def test_without_rdflib_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdflib", None)
    with pytest.raises(pc.InputError, match="pip install rdflib"):
        pc.load(FILES / "kin.ttl")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ((FILES / "triples.txt").read_text(), []),
        ((FILES / "triples.txt").read_text(), ["--target", "grandOf"]),
        ((FILES / "final-dot.tsv").read_text(), []),
        ("subject,predicate,object\nada,in,oslo\nbo,in,oslo\ncy,at,mill\n", ["--header"]),
        ("".join(f"{k}\t{'ab'[k % 2]}\t{(7 * k + 3) % 40}\n" for k in range(40)), []),
    ],
    ids=range(5),
)
def test_triples_that_are_given_as_a_table_get_a_question(cli, write, text, options):
    run = cli("learn", write("g.txt", text), *options)
    assert run.status == 2 and "--triples" in run.err


def test_a_named_column_settles_that_it_is_a_table():
    assert pc.load(FILES / "triples.txt", target=2).classes == ("parentOf", "grandOf")
