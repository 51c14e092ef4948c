"""The `pyconcept` command: parse options, read the data, run one command, print its report.

`script` is the entry point. It calls `main`, which parses the line, has `_run` call the command's
own module, and prints the `Report` that comes back. An error is printed as a message, with no
traceback. The exit status is 2 for bad input, 1 if there is no answer, and 130 after Ctrl-C.
"""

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
from pyconcept.cli import html_report
from pyconcept.cli.commands import COMMANDS
from pyconcept.core.effort import Effort, OutOfTime
from pyconcept.errors import (
    IN_COMMAND,
    ConceptError,
    InputError,
    Interrupted,
    NoAnswerError,
    Place,
    printable,
)
from pyconcept.solver.worker import still_working
from pyconcept.tables.dataset import Dataset
from pyconcept.write.report import Report

_OUTPUT_OPTIONS = ("output", "plot", "report")  # none of these may replace a file that is read
_GRACE_SECONDS = 0.6  # how long a search has, after the time limit, to give its best answer
_DATA_HELP = (
    "The examples: a .concept file, a table such as a CSV or Excel file, an SQLite database, a "
    "graph, a Popper folder, an Aleph file, or - for standard input."
)


class _Parser(argparse.ArgumentParser):
    """A parser that raises `InputError`, and whose help has an example after the description."""

    example = ""

    def __init__(self, prog: str, **options: Any) -> None:
        # A fixed width saves start-up time, since measuring the terminal needs more imports.
        super().__init__(prog, formatter_class=partial(argparse.HelpFormatter, width=80), **options)

    def format_help(self) -> str:
        self.formatter_class = argparse.HelpFormatter
        usage, description, arguments = super().format_help().split("\n\n", 2)
        return f"{description}\n\nexample: {self.example}\n\n{usage}\n\n{arguments}"

    def format_usage_of_arguments(self) -> str:
        """Return a usage line that names the positional arguments, and not every option."""
        positional = [action for action in self._actions if not action.option_strings]
        forms = {"?": "[{}]", "*": "[{} ...]", "+": "{} ..."}
        names = [forms.get(str(each.nargs), "{}").format(each.metavar) for each in positional]
        return " ".join(["%(prog)s", *names, "[options]"])

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message}", f"See `{self.prog} --help`.")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    """Parse a command line. Only that command's module is imported, to keep start-up short."""
    if not argv or argv[0] not in COMMANDS:
        _overview().parse_args(argv[:1] or ["--help"])  # prints the help or version, or raises
    name, command = argv[0], COMMANDS[argv[0]]
    parser = _Parser(f"pyconcept {name}", description=command.description)
    parser.example = command.example
    parser.set_defaults(command=name, time_limit=None, json=False, report=None)
    if command.reads == "rules and data":
        parser.add_argument("rules", metavar="RULES", help="A file of rules, as `learn -o` saves.")
    if command.reads != "nothing":
        parser.add_argument("data", metavar="DATA", help=_DATA_HELP)
    import_module(f"pyconcept.cli.{name}").add_options(parser)
    if command.has_report:
        html_report.add_option(parser)
    parser.add_argument("--json", action="store_true", help="Print the answer as JSON.")
    if command.reads != "nothing":
        from pyconcept.cli import inputs

        inputs.add_options(parser, described=name == "check")
    parser.usage = parser.format_usage_of_arguments()
    return parser.parse_intermixed_args(argv[1:])


def _overview() -> _Parser:
    """Return the parser for a command line that names no command."""
    closing = "Run `pyconcept COMMAND --help` for the options of a command."
    parser = _Parser("pyconcept", description=pyconcept.__doc__, epilog=closing)
    parser.example = COMMANDS["space"].example
    parser.add_argument("--version", action="version", version=pyconcept.__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        commands.add_parser(name, help=command.summary)
    return parser


@contextmanager
def _alarm(seconds: float | None) -> Iterator[None]:
    """Stop whatever runs past the time limit. Searches watch the clock and stop before this."""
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
    """Read the command's first file, check that it holds the right thing, and run the command."""
    module = import_module(f"pyconcept.cli.{args.command}")
    reads = COMMANDS[args.command].reads
    if reads == "nothing":
        return module.run(args)  # type: ignore[no-any-return]
    from pyconcept.cli import inputs
    from pyconcept.read.source import refuse_if_output, writing_to

    args.effort = effort = Effort(args.time_limit)
    applies_rules = reads == "rules and data"
    path = args.rules if applies_rules else args.data
    outputs = list(filter(None, (getattr(args, name, None) for name in _OUTPUT_OPTIONS)))
    # `score RULES DATA -o RULES` is how the rules' counts are renewed, so RULES may be replaced.
    renews = applies_rules and _is_same_file(getattr(args, "output", None) or "", path)
    # Inside `writing_to`, reading a file that is also an output is refused.
    with writing_to([name for name in outputs if not (renews and name is args.output)]):
        data = inputs.read(args, path)
    args.reading_notes = getattr(data, "notes", ())
    is_check = args.command == "check"
    _print_notes(module.notes_to_print(args) if is_check else args.reading_notes)
    args.time_limit = effort.seconds_left()
    if applies_rules and not _holds_rules(data):
        suggestion = f"The rules come first: pyconcept {args.command} RULES DATA."
        raise InputError("this file holds examples, not rules", suggestion, Place(path))
    if not applies_rules and args.command != "check" and _holds_rules(data):
        suggestion = "Use `pyconcept predict` or `pyconcept score` with it."
        raise InputError("this file holds rules, not examples", suggestion, Place(path))
    with writing_to(outputs):
        for name in _named_inputs(args):
            refuse_if_output(name)
        report: Report = module.run(args, data)
    return report


def _holds_rules(data: object) -> bool:
    """Return whether what was read is a model, and not examples."""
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


def _print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(printable(note), file=sys.stderr)


def _print(report: Report, as_json: bool) -> None:
    """Print a report's text or JSON, and then its notes on standard error."""
    if as_json:
        import json

        print(json.dumps(report.json))
    else:
        sys.stdout.writelines(line + "\n" for line in report.lines)
    sys.stdout.flush()
    _print_notes(report.notes)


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
        except NoAnswerError as error:
            if isinstance(error.partial, Report):
                _print(error.partial, args.json)
            raise
        _print(report, args.json)
        if args.report:  # after the answer is printed, so that a failure here does not lose it
            html_report.write_page(args, argv, report)
            _print_notes([f"Wrote {args.report}."])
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


def _exit_quickly(answered: list[bool]) -> None:
    """End the process without freeing its objects, which is slow. This is the last exit hook."""
    if any(answered):
        os._exit(0)


def script() -> NoReturn:
    """The entry point of the installed command."""
    answered: list[bool] = []  # gets True once the answer is printed; the exit hook reads it
    atexit.register(_exit_quickly, answered)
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
