% Show which examples a rule leaves out, so that its record comes from coverage.lp.

#show excluded/1.
