% The forbid and require statements of a dataset. Load with vocabulary.lp.

#defined forbidden/1.  % forbidden(Item)
#defined required/1.   % required(Item)
#defined names/2.      % names(Item, Attribute): the item is a whole attribute
#defined piece/2.      % piece(Item, Piece): it is a condition; X = 5 has two pieces, its bounds
#defined spells/5.     % spells(Item, Piece, Attribute, Op, Value)

% An item is present when its attribute is used, or when each of its pieces is stated.
stated(Item, Piece) :- spells(Item, Piece, Attribute, Op, Value), condition(Attribute, Op, Value).
present(Item) :- piece(Item, _), stated(Item, Piece) : piece(Item, Piece).
present(Item) :- names(Item, Attribute), uses(Attribute).

:- forbidden(Item), present(Item).
:- required(Item), not present(Item).
