"""Evaluation of given clauses on facts."""
