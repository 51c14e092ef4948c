"""Rules over the columns of one table: datasets, conditions, rule lists and their learners."""
