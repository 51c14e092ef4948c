"""`--report FILE`, which `space`, `rule`, `learn` and `score` share."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence

from pyconcept.write.report import Report, write_whole


def add_option(parser: ArgumentParser) -> None:
    """Add `--report` to a command."""
    summary = "Also write the answer as one self-contained HTML page, for someone else to read."
    parser.add_argument("--report", type=_html_file, metavar="FILE.html", help=summary)


def _html_file(name: str) -> str:
    """Return a name that ends in .html, so that a slip can't overwrite the data or the rules."""
    if not name.lower().endswith((".html", ".htm")):
        raise ArgumentTypeError(f"give a file whose name ends in .html, not {name!r}")
    return name


def write_page(args: Namespace, argv: Sequence[str], report: Report) -> None:
    """Write the page on the answer that a command has just printed."""
    from pyconcept.write.html.page import Page, contents_of

    about = {"Data": "standard input" if args.data == "-" else args.data}
    if report.score is not None:
        about["Rules"] = args.rules
    about["Command"] = shlex.join(["pyconcept", *argv])
    if notes := [*args.reading_notes, *report.reading_notes]:
        about["Reading"] = " ".join(notes)
    printed = [] if args.json else list(report.lines)
    write_whole(args.report, str(Page(contents_of(report.subject, report.score, printed), about)))
