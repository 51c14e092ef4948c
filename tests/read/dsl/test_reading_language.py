"""The language: declarations, rows, tables, rules, bias and relational statements."""

import time

import pytest

from pyconcept.errors import InputError
from pyconcept.read.dsl.document import Document
from pyconcept.read.dsl.statements import Fact, Predication, RelationalRule
from pyconcept.read.files import load, parse
from pyconcept.read.source import Source

DECLARED = """
attribute Sky:    sunny, cloudy, rainy
attribute Size:   small < medium < large             # ordered
attribute Shape:  polygon(triangle, square), circle  # taxonomy
attribute X:      0..10                              # integers
attribute Weight: number
target EnjoySport: yes, no                           # the first class is the positive one
"""
ROWS = """
+ <sunny, small, square, 3, 1.5>
- <rainy, large, circle, 9, ?>                       # in an example, ? is a missing value
<cloudy, small, circle, 4, 2.5, yes>                 # with no sign, the last cell is the class
"""


def read(text):
    return Document(Source("test", text)).statements


def rows(data):
    return [(*values, label) for values, label in data]


def test_every_kind_of_attribute():
    data = parse(DECLARED + ROWS)
    assert [a.kind for a in data.attributes] == ["nominal", "order", "taxonomy", "range", "number"]
    assert data.attributes[2].parents == (-1, 0, 0, -1)
    assert rows(data) == [
        ("sunny", "small", "square", 3, 1.5, "yes"),
        ("rainy", "large", "circle", 9, None, "no"),
        ("cloudy", "small", "circle", 4, 2.5, "yes"),
    ]
    assert (data.positive, data.notes) == ("yes", ())


def test_rows_alone_are_nominal_in_the_order_first_seen():
    data = parse("- <b, 3>\n+ <a, 1>\n+ <B, 2>")
    assert [(a.name, a.values) for a in data.attributes] == [
        ("A1", ("b", "a", "B")),
        ("A2", ("3", "1", "2")),
    ]
    assert (data.target.name, data.classes) == ("Class", ("yes", "no"))


def test_declarations_need_no_examples_and_examples_only_one_class():
    assert (len(parse(DECLARED)), len(parse(DECLARED).attributes)) == (0, 5)
    assert rows(parse("- <a>")) == [("a", "no")]


def test_a_target_without_classes_declares_no_positive_one():
    assert parse("target Pet\n<a, cat>\n<b, dog>").positive is None
    assert parse("target Pet: dog, cat\n<a, cat>\n+ <b>").positive == "dog"


def test_keywords_ignore_case_and_are_keywords_only_in_their_place():
    data = parse("ATTRIBUTE Unit: number, text\nAttribute data: Number\n+ <text, 1>")
    assert [a.kind for a in data.attributes] == ["nominal", "number"]
    assert [fact.atom.name for fact in read("Target(a). if(b). data(c).")] == [
        "Target",
        "if",
        "data",
    ]
    (rule,) = parse("if in = not and max = then then else = if").rules
    assert str(rule) == 'IF "in" = "not" AND max = "then" THEN "else" = "if"'


def test_bare_values_run_to_the_separator():
    data = parse(
        "attribute Pay: text\ntarget Play Tennis\n<<=50K, yes>\n<>50K, no>\n<don't know, no>"
    )
    assert data.attributes[0].values == ("<=50K", ">50K", "don't know")
    assert data.target.name == "Play Tennis"


def test_quotes_protect_marks_and_make_a_question_mark_a_value():
    data = parse('+ <"a, b", "?", "x | y # z", "\\"\\u0041\\\\">  # it\'s a "comment" | too')
    assert rows(data) == [("a, b", "?", "x | y # z", '"A\\', "yes")]


def test_what_is_pasted_from_a_slide():
    pasted = "attribute\u00a0T:\u00a0−5..5\nattribute S: “a b”, ‘c’\n"
    pasted += "+\u00a0⟨−3, “a b”⟩\n− 〈4, ‘c’〉\n– ‹0, c›"
    clean = 'attribute T: -5..5\nattribute S: "a b", c\n+ <-3, "a b">\n- <4, c>\n- <0, c>'
    assert parse(pasted) == parse(clean)
    assert parse("IF X ≤ −2 ∧ S ≠ “a” THEN C = y") == parse("IF X <= -2 AND S != a THEN C = y")


@pytest.mark.parametrize(
    "table",
    [
        "Day | Sky | Play |\n--- | --- | --- |\nD1 | sunny | no |\nD2 | ? | yes |",
        "| Day | Sky | Play |\n|:-|:-:|-:|\n| D1 | sunny | no |  # first\n\n| D2 | | yes |",
        'Day | Sky | Play\nD1 | "sunny" | no\nD2 | | yes',
        "+-----+---+\n| Day | Sky | Play |\n+-----+---+\n| D1 | sunny | no |\n| D2 | ? | yes |",
        "```\nDay | Sky | Play\n--|--|--\nD1 | sunny | no\nD2 | ? | yes\n```",
    ],
)
@pytest.mark.parametrize("source", ["<text>", "table.concept"])
def test_pipe_tables(table, source):
    data = parse(table, source=source)
    assert (data.names, data.ignored) == (["Sky"], ("Day",))
    assert rows(data) == [("sunny", "no"), (None, "yes")]


def test_statements_about_a_table():
    table = "Day | Play | Sky | Note\nD1 | no | b | x\nD2 | yes | a | y\n"
    data = parse("attribute day: text\nattribute Sky: a, b\ntarget play\nignore Note\n" + table)
    assert (data.names, data.target.name) == (["day", "Sky"], "play")
    assert data.attributes[1].values == ("a", "b")


def test_declarations_name_the_columns_of_a_table_without_a_header():
    data = parse("attribute Sky: a, b\ntarget Play: yes, no\na | yes\nb | no")
    assert (data.names, rows(data)) == (["Sky"], [("a", "yes"), ("b", "no")])


def test_data_is_relative_to_the_file_and_joins_other_examples(tmp_path):
    (tmp_path / "one.csv").write_text("id,Sky,Play\n1,a,Yes\n2,b,No\n")
    (tmp_path / "two.csv").write_text("Play;Sky;id\nNo;c;3\nYes;a;4\n")
    (tmp_path / "all.concept").write_text('data "one.csv"\ndata two.csv\n- <d>\n')
    data = load(tmp_path / "all.concept")
    assert rows(data) == [("a", "Yes"), ("b", "No"), ("c", "No"), ("a", "Yes"), ("d", "No")]


def test_a_file_can_not_include_itself(tmp_path):
    (tmp_path / "a.concept").write_text('data "a.concept"')
    with pytest.raises(InputError, match=r"a\.concept:1:6: the file includes itself"):
        load(tmp_path / "a.concept")
    (tmp_path / "a.concept").write_text('data "b.txt"')
    (tmp_path / "b.txt").write_text('data "a.concept"')
    with pytest.raises(InputError, match="can't include a file in the language"):
        load(tmp_path / "a.concept")


def test_rules_infer_kinds_from_their_operators():
    model = parse(
        """
        IF Rain = Light AND Wind != Strong THEN PlayBadminton = Yes    # 3 right, 0 wrong
        IF Weight <= 2.5 AND Sky IN {sunny, cloudy} THEN PlayBadminton = Yes
        IF 2 < X <= 5 THEN PlayBadminton = Yes
        IF Weather(x)=Snowy THEN PlayBadminton(x) = Yes
        IF (Air Temp = very hot)   # one more
           AND X = 3
        THEN PlayBadminton = No.
        ELSE PlayBadminton = No
        """
    )
    assert [str(rule) for rule in model.rules[2:]] == [
        "IF 2 < X <= 5 THEN PlayBadminton = Yes",
        "IF Weather = Snowy THEN PlayBadminton = Yes",
        'IF "Air Temp" = "very hot" AND X = 3 THEN PlayBadminton = No',
    ]
    assert [(c.op, c.value) for c in model.rules[2].conditions] == [(">", 2), ("<=", 5)]
    assert [a.name for a in model.attributes if a.numeric] == ["Weight", "X"]
    assert (model.target, model.default) == ("PlayBadminton", "No")


@pytest.mark.parametrize("gap", [" ", ", ", "  # all\n\n  "])
def test_a_rule_may_have_no_conditions(gap):
    (rule,) = parse(f"IF true{gap}THEN C = y", source="a.concept")
    assert str(rule) == "IF TRUE THEN C = y"


def test_an_error_in_a_rule_of_several_lines_names_its_own_line():
    with pytest.raises(InputError, match="<text>:3:11: a rule can't name a missing value"):
        parse("IF A = a\n# why\n  AND B = ?\nTHEN C = y")


def test_long_runs_of_rows_and_facts_keep_their_places():
    for line, bad, column in (("+ <a>", '  + <"a>', 6), ("P(a).", "  P(a). ?", 9)):
        with pytest.raises(InputError) as caught:
            parse(f"{line}\n\n# note\n" * 1000 + bad, source="a.concept")
        assert caught.value.place[1:4] == (3001, column, bad)


def test_blank_lines_take_no_time_to_speak_of():
    start = time.process_time()
    assert parse("IF A = a THEN C = y" + "\n" * 100_000 + "ELSE C = n").default == "n"
    assert time.process_time() - start < 2


def test_a_file_with_examples_and_rules_loses_neither():
    text = DECLARED + ROWS + "IF sky = Sunny THEN EnjoySport = YES"
    assert len(parse(text)) == 3
    assert "also holds 1 rule" in parse(text).notes[-1]
    assert str(parse(text, rules=True).rules[0]) == "IF Sky = sunny THEN EnjoySport = yes"


def test_bias():
    bias = "forbid Sky = rainy, X > 5\nrequire size\nonly Sky, Size, X\nmax conditions 3\n"
    data = parse(DECLARED + bias + "max rules 2\nallow sets\ndisallow negation" + ROWS)
    assert list(map(str, data.bias.forbidden)) == ["Sky = rainy", "X > 5", "Shape", "Weight"]
    assert (data.bias.required, data.bias.max_conditions, data.bias.max_rules) == (("Size",), 3, 2)
    assert (data.bias.sets, data.bias.negation) == (True, False)


def test_bias_alone_may_name_an_attribute_class():
    data = parse("forbid Class")
    assert (data.names, data.target.name) == (["Class"], "Class_")
    assert parse(str(data)) == data


def test_a_row_may_hold_only_a_class():
    data = parse('target Pet\n<"a big dog">')
    assert (data.names, data.classes) == ([], ("a big dog",))
    assert parse(str(data)) == data


def test_relational_statements_keep_how_arguments_were_written():
    one, two, negative = read('Mother(mary, ann). Age("a, b", −3.5).  # x\n− Daughter(mary, ann)')
    assert isinstance(one, Fact)
    assert [word[:2] for word in two.atom.arguments] == [("a, b", True), ("-3.5", False)]
    assert (type(negative), negative.positive, negative.place.line) == (Fact, False, 2)
    (rule,) = read("IF Mother(y, x) and Female(y), THEN Daughter(x, y).")
    assert isinstance(rule, RelationalRule)
    assert [atom.name for atom in (*rule.body, rule.head)] == ["Mother", "Female", "Daughter"]
    (rule,) = read('background IF NOT Male(y) AND x != y AND Color(y, "red") THEN P(x, y)')
    assert rule.background
    assert isinstance(rule.body[0], Predication)
    assert (rule.body[0].negated, rule.body[1].op) == (True, "!=")
    assert [word[:2] for word in rule.body[2].arguments] == [("y", False), ("red", True)]


def test_relational_bias():
    found = read(
        'relation Mother(person, person) from "m.csv"\nworld open\n'
        "max variables 1 of train\nallow recursion, constants of color"
    )
    assert [statement[:-1] for statement in found] == [
        ("Mother", ("person", "person"), "m.csv"),
        ("open",),
        ("variables", 1, "train"),
        ("recursion", True, None),
        ("constants", True, "color"),
    ]


def test_an_error_names_the_place_the_cause_and_the_mend():
    with pytest.raises(InputError) as caught:
        parse("attribute Sky: sunny, cloudy, rainy\n\n+ <suny>", source="a.concept")
    assert str(caught.value).splitlines() == [
        'a.concept:3:4: "suny" is not a value of Sky',
        "   + <suny>",
        "      ^^^^",
        'Did you mean "sunny"? Sky has: sunny, cloudy, rainy.',
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("atribute Z: a", 'Did you mean "attribute"'),
        ("attribute Z", "ends too soon"),
        ("attribute Z: a, b < c", '"<" is not expected'),
        ('attribute Z: "a, b', "never closed"),
        ("attribute Z: a, a", "listed twice"),
        ("attribute Z: 5..1", "range is empty"),
        ("attribute Z: 0..1.5", "whole numbers"),
        ("attribute Z: 0..10000000000000000", r"up to 10\^15"),
        ("attribute Sky: a", "already declared"),
        pytest.param("attribute Z: " + "a(" * 2000 + "a" + ")" * 2000, "100 levels", id="deep"),
        pytest.param("attribute Z: " + "a, " * 400_000, "longer than", id="long"),
        ("target Other", "already declared"),
        ("ignore Skye", 'Did you mean "Sky"'),
        ('data "nowhere.csv"', "there is no file"),
        ("+ <sunny, small>", "has 2 values, not 5"),
        ("<sunny, small, square, 3, 1.5>", "has 5 values, not 6"),
        ("<>", "has 0 values"),
        ("+ <sunny, small, square, 3, 1.5", "not closed"),
        ('+ <"sunny, small, square, 3, 1.5>', "quotes don't enclose"),
        ("+ <sunny, small, square, 11, 1.5>", "whole numbers 0..10"),
        ("+ <sunny, small, square, 1, heavy>", "not a number"),
        ("sunny, small, square, 3, 1.5, yes", "not a statement"),
        ("IF Sky = suny THEN EnjoySport = yes", 'Did you mean "sunny"'),
        ("IF Sky = sunny THEN EnjoySport = yess", 'Did you mean "yes"'),
        ("IF Sky > sunny THEN EnjoySport = yes", "no order"),
        ("IF Sky = ? THEN EnjoySport = yes", "missing value"),
        ("IF Sky = sunny OR rainy THEN EnjoySport = yes", "one rule for each case"),
        ("IF NOT Sky = sunny THEN EnjoySport = yes", "Sky != sunny"),
        ("IF 2 < X > 5 THEN EnjoySport = yes", "not a range"),
        ("IF Windy(x) THEN EnjoySport = yes", "compared with nothing"),
        ("IF X = 1 THEN Sky = sunny", "the target is EnjoySport"),
        ("IF count(HasCar(t, c)) >= 2 THEN East(t)", "not expected"),
        ("p(X) :- q(X).", "as in Prolog"),
        ("forbid Skye", 'Did you mean "Sky"'),
        ("forbid Sky IN {sunny}", "single conditions"),
        ("allow recursion", "applies to relational data"),
        ("max variables 3", "applies to relational data"),
        ("max size 2", "Expected: conditions, rules, variables."),
        ("max rules 2 of train", "can't have a type"),
    ],
)
def test_bad_lines(line, message):
    with pytest.raises(InputError, match=message) as caught:
        parse(DECLARED + line, source="a.concept", base=".")
    assert caught.value.place.line == 8


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "only comments"),
        ("<>", "has 0 values"),
        ("attribute A: a\nattribute B: b\nignore A\n+ <a, b>\n- <b>", "has 1 value, not 2"),
        ("| a |\n| b |", "only one column"),
        ("ELSE C = a\nIF X = 1 THEN C = b", "after ELSE"),
        ("+ <a>\nforbid A1\nrequire A1 = a", "both required and forbidden"),
        ("+ <sunny>\nforbid A1 = suny", 'Did you mean "sunny"'),
        ("target C: a, b, c\n- <x>", "doesn't say which class"),
        ("a | b\n--|--\nx | yes\n\nc | d\n--|--\ny | no", "second table"),
    ],
)
def test_bad_texts(text, message):
    with pytest.raises(InputError, match=message):
        parse(text, source="a.concept")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x1 = <sunny, warm>, +\nx2 = <rainy, warm>, -", r"Write an example as \+ <"),
        ("1. + <sunny, warm>\n2. - <rainy, warm>", r"Write an example as \+ <"),
        ("<sunny, warm> +\n<rainy, warm> -", "Write the sign first"),
        ("+ <a, b>, - <c, d>", "more than one row"),
        ("+ <Sunny Warm Normal>", "Put commas"),
        ("+ <Sunny; Warm>", "Put commas"),
    ],
)
def test_other_ways_to_write_rows_are_refused_rather_than_misread(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_rows_need_not_have_a_column_that_is_ignored():
    data = parse("attribute Sky: sunny, rainy\nignore Day\n+ <sunny>\n")
    assert (data.names, data.notes) == (["Sky"], ("There is no column Day to ignore.",))
