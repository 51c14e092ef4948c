"""How an option is declared, checked and documented. The options themselves are in `options.py`.

A group of options is a `TypedDict`, so that a type checker knows each keyword. Each field is
annotated with an `Option`, which holds the rest: its check, its help text and its default.

For example, the field `max_rules: Annotated[int | None, Option(whole_number(0), "…")]` gives the
keyword `max_rules`, its entry in each docstring, and the flag `--max-rules`.
"""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from math import inf
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, TypeVar, cast

from pyconcept.errors import InputError, did_you_mean, listing

OptionGroup = TypeVar("OptionGroup", bound=Mapping[str, object])
Function = TypeVar("Function", bound=Callable[..., object])

_PLACEHOLDER = "{options}"  # where `takes` puts the options in a docstring
_DOCSTRING_WIDTH = 88


class Check(NamedTuple):
    """The values that an option accepts."""

    accepts: Callable[[Any], bool]
    expected: str  # completes the sentence "Give …"
    # How the command reads it: as text, as a number, as a flag, or as a list that may be repeated.
    form: Literal["text", "number", "flag", "list"] = "text"
    choices: tuple[str, ...] = ()


class Option(NamedTuple):
    """One option of the functions, the command and the estimators."""

    check: Check
    help: str  # complete sentences; another option's name goes in `backticks`
    metavar: str | None = None  # what stands for the value in the command's help
    default: object = None
    only_for: Literal["tables", "relations"] | None = None
    in_command: bool = True


def whole_number(least: int) -> Check:
    """Return the check for a whole number from `least` up."""
    return Check(
        lambda value: isinstance(value, Integral) and int(value) >= least,
        f"a whole number, {least} or more",
        "number",
    )


def one_of(*choices: str) -> Check:
    """Return the check for one of a few words."""
    expected = f"{listing(map(repr, choices[:-1]))} or {choices[-1]!r}"
    return Check(lambda value: value in choices, expected, choices=choices)


def _is_column(value: object) -> bool:
    return isinstance(value, str | Integral)


AMOUNT = Check(
    lambda n: isinstance(n, Real) and 0 <= float(n) < inf, "a number, 0 or more", "number"
)
FLAG = Check(lambda value: value in (True, False), "True or False", "flag")
COLUMNS = Check(
    lambda value: _is_column(value) or isinstance(value, Iterable),
    "a column's name or number, or a list of them",
    "list",
)
FUNCTION = Check(callable, "a function")
# Whether a class, a column or a file exists can only be checked against the data.
CHECKED_LATER = Check(lambda _: True, "")


@cache
def declared(group: type) -> dict[str, Option]:
    """Return the options of a group by name, with those that it inherits."""
    return {name: hint.__metadata__[0] for name, hint in group.__annotations__.items()}


def checked(group: type[OptionGroup], given: Mapping[str, object]) -> OptionGroup:
    """Return every option of a group: the given value, or the default where that is None.

    Raises `TypeError` for a keyword that is not in the group, and `InputError` for a bad value.
    """
    options = declared(group)
    values = {name: option.default for name, option in options.items()}
    for name, value in given.items():
        if name not in options:
            hint = did_you_mean(name, options).rstrip()
            raise TypeError(f"got an unexpected keyword argument {name!r}. {hint}".rstrip())
        if value is not None:
            check = options[name].check
            if not check.accepts(value):
                raise InputError(f"{name} is {value!r}", f"Give {check.expected}.")
            values[name] = bool(value) if check.form == "flag" else value
    return cast(OptionGroup, values)


def changed(group: type, values: Mapping[str, object]) -> dict[str, Any]:
    """Return those options of a group whose values differ from their defaults."""

    def differs(value: object, default: object) -> bool:
        return value is not None and (default is None or value != default)

    return {
        name: values[name]
        for name, option in declared(group).items()
        if differs(values.get(name), option.default)
    }


def takes(group: type) -> Callable[[Function], Function]:
    """Return a decorator for a function whose `**options` are a group of options.

    It lists them in the function's signature, where `help`, editors and scikit-learn look, and
    explains them in its docstring, in place of `{options}`.
    """

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default)
            for name, option in declared(group).items()
            if name not in signature.parameters
        ]
        signature = signature.replace(parameters=[*own, *keywords])
        function.__signature__ = signature  # type: ignore[attr-defined]
        function.__doc__ = documented(function.__doc__, group, signature)
        return function

    return decorate


def documented(docstring: str | None, group: type, signature: inspect.Signature) -> str | None:
    """Return a docstring with NumPy-style entries for a group in place of `{options}`."""
    if docstring is None:  # Python was run with -OO
        return None
    entries = []
    for name, option in declared(group).items():
        hint = group.__annotations__[name].__origin__
        written = getattr(hint, "__forward_arg__", None) or inspect.formatannotation(hint)
        default = signature.parameters[name].default
        fallback = "optional" if default is None else f"default {default!r}"
        entries.append(f"{name} : {written.removesuffix(' | None')}, {fallback}")
        entries += [f"    {line}" for line in textwrap.wrap(option.help, _DOCSTRING_WIDTH)]
    return inspect.cleandoc(docstring).replace(_PLACEHOLDER, "\n".join(entries))
