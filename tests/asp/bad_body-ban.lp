% load: bad_body.lp clause.lp
% p is banned on the head's variable only.
head(f, 1, (0,)). argument((0,), 0, 0). argument((1,), 0, 1).
argument((0, 1), 0, 0). argument((0, 1), 1, 1).
form(p, positive, p, 1). form(e, positive, e, 2). form(n, negated, p, 1).
literal(px, p, (0,)). literal(py, p, (1,)). literal(exy, e, (0, 1)).
literal(not_py, n, (1,)).
usable(p, 1). usable(e, 2). allowed(positive). max_variables(2). max_conditions(2).
bad_body(p, (0,)).
#show Literal : in_body(Literal).
% model: exy
% model: py exy
