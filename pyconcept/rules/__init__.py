"""Single rules: measures, Learn-One-Rule and the proved best rule."""
