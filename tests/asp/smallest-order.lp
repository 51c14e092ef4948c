% load: smallest.lp
% Each positive needs a rule of its own, and the first rule takes the first positive.
rule(0..1). positive(0..1). negative(2).
% Two conditions, as hypothesis.lp and coverage.lp would give them for each rule.
{ chosen(Rule, 1..2) } :- rule(Rule).
filled(Rule, Slot) :- chosen(Rule, Slot).
excluded(Rule, (1; 2)) :- chosen(Rule, 1).
excluded(Rule, (0; 2)) :- chosen(Rule, 2).
% model: chosen(0,1) chosen(1,2)
