"""Time pyconcept beside each installed peer, and on generated inputs."""

from __future__ import annotations

import argparse
import platform
from importlib import import_module
from pathlib import Path

SUITES = (
    "spaces",
    "near_best",
    "best_rule",
    "impact",
    "optimal_lists",
    "rulesets",
    "rare",
    "operating_points",
    "learners",
    "relational",
    "edited_searches",
    "aleph",
    "databases",
    "aggregates",
    "graphs",
    "reading",
    "editor",
    "startup",
    "sweep",
    "scale",
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with tables/, binary/ and relational/")
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="tables or tasks")
    parser.add_argument("--triples", type=Path, metavar="FILE", help="a graph, such as WN18RR")
    parser.add_argument("--corels", metavar="PYTHON", help="a Python that has CORELS")
    parser.add_argument("--featuretools", metavar="PYTHON", help="a Python that has Featuretools")
    parser.add_argument("--credit", type=Path, metavar="FILE", help="UCI_Credit_Card.csv")
    parser.add_argument("--popper", metavar="COMMAND", help="the command that runs Popper")
    parser.add_argument("--popper-tasks", type=Path, metavar="DIR", help="Popper's examples")
    parser.add_argument("--joiner", type=Path, metavar="DIR", help="Joiner's examples")
    groups = ("untuned", "shared", "tuned")
    parser.add_argument("--groups", nargs="+", choices=groups, default=groups, help="of those")
    parser.add_argument("--jobs", type=int, default=1, help="relational tasks to run at a time")
    parser.add_argument("--aleph", type=Path, metavar="FILE", help="Aleph's source")
    parser.add_argument("--aleph-tasks", type=Path, metavar="DIR", help="a folder for each NAME.b")
    parser.add_argument("--tasks", type=Path, metavar="DIR", help="in place of DATA/relational")
    parser.add_argument(
        "--weka", type=Path, metavar="JAR", default=Path("/usr/share/java/weka.jar")
    )
    args = parser.parse_args()
    args.weka = args.weka if args.weka.exists() else None
    print(f"{platform.platform()}, Python {platform.python_version()}")
    for suite in args.suite:
        print(f"\n== {suite}", flush=True)
        import_module(f"benchmarks.{suite}").run(args)


if __name__ == "__main__":
    main()
