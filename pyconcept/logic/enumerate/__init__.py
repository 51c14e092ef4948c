"""The enumeration of candidate clauses, and the language of clauses that searches use."""
