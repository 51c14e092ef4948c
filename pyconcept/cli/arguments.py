"""The command's flags, made from the declarations in `options.py`."""

from __future__ import annotations

import re
from argparse import (
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    Namespace,
    _ActionsContainer,
)
from collections.abc import Callable, Collection
from typing import Any

from pyconcept.core.option import Check, Option, declared, whole_number
from pyconcept.core.text import to_number
from pyconcept.options import ClauseFeatures, ReadOptions

LIMIT = 50  # how many items `space` shows of a list, unless --limit says otherwise


def flag(name: str) -> str:
    """Return the flag for a keyword: `--max-rules` for `max_rules`."""
    return "--" + name.replace("_", "-")


def add_group(parser: _ActionsContainer, group: type, leave_out: Collection[str] = ()) -> None:
    """Add a flag for each option of a group. Those that every reader takes are added apart."""
    for name, option in declared(group).items():
        is_shared = group is not ReadOptions and name in declared(ReadOptions)
        if option.in_command and not is_shared and name not in leave_out:
            parser.add_argument(flag(name), help=_help(option), **_behaviour(option))


def _help(option: Option) -> str:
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
