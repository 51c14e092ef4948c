"""Counting the rule sets within 1% of the best, beside a plain bitset search.

We are timed from the loaded dataset, and have to find the fewest mistakes. The plain search is
handed its candidates and the most mistakes allowed. Where it does not end, its time is
extrapolated from a random sample of first terms.

`--only queries` times just the filters, and the spaces over relations.
"""

from __future__ import annotations

import json
import random
from argparse import Namespace
from collections import Counter
from itertools import combinations
from math import prod
from pathlib import Path
from shutil import copyfile, copytree
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import pyconcept as pc
from benchmarks.binary import as_dataset, binary_table
from benchmarks.common import row, side_by_side, whole_command

COUNTED = [
    ("compas14", 3),
    ("compas27", 3),
    ("credit-a", 3),
    ("diabetes", 3),
    ("diabetes", 7),
    ("breast-w", 9),
]
NEAR = ("--errors", "min+1%")
COMMANDS = [
    ("vote", "republican", 3, NEAR),
    ("breast-w", "malignant", 3, NEAR),
    ("diabetes", "tested_positive", 3, NEAR),
    ("credit-a", "+", 3, NEAR),
    ("credit-g", "good", 3, NEAR),
    ("compas14", "1", 3, NEAR),
    ("compas27", "1", 3, NEAR),
    ("adult", ">50K", 3, NEAR),
    ("compas14", "1", 4, NEAR),
    ("vote", "republican", 4, NEAR),
    ("tic-tac-toe", "positive", 8, ()),
]
_TERMS = 3
_PLAIN_SECONDS = 8


def _bitset(flags: np.ndarray) -> int:
    return int.from_bytes(np.packbits(flags).tobytes())


def plain_count(columns: np.ndarray, labels: np.ndarray, limit: int) -> tuple[float, int | None]:
    """Seconds, and the number of members if the search ended."""
    sides = [(_bitset(column), _bitset(~column)) for column in columns.T]
    form_counts = Counter(side for pair in sides for side in pair)
    form_counts.update(a & b for one, other in combinations(sides, 2) for a in one for b in other)
    form_counts[_bitset(np.ones_like(labels))] += 1
    positives, negatives = _bitset(labels), _bitset(~labels)
    terms = [t for t in form_counts if t & positives and (t & negatives).bit_count() <= limit]

    def is_needed(term: int, chosen: tuple[int, ...]) -> bool:
        for other in chosen:
            term &= ~other
        return bool(term & positives)

    def below(chosen: tuple[int, ...], covered: int, choices: range) -> int:
        count = 0
        for k in choices:
            union = covered | terms[k]
            if (wrong := (union & negatives).bit_count()) > limit:
                continue
            if wrong + total - (union & positives).bit_count() <= limit:
                own = (*chosen, terms[k])
                if all(is_needed(t, own[:i] + own[i + 1 :]) for i, t in enumerate(own)):
                    count += prod(map(form_counts.get, own))
            if len(chosen) + 1 < _TERMS:
                count += below((*chosen, terms[k]), union, range(k + 1, len(terms)))
        return count

    total, start = positives.bit_count(), perf_counter()
    count, pairs, every_pair = int(total <= limit), 0, sum(k * k for k in range(len(terms) + 1))
    for first in random.Random(0).sample(range(len(terms)), len(terms)):
        count += below((), 0, range(first, first + 1))
        pairs += (len(terms) - first) ** 2
        if (seconds := perf_counter() - start) > _PLAIN_SECONDS and pairs < every_pair:
            return seconds * every_pair / pairs, None
    return seconds, count


def _counting(args: Namespace, name: str, cuts: int) -> float:
    columns, labels = binary_table(args.data, name, cuts)
    data = as_dataset(columns, labels)

    def count() -> tuple[int, int]:
        space = pc.version_space(data, terms=_TERMS, errors="min+1%")
        return space.count(), space.errors

    [(ours, (members, limit))] = side_by_side(count)
    plain, counted = plain_count(columns, labels, limit)
    if counted not in (None, members):
        raise SystemExit(f"{name}: {members:,} members, but the plain search has {counted:,}")
    mark = "extrapolated" if counted is None else "equal counts"
    row(f"{name}, {cuts} cuts: {members:,}", ours, plain, plain / ours, mark, widths=(44, 14))
    return plain / ours


def _filters(args: Namespace) -> None:
    """Print what a query adds to the time of a space that has been searched already."""
    row("--terms 3 --errors min+1%, filtered", "search (s)", "filter (s)", "members")
    for name, positive in (("credit-a", "+"), ("breast-w", "malignant")):
        data = pc.load(args.data / "tables" / f"{name}.csv", positive=positive)
        start, space = perf_counter(), pc.version_space(data, terms=_TERMS, errors="min+1%")
        space.count()
        seconds, (first, second, *_) = perf_counter() - start, data.names
        query = f'NOT uses "{first}" AND (size <= 6 OR uses "{second}")'
        [filtered] = side_by_side(lambda space=space, query=query: space.where(query).count())
        row(name, seconds, filtered.seconds, filtered.result)


def _relations(args: Namespace) -> None:
    """Print the time of whole commands on relations: rule sets, and spaces of few examples."""
    row("whole commands on relations", "seconds", "MB", "answer")
    done = whole_command("space", args.data / "relational" / "trains2", "--terms", 2, "--json")
    row("space trains2 --terms 2", done.seconds, done.megabytes, json.loads(done.output)["count"])
    zendo = args.data / "relational" / "zendo1"
    lines = (zendo / "exs.pl").read_text("utf-8").splitlines()
    signs = [[line for line in lines if line.startswith(sign)] for sign in ("pos", "neg")]
    atom = signs[1][-1].removeprefix("neg(").removesuffix(").")
    for each in (1, 3):
        with TemporaryDirectory() as folder:
            few = copytree(zendo, Path(folder, "few"), copy_function=copyfile)
            (few / "exs.pl").write_text("\n".join(line for own in signs for line in own[:each]))
            for words in (("classify", few, atom), ("ask", few)):
                done = whole_command(*words, "--json")
                answer = json.loads(done.output)
                shown = answer.get("instance") or answer["results"][0]["verdict"]
                row(f"{words[0]} zendo1, {2 * each} examples", done.seconds, done.megabytes, shown)


def run(args: Namespace) -> None:
    row("3 terms of 2 conditions, min+1%: members", "ours", "plain", "ratio", widths=(44, 14))
    ratios = [_counting(args, *one) for one in COUNTED if not args.only or one[0] in args.only]
    if ratios:
        row("geometric mean", "", "", geometric_mean(ratios), widths=(44, 14))
    if not args.only or "queries" in args.only:
        _filters(args)
        _relations(args)
    row("whole commands", "seconds", "MB")
    for name, positive, terms, options in COMMANDS:
        if not args.only or name in args.only:
            path = next(args.data.glob(f"*/{name}.csv"))
            done = whole_command("space", path, "--positive", positive, "--terms", terms, *options)
            label = " ".join([name, f"--terms {terms}", *options])
            row(label, done.seconds, done.megabytes, "failed" if done.status else "")
