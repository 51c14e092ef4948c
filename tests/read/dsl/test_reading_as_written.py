"""A text means what its writer meant, or is refused; and it reads no file unless allowed to."""

import pytest
from locations import TESTS

import pyconcept as pc
from pyconcept.read.dsl.hypotheses import parse_hypothesis
from pyconcept.read.instances import parse_instance

FAULTS = TESTS / "faults"
NAMING = ['data "{}"', 'relation Likes(who, what) from "{}"\n+ Glad(ann)']


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "base" / "inner").mkdir(parents=True)
    for path in ("outside.csv", "base/inner/t.csv"):
        (tmp_path / path).write_text("who,what\nann,yes\nbob,no\n")
    return tmp_path / "base"


@pytest.mark.parametrize("line", NAMING)
def test_a_text_reads_files_only_when_given_their_folder(line, folder, monkeypatch):
    monkeypatch.chdir(folder)
    text = line.format("inner/t.csv")
    for source in ("<text>", str(folder / "a.concept")):
        with pytest.raises(pc.InputError, match="a text reads no file"):
            pc.parse(text, source=source)
    (folder / "a.concept").write_text(text)
    assert pc.parse(text, base=folder) == pc.parse(text, base=".") == pc.load("a.concept")


@pytest.mark.parametrize("line", NAMING)
def test_a_text_stays_inside_its_folder(line, folder):
    outside = folder.parent / "outside.csv"
    (folder / "link.csv").symlink_to(outside)
    for path in ("../outside.csv", "../absent.csv", outside, "link.csv", r"a\u0000.csv"):
        with pytest.raises(pc.InputError, match="not inside the base folder"):
            pc.parse(line.format(path), base=folder)
    with pytest.raises(pc.InputError, match="not a folder"):
        pc.parse(line.format("t.csv"), base=folder / "absent")


def test_a_hash_that_ends_a_cell_belongs_to_it():
    data = pc.load(FAULTS / "files" / "hash.concept", target="Y")
    assert data.attributes[0].values == ("C#", "C", "F#", "F")
    assert pc.parse(str(data)) == data
    for text in (
        "Lang | Y\nC# | yes  # a note\nC | no |# another",
        "+ <C#>#note\n- <C> # it's a note",
        "<C#, yes>\n<C, no>",
    ):
        assert pc.parse(text).attributes[0].values == ("C#", "C")


@pytest.mark.parametrize(
    "line",
    [
        "yes | #1",
        "yes | Room #4",
        "yes | A#4",
        "yes | C# 5",
        "attribute Lang: Java, C#, F#",
        "IF Lang = C# THEN Y = yes",
        "ELSE Y = C#",
    ],
)
def test_a_hash_that_could_be_either_is_asked_about(line):
    with pytest.raises(pc.InputError, match="could start a comment") as caught:
        pc.parse(f"Y | Lang\nno | C\n{line}", source="a.concept")
    assert caught.value.place[1:3] == (3, line.index("#") + 1)


def test_nested_brackets_flatten(cli):
    flat = pc.parse("+ <cat, grey, dog, brown>\n- <cat, black, dog, white>")
    assert pc.load(FAULTS / "files" / "pairs.concept") == flat
    assert "S: <cat, grey, dog, brown>" in cli("space", FAULTS / "files" / "pairs.concept").out
    assert pc.parse('+ ⟨⟨cat, "grey"⟩, ⟨dog, brown⟩⟩\n- < < <cat, black>, dog >, white >') == flat
    for read in (parse_hypothesis, parse_instance):
        nested = read("<<cat, ?>, <?, brown>>", flat.attributes)
        assert nested == read("<cat, ?, ?, brown>", flat.attributes)


@pytest.mark.parametrize("cells", [("<30", ">50K"), ("<=5", "<b>"), ("<5", "<7"), ("a->", "<2")])
def test_brackets_that_do_not_pair_up_are_values(cells):
    ((values, _),) = pc.parse(f"+ <{', '.join(cells)}>")
    assert tuple(values) == cells


def test_a_negated_value_is_refused_with_the_condition_that_was_meant(cli):
    run = cli("check", FAULTS / "conditions" / "not.concept")
    assert (run.status, "Write Sky != sunny." in run.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "mend"),
    [
        ("IF Sky = ¬sunny THEN Y = yes", "Sky != sunny"),
        ("IF Sky IN {rainy, NOT sunny} THEN Y = yes", "Sky != sunny"),
        ("attribute Sky: text\nIF Sky = ~sunny THEN Y = yes", "Sky != sunny"),
        ("+ <sunny>\nforbid A1 = not sunny", "A1 != sunny"),
        ("IF W = 1 to 2 THEN Y = yes", "1 <= W <= 2"),
        ("IF W = 0.5 – 2 THEN Y = yes", "0.5 <= W <= 2"),
        ("attribute W: number\nIF W = 1-2 THEN Y = yes", "not a number"),
    ],
)
def test_a_condition_written_as_a_value_is_refused(text, mend):
    with pytest.raises(pc.InputError, match=mend):
        pc.parse(text)


def test_values_that_look_like_conditions_can_be_named():
    for text in ('IF S = "not wed" THEN Y = y', "attribute S: not wed\nIF S = not wed THEN Y = y"):
        assert pc.parse(text).predict([{"S": "not wed"}]) == ["y"]
    band = "IF W = 1-2 THEN Y = yes"
    assert pc.parse(band).predict([{"W": "1-2"}]) == ["yes"]
    assert "For a range, write 1 <= W <= 2" in pc.parse(band).notes[0]
    assert pc.parse(f"attribute W: text\n{band}").notes == ()


def test_keys_stay_as_typed():
    keys = FAULTS / "new-data" / "keys"
    predicted = pc.load(keys / "r.rules").predict(pc.load(keys / "data.concept"))
    assert [found.row for found in predicted] == [("ann",)]


def test_numbers_in_a_table_are_keys_where_two_spellings_meet(tmp_path):
    (tmp_path / "t.csv").write_text("code,size\n250.1,1.50\n250.10,2.0\n")
    task = pc.parse('relation R(code, size) from "t.csv"\nS(2). S(1.5).', base=tmp_path)
    assert list(task.facts["R", 2]) == [("250.1", "1.5"), ("250.10", "2")]


def test_quoted_constants_stay_as_typed():
    program = pc.learn_rules(pc.load(FAULTS / "new-data" / "genes.concept"))
    assert str(program.rules[0]) == "IF Gene(x, y) AND Mouse(y) THEN Murine(x)"


def test_bare_words_ignore_case_unless_spelled_as_a_quoted_one():
    task = pc.parse('G("Shh"). G("SHH"). G("Wnt"). M(SHH). M(wnt). M(Pax). M(PAX).')
    assert list(task.facts["M", 1]) == [("SHH",), ("Wnt",), ("Pax",)]
    assert task.notes == (
        "Read wnt as Wnt, PAX as Pax. Quotes keep constants apart.",
        "Keys and quoted constants stay as typed, so these differ: Shh and SHH.",
    )


def test_a_saved_constant_meets_another_spelling_only_where_that_is_bare():
    program = pc.parse('IF Gene(x, "Shh") THEN Murine(x)')
    for facts, derived in (('Gene(p, "SHH").', 0), ('Gene(p, "Shh").', 1), ("Gene(p, shh).", 1)):
        assert len(program.predict(pc.parse(facts))) == derived
