% Which examples a relational rule covers.
% Each candidate is compiled to a rule for derives/2, with the candidate's body as its own.

#defined derives/2.  % derives(Rule, Example)

% A rule covers the examples that it derives from the background.
covers(Rule, Example) :- derives(Rule, Example).
