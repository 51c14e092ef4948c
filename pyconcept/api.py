"""The search functions of the Python API, which the command and the estimators call too.

Each one checks its options, puts the limits into the data's bias, chooses the strategy, and hands
the work to the package for tables or for relations. An engine is imported only when it is needed,
which keeps start-up short.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, overload

from pyconcept.core.effort import Effort, tightest
from pyconcept.core.option import changed, checked, declared, takes
from pyconcept.core.weights import Weights, checked_weights, row_weights
from pyconcept.errors import InputError, option
from pyconcept.options import (
    BestRuleOptions,
    ClauseFeatures,
    CostOptions,
    LearnOptions,
    OneRuleOptions,
    PathLike,
    RuleOptions,
    SpaceOptions,
    SpaceOptionsBesidesTerms,
    WorkerOptions,
)
from pyconcept.solver.shortcuts import FIRST_RULES
from pyconcept.solver.strategy import Strategy
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.names import Names

if TYPE_CHECKING:
    from pyconcept.core.result import RuleResult
    from pyconcept.logic import Clause, Program, Task
    from pyconcept.read.files import Loaded
    from pyconcept.search.best_rule import RuleSearch
    from pyconcept.search.language import Language
    from pyconcept.search.ranking import Goal
    from pyconcept.spaces.clauses.set_space import ClauseSetSpace
    from pyconcept.spaces.clauses.space import ClauseSpace
    from pyconcept.spaces.conjunctions.space import VersionSpace
    from pyconcept.spaces.rule_sets.space import DisjunctiveSpace
    from pyconcept.tables.rule import Rule
    from pyconcept.tables.rule_list import RuleList

Workers = TypeVar("Workers", bound=WorkerOptions)


@overload
def version_space(
    data: Dataset, *, terms: None = None, **options: Unpack[SpaceOptionsBesidesTerms]
) -> VersionSpace: ...
@overload
def version_space(
    data: Task, *, terms: None = None, **options: Unpack[SpaceOptionsBesidesTerms]
) -> ClauseSpace: ...
@overload
def version_space(
    data: Loaded, *, terms: None = None, **options: Unpack[SpaceOptionsBesidesTerms]
) -> VersionSpace | ClauseSpace: ...
@overload
def version_space(
    data: Dataset, *, terms: int, **options: Unpack[SpaceOptionsBesidesTerms]
) -> DisjunctiveSpace: ...
@overload
def version_space(
    data: Task, *, terms: int, **options: Unpack[SpaceOptionsBesidesTerms]
) -> ClauseSetSpace: ...
@overload
def version_space(
    data: Loaded, *, terms: int, **options: Unpack[SpaceOptionsBesidesTerms]
) -> DisjunctiveSpace | ClauseSetSpace: ...
@takes(SpaceOptions)
def version_space(
    data: Loaded, **options: Any
) -> VersionSpace | DisjunctiveSpace | ClauseSpace | ClauseSetSpace:
    """Return the version space: every hypothesis that fits the examples.

    The space is lazy. Work is done when you ask it a question, and `time_limit` holds for each
    question by itself.

    Parameters
    ----------
    data : Dataset or Task
        The examples, from `load`, `parse` or `from_frame`.
    {options}

    Returns
    -------
    VersionSpace, ClauseSpace, DisjunctiveSpace or ClauseSetSpace
        A space of conjunctions for a table, or of clauses for relations. If `terms` is given, it
        is a space of sets of those.

    Examples
    --------
    >>> import pyconcept as pc
    >>> pc.version_space(pc.parse("+ <sunny, warm>\\n- <rainy, warm>")).general
    [<sunny, ?>]
    """
    from pyconcept.spaces.build import build_space

    chosen = _with_jobs(checked(SpaceOptions, options))
    examples = _restricted(data, SpaceOptions, chosen, needs_positive=False)
    weights = None
    if chosen["terms"] is not None:
        examples, weights = _weighted(examples, chosen)
    return build_space(examples, chosen, Strategy.at(chosen["asp"]), weights)


@overload
def best_rule(data: Dataset, **options: Unpack[BestRuleOptions]) -> RuleResult[Rule]: ...
@overload
def best_rule(data: Task, **options: Unpack[BestRuleOptions]) -> RuleResult[Clause]: ...
@overload
def best_rule(data: Loaded, **options: Unpack[BestRuleOptions]) -> RuleResult[Rule | Clause]: ...
@takes(BestRuleOptions)
def best_rule(data: Loaded, **options: Unpack[BestRuleOptions]) -> RuleResult[Rule | Clause]:
    """Find the rule with the highest score, and prove that no other rule beats it.

    Parameters
    ----------
    data : Dataset or Task
        The examples, from `load`, `parse` or `from_frame`.
    {options}

    Returns
    -------
    RuleResult
        The best `rule` and its `score`, all the `rules` that were asked for, and whether they
        are proved `optimal`. For a numeric target it is an `ImpactResult`, with the rules' means.

    Examples
    --------
    >>> import pyconcept as pc
    >>> pc.best_rule(pc.parse("+ <sunny>\\n- <rainy>"), positive="yes").rule
    IF A1 = sunny THEN Class = yes
    """
    from pyconcept.search.measures import IMPACT, is_impact

    chosen = checked(BestRuleOptions, options)
    measure = options.get("measure")
    is_measurement = isinstance(data, Dataset) and data.target.numeric
    if is_impact(measure) or (is_measurement and measure is None):
        search, goals = _impact_search(data, chosen)
    elif chosen["lowest"]:
        suggestion = f"If the classes are numbers, add {option('measure', IMPACT)}."
        raise InputError(f"{option('lowest')} is for the impact on a numeric target", suggestion)
    else:
        search, goals = rule_search(data, chosen)
    return search.best(goals, chosen["top"], chosen["distinct"])


@overload
def learn_one_rule(
    data: Dataset, k: int | None = None, **options: Unpack[OneRuleOptions]
) -> RuleResult[Rule]: ...
@overload
def learn_one_rule(
    data: Task, k: int | None = None, **options: Unpack[OneRuleOptions]
) -> RuleResult[Clause]: ...
@overload
def learn_one_rule(
    data: Loaded, k: int | None = None, **options: Unpack[OneRuleOptions]
) -> RuleResult[Rule | Clause]: ...
@takes(OneRuleOptions)
def learn_one_rule(
    data: Loaded, k: int | None = None, **options: Unpack[OneRuleOptions]
) -> RuleResult[Rule | Clause]:
    """Find a good rule by Learn-One-Rule, the textbook's beam search. It proves nothing.

    Parameters
    ----------
    data : Dataset or Task
        The examples, from `load`, `parse` or `from_frame`.
    k : int, optional
        The textbook's name for `beam`. Give one or the other.
    {options}

    Returns
    -------
    RuleResult
        The `rule` and its `score`. With `trace`, `levels` holds the candidates at each level.

    Examples
    --------
    >>> import pyconcept as pc
    >>> pc.learn_one_rule(pc.parse("Cat(tom). Dog(rex).\\n+ Purrs(tom)"), 1, measure="foil").rule
    IF Cat(x) THEN Purrs(x)
    """
    chosen = checked(OneRuleOptions, {**options, "beam": _one_of(k=k, beam=options.get("beam"))})
    search, goals = rule_search(data, chosen)
    return search.beam(goals, chosen["beam"], chosen["trace"])


@overload
def learn_rules(data: Dataset, **options: Unpack[LearnOptions]) -> RuleList: ...
@overload
def learn_rules(data: Task, **options: Unpack[LearnOptions]) -> Program: ...
@overload
def learn_rules(data: Loaded, **options: Unpack[LearnOptions]) -> RuleList | Program: ...
@takes(LearnOptions)
def learn_rules(data: Loaded, **options: Unpack[LearnOptions]) -> RuleList | Program:
    """Learn a whole model: a rule list from a table, or a program from relations.

    Parameters
    ----------
    data : Dataset or Task
        The examples, from `load`, `parse` or `from_frame`.
    {options}

    Returns
    -------
    RuleList or Program
        The model. It can `predict` and `score`, and its text is a file of rules.

    Examples
    --------
    >>> import pyconcept as pc
    >>> pc.learn_rules(pc.parse("+ <sunny>\\n- <rainy>"), method="smallest").predict([["rainy"]])
    ['no']
    """
    from pyconcept.read.leakage import leak_notes
    from pyconcept.search.job import Job

    chosen = _with_jobs(checked(LearnOptions, options))
    effort = Effort.of(chosen["time_limit"])
    examples, weights = _weighted(_restricted(data, LearnOptions, chosen), chosen)
    if chosen["start"] is not None:
        chosen["start"] = _starting_list(chosen["start"])
    strategy = Strategy.at(chosen["asp"])
    job = Job(examples, chosen, effort, weights, strategy, may_balance=chosen["cost"] is None)
    learn: Callable[[Job[Any]], RuleList | Program]
    if isinstance(examples, Dataset):
        from pyconcept.tables.learn import learn_list as learn
    else:
        from pyconcept.logic.learn import learn_clauses as learn
    model: RuleList | Program
    if chosen["folds"] is None:
        model = learn(job)
    else:
        from pyconcept.search.cross_validation import validated

        model = validated(learn, job, chosen["folds"])
    notes = leak_notes(model, examples)
    if not isinstance(examples, Dataset) and (note := examples.note_on_negatives):
        notes.append(note)
    return replace(model, notes=(*model.notes, *notes)) if notes else model


def _starting_list(start: PathLike | RuleList) -> RuleList:
    """Return the option `start` as a rule list, which is read from its file if need be."""
    from pyconcept.read.files import load
    from pyconcept.tables.rule_list import RuleList

    rules = load(start, rules=True) if isinstance(start, str | os.PathLike) else start
    if not isinstance(rules, RuleList):
        suggestion = "Give rules such as: IF Age > 50 THEN Left = yes"
        raise InputError(f"{option('start')} holds no rules for a table", suggestion)
    return rules


def rule_search(data: Loaded, options: RuleOptions) -> tuple[RuleSearch[Any, Any], list[Goal]]:
    """Return a search for single rules under checked options, and the classes to predict."""
    from pyconcept.search.best_rule import RuleSearch

    examples, weights = _weighted(_restricted(data, RuleOptions, options), options)
    language = _language(examples, weights, options)
    min_coverage = options["min_coverage"] or 1

    def first_rules() -> Sequence[Any]:
        """On a database, a beam search finds good rules long before the exact search does."""
        if isinstance(examples, Dataset) or not examples.schema:
            return ()
        if options["extend"] or not language.strategy.allows(FIRST_RULES):
            return ()
        from pyconcept.logic.beam.learn import first_rules

        return first_rules(examples, weights or Weights(), language.effort, min_coverage)

    search = RuleSearch(language, options["measure"], options["m"], min_coverage, first_rules)
    if isinstance(examples, Dataset) and options["positive"] is not None:
        return search, search.goals(labels=[examples.find_class()])
    return search, search.goals()


def _impact_search(
    data: Loaded, options: BestRuleOptions
) -> tuple[RuleSearch[Any, Any], list[Goal]]:
    """Return the same for a numeric target."""
    from pyconcept.tables.best_rule.impact import impact_search, with_numeric_target

    if not isinstance(table := _examples(data), Dataset):
        raise InputError("impact is for tables, and this is relational data", "Choose another.")
    for name in ("cost", "positive"):
        if options.get(name) is not None:
            suggestion = f"Leave it out. For low values, there is {option('lowest')}."
            raise InputError(f"{option(name)} is for classes, and impact has none", suggestion)
    limited = _restricted(with_numeric_target(table), RuleOptions, options, takes_numbers=True)
    table, weights = _weighted(limited, options)
    assert isinstance(table, Dataset)
    search = impact_search(table, weights, options, Strategy.at(options["asp"]))
    return search, search.goals()


def refuse(data: Dataset | Task, **options: object) -> None:
    """Raise `InputError` if any of these options is set: each is for the other kind of data."""
    kinds = "for relational data, and this is a table"
    if not isinstance(data, Dataset):
        kinds = "for tables, and this is relational data"
    for name, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"{option(name)} is {kinds}", "Leave it out.")


def _one_of(**synonyms: int | None) -> int | None:
    """Return the value of an option that has two names. Two different values are refused."""
    values = {value for value in synonyms.values() if value is not None}
    if len(values) > 1:
        raise InputError(f"{' and '.join(synonyms)} are one option", "Give only one of them.")
    return values.pop() if values else None


def _with_jobs(options: Workers) -> Workers:
    """Return the options with `n_jobs`, scikit-learn's name, read as `jobs`."""
    options["jobs"] = _one_of(jobs=options["jobs"], n_jobs=options["n_jobs"])
    return options


def _restricted(
    data: object,
    group: type,
    options: Mapping[str, Any],
    needs_positive: bool = True,
    takes_numbers: bool = False,
) -> Dataset | Task:
    """Return the data with the options in its bias. Of two limits, the tighter one holds."""
    from pyconcept.read.files import with_features

    examples = _examples(with_features(_examples(data), changed(ClauseFeatures, options)))
    other_kind = "relations" if isinstance(examples, Dataset) else "tables"
    foreign = [name for name, known in declared(group).items() if known.only_for == other_kind]
    refuse(examples, **{name: options[name] for name in foreign})
    if isinstance(examples, Dataset):
        if not takes_numbers:
            examples.check_has_classes()
        return _restricted_table(examples, options)
    return _restricted_task(examples, options, needs_positive)


def _examples(data: object) -> Dataset | Task:
    if isinstance(data, Dataset):
        return data
    from pyconcept.logic import Task

    if not isinstance(data, Task):
        suggestion = "Make one with pyconcept.load, pyconcept.parse or pyconcept.from_frame."
        raise InputError(f"a {type(data).__name__} is not a dataset", suggestion)
    return data


def _restricted_table(data: Dataset, options: Mapping[str, Any]) -> Dataset:
    bias = replace(
        data.bias,
        max_rules=tightest(options.get("max_rules"), data.bias.max_rules),
        max_conditions=tightest(options["max_conditions"], data.bias.max_conditions),
        negation=data.bias.negation if options["negation"] is None else options["negation"],
    )
    named = options["positive"]
    data.check_signs(named)
    positive = data.positive if named is None else data.find_class(named)
    return replace(data, bias=bias, positive=positive, doubtful_plus=None)


def _restricted_task(task: Task, options: Mapping[str, Any], needs_positive: bool) -> Task:
    from pyconcept.logic.enumerate.prepare import limited

    task.check_has_bias()
    positive, outcome = options["positive"], task.schema.outcome
    if outcome is None:
        refuse(task, positive=positive)
    elif positive is not None and not outcome.is_class(positive):
        cause = f"the database was read with the positive class {outcome.positive}"
        raise InputError(cause, "Give positive to load.")
    fields = {"negation": "negation", "recursion": "recursion", "invent": "invention"}
    stated = {
        field: options[name] for name, field in fields.items() if options.get(name) is not None
    }
    return limited(
        replace(task, bias=replace(task.bias, **stated)),
        options["max_conditions"],
        options["max_variables"],
        options.get("max_rules"),
        needs_positive=needs_positive,
    )


def _weighted(data: Dataset | Task, options: CostOptions) -> tuple[Dataset | Task, Weights | None]:
    """Return the examples whose weight is above zero, and what a mistake on each one costs."""
    cost = options["cost"]
    column = options["weight"]
    given = options["weights"]
    if not isinstance(data, Dataset):
        by_row = None if given is None else checked_weights(given, len(data))
        weights = Weights.of(cost, by_row, data.find_class)
    elif column == data.target.name:
        cause = f"{column} can't be the weight and the target"
        raise InputError(cause, f"Name the column of classes with {option('target')}.")
    else:
        weights = Weights.of(cost, row_weights(data, column, given), data.find_class)
        if column is not None:  # no rule may use it
            forbidden = (*data.bias.forbidden, data.names[Names(data.names).find(column)])
            data = replace(data, bias=replace(data.bias, forbidden=forbidden))
    if weights is None or weights.by_row is None or all(weights.by_row):
        return data, weights
    kept = [row for row, weight in enumerate(weights.by_row) if weight]
    return data.take(kept), weights.take(kept)


def _language(
    data: Dataset | Task, weights: Weights | None, options: RuleOptions
) -> Language[Any, Any]:
    """Return the hypothesis language in which single rules are searched for."""
    strategy = Strategy.at(options["asp"])
    effort = Effort.of(options["time_limit"])
    if isinstance(data, Dataset):
        from pyconcept.tables.best_rule.language import TableLanguage
        from pyconcept.tables.candidates.constraints import read_extension

        extension = read_extension(options["extend"], data)
        return TableLanguage(data, effort, extension, strategy, weights)
    from pyconcept.logic.enumerate.choose import clause_language
    from pyconcept.logic.enumerate.prepare import search_effort

    effort = search_effort(data, effort.seconds_left())
    return clause_language(data, effort, options["extend"], strategy, weights)
