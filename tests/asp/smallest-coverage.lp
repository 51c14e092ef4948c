% load: smallest.lp
% The shorter rule would do, if it covered enough rows.
rule(0). positive(0). negative(2).
min_coverage(3). rows(0, 1). rows(1, 2).
{ chosen(0, 1..3) }.
filled(Rule, Slot) :- chosen(Rule, Slot).
excluded(0, (1; 2)) :- chosen(0, 1).
excluded(0, 2) :- chosen(0, 2), chosen(0, 3).
% model: chosen(0,2) chosen(0,3)
