"""Learn readable rules from examples, with proofs."""

from pyconcept.core.lazy import lazy_names

__version__ = "0.3.0"

# A name is imported when it is first used, which keeps start-up short. `__init__.pyi` lists the
# same names for type checkers.
_MODULES = {
    "api": ["best_rule", "learn_one_rule", "learn_rules", "version_space"],
    "errors": [
        "ConceptError",
        "DriftWarning",
        "InputError",
        "Interrupted",
        "LimitError",
        "NoAnswerError",
        "Place",
    ],
    "logic": ["Program", "Task"],
    "tables.attribute": ["Attribute"],
    "tables.bias": ["Bias"],
    "tables.column": ["Column"],
    "tables.condition": ["Condition"],
    "tables.dataset": ["Dataset"],
    "tables.hypothesis": ["Hypothesis"],
    "tables.rule": ["Rule"],
    "tables.rule_list": ["RuleList"],
    "tables.start": ["Revision"],
    "write.html.page": ["Page", "report"],
    "write.pictures": ["Picture", "plot"],
    "read.files": ["from_frame", "load", "parse"],
    "search.measures": ["Measure", "monotone"],
    "core.claim": ["Claim"],
    "core.finding": ["Finding"],
    "core.groups": ["GroupScore"],
    "core.scorecard": ["Record", "Scorecard", "Validation"],
    "core.result": ["RuleResult"],
    "core.segments": ["ImpactResult", "Segment"],
    "spaces.answers": ["ExplainedVerdict", "Query", "Usage", "Verdict"],
    "spaces.clauses.space": ["ClauseSpace"],
    "spaces.rule_sets.reliance": ["Reliance"],
    "spaces.rule_sets.base": ["Disjunction"],
    "spaces.rule_sets.space": ["DisjunctiveSpace"],
    "spaces.clauses.set_space": ["ClauseSetSpace"],
    "spaces.conjunctions.space": ["VersionSpace"],
    "spaces.conjunctions.trace": ["Change", "Trace", "TraceStep"],
    "spaces.explanations": ["Explanation"],
    "spaces.listing": ["Listing", "Prefix"],
}
__getattr__, __dir__ = lazy_names(__name__, _MODULES)
__all__ = __dir__()


def load_ipython_extension(shell: object) -> None:
    """Add the cell magic `%%concept`. IPython calls this on `%load_ext pyconcept`."""
    from pyconcept.editor.magic import register

    register(shell)


def _unpickle_rules(text: str) -> object:
    """Return the rules that a saved text holds. Pickles name this function, so it never moves."""
    return __getattr__("parse")(text, rules=True)  # type: ignore[operator]
