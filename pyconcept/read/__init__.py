"""Readers that turn files, texts and data frames into datasets, tasks and rules."""
