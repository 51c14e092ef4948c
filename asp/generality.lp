% The more-general-than order, as inclusion between sets of demands. Load with hypothesis.lp.

% A hypothesis demands what it holds. The empty one demands more than any other can.
demands(Condition) :- holds(Condition).
demands(Condition) :- empty, choice(Condition, _).
demands(nothing) :- empty.

% With every demand decided, domRec would give one member again for each guess of an extension.
% One atom that is always open prevents that.
{ open }.
#heuristic open. [1, false]
