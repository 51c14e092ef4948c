"""Small tasks with a Prolog background, written as Popper's folders."""

import shutil

import pytest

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
        (path / name).write_text(text)
    return path


def list_task(path, mode, relations, positives, negatives, bias="enable_recursion."):
    modes = {"f": mode, **{name: MODES[name] for name in relations.split()}}
    return folder(path, LISTS, declared("f", modes) + bias, examples(positives, negatives))
