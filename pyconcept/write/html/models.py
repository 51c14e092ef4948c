"""The content of a report on a rule list, a relational program, or the best single rules.

`page.py` calls `model_contents` or `result_contents`, and puts the result in a page. A model's
report is made from a `Scorecard`. If the user gave none, that of the training data is rebuilt from
the coverage counts that the model keeps. `rules.py` then draws the table of rules, and `results.py`
the sections on how well they do.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pyconcept.core.claim import Claim
from pyconcept.core.groups import Rate
from pyconcept.core.result import RuleResult
from pyconcept.core.scorecard import Rank, Record, Scorecard
from pyconcept.core.segments import ImpactResult, _amount
from pyconcept.core.statistics import percent
from pyconcept.core.text import counted
from pyconcept.read.leakage import LEAK_WARNING
from pyconcept.tables.rule import Rule
from pyconcept.tables.rule_list import RuleList
from pyconcept.write.html import results
from pyconcept.write.html.bars import Bar, BarChart
from pyconcept.write.html.markup import (
    Contents,
    Html,
    KeyFigure,
    caption,
    joined,
    key_figures,
    paragraphs,
    section,
    table,
    tag,
    with_small_print,
)
from pyconcept.write.html.results import Wording
from pyconcept.write.html.rules import RuleRow, body_words, rule_words, rules_table

if TYPE_CHECKING:
    from pyconcept.logic import Program

_POSITIVE = "that are positive"
_NOT_PROVED = "Nothing is proved: a heuristic search found these rules, so better ones may exist."
_NOT_SEARCHED = "Nothing is proved: these rules were given, and were only applied to the data."
_MEASURES = {
    "laplace": ", which favours a high rate, with a small penalty for covering few rows",
    "m-estimate": ", which favours a high rate, with a penalty for covering few rows",
    "precision": ", which is the rate alone",
    "wracc": ", which favours rules that cover many rows at a rate well above the base rate",
    "f1": ", which balances the rate against the share of the class that is found",
}


def model_contents(model: RuleList | Program, score: Scorecard | None) -> Contents:
    """Return the report on a model: on the data of `score`, or else on its training data."""
    if isinstance(model, RuleList):
        training = _list_training(model)
        card = score or training
        target = model.target
        rows = list(_list_rows(model, card))
        positive = f"{target} = {card and card.positive}"
        words = Wording("rows", f"rows with {positive}", f"have {positive}")
        how = "Read from the top. The first rule that matches a row decides its class."
    else:
        training = _program_training(model)
        card = score or training
        outcome = model.schema.outcome
        target = outcome.labels[0] if outcome else (model.target or ("nothing", 0))[0]
        rows = list(_program_rows(model, card))
        words = Wording("examples", "positive examples", "are positive")
        how = "An example is flagged if any rule applies to it, so two rules may share examples."

    parts = [_summary(model, card, words, is_training=score is None)]
    leaks = [note for note in model.notes if LEAK_WARNING in note]
    parts.append(paragraphs([*leaks, *(score.notes if score else ())], "warning"))
    claim = str(model.claim)
    # Such notes give the operating point, or say what became of a starting list.
    notes = paragraphs(note for note in model.notes if note != claim and note not in leaks)
    parts.append(section("The rules", tag("p", how), rules_table(rows, words.noun), notes))
    if model.validation:
        parts.append(results.validation_section(training, model.validation, words))
    if card and card.groups:
        parts.append(results.groups_section(card, words))
    if card:
        parts.append(
            results.confusion_section(card, words, "Mistakes" if score else "Mistakes in training")
        )
    if model.claim == Claim():
        claim = _NOT_SEARCHED if score else _NOT_PROVED
    parts += [section("What was proved", tag("p", claim)), _exact_form(model, score is not None)]
    title = f"How the rules for {target} perform" if score else f"Rules that predict {target}"
    return Contents(title, joined(*parts))


def _summary(
    model: RuleList | Program, card: Scorecard | None, words: Wording, *, is_training: bool
) -> Html:
    """Return the opening sentences and the key figures, which are held-out ones if possible."""
    if card is None:
        return tag("p", "These rules have not been counted on any data.", kind="lead")
    rules = f"{counted(len(model), 'rule')} {'was' if len(model) == 1 else 'were'}"
    text = f"{rules} {'learned from' if is_training else 'applied to'} {card.total:,} {words.noun}."
    if card.positive is not None:
        positives = card._rows_of(card.positive)
        text += f" Of those, {positives:,} ({percent(positives / card.total)}) "
        text += f"{words.are_positive}. The aim is to flag them."
    if not is_training:
        left_out = f"The figures leave out {counted(card.unlabelled, 'row')} with no class."
        small_print = left_out if card.unlabelled else ""
    elif model.validation:
        card = model.validation._pooled
        small_print = f"These figures are for held-out {words.noun}; see Validation below."
    else:
        small_print = (
            f"These figures are for the {words.noun} that the rules were learned from. They were "
            "not validated, and on new data they are likely to be worse."
        )
    figures = results.key_figures(card, words)
    return joined(tag("p", text, kind="lead"), figures, small_print and caption(small_print))


def _exact_form(answer: RuleList | Program | RuleResult[Any], is_scored: bool = False) -> Html:
    """Return the notebook's display, which has the rules as the command prints them."""
    display = tag("div", Html(answer._repr_html_()), kind="exact")
    counts = caption("Any counts here are those of the data that the rules were learned from.")
    return section("The rules in exact form", display, counts if is_scored else "")


# Rule lists


def list_table(rules: RuleList) -> Html:
    """Return a list's rules in words, with their rates on its training rows."""
    return rules_table(list(_list_rows(rules, _list_training(rules))), "rows")


def _list_training(rules: RuleList) -> Scorecard | None:
    """Return the list's scorecard on its training rows, from its coverage counts."""
    if (records := rules._records) is None:
        return None
    class_counts = [Counter(dict(zip(records.classes, row, strict=True))) for row in records.rows]
    card = Scorecard._of(rules._heads(), rules._labels, class_counts, records.total)
    positive = records.classes[0] if len(records.classes) == 2 else None
    ranks = tuple(map(Rank, rules._estimates(), class_counts))
    return replace(card, positive=positive, _ranks=ranks)


def _list_rows(rules: RuleList, card: Scorecard | None) -> Iterator[RuleRow]:
    """Yield each rule of a list in words, and last its default, with any rates from `card`."""
    conclusion = joined(tag("b", rules.target), " is ", tag("b", rules.default))
    default = joined("Otherwise, " if rules.rules else "Always, ", conclusion, ".")
    for k, label in enumerate(rules._labels):
        if label is None:  # there is no ELSE
            continue
        row = RuleRow(str(k + 1), rule_words(rules[k])) if k < len(rules) else RuleRow("", default)
        if card is None:
            yield row
            continue
        _, right, wrong = card.records[k]
        shown = card.positive or label  # of two classes, every rule shows the positive one
        rate = Rate(right if shown == label else wrong, right + wrong)
        overall = card._rows_of(shown) / card.total
        yield row._replace(rate=rate, counted=f"with {rules.target} = {shown}", overall=overall)


# Relational programs


def _program_training(program: Program) -> Scorecard | None:
    """Return the program's scorecard on its training examples, from its coverage counts."""
    if not (decided := program._provenance.decided):
        return None
    labels = [*["positive"] * len(program), "negative"]
    class_counts = [
        Counter(positive=counts.positives, negative=counts.negatives) for counts in decided
    ]
    card = Scorecard._of(labels, labels, class_counts, sum(map(sum, decided)))
    own = (rule for rule in program if rule.head.signature == program.target)
    covered = (Record(str(rule), rule.correct or 0, rule.wrong or 0) for rule in own)
    ranks = tuple(map(Rank, program._estimates(), class_counts))
    return replace(card, records=(*covered, card.records[-1]), positive="positive", _ranks=ranks)


def _program_rows(program: Program, card: Scorecard | None) -> Iterator[RuleRow]:
    """Yield a program's rules, then a row for no rule, and then its background rules."""
    records = iter(card.records if card else ())
    overall = card._rows_of("positive") / card.total if card else None
    for number, rule in enumerate(program, 1):
        row = RuleRow(str(number), rule_words(rule, program.schema), None, _POSITIVE, overall)
        if rule.head.signature == program.target and (record := next(records, None)):
            row = row._replace(rate=Rate(record.correct, record.correct + record.wrong))
        yield row
    if record := next(records, None):
        rate = Rate(record.wrong, record.correct + record.wrong)
        yield RuleRow("", joined("No rule applies."), rate, _POSITIVE, overall)
    for rule in program.background:
        yield RuleRow("", joined("Given: ", rule_words(rule)))


# Single rules


def result_contents(result: RuleResult[Any]) -> Contents:
    """Return the report on the rules that `best_rule` or `learn_one_rule` found."""
    best = result.rule
    several = len(result.ranked) > 1
    target = best.target if isinstance(best, Rule) else best.head.relation
    if isinstance(result, ImpactResult):
        title = f"{'Segments' if several else 'The segment'} with {best.label} {target}"
        opening = _impact_summary(result)
        listed = _impact_table(result)
    else:
        title = f"The best {'rules' if several else 'rule'} for {target}"
        noun = "rows" if isinstance(best, Rule) else "examples"
        rows = list(_finding_rows(result))
        opening = _finding_summary(result, rows[0], noun)
        listed = rules_table(rows, noun)
    claim, *doubts = result.remarks()
    how = f"Rules are ranked by {result.measure}{_MEASURES.get(result.measure, '')}."
    how += " Each rule stands alone, so two may cover the same rows." if several else ""
    parts: Iterable[object] = (
        opening,
        paragraphs(doubts, "warning"),
        section(
            "The rules" if several else "The rule",
            tag("p", how),
            listed,
            caption(
                "A search favours rules that were lucky in this data. The figures do not allow "
                "for that, so confirm a finding on new data."
            ),
        ),
        section("What was proved", tag("p", claim)),
        _exact_form(result),
    )
    return Contents(title, joined(*parts))


def _finding_rows(result: RuleResult[Any]) -> Iterator[RuleRow]:
    """Yield each of the best rules in words, with its rate."""
    for number, (rule, found) in enumerate(zip(result.rules, result.findings, strict=True), 1):
        having = f"with {rule.target} = {rule.label}" if isinstance(rule, Rule) else _POSITIVE
        rate = Rate(found.p, found.p + found.n)
        yield RuleRow(str(number), rule_words(rule), rate, having, found.base_rate)


def _finding_summary(result: RuleResult[Any], best: RuleRow, noun: str) -> Html:
    """Return the best rule in words, with its key figures."""
    found = result.findings[0]
    figures = [
        KeyFigure(
            "Coverage",
            f"{found.p + found.n:,}",
            f"of the {found.P + found.N:,} {noun} match the rule",
        ),
        KeyFigure("Rate", percent(found.rate), f"of those are {noun} {best.counted}"),
        KeyFigure("Base rate", percent(found.base_rate), f"is that share among all {noun}"),
        KeyFigure("Lift", f"{found.lift:.2f}×", "is the rate divided by the base rate"),
    ]
    return joined(tag("p", best.words, kind="lead"), key_figures(figures))


def _segment_words(rule: Rule) -> Html:
    return joined("Rows where ", body_words(rule.conditions), ".")


def _excess(result: ImpactResult[Rule]) -> str:
    return "excess" if result.score > 0 else "shortfall"


def _impact_summary(result: ImpactResult[Rule]) -> Html:
    """Return the best segment of a numeric target in words, with its key figures."""
    best, target = result.segments[0], result.rule.target
    figures = [
        KeyFigure(
            "Coverage", f"{best.rows:,}", f"of the {best.all_rows:,} rows are in this segment"
        ),
        KeyFigure("Mean", _amount(best.mean), f"is their mean {target}"),
        KeyFigure("Overall mean", _amount(best.overall_mean), f"is the mean {target} of all rows"),
        KeyFigure("Share", percent(best.share), f"of the total {_excess(result)} comes from them"),
    ]
    lead = joined(
        "The greatest impact is that of the rows where ", body_words(result.rule.conditions), "."
    )
    return joined(tag("p", lead, kind="lead"), key_figures(figures))


def _impact_table(result: ImpactResult[Rule]) -> Html:
    """Return the table of segments, with a chart of their means."""
    bars = [Bar(segment.mean, segment.overall_mean) for segment in result.segments]
    chart, excess = BarChart(bars, _amount), _excess(result)
    rows = (
        [
            k + 1,
            _segment_words(result.rules[k]),
            f"{segment.rows:,}",
            with_small_print(_amount(segment.impact), f"{percent(segment.share)} of the {excess}"),
            _amount(segment.mean),
            chart.draw(bars[k]),
        ]
        for k, segment in enumerate(result.segments)
    )
    header = ["", "Segment", "Rows", "Impact", "Mean", chart.axis()]
    return joined(
        table(header, rows, ["position", "words", "number", "number", "number", "chart"]),
        caption(
            f"Each bar is a segment's mean {result.rule.target}, and the dashed line is the mean "
            "of all rows. The impact is the segment's rows times the difference of those means. "
            f"The total {excess} is the sum of the amounts by which rows are "
            f"{'above' if result.score > 0 else 'below'} the overall mean."
        ),
    )
