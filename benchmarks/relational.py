"""Whole runs of `pyconcept learn` beside Popper, on folders in Popper's format.

The tasks fall into three groups, which are reported separately:

- `untuned`: tasks on which the search has never been profiled or tuned. Keep it so.
- `shared`: the folders of DATA/relational, on which the search was first tuned.
- `tuned`: the other examples of Popper and Joiner.

Both learners get the same time limit and the same core. Each program is then run by SWI-Prolog, or
in the shared group by clingo, and its mistakes are counted there.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import signal
import subprocess
from argparse import Namespace
from compileall import compile_dir
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from queue import SimpleQueue
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import pyconcept
from benchmarks.common import row, whole_command

SECONDS = 30  # the time limit of both learners
_GRACE = 10  # seconds for which Popper may overrun its limit, and a check may run
_WIDTHS = (34, 9)
# The names of Popper's examples that are, or are copies of, tasks that we have profiled.
_PROFILED = re.compile(
    "andersen|imdb3|kinship|trains|zendo|synthesis|robots|alzheimer_toxic"
    "|iggp-(attrition|buttons-next|coins|farming|minimal-decay|polgrimage|rps)"
)
# The examples are asked about directly, with nothing of pyconcept in between.
_MISTAKES_IN_ASP = """
mistake(Example) :- pos(Example), not derived(Example).
mistake(Example) :- neg(Example), derived(Example).
#show mistake/1.
"""
_MISTAKES_IN_PROLOG = r"""
:- dynamic pos/1, neg/1.
:- discontiguous pos/1, neg/1.
is_derived(E) :-
    catch(call_with_inference_limit(E, 10000000, R), _, fail), !, R \== inference_limit_exceeded.
count_mistakes :-
    % An example that is listed twice counts once.
    aggregate_all(count, E, (pos(E), \+ is_derived(E) ; neg(E), is_derived(E)), N), nl, print(N).
"""


class Folder(NamedTuple):
    name: str
    path: Path
    group: str

    @property
    def is_noisy(self) -> bool:
        return self.name.startswith("noisy-")


class Run(NamedTuple):
    """One learner on one task. `mistakes` is None if there is no program, or it can't be run."""

    seconds: float
    has_ended: bool = False  # within the time limit; for us, that means with a proof
    size: int | None = None
    mistakes: int | None = None

    def cost(self, folder: Folder) -> float:
        """Return the size, with the mistakes if they are allowed. No fit costs infinity."""
        if self.size is None or self.mistakes is None or (self.mistakes and not folder.is_noisy):
            return float("inf")
        return self.size + self.mistakes

    def cells(self) -> list[object]:
        if self.size is None:
            return ["none", "", "", self.seconds]
        mistakes = "?" if self.mistakes is None else self.mistakes
        return [self.size, mistakes, "yes" if self.has_ended else "no", self.seconds]


class Result(NamedTuple):
    folder: Folder
    ours: Run
    peer: Run | None


def group_of(name: str) -> str:
    """Return `tuned` or `untuned` for one of the peers' examples, by a hash of its name."""
    is_held_out = not _PROFILED.search(name) and sha256(name.encode()).digest()[0] % 2
    return "untuned" if is_held_out else "tuned"


def run(args: Namespace) -> None:
    folders = [folder for folder in _folders(args) if not args.only or folder.name in args.only]
    if not args.popper:
        print("Popper is not installed; give the command that runs it with --popper")
    # An installed package has its bytecode, as Popper's libraries do. A clone may not have it yet.
    compile_dir(Path(pyconcept.__file__).parent, quiet=1)
    cores = SimpleQueue[int]()
    for core in sorted(os.sched_getaffinity(0))[: args.jobs]:
        cores.put(core)

    def take_core() -> None:
        os.sched_setaffinity(0, {cores.get()})  # for this thread, and the processes that it starts

    titles = ("size", "mistakes", "proved", "seconds", "Popper's", "mistakes", "ended", "seconds")
    with ThreadPoolExecutor(cores.qsize(), initializer=take_core) as pool:
        for group in args.groups:
            if own := [folder for folder in folders if folder.group == group]:
                row(f"\n{group}".ljust(_WIDTHS[0] + 1), *titles, "ratio", widths=_WIDTHS)
                _summarise(list(pool.map(lambda folder: _compare(folder, args.popper), own)))


def _folders(args: Namespace) -> list[Folder]:
    def within(root: Path | None, pattern: str = "*") -> list[Path]:
        return sorted(bias.parent for bias in root.glob(f"{pattern}/bias.pl")) if root else []

    return [
        *(Folder(p.name, p, "shared") for p in within(args.tasks or args.data / "relational")),
        *(Folder(p.name, p, group_of(p.name)) for p in within(args.popper_tasks)),
        *(Folder(f"joiner-{p.name}", p, group_of(p.name)) for p in within(args.joiner, "1d_*")),
    ]


def _compare(folder: Folder, popper: str | None) -> Result:
    ours, peer = _ours(folder), _popper(popper, folder) if popper else None
    ratio = [peer.seconds / ours.seconds] if peer and peer.has_ended else []
    row(folder.name, *ours.cells(), *(peer.cells() if peer else ()), *ratio, widths=_WIDTHS)
    return Result(folder, ours, peer)


def _summarise(results: list[Result]) -> None:
    def names(some: list[str]) -> str:
        return f"{len(some)} ({', '.join(some)})" if some else "0"

    proved = sum(result.ours.has_ended for result in results)
    fitted = sum(ours.cost(folder) < float("inf") for folder, ours, _ in results)
    print(f"Of {len(results)} tasks, we have a program for {fitted} and a proof for {proved}.")
    both = [(folder, ours, peer) for folder, ours, peer in results if peer]
    ratios = {f.name: peer.seconds / ours.seconds for f, ours, peer in both if peer.has_ended}
    if ratios:
        mean = geometric_mean(ratios.values())
        print(f"Popper ends on {len(ratios)}. The geometric mean of those ratios is {mean:.2f}.")
        print("We are slower on", names([name for name, ratio in ratios.items() if ratio < 1]))
    if both:
        larger = [f.name for f, ours, peer in both if ours.cost(f) > peer.cost(f)]
        smaller = [f.name for f, ours, peer in both if ours.cost(f) < peer.cost(f)]
        print(f"Counting a program that does not fit as none, ours is worse on {names(larger)}")
        print(f"and better on {names(smaller)}", flush=True)


def _ours(folder: Folder) -> Run:
    options = ["--json", "--export", "prolog", "--time-limit", SECONDS]
    done = whole_command("learn", folder.path, *options, *["--noise"] * folder.is_noisy)
    if done.status:
        return Run(done.seconds)
    answer = json.loads(done.output)
    if folder.group == "shared":
        mistakes = _mistakes_in_clingo(folder, [rule["clause"] for rule in answer["rules"]])
    else:
        mistakes = _mistakes_in_prolog(folder, answer["export"])
    if mistakes not in (None, answer["mistakes"]):
        raise SystemExit(f"{folder.name}: a plain run of the program makes {mistakes} mistakes")
    return Run(done.seconds, answer["optimal"], answer["size"], mistakes)


def _popper(command: str, folder: Folder) -> Run:
    """Run Popper. If it has to be killed, its program is the last one that it printed."""
    line = f"{command} {shlex.quote(str(folder.path.resolve()))} --timeout {SECONDS}"
    line += " --noisy" if folder.is_noisy else ""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    start = perf_counter()
    with subprocess.Popen(line, shell=True, text=True, start_new_session=True, **pipes) as process:
        try:
            output, _ = process.communicate(timeout=SECONDS + _GRACE)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            output, _ = process.communicate()
    seconds = perf_counter() - start
    has_ended = not process.returncode and "TIMEOUT" not in output and seconds < SECONDS
    last = re.split("SOLUTION|New best hypothesis", output)[1:][-1:]
    clauses = re.findall(r"\b[a-z]\w*\([\w,]*\) ?:- ?[\w(),]*\.", "".join(last))
    if not clauses:
        return Run(seconds)
    size = sum(clause.count("(") for clause in clauses)
    if folder.group == "shared":
        return Run(seconds, has_ended, size, _mistakes_in_clingo(folder, clauses))
    return Run(seconds, has_ended, size, _mistakes_in_prolog(folder, "\n".join(clauses)))


def _mistakes_in_prolog(folder: Folder, program: str) -> int | None:
    """Count a program's mistakes with SWI-Prolog alone. It consults bk.pl, as Popper does."""
    listed = (folder.path / "exs.pl").read_text().splitlines()
    text = [program, _MISTAKES_IN_PROLOG, *(line for line in listed if not line.startswith("#"))]
    with TemporaryDirectory() as scratch:
        (file := Path(scratch, "program.pl")).write_text("\n".join(text))
        command = ["swipl", "-q", "-g", "count_mistakes", "-t", "halt", folder.path / "bk.pl", file]
        pipes = {"stdin": subprocess.DEVNULL, "capture_output": True}
        try:
            return int(subprocess.run(command, timeout=_GRACE, **pipes).stdout.split()[-1])
        except (subprocess.TimeoutExpired, IndexError, ValueError):
            return None


def _mistakes_in_clingo(folder: Folder, clauses: list[str]) -> int | None:
    """Count a program's mistakes with clingo. The folder's files must be plain facts."""
    import clingo

    heads = {clause.partition(":-")[0].strip() for clause in clauses}
    control = clingo.Control(["--warn=none"])
    for name in ("bk.pl", "exs.pl"):
        control.load(str(folder.path / name))
    control.add("\n".join([*clauses, *(f"derived({h}) :- {h}." for h in heads), _MISTAKES_IN_ASP]))
    try:
        control.ground()
    except RuntimeError:  # a clause is unsafe
        return None
    with control.solve(yield_=True) as models:
        return len(next(iter(models)).symbols(shown=True))
