"""Evaluate given clauses on facts: their least model, their coverage and their predictions."""
