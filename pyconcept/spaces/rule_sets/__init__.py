"""Version spaces whose members are small sets of rules."""
