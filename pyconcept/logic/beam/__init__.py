"""A beam search over tree-shaped rules, for noisy or large data. It proves nothing.

`graph.py` evaluates such rules, `refinements.py` counts every way to extend one, `search.py`
chooses among those, and `learn.py` connects the search to the rest. `aggregates.py` computes counts
and sums on the same graph, and `aggregate_search.py` chooses which of them the search may use.
"""
