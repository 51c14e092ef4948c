"""A question about a table as one file of ASP, for `pyconcept facts`.

Plain clingo then gives the same answer as we do. The question is either a version space, with one
answer set for each member, or the best rule, which is the optimum. The file holds the facts, the
programs that they need, and labels that name each condition. `relational_facts.py` does the same
for relations.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from pyconcept.core.text import show
from pyconcept.errors import InputError, NoAnswerError, option
from pyconcept.search.best_rule import RuleSearch
from pyconcept.search.dinkelbach import Proof
from pyconcept.search.ranking import Goal, Ranking, weight_needed
from pyconcept.solver.question import Question
from pyconcept.spaces.conjunctions.enumeration import Which, listing_question
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.spaces.conjunctions.space import VersionSpace, engine_of
from pyconcept.tables.best_rule.language import TableLanguage
from pyconcept.tables.candidates.choice import Menu
from pyconcept.tables.candidates.encoding import Body
from pyconcept.tables.rule import Rule
from pyconcept.write.report import Report

MAX_CONDITIONS = 20_000  # in the question about a rule; raising it allows longer files

_ANSWERS = {
    "members": "Each answer set is a member of the version space.",
    "general": "Each answer set is a member of G.",
    "specific": "Each answer set is a member of S.",
}


def space_program(space: VersionSpace, which: Which) -> Report:
    """Return the question whose answer sets are a table's members, G or S."""
    engine = engine_of(space).grouped if which == "members" else engine_of(space)
    # With every bound a choice of its own, answer sets and hypotheses match one to one.
    examples = engine.positives, engine.batches
    problem = SpaceProblem(engine.language, *examples, engine.effort(), every_bound=True)
    asked = listing_question(problem, which)
    about = [
        _ANSWERS[which],
        "Conditions that the positives rule out, and negatives that add nothing, are left out.",
    ]
    return _explained(about, replace(asked, options=["--models=0", *asked.options]), problem.menu)


def rule_program(search: RuleSearch[Body, Rule], goals: Sequence[Goal]) -> Report:
    """Return the question whose optimum is a table's best rule.

    A measure that is a ratio is linear only against a score to beat. So the best rule is found
    first, and its score is written into the question.
    """
    language = cast(TableLanguage, search.language)
    catalog = language.catalog
    ranking = Ranking(language, 1, search.min_coverage)
    search.rank(goals, ranking)
    if (best := ranking.to_beat) is None:
        raise NoAnswerError("no rule is within the limits", "Loosen them.")
    if search.scorer.by_entropy and best.n and len(language.labels) > 2:
        raise InputError("entropy over three or more classes is not linear", "Use another measure.")
    goal = best.goal
    needed = weight_needed(best.goal, best)
    is_far_too_large = len(catalog) > 10 * MAX_CONDITIONS  # to be worth filtering
    numbers = [] if is_far_too_large else range(len(catalog))
    kept = [k for k in numbers if (catalog.rows(k) & goal.right).bit_count() >= needed]
    if is_far_too_large or len(kept) > MAX_CONDITIONS:
        suggestion = f"Round the numeric columns, or leave some out with {option('ignore')}."
        raise InputError(f"the program would have over {MAX_CONDITIONS:,} conditions", suggestion)
    encoding = language.encoded(kept)
    asked, exact = Proof(goal, encoding, ranking).question(best)
    about = [
        f"The optimum is the best rule for {show(goal.label)} by {search.scorer.name}.",
        f"The score to beat is {float(best.score):.6g}: a gain above it would be a better rule.",
        f"Conditions that get fewer than {needed} rows right can't reach it, and are left out.",
    ]
    if not exact:
        about.append("The weights are rounded to fit 32 bits, so a near tie may win instead.")
    return _explained(about, asked, encoding.menu)


def _explained(about: Sequence[str], asked: Question, menu: Menu) -> Report:
    """Return a question with comments at its top, and with its conditions shown by name."""
    named = replace(asked, facts=menu.legend() + asked.facts).loading("legend")
    return program_report("".join(f"% {line}\n" for line in about) + str(named), asked.options)


def program_report(text: str, options: Sequence[str]) -> Report:
    """Return a file of ASP, with the options for clingo's command line."""
    return Report(text.splitlines(), {"program": text, "options": list(options)})
