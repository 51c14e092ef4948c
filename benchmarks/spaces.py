"""Listing G beside PySAT's Hitman and a textbook script, and counting beside Ganak.

We are timed from the loaded dataset. Hitman and Ganak are handed the reduced problem for free.
The later tables have no peer: queries, explanations, mistakes on many numbers, and relations.
"""

from __future__ import annotations

import io
import json
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from random import Random
from statistics import geometric_mean
from tempfile import NamedTemporaryFile
from time import perf_counter

import pyconcept as pc
from benchmarks.common import EXAMPLES, compare, installed, row, side_by_side, whole_command
from benchmarks.generated import haussler


def one_positive(args: Namespace, table: str, label: str, negatives: int) -> pc.Dataset:
    """A table's first positive row and its first negative ones."""
    data = pc.load(args.data / "tables" / f"{table}.csv", positive=label)
    labels = list(data.labels)
    others = [k for k, own in enumerate(labels) if own != label]
    return data.take([labels.index(label), *others[:negatives]])


def hitting_sets(data: pc.Dataset) -> list[list[int]]:
    """For each negative, the columns (from 1) in which it differs from the positive."""
    positive, *negatives = data.rows()
    sets = {
        frozenset(k + 1 for k, v in enumerate(positive) if v is not None and v != n[k])
        for n in negatives
    }
    return sorted(sorted(one) for one in sets if not any(other < one for other in sets))


def hitman(sets: list[list[int]]) -> list[list[int]]:
    from pysat.examples.hitman import Hitman

    with Hitman(bootstrap_with=sets, htype="lbx") as solver:
        return list(solver.enumerate())


def ganak(sets: list[list[int]], variables: int) -> int:
    from pyganak import Counter

    counter = Counter()
    counter.new_vars(variables)
    counter.add_clauses(sets)
    return counter.count()


def _listing(name: str, data: pc.Dataset) -> None:
    sets, column = hitting_sets(data), {name: k + 1 for k, name in enumerate(data.names)}
    ours, peer = side_by_side(lambda: list(pc.version_space(data).general), lambda: hitman(sets))
    found = {frozenset(column[c.attribute] for c in h.conditions) for h in ours.result}
    compare(f"{name}: {len(found):,} in G", ours, peer, found == set(map(frozenset, peer.result)))


def _counting(name: str, data: pc.Dataset) -> float:
    sets, known = hitting_sets(data), sum(v is not None for v in data.row(0))
    missing = len(data.attributes) - known
    ours, peer = side_by_side(
        lambda: pc.version_space(data).count(), lambda: ganak(sets, known + missing)
    )
    return compare(name, ours, peer, ours.result << missing == peer.result)


def _to_count(args: Namespace) -> Iterator[tuple[str, pc.Dataset]]:
    yield "kr-vs-kp, all negatives", one_positive(args, "kr-vs-kp", "won", 10**6)
    yield "mushroom, all negatives", one_positive(args, "mushroom", "poisonous", 10**6)
    for negatives in (40, 100, 300):
        yield f"splice, {negatives} negatives", one_positive(args, "splice", "EI", negatives)
    yield "Haussler, k = 200", pc.parse(haussler(200))


def _textbook() -> None:
    import numpy as np
    from classic_CandidateElimination import Candidate_Elimination

    data = pc.load(EXAMPLES / "enjoysport.concept")
    X, y = np.array(list(data.rows()), object), np.array([c == "yes" for c in data.labels], int)

    def ours() -> object:
        space = pc.version_space(data)
        return list(space.specific), list(space.general)

    with redirect_stdout(io.StringIO()):
        times = side_by_side(ours, lambda: Candidate_Elimination().fit(X.copy(), y))
    compare("EnjoySport, S and G", *times, same=True)  # it returns no boundaries to compare


def _noisy_box(columns: int, noise: float) -> str:
    """Return a CSV table of 20,000 normal rows, whose class is a box with some labels flipped."""
    random = Random(0)
    lines = [",".join([*(f"x{k}" for k in range(columns)), "y"])]
    for _ in range(20_000):
        x = [round(random.gauss(0, 1), 4) for _ in range(columns)]
        is_positive = (x[0] > -0.3 and x[1] < 0.8 and -1 < x[2] < 1.5) != (random.random() < noise)
        lines.append(",".join([*map(str, x), "yes" if is_positive else "no"]))
    return "\n".join(lines)


def _mistakes_on_numbers() -> None:
    row("Whole command, 20,000 numeric rows", "seconds", "MB", "count")
    for columns, noise, errors in ((6, 0, "5"), (4, 0.001, "30"), (8, 0.01, "min+5")):
        with NamedTemporaryFile("w", suffix=".csv") as file:
            print(_noisy_box(columns, noise), file=file, flush=True)
            done = whole_command("space", file.name, "--errors", errors, "--json")
        count = json.loads(done.output)["count"]
        row(f"{columns} columns, --errors {errors}", done.seconds, done.megabytes, str(count))


def _filtered_counts() -> None:
    """Time counts under a query, each beside the count without one. The aim is a ratio up to 2."""
    row("Haussler, k = 200, with a query", "filtered (s)", "unfiltered (s)", "ratio")
    data, instance = pc.parse(haussler(200)), "<" + ",".join(["f"] + ["t"] * 399) + ">"
    queries = ["uses A1", "uses A51 AND NOT has A2 = t", f"covers {instance}", "size <= 250"]
    for query in [*queries, "specializes (A4 = t)"]:
        filtered, whole = side_by_side(
            lambda query=query: pc.version_space(data, where=query).count(),
            lambda: pc.version_space(data).count(),
        )
        row(query[:30], filtered.seconds, whole.seconds, filtered.seconds / whole.seconds)


def _explanations(args: Namespace) -> None:
    """Time each explanation on a new space, from the loaded table. The aim is under a second."""
    whole = pc.load(args.data / "tables" / "mushroom.csv", positive="poisonous")
    odor = whole.names.index("odor")
    fitting = [k for k, (x, label) in enumerate(whole) if label == "edible" or x[odor] == "foul"]
    cases = {
        "one positive": (one_positive(args, "mushroom", "poisonous", 10**6), 0),
        "foul or edible": (whole.take(fitting), 0),
        "all rows, --errors min": (whole, "min"),
    }
    questions: list[Callable[[pc.VersionSpace], object]] = [
        lambda space: space.explain("odor = foul"),
        lambda space: space.classify(whole.row(0), why=True),
        lambda space: space.simplest(),
        lambda space: space.redundant(),
        lambda space: space.teaching_set(),
    ]
    row("Mushroom (s)", "explain", "why", "simplest", "redundant", "teach")
    for name, (data, errors) in cases.items():
        seconds = []
        for question in questions:
            start = perf_counter()
            question(pc.version_space(data, errors=errors))
            seconds.append(perf_counter() - start)
        row(name, *seconds)


def _relational_verdicts(args: Namespace) -> None:
    """Time exact verdicts in a space that has far too many members to list."""
    row("zendo1 at its full bias", "one atom (s)", "all 40 (s)", "undecided")
    task = pc.load(args.data / "relational" / "zendo1")
    assert isinstance(task, pc.Task)
    atoms, first_negative = [*task.positives, *task.negatives], len(task.positives)
    for each in (1, 3):
        few = task.take([*range(each), *range(first_negative, first_negative + each)])
        one, every = side_by_side(
            lambda few=few: pc.version_space(few).classify(atoms[-1]),
            lambda few=few: list(pc.version_space(few).verdicts(atoms)),
        )
        row(f"{2 * each} examples", one.seconds, every.seconds, every.result.count("undecided"))


def run(args: Namespace) -> None:
    if installed("pysat", "python-sat"):
        row("Listing G", "ours (s)", "Hitman (s)", "ratio")
        _listing("Haussler, k = 15", pc.parse(haussler(15)))
        _listing("splice, 40 negatives", one_positive(args, "splice", "EI", 40))
    if installed("pyganak", "pyganak"):
        row("Counting, from one positive", "ours (s)", "Ganak (s)", "ratio")
        ratios = [_counting(name, data) for name, data in _to_count(args)]
        row("geometric mean", "", "", geometric_mean(ratios))
    if installed("classic_CandidateElimination", "classic-candidateelimination"):
        row("Four examples", "ours (s)", "script (s)", "ratio")
        _textbook()
    row("Whole command, Haussler k = 200", "seconds", "MB", "exact")
    with NamedTemporaryFile("w", suffix=".concept") as file:
        print(haussler(200), file=file, flush=True)
        instance = "<" + ",".join(["f"] + ["t"] * 399) + ">"
        for argv, wanted in ((["space"], 3**200), (["classify", instance], 3**199)):
            done = whole_command(argv[0], file.name, *argv[1:], "--json")
            row(argv[0], done.seconds, done.megabytes, str(wanted) in done.output)
    _filtered_counts()
    _explanations(args)
    _mistakes_on_numbers()
    _relational_verdicts(args)
