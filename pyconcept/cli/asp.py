"""`pyconcept asp`."""

from __future__ import annotations

from argparse import Namespace

from pyconcept.errors import printable
from pyconcept.solver.strategy import copy_programs
from pyconcept.write.report import Report


def run(args: Namespace) -> Report:
    files = copy_programs(args.folder)
    line = f"Wrote {len(files)} programs to {args.folder}. Edit them, and add --asp {args.folder}."
    return Report([printable(line)], {"files": list(map(str, files))})
