"""`report`, which turns any answer into one HTML page that needs no other file and has no script.

The content comes from `models.py` or `spaces.py`. This module adds the title, the style, and the
closing lines that say how the answer was made.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyconcept
from pyconcept.core.learned import LearnedModel
from pyconcept.core.result import RuleResult
from pyconcept.core.scorecard import Scorecard
from pyconcept.errors import InputError
from pyconcept.spaces.base import Space
from pyconcept.write.html.markup import Contents, Html, joined, section, tag
from pyconcept.write.html.models import model_contents, result_contents
from pyconcept.write.report import write_whole

if TYPE_CHECKING:
    from pyconcept.logic import Program
    from pyconcept.tables.rule_list import RuleList

# A second barrier behind escaping: the browser is told to run nothing and to load nothing.
_HEAD = Html(
    '<meta charset="utf-8">\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
)


class Page:
    """A report, as `report` returns it. `str(page)` is its HTML, and a notebook shows it."""

    def __init__(self, contents: Contents, about: Mapping[str, object]) -> None:
        today = date.today()
        source = f" · {about['Data']}" if "Data" in about else ""
        made = f"{today.day} {today:%B %Y}{source}"
        lines = {**about, "Made with": f"pyconcept {pyconcept.__version__}"}
        listed = (joined(tag("dt", name), tag("dd", value)) for name, value in lines.items())
        style = Html(Path(__file__).with_name("style.css").read_text("utf-8"))
        head = tag("head", _HEAD, tag("title", contents.title), tag("style", style))
        main = tag(
            "main",
            tag("header", tag("h1", contents.title), tag("p", made)),
            contents.body,
            section("How this was made", tag("dl", *listed)),
        )
        self._html = f"<!DOCTYPE html>\n{tag('html', head, tag('body', main), lang='en')}\n"

    def __str__(self) -> str:
        return self._html

    def _repr_html_(self) -> str:
        """Return the page in a frame, so that its style stays out of the notebook."""
        return tag("iframe", srcdoc=self._html, width="100%", height=700, style="border: 0")


def report(
    answer: RuleList | Program | RuleResult[Any] | Space[Any, Any, Any],
    path: str | os.PathLike[str] | None = None,
    *,
    score: Scorecard | None = None,
    title: str | None = None,
    about: Mapping[str, object] | None = None,
) -> Page:
    """Describe an answer on one self-contained HTML page, for a reader who will not run the code.

    Parameters
    ----------
    answer : RuleList, Program, RuleResult or version space
        What `learn_rules`, `best_rule`, `learn_one_rule` or `version_space` returned, or rules
        from `load`.
    path : str or path, optional
        A file to write the page to.
    score : Scorecard, optional
        What the model's `score` returned. The page then describes that data and its groups, in
        place of the training data.
    title : str, optional
        The page's heading. By default it names the target.
    about : dict, optional
        Lines for the end of the page that say how the answer was made, such as
        ``{"Data": "orders.csv", "Options": options}``.

    Returns
    -------
    Page
        The page. `str` gives its HTML, and a notebook shows it.

    Examples
    --------
    >>> import pyconcept as pc
    >>> rules = pc.parse("IF Amount > 100 THEN Late = yes\\nELSE Late = no")
    >>> "<b>Amount</b> is over <b>100</b>" in str(pc.report(rules))
    True
    """
    contents = contents_of(answer, score)
    page = Page(contents._replace(title=title or contents.title), about or {})
    if path is not None:
        write_whole(path, str(page))
    return page


def contents_of(answer: Any, score: Scorecard | None, printed: Sequence[str] = ()) -> Contents:
    """Return a page's own part. `printed` is what the command printed about a version space."""
    if score is not None and not (isinstance(answer, LearnedModel) and _is_score_of(score, answer)):
        raise InputError("the score is not of these rules", "Give score=rules.score(data).")
    if isinstance(answer, Space):
        from pyconcept.write.html.spaces import space_contents

        return space_contents(answer, printed)  # type: ignore[arg-type]
    if isinstance(answer, RuleResult):
        return result_contents(answer)
    if isinstance(answer, LearnedModel):
        return model_contents(answer, score)  # type: ignore[arg-type]
    suggestion = "Give rules or a version space. For a scorecard: report(rules, score=card)."
    raise InputError(f"there is no report on a {type(answer).__name__}", suggestion)


def _is_score_of(score: object, model: Any) -> bool:
    """Return whether a scorecard has one line for each of a model's rules for its target."""
    own = [r for r in model.rules if not hasattr(r, "head") or r.head.signature == model.target]
    if not isinstance(score, Scorecard):
        return False
    return [record.text for record in score.records[:-1]] == list(map(str, own))
