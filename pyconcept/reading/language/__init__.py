"""The `.concept` language."""
