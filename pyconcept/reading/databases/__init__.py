"""Tables with keys, from an SQLite file or from CSV files, as relations."""
