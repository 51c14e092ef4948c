"""Programs over a Prolog background, evaluated on demand from the examples."""
