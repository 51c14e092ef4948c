"""Files, texts and data frames become the model's objects here, and nowhere else."""

from pyconcept.reading.files import from_frame, load, parse

__all__ = ["from_frame", "load", "parse"]
