"""`pyconcept lsp`: the language server, which an editor starts."""

from __future__ import annotations

import argparse
from importlib.util import find_spec

from pyconcept.errors import InputError
from pyconcept.write.report import Report


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the command's own flag."""
    parser.add_argument(
        "--stdio", action="store_true", help="This changes nothing. Some editors always pass it."
    )


def run(args: argparse.Namespace) -> Report:
    """Serve an editor until it closes the connection, and then exit."""
    if find_spec("pygls") is None:
        suggestion = 'Install the extra "editor": pip install ".[editor]"'
        raise InputError("the language server needs pygls", suggestion)
    from pyconcept.editor.server import server

    server.start_io()
    raise SystemExit(0)  # the server has closed the output, so there is nowhere to print a report
