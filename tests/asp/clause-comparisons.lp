% load: clause.lp
% y > cut needs h(x, y). x is no number, and y < z does not link limit(z) to the head.
head(f, 1, (0,)). argument((0,), 0, 0). argument((2,), 0, 2).
argument((0, 1), 0, 0). argument((0, 1), 1, 1). argument((1, 2), 0, 1). argument((1, 2), 1, 2).
argument((0, cut), 0, 0). argument((1, cut), 0, 1).
form(h, positive, h, 2). form(limit, positive, limit, 1).
form(above, compared, ">", 2). form(less, compared, "<", 2).
literal(hxy, h, (0, 1)). literal(limit_z, limit, (2,)). literal(y_less_z, less, (1, 2)).
literal(x_above, above, (0, cut)). literal(y_above, above, (1, cut)).
type(h, 2, 0, box). type(h, 2, 1, number). type(limit, 1, 0, number). comparable(number).
usable(h, 2). usable(limit, 1). allowed((positive; compared)). max_variables(3). max_conditions(3).
#show Literal : in_body(Literal).
% model: hxy
% model: hxy y_above
