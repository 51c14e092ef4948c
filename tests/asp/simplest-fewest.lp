% load: simplest.lp hypothesis.lp
% A member needs the first condition, or else both of the others.
choice(1, sky). choice(2, wind). choice(3, water).
:- not chosen(1), not chosen(2).
:- not chosen(1), not chosen(3).
% model: chosen(1)
