% The query of --where: only the hypotheses that satisfy it are members.
% A query is a tree of numbered nodes. This program defines AND, OR, NOT and the tests that compare
% an amount. Each kind of space defines its other tests, as where_conjunction.lp does.

#defined query/1.     % query(Node): the root of the tree
#defined all_of/1.    % all_of(Node): it is an AND
#defined any_of/1.    % any_of(Node): it is an OR
#defined operand/2.   % operand(Node, Part), for an AND or an OR
#defined opposite/2.  % opposite(Node, Part): it is NOT Part
#defined within/3.    % within(Node, Least, Most): it tests that an amount lies in this range
#defined adds/3.      % adds(Node, Item, Weight): the item adds this much to that amount

unsatisfied(Node) :- all_of(Node), operand(Node, Part), not satisfied(Part).
satisfied(Node) :- all_of(Node), not unsatisfied(Node).
satisfied(Node) :- any_of(Node), operand(Node, Part), satisfied(Part).
satisfied(Node) :- opposite(Node, Part), not satisfied(Part).
satisfied(Node) :-
    within(Node, Least, Most), Least <= #sum { Weight, Item : adds(Node, Item, Weight) } <= Most.

:- query(Node), not satisfied(Node).
