"""The ten best rules of up to two conditions, for each relation of a graph."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter

from benchmarks.common import row, whole_command

_WIDTHS = (32, 10)


def run(args: Namespace) -> None:
    if args.triples is None:
        print("There is no graph; give a file of tab-separated triples with --triples")
        return
    with args.triples.open(encoding="utf-8") as lines:
        relations = Counter(line.split("\t")[1] for line in lines if line.strip())
    row("relation", "facts", "proved", "right", "wrong", "seconds", "MB", widths=_WIDTHS)
    for relation, facts in relations.most_common():
        if args.only and relation not in args.only:
            continue
        options = ("--triples", f"--target={relation}", "--top", 10, "--max-conditions", 2)
        ours = whole_command("rule", args.triples, *options, "--json")
        cells: list[object] = ["none", "", ""]
        if not ours.status:
            answer = json.loads(ours.output)
            best = answer["rules"][0]
            cells = ["yes" if answer["optimal"] else "no", best["correct"], best["wrong"]]
        row(relation, facts, *cells, ours.seconds, round(ours.megabytes), widths=_WIDTHS)
