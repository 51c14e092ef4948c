"""`pyconcept space`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.cli.space_report import SpaceReport
from pyconcept.cli.spaces import add_space_options, near_best_command, open_space
from pyconcept.core.text import counted
from pyconcept.errors import InputError, Interrupted, LimitError, NoAnswerError
from pyconcept.spaces.conjunctions.hypothesis_space import free_size
from pyconcept.spaces.conjunctions.space import VersionSpace
from pyconcept.spaces.listing import Listing, Prefix
from pyconcept.tables.candidates.conditions import kinds_left_out
from pyconcept.tables.dataset import Dataset
from pyconcept.write import spaces as text
from pyconcept.write.report import Report

if TYPE_CHECKING:
    from pyconcept.cli.rule_sets import RuleSetReport
    from pyconcept.logic import Task
    from pyconcept.write.spaces import AnySpace

_FEW_TO_COUNT = 10_000  # hypotheses that a researcher's programs count unasked
_FEW_CELLS = 500  # up to this size, an empty space says how many errors would mend it


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--all", action="store_true", help="list the members")
    add("--trace", action="store_true", help="Candidate Elimination, step by step")
    add(
        "--limit",
        type=arguments.count,
        metavar="N",
        help=f"cut lists at N (0: never; {arguments.LIMIT})",
    )
    add_space_options(parser)
    add("-o", "--output", metavar="FILE", help="with --terms: save the best member as a model")
    add("--stats", action="store_true", help="conditions in all, some or no members, and more")
    add("--sample", type=arguments.positive, metavar="N", help="draw N members uniformly")
    add("--seed", type=arguments.count, metavar="N", help="for --sample (default: 0)")
    add("--plot", metavar="FILE", help="draw the space as .svg, .png, .pdf or .dot")
    add("--plot-kind", choices=("lattice", "rectangles"), help="for two ordered attributes")


def run(args: Namespace, data: Dataset | Task) -> Report:
    if not isinstance(data, Dataset):
        api.refuse(data, trace=args.trace, plot=args.plot, plot_kind=args.plot_kind)
    if args.terms and args.trace:
        raise InputError("--trace is for spaces of conjunctions", "Leave out --terms.")
    if args.output and not args.terms:
        raise InputError("-o saves the best rule set", "Add --terms K.")
    if args.plot:
        from pyconcept.write.pictures import picture_format, plot

        if picture_format(args.plot) == "dot" and args.terms:
            raise InputError("rule sets are drawn as a chart", "Name an .svg, .png or .pdf file.")
    answer: _SingleRuleReport | RuleSetReport = _SingleRuleReport(args, data)
    if args.terms:
        from pyconcept.cli import rule_sets

        answer = rule_sets.RuleSetReport(args, data)
    try:
        try:
            space = open_space(args, data)
        except Interrupted as stop:
            if stop.best is not None and isinstance(answer, _SingleRuleReport):  # shorter rules
                answer.space(stop.best, briefly=True)
            raise
        answer.space(space)
        if args.plot:
            plot(space, args.plot, kind=args.plot_kind)
            answer.notes.append(f"Drew {args.plot}.")
    except KeyboardInterrupt:
        answer.json["complete"] = False
        raise Interrupted(answer.report() if answer.lines else None) from None
    return answer.report()


class _SingleRuleReport(SpaceReport):
    """For a space of conjunctions or of clauses."""

    def space(self, space: AnySpace, *, briefly: bool = False) -> None:
        """`briefly` leaves out what would need another search."""
        args = self.args
        is_empty = space.is_empty
        self.lines += [text.title(space)]
        self.json |= {"specific": [], "general": [], "count": 0 if is_empty else None}
        if args.errors is not None:
            self.json["errors"] = space.errors
        if not isinstance(space, VersionSpace):
            self.json |= {"complete": space.complete, "limits": space.within}
            self.json |= {"conditions": space.reach, "reach": space.reach}
        elif space.is_free and (
            space.strategy.is_shipped or free_size(space.data) <= _FEW_TO_COUNT
        ):
            with suppress(LimitError):
                self.json["hypotheses"] = space.hypothesis_count()
        if isinstance(space, VersionSpace) and space.data.bias.missing is None:
            for limit in kinds_left_out(space.data, in_rules=False):
                self.notes.append(f"The hypotheses are {limit}; `allow missing` adds them.")
        if args.trace and isinstance(space, VersionSpace):
            self._trace(space)
        if is_empty:
            self.json |= {"members": []} if args.all else {}
            self._explain(space)
        else:
            self._boundaries(space)
        if args.stats and not briefly:
            with self._part("statistics"):
                self._stats(space)

    def _boundaries(self, space: AnySpace) -> None:
        args = self.args
        self._list("specific", "S:", space.specific)
        self._list("general", "G:", space.general)
        self.lines += [text.count_line(space, self._count(space), self.json.get("hypotheses"))]
        if str(args.errors).lower() == "min" and space.errors:
            with self._part("list of the rows given up"):
                self._given_up(space)
        if args.all:
            self._list("members", "Members:", space.members)
        if args.sample:
            with self._part("sample"):
                drawn: Sequence[Any] = space.sample(args.sample, args.seed or 0)
                self.json["sample"] = [h.to_json() for h in drawn]
                self.lines += text.labelled("Sample:", Prefix(list(drawn), True))

    def _trace(self, space: VersionSpace) -> None:
        self.json["trace"] = steps = []
        whole = False
        with self._part("more of the trace"):
            for step in space.trace(self.limit):
                self.lines += text.step_lines(step)
                steps += [step.to_json()] if step.number else []
                self.json["complete"] &= step.complete
            whole = True
        self.json["complete"] &= whole

    def _given_up(self, space: AnySpace) -> None:
        specific: Listing[Any] = space.specific
        shown, complete = specific.head(self.limit)
        ways = {tuple(space.mistakes(member)): member for member in reversed(shown)}
        self.json["given_up"] = sorted(map(list, ways))
        rivals = "of these lengths " if text.reach_notes(space) else ""
        self.lines += [f"No hypothesis {rivals}makes fewer mistakes."]
        for rows, member in sorted(ways.items(), key=lambda way: way[0]):
            cut = [text.CUT] if 0 < self.limit < len(rows) else []
            self.lines += [
                f"{member} gives up:",
                *text.example_lines(space, rows[: self.limit or None]),
                *cut,
            ]
        self.lines += [] if complete else [text.CUT]

    def _explain(self, space: AnySpace) -> None:
        if not isinstance(space, VersionSpace):
            self.lines += [text.count_line(space, self._count(space), None)]
            self.lines += ["Try --errors min, or `pyconcept learn` for a program of several rules."]
            return
        self.json["conflict"] = None
        with self._part("conflict"):
            self.json["conflict"] = space.conflict()
        with suppress(LimitError):
            self.lines += text.conflict_lines(space, self.json["conflict"])
        if self.args.json or self.json["conflict"] == []:
            return
        if space.data.size * len(space.data.attributes) <= _FEW_CELLS:
            errors = "--errors min"
            with suppress(NoAnswerError):
                mended = space.tolerating(space.least_errors())
                errors = f"--errors {mended.errors} ({mended.size_text()})"
            self.lines += [f"Try {errors}, or `pyconcept learn` for a rule set."]
        self.lines += near_best_command(self.args, space)

    def _stats(self, space: AnySpace) -> None:
        if not space.is_empty:
            self._usage(space.conditions())
        with self._part("PAC bound"):
            self._pac_bound(space)

    def _pac_bound(self, space: AnySpace) -> None:
        size, bound = space.hypothesis_count(), space.pac_bound()
        self.json |= {"hypotheses": size, "pac_bound": bound}
        self.lines += [
            f"The hypothesis space has {counted(size, 'member')}. With {bound:,} random examples, "
            "whatever fits them errs under 10%, with 95% confidence."
        ]
