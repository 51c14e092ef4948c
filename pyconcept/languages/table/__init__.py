"""Conjunctions of conditions on a table's columns."""
