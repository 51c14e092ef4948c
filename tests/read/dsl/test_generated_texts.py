"""Texts are generated from the grammar and damaged. Each is read, or refused with a place.

For a longer run, give a number of seconds: FUZZ_SECONDS=600 pytest THIS_FILE
"""

import os
import random
import time
from collections import Counter, defaultdict
from functools import cache
from itertools import count

from guesses import GUESSES

import pyconcept as pc
from pyconcept.editor.analysis import Analysis
from pyconcept.editor.cursor import completions, hover_text
from pyconcept.editor.highlighting import pieces
from pyconcept.errors import Faults
from pyconcept.read.dsl.grammar import keywords_of, parser, terminal

SECONDS = float(os.environ.get("FUZZ_SECONDS", 0))
FIRST_SEED = int(os.environ.get("FUZZ_SEED", 0))
TEXTS = 600  # in the quick run
SLOW = 3  # seconds of processor time for one text, which only the longer run checks

# Each kind of file starts from a valid text, and its generated lines use that text's words.
STARTS = [
    ("", "A B x y a b 1 2.5"),
    (
        "attribute A: a, b\nattribute X: 0..9\ntarget C: yes, no\n+ <a, 1>\n<b, ?, no>\n",
        "A X C a b 1 2 yes no",
    ),
    ("attribute T: p(q, r), s\nattribute O: l < h\n- <q, l>\n+ <s, h>\n", "T O p q l h Class"),
    ("A | X | C\n--|--|--\na | 1.5 | yes\nb | 2 | no\n", "A X C a b 2 yes number"),
    ("IF A = a AND 1 < X <= 2 THEN C = yes\n", "A X C a b 1 2 yes no"),
    ("P(a, b). P(b, c). Q(a).\n+ T(a)\n- T(b)\n", "P Q T R x y 1"),
    ("IF P(x, y) AND NOT Q(y) THEN T(x)\n", "P Q T x y _ 1"),
]
ODD_WORDS = ['"a b"', '"?"', '""', "?", "é", "1e9", "-3", "2014-04-01", "date", "int", "not", "a-b"]
# Any other terminal is written as one of these that it matches.
MARKS = [*"=<>+-*/,:.(){}", "!=", "<=", "..", "IS MISSING", "is known", "NOT", "TRUE", "3", "---"]
DAMAGE = [*MARKS, *ODD_WORDS, *" \n\t\r\"'#|;[]%\\&!“⟨\u00a0\ufeff\u2028", "->", ":-", "//", " or "]


@cache
def expansions():
    by_name = defaultdict(list)
    for rule in parser().rules:
        by_name[rule.origin.name].append(rule.expansion)
    return by_name


def generated(symbol, words, rng, depth=0):
    """Return a random text for a rule of the grammar."""
    choices = expansions()[symbol]
    if depth > 6:  # take the shortest way out
        choices = [min(choices, key=lambda parts: (len(parts), -sum(p.is_term for p in parts)))]
    return " ".join(
        token(part.name, words, rng)
        if part.is_term
        else generated(part.name, words, rng, depth + 1)
        for part in rng.choice(choices)
    )


def token(name, words, rng):
    def word():
        return rng.choice(ODD_WORDS if rng.random() < 0.1 else words)

    def some(separator):
        return separator.join(word() for _ in range(rng.randint(1, 3)))

    sign = rng.choice(["", "+ ", "- "])
    if name in ("QUOTED", "WORD", "WORDS", "PHRASE", "TESTED"):
        return f'"{rng.choice(words)}"' if name == "QUOTED" else word()
    written = {
        "EXAMPLE_ROWS": f"{sign}<{some(', ')}>",
        "TABLE_ROWS": f"{word()} | {some(' | ')}",
        "FACTS": f"{sign}{word()}({some(', ')})",
        "FORMULA": f"({word()} + {word()}) * 2",
    }
    if name in written:
        return written[name]
    marks = [mark for mark in MARKS if terminal(name).fullmatch(mark)]
    return rng.choice(keywords_of(name) or marks or [name.strip("_")])


def damaged_text(rng):
    start, words = rng.choice(STARTS)
    if rng.random() < 0.2:  # these reach the corrections, which see every kind of text
        start = rng.choice(GUESSES)[1]
    lines = start.splitlines()
    for _ in range(rng.choice([0, 0, 1, 1, 1, 2])):
        line = generated(rng.choice(["_line", "_line", "rule", "_run"]), words.split(), rng)
        lines.insert(rng.randint(0, len(lines)), line)
    text = "\n".join(lines) + "\n"
    for _ in range(rng.choice([0, 0, 0, 1, 1, 3])):
        at = rng.randrange(len(text) + 1)
        added = rng.choice(["", rng.choice(DAMAGE), rng.choice(DAMAGE), text[at : at + 9]])
        added *= 400 if rng.random() < 0.02 else 1
        text = text[:at] + added + text[at + rng.choice([0, 0, 1, 1, 9]) :]
    return text


def check(text, rng):
    """Check one text, and return whether it was read."""
    analysis = Analysis(text, None)
    line = rng.choice(analysis.lines)
    column = rng.randint(0, len(line))
    completions(line, column, analysis.vocabulary)
    hover_text(line, column, analysis.vocabulary)
    ends = [end for piece in pieces(line) for end in piece[:2]]
    assert ends == sorted(ends)
    try:
        result = pc.parse(text, source="a.concept")
    except pc.InputError as failure:
        for error in failure.args[:50] if isinstance(failure, Faults) else [failure]:
            assert error.place.source == "a.concept"
            assert error.place.line <= len(analysis.lines)
            assert error.cause and str(error)
        return False
    is_rules = isinstance(result, pc.RuleList | pc.Program)
    assert pc.parse(str(result), source="b.concept", rules=is_rules) == result
    return True


def test_a_printed_task_still_disallows_aggregates():
    task = pc.parse("P(a, b). Q(a).\ndisallow aggregates\n+ T(a)\n- T(b)")
    assert "disallow aggregates" in str(task).splitlines()
    assert pc.parse(str(task)) == task


def test_a_text_reads_back_equal_or_is_refused_with_a_place():
    outcomes, failures, deadline = Counter(), [], time.monotonic() + SECONDS
    for seed in count(FIRST_SEED):
        if outcomes.total() + len(failures) >= TEXTS and time.monotonic() > deadline:
            break
        rng, started = random.Random(seed), time.process_time()
        text = damaged_text(rng)
        try:
            outcomes[check(text, rng)] += 1
            assert not SECONDS or time.process_time() - started < SLOW or seed == FIRST_SEED
        except Exception as error:
            failures.append(f"seed {seed}: {text[:300]!r}: {str(error)[:300]!r}")
    print(f"{outcomes[True]} texts were read, and {outcomes[False]} refused")
    assert not failures, "\n".join(failures)
    assert min(outcomes[True], outcomes[False]) > TEXTS / 10
