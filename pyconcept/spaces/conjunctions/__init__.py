"""Version spaces whose members are conjunctions over a table's attributes.

A question passes through these modules in order:

1. `space.py` is the public class, and `engine.py` turns each question into calls of clingo.
2. `hypothesis_space.py` and `number_scales.py` say which conditions there are.
3. `presolve.py` and `axis.py` drop the conditions and examples that can't matter.
4. `problem.py` writes what is left as facts, and `filters.py` adds those of a query.
5. `enumeration.py` lists members, and `census.py`, `diagram.py` and `coding.py` count them.

Each of the other modules answers one particular question.
"""
