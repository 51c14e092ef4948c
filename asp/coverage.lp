% Which examples a hypothesis leaves out. Load with hypothesis.lp.
% A cell is an attribute's value; examples that no condition tells apart are merged into one.

#defined example/1.  % example(Example)
#defined has/2.      % has(Example, Cell)
#defined fails/2.    % fails(Cell, Condition), for the weakest conditions that the cell fails

% A cell is rejected when the hypothesis holds a condition that it fails.
rejected(Cell) :- fails(Cell, Condition), holds(Condition).

% An example is excluded when one of its cells is rejected. The empty hypothesis excludes all.
excluded(Example) :- has(Example, Cell), rejected(Cell).
excluded(Example) :- example(Example), empty.
