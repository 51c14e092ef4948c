% Stand-ins for the rules that have not been listed yet. Load with program.lp.
% A stand-in may have the size of any such rule, and may derive any examples. So if the cheapest
% program needs no stand-in, then no longer rule could make it cheaper.

#defined stand_in/1.       % stand_in(Rule): numbers in a row, which no listed rule has
#defined stand_in_size/1.  % stand_in_size(Size)
#defined positive/2.       % positive(Example, Rows)
#defined negative/2.       % negative(Example, Rows)

% A stand-in may become a candidate, with one size and any examples.
{ rule(Rule, Size) : stand_in_size(Size) } 1 :- stand_in(Rule).
standing_in(Rule) :- stand_in(Rule), rule(Rule, _).
{ derives(Rule, Example) } :- standing_in(Rule), positive(Example, _).
{ derives(Rule, Example) } :- standing_in(Rule), negative(Example, _).

% Stand-ins are interchangeable, so they are used in order.
:- standing_in(Rule), stand_in(Rule - 1), not standing_in(Rule - 1).

% Of two programs that program.lp finds equally good, the one with no stand-in wins.
#minimize { 1@-1000000 : standing_in(_) }.

#show standing_in/1.
