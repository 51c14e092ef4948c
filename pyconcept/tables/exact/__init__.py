"""The learners that prove a rule set smallest or a rule list optimal."""
