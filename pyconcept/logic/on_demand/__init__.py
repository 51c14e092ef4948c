"""The search for programs whose Prolog background is called on demand."""
