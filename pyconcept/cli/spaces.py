"""What `space`, `classify` and `ask` share: the options that define a version space."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.model.dataset import Dataset


def add_space_options(parser: ArgumentParser, *, terms: bool) -> None:
    add = parser.add_argument
    add("--errors", type=arguments.errors, metavar="N|min", help="allow this many mistakes")
    if terms:
        add("--terms", type=arguments.positive, metavar="K", help="disjunctions of up to K terms")
    add("--max-nodes", type=arguments.positive, metavar="N", help="the limit on counting")


def open_space(args: Namespace, data: Dataset) -> Any:
    """The space that the options ask for, with one clock for all its questions."""
    options = arguments.given(args, "positive", "errors", "terms", "extend", "max_nodes", "asp")
    return api.version_space(data, time_limit=args.effort, **options)
