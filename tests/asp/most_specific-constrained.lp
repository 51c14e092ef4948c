% load: most_specific.lp generality.lp hypothesis.lp
% options: --heuristic=Domain --enum-mode=domRec
% A constraint against two conditions together splits S.
choice(1, sky). choice(2, wind). choice(3, water).
:- chosen(1), chosen(2).
% model: chosen(1) chosen(3)
% model: chosen(2) chosen(3)
