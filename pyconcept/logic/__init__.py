"""Relational data, clauses and programs, and their evaluation."""
