tail([_|T], T).
empty([]).
zero(0).
plus_one(A, B) :- B is A + 1.
