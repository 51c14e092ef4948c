"""The interface to clingo. No other package imports it."""
