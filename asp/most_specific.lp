% The specific boundary S under any constraints: the members that demand most.
% Load with generality.lp, and run with --heuristic=Domain --enum-mode=domRec.

#heuristic demands(Demand). [1, true]
