"""Version spaces whose members are relational clauses."""
