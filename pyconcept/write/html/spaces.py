"""The content of a report on a version space: its notebook display and its picture, explained."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pyconcept.core.text import counted
from pyconcept.errors import ConceptError
from pyconcept.spaces.conjunctions.space import VersionSpace
from pyconcept.spaces.rule_sets.base import RuleSetSpace
from pyconcept.spaces.where.tree import conjuncts
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.rule_list import RuleList
from pyconcept.write.html.markup import Contents, Html, caption, joined, paragraphs, section, tag
from pyconcept.write.html.models import list_table
from pyconcept.write.pictures import Picture

if TYPE_CHECKING:
    from pyconcept.write.spaces import AnySetSpace, AnySpace

_BOUNDARIES = "S holds the most specific members, and G the most general ones."
_RELIANCE = (
    "An attribute's increase is how much worse the best set of rules is without it. A large "
    "increase means that good models need that attribute."
)


def space_contents(space: AnySpace | AnySetSpace, printed: Sequence[str] = ()) -> Contents:
    """Return the report on a space. `printed` is the command's output, which may say more."""
    data = space.data
    target = f"{data.target.name} = {data.positive}" if isinstance(data, Dataset) else data.head[0]
    parts = [tag("p", _opening(space), kind="lead")]
    if not space:
        parts.append(_display(space))
    elif isinstance(space, RuleSetSpace):
        rules = space.rules()
        best = list_table(rules) if isinstance(rules, RuleList) else _display(rules)
        parts += [
            _picture(space),
            section("The best member", best),
            section("All the members", _display(space), caption(_RELIANCE)),
        ]
    elif isinstance(space, VersionSpace):
        legend = caption(_BOUNDARIES, " A question mark accepts any value.")
        parts += [section("The boundaries", _display(space), legend), _picture(space)]
    else:
        parts.append(section("The boundaries", _display(space), caption(_BOUNDARIES)))
    left_out = space._left_out_notes() if isinstance(space, VersionSpace) else []
    sentences = list(dict.fromkeys([_claim(space), *left_out, *space.notes]))
    parts.append(section("What was proved", paragraphs(sentences)))
    if printed:
        lines = Html("\n".join(map(joined, printed)))
        parts.append(section("The command's whole answer", tag("pre", lines)))
    return Contents(f"The version space for {target}", joined(*parts))


def _opening(space: AnySpace | AnySetSpace) -> str:
    """Return the sentences that say what a version space is."""
    member = "set of rules" if isinstance(space, RuleSetSpace) else "rule"
    fits = "fits, or nearly fits," if space.errors else "fits"
    text = f"The version space holds every {member} that {fits} the "
    text += f"{counted(len(space.data), 'example')}, within the limits that are stated below. "
    if not space:
        return text + "No member was found."
    return text + "Where its members disagree, the examples leave the question open."


def _display(space: Any) -> Html:
    """Return what a notebook would show, or a sentence on why it can't be shown."""
    try:
        return tag("div", Html(space._repr_html_()), kind="display")
    except ConceptError as error:
        return tag("p", f"The members are not shown: {error.cause}.")


def _picture(space: Any) -> Html:
    """Return the picture as an image. A browser runs and loads nothing that is inside one."""
    try:
        svg = Picture(space).render("svg")
    except ConceptError as error:
        return caption(f"There is no picture: {error.cause}. {error.mend}")
    source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
    return Html(f'<img alt="A picture of the version space" src="{source}">')


def _claim(space: AnySpace | AnySetSpace) -> str:
    """Return the sentences that say which hypotheses are members, within which limits."""
    if isinstance(space, RuleSetSpace):
        return str(space.claim)
    allowed = f"at most {counted(space.errors, 'mistake')}" if space.errors else "no mistakes"
    if isinstance(space, VersionSpace):
        limits = ["conjunctions of conditions", *str(space.data.bias).splitlines()]
        limits += ["the constraints of an extension"] if space._engine.extension else []
        search = "The search was exact. Any list that is shortened says so."
    else:
        limits = [space.within]
        search = "The search was " + ("exact." if space.complete else "stopped early.")
    limits += [f"where {part}" for part in conjuncts(space._engine.formula)]
    return (
        f"The members are all the rules that make {allowed} on the examples, within these limits: "
        f"{'; '.join(limits)}. {search}"
    )
