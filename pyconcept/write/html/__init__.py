"""The report: one self-contained HTML page for a reader who will not run the command."""
