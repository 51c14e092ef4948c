"""Version spaces whose members are relational clauses, or small sets of them.

`space.py` is the public class for single clauses. `engine.py` judges a given rule, `members.py`
lists the members, and `witness.py` searches for one member without listing the others.
`set_space.py` and `set_search.py` are for sets of clauses, and build on `../rule_sets/`.
"""
