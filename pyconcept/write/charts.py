"""Rendering a Matplotlib figure to the bytes of a file, for `rectangles.py` and `reliance.py`."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from io import BytesIO
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

# Users' dollar signs are not mathematics, and the same space gives the same file.
_SETTINGS: dict[Any, Any] = {"text.parse_math": False, "svg.hashsalt": "pyconcept"}


def chart(draw: Callable[[Figure], None], size: tuple[float, float], file_format: str) -> bytes:
    """Return the file of a figure that `draw` fills in. Its `size` is in inches."""
    with rc_context(_SETTINGS), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=size, layout="constrained")
        draw(figure)
        picture = BytesIO()
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
        figure.savefig(picture, format=file_format, dpi=120, metadata=undated)
    return picture.getvalue()
