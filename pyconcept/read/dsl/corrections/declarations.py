"""Common mistakes in declarations, comments and bias. `domains.py` corrects the values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import count, takewhile

from pyconcept.core.text import quoted, show, show_name
from pyconcept.errors import InputError, Place, listing
from pyconcept.read.dsl.corrections.correction import CorrectableError, Correction
from pyconcept.read.dsl.corrections.domains import (
    ORDER_WORDS,
    TAXONOMY_HINT,
    TAXONOMY_WORDS,
    Subtrees,
    corrected_domain,
    groups_of,
    taxonomy_text,
    values_of,
)
from pyconcept.read.dsl.corrections.draft import DraftText
from pyconcept.read.dsl.corrections.mistake import (
    FirstAttempt,
    Mistake,
    correction_of,
    items,
    joined_lines,
    sign_of,
    unbracketed,
)
from pyconcept.read.dsl.corrections.rules import RULE_MISTAKES
from pyconcept.read.dsl.grammar import statement_keywords
from pyconcept.read.dsl.kinds import KIND_SYNONYMS, meant_attribute
from pyconcept.read.dsl.lines import example_rows
from pyconcept.read.dsl.statements import (
    AttributeDeclaration,
    ExampleRows,
    TableRows,
    TargetDeclaration,
)

_NAME = r'(?P<name>"[^"]+"|\w[\w-]*\??)'
_LONG_NAME = r'(?P<name>"[^"]+"|\w[\w ?-]*?)'  # it may have spaces, so a mark must follow
_MARK = r" ?(?::=|[:=∈]| in (?=[(\[{0-9])| is ) ?"
_ATTRIBUTE = (
    "@?(?:attributes?|attrib|attr|features?|column|field|variable|var|input|property|domain)"
)
_TARGET = "@?(?:target(?: class| concept| relation)?|class|label|output|predict|goal|learn|head)"
_KIND = "|".join(["number", "date", "text", "range", "enum", *KIND_SYNONYMS])
_HEADINGS = (
    "attributes|features|columns|schema|examples|instances|rows|data|training(?: data| examples)?|"
    "facts|background(?: knowledge)?|relations|rules|bias|constraints|taxonomy|hierarchy|end"
)
_ATTRIBUTE_HINT = "An attribute is declared with the word attribute, its name and a colon."
_TARGET_HINT = "The target is declared with the word target, its name, a colon and its classes."
_UNORDERED_HINT = "Classes have no order: a rule predicts one class, and any other is a mistake."
_LIMIT_HINT = "A limit is written with max, what it limits, and a number."
_COMMENT_HINT = "Start a comment with #."
_BULLET = r"^(?:\*|-(?![0-9.]))+"  # the minus of -1 is not one
_SIMILARITY = 0.8  # difflib's ratio, from which a word is taken for a keyword
_LONGEST_COMMENT = 200  # lines in which the end of a /* comment is looked for
_LIMITS = {"rule": "rules", "clause": "rules", "var": "variables"}  # any other is of conditions


def _attribute(attempt: FirstAttempt) -> Correction:
    """Correct the keyword, the colon and the domain of an attribute."""
    parts = attempt.found.groupdict()
    written = parts.get("domain") or ""
    domain = corrected_domain(f"{parts.get('kind') or ''} {written}".strip())
    hint = domain.hint if domain.text != written else _ATTRIBUTE_HINT
    text = f"attribute {parts['name']}: {domain.text}"
    # `order Size: small < large` may add to an earlier `attribute Size: small, large`.
    if parts.get("kind") and (earlier := attempt.draft.declaration_of(parts["name"])):
        return Correction(hint, {attempt.line: "", earlier.place.line: text})
    return Correction(hint, {attempt.line: text})


def _attribute_list(attempt: FirstAttempt) -> str | None:
    """Correct `attributes: Sky, Wind` and `attributes Sky(sunny, rainy), Age: number`."""
    lines = []
    for item in items(unbracketed(attempt.found["list"].strip("<>"))):
        if not (found := re.fullmatch(rf"{_LONG_NAME} ?(?:[:=] ?|(?=[(\[{{])|$)(.*)", item)):
            return None
        lines.append(f"attribute {found['name']}: {corrected_domain(unbracketed(found[2])).text}")
    return "\n".join(lines)


def _shared_domain(attempt: FirstAttempt) -> str:
    return "\n".join(f"attribute {name}: {attempt.found[2]}" for name in items(attempt.found[1]))


def _indented_values(attempt: FirstAttempt) -> Correction | None:
    """Correct an attribute whose values, or whose taxonomy, are on the indented lines below it."""
    draft, line = attempt.draft, attempt.line
    below = list(takewhile(lambda n: draft.indent(n) > draft.indent(line), count(line + 1)))
    groups: Subtrees = {}
    values: list[str] = []
    path: list[tuple[int, str]] = []  # the groups that a line is inside, each with its indent
    for number in filter(draft.code, below):
        code = re.sub(_BULLET, "", draft.code(number)).strip("{}:,; ")
        path = [(indent, group) for indent, group in path if indent < draft.indent(number)]
        own = groups_of(code)  # the line may be a whole group, as in `bird: owl, eagle`
        nodes = list(own)[:1] or items(code)
        groups |= own
        siblings = groups.setdefault(path[-1][1], []) if path else values
        siblings.extend(nodes)
        path += [(draft.indent(number), node) for node in nodes[-1:]]
    if not values:
        return None
    if draft.code(below[-1] + 1) == "}":
        below.append(below[-1] + 1)
    hint = f"A declaration takes one line. {TAXONOMY_HINT if groups else ''}".strip()
    name = attempt.found["name"]
    domain = taxonomy_text(groups, values)
    earlier = draft.declaration_of(name)
    edits = {earlier.place.line if earlier else line: f"attribute {name}: {domain}"}
    return Correction(hint, dict.fromkeys([line, *below], "") | edits)


def _taxonomy_lines(attempt: FirstAttempt) -> Correction | None:
    """Move groups that are stated on lines of their own into their attribute's declaration."""
    draft = attempt.draft
    groups = Subtrees()
    lines = []
    name = None
    # Take the following lines for as long as they state groups of the same attribute.
    for line in count(attempt.line):
        stated_name, stated = _stated_groups(draft.code(line), draft)
        is_above_earlier = any(value in groups for values in stated.values() for value in values)
        owner = stated_name or _owner(stated, draft) or (name if is_above_earlier else None)
        name = name or owner
        if not stated or not owner or owner != name:
            break
        lines.append(line)
        for group, values in stated.items():
            groups.setdefault(group, []).extend(values)
    declaration = draft.declaration_of(name or "")
    if not lines:
        return None
    hint = f"A taxonomy is part of its attribute's declaration. {TAXONOMY_HINT}"
    if declaration is None:
        edits = {lines[0]: f"attribute {name}: {taxonomy_text(groups)}"}
        return Correction(hint, dict.fromkeys(lines, "") | edits)
    attribute, place = declaration
    for value, parent in zip(attribute.values, attribute.parents, strict=False):  # its own groups
        if parent >= 0:
            groups.setdefault(show(attribute.values[parent]), []).append(show(value))
    domain = taxonomy_text(groups, map(show, attribute.values))
    edits = {place.line: f"attribute {show_name(attribute.name)}: {domain}"}
    return Correction(hint, dict.fromkeys(lines, "") | edits)


def _stated_groups(code: str, draft: DraftText) -> tuple[str | None, Subtrees]:
    """Return the attribute that a line names, if any, and the groups of values that it states."""
    if re.match(r"(?i)(?:attribute|target|if|else)\b|[-+<]", code):
        return None, {}
    keyword = re.match(rf"(?i)(?:{TAXONOMY_WORDS}|group|isa):? ", code)
    code = code[keyword.end() if keyword else 0 :].rstrip(".;")
    code = re.sub(r"(?i)^is_?a\((.+), ?(.+)\)$", r"\1 < \2", code)  # isa(dog, mammal)
    code = re.sub(r"(\w)\(([^()]*)\)", r"\1 > \2", code)  # mammal(dog, cat)
    named = re.fullmatch(rf"{_NAME} ?{'[:=]' if keyword else ':'} ?(.+)", code)
    if named and (keyword or draft.declaration_of(named["name"])) and groups_of(named[2]):
        return named["name"], groups_of(named[2])
    groups = groups_of(code)
    are_words = all(re.fullmatch(r"[\w-]+", v) for values in groups.values() for v in values)
    # Without a keyword, `Wet: yes, no` is an attribute, and `positive: sunny` is an example.
    is_other = any(group[:1].isupper() or sign_of(group) or " " in group for group in groups)
    return None, groups if keyword or (are_words and not is_other) else {}


def _owner(groups: Subtrees, draft: DraftText) -> str | None:
    """Return the attribute that has all the values of some groups, or else all the groups."""
    members = {value for values in groups.values() for value in values} - groups.keys()
    owners = (
        attribute.name
        for nodes in (members, set(groups))
        for attribute, _ in draft.declarations
        if nodes and nodes <= set(attribute.values)
    )
    return next(owners, None)


def _bare_declaration(attempt: FirstAttempt) -> Correction | None:
    """Correct `Sky: sunny, rainy`. It is the target if the rows have no cell left for it."""
    draft = attempt.draft
    name = attempt.found["name"]
    domain = attempt.found["domain"]
    classes = draft.target.classes if draft.target else ()
    starts_row = sign_of(name) or name in classes or draft.declaration_of(name)
    has_marks_of_row = re.search(r"=|->|\w>|^ ?<.*>$", domain)
    if starts_row or has_marks_of_row or name.lower().startswith("example"):
        return None
    if draft.has_facts and not (draft.declarations or draft.document.has_examples):
        return None  # it lists the facts of a relation
    rows = (row for run in draft.document.all(ExampleRows) for row in example_rows(run, []))
    width = next((row.width for row in rows), None)
    if not draft.target and width == len(draft.attribute_names) + 1:
        return _target(attempt)
    return _attribute(attempt)


def _misspelt_keyword(attempt: FirstAttempt) -> Correction | None:
    word, rest = attempt.found.groups()
    for keyword in get_close_matches(word.lower(), statement_keywords(), 1, _SIMILARITY):
        if keyword not in (word.lower(), word.lower().removesuffix("s")):
            return Correction(f'Did you mean "{keyword}"?', {attempt.line: f"{keyword} {rest}"})
    return None


def _target(attempt: FirstAttempt) -> Correction | None:
    """Correct the keyword, the colon and the classes of a target."""
    draft = attempt.draft
    parts = attempt.found.groupdict()
    name = parts.get("name") or "Class"
    written = (parts.get("classes") or parts.get("domain") or "").strip(" ;").rstrip(" ;.")
    # After `target Play`, a line such as `classes: yes, no` adds the classes to that one.
    if draft.target and draft.target.place.line != attempt.line:
        if not re.match(r"(?i)class|label", attempt.found[0]) or draft.target.classes:
            return None
        text = f"target {show_name(draft.target.name)}: {', '.join(values_of(written))}"
        return Correction(_TARGET_HINT, {attempt.line: "", draft.target.place.line: text})
    if draft.document.relational and not draft.declarations:
        hint = "A relation to learn is named without its arguments."
        return Correction(hint, {attempt.line: f"target {name}"})
    listed = corrected_domain(unbracketed(written)).text
    if written.lower() in ("bool", "boolean", "binary"):
        listed = "true, false" if draft.mentions("true", attempt.line) else "yes, no"
    domain = listed.replace(" < ", ", ")
    if len(items(domain)) < 2:
        hint = "A target lists all its classes, or none. Then they are those of the examples."
        return Correction(hint if written else _TARGET_HINT, {attempt.line: f"target {name}"})
    hint = _UNORDERED_HINT if domain != listed else _TARGET_HINT
    return Correction(hint, {attempt.line: f"target {name}: {domain}"})


def _title(attempt: FirstAttempt) -> str:
    """`concept PlayTennis` names the target, unless another line does."""
    names_target = attempt.found[1].lower() == "concept" and " " not in attempt.found[2]
    if names_target and not any(attempt.draft.mentions(w, 1) for w in ("target", "class")):
        return f"target {attempt.found[2]}"
    return f"# {attempt.found[0]}"


def _positive_class(attempt: FirstAttempt) -> Correction | None:
    target, positive = attempt.draft.target, attempt.found[1]
    if not target or positive not in target.classes:
        return None
    classes = ", ".join(map(show, dict.fromkeys([positive, *target.classes])))
    edits = {attempt.line: "", target.place.line: f"target {show_name(target.name)}: {classes}"}
    return Correction("The positive class is the first one that the target lists.", edits)


def _limit(attempt: FirstAttempt) -> str:
    word = attempt.found["what"].lower()
    number = attempt.found["number"]
    what = next((what for start, what in _LIMITS.items() if word.startswith(start)), "conditions")
    return f"max {what} {number}"


def _relation(attempt: FirstAttempt) -> str:
    written = attempt.found["types"]
    written = re.sub(r"(?<=\w) x (?=\w)", ", ", written)  # as in person x person
    types = ["thing"] * int(written) if written.isdigit() else re.findall(r"\w+", written)
    return f"relation {attempt.found['name']}({', '.join(types)})"


def _block_comment(attempt: FirstAttempt) -> Correction | None:
    """Correct a `/* … */` comment of several lines, by starting each of them with #."""
    draft, edits = attempt.draft, {}
    for line in range(attempt.line, attempt.line + _LONGEST_COMMENT):
        text, end, after = draft.text(line).partition("*/")
        words = text.strip().removeprefix("/").strip("* ")
        edits[line] = f"# {words}" if words else ""
        if end:
            edits[line] = f"{edits[line]}\n{after.strip()}".strip()
            return Correction("Start each line of a comment with #.", edits)
    return None


COMMENT_MISTAKES = [
    # `/* weather` with the rest on the lines below
    Mistake(r"/\*(?!.*\*/).*", "", _block_comment),
    # // weather
    Mistake(r"(?://+|%+|--+|;+|/\*+|\(\*) ?(.*?) ?(?:\*[/)])?", _COMMENT_HINT, r"# \1"),
    # + <sunny, weak> % nice
    Mistake(r"(.+?) (?://|%|--|/\*) ?(\w.*?) ?(?:\*/)?", _COMMENT_HINT, r"\1  # \2"),
    # attribute Sky: sunny, rainy;
    Mistake(r"(.+?) ?;", "A statement ends with its line, and has no semicolon.", r"\1"),
]

DECLARATION_MISTAKES = [
    # [attributes]
    Mistake(
        rf"[\[@]?(?:{_HEADINGS})\]? ?[:{{]?|[\]}}]",
        "The language has no headings or blocks. Each line says what it is.",
        "",
    ),
    # `attribute Sky:` with its values on the lines below
    Mistake(
        rf"(?:{_ATTRIBUTE}|{TAXONOMY_WORDS}) {_LONG_NAME} ?(?:[:=] ?(?:{TAXONOMY_WORDS})?)? ?{{?",
        "",
        _indented_values,
    ),
    # `attribute Sky: sunny,` with the rest on the next line
    Mistake(r"(?:attribute|target) .+", "A declaration takes one line.", joined_lines),
    # attributes: Sky, Wind
    Mistake(
        r"(?:attributes|features|columns)(?: ?[:=] ?| )(?P<list>[^:]+)",
        "Each attribute has its own line, with its values, or number, or text for any values.",
        _attribute_list,
    ),
    # taxonomy Pet: mammal > dog, cat
    Mistake(r".+", "", _taxonomy_lines),
    # attribute Wet, Cold: yes, no
    Mistake(
        r"attributes? (\w+(?:, ?\w+)+) ?: ?(.+)", "Each attribute has its own line.", _shared_domain
    ),
    # errors 1
    Mistake(
        r"(?:errors|noise|tolerance|terms|time[-_ ]limit|method|measure|costs?|beam|top)\b"
        r"(?!-| ?[,;]).{1,20}",
        "This is an option of a command, and not part of the file. See: pyconcept learn --help.",
        "",
    ),
    # atribute Sky: sunny, rainy
    Mistake(r"([a-z]{4,}) (.+)", "", _misspelt_keyword),
    # attribute Size (ordered): small, large
    Mistake(
        rf"attribute {_NAME} [(\[]?(?P<kind>{ORDER_WORDS}|{TAXONOMY_WORDS}|{_KIND})[)\]]?{_MARK}"
        r"(?P<domain>.+)",
        "",
        _attribute,
    ),
    # feature Sky = [sunny, rainy]
    Mistake(rf"{_ATTRIBUTE}:? {_LONG_NAME}{_MARK}(?P<domain>.*)", "", _attribute),
    # attribute Sky, Wind
    Mistake(
        r"attribute:? (?P<list>\w+(?:, ?\w+)+)", "Each attribute has its own line.", _attribute_list
    ),
    # attribute Weight (kg): number
    Mistake(
        r"(attribute|target) (\w[\w ]*[(/&!.][^:\",]*?) ?: ?(.+)",
        "A name with such marks needs quotes.",
        r'\1 "\2": \3',
    ),
    # attribute Sky {sunny, rainy}
    Mistake(rf"{_ATTRIBUTE}:? {_NAME}(?![\w-]| ?:) ?(?P<domain>.*)", "", _attribute),
    # nominal Sky: sunny, rainy
    Mistake(
        rf"(?P<kind>{ORDER_WORDS}|{TAXONOMY_WORDS}|{_KIND})(?: attribute)?:? {_NAME}"
        rf"(?:{_MARK}| |$)(?P<domain>.*)",
        "",
        _attribute,
    ),
    # classes: yes, no
    Mistake(rf"(?:{_TARGET}|classes|labels) ?[:=] ?(?P<classes>[^:(]+[,|].+)", "", _target),
    # classes yes, no
    Mistake(r"(?:classes|labels) (?P<classes>[^:(]+,.+)", "", _target),
    # class Play = yes, no
    Mistake(
        rf"{_TARGET}(?: ?[:=] ?| ){_NAME}(?:/[0-9]+)?(?:{_MARK}| ?)(?P<classes>.*)", "", _target
    ),
    # dataset Weather
    Mistake(
        r"@?(concept|dataset|name|title|task|problem|description|relation(?= \w+$)):?"
        r" ([^=<>]+?) ?{?",
        "A file has no title. The word target names what is to be learned.",
        _title,
    ),
    # positive: yes
    Mistake(r"positive(?: class)?(?: ?[:=] ?| )(\w+)", "", _positive_class),
    # relation Parent: person, person
    Mistake(
        rf"(?:relation|predicate|pred):? {_NAME} ?[/:]? ?(?P<types>[0-9]|\D.*)",
        "A relation is declared with a type for each argument. Declaring it is optional.",
        _relation,
    ),
    # type person: ann, bob
    Mistake(
        r"(?:type|entity|entities|constants|objects|individuals)\b[^:=]*[:=].+",
        "Types and constants are not declared. They follow from the facts.",
        "",
    ),
    # max_conditions = 2
    Mistake(
        r"(?:bias:? |set |limit )?(?:max(?:imum)?|at most|limit)?[-_ ]?"
        r"(?P<what>(?:condition|rule|clause|var|literal|bod)\w*) ?(?:<=|[:=(])? ?"
        r"(?P<number>[0-9]+)\)?\.?",
        _LIMIT_HINT,
        _limit,
    ),
    # at most 2 conditions
    Mistake(r"(?:at most|max) (?P<number>[0-9]+) (?P<what>\w+).*", _LIMIT_HINT, _limit),
    # bias: forbid Sky
    Mistake(r"(?:bias|constraint):? (.+)", "A bias statement stands by itself.", r"\1"),
    # forbid Sky AND Wind
    Mistake(
        r"((?:forbid|require|only|ignore|allow) .+?) and (.+)",
        "Commas separate the items, and each one applies by itself.",
        r"\1, \2",
    ),
    # forbid: Wind
    Mistake(
        r"(forbid|require|only|ignore|allow|disallow|world|data|triples) ?[:=] ?(.+)",
        "This keyword takes no colon.",
        r"\1 \2",
    ),
    # exclude Wind
    Mistake(
        r"(?:exclude|drop|skip|omit|never use|(?:do not|don't) use):? (.+)",
        "The word ignore leaves a column out, and forbid keeps it out of rules.",
        r"forbid \1",
    ),
    # closed world
    Mistake(
        r"(?:assume )?(open|closed)[-_ ]world(?: assumption)?\.?",
        "The word world comes first.",
        r"world \1",
    ),
    # import weather.csv
    Mistake(
        r"""(?:import|include|load|read|source|from|csv|file|use|examples|data|table)"""
        r"""(?: from)?:? ?\(?["']?([^"'()]+\.(?:csv|tsv|xlsx|arff|md|parquet))["']?\)?""",
        "Examples in another file are named with the word data.",
        r'data "\1"',
    ),
]

# `Sky: sunny, rainy` has no keyword. This fits so many lines that it is tried after the rules.
BARE_ATTRIBUTE = Mistake(
    rf"(?:[-*] )?(?!if |else |attribute |target |[0-9]+:[0-9]){_LONG_NAME}{_MARK}"
    rf"(?P<domain>[^<(]*[,|].*|.+(?:<|\.\.).+|(?:{_KIND})\b.*)",
    "",
    _bare_declaration,
)


def misread_declarations(draft: DraftText) -> Iterator[CorrectableError]:
    """Yield the declarations that parse, but surely not as they were meant.

    `attribute X: 0-10` declares the single value "0-10". It is taken for a mistake only if no other
    line uses that value.
    """
    document = draft.document
    for attribute, place in document.all(AttributeDeclaration):
        ends_in_kind = re.fullmatch(r"(?i)\w+ (?:ordered|ordinal)", attribute.name)
        if ends_in_kind and not draft.mentions(attribute.name, place.line):
            cause = f'the attribute would be named "{attribute.name}"'
            yield from _corrected(InputError(cause, "", place), draft)
        elif attribute.kind == "range" and re.search(r":.*[0-9]\.[0-9]", draft.code(place.line)):
            cause = f"{attribute.name} would hold only the whole numbers {attribute.domain()}"
            hint = "A range has no fractions, even if its bounds are written with decimals."
            edits = {place.line: f"attribute {show_name(attribute.name)}: number"}
            yield CorrectableError(cause, Correction(hint, edits), place)
        elif attribute.values and not (document.has_examples and meant_attribute(attribute)):
            yield from _misread(place, attribute.name, attribute.values, draft)
    for target in document.all(TargetDeclaration):
        if re.search(r"/[0-9]+\.?$", target.name) and document.relational:
            cause = f'there is no relation "{target.name}"'
            yield from _corrected(InputError(cause, "", target.place), draft)
        elif target.classes:
            yield from _misread(target.place, target.name, target.classes, draft)
    for run in document.all(TableRows):
        for line, text in enumerate(run.text.split("\n"), run.place.line):
            if re.match(rf"(?i)\s*(?:{_ATTRIBUTE}|{_TARGET}|if) [^|:=<>]+[:=<>]", text):
                cause = "a line with a bar is read as a row of a table"
                place = Place(run.place.source, line, text.find("|") + 1, text)
                yield from _corrected(InputError(cause, "", place), draft)


def _misread(
    place: Place, name: str, values: tuple[str, ...], draft: DraftText
) -> Iterator[CorrectableError]:
    """Yield an error if a correction would drop some declared values that nothing uses."""
    written = draft.code(place.line).partition(":")[2].strip()
    if re.fullmatch(r"\w++(?:(?:,| <) ?\w++)++", written) or '"' in written:
        return  # a plain list, or one whose writer knows about quotes
    noun = "only the value" if len(values) == 1 else "the values"
    cause = f"{name} would have {noun} {listing(map(quoted, values), 4)}"
    for error in _corrected(InputError(cause, "", place), draft):
        statements = draft.parsed(error.correction.edits.get(place.line, ""), place.line).statements
        lost = set(values).difference(*map(_listed_values, statements))
        if lost and not any(draft.mentions(value, place.line) for value in sorted(lost)[:3]):
            yield error


def _listed_values(statement: object) -> tuple[str, ...]:
    if isinstance(statement, AttributeDeclaration):
        return statement.attribute.values
    return statement.classes if isinstance(statement, TargetDeclaration) else ()


def _corrected(error: InputError, draft: DraftText) -> Iterator[CorrectableError]:
    """Yield the error with its correction, if its line has one."""
    assert error.place
    mistakes = [*COMMENT_MISTAKES, *DECLARATION_MISTAKES, *RULE_MISTAKES]
    if correction := correction_of(error.place.line, draft, mistakes):
        yield CorrectableError(error.cause, correction, error.place)
