"""Version spaces whose members are conjunctions over a table's attributes."""
