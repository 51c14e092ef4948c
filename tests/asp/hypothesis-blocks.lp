% load: hypothesis.lp
% A condition that blocks a slot goes with no condition of that slot.
choice(known, low). choice(upper, high). blocks(known, high).
% model:
% model: chosen(known)
% model: chosen(upper)
