"""Pictures of a version space: its lattice, its rectangles, or what its rule sets rely on.

`plot` chooses the kind of picture. Each kind is drawn by a module of its own, which is imported
only then, since Matplotlib and Graphviz are optional.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from pyconcept.errors import InputError
from pyconcept.spaces.base import Space
from pyconcept.spaces.conjunctions.space import VersionSpace
from pyconcept.spaces.single_rule import SingleRuleSpace
from pyconcept.write.lattice import lattice_dot
from pyconcept.write.report import write_whole

if TYPE_CHECKING:
    from pyconcept.write.spaces import AnySetSpace, AnySpace

FORMATS = ("svg", "png", "pdf", "dot")
KINDS = ("lattice", "rectangles")


class Picture:
    """A drawing of a version space, which a notebook shows by itself. `plot` makes one."""

    def __init__(self, space: AnySpace | AnySetSpace, kind: str | None = None) -> None:
        if not isinstance(space, Space):
            raise InputError(f"a {type(space).__name__} can't be drawn", "Give a version space.")
        if kind and not isinstance(space, SingleRuleSpace):
            raise InputError("rule sets have only one picture", "Leave out its kind.")
        attributes = space.data.attributes if isinstance(space, VersionSpace) else ()
        self._is_plane = len(attributes) == 2 and all(a.ordered for a in attributes)
        if kind not in (None, *KINDS) or (kind == "rectangles" and not self._is_plane):
            suggestion = "There is the lattice, and for two ordered attributes, rectangles."
            raise InputError(f'"{kind}" is not a picture of this space', suggestion)
        self._space, self._kind = space, kind

    def render(self, file_format: str) -> bytes:
        """Return the picture as the bytes of a file.

        Parameters
        ----------
        file_format : str
            One of "svg", "png", "pdf" and "dot".
        """
        try:
            if not isinstance(self._space, SingleRuleSpace):
                from pyconcept.write.reliance import draw_reliance

                return draw_reliance(self._space, file_format)
            wants_plane = self._is_plane and self._kind != "lattice" and file_format != "dot"
            if wants_plane and isinstance(self._space, VersionSpace):
                from pyconcept.write.rectangles import draw_rectangles

                return draw_rectangles(self._space, file_format)
            dot = lattice_dot(self._space)
            return dot.encode() if file_format == "dot" else _laid_out(dot, file_format)
        except ModuleNotFoundError as error:
            suggestion = (
                'In the pyconcept folder, run: pip install ".[plot]". A .dot file needs nothing.'
            )
            raise InputError(f"drawing needs {error.name}", suggestion) from None

    def _repr_svg_(self) -> str:
        return self.render("svg").decode()


def _laid_out(dot: str, file_format: str) -> bytes:
    """Return a graph as Graphviz draws it."""
    import graphviz

    try:
        return bytes(graphviz.pipe("dot", file_format, dot.encode(), quiet=True))
    except (graphviz.ExecutableNotFound, graphviz.CalledProcessError):
        suggestion = "Install Graphviz so that `dot` runs, or name a .dot file."
        raise InputError("Graphviz could not draw the lattice", suggestion) from None


def picture_format(path: str | os.PathLike[str]) -> str:
    """Return the format that a file's name asks for, or raise `InputError`."""
    if (suffix := Path(path).suffix.lower()[1:]) not in FORMATS:
        suggestion = f"End its name with one of: {', '.join('.' + name for name in FORMATS)}."
        raise InputError(f'the format of "{path}" is not known', suggestion)
    return suffix


def plot(
    space: AnySpace | AnySetSpace,
    path: str | os.PathLike[str] | None = None,
    *,
    kind: str | None = None,
) -> Picture:
    """Draw a version space.

    Parameters
    ----------
    space : VersionSpace, ClauseSpace, DisjunctiveSpace or ClauseSetSpace
        The space. One of rule sets is drawn as a chart of its mistakes and its attributes.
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
