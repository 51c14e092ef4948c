"""The command `pyconcept space`: S, G and the count of a version space, or why it is empty.

This module reports on spaces of conjunctions and of clauses. `rule_sets.py` does so for `--terms`.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.cli.space_report import SpaceReport
from pyconcept.cli.spaces import add_limit, add_space_options, near_best_command, open_space
from pyconcept.errors import InputError, Interrupted, LimitError, NoAnswerError
from pyconcept.spaces.answers import Usage, labelled, readable
from pyconcept.spaces.conjunctions.space import VersionSpace, engine_of
from pyconcept.spaces.listing import Listing, Prefix, and_more
from pyconcept.tables.dataset import Dataset
from pyconcept.write import spaces as text
from pyconcept.write.report import Report

if TYPE_CHECKING:
    from pyconcept.cli.rule_sets import RuleSetReport
    from pyconcept.logic import Task
    from pyconcept.spaces.clauses.space import ClauseSpace
    from pyconcept.write.spaces import AnySpace

# Two extras are given unasked only if they are cheap. Raising a limit gives them more often.
_FEW_TO_COUNT = 10_000  # hypotheses; edited programs count the whole of H one by one
_FEW_CELLS = 500  # of a table, whose empty space then says how many errors would fill it


def add_options(parser: ArgumentParser) -> None:
    """Add the command's own flags."""
    add = parser.add_argument
    add("--all", action="store_true", help="List the members.")
    add("--trace", action="store_true", help="Show Candidate Elimination, step by step.")
    summary = (
        "Also show a simplest member, the redundant examples, the conditions that are in all, some "
        "and no members, and the PAC bound. With --terms, show what each attribute is worth."
    )
    add("--stats", action="store_true", help=summary)
    summary = "Show a smallest set of the examples that leaves the same members."
    add("--teach", action="store_true", help=summary)
    add("--sample", type=arguments.positive, metavar="N", help="Draw N members uniformly.")
    add("--seed", type=arguments.count, metavar="N", help="The seed of --sample. The default is 0.")
    add_limit(parser)
    add_space_options(parser)
    add("-o", "--output", metavar="FILE", help="With --terms, save the best member as a model.")
    add("--plot", metavar="FILE", help="Draw the space in an .svg, .png, .pdf or .dot file.")
    summary = "The kind of picture. The default is rectangles if there are two ordered attributes."
    add("--plot-kind", choices=("lattice", "rectangles"), help=summary)


def run(args: Namespace, data: Dataset | Task) -> Report:
    """Return the report on the space. On Ctrl-C, `Interrupted` carries the parts that are done."""
    _check_flags(args, data)
    answer: _SingleRuleReport | RuleSetReport = _SingleRuleReport(args, data)
    if args.terms:
        from pyconcept.cli import rule_sets

        answer = rule_sets.RuleSetReport(args, data)
    try:
        space = open_space(args, data)
        answer.space(space)
        if args.plot:
            from pyconcept.write.pictures import plot

            plot(space, args.plot, kind=args.plot_kind)
            answer.notes.append(f"Drew {args.plot}.")
    except KeyboardInterrupt:
        answer.json["complete"] = False
        raise Interrupted(answer.report() if answer.lines else None) from None
    return answer.report()._replace(subject=space)


def _check_flags(args: Namespace, data: Dataset | Task) -> None:
    """Refuse flags that don't go together, before any search is begun."""
    if not isinstance(data, Dataset):
        api.refuse(data, trace=args.trace, plot_kind=args.plot_kind)
    if args.terms and args.trace:
        raise InputError("--trace is for spaces of conjunctions", "Leave out --terms.")
    if args.output and not args.terms:
        raise InputError("-o saves the best rule set", "Add --terms K.")
    if args.plot:
        from pyconcept.write.pictures import picture_format

        if picture_format(args.plot) == "dot" and args.terms:
            raise InputError("rule sets are drawn as a chart", "Name an .svg, .png or .pdf file.")


class _SingleRuleReport(SpaceReport):
    """The report on a space of conjunctions or of clauses."""

    def space(self, space: AnySpace) -> None:
        """Add every part that the flags ask for."""
        if isinstance(space, VersionSpace):
            self._conjunctions(space)
        else:
            self._clauses(space)
        if self.args.stats:
            with self._part("statistics"):
                if self.json["count"] != 0:
                    self._usage(Usage(*(_as_listed(space, part) for part in space.conditions())))
            self._pac_bound(space)
        self._explanations(space)

    def _opening(self, space: AnySpace, *, is_empty: bool) -> None:
        """Add the title, and the keys that the JSON has even if a later part is stopped."""
        self.lines += text.heading(space)
        self.json |= {"specific": [], "general": [], "count": 0 if is_empty else None}
        if self.args.errors is not None:
            self.json["errors"] = space.errors
        if self.args.all and is_empty:
            self.json["members"] = []

    def _conjunctions(self, space: VersionSpace) -> None:
        """Add the main part for a table: any trace, and the members or why there are none."""
        self._opening(space, is_empty=space.is_empty)
        self.notes += space.notes
        if text.is_grouped(space):
            self.json["grouped"] = True
        engine = engine_of(space)
        language = engine.language
        if language.is_free and (engine.is_presolved or language.free_size() <= _FEW_TO_COUNT):
            with suppress(LimitError):
                self.json["hypotheses"] = space.hypothesis_count()
        if self.args.trace:
            self._trace(space)
        if space._is_emptied_by_query():
            fitting = VersionSpace(engine.unfiltered)
            self.lines += [f"No member satisfies the query. Without it: {fitting.size_text()}."]
        elif space.is_empty:
            self._conflict(VersionSpace(engine.unfiltered))
        else:
            self._members(space)

    def _clauses(self, space: ClauseSpace) -> None:
        """Add the main part for relations: the members, as far as they can be listed."""
        try:
            listed = len(space.members)
        except Interrupted as stop:
            if stop.best is not None:  # the space of the shorter rules
                self._clauses(stop.best)
            raise
        self._opening(space, is_empty=not listed and space.complete)
        self.json |= {"complete": space.complete, "limits": space.within}
        self.json |= {"conditions": space.reach, "reach": space.reach}
        if listed:
            self._members(space)
            return
        self._count_line(space)
        advice = "Try --errors min, or `pyconcept learn` for a program of several rules."
        self.lines += ["Try a looser query, or --errors min." if self.args.where else advice]

    def _members(self, space: AnySpace) -> None:
        """Add S, G and the count, and whatever else the flags ask about the members."""
        args = self.args
        self._list("specific", "S:", _as_listed(space, space.specific))
        self._list("general", "G:", _as_listed(space, space.general))
        self._count_line(space)
        if str(args.errors).lower() == "min" and space.errors:
            with self._part("list of the rows given up"):
                self._given_up(space)
        if args.all:
            self._list("members", "Members:", _as_listed(space, space.members))
        if args.sample:
            with self._part("sample"):
                drawn: Sequence[Any] = space.sample(args.sample, args.seed or 0)
                self.json["sample"] = [h.to_json() for h in drawn]
                self.lines += labelled("Sample:", Prefix(list(drawn), True))

    def _count_line(self, space: AnySpace) -> None:
        count, among = self._count(space), self.json.get("hypotheses")
        self.lines += [text.count_line(space, count, among, has_query=bool(self.args.where))]

    def _trace(self, space: VersionSpace) -> None:
        """Add the steps of Candidate Elimination, for --trace."""
        self.json["trace"] = steps = []
        has_ended = False
        with self._part("more of the trace"):
            for step in (trace := space.trace(self.limit)):
                self.lines += trace._lines(step)
                steps += [step.to_json()] if step.number else []
                self.json["complete"] &= step.complete
            has_ended = True
        self.json["complete"] &= has_ended

    def _given_up(self, space: AnySpace) -> None:
        """Add each different set of examples that a member of S gets wrong."""
        shown, complete = _as_listed(space, space.specific).head(self.limit)
        first_member = {tuple(space.mistakes(member)): member for member in reversed(shown)}
        self.json["given_up"] = sorted(map(list, first_member))
        self.lines += ["No hypothesis makes fewer mistakes."]
        for rows in sorted(first_member):
            self.lines += [f"{readable(first_member[rows])} gives up:"]
            self.lines += text.example_lines(space, rows, self._few, about=first_member[rows])
        self.lines += [] if complete else [and_more()]

    def _conflict(self, space: VersionSpace) -> None:
        """Add the examples that conflict, and what to try instead."""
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
                tolerant = VersionSpace(engine_of(space).tolerating(space.least_errors()))
                errors = f"--errors {tolerant.errors} ({tolerant.size_text()})"
            self.lines += [f"Try {errors}, or `pyconcept learn` for a rule set."]
        self.lines += near_best_command(self.args, engine_of(space))

    def _pac_bound(self, space: AnySpace) -> None:
        with self._part("PAC bound"):
            size, bound = space.hypothesis_count(), space.pac_bound()
            self.json |= {"hypotheses": size, "pac_bound": bound}
            self.lines += [text.pac_line(space, size, bound)]


def _as_listed(space: AnySpace, items: Listing[Any]) -> Listing[Any]:
    """Return a list that counts as complete, even if only the shorter clauses were listed.

    Otherwise it would end by saying that `--limit` shows more, which is not so. The count's line
    and a note already say up to which length the clauses were listed.
    """
    return items if isinstance(space, VersionSpace) else Listing.of(list(items))
