"""Readers of tables in files and data frames."""
