"""The heuristic learners of rule lists, including the default one."""
