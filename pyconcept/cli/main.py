"""The `pyconcept` command: parse options, read the data, run one command, print its report."""

from __future__ import annotations

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

import pyconcept
from pyconcept.core.effort import Effort, OutOfTime
from pyconcept.errors import IN_COMMAND, ConceptError, InputError, Interrupted, Place, printable
from pyconcept.solver.worker import still_working
from pyconcept.tables.dataset import Dataset
from pyconcept.write.report import Report

COMMANDS = {
    "space": "the version space: S, G and the count; when it is empty, why",
    "classify": "the version space's verdict and votes on instances",
    "ask": "the instance whose label would teach most",
    "rule": "the best-scoring rule, proved",
    "learn": "a rule list, or a relational program",
    "predict": "each row's class by saved rules, as CSV",
    "score": "the accuracy of saved rules",
    "check": "how a file was read, and what is wrong with it",
    "facts": "the facts and programs with which plain clingo gives the same answer",
    "asp": "a copy of the programs, to edit and to use with --asp",
}
_APPLYING = ("predict", "score")
_OUTPUT_OPTIONS = ("output", "plot", "report")  # none of these may replace a file that is read
_GRACE_SECONDS = 0.6


class _Parser(argparse.ArgumentParser):
    """It asks for the terminal's width only to print help, since that imports much."""

    def __init__(self, prog: str, **options: Any) -> None:
        super().__init__(prog, formatter_class=partial(argparse.HelpFormatter, width=80), **options)

    def format_help(self) -> str:
        self.formatter_class = argparse.HelpFormatter
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message}", f"See `{self.prog} --help`.")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    """Only the command that is asked for is imported, which keeps start-up short."""
    if not argv or argv[0] not in COMMANDS:
        top = _Parser("pyconcept", description=pyconcept.__doc__)
        top.add_argument("--version", action="version", version=pyconcept.__version__)
        commands = top.add_subparsers(metavar="COMMAND", required=True)
        for name, summary in COMMANDS.items():
            commands.add_parser(name, help=summary)
        top.parse_args(argv[:1] or ["--help"])
    from pyconcept.cli import inputs

    command = argv[0]
    parser = _Parser(f"pyconcept {command}", description=f"Gives {COMMANDS[command]}.")
    parser.set_defaults(command=command, time_limit=None)
    if command == "asp":
        parser.add_argument("folder", metavar="DIR", help="a new folder")
        parser.add_argument("--json", action="store_true", help="print the answer as JSON")
        return parser.parse_args(argv[1:])
    if command in _APPLYING:
        parser.add_argument("rules", metavar="RULES", help="a file of rules")
    parser.add_argument(
        "data", metavar="DATA", help="a .concept file, a table, a folder, NAME.b, or -"
    )
    import_module(f"pyconcept.cli.{command}").add_options(parser)
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")
    inputs.add_options(parser)
    return parser.parse_intermixed_args(argv[1:])


@contextmanager
def _alarm(seconds: float | None) -> Iterator[None]:
    """Searches watch the clock themselves. This stops whatever else runs past the limit."""
    if seconds is None or sys.platform == "win32":
        yield
        return
    import signal

    def ring(*_: object) -> None:
        raise OutOfTime

    previous = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e8) + _GRACE_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _run(args: argparse.Namespace) -> Report:
    if args.command == "asp":
        return import_module("pyconcept.cli.asp").run(args)  # type: ignore[no-any-return]
    from pyconcept.cli import inputs
    from pyconcept.read.source import refuse_if_output, writing_to

    args.effort = effort = Effort(args.time_limit)
    path = args.rules if args.command in _APPLYING else args.data
    outputs = list(filter(None, (getattr(args, name, None) for name in _OUTPUT_OPTIONS)))
    # `score RULES DATA -o RULES` is how the rules' counts are renewed, so RULES may be replaced.
    others = [name for name in outputs if not _is_same_file(name, getattr(args, "rules", ""))]
    with writing_to(others):
        data = inputs.read(args, path)
    _tell(getattr(data, "notes", ()))
    args.time_limit = effort.seconds_left()
    if args.command in _APPLYING and not _holds_rules(data):
        suggestion = f"The rules come first: pyconcept {args.command} RULES DATA."
        raise InputError("this file holds examples, not rules", suggestion, Place(path))
    if args.command not in (*_APPLYING, "check") and _holds_rules(data):
        suggestion = "Use `pyconcept predict` or `pyconcept score` with it."
        raise InputError("this file holds rules, not examples", suggestion, Place(path))
    with writing_to(outputs):
        for name in _named_inputs(args):
            refuse_if_output(name)
        report: Report = import_module(f"pyconcept.cli.{args.command}").run(args, data)
    return report


def _holds_rules(data: object) -> bool:
    if isinstance(data, Dataset):  # a version space needs no more imports
        return False
    from pyconcept.core.learned import LearnedModel

    return isinstance(data, LearnedModel)


def _named_inputs(args: argparse.Namespace) -> Iterator[str]:
    """Yield the files that the options name. The readers check those that the data names."""
    yield args.data
    if extension := getattr(args, "extend", None):
        yield extension
    if (folder := getattr(args, "asp", None)) and os.path.isdir(folder):
        yield from (os.path.join(folder, name) for name in os.listdir(folder) if name[-3:] == ".lp")


def _is_same_file(one: str, other: str) -> bool:
    return os.path.isfile(one) and os.path.isfile(other) and os.path.samefile(one, other)


def _tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(printable(note), file=sys.stderr)


def _print(report: Report, as_json: bool) -> None:
    if as_json:
        import json

        print(json.dumps(report.json))
    else:
        sys.stdout.writelines(line + "\n" for line in report.lines)
    sys.stdout.flush()
    _tell(report.notes)


def main(argv: Sequence[str]) -> int:
    """Run a command line, and return its exit status."""
    in_command = IN_COMMAND.set(True)
    try:
        args = _parse(argv)
        try:
            with _alarm(args.time_limit):
                report = _run(args)
        except Interrupted as stop:
            if isinstance(stop.best, Report):
                _print(stop.best, args.json)
            raise
        _print(report, args.json)
    except ConceptError as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except MemoryError:
        print("memory ran out\nUse fewer rows or attributes.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    finally:
        IN_COMMAND.reset(in_command)
    return 0


def _leave(answered: list[bool]) -> None:
    """End the process once all else that waits for the exit has run. To free objects is slow."""
    if any(answered):
        os._exit(0)


def script() -> NoReturn:
    """The entry point of the installed command."""
    answered: list[bool] = []
    atexit.register(_leave, answered)
    gc.set_threshold(200_000)  # a run makes many objects and few cycles
    sys.set_int_max_str_digits(0)  # counts are exact, however long
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        status = main(sys.argv[1:])
    except BrokenPipeError:
        os._exit(0)
    except OSError as error:
        print(f"the output can't be written: {error.strerror}", file=sys.stderr)
        os._exit(2)
    if still_working():
        os._exit(status)  # a grounding that was given up on would hold up, or crash, the exit
    answered.append(status == 0)  # then the report has been flushed
    gc.freeze()  # spares the exit a last collection
    sys.exit(status)
