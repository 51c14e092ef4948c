"""The content of a report on a version space: its notebook display and its picture, explained."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pyconcept.core.text import counted
from pyconcept.errors import ConceptError
from pyconcept.spaces.rule_sets.space import DisjunctiveSpace
from pyconcept.tables.dataset import Dataset
from pyconcept.write.html.markup import Contents, Html, caption, joined, paragraphs, section, tag
from pyconcept.write.pictures import Picture

if TYPE_CHECKING:
    from pyconcept.write.spaces import AnySpace

_BOUNDARIES = (
    "S holds the most specific members, and G the most general ones. A question mark accepts any "
    "value."
)
_BEST_MEMBERS = (
    "Each member is a set of rules, which predicts the class if any one of them matches. If the "
    "best member without some column is much worse, then good models need that column."
)


def space_contents(space: AnySpace | DisjunctiveSpace, printed: Sequence[str] = ()) -> Contents:
    """Return the report on a space. `printed` is the command's output, which may say more."""
    data, is_rule_sets = space.data, isinstance(space, DisjunctiveSpace)
    target = f"{data.target.name} = {data.positive}" if isinstance(data, Dataset) else data.head[0]
    fits = "fits, or nearly fits," if space.errors else "fits"
    lead = (
        f"The version space holds every {'set of rules' if is_rule_sets else 'rule'} that {fits} "
        f"the {counted(len(data), 'example')}. What all its members agree on follows from the "
        "examples; where they differ, the examples leave the question open."
    )
    parts = [
        tag("p", lead, kind="lead"),
        paragraphs(space.notes, "warning"),
        section(
            "The best members" if is_rule_sets else "The boundaries",
            _display(space),
            caption(_BEST_MEMBERS if is_rule_sets else _BOUNDARIES),
        ),
        section("Picture", _picture(space)),
        section("What was proved", tag("p", _claim(space))),
    ]
    if printed:
        lines = Html("\n".join(map(joined, printed)))
        parts.append(section("The full answer", tag("pre", lines)))
    return Contents(f"The rules that fit {target}", joined(*parts))


def _display(space: Any) -> Html:
    try:
        return tag("div", Html(space._repr_html_()), kind="display")
    except ConceptError as error:
        return tag("p", f"They are not shown: {error.cause}.")


def _picture(space: Any) -> Html:
    """Return the picture as an image. A browser runs and loads nothing that is inside one."""
    try:
        svg = Picture(space).render("svg")
    except ConceptError as error:
        return tag("p", f"There is no picture: {error.cause}. {error.mend}")
    source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
    return Html(f'<img alt="A picture of the version space" src="{source}">')


def _claim(space: AnySpace | DisjunctiveSpace) -> str:
    if isinstance(space, DisjunctiveSpace):
        return str(space.claim)
    allowed = f"at most {counted(space.errors, 'mistake')}" if space.errors else "no mistake"
    text = f"Every member makes {allowed} on the examples."
    if not getattr(space, "complete", True):
        text += " The search was stopped early, so longer members may be missing."
    else:
        text += " The search was exact, so no member is missing unless a list says that it is cut."
    return f"{text} Its limits: {space.within}." if hasattr(space, "within") else text
