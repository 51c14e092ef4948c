"""Small tasks with a Prolog background, written as Popper's folders."""

import shutil
import subprocess

import pytest

from pyconcept.core.effort import Effort
from pyconcept.logic.prolog.background import PrologBackground

needs_swipl = pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog is not installed")

LISTS = """
first([Item | _], Item).
rest([_ | Items], Items).
nothing([]).
nought(0).
plus_one(Less, More) :- More is Less + 1.
snoc(Items, Item, Longer) :- append(Items, [Item], Longer).
"""
MODES = {
    "first": "+list -item",
    "rest": "+list -list",
    "nothing": "-list",
    "nought": "-count",
    "plus_one": "+count -count",
    "snoc": "+list +item -list",
    "last": "+list -item",
}


def declared(target, modes):
    """A bias.pl from modes such as `+list -item`."""
    lines = []
    for name, mode in modes.items():
        words = mode.split()
        types = "".join(f"{word[1:]}," for word in words)
        directions = "".join("in," if word[0] == "+" else "out," for word in words)
        lines += [
            f"{'head' if name == target else 'body'}_pred({name},{len(words)}).",
            f"type({name},({types})). direction({name},({directions})).",
        ]
    return "\n".join(lines) + "\n"


def examples(positives, negatives):
    signed = [("pos", positives), ("neg", negatives)]
    return "".join(
        f"{sign}(f({','.join(map(str, row))})).\n" for sign, rows in signed for row in rows
    )


def folder(path, bk, bias, exs):
    path.mkdir(exist_ok=True)
    for name, text in {"bk.pl": bk, "bias.pl": bias, "exs.pl": exs}.items():
        (path / name).write_text(text, "utf-8")
    return path


def list_task(path, mode, relations, positives, negatives, bias="enable_recursion."):
    modes = {"f": mode, **{name: MODES[name] for name in relations.split()}}
    return folder(path, LISTS, declared("f", modes) + bias, examples(positives, negatives))


def answers_to(text):
    """The values for which p/1 holds in a background, as pyconcept's SWI-Prolog finds them."""
    with PrologBackground(((text, "bk.pl"),)).session(Effort()) as session:
        answers = session.answers("p", [False])
        answers.fetch([()])
        numbers = [number for (number,) in answers[()]]
        return list(map(session.constants(numbers).get, numbers))


def swipl(folder, cases):
    """What each case's goal prints once its files are loaded, in a module of its own."""
    lines = []
    for number, (texts, goal) in enumerate(cases):
        for part, text in enumerate(texts):
            (folder / f"{number}_{part}.pl").write_text(text, "utf-8")
            lines.append(f":- load_files(m{number}:'{number}_{part}.pl', []).")
        lines.append(f":- setof(I, m{number}:({goal}), L) -> print(L), nl ; writeln([]).")
    (folder / "main.pl").write_text("\n".join(lines), "utf-8")
    command = ["swipl", "-q", "-g", "halt", "main.pl"]
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    )
    assert done.stderr == ""
    return done.stdout.splitlines()
