% The forbid and require statements of a dataset. Load with vocabulary.lp.

#defined forbidden/1.  % forbidden(Item)
#defined required/1.   % required(Item)
#defined names/2.      % names(Item, Attribute): the item is a whole attribute
#defined piece/2.      % piece(Item, Piece): it is a condition; X = 5 has two pieces, its bounds
#defined means/3.      % means(Item, Piece, Condition): they let in the same values
#defined keeps/3.      % keeps(Item, Attribute, Value): the values that it lets in, as a set

% A piece is stated by a condition that means the same, or by the set of just its values.
stated(Item, Piece) :- means(Item, Piece, Condition), chosen(Condition).
stated(Item, Piece) :-
    piece(Item, Piece), keeps(Item, Attribute, _),
    kept(Attribute, Value) : keeps(Item, Attribute, Value);
    not kept(Attribute, Value) : value(Attribute, Value), not keeps(Item, Attribute, Value).

% An item is present when its attribute is used, or when each of its pieces is stated.
present(Item) :- piece(Item, _), stated(Item, Piece) : piece(Item, Piece).
present(Item) :- names(Item, Attribute), uses(Attribute).

:- forbidden(Item), present(Item).
:- required(Item), not present(Item).
