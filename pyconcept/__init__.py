"""Learn readable rules from examples, with proofs."""

from importlib import import_module

__version__ = "0.1.0"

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
    ],
    "logic": ["Program", "Task"],
    "tables.attribute": ["Attribute"],
    "tables.bias": ["Bias"],
    "tables.condition": ["Condition"],
    "tables.dataset": ["Dataset"],
    "tables.hypothesis": ["Hypothesis"],
    "tables.rule": ["Rule"],
    "tables.rule_list": ["RuleList"],
    "write.pictures": ["plot"],
    "read.files": ["from_frame", "load", "parse"],
    "search.measures": ["Measure", "monotone"],
    "core.result": ["RuleResult"],
    "spaces.conjunctions.space": ["VersionSpace"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'pyconcept' has no attribute {name!r}")
    return getattr(import_module(f"pyconcept.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
