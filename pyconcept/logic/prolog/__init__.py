"""Prolog terms, and the SWI-Prolog process that answers calls to a background."""
