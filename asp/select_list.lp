% The cheapest decision list from candidates in a fixed order: the first picked rule that
% covers a row decides it. Rows that the same rules cover are merged into one group.

#defined rule/2.       % rule(Rule, Cost); a lower number comes earlier in the list
#defined covers/3.     % covers(Rule, Group, Cost): the price of the mistakes if it decides the group
#defined otherwise/2.  % otherwise(Group, Cost): their price if no picked rule does
#defined max_rules/1.  % max_rules(Limit)

% Any rules may be picked, up to the limit.
{ picked(Rule) } :- rule(Rule, _).
:- max_rules(Limit), #count { Rule : picked(Rule) } > Limit.

% A picked rule decides the groups that no earlier picked rule covers.
decides(Rule, Group) :-
    picked(Rule), covers(Rule, Group, _),
    not picked(Earlier) : covers(Earlier, Group, _), Earlier < Rule.
undecided(Group) :- otherwise(Group, _), not picked(Rule) : covers(Rule, Group, _).

% Rules and mistakes are paid for in one currency.
#minimize {
    Cost, rule, Rule : picked(Rule), rule(Rule, Cost);
    Cost, decided, Group : decides(Rule, Group), covers(Rule, Group, Cost);
    Cost, undecided, Group : undecided(Group), otherwise(Group, Cost)
}.

#show picked/1.
