"""Clauses over relations."""
