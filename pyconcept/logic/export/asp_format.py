"""Check that the ASP format of a user's built-in means the same as its Python function.

The searches use only the function, and the export only the format, so nothing else would notice a
difference. A saved program has no data, so the two are compared on small whole numbers.
"""

from __future__ import annotations

from itertools import product

from pyconcept.errors import InputError
from pyconcept.logic.builtins import Builtin, applied
from pyconcept.solver.facts import INT_MAX

_LARGEST = 12  # input that is tried; raising it finds more differences, and slows an export
_TUPLES = 3000  # of inputs, at most; a built-in with many inputs gets a lower largest input


def check_asp_format(name: str, builtin: Builtin) -> None:
    """Raise `InputError` if the format is missing, is not ASP, or disagrees with the function."""
    fix = f'Correct the format `asp` of BUILTINS["{name}"].'
    if not builtin.asp:
        raise InputError(f"the built-in {name} has no ASP format", "Give it one, as `asp`.")
    arity = builtin.arity - 1 if builtin.computes else builtin.arity
    largest = min(_LARGEST, int(_TUPLES ** (1 / max(1, arity))))
    try:
        answers = _answers_in_asp(builtin, arity, largest)
    except (RuntimeError, LookupError, ValueError):
        cause = f"the ASP format of the built-in {name} is not valid: {builtin.asp}"
        raise InputError(cause, fix) from None
    if answers is None:
        return
    for inputs in product(range(1, largest + 1), repeat=arity):
        try:
            value = applied(builtin, inputs)
        except Exception:  # the user's function need not be defined on numbers that the data lacks
            continue
        if value is not None and not -INT_MAX <= value <= INT_MAX:
            continue  # ASP would overflow, whatever the format
        if not builtin.computes:
            value = bool(value)
        has_answer = value is not None if builtin.computes else value
        expected = [value] if has_answer else []  # True equals 1
        if (found := answers.get(inputs, [])) != expected:
            in_asp = (found[0] if found else "no value") if builtin.computes else bool(found)
            raise InputError(
                f"the ASP format of the built-in {name} disagrees with its function: on "
                f"{', '.join(map(str, inputs))} it gives {in_asp}, and the function gives {value}",
                fix,
            )


def _answers_in_asp(
    builtin: Builtin, arity: int, largest: int
) -> dict[tuple[int, ...], list[int]] | None:
    """Return the values that the format gives for each tuple of inputs. A true test gives 1.

    Return None if the format calls a script or a predicate that the user will supply.
    """
    from pyconcept.solver.solver import derived_atoms

    if "@" in builtin.asp:
        return None
    inputs = [f"Input{k}" for k in range(arity)]
    value = "Value" if builtin.computes else "1"
    body = [*(f"{term} = 1..{largest}" for term in inputs), builtin.asp.format(*inputs, value)]
    atoms = derived_atoms(f"answer({','.join([*inputs, value])}) :- {', '.join(body)}.")
    if atoms is None:
        return None
    answers: dict[tuple[int, ...], list[int]] = {}
    for _, *given, result in atoms:
        answers.setdefault(tuple(given), []).append(result)
    return answers
