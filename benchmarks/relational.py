"""Whole runs of `pyconcept learn` beside Popper, on folders in Popper's format."""

from __future__ import annotations

import json
import os
import re
import shlex
import signal
import subprocess
from argparse import Namespace
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter
from typing import NamedTuple

from benchmarks.common import row, whole_command

POPPER_SECONDS = 60
_WIDTHS = (24, 9)
# The examples are asked about directly, with nothing of pyconcept in between.
_CONFIRM = """
mistake(Example) :- pos(Example), not derived(Example).
mistake(Example) :- neg(Example), derived(Example).
#show mistake/1.
"""


class Peer(NamedTuple):
    seconds: float
    finished: bool
    cost: int | None


def run(args: Namespace) -> None:
    folders = sorted(path.parent for path in (args.data / "relational").glob("*/bias.pl"))
    if not args.popper:
        print("Popper is not installed; give the command that runs it with --popper")
    titles = ("size", "cost", "proved", "seconds", "MB", "its cost", "Popper", "ratio")
    row("task", *titles, widths=_WIDTHS)
    ratios = {}
    for folder in (f for f in folders if not args.only or f.name in args.only):
        noisy = folder.name.startswith("noisy-")
        ours = whole_command("learn", folder, "--json", *["--noise"] * noisy)
        if ours.status:
            row(folder.name, "none", "", "", ours.seconds, round(ours.megabytes), widths=_WIDTHS)
            continue
        answer = json.loads(ours.output)
        mistakes = _mistakes(folder, answer)
        if mistakes != answer["mistakes"] or (mistakes and not noisy):
            raise SystemExit(f"{folder.name}: plain clingo finds {mistakes} mistakes")
        proved = "yes" if answer["optimal"] else "no"
        cells = [answer["size"], answer["size"] + mistakes, proved, ours.seconds]
        cells.append(round(ours.megabytes))
        if args.popper:
            peer = _popper(args.popper, folder, noisy)
            cells += [peer.cost or "", peer.seconds if peer.finished else f">{POPPER_SECONDS}"]
            if peer.finished:
                ratios[folder.name] = peer.seconds / ours.seconds
                cells.append(ratios[folder.name] if answer["optimal"] else "unproved")
        row(folder.name, *cells, widths=_WIDTHS)
    if ratios:
        least = min(ratios, key=ratios.__getitem__)
        print(
            f"Over the {len(ratios)} tasks that Popper finishes, the geometric mean of the ratios "
            f"is {geometric_mean(ratios.values()):.2f}, and the least {ratios[least]:.2f} ({least})"
        )


def _mistakes(folder: Path, answer: dict) -> int:
    """Of the printed clauses, by clingo on the folder's own files, which must be plain facts."""
    import clingo

    clauses = [rule["clause"] for rule in answer["rules"]]
    heads = {clause.partition(" :-")[0] for clause in clauses}
    control = clingo.Control(["--warn=none"])
    for name in ("bk.pl", "exs.pl"):
        control.load(str(folder / name))
    control.add("\n".join([*clauses, *(f"derived({h}) :- {h}." for h in heads), _CONFIRM]))
    control.ground()
    with control.solve(yield_=True) as models:
        return len(next(iter(models)).symbols(shown=True))


def _popper(command: str, folder: Path, noisy: bool) -> Peer:
    """The folder, and perhaps --noisy, are put at the end of the shell command."""
    line = f"{command} {shlex.quote(str(folder.resolve()))}{' --noisy' * noisy}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    start = perf_counter()
    with subprocess.Popen(line, shell=True, text=True, start_new_session=True, **pipes) as process:
        try:
            output, _ = process.communicate(timeout=POPPER_SECONDS)
        except subprocess.TimeoutExpired:
            return Peer(POPPER_SECONDS, False, None)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    seconds = perf_counter() - start
    if process.returncode or "SOLUTION" not in output:
        raise SystemExit(f"Popper failed on {folder.name}:\n{output[-2000:]}")
    found = re.search(
        r"TP:\d+ FN:(\d+) TN:\d+ FP:(\d+) Size:(\d+)", output.rpartition("SOLUTION")[2]
    )
    return Peer(seconds, True, sum(map(int, found.groups())) if found else None)
