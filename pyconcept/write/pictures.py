"""Pictures: a version space's lattice, rectangles or chart, and the tree of a beam search.

`plot` chooses the kind of picture. Each kind is drawn by a module of its own, which is imported
only then, since Matplotlib and Graphviz are optional.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyconcept.core.result import RuleResult
from pyconcept.errors import InputError
from pyconcept.spaces.base import Space
from pyconcept.spaces.conjunctions.space import VersionSpace
from pyconcept.spaces.single_rule import SingleRuleSpace
from pyconcept.write.lattice import lattice_dot
from pyconcept.write.report import write_whole
from pyconcept.write.search_tree import search_tree_dot

if TYPE_CHECKING:
    from pyconcept.write.spaces import AnySetSpace, AnySpace

    Drawable = AnySpace | AnySetSpace | RuleResult[Any]

FORMATS = ("svg", "png", "pdf", "dot")
KINDS = ("lattice", "rectangles")


class Picture:
    """A drawing of a version space or of a search, which a notebook shows. `plot` makes one."""

    def __init__(self, subject: Drawable, kind: str | None = None) -> None:
        if not isinstance(subject, Space | RuleResult):
            suggestion = "Give a version space, or the result of learn_one_rule."
            raise InputError(f"a {type(subject).__name__} can't be drawn", suggestion)
        if isinstance(subject, RuleResult) and not subject.levels:
            raise InputError("this result has no trace", "Call learn_one_rule with trace=True.")
        if kind and not isinstance(subject, SingleRuleSpace):
            raise InputError("rule sets and searches have only one picture", "Leave out its kind.")
        attributes = subject.data.attributes if isinstance(subject, VersionSpace) else ()
        is_plane = len(attributes) == 2 and all(a.ordered for a in attributes)
        if kind not in (None, *KINDS) or (kind == "rectangles" and not is_plane):
            suggestion = "There is the lattice, and for two ordered attributes, rectangles."
            raise InputError(f'"{kind}" is not a picture of this space', suggestion)
        self._subject = subject
        self._as_rectangles = is_plane and kind != "lattice"

    def render(self, file_format: str) -> bytes:
        """Return the picture as the bytes of a file.

        Parameters
        ----------
        file_format : str
            One of "svg", "png", "pdf" and "dot".
        """
        try:
            return self._drawn(file_format)
        except ModuleNotFoundError as error:
            suggestion = (
                'In the pyconcept folder, run: pip install ".[plot]". A .dot file needs nothing.'
            )
            raise InputError(f"drawing needs {error.name}", suggestion) from None

    def _drawn(self, file_format: str) -> bytes:
        """Choose the module that draws this subject, and return the file that it makes."""
        subject = self._subject
        if isinstance(subject, RuleResult):
            return _laid_out(search_tree_dot(subject), file_format)
        if not isinstance(subject, SingleRuleSpace):
            from pyconcept.write.reliance import draw_reliance

            return draw_reliance(subject, file_format)
        if isinstance(subject, VersionSpace) and self._as_rectangles and file_format != "dot":
            from pyconcept.write.rectangles import draw_rectangles

            return draw_rectangles(subject, file_format)
        return _laid_out(lattice_dot(subject), file_format)

    def _repr_svg_(self) -> str:
        return self.render("svg").decode()


def _laid_out(dot: str, file_format: str) -> bytes:
    """Return a graph as Graphviz draws it or, for the format "dot", as it is."""
    if file_format == "dot":
        return dot.encode()
    import graphviz

    try:
        return bytes(graphviz.pipe("dot", file_format, dot.encode(), quiet=True))
    except (graphviz.ExecutableNotFound, graphviz.CalledProcessError):
        suggestion = "Install Graphviz so that `dot` runs, or name a .dot file."
        raise InputError("Graphviz could not draw the picture", suggestion) from None


def picture_format(path: str | os.PathLike[str]) -> str:
    """Return the format that a file's name asks for, or raise `InputError`."""
    if (suffix := Path(path).suffix.lower()[1:]) not in FORMATS:
        suggestion = f"End its name with one of: {', '.join('.' + name for name in FORMATS)}."
        raise InputError(f'the format of "{path}" is not known', suggestion)
    return suffix


def plot(
    space: Drawable,
    path: str | os.PathLike[str] | None = None,
    *,
    kind: str | None = None,
) -> Picture:
    """Draw a version space, or the search of Learn-One-Rule.

    Parameters
    ----------
    space : VersionSpace, ClauseSpace, DisjunctiveSpace, ClauseSetSpace or RuleResult
        The space. One of rule sets is drawn as a chart of its mistakes and its attributes. A
        result of `learn_one_rule` with `trace=True` is drawn as a tree.
    path : str or path, optional
        A file to write, whose name ends in .svg, .png, .pdf or .dot.
    kind : {"lattice", "rectangles"}, optional
        By default, a table of two ordered attributes gives rectangles, and any other the lattice.

    Returns
    -------
    Picture
        The drawing, which a notebook shows.
    """
    picture = Picture(space, kind)
    if path is not None:
        write_whole(path, picture.render(picture_format(path)))
    return picture
