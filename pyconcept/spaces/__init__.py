"""Version spaces and the questions that they answer.

`base.py` states the questions, and `build.py` chooses the kind of space. Each kind has a folder:
`conjunctions/`, `rule_sets/` and `clauses/`. `where/` parses the queries that filter a space.
"""
