% load: most_general.lp generality.lp hypothesis.lp
% options: --heuristic=Domain --enum-mode=domRec
% A constraint that wants two conditions of three leaves three that demand least.
choice(1, sky). choice(2, wind). choice(3, water).
:- { chosen(_) } < 2.
% model: chosen(1) chosen(2)
% model: chosen(1) chosen(3)
% model: chosen(2) chosen(3)
