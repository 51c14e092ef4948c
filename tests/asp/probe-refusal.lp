% load: probe.lp hypothesis.lp
% The instance fails the first condition only.
choice(1, sky). choice(2, wind).
may_be_empty.
:- not probed(1).
:- probed(2).
#show refused/0.
% model:
% model: chosen(2)
% model: chosen(1) refused
% model: chosen(1) chosen(2) refused
% model: empty refused
