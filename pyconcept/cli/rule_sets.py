"""The report of `pyconcept space --terms`: the best rule sets, their number, and what they rely on.

Without `--errors` the members fit exactly, and are listed as disjunctions. With it they are the
sets that are nearly the best, and the first few are printed as rules.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from pyconcept.cli.space_report import SpaceReport
from pyconcept.cli.spaces import near_best_command
from pyconcept.core.claim import ANY_LENGTH
from pyconcept.core.text import counted, digits
from pyconcept.errors import NoAnswerError, listing
from pyconcept.spaces.answers import labelled
from pyconcept.spaces.listing import Prefix
from pyconcept.spaces.rule_sets.base import Disjunction
from pyconcept.spaces.rule_sets.reliance import amount
from pyconcept.spaces.rule_sets.space import DisjunctiveSpace
from pyconcept.write import spaces as text
from pyconcept.write.report import aligned, write_whole

if TYPE_CHECKING:
    from pyconcept.write.spaces import AnySetSpace

_SHOWN_MEMBERS = 3  # printed as rules, unless more are asked for
_SHOWN_COUNTS = 6  # of the members with each number of mistakes


class RuleSetReport(SpaceReport):
    """The report on a space of rule sets."""

    def space(self, space: AnySetSpace) -> None:
        """Add everything that the options ask for."""
        args = self.args
        self.json |= {"terms": space.terms, "count": 0, "members": [], "mistakes": []}
        self.json |= {"errors": space.errors, "least": None, "by_errors": {}}
        if isinstance(space, DisjunctiveSpace):
            self.json |= {"cuts": space.cuts, "balanced_by_default": space.balanced_by_default}
            opening = space._cost_notes
        else:
            self.json |= {"limits": space.within, "conditions": space.max_conditions}
            self.notes += space.notes
            opening = []
        if space.is_empty:
            self._explain_emptiness(space)
            if args.output:
                self.notes.append(f"Nothing was saved in {args.output}.")
            return
        self.lines += [*text.heading(space), *opening]
        self.json |= {"least": space.least, "claim": str(space.claim)}
        if args.errors is None:
            self._exact_fits(space)
        else:
            self._near_best(space)
        if self.json["count"] is not None:
            self.json["by_errors"] = {str(m): count for m, count in space.by_errors.items()}
        if args.sample:
            with self._part("sample"):
                self._sample(space, space.sample(args.sample, args.seed or 0))
        if args.stats:
            with self._part("statistics"):
                self._stats(space)
        try:
            self._explanations(space)
        except NoAnswerError as error:  # this kind of space may have no teaching set
            self.notes.append(f"No teaching set: {error.cause}. {error.mend}")
        if not isinstance(space, DisjunctiveSpace):
            self.json["complete"] &= space.complete
        if args.output:
            write_whole(args.output, space.rules()._saved())

    def _exact_fits(self, space: AnySetSpace) -> None:
        """Add the members that fit every example, and their count."""
        self._list("members", "Members:", space.members)
        self.json["mistakes"] = [0] * len(self.json["members"])
        if (count := self._count(space)) is not None:
            members = counted(count, "disjunction")
            terms = counted(space.terms, "term")
            fit = ("fits" if count == 1 else "fit") + self._and_query(count == 1)
            self.lines += [f"{members} of up to {terms} {fit}, with no redundant term."]
        if isinstance(space, DisjunctiveSpace):  # on relations, the title has the limits
            self.lines += _limits(space)

    def _near_best(self, space: AnySetSpace) -> None:
        """Add the number of members with each number of mistakes, and the best few as rules."""
        args = self.args
        is_one = self._count(space) == 1
        if space._has_costs:
            limit = f"{'costs' if is_one else 'cost'} at most {amount(space.errors)}"
        else:
            limit = f"{'makes' if is_one else 'make'} at most {space._mistakes_text(space.errors)}"
        examples = counted(len(space.data), "example")
        counts = (f"{digits(n)} with {amount(m)}" for m, n in space.by_errors.items())
        summary = f"{space.size_text()} {limit} on the {examples}{self._and_query(is_one)}"
        self.lines += [f"{summary}: {listing(counts, _SHOWN_COUNTS)}", *space.claim.lines()]

        wants_more = args.json or args.all or args.limit is not None
        best, is_complete = space.members.head(self.limit if wants_more else _SHOWN_MEMBERS)
        self.json["members"] = [member.to_json() for member in best]
        self.json |= {"mistakes": [member.mistakes for member in best], "complete": is_complete}
        if not args.json:
            self.lines += _as_rules(space, "Member", best)
        if not is_complete:
            self.lines += ["… there are more members; --limit N shows the best N"]

    def _and_query(self, is_one: bool) -> str:
        return f" and {'satisfies' if is_one else 'satisfy'} the query" if self.args.where else ""

    def _sample(self, space: AnySetSpace, drawn: Sequence[Disjunction[Any]]) -> None:
        self.json["sample"] = [member.to_json() for member in drawn]
        if self.args.errors is None:
            self.lines += labelled("Sample:", Prefix(list(drawn), True))
        elif not self.args.json:
            self.lines += _as_rules(space, "Sample", drawn)

    def _stats(self, space: AnySetSpace) -> None:
        """Add what each attribute is worth, and which conditions the members use."""
        reliance = space.reliance()
        self.json["reliance"] = {name: own.to_json() for name, own in reliance.items()}
        self.lines += ["", *aligned(space._reliance_table(), ""), ""]
        if unknown := [name for name, own in reliance.items() if own.increase is None]:
            self.json["complete"] = False
            self.notes.append(
                f"The best rule set without {listing(unknown)} was not found. Lower --terms or "
                "--max-conditions, or give a longer --time-limit."
            )
        if isinstance(space, DisjunctiveSpace):
            self._usage(space.conditions())

    def _explain_emptiness(self, space: AnySetSpace) -> None:
        """Add why the space is empty, and what to try instead."""
        if self.args.where and (whole := space._unfiltered):
            self.json |= {"least": space.least, "claim": str(space.claim)}
            self.lines += [f"No member satisfies the query. Without it: {whole.size_text()}."]
            return
        subject = f"No disjunction of up to {counted(space.terms, 'term')}"
        if self.args.errors is None:
            self.lines += [f"{subject} fits all the examples.", *_limits(space)]
            if isinstance(space, DisjunctiveSpace):
                self.lines += near_best_command(self.args, space._search.space)
            else:
                self.lines += ["Try more --terms, or --errors min."]
            return
        limit = f"makes at most {space._mistakes_text(space.errors)}"
        if space._has_costs:
            limit = f"costs at most {amount(space.errors)}"
        self.lines += [f"{subject} {limit}."]
        with self._part("proof of the fewest mistakes"):
            self.json |= {"least": space.least, "claim": str(space.claim)}
            self.lines += [*space.claim.lines(), "Try --errors min, or --errors min+1%."]


def _limits(space: AnySetSpace) -> list[str]:
    """Return a line that says which terms were tried, unless all were."""
    limits = space._search.limits()
    return [] if limits == [ANY_LENGTH] else [f"The terms are those {'; '.join(limits)}."]


def _as_rules(space: AnySetSpace, label: str, members: Sequence[Disjunction[Any]]) -> Iterator[str]:
    """Yield each member as the lines of a model, under a numbered heading."""
    for number, member in enumerate(members, 1):
        yield f"# {label} {number}: {space._mistakes_text(member.mistakes)}"
        yield from space.rules(member)._lines()
