"""Learning relational rules."""
