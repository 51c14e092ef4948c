"""A question as one file of ASP, which plain clingo answers as we do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from pyconcept.core.text import show
from pyconcept.errors import InputError, NoAnswerError
from pyconcept.search.best_rule import RuleSearch
from pyconcept.search.dinkelbach import Proof
from pyconcept.search.ranking import Goal, Ranking, weight_needed
from pyconcept.solver.question import Question
from pyconcept.spaces.conjunctions.answers import Which, question
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.spaces.conjunctions.space import VersionSpace
from pyconcept.tables.best_rule.language import TableLanguage
from pyconcept.tables.candidates.choice import Menu
from pyconcept.tables.candidates.encoding import Body
from pyconcept.tables.rule import Rule
from pyconcept.write.report import Report

MAX_CONDITIONS = 20_000

_ANSWERS = {
    "members": "Each answer set is a member of the version space.",
    "general": "Each answer set is a member of G.",
    "specific": "Each answer set is a member of S.",
}


def space_program(space: VersionSpace, which: Which) -> Report:
    """The question whose answer sets are a table's members, G or S."""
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
    asked = Question([*problem.programs, *programs], problem.facts, options, space.extension)
    return _explained(about, asked, problem.menu)


def rule_program(search: RuleSearch[Body, Rule], goals: Sequence[Goal]) -> Report:
    """The question whose optimum is a table's best rule."""
    language = cast(TableLanguage, search.language)
    catalog, ranking = language.catalog, Ranking(language, 1, search.min_coverage)
    search.rank(goals, ranking)
    if (best := ranking.bar) is None:
        raise NoAnswerError("no rule is within the limits", "Loosen them.")
    if search.scorer.by_entropy and best.n and len(language.labels) > 2:
        raise InputError("entropy over three or more classes is not linear", "Use another measure.")
    goal, needed = best.goal, weight_needed(best.goal, best)
    numbers = [] if len(catalog) > 10 * MAX_CONDITIONS else range(len(catalog))
    kept = [k for k in numbers if (catalog.rows(k) & goal.right).bit_count() >= needed]
    if len(numbers) < len(catalog) or len(kept) > MAX_CONDITIONS:
        mend = "Round the numeric columns, or leave some out with --ignore."
        raise InputError(f"the program would have over {MAX_CONDITIONS:,} conditions", mend)
    encoding = language.encoded(kept)
    asked, exact = Proof(goal, encoding, ranking).question(best)
    about = [
        f"The optimum is the best rule for {show(goal.label)} by {search.scorer.name}.",
        f"The bar is the score {float(best.score):.6g}: a gain above it would be a better rule.",
        f"Conditions that get fewer than {needed} rows right can't reach it, and are left out.",
    ]
    if not exact:
        about.append("The weights are rounded to fit 32 bits, so a near tie may win instead.")
    return _explained(about, asked, encoding.menu)


def _explained(about: Sequence[str], asked: Question, menu: Menu) -> Report:
    named = replace(asked, facts=menu.legend() + asked.facts).loading("legend")
    return program_report("".join(f"% {line}\n" for line in about) + str(named), asked.options)


def program_report(text: str, options: Sequence[str]) -> Report:
    """A file of ASP, with the options for clingo's command line."""
    return Report(text.splitlines(), {"program": text, "options": list(options)})
