"""Readers that turn tables with keys, in SQLite or in CSV files, into relations."""
