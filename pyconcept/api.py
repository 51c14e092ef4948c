"""The entry points for tables and relations alike. Each engine is imported when it is needed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyconcept.effort import Effort
from pyconcept.errors import InputError
from pyconcept.model.dataset import Dataset

if TYPE_CHECKING:
    from collections.abc import Sequence

    from pyconcept.languages.table.constraints import Extend
    from pyconcept.languages.table.search import RuleSearch
    from pyconcept.logic import Task
    from pyconcept.search.result import RuleResult


def version_space(data: object, **options: Any) -> Any:
    """The hypotheses that fit the examples: a `VersionSpace`, or for relations a `ClauseSpace`.

    Options: `positive`, `errors` (a number or "min"), `terms`, `extend`, `time_limit`, `max_nodes`.
    """
    if not isinstance(data, Dataset):
        from pyconcept.space.clauses import clause_space

        return clause_space(_task(data), **options)
    if (terms := options.pop("terms", None)) is not None:
        from pyconcept.space.terms import DisjunctiveSpace

        return DisjunctiveSpace(version_space(data, **options), terms)
    from pyconcept.space.version_space import version_space as table_space

    return table_space(data, **options)


def best_rule(data: object, *, top: int = 1, **options: Any) -> RuleResult:
    """The best-scoring rule, proved by clingo: `.rule`, `.score`, `.optimal`, `.rules`.

    Options: `measure`, `m`, `max_conditions`, `min_coverage`, `positive`, `extend`, `time_limit`.
    """
    if not isinstance(data, Dataset):
        from pyconcept.languages.clauses.best import best_clause

        return best_clause(_task(data), top=top, **options)
    search, labels = rule_search(data, **options)
    return search.best(labels=labels, top=top)


def learn_one_rule(data: object, k: int = 5, *, trace: bool = False, **options: Any) -> RuleResult:
    """Learn-One-Rule with a beam of `k`. It has the options of `best_rule`, and no proof."""
    k = options.pop("beam", k)
    if not isinstance(data, Dataset):
        from pyconcept.languages.clauses.best import learn_one_clause

        return learn_one_clause(_task(data), k=k, trace=trace, **options)
    search, labels = rule_search(data, **options)
    return search.beam(k, labels=labels, trace=trace)


def learn_rules(data: object, **options: Any) -> Any:
    """A `RuleList` for a table, or a `Program` for relations. Options are those of `learn`."""
    if not isinstance(data, Dataset):
        from pyconcept.learners.programs.learn import learn_program

        return learn_program(_task(data), **options)
    from pyconcept.learners.rule_lists import learn_rules as learn_list

    return learn_list(data, **options)


def rule_search(
    data: Dataset,
    *,
    positive: object = None,
    extend: Extend = None,
    time_limit: float | None = None,
    **options: Any,
) -> tuple[RuleSearch, Sequence[str] | None]:
    """A search for single rules, and the classes that it is to predict."""
    from pyconcept.languages.table.constraints import read_extension
    from pyconcept.languages.table.search import RuleSearch

    labels = None if positive is None else [data.find_class(positive)]
    effort = Effort(time_limit)
    return RuleSearch(data, effort, extension=read_extension(extend, data), **options), labels


def _task(data: object) -> Task:
    from pyconcept.logic import Task

    if not isinstance(data, Task):
        raise InputError(
            f"a {type(data).__name__} is not a dataset",
            "Make one with pyconcept.load, pyconcept.parse or pyconcept.from_frame.",
        )
    return data
