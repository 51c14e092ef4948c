% The optimal rule list: the least cost of mistakes, plus a price for each rule before ELSE.
% The candidates are the bodies that hypothesis.lp, the bias and an extension allow, and
% coverage.lp says what each covers. Rows that the same candidates cover are one example.

#defined candidate/1.  % candidate(Body)
#defined covers/2.     % covers(Body, Example)
#defined class/1.      % class(Class)
#defined rows/3.       % rows(Example, Class, Cost): what it costs to get these rows wrong
#defined price/1.      % price(Cost), of one rule
#defined position/1.   % position(1..the most rules)
#defined described/1.  % described(Class): the rules are to describe it, and ELSE the other

% A position holds at most one body, and none follows an empty one.
{ body(Position, Body) : candidate(Body) } 1 :- position(Position).
used(Position) :- body(Position, _).
:- used(Position), Position > 1, not used(Position - 1).

% Each rule predicts one class, and so does ELSE.
1 { predicts(Position, Class) : class(Class) } 1 :- used(Position).
1 { default(Class) : class(Class) } 1.
:- described(Class), used(Position), not predicts(Position, Class).
:- described(Class), used(_), default(Class).

% The first rule that covers an example decides it. ELSE decides the others.
fires(Position, Example) :- body(Position, Body), covers(Body, Example).
taken(Position, Example) :- fires(Position, Example).
taken(Position, Example) :- taken(Position - 1, Example), position(Position).
given(Example, Class) :-
    fires(Position, Example), not taken(Position - 1, Example), predicts(Position, Class).
given(Example, Class) :- rows(Example, _, _), default(Class), not taken(_, Example).

% Rules and mistakes are paid for in one currency. Ties go to fewer rules.
cost(Cost, rule, Position) :- used(Position), price(Cost).
cost(Cost, Example, Class) :- rows(Example, Class, Cost), not given(Example, Class).
#minimize { Cost@1, What, Which : cost(Cost, What, Which) }.
#minimize { 1@0, Position : used(Position) }.

#show body/2.
#show predicts/2.
#show default/1.
#show cost/3.
