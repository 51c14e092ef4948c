"""The default learner of rule lists."""
