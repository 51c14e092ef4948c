"""Prolog's terms, and the confined SWI-Prolog process that answers calls to a background."""
