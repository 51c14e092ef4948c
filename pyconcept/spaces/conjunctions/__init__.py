"""Version spaces whose members are conjunctions of conditions on a table."""
