"""The search for programs whose Prolog background is called on demand, and not saturated.

Every rule is split in two. Its skeleton has the recursive calls, and the literals that compute
their inputs and the head's outputs. Its guard has the rest, which can only make it fail. In

    IF tail(x, z) AND last(z, y) AND nonempty(z) THEN last(x, y)

the first two conditions are the skeleton, and `nonempty(z)` is the guard. Skeletons are few but
expensive to run, and guards are many but cheap. The modules read best in this order:

1. `skeletons.py` lists the skeletons.
2. `derivations.py` runs a set of them once, on a few small examples (`sample.py`).
3. `guards.py` lists the guards, each with the steps of those derivations that it keeps.
4. `search.py` tests thousands of choices of guards at once, and has SWI-Prolog run what fits.
"""
