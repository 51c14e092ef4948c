"""The exact algorithms for the cheapest program in one language. `algorithms.py` chooses them."""
