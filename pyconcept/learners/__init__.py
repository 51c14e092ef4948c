"""Learners of whole models: rule lists, smallest rule sets and programs."""
