"""Common mistakes in rules, most of which come from Prolog, SQL or a programming language."""

from __future__ import annotations

import re

from pyconcept.core.text import fold, quoted, show, show_name
from pyconcept.read.dsl.corrections.correction import Correction
from pyconcept.read.dsl.corrections.mistake import (
    FirstAttempt,
    Mistake,
    items,
    joined_lines,
    keeping_values,
    sign_of,
    unbracketed,
)
from pyconcept.read.dsl.statements import TableRule
from pyconcept.read.tables.roles import obvious_positive

_FORM_HINT = "A rule is written: IF conditions THEN conclusion."
_START = r"(?P<start>(?:background )?if )"
_OPPOSITES = {"=": "!=", "==": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_PROLOG_OPERATORS = {"=\\=": "!=", "\\==": "!=", "\\=": "!=", "=:=": "=", "=<": "<="}
_OPERATORS = {  # other spellings; of two that start alike, the longer comes first
    r" is not (?!missing|known|null)| isn't | ?(?:=/=|\\==?|/=|~=|!==) ?": " != ",
    r" is not null\b": " IS KNOWN",
    r" is (?:null|unknown)\b| ?==? ?\?": " IS MISSING",
    r" ?=< ?| (?:is )?at most ": " <= ",
    r" ?=> ?| (?:is )?at least ": " >= ",
    r" (?:is )?(?:greater than|more than|above|over) ": " > ",
    r" (?:is )?(?:less than|below|under) ": " < ",
    r" is (?!not |missing|known)(?:an? (?!and |then ))?| equals | ?(?:===|:) ?": " = ",
}


def _prolog_rule(attempt: FirstAttempt) -> Correction:
    """Correct `head :- body.` Where some arguments have capitals, the others are constants."""
    head, body = attempt.found["head"], attempt.found["body"]
    relation = attempt.draft.target_relation
    is_background = relation is None or fold(head.partition("(")[0].strip()) != fold(relation)
    body = re.sub(r"(?i)(?:\\\+|\bnot\b) ?\(?(\w+\([^()]*\))\)?", r"NOT \1", body)
    for spelling, operator in _PROLOG_OPERATORS.items():
        body = body.replace(spelling, operator)
    body = re.sub(
        r"\\\+ ?(\w+) ?([<>!=]=|[<>=])", lambda test: f"{test[1]} {_OPPOSITES[test[2]]}", body
    )
    text = f"IF {' AND '.join(items(re.sub(' ?; ?', ' OR ', body)))} THEN {head}"
    if re.search(r"[(,] ?[A-Z]", head):
        constant = r"(?<=[(, ])[a-z]\w*(?=[,)])|(?:(?<==)|(?<== ))[a-z]\w*(?= AND | THEN )"
        text = re.sub(constant, lambda word: quoted(word[0]), text)
    hint = "A rule that is given as knowledge starts with background IF."
    edits = {attempt.line: f"background {text}" if is_background else text}
    return Correction(hint if is_background else _FORM_HINT, edits)


def _bare_class(attempt: FirstAttempt) -> str | None:
    """Correct `THEN yes` and `ELSE no`."""
    draft = attempt.draft
    concluded = (rule.target for rule in draft.document.all(TableRule))
    name = draft.target.name if draft.target else next(concluded, "Class")
    label = attempt.found["label"]
    classes = draft.target.classes if draft.target and draft.target.classes else ("yes", "no")
    if label in ("+", "-") or fold(label) == fold(name):  # THEN Play means the positive class
        positive = obvious_positive(classes) or classes[0]
        meant = [other for other in classes if other != positive] if label == "-" else [positive]
        if len(meant) != 1:
            return None
        label = show(meant[0])
    return f"{attempt.found['rule']}{show_name(name)} = {label}"


def _hypothesis(attempt: FirstAttempt) -> str | None:
    """Correct `hypothesis h1: <sunny, ?>`. The + that it concludes is left for `_bare_class`."""
    names = attempt.draft.attribute_names
    cells = items(attempt.found["cells"])
    if len(names) != len(cells):
        return None
    pairs = zip(names, cells, strict=True)
    conditions = [f"{show_name(name)} = {cell}" for name, cell in pairs if cell != "?"]
    return f"IF {' AND '.join(conditions) or 'TRUE'} THEN +"


def _named_conditions(attempt: FirstAttempt) -> str:
    """Correct `rule Big: Rooms > 4`. Unless its name is a class, it concludes the positive one."""
    name, body = attempt.found.group("name", "body")
    if re.search(r"(?i) then |->|=>|→", body):
        return f"IF {body}"
    target = attempt.draft.target
    is_class = name and target and fold(name) in map(fold, target.classes)
    return f"IF {body} THEN {name if is_class else '+'}"


def _cases(attempt: FirstAttempt) -> str | None:
    """Correct OR: with a set if it joins values of one attribute, and else with several rules."""
    start, body, conclusion = attempt.found.group("start", "body", "conclusion")
    before = after = ""
    if bracket := re.search(r"(?i)(?<!\w)\(([^()]*(?: or |\|\|)[^()]*)\)", body):
        before, body, after = body[: bracket.start()], bracket[1], body[bracket.end() :]
    cases = re.split(r"(?i) or | ?\|\| ?", body)
    is_negated = re.search(r"(?i)(?:\bnot|[!~¬]|\\\+) ?$", before)
    if len(cases) == 1 or is_negated:
        return None
    subject = re.match(r"(.*= ?)", cases[0])
    if re.search("(?i)!=|not ", cases[0]) and not all(re.search("[=<>(]", c) for c in cases):
        return None  # `Sky != sunny OR rainy` means neither of them
    if subject:  # in `Sky = sunny OR rainy`, the later cases are only values
        cases = [case if re.search("[=<>(]", case) else subject[1] + case for case in cases]
    return "\n".join(f"{start}{before}{case}{after} THEN {conclusion}" for case in cases)


def _unquantified(attempt: FirstAttempt) -> str | None:
    """Drop `EXISTS y`. After NOT, the variable becomes `_`, provided that it is used only once."""
    before, negated, variables, rest = attempt.found.group("before", "negated", "variables", "rest")
    if not negated:
        return before + rest
    for variable in items(variables):
        rest, uses = re.subn(rf"\b{variable}\b", "_", rest)
        if uses != 1:
            return None
    return f"{before}NOT {rest}" if "_" in rest.partition(")")[0].partition("(")[2] else None


def _negated_comparison(attempt: FirstAttempt) -> str | None:
    before, name, op, rest = attempt.found.group("before", "name", "op", "rest")
    if attempt.found["bracket"] and re.search("(?i) and | or |[,&|]", rest.partition(")")[0]):
        return None  # the NOT applies to several conditions
    rest = rest.replace(")", "", 1) if attempt.found["bracket"] else rest
    return f"{before}{name} {_OPPOSITES[op]} {rest}"


def _excluded_values(attempt: FirstAttempt) -> str:
    before, name, values, rest = attempt.found.groups()
    return before + " AND ".join(f"{name} != {value}" for value in items(values)) + rest


def _operators(attempt: FirstAttempt) -> str:
    parts = re.split(r'("[^"]*"|[0-9]+(?::[0-9]+)+)', attempt.found[0])  # odd parts are values
    for spelling, operator in _OPERATORS.items():
        parts[::2] = [re.sub(spelling, operator, part, flags=re.IGNORECASE) for part in parts[::2]]
    return "".join(parts)


def _commas(attempt: FirstAttempt) -> str:
    start, body, conclusion = attempt.found.group("start", "body", "conclusion")
    return f"{start}{' AND '.join(items(unbracketed(body)))} THEN {conclusion}"


def _bare_conditions(attempt: FirstAttempt) -> str:
    """Correct `IF Windy AND NOT Wet`, which takes attributes for truth values."""
    start, body, conclusion = attempt.found.group("start", "body", "conclusion")
    conditions = re.split("(?i) and ", body)
    for k, condition in enumerate(conditions):
        if found := re.fullmatch(r"(?i)(not )?([^\W\d]\w*)", condition):
            sign, usual = ("-", "no") if found[1] else ("+", "yes")
            declaration = attempt.draft.declaration_of(found[2])
            values = declaration.attribute.values if declaration else ()
            value = next((value for value in values if sign_of(value) == sign), usual)
            conditions[k] = f"{found[2]} = {show(value)}"
    return f"{start}{' AND '.join(conditions)} THEN {conclusion}"


_WHOLE_RULE = rf"{_START}(?P<body>.+?) then (?P<conclusion>.+)"
_NUMBER = r"(-?[0-9][0-9.-]*?)"

# IF EXISTS y Parent(x, y) THEN Old(x)
QUANTIFIER = Mistake(
    r"(?P<before>(?:background )?if (?:.*? )??)(?P<negated>not )?(?:(?:there )?exists |some |∃ ?)"
    r"(?P<variables>\w+(?:, ?\w+)*)(?: ?[:.] ?| such that | where | )(?P<rest>\w+ ?\(.+)",
    "A rule needs no EXISTS: a variable that is not in the conclusion stands for some value.",
    _unquantified,
)

RULE_MISTAKES = keeping_values(
    QUANTIFIER,
    # `IF Sky = sunny AND` with the rest on the next line
    Mistake(
        r".+(?: and| then|:-)|.+:-.+,",
        "A rule goes on over several lines only where a line starts with AND or THEN.",
        joined_lines,
    ),
    # Old(X) :- Parent(X, Y).
    Mistake(
        r"(?:rule:? |background:? )?(?P<head>\w+ ?\([^()]*\))"
        r" ?(?::-|<-|←|<=| if |:?[:=](?= ?\w+\()) ?(?P<body>.+?)\.?",
        "",
        _prolog_rule,
    ),
    # rule 1: IF Sky = sunny THEN Play = yes
    Mistake(r"(?:rule\b ?\w*? ?[:=.]? ?|r?[0-9]+ ?[.):] ?)(if .+)", "A rule has no name.", r"\1"),
    # rule Spacious: Rooms >= 4 AND Area > 100
    Mistake(
        r"(?:rule|define|concept|hypothesis)\b ?(?P<name>[\w-]*)"
        r" ?(?::=?|=| as ) ?(?!if )(?P<body>\w[^(]*[=<>].+)",
        "A rule has no name, and can't define an attribute. A new attribute needs its own column.",
        _named_conditions,
    ),
    # hypothesis h1: <sunny, ?>
    Mistake(
        r"(?:hypothesis|concept)\b[^<>]*<(?P<cells>[^<>{}!]+)>",
        "A file holds no hypotheses. Test one with pyconcept explain FILE '<…>', or write a rule.",
        _hypothesis,
    ),
    # IF Price > 1,200 THEN Buy = no
    # Within brackets, as in IN (100,200), the comma separates values.
    Mistake(r"(if .*[0-9]),(?![^(\[{]*[)\]}])([0-9]{3}\b.*)", "A number has no commas.", r"\1\2"),
    # IF Weight > 1,5 THEN Buy = no
    Mistake(
        r"(if .*[<>=] ?-?[0-9]+),([0-9]{1,2} (?:and|then) .+)",
        "A number has a decimal point, and not a comma.",
        r"\1.\2",
    ),
    # WHEN Sky = sunny THEN Play = yes
    Mistake(
        r"(?:else ?if|elif|when|rule:?) (.+)", f"{_FORM_HINT} The first match decides.", r"IF \1"
    ),
    # otherwise Play = no
    Mistake(
        r"(?:default|otherwise|else(?= ?[:=-]))(?: ?(?:[:=]|->|=>) ?| )(.+)",
        "The last rule starts with ELSE.",
        r"ELSE \1",
    ),
    # IF X > 1 THEN Play = yes ELSE Play = no
    Mistake(r"(if .+ then .+?),? (else .+)", "ELSE has a line of its own.", r"\1\n\2"),
    # Sky = sunny -> Play = yes
    Mistake(
        r"(?!.* then )(?:if )?(.*[=<>(].*?) ?(?:-+>|=+>|→) ?(.+)", _FORM_HINT, r"IF \1 THEN \2"
    ),
    # IF Sky = sunny: Play = yes
    Mistake(
        r"(?!.* then )if (.+?)(?: ?: ?|, ?| (?=\w+ ?= ?\w+$))([^,:]+)", _FORM_HINT, r"IF \1 THEN \2"
    ),
    # Play = yes IF Sky = sunny
    Mistake(
        r"(?!background |if |else )([^<>]+?) (?:if|when) (.+?)\.?", _FORM_HINT, r"IF \2 THEN \1"
    ),
    # Sky = sunny THEN Play = yes
    Mistake(r"(?!background |if )(.*[=<>(].* then .+)", _FORM_HINT, r"IF \1"),
    # IF Sky = sunny THEN yes
    Mistake(
        r"(?P<rule>if .+ then |else )(?:predict )?(?P<label>\"[^\"]*\"|[\w.+-]+?)\.?",
        "A conclusion names the target and its class.",
        _bare_class,
    ),
    # IF X BETWEEN 1 AND 5 THEN Play = yes
    Mistake(
        rf"(if .*?)\b(?!not |is )(\w+) (?:is )?(?:between|in|=) "
        rf"[(\[]?{_NUMBER} ?(?:and|\.\.|to) ?{_NUMBER}[)\]]?( .+)",
        "A range is written with two comparisons.",
        r"\1\3 <= \2 <= \4\5",
    ),
    # IF Sky NOT IN {sunny, rainy} THEN Play = yes
    Mistake(
        r"(if .*?)(\w+) not in [(\[{](.+?)[)\]}](.+)",
        "There is no NOT IN. Exclude the values one by one.",
        _excluded_values,
    ),
    # IF Sky IN (sunny, rainy) THEN Play = yes
    Mistake(r"(if .+? in) ?[(\[](.+?)[)\]](.+)", "A set of values has braces.", r"\1 {\2}\3"),
    # IF NOT Sky = sunny THEN Play = yes
    Mistake(
        r"(?P<before>if (?:.* )?)(?:not |not(?=\()|!)(?P<bracket>\()?(?P<name>\w+) ?"
        r"(?P<op>[<>!=]=|[<>=]) ?(?P<rest>.+)",
        "NOT stands only before a relation. Use the opposite comparison.",
        _negated_comparison,
    ),
    # IF Person(x) AND !Male(x) THEN Female(x)
    Mistake(r"((?:background )?if (?:.* )?)[!~¬] ?(\w+\(.+)", "Negation is NOT.", r"\1NOT \2"),
    # IF Sky = sunny OR Wind = weak THEN Play = yes
    Mistake(_WHOLE_RULE, "There is no OR. Write one rule for each case.", _cases),
    # IF Sky = sunny, Wind = weak THEN Play = yes
    Mistake(_WHOLE_RULE, "Conditions are joined by AND.", _commas),
    # IF Wet AND NOT Cold THEN Play = yes
    Mistake(_WHOLE_RULE, "Each condition compares an attribute with a value.", _bare_conditions),
    # IF Sky is not sunny THEN Play = yes
    Mistake(
        r"(?:background if|if|else|forbid|require) .+",
        "The comparisons are =, !=, <, <=, >, >=, IN, IS MISSING and IS KNOWN.",
        _operators,
    ),
)
