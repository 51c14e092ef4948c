% The cheapest relational program among candidate rules. Load with clause_coverage.lp.
% A candidate that calls the target reads it from holds/1.
% Examples that the same rules cover may be merged into one, which stands for so many rows.
% If you edit this, let a program's cost, and whether it is allowed, depend only on its own rules.

#defined rule/2.          % rule(Rule, Size): the size counts literals, with the head
#defined positive/2.      % positive(Example, Rows)
#defined negative/2.      % negative(Example, Rows)
#defined noise/0.         % mistakes are allowed
#defined partial/0.       % with noise: but only positives may be missed
#defined price/2.         % price(literal or missed or wrong or rule, Cost)
#defined max_rules/1.     % max_rules(Limit)
#defined min_coverage/1.  % min_coverage(Rows)
#defined cheaper_than/1.  % cheaper_than(Cost)
#defined tie_break/2.     % tie_break(Rule, Penalty): decides among programs of one cost

% Any rules that cover enough may be picked, up to the limit.
{ picked(Rule) } :- rule(Rule, _).
:- max_rules(Limit), #count { Rule : picked(Rule) } > Limit.
:- min_coverage(Least), picked(Rule), #sum {
       Rows, Example, positive : covers(Rule, Example), positive(Example, Rows);
       Rows, Example, negative : covers(Rule, Example), negative(Example, Rows)
   } < Least.

% The program's least model. Without noise it holds no negative, so those are never grounded.
holds(Example) :- picked(Rule), covers(Rule, Example), not negative(Example, _).
holds(Example) :- wrong(Example), noise.

% A mistake is a positive that isn't derived, or a negative that is.
missed(Example) :- positive(Example, _), not holds(Example).
wrong(Example) :- negative(Example, _), picked(Rule), covers(Rule, Example).
:- missed(_), not noise.
:- wrong(_), not noise.
:- wrong(_), partial.

% A literal and a mistake cost 1, and a rule costs nothing more, unless price/2 says otherwise.
each(What, Cost) :- price(What, Cost).
each(What, 1) :- What = (literal; missed; wrong), not price(What, _).
cost(Size * Cost, Rule) :- picked(Rule), rule(Rule, Size), each(literal, Cost).
cost(Cost, priced(Rule)) :- picked(Rule), price(rule, Cost).
cost(Rows * Cost, missed(Example)) :-
    missed(Example), positive(Example, Rows), noise, each(missed, Cost).
cost(Rows * Cost, wrong(Example)) :-
    wrong(Example), negative(Example, Rows), noise, each(wrong, Cost).
:- cheaper_than(Bound), #sum { Cost, Why : cost(Cost, Why) } >= Bound.

#minimize { Cost@1, Why : cost(Cost, Why) }.
#minimize { Penalty@0, Rule : picked(Rule), tie_break(Rule, Penalty) }.

#show picked/1.
