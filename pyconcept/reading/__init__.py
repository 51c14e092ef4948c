"""The one place where input is read."""
