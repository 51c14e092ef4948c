% load: where_conjunction.lp where.lp hypothesis.lp coverage.lp
% The query is: generalizes <1, 2, ?> AND specializes <1, ?, ?>, or else size = 3.
choice(1, sky). choice(2, wind). choice(3, water).
may_be_empty.
query(0). any_of(0). operand(0, (1; 4)).
all_of(1). operand(1, (2; 3)).
above(2). beyond(2, 3).
below(3). to_imply(3, sky). way(3, sky, 1). step(3, sky, 1, 1).
sizing(4). within(4, 3, 3).
% model: chosen(1)
% model: chosen(1) chosen(2)
% model: chosen(1) chosen(2) chosen(3)
