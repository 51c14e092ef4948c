"""Building HTML in which users' names and values always stay text.

`tag` escapes every child that is not already `Html`, so a column's name can't become markup by
oversight. The other functions are the few building blocks that all reports share.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from pyconcept.errors import printable


class Html(str):
    """Text that is markup, and so is not escaped again."""


class Contents(NamedTuple):
    """The part of a page that depends on the answer."""

    title: str
    body: Html


class KeyFigure(NamedTuple):
    """A figure in large print, with its name above it and its meaning below."""

    name: str
    value: str
    meaning: str


def joined(*children: object) -> Html:
    """Return several pieces as one. Control characters in text are shown as escapes."""
    return Html("".join(c if isinstance(c, Html) else escape(printable(str(c))) for c in children))


def tag(name: str, *children: object, **attributes: object) -> Html:
    """Return an element. The keyword `kind` gives its class."""
    named = {"class" if key == "kind" else key: value for key, value in attributes.items() if value}
    listed = "".join(f' {key}="{escape(str(value))}"' for key, value in named.items())
    return Html(f"<{name}{listed}>{joined(*children)}</{name}>")


def section(title: str, *children: object) -> Html:
    """Return a part of the page, under a heading."""
    return Html(tag("section", tag("h2", title), *children) + "\n")


def paragraphs(texts: Iterable[object], kind: str = "") -> Html:
    """Return a paragraph for each text."""
    return joined(*(tag("p", text, kind=kind) for text in texts))


def caption(*children: object) -> Html:
    """Return small print, which explains the table or picture above it."""
    return tag("p", *children, kind="caption")


def table(header: Sequence[object], rows: Iterable[Sequence[object]], kinds: Sequence[str]) -> Html:
    """Return a table. `kinds` has the class of each column."""

    def line(cells: Sequence[object], name: str) -> Html:
        pairs = zip(cells, kinds, strict=True)
        return Html(tag("tr", *(tag(name, cell, kind=kind) for cell, kind in pairs)) + "\n")

    body = tag("tbody", *(line(row, "td") for row in rows))
    return tag("table", tag("thead", line(header, "th")), body)


def key_figures(figures: Iterable[KeyFigure]) -> Html:
    """Return a row of large figures."""
    tiles = (
        tag("div", tag("h3", name), tag("strong", value), tag("span", meaning))
        for name, value, meaning in figures
    )
    return tag("div", *tiles, kind="figures")


def with_small_print(figure: object, detail: object) -> Html:
    """Return a figure with a detail, such as its interval, in small print beside it."""
    return joined(figure, " ", tag("small", detail))
