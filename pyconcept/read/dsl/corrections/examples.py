"""Common mistakes in examples: the rows of a table, and the facts of relational data."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count, takewhile

from pyconcept.core.text import fold, show, show_name
from pyconcept.errors import InputError, Place
from pyconcept.read.dsl.corrections.correction import CorrectableError, Correction
from pyconcept.read.dsl.corrections.draft import DraftText
from pyconcept.read.dsl.corrections.mistake import (
    FirstAttempt,
    Mistake,
    items,
    joined_lines,
    keeping_values,
    sign_of,
    unbracketed,
)
from pyconcept.read.dsl.grammar import statement_keywords
from pyconcept.read.dsl.statements import ExampleRows, Fact, RelationalRule, Statement, TableRows

_ROW_HINT = "Write an example as + <sunny, warm>, or with its class last: <sunny, warm, yes>."
NO_NAME_HINT = "An example has no name."
_EXAMPLE_HINT = "An example of a relation starts with + or -."
_ONE_A_LINE = "Write one example a line, each with its own + or -."
_ATOM = r"\w[\w-]* ?\([^()]*\)"
_ARROW = r" ?(?:-+>|=+>|[→:=,;|])? ?"
_SIGN_WORDS = r"(?P<label>pos(?:itive)?|neg(?:ative)?|yes|no|true|false|not|[-+!~¬])"
# What may come before an example to number or name it: `1.`, `x1 =`, `example 3:` or a bullet.
# A space or a bracket must follow, because `1.4`, `18:30` and `ex-smoker` are values.
_NUMBERING = (
    r"(?:(?:example|instance|row|case|ex)(?: ?\w+ ?[:=.)]| ?[:=]|\b)"
    r"|(?P<name>[a-z]?[0-9]+) ?[.):=]|[*•])(?: |(?=[-+]? ?[<(\[])|(?<=[0-9][.)])(?=[a-z]))"
)
_QUOTED = r'"[^"]*"'
_TIME_COLON = r"(?<=[0-9]):(?=[0-9])"


def _classes(draft: DraftText) -> list[str]:
    return [fold(label) for label in draft.target.classes] if draft.target else []


def _cells(text: str, draft: DraftText) -> list[str]:
    """Return the values of a row, whatever separates them, without any names before them."""
    cells = items(text)
    for separator in (";", " "):
        if len(cells) == 1 and not re.search('["=:]', text) and len(draft.attribute_names) != 1:
            cells = [cell.strip() for cell in text.split(separator)]
    pairs = [re.split(" ?[=:] ?", cell, maxsplit=1) for cell in cells]
    if not all(len(pair) == 2 and pair[0][:1].isalpha() for pair in pairs):
        return cells
    given = {fold(name): value for name, value in pairs}
    if len(given) < len(pairs) or "://" in text:  # these are not names, or a value would be lost
        return cells
    names = [fold(name) for name in draft.attribute_names]
    if names and given.keys().isdisjoint(names):
        return cells
    # The declared attributes come in their order, and then anything else, such as the class.
    return [*(given.pop(name, "?") for name in names), *given.values()]


def _unnumbered(attempt: FirstAttempt) -> str | None:
    """Drop the `1.` or `x1 =` before an example, unless it is an attribute or the class."""
    draft = attempt.draft
    name = attempt.found["name"] or ""
    rest = attempt.found["rest"]
    cells = items(unbracketed(rest).strip("<>"))
    is_attribute = draft.declaration_of(name) or (
        name[:1].isalpha() and re.match(r"(?i)[^:=<(]*, ?[a-z][0-9]+ ?[:=]", rest)
    )
    has_label = re.match(r"[-+] ?[^0-9.]|.*>.", rest) or len(cells) > len(draft.attribute_names)
    is_class = fold(name) in _classes(draft) and not has_label
    return None if is_attribute or is_class else rest


def _named_row(attempt: FirstAttempt) -> str | None:
    """Correct `rex: <yes, 4, dog>`, where the row has its class and the word before is a name."""
    name, row = attempt.found.groups()
    has_class = len(items(row[1:-1])) == len(attempt.draft.attribute_names) + 1
    is_label = sign_of(name) or fold(name) in _classes(attempt.draft)
    return f"{row}  # {name}" if has_class and not is_label else None


def _plain_row(attempt: FirstAttempt) -> str | None:
    """Correct a row that lacks only its brackets: it has a cell for each column, and a class."""
    draft = attempt.draft
    cells = items(attempt.found[0])
    is_complete = len(cells) == len(draft.attribute_names) + 1
    if not (is_complete and fold(cells[-1]) in _classes(draft)):
        return None
    first_word, space, _ = cells[0].partition(" ")
    first_values = map(fold, draft.declarations[0].attribute.values if draft.declarations else ())
    could_be_keyword = space and first_word[0].isalpha()  # as in `example sunny, weak, yes`
    if could_be_keyword and fold(cells[0]) not in first_values:
        return None
    return f"<{', '.join(cells)}>"


def _row(attempt: FirstAttempt) -> str | Correction | None:
    """Return a row in angle brackets, with its sign first or its class last."""
    parts = attempt.found.groupdict()
    draft = attempt.draft
    cells = _cells(unbracketed(parts["cells"].strip()), draft)
    label = re.sub(r"^\w[\w ]*? ?[=:] ?", "", parts.get("label") or "").strip()  # Play = yes
    sign = parts.get("sign")
    if not label and not sign and cells[-1:] in (["+"], ["-"]):
        label = cells.pop()
    if draft.has_facts and not draft.declarations:
        return _row_as_atom(sign or sign_of(label), cells, attempt)
    width, classes = len(draft.attribute_names), _classes(draft)
    # A label such as "positive" stands for a sign, unless it is also the name of a class.
    is_class = bool(label) and (fold(label) in classes or not sign_of(label))
    is_default_class = not sign and not classes and label.lower() in ("yes", "no")
    if is_class or is_default_class:
        return f"<{', '.join([*cells, label])}>"
    sign = sign or sign_of(label)
    if sign and len(cells) == width + 1 and fold(cells[-1]) in (classes or ("yes", "no")):
        hint = "A row has a sign or a class, and not both."
        return Correction(hint, {attempt.line: f"<{', '.join(cells)}>"})
    return f"{sign or ''} <{', '.join(cells)}>".strip()


def _row_as_atom(sign: str | None, cells: list[str], attempt: FirstAttempt) -> Correction | None:
    """Correct `+ <ann, bob>` in a file of facts."""
    facts = attempt.draft.document.all(Fact)
    target = attempt.draft.target_relation
    arity = next((len(fact.atom.arguments) for fact in facts if fact.atom.name == target), None)
    if not sign and cells and len(cells) != arity and (sign := sign_of(cells[-1])):
        cells.pop()
    if not sign:
        return None
    relation = show_name(attempt.draft.target_relation or "Target")
    hint = "In a file of facts, an example names the relation to learn."
    return Correction(hint, {attempt.line: f"{sign} {relation}({', '.join(cells)})"})


def _bare_row(attempt: FirstAttempt) -> str | Correction | None:
    """Correct a row without brackets, if it has about as many values as there are attributes."""
    parts = attempt.found.groupdict()
    draft = attempt.draft
    cells = _cells(unbracketed(parts["cells"].strip()), draft)
    has_class = bool(parts.get("sign") or parts.get("label"))
    if attempt.found[0].partition(" ")[0].lower() in statement_keywords():
        return None
    if names := draft.attribute_names:
        fits = len(cells) + has_class == len(names) + 1 or (has_class and "," in parts["cells"])
    else:
        has_names = ":" in re.sub(_TIME_COLON, "", parts["cells"])
        fits = "," in parts["cells"] and (has_class or not has_names)
    return _row(attempt) if fits else None


def _fact_as_row(attempt: FirstAttempt) -> str | Correction | None:
    """Correct `pos(sunny, warm)` or `+ Play(sunny, warm)` in a file that declares attributes."""
    if not attempt.draft.declarations:
        return None
    sign, name, cells = attempt.found.group("sign", "name", "cells")
    if fold(name) in _classes(attempt.draft):  # `- flu(39.4)` does not say which class it has
        return None if sign == "-" else f"<{cells}, {name}>"
    return f"{sign or sign_of(name) or ''} <{cells}>".strip()


def _csv_table(attempt: FirstAttempt) -> Correction | None:
    """Turn lines of CSV into a pipe table, if the first of them could be a header."""
    draft = attempt.draft
    header = items(attempt.found[0])
    declared = set(map(fold, draft.attribute_names))
    if declared and declared.isdisjoint(map(fold, header)):
        return None

    def is_in_table(line: int) -> bool:
        code = draft.code(line)
        return len(items(code)) == len(header) and not re.match(r"[-+] |<|\w+ [^,]*:", code)

    lines = list(takewhile(is_in_table, count(attempt.line)))
    if len(lines) == 1:
        hint = "Each attribute has its own line, with its values, or number, or text for any."
        names = [] if declared else header
        return Correction(hint, {lines[0]: "\n".join(f"attribute {n}: text" for n in names)})
    hint = (
        "A table in this file has bars between its cells. "
        'Or save these lines as a .csv file, and name it with: data "table.csv".'
    )
    return Correction(hint, {line: " | ".join(items(draft.code(line))) for line in lines})


def _signed_block(attempt: FirstAttempt) -> Correction | None:
    """Correct a heading such as `positive:` by putting its sign before each example below it."""
    draft = attempt.draft
    sign = sign_of(attempt.found[1])
    edits = {attempt.line: ""}
    for line in count(attempt.line + 1):
        code = draft.code(line).rstrip(",;")
        if draft.indent(line) > draft.indent(attempt.line):
            code = re.sub(r"^[-+*] ", "", code)  # a bullet
        if re.fullmatch(rf"<.*>|{_ATOM}\.?", code):
            edits[line] = f"{sign} {code}"
        elif re.fullmatch(r"[^:<]+,[^:]+", code):
            edits[line] = f"{sign} <{unbracketed(code)}>"
        else:
            break
    return Correction("The language has no headings. Each example has its own sign.", edits)


def _signed_atoms(attempt: FirstAttempt) -> Correction:
    """Correct `pos(Son(ann, tom))` or `Male(tom) = true`. Only the relation to learn has signs."""
    sign = sign_of(attempt.found["label"])
    atoms = re.findall(_ATOM, attempt.found["atoms"])
    target = attempt.draft.target_relation
    if target is None or fold(atoms[0].partition("(")[0].strip()) == fold(target):
        hint = _ONE_A_LINE if len(atoms) > 1 else _EXAMPLE_HINT
        return Correction(hint, {attempt.line: "\n".join(f"{sign} {atom}" for atom in atoms)})
    hint = "A fact that is listed is true, and any other is false."
    return Correction(hint, {attempt.line: ". ".join(atoms) + "." if sign == "+" else ""})


def _listed_facts(attempt: FirstAttempt) -> str | None:
    """Correct `Female: ann, mary` and `Parent = {(ann, bob), (bob, cy)}` in a file of facts."""
    name, listed = attempt.found.groups()
    if not attempt.draft.has_facts or attempt.draft.declarations:
        return None
    members = items(listed.rstrip(".").strip("{}[]"))
    return " ".join(f"{name}({unbracketed(member)})." for member in members)


def _grouped_digits(attempt: FirstAttempt) -> str | None:
    """Correct `<flat, $1,200>`. The currency sign stays only if some other number has one."""
    row, draft = attempt.found[0], attempt.draft
    sign = "" if draft.has(r"[$€£][0-9]++(?!,[0-9]{3})") else "[$€£]?"
    grouped = rf"{sign}(?<![\w.,])([0-9]{{1,3}}(?:,[0-9]{{3}})+)\b"
    row = re.sub(grouped, lambda number: number[1].replace(",", ""), row)
    width = len(items(row)) + (row[0] in "+-")
    return row if width == len(draft.attribute_names) + 1 else None


def _several_rows(attempt: FirstAttempt) -> str:
    return "\n".join(re.findall(r"(?:[-+] ?)?<[^<>]*>", attempt.found[0]))


def _several_facts(attempt: FirstAttempt) -> str:
    sign = attempt.found["sign"]
    atoms = re.findall(_ATOM, attempt.found[0])
    return "\n".join(f"{sign} {atom}" for atom in atoms) if sign else ". ".join(atoms) + "."


def _quoted_arguments(attempt: FirstAttempt) -> str:
    arguments = [a if a[0] == '"' else show(a) for a in items(attempt.found[2])]
    return f"{attempt.found[1]}({', '.join(arguments)})"


_LABEL = r'(?P<label>[-+−–]|"[^"]*"|\w[\w -]*?(?: ?= ?\w[\w -]*)?)'

# This is tried before the other mistakes, which could take a row's first value for a keyword.
PLAIN_ROW = Mistake(
    rf"(?![-+*•] |[-+][a-z]|[0-9]+(?:[.:] |\.[a-z]))"
    rf"(?:[^<>()\[\]{{}}=:\"]|{_TIME_COLON}|:(?=//)|{_QUOTED})+",
    _ROW_HINT,
    _plain_row,
)

# These apply to a line that has its angle brackets, even if it parses.
ROW_MISTAKES = keeping_values(
    # + <flat, $1,200>
    Mistake(
        r'[-+]? ?<[^"]*[0-9],[0-9]{3}[^"]*>',
        "A comma separates values, so write a number as 52000, and not as 52,000.",
        _grouped_digits,
    ),
    # + <Sky=sunny; Wind=weak>
    Mistake(
        r"(?P<sign>[-+])? ?<(?P<cells>.*)>\.?",
        "Put commas between the values, with no names and no extra commas.",
        _row,
    ),
    # <sunny, weak> +
    Mistake(
        rf"<(?P<cells>.*?)>{_ARROW}(?P<label>[-+−–])",
        "Write the sign first.",
        _row,
    ),
    # <sunny, weak> => Play = yes
    Mistake(rf"(?P<sign>[-+])? ?<(?P<cells>.*?)>{_ARROW}\(?{_LABEL}\)?\.?", _ROW_HINT, _row),
)

EXAMPLE_MISTAKES = keeping_values(
    # `positives:` with examples on the lines below
    Mistake(r"\[?(pos(?:itives?)?|neg(?:atives?)?)(?: examples)?\]? ?:?", "", _signed_block),
    # classify <rainy, weak>
    Mistake(
        r"(?:\? ?|(?:classify|query|test|predict|ask):? )(<.*>)\??|(<.*>) ?(?:-> ?)?\?",
        "A file holds only labelled examples. Give this one to: pyconcept classify FILE '<…>'.",
        r"# \1\2",
    ),
    # 1. + <sunny, weak>
    Mistake(
        rf"{_NUMBERING}(?P<rest>(?!if |,).*[<(,].*)",
        f"An example has no name or number. {_ROW_HINT}",
        _unnumbered,
    ),
    # pos(Son(tom, ann)).
    Mistake(rf"{_SIGN_WORDS}\((?P<atoms>{_ATOM})\)\.?", "", _signed_atoms),
    # positive: Son(tom, ann)
    Mistake(
        rf"{_SIGN_WORDS}(?: examples?)?(?: ?: ?| |(?<=[!~¬]))(?P<atoms>(?:{_ATOM}[,;. ]*)+)",
        "",
        _signed_atoms,
    ),
    # Son(tom, ann) = true
    Mistake(rf"(?P<atoms>{_ATOM})\.?{_ARROW}(?:is )?{_SIGN_WORDS}\.?", "", _signed_atoms),
    # fact Male(tom)
    Mistake(
        rf"(?:facts?|background|given|assert):? ((?:{_ATOM}[,;. ]*)+)",
        "A fact stands by itself, with no keyword.",
        r"\1",
    ),
    # Male(tom), Male(ian)
    Mistake(
        rf"(?P<sign>[-+])? ?{_ATOM}(?: ?(?:[,;&]|and) ?{_ATOM})+[,;.]?|{_ATOM},",
        "Facts have full stops between them. Examples go one to a line, each with its sign.",
        _several_facts,
    ),
    # Age(ann) = 70
    Mistake(
        r"(\w+)\(([^()]+)\) ?[=:] ?([^()]+?)\.?",
        "A value is one more argument of the relation.",
        r"\1(\2, \3).",
    ),
    # pos(sunny, weak).
    Mistake(r"(?P<sign>[-+])? ?(?P<name>\w+) ?\((?P<cells>[^()]+)\)\.?", _ROW_HINT, _fact_as_row),
    # + (sunny, weak)
    Mistake(r"(?P<sign>[-+]) ?(?P<cells>\([^()]+\))\.?", _ROW_HINT, _row),
    # + Son(tom, ann
    Mistake(r"((?:[-+] ?)?\w+) ?\(([^()]+?)\.?", "Close the bracket.", r"\1(\2)"),
    # Starts(talk, 9:30)
    Mistake(
        r"((?:[-+] ?)?\w+) ?\(([^(){}]+)\)\.?",
        "Commas separate arguments, and an argument with marks in it needs quotes.",
        _quoted_arguments,
    ),
    # Male: tom, ian
    Mistake(
        r"(\w+)(?: ?[:=] ?| (?=\w+,))([^<>]+)", "Each fact is written by itself.", _listed_facts
    ),
    # + <sunny, weak>, - <rainy, weak>
    Mistake(r"(?:[-+,; ]*<[^<>]*>){2,}[,;.]?", "Write one row a line.", _several_rows),
    # `+ <sunny,` with the rest on the next line
    Mistake(r"[-+]? ?<[^<>]*,", "A row takes one line.", joined_lines),
    # + day1: <sunny, weak>
    Mistake(r"([-+]) ?(\w+) ?[:=]? ?(<.*>)", NO_NAME_HINT, r"\1 \3  # \2"),
    # day1: <sunny, weak, yes>
    Mistake(r"(\w[\w -]*?) ?[:=] ?(<.*>)", NO_NAME_HINT, _named_row),
    *ROW_MISTAKES,
    # yes: <sunny, weak>
    Mistake(rf"{_LABEL}(?: example)?{_ARROW}<(?P<cells>.*)>\.?", _ROW_HINT, _row),
    # + <sunny, weak
    Mistake(r"(?P<sign>[-+])? ?<(?P<cells>[^<>]*?)[)\]}]?", "Close the row with >.", _row),
    # + sunny, weak
    Mistake(r"(?P<sign>[-+])(?![0-9.]):? ?(?P<cells>[^<>]+?)>?", _ROW_HINT, _bare_row),
    # sunny, weak -> yes
    Mistake(rf"(?P<cells>[^<>]+?) ?(?:-+>|=+>|→) ?{_LABEL}\.?", _ROW_HINT, _bare_row),
    # sunny, weak: yes
    Mistake(
        rf"(?=.*,)(?P<cells>(?:[^<>:]|{_TIME_COLON})+?)"
        rf"(?:(?!{_TIME_COLON}) ?: ?| (?=[-+]$)|(?<=[)\]]) ){_LABEL}",
        _ROW_HINT,
        _bare_row,
    ),
    # positive: sunny, weak
    Mistake(rf"{_SIGN_WORDS}(?: ?: ?| )(?P<cells>[^<>]+)", _ROW_HINT, _bare_row),
    # `Sky,Wind,Play` with rows of CSV below
    Mistake(r"[^\W\d][\w ?-]*(?:,[\w ?.-]+)+", "", _csv_table),
    # sunny, weak, yes
    Mistake(rf"(?P<cells>(?:[^<>:]|{_TIME_COLON})+|{{.*}})", _ROW_HINT, _bare_row),
)


def misread_examples(draft: DraftText) -> Iterator[InputError]:
    """Yield the lines that parse as the wrong kind of statement.

    The reader would blame other lines. For example, one fact makes a whole text relational, and
    then every declaration of its table is an error.
    """
    document = draft.document
    facts = document.all(Fact)
    for fact in facts:
        if fact.atom.name in "+-":
            yield InputError("this example has round brackets and no name", _ROW_HINT, fact.place)
    for run in document.all(TableRows):
        for found in re.finditer(r"(?m)^[ \t]*+[-+] ?<.*>[ \t]*+$", run.text):
            line = run.place.line + run.text.count("\n", 0, found.start())
            place = Place(run.place.source, line, found[0].find("|") + 1, found[0])
            suggestion = "Write a row for each value. If the bar is part of a value, quote that."
            yield InputError("a row has one value for each attribute", suggestion, place)
    relational: list[Statement] = [*facts, *document.all(RelationalRule)]
    if not (relational and draft.declarations):
        return
    has_rows = bool(document.all(ExampleRows) or document.all(TableRows))
    examples = [fact for fact in facts if fact.positive is not None or sign_of(fact.atom.name)]
    # The text mixes a table with relations. Blame whichever of the two seems to be the mistake.
    is_meant_as_table = (has_rows and not examples) or len(examples) == len(facts)
    if is_meant_as_table:
        cause = "this is about relations, and the file has a table"
        suggestion = "Keep tables and relations in different files."
        yield from (InputError(cause, suggestion, statement.place) for statement in relational)
    elif not has_rows:
        hint = "Facts need no declarations, even if they hold numbers."
        for _, place in draft.declarations:
            cause = "this is for tables, and the file has relations"
            yield CorrectableError(cause, Correction(hint, {place.line: ""}), place)
