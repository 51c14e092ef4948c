"""The enumerator of clauses, which every exact search on relations shares.

It is built in layers, and reads best in this order:

1. `views.py` lists the forms that a literal can have, such as `Color(x, "red")`.
2. `templates.py` applies those forms to a body's variables, and gives each a table.
3. `joins.py` combines the tables, to evaluate a body on all examples at once.
4. `bodies.py` evaluates a body from its parent, and `body_tree.py` grows and prunes the bodies.
5. `enumeration.py` puts independent bodies together into rules.

Two modules speed that up. `needs.py` looks ahead to the literals that a body must still get, and
`local_search.py` finds long rules before the enumeration reaches them.

`definition.py` then has clingo check the rules against the ASP programs that define them.
"""
