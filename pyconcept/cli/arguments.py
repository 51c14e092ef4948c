"""Types for options."""

from __future__ import annotations

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from pyconcept.core.text import to_number
from pyconcept.errors import InputError

LIMIT = 50  # where `space` cuts a list, unless --limit says


def count(text: str, least: int = 0) -> int:
    number = to_number(text)
    if not isinstance(number, int) or number < least:
        raise ArgumentTypeError(f"give a whole number, {least} or more, not {text!r}")
    return number


def positive(text: str) -> int:
    return count(text, 1)


def amount(text: str) -> float:
    number = to_number(text)
    if number is None or number < 0:
        raise ArgumentTypeError(f"give a number, 0 or more, not {text!r}")
    return number


def errors(text: str) -> str:
    from pyconcept.spaces.allowance import Allowance

    try:
        Allowance.of(text, 0)
    except InputError:
        raise ArgumentTypeError(
            f"give a whole number, min, min+N or min+P%, not {text!r}"
        ) from None
    return text


def given(args: Namespace, *names: str) -> dict[str, Any]:
    """The named options that were set, as keywords for the Python function behind a command."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def add_costs(parser: ArgumentParser) -> None:
    summary = "of a mistake, by its row's class: balanced, equal, or such as yes=10,no=1"
    parser.add_argument("--cost", action=_Joined, help=summary)
    parser.add_argument("--weight", metavar="COLUMN", help="the name of each row's importance")


class _Joined(Action):
    """An option that is given twice means both, as if with a comma between."""

    def __call__(self, _: object, args: Namespace, value: object, name: object = None) -> None:
        before = getattr(args, self.dest)
        setattr(args, self.dest, value if before is None else f"{before},{value}")


def add_export(parser: ArgumentParser) -> None:
    summary = "print the rules in another language, such as sql or, for relations, asp or prolog"
    parser.add_argument("--export", metavar="LANGUAGE", help=summary)
