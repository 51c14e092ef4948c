"""Wording the parser's errors: what is wrong at a place, and what the grammar allows there.

These messages need nothing but the parser's state. Where `corrections/` can work out the corrected
line, that replaces the suggestion given here.
"""

from __future__ import annotations

import re
from typing import Any

from pyconcept.errors import InputError, Place, did_you_mean, listing
from pyconcept.read.dsl.grammar import QUOTES, keywords_among, parser, terminal

FACT_HINT = (
    "Write a fact as Mother(mary, ann), with names or numbers between its brackets. "
    'Put a value with marks in "quotes".'
)
_RULE_FORMS = "`IF Sky = sunny AND Wind > 5 THEN Play = yes` or `IF Parent(x, y) THEN Child(y, x)`"
_DESCRIPTIONS = {
    **dict.fromkeys(("$END", "_NEWLINE"), "the end of the line"),
    **dict.fromkeys(("QUOTED", "WORD", "WORDS", "PHRASE", "FORMULA", "TESTED"), "a name or value"),
    "AGGREGATE": "a name or value",
    "EQUALS": "=",
    "PRESENCE": "IS MISSING, IS KNOWN",
    "UNEQUAL": "!=",
    "ORDER": "<, <=, >, >=",
    "COUNT": "a whole number",
    "_OPEN": '"<"',
    "_CLOSE": '">"',
}
# Faulty statements. An error that leaves the parser in the same state gets the same suggestion.
_FAULTY_EXAMPLES = {
    "An order is a < b < c, a list is a, b, c, and a taxonomy is a(b, c).": [
        "attribute X: a, b < c\n",
        "attribute X: a < b, c\n",
    ],
    "A rule ends with one conclusion, as in: IF Sky = sunny THEN Play = yes.": [
        "IF a = b\n",
        "IF a = b AND c = d\n",
        "IF a(x) AND b(x)\n",
        "IF a = b THEN\n",
        "IF a = b THEN c\n",
        "IF a = b THEN c != d\n",
        "IF a = b THEN c = d AND e = f\n",
        "IF a(x) THEN b(x) AND c(x)\n",
    ],
}
# The right form of each kind of statement, by its first word. It follows an error in one.
_FORMS = {
    **dict.fromkeys(("if", "and", "then"), _RULE_FORMS),
    "else": "ELSE Play = no",
    "background": "background IF Mother(x, y) THEN Parent(x, y)",
    "attribute": "`attribute Sky: sunny, rainy` or `attribute Age: number`",
    "target": "target Play: yes, no",
    "ignore": "ignore Day, Notes",
    "data": 'data "table.csv"',
    "forbid": "forbid Sky, Wind = weak",
    "require": "require Sky, Wind = weak",
    "only": "only Sky, Wind",
    "max": "max conditions 3",
    "allow": "allow negation, sets",
    "disallow": "disallow negation",
    "relation": "relation Mother(person, person)",
    "table": 'table Order from "orders.csv" key id link buyer to Customer',
    "triples": 'triples "graph.tsv"',
    "world": "world closed",
}
# What to say of a line that starts no statement. The first pattern that is found in it decides.
_ADVICE_BY_LOOK = {
    # A question: ?- Parent(ann, X)
    r"^(?:\?|query\b|classify\b|test\b|ask\b)": (
        "A file holds no questions, so remove this line. Ask with a command, such as "
        "pyconcept classify FILE '<sunny, warm>' or pyconcept space FILE --where 'uses Sky'."
    ),
    # A hypothesis: h1 = <sunny, ?>
    r"^(?:hypothes[ie]s|[hsg][0-9]*)\b[^<>]*<.*>": (
        "A file holds no hypotheses, so remove this line. Test one with "
        "pyconcept explain FILE '<sunny, ?>', or write it as a rule: IF Sky = sunny THEN Play = yes"
    ),
    r"^:-": (
        "The language has no directives or constraints, so remove this line. "
        "Limit what is learned with a line such as `forbid Sky` or `max conditions 3`."
    ),
    r"^[\w :=]*\b(?:recursi|negation|invention)[\w :=]*$": (
        "Features are switched on with a line such as: allow recursion, negation"
    ),
    r"^(?:bias|hypothes[ie]s|language)\b[\w :=]*\bconjuncti": (
        "A hypothesis is a conjunction by default, so remove this line."
    ),
    r"^(?:constraint|bias|restrict|prefer|never|always|must|use)s?\b": (
        "Limit what is learned with a line such as `forbid Sky = rainy`, `require Wind`, "
        "`only Sky, Wind` or `max conditions 3`."
    ),
    # A fact: likes(ann, f(b))
    r"^[^ :=(]*+\([^:=]*+$": FACT_HINT,
    # An example: weight 2 <sunny, warm>
    r"^[-+−]|<(?![ =])[^<>]*+>(?!=)": (
        "Write an example as + <sunny, warm> or as + Daughter(ann, mary), on a line of its own."
    ),
    # Conditions: Rooms >= 4 and Area > 100
    r"^(?:rule|define)\b|[<>]|[!=]=|:-|=.* (?:and|or) ": f"Write a rule as: {_RULE_FORMS}",
    # A declaration: Sky: the weather
    r"^\w[\w -]*+[:=]": f"Declare a column as: {_FORMS['attribute']}. Start a comment with #.",
    r"": (
        "Start a comment with #. Write a row as + <sunny, warm>, a fact as Mother(mary, ann), "
        "and a table with bars between its cells. "
        'A CSV table goes in a file of its own: data "table.csv"'
    ),
}


def syntax_error(error: Any, place: Place) -> InputError:
    """Return Lark's `UnexpectedInput` as an error with a cause and a suggestion."""
    before = place.text[: place.column - 1]
    rest = place.text[place.column - 1 :]
    expected = error.interactive_parser.accepts()
    if rest.startswith("#"):
        return unclear_hash(place)
    if "FACTS" in expected:  # only the start of a statement can be a fact
        return _not_a_statement(rest, expected, place)
    expectation = f"Expected: {listing(sorted(set(map(_describe, expected))))}."
    similar_fault = _advice_for_state(error)
    advice = similar_fault or _right_form(place)
    if not rest:
        return InputError("the statement ends too soon", f"{expectation} {advice}".strip(), place)
    found = re.findall(r"\w+|\S", rest)[0] if rest.strip() else rest[0]
    if found in QUOTES and not terminal("QUOTED").match(place.text, len(before)):
        return InputError("this quote is never closed", "Close it on the same line.", place)
    keywords = keywords_among(expected)
    if found.lower() == "or":
        suggestion = "Write one rule for each case, or a set: Sky IN {sunny, cloudy}."
    elif re.search(r"(?i)\bnot\s+\w+\s*$", before[-200:]):
        suggestion = "NOT stands before a relation. In a rule over a table, write: Sky != sunny"
    elif not found.isalnum() and not similar_fault:
        suggestion = f"{expectation} Put a name or value with such marks in double quotes. {advice}"
    elif found.lower() not in keywords and (meant := _meant_keyword(found, keywords)):
        suggestion = meant + expectation
    else:
        suggestion = f"{expectation} {advice}"
    place = place._replace(column=place.column + rest.index(found), width=len(found))
    return InputError(f'"{found}" is not expected here', suggestion.strip(), place)


def _advice_for_state(error: Any) -> str | None:
    """Return the advice of a faulty example that leaves the parser in the same state, if any."""
    # The parser's state shows whether any line came before, so each example is tried both ways.
    examples = {s: [*texts, *("\n" + t for t in texts)] for s, texts in _FAULTY_EXAMPLES.items()}
    advice: str | None = error.match_examples(_parse_file, examples, use_accepts=False)
    return advice


def _right_form(place: Place) -> str:
    """Return a sentence that shows a correct statement of the kind that is on a line, or ""."""
    form = _FORMS.get(_first_word(place.text).lower()) if place.line else None
    if form and re.search(r"(?i)\b(?:count|sum|mean|min|max) ?\(", place.text):
        form = "IF Person(x) AND COUNT(y: Parent(x, y)) > 2 THEN Busy(x)"
    return f"For example: {form}" if form else ""


def unclear_hash(place: Place) -> InputError:
    """Return the error for a # that touches a word, as in `Room #4`."""
    suggestion = (
        "For a comment, put a space on each side of it. For a value, put the value in quotes."
    )
    return InputError("this # could start a comment, or belong to a value", suggestion, place)


def _parse_file(text: str) -> Any:
    return parser().parse(text, start="file")


def _meant_keyword(word: str, keywords: list[str]) -> str:
    """Return a sentence that suggests a keyword, if one is close. It is stricter than usual."""
    from difflib import get_close_matches

    return did_you_mean(word, get_close_matches(word.lower()[:100], keywords, 1, cutoff=0.7))


def _describe(name: str) -> str:
    """Return how a message names a terminal."""
    if name in _DESCRIPTIONS:
        return _DESCRIPTIONS[name]
    pattern = parser().get_terminal(name).pattern
    if pattern.type == "str":
        return f'"{pattern.value}"'
    choices = re.match(r"\(([a-z?|]+)\)", pattern.value)  # as in (open|closed|partial)
    return choices[1].replace("?", "").replace("|", ", ") if choices else name.lstrip("_")


def _first_word(text: str) -> str:
    return re.split(r"\W", text.lstrip(), maxsplit=1)[0]


def _not_a_statement(text: str, expected: set[str], place: Place) -> InputError:
    """Return the error for a line that starts no statement, with the form that it resembles."""
    cause = "this line is not a statement"
    first_word = _first_word(text)
    could_be_keyword = text.startswith(f"{first_word} ") and not re.search("<.*>", text[:200])
    if could_be_keyword and (meant := _meant_keyword(first_word, keywords_among(expected))):
        return InputError(cause, meant.strip(), place._replace(width=len(first_word)))
    looks = (look for look in _ADVICE_BY_LOOK if re.search(look, text[:200], re.IGNORECASE))
    return InputError(cause, _ADVICE_BY_LOOK[next(looks)], place._replace(column=0))
