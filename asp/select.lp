% The cheapest set of rules: what the rules cost, plus what their mistakes cost.
% Rows that the same rules cover are merged into one group.

#defined rule/2.       % rule(Rule, Cost)
#defined covers/2.     % covers(Rule, Group)
#defined must/1.       % must(Group): some picked rule has to cover it
#defined missing/2.    % missing(Group, Cost): the price of leaving it uncovered
#defined covering/2.   % covering(Group, Cost): the price of covering it
#defined max_rules/1.  % max_rules(Limit)

% Any rules may be picked, up to the limit.
{ picked(Rule) } :- rule(Rule, _).
:- max_rules(Limit), #count { Rule : picked(Rule) } > Limit.

% A group is covered when a picked rule covers it.
covered(Group) :- picked(Rule), covers(Rule, Group).
:- must(Group), not covered(Group).

% Rules and mistakes are paid for in one currency.
#minimize {
    Cost, rule, Rule : picked(Rule), rule(Rule, Cost);
    Cost, missed, Group : missing(Group, Cost), not covered(Group);
    Cost, covered, Group : covering(Group, Cost), covered(Group)
}.

#show picked/1.
