% A given number of rules, with the fewest conditions in all, that cover each positive example
% and no negative one. Load with hypothesis.lp and coverage.lp, lifted to hold for each rule:
% their chosen(Condition) is chosen(Rule, Condition) here, and so on.

#defined rule/1.          % rule(Rule), numbered from 0
#defined positive/1.      % positive(Example), numbered without gaps
#defined negative/1.      % negative(Example)
#defined anchor/2.        % anchor(Rule, Example): this rule covers that positive
#defined min_coverage/1.  % min_coverage(Rows)
#defined rows/2.          % rows(Example, Rows): how many a positive stands for

% Every rule excludes every negative example, and some rule covers each positive one.
:- rule(Rule), negative(Example), not excluded(Rule, Example).
:- positive(Example), excluded(Rule, Example) : rule(Rule).
:- anchor(Rule, Example), excluded(Rule, Example).

% Each rule covers enough rows.
:- min_coverage(Least), rule(Rule),
   #sum { Rows, Example : rows(Example, Rows), not excluded(Rule, Example) } < Least.

% Rules without an anchor could swap places, so they come in the order of their first positive.
free(Rule) :- rule(Rule), not anchor(Rule, _).
begun(Rule, Example) :- free(Rule), positive(Example), not excluded(Rule, Example).
begun(Rule, Example + 1) :- begun(Rule, Example), positive(Example + 1).
:- begun(Rule + 1, Example), free(Rule), not begun(Rule, Example).

#minimize { 1, Rule, Slot : filled(Rule, Slot) }.

#show chosen/2.
