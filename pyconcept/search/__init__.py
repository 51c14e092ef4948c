"""Searches that work on tables and on relations alike."""
