% Whether some rule has given literals, which come as assumptions. Load with clause.lp.
% With the size assumed too, the question is about exactly that rule.

#defined spare/1.  % spare(Slot): no question will use it, so it need not be grounded

% Each slot in use gives a form, and a variable for each position.
{ asked(Slot, Form) : form(Form, _, _, _) } 1 :- slot(Slot), not spare(Slot).
{ asked(Slot, Position, Variable) : variable(Variable) } 1 :-
    slot(Slot), not spare(Slot), argument(_, Position, _).

% The variables outside the head may be renamed in any way.
outside(Variable) :- variable(Variable), head(_, _, Head), not argument(Head, _, Variable).
renamed(Variable, Variable) :- head(_, _, Head), argument(Head, _, Variable).
1 { renamed(Old, New) : outside(New) } 1 :- outside(Old).
1 { renamed(Old, New) : outside(Old) } 1 :- outside(New).
wanted(Slot, Position, New) :- asked(Slot, Position, Old), renamed(Old, New).

% Each renamed literal is a candidate, and the body has it.
found(Slot) :-
    asked(Slot, Form), literal(Literal, Form, Arguments),
    wanted(Slot, Position, Variable) : argument(Arguments, Position, Variable).
:- asked(Slot, Form), not found(Slot).
:- asked(Slot, Form), literal(Literal, Form, Arguments), not in_body(Literal),
   wanted(Slot, Position, Variable) : argument(Arguments, Position, Variable).
