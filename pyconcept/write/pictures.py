"""Pictures of a version space: its lattice, its rectangles, or what its rule sets rely on."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from pyconcept.errors import InputError
from pyconcept.spaces.conjunctions.space import VersionSpace
from pyconcept.write.lattice import lattice_dot
from pyconcept.write.report import write_whole

if TYPE_CHECKING:
    from pyconcept.spaces.rule_sets.space import DisjunctiveSpace

FORMATS = ("svg", "png", "pdf", "dot")
KINDS = ("lattice", "rectangles")


class Picture:
    """A drawing that shows in a notebook and can be saved."""

    def __init__(self, space: VersionSpace | DisjunctiveSpace, kind: str | None = None) -> None:
        if not isinstance(getattr(space, "space", space), VersionSpace):
            raise InputError("only a space over a table can be drawn", "Print this one.")
        if kind and not isinstance(space, VersionSpace):
            raise InputError("rule sets have only one picture", "Leave out its kind.")
        attributes = space.data.attributes
        self.is_plane = len(attributes) == 2 and all(a.ordered for a in attributes)
        if kind not in (None, *KINDS) or (kind == "rectangles" and not self.is_plane):
            mend = "There is the lattice, and for two ordered attributes, rectangles."
            raise InputError(f'"{kind}" is not a picture of this space', mend)
        self.space, self.kind = space, kind

    def render(self, file_format: str) -> bytes:
        try:
            if not isinstance(self.space, VersionSpace):
                from pyconcept.write.reliance import draw_reliance

                return draw_reliance(self.space, file_format)
            if self.is_plane and self.kind != "lattice" and file_format != "dot":
                from pyconcept.write.rectangles import draw_rectangles

                return draw_rectangles(self.space, file_format)
            dot = lattice_dot(self.space)
            return dot.encode() if file_format == "dot" else _laid_out(dot, file_format)
        except ModuleNotFoundError as error:
            mend = 'In the pyconcept folder, run: pip install ".[plot]". A .dot file needs nothing.'
            raise InputError(f"drawing needs {error.name}", mend) from None

    def _repr_svg_(self) -> str:
        return self.render("svg").decode()


def _laid_out(dot: str, file_format: str) -> bytes:
    import graphviz

    try:
        return bytes(graphviz.pipe("dot", file_format, dot.encode(), quiet=True))
    except (graphviz.ExecutableNotFound, graphviz.CalledProcessError):
        mend = "Install Graphviz so that `dot` runs, or name a .dot file."
        raise InputError("Graphviz could not draw the lattice", mend) from None


def picture_format(path: str | os.PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()[1:]) not in FORMATS:
        mend = f"End its name with one of: {', '.join('.' + name for name in FORMATS)}."
        raise InputError(f'the format of "{path}" is not known', mend)
    return suffix


def plot(
    space: VersionSpace | DisjunctiveSpace,
    path: str | os.PathLike[str] | None = None,
    *,
    kind: str | None = None,
) -> Picture:
    """Draw a space, into a file if one is named. Two ordered attributes give rectangles."""
    picture = Picture(space, kind)
    if path is not None:
        write_whole(path, picture.render(picture_format(path)))
    return picture
