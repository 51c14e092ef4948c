"""Readers of tasks that are written in Prolog, for Popper or Aleph."""
