"""What `rule`, `learn` and `score` print, for both tables and relations.

Everything but the rules themselves is printed as a comment, so the output of `rule` and `learn` can
be saved and read back as rules. Advice goes into the report's notes, for standard error.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pyconcept.core.groups import NO_VALUE
from pyconcept.core.learned import LearnedModel
from pyconcept.core.text import counted, show, show_name
from pyconcept.write.report import Report, aligned

if TYPE_CHECKING:
    from pyconcept.core.result import RuleResult
    from pyconcept.core.scorecard import Scorecard

_TRACE_LIMIT = 20  # candidates that are shown at each level
# A rule is narrow if it covers at most these shares of all rows, and of its own class's rows.
_FEW_OF_ALL, _FEW_OF_CLASS = 0.05, 0.2
_LARGE_TABLE = 500  # rows, from which a narrow rule gets advice
_PURITY_MEASURES = ("laplace", "precision", "m-estimate", "entropy")
_NEAR_COPIES = "Some of these rules share most of their rows. For different ones, add --distinct."


def level_lines(result: RuleResult[Any], limit: int | None) -> Iterator[str]:
    """Yield the candidates at each level of a beam search, best first. A limit of 0 shows all."""
    limit = _TRACE_LIMIT if limit is None else limit
    for depth, level in enumerate(result.levels):
        shown = [s for k, s in enumerate(level) if not limit or k < limit or s.kept]
        how_many = f", {len(shown)} shown" if len(shown) < len(level) else ""
        yield f"# Level {depth}: {counted(len(level), 'candidate')}{how_many}; * stays in the beam"
        rows = []
        for rule, score, kept, bindings, _ in shown:
            counts = [f"right on {rule.correct:,} of {rule.correct + rule.wrong:,}"]
            counts += [str(bindings)] if bindings else []
            rows.append(["*" if kept else " ", f"{score:.4f}", *counts, str(rule)])
        yield from aligned(rows, "#   ")


def rule_report(result: RuleResult[Any], limit: int | None) -> Report:
    """Return the output of `rule`: any trace, the rules, and what is claimed of them."""
    remarks = (f"# {line}" for line in (*result.claim.lines(), *result.remarks()[1:]))
    lines = [*level_lines(result, limit), *str(result).split("\n"), *remarks]
    copies = [_NEAR_COPIES] if result.near_copies else []
    notes = [*result.claim.notes, *copies, *_advice_if_narrow(result)]
    return Report(lines, result.to_json(), notes)


def _advice_if_narrow(result: RuleResult[Any]) -> list[str]:
    """Return advice if a measure that favours pure rules has found a tiny part of a table."""
    if result.measure not in _PURITY_MEASURES or not result.findings:
        return []
    p, n, P, N, _ = result.findings[0]
    is_narrow = p + n <= _FEW_OF_ALL * (P + N) and p <= _FEW_OF_CLASS * P
    if P + N < _LARGE_TABLE or not is_narrow:
        return []
    return [
        f"The best rule covers only {p + n:,} of {P + N:,} rows, because the measure "
        f"{result.measure} favours pure rules. For broad ones, use --measure wracc."
    ]


def model_report(model: LearnedModel[Any], limit: int | None, export: str | None) -> Report:
    """Return the output of `learn`: any trace and the model, or its `export` to a language."""
    if export:
        lines = model._saved(export).splitlines()
        text = model.export(export)
        notes = model.claim.notes
        if text.splitlines() == lines:  # it has no comments, so the remarks become notes
            notes = [*(remark.strip() for remark in model._remarks("")), *notes]
        return Report(lines, model.to_json() | {"export": text}, notes)
    lines = []
    for number, result in enumerate(model.trace, 1):
        lines += [f"# Search {number}", *level_lines(result, limit)]
        lines += [f"# Rule {number} is {result.rule}; its rows are removed.", ""]
    return Report([*lines, *model._lines(), *model._remarks()], model.to_json(), model.claim.notes)


def score_lines(card: Scorecard) -> Iterator[str]:
    """Yield the output of `score`: the accuracy, the confusion table, the rules and any groups."""
    from pyconcept.tables.rule import rule_name

    columns = [*card.classes, None] if card.unmatched else card.classes
    counts = (
        [show(actual), *(f"{card.confusion[actual, predicted]:,}" for predicted in columns)]
        for actual in card.classes
    )
    rules = (
        [rule_name(k, len(card.records) - 1), f"{correct + wrong:,}", f"{wrong:,}", text]
        for k, (text, correct, wrong) in enumerate(card.records)
    )
    yield from (*str(card).splitlines(), *card.detection_lines(), "")
    yield from aligned([["actual \\ predicted", *map(show, columns)], *counts], "")
    yield ""
    yield from aligned([["rule", "covers", "mistakes", ""], *rules], "")
    if card.groups:
        yield from ("", *_group_lines(card), "Each range in brackets is a 95% interval.")


def _group_lines(card: Scorecard) -> list[str]:
    """Return the table of `score --by`, with a line for each group."""
    rates = {value: group._rates for value, group in card.groups.items()}
    names = (name.replace("_", " ") for name in next(iter(rates.values())))
    rows = (
        [
            show(None if value == NO_VALUE else value),
            f"{group.total:,}",
            *map(str, rates[value].values()),
        ]
        for value, group in card.groups.items()
    )
    return aligned([[show_name(card.by or ""), "total", *names], *rows], "")
