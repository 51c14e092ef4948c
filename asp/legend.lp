% Show the chosen conditions by name, for people who run clingo themselves. Load with hypothesis.lp.

#defined label/2.  % label(Condition, Text)

#show Text : chosen(Condition), label(Condition, Text).
