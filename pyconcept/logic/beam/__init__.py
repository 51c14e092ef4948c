"""A beam search for clauses whose variables form a tree, for noisy or large data."""
