"""The entry points, and the one place that picks a language. Engines are imported when needed."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack, overload

from pyconcept.core.effort import Effort, tightest
from pyconcept.core.weights import Cost, Weights, checked_weights, row_weights
from pyconcept.errors import InputError, check_count
from pyconcept.solver.programs import Programs
from pyconcept.tables.kinds import is_dataset
from pyconcept.tables.names import Names

if TYPE_CHECKING:
    from pyconcept.core.result import RuleResult
    from pyconcept.logic import Clause, Program, Task
    from pyconcept.read.files import Loaded
    from pyconcept.search.best_rule import RuleSearch
    from pyconcept.search.language import Language
    from pyconcept.search.measures import Measure
    from pyconcept.search.ranking import Goal
    from pyconcept.spaces.clauses.space import ClauseSpace
    from pyconcept.spaces.conjunctions.space import VersionSpace
    from pyconcept.spaces.rule_sets.space import DisjunctiveSpace
    from pyconcept.tables.dataset import Dataset
    from pyconcept.tables.rule import Rule
    from pyconcept.tables.rule_list import RuleList

Path: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = "Callable[[str], object] | Callable[[Program, int], object]"


class _SpaceOptions(TypedDict, total=False):
    positive: object
    errors: int | str | None
    cuts: int | None
    max_conditions: int | None
    max_variables: int | None
    constants: bool | None
    inequality: bool | None
    numbers: bool | None
    observed: bool | None
    extend: Path | None
    asp: Path | None
    time_limit: float | Effort | None
    max_nodes: int | None
    jobs: int | None
    n_jobs: int | None
    progress: Callable[[str], object] | None


class _RuleOptions(TypedDict, total=False):
    measure: str | Measure
    m: float
    max_conditions: int | None
    max_variables: int | None
    constants: bool | None
    inequality: bool | None
    numbers: bool | None
    observed: bool | None
    min_coverage: int
    positive: object
    cost: Cost | None
    weight: str | None
    weights: Sequence[float] | None
    extend: Path | None
    asp: Path | None
    time_limit: float | None


class _LearnOptions(_RuleOptions, total=False):
    method: str
    max_rules: int | None
    negation: bool | None
    recursion: bool | None
    invent: bool | None
    noise: bool
    price: float | None
    cuts: int | None
    beam: int
    trace: bool
    folds: int | None
    jobs: int | None
    n_jobs: int | None
    progress: Progress | None


@overload
def version_space(
    data: Dataset, *, terms: None = None, **options: Unpack[_SpaceOptions]
) -> VersionSpace: ...
@overload
def version_space(
    data: Dataset, *, terms: int, **options: Unpack[_SpaceOptions]
) -> DisjunctiveSpace: ...
@overload
def version_space(data: Task, **options: Unpack[_SpaceOptions]) -> ClauseSpace: ...
@overload
def version_space(
    data: Loaded, *, terms: None = None, **options: Unpack[_SpaceOptions]
) -> VersionSpace | ClauseSpace: ...
@overload
def version_space(
    data: Loaded, *, terms: int, **options: Unpack[_SpaceOptions]
) -> DisjunctiveSpace: ...
def version_space(
    data: Loaded,
    *,
    positive: object = None,
    errors: int | str | None = None,
    terms: int | None = None,
    cuts: int | None = None,
    max_conditions: int | None = None,
    max_variables: int | None = None,
    constants: bool | None = None,
    inequality: bool | None = None,
    numbers: bool | None = None,
    observed: bool | None = None,
    extend: Path | None = None,
    asp: Path | None = None,
    time_limit: float | Effort | None = None,
    max_nodes: int | None = None,
    jobs: int | None = None,
    n_jobs: int | None = None,
    progress: Callable[[str], object] | None = None,
) -> VersionSpace | DisjunctiveSpace | ClauseSpace:
    """The hypotheses that fit the examples, but for `errors` mistakes.

    `errors` is a number, "min", "min+N" or "min+P%". With `terms`, the members are rule sets.
    `time_limit` holds for each question by itself; an `Effort` is shared by all of them.

    >>> import pyconcept as pc
    >>> pc.version_space(pc.parse("+ <sunny, warm>\\n- <rainy, warm>")).general
    [<sunny, ?>]
    """
    from pyconcept.spaces.allowance import Allowance

    data = _allowing(data, constants, inequality, numbers, observed)
    jobs = jobs if n_jobs is None else n_jobs
    allowance = Allowance.of(0 if errors is None else errors, len(data))
    if not is_dataset(data):
        from pyconcept.logic.enumerate.prepare import limited
        from pyconcept.spaces.clauses.space import clause_space

        refuse(
            data,
            positive=_unread(data, positive),
            terms=terms,
            cuts=cuts,
            max_nodes=max_nodes,
            jobs=jobs,
        )
        task = limited(data, max_conditions, max_variables, needs_positive=False)
        return clause_space(task, allowance, extend, Programs.at(asp), time_limit)
    from pyconcept.spaces.conjunctions.space import table_space

    table = _limited(data, positive, max_conditions, max_variables)
    assert is_dataset(table)
    space = table_space(table, extend, Programs.at(asp), time_limit, max_nodes)
    if terms is not None:
        from pyconcept.spaces.rule_sets.space import DisjunctiveSpace

        stated = None if errors is None else allowance
        return DisjunctiveSpace.of(space, terms, stated, cuts, jobs, progress)
    for name in _given({"cuts": cuts, "jobs": jobs}):
        raise InputError(f"--{name} is for spaces of rule sets", "Add --terms K, or leave it out.")
    least = space.least_errors() if allowance.above_least else 0
    return space.tolerating(most) if (most := least + allowance.mistakes) else space


@overload
def best_rule(
    data: Dataset, *, top: int = 1, distinct: bool = False, **options: Unpack[_RuleOptions]
) -> RuleResult[Rule]: ...
@overload
def best_rule(
    data: Task, *, top: int = 1, distinct: bool = False, **options: Unpack[_RuleOptions]
) -> RuleResult[Clause]: ...
@overload
def best_rule(
    data: Loaded, *, top: int = 1, distinct: bool = False, **options: Unpack[_RuleOptions]
) -> RuleResult[Rule | Clause]: ...
def best_rule(
    data: Loaded,
    *,
    top: int = 1,
    distinct: bool = False,
    measure: str | Measure = "laplace",
    m: float = 2,
    max_conditions: int | None = None,
    max_variables: int | None = None,
    constants: bool | None = None,
    inequality: bool | None = None,
    numbers: bool | None = None,
    observed: bool | None = None,
    min_coverage: int = 1,
    positive: object = None,
    cost: Cost | None = None,
    weight: str | None = None,
    weights: Sequence[float] | None = None,
    extend: Path | None = None,
    asp: Path | None = None,
    time_limit: float | None = None,
) -> RuleResult[Rule | Clause]:
    """The `top` best-scoring rules, with a proof: `.rule`, `.score`, `.optimal`, `.rules`.

    With `distinct`, each shares at most half of its rows with any before it.

    >>> import pyconcept as pc
    >>> pc.best_rule(pc.parse("+ <sunny>\\n- <rainy>"), positive="yes").rule
    IF A1 = sunny THEN Class = yes
    """
    search, goals = rule_search(data, **_rule_options(locals()))
    return search.best(goals, top, distinct)


@overload
def learn_one_rule(
    data: Dataset, k: int = 5, *, trace: bool = False, **options: Unpack[_RuleOptions]
) -> RuleResult[Rule]: ...
@overload
def learn_one_rule(
    data: Task, k: int = 5, *, trace: bool = False, **options: Unpack[_RuleOptions]
) -> RuleResult[Clause]: ...
@overload
def learn_one_rule(
    data: Loaded, k: int = 5, *, trace: bool = False, **options: Unpack[_RuleOptions]
) -> RuleResult[Rule | Clause]: ...
def learn_one_rule(
    data: Loaded,
    k: int = 5,
    *,
    trace: bool = False,
    beam: int | None = None,
    measure: str | Measure = "laplace",
    m: float = 2,
    max_conditions: int | None = None,
    max_variables: int | None = None,
    constants: bool | None = None,
    inequality: bool | None = None,
    numbers: bool | None = None,
    observed: bool | None = None,
    min_coverage: int = 1,
    positive: object = None,
    cost: Cost | None = None,
    weight: str | None = None,
    weights: Sequence[float] | None = None,
    extend: Path | None = None,
    asp: Path | None = None,
    time_limit: float | None = None,
) -> RuleResult[Rule | Clause]:
    """Learn-One-Rule with a beam of `k`, which the command calls `beam`. It proves nothing.

    >>> import pyconcept as pc
    >>> pc.learn_one_rule(pc.parse("Cat(tom). Dog(rex).\\n+ Purrs(tom)"), 1, measure="foil").rule
    IF Cat(x) THEN Purrs(x)
    """
    search, goals = rule_search(data, **_rule_options(locals()))
    return search.beam(goals, k if beam is None else beam, trace)


@overload
def learn_rules(data: Dataset, **options: Unpack[_LearnOptions]) -> RuleList: ...
@overload
def learn_rules(data: Task, **options: Unpack[_LearnOptions]) -> Program: ...
@overload
def learn_rules(data: Loaded, **options: Unpack[_LearnOptions]) -> RuleList | Program: ...
def learn_rules(
    data: Loaded,
    *,
    method: str = "best",
    positive: object = None,
    max_rules: int | None = None,
    max_conditions: int | None = None,
    max_variables: int | None = None,
    constants: bool | None = None,
    inequality: bool | None = None,
    numbers: bool | None = None,
    observed: bool | None = None,
    min_coverage: int | None = None,
    negation: bool | None = None,
    recursion: bool | None = None,
    invent: bool | None = None,
    noise: bool = False,
    price: float | None = None,
    cuts: int | None = None,
    measure: str | Measure | None = None,
    m: float | None = None,
    beam: int | None = None,
    trace: bool = False,
    cost: Cost | None = None,
    weight: str | None = None,
    weights: Sequence[float] | None = None,
    extend: Path | None = None,
    asp: Path | None = None,
    time_limit: float | None = None,
    folds: int | None = None,
    jobs: int | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> RuleList | Program:
    """A `RuleList` for a table, or a `Program` for relations. The options are those of `learn`.

    `progress` gets a line of text for a table, and for relations each better program and its cost.

    >>> import pyconcept as pc
    >>> pc.learn_rules(pc.parse("+ <sunny>\\n- <rainy>"), method="smallest").predict([["rainy"]])
    ['no']
    """
    from pyconcept.search.settings import Settings

    effort = Effort(time_limit)
    limits = (positive, max_conditions, max_variables, max_rules)
    data = _allowing(data, constants, inequality, numbers, observed)
    limited = _limited(data, *limits, negation=negation, recursion=recursion, invent=invent)
    own = {"measure": measure, "m": m, "beam": beam, "trace": trace, "noise": noise}
    own = _given(own | {"min_coverage": min_coverage, "price": price, "cuts": cuts})
    jobs = jobs if n_jobs is None else n_jobs
    asked = positive is not None, cost is None
    settings = Settings(method, own, extend, Programs.at(asp), jobs, progress, *asked)
    learn: Callable[..., RuleList | Program]
    if is_dataset(limited):
        from pyconcept.tables.learn import learn_list as learn

        refuse(limited, noise=noise)
    else:
        from pyconcept.logic.learn import learn_clauses as learn

        refuse(limited, price=price, cuts=cuts)
    examples = _weighed(limited, cost, weight, weights)
    if folds is None:
        return learn(*examples, effort, settings)
    from pyconcept.search.cross_validation import validated

    model: RuleList | Program = validated(learn, *examples, effort, settings, folds)
    return model


def _weighed(
    data: Dataset | Task, cost: Cost | None, column: str | None, given: Sequence[float] | None
) -> tuple[Dataset | Task, Weights | None]:
    """The examples that have weight, and what a mistake on each costs."""
    if not is_dataset(data):
        refuse(data, weight=column)
        by_row = None if given is None else checked_weights(given, len(data))
        weights = Weights.of(cost, by_row, data.find_class)
    elif column == data.target.name:
        raise InputError(f"{column} can't be the weight and the target", "Name one with --target.")
    else:
        weights = Weights.of(cost, row_weights(data, column, given), data.find_class)
        if column is not None:  # no rule may use it
            barred = (*data.bias.forbidden, data.names[Names(data.names).find(column)])
            data = replace(data, bias=replace(data.bias, forbidden=barred))
    if weights is None or weights.by_row is None or all(weights.by_row):
        return data, weights
    kept = [row for row, weight in enumerate(weights.by_row) if weight]
    return data.take(kept), weights.take(kept)


def _language(
    data: Dataset | Task,
    weights: Weights | None,
    time_limit: float | None,
    extend: Path | None,
    asp: Path | None,
) -> Language[Any, Any]:
    folder = Programs.at(asp)
    if is_dataset(data):
        from pyconcept.tables.best_rule.language import TableLanguage
        from pyconcept.tables.candidates.constraints import read_extension

        effort = Effort(time_limit)
        return TableLanguage(data, effort, read_extension(extend, data), folder, weights)
    from pyconcept.logic.enumerate.choose import clause_language
    from pyconcept.logic.enumerate.prepare import search_effort

    return clause_language(data, search_effort(data, time_limit), extend, folder, weights)


def rule_search(
    data: Loaded,
    *,
    measure: str | Measure = "laplace",
    m: float = 2,
    max_conditions: int | None = None,
    max_variables: int | None = None,
    constants: bool | None = None,
    inequality: bool | None = None,
    numbers: bool | None = None,
    observed: bool | None = None,
    min_coverage: int = 1,
    positive: object = None,
    cost: Cost | None = None,
    weight: str | None = None,
    weights: Sequence[float] | None = None,
    extend: Path | None = None,
    asp: Path | None = None,
    time_limit: float | None = None,
) -> tuple[RuleSearch[Any, Any], list[Goal]]:
    """A search for single rules, and the classes that it is to predict."""
    from pyconcept.search.best_rule import RuleSearch

    data = _allowing(data, constants, inequality, numbers, observed)
    limited = _limited(data, positive, max_conditions, max_variables)
    weighed, costs = _weighed(limited, cost, weight, weights)
    language = _language(weighed, costs, time_limit, extend, asp)

    def starts() -> Sequence[Any]:
        if is_dataset(weighed) or not weighed.schema or extend or asp:
            return ()
        from pyconcept.logic.beam.starts import first_rules

        return first_rules(weighed, costs or Weights(), language.effort, min_coverage)

    search = RuleSearch(language, measure, m, min_coverage, starts)
    if is_dataset(limited) and positive is not None:
        return search, search.goals(labels=[limited.find_class()])
    return search, search.goals()


def _rule_options(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: arguments[name] for name in _RuleOptions.__annotations__}


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: v for name, v in options.items() if v is not None and v is not False}


def _examples(data: object) -> Dataset | Task:
    if is_dataset(data):
        return data
    from pyconcept.logic import Task

    if not isinstance(data, Task):
        mend = "Make one with pyconcept.load, pyconcept.parse or pyconcept.from_frame."
        raise InputError(f"a {type(data).__name__} is not a dataset", mend)
    return data


def refuse(data: Dataset | Task, **options: object) -> None:
    """Stop at any of these options that is set: each is for the other kind of data."""
    kinds = "for relational data, and this is a table"
    if not is_dataset(data):
        kinds = "for tables, and this is relational data"
    for name in _given(options):
        raise InputError(f"--{name.replace('_', '-')} is {kinds}", "Leave it out.")


def _allowing(given: object, *features: bool | None) -> Dataset | Task:
    """The data with those of `FEATURES` that are set, as if it had been loaded with them."""
    from pyconcept.read.files import with_features
    from pyconcept.read.options import FEATURES, Options

    options = Options.of(**dict(zip(FEATURES, features, strict=True)))
    return _examples(with_features(_examples(given), options))


def _unread(task: Task, positive: object) -> object:
    """The option `positive`, unless a database was read with it."""
    if positive is None or (outcome := task.schema.outcome) is None:
        return positive
    if not outcome.is_class(positive):
        cause = f"the database was read with the positive class {outcome.positive}"
        raise InputError(cause, "Give positive to load.")
    return None


def _limited(
    given: object,
    positive: object,
    max_conditions: int | None,
    max_variables: int | None,
    max_rules: int | None = None,
    **features: bool | None,
) -> Dataset | Task:
    """The data with the options in its bias. Of two limits, the tighter holds."""
    for name, allowed in features.items():
        if allowed not in (None, True, False):
            raise InputError(f"{name} is {allowed!r}", "Give True or False.")
    negation, recursion, invent = map(features.get, ("negation", "recursion", "invent"))
    if not is_dataset(data := _examples(given)):
        from pyconcept.logic.enumerate.prepare import limited

        refuse(data, positive=_unread(data, positive))
        allow = {"negation": negation, "recursion": recursion, "invention": invent}
        stated: dict[str, Any] = {name: bool(v) for name, v in allow.items() if v is not None}
        task = replace(data, bias=replace(data.bias, **stated))
        return limited(task, max_conditions, max_variables, max_rules)
    refuse(data, max_variables=max_variables, recursion=recursion, invent=invent)
    check_count("max_rules", max_rules)
    check_count("max_conditions", max_conditions)
    bias = replace(
        data.bias,
        max_rules=tightest(max_rules, data.bias.max_rules),
        max_conditions=tightest(max_conditions, data.bias.max_conditions),
        negation=data.bias.negation if negation is None else bool(negation),
    )
    named = data.positive if positive is None else data.find_class(positive)
    return replace(data, bias=bias, positive=named)
