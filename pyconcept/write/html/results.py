"""The parts of a report that say how well a model does: overall, on held-out rows, and by group.

They are made from scorecards, so rule lists and relational programs share them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pyconcept.core.groups import NO_VALUE, GroupScore, Rate
from pyconcept.core.scorecard import Scorecard, Validation
from pyconcept.core.statistics import percent
from pyconcept.write.html import markup
from pyconcept.write.html.bars import Bar, BarChart, as_percent
from pyconcept.write.html.markup import Html, KeyFigure, caption, joined, section, table, tag

_MOST_CLASSES = 12  # in a confusion matrix that still fits the page


class Wording(NamedTuple):
    """How a report speaks of the examples."""

    noun: str  # "rows" or "examples"
    positives: str  # such as "rows with Unpaid = yes"
    are_positive: str  # such as "have Unpaid = yes"


def _meanings(words: Wording) -> dict[str, tuple[str, str]]:
    """Return, for each rate, what it is a share of and what is true of that share."""
    return {
        "flag_rate": (f"of all {words.noun}", "are flagged"),
        "recall": (f"of the {words.positives}", "are flagged"),
        "precision": (f"of the flagged {words.noun}", words.are_positive),
        "accuracy": (f"of all {words.noun}", "get the right class"),
    }


def _rates(card: Scorecard) -> dict[str, Rate]:
    return GroupScore._of(card.confusion, card.positive)._rates


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def key_figures(card: Scorecard, words: Wording) -> Html:
    """Return the main rates of a scorecard, in large print."""
    meanings = _meanings(words)
    figures = [
        KeyFigure(_title(name), percent(rate.hits / rate.rows), " ".join(meanings[name]))
        for name, rate in _rates(card).items()
        if rate.rows
    ]
    if card.positive is None:
        commonest = max(map(card._rows_of, card.classes)) / card.total
        figures.append(
            KeyFigure(
                "Baseline", percent(commonest), "would be right if all got the commonest class"
            )
        )
    return markup.key_figures(figures)


def validation_section(training: Scorecard | None, validation: Validation, words: Wording) -> Html:
    """Return the held-out results, beside those on the training rows if they are known."""
    held_out, meanings = _rates(validation._pooled), _meanings(words)
    fitted = _rates(training) if training and training.positive == validation.positive else {}
    rows: list[list[object]] = [
        [
            _title(name),
            _cell(rate),
            _cell(fitted.get(name)),
            "Share {} that {}".format(*meanings[name]),
        ]
        for name, rate in held_out.items()
    ]
    if validation.auc is not None:
        meaning = "How well the rules rank by risk: 0.5 is chance, and 1 is perfect"
        own = f"{training.auc:.3f}" if fitted and training and training.auc is not None else ""
        rows.append(["AUC", f"{validation.auc:.3f}", own, meaning])
    folds = len(validation.cards)
    return section(
        "Validation",
        tag(
            "p",
            f"The {words.noun} were split into {folds} parts. Each part was held out in turn, and "
            f"predicted by rules learned from the others ({folds}-fold cross-validation). The "
            "held-out figures are the ones to expect on new data of the same kind.",
        ),
        table(["", "Held out", "In training", "Meaning"], rows, ["", "number", "number", "soft"]),
        caption(
            "The ranges are 95% intervals. Always predicting the commonest class of training has a "
            f"held-out accuracy of {percent(validation.baseline)}."
        ),
    )


def _cell(rate: Rate | None) -> Html:
    """Return a rate as a percentage with its interval."""
    if rate is None or rate.interval is None:
        return joined("" if rate is None else "none")
    span = " to ".join(map(percent, rate.interval))
    return markup.with_small_print(percent(rate.hits / rate.rows), span)


def confusion_section(card: Scorecard, words: Wording, title: str) -> Html:
    """Return the confusion matrix, and the cost of the mistakes if there are costs."""
    classes = sorted(card.classes, key=lambda label: label != card.positive)
    mistakes = f"The rules make mistakes on {card.mistakes:,} of {card.total:,} {words.noun}."
    parts = [tag("p", mistakes if card.mistakes else "The rules make no mistakes.")]
    if len(classes) <= _MOST_CLASSES:
        predicted = [*classes, None] if card.unmatched else classes
        header = ["", *("No rule matches" if c is None else f"Predicted {c}" for c in predicted)]
        rows = (
            [joined("Really ", tag("b", actual))]
            + [f"{card.confusion[actual, said]:,}" for said in predicted]
            for actual in classes
        )
        matrix = table(header, rows, ["words", *["number"] * len(predicted)])
        parts.append(tag("div", matrix, kind="narrow"))
    if card.cost is not None:
        parts.append(tag("p", f"{card.detection_lines()[-1]}."))
    return section(title, *parts)


def groups_section(card: Scorecard, words: Wording) -> Html:
    """Return each group's rates, with a chart of the first one against that of all examples."""
    rates = {value: group._rates for value, group in card.groups.items()}
    names = list(next(iter(rates.values())))
    first = [own[names[0]] for own in rates.values()]
    overall = sum(rate.hits for rate in first) / sum(rate.rows for rate in first)
    bars = [Bar(rate.hits / rate.rows, overall, rate.interval) for rate in first]
    chart = BarChart(bars, as_percent)

    def lines() -> Iterator[list[object]]:
        for (value, own), bar in zip(rates.items(), bars, strict=True):
            charted, *others = map(_cell, own.values())
            name = "(missing)" if value == NO_VALUE else tag("b", value)
            total = f"{card.groups[value].total:,}"
            yield [name, total, charted, chart.draw(bar), *others]

    header = [card.by, words.noun.capitalize(), _title(names[0]), chart.axis()]
    kinds = ["words", "number", "number", "chart", *["number"] * (len(names) - 1)]
    return section(
        f"Results by {card.by}",
        table([*header, *map(_title, names[1:])], lines(), kinds),
        caption(
            f"The bars show each group's {_title(names[0]).lower()}, and the dashed line that of "
            f"all {words.noun}. The ranges are 95% intervals: a difference between two groups "
            "whose ranges overlap widely may be due to chance."
        ),
    )
