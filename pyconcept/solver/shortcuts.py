"""The shortcuts: Python code that finds an answer faster by assuming what some programs mean.

Each shortcut names the programs in `asp/` whose meaning it assumes. When a researcher edits one of
those, `Strategy.allows` turns the shortcut off, and clingo answers from the edited programs.
Shortcuts that do not depend on the edit stay on.
"""

from typing import NamedTuple


class Shortcut(NamedTuple):
    """What a shortcut does, and the programs that must be unedited for it to be right."""

    description: str
    assumes: tuple[str, ...]


# Rules

TABLE_CONJUNCTIONS = Shortcut(
    "Python lists the conjunctions that a table's bias allows, and works out the rows of each.",
    ("hypothesis", "coverage", "vocabulary", "bias", "excluded"),
)
RULE_RANKING = Shortcut(
    "Python ranks single rules by their measure, and skips those that can't be among the best.",
    ("best_rule", "candidate"),
)


# Version spaces

_MEMBER_PROGRAMS = ("hypothesis", "coverage", "consistent", "vocabulary", "bias")

SPACE_PRESOLVE = Shortcut(
    "Python drops the conditions and examples that can't matter, merges bounds that nothing tells "
    "apart, works out what a conjunction covers, and counts with a decision diagram.",
    (*_MEMBER_PROGRAMS, "probe", "votes", "where", "where_conjunction", "simplest"),
)
BOUNDARY_PRESOLVE = Shortcut(
    "S and G are found in the presolved problem, and G in independent parts where it has some.",
    (*SPACE_PRESOLVE.assumes, "general", "generality", "most_general", "most_specific"),
)
CLAUSE_SPACE_SEARCH = Shortcut(
    "Python searches for the clauses that fit, and skips those that miss too many positives.",
    ("clause", "completion", "clause_coverage", "candidate", "consistent", "where"),
)
TEACHING_SEARCH = Shortcut(
    "Examples that rule out the same hypotheses are grouped, and HiGHS may choose among them.",
    ("teaching",),
)
QUERY_CONNECTIVES = Shortcut(
    "Python evaluates the AND, OR and NOT of a query on clauses or rule sets.", ("where",)
)


# Rule sets, optimal lists and smallest sets on tables

# Listing terms in Python also merges and drops some, so it assumes the program that combines them.
_TERM_PROGRAMS = ("hypothesis", "coverage", "vocabulary", "bias", "excluded")

RULE_SET_TERMS = Shortcut(
    "Python lists the terms of rule sets, and merges those that cover the same rows.",
    (*_TERM_PROGRAMS, "terms"),
)
RULE_SET_PATTERNS = Shortcut(
    "Terms that are too many to list are held as one version space for each set of positives.",
    (*RULE_SET_TERMS.assumes, *SPACE_PRESOLVE.assumes, "patterns"),
)
RULE_SET_SEARCH = Shortcut("Branch and bound combines terms into rule sets.", ("terms",))
LIST_TERMS = Shortcut(
    "Python lists the bodies for an optimal list, and merges those that cover the same rows.",
    (*_TERM_PROGRAMS, "optimal_list"),
)
LIST_SEARCH = Shortcut("Branch and bound finds the optimal list.", ("optimal_list",))
CONSTRAINT_GENERATION = Shortcut(
    "Python bounds the smallest set from both sides, and shows clingo only some of the rows.",
    (*_TERM_PROGRAMS, "smallest"),
)


# Relations

_CLAUSE_PROGRAMS = ("clause", "completion", "clause_coverage")

CLAUSE_ENUMERATION = Shortcut(
    "Python lists the clauses that the bias allows, and works out the examples that each covers.",
    _CLAUSE_PROGRAMS,
)
PROGRAM_SEARCH = Shortcut(
    "Python skips the clauses that can't be in a cheapest program, and learns recursive programs.",
    (*_CLAUSE_PROGRAMS, "program"),
)
COUNTED_NEGATIVES = Shortcut(
    "The search for one rule counts the negatives of a large world, and does not list them.",
    (*_CLAUSE_PROGRAMS, "candidate", "best_rule"),
)
FIRST_RULES = Shortcut(
    "On a database, the search for one rule starts from the rules of a beam search.",
    COUNTED_NEGATIVES.assumes,
)
LONGER_RULES = Shortcut(
    "Under edited programs, stand-ins for the longer rules prove a program without listing them.",
    ("longer_rules",),
)
