% One relational rule among candidates, in the words of hypothesis.lp and coverage.lp.
% Load with clause_coverage.lp, and then consistent.lp or best_rule.lp.

#defined rule/2.     % rule(Rule, Size): the size counts literals, with the head
#defined example/1.  % example(Example)

% Exactly one candidate is picked. Each of its conditions fills a slot.
1 { picked(Rule) : rule(Rule, _) } 1.
size(Size) :- picked(Rule), rule(Rule, Size).
filled(1..Size - 1) :- size(Size).

% It excludes the examples that it does not cover.
included(Example) :- picked(Rule), covers(Rule, Example).
excluded(Example) :- example(Example), not included(Example).

#show picked/1.
