"""A fast search for clauses whose variables form a tree, on noisy or large data."""
