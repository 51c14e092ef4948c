"""Tasks that are written in Prolog."""
