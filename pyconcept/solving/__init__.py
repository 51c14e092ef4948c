"""The only package that imports clingo."""
