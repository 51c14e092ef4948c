"""The proved search for the single best rule on a table."""
