"""Choosing and building the kind of version space that some data and options call for.

`api.version_space` calls this. There are four kinds:

                single rules    sets of rules (`terms`)
    a table     VersionSpace    DisjunctiveSpace
    relations   ClauseSpace     ClauseSetSpace

Each is imported only when it is chosen, to keep start-up short.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyconcept.core.weights import Weights
from pyconcept.errors import InputError, option
from pyconcept.options import SpaceOptions
from pyconcept.solver.strategy import Strategy
from pyconcept.spaces.allowance import Allowance
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.logic import Task
    from pyconcept.spaces.clauses.set_space import ClauseSetSpace
    from pyconcept.spaces.clauses.space import ClauseSpace
    from pyconcept.spaces.conjunctions.space import VersionSpace
    from pyconcept.spaces.rule_sets.space import DisjunctiveSpace


def build_space(
    data: Dataset | Task, options: SpaceOptions, strategy: Strategy, weights: Weights | None
) -> VersionSpace | DisjunctiveSpace | ClauseSpace | ClauseSetSpace:
    """Return the space for checked options. The data's bias already holds their limits."""
    space = _whole_space(data, options, strategy, weights)
    return space if options["where"] is None else space.where(options["where"])


def _whole_space(
    data: Dataset | Task, options: SpaceOptions, strategy: Strategy, weights: Weights | None
) -> VersionSpace | DisjunctiveSpace | ClauseSpace | ClauseSetSpace:
    """Return the space before any query. So `errors="min"` means the best of all hypotheses."""
    errors = options["errors"]
    extend = options["extend"]
    time_limit = options["time_limit"]
    allowance = Allowance.of(0 if errors is None else errors, len(data))
    if options["terms"] is None:
        for name in ("cuts", "jobs", "cost", "weight", "weights"):
            if options.get(name) is not None:
                suggestion = f"Add {option('terms', placeholder='K')}, or leave it out."
                raise InputError(f"{option(name)} is for spaces of rule sets", suggestion)
    if not isinstance(data, Dataset) and options["terms"] is not None:
        from pyconcept.spaces.clauses.set_space import clause_set_space

        return clause_set_space(data, options, strategy)
    if not isinstance(data, Dataset):
        from pyconcept.spaces.clauses.space import clause_space

        return clause_space(data, allowance, extend, strategy, time_limit)
    from pyconcept.spaces.conjunctions.engine import conjunction_engine

    engine = conjunction_engine(data, extend, strategy, time_limit, options["max_nodes"])
    if options["terms"] is not None:
        from pyconcept.spaces.rule_sets.space import DisjunctiveSpace

        return DisjunctiveSpace._of(engine, options, weights)
    from pyconcept.spaces.conjunctions.space import tolerant_space

    return tolerant_space(engine, allowance)
