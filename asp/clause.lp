% One relational rule, as a user's constraints see it. The words are those of Popper's bias files.
% The search asks, through assumptions, whether an allowed rule has some given literals. With the
% size assumed too, it asks about exactly that rule.

#defined head/3.       % head(Relation, Arity, Arguments)
#defined form/4.       % form(Form, Sign, Relation, Arity): a relation, perhaps with constants
#defined literal/3.    % literal(Literal, Form, Arguments)
#defined argument/3.   % argument(Arguments, Position, Variable): positions count from 0
#defined vars/2.       % vars(Arity, Arguments)
#defined typed/3.      % typed(Literal, Variable, Type); the head is literal -1
#defined variable/1.
#defined slot/1.       % slot(1..the most conditions)

% A rule is a set of literals in which each variable has one type, and no number is skipped.
{ in_body(Literal) } :- literal(Literal, _, _).
1 { size(Size) : slot(Size) } 1.
:- size(Size), #count { Literal : in_body(Literal) } != Size.
:- variable(Variable), #count { Type : has_type(Variable, Type) } > 1.
:- has_type(Variable, _), Variable > 0, not has_type(Variable - 1, _).
has_type(Variable, Type) :- typed(-1, Variable, Type).
has_type(Variable, Type) :- in_body(Literal), typed(Literal, Variable, Type).

% The question: each slot in use gives a form, and a variable for each position.
{ asked(Slot, Form) : form(Form, _, _, _) } 1 :- slot(Slot).
{ asked(Slot, Position, Variable) : variable(Variable) } 1 :- slot(Slot), argument(_, Position, _).

% The rule has those literals, under some renaming of the variables outside the head.
outside(Variable) :- variable(Variable), not typed(-1, Variable, _).
renamed(Variable, Variable) :- typed(-1, Variable, _).
1 { renamed(Old, New) : outside(New) } 1 :- outside(Old).
1 { renamed(Old, New) : outside(Old) } 1 :- outside(New).
wanted(Slot, Position, New) :- asked(Slot, Position, Old), renamed(Old, New).
:- asked(Slot, Form), literal(Literal, Form, Arguments), not in_body(Literal),
   wanted(Slot, Position, Variable) : argument(Arguments, Position, Variable).
:- asked(Slot, Form), not found(Slot).
found(Slot) :-
    asked(Slot, Form), literal(Literal, Form, Arguments),
    wanted(Slot, Position, Variable) : argument(Arguments, Position, Variable).

% What constraints read. Variables are numbers, the head's first; constants are strings.
has(Sign, Relation, Arity, Arguments) :-
    in_body(Literal), literal(Literal, Form, Arguments), form(Form, Sign, Relation, Arity).

% A rule that calls its own head is number 1, and any other is number 0.
clause(1) :- head(Relation, Arity, _), has(positive, Relation, Arity, _).
clause(0) :- not clause(1).
body_size(Rule, Size) :- clause(Rule), size(Size).

head_literal(Rule, Relation, Arity, Arguments) :- clause(Rule), head(Relation, Arity, Arguments).
body_literal(Rule, Relation, Arity, Arguments) :-
    clause(Rule), has(positive, Relation, Arity, Arguments).
negated_literal(Rule, Relation, Arity, Arguments) :-
    clause(Rule), has(negated, Relation, Arity, Arguments).
unequal(Rule, Left, Right) :- clause(Rule), has(unequal, _, _, (Left, Right)).
unequal(Rule, Right, Left) :- unequal(Rule, Left, Right).
uses(Relation) :- has(Sign, Relation, _, _), Sign != unequal.

var_pos(Variable, Arguments, Position) :- argument(Arguments, Position, Variable).
var_member(Variable, Arguments) :- argument(Arguments, _, Variable).
head_var(Rule, Variable) :- clause(Rule), typed(-1, Variable, _).
body_var(Rule, Variable) :- clause(Rule), in_body(Literal), typed(Literal, Variable, _).
clause_var(Rule, Variable) :- clause(Rule), has_type(Variable, _).
var_type(Rule, Variable, Type) :- clause(Rule), has_type(Variable, Type).

#show.
