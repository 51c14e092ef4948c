"""Exports of relational programs to ASP, Prolog and SQL."""
