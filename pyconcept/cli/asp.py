"""The command `pyconcept asp`, which copies the ASP programs into a folder for editing."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from pyconcept.errors import printable
from pyconcept.solver.strategy import copy_programs
from pyconcept.write.report import Report


def add_options(parser: ArgumentParser) -> None:
    """Add the command's own argument."""
    parser.add_argument("folder", metavar="DIR", help="A new or empty folder for the copies.")


def run(args: Namespace) -> Report:
    """Copy the programs, and say how to use them."""
    files = copy_programs(args.folder)
    line = f"Wrote {len(files)} programs to {args.folder}. Edit them, and add --asp {args.folder}."
    return Report([printable(line)], {"files": list(map(str, files))})
