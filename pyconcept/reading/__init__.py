"""Files, texts and data frames become the model's objects here, and nowhere else."""

from pyconcept.reading.files import load, parse
from pyconcept.reading.frames import from_frame

__all__ = ["from_frame", "load", "parse"]
