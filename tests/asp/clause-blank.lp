% load: clause.lp
% _ stands only under NOT, where it needs no type whose constants may be named.
head(f, 1, (0,)). argument((0,), 0, 0). argument((0, any), 0, 0). blank((0, any), 1).
form(p, positive, p, 1). form(some, positive, e, 2). form(none, negated, e, 2).
literal(px, p, (0,)). literal(some_e, some, (0, any)). literal(no_e, none, (0, any)).
type(e, 2, (0; 1), node).
usable(p, 1). usable(e, 2). allowed((positive; negated)). max_variables(1). max_conditions(2).
#show Literal : in_body(Literal).
% model: px
% model: px no_e
