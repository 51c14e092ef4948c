"""Relational searches with a wider language, a price for each rule, or edited ASP programs."""

from __future__ import annotations

import json
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import row, whole_command

_CHARGE = "cost(10, charge(Rule)) :- picked(Rule).\n"


def run(args: Namespace) -> None:
    tasks = args.data / "relational"
    row("case", "rules", "size", "proved", "seconds")
    with TemporaryDirectory() as name:
        charging = _edited(Path(name, "charging"), "program.lp", _CHARGE)
        unrelated = _edited(Path(name, "unrelated"), "legend.lp", "unrelated(1).\n")
        cases = {
            "trains3": [tasks / "trains3"],
            "trains3, --constants": [tasks / "trains3", "--constants"],
            "zendo1": [tasks / "zendo1"],
            "zendo1, --price 10": [tasks / "zendo1", "--price", 10],
            "zendo1, program.lp charges 10 a rule": [tasks / "zendo1", "--asp", charging],
            "zendo1, an unrelated edit": [tasks / "zendo1", "--asp", unrelated],
        }
        for case, words in cases.items():
            ours = whole_command("learn", *words, "--json")
            answer = json.loads(ours.output)
            proved = "yes" if answer["optimal"] else "no"
            row(case, len(answer["rules"]), answer["size"], proved, ours.seconds)


def _edited(folder: Path, program: str, line: str) -> Path:
    """Write the ASP programs into a folder, and add a line to one of them."""
    whole_command("asp", folder)
    with (folder / program).open("a", encoding="utf-8") as file:
        file.write(line)
    return folder
