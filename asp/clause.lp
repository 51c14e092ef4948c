% What a relational rule is: a set of candidate literals that keeps to the bias.
% Variables are numbers, the head's first. Constants are strings. `any` is the _ under NOT, and
% `cut` is a threshold that is left open: the rule stands for one rule with each threshold.

#defined head/3.            % head(Relation, Arity, Arguments)
#defined form/4.            % form(Form, Sign, Relation, Arity): a relation, perhaps with constants
#defined literal/3.         % literal(Literal, Form, Arguments)
#defined vars/2.            % vars(Arity, Arguments)
#defined argument/3.        % argument(Arguments, Position, Variable): positions count from 0
#defined blank/2.           % blank(Arguments, Position): it is `any`
#defined type/4.            % type(Relation, Arity, Position, Type)
#defined direction/4.       % direction(Relation, Arity, Position, in or out)
#defined usable/2.          % usable(Relation, Arity)
#defined required/2.        % required(Relation, Arity)
#defined allowed/1.         % allowed(Sign): positive, negated, unequal, compared, computed, aggregate
#defined reads/2.           % reads(Aggregate, Relation): the relation is in the aggregate's body
#defined nameable/1.        % nameable(Type): its constants may be named
#defined comparable/1.      % comparable(Type): its variables may be compared
#defined recall/3.          % recall(Relation, Arity, Limit)
#defined forbidden/3.       % forbidden(Sign, Relation, Arity): its modes lack that sign
#defined given/1.           % given(Variable): the example gives it a value, so the body need not
#defined max_depth/1.       % max_depth(Limit)
#defined max_conditions/1.  % max_conditions(Limit)
#defined max_variables/1.   % max_variables(Limit)
#defined max_variables/2.   % max_variables(Type, Limit)

% The body is any set of literals, from one up to the limit.
{ in_body(Literal) } :- literal(Literal, _, _).
slot(1..Limit) :- max_conditions(Limit).
1 { size(Size) : slot(Size) } 1.
:- size(Size), #count { Literal : in_body(Literal) } != Size.
has(Sign, Relation, Arity, Arguments) :-
    in_body(Literal), literal(Literal, Form, Arguments), form(Form, Sign, Relation, Arity).
has(head, Relation, Arity, Arguments) :- head(Relation, Arity, Arguments).

% It has only the relations, signs and constants that the bias allows, and each required relation.
:- has((positive; negated), Relation, Arity, _), not usable(Relation, Arity).
:- has(Sign, _, _, _), Sign != head, not allowed(Sign).
:- has(Sign, Relation, Arity, _), forbidden(Sign, Relation, Arity).
:- has(_, Relation, Arity, Arguments), type(Relation, Arity, Position, Type),
   not argument(Arguments, Position, _), not blank(Arguments, Position), not nameable(Type).
:- has(Sign, _, _, Arguments), blank(Arguments, _), Sign != negated.
:- occurs((compared; computed), Variable), has_type(Variable, Type), not comparable(Type).
:- required(Relation, Arity), not has(positive, Relation, Arity, _),
   not has(negated, Relation, Arity, _).

% It does not repeat its head, negate it, or have one inequality in both orders.
:- head(Relation, Arity, Arguments), has(positive, Relation, Arity, Arguments).
:- head(Relation, Arity, _), has(negated, Relation, Arity, _).
:- has(unequal, _, _, (Left, Right)), has(unequal, _, _, (Right, Left)).

% A relation or a user's built-in may have a variable twice, but nothing is compared with itself.
:- has((unequal; compared), ("!="; "="; "<"; "<="; ">"; ">="), _, (Variable, Variable)).

% A computing built-in or an aggregate gives its last argument a value, from inputs that positive
% literals have. Unless the head or such a literal has that value too, it can only be compared.
computation(Arguments, Arity - 1) :- has((computed; aggregate), _, Arity, Arguments).
input(Arguments, Variable) :-
    computation(Arguments, Last), argument(Arguments, Position, Variable), Position < Last.
output(Arguments, Variable) :- computation(Arguments, Last), argument(Arguments, Last, Variable).
:- input(_, Variable), not occurs(positive, Variable).
:- output(_, Variable), occurs((negated; unequal), Variable),
   not occurs(positive, Variable), not occurs(head, Variable).

% Its variables are within the limits, and no number is skipped.
variable(0..Limit - 1) :- max_variables(Limit).
occurs(Sign, Variable) :- has(Sign, _, _, Arguments), argument(Arguments, _, Variable).
used(Variable) :- occurs(_, Variable).
:- used(Variable), not variable(Variable).
:- used(Variable), Variable > 0, not used(Variable - 1).
:- max_variables(Type, Limit), #count { Variable : has_type(Variable, Type) } > Limit.

% It is typed: a variable has one type, which the arguments of a built-in share.
has_type(Variable, Type) :-
    has(_, Relation, Arity, Arguments), argument(Arguments, Position, Variable),
    type(Relation, Arity, Position, Type).
value_type(Variable, Type) :- has_type(Variable, Type).
value_type(Output, Type) :-
    has(computed, _, _, Arguments), output(Arguments, Output),
    input(Arguments, Input), has_type(Input, Type).
:- has((unequal; compared; computed), _, _, Arguments), argument(Arguments, _, One),
   argument(Arguments, _, Other), value_type(One, Type), not value_type(Other, Type).
:- variable(Variable), #count { Type : value_type(Variable, Type) } > 1.

% It is safe: every variable is in a positive literal of the body, is computed, or is given.
:- used(Variable), not occurs(positive, Variable), not output(_, Variable), not given(Variable).

% It is linked: a chain of shared variables leads from every literal to the head.
% The chain may go through NOT and !=, but not through a comparison or a computation.
is_link(positive; negated; unequal).
linked(Arguments) :- head(_, _, Arguments).
linked(Arguments) :-
    has(Sign, _, _, Arguments), is_link(Sign), argument(Arguments, _, Variable), reached(Variable).
reached(Variable) :- linked(Arguments), argument(Arguments, _, Variable).
:- has(Sign, _, _, Arguments), is_link(Sign), not linked(Arguments).

% It keeps the directions: in some order of the positive literals, each input already has a value.
valued(Variable) :-
    head(Relation, Arity, Arguments), argument(Arguments, Position, Variable),
    not direction(Relation, Arity, Position, out).
valued(Variable) :- callable(_, Arguments), argument(Arguments, _, Variable).
valued(Variable) :-
    output(Arguments, Variable), occurs(head, Variable), valued(Input) : input(Arguments, Input).
callable(Relation, Arguments) :-
    has(positive, Relation, Arity, Arguments),
    valued(Input) : direction(Relation, Arity, Position, in), argument(Arguments, Position, Input).
:- has(positive, Relation, _, Arguments), not callable(Relation, Arguments).

% It keeps each recall: a relation has at most so many literals with the same inputs.
inputs_differ(Relation, Arity, One, Other) :-
    recall(Relation, Arity, _), direction(Relation, Arity, Position, in),
    has(positive, Relation, Arity, One), has(positive, Relation, Arity, Other),
    argument(One, Position, Variable), not argument(Other, Position, Variable).
:- recall(Relation, Arity, Limit), has(positive, Relation, Arity, One),
   #count { Other : has(positive, Relation, Arity, Other),
                    not inputs_differ(Relation, Arity, One, Other) } > Limit.

% It keeps the depth: a literal is one layer below its inputs, and a test below all its variables.
layer(Layer) :- slot(Layer), max_depth(Limit), Layer <= Limit.
last(Layer) :- layer(Layer), not layer(Layer + 1).
valued(Variable, 0) :-
    layer(1), head(Relation, Arity, Arguments), argument(Arguments, Position, Variable),
    not direction(Relation, Arity, Position, out).
valued(Variable, Layer) :- layer(Layer), valued(Variable, Layer - 1).
valued(Variable, Layer) :- callable(_, Arguments, Layer), argument(Arguments, _, Variable).
valued(Variable, Layer) :-
    layer(Layer), output(Arguments, Variable), valued(Input, Layer - 1) : input(Arguments, Input).
callable(Relation, Arguments, Layer) :-
    layer(Layer), has(positive, Relation, Arity, Arguments),
    valued(Input, Layer - 1) :
        direction(Relation, Arity, Position, in), argument(Arguments, Position, Input).
:- last(Layer), has(positive, Relation, _, Arguments), not callable(Relation, Arguments, Layer).
:- last(Layer), input(_, Variable), not valued(Variable, Layer - 1).
:- last(Layer), occurs((negated; unequal; compared), Variable), not valued(Variable, Layer - 1).

% What a user's constraints read. The words are those of Popper's bias files.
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
comparison(Rule, Sign, Arguments) :- clause(Rule), has((compared; computed), Sign, _, Arguments).
aggregate(Rule, Text, Arguments) :- clause(Rule), has(aggregate, Text, _, Arguments).
uses(Relation) :- has((positive; negated), Relation, _, _).
uses(Relation) :- has(aggregate, Text, _, _), reads(Text, Relation).

var_pos(Variable, Arguments, Position) :- argument(Arguments, Position, Variable).
var_member(Variable, Arguments) :- argument(Arguments, _, Variable).
head_var(Rule, Variable) :- clause(Rule), occurs(head, Variable).
body_var(Rule, Variable) :- clause(Rule), occurs(Sign, Variable), Sign != head.
clause_var(Rule, Variable) :- clause(Rule), used(Variable).
var_type(Rule, Variable, Type) :- clause(Rule), has_type(Variable, Type).

#show.
