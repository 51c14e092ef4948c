% load: hypothesis.lp
% The parts of a set share a slot and count once, but may not drop every value.
choice(1..3, sky). part(1..3). clash(all, 1..3). choice(4, wind). max_conditions(1).
% model:
% model: chosen(1)
% model: chosen(2)
% model: chosen(3)
% model: chosen(4)
% model: chosen(1) chosen(2)
% model: chosen(1) chosen(3)
% model: chosen(2) chosen(3)
