"""The learners of relational programs."""
