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
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import pyconcept
from benchmarks.common import row, whole_command

POPPER_SECONDS = 60
_WIDTHS = (24, 9)
# The examples are asked about directly, with nothing of pyconcept in between.
_CONFIRM = """
mistake(Example) :- pos(Example), not derived(Example).
mistake(Example) :- neg(Example), derived(Example).
#show mistake/1.
"""
_COUNT = r"""
:- dynamic pos/1, neg/1.
:- discontiguous pos/1, neg/1.
count_mistakes :- aggregate_all(count, (pos(E), \+ E ; neg(E), once(E)), N), print(N).
"""


class Peer(NamedTuple):
    seconds: float
    finished: bool
    cost: int | None


def run(args: Namespace) -> None:
    tasks = args.tasks or args.data / "relational"
    folders = sorted(path.parent for path in tasks.glob("*/bias.pl"))
    if not args.popper:
        print("Popper is not installed; give the command that runs it with --popper")
    titles = ("size", "cost", "proved", "seconds", "MB", "its cost", "Popper", "ratio")
    row("task", *titles, widths=_WIDTHS)
    ratios = {"Datalog": {}, "Prolog": {}}
    for folder in (f for f in folders if not args.only or f.name in args.only):
        noisy = folder.name.startswith("noisy-")
        ours = whole_command("learn", folder, "--json", "--export", "prolog", *["--noise"] * noisy)
        if ours.status:
            row(folder.name, "none", "", "", ours.seconds, round(ours.megabytes), widths=_WIDTHS)
            continue
        answer = json.loads(ours.output)
        kind = "Prolog" if pyconcept.load(folder).prolog else "Datalog"
        mistakes = (_mistakes_in_prolog if kind == "Prolog" else _mistakes)(folder, answer)
        if mistakes != answer["mistakes"] or (mistakes and not noisy):
            raise SystemExit(f"{folder.name}: a plain run of the program makes {mistakes} mistakes")
        proved = "yes" if answer["optimal"] else "no"
        cells = [answer["size"], answer["size"] + mistakes, proved, ours.seconds]
        cells.append(round(ours.megabytes))
        if args.popper:
            peer = _popper(args.popper, folder, noisy)
            cells += [peer.cost or "", peer.seconds if peer.finished else f">{POPPER_SECONDS}"]
            if peer.finished:
                ratio = ratios[kind][folder.name] = peer.seconds / ours.seconds
                cells.append(ratio if answer["optimal"] else "unproved")
        row(folder.name, *cells, widths=_WIDTHS)
    for kind, own in ratios.items():
        if own:
            least = min(own, key=own.__getitem__)
            print(
                f"Over the {len(own)} {kind} tasks that Popper finishes, the geometric mean of the "
                f"ratios is {geometric_mean(own.values()):.2f}, and the least {own[least]:.2f} "
                f"({least})"
            )


def _mistakes_in_prolog(folder: Path, answer: dict) -> int:
    """Of the export, by SWI-Prolog alone. It consults bk.pl, as Popper does."""
    listed = (folder / "exs.pl").read_text().splitlines()
    text = [answer["export"], _COUNT, *(line for line in listed if not line.startswith("#"))]
    with TemporaryDirectory() as scratch:
        (program := Path(scratch, "program.pl")).write_text("\n".join(text))
        command = ["swipl", "-q", "-g", "count_mistakes", "-t", "halt", folder / "bk.pl", program]
        pipes = {"stdin": subprocess.DEVNULL, "capture_output": True}
        return int(subprocess.run(command, timeout=POPPER_SECONDS, **pipes).stdout)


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
