% The general boundary G under any constraints: the members that demand least.
% Load with generality.lp, and run with --heuristic=Domain --enum-mode=domRec.

#heuristic demands(Demand). [1, false]
