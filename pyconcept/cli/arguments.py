"""The command's flags, made from the declarations in `options.py`.

For example, the option `max_rules` becomes the flag `--max-rules`, with the same check and help
text. A command calls `add_group` to add the flags of a group of options to its parser, and later
`given` to turn the parsed flags back into keywords for `api.py`.
"""

from __future__ import annotations

import re
from argparse import (
    SUPPRESS,
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    Namespace,
    _ActionsContainer,
)
from collections.abc import Callable, Collection, Mapping
from typing import Any

from pyconcept.core.option import Check, Option, declared, whole_number
from pyconcept.core.text import to_number
from pyconcept.options import ClauseFeatures, ReadOptions

LIMIT = 50  # how many items `space` shows of a list, unless --limit says otherwise


def flag(name: str) -> str:
    """Return the flag for a keyword: `--max-rules` for `max_rules`."""
    return "--" + name.replace("_", "-")


def add_group(parser: ArgumentParser, group: type, leave_out: Collection[str] = ()) -> None:
    """Add a flag for each option of a group, except those that `inputs.add_options` adds.

    In the help, the options that apply to only one kind of data get a section of their own.
    """
    omitted = {*leave_out, *declared(ReadOptions)}
    for name, option in declared(group).items():
        if name not in omitted:
            add_flags(_section(parser, option), {name: option})


def add_flags(
    section: _ActionsContainer, options: Mapping[str, Option], described: bool = True
) -> None:
    """Add a flag for each option. Flags that are not `described` work, but the help omits them."""
    for name, option in options.items():
        if option.in_command:
            summary = _help(option) if described else SUPPRESS
            section.add_argument(flag(name), help=summary, **_behaviour(option))


def _section(parser: ArgumentParser, option: Option) -> _ActionsContainer:
    """Return the section of the help that an option belongs in, adding it if it is new."""
    if option.only_for is None:
        return parser
    title = f"options for {option.only_for} only"
    existing = (section for section in parser._action_groups if section.title == title)
    return next(existing, None) or parser.add_argument_group(title)


def _help(option: Option) -> str:
    """Return an option's help text, with other options' names written as flags."""
    text = re.sub(r"`(\w+)`", lambda found: flag(found[1]), option.help).replace("%", "%%")
    return f"{text} The default is {option.default}." if option.default else text


def _behaviour(option: Option) -> dict[str, Any]:
    """Return how argparse is to read an option. A flag that is not given is None."""
    if option.check.form == "flag":
        action = BooleanOptionalAction if option.default is None else "store_true"
        return {"action": action, "default": None}
    if option.check.choices:
        return {"choices": option.check.choices, "metavar": option.metavar}
    action = "append" if option.check.form == "list" else "store"
    return {"action": action, "type": reader(option.check), "metavar": option.metavar}


def reader(check: Check) -> Callable[[str], object]:
    """Return the function with which argparse reads and checks a flag's text."""

    def read(text: str) -> object:
        value = to_number(text) if check.form == "number" else text
        if not check.accepts(value):
            raise ArgumentTypeError(f"give {check.expected}, not {text!r}")
        return value

    return read


# The types of a flag that takes a whole number from 0, and from 1.
count, positive = reader(whole_number(0)), reader(whole_number(1))


def given(args: Namespace, group: type) -> dict[str, Any]:
    """Return the flags of a group that were given, as keywords for the function that takes it."""
    values = {name: getattr(args, name, None) for name in declared(group)}
    if values.get("cost"):  # giving it twice means both, as if with a comma between
        values["cost"] = ",".join(args.cost)
    return {name: value for name, value in values.items() if value is not None}


def for_search(args: Namespace, group: type) -> dict[str, Any]:
    """Return `given`, without the features that were already applied when the data was read."""
    applied = declared(ClauseFeatures)
    return {name: value for name, value in given(args, group).items() if name not in applied}


def add_export(parser: ArgumentParser) -> None:
    """Add `--export`, which `learn` and `check` share."""
    summary = "Print the rules in another language: sql or, for relations, also asp or prolog."
    parser.add_argument("--export", metavar="LANGUAGE", help=summary)


def add_trace_limit(parser: ArgumentParser) -> None:
    """Add `--limit`, which `rule` and `learn` share."""
    summary = "With --trace, how many candidates to show at each level; 0 shows all."
    parser.add_argument("--limit", type=count, metavar="N", help=summary)
