"""Every option that the functions, the command and the estimators share, declared once.

Each field gives an option's type, its check, its help text and its default (see `core/option.py`).
The keyword `max_rules` is the flag `--max-rules`. Small groups come first, and then the groups
that the entry points take, which are put together from them. To add an option, add a field.
"""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from math import inf
from numbers import Integral
from typing import TYPE_CHECKING, Annotated, TypeAlias, TypedDict

from pyconcept.core.effort import Effort
from pyconcept.core.option import (
    AMOUNT,
    CHECKED_LATER,
    COLUMNS,
    FLAG,
    FUNCTION,
    Check,
    Option,
    one_of,
    whole_number,
)

if TYPE_CHECKING:
    from pyconcept.core.weights import Cost
    from pyconcept.logic.program import Program
    from pyconcept.search.measures import Measure
    from pyconcept.tables.rule_list import RuleList

PathLike: TypeAlias = str | os.PathLike[str]
Columns: TypeAlias = str | int | Iterable[str | int] | None
Progress: TypeAlias = "Callable[[str], object] | Callable[[Program, float], object]"

ERRORS_FORMS = r"(?P<count>[0-9]+)|min(\+(?P<more>[0-9]+)|\+(?P<share>[0-9]*\.?[0-9]+)%)?"
_ERRORS = Check(
    lambda value: (
        isinstance(value, str | Integral)
        and len(str(value)) <= 100
        and re.fullmatch(ERRORS_FORMS, str(value).lower().replace(" ", "")) is not None
    ),
    "a whole number, min, min+N or min+P%, as in min+1%",
)
_SECONDS = Check(
    lambda value: isinstance(value, Effort) or value == inf or AMOUNT.accepts(value),
    "a number of seconds, 0 or more",
    "number",
)
_SHARE = Check(
    lambda value: AMOUNT.accepts(value) and 0 < value <= 1,
    "a share above 0 and at most 1, such as 0.9",
    "number",
)
_START = Check(
    lambda value: isinstance(value, str | os.PathLike) or hasattr(value, "rules"),
    "a rule list, or the name of its file",
)
_WORKERS = Check(
    lambda value: isinstance(value, Integral) and value != 0,
    "a number of workers, or -1 for all cores",
    "number",
)


# Reading data


class PositiveOption(TypedDict, total=False):
    positive: Annotated[
        object,
        Option(
            CHECKED_LATER,
            "The positive class, which is the one that rules describe. By default it is the class "
            "that means yes, such as yes, true, + or 1.",
            "CLASS",
        ),
    ]


class ClauseFeatures(TypedDict, total=False):
    """What relational rules may use. Each does what an `allow` statement in the data does."""

    aggregates: Annotated[
        bool | None,
        Option(
            FLAG,
            "Whether relational rules may use COUNT, SUM, MEAN, MIN and MAX. By default they may "
            "in a database.",
            only_for="relations",
        ),
    ]
    constants: Annotated[
        bool | None,
        Option(FLAG, "Whether relational rules may name constants.", only_for="relations"),
    ]
    inequality: Annotated[
        bool | None,
        Option(FLAG, "Whether relational rules may say x != y.", only_for="relations"),
    ]
    numbers: Annotated[
        bool | None,
        Option(FLAG, "Whether relational rules may compare numbers.", only_for="relations"),
    ]
    observed: Annotated[
        bool | None,
        Option(
            FLAG,
            "Whether relational rules may use the known facts of the target relation.",
            only_for="relations",
        ),
    ]


class FrameOptions(PositiveOption, total=False):
    """The options of `from_frame`."""

    target: Annotated[
        str | int | None,
        Option(
            CHECKED_LATER,
            "The column that holds the classes; by default the last one. In a database it is "
            "TABLE.COLUMN, and in other relational data it is a relation.",
            "COLUMN",
        ),
    ]
    ignore: Annotated["Columns", Option(COLUMNS, "The columns to leave out.", "COLUMNS")]
    nominal: Annotated[
        "Columns",
        Option(
            COLUMNS,
            'The columns whose numbers are only codes and have no order, or "all".',
            "COLUMNS",
        ),
    ]
    keep: Annotated[
        "Columns",
        Option(
            COLUMNS,
            "The columns to use exactly as they are written, even if they look like identifiers "
            "or have values that differ only in letter case.",
            "COLUMNS",
        ),
    ]
    dates: Annotated[
        str | None,
        Option(
            one_of("day-first", "month-first", "year-first"),
            "How to read an ambiguous date such as 01/04/2014.",
        ),
    ]


class ReadOptions(FrameOptions, ClauseFeatures, total=False):
    """The options of `load` and `parse`. Each overrides something that a reader would guess."""

    header: Annotated[bool | None, Option(FLAG, "Whether the first row names the columns.")]
    skip: Annotated[
        int | None, Option(whole_number(0), "How many lines to skip above the table.", "N")
    ]
    separator: Annotated[
        str | None,
        Option(
            CHECKED_LATER,
            "What separates the cells: one character, or comma, semicolon, tab, bar or space.",
            "MARK",
        ),
    ]
    decimal: Annotated[
        str | None, Option(one_of(".", ","), "The decimal mark: a point or a comma.", "MARK")
    ]
    sheet: Annotated[
        str | int | None, Option(CHECKED_LATER, "The sheet to read from an Excel file.", "NAME")
    ]
    encoding: Annotated[
        str | None, Option(CHECKED_LATER, "The file's text encoding; by default UTF-8.", "NAME")
    ]
    triples: Annotated[
        bool,
        Option(
            FLAG,
            "Read the table as a graph, with a subject, a relation and an object in each row.",
            default=False,
        ),
    ]
    world: Annotated[
        str | None,
        Option(
            one_of("open", "closed", "partial"),
            "Which unlisted atoms of the target relation are negative examples: none (open), all "
            "(closed), or those whose first argument has a positive example (partial).",
        ),
    ]


# Parts of several searches


class BiasOptions(PositiveOption, total=False):
    """What every search takes, in the estimators too."""

    max_conditions: Annotated[
        int | None,
        Option(
            whole_number(0),
            "The most conditions that one rule may have. By default it is 10 on relations, 2 where "
            "every short rule is tried (optimal lists and rule sets with errors), and otherwise "
            "unlimited.",
            "N",
        ),
    ]
    negation: Annotated[
        bool | None,
        Option(
            FLAG,
            "Whether rules may use != on a table, or NOT on relations. By default only the "
            "methods best and optimal on a table do, unless the data's bias says otherwise.",
        ),
    ]
    extend: Annotated[
        "PathLike | None",
        Option(CHECKED_LATER, "Your own ASP constraints on what a rule may say.", "FILE.lp"),
    ]
    time_limit: Annotated[
        "float | Effort | None",
        Option(
            _SECONDS,
            "Search for at most this many seconds. Without it, a search stops after a fixed "
            "number of steps, so the same input always gives the same answer.",
            "SECONDS",
        ),
    ]


class SearchOptions(BiasOptions, ClauseFeatures, total=False):
    """What every search function takes."""

    max_variables: Annotated[
        int | None,
        Option(
            whole_number(1),
            "The most variables that one relational rule may have; by default 6.",
            "N",
            only_for="relations",
        ),
    ]
    asp: Annotated[
        "PathLike | None",
        Option(
            CHECKED_LATER,
            "A folder with your edited copy of the ASP programs, which then define the answer.",
            "DIR",
        ),
    ]


class CostOptions(TypedDict, total=False):
    cost: Annotated[
        "Cost | None",
        Option(
            CHECKED_LATER._replace(form="list"),
            "What a mistake on a row of each class costs: balanced, equal, or a number for each "
            "class, such as yes=10,no=1.",
            "COST",
        ),
    ]
    weight: Annotated[
        str | None,
        Option(
            CHECKED_LATER,
            "The column that gives each row's importance. Rules do not use that column.",
            "COLUMN",
            only_for="tables",
        ),
    ]
    weights: Annotated[
        "Sequence[float] | None",
        Option(CHECKED_LATER, "Each example's importance, as a list.", in_command=False),
    ]


class CoverageOption(TypedDict, total=False):
    min_coverage: Annotated[
        int | None,
        Option(whole_number(0), "The fewest examples that each rule must cover.", "N"),
    ]


class MeasureOptions(TypedDict, total=False):
    measure: Annotated[
        "str | Measure",
        Option(
            CHECKED_LATER,
            "How a rule is scored: laplace, precision, m-estimate, entropy, wracc, accuracy, f1 "
            "or foil. In Python it may also be your own function. The best rule for a numeric "
            "target has the measure impact, which is chosen by itself for a measurement.",
            "NAME",
            default="laplace",
        ),
    ]
    m: Annotated[
        float,
        Option(AMOUNT, "The weight of the prior in the measure m-estimate.", "M", default=2),
    ]


class BeamOption(TypedDict, total=False):
    beam: Annotated[
        int | None,
        Option(
            whole_number(1),
            "How many candidates Learn-One-Rule's beam search keeps at each level; by default 5.",
            "K",
        ),
    ]


class TraceOption(TypedDict, total=False):
    trace: Annotated[
        bool,
        Option(
            FLAG, "Show the beam search's candidates and scores, level by level.", default=False
        ),
    ]


class CutsOption(TypedDict, total=False):
    cuts: Annotated[
        int | None,
        Option(
            whole_number(1),
            "Try the thresholds at this many quantiles of each numeric column, in optimal lists "
            "and spaces of rule sets. By default a few thresholds are chosen from the data.",
            "N",
            only_for="tables",
        ),
    ]


class NJobsOption(TypedDict, total=False):
    n_jobs: Annotated[
        int | None,
        Option(
            _WORKERS,
            "How many workers share the search, as in scikit-learn; -1 uses all cores.",
            in_command=False,
        ),
    ]


class WorkerOptions(NJobsOption, total=False):
    jobs: Annotated[
        int | None,
        Option(_WORKERS, "How many workers share the search; -1 uses all cores.", "N"),
    ]
    progress: Annotated[
        "Progress | None",
        Option(
            FUNCTION,
            "A function that is called with each line of progress. When a relational program is "
            "learned, it is called with each better program and its cost.",
            in_command=False,
        ),
    ]


# Version spaces


class ErrorsOption(TypedDict, total=False):
    errors: Annotated[
        int | str | None,
        Option(
            _ERRORS,
            "How many examples a member may get wrong: a number N, min for the fewest possible, "
            "min+N, or min+P% for P percent of the examples more than that.",
            "ERRORS",
        ),
    ]


class TermsOption(TypedDict, total=False):
    terms: Annotated[
        int | None,
        Option(
            whole_number(1),
            "Make each member a set of up to this many rules, instead of a single rule.",
            "K",
        ),
    ]


class SpaceOptionsBesidesTerms(
    SearchOptions, ErrorsOption, CutsOption, CostOptions, WorkerOptions, total=False
):
    """`terms` stands apart, since it decides which type `version_space` returns."""

    where: Annotated[
        str | None,
        Option(
            CHECKED_LATER,
            "Keep only the members that satisfy this query, such as 'uses Wind AND NOT size > 2'. "
            "The tests are uses, has, covers, size, mistakes, generalizes and specializes.",
            "QUERY",
        ),
    ]
    max_nodes: Annotated[
        int | None,
        Option(
            whole_number(1),
            "The most nodes in the decision diagram that counts the members.",
            "N",
            only_for="tables",
        ),
    ]


class SpaceOptions(SpaceOptionsBesidesTerms, TermsOption, total=False):
    """The options of `version_space`."""


# Single rules


class RuleOptions(SearchOptions, MeasureOptions, CoverageOption, CostOptions, total=False):
    """What every search for a single rule takes."""


class BestRuleOptions(RuleOptions, total=False):
    """The options of `best_rule`."""

    top: Annotated[
        int,
        Option(
            whole_number(1),
            "How many of the best rules to give. No two of them cover the same rows.",
            "N",
            default=1,
        ),
    ]
    distinct: Annotated[
        bool,
        Option(
            FLAG,
            "With `top`, give only rules that share at most half of their rows with any better "
            "one.",
            default=False,
        ),
    ]
    lowest: Annotated[
        bool,
        Option(
            FLAG,
            "For a numeric target, look for the rows where it is low, and not where it is high.",
            default=False,
            only_for="tables",
        ),
    ]


class OneRuleOptions(RuleOptions, BeamOption, TraceOption, total=False):
    """The options of `learn_one_rule`."""


# Rule lists and programs


class MethodOption(TypedDict, total=False):
    method: Annotated[
        str,
        Option(
            CHECKED_LATER,
            "How to learn: best (accurate and short), covering (the textbook's sequential "
            "covering), smallest (the fewest rules that make no mistake) or, on a table, optimal "
            "(the least error plus a penalty for each rule).",
            "NAME",
            default="best",
        ),
    ]


class MaxRulesOption(TypedDict, total=False):
    max_rules: Annotated[
        int | None, Option(whole_number(0), "The most rules, not counting ELSE.", "N")
    ]


class ModelOptions(
    BiasOptions, MaxRulesOption, CoverageOption, BeamOption, CutsOption, total=False
):
    """What `learn_rules` and `RuleClassifier` both take."""

    price: Annotated[
        float | None,
        Option(
            AMOUNT,
            "The penalty for each rule. In a relational program it is a number of literals, by "
            "default 0. On a table it is a share of the rows, for the method optimal; by default "
            "0.01.",
            "P",
        ),
    ]
    min_recall: Annotated[
        float | None,
        Option(
            _SHARE,
            "For two classes, look for the most precise list that finds at least this share of "
            "the positive rows in training.",
            "R",
            only_for="tables",
        ),
    ]
    max_flagged: Annotated[
        float | None,
        Option(
            _SHARE,
            "For two classes, look for the list with the most recall that predicts the positive "
            "class for at most this share of the training rows.",
            "F",
            only_for="tables",
        ),
    ]
    start: Annotated[
        "PathLike | RuleList | None",
        Option(
            _START,
            "A rule list to improve. The result is never worse on the training rows, and says "
            "which rules were kept, changed, added and dropped.",
            "RULES",
            only_for="tables",
        ),
    ]


class ProgramOptions(TypedDict, total=False):
    recursion: Annotated[
        bool | None,
        Option(FLAG, "Whether relational rules may call the target.", only_for="relations"),
    ]
    invent: Annotated[
        bool | None,
        Option(FLAG, "Whether a program may define one relation of its own.", only_for="relations"),
    ]
    noise: Annotated[
        bool,
        Option(
            FLAG,
            "Let a relational program make mistakes, and minimise its size plus its mistakes. For "
            "Aleph's files, cross-validation sets how much a literal costs.",
            default=False,
            only_for="relations",
        ),
    ]


class LearnOptions(
    MethodOption, ModelOptions, RuleOptions, TraceOption, ProgramOptions, WorkerOptions, total=False
):
    """The options of `learn_rules`."""

    folds: Annotated[
        int | None,
        Option(whole_number(2), "Also estimate accuracy by cross-validation on K folds.", "K"),
    ]


# The scikit-learn estimators


class NominalParameter(TypedDict, total=False):
    nominal: Annotated[
        "Columns",
        Option(
            CHECKED_LATER,
            "The columns whose numbers are only codes: names, positions from 0, a boolean mask, "
            'or "all".',
        ),
    ]


class RuleClassifierKeywords(ModelOptions, NJobsOption, NominalParameter, total=False):
    class_weight: Annotated[
        dict[int, float] | dict[str, float] | str | None,
        Option(CHECKED_LATER, 'What a mistake on each class costs: a dict, or "balanced".'),
    ]


class RuleClassifierParameters(MethodOption, RuleClassifierKeywords, total=False):
    """The parameters of `RuleClassifier`. Only `method` may be given by position."""


class SpaceClassifierKeywords(BiasOptions, TermsOption, CutsOption, NominalParameter, total=False):
    """The parameters of `VersionSpaceClassifier` that have their usual defaults."""


class SpaceClassifierParameters(ErrorsOption, SpaceClassifierKeywords, total=False):
    """The parameters of `VersionSpaceClassifier`."""
