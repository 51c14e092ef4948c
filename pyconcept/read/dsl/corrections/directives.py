"""The directives of Aleph, Popper and Prolog, with the statements that do their jobs here.

Those that happen to be valid facts, such as `max_vars(3).`, are in `misread_facts.py`.
"""

from __future__ import annotations

import re

from pyconcept.read.dsl.corrections.mistake import FirstAttempt, Mistake

_TYPES_HINT = "There are no modes or directions. A relation is declared with its types alone."
_FEATURE_HINT = "Features are switched on with the word allow."


def _mode(attempt: FirstAttempt) -> str | None:
    """Correct `:- modeb(*, colour(+car, #shade)).`"""
    # The whole line is searched, because the # of a constant looks like the start of a comment.
    atom = re.search(r"(\w+) ?\(\s*([-+#][-+#\w\s,]*)\)", attempt.draft.text(attempt.line))
    if not atom:
        return None
    name, arguments = atom.groups()
    types = re.findall(r"\w+", arguments)
    lines = [f"relation {name}({', '.join(types)})"]
    if attempt.found["kind"].lower() == "h" and not attempt.draft.target:
        lines.append(f"target {name}")
    lines += [f"allow constants of {kind}" for kind in re.findall(r"#(\w+)", arguments)]
    return "\n".join(lines)


DIRECTIVE_MISTAKES = [
    Mistake(r"(?::- ?|#)?mode(?P<kind>[hb]?)[ (].*", _TYPES_HINT, _mode),
    Mistake(r"type\((\w+), ?\(([\w, ]+?),?\)\)\.?", _TYPES_HINT, r"relation \1(\2)"),
    Mistake(r"direction\(\w+, ?\(.*", _TYPES_HINT, ""),
    Mistake(
        r":- ?(?:aleph_)?set\(clauselength, ?([1-9][0-9]{0,5})\)\.?",
        "The limit on a rule's length does not count its conclusion.",
        lambda attempt: f"max conditions {int(attempt.found[1]) - 1}",
    ),
    Mistake(
        r":- ?(?:aleph_)?set\(.*",
        "Other settings are options of the command. See: pyconcept learn --help.",
        "",
    ),
    Mistake(
        r":- ?determination\(.*",
        "Rules may use every relation, unless a line such as `only parent, male` names some.",
        "",
    ),
    Mistake(
        r":- ?(?:dynamic|discontiguous|use_module|style_check|aleph|(?:begin|end)_\w+)\b.*",
        "The language has no directives. A positive example starts with +, and a negative with -.",
        "",
    ),
    Mistake(r"enable_recursion\.?", _FEATURE_HINT, "allow recursion"),
    Mistake(r"enable_pi\.?", _FEATURE_HINT, "allow invention"),
]
