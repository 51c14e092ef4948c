"""Searches that work on any language: measures, ranking, beam, best rule and covering."""
