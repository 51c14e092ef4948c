% One relational rule, as a user's constraints see it. The words are those of Popper's bias files.
% The solver is asked about one rule at a time, through assumptions on in_body, size and number.

#defined head/3.           % head(Relation, Arity, Arguments)
#defined literal/5.        % literal(Literal, Kind, Relation, Arity, Arguments)
#defined argument/3.       % argument(Arguments, Position, Variable): positions count from 0
#defined arguments/2.      % arguments(Arity, Arguments)
#defined typed/3.          % typed(Literal, Variable, Type); the head is literal -1
#defined max_conditions/1.

% The rule has some of the literals, and no more than it is said to have.
{ in_body(Literal) } :- literal(Literal, _, _, _, _).
1 { size(0..Limit) } 1 :- max_conditions(Limit).
:- size(Size), #count { Literal : in_body(Literal) } != Size.

% A rule that calls its own head is number 1, and any other is number 0.
1 { clause(0..1) } 1.
body_size(Rule, Size) :- clause(Rule), size(Size).

% Literals. Variables are numbers, the head's first; constants are strings.
head_literal(Rule, Relation, Arity, Arguments) :- clause(Rule), head(Relation, Arity, Arguments).
body_literal(Rule, Relation, Arity, Arguments) :-
    clause(Rule), in_body(Literal), literal(Literal, positive, Relation, Arity, Arguments).
negated_literal(Rule, Relation, Arity, Arguments) :-
    clause(Rule), in_body(Literal), literal(Literal, negated, Relation, Arity, Arguments).
unequal(Rule, Left, Right) :-
    clause(Rule), in_body(Literal), literal(Literal, unequal, _, _, (Left, Right)).
unequal(Rule, Right, Left) :- unequal(Rule, Left, Right).
uses(Relation) :- in_body(Literal), literal(Literal, Kind, Relation, _, _), Kind != unequal.

% Variables.
vars(Arity, Arguments) :- arguments(Arity, Arguments).
var_pos(Variable, Arguments, Position) :- argument(Arguments, Position, Variable).
var_member(Variable, Arguments) :- argument(Arguments, _, Variable).
head_var(Rule, Variable) :- clause(Rule), typed(-1, Variable, _).
body_var(Rule, Variable) :- clause(Rule), in_body(Literal), typed(Literal, Variable, _).
clause_var(Rule, Variable) :- head_var(Rule, Variable).
clause_var(Rule, Variable) :- body_var(Rule, Variable).
var_type(Rule, Variable, Type) :- clause(Rule), typed(-1, Variable, Type).
var_type(Rule, Variable, Type) :- clause(Rule), in_body(Literal), typed(Literal, Variable, Type).

#show.
