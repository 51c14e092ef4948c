% load: where.lp
% The query is: (a OR b) AND NOT (at least two of a, b and c).
{ a; b; c }.
query(0). all_of(0). operand(0, (1; 4)).
any_of(1). operand(1, (2; 3)). satisfied(2) :- a. satisfied(3) :- b.
opposite(4, 5). within(5, 2, 3).
adds(5, a, 1) :- a. adds(5, b, 1) :- b. adds(5, c, 1) :- c.
#show a/0. #show b/0. #show c/0.
% model: a
% model: b
