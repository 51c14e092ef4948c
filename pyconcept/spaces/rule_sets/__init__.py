"""Version spaces whose members are small sets of rules.

Each rule of a set is a *term*. The terms that cover the same examples are one *family*, and each is
a *form* of it. A search combines families, and a count multiplies their numbers of forms.

`base.py` and `space.py` are the public classes, and `search.py` joins the parts below them. The
sets are found by `near_best.py` and `branch_and_bound.py`, or by `program.py` under edited
programs, and `census.py` counts them. The modules `table_*.py` supply the terms of a table.
"""
