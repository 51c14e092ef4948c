"""Rule lists for tables."""
