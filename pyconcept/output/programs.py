"""A question as one file of ASP, which plain clingo answers as we do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.errors import InputError, NoAnswerError
from pyconcept.languages.table.choice import Menu
from pyconcept.languages.table.proof import Proof
from pyconcept.languages.table.search import RuleSearch
from pyconcept.model.text import show
from pyconcept.search.ranking import Ranking, rows_needed
from pyconcept.solving.programs import SHIPPED
from pyconcept.space.answers import Which, question
from pyconcept.space.problem import SpaceProblem
from pyconcept.space.version_space import VersionSpace

if TYPE_CHECKING:
    from pyconcept.solving.extension import Extension

MAX_CONDITIONS = 20_000

_ANSWERS = {
    "members": "Each answer set is a member of the version space.",
    "general": "Each answer set is a member of G.",
    "specific": "Each answer set is a member of S.",
}


class PlainProgram(NamedTuple):
    text: str
    options: list[str]  # for clingo's command line


def space_program(space: VersionSpace, which: Which) -> PlainProgram:
    # With every bound a choice of its own, answer sets and hypotheses match one to one.
    problem = SpaceProblem(
        space.data, space.positives, space.batches, space.extension, space.effort(), unfold=True
    )
    programs, options = question(problem, which)
    options = ["--models=0", *(options or ["--project"] * (space.extension is not None))]
    about = [
        _ANSWERS[which],
        "Conditions that the positives rule out, and negatives that add nothing, are left out.",
    ]
    programs = [*problem.programs, *programs]
    return _assembled(about, options, problem.facts, problem.menu, programs, space.extension)


def rule_program(search: RuleSearch, labels: Sequence[str] | None) -> PlainProgram:
    catalog = search.catalog
    ranking = Ranking(catalog, 1, search.min_coverage)
    search.rank(search.goals(None, labels), ranking)
    if (best := ranking.bar) is None:
        raise NoAnswerError("no rule is within the limits", "Loosen them.")
    if search.by_entropy and best.n and len(search.data.classes) > 2:
        raise InputError("entropy over three or more classes is not linear", "Use another measure.")
    goal, needed = best.goal, rows_needed(best.goal, best)
    numbers = [] if len(catalog) > 10 * MAX_CONDITIONS else range(len(catalog))
    kept = [k for k in numbers if (catalog.rows(k) & goal.right).bit_count() >= needed]
    if len(numbers) < len(catalog) or len(kept) > MAX_CONDITIONS:
        mend = "Round the numeric columns, or leave some out with --ignore."
        raise InputError(f"the program would have over {MAX_CONDITIONS:,} conditions", mend)
    proof = Proof(goal, kept, ranking, search.limit, search.extension)
    facts, exact = proof.facts(best)
    about = [
        f"The optimum is the best rule for {show(goal.label)} by {search.name}.",
        f"The bar is the score {float(best.score):.6g}: a gain above it would be a better rule.",
        f"Conditions that get fewer than {needed} rows right can't reach it, and are left out.",
        *["The weights are rounded to fit 32 bits, so a near tie may win instead."] * (not exact),
    ]
    return _assembled(about, [], facts, proof.menu, proof.programs, search.extension)


def _assembled(
    about: Sequence[str],
    options: list[str],
    facts: str,
    menu: Menu,
    programs: Sequence[str],
    extension: Extension | None,
) -> PlainProgram:
    head = [f"% {line}" for line in (*about, f"Run: {' '.join(['clingo', *options])} FILE")]
    parts = ["\n".join(head) + "\n", f"%%% The data\n{menu.legend()}{facts}"]
    parts += [f"%%% {name}.lp\n{SHIPPED.text(name)}" for name in (*programs, "legend")]
    if extension:
        parts.append("%%% The extension\n" + "".join(f"{s}\n" for s in extension.renamed()))
    return PlainProgram("\n".join(parts), options)
