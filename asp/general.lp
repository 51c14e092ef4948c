% The general boundary G, where one step of generalisation gives up one condition.
% That is so with no errors, no != and no constraints; otherwise load most_general.lp instead.
% Load with hypothesis.lp, coverage.lp and consistent.lp.

% A cell is critical when some negative example is excluded by no other.
excluded_twice(Example) :-
    negative(Example), #count { Cell : has(Example, Cell), rejected(Cell) } > 1.
critical(Cell) :- negative(Example), has(Example, Cell), not excluded_twice(Example).

% A condition is needed when it alone rejects a critical cell.
needed(Condition) :-
    fails(Cell, Condition), critical(Cell),
    not holds(Other) : fails(Cell, Other), Other != Condition.

% Every chosen condition is needed.
:- chosen(Condition), not needed(Condition).
