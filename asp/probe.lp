% Whether some member covers, or rejects, one instance. Load with hypothesis.lp.
% The instance comes as assumptions, so one ground program serves any number of them.

% The instance may fail any conditions.
{ probed(Condition) } :- choice(Condition, _).

refused :- chosen(Condition), probed(Condition).
refused :- empty.
