"""Plain objects that print in the language. Nothing here reads a file or calls clingo."""
