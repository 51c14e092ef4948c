"""The reader of the `.concept` language."""
