% load: generality.lp hypothesis.lp
% A tighter bound demands the weaker one too, and the empty hypothesis demands most.
choice(1..2, low). implies(2, 1). may_be_empty.
:- open.
#show demands/1.
% model:
% model: chosen(1) demands(1)
% model: chosen(2) demands(1) demands(2)
% model: empty demands(1) demands(2) demands(nothing)
