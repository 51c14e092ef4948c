% The best decision list from candidates in a fixed order, where the first picked rule that
% covers a row decides it. A rule's rows are grouped by the earlier candidates that cover them.

#defined rule/2.       % rule(Rule, Cost)
#defined group/3.      % group(Group, Rule, Gain): what is saved if the rule decides it
#defined earlier/2.    % earlier(Group, Rule): a candidate before the group's own covers it too
#defined max_rules/1.  % max_rules(Limit)

% Any rules may be picked, up to the limit.
{ picked(Rule) } :- rule(Rule, _).
:- max_rules(Limit), #count { Rule : picked(Rule) } > Limit.

% A picked rule decides those of its groups that no earlier picked rule covers.
decided(Group) :- group(Group, Rule, _), picked(Rule), not picked(Other) : earlier(Group, Other).

% Rules and mistakes are paid for in one currency.
#minimize {
    Cost, rule, Rule : picked(Rule), rule(Rule, Cost);
    -Gain, group, Group : decided(Group), group(Group, _, Gain)
}.

#show picked/1.
