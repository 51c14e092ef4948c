% The cheapest relational program among candidate rules, which may call each other.
% Each candidate comes as a rule for derives/2, whose body reads learned relations from holds/1.

#defined rule/2.        % rule(Rule, Size)
#defined derives/2.     % derives(Rule, Atom)
#defined positive/1.    % positive(Atom)
#defined negative/1.    % negative(Atom)
#defined noise/0.       % mistakes are allowed, at one literal each
#defined max_rules/1.   % max_rules(Limit)
#defined cheaper_than/1.
#defined tie_break/2.   % tie_break(Rule, Penalty): decides among programs of one cost

% Any rules may be picked, up to the limit.
{ picked(Rule) } :- rule(Rule, _).
:- max_rules(Limit), #count { Rule : picked(Rule) } > Limit.

% The program's least model. Without noise it holds no negative, so those are never grounded.
holds(Atom) :- picked(Rule), derives(Rule, Atom), not negative(Atom).
holds(Atom) :- picked(Rule), derives(Rule, Atom), noise.

% A mistake is a positive that isn't derived, or a negative that is.
missed(Atom) :- positive(Atom), not holds(Atom).
wrong(Atom) :- negative(Atom), picked(Rule), derives(Rule, Atom).
:- missed(_), not noise.
:- wrong(_), not noise.

% Literals and mistakes cost the same.
cost(Size, Rule) :- picked(Rule), rule(Rule, Size).
cost(1, missed(Atom)) :- missed(Atom), noise.
cost(1, wrong(Atom)) :- wrong(Atom), noise.
:- cheaper_than(Bound), #sum { Cost, Why : cost(Cost, Why) } >= Bound.

#minimize { Cost@1, Why : cost(Cost, Why) }.
#minimize { Penalty@0, Rule : picked(Rule), tie_break(Rule, Penalty) }.

#show picked/1.
