"""The report of `pyconcept space --terms`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyconcept.cli.space_report import SpaceReport
from pyconcept.cli.spaces import near_best_command
from pyconcept.core.text import counted, digits
from pyconcept.errors import listing
from pyconcept.spaces.listing import Prefix
from pyconcept.spaces.rule_sets.questions import RELIANCE_HEADINGS
from pyconcept.spaces.rule_sets.space import Disjunction, DisjunctiveSpace
from pyconcept.write import spaces as text
from pyconcept.write.report import aligned, write_whole

_FEW = 3  # members that are printed as rules, unless more are asked for


class RuleSetReport(SpaceReport):
    """For a space of rule sets."""

    def space(self, space: DisjunctiveSpace) -> None:
        args = self.args
        self.json |= {"terms": space.terms, "count": 0, "members": [], "mistakes": []}
        self.json |= {"errors": space.errors, "least": None, "by_errors": {}, "cuts": space.cuts}
        if space.is_empty:
            self._explain(space)
            self.notes += [f"Nothing was saved in {args.output}."] if args.output else []
            return
        self.lines += [text.title(space)]
        self.json |= {"least": space.least, "claim": str(space.claim)}
        (self._exact if args.errors is None else self._near_best)(space)
        if self.json["count"] is not None:
            self.json["by_errors"] = {str(m): count for m, count in space.by_errors.items()}
        if args.sample:
            with self._part("sample"):
                self._sample(space, space.sample(args.sample, args.seed or 0))
        if args.stats:
            with self._part("statistics"):
                self._stats(space)
        if args.output:
            write_whole(args.output, space.rules().saved())

    def _exact(self, space: DisjunctiveSpace) -> None:
        self._list("members", "Members:", space.members)
        self.json["mistakes"] = [0] * len(self.json["members"])
        if (count := self._count(space)) is not None:
            what, fit = counted(count, "disjunction"), "fits" if count == 1 else "fit"
            terms = counted(space.terms, "term")
            self.lines += [f"{what} of up to {terms} {fit}, with none to spare."]
        self.lines += _limits(space)

    def _near_best(self, space: DisjunctiveSpace) -> None:
        args, count = self.args, self._count(space) or 0
        rows = counted(space.data.size, "example")
        make = f"{'makes' if count == 1 else 'make'} at most {counted(space.errors, 'mistake')}"
        levels = (f"{digits(n)} with {mistakes:,}" for mistakes, n in space.by_errors.items())
        self.lines += [f"{space.size_text()} {make} on the {rows}: {listing(levels, 6)}"]
        self.lines += [str(space.claim)]
        asked = args.json or args.all or args.limit is not None
        best, complete = space.members.head(self.limit if asked else _FEW)
        self.json["members"] = [member.to_json() for member in best]
        self.json |= {"mistakes": [member.mistakes for member in best], "complete": complete}
        self.lines += [] if args.json else _as_rules(space, "Member", best)
        self.lines += [] if complete else ["… the list is cut; --limit N shows the best N"]

    def _sample(self, space: DisjunctiveSpace, drawn: Sequence[Disjunction]) -> None:
        self.json["sample"] = [member.to_json() for member in drawn]
        if self.args.errors is None:
            self.lines += text.labelled("Sample:", Prefix(list(drawn), True))
        elif not self.args.json:
            self.lines += _as_rules(space, "Sample", drawn)

    def _stats(self, space: DisjunctiveSpace) -> None:
        self.json["reliance"] = {name: own.to_json() for name, own in space.reliance().items()}
        table = [["attribute", *RELIANCE_HEADINGS], *space.reliance_rows()]
        self.lines += ["", *aligned(table, ""), ""]
        self._usage(space.conditions())

    def _explain(self, space: DisjunctiveSpace) -> None:
        what = f"No disjunction of up to {counted(space.terms, 'term')}"
        if self.args.errors is None:
            self.lines += [f"{what} fits all the examples.", *_limits(space)]
            self.lines += near_best_command(self.args, space.space)  # type: ignore[arg-type, unused-ignore]
            return
        self.lines += [f"{what} makes at most {counted(space.errors, 'mistake')}."]
        with self._part("proof of the fewest mistakes"):
            self.json |= {"least": space.least, "claim": str(space.claim)}
            self.lines += [str(space.claim), "Try --errors min, or --errors min+1%."]


def _limits(space: DisjunctiveSpace) -> list[str]:
    limits = space.search.table.limits()
    return [] if limits == ["of any length"] else [f"The terms are those {'; '.join(limits)}."]


def _as_rules(space: DisjunctiveSpace, label: str, members: Sequence[Disjunction]) -> Iterator[str]:
    """Each member as the lines of a model."""
    for number, member in enumerate(members, 1):
        yield f"# {label} {number}: {counted(member.mistakes, 'mistake')}"
        yield from space.rules(member).lines()
